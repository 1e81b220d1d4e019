"""A document as sentences, each of which knows where its paragraph, case, section and exercise end."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from symbolic.documents.model import (
    PROBLEM_LEVEL,
    STATEMENT_LEVEL,
    Begin,
    End,
    Formula,
    Given,
    Heading,
    Part,
    Prose,
    Skip,
)
from symbolic.meaning.prose.languages import Language, languages_of, words_of
from symbolic.meaning.prose.lexicon import Token, Word

END = sys.maxsize
_LONGEST_SENTENCE = 1500
_SENTENCE_END = re.compile(
    r"(?<!\.[a-z])(?<!\b[Ee]q)(?<!\bcf)(?<!\bvs)(?<!\.\.)[.!?](?=\s|$)"
    r"|(?<=\.[a-z])\.(?=\s+[A-Z][a-z ])|[。！？]|\n[ \t\r]*\n"
)
_FULL_STOP = re.compile(r"[.。]\s*(\\\\)?\s*(\\end\{[a-z*]+\})?\s*$")


@dataclass(slots=True)
class Span:
    """Sentences, by number."""

    start: int = 0
    end: int = END


@dataclass(slots=True)
class Place:
    number: int = 0
    reach: Span = field(default_factory=Span)  # up to the next display, or the end of the paragraph
    paragraph: Span = field(default_factory=Span)
    case: Span | None = None
    topic: Span = field(default_factory=Span)  # between two headings; a proof belongs to its theorem
    section: Span = field(default_factory=Span)  # with its subsections
    exercise: Span | None = None
    in_theorem: bool = False
    is_argued: bool = False  # it is in a theorem, or follows one in its topic
    example: Span | None = None  # one with no number, which a later section may or may not go on with


@dataclass(slots=True)
class Sentence:
    place: Place
    languages: tuple[Language, ...]  # of its document
    text: str = ""  # formula k stands in it as ⟦k⟧
    items: list[Formula | Given | Skip] = field(default_factory=list)
    is_question: bool = False
    title: str = ""  # of the heading just before it

    @property
    def formulas(self) -> list[Formula]:
        return [item for item in self.items if isinstance(item, Formula)]


def outline(parts: Sequence[Part]) -> list[Sentence]:
    reader = _Outliner(languages_of(" ".join(part.text for part in parts if isinstance(part, Prose))))
    for part in parts:
        match part:
            case Prose(text):
                reader.prose(text.replace("⟦", "").replace("⟧", ""))
            case Formula():
                reader.formula(part)
            case Heading():
                reader.heading(part)
            case Begin("item"):
                reader.end_paragraph()
            case End(kind):
                reader.environment_ends(kind)
            case Given() | Skip():
                reader.current().items.append(part)
    reader.end_sentence()
    return reader.sentences


class _Outliner:
    def __init__(self, languages: tuple[Language, ...]) -> None:
        self.languages = languages
        self.sentences: list[Sentence] = []
        self.open: Sentence | None = None
        self.reach, self.paragraph, self.topic = Span(), Span(), Span()
        self.case: Span | None = None
        self.sections: list[tuple[int, Span]] = [(0, Span())]
        self.exercise: tuple[int, Span] | None = None
        self.example: tuple[int, Span] | None = None
        self.ended: int | None = None  # the level of an environment that has closed, unless a solution follows
        self.in_theorem = self.after_display = self.after_break = False
        self.title = ""

    def current(self) -> Sentence:
        if self.open is None:
            if self.ended:
                self._close(self.ended)
            exercise = self.exercise[1] if self.exercise else None
            example = self.example[1] if self.example else None
            spans = self.reach, self.paragraph, self.case, self.topic, self.sections[-1][1], exercise
            before = self.sentences[-1].place if self.sentences else Place()
            is_argued = self.in_theorem or (before.is_argued and before.topic is self.topic)
            self.open = Sentence(
                Place(len(self.sentences), *spans, self.in_theorem, is_argued, example), self.languages
            )
            self.open.title, self.title = self.title, ""
            self.sentences.append(self.open)
        return self.open

    def _next(self, span: Span | None) -> Span:
        """Ends the span with the last sentence, and gives the one after it."""
        if span:
            span.end = len(self.sentences) - 1
        return Span(len(self.sentences))

    def end_sentence(self) -> None:
        sentence, self.open, self.after_display = self.open, None, False
        if sentence and any(formula.display for formula in sentence.formulas):
            self.reach = self._next(self.reach)

    def end_paragraph(self) -> None:
        self.end_sentence()
        self.reach, self.paragraph, self.after_break = self._next(self.reach), self._next(self.paragraph), False

    def heading(self, heading: Heading) -> None:
        self.end_paragraph()
        self.title, words = heading.title, self._opening(heading.title)
        if heading.kind in ("proof", "solution") or (words and words[0].is_(Word.PROOF)):
            self.in_theorem, self.ended = False, None
            return
        if heading.kind == "case":
            self.case = self._next(self.case)
            return
        is_numbered = len(words) > 1 and words[0].is_(Word.EXERCISE) and bool(words[1].number)
        is_exercise = heading.level == PROBLEM_LEVEL or is_numbered
        self._close(min(heading.level, self.exercise[0]) if self.exercise and is_exercise else heading.level)
        self.in_theorem = heading.kind == "theorem" or (bool(words) and words[0].is_(Word.THEOREM))
        if self.example and (heading.level <= self.example[0] or self.in_theorem):
            self._next(self.example[1])
            self.example = None
        if words and words[0].is_(Word.EXERCISE) and all(each.is_(Word.STOP) for each in words[1:2]):
            self.example = self.example or (heading.level, self._next(None))
        # A definition or a remark is part of the running text; what a theorem supposes ends with its proof.
        if heading.level < STATEMENT_LEVEL or self.in_theorem:
            self.sections.append((heading.level, self._next(None)))
        if is_exercise:
            self.exercise = heading.level, self._next(None)

    def environment_ends(self, kind: str) -> None:
        """What an exercise or a theorem opened stays open, since its solution or proof need not be marked."""
        if kind in ("item", "list") and self.open and self.open.text.rstrip().endswith((":", "：")):
            self.after_break = True  # the display that it announces need not be indented
            return
        self.end_paragraph()
        self.in_theorem &= kind != "theorem"
        if kind == "case":
            self._next(self.case)
            self.case = None
        elif kind in ("example", "solution", "proof"):
            self.ended = STATEMENT_LEVEL if kind == "proof" else PROBLEM_LEVEL

    def _close(self, level: int) -> None:
        """Ends all that a heading of this level ends. What the last case has left standing ends with the section."""
        level = min(level, self.ended or level)
        self.case, self.topic, self.ended = None, self._next(self.topic), None
        if self.exercise and level <= self.exercise[0]:
            self._next(self.exercise[1])
            self.exercise = None
        while self.sections[-1][0] >= level:
            self._next(self.sections.pop()[1])

    def formula(self, formula: Formula) -> None:
        if self.open and len(self.open.text) > _LONGEST_SENTENCE:
            self.end_sentence()
        if self.after_break and not formula.display:
            self.end_paragraph()
        sentence = self.current()
        sentence.text += f" ⟦{len(sentence.formulas)}⟧ " if formula.display else f"⟦{len(sentence.formulas)}⟧"
        sentence.items.append(formula)
        self.after_display, self.after_break = formula.display, False
        if formula.display and _FULL_STOP.search(formula.text):
            self.end_sentence()

    def prose(self, text: str) -> None:
        position = 0
        for end in _SENTENCE_END.finditer(text):
            if end[0] == "." and text[: end.start()][-2:-1] == "." and self._goes_on(text[end.end() :]):
                continue  # "i.i.d. Poisson"
            self._words(text[position : end.start()])
            position = end.end()
            if end[0].isspace():
                self.after_break = True  # Markdown also sets a display off with blank lines, in mid-sentence
            elif self.open:
                self.open.is_question = end[0] in "?？"
                self.end_sentence()
        self._words(text[position:])

    def _words(self, text: str) -> None:
        if not text.strip():
            if self.open:
                self.open.text += text
            return
        if not (self.after_display and self._carries_on(text)):
            if self.after_break:
                self.end_paragraph()
            elif self.after_display:
                self.end_sentence()
        if self.open is None:
            self._note_opening(self._opening(text))
        self.after_display = self.after_break = False
        self.current().text += text

    def _note_opening(self, words: list[Token]) -> None:
        if any(word.is_(Word.CASE) for word in words):
            self.case = self._next(self.case)
        if any(word.is_(Word.ASK) for word in words):
            self.in_theorem = True
        elif words and words[0].is_(Word.PROOF):
            self.in_theorem = False

    def _opening(self, text: str) -> list[Token]:
        return words_of(" ".join(text.split()[:3])[:24], self.languages).tokens[:3]

    def _goes_on(self, text: str) -> bool:
        return not any(
            word.is_(Word.CONCLUDE, Word.DEFINITE, Word.SUPPOSE, Word.PLAIN) for word in self._opening(text)[:1]
        )

    def _carries_on(self, text: str) -> bool:
        """Whether the words after a display belong to its sentence."""
        first = text.lstrip()[0]
        return first.islower() or first in ",，;；(（" or any(word.is_(Word.WHERE) for word in self._opening(text)[:1])
