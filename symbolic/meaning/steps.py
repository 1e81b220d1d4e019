"""What meaning makes of a document: a question for each relation sign."""

from dataclasses import dataclass
from enum import Enum, auto

from symbolic.documents.model import Excerpt
from symbolic.terms import Claim

SUBSTITUTION = "substituting the solution back"
REARRANGEMENT = "rearranging the equation before it"


class Unread(Exception):
    """Notation that is not understood. The message names it."""


class Uncheckable(Exception):
    """Notation that is understood, and that the engines cannot be asked about. The message says why."""


class Role(Enum):
    CLAIM = auto()
    ASSUMPTION = auto()  # with attempts, it is `proved` if one of them is, and never wrong
    UNCHECKABLE = auto()
    UNREAD = auto()


@dataclass(frozen=True, slots=True)
class Attempt:
    """One way to take a step. Steps are referred to by their position in the document."""

    claim: Claim
    reading: str = ""  # LaTeX, with the author's names
    assumes: tuple[str, ...] = ()  # LaTeX
    rule: str = ""  # how the claim bears on the step, where it is not the step itself
    uses: tuple[int, ...] = ()  # steps that must not be refuted
    follows: tuple[int, ...] = ()  # steps that must hold or be assumed
    fullest: bool = False  # it assumes more than the first attempt, so its counterexample is the one to show
    premise: Claim | None = None  # the equation that it follows from; if that is an identity, it adds nothing


@dataclass(frozen=True, slots=True)
class Rescue:
    """The step with something added that the author may have left unsaid."""

    claim: Claim
    condition: str  # completes "true if ..."
    givens: tuple[str, ...] = ()
    warns: bool = True  # false where the author has said it, or it is reported elsewhere
    by_convention: bool = False  # it takes a distribution's other parametrisation


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why a counterexample would not show that the author is wrong."""

    reason: str
    givens: tuple[str, ...] = ()
    open: bool = False  # the claim is about something undefined, so trials that hold say little
    letters: tuple[str, ...] = ()  # the doubt is only about these, and goes if their values make no difference


@dataclass(frozen=True, slots=True)
class Question:
    """A step holds if any attempt does. It is refuted if all fail, nothing rescues it, and there is no doubt."""

    role: Role
    reason: str = ""
    attempts: tuple[Attempt, ...] = ()
    rescues: tuple[Rescue, ...] = ()
    doubt: Doubt | None = None
    lenient: bool = False  # whether to allow for what authors usually leave unsaid
    may_be_condition: bool = False  # an inequality on its own: wrong only if it never holds
    earlier: tuple[Claim, ...] = ()  # the steps before it in its chain, nearest first

    @property
    def claim(self) -> Claim | None:
        return self.attempts[0].claim if self.attempts else None


@dataclass(frozen=True, slots=True)
class Step:
    left: Excerpt
    sign: Excerpt
    right: Excerpt
    relation: str
    question: Question
    against: Excerpt | None = None  # what the left side was said to be, where `right` is compared with that
    against_theorem: bool = False  # and that stands in the theorem which this step helps to prove


def assumed(reason: str) -> Question:
    return Question(Role.ASSUMPTION, reason)
