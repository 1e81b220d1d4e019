"""Integrals, series and limits that stay as atoms may diverge, and algebra on them would then prove nothing."""

from collections.abc import Sequence

from sympy import Expr

from symbolic.exact import scalar
from symbolic.exact.calculus.derivatives import is_smooth
from symbolic.exact.context.knowledge import Is
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions import nodes
from symbolic.exact.expressions.nodes import Written, find, has_call, is_infinite, mentions


def is_settled(kind: Is, written: Sequence[Expr], values: Sequence[Expr], scope: ProofScope) -> bool:
    """Nothing is in doubt, or each side of an equation has at most one such part: then both converge or neither."""
    doubts = [_doubts(side, scope) for side in written]
    if not any(doubts):
        return True
    return kind is Is.ZERO and max(doubts) == 1 and all(_has_doubtful_atom(value, scope) for value in values)


def is_improper(part: Expr) -> bool:
    return isinstance(part, nodes.Integral) or (isinstance(part, nodes.SumNode) and any(map(is_infinite, part.limits)))


def converges(node: nodes.Bound, scope: ProofScope) -> bool:
    point = scope.fresh(integer=isinstance(node, nodes.SumNode))
    return scope.calculus(scalar.converges, node.at(point), point, *node.limits) is not None


def _doubts(written: Expr, scope: ProofScope) -> int:
    if Written not in mentions(written):
        return 0
    if not isinstance(written, Written | nodes.Bound):
        return sum(_doubts(arg, scope) for arg in written.args)
    is_mean = isinstance(written.args[0], nodes.Expectation)
    if is_mean and not scope.work.formal:
        return _doubts(written.args[0], scope)  # an expectation is worked out only if it exists
    return _count(written) if _has_doubtful_atom(scope.normal(written), scope) else 0


def _count(written: Expr) -> int:
    """An integral inside an integral is part of one iterated integral; two side by side are two."""
    inner = [part for arg in written.args for part in find(arg, lambda part: isinstance(part, Written))]
    return max(1, sum(map(_count, inner)))


def _has_doubtful_atom(value: Expr, scope: ProofScope) -> bool:
    return bool(find(value, lambda part: _may_diverge(part, scope)))


def _may_diverge(part: Expr, scope: ProofScope) -> bool:
    """What the text leaves open, a function or a sequence, is taken to be such that what is written converges."""
    if not isinstance(part, nodes.SumNode | nodes.Integral | nodes.Limit) or has_call(part):
        return False
    is_endless = any(map(is_infinite, part.limits))
    if isinstance(part, nodes.SumNode):
        return is_endless and not any(part.variable in mentions(entry) for entry in find(part.body, nodes.is_entry))
    if isinstance(part, nodes.Limit) or is_endless:
        return True
    point = scope.fresh(integer=False)
    return not is_smooth(part.at(point), point, scope.binding(point))
