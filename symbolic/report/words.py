"""The sentences that every format shares. They may hold the document's own text: each format escapes them."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import PurePath

from symbolic.checking.outcome import CHECKED, Outcome, count_verdicts, is_warning
from symbolic.checking.results import CheckedStep, FileReport, Mistake, Verdict
from symbolic.documents.model import Location
from symbolic.report.plain import symbols
from symbolic.terms import Trial

SIDES = ("the left side", "the right side")
_TEX_COMMENTS = (".tex", ".ltx", ".rnw")
CLAIM = "claim"  # stands for a file's name where the formula came as an argument
PAGE_PREAMBLE = '<!doctype html>\n<!-- A report written by "symbolic check". -->\n'


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def values(trial: Trial, sides: tuple[str, str] = SIDES) -> str:
    """As in "with N = 2, σ = 1: the left side is 1/2, the right side is 1/4"."""
    both = f"{sides[0]} is {symbols(trial.left)}, {sides[1]} is {symbols(trial.right)}"
    settings = [f"{symbols(name)} = {symbols(value)}" for name, value in trial.at.items()]
    separator = "; " if any("," in setting for setting in settings) else ", "
    return f"with {separator.join(settings)}: {both}" if settings else both


def assumptions(step: CheckedStep) -> list[tuple[str, str | None]]:
    """Each as LaTeX, with where the text says it."""
    pairs = zip_longest(step.judgement.assumes, step.judgement.assumed_at[: len(step.judgement.assumes)])
    return [(latex, where(place, step.location.path) if place else None) for latex, place in pairs]


def where(location: Location, path: str) -> str:
    """As in "cell 2, line 3", for a reader who is in the file `path`."""
    file = "" if location.path == path else f"{location.path}, "
    return f"{file}{'' if location.cell is None else f'cell {location.cell}, '}line {location.line}"


def facts(step: CheckedStep) -> dict[str, str | None]:
    """How a step was read and judged."""
    judgement = step.judgement
    return {
        "read as": judgement.reading,
        "assumes": ";  ".join(latex + f" ({place})" * bool(place) for latex, place in assumptions(step)),
        "rules": "; ".join(judgement.rules),
        "read by": ", ".join(judgement.reading_rules),
    }


def counterexample(mistake: Mistake) -> str | None:
    trial = mistake.steps[0].judgement.trial
    return values(trial, mistake.sides) if trial else None


def remedy(mistake: Mistake) -> str | None:
    """The fix in words and in the author's notation, or else how the sides differ."""
    if mistake.fix is None:
        return f"hint: {mistake.advice}" if mistake.advice else None
    return f"fix: {mistake.advice or 'write'}: {mistake.fix.strip() or '(delete it)'}"


def warning(step: CheckedStep) -> tuple[str, str | None, str | None]:
    """What is wrong, the counterexample, and the way to settle it."""
    judgement = step.judgement
    headline = f"false as written; true if {judgement.holds_if}" if judgement.holds_if else judgement.reason
    return headline, values(judgement.trial) if judgement.trial else None, how_to_state(step)


def comment(path: str, text: str) -> str:
    """A comment in the syntax of the file."""
    return f"% {text}" if PurePath(path).suffix.lower() in _TEX_COMMENTS else f"<!-- {text} -->"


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
    comments = [comment(path, f"given: {given}") for given in givens]
    return f"{add} above the formula: " + ("\n" if comments[0].startswith("%") else " ").join(comments)


def emptiness(file: FileReport) -> str | None:
    """Why a file that was read has no steps."""
    if file.error or file.steps:
        return None
    if not file.formulas:
        return r"no formulas found; they are read between $…$, $$…$$, \(…\), \[…\] and in amsmath environments"
    return "nothing to check: no formula here states a relation such as = or <"


def counts(steps: Iterable[CheckedStep], where: str = "", found: str = "") -> str:
    """As in "6 of 9 steps checked (6 proved); not checked: 1 assumed, 2 undecided"."""
    tally = count_verdicts(steps)
    total = sum(tally.values())
    if not total:
        return "nothing was checked"
    checked = _listed({verdict: count for verdict, count in tally.items() if verdict in CHECKED})
    unchecked = _listed({verdict: count for verdict, count in tally.items() if verdict not in CHECKED})
    lead = f"{sum(tally[verdict] for verdict in CHECKED)} of {plural(total, 'step')} checked{where}"
    rest = (checked and f" ({checked})", found and f": {found}", unchecked and f"; not checked: {unchecked}")
    return lead + "".join(rest)


def _listed(tally: Mapping[Verdict, int]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in tally.items() if count)


def summary(outcome: Outcome) -> str:
    """The closing line. It leads with how much was checked, and finds no mistake only in that much."""
    steps, found = outcome.steps, []
    checked = sum(step.verdict in CHECKED for step in steps)
    if mistakes := len(outcome.mistakes):
        found.append(plural(mistakes, "mistake"))
    elif checked:
        found.append("no mistakes" if checked == len(steps) else "no mistakes in those")
    if warnings := sum(is_warning(step.judgement) for step in steps):
        found.append(plural(warnings, "warning"))
    parts = [counts(steps, f" in {len(outcome.files)} files" * (len(outcome.files) > 1), ", ".join(found))]
    if failed := sum(file.error is not None for file in outcome.files):
        parts.append(f"{plural(failed, 'file')} could not be read")
    if outcome.interrupted:
        parts.insert(0, "interrupted")
    return "; ".join(parts)
