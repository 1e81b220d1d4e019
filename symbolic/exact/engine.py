"""The engine's doors: prove a claim, or work a term out."""

from sympy import Expr, S

from symbolic.exact import goals, nodes
from symbolic.exact.exchange import to_sympy
from symbolic.exact.integrals import settle_infinity
from symbolic.exact.knowledge import Fact, Is
from symbolic.exact.nodes import Unsupported, Written, find, has_call, is_infinite, mentions
from symbolic.exact.scope import Scope
from symbolic.exact.setting import Setting, lowering_for, set_up
from symbolic.exact.sizes import defined
from symbolic.terms import Claim, Context, Proof, Relation, Term

# What has to be shown of `sign * (left - right)`.
_GOALS = {
    Relation.EQUAL: (Is.ZERO, 1),
    Relation.UNEQUAL: (Is.NONZERO, 1),
    Relation.GREATER: (Is.POSITIVE, 1),
    Relation.GREATER_EQUAL: (Is.NONNEGATIVE, 1),
    Relation.LESS: (Is.POSITIVE, -1),
    Relation.LESS_EQUAL: (Is.NONNEGATIVE, -1),
}
_GIVING_UP = (Unsupported, RecursionError, ArithmeticError)


def prove(claim: Claim) -> Proof | None:
    """None says nothing about whether the claim is true."""
    try:
        setting = set_up((claim.left, claim.right), claim.context)
        setting.scope.work.rules.clear()
        if not _holds(claim.relation, setting):
            return None
    except _GIVING_UP:
        return None
    return Proof((*setting.scope.work.rules, "algebra" if claim.relation is Relation.EQUAL else "signs"))


def closed_form(term: Term, context: Context) -> Expr | None:
    """The value with its expectations and integrals worked out; ∞ or -∞ where it is shown to diverge.

    A finite sum with no closed form stays as a `sympy.Sum`, and an entry of a sequence is a `sympy.Indexed`.
    """
    try:
        setting = set_up((term,), context)
        (value,) = _worked_out(setting)
        return value if is_infinite(value) else to_sympy(setting.scope.normalise(value))
    except _GIVING_UP:
        return None


def lower(term: Term, context: Context) -> Expr:
    """A plain scalar term in SymPy, over the symbols that `closed_form` uses. Raises Unsupported for any other."""
    return to_sympy(lowering_for(context).lower(term))


def _worked_out(setting: Setting) -> list[Expr]:
    scope = setting.scope
    if not all(any(value.has(part) for value in setting.values) for part in setting.guarded):
        raise Unsupported("something that may diverge was cancelled")
    values = [settle_infinity(scope.normal(value), scope) for value in setting.values]
    if any(value is None or not defined(value) for value in values):
        raise Unsupported("a side has no value")
    return values


def _holds(relation: Relation, setting: Setting) -> bool:
    kind, sign = _GOALS[relation]
    scope = setting.scope
    left, right = _worked_out(setting)
    doubts = [_doubts(written, scope) for written in setting.values]
    if any(doubts) and not _converge_together(kind, doubts, left, right):
        return False
    if is_infinite(left) or is_infinite(right):
        return _holds_at_infinity(kind, sign * left, sign * right)
    goal = Fact(kind, sign * (left - right))
    if kind is Is.ZERO:
        return goals.shown(goal, scope)
    if kind is Is.NONZERO or not nodes.has_node(written := _unguarded(sign * (setting.values[0] - setting.values[1]))):
        return goals.shown(goal, scope)
    # Squares are plain to see in what the author wrote, and no longer in its normal form.
    return (
        scope.holds(goal)
        or goals.shown_as_written(Fact(kind, written), scope)
        or goals.shown(goal, scope)
        or goals.shown(goal, scope.assuming(*_written_signs(written, scope)))
    )


def _holds_at_infinity(kind: Is, large: Expr, small: Expr) -> bool:
    if large == small:
        return kind in (Is.ZERO, Is.NONNEGATIVE)
    return kind is Is.NONZERO or (kind is not Is.ZERO and (large is S.Infinity or small is S.NegativeInfinity))


def _may_diverge(part: Expr) -> bool:
    endless = isinstance(part, nodes.Sum) and any(map(is_infinite, part.limits))
    is_open = has_call(part) or (endless and bool(find(part, nodes.is_entry)))
    return (endless or isinstance(part, nodes.Integral | nodes.Limit)) and not is_open


def _doubts(written: Expr, scope: Scope) -> int:
    """How many of the integrals, series and limits that a side writes are not known to converge."""
    if Written not in mentions(written):
        return 0
    if isinstance(written, Written | nodes.Bound):
        return int(bool(find(scope.normal(written), _may_diverge))) * _count_guarded(written)
    return sum(_doubts(arg, scope) for arg in written.args)


def _count_guarded(written: Expr) -> int:
    return len(find(written, lambda part: isinstance(part, Written)))


def _converge_together(kind: Is, doubts: list[int], left: Expr, right: Expr) -> bool:
    """One such part on each side, with the same normal form, makes both sides converge or neither."""
    return kind is Is.ZERO and doubts == [1, 1] and all(find(side, _may_diverge) for side in (left, right))


def _unguarded(expr: Expr) -> Expr:
    if Written not in mentions(expr):
        return expr
    return _unguarded(expr.args[0]) if isinstance(expr, Written) else expr.func(*map(_unguarded, expr.args))


def _written_signs(written: Expr, scope: Scope) -> list[Fact]:
    facts = (fact for node in nodes.outer_nodes(written) for fact in scope.work.facts_about(node, scope))
    worked_out = (Fact(fact.kind, scope.normal(fact.expr)) for fact in facts)
    return [fact for fact in worked_out if not (fact.expr.is_number or is_infinite(fact.expr))]
