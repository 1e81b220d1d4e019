"""Runs the examples in the README and the manual, in a copy of the folders that they use."""

import json
import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from symbolic.cli import main
from symbolic.config import find_project

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
COMMANDS = PAGES["commands.md"]


def blocks(language, *pages):
    return re.findall(rf"```{language}\n(.*?)```", "".join(PAGES[page] for page in pages or PAGES), re.DOTALL)


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    for folder in ("examples", "derivations"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


def run(line):
    """The exit status and output of a pipeline. `symbolic` runs in this process, where its workers are warm."""
    status, text = 0, ""
    for command in line.split(" | "):
        program, *args = shlex.split(command, comments=True)
        if program == "symbolic":
            result = CliRunner().invoke(main, args, input=text, catch_exceptions=False)
            status, text = result.exit_code, result.stdout
        elif shutil.which(program):
            done = subprocess.run([program, *args], input=text, capture_output=True, text=True)
            status, text = done.returncode, done.stdout
        else:
            pytest.skip(f"{program} is not installed")
    return status, text


@pytest.mark.parametrize("block", blocks("sh"), ids=lambda block: block[:50])
def test_commands_end_as_stated(block):
    for line in block.splitlines():
        status, output = run(line)
        assert status == int(line.partition("# exit ")[2] or 0), f"{line}\n{output}"


@pytest.mark.parametrize("block", blocks("python"), ids=lambda block: block[:15])
def test_python_examples_run(block):
    exec(block, {})


def test_the_readme_shows_what_is_really_printed():
    command, printed = blocks("console")[0].removeprefix("$ ").split("\n", 1)
    assert run(command) == (1, printed)


def test_the_readme_sets_up_and_checks_a_proof():
    assert run(blocks("bash")[0].rpartition("&& ")[2])[0] == 0


def test_every_link_leads_somewhere():
    for name, text in PAGES.items():
        folder = ROOT if name == "README.md" else ROOT / "docs"
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text):
            assert (folder / target).exists(), f"{name}: {target}"


def test_the_settings_are_accepted():
    settings, pytest_settings = blocks("toml", "integrations.md")
    Path("pyproject.toml").write_text(settings)
    Path("macros.tex").touch()
    assert find_project(Path()).timeout == 30
    assert run("symbolic check examples/homework.md")[0] == 1
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert (
        tomllib.loads(pytest_settings)["tool"]["pytest"]["ini_options"].items()
        <= ours["tool"]["pytest"]["ini_options"].items()
    )


def test_the_workflow_step_annotates():
    status, output = run(blocks("yaml")[0].removeprefix("- run: "))
    assert status == 1
    assert "::error title=Mistake,file=examples/homework.md,line=9" in output


def test_the_hook_stops_a_slip_and_passes_prose():
    entry = re.search("entry: (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    Path("prose.md").write_text("Only words.")
    assert [run(f"{entry} {file}")[0] for file in ("examples/homework.md", "prose.md")] == [1, 0]


def test_every_option_and_json_key_is_documented():
    options = {parameter.opts[0] for parameter in main.get_command(None, "check").params} - {"paths"}
    assert options == set(re.findall(r"^\| `(--[a-z-]+)", COMMANDS, re.MULTILINE))
    file = json.loads(run("symbolic check examples/homework.md --format json")[1])["files"][0]
    for name, keys in {"file": file, "step": file["steps"][0], "mistake": file["mistakes"][0]}.items():
        row = re.search(rf"^\| {name} \|.*", COMMANDS, re.MULTILINE)[0]
        assert re.findall(r"`(\w+)`", row) == list(keys)
