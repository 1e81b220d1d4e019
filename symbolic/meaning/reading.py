"""A document, with its givens, to steps."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from symbolic.documents.model import Document, Excerpt, Formula, Given, Heading, Note, Part, Skip
from symbolic.errors import InputError
from symbolic.latex import Chain, LatexError, read_chains
from symbolic.latex.syntax import Comparison, Node
from symbolic.meaning.elaboration.usage import Usage, ranges_in, survey
from symbolic.meaning.givens import learn
from symbolic.meaning.names import estimated_by
from symbolic.meaning.passages import first_name, is_bounding
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.prose.cues import Lead, read_prose
from symbolic.meaning.reader import Reader
from symbolic.meaning.roles.domains import facts_of
from symbolic.meaning.scope import Scope
from symbolic.meaning.steps import Step

_EXERCISE = 7  # the level of a heading that starts a new problem
_EXERCISE_TITLE = re.compile(
    r"\W*(?:Exercise|Problem|Question|Example|Task|Aufgabe|Exercice|Ejercicio|Q)\s*\d", re.IGNORECASE
)
_LOOKED_AT = 200  # how much of a long preamble, or of what follows a theorem, is looked through
_MOMENT_OF_ESTIMATE = re.compile(r"(?:E|Var|Cov|Bias|MSE)\W.*\\(?:wide)?hat", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Reading:
    document: Document
    given: tuple[str, ...]
    steps: tuple[Step, ...]
    notes: tuple[Note, ...]


def read_document(document: Document, given: Sequence[str] = ()) -> Reading:
    walk = Walk(document, given)
    walk.run(len(document.parts))
    return Reading(document, tuple(given), tuple(walk.reader.steps), (*document.notes, *walk.reader.notes))


@lru_cache(maxsize=50_000)  # a formula is looked at several times, in passes over the whole document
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


def setting_with(given: Sequence[str], texts: Sequence[str], *, lenient: bool) -> Setting:
    """The setting for these formulas, with the user's givens learned."""
    setting = Setting(Scope(), usage_of([*given, *texts]), lenient)
    # Models come first, so that the order of the givens does not matter.
    for text in sorted(given, key=lambda text: r"\sim" not in text):
        try:
            learn(setting, Formula.standalone(text, "--given"), chains_of(text), replacing=False)
        except LatexError as error:
            raise InputError(
                f"the given '{text}' cannot be used, at column {error.start + 1}: {error.message}"
            ) from None
    return setting


