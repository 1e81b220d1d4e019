"""The protocol's messages, each handed to the part that answers it."""

from __future__ import annotations

import logging
import os
from contextlib import suppress
from functools import cached_property, partial
from typing import Any
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from symbolic import __version__
from symbolic.checking.outcome import Outcome
from symbolic.report import words
from symbolic.runs.stages import Resources
from symbolic.server import marks
from symbolic.server.actions import actions
from symbolic.server.buffers import ExactWorkspace, owner_of, snapshot
from symbolic.server.checker import Checked, DocumentChecker, resources

CHECKED = "$/symbolic/checked"  # sent when a document's check has ended: its `uri` and its `summary`
_WAIT = 5.0  # seconds that a hover or an action waits for the check
_NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithCells(cells=[types.NotebookCellLanguage("markdown")])], save=True
)


class _Protocol(LanguageServerProtocol):
    @cached_property
    def workspace(self) -> ExactWorkspace:
        agreed = super().workspace
        return ExactWorkspace(agreed.root_uri, position_encoding=agreed.position_encoding)


class Server(LanguageServer):
    def __init__(self, resources: Resources) -> None:
        super().__init__("symbolic", __version__, notebook_document_sync=_NOTEBOOKS, protocol_cls=_Protocol)
        self._resources = resources
        self._checkers: dict[str, DocumentChecker] = {}
        self._shown: dict[str, marks.Shown] = {}

    def check(self, uri: str) -> None:
        uri = owner_of(uri, self.workspace)
        if unquote(uri) not in self._checkers:
            present = partial(snapshot, uri, self.workspace)
            self._checkers[unquote(uri)] = DocumentChecker(self._resources, present, partial(self._show, uri))
        self._checkers[unquote(uri)].restart()

    def check_all(self, but: str = "") -> None:
        """A file has changed on the disk, and may hold another's macros or settings."""
        for uri, checker in self._checkers.items():
            if uri != unquote(but):
                checker.restart()

    def forget(self, uri: str) -> None:
        if checker := self._checkers.pop(unquote(uri), None):
            checker.close()
        self._publish(uri, marks.Shown())
        del self._shown[unquote(uri)]

    async def checked(self, uri: str, seconds: float | None, *, final: bool = False) -> Checked | None:
        checker = self._checkers.get(unquote(owner_of(uri, self.workspace)))
        return await checker.report(seconds, final=final) if checker else None

    def can(self, capability: str) -> Any:
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def _show(self, uri: str, checked: Checked) -> None:
        report, earlier = checked.report, self._shown.get(unquote(uri), marks.Shown())
        if not checked.is_final:
            report = marks.with_earlier_fixes(report, earlier.mistakes)
        shown = marks.shown(checked.buffer, report)
        self._publish(uri, shown if checked.is_whole else marks.with_rest_of(earlier, shown, checked.buffer, report))
        if checked.is_whole and self.can("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)
        if checked.is_final:
            self.protocol.notify(CHECKED, {"uri": uri, "summary": words.summary(Outcome((report,)))})

    def _publish(self, uri: str, shown: marks.Shown) -> None:
        earlier, self._shown[unquote(uri)] = self._shown.get(unquote(uri), marks.Shown()), shown
        marked = (pane for pane, found in earlier.diagnostics.items() if found)
        for pane in dict.fromkeys((*shown.diagnostics, *marked)):
            version = shown.panes[pane].version if pane in shown.panes else None
            params = types.PublishDiagnosticsParams(pane, shown.diagnostics.get(pane, []), version)
            self.text_document_publish_diagnostics(params)


def serve() -> None:
    """On standard input and output, until the editor says to stop or goes away."""
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of each request that is cancelled too late
    with resources() as shared:
        server = Server(shared)
        for method, handler in _HANDLERS.items():
            server.feature(method, _OPTIONS.get(method))(handler)
        server.start_io()


def _initialized(ls: Server, params: types.InitializedParams) -> None:
    """The workspace is the working folder, as it would be for the command."""
    with suppress(OSError):
        os.chdir(ls.workspace.root_path or ".")


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.check(params.text_document.uri)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.check(params.text_document.uri)


def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.check_all(but=params.text_document.uri)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)


def _notebook_opened(ls: Server, params: types.DidOpenNotebookDocumentParams) -> None:
    ls.check(params.notebook_document.uri)


def _notebook_changed(ls: Server, params: types.DidChangeNotebookDocumentParams) -> None:
    ls.check(params.notebook_document.uri)


def _notebook_closed(ls: Server, params: types.DidCloseNotebookDocumentParams) -> None:
    ls.forget(params.notebook_document.uri)


def _files_changed(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.check_all(but=params.changes[0].uri if len(params.changes) == 1 else "")


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    uri = params.text_document.uri
    markdown = types.MarkupKind.Markdown in (ls.can("text_document.hover.content_format") or ())
    checked = await ls.checked(uri, _WAIT)
    return marks.hover(checked.buffer, checked.report, uri, params.position, markdown) if checked else None


async def _ticks(ls: Server, params: types.InlayHintParams) -> list[types.InlayHint] | None:
    uri = params.text_document.uri
    checked = await ls.checked(uri, None, final=not ls.can("workspace.inlay_hint.refresh_support"))
    return marks.ticks(checked.buffer, checked.report, uri, params.range) if checked else None


async def _actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    uri = params.text_document.uri
    versioned = bool(ls.can("workspace.workspace_edit.document_changes"))
    checked = await ls.checked(uri, _WAIT, final=bool(params.context.diagnostics))  # their fixes come last
    offered = actions(checked.buffer, checked.report, uri, params.range) if checked else []
    return [action.for_client(versioned=versioned) for action in offered]


_HANDLERS: dict[str, Any] = {
    types.INITIALIZED: _initialized,
    types.TEXT_DOCUMENT_DID_OPEN: _opened,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_SAVE: _saved,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.NOTEBOOK_DOCUMENT_DID_OPEN: _notebook_opened,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE: _notebook_changed,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE: _notebook_closed,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _files_changed,
    types.TEXT_DOCUMENT_HOVER: _hover,
    types.TEXT_DOCUMENT_INLAY_HINT: _ticks,
    types.TEXT_DOCUMENT_CODE_ACTION: _actions,
}
_OPTIONS = {types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions([types.CodeActionKind.QuickFix])}
