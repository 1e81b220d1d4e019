"""The order of summation: of the equal ways to nest the same sums, the normal form takes the least."""

from itertools import permutations

from sympy import Expr, Mul, S, Symbol

from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.monomials import depends_on, powers, separate
from symbolic.exact.expressions.nodes import SumNode, bind, bound_symbol, find, is_infinite, mentions, order
from symbolic.exact.sums.ranges import IndexRange

_MOST_INDICES = 4
Range = tuple[Symbol, Expr, Expr]


def ordered(span: IndexRange, scope: ProofScope) -> Expr:
    """The sum of a monomial from 1."""
    atom = bind(SumNode, span.index, span.body, span.lower, span.upper)
    if SumNode not in mentions(span.body):
        return atom
    ranges: list[Range] = [(span.index, span.lower, span.upper)]
    body = _flatten(span.body, ranges)
    if not 1 < len(ranges) <= _MOST_INDICES:
        return atom
    scope.used("changing the order of summation")
    if len(ranges) == 2 and ranges[1][1:] == (S.One, span.index):
        return _triangle(body, ranges, atom, scope)
    return min((_nest(body, list(way)) for way in permutations(ranges) if _is_well_scoped(way)), key=_size)


def _flatten(monomial: Expr, ranges: list[Range]) -> Expr:
    """The body under all the sums that are factors, whose ranges are added to `ranges`."""
    factors = []
    for factor, times in powers(monomial):
        if not isinstance(factor, SumNode) or any(map(is_infinite, factor.limits)) or times > _MOST_INDICES:
            factors.append(factor**times)
            continue
        for _ in range(times):
            index = bound_symbol(f"@nested{len(ranges)}", True)
            ranges.append((index, *factor.limits))
            factors.append(_flatten(factor.at(index), ranges))
    return Mul(*factors)


def _is_well_scoped(ranges: tuple[Range, ...]) -> bool:
    return not any(
        later in mentions(limit)
        for position, (_, *limits) in enumerate(ranges)
        for limit in limits
        for later, _, _ in ranges[position:]
    )


def _nest(body: Expr, ranges: list[Range]) -> Expr:
    for index, lower, upper in reversed(ranges):
        inside, outside = separate(body, depends_on(index))
        body = outside * bind(SumNode, index, inside, lower, upper)
    return body


def _size(expr: Expr) -> tuple[int, object]:
    return _count_sums(expr), order(expr)


def _count_sums(expr: Expr) -> int:
    return sum(1 + _count_sums(found.body) for found in find(expr, lambda part: isinstance(part, SumNode)))


def _triangle(body: Expr, ranges: list[Range], atom: Expr, scope: ProofScope) -> Expr:
    """The sums over j ≤ i and over i ≤ j make up the square and its diagonal, so only one of them is an atom."""
    (i, _, size), (j, _, _) = ranges
    mirrored = body.xreplace({i: j, j: i})
    own, other = ((j in mentions(one), order(_nest(one, ranges))) for one in (body, mirrored))
    if own < other:
        return atom
    square = bind(SumNode, i, bind(SumNode, j, body, 1, size), 1, size)
    both = scope.normal(square + bind(SumNode, i, body.xreplace({j: i}), 1, size))
    return both / 2 if own == other else both - scope.normal(_nest(mirrored, ranges))
