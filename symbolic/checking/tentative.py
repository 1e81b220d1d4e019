"""Among words that were not understood, most steps that fail were misread. A proved fix shows that one was not."""

from symbolic.checking.results import CheckedStep, FileReport, Mistake, Verdict
from symbolic.records import replace

_RULE = "no-fix"
_REASON = "it fails as it was read, but it may rest on words that were not understood, and no sure fix was found"


def settled(report: FileReport) -> FileReport:
    """With a warning in the place of each tentative mistake that has no fix."""
    standing = tuple(each for each in report.mistakes if _stands(each, report.steps))
    sides = {side for mistake in standing for step in mistake.steps for side in (step.left, step.right)}
    hints = {each.steps[0].sign: each.advice or each.message * (not each.sides[0]) for each in report.mistakes}
    steps = (
        _excused(step, hints.get(step.sign, ""))
        if _is_tentative(step) and sides.isdisjoint((step.left, step.right))
        else step
        for step in report.steps
    )
    return replace(report, steps=tuple(steps), mistakes=standing)


def _is_tentative(step: CheckedStep) -> bool:
    return step.verdict is Verdict.REFUTED and step.judgement.is_tentative


def _stands(mistake: Mistake, steps: tuple[CheckedStep, ...]) -> bool:
    """A fix to a lone relation has nothing to fit but the other side."""
    if not all(map(_is_tentative, mistake.steps)) or len(mistake.steps) > 1:  # then its chain comes back to its value
        return True
    first = mistake.steps[0]
    is_a_slip = mistake.has_likely_edit or first.judgement.fails_in_form or bool(first.judgement.rejoins)
    return is_a_slip and any(first.left == each.right or first.right == each.left for each in steps)


def _excused(step: CheckedStep, hint: str) -> CheckedStep:
    reason, rules = _REASON + f" ({hint})" * bool(hint), (*step.judgement.reading_rules[:1], _RULE)
    return replace(
        step,
        judgement=replace(step.judgement, verdict=Verdict.UNDECIDED, reason=reason, reading_rules=rules, evidence=None),
    )
