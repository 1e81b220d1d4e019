"""Evidence that a step which fails is a slip, and not a misreading: a misreading is seldom one edit from true."""

from collections.abc import Sequence
from itertools import islice

from symbolic.checking import edits, engines
from symbolic.checking.results import Evidence
from symbolic.meaning import Attempt, Doubt, Question, Rank, Route
from symbolic.meaning.names import name_of
from symbolic.meaning.rewriting import calls_in, has, names_in
from symbolic.meaning.steps import Weight
from symbolic.terms import (
    MOMENTS,
    Binder,
    Claim,
    Context,
    Op,
    Relation,
    build,
    subterms,
)
from symbolic.terms.shapes import has_matrices

_WORK = 24_000  # nodes looked at
_COST_OF_CALCULUS = 6
_COST_OF_MATRICES = 3
_MOST_ONE_SIDED = 2


def is_arithmetic(claim: Claim) -> bool:
    return not names_in(claim.left, claim.right) and not calls_in(claim.left, claim.right)


def _is_comparable(claim: Claim) -> bool:
    """No edit can bring in a function that only the other side has."""
    left, right = ({name_of(call) for call in calls_in(side)} for side in (claim.left, claim.right))
    one_sided = names_in(claim.left) ^ names_in(claim.right)
    if has(claim.left, *MOMENTS) != has(claim.right, *MOMENTS) and not names_in(claim.right):
        return False
    return left == right and len(one_sided) <= _MOST_ONE_SIDED and not is_arithmetic(claim)


def may_be_found(question: Question) -> bool:
    return question.lenient and any(_is_comparable(each.claim) for each in question.attempts)


def of_a_slip(question: Question, shown: Attempt, doubts: Sequence[Doubt], rejoins: int) -> Evidence | None:
    weights = {doubt.weight for doubt in doubts}
    if Weight.FIRM in weights or not question.lenient:
        return None
    claim = shown.claim
    # A row that brings in a name of its own may be true by what that name stands for.
    has_nothing_new = names_in(claim.left) <= names_in(claim.right) and _is_comparable(claim)
    if rejoins and (has_nothing_new or not doubts):
        return Evidence.REJOINS
    opaque = [each for each in question.attempts[:1] if each.rank is Rank.REDUCED and each.route is Route.DIRECT]
    opaque = [
        each for each in opaque if names_in(each.claim.left) != names_in(claim.left) or not weights - {Weight.SOFT}
    ]
    attempts = opaque if Weight.OF_A_NAME in weights else [*opaque, shown]
    claims = dict.fromkeys(each.claim for each in attempts if each.route in (Route.DIRECT, Route.REARRANGEMENT))
    return Evidence.ONE_EDIT if any(map(_is_one_edit_away, claims)) else None


def rejoins(claim: Claim, earlier: tuple[Claim, ...]) -> int:
    """How many steps back the chain last had the value that this step ends with; 0 if it never had."""
    for distance, before in enumerate(earlier if claim.relation is Relation.EQUAL else (), 1):
        ours, theirs = claim.context, before.context
        models = {model.variable: model for model in (*ours.models, *theirs.models)}
        conditions = tuple(dict.fromkeys((*ours.conditions, *theirs.conditions)))
        context = Context(conditions, tuple(models.values()), (*ours.independent, *theirs.independent), ours.joint)
        joined = Claim(before.left, Relation.EQUAL, claim.right, context)
        if engines.quick_look(joined) and engines.holds(joined):
            return distance
    return 0


def _is_one_edit_away(claim: Claim) -> bool:
    both = build.add(claim.left, claim.right)
    size = sum(1 for _ in subterms(both))
    if size <= edits.SMALLEST or claim.relation is not Relation.EQUAL or not _is_comparable(claim):
        return False
    cost = size * (_COST_OF_CALCULUS if has(both, Binder.INTEGRAL, Op.INFINITY, Binder.LIMIT, *MOMENTS) else 1)
    edited = islice(edits.edited(claim), _WORK // (cost * (_COST_OF_MATRICES if has_matrices(both) else 1)))
    return any(engines.quick_look(each) and engines.holds(each) for each in edited)
