"""A real `symbolic server`, driven as an editor drives it."""

import asyncio
import re
import sys

import pytest_asyncio
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities, make_test_lsp_client

from symbolic.server.protocol import CHECKED

EVERYWHERE = types.Range(types.Position(0, 0), types.Position(10**6, 0))


class Editor:
    """Keeps its own copy of each text, and converts positions without the server's code."""

    def __init__(self, encoding):
        self.codec, self.unit = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}[encoding]
        self.texts, self.versions = {}, {}
        self.ended = asyncio.Queue()

    def new_client(self):
        self.client = make_test_lsp_client()
        self.client.feature(CHECKED)(lambda params: self.ended.put_nowait(params))
        self.client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: None)
        return self.client

    def position(self, uri, offset):
        lines = re.split("\r\n|\r|\n", self.texts[uri][:offset])
        return types.Position(len(lines) - 1, len(lines[-1].encode(self.codec)) // self.unit)

    def offset(self, uri, position):
        return next(k for k in range(len(self.texts[uri]) + 1) if self.position(uri, k) == position)

    def range_of(self, uri, text):
        start = self.texts[uri].index(text)
        return types.Range(self.position(uri, start), self.position(uri, start + len(text)))

    def text_in(self, uri, place):
        return self.texts[uri][self.offset(uri, place.start) : self.offset(uri, place.end)]

    def marks(self, uri):
        return [(each.code, self.text_in(uri, each.range)) for each in self.client.diagnostics[uri]]

    def item(self, uri, text, language="markdown"):
        self.texts[uri], self.versions[uri] = text, 1
        return types.TextDocumentItem(uri, language, 1, text)

    async def open(self, path, text, language="markdown"):
        uri = path if isinstance(path, str) else path.as_uri()
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(self.item(uri, text, language)))
        await self.checked(uri)
        return uri

    def close(self, uri):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
        del self.texts[uri]

    def change(self, uri, place, new):
        text = self.texts[uri]
        self.texts[uri] = text[: self.offset(uri, place.start)] + new + text[self.offset(uri, place.end) :]
        self.versions[uri] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        return document, [types.TextDocumentContentChangePartial(place, new)]

    def type(self, uri, old, new):
        place = self.range_of(uri, old) if isinstance(old, str) else old
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(*self.change(uri, place, new)))

    async def checked(self, uri):
        async with asyncio.timeout(300):
            while (ended := await self.ended.get()).uri != uri:
                pass
        return ended.summary

    async def actions(self, uri, text):
        context = types.CodeActionContext(list(self.client.diagnostics[uri]))
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), self.range_of(uri, text), context)
        return await self.client.text_document_code_action_async(params)

    async def apply(self, uri, text, title):
        (edit,) = (action.edit for action in await self.actions(uri, text) if action.title.startswith(title))
        (change,) = edit.changes[uri] if edit.changes else edit.document_changes[0].edits
        self.type(uri, change.range, change.new_text)
        return await self.checked(uri)

    async def hover(self, uri, text):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), self.range_of(uri, text).start)
        return await self.client.text_document_hover_async(params)

    async def ticks(self, uri):
        params = types.InlayHintParams(types.TextDocumentIdentifier(uri), EVERYWHERE)
        return [self.offset(uri, hint.position) for hint in await self.client.text_document_inlay_hint_async(params)]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def start():
    """Starts one server for each kind of editor, which the module's tests share."""
    editors = {}

    async def editor(name, encoding):
        if (name, encoding) not in editors:
            editor = editors[name, encoding] = Editor(encoding)
            command = [sys.executable, "-m", "symbolic", "server"]
            await ClientServerConfig(server_command=command, client_factory=editor.new_client).start()
            capabilities = client_capabilities(name)
            capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
            await editor.client.initialize_session(types.InitializeParams(capabilities))
        return editors[name, encoding]

    yield editor
    for each in editors.values():
        await each.client.shutdown_session()
        await each.client.stop()
        assert not each.client.messages  # the server shows a message only where a handler has raised


@pytest_asyncio.fixture(loop_scope="module")
async def editor(start):
    editor = await start("neovim@0.11.0", "utf-16")
    yield editor
    for uri in [uri for uri in editor.texts if not uri.startswith("cell:")]:
        editor.close(uri)
