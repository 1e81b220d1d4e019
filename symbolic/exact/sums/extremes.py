"""The maximum and the minimum over an index."""

import sympy
from sympy import Expr, S

from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.monomials import depends_on, monomials
from symbolic.exact.expressions.nodes import (
    Above,
    Bound,
    If,
    Maximum,
    Minimum,
    Unsupported,
    bind,
)
from symbolic.exact.sums.ranges import IndexRange, aligned

_OPPOSITE: dict[type[Bound], type[Bound]] = {Maximum: Minimum, Minimum: Maximum}
_MOST_COMPARED = 3


def extreme(node: Bound, scope: ProofScope) -> Expr:
    lower, upper = (scope.normal(limit) for limit in node.limits)
    if not (scope.is_integer(lower) and scope.is_integer(upper) and scope.at_most(lower, upper)):
        raise Unsupported("the range of a maximum may be empty or endless")
    if (upper - lower).is_Integer and upper - lower < _MOST_COMPARED:
        best = node.at(lower)
        for step in range(1, upper - lower + 1):
            other = node.at(lower + step)
            best = If(Above((other - best) * (1 if isinstance(node, Maximum) else -1)), other, best)
        return scope.normal(best)
    index, inner = scope.over(lower, upper)
    span = IndexRange(index, inner.normal(node.at(index)), lower, upper)
    if (moved := aligned(span)) != span:
        scope.used("renumbering a maximum or minimum")
        lower, upper = scope.normal(moved.lower), scope.normal(moved.upper)
        index, inner = scope.over(lower, upper)
        span = IndexRange(index, inner.normal(moved.at(index)), lower, upper)
    scope.used("monotone functions of a maximum or minimum")
    return _outward(type(node), span.body, index, (lower, upper), inner)


def _outward(kind: type[Bound], body: Expr, index: sympy.Symbol, limits: tuple[Expr, Expr], inner: ProofScope) -> Expr:
    """Takes the monotone functions around the body outside."""
    combination = monomials(body, depends_on(index))
    constant = combination.pop(S.One, S.Zero)
    if not combination:
        return constant
    if len(combination) == 1:
        ((monomial, coefficient),) = combination.items()
        if inner.is_nonnegative(coefficient) or inner.is_nonnegative(-coefficient):
            kind = kind if inner.is_nonnegative(coefficient) else _OPPOSITE[kind]
            if isinstance(monomial, sympy.exp | sympy.log):
                rest = monomial.func(_outward(kind, monomial.args[0], index, limits, inner))
            else:
                rest = bind(kind, index, monomial, *limits)
            return constant + coefficient * rest
    return constant + bind(kind, index, body - constant, *limits)
