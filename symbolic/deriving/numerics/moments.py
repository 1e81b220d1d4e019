"""The moments of an estimator: by the numeric engine on a small sample, by convolution, or by simulation."""

from fractions import Fraction

import numpy as np

from symbolic.deriving.findings import Measured
from symbolic.deriving.inputs.problem import SIZE, Point, Problem, names_in, with_parts
from symbolic.deriving.numerics.density import Array, Columns, evaluated, samples
from symbolic.deriving.numerics.statistics import statistic
from symbolic.numeric import Rule, rule_of, rule_of_sum, value_of
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Call,
    Context,
    Model,
    Num,
    Op,
    Term,
    Var,
    build,
    free_names,
    map_children,
    sequence_names,
    substitute,
    subterms,
)

LARGEST_WRITTEN_OUT = 40
_LARGEST_CONVOLVED = 2000
_DRAWS_AT_ONCE = 300_000
_JOINS = {Binder.SUM: Op.ADD, Binder.PRODUCT: Op.MUL, Binder.MAXIMUM: Op.MAX, Binder.MINIMUM: Op.MIN}
_TOTAL = Var("#total")


def is_polynomial(term: Term, letter: str) -> bool:
    """In the observations. Then a Gauss rule gives its mean exactly."""
    if letter not in sequence_names(term):
        return True
    match term:
        case Apply(Op.ADD | Op.MUL | Op.NEG, args):
            return all(is_polynomial(arg, letter) for arg in args)
        case Apply(Op.DIV, (top, bottom)):
            return is_polynomial(top, letter) and letter not in sequence_names(bottom)
        case Apply(Op.POW, (base, Num(power))):
            return power in range(13) and is_polynomial(base, letter)
        case Bind(Binder.SUM, _, body):
            return is_polynomial(body, letter)
    return isinstance(term, Var)


def by_engine(problem: Problem, term: Term, design: Columns, at: Point) -> Measured | None:
    """The mean, with the sample written out as so many independent variables. It may be infinite, or NaN."""
    has_kinks = any(
        isinstance(part, Call) or (isinstance(part, Bind) and part.binder in (Binder.MAXIMUM, Binder.MINIMUM))
        for part in subterms(term)
    )
    if at["N"] > LARGEST_WRITTEN_OUT or has_kinks:
        return None
    variables = [Var(f"{problem.letter}#{k}") for k in range(int(at["N"]))]
    entries: dict[str, list[Term]] = {name: [Num(Fraction(value)) for value in design[name]] for name in design}
    rows = ({name: entries[name][k] for name in problem.covariates} for k in range(len(variables)))
    laws = (with_parts(problem.law, lambda part, row=row: substitute(part, row)) for row in rows)  # type: ignore[misc]
    context = Context((), tuple(map(Model, variables, laws)), (frozenset(each.name for each in variables),))
    try:
        written = _written_out(term, entries | {problem.letter: list(variables)}, at)
    except IndexError:
        return None
    value = value_of(build.expectation(written), context, at)
    accuracy = 1e-9 if is_polynomial(term, problem.letter) else 2e-5
    return None if value is None else Measured(value, accuracy * abs(value) + 1e-9)


def _written_out(term: Term, entries: dict[str, list[Term]], at: Point) -> Term:
    if isinstance(term, Var) and term.indices:
        return entries[term.name][round(float(evaluated(term.indices[0], at))) - 1]
    if not (isinstance(term, Bind) and sequence_names(term) and term.binder in _JOINS):
        return map_children(term, lambda child: _written_out(child, entries, at))
    lower, upper = (round(float(evaluated(limit, at))) for limit in term.limits)
    parts = (_written_out(term.body, entries, {**at, term.variable.name: k}) for k in range(lower, upper + 1))
    return Apply(_JOINS[term.binder], tuple(parts))


def by_convolution(problem: Problem, term: Term, at: Point) -> Measured | None:
    """The mean of a function of one sum over an i.i.d. sample."""
    sums = {part for part in subterms(term) if isinstance(part, Bind) and sequence_names(part)}
    if len(sums) != 1 or not problem.is_plain or at["N"] > _LARGEST_CONVOLVED:
        return None
    (total,) = sums
    outer, inner = _replaced(term, total, _TOTAL), _replaced(total.body, Var(problem.letter, (total.variable,)), _TOTAL)
    is_plain = total.binder is Binder.SUM and total.limits == (build.ONE, SIZE)
    if not is_plain or sequence_names(build.add(outer, inner)) or total.variable.name in free_names(inner):
        return None
    means = []
    for fineness, points in ((24, 1 << 14), (16, 10_000)):
        if not (rule := rule_of(problem.law, {name: at[name] for name in names_in(problem.law)}, fineness)):
            return None
        values = evaluated(inner, {**at, _TOTAL.name: rule.nodes})
        if not np.isfinite(values).all() or not np.ptp(values):
            return None
        summed = rule_of_sum(Rule(values, rule.weights), int(at["N"]), points)
        means.append(float(summed.weights @ evaluated(outer, {**at, _TOTAL.name: summed.nodes})))
    error = abs(means[0] - means[1]) + 1e-10 * abs(means[0])
    return Measured(means[0], error) if error < 3e-7 * abs(means[0]) else None


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return new if term == old else map_children(term, lambda child: _replaced(child, old, new))


