"""The default format, like a compiler's: mistakes, warnings, what was not checked, notes, and a line of counts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import click

from symbolic.checking.outcome import PROOF_STOPPED, UNCHECKED, Outcome, is_warning, worst_step
from symbolic.checking.results import CheckedStep, FileReport, Mistake, Verdict
from symbolic.documents.model import Location, SourceFile
from symbolic.report import grids, words
from symbolic.report.excerpt import underlined
from symbolic.report.plain import one_line, printable
from symbolic.terms import Trial

_MAX_REASONS = 8  # for one file; --explain lifts it
_MAX_PLACES = 6  # for one reason
_INDENT = "   "
_COLOURS = {
    "mistake": "red",
    "error": "red",
    "warning": "yellow",
    "note": "cyan",
    "refuted": "red",
    "proved": "green",
    "tested": "cyan",
    "undecided": "yellow",
    "unread": "yellow",
}


@dataclass(frozen=True, slots=True)
class Text:
    """The format's options. Each method gives whole lines."""

    colour: bool = False
    explain: bool = False
    strict: bool = False  # a tested step then fails the check, so it is listed

    def outcome(self, outcome: Outcome) -> str:
        return "".join(map(self.file, outcome.files)) + self.summary(outcome)

    def file(self, file: FileReport) -> str:
        return _joined(self._file_lines(file))

    def summary(self, outcome: Outcome) -> str:
        return self._paint(words.summary(outcome), bold=True) + "\n"

    def claim(self, file: FileReport) -> str:
        """A single claim: its steps explained, and the verdict on the whole."""
        lines = [line for step in file.steps for line in self._explained(step, located=False)]
        for mistake in file.mistakes:
            if len(file.steps) > 1:
                lines += self._mistake(mistake)
            elif remedy := words.remedy(mistake):  # the step has said the rest
                lines += [*self._source(mistake.source, mistake.start, mistake.end, "red"), *_details(remedy)]
        lines += [self._headline(str(note.location), "note", note.message) for note in file.notes]
        if len(file.steps) > 1:
            lines.append(f"{self._label(worst_step(file.steps).verdict)} {words.counts(file.steps)}")
        return _joined(lines)

    def _file_lines(self, file: FileReport) -> Iterator[str]:
        if file.error:
            placed = re.fullmatch(rf"({re.escape(file.path)}[:0-9]*): (.*)", file.error, re.DOTALL)
            yield self._headline(placed[1] if placed else file.path, "error", placed[2] if placed else file.error)
        if self.explain:
            for step in file.steps:
                yield from self._explained(step)
        for mistake in file.mistakes:
            yield from self._mistake(mistake)
        for step in file.steps:
            if is_warning(step.judgement):
                yield from self._warning(step)
        if not self.explain:
            yield from self._unsettled(file)
        yield from self._notes(file)

    def _mistake(self, mistake: Mistake) -> Iterator[str]:
        yield self._headline(str(mistake.location), "mistake", mistake.message)
        yield from self._source(mistake.source, mistake.start, mistake.end, "red")
        yield from _values(mistake.steps[0].judgement.trial, mistake.sides)
        yield from (self._paint(line, fg="green") for line in _details(words.remedy(mistake)))
        yield ""

    def _warning(self, step: CheckedStep) -> Iterator[str]:
        headline, _, _ = words.warning(step)
        yield self._headline(str(step.location), "warning", headline)
        yield from self._source(step.sign.formula.source, *step.sign.source_span, "yellow")
        yield from _values(step.judgement.trial)
        yield from _to_paste(step)
        yield ""

    def _unsettled(self, file: FileReport) -> Iterator[str]:
        """One entry for each reason, however many steps share it."""
        groups: dict[tuple[Verdict, str], list[CheckedStep]] = {}
        for step in file.steps:
            notable = step.verdict is Verdict.TESTED and (self.strict or PROOF_STOPPED in step.judgement.reason)
            if notable or (step.verdict in UNCHECKED and not is_warning(step.judgement)):
                groups.setdefault((step.verdict, step.judgement.reason), []).append(step)
        entries = list(groups.values())
        for first, *others in entries[:_MAX_REASONS]:
            also = _also(first.location, [step.location for step in others])
            yield self._headline(str(first.location), first.verdict, first.judgement.reason + also)
            yield from _to_paste(first)
        if rest := sum(map(len, entries[_MAX_REASONS:])):
            yield self._headline(file.path, "note", f"and {words.plural(rest, 'more such step')}; see --explain")

    def _notes(self, file: FileReport) -> Iterator[str]:
        groups: dict[str, list[Location]] = {}
        for note in file.notes:
            groups.setdefault(note.message, []).append(note.location)
        for message, (first, *others) in groups.items():
            yield self._headline(str(first), "note", message + _also(first, others))
        if emptiness := words.emptiness(file):
            yield self._headline(file.path, "note", emptiness)

    def _explained(self, step: CheckedStep, *, located: bool = True) -> Iterator[str]:
        judgement = step.judgement
        written = f"{step.left.text.strip()} {step.relation} {step.right.text.strip()}"
        yield self._headline(str(step.location) if located else None, step.verdict, written)
        facts = {"why": judgement.reason, **words.facts(step)}
        yield from (f"{_INDENT}{name + ':':9}{one_line(fact)}" for name, fact in facts.items() if fact)
        for number, line in enumerate(_values(judgement.trial)):
            yield f"{_INDENT}{'' if number else 'values:':9}{line.removeprefix(_INDENT)}"
        if not (located and is_warning(judgement)):  # its warning says it
            yield from _to_paste(step)

    def _source(self, source: SourceFile, start: int, end: int, colour: str) -> Iterator[str]:
        lines = list(underlined(source, start, end))
        gutter = len(_INDENT) + len(str(lines[-1][0]))
        for number, text, carets in lines:
            yield f"{self._paint(f'{number or str():>{gutter}} │', dim=True)} {text}"
            if carets.strip():
                yield f"{self._paint(' ' * gutter + ' │', dim=True)} {self._paint(carets, fg=colour)}"

    def _headline(self, place: str | None, kind: str, message: str) -> str:
        where = "" if place is None else self._paint(f"{printable(place)}:", bold=True) + " "
        return f"{where}{self._label(kind)} {one_line(message)}"

    def _label(self, kind: str) -> str:
        return self._paint(f"{kind}:", fg=_COLOURS.get(kind), bold=True)

    def _paint(self, text: str, *, fg: str | None = None, bold: bool | None = None, dim: bool | None = None) -> str:
        return click.style(text, fg=fg, bold=bold, dim=dim) if self.colour else text


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _details(sentence: str | None) -> list[str]:
    return [_INDENT + one_line(sentence)] if sentence else []


def _values(trial: Trial | None, sides: tuple[str, str] = words.SIDES) -> list[str]:
    if trial and grids.has_grids(trial):
        return [_INDENT + line for line in grids.lines(trial, sides)]
    return _details(words.values(trial, sides) if trial else None)


def _to_paste(step: CheckedStep) -> list[str]:
    return [_INDENT + one_line(line) for line in (words.how_to_state(step) or "").splitlines()]


def _also(first: Location, others: Sequence[Location]) -> str:
    """As in " (3 times; also on lines 7, 12)"."""
    if not others:
        return ""
    places = dict.fromkeys(_line_name(first, other) for other in others)
    places.pop(_line_name(first, first), None)
    names = [*places][:_MAX_PLACES] + ["…"] * (len(places) > _MAX_PLACES)
    lines = "" if first.cell is not None else "line " if len(names) == 1 else "lines "
    return f" ({len(others) + 1} times{f'; also at {lines}' + ', '.join(names) if names else ''})"


def _line_name(first: Location, location: Location) -> str:
    path = "" if location.path == first.path else f"{location.path}:"
    return f"{path}{location.line}" if location.cell is None else f"cell {location.cell}:{location.line}"
