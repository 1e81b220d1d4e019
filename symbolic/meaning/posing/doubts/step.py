"""A step as the rules of doubt see it, and the names of the doubts that other code asks for."""

from collections.abc import Collection
from functools import cached_property

from symbolic.meaning.elaboration.laws import POINT
from symbolic.meaning.names import Name, letter_of
from symbolic.meaning.posing import shaping
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import (
    indices_in,
    moments_in,
    names_in,
)
from symbolic.records import record
from symbolic.terms import Term

UNREAD_WORDS = "unread-words"
LOST_LETTER = "lost-letter"
CITED = "cited-reason"
DESCRIBED = "described-in-words"
NEW_LETTER = "new-letter"


@record
class PosedStep:
    setting: Setting
    statement: Statement
    posed: Posed
    free: Collection[Name]  # known to be independent variables

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        return shaping.without_sizes(self.posed.claim.left), shaping.without_sizes(self.posed.claim.right)

    @cached_property
    def on_left(self) -> set[Name]:
        return names_in(self.sides[0])

    @cached_property
    def on_right(self) -> set[Name]:
        return names_in(self.sides[1])

    @cached_property
    def names(self) -> set[Name]:
        return self.on_left | self.on_right

    @cached_property
    def random(self) -> set[Name]:
        return {model.slot for model in self.posed.models}

    @cached_property
    def indices(self) -> set[Name]:
        return indices_in(*self.sides)

    @cached_property
    def modelling(self) -> set[Name]:
        """The names in its laws and stated moments."""
        context = self.posed.claim.context
        laws = (model.law for model in context.models if model.law)
        moments = (condition for condition in context.conditions if any(moments_in(condition)))
        written = (term for law in laws for term in (law.density, law.lower, law.upper))
        return names_in(*written, *moments) - {Name(POINT.name)}

    def is_general(self, names: Collection[Name]) -> bool:
        return is_general(self.statement, set(names) - self.posed.sizes - self.indices)


def is_general(statement: Statement, names: Collection[Name]) -> bool:
    """Whether its sentence says that it holds for all values of these."""
    named = {letter_of(text) for text in statement.lead.quantified}
    is_named = bool(named) and all(name.letter in named for name in names)
    is_stated = statement.lead.mentions(Word.IDENTITY) and not statement.lead.mentions(Word.SUPPOSE)
    return not statement.is_supposed and (is_named or is_stated)


def triable(names: Collection[Name]) -> tuple[str, ...]:
    """None where some of them are sequences, whose values cannot be tried apart."""
    return () if any(name.is_sequence for name in names) else tuple(sorted(name.text for name in names))
