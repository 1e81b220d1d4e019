"""A proof that shows nothing of its step: what it assumes wipes out what the author has written."""

import re

from symbolic.checking import by_form, engines
from symbolic.english import listed
from symbolic.meaning import Attempt, Question, Role, Route
from symbolic.meaning.posing.staleness import is_a_bound
from symbolic.meaning.rewriting import is_number
from symbolic.records import replace
from symbolic.terms import Apply, Bind, Binder, Claim, Held, Op, Relation, Term, build, subterms

_ZEROS = re.compile(r"(?:[][, -]|0(?!\.)|[\d.]+e-\d\d)+")
_WEAK = (Relation.LESS_EQUAL, Relation.GREATER_EQUAL)


def reason(question: Question, attempt: Attempt, trials: Held) -> str:
    """Empty for a proof that does show something. `attempt` has just the premises that it needs."""
    if _only_diverges(question, attempt.claim, trials):
        return "both sides are infinite, which hides any slip in a factor"
    premises = [each.text for each in attempt.premises if not is_a_bound(each)]
    is_of_a_text = question.lenient or question.role is Role.ASSUMPTION
    if not (is_of_a_text and premises) or attempt.route not in (Route.DIRECT, Route.REARRANGEMENT):
        return ""
    claim = attempt.claim
    for premise in attempt.premises:
        parts = filter(None, map(_set_to_zero, premise.context.conditions))
        if any(part in subterms(claim.right) and part != claim.right for part in parts):
            return f"it holds where {premise.text}, but that hides any slip in a term that it still shows"
    bare = question.attempts[0]
    bare = bare.without([each for each in bare.premises if not is_a_bound(each)])
    if claim.relation in _WEAK:
        is_supposed = any("=" in text for text in premises)
        if is_supposed and _fails(bare.claim, claim) and engines.holds(replace(claim, relation=Relation.EQUAL)):
            return f"its sides are equal where {listed(premises)}, which hides a sign that is the wrong way round"
    elif claim.relation is Relation.EQUAL and not question.is_said_to_vanish and _ZEROS.fullmatch(trials.example.right):
        is_written = not any(map(is_number, (bare.claim.left, bare.claim.right))) and _fails(bare.claim, claim)
        if is_written and engines.visibly_fails(_vanishes(bare.claim)) and engines.holds(_vanishes(claim)):
            return f"both sides are 0 where {listed(premises)}, which hides any slip in a sign or a factor"
    return ""


def _only_diverges(question: Question, claim: Claim, trials: Held) -> bool:
    """It does not say so, and its sides are not equal in form either."""
    if not (question.lenient and claim.relation is Relation.EQUAL and engines.diverges(trials.example)):
        return False
    is_said = any(side in (build.INFINITY, build.neg(build.INFINITY)) for side in (claim.left, claim.right))
    skeleton = question.skeleton
    return not (is_said or (skeleton and by_form.holds(skeleton, skeleton.left, skeleton.right)))


def _set_to_zero(condition: Term) -> Term | None:
    match condition:
        case Bind(Binder.EVERY, _, body):
            return _set_to_zero(body)
        case Apply(Op.EQUAL, (part, build.ZERO)):
            return part
    return None


def _vanishes(claim: Claim) -> Claim:
    return replace(claim, left=build.add(claim.right, claim.right))


def _fails(bare: Claim, proved: Claim) -> bool:
    return bare != proved and engines.visibly_fails(bare)
