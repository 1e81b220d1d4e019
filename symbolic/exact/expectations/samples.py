"""Expectations of sums and products over a sample of symbolic size."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import comb, prod

import sympy
from sympy import Add, Expr, Mul, S

from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.monomials import expand, linear, powers
from symbolic.exact.expressions.nodes import (
    Bound,
    Expectation,
    If,
    ProductNode,
    SumNode,
    Unsupported,
    Vanishes,
    bind,
    is_closed_name,
    is_infinite,
    mentions,
    outer_nodes,
)

Counts = tuple[int, ...]
_MOST_MOMENTS = 400


def is_fixed_sum(factor: Expr, scope: ProofScope) -> bool:
    return isinstance(factor, SumNode) and _has_fixed_range(factor, scope)


def _has_fixed_range(node: Bound, scope: ProofScope) -> bool:
    return not any(is_infinite(limit) or scope.models.is_random(limit) for limit in node.limits)


def term_by_term(monomial: Expr, scope: ProofScope) -> Expr | None:
    """E[R·Σf] is ΣE[R·f], whatever depends on what."""
    for factor, _ in powers(monomial):
        if is_fixed_sum(factor, scope):
            index = scope.fresh(integer=True)
            term = Expectation(monomial / factor * factor.at(index))
            return scope.normal(bind(SumNode, index, term, *factor.limits))
    return None


def by_cumulants(monomial: Expr, scope: ProofScope) -> Expr | None:
    """Over independent rows, a joint cumulant of sums is the sum of the rows' joint cumulants."""
    sums = [(factor, times) for factor, times in powers(monomial) if is_fixed_sum(factor, scope)]
    if not sums or len({node.limits for node, _ in sums}) > 1:
        return None
    single = monomial / Mul(*(node**times for node, times in sums))
    limits = sums[0][0].limits
    for position in row_positions([node for node, _ in sums], scope) if _has_independent_rows(monomial, scope) else ():
        if (rows := _rows(single, position, limits, scope)) is not None:
            scope.used("cumulants of independent terms add up")
            return _Cumulants(sums, single, rows[0] if rows else None, scope).whole()
    return None


def _rows(single: Expr, position: int, limits: tuple[Expr, ...], scope: ProofScope) -> list[Expr] | None:
    """The row of the range in which a factor lies, if it lies in at most one."""
    rows = list(dict.fromkeys(_subscript(leaf, position) for leaf in scope.models.leaves(single)))
    return rows if len(rows) <= 1 and all(row is not None and is_within(row, limits, scope) for row in rows) else None


def is_within(row: Expr, limits: tuple[Expr, ...], scope: ProofScope) -> bool:
    is_free = not any(map(is_closed_name, mentions(row)))
    return is_free and scope.at_most(limits[0], row) and scope.at_most(row, limits[1])


def _subscript(leaf: Expr, position: int) -> Expr | None:
    return leaf.args[position] if position < len(leaf.args) else None


def row_positions(ranges: list[Bound], scope: ProofScope) -> Iterator[int]:
    """The places of a subscript at which every random entry in each body has that body's own index."""
    for position in range(3):
        leaves = ((leaf, node) for node in ranges for leaf in scope.models.leaves(node.body))
        if all(_subscript(leaf, position) == node.variable for leaf, node in leaves):
            yield position


def _has_independent_rows(monomial: Expr, scope: ProofScope) -> bool:
    models = scope.models
    has_random_index = any(models.is_random(index) for leaf in models.leaves(monomial) for index in leaf.args)
    return models.have_independent_entries(models.heads(monomial)) and not has_random_index


