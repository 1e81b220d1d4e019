import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from symbolic.cli import main
from symbolic.cli.output import write_whole
from symbolic.errors import InputError

TRUE = "$$(a+b)^2 - 2ab = a^2 + b^2$$\n"
FALSE = "$$(a+b)(a-b) = a^2 + b^2$$\n"
UNREAD = "$$a + \\nonsense{b} = b + a$$\n"
POSITIVE = "$$\\sqrt{c^2} + 1 = c + 1$$\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def symbolic(*args, stdin=None):
    return CliRunner().invoke(main, args, input=stdin, catch_exceptions=False)


def verdicts(*args):
    files = json.loads(symbolic("check", *args, "--format=json").stdout)["files"]
    return {Path(file["path"]).as_posix(): [step["verdict"] for step in file["steps"]] for file in files}


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (TRUE, [], 0),
        (TRUE, ["--strict"], 0),
        (TRUE + FALSE, ["--strict"], 1),
        (TRUE + UNREAD, [], 0),
        (TRUE + UNREAD, ["--strict"], 3),
        (UNREAD, [], 3),
        ("Only words.", [], 3),
        ("Only words.", ["--allow-empty", "--strict"], 0),
        (UNREAD, ["--allow-empty", "--strict"], 3),
        (TRUE, ["--timeout=nan"], 2),
        (TRUE, ["--jobs=0"], 2),
        (TRUE, ["--diff", "--format=json"], 2),
    ],
)
def test_exit_status(text, options, status):
    assert symbolic("check", write("notes.md", text), *options).exit_code == status


def test_unreadable_files_leave_the_others_checked():
    Path("binary.md").write_bytes(bytes(range(256)))
    result = symbolic("check", "missing.md", "binary.md", write("broken.ipynb", "{"), write("notes.md", FALSE))
    assert result.exit_code == 2
    assert [line.partition(":")[0] for line in result.stdout.splitlines()[:4]] == [
        "missing.md",
        "binary.md",
        "broken.ipynb",
        "notes.md",
    ]
    assert result.stdout.endswith("1 of 1 step checked in 4 files (1 refuted): 1 mistake; 3 files could not be read\n")
    assert "\x1b" not in result.stdout


def test_a_malformed_given_is_said_once():
    result = symbolic("check", write("a.md", TRUE), write("b.md", TRUE), "--given", "\\frac{a \x1b[2J")
    assert (result.exit_code, result.stdout, result.stderr.count("error:")) == (2, "", 1)
    assert "\x1b" not in result.stderr


def test_json_points_at_the_sign_and_at_the_wrong_text():
    (file,) = json.loads(symbolic("check", write("a.md", "Thus\n" + FALSE), "--format=json").stdout)["files"]
    (step,), (mistake,) = file["steps"], file["mistakes"]
    assert (step["line"], FALSE[step["column"] - 1], step["cell"]) == (2, "=", None)
    assert (step["left"], step["relation"], step["right"]) == ("(a+b)(a-b)", "=", "a^2 + b^2")
    assert step["counterexample"]["left"] != step["counterexample"]["right"]
    assert FALSE.startswith(mistake["text"], mistake["column"] - 1)


def test_standard_input_takes_its_format_from_its_name():
    text = "% " + FALSE + TRUE
    assert symbolic("check", "-", stdin=text).stdout.startswith("stdin.md:1:")
    assert symbolic("check", "-", "--stdin-name=a.tex", stdin=text).exit_code == 0
    assert symbolic("check", "-", stdin=bytes(range(256))).exit_code == 2


def test_each_document_has_its_own_projects_settings():
    write("one/pyproject.toml", "[tool.symbolic]\ngiven = ['c > 0']\nmacros = ['m.sty']\nexclude = ['/drafts/']")
    write("one/m.sty", r"\newcommand{\twice}[1]{2 #1}")
    write("one/notes.md", POSITIVE + r"Also $$a + a = \twice{a}$$")
    write("one/drafts/old.md", FALSE)
    write("two/notes.md", POSITIVE)
    found = verdicts(".")
    assert found.pop("one/notes.md") == ["proved", "proved"]
    assert found.keys() == {"two/notes.md"}
    assert found["two/notes.md"] != ["proved"]
    assert verdicts("one/drafts/old.md") == {}


def test_input_reads_nothing_outside_the_project():
    write("secret.tex", FALSE)
    write("project/pyproject.toml", "[tool.symbolic]")
    write("project/part.tex", TRUE)
    assert verdicts(write("project/main.tex", "\\input{../secret}\n\\input{part}")) == {"project/main.tex": ["proved"]}


