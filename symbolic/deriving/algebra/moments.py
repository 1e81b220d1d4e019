"""Exact expectations of estimators, with the conditions under which they exist."""

from dataclasses import dataclass

import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.laws import Law
from symbolic.deriving.algebra.separation import opened, separate
from symbolic.deriving.algebra.sources import Source
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.steps import MeanStep, Solution
from symbolic.deriving.algebra.tidying import is_finite, tidy
from symbolic.deriving.algebra.typesetting import Expected
from symbolic.exact.scalar import Facts


@dataclass(frozen=True)
class Expectation:
    """`value` where each of `positive` is positive, and `otherwise` (∞, or NaN for undefined) elsewhere."""

    value: Expr
    positive: tuple[Expr, ...] = ()
    otherwise: Expr = S.Infinity
    law: Law | None = None
    in_sources: Expr | None = None  # the quantity, written in the law's sources
    by_terms: Expr | None = None  # its expectation, with the constants taken out


def expectation(quantity: Expr, laws: list[Law], solution: Solution) -> Expectation | None:
    """The expectation of a function of the statistics, by the first law that gives it."""
    needed = {statistic.symbol for statistic in solution.statistics if quantity.has(statistic.symbol)}
    found = (_under(law, quantity, solution.model.facts) for law in laws if needed <= law.statistics.keys())
    return next(filter(None, found), None)


def _under(law: Law, quantity: Expr, facts: Facts) -> Expectation | None:
    written = opened(_bases_factored(quantity.xreplace(law.statistics)), facts)
    value, by_terms, positive, divergent = S.Zero, S.Zero, list[Expr](), list[Expr]()
    for coefficient, functions in _terms(written, law.sources):
        moments = [source.moment(function) for source, function in functions]
        if None in moments or any(function.has(*_others(law, source)) for source, function in functions):
            return None
        needs = [need for moment in moments if moment for need in moment.positive if not facts.is_positive(need)]
        term = coefficient * sympy.Mul(*(moment.value for moment in moments if moment))
        if needs or not is_finite(term):
            divergent.append(_sign_of_divergence(coefficient, functions, facts))
        if not is_finite(term) or any(facts.is_nonnegative(-need) for need in needs):
            return Expectation(divergent[-1], law=law, in_sources=written)
        value, positive = value + term, positive + needs
        by_terms += coefficient * sympy.Mul(*(Expected(function) for _, function in functions))
    otherwise = S.NaN if S.NaN in divergent else S.Infinity
    return Expectation(tidy(value), strongest(positive, facts), otherwise, law, tidy(written), by_terms)


def _others(law: Law, source: Source) -> list[Symbol]:
    return [other.symbol for other in law.sources if other is not source]


def _bases_factored(expr: Expr) -> Expr:
    """Lets 1/(S/N + c − c) and ln(aS + bS) fall apart into powers and logarithms."""
    expr = expr.replace(lambda e: e.is_Pow and e.base.is_Add and not e.exp.is_Integer, _base_factored)
    expr = expr.replace(lambda e: e.is_Pow and e.base.is_Add and e.exp.is_negative, _base_factored)
    return expr.replace(sympy.log, lambda inner: sympy.log(sympy.factor(inner)))


def _base_factored(power: Expr) -> Expr:
    return sympy.factor(power.base) ** power.exp


def _terms(expr: Expr, sources: tuple[Source, ...]) -> list[tuple[Expr, list[tuple[Source, Expr]]]]:
    """`expr` as a sum of terms, each a constant times one function of each of some sources."""
    if not sources:
        return [(expr, [])]
    return [
        (constant, ([] if function == 1 else [(sources[0], function)]) + functions)
        for function, coefficient in separate(expr, sources[0].symbol).items()
        for constant, functions in _terms(coefficient, sources[1:])
    ]


def _sign_of_divergence(coefficient: Expr, functions: list[tuple[Source, Expr]], facts: Facts) -> Expr:
    """A term that keeps one sign has an infinite mean where it has no finite one. Any other has none at all."""
    if not all(
        source.symbol.is_nonnegative or function.is_nonnegative or (1 / function).is_nonnegative
        for source, function in functions
    ):
        return S.NaN
    return S.NegativeInfinity if facts.is_positive(-coefficient) else S.Infinity


def strongest(positive: list[Expr], facts: Facts) -> tuple[Expr, ...]:
    """These conditions, without those that another one implies."""
    kept: list[Expr] = []
    for need in map(_plain_condition, positive):
        if not any(facts.with_conditions(sympy.Gt(other, 0)).is_positive(need) for other in kept):
            implied = facts.with_conditions(sympy.Gt(need, 0))
            kept = [*(other for other in kept if not implied.is_positive(other)), need]
    return tuple(kept)


def _plain_condition(need: Expr) -> Expr:
    """N − 3 for (N − 3)/2, and N − 1 for N − 3/2."""
    numerator, denominator = sympy.together(need).as_numer_denom()
    if not denominator.is_positive:
        return need
    factors = [factor for factor in sympy.Mul.make_args(sympy.factor(numerator)) if not factor.is_positive]
    need = sympy.expand(sympy.Mul(*factors))
    if need.free_symbols == {N} and (slope := need.diff(N)).is_Rational and slope > 0:
        return N - sympy.floor(N - need / slope)
    return need


def infinite_sample(solution: Solution, parameter: Symbol) -> tuple[Expr, Expr] | None:
    """A value of x such that a sample of nothing else, which is possible, makes the estimate ±∞; and that infinity."""
    model, step = solution.model, solution.steps[0]
    if not (model.discrete and isinstance(step, MeanStep) and step.parameter == parameter):
        return None
    if step.estimator != solution.estimators[parameter]:
        return None
    possible = [end for end in (model.lower, model.upper) if not end.is_infinite] or [S.Zero]
    found = [
        (value, end)
        for end, limit in step.ends
        for value in possible
        if end.is_infinite
        and not limit.is_infinite
        and model.is_zero(step.statistics[0].of.xreplace({model.x: value}) - limit)
        and model.sign(model.density.xreplace({model.x: value})).direction > 0
    ]
    return (found[0][0], sympy.Add(*(end for _, end in found))) if found else None
