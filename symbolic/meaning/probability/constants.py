"""`∝` and `+ const` between open laws: the sides differ by what is free of the variable that the chain is about."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbolic.english import listed
from symbolic.meaning.notation import CONSTANT_TERMS
from symbolic.meaning.posing.two_points import at_two_points
from symbolic.meaning.probability.variables import Naming
from symbolic.meaning.rewriting import operands
from symbolic.meaning.steps import Rescue, Route, Uncheckable, Unread
from symbolic.records import replace
from symbolic.terms import Apply, Claim, Op, Probability, Relation, Term, Var, build, free_names
from symbolic.terms.joint import events_in, probabilities_in

if TYPE_CHECKING:
    from symbolic.meaning.probability.rereading import Rereading

DROPPED_FACTOR = "dropped-factor"
_CONSTANTS = CONSTANT_TERMS | {"C", "c"}


def subject(rereading: Rereading) -> Probability | None:
    """The density that the chain starts with, or with the logarithm of."""
    node = (rereading.statement.head or rereading.statement.left).node
    try:
        head = rereading.reader.term(node) if node else None
    except (Unread, Uncheckable):
        return None
    while isinstance(head, Apply) and head.op in (Op.LOG, Op.NEG):
        head = head.args[0]
    return head if isinstance(head, Probability) else None


def without_constant(term: Term) -> Term:
    kept = (part for part in operands(term, Op.ADD) if not _is_constant(part))
    return build.add(*kept) if any(map(_is_constant, operands(term, Op.ADD))) else term


def _is_constant(term: Term) -> bool:
    term = term.args[0] if isinstance(term, Apply) and term.op is Op.NEG else term
    return isinstance(term, Var) and term.name in _CONSTANTS


def looseness(rereading: Rereading) -> Op | None:
    """MUL where the sides may differ by a factor, and ADD where by a term."""
    if rereading.statement.relation == r"\propto":
        is_logarithm = all(isinstance(x, Apply) and x.op is Op.LOG for x in operands(rereading.written[0], Op.ADD))
        return Op.ADD if is_logarithm else Op.MUL
    return Op.ADD if any(without_constant(side) != side for side in rereading.written) else None


def _values(events: tuple[Term, ...]) -> list[str]:
    return sorted(frozenset[str]().union(*map(free_names, events)))


def loosened(rereading: Rereading, claim: Claim) -> tuple[Claim, Route]:
    op, head = looseness(rereading), subject(rereading)
    if op is None:
        return claim, Route.DIRECT
    claim = replace(claim, left=without_constant(claim.left), right=without_constant(claim.right))
    names = _values(head.of) if head else []
    if not names or claim.relation is not Relation.EQUAL or not set(names) & free_names(claim.left):
        raise Uncheckable("it does not say what its constant is free of")
    if any(
        getattr(event.value, "indices", ())
        for each in probabilities_in(head or claim.left)
        for event in events_in(*each.of)
    ):
        raise Uncheckable("it does not say what its constant is free of")
    return at_two_points(claim, names, op), Route.FACTOR if op is Op.MUL else Route.CONSTANT


def rescues(rereading: Rereading, claim: Claim) -> Iterator[Rescue]:
    head, statement = subject(rereading), rereading.statement
    op = looseness(rereading)
    if head and op and (names := _values((*head.given, *head.parameters))):
        left, right = (without_constant(Naming.of(rereading.sides).term(side)) for side in rereading.sides)
        loose = at_two_points(replace(claim, left=left, right=right), names, op)
        yield Rescue(loose, f"it is a function of {listed(names)}", warns=False, rule="likelihood")
    if head and not op and statement.previous_relation == r"\propto" and (names := _values(head.of)):
        yield Rescue(at_two_points(claim, names, Op.MUL), "a constant factor is ignored", rule=DROPPED_FACTOR)
