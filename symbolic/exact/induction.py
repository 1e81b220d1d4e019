"""Induction on the length of the sums and products in a goal."""

from sympy import Expr, S

from symbolic.exact.context.knowledge import Is, KnownFact
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.bounded import defined
from symbolic.exact.expressions.nodes import Bound, ProductNode, SumNode, Unsupported, find, outer_nodes
from symbolic.exact.inequalities.pointwise import Shown


def on_length(goal: KnownFact, scope: ProofScope, shown: Shown) -> bool:
    """The steps run below the length at hand, so all that is known about that one stays true."""
    ends = (node.limits[1] for node in outer_nodes(goal.expr, (SumNode, ProductNode)))
    lengths = list(dict.fromkeys(part for end in ends for part in find(end, lambda part: part.is_Symbol)))
    if len(lengths) != 1 or not lengths[0].is_integer:
        return False
    (length,) = lengths
    first = next((S(start) for start in (3, 2, 1, 0) if scope.at_most(S(start), length)), None)
    if first is None:
        return False
    step, inner = scope.over(first, length - 1)
    start, now, following = (goal.expr.xreplace({length: value}) for value in (first, step, step + 1))
    # A point that is excused would break the chain.
    if (
        not defined(start)
        or _length_in_terms(goal.expr, length)
        or not all(_has_no_pole(expr, inner) for expr in (start, now, following))
    ):
        return False
    try:
        start, now, following = scope.normal(start), inner.normal(now), inner.normal(following)
    except Unsupported:
        return False
    change = KnownFact(Is.ZERO if goal.kind is Is.ZERO else Is.NONNEGATIVE, following - now)
    if not shown(KnownFact(goal.kind, start), scope):
        return False
    scope.used("induction on the length")
    supposed = inner.assuming(KnownFact(goal.kind, now))
    return shown(change, inner) or shown(KnownFact(goal.kind, following), supposed)


def _has_no_pole(expr: Expr, scope: ProofScope) -> bool:
    """Denominators inside a sum belong to its terms, which every shorter sum shares."""
    parts = find(expr, lambda part: part.is_Function or (part.is_Pow and not part.exp.is_nonnegative), into_nodes=False)
    return all(_is_defined(part, scope) for part in parts)


def _is_defined(part: Expr, scope: ProofScope) -> bool:
    inside = all(_has_no_pole(arg, scope) for arg in part.args)
    if part.is_Pow:
        return inside and scope.is_nonzero(part.base)
    return inside and (part.func.__name__.endswith(("[]", "()", "exp", "Abs")) or scope.is_positive(part.args[-1]))


def _length_in_terms(expr: Expr, length: Expr) -> bool:
    return any(node.args[1].has(length) for node in outer_nodes(expr, Bound))