class Walk:
    """Each exercise starts afresh from what came before the first one, and from given comments outside exercises."""

    def __init__(self, document: Document, given: Sequence[str]) -> None:
        self.parts, self.given, self.leads = document.parts, given, read_prose(document.parts)
        self.blocks = self._texts(_starts_exercise)
        self.sections = self._texts(_starts_section)
        self.reader = Reader(setting_with(given, self.blocks[0], lenient=True))
        self.exercise = self.section = 0
        self._enter_section()
        self.preamble: Scope | None = None
        self.exercise_level = 0  # that of the exercise's heading, while inside one
        self.shared_comments: dict[str, Formula] = {}
        self.latest_comments: list[Formula] = []  # no formula has followed them, so they may head the next exercise
        self.skipped: list[int | None] = []

    def _texts(self, divides: Callable[[Part], bool]) -> list[list[str]]:
        """The formulas before the first such heading, then those after each."""
        texts: list[list[str]] = [[]]
        for part in self.parts:
            if divides(part):
                texts.append([])
            elif isinstance(part, Formula | Given):
                formula = part.formula if isinstance(part, Given) else part
                texts[-1] += [formula.text, *self.leads.get(formula, Lead()).givens]
        return texts

    def _enter_section(self) -> None:
        setting = self.reader.setting
        nearby = ranges_in(
            node for text in self.sections[self.section] for chain in chains_of(text) for node in _nodes(chain)
        )
        self.reader.setting = replace(setting, usage=replace(setting.usage, nearby=nearby))

    def run(self, stop: int) -> None:
        for position, part in enumerate(self.parts[:stop]):
            match part:
                case Formula():
                    self._formula(part, position)
                case Given(formula):
                    self._comment(formula)
                case Skip(line):
                    self.skipped.append(line)
                case Heading():
                    self._heading(part)

    def _formula(self, formula: Formula, position: int) -> None:
        lead, reader, chains = self.leads[formula], self.reader, chains_of(formula.text)
        for text in lead.givens:
            with suppress(LatexError):  # a sentence that was misunderstood says nothing
                learn(reader.setting, Formula.standalone(text, "the prose"), chains_of(text), stated_in_prose=True)
        if lead.givens and formula.text.rstrip().endswith(r"\sim"):
            return  # its right side is in the prose, and was just learned
        reader.setting.scope.reach = lead.number
        for explanation in lead.explained_by:
            reader.define_early(explanation, chains_of(explanation.text))
        borrowed = (
            self._borrow_estimators(position) if lead.in_theorem and _MOMENT_OF_ESTIMATE.search(formula.text) else ()
        )
        later = [
            (each, chain)
            for each in lead.conditioned_by
            for chain in chains_of(each.text)
            if is_bounding(chain) or (self.leads[each].is_condition and chain.signs and chain.sides[0])
        ]
        conditions = tuple(fact for each, chain in later for fact in facts_of(reader.setting, each, chain))
        reader.read(formula, chains, lead, self.skipped, () if all(map(is_bounding, chains)) else conditions)
        for key in borrowed:
            reader.setting.scope.definitions.pop(key, None)
        self.latest_comments = []
        if any(chain.signs for chain in chains):
            self.skipped = []

    def _borrow_estimators(self, position: int) -> set[str]:
        """A theorem may speak of estimators that only its proof defines. Gives the names that were borrowed."""
        known = self.reader.setting.scope.definitions
        before = set(known)
        for part in self.parts[position + 1 : position + _LOOKED_AT]:
            if _starts_section(part):
                break
            if isinstance(part, Formula):
                self.reader.define_early(
                    part, [each for each in chains_of(part.text) if estimated_by(first_name(each) or "")]
                )
        return set(known) - before

    def _comment(self, formula: Formula) -> None:
        try:
            learn(self.reader.setting, formula, chains_of(formula.text))
        except LatexError as error:
            location = Excerpt(formula, error.start, error.start + 1).location
            self.reader.notes.append(Note(location, f"this given cannot be used: {error.message}"))
        else:
            if self.exercise_level:
                self.latest_comments.append(formula)
            elif self.exercise:
                self.shared_comments.pop(formula.text, None)
                self.shared_comments[formula.text] = formula

    def _heading(self, heading: Heading) -> None:
        reader = self.reader
        if _starts_exercise(heading):
            self.preamble = self.preamble or reader.setting.scope.copy()
            self.exercise += 1
            comments = [*self.shared_comments.values(), *self.latest_comments][-_LOOKED_AT:]
            self.exercise_level, self.latest_comments = heading.level, []
            texts = (
                *self.given,
                *self.blocks[0][-_LOOKED_AT:],
                *(each.text for each in comments),
                *self.blocks[self.exercise],
            )
            reader.setting = Setting(self.preamble.copy(), usage_of(texts), lenient=True)
            for formula in comments:
                with suppress(LatexError):
                    learn(reader.setting, formula, chains_of(formula.text), stated_in_prose=True)
        elif _starts_section(heading) and heading.level <= self.exercise_level:
            self.exercise_level = 0
        if _starts_section(heading):
            self.section += 1
            self._enter_section()
            reader.setting.scope.start_section()
            reader.tails.clear()


def _starts_exercise(part: Part) -> bool:
    return isinstance(part, Heading) and (part.level == _EXERCISE or _EXERCISE_TITLE.match(part.title) is not None)


def _starts_section(part: Part) -> bool:
    """A proof or solution belongs to the statement before it."""
    return isinstance(part, Heading) and not part.title.lower().startswith(("proof", "solution"))