@pytest.mark.parametrize("target", ["notes.md", "link.md", "docs/more.md", "macros.tex", "pyproject.toml"])
def test_output_is_never_written_over_an_input(target):
    write("notes.md", TRUE)
    write("docs/more.md", TRUE)
    write("docs/paper.tex", "\\input{../macros}")
    write("macros.tex", "\\def\\x{y}")
    write("pyproject.toml", "[tool.symbolic]")
    os.symlink("notes.md", "link.md")
    before = Path(target).read_bytes()
    result = symbolic("check", "notes.md", "docs", "--output", target)
    assert (result.exit_code, Path(target).read_bytes()) == (2, before)
    assert "will not write over" in result.stderr


@pytest.mark.parametrize(
    ("target", "content"),
    [
        ("first.md", "Only words."),
        ("book.IPYNB", '{"cells": []}'),
        ("page.html", "<p>Words</p>"),
        ("diary.txt", "Words"),
        ("notes.rst", TRUE),
        ("pasted.md", "It printed\n1 of 1 step checked (1 proved): no mistakes\n"),
    ],
)
def test_output_is_never_written_over_a_document_that_is_not_checked(target, content):
    result = symbolic("check", "--output", write(target, content), write("notes.md", TRUE))
    assert (result.exit_code, Path(target).read_text()) == (2, content)
    assert "is a document" in result.stderr


@pytest.mark.parametrize(("target", "content"), [("empty.md", ""), ("last.log", "Words")])
def test_output_replaces_what_is_no_document(target, content):
    assert symbolic("check", "--output", write(target, content), write("notes.md", TRUE)).exit_code == 0
    assert "1 proved" in Path(target).read_text()


@pytest.mark.parametrize("form", ["--format=html", "--format=json", "--format=github", "--explain", "--diff"])
def test_a_report_in_the_checked_folder_can_be_written_again(form):
    write("notes.md", FALSE + UNREAD)
    for _ in range(2):
        result = symbolic("check", ".", form, "--output=report.txt")
        assert (result.exit_code, result.stdout) == (1, "")
        assert result.stderr == "1 of 2 steps checked (1 refuted): 1 mistake; not checked: 1 unread\n"
    assert sorted(os.listdir()) == ["notes.md", "report.txt"]


def test_ctrl_c_leaves_an_earlier_report_alone(monkeypatch):
    def press(*_):
        raise KeyboardInterrupt

    symbolic("check", write("notes.md", TRUE), "--output=report.txt")
    before = Path("report.txt").read_bytes()
    monkeypatch.setattr("symbolic.cli.progress.Watcher.progress", press)
    result = symbolic("check", write("notes.md", FALSE), "--output=report.txt")
    assert (result.exit_code, Path("report.txt").read_bytes()) == (130, before)
    assert "nothing was written to report.txt" in result.stderr


def test_a_write_that_fails_leaves_the_old_file(monkeypatch):
    def fill_disk(path, data):
        write(path, "half")
        raise OSError(28, "No space left on device")

    write("report.txt", "old")
    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    with pytest.raises(InputError, match="No space left"):
        write_whole("report.txt", b"new")
    assert (os.listdir(), Path("report.txt").read_text()) == (["report.txt"], "old")


def test_relative_paths_follow_the_working_folder(monkeypatch):
    """The worker stays warm from the first check to the second."""
    for folder, part, verdict in (("one", TRUE, "proved"), ("../two", FALSE, "refuted")):
        write(f"{folder}/part.tex", part)
        monkeypatch.chdir(folder)
        assert verdicts(write("main.tex", "\\input{part}")) == {"main.tex": [verdict]}


def test_github_format_annotates_the_mistake():
    assert symbolic("check", write("a.md", FALSE), "--format=github").stdout.startswith(
        "::error title=Mistake,file=a.md"
    )


def test_prove_takes_a_claim_that_starts_with_a_minus_sign():
    result = symbolic("prove", r"-\log\theta = \log(1/\theta)", "--given", r"\theta > 0")
    assert (result.exit_code, result.stdout.partition(":")[0]) == (0, "proved")


def test_prove_gives_a_chain_its_worst_verdict():
    result = symbolic("prove", "a + a = 2a = a^2", "--format=json")
    data = json.loads(result.stdout)
    assert (result.exit_code, data["verdict"], data["summary"]["proved"]) == (1, "refuted", 1)


@pytest.mark.parametrize("claim", ["", "a + b"])
def test_prove_wants_a_relation(claim):
    result = symbolic("prove", claim)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: ")
