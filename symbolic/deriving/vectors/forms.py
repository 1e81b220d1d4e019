"""What is proposed for a model in matrix form, and the claims that would show it."""

from dataclasses import dataclass

from symbolic.deriving.results import Paragraph, Section
from symbolic.errors import InputError


@dataclass(frozen=True, slots=True)
class Proposed:
    latex: str
    argument: str  # completes "from ..."
    claims: tuple[str, ...]
    is_scalar: bool = False
    given: tuple[str, ...] = ()  # of a letter that only the claims use


@dataclass(frozen=True, slots=True)
class VectorFamily:
    letter: str
    law: str
    density: str
    given: tuple[str, ...]
    known: tuple[str, ...]
    names: tuple[str, ...]  # the scalars that may be given values
    results: dict[str, dict[str, Proposed]]  # by parameter, and kind
    sections: tuple[Section, ...]
    design: str | None = None  # the letter of the design matrix


def require_distinct(*letters: str) -> None:
    if len({*letters, "N", "I", "i", "j"}) < len(letters) + 4:
        raise InputError("a model in matrix form needs a letter of its own for each part, and none of N, I, i and j")


def section(topic: str, title: str, *passages: Paragraph) -> Section:
    return Section(topic, title, passages)
