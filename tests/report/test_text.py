import re

import pytest

from symbolic.checking.outcome import Outcome
from symbolic.checking.results import FileReport, Judgement, Verdict
from symbolic.documents.model import Location
from symbolic.report.plain import symbols
from symbolic.report.text import Text
from symbolic.terms import Trial

PROVED = Judgement(Verdict.PROVED, "by algebra", "a = a", ("a > 0",), ("expanding",), Trial({"a": "3"}, "3", "3"))
RESCUED = Judgement(Verdict.UNDECIDED, "false", holds_if="X and Y are independent", givens=(r"X \perp Y",))


def test_a_mistake_reads_like_a_compilers(report_on):
    report = report_on("Thus\n$$a = 2 b$$\n", wrong="2 b", fix="3 b", advice="the factor is 3")
    assert Text().outcome(Outcome((report,))).splitlines() == [
        "notes.md:2:7: mistake: the sides differ",
        "   2 │ $$a = 2 b$$",
        "     │       ^^^",
        "   with N = 2, σ = 1, x₁ = -1/2: the left side is 1/2, the right side is 1/4",
        "   fix: the factor is 3: 3 b",
        "",
        "1 of 1 step checked (1 refuted): 1 mistake",
    ]


@pytest.mark.parametrize(("prose", "columns"), [("所以，", 6), ("x\ty", 3), ("e\u0301", 1)])
def test_carets_stand_under_the_mistake(report_on, prose, columns):
    _, line, carets, *_ = Text().file(report_on(f"{prose}$a = b$", wrong="b$")).splitlines()
    assert "\t" not in line
    assert carets == "     │ " + " " * (columns + len("$a = ")) + "^^"


def test_a_long_line_is_trimmed_around_the_mistake(report_on):
    _, line, carets, *_ = Text().file(report_on("word " * 200 + "$a = Q$" + " word" * 200, wrong="Q")).splitlines()
    assert len(line) < 125
    assert line.count("…") == 2
    assert line.index("Q") == carets.index("^")


def test_a_mistake_over_many_lines_shows_its_start_and_end(report_on):
    wrong = "b" + "\r\n  + c" * 20 + " + z"
    lines = Text().file(report_on(f"$$a = {wrong}$$", wrong=wrong)).splitlines()
    assert lines[3:8] == ["    2 │   + c", "      │   ^^^", "      │ …", "   21 │   + c + z$$", "      │   ^^^^^^^"]


@pytest.mark.parametrize("explain", [False, True])
def test_no_control_character_reaches_the_terminal(report_on, explain):
    evil = "\x1b]0;title\x07\x9b2J\u202e\x08"
    judgement = Judgement(Verdict.UNREAD, evil, evil, (evil,), holds_if=evil, givens=(evil,))
    report = report_on(f"{evil} $a = Q{evil}$", judgement, path=f"{evil}\n\udcff.md", wrong="Q", fix=evil, advice=evil)
    text = Text(explain=explain).outcome(Outcome((report, FileReport(evil, error=evil))))
    assert "title" in text
    assert all(line.isprintable() for line in text.split("\n"))


@pytest.mark.parametrize(
    ("path", "comment"), [("a.md", r"<!-- given: X \perp Y -->"), ("a.tex", r"% given: X \perp Y")]
)
def test_a_warning_has_the_comment_to_paste(report_on, path, comment):
    lines = Text().file(report_on("$a = b$", RESCUED, path=path)).splitlines()
    assert lines[0] == f"{path}:1:4: warning: false as written; true if X and Y are independent"
    assert lines[3].endswith(comment)


def test_a_step_that_was_found_false_and_excused_is_a_warning_with_its_counterexample(report_on):
    trial = Trial({"a": "3"}, "3", "4")
    excused = Judgement(Verdict.UNDECIDED, "false, but b is not defined", trial=trial, givens=(r"b = \ldots",))
    untried = Judgement(Verdict.UNDECIDED, "d is not defined", givens=(r"d = \ldots",))
    assert Text().outcome(Outcome((report_on("$a = b$\n$c = d$", excused, untried),))).splitlines() == [
        "notes.md:1:4: warning: false, but b is not defined",
        "   1 │ $a = b$",
        "     │    ^",
        "   with a = 3: the left side is 3, the right side is 4",
        r"   to settle it, fill in the dots and add above the formula: <!-- given: b = \ldots -->",
        "",
        "notes.md:2:4: undecided: d is not defined",
        r"   to settle it, fill in the dots and add above the formula: <!-- given: d = \ldots -->",
        "0 of 2 steps checked: 1 warning; not checked: 2 undecided",
    ]


def test_unchecked_steps_share_an_entry_and_are_counted(report_on):
    report = report_on("$a = b$\n$c = d$\n$e = f$\n$g = h$", PROVED, Judgement(Verdict.UNDECIDED, "matrices"))
    assert Text().outcome(Outcome((report,))).splitlines() == [
        "notes.md:2:4: undecided: matrices (3 times; also at lines 3, 4)",
        "1 of 4 steps checked (1 proved): no mistakes in those; not checked: 3 undecided",
    ]


def test_many_reasons_are_cut_short_and_explain_has_them_all(report_on):
    report = report_on("$a = b$\n" * 30, *(Judgement(Verdict.UNREAD, f"reason {n}") for n in range(30)))
    assert Text().file(report).splitlines()[8:] == ["notes.md: note: and 22 more such steps; see --explain"]
    assert Text(explain=True).file(report).count("reason ") == 30


def test_a_tested_step_is_listed_only_where_it_fails_the_check(report_on):
    report = report_on("$a = b$", Judgement(Verdict.TESTED, "no proof was found"))
    assert Text().file(report) == ""
    assert Text(strict=True).file(report) == "notes.md:1:4: tested: no proof was found\n"


def test_explain_gives_the_reading_assumptions_rules_and_values(report_on):
    assert Text(explain=True).file(report_on("$a = (a)$", PROVED)).splitlines() == [
        "notes.md:1:4: proved: a = (a)",
        "   why:     by algebra",
        "   read as: a = a",
        "   assumes: a > 0",
        "   rules:   expanding",
        "   values:  with a = 3: the left side is 3, the right side is 3",
    ]


def test_explain_says_where_each_assumption_stands_and_which_rules_read_the_step(report_on):
    places = (Location("notes.md", 3, 1), None, Location("main.tex", 7, 1))
    judgement = Judgement(Verdict.PROVED, "", assumes=("a", "b", "c"), assumed_at=places, reading_rules=("identity",))
    assert Text(explain=True).file(report_on("$a = a$", judgement)).splitlines()[1:] == [
        "   assumes: a (line 3); b; c (main.tex, line 7)",
        "   read by: identity",
    ]


def test_colour_adds_nothing_but_colour(report_on):
    report = report_on("$a = Q$", wrong="Q", fix="a")
    coloured = Text(colour=True).file(report)
    assert coloured != Text().file(report) == re.sub("\x1b\\[[0-9;]*m", "", coloured)


@pytest.mark.parametrize(("text", "message"), [("Only words.", "no formulas found"), ("$x$", "nothing to check")])
def test_a_file_without_steps_says_why(report_on, text, message):
    assert Text().file(report_on(text)).startswith(f"notes.md: note: {message}")


@pytest.mark.parametrize(
    ("latex", "plain"),
    [(r"\sigma^2", "σ²"), (r"\hat{\beta}_{12}", "β̂₁₂"), (r"\Omega", "Ω"), (r"\tau", "τ"), ("2^1.5", "2^1.5")],
)
def test_names_are_written_with_their_symbols(latex, plain):
    assert symbols(latex) == plain