class _Cumulants:
    """The moment of a product of powers of sums, and of one more factor that lies in the row `row`."""

    def __init__(self, sums: list[tuple[SumNode, int]], single: Expr, row: Expr | None, scope: ProofScope) -> None:
        self._sums = [node for node, _ in sums]
        self._counts = (*(times for _, times in sums), 0 if row is None else 1)
        if prod(count + 1 for count in self._counts) > _MOST_MOMENTS:
            raise Unsupported("a moment of too high an order")
        self._single, self._row, self._scope = single, row, scope
        self._index, self._inner = scope.over(*self._sums[0].limits)
        self._row_moment = cache(self._moment_in_row)
        self._row_cumulant = cache(self._cumulant_in_row)
        self._cumulant = cache(self._cumulant_of_sums)
        self._moment = cache(self._moment_of_sums)

    def whole(self) -> Expr:
        return self._moment(self._counts)

    def _moment_in_row(self, counts: Counts, in_single_row: bool) -> Expr:
        row, scope = (self._row, self._scope) if in_single_row else (self._index, self._inner)
        terms = (*(node.at(row) for node in self._sums), self._single)
        value = scope.normal(Expectation(Mul(*(term**count for term, count in zip(terms, counts, strict=True)))))
        if is_infinite(value):
            raise Unsupported("a moment of one term diverges")
        return value

    def _cumulant_in_row(self, counts: Counts, in_single_row: bool) -> Expr:
        lower = (
            ways * self._row_cumulant(block, in_single_row) * self._row_moment(rest, in_single_row)
            for ways, block, rest in _first_blocks(counts)
            if any(rest)
        )
        return expand(self._row_moment(counts, in_single_row) - Add(*lower))

    def _cumulant_of_sums(self, counts: Counts) -> Expr:
        if counts[-1]:
            return self._row_cumulant(counts, True)
        return self._scope.normal(bind(SumNode, self._index, self._row_cumulant(counts, False), *self._sums[0].limits))

    def _moment_of_sums(self, counts: Counts) -> Expr:
        if not any(counts):
            return S.One
        terms = (ways * self._cumulant(block) * self._moment(rest) for ways, block, rest in _first_blocks(counts))
        return expand(Add(*terms))


def _first_blocks(counts: Counts) -> Iterator[tuple[int, Counts, Counts]]:
    """The blocks of a partition that hold the first factor: how many there are of each kind, and what is left."""
    first = next(position for position, count in enumerate(counts) if count)
    others = [count - (position == first) for position, count in enumerate(counts)]
    for taken in product(*(range(count + 1) for count in others)):
        block = tuple(count + (position == first) for position, count in enumerate(taken))
        yield prod(map(comb, others, taken)), block, tuple(a - b for a, b in zip(counts, block, strict=True))


def as_product(monomial: Expr, scope: ProofScope) -> Expr | None:
    """E of a product over independent rows, such as an exponential of a sum, as a product of expectations."""
    factors = {factor: _as_factor(factor, scope) for factor in Mul.make_args(monomial)}
    ranges = [node for node in factors.values() if node is not None]
    if len({node.limits for node in ranges}) != 1 or not _has_independent_rows(monomial, scope):
        return None
    single = Mul(*(factor for factor, node in factors.items() if node is None))
    index = scope.fresh(integer=True)
    term = Mul(*(node.at(index) for node in ranges))
    for position in row_positions(ranges, scope):
        rows = _rows(single, position, ranges[0].limits, scope)
        if rows is not None:
            scope.used("independence")
            mean = Expectation(term)
            for row in rows:
                mean = If(Vanishes(index - row), Expectation(single * term.xreplace({index: row})), mean)
            return bind(ProductNode, index, mean, *ranges[0].limits)
    return None


def _as_factor(factor: Expr, scope: ProofScope) -> Bound | None:
    base, exponent = factor.as_base_exp()
    is_random = scope.models.is_random
    if isinstance(base, ProductNode) and _has_fixed_range(base, scope) and exponent.is_Integer:
        return ProductNode(base.variable, base.body**exponent, *base.limits)
    sums = [node for node in outer_nodes(exponent) if is_random(node)]
    if is_random(base) or len(sums) != 1 or not is_fixed_sum(sums[0], scope):
        return None
    line = linear(exponent, sums[0])
    if line is None or line[1] != 0 or is_random(line[0]):
        return None
    if not (scope.is_nonzero(base) or scope.is_nonnegative(exponent)):
        return None
    index = scope.fresh(integer=True)
    return bind(ProductNode, index, sympy.Pow(base, line[0] * sums[0].at(index)), *sums[0].limits)
