"""What the editor shows of a report: diagnostics, ticks and hovers."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from lsprotocol import types

from symbolic.checking.outcome import is_warning
from symbolic.checking.results import CheckedStep, FileReport, Mistake, Verdict
from symbolic.documents.model import Excerpt, Location, SourceFile
from symbolic.report import words
from symbolic.report.plain import one_line
from symbolic.runs.drafts import common_length
from symbolic.server.buffers import Buffer, Pane, View

_SEVERITIES = {
    "mistake": types.DiagnosticSeverity.Error,
    "unreadable": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_LINE_END = re.compile(r"\r\n?|\n")
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


@dataclass(frozen=True)
class Shown:
    """What the editor has been sent for a document, by pane."""

    panes: dict[str, Pane] = field(default_factory=dict)
    diagnostics: dict[str, list[types.Diagnostic]] = field(default_factory=dict)
    mistakes: tuple[Mistake, ...] = ()


def shown(buffer: Buffer, report: FileReport) -> Shown:
    return Shown({pane.uri: pane for pane in buffer.panes}, _diagnostics(buffer, report), report.mistakes)


def with_rest_of(earlier: Shown, start: Shown, buffer: Buffer, report: FileReport) -> Shown:
    """Past the end of a report on the start of a document, the lines that were not edited keep their marks."""
    diagnostics = dict(start.diagnostics)
    for uri in start.panes.keys() & earlier.panes.keys():
        old, new = (_LINE_END.split(each.panes[uri].lines.text) for each in (earlier, start))
        first = len(new) - common_length(old[::-1], new[::-1])
        for step, view in list(steps_in(buffer, report, uri))[-1:]:
            first = max(first, view.range(*step.right.source_span).end.line + 1)
        shift = len(new) - len(old)
        rest = (_moved(each, shift) for each in earlier.diagnostics[uri] if each.range.start.line + shift >= first)
        diagnostics[uri] = diagnostics[uri] + [each for each in rest if each not in diagnostics[uri]]
    return Shown(start.panes, diagnostics, earlier.mistakes)


def _moved(diagnostic: types.Diagnostic, lines: int) -> types.Diagnostic:
    moved, ends = copy(diagnostic), (diagnostic.range.start, diagnostic.range.end)
    moved.range = types.Range(*(types.Position(end.line + lines, end.character) for end in ends))
    return moved


def _diagnostics(buffer: Buffer, report: FileReport) -> dict[str, list[types.Diagnostic]]:
    """For each pane, also those with none."""
    found: dict[str, list[types.Diagnostic]] = {pane.uri: [] for pane in buffer.panes}
    if report.error and buffer.panes:
        found[buffer.panes[0].uri].append(_diagnostic("unreadable", _START, report.error))
    for mistake in report.mistakes:
        if view := buffer.view_of(mistake.source):
            found[view.pane.uri].append(of_mistake(mistake, view))
    for step in report.steps:
        if is_warning(step.judgement) and (view := buffer.view_of(step.sign.formula.source)):
            found[view.pane.uri].append(of_warning(step, view))
    for note in report.notes:
        if note.location.path == buffer.path and (view := buffer.views.get(note.location.cell)):
            found[view.pane.uri].append(_diagnostic("note", _range_at(note.location, view, report), note.message))
    return found


def of_mistake(mistake: Mistake, view: View) -> types.Diagnostic:
    sentences = (mistake.message, words.counterexample(mistake), words.remedy(mistake))
    return _diagnostic("mistake", view.range(mistake.start, mistake.end), *sentences)


def of_warning(step: CheckedStep, view: View) -> types.Diagnostic:
    return _diagnostic("warning", view.range(*step.sign.source_span), *words.warning(step))


def with_earlier_fixes(report: FileReport, earlier: Sequence[Mistake]) -> FileReport:
    """While the fixes are searched for again, a mistake that an edit left alone keeps its look."""
    known = {_likeness(mistake): mistake for mistake in earlier}
    mistakes = []
    for mistake in report.mistakes:
        if (old := known.get(_likeness(mistake))) and not mistake.advice:
            shift = mistake.steps[0].sign.source_span[0] - old.steps[0].sign.source_span[0]
            moved = replace(old, source=mistake.source, start=old.start + shift, end=old.end + shift)
            mistake = replace(moved, steps=mistake.steps) if moved.text == old.text else mistake
        mistakes.append(mistake)
    return replace(report, mistakes=tuple(mistakes))


def ticks(buffer: Buffer, report: FileReport, uri: str, within: types.Range) -> list[types.InlayHint]:
    """A sign that stands for several steps gets its tick only if all of them are proved."""
    proved: dict[tuple[int, int], bool] = {}
    for step, view in steps_in(buffer, report, uri):
        end = view.range(*step.sign.source_span).end
        if within.start <= end <= within.end:
            place = end.line, end.character
            proved[place] = proved.get(place, True) and step.verdict is Verdict.PROVED
    return [types.InlayHint(types.Position(*place), "✓", tooltip="proved") for place in proved if proved[place]]


def hover(buffer: Buffer, report: FileReport, uri: str, position: types.Position, markdown: bool) -> types.Hover | None:
    """The step whose sign is there, or else the one that leads to the expression there, or from it."""
    steps = [(step, view, view.offset(position)) for step, view in steps_in(buffer, report, uri)]
    for part in ("sign", "right", "left"):
        for step, view, offset in steps:
            excerpt: Excerpt = getattr(step, part)
            start, end = excerpt.source_span
            if start <= offset < end and excerpt.formula.source is step.sign.formula.source:
                return types.Hover(_explained(step, markdown), view.range(start, end))
    return None


def steps_in(buffer: Buffer, report: FileReport, uri: str) -> Iterator[tuple[CheckedStep, View]]:
    for step in report.steps:
        if (view := buffer.view_of(step.sign.formula.source)) and view.pane.uri == uri:
            yield step, view


def _explained(step: CheckedStep, markdown: bool) -> types.MarkupContent:
    reason = one_line(step.judgement.reason)
    facts = {name: one_line(fact) for name, fact in words.facts(step).items() if fact}
    if trial := step.judgement.trial:
        facts["values"] = one_line(words.values(trial))
    if advice := words.how_to_state(step):
        facts["advice"] = one_line(advice)
    if not markdown:
        lines = [f"{step.verdict}: {reason}", *(f"{name}: {fact}" for name, fact in facts.items())]
        return types.MarkupContent(types.MarkupKind.PlainText, "\n".join(lines))
    lines = [f"**{step.verdict}**: {_as_text(reason)}", ""]
    lines += (
        f"- {name}: {_as_text(fact) if name in ('rules', 'read by') else _as_code(fact)}"
        for name, fact in facts.items()
    )
    return types.MarkupContent(types.MarkupKind.Markdown, "\n".join(lines))


def _as_text(text: str) -> str:
    """Our messages quote the author's text between backticks."""
    pieces = re.split("`([^`]+)`", text)
    return "".join(
        _as_code(piece) if k % 2 else re.sub(r"[\\`*_\[\]<>&$~]", r"\\\g<0>", piece) for k, piece in enumerate(pieces)
    )


def _as_code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def _diagnostic(kind: str, place: types.Range, *sentences: str | None) -> types.Diagnostic:
    message = "\n".join(one_line(sentence) for sentence in sentences if sentence)
    return types.Diagnostic(range=place, message=message, severity=_SEVERITIES[kind], code=kind, source="symbolic")


def _range_at(location: Location, view: View, report: FileReport) -> types.Range:
    sources = (formula.source for formula in report.formulas)
    own = (source for source in sources if (source.path, source.cell) == (location.path, location.cell))
    source = next(own, None) or SourceFile("", "" if view.is_json else view.pane.lines.text)
    starts = source.line_starts
    start = starts[min(location.line, len(starts)) - 1] + location.column - 1
    return view.range(start, start + 1)


def _likeness(mistake: Mistake) -> object:
    step = mistake.steps[0]
    return step.left.text, step.right.text, len(mistake.steps), repr(step.judgement.trial)
