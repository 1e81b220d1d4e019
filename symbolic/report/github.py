"""Workflow commands that GitHub Actions shows as annotations on a pull request."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from symbolic.checking.outcome import SETTLED, Outcome, is_warning
from symbolic.checking.results import FileReport, Verdict
from symbolic.documents.model import Location
from symbolic.report import words
from symbolic.report.plain import one_line, printable

_SHOWN = 10  # GitHub keeps so many annotations of each level for a step
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


@dataclass(frozen=True, slots=True)
class _Annotation:
    level: str
    title: str
    sentences: tuple[str | None, ...]
    start: Location | str  # a place, or a whole file
    end: Location | None = None

    @property
    def message(self) -> str:
        return "\n".join(filter(None, self.sentences))


def annotations(outcome: Outcome, *, strict: bool = False) -> str:
    """Where there are more than GitHub keeps, the last one says so, and the rest are plain lines of the log."""
    found = [each for file in outcome.files for each in _annotations(file, strict)]
    lines: list[str] = []
    left_out: list[str] = []
    for level in ("error", "warning", "notice"):
        ours = [each for each in found if each.level == level]
        kept = ours if len(ours) <= _SHOWN else ours[: _SHOWN - 1]
        lines += map(_command, kept)
        if rest := ours[len(kept) :]:
            lines.append(f"::{level} title=And {len(rest)} more::GitHub shows only {_SHOWN}; the log lists the rest.")
            left_out += [one_line(f"{each.start}: {each.title.lower()}: {each.message}") for each in rest]
    if left_out:  # a document's text must not be taken for a command, and cannot hold its own digest
        token = sha256("".join(left_out).encode()).hexdigest()
        lines += [f"::stop-commands::{token}", *left_out, f"::{token}::"]
    return "".join(f"{line}\n" for line in lines)


def _annotations(file: FileReport, strict: bool) -> Iterator[_Annotation]:
    """Steps that were not checked get one only where they fail a strict check."""
    if file.error:
        yield _Annotation("error", "Could not be read", (file.error,), file.path)
    for mistake in file.mistakes:
        sentences = (mistake.message, words.counterexample(mistake), words.remedy(mistake))
        yield _Annotation("error", "Mistake", sentences, mistake.location, mistake.source.locate(mistake.end))
    for step in file.steps:
        if is_warning(step.judgement):
            yield _Annotation("warning", "False as written", words.warning(step), step.location)
        elif strict and step.verdict not in (*SETTLED, Verdict.REFUTED):
            reasons = (step.judgement.reason, words.how_to_state(step))
            yield _Annotation("warning", step.verdict.capitalize(), reasons, step.location)
    for note in file.notes:
        yield _Annotation("notice", "Note", (note.message,), note.location)


def _command(annotation: _Annotation) -> str:
    start, end = annotation.start, annotation.end
    properties: dict[str, object] = {"title": annotation.title}
    properties["file"] = _from_workspace(start if isinstance(start, str) else start.path)
    if isinstance(start, str):
        pass
    elif start.cell is not None:  # its line is not a line of the notebook's file
        properties["title"] = f"{annotation.title} in cell {start.cell}, line {start.line}"
    elif end and end.line > start.line:  # GitHub takes columns within one line only
        properties |= {"line": start.line, "endLine": end.line}
    else:
        properties |= {"line": start.line, "col": start.column} | ({"endColumn": end.column} if end else {})
    pairs = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return printable(f"::{annotation.level} {pairs}::{annotation.message.translate(_IN_MESSAGE)}")


def _from_workspace(path: str) -> str:
    """GitHub resolves a path from the workspace, whatever the step's working folder is."""
    if workspace := os.environ.get("GITHUB_WORKSPACE"):
        file, root = Path(os.path.realpath(path)), os.path.realpath(workspace)
        return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()
    return path.replace(os.sep, "/")
