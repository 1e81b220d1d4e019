"""Real editors, set up as the manual says. Each test is skipped where its editor is not installed.

With SYMBOLIC_SCREENSHOT set to a file's name, the VS Code test saves the manual's picture there.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/editors.md").read_text(encoding="utf-8")
VSIX = ROOT / "editors/vscode/symbolic.vsix"
PATIENCE = 120_000  # milliseconds
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SETTINGS = {
    "workbench.colorTheme": "Default Light Modern",
    "workbench.startupEditor": "none",
    "workbench.activityBar.location": "hidden",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "breadcrumbs.enabled": False,
    "editor.minimap.enabled": False,
    "editor.hover.above": False,
    "files.autoSave": "off",
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "git.enabled": False,
    "symbolic.path": str(Path(sys.executable).with_name("symbolic")),
}
NEOVIM = """
local function wait(condition) assert(vim.wait(%(patience)d, condition, 20), "timed out") end
vim.cmd.edit("notes.md")
vim.api.nvim_buf_set_lines(0, 0, -1, false, { "所以，😀 $(a+b)(a-b) = a^2 + b^2$。" })
wait(function() return (vim.diagnostic.get(0)[1] or { message = "" }).message:find("fix:") end)
local mark = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, mark.lnum, mark.col, mark.end_lnum, mark.end_col, {})[1]
vim.api.nvim_win_set_cursor(0, { 1, mark.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait(function() return #vim.diagnostic.get(0) == 0 and #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 1 end)
local line, tick = vim.api.nvim_get_current_line(), vim.lsp.inlay_hint.get({ bufnr = 0 })[1].inlay_hint
io.stdout:write(vim.json.encode({ marked, line, line:sub(1, tick.position.character) .. tick.label }))
"""


@pytest.fixture
def environment(tmp_path):
    homes = {f"XDG_{kind}_HOME": str(tmp_path / "home" / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | homes | {"PATH": path, "EXTENSIONS_GALLERY": "{}"}


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_neovim_marks_a_slip_in_chinese_text_and_applies_the_fix(tmp_path, environment):
    settings = re.search("```lua\n(.*?)```", MANUAL, re.DOTALL)[1]
    (tmp_path / "try.lua").write_text(settings + NEOVIM % {"patience": PATIENCE}, encoding="utf-8")
    command = ["nvim", "--clean", "--headless", "-l", "try.lua"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, input=b"")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == ["a^2 + b^2", "所以，😀 $(a+b)(a-b) = a^2 - b^2$。", "所以，😀 $(a+b)(a-b) =✓"]


@pytest.fixture
def code(tmp_path, environment):
    """Opens a file of the folder `tmp_path / "notes"` in VS Code, which has the packaged extension."""
    if not (shutil.which("code-server") and shutil.which("chromium") and VSIX.exists()):
        pytest.skip("it needs code-server, Chromium, and the packaged extension")
    from playwright.sync_api import sync_playwright

    folder, data = tmp_path / "notes", tmp_path / "data"
    for scope in ("User", "Machine"):
        (data / scope).mkdir(parents=True)
        (data / scope / "settings.json").write_text(json.dumps(SETTINGS))
    shutil.copytree(ROOT / "examples", folder)
    command = ["code-server", f"--user-data-dir={data}", f"--extensions-dir={data / 'extensions'}"]
    subprocess.run([*command, "--install-extension", VSIX], env=environment, check=True, capture_output=True)
    command += ["--bind-addr=127.0.0.1:0", "--auth=none"]
    command += [f"--disable-{what}" for what in ("telemetry", "update-check", "workspace-trust", "proxy")]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://127[\d.:]+", line)))
            with sync_playwright() as driver:
                browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
                page = browser.new_page(viewport={"width": 1000, "height": 520}, device_scale_factor=1.5)
                page.set_default_timeout(PATIENCE)
                page.route(lambda url: not url.startswith(address), lambda route: route.abort())

                def open_file(name):
                    page.goto(f"{address}/?folder={folder}")
                    page.get_by_role("treeitem", name=name).dblclick()
                    return page

                yield open_file
                page.screenshot(path=tmp_path / "last.png")  # to see why a test failed
        finally:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def apply_the_fix(page):
    page.locator(".monaco-editor [class*=lightbulb][class*=fix]").first.wait_for()  # it is offered
    page.keyboard.press("Shift+Alt+Period")


def test_vs_code_marks_the_slip_explains_it_and_applies_the_fix(code):
    page = code("homework.md")
    page.get_by_text("steps checked").wait_for()
    page.keyboard.press("Control+b")
    page.locator(".part.sidebar").wait_for(state="hidden")
    page.locator(".view-line", has_text=r"\mathrm{Var}(x_i)").click(position={"x": 130, "y": 8})
    page.keyboard.press("Control+k")
    page.keyboard.press("Control+i")
    hover = page.locator(".monaco-hover:not(.hidden)", has_text="refuted")
    assert "should be squared" in hover.inner_text()
    page.locator(".view-line", has_text="✓").first.wait_for()
    if picture := os.environ.get("SYMBOLIC_SCREENSHOT"):
        page.screenshot(path=picture)
    page.keyboard.press("Escape")
    apply_the_fix(page)
    page.locator(".squiggly-error").wait_for(state="detached")
    page.locator(".view-line", has_text=r"\frac{1}{N^2}\sum").filter(has_text="✓").first.wait_for()


def test_vs_code_marks_a_notebooks_cell(code, tmp_path):
    sources = [("markdown", "<!-- given: c > 0 -->"), ("code", "1"), ("markdown", r"$$\sqrt{c^2} + 1 = c + 2$$")]
    cells = [{"cell_type": kind, "source": text, "metadata": {}} for kind, text in sources]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    (tmp_path / "notes/slip.ipynb").write_text(json.dumps(notebook))
    page = code("homework.md")
    page.get_by_text("steps checked").wait_for()  # before its extensions have loaded, it opens a notebook as JSON
    page.get_by_role("treeitem", name="slip.ipynb").dblclick()
    page.get_by_text("1 of 1 step checked").wait_for()
    page.set_viewport_size({"width": 1000, "height": 900})
    page.keyboard.press("Control+Shift+m")
    page.locator(".markers-panel .monaco-list-row", has_text="c + 1").first.dblclick()  # it opens the cell for editing
    page.locator(".squiggly-error").wait_for()
    apply_the_fix(page)
    page.locator(".view-line", has_text="✓").first.wait_for()
