"""Turns the text between formulas into plain words and headings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symbolic.documents.located import FORMULA, HEADING
from symbolic.documents.model import PROBLEM_LEVEL, STATEMENT_LEVEL, Heading, Prose

_PROBLEMS = (
    "exercise|problem|question|example|task|aufgabe|übung|beispiel|exercice|exemple|ejercicio|ejemplo|problema"
    "|exercício|exemplo|questão|esercizio|задача|例题|例題|习题|習題|問題|问题|문제|예제"
)
_STATEMENTS = "theorem|lemma|proposition|corollary|claim|definition|remark|proof|solution|answer"
_LEVELS = dict.fromkeys([*_PROBLEMS.split("|"), "ex", "exer", "exo", "prob", "homeworkproblem"], PROBLEM_LEVEL)
_LEVELS |= dict.fromkeys([*_STATEMENTS.split("|"), "thm", "lem", "prop", "cor", "defn", "sol", "soln"], STATEMENT_LEVEL)

_NUMBER = r"[ ]?[A-Z]?[0-9]{1,4}(?:\.[0-9]{1,4}){0,3}[a-z]?"
# "Exercise 2." and "Proof:" lead in; "Exercise 2 shows that" and "Proof by induction is" do not.
_LEAD_IN = (
    rf"(?=[^a-z])(?P<word>(?i:{_PROBLEMS}|{_STATEMENTS}))"
    rf"(?:{_NUMBER}(?![0-9]|\.[0-9]| ?[a-z,\x02])|(?= ?(?:[.:：(]|$)))"
)
_START = re.compile(rf"{HEADING}(?P<level>[1-8])(?P<title>[^\n{HEADING}]*)|^ ?{_LEAD_IN}", re.MULTILINE)
_SPACES = re.compile(r"[ \t]+")
_BREAK = re.compile(r" ?\n(?: ?\n)+ ?")


def level_of(name: str) -> int | None:
    """The heading level of an environment or a class with this name, if it starts a problem or a statement."""
    return _LEVELS.get(name.lower().rstrip("*"))


def heading(level: int, title: str = "") -> str:
    """The signal that a heading starts here. Its title runs to the end of the line."""
    return f"\n\n{HEADING}{level}{title}"


def split_prose(text: str) -> Iterator[Prose | Heading]:
    """The parts of a text without markup. A heading's words stay in the prose too, as they may name a model."""
    text, done = _SPACES.sub(" ", text), 0
    for found in _START.finditer(text):
        yield from _prose(text[done : found.start()])
        if found["level"]:
            yield Heading(found["title"].replace(FORMULA, "").strip(), int(found["level"]))
            done = found.start("title")
        else:
            yield Heading(found[0].strip(), level_of(found["word"]) or PROBLEM_LEVEL)
            done = found.start()
    yield from _prose(text[done:])


def _prose(text: str) -> Iterator[Prose]:
    paragraphs = _BREAK.split(text.replace(FORMULA, ""))
    if words := "\n\n".join(_SPACES.sub(" ", paragraph.replace("\n", " ")) for paragraph in paragraphs):
        yield Prose(words)
