"""One relation of a document, with its sides translated and its place in the text known."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise

from symbolic.documents.model import Excerpt, Formula
from symbolic.latex import Chain, Link, Side
from symbolic.latex.syntax import Node
from symbolic.meaning.elaboration.translator import Translator
from symbolic.meaning.elaboration.usage import Usage
from symbolic.meaning.notation import Ambiguity
from symbolic.meaning.scope import GIVEN, Fact, Scope
from symbolic.meaning.steps import Uncheckable, Unread
from symbolic.terms import Claim, Term, Var

_DECLARING = re.compile(r"def|set|!", re.IGNORECASE)  # written over the sign


class Cue(Enum):
    """What the words before a relation say of it."""

    NONE = auto()
    SUPPOSED = auto()  # "let", "if", "where"
    CONCLUDED = auto()  # "then", "hence", "we get"
    GIVEN = auto()  # the user supplies it


@dataclass(frozen=True, slots=True)
class Expression:
    """A side of a relation. Without a term, `problem` says why."""

    excerpt: Excerpt
    node: Node | None
    term: Term | None = None
    problem: Unread | Uncheckable | None = None
    others: dict[Ambiguity, Term] = field(default_factory=dict)
    guesses: tuple[str, ...] = ()
    variable: Var | None = None  # of its last integral


def expression(formula: Formula, side: Side, usage: Usage, variable: Var | None = None) -> Expression:
    excerpt = Excerpt(formula, side.start, side.end)
    if side.node is None:
        return Expression(excerpt, None, problem=Unread(side.error.message if side.error else "nothing stands here"))
    reader = Translator(usage, variable=variable)
    try:
        term = reader.term(side.node)
    except (Unread, Uncheckable) as problem:
        return Expression(excerpt, side.node, problem=problem, variable=variable)
    except Exception as error:  # a fault of ours costs one step, not the file
        return Expression(excerpt, None, problem=Unread(f"reading it failed on a bug in symbolic ({error!r})"))
    others = {}
    for ambiguity in (each for each in Ambiguity if each in reader.met):
        try:
            others[ambiguity] = Translator(usage, ambiguity, variable).term(side.node)
        except (Unread, Uncheckable):
            continue
    guesses = (*reader.guesses, *(["a bracket is not balanced"] if side.slip else []))
    return Expression(excerpt, side.node, term, None, others, guesses, reader.variable)


@dataclass(frozen=True, slots=True)
class Statement:
    left: Expression
    sign: Excerpt
    relation: str
    right: Expression
    number: int = 0  # its step's position in the document
    head: Expression | None = None  # the first side of its chain, unless it is the chain's first step
    previous_relation: str = ""
    is_last: bool = True
    link: Link = Link.ROW
    cue: Cue = Cue.NONE
    words: str = ""  # the sentence so far, and what stands over the sign
    local: tuple[Fact, ...] = ()  # its side conditions
    display: bool = True
    is_solved: bool = False  # the rows after it end by giving one of its letters a value
    earlier: tuple[Claim, ...] = ()
    doubt: str = ""  # why it may rest on something that is not known
    replaces: bool = True  # for a given: what was given of the same name before no longer holds
    is_lasting: bool = True  # for a given: a later section cannot put something else in its place

    @property
    def is_first(self) -> bool:
        return self.head is None

    @property
    def stands_alone(self) -> bool:
        return self.is_first and self.is_last

    @property
    def is_supposed(self) -> bool:
        return self.cue is Cue.GIVEN or (self.is_first and self.cue is Cue.SUPPOSED)

    def with_left(self, term: Term) -> Statement:
        """The same step, with what its left side stands for in that side's place."""
        return replace(self, left=Expression(self.left.excerpt, None, term), head=self.head or self.left)

    def section(self, scope: Scope) -> int:
        return GIVEN if self.cue is Cue.GIVEN and self.is_lasting else scope.section

    @property
    def text(self) -> str:
        return " ".join(f"{self.left.excerpt.text} {self.relation} {self.right.excerpt.text}".replace("&", "").split())


@dataclass(frozen=True, slots=True)
class Tail:
    """The end of a chain, for a later row or display to carry on from."""

    head: Expression
    last: Expression
    relation: str = ""  # of its last step
    earlier: tuple[Claim, ...] = ()


def statements_of(formula: Formula, chain: Chain, usage: Usage, tail: Tail | None = None) -> Iterator[Statement]:
    """With what the chain itself tells of them."""
    sides = [tail.last] if tail else []
    for side in filter(None, chain.sides):
        sides.append(expression(formula, side, usage, sides[-1].variable if sides else None))
    head, previous = (tail.head, tail.relation) if tail and tail.relation else (None, "")
    for sign, (left, right) in zip(chain.signs, pairwise(sides), strict=True):
        yield Statement(
            left,
            Excerpt(formula, sign.start, sign.end),
            sign.text,
            right,
            head=head,
            previous_relation=previous,
            is_last=sign is chain.signs[-1],
            link=chain.link,
            cue=Cue.SUPPOSED if _DECLARING.search(sign.detail) else Cue.NONE,
            words=f"{chain.words} {sign.detail}",
            display=formula.display,
        )
        head, previous = head or left, sign.text