def seems_integrable(problem: Problem, term: Term, at: Point) -> bool:
    """Whether samples from all over the support show no pole, and no growth that the tails fail to damp."""
    rule, size = rule_of(problem.law, {name: at[name] for name in names_in(problem.law)}), int(at["N"])
    if rule is None or not problem.is_plain or size > _LARGEST_CONVOLVED:
        return False
    order = np.argsort(rule.nodes)
    places = np.linspace(0, len(order) - 2, 200).astype(int)
    rows = order[places + np.arange(size)[:, None] % 2]  # each sample lies on two neighbouring nodes
    columns = {problem.letter: rule.nodes[rows]}
    divisors = (part.args[1] for part in subterms(term) if isinstance(part, Apply) and part.op is Op.DIV)
    for base in (each.args[0] if isinstance(each, Apply) and each.op is Op.POW else each for each in divisors):
        if free_names(base) <= at.keys() and (values := statistic(base, columns, at)).min() < 0 < values.max():
            return False
    with np.errstate(all="ignore"):
        parts = np.log(abs(statistic(term, columns, at))) + np.log(rule.weights[rows]).sum(axis=0)
    return bool((parts[rule.weights[rows[0]] < 1e-12] < np.log(1e-10)).all())


def from_raw(kind: str, mean: Measured, square: Measured, truth: float) -> Measured:
    """The variance or the mean squared error."""
    centre = mean.value if kind == "variance" else truth
    return Measured(square.value - 2 * centre * mean.value + centre**2, square.error + 2 * abs(centre) * mean.error)


def simulated(problem: Problem, term: Term, design: Columns, at: Point, count: int) -> Array:
    """The estimates from `count` experiments."""
    rng, chunk = np.random.default_rng(count), max(_DRAWS_AT_ONCE // int(at["N"]), 1)
    drawn = (samples(problem, design, at, min(chunk, count - done), rng) for done in range(0, count, chunk))
    return np.concatenate([statistic(term, {**design, problem.letter: each}, at) for each in drawn])


def summary(kind: str, errors: Array, is_discrete: bool) -> Measured:
    """The bias, variance or mean squared error of simulated estimates."""
    with np.errstate(all="ignore"):
        terms = {"variance": (errors - errors.mean()) ** 2, "mse": errors**2}.get(kind, errors)
        unseen = 2 / len(errors) if is_discrete else 0  # all the error may lie on samples too rare to have been drawn
        return Measured(float(terms.mean()), float(terms.std() / np.sqrt(len(errors))) + unseen)


def matching_moments(problem: Problem, x: Array, at: Point) -> Point | None:
    """The parameters whose first raw moments are those of the sample, sought from those in `at`."""
    from scipy.optimize import root

    names = problem.estimated
    orders = np.arange(1, len(names) + 1)[:, None]
    wanted, sizes = (x**orders).mean(axis=1), (abs(x) ** orders).mean(axis=1)
    start = np.array([at[name] for name in names])

    def moved(factors: Array) -> Point:
        return dict(zip(names, map(float, start * factors), strict=True))

    def gaps(factors: Array) -> Array:
        point = {name: value for name, value in (at | moved(factors)).items() if name in names_in(problem.law)}
        rule = rule_of(problem.law, point, 2)
        return (rule.nodes**orders @ rule.weights - wanted) / sizes if rule else np.full(len(names), 1e3)

    found = root(gaps, np.ones(len(names)), options={"xtol": 1e-11, "eps": 1e-12, "factor": 0.3})
    estimate = at | moved(found.x)
    # A rule gives a number even for a moment that does not exist.
    variable = Var("#x")
    highest = build.expectation(build.power(variable, build.num(len(names))))
    exists = value_of(highest, Context(models=(Model(variable, problem.law),)), estimate)
    is_root = abs(gaps(found.x)).max() < 1e-8
    return moved(found.x) if is_root and exists is not None and np.isfinite(exists) else None
