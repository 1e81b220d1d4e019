"""Judges a step by its skeleton, where its meaning has left it undecided."""

from collections.abc import Iterator, Sequence
from itertools import islice

from symbolic.checking import edits, engines
from symbolic.checking.policy import weakness
from symbolic.checking.results import Evidence, Judgement, Verdict
from symbolic.checking.trying import about
from symbolic.meaning import Attempt, Question
from symbolic.meaning.posing.randomness import may_be_a_process
from symbolic.meaning.rewriting import applications, calls_in, has, names_in
from symbolic.meaning.skeletons import attempt_of, shows_matrices
from symbolic.meaning.steps import Skeleton
from symbolic.records import replace
from symbolic.terms import Claim, Counterexample, Held, Op, Relation, Term, build

RULE = "by-form"
_AS_SUMS = "each integral, mean or derivative is a weighted sum over a few points"
_ABRIDGED = "the terms that it shows agree; those that its dots leave out were not checked"
# Rules by which the step is true as authors write, so that an edit which also makes it true shows nothing.
_CONVENTIONS = {"constant", "rounded", "other-reading", "other-parametrisation", "rests-on-a-guess", "indicator"}
_CONVENTIONS |= {"unwritten-size", "unwritten-limits", "later-condition"}
_WORK = 12_000  # nodes looked at
_MOST_ONE_SIDED = 2
_MOST_CANCELLED = 4  # letters that a true step may bring in, as in standardising


def reconsidered(question: Question, judgement: Judgement) -> Judgement:
    skeleton = question.skeleton
    if judgement.verdict is Verdict.PROVED and skeleton and not question.unsure.isdisjoint(judgement.assumes):
        unaided = _proved(skeleton)  # which stands whatever becomes of those premises
        return unaided if unaided and unaided.verdict is Verdict.PROVED else judgement
    if _is_left_open(question, judgement):
        may_accuse = _CONVENTIONS.isdisjoint(judgement.reading_rules)
        found = _judged(question.forms, may_accuse=may_accuse)
        found = found or (_miscopied(question.miscopied) if may_accuse and not judgement.holds_if else None)
        judgement = found if found and not (found.verdict is Verdict.UNDECIDED and judgement.trial) else judgement
    elif judgement.verdict is Verdict.REFUTED and skeleton:
        if _is_misread(question, judgement):
            reason = "it holds in form, though not with what the text has said of its letters"
            return Judgement(Verdict.UNDECIDED, reason, reading_rules=(RULE, "holds-in-form"))
        if judgement.evidence is Evidence.ONE_EDIT:
            judgement = replace(judgement, fails_in_form=_accused(question.forms) is not None)
    if judgement.verdict is Verdict.REFUTED and not judgement.rejoins and skeleton and skeleton.before:
        return replace(judgement, rejoins=int(holds(skeleton, skeleton.before, skeleton.right)))
    return judgement


def _is_misread(question: Question, judgement: Judgement) -> bool:
    """What holds whatever its parts are can only fail where one was misread, or where something diverges."""
    assert question.skeleton
    is_finite = judgement.trial is not None and not engines.diverges(judgement.trial)
    found = _proved(question.skeleton) if is_finite and question.lenient else None
    return found is not None and found.verdict is Verdict.PROVED


def _is_left_open(question: Question, judgement: Judgement) -> bool:
    """A step that fails because something diverges is true in form, and that is no comfort."""
    is_withdrawn = any(each.rule in judgement.reading_rules for each in question.provisos)
    is_known = is_withdrawn or (judgement.trial and engines.diverges(judgement.trial))
    return judgement.verdict in (Verdict.UNDECIDED, Verdict.UNREAD) and not is_known


def _judged(forms: Sequence[Skeleton], *, may_accuse: bool) -> Judgement | None:
    excuse = None
    for found in filter(None, map(_proved, forms)):
        if found.verdict is Verdict.PROVED:
            return found
        excuse = found if found.verdict is Verdict.TESTED else excuse or found
    return excuse or (_accused(forms) if may_accuse else None)


def _accused(forms: Sequence[Skeleton]) -> Judgement | None:
    return next(filter(None, (_refuted(form) for form in forms if form.may_accuse)), None)


def _proved(skeleton: Skeleton) -> Judgement | None:
    if not skeleton.may_prove:
        return None
    first = _first_held(skeleton, skeleton.left, skeleton.right)
    if skeleton.is_abridged:
        is_checked = first is not None and first.verdict is not Verdict.UNDECIDED
        return replace(first, verdict=Verdict.TESTED, reason=_ABRIDGED, rules=()) if first and is_checked else first
    for other in (each for each in skeleton.others if each.choice and not (first or skeleton.premises)):
        if found := _first_held(skeleton, other.left, other.right):
            choices = other.choice * (other.left != skeleton.left), other.choice * (other.right != skeleton.right)
            return replace(found, choices=(choices,))
    return first


def _first_held(skeleton: Skeleton, left: Term, right: Term) -> Judgement | None:
    return next(
        filter(None, (_held(x) for x in _attempts(skeleton, left, right) if _is_comparable(x.claim, _MOST_CANCELLED))),
        None,
    )


