"""Judges a step by its skeleton, where its meaning has left it undecided."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from symbolic.checking import edits, engines
from symbolic.checking.results import Evidence, Judgement, Verdict
from symbolic.checking.trying import about
from symbolic.meaning import Attempt
from symbolic.meaning.rewriting import names_in
from symbolic.meaning.skeletons import attempt_of, shows_matrices
from symbolic.meaning.steps import Skeleton
from symbolic.terms import Claim, Counterexample, Held, Relation, Term

RULE = "by-form"
_AS_SUMS = "each integral, mean or derivative is a weighted sum over a few points"
# Rules by which the step is true as authors write, so that an edit which also makes it true shows nothing.
_CONVENTIONS = frozenset(("constant", "rounded", "other-reading", "other-parametrisation", "rests-on-a-guess"))
_WORK = 12_000  # nodes looked at
_MOST_ONE_SIDED = 2


def reconsidered(skeleton: Skeleton, judgement: Judgement) -> Judgement:
    if _is_left_open(judgement):
        may_accuse = skeleton.may_accuse and _CONVENTIONS.isdisjoint(judgement.reading_rules)
        found = _judged(skeleton, may_accuse=may_accuse)
        judgement = found if found and not (found.verdict is Verdict.UNDECIDED and judgement.trial) else judgement
    if judgement.verdict is Verdict.REFUTED and not judgement.rejoins and skeleton.before:
        return replace(judgement, rejoins=int(holds(skeleton, skeleton.before, skeleton.right)))
    return judgement


def _is_left_open(judgement: Judgement) -> bool:
    """A step that fails because something diverges is true in form, and that is no comfort."""
    is_known = "lost-root" in judgement.reading_rules or (judgement.trial and engines.diverges(judgement.trial))
    return judgement.verdict in (Verdict.UNDECIDED, Verdict.UNREAD) and not is_known


def _judged(skeleton: Skeleton, *, may_accuse: bool) -> Judgement | None:
    attempts = list(_attempts(skeleton, skeleton.left, skeleton.right))
    for attempt in attempts if skeleton.may_prove else ():
        if _is_comparable(attempt.claim) and (found := _held(attempt)):
            return found
    # Letters that are all gone were given values, and an edit that cancels them shows nothing.
    if not (attempts and may_accuse and _is_comparable(attempts[-1].claim) and names_in(skeleton.right)):
        return None
    if any(engines.quick_look(each.claim) for sides in skeleton.others for each in _attempts(skeleton, *sides)):
        return None
    is_false = isinstance(engines.try_out(attempts[-1].claim), Counterexample)
    trials = engines.try_out(attempts[-1].claim, shrink=True) if is_false and _is_one_edit_away(skeleton) else None
    if not isinstance(trials, Counterexample):
        return None
    shown = attempts[-1]
    granted = " and ".join(filter(None, (_AS_SUMS * bool(shown.premises), shown.supposes)))
    reason = "there is a counterexample" + f", in which {granted}" * bool(granted)
    refuted = about(replace(shown, premises=()), Verdict.REFUTED, reason, trials.trial)
    return replace(refuted, evidence=Evidence.ONE_EDIT, granted=granted, reading_rules=(RULE, Evidence.ONE_EDIT.value))


def holds(skeleton: Skeleton, left: Term, right: Term) -> bool:
    """By proof: an event that seldom occurs would pass any trials."""
    attempt = attempt_of(skeleton, left, right, supposing=True)
    if attempt is None or not _is_comparable(claim := attempt.claim):
        return False
    return engines.quick_look(claim) and engines.holds(claim) and engines.prove(claim) is not None


def _attempts(skeleton: Skeleton, left: Term, right: Term) -> Iterator[Attempt]:
    """What can prove it, and then what can only excuse it."""
    sure, trusting = (attempt_of(skeleton, left, right, supposing=each) for each in (False, True))
    yield from filter(None, (sure, trusting if trusting and trusting.supposes else None))


def _held(attempt: Attempt) -> Judgement | None:
    trials = engines.try_out(attempt.claim) if engines.quick_look(attempt.claim) else None
    if not isinstance(trials, Held) or (proof := engines.prove(attempt.claim)) is None:
        return None
    if attempt.supposes:
        return Judgement(Verdict.UNDECIDED, f"true if {attempt.supposes}", reading_rules=(RULE, "rests-on-a-guess"))
    proved = about(attempt, Verdict.PROVED, "proved, and confirmed numerically", trials.example)
    return replace(proved, rules=(attempt.route.value, *proof.rules), reading_rules=(RULE,))


def _is_comparable(claim: Claim) -> bool:
    left, right = names_in(claim.left), names_in(claim.right)
    return bool(left | right) and len(left ^ right) <= _MOST_ONE_SIDED


def _is_one_edit_away(skeleton: Skeleton) -> bool:
    size = edits.size(skeleton.left, skeleton.right)
    claim = Claim(skeleton.left, Relation.EQUAL, skeleton.right)
    is_scalar = not (shows_matrices(claim.left) or shows_matrices(claim.right))
    mended = islice(edits.edited(claim, None if is_scalar else edits.OF_SIGNS_AND_NUMBERS), _WORK // size)
    is_searched = size > edits.SMALLEST and not edits.is_the_whole_change(claim.left, claim.right)
    return is_searched and any(holds(skeleton, each.left, each.right) for each in mended)
