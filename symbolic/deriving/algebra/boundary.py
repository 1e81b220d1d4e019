"""Maxima at the edge of what the sample allows, where the support depends on a parameter."""

from collections.abc import Iterator

import sympy
from sympy import Expr, Symbol

from symbolic.deriving.algebra.inversion import preimages
from symbolic.deriving.algebra.model import SymbolicFamily
from symbolic.deriving.algebra.statistics import Largest, OverRows, SampleStatistic, Smallest
from symbolic.deriving.algebra.steps import EdgeStep, EndsStep
from symbolic.deriving.algebra.tidying import tidy


def by_edge(model: SymbolicFamily, parameter: Symbol) -> EdgeStep | None:
    rising, interval = model.sign(model.log_density.diff(parameter)), _interval(model, parameter)
    if not rising.direction or interval is None:
        return None
    # The parameter moves the way the likelihood rises, until an end of the support meets an observation.
    limits: dict[type[OverRows], Expr] = {}
    proved = rising.proved
    for end, inwards, kind in ((model.lower, 1, Smallest), (model.upper, -1, Largest)):
        if not end.has(parameter):
            continue
        moving, reached = model.sign(end.diff(parameter)), _where_reached(model, end, parameter)
        if not moving.direction or reached is None or reached.has(*model.estimated):
            return None
        proved &= moving.proved
        if moving.direction * rising.direction == inwards:
            limits[kind] = reached
    if not limits:
        return None
    statistic, bound = _tightest(model, limits, rising.direction)
    end = interval[rising.direction > 0]
    estimator = bound
    if not (end.is_infinite or _never_passes(model, parameter, limits, end, rising.direction)):
        estimator = (sympy.Min if rising.direction > 0 else sympy.Max)(bound, end)
    return EdgeStep(model, parameter, estimator, (statistic,), proved, rising.direction > 0, bound)


def _interval(model: SymbolicFamily, parameter: Symbol) -> tuple[Expr, Expr] | None:
    """A whole-numbered parameter will do, where it moves an end of a discrete support one for one."""
    if not parameter.is_integer:
        return None if model.discrete else model.interval(parameter)
    slopes = {abs(end.diff(parameter)) for end in (model.lower, model.upper) if end.has(parameter)}
    return model.as_real().interval(parameter) if model.discrete and slopes == {1} else None


def _where_reached(model: SymbolicFamily, end: Expr, parameter: Symbol) -> Expr | None:
    """The value of the parameter at which this end of the support is x."""
    candidates = preimages(end, parameter, model.x)
    return next((each for each in candidates if model.is_zero(each.xreplace({model.x: end}) - parameter)), None)


def _tightest(
    model: SymbolicFamily, limits: dict[type[OverRows], Expr], direction: int
) -> tuple[SampleStatistic, Expr]:
    if len(limits) == 1:
        [(kind, reached)] = limits.items()
        statistic = extreme(model, kind)
        return statistic, reached.xreplace({model.x: statistic.symbol})
    first, second = limits.values()
    middle, half_gap = sympy.expand((first + second) / 2), sympy.Abs(sympy.factor((first - second) / 2))
    choose = sympy.Min if direction > 0 else sympy.Max
    function = choose(first, second) if middle.has(model.x) else middle - direction * half_gap
    symbol = Symbol("#tightest", real=True, **({"positive": True} if function.is_nonnegative else {}))
    return SampleStatistic(symbol, Smallest if direction > 0 else Largest, function, model.x), symbol


def extreme(model: SymbolicFamily, kind: type[OverRows]) -> SampleStatistic:
    return SampleStatistic(Symbol(f"#{kind.__name__}", **model.x.assumptions0), kind, model.x, model.x)


def _never_passes(
    model: SymbolicFamily, parameter: Symbol, limits: dict[type[OverRows], Expr], end: Expr, direction: int
) -> bool:
    """Whether every sample stops the parameter before this end of its domain."""
    if any(model.on_support.is_nonnegative(direction * (end - reached)) for reached in limits.values()):
        return True
    return model.is_zero((model.upper - model.lower).xreplace({parameter: end}))


def by_both_ends(model: SymbolicFamily) -> Iterator[EndsStep]:
    """Where two parameters fix the two ends between them, however they are parametrised."""
    moving = [each for each in model.estimated if model.lower.has(each) or model.upper.has(each)]
    smallest, largest = extreme(model, Smallest), extreme(model, Largest)
    low, high = smallest.symbol, largest.symbol
    if len(moving) != 2 or len(model.estimated) != 2 or not (model.lower.has(*moving) and model.upper.has(*moving)):
        return
    slopes = sympy.Matrix([model.lower, model.upper]).jacobian(moving)
    if slopes.has(*moving) or slopes.det() == 0 or (model.discrete and abs(slopes.det()) != 1):
        return
    shift = slopes.inv() * sympy.Matrix([low - model.lower, high - model.upper])
    values = {
        parameter: tidy(sympy.expand(parameter + change)) for parameter, change in zip(moving, shift, strict=True)
    }
    inside = [*model.contains(low), *model.contains(high), sympy.Lt(low, high, evaluate=False)]
    facts = model.facts.with_conditions(*inside)
    if not all(facts.decide(condition.xreplace(values)) for condition in model.as_real().conditions):
        return
    gradient = sympy.Matrix([[model.log_density.diff(parameter) for parameter in moving]]) * slopes.inv()
    signs = [model.sign(tidy(entry)) for entry in gradient]
    if [sign.direction for sign in signs] == [1, -1]:
        for parameter in moving:
            yield EndsStep(model, parameter, values[parameter], (smallest, largest), all(s.proved for s in signs))
