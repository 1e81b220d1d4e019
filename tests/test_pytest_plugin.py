"""Each test makes a small project and runs pytest in it, which finds the plugin through its entry point."""

import subprocess
import sys

import pytest


@pytest.fixture
def run_pytest(tmp_path):
    files = {
        "proofs/sound.md": r"$$\sqrt{c^2} + 1 = c + 1$$",
        "proofs/slip.md": "$$(a+b)(a-b) = a^2 + b^2$$",
        "proofs/unread.tex": r"$a + a = 2a$ and $a + \nonsense{b} = b + a$",
        "proofs/README.md": "Only words.",
        "proofs/draft.md": "$$1 + 1 = 3$$",
        "elsewhere.md": "$$1 + 1 = 3$$",
        "tests/test_imports.py": "import sys\n\ndef test_light():\n    assert 'sympy' not in sys.modules\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def run(settings, *args):
        project = "[tool.symbolic]\ngiven = ['c > 0']\nexclude = ['draft.md']\n"
        (tmp_path / "pyproject.toml").write_text(f"{project}[tool.pytest.ini_options]\n{settings}")
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:asyncio", *args]
        return subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout

    return run


def test_it_does_nothing_where_it_is_not_configured(run_pytest):
    assert run_pytest("").splitlines()[-1].startswith("1 passed in")


@pytest.mark.parametrize("args", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_each_named_document_is_a_test(run_pytest, args):
    if args:
        pytest.importorskip("xdist")
    output = run_pytest("testpaths = ['tests']\nsymbolic_paths = ['proofs']", *args)
    assert output.splitlines()[-1].startswith("2 failed, 2 passed, 1 skipped in"), output
    assert "slip.md:1:" in output
    assert "1 │ $$(a+b)(a-b) = a^2 + b^2$$" in output
    assert r"\nonsense" in output


def test_ordinary_notes_fail_only_for_a_mistake_where_it_is_not_strict(run_pytest, tmp_path):
    (tmp_path / "proofs/opaque.md").write_text(r"$a + \nonsense{b} = b + a$")
    output = run_pytest("symbolic_paths = ['proofs']\nsymbolic_strict = false", "proofs", "-rfsP")
    assert output.splitlines()[-1].startswith("1 failed, 2 passed, 2 skipped in"), output
    assert "FAILED proofs/slip.md" in output
    assert "0 of 1 step checked" in output
    assert "1 of 2 steps checked" in output


def test_a_path_that_does_not_exist_is_an_error(run_pytest):
    assert "profs, which does not exist" in run_pytest("symbolic_paths = ['profs']")
