"""A document as the rest of the program sees it: formulas, prose and comments in order, each tied to its source."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

PROBLEM_LEVEL = 7  # of a heading that starts an exercise or an example
STATEMENT_LEVEL = 8  # of one that starts a theorem, a proof or a solution


@dataclass(frozen=True, slots=True)
class Location:
    """A place in the user's own file. Lines, columns and notebook cells count from 1."""

    path: str
    line: int
    column: int
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.path}{cell}:{self.line}:{self.column}"


@dataclass(frozen=True, eq=False)
class SourceFile:
    """The text of one file, or of one notebook cell, with its line ends as they were saved."""

    path: str
    text: str = field(repr=False)
    cell: int | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", self.text))]

    def locate(self, offset: int) -> Location:
        line = bisect_right(self.line_starts, offset)
        return Location(self.path, line, offset - self.line_starts[line - 1] + 1, self.cell)

    def line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        end = self.line_starts[number] if number < len(self.line_starts) else len(self.text)
        return self.text[start:end].rstrip("\r\n")


@dataclass(frozen=True, eq=False)
class Formula:
    """Mathematics without its delimiters, with macros expanded and comments blanked.

    An amsmath environment keeps its `\\begin` and `\\end`. Character k of `text` comes from
    `source.text[starts[k]:ends[k]]`; for a character that a macro wrote, that is the whole macro call.
    """

    text: str
    source: SourceFile = field(repr=False)
    starts: Sequence[int] = field(repr=False)
    ends: Sequence[int] = field(repr=False)
    display: bool = True

    @classmethod
    def standalone(cls, text: str, origin: str) -> Formula:
        """A formula that is its own source, such as a command-line argument."""
        return cls(text, SourceFile(origin, text), range(len(text)), range(1, len(text) + 1))


@dataclass(frozen=True, slots=True)
class Excerpt:
    """`formula.text[start:end]`, and where it stands in the source."""

    formula: Formula
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.formula.text[self.start : self.end]

    @property
    def source_span(self) -> tuple[int, int]:
        starts, ends = self.formula.starts[self.start : self.end], self.formula.ends[self.start : self.end]
        if starts:
            return min(starts), max(ends)
        place = self.formula.ends[self.start - 1] if self.start else min(self.formula.starts, default=0)
        return place, place

    @property
    def verbatim(self) -> str:
        """As the author typed it, macros and all."""
        start, end = self.source_span
        return self.formula.source.text[start:end]

    @property
    def location(self) -> Location:
        return self.formula.source.locate(self.source_span[0])


@dataclass(frozen=True, slots=True)
class Prose:
    """The words between formulas, without markup. A blank line in it is a paragraph break."""

    text: str


@dataclass(frozen=True, slots=True)
class Heading:
    """A section, or an environment such as an exercise or a theorem, starts here. Level 1 is the outermost."""

    title: str
    level: int
    kind: str = ""  # as in `Begin`, whatever the language; "" for a section


@dataclass(frozen=True, slots=True)
class Begin:
    """An environment opens. Each has its `End`, and they nest.

    The kinds are theorem, definition, remark, proof, solution, example, exercise and case, which a `Heading` follows,
    and list and item. A lead-in such as "**Proof.**" has no marked end, so it gives a `Heading` alone.
    """

    kind: str


@dataclass(frozen=True, slots=True)
class End:
    """The innermost open environment closes."""

    kind: str


@dataclass(frozen=True, slots=True)
class Given:
    """A `given:` comment. One inside a formula comes just before that formula."""

    formula: Formula


@dataclass(frozen=True, slots=True)
class Skip:
    """A `skip` comment. It comes just before the formula that it excuses; inside one, it excuses `line` alone."""

    line: int | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """Something that the author should know, and that is not a mistake."""

    location: Location
    message: str


Part = Formula | Prose | Heading | Begin | End | Given | Skip


@dataclass(frozen=True, slots=True)
class Document:
    path: str
    parts: tuple[Part, ...]
    notes: tuple[Note, ...] = ()
    included: tuple[Path, ...] = ()  # the real paths of the files whose text `\input` brought in
