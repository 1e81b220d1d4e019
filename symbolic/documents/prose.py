"""Turns the text between formulas into plain words and headings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from symbolic.documents.located import EDGE, FORMULA, HEADING
from symbolic.documents.model import PROBLEM_LEVEL, STATEMENT_LEVEL, Begin, End, Heading, Part, Prose

_WORDS = {
    "exercise": "exercise problem question task aufgabe übung exercice ejercicio problema exercício questão esercizio "
    "задача 习题 習題 問題 问题 문제",
    "example": "example beispiel exemple ejemplo exemplo 例题 例題 예제",
    "theorem": "theorem lemma proposition corollary claim conjecture",
    "definition": "definition",
    "remark": "remark",
    "proof": "proof",
    "solution": "solution answer",
}
# These name environments, but start no paragraph.
_SHORT_NAMES = {
    "exercise": "ex exer exo exr prob homeworkproblem",
    "example": "exm exmp eg",
    "theorem": "thm lem prop prp cor cnj fact property",
    "definition": "def defn",
    "remark": "rem rmk",
    "proof": "pf",
    "solution": "sol soln",
    "case": "case",
}
_KINDS = {name: kind for table in (_WORDS, _SHORT_NAMES) for kind, names in table.items() for name in names.split()}

_NUMBER = r"[ ]?[A-Z]?[0-9]{1,4}(?:\.[0-9]{1,4}){0,3}[a-z]?"
# "Exercise 2." and "Proof:" lead in; "Exercise 2 shows that" and "Proof by induction is" do not.
_LEAD_IN = (
    rf"(?=[^a-z])(?P<word>(?i:{'|'.join(' '.join(_WORDS.values()).split())}))"
    rf"(?:{_NUMBER}(?![0-9]|\.[0-9]| ?[a-z,\x02])|(?= ?(?:[.:：(]|$)))"
)
_START = re.compile(
    rf"{HEADING}(?P<level>[1-8])(?P<title>[^\n{HEADING}{EDGE}]*)|{EDGE}(?P<edge>[+-])(?P<kind>[a-z]+){EDGE}"
    rf"|(?:^|(?<={EDGE})) ?{_LEAD_IN}",
    re.MULTILINE,
)
_OPEN_AT_ONCE = 50  # how far out an end looks for its beginning
_SIGNALS = re.compile(f"[{HEADING}{FORMULA}{EDGE}]")
_SPACES = re.compile(r"[ \t]+")
_BREAK = re.compile(r" ?\n(?: ?\n)+ ?")


def kind_of(name: str) -> str:
    """What an environment, a class or a directive with this name holds, if it is a problem or a statement."""
    return _KINDS.get(name.lower().rstrip("*"), "")


def heading(level: int, title: str = "") -> str:
    """The signal that a heading starts here. Its title runs to the end of the line."""
    return f"\n\n{HEADING}{level}{title}"


def opening(name: str) -> str:
    """The signal that a list, an item, or an environment that has a kind opens here."""
    if not (kind := kind_of(name)):
        return f"{EDGE}+{name}{EDGE}"
    title = name.rstrip("*") if name.lower().rstrip("*") in _WORDS.get(kind, "").split() else kind
    return f"\n\n{EDGE}+{kind}{EDGE}{HEADING}{_level(kind)}{title.capitalize()}\n\n"


def closing(name: str) -> str:
    return f"{EDGE}-{kind_of(name) or name}{EDGE}"


def _level(kind: str) -> int:
    return PROBLEM_LEVEL if kind in ("exercise", "example") else STATEMENT_LEVEL


def split_prose(text: str) -> Iterator[Prose | Heading | Begin | End]:
    """The parts of a text without markup. A heading's words stay in the prose too, as they may name a model."""
    text, done = _SPACES.sub(" ", text), 0
    for found in _START.finditer(text):
        yield from _prose(text[done : found.start()])
        if found["edge"]:
            yield (Begin if found["edge"] == "+" else End)(found["kind"])
            done = found.end()
        elif found["level"]:
            title, level = found["title"].replace(FORMULA, "").strip(), int(found["level"])
            yield Heading(title, level, kind_of(title) if level >= PROBLEM_LEVEL else "")
            done = found.start("title")
        else:
            kind = kind_of(found["word"]) or "exercise"
            yield Heading(found[0].strip(), _level(kind), kind)
            done = found.start()
    yield from _prose(text[done:])


def nested(parts: Iterable[Part]) -> Iterator[Part]:
    """The parts with an `End` for each `Begin`, and no other. An item ends where the next of its list begins."""
    opened: list[str] = []
    for part in parts:
        if isinstance(part, End):
            if part.kind in opened[-_OPEN_AT_ONCE:]:
                while (kind := opened.pop()) != part.kind:
                    yield End(kind)
                yield part
            continue
        if isinstance(part, Begin):
            if part.kind == "item" and opened[-1:] == ["item"]:
                yield End(opened.pop())
            opened.append(part.kind)
        yield part
    yield from map(End, reversed(opened))


def _prose(text: str) -> Iterator[Prose]:
    paragraphs = _BREAK.split(_SIGNALS.sub("", text))
    if words := "\n\n".join(_SPACES.sub(" ", paragraph.replace("\n", " ")) for paragraph in paragraphs):
        yield Prose(words)
