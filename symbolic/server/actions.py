"""The edits that the editor offers: the proved fix, the missing `given`, and `skip`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lsprotocol import types

from symbolic.checking.outcome import is_warning
from symbolic.checking.results import FileReport
from symbolic.documents.model import Formula
from symbolic.report import words
from symbolic.report.plain import one_line
from symbolic.server import marks
from symbolic.server.buffers import Buffer, Pane, View

_LOOK_BACK = 400  # characters before a formula in which its opening delimiter is looked for
_OPENING = re.compile(
    r"""(?: \$\$ | \$`? | \{math\}` | \\{1,2}[\[(] | <script[^<>]*> | \\ensuremath\{
          | (?:`{3,}|~{3,}|:{3,})[ ]*\{?math.*(?:\n[ \t>]*:\w+:.*)*
        )(?:[\s>]|%.*\n)*\Z""",
    re.VERBOSE,
)
_OWN_DELIMITER = re.compile(r"\s*\\begin\{(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath)\*?\}")
_MARGIN = re.compile(r"[ \t>]*")


@dataclass(frozen=True)
class Action:
    title: str
    pane: Pane
    edit: types.TextEdit
    settles: types.Diagnostic | None
    is_preferred: bool = False

    def for_client(self, *, versioned: bool) -> types.CodeAction:
        document = types.OptionalVersionedTextDocumentIdentifier(self.pane.uri, self.pane.version)
        if versioned:
            edit = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, [self.edit])])
        else:
            edit = types.WorkspaceEdit(changes={document.uri: [self.edit]})
        settled = [self.settles] if self.settles else None
        kind = types.CodeActionKind.QuickFix
        return types.CodeAction(self.title, kind, settled, is_preferred=self.is_preferred, edit=edit)


def actions(buffer: Buffer, report: FileReport, uri: str, selection: types.Range) -> list[Action]:
    """For what stands on the selected lines, since a sign is a small thing to aim at."""
    found = {(each.title, repr(each.edit)): each for each in _actions(buffer, report, uri, selection)}
    return list(found.values())


def _actions(buffer: Buffer, report: FileReport, uri: str, selection: types.Range) -> Iterator[Action]:
    for mistake in report.mistakes:
        view = buffer.view_of(mistake.source)
        if view and view.pane.uri == uri and _meets(selection, (mark := marks.of_mistake(mistake, view)).range):
            if mistake.fix is not None:
                title = f"Fix: {one_line(mistake.advice or mistake.fix)}"
                yield Action(title, view.pane, view.edit(mistake.start, mistake.end, mistake.fix), mark, True)
            yield from _skip(buffer, mistake.steps[0].sign.formula, mark)
    for step, view in marks.steps_in(buffer, report, uri):
        givens, formula = step.judgement.givens, step.sign.formula
        if (givens or is_warning(step.judgement)) and _meets(selection, view.range(*step.sign.source_span)):
            warning = marks.of_warning(step, view) if is_warning(step.judgement) else None
            if givens and (edit := _comments_before(formula, view, [f"given: {one_line(each)}" for each in givens])):
                yield Action(f"Add the given: {one_line('; '.join(givens))}", view.pane, edit, warning)
            if warning:
                yield from _skip(buffer, formula, warning)


def _meets(selection: types.Range, place: types.Range) -> bool:
    return selection.start.line <= place.end.line and place.start.line <= selection.end.line


def _skip(buffer: Buffer, formula: Formula, settles: types.Diagnostic) -> Iterator[Action]:
    if (view := buffer.view_of(formula.source)) and (edit := _comments_before(formula, view, ["skip"])):
        yield Action("Skip this formula: it is wrong on purpose", view.pane, edit, settles)


def _comments_before(formula: Formula, view: View, remarks: Sequence[str]) -> types.TextEdit | None:
    """Comments just before the opening delimiter, set so that the rendered document does not change."""
    source, start = formula.source, formula.starts[0]
    newline = "\r\n" if "\r\n" in source.text else "\n"
    if opening := _OPENING.search(source.text, max(0, start - _LOOK_BACK), start):
        start = opening.start()
    elif not _OWN_DELIMITER.match(formula.text):  # a comment inside a formula needs a line of its own
        inside = "".join(f"% {remark}{newline}" for remark in remarks)
        return view.edit(start, start, inside) if formula.display else None
    comments = [words.comment(source.path, remark) for remark in remarks]
    before = source.text[start - source.locate(start).column + 1 : start]
    if _MARGIN.fullmatch(before):
        return view.edit(start, start, "".join(comment + newline + before for comment in comments))
    if comments[0].startswith("%"):
        return view.edit(start, start, f"%{newline}" + "".join(comment + newline for comment in comments))
    return view.edit(start, start, "".join(comments))
