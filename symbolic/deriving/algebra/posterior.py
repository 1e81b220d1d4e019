"""A posterior in closed form: the family of the catalogue whose density is proportional to prior times likelihood."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.expectations import MeanFound
from symbolic.deriving.algebra.inversion import preimages, solutions
from symbolic.deriving.algebra.model import SymbolicFamily, model_of
from symbolic.deriving.algebra.separation import logarithm, separate
from symbolic.deriving.algebra.statistics import Largest, Smallest
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.inputs.problem import Problem
from symbolic.deriving.inputs.request import Request, problem_of
from symbolic.deriving.results import PrintedFormula, Value
from symbolic.english import listed
from symbolic.errors import InputError
from symbolic.exact import strongest, work_out
from symbolic.families import Family, catalogue
from symbolic.report.plain import symbols
from symbolic.terms import Law, Op, Var, build


@dataclass(frozen=True)
class Kernel:
    """The log posterior is the sum of each function of the parameter times its weight, between the ends."""

    weights: dict[Expr, Expr]
    lower: Expr
    upper: Expr


@dataclass(frozen=True)
class Posterior:
    kernel: Kernel
    family: Family
    generic: Problem  # the family, in its own parameters
    values: dict[Symbol, Expr]  # of those, in their order

    @cached_property
    def _model(self) -> SymbolicFamily:
        return model_of(self.generic)

    def _here(self, value: Expr, positive: tuple[Expr, ...], argument: str) -> MeanFound:
        masks = {symbol: sympy.Dummy(real=True) for symbol in self.values}
        values = {masks[symbol]: value for symbol, value in self.values.items()}
        value, *needs = (each.xreplace(masks).xreplace(values) for each in (value, *positive))
        return MeanFound(value, tuple(needs), argument)

    def require_proper(self, model: SymbolicFamily, value_of: Callable[[Expr], Value]) -> None:
        gaps = (each.rhs - each.lhs for each in self._model.conditions if isinstance(each, sympy.Lt))
        for need in self._here(S.Zero, tuple(gaps), "").positive:
            if model.facts.is_nonnegative(-need) or (isinstance(gap := value_of(need), float) and gap <= 0):
                raise InputError(
                    f"the posterior of {symbols(model.estimated[0].name)} is improper: prior times likelihood has a "
                    f"finite integral only if {model.formula(need).text} is positive. "
                    "Choose a proper prior, or add data"
                )

    def formula(self, arguments: Iterable[PrintedFormula]) -> PrintedFormula:
        names, arguments = list(filter(str.isalpha, self.family.symbols)), list(arguments)
        name = next((each for each in names if each.lower() == self.family.name), max(names, key=len))
        latex, text = (", ".join(getattr(each, form) for each in arguments) for form in ("latex", "text"))
        convention = f", which {self.family.convention}" if self.family.convention else ""
        return PrintedFormula(rf"\mathrm{{{name}}}\left({latex}\right)", f"{name}({text}){convention}")

    def with_numbers(self, formula: PrintedFormula, value_of: Callable[[Expr], Value]) -> PrintedFormula:
        numbers = [f"{value:.6g}" for value in map(value_of, self.values.values()) if isinstance(value, float)]
        is_complete = len(numbers) == len(self.values)
        return replace(formula, text=f"{formula.text}; here with {listed(numbers)}") if is_complete else formula

    def density(self, parameter: Symbol) -> Expr:
        point = sympy.Dummy(real=True)
        return self._here(self._model.density.xreplace({self._model.x: point}), (), "").value.xreplace(
            {point: parameter}
        )

    def moment(self, op: Op) -> MeanFound | None:
        worked = work_out(build.apply(op, Var("x", (build.ONE,))), self.generic.context())
        if worked is None:
            return None
        value, *positive = map(self._model.adopted, (worked.value, *worked.positive))
        return self._here(tidy(value), tuple(positive), "the moments of the posterior law")

    def mode(self) -> MeanFound | None:
        """Where the slope of the log density keeps its sign, or is a positive multiple of a falling line."""
        model, argument = self._model, "the slope of the log posterior"
        slope = sympy.factor(model.log_density.diff(model.x))
        for end, side in ((model.lower, -1), (model.upper, 1)):
            if not end.is_infinite and model.on_support.is_positive(side * slope):
                return self._here(end, (), argument)
        top, bottom = slope.as_numer_denom()
        sign = next((side for side in (1, -1) if model.on_support.is_positive(side * bottom)), 0)
        line = (sign * top).as_poly(model.x)
        if line is None or line.degree() != 1:
            return None
        ends = ((model.lower, 1), (model.upper, -1))
        needs = (-line.LC() if end.is_infinite else side * line.eval(end) for end, side in ends)
        return self._here(tidy(-line.eval(0) / line.LC()), strongest(needs, model.facts), argument)


def posterior_of(model: SymbolicFamily, prior: Law) -> Posterior | None:
    kernel = _kernel(model, prior)
    candidates = (_matched(kernel, family, model) for family in catalogue() if family.symbols) if kernel else ()
    return next(filter(None, candidates), None)


def _kernel(model: SymbolicFamily, prior: Law) -> Kernel | None:
    (theta,) = model.estimated
    ends, domain = list(map(model.expression, (prior.lower, prior.upper))), model.interval(theta)
    parts = separate(model.log_term, theta)
    parts.pop(S.One, None)
    if domain is None or theta.is_integer or any(function.has(*model.letters) for function in parts):
        return None
    lower, upper = model.greater(ends[0], domain[0]), -model.greater(-ends[1], -domain[1])
    inside = model.facts.with_conditions(
        *(sympy.Lt(a, b, evaluate=False) for a, b in ((lower, theta), (theta, upper)) if (b - a).is_finite)
    )
    weights = {function: model.total(sympy.expand(weight)) for function, weight in parts.items()}
    for function, weight in separate(logarithm(model.expression(prior.density), inside), theta).items():
        weights[function] = weights.get(function, S.Zero) + weight
    for end, extreme, outwards in ((model.lower, Smallest, -1), (model.upper, Largest, 1)):
        if end.has(theta):
            sign, reached = model.sign(end.diff(theta)), preimages(end, theta, extreme(model.x))
            if not sign.proved or len(reached) != 1 or len(model.letters) > 1:
                return None
            if sign.direction == outwards:
                lower = reached[0] if lower.is_infinite else sympy.Max(lower, reached[0], evaluate=False)
            else:
                upper = reached[0] if upper.is_infinite else sympy.Min(upper, reached[0], evaluate=False)
    return Kernel({f: sympy.expand_mul(w) for f, w in weights.items() if f != 1 and w != 0}, lower, upper)


def _matched(kernel: Kernel, family: Family, model: SymbolicFamily) -> Posterior | None:
    if r"\{" in family.support:
        return None
    generic = problem_of(Request(Family(family.density, family.support, family.parameters, family.given)))
    if generic.law.discrete or (generic.law.lower == build.MINUS_INFINITY) != bool(kernel.lower.is_infinite):
        return None
    if (generic.law.upper == build.INFINITY) != bool(kernel.upper.is_infinite):
        return None
    own, (theta,) = model_of(generic), model.estimated
    point = {own.x: Symbol("#point", **theta.assumptions0)}
    weights = {f.xreplace(point): w for f, w in separate(own.log_density, own.x).items() if f != 1}
    wanted = {f.xreplace({theta: point[own.x]}): w for f, w in kernel.weights.items()}
    if not wanted.keys() <= weights.keys() or any(function.has(*own.estimated) for function in weights):
        return None
    pairs = [(weight, wanted.get(function, S.Zero)) for function, weight in weights.items()]
    pairs += [(end, value) for end, value in ((own.lower, kernel.lower), (own.upper, kernel.upper)) if end.is_finite]
    if any(side != value for side, value in pairs if not side.has(*own.estimated)):
        return None
    # The family's letters may be the model's too, so the wanted values go by stand-ins.
    given = {sympy.Dummy(real=True): value for side, value in pairs if side.has(*own.estimated)}
    sides = [side for side, _ in pairs if side.has(*own.estimated)]
    equations = list(zip(sides, given, strict=True))
    for found in solutions(equations, own.estimated) if len(equations) == len(own.estimated) else ():
        if all(sympy.cancel(side.xreplace(found) - value) == 0 for side, value in equations):
            values = {symbol: _plain(found[symbol].xreplace(given)) for symbol in own.estimated}
            return Posterior(kernel, family, generic, values)
    return None


def _plain(value: Expr) -> Expr:
    """The shortest form with no fraction inside a denominator."""
    forms = (value, sympy.expand_mul(value, deep=False), tidy(value))
    return min(forms, key=lambda form: (sympy.denom(sympy.together(sympy.denom(form))) != 1, sympy.count_ops(form)))
