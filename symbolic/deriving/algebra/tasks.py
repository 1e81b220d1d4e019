"""The calls that the pipeline makes into the exact half, each under a budget of its own."""

import sympy
from sympy import Expr, S

from symbolic.deriving.algebra import bridge, telling, telling_information, telling_moments
from symbolic.deriving.algebra.model import at_numbers
from symbolic.deriving.algebra.moments import Expectation
from symbolic.deriving.algebra.statistics import N, total
from symbolic.deriving.algebra.steps import EdgeStep, EndsStep, MeanStep, MedianStep, QuadraticStep
from symbolic.deriving.algebra.tidying import is_finite, tidy
from symbolic.deriving.algebra.workings import Workings, workings_of
from symbolic.deriving.findings import Finding, Key, Point, Recipe, Solved
from symbolic.deriving.problem import Problem
from symbolic.deriving.results import Formula, Section, Value
from symbolic.exact import Unsupported, prove
from symbolic.numeric import value_of
from symbolic.terms import Claim, Context, Relation, build

_MAXIMA = {
    MeanStep: "the score, which falls through zero once",
    QuadraticStep: "the one root of a quadratic score in the domain",
    EdgeStep: "a likelihood that is monotone up to the edge of the support",
    EndsStep: "a likelihood that grows as the ends of the support close in",
    MedianStep: "the sum of absolute deviations, which a median makes least",
}
_ARGUMENTS = {
    "fisher": "the expected second derivative of the log density",
    "cramer_rao": "the inverse of the information",
    "bias_first_order": "the formula of Cox and Snell",
}


def is_normalised(problem: Problem) -> bool:
    """Whether the mass is proved to be 1 wherever the givens hold."""
    law, add_up = problem.law, build.total if problem.law.discrete else build.integral
    mass = add_up(law.point, law.density, law.lower, law.upper)
    return prove(Claim(mass, Relation.EQUAL, build.ONE, Context(problem.conditions))) is not None


def solve(problem: Problem) -> Solved | None:
    """None where the density is written with something that has no plain formula, such as cases."""
    try:
        workings = workings_of(problem)
    except Unsupported:
        return None
    model, solution = workings.model, workings.solution
    estimators = {
        step.parameter.name: Finding(
            solution.formula(solution.estimators[step.parameter]), _MAXIMA[type(step)], solution.proved
        )
        for step in solution.steps
    }
    recipe = Recipe(
        tuple((each.symbol.name, each.kind, bridge.term(each.of)) for each in solution.statistics),
        tuple((parameter.name, bridge.term(estimator)) for parameter, estimator in solution.estimators.items()),
    )
    scores = (total(model.log_density.diff(each), model.x) for each in telling.left_to_equations(solution))
    equations = tuple(model.formula(sympy.Eq(score, 0, evaluate=False)) for score in scores)
    return Solved(model.formula(model.density), estimators, recipe, equations, _why_unsolved(workings))


def _why_unsolved(workings: Workings) -> str:
    model = workings.model
    if not model.density.has(*model.estimated):
        return "it is not unique: the likelihood is the same wherever the support holds the sample"
    return "no closed form was found"


def find(problem: Problem, key: Key) -> Finding | None:
    workings = workings_of(problem)
    if key[0] == "unbiased":
        return _unbiased(workings, key[1])
    found = workings.quantity(key)
    if found is None:
        return None
    formula = workings.model.formula(found.value)
    if key[0] in _ARGUMENTS:
        return Finding(formula, _ARGUMENTS[key[0]])
    properties, proved = workings.properties(key[1]), workings.solution.proved
    if properties.infinite_sample:
        value = properties.infinite_sample[0]
        argument = f"a sample in which every value is {workings.model.formula(value).text}, whose estimate is infinite"
        return Finding(formula, argument, proved, witness=float(value) if value.is_number else None)
    argument = "symmetry" if properties.is_symmetric else "the law of the statistic"
    return Finding(formula, argument, proved, _conditions(workings, found.positive))


def _unbiased(workings: Workings, name: str) -> Finding | None:
    correction, solution = workings.properties(name).correction, workings.solution
    if correction is None:
        return None
    estimator = correction.estimator.xreplace(solution.estimators)
    if correction.estimator.is_Mul:
        estimator = tidy(estimator)
    formula, conditions = solution.formula(estimator), _conditions(workings, correction.positive)
    return Finding(formula, "the exact bias", solution.proved, conditions, bridge.term(correction.estimator))


def _conditions(workings: Workings, positive: tuple[Expr, ...]) -> tuple[Formula, ...]:
    return tuple(workings.model.formula(telling_moments.inequality(need)) for need in positive)


def evaluate(problem: Problem, key: Key, points: list[Point]) -> list[Value]:
    """A result at each point. That of an unbiased estimator is its bias, so 0 wherever its mean exists."""
    workings = workings_of(problem)
    if key[0] == "unbiased":
        correction = workings.properties(key[1]).correction
        found = correction and Expectation(S.Zero, correction.positive)
    else:
        found = workings.quantity(key)
    assert found
    mean = workings.properties(key[1]).mean if key[0] == "variance" else None
    return ["undefined" if mean and _fails(mean, point) else _value(found, point) for point in points]


def _at(expr: Expr, point: Point) -> Expr:
    return at_numbers(expr, {each: _exactly(point[each.name]) for each in expr.free_symbols if each.name in point})


def _exactly(value: float) -> Expr:
    """Wide floats, since exact powers and factorials of a large N would not fit in memory."""
    return sympy.Float(repr(float(value)), 60)


def _fails(found: Expectation, point: Point) -> bool:
    return any((slack := _at(need, point)).is_number and slack < 1e-40 for need in found.positive)


def _value(found: Expectation, point: Point) -> Value:
    value = found.otherwise if _fails(found, point) else found.value
    if not is_finite(value):
        return "undefined" if value is S.NaN else "infinite"
    names = {symbol.name for part in (value, *found.positive) for symbol in part.free_symbols}
    if not names - (set() if value.has(N) else {N.name}) <= point.keys():
        return None
    for part in value.atoms(sympy.Sum, sympy.Integral):
        number = value_of(bridge.term(part), Context(), point)
        if number is None:
            return None
        value = value.xreplace({part: _exactly(number)})
    number = _at(value, point).evalf(30)
    return float(number) if number.is_Float or number.is_Rational else None


def tell(problem: Problem, accepted: frozenset[Key]) -> tuple[Section, ...]:
    """The written derivation of the results that were accepted."""
    workings = workings_of(problem)
    sections = (
        telling.likelihood(workings.model),
        telling.maximum(workings.solution, accepted),
        *telling_moments.sections(workings, accepted),
        telling_information.section(workings, accepted),
    )
    return tuple(section for section in sections if section.passages)