def _refuted(skeleton: Skeleton) -> Judgement | None:
    attempts = list(_attempts(skeleton, skeleton.left, skeleton.right))
    # Letters that are all gone were given values, and an edit that cancels them shows nothing.
    if not (attempts and _is_comparable(attempts[-1].claim) and names_in(skeleton.right)):
        return None
    if any(engines.quick_look(each.claim) for x in skeleton.others for each in _attempts(skeleton, x.left, x.right)):
        return None
    shown = attempts[-1]
    evidence = _evidence(skeleton) if isinstance(engines.try_out(shown.claim), Counterexample) else None
    if evidence is None or not isinstance(trials := engines.try_out(shown.claim, shrink=True), Counterexample):
        return None
    granted = " and ".join(filter(None, (_AS_SUMS * (len(shown.premises) > len(skeleton.premises)), shown.supposes)))
    reason = "there is a counterexample" + f", in which {granted}" * bool(granted)
    refuted = about(
        replace(shown, premises=shown.premises[: len(skeleton.premises)]), Verdict.REFUTED, reason, trials.trial
    )
    return replace(
        refuted, evidence=evidence, granted=granted, fails_in_form=True, reading_rules=(RULE, evidence.value)
    )


def _miscopied(parts: Sequence[Skeleton]) -> Judgement | None:
    """The slip must also show with all that stands alike round it, which may be a factor 0."""
    attempts = [attempt_of(each, each.left, each.right, supposing=True) for each in parts]
    trials = [each and engines.try_out(each.claim, shrink=True) for each in attempts]
    if not (attempts and attempts[0] and isinstance(trials[0], Counterexample)) or isinstance(trials[-1], Held):
        return None
    old, new = parts[0].reading.split(" = ", 1)
    reason = f"it has `{new}` in the place of `{old}`, which its other changes do not seem to explain"
    refuted = about(replace(attempts[0], premises=()), Verdict.REFUTED, reason, trials[0].trial)
    evidence = Evidence.MISCOPIED
    return replace(refuted, evidence=evidence, fails_in_form=True, reading_rules=(RULE, evidence.value))


def _evidence(skeleton: Skeleton) -> Evidence | None:
    if skeleton.may_be_scaled and holds(skeleton, skeleton.left, build.neg(skeleton.right)):
        return None
    if _is_one_edit_away(skeleton):
        return Evidence.ONE_EDIT
    before, left, right = skeleton.before, skeleton.left, skeleton.right
    # A row with a part of its own may be true by what that part stands for.
    is_between = (
        not skeleton.may_be_scaled
        and before is not None
        and before != right
        and _parts(left) <= _parts(before) | _parts(right)
    )
    return Evidence.REJOINS if before and is_between and holds(skeleton, before, right) else None


def _parts(term: Term) -> set[object]:
    return {*names_in(term), *(call.name for call in calls_in(term))}


def is_proved(question: Question) -> bool:
    return any(holds(form, form.left, form.right, by_proof=True) for form in question.forms if not form.is_abridged)


def holds(skeleton: Skeleton, left: Term, right: Term, *, by_proof: bool = False) -> bool:
    """An event that seldom occurs would pass any trials, so with one it takes a proof."""
    attempt = attempt_of(skeleton, left, right, supposing=True)
    if attempt is None or not _is_comparable(claim := attempt.claim):
        return False
    if not (engines.seems_to_hold(claim) and engines.holds(claim, to_confirm=True)):
        return False
    return engines.prove(claim) is not None or (not by_proof and _tested(attempt) is not None)


def _attempts(skeleton: Skeleton, left: Term, right: Term) -> Iterator[Attempt]:
    """What can prove it, and then what can only excuse it."""
    sure, trusting = (attempt_of(skeleton, left, right, supposing=each) for each in (False, True))
    yield from filter(None, (sure, trusting if trusting and trusting.supposes else None))


def _held(attempt: Attempt) -> Judgement | None:
    trials = engines.try_out(attempt.claim, to_confirm=True) if engines.quick_look(attempt.claim) else None
    if not isinstance(trials, Held):
        return None
    if (proof := engines.prove(attempt.claim)) is None:
        return _tested(attempt)
    if attempt.supposes:
        return Judgement(Verdict.UNDECIDED, f"true if {attempt.supposes}", reading_rules=(RULE, "rests-on-a-guess"))
    proved = about(attempt, Verdict.PROVED, "proved, and confirmed numerically", trials.example)
    return replace(proved, rules=(attempt.route.value, *proof.rules), reading_rules=(RULE,))


def _tested(attempt: Attempt) -> Judgement | None:
    """Not with an event in it, which may seldom occur."""
    claim = attempt.claim
    trials = None if attempt.supposes or has(build.add(claim.left, claim.right), Op.IF) else engines.try_out(claim)
    if not isinstance(trials, Held) or weakness(trials) or engines.diverges(trials.example):
        return None
    reason = f"no proof was found, and it held in all {trials.count} numeric trials"
    return replace(about(attempt, Verdict.TESTED, reason, trials.example), reading_rules=(RULE,))


def _is_comparable(claim: Claim, most: int = _MOST_ONE_SIDED) -> bool:
    left, right = names_in(claim.left), names_in(claim.right)
    return bool(left | right) and len(left ^ right) <= most


def _is_one_edit_away(skeleton: Skeleton) -> bool:
    size = edits.size(skeleton.left, skeleton.right)
    claim = Claim(skeleton.left, Relation.EQUAL, skeleton.right)
    is_scalar = not (shows_matrices(claim.left) or shows_matrices(claim.right))
    is_inner = skeleton.is_a_part or skeleton.may_be_scaled or skeleton.is_abridged
    kinds = edits.OF_INNER_SIGNS if is_inner else None if is_scalar else edits.of_any_matrices(claim)
    processes = filter(may_be_a_process, calls_in(claim.left, claim.right))  # a shift in time may change nothing
    points = applications(Op.EQUAL, claim.left, claim.right)  # by form, nothing says which values a variable takes
    kept = {*skeleton.quoted, *processes, *points}
    mended = islice(edits.edited(claim, kinds, kept, is_scalar=is_scalar), _WORK // size)
    is_searched = size > edits.SMALLEST and not edits.is_the_whole_change(claim.left, claim.right)
    return is_searched and any(holds(skeleton, each.left, each.right) for each in mended)
