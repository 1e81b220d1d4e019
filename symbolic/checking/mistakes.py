"""From the steps' verdicts to a file's report: what a wrong step spoils, and which expression is to blame."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbolic.checking.results import CheckedStep, FileReport, Judgement, Mistake, Verdict
from symbolic.documents.model import Excerpt, Formula
from symbolic.meaning import Question, Reading, Step
from symbolic.meaning.rewriting import has
from symbolic.meaning.steps import REARRANGEMENT, SUBSTITUTION
from symbolic.terms import MOMENTS

_SOUND = (Verdict.PROVED, Verdict.TESTED, Verdict.ASSUMED)
_CHECKED = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED)


def conclude(reading: Reading, judgements: Sequence[Judgement]) -> FileReport:
    checked: list[CheckedStep] = []
    for step, judgement in zip(reading.steps, judgements, strict=True):
        checked.append(CheckedStep(step.left, step.sign, step.right, step.relation, _grounded(judgement, checked)))
    checked = _with_conventions_settled(reading.steps, checked)
    formulas = tuple(part for part in reading.document.parts if isinstance(part, Formula))
    mistakes = tuple(_mistakes(reading.steps, checked))
    return FileReport(reading.document.path, tuple(checked), mistakes, reading.notes, formulas)


def _grounded(judgement: Judgement, earlier: Sequence[CheckedStep]) -> Judgement:
    """A step that is wrong or unsettled is never a fact for the ones after it."""
    if judgement.verdict not in _CHECKED:
        return judgement
    # A definition that may be wrong can still be worked with, but nobody can be blamed for departing from it.
    spoiling = (Verdict.REFUTED, Verdict.UNDECIDED) if judgement.verdict is Verdict.REFUTED else (Verdict.REFUTED,)
    wrong = (earlier[k] for k in judgement.uses if 0 <= k < len(earlier) and earlier[k].verdict in spoiling)
    unsettled = (earlier[k] for k in judgement.follows if 0 <= k < len(earlier) and earlier[k].verdict not in _SOUND)
    if basis := next(wrong, None) or next(unsettled, None):
        reason = f"it rests on the step in line {basis.location.line}, which is {basis.verdict}"
        return replace(judgement, verdict=Verdict.UNDECIDED, reason=reason, rules=(), trial=None)
    return judgement


def _with_conventions_settled(steps: Sequence[Step], checked: list[CheckedStep]) -> list[CheckedStep]:
    """The other parametrisation is no excuse where the same left side is proved under the standard one."""
    proved = {
        _subject(step): each.location.line
        for step, each in zip(steps, checked, strict=True)
        if each.verdict is Verdict.PROVED and step.relation == "=" and _shows_parametrisation(step.question)
    }
    settled = []
    for step, each in zip(steps, checked, strict=True):
        if each.judgement.by_convention and (line := proved.get(_subject(step))):
            reason = f"there is a counterexample, with the parametrisation that line {line} uses"
            refuted = replace(each.judgement, verdict=Verdict.REFUTED, reason=reason, holds_if=None, givens=())
            each = replace(each, judgement=refuted)
        settled.append(each)
    return settled


def _subject(step: Step) -> object:
    claim = step.question.claim
    return claim and (claim.left, claim.context.models)


def _shows_parametrisation(question: Question) -> bool:
    """Its right side is a formula of its own, and would not change with the parametrisation as the left does."""
    claim = question.claim
    others = [rescue.claim.right for rescue in question.rescues if rescue.by_convention]
    return claim is not None and set(others) == {claim.right} and not has(claim.right, *MOMENTS)


def _mistakes(steps: Sequence[Step], checked: Sequence[CheckedStep]) -> Iterator[Mistake]:
    refuted = [number for number, step in enumerate(checked) if step.verdict is Verdict.REFUTED]
    closing = {_chain_position(steps, number, checked[number].judgement.rejoins): number for number in refuted}
    explained: set[int] = set()
    blamed: set[Excerpt] = set()
    for number in refuted:
        if number in explained:
            continue
        back = closing.get(number, number)
        explained.add(back)
        culprit, message, sides = _blame(steps[number], carried=back != number, steps=steps[number + 1 : back + 1])
        if culprit not in blamed:
            blamed.add(culprit)
            broken = tuple(checked[k] for k in dict.fromkeys((number, back)))
            yield Mistake(culprit.formula.source, *culprit.source_span, message, broken, sides)


def _chain_position(steps: Sequence[Step], number: int, back: int) -> int:
    """The step that comes `back` steps before this one in its chain, past any side conditions; -1 for none."""
    for _ in range(back):
        left = steps[number].left
        number = next((k for k in range(number - 1, -1, -1) if steps[k].right == left), 0)
    return number if back else -1


def _blame(step: Step, *, carried: bool, steps: Sequence[Step]) -> tuple[Excerpt, str, tuple[str, str]]:
    """The wrong expression, what to say of it, and what to call the two sides of the counterexample."""
    if step.against and step.against_theorem and not carried:
        message = f"this differs from what the proof arrives at in line {step.right.location.line}"
        return step.against, message, ("this expression", "the proof's")
    if step.against:
        message = f"this expression differs from what the left side was in line {step.against.location.line}"
        return step.right, message, ("the earlier expression", "this one")
    if carried:
        last = steps[-1].left.location.line
        message = "this expression differs from the ones before and after it"
        if steps[-1].left != step.right:
            message = f"this expression differs from the one before it, and the slip is carried down to line {last}"
        return step.right, message, ("the previous expression", "this one")
    attempts = step.question.attempts
    rules = {attempt.rule for attempt in attempts if attempt is attempts[0] or attempt.fullest}
    if SUBSTITUTION in rules:
        return (
            step.right,
            "this does not solve the equation",
            ("put into the equation, its left side", "its right side"),
        )
    if REARRANGEMENT in rules:
        return step.right, "this does not follow from the equation before it", ("the left side", "the right side")
    if step.relation == r"\sim":
        sides = ("the generating function on the left", "that of this distribution")
        return step.right, "the left side does not have this distribution", sides
    if step.relation != "=":
        return step.right, "this relation does not hold", ("the left side", "the right side")
    return step.right, "this expression differs from the one before it", ("the previous expression", "this one")
