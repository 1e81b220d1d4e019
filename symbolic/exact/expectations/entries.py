"""Expectations of functions of single variables and entries, such as E[xᵢxⱼ]: by which indices coincide."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from sympy import Add, Expr, Mul, S

from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expectations import densities, open_moments, statistics
from symbolic.exact.expressions.bounded import defined
from symbolic.exact.expressions.monomials import combine, monomials
from symbolic.exact.expressions.nodes import Unsupported, Vanishes, is_infinite

_MOST_ENTRIES = 6


def mean(monomial: Expr, scope: ProofScope) -> Expr:
    leaves = scope.models.leaves(monomial)
    if not densities.are_plain(monomial, scope):
        return open_moments.unknown(monomial, scope, distinct=False)
    terms = []
    for weight, same in _coincidences(leaves, [], scope):
        merged = monomial.xreplace(same)
        if not defined(merged):
            raise Unsupported("a value is missing where two indices coincide")
        combination = monomials(scope.normal(merged), scope.models.is_random)
        terms.append(weight * combine(combination, lambda part: _of_distinct(part, scope)))
    return Add(*terms)


def _coincidences(leaves: list[Expr], kept: list[Expr], scope: ProofScope) -> Iterator[tuple[Expr, dict[Expr, Expr]]]:
    """Each way in which the entries can be the same ones, with its indicator."""
    if not leaves:
        yield S.One, {}
        return
    leaf, rest = leaves[0], leaves[1:]
    rivals = [other for other in kept if other.func == leaf.func and len(other.args) == len(leaf.args) > 0]
    if not (scope.models.of(leaf).independent or any(rule.guards for rule in scope.rewrites)):
        rivals = []
    weights = {
        other: Mul(*(scope.normal(Vanishes(a - b)) for a, b in zip(leaf.args, other.args, strict=True)))
        for other in rivals
    }
    weights = {other: weight for other, weight in weights.items() if weight is not S.Zero}
    if len(weights) >= _MOST_ENTRIES:
        raise Unsupported("too many entries may coincide")
    for other, weight in weights.items():
        for later, same in _coincidences(rest, kept, scope):
            yield weight * later, {leaf: other, **same}
    if (apart := 1 - Add(*weights.values())) is not S.Zero:  # the kept ones differ, so at most one is equal to it
        for later, same in _coincidences(rest, [*kept, leaf], scope):
            yield apart * later, same


def _of_distinct(monomial: Expr, scope: ProofScope) -> Expr:
    models = scope.models
    if monomial is S.One:
        return monomial
    if not models.have_independent_entries(models.heads(monomial)):
        return _of_joint(monomial, scope)
    parts = unrelated(monomial, models.leaves)
    if len(parts) > 1:
        scope.used("independence")
    return product_of_means([_of_joint(part, scope) for part in parts], parts, scope)


def _of_joint(monomial: Expr, scope: ProofScope) -> Expr:
    def compute() -> Expr:
        value = statistics.of_combination(monomial, scope)
        if value is None:
            value = densities.of_distinct(monomial, scope, lambda: open_moments.exists(monomial, scope))
        return open_moments.unknown(monomial, scope, distinct=True) if value is None else value

    return scope.remember(("joint", monomial), compute)


def unrelated(monomial: Expr, names: Callable[[Expr], Collection[Any]]) -> list[Expr]:
    """The monomial as a product of as many parts as share no name."""
    parts: list[tuple[set[Any], Expr]] = []
    for factor in Mul.make_args(monomial):
        own = set(names(factor))
        joined = [part for part in parts if not own.isdisjoint(part[0])]
        parts = [part for part in parts if own.isdisjoint(part[0])]
        parts.append((own.union(*(shared for shared, _ in joined)), Mul(factor, *(other for _, other in joined))))
    return [part for _, part in parts]


def product_of_means(means: list[Expr], parts: list[Expr], scope: ProofScope) -> Expr:
    """An infinite mean times a finite one is infinite only if the other variable is never negative."""
    if len(means) > 1 and any(map(is_infinite, means)):
        if not all(scope.is_nonnegative(part) for part in parts):
            raise Unsupported("an expectation that does not exist")
        if not all(value is S.Infinity or scope.is_positive(value) for value in means):
            raise Unsupported("zero times infinity")
        return S.Infinity
    return Mul(*means)
