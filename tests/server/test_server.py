import asyncio
import json
import subprocess
import sys

import psutil
import pytest
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="module")

SLIP = "(a+b)(a-b) = a^2 + b^2"
MENDED = "(a+b)(a-b) = a^2 - b^2"
ROOT = r"\sqrt{c^2} + 1 = c + 1"
ALL_PROVED = "1 of 1 step checked (1 proved): no mistakes"


async def test_a_mistake_is_marked_in_the_unsaved_buffer_and_its_fix_mends_it(editor, tmp_path):
    (tmp_path / "a.md").write_text(f"$${MENDED}$$")
    uri = await editor.open(tmp_path / "a.md", f"Thus\n$${SLIP}$$\n")
    (mark,) = editor.client.diagnostics[uri]
    assert (mark.severity, editor.text_in(uri, mark.range)) == (types.DiagnosticSeverity.Error, "a^2 + b^2")
    assert "with a = " in mark.message
    assert await editor.apply(uri, "a^2", "Fix") == ALL_PROVED
    assert (editor.texts[uri], editor.marks(uri)) == (f"Thus\n$${MENDED}$$\n", [])


@pytest.mark.parametrize(("client", "encoding"), [("neovim@0.11.0", "utf-16"), ("emacs", "utf-8")])
@pytest.mark.parametrize("before", ["所以，𝑥😀 ", "\ufeff所以 ", "一\f二\u2028三\r\n四\r五 "])
async def test_positions_are_right_in_either_encoding(start, tmp_path, client, encoding, before):
    editor = await start(client, encoding)
    uri = await editor.open(tmp_path / "笔记 1.md", f"{before}${MENDED}$。")
    assert await editor.ticks(uri) == [editor.texts[uri].index("=") + 1]
    editor.type(uri, "- b^2", "+ b^2")
    await editor.checked(uri)
    assert editor.marks(uri) == [("mistake", "a^2 + b^2")]
    assert editor.text_in(uri, (await editor.hover(uri, "=")).range) == "="
    assert await editor.apply(uri, "a^2", "Fix") == ALL_PROVED
    editor.close(uri)


LAYOUTS = [
    ("a.md", "$$\nFORMULA\n$$", "<!-- ? -->\n$$\nFORMULA\n$$"),
    ("a.md", "We have $t$ and $FORMULA$.", "We have $t$ and <!-- ? -->$FORMULA$."),
    ("a.qmd", "> Thus\r\n> $$FORMULA$$", "> Thus\r\n> <!-- ? -->\r\n> $$FORMULA$$"),
    ("a.Rmd", "```math\nFORMULA\n```", "<!-- ? -->\n```math\nFORMULA\n```"),
    ("a.txt", r"\[FORMULA\]", "<!-- ? -->\n\\[FORMULA\\]"),
    ("a.html", r"<p>So \(FORMULA\)</p>", r"<p>So <!-- ? -->\(FORMULA\)</p>"),
    ("a.tex", "  \\begin{equation}FORMULA\\end{equation}", "  % ?\n  \\begin{equation}FORMULA\\end{equation}"),
    ("a.tex", "We have $t$ ($FORMULA$)", "We have $t$ (%\n% ?\n$FORMULA$)"),
]


@pytest.mark.parametrize(("name", "before", "after"), LAYOUTS)
async def test_skip_is_offered_in_each_format_and_excuses_the_formula(editor, tmp_path, name, before, after):
    uri = await editor.open(tmp_path / name, before.replace("FORMULA", SLIP))
    assert editor.marks(uri) == [("mistake", "a^2 + b^2")]
    await editor.apply(uri, "a^2", "Skip")
    assert (editor.texts[uri], editor.marks(uri)) == (after.replace("FORMULA", SLIP).replace("?", "skip"), [])


@pytest.mark.parametrize(("name", "text"), [layout[:2] for layout in LAYOUTS[1::6]])
async def test_a_warning_shows_its_counterexample_and_its_given_settles_it(editor, tmp_path, name, text):
    uri = await editor.open(tmp_path / name, text.replace("FORMULA", "E[XY] = E[X]E[Y]"))
    assert editor.marks(uri) == [("warning", "=")]
    assert "the left side is" in editor.client.diagnostics[uri][0].message
    assert await editor.apply(uri, "=", "Add the given") == ALL_PROVED


async def test_a_hover_has_the_verdict_the_reading_and_the_assumptions(editor, tmp_path):
    uri = await editor.open(tmp_path / "a.md", f"<!-- given: c > 0 -->\nWords $${ROOT}$$")
    text = (await editor.hover(uri, "=")).contents.value
    assert text.startswith("**proved**")
    assert r"- read as: `\sqrt{c^{2}}" in text or r"- read as: `\sqrt{c^2}" in text
    assert "- assumes: `c > 0" in text
    assert await editor.hover(uri, "Words") is None


async def test_only_proved_signs_get_a_tick(editor, tmp_path):
    text = r"Let $c = 2a$. Then $$a + a = 2a = 3a$$ Also $$a + \nonsense{b} = b$$"
    uri = await editor.open(tmp_path / "a.md", text)
    assert await editor.ticks(uri) == [text.index("a + a =") + len("a + a =")]


