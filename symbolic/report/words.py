"""The sentences that every format shares. They may hold the document's own text: each format escapes them."""

from collections.abc import Iterable
from pathlib import PurePath

from symbolic.checking.outcome import UNCHECKED, Outcome, count_verdicts
from symbolic.checking.results import CheckedStep, FileReport, Judgement, Mistake
from symbolic.report.plain import symbols
from symbolic.terms import Trial

SIDES = ("the left side", "the right side")
CLAIM = "claim"  # stands for a file's name where the formula came as an argument


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def values(trial: Trial, sides: tuple[str, str] = SIDES) -> str:
    """As in "with N = 2, σ = 1: the left side is 1/2, the right side is 1/4"."""
    both = f"{sides[0]} is {symbols(trial.left)}, {sides[1]} is {symbols(trial.right)}"
    settings = [f"{symbols(name)} = {symbols(value)}" for name, value in trial.at.items()]
    separator = "; " if any("," in setting for setting in settings) else ", "
    return f"with {separator.join(settings)}: {both}" if settings else both


def counterexample(mistake: Mistake) -> str | None:
    trial = mistake.steps[0].judgement.trial
    return values(trial, mistake.sides) if trial else None


def remedy(mistake: Mistake) -> str | None:
    """The fix in words and in the author's notation, or else how the sides differ."""
    if mistake.fix is None:
        return f"hint: {mistake.advice}" if mistake.advice else None
    return f"fix: {mistake.advice or 'write'}: {mistake.fix.strip() or '(delete it)'}"


def warning(judgement: Judgement) -> str:
    return f"false as written; true if {judgement.holds_if}"


def how_to_state(step: CheckedStep) -> str | None:
    """The givens that would settle a step, in the comment syntax of its file."""
    path, givens = step.location.path, step.judgement.givens
    if not givens:
        return None
    is_template = any(given.endswith(r"\ldots") for given in givens)
    add = "to settle it, fill in the dots and add" if is_template else "if that is meant, add"
    if path == CLAIM:
        quoted = (given.replace("'", "'\\''") for given in givens)
        return f"{add}: " + " ".join(f"--given '{given}'" for given in quoted)
    if PurePath(path).suffix.lower() == ".tex":  # a comment runs to the end of its line
        return f"{add} above the formula: " + "\n".join(f"% given: {given}" for given in givens)
    return f"{add} above the formula: " + " ".join(f"<!-- given: {given} -->" for given in givens)


def emptiness(file: FileReport) -> str | None:
    """Why a file that was read has no steps."""
    if file.error or file.steps:
        return None
    if not file.formulas:
        return r"no formulas found; they are read between $…$, $$…$$, \(…\), \[…\] and in amsmath environments"
    return "nothing to check: no formula here states a relation such as = or <"


def counts(steps: Iterable[CheckedStep]) -> str:
    """As in "9 steps: 6 proved, 1 assumed, 2 not checked (1 undecided, 1 unread)"."""
    tally = count_verdicts(steps)
    total = sum(tally.values())
    if not total:
        return "nothing was checked"
    checked = [f"{count} {verdict}" for verdict, count in tally.items() if count and verdict not in UNCHECKED]
    kinds = ", ".join(f"{tally[verdict]} {verdict}" for verdict in UNCHECKED if tally[verdict])
    unchecked = f"{sum(tally[verdict] for verdict in UNCHECKED)} not checked" + (f" ({kinds})" if kinds else "")
    return f"{plural(total, 'step')}: {', '.join([*checked, unchecked])}"


def summary(outcome: Outcome) -> str:
    """The closing line."""
    steps, mistakes = outcome.steps, len(outcome.mistakes)
    parts = [counts(steps)]
    if steps:
        files = f" in {len(outcome.files)} files" if len(outcome.files) > 1 else ""
        found = plural(mistakes, "mistake") if mistakes else "no mistakes found"
        warnings = sum(step.judgement.holds_if is not None for step in steps)
        parts.insert(0, found + files + (f", {plural(warnings, 'warning')}" if warnings else ""))
    if failed := sum(file.error is not None for file in outcome.files):
        parts.append(f"{plural(failed, 'file')} could not be read")
    if outcome.interrupted:
        parts.insert(0, "interrupted")
    return "; ".join(parts)
