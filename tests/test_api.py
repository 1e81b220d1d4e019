import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import symbolic

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_every_public_name_resolves_and_no_package_hides_one():
    for package in ("checking", "deriving", "families", "cli.check"):
        importlib.import_module(f"symbolic.{package}")
    assert all(callable(getattr(symbolic, name)) for name in symbolic.__all__)


def test_a_result_is_true_only_where_proved():
    assert symbolic.prove(r"\sqrt{a^2} = a", given="a > 0")
    refuted = symbolic.prove(r"\sqrt{a^2} = a")
    assert not refuted
    assert refuted.counterexample.at["a"].startswith("-")
    assert repr(refuted).startswith("refuted: ")


@pytest.mark.parametrize(
    ("text", "passes"), [("$$a + a = 2a$$", True), ("$$a + a = 2a = 3a$$", False), ("Only words.", False)]
)
def test_a_check_is_true_only_where_the_command_would_pass(tmp_path, text, passes):
    (tmp_path / "notes.md").write_text(text)
    assert bool(symbolic.check(tmp_path / "notes.md")) is passes


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as threads:
        results = threads.map(symbolic.prove, ["a + a = 2a", "a + a = 3a"] * 2)
    assert [result.verdict for result in results] == ["proved", "refuted"] * 2


def test_a_check_raises_only_where_no_file_could_be_read(tmp_path):
    (tmp_path / "notes.md").write_text("$$a + a = 2a$$")
    result = symbolic.check([tmp_path / "missing.md", tmp_path / "notes.md"])
    assert [file.error is None for file in result.files] == [False, True]
    with pytest.raises(symbolic.InputError, match=r"missing\.md"):
        symbolic.check(tmp_path / "missing.md")


@pytest.mark.parametrize("options", [{"timeout": 0}, {"jobs": 0}, {"given": [r"\frac{"]}])
def test_bad_options_are_input_errors(options):
    with pytest.raises(symbolic.InputError):
        symbolic.check(EXAMPLES, **options)


def test_the_example_notebook_runs_and_shows_typeset_results(monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # the kernel is "python"
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(EXAMPLES), timeout=600, startup_timeout=300)
    proved, refuted, checked, derived, bias = (cell.outputs[-1].data for cell in notebook.cells if "outputs" in cell)
    assert 'class="sign proved"' in proved["text/html"]
    assert 'class="sign refuted"' in refuted["text/html"]
    assert "1 mistake" in checked["text/html"]
    assert derived.keys() & {"text/html", "text/latex", "text/markdown"}
    assert r"\sigma" in bias["text/latex"]
