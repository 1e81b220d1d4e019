"""Workflow commands that GitHub Actions shows as annotations on a pull request."""

from collections.abc import Iterator

from symbolic.checking.outcome import SETTLED
from symbolic.checking.results import FileReport, Verdict
from symbolic.documents.model import Location
from symbolic.report import words
from symbolic.report.plain import printable

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(file: FileReport, *, strict: bool = False) -> str:
    """GitHub shows few annotations, so steps that were not checked get one only where they fail a strict check."""
    return "".join(_commands(file, strict))


def _commands(file: FileReport, strict: bool) -> Iterator[str]:
    if file.error:
        yield _command("error", {"title": "Could not be read", "file": file.path}, file.error)
    for mistake in file.mistakes:
        sentences = (mistake.message, words.counterexample(mistake), words.remedy(mistake))
        yield _located("error", "Mistake", mistake.location, *sentences, end=mistake.source.locate(mistake.end))
    for step in file.steps:
        judgement, advice = step.judgement, words.how_to_state(step)
        if judgement.holds_if:
            yield _located("warning", "Unstated assumption", step.location, words.warning(judgement), advice)
        elif strict and step.verdict not in (*SETTLED, Verdict.REFUTED):
            yield _located("warning", step.verdict.capitalize(), step.location, judgement.reason, advice)
    for note in file.notes:
        yield _located("notice", "Note", note.location, note.message)


def _located(level: str, title: str, start: Location, *sentences: str | None, end: Location | None = None) -> str:
    properties: dict[str, object] = {"title": title, "file": start.path}
    if start.cell is not None:  # its line is not a line of the notebook's file
        properties["title"] = f"{title} in cell {start.cell}, line {start.line}"
    elif end and end.line > start.line:  # GitHub takes columns within one line only
        properties |= {"line": start.line, "endLine": end.line}
    else:
        properties |= {"line": start.line, "col": start.column} | ({"endColumn": end.column} if end else {})
    return _command(level, properties, "\n".join(filter(None, sentences)))


def _command(level: str, properties: dict[str, object], message: str) -> str:
    pairs = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return printable(f"::{level} {pairs}::{message.translate(_IN_MESSAGE)}") + "\n"