async def test_the_projects_settings_and_macros_hold_and_a_change_to_them_is_seen(editor, tmp_path):
    settings = "[tool.symbolic]\ngiven = ['c > 0']\nmacros = ['m.sty']\nexclude = ['draft.md']"
    (tmp_path / "pyproject.toml").write_text(settings)
    (tmp_path / "m.sty").write_text(r"\newcommand{\one}{1}")
    draft = await editor.open(tmp_path / "draft.md", f"$${SLIP}$$")
    assert editor.marks(draft) == []
    editor.close(draft)
    uri = await editor.open(tmp_path / "a.md", r"$$\sqrt{c^2} + 1 = c + \one$$")
    assert len(await editor.ticks(uri)) == 1
    for name, text, mark in (("m.sty", r"\newcommand{\one}{2}", "mistake"), ("pyproject.toml", "[", "unreadable")):
        (tmp_path / name).write_text(text)
        saved = types.TextDocumentIdentifier((tmp_path / name).as_uri())
        editor.client.text_document_did_save(types.DidSaveTextDocumentParams(saved))
        await editor.checked(uri)
        assert [kind for kind, _ in editor.marks(uri)] == [mark]


async def test_a_buffer_with_no_file_is_read_by_its_language(editor):
    uri = await editor.open("untitled:Untitled-1", f"% $1 + 1 = 3$\n${SLIP}$", "latex")
    assert editor.marks(uri) == [("mistake", "a^2 + b^2")]


async def test_a_notebook_is_marked_in_its_cells(editor, tmp_path):
    uri, texts = (tmp_path / "n.ipynb").as_uri(), {"cell:1": "<!-- given: c > 0 -->", "cell:2": f"所以\n$${ROOT}$$"}
    cells = [types.NotebookCell(types.NotebookCellKind.Markup, cell) for cell in texts]
    notebook = types.NotebookDocument(uri, "jupyter-notebook", 1, cells)
    items = [editor.item(*each) for each in texts.items()]
    editor.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
    assert await editor.checked(uri) == ALL_PROVED
    assert len(await editor.ticks("cell:2")) == 1
    typed = editor.change("cell:2", editor.range_of("cell:2", "c + 1"), "c + 2")
    changes = types.NotebookDocumentCellChanges(text_content=[types.NotebookDocumentCellContentChanges(*typed)])
    editor.client.notebook_document_did_change(
        types.DidChangeNotebookDocumentParams(
            types.VersionedNotebookDocumentIdentifier(2, uri), types.NotebookDocumentChangeEvent(cells=changes)
        )
    )
    await editor.checked(uri)
    assert (editor.marks("cell:1"), editor.marks("cell:2")) == ([], [("mistake", "c + 2")])
    editor.client.notebook_document_did_close(
        types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(uri), [])
    )
    await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert editor.marks("cell:2") == []


async def test_a_notebook_that_is_edited_as_json_is_marked_and_mended_there(editor, tmp_path):
    source = ['"😀": 所以\n', r"$$(a+\mu)(a-\mu) = a^2 + \mu^2$$"]
    cells = [{"cell_type": "code", "source": "x"}, {"cell_type": "markdown", "source": source}]
    uri = await editor.open(tmp_path / "n.ipynb", json.dumps({"cells": cells}, indent=1), "json")
    assert editor.marks(uri) == [("mistake", r"a^2 + \\mu^2")]
    assert await editor.apply(uri, "a^2", "Fix") == ALL_PROVED
    editor.type(uri, '"cells"', '"cells')
    await editor.checked(uri)
    assert editor.marks(uri) == [("unreadable", "")]


async def test_it_survives_half_typed_formulas_and_answers_only_for_the_latest_text(editor, tmp_path):
    uri = await editor.open(tmp_path / "a.md", "")
    for character in "$$\\begin{aligned} \\frac{a^{2}}{a} &= \\left( a \\right)^2 \\end{aligned}$$":
        end = editor.position(uri, len(editor.texts[uri]))
        editor.type(uri, types.Range(end, end), character)
        if character in "${&":
            await editor.checked(uri)
            await editor.ticks(uri)
            assert "unreadable" not in dict(editor.marks(uri))
    assert [kind for kind, _ in editor.marks(uri)] == ["mistake"]
    editor.type(uri, ")^2", ")")
    assert not await editor.actions(uri, r"\left")  # asked before the check of that edit has begun
    assert await editor.checked(uri) == ALL_PROVED


async def test_a_mark_keeps_its_fix_while_another_line_is_typed(editor, tmp_path):
    uri = await editor.open(tmp_path / "a.md", f"Thus\n$${SLIP}$$\n")
    (before,) = editor.client.diagnostics[uri]
    editor.type(uri, "Thus", "And so")
    first = await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert (first.version, list(first.diagnostics)) == (2, [before])
    await editor.checked(uri)


@pytest.mark.parametrize("pause", [0, 0.06], ids=["idle", "busy"])
async def test_dead_workers_cost_nothing(editor, tmp_path, pause):
    uri = await editor.open(tmp_path / "a.md", "Thus")
    editor.type(uri, "Thus", "\n\nAlso\n\n".join(f"$$(a + {k})^2 = a(a + {2 * k}) + {k * k}$$" for k in range(40)))
    await asyncio.sleep(pause)
    workers = psutil.Process(editor.client._server.pid).children()
    for worker in workers:
        worker.kill()
    assert workers
    assert await editor.checked(uri) == "40 of 40 steps checked (40 proved): no mistakes"


async def test_it_ends_when_the_editor_goes_away():
    done = subprocess.run([sys.executable, "-m", "symbolic", "server", "--stdio"], input=b"", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
