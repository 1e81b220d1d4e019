"""The method of moments."""

from dataclasses import dataclass

from sympy import Expr, Symbol

from symbolic.deriving.algebra.expectations import Means
from symbolic.deriving.algebra.inversion import solutions
from symbolic.deriving.algebra.score import roots_opened
from symbolic.deriving.algebra.statistics import N, Total, average
from symbolic.deriving.algebra.tidying import is_finite, tidy
from symbolic.exact.scalar import is_zero
from symbolic.terms import Var, build

_HIGHEST = 6


@dataclass(frozen=True)
class Matching:
    moments: dict[int, Expr]  # the raw ones that are matched, by order
    positive: tuple[Expr, ...]  # where they exist
    estimators: dict[Symbol, Expr]  # none where the equations were not solved
    proved: bool = False


def matching(means: Means) -> Matching | None:
    """The first moments that depend on the unknown parameters, as many as there are of those."""
    model, moments, positive = means.model, {}, list[Expr]()
    for order in range(1, _HIGHEST + 1):
        found = means.of_term(build.power(Var(model.x.name, (build.ONE,)), build.num(order)))
        if found is None or not is_finite(found.value):
            return None
        if found.value.has(*model.estimated):
            moments[order], positive = found.value, [*positive, *found.positive]
        if len(moments) == len(model.estimated):
            return _solved(means, moments, tuple(positive))
    return None


def _solved(means: Means, moments: dict[int, Expr], positive: tuple[Expr, ...]) -> Matching:
    model, x = means.model, means.model.x
    sides = {order: (moment, Total(x**order) / N if order > 1 else average(x)) for order, moment in moments.items()}
    if {1, 2} <= moments.keys():  # the same equations, with plainer solutions
        sides[2] = tidy(moments[2] - moments[1] ** 2), Total((x - average(x)) ** 2) / N
    is_positive = {order: order % 2 == 0 or model.on_support.is_nonnegative(x) for order in sides}
    symbols = {k: Symbol(f"#moment{k}", real=True, **({"positive": True} if is_positive[k] else {})) for k in sides}
    true = {symbols[order]: moment for order, (moment, _) in sides.items()}
    for found in solutions([(moment, symbol) for symbol, moment in true.items()], model.estimated):
        errors = [value.xreplace(true) - parameter for parameter, value in found.items()]
        # An example may lie where a moment does not exist.
        if all(not abs(value) > 1e-7 for error in errors for value in model.values(error)):
            shown = {symbols[order]: statistic for order, (_, statistic) in sides.items()}
            facts = model.facts.with_conditions(*(need > 0 for need in positive))
            proved = all(is_zero(roots_opened(error), facts) for error in errors)
            return Matching(moments, positive, {p: tidy(value).xreplace(shown) for p, value in found.items()}, proved)
    return Matching(moments, positive, {})
