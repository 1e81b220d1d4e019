"""What the editor has open, as a text to check, and the way back from a report's places to the editor's."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument, Workspace

from symbolic.documents import FORMATS
from symbolic.documents.model import SourceFile
from symbolic.server.positions import Lines

_SUFFIXES = {"markdown": ".md", "quarto": ".qmd", "rmd": ".rmd", "latex": ".tex", "tex": ".tex", "html": ".html"}
_JSON_STRING = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?')
_JSON_CHARACTER = re.compile(r'(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|[^"]|(")')


class ExactWorkspace(Workspace):
    """Applies an edit at the place that the protocol means: see `Lines`."""

    def update_text_document(
        self, text_doc: types.VersionedTextDocumentIdentifier, change: types.TextDocumentContentChangeEvent
    ) -> None:
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            old = _lines(self.get_text_document(text_doc.uri), self)
            text = old.text[: old.offset(change.range.start)] + text + old.text[old.offset(change.range.end) :]
        super().update_text_document(text_doc, types.TextDocumentContentChangeWholeDocument(text))


@dataclass(frozen=True)
class Pane:
    """One text of the editor's: a file, or a cell of a notebook."""

    uri: str
    version: int | None
    lines: Lines


@dataclass(frozen=True)
class View:
    """Where a source stands in a pane: its character k is at `starts[k]:ends[k]`."""

    pane: Pane
    starts: Sequence[int]
    ends: Sequence[int]
    is_json: bool = False

    def range(self, start: int, end: int) -> types.Range:
        first = self.starts[start] if start < len(self.starts) else max(self.ends[-1:], default=0)
        last = self.ends[min(end, len(self.ends)) - 1] if end > start and self.ends else first
        return types.Range(self.pane.lines.position(first), self.pane.lines.position(last))

    def offset(self, position: types.Position) -> int:
        """In the source; -1 before it, and past its end after it."""
        offset = self.pane.lines.offset(position)
        if not self.starts or offset < self.starts[0]:
            return -1
        return bisect_right(self.ends, offset) + (offset > self.ends[-1])

    def edit(self, start: int, end: int, text: str) -> types.TextEdit:
        return types.TextEdit(self.range(start, end), json.dumps(text)[1:-1] if self.is_json else text)


@dataclass(frozen=True)
class Buffer:
    """A document at one moment. `views` are by cell, and None is the whole file."""

    path: str
    text: str
    panes: tuple[Pane, ...]
    views: dict[int | None, View]

    def view_of(self, source: SourceFile) -> View | None:
        """None for a file that this one includes."""
        return self.views.get(source.cell) if source.path == self.path else None


def owner_of(uri: str, workspace: Workspace) -> str:
    """A cell's notebook, or else the document itself."""
    notebook = workspace.get_notebook_document(cell_uri=uri)
    return notebook.uri if notebook else uri


def snapshot(uri: str, workspace: Workspace) -> Buffer:
    if notebook := workspace.get_notebook_document(notebook_uri=uri):
        return _notebook(notebook, workspace)
    document = workspace.get_text_document(uri)
    pane = _pane(document, workspace)
    text = pane.lines.text
    path = _path(uri, _SUFFIXES.get(document.language_id or "", ".txt"), workspace)
    if path.lower().endswith(".ipynb") and document.language_id == "markdown":  # a plugin has converted it
        path += ".md"
    views: dict[int | None, View] = dict(_json_views(pane)) if path.lower().endswith(".ipynb") else {}
    return Buffer(path, text, (pane,), views or {None: _whole(pane, skipped=text.startswith("\ufeff"))})


def _notebook(notebook: types.NotebookDocument, workspace: Workspace) -> Buffer:
    panes = [_pane(workspace.get_text_document(cell.document), workspace) for cell in notebook.cells]
    kinds = ["markdown" if cell.kind == types.NotebookCellKind.Markup else "code" for cell in notebook.cells]
    cells = [{"cell_type": kind, "source": pane.lines.text} for kind, pane in zip(kinds, panes, strict=True)]
    path = _path(notebook.uri, ".ipynb", workspace)
    path += ".ipynb" * (not path.lower().endswith(".ipynb"))
    views: dict[int | None, View] = {number: _whole(pane) for number, pane in enumerate(panes, 1)}
    return Buffer(path, json.dumps({"cells": cells}), tuple(panes), views)


def _path(uri: str, suffix: str, workspace: Workspace) -> str:
    """A name that gives the format and the project. A buffer with no file belongs to the workspace's folder."""
    path = to_fs_path(uri) or str(Path(workspace.root_path or "", "untitled").absolute())
    return path if Path(path).suffix.lower() in FORMATS else path + suffix


def _lines(document: TextDocument, workspace: Workspace) -> Lines:
    return Lines(document.source, types.PositionEncodingKind(workspace.position_encoding).value)


def _pane(document: TextDocument, workspace: Workspace) -> Pane:
    return Pane(document.uri, document.version, _lines(document, workspace))


def _whole(pane: Pane, skipped: int = 0) -> View:
    length = len(pane.lines.text)
    return View(pane, range(skipped, length), range(skipped + 1, length + 1))


def _json_views(pane: Pane) -> Iterator[tuple[int, View]]:
    """The cells of a notebook that is edited as JSON. With each string turned into its offset, `json` finds them."""
    text = pane.lines.text
    try:
        located = json.loads(_JSON_STRING.sub(lambda found: found[0] if found[2] else str(found.start()), text))
        for number, cell in enumerate(located["cells"], 1):
            strings = cell["source"] if isinstance(cell["source"], list) else [cell["source"]]
            spans = [span for start in strings for span in _json_characters(text, start)]
            yield number, View(pane, [start for start, _ in spans], [end for _, end in spans], is_json=True)
    except (ValueError, LookupError, TypeError, RecursionError):  # the check says what is broken
        return


def _json_characters(text: str, quote: int) -> Iterator[tuple[int, int]]:
    for character in _JSON_CHARACTER.finditer(text, quote + 1):
        if character[1]:
            return
        yield character.span()
