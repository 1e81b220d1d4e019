"""A document as its author would know it again: headings, paragraphs with their formulas, and displays."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from symbolic.documents.model import Begin, End, Formula, Heading, Part, Prose


@dataclass
class PagePassage:
    """A paragraph, or one displayed formula. Under a section's heading it is the title itself."""

    pieces: list[str | Formula] = field(default_factory=list)
    heading: Heading | None = None

    @property
    def formulas(self) -> list[Formula]:
        return [piece for piece in self.pieces if isinstance(piece, Formula)]


def passages(parts: Iterable[Part]) -> Iterator[PagePassage]:
    heading = None
    for passage in _split(parts):
        heading = passage.heading or heading
        if any(isinstance(piece, Formula) or re.search(r"\w", piece) for piece in passage.pieces):
            passage.heading, heading = heading, None
            yield passage


def _split(parts: Iterable[Part]) -> list[PagePassage]:
    found = [PagePassage()]
    for part in parts:
        match part:
            case Heading():
                found.append(PagePassage(heading=part))
            case Begin() | End():
                found.append(PagePassage())
            case Formula(display=True):
                found += [PagePassage([part]), PagePassage()]
            case Formula():
                found[-1].pieces.append(part)
            case Prose(text):
                first, *others = text.split("\n\n")
                found[-1].pieces.append(first)
                found += (PagePassage([paragraph]) for paragraph in others)
    return found
