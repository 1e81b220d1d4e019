import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from symbolic.checking.outcome import Outcome
from symbolic.checking.results import Judgement, Verdict
from symbolic.report.data import as_json
from symbolic.report.diff import as_patch
from symbolic.report.github import annotations as all_annotations
from symbolic.report.latex import as_latex
from symbolic.terms import Trial

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def annotations(*files, **options):
    return all_annotations(Outcome(files), **options)


def notebook(text):
    return json.dumps({"cells": [{"cell_type": "code"}, {"cell_type": "markdown", "source": text}]})


def test_json_gives_a_path_only_to_what_stands_in_another_file(report_on):
    chapter = report_on("$a = Q$", path="chapter.tex", wrong="Q")
    own, including = json.loads(as_json(Outcome((chapter, replace(chapter, path="main.tex")))))["files"]
    assert "path" not in own["steps"][0]
    assert including["steps"][0]["path"] == including["mistakes"][0]["path"] == "chapter.tex"


def test_json_has_a_counterexample_only_for_a_refuted_step(report_on):
    trial = Trial({"a": "1"}, "1", "2")
    judgements = [Judgement(verdict, "", trial=trial) for verdict in (Verdict.PROVED, Verdict.REFUTED)]
    steps = json.loads(as_json(Outcome((report_on("$a = b = c$", *judgements),))))["files"][0]["steps"]
    assert [step["counterexample"] for step in steps] == [None, {"at": {"a": "1"}, "left": "1", "right": "2"}]


def test_json_marks_a_warning_and_gives_its_counterexample(report_on):
    excused = Judgement(Verdict.UNDECIDED, "", trial=Trial({}, "1", "2"), givens=("a = b",))
    (step,) = json.loads(as_json(Outcome((report_on("$a = b$", excused),))))["files"][0]["steps"]
    assert (step["warning"], step["counterexample"]["right"]) == (True, "2")


@pytest.mark.parametrize(("files", "annotated"), [(10, 10), (11, 9), (25, 9)])
def test_no_mistake_is_lost_past_the_annotations_that_github_keeps(report_on, files, annotated):
    reports = [report_on("$a = Q$", path=f"::error::{k}.md", wrong="Q") for k in range(files)]
    commands, _, log = annotations(*reports).partition("::stop-commands::")
    assert (commands.count("::error "), commands.count("title=Mistake")) == (10, annotated)
    assert log.count(": mistake: ") == files - annotated
    assert not log or log.splitlines()[-1] == f"::{log.splitlines()[0]}::"


def test_an_annotations_path_starts_from_the_workspace(report_on, tmp_path, monkeypatch):
    (tmp_path / "book").mkdir()
    monkeypatch.chdir(tmp_path / "book")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    assert ",file=book/one/a.md," in annotations(report_on("$a = Q$", path="one/a.md", wrong="Q"))


def test_an_annotation_is_one_escaped_line(report_on):
    report = report_on("$a = Q$", path="a,b:c%\n::stop.md", wrong="Q", fix="5\\%\r\n::error::x")
    assert annotations(report) == (
        "::error title=Mistake,file=a%2Cb%3Ac%25%0A%3A%3Astop.md,line=1,col=6,endColumn=7::the sides differ%0A"
        "with N = 2, σ = 1, x₁ = -1/2: the left side is 1/2, the right side is 1/4%0A"
        "fix: write: 5\\%25%0D%0A::error::x\n"
    )


def test_an_annotation_in_a_notebook_names_the_cell(report_on):
    report = report_on(notebook("$a = Q$"), path="n.ipynb", wrong="Q")
    assert annotations(report).startswith("::error title=Mistake in cell 2%2C line 1,file=n.ipynb::")


def test_an_undecided_step_is_annotated_only_in_a_strict_check(report_on):
    report = report_on("$a = b$", Judgement(Verdict.UNDECIDED, "why"))
    assert annotations(report) == ""
    assert annotations(report, strict=True) == "::warning title=Undecided,file=notes.md,line=1,col=4::why\n"


@needs_git
@pytest.mark.parametrize("name", ["notes.md", 'my "σ" notes.md', "deep/笔记.md"])
@pytest.mark.parametrize(
    "saved",
    ["one\n$a = Q$\ntwo\n", "one\r\n$a = Q$\r\ntwo\r\n", "\ufeff$a = Q$\n", "$a = Q$", "\f\u2028\r$a = Q$\nend"],
)
def test_git_applies_the_patch_and_nothing_else_changes(report_on, tmp_path, monkeypatch, name, saved):
    monkeypatch.chdir(tmp_path)
    Path("deep").mkdir()
    Path(name).write_bytes(saved.encode())
    patch, remarks = as_patch(Outcome((report_on(saved, path=name, wrong="Q", fix=r"\mu"),) * 2))
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch, check=True)
    assert (Path(name).read_bytes(), remarks) == (saved.replace("Q", r"\mu").encode(), [])


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("latin-1", "Schätzer"), ("gbk", "样本均值"), ("utf-16-le", "\ufeff上 μ"), ("utf-16-be", "\ufeff上 μ")],
)
def test_the_patch_keeps_a_files_encoding(report_on, tmp_path, monkeypatch, encoding, words):
    monkeypatch.chdir(tmp_path)
    saved = f"{words}\r\n{words[1:]} $a = Q$\r\n"
    Path("notes.md").write_bytes(saved.encode(encoding))
    patch, _ = as_patch(Outcome((report_on(saved, wrong="Q", fix="b"),)))
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch, check=True, capture_output=True)
    assert Path("notes.md").read_bytes() == saved.replace("Q", "b").encode(encoding)


def test_a_patch_for_files_elsewhere_says_where_to_apply_it(report_on, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    patch, remarks = as_patch(Outcome((report_on("$a = Q$", path="../there/notes.md", wrong="Q", fix="a"),)))
    assert patch.startswith(b"--- a/notes.md\n")
    assert remarks == [f"apply the patch in {tmp_path / 'there'}"]


def test_what_cannot_be_patched_is_said(report_on):
    files = report_on(notebook("$a = Q$"), path="n.ipynb", wrong="Q", fix="a"), report_on("$a = Q$", wrong="Q")
    assert as_patch(Outcome(files)) == (
        b"",
        [
            "n.ipynb:cell 2:1:6: a notebook is not patched; in the cell, replace Q by a",
            "notes.md:1:6: no fix was found: the sides differ",
        ],
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_and_keeps_the_users_text_as_text(report_on, tmp_path):
    trial = Trial({r"\sigma": "1", "X": "0 or 1, each with probability 1/2"}, "√2 ≈ 1.41", "∞")
    refuted = Judgement(Verdict.REFUTED, "σ² ≠ x̄ & 100% of x_i 的", r"a = \frac{1}{2}", ("a > 0",), trial=trial)
    unread = Judgement(Verdict.UNREAD, r"\input{missing} is unknown")
    latex = as_latex(report_on(r"$a = b = \undefined{#} ^^5c$", refuted, unread))
    (tmp_path / "claim.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{latex}\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "claim.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode()
