"""The way in: a document or a single claim, with givens, to steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from symbolic.documents.model import Document, Excerpt, Formula, Given, Heading, Note, Part, Skip
from symbolic.errors import InputError
from symbolic.latex import Chain, read_chains
from symbolic.latex.syntax import Comparison, Node
from symbolic.meaning.posing import Setting
from symbolic.meaning.prose import Lead, read_prose
from symbolic.meaning.reader import Reader
from symbolic.meaning.scope import Scope
from symbolic.meaning.steps import Step
from symbolic.meaning.usage import Usage, survey

_EXERCISE = 7  # the level of a heading that starts a new problem
_REREAD = 2  # how many formulas with relations after an edited one are read again


@dataclass(frozen=True, eq=False)
class Reading:
    document: Document
    given: tuple[str, ...]
    steps: tuple[Step, ...]
    notes: tuple[Note, ...]
    _stops: dict[Formula, _Walk] = field(default_factory=dict, repr=False)

    def reread(self, formula: Formula, start: int, end: int, replacement: str) -> Sequence[Step]:
        """The steps of the formula and of those just after it, as they would be with `formula.text[start:end]` replaced."""
        parts = self.document.parts
        position = parts.index(formula)
        if formula not in self._stops:
            self._stops[formula] = _Walk(self.document, self.given)
            self._stops[formula].run(parts[:position])
        walk = self._stops[formula].fork()
        edited = _edited(formula, start, end, replacement)
        walk.leads = {**walk.leads, edited: walk.leads[formula]}
        later = [
            k
            for k, part in enumerate(parts[position + 1 : position + 60], position + 1)
            if isinstance(part, Formula) and part.display
        ]
        walk.run((edited, *parts[position + 1 : later[:_REREAD][-1] + 1 if later else 0]))
        return walk.reader.steps


def _edited(formula: Formula, start: int, end: int, replacement: str) -> Formula:
    first, last = Excerpt(formula, start, end).source_span
    starts = (*formula.starts[:start], *[first] * len(replacement), *formula.starts[end:])
    ends = (*formula.ends[:start], *[last] * len(replacement), *formula.ends[end:])
    return replace(formula, text=formula.text[:start] + replacement + formula.text[end:], starts=starts, ends=ends)


def read_document(document: Document, given: Sequence[str] = ()) -> Reading:
    walk = _Walk(document, given)
    walk.run(document.parts)
    return Reading(document, tuple(given), tuple(walk.reader.steps), (*document.notes, *walk.reader.notes))


@lru_cache(maxsize=4096)
def chains_of(text: str) -> tuple[Chain, ...]:
    return tuple(read_chains(text))


def usage_of(texts: Sequence[str]) -> Usage:
    return survey(node for text in texts for chain in chains_of(text) for node in _nodes(chain))


def _nodes(chain: Chain) -> Iterator[Node]:
    nodes = tuple(side.node for side in chain.sides if side and side.node)
    if len(nodes) == len(chain.signs) + 1 > 1:
        yield Comparison(nodes, tuple(sign.text for sign in chain.signs))
    else:
        yield from nodes


def reader_with(given: Sequence[str], usage: Usage, *, lenient: bool) -> Reader:
    reader = Reader(Setting(Scope(), usage, lenient))
    # Models come first, so that the order of the givens does not matter.
    for text in sorted(given, key=lambda text: r"\sim" not in text):
        if problem := reader.learn(Formula.standalone(text, "--given"), chains_of(text), first=True):
            raise InputError(f"the given '{text}' cannot be used, at column {problem[0] + 1}: {problem[1]}")
    return reader


class _Walk:
    """Each exercise starts afresh from what came before the first one, and from the given comments so far."""

    def __init__(self, document: Document, given: Sequence[str]) -> None:
        self.given, self.leads = given, read_prose(document.parts)
        blocks: list[list[str]] = [[]]
        for part in document.parts:
            if isinstance(part, Heading) and part.level == _EXERCISE:
                blocks.append([])
            elif isinstance(part, Formula | Given):
                formula = part.formula if isinstance(part, Given) else part
                blocks[-1] += [formula.text, *self.leads.get(formula, Lead()).givens]
        self.blocks, self.exercise = blocks, 0
        self.reader = reader_with(given, usage_of([*given, *blocks[0]]), lenient=True)
        self.preamble: Scope | None = None
        self.comments: list[Formula] = []
        self.skipped: list[int | None] = []

    def fork(self) -> _Walk:
        other = object.__new__(_Walk)
        vars(other).update(
            vars(self), reader=self.reader.fork(), comments=list(self.comments), skipped=list(self.skipped)
        )
        return other

    def run(self, parts: Sequence[Part]) -> None:
        for part in parts:
            if isinstance(part, Formula):
                self._formula(part)
            elif isinstance(part, Given):
                self._comment(part.formula)
            elif isinstance(part, Skip):
                self.skipped.append(part.line)
            elif isinstance(part, Heading):
                self._heading(part)

    def _formula(self, formula: Formula) -> None:
        lead, reader = self.leads[formula], self.reader
        for text in lead.givens:
            reader.learn(Formula.standalone(text, "the prose"), chains_of(text))
        for explanation in lead.explained_by:
            reader.define_early(explanation, chains_of(explanation.text))
        chains = chains_of(formula.text)
        reader.read(formula, chains, lead, self.skipped)
        if any(chain.signs for chain in chains):
            self.skipped = []

    def _comment(self, formula: Formula) -> None:
        if problem := self.reader.learn(formula, chains_of(formula.text)):
            location = Excerpt(formula, problem[0], problem[0] + 1).location
            self.reader.notes.append(Note(location, f"this given cannot be used: {problem[1]}"))
        elif self.exercise:
            self.comments = [*self.comments, formula][-50:]

    def _heading(self, heading: Heading) -> None:
        reader = self.reader
        if heading.level == _EXERCISE:
            self.preamble = self.preamble or reader.setting.scope.copy()
            self.exercise += 1
            comments = [formula.text for formula in self.comments]
            usage = usage_of([*self.given, *self.blocks[0][-200:], *comments, *self.blocks[self.exercise]])
            reader.setting = Setting(self.preamble.copy(), usage, lenient=True)
            for formula in self.comments:
                reader.learn(formula, chains_of(formula.text))
        if not heading.title.lower().startswith(("proof", "solution")):
            reader.setting.scope.start_section()
            reader.tails.clear()
