"""Text that remembers where each character came from, however it is cut and joined."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

# Control characters that the readers use as signals. `LocatedText.of` removes them from the user's text.
MARK = "\x00"  # a comment, a definition or an included file stood here
HEADING = "\x01"  # followed by a level, and a title up to the end of the line
FORMULA = "\x02"  # in prose: a formula stood here, so this is not the edge of a line
EDGE = "\x03"  # in prose: round `+kind` or `-kind`, where an environment opens or closes

_SPACES = "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u202f\u205f\u2060\u3000"
_PLAIN = str.maketrans(
    dict.fromkeys(_SPACES + "\ufeff\f", " ") | dict.fromkeys(MARK + HEADING + FORMULA + EDGE, "\ufffd") | {"\r": "\n"}
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def normalise(text: str) -> str:
    """The same number of characters, with one kind of space and one kind of line end."""
    return text.replace("\r\n", " \n").translate(_PLAIN)


@dataclass(frozen=True, eq=False)
class LocatedText:
    """Character k of `text` comes from `starts[k]:ends[k]` of the source."""

    text: str
    starts: array[int]
    ends: array[int]

    @classmethod
    def of(cls, source_text: str) -> LocatedText:
        offsets = array("i", range(len(source_text) + 1))
        return cls(normalise(source_text), offsets[:-1], offsets[1:])

    @classmethod
    def join(cls, pieces: Iterable[LocatedText]) -> LocatedText:
        texts, starts, ends = [], array("i"), array("i")
        for piece in pieces:
            texts.append(piece.text)
            starts += piece.starts
            ends += piece.ends
        return cls("".join(texts), starts, ends)

    @classmethod
    def written(cls, text: str, start: int, end: int) -> LocatedText:
        """New text that stands for `start:end` of the source."""
        return cls(text, array("i", [start]) * len(text), array("i", [end]) * len(text))

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> LocatedText:
        return LocatedText(self.text[part], self.starts[part], self.ends[part])

    def group(self, match: re.Match[str], name: int | str = 0) -> LocatedText:
        return self[match.start(name) : match.end(name)]

    def instead(self, text: str, start: int, end: int) -> LocatedText:
        """New text that stands for `self[start:end]`, which is not empty."""
        return LocatedText.written(text, self.starts[start], self.ends[end - 1])

    def sub(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str | LocatedText]) -> LocatedText:
        pieces, done = [], 0
        for match in pattern.finditer(self.text):
            new = replace(match)
            if new != match[0]:
                pieces += [
                    self[done : match.start()],
                    self.instead(new, *match.span()) if isinstance(new, str) else new,
                ]
                done = match.end()
        return LocatedText.join([*pieces, self[done:]]) if pieces else self

    def strip(self, characters: str | None = None) -> LocatedText:
        return self[len(self) - len(self.text.lstrip(characters)) : len(self.text.rstrip(characters))]

    @cached_property
    def closers(self) -> dict[int, int]:
        """The position of the `}` that closes each `{`."""
        closers, opened = {}, []
        for match in _BRACE.finditer(self.text):
            if match[0] == "{":
                opened.append(match.start())
            elif match[0] == "}" and opened:
                closers[opened.pop()] = match.start()
        return closers


class Rewriter:
    """Copies a text from left to right, replacing some stretches of it."""

    def __init__(self, original: LocatedText) -> None:
        self.original = original
        self.position = 0
        self._pieces: list[LocatedText] = []

    def replace(self, start: int, end: int, *new: str | LocatedText) -> None:
        self._pieces.append(self.original[self.position : start])
        self._pieces += (self.original.instead(n, start, end) if isinstance(n, str) else n for n in new if n)
        self.position = end

    def insert(self, position: int, signal: str) -> None:
        """Add text that stands for nothing in the source."""
        position = max(position, self.position)
        place = self.original.starts[min(position, len(self.original) - 1)]
        self.replace(position, position, LocatedText.written(signal, place, place))

    def next(self, pattern: re.Pattern[str], position: int = 0) -> re.Match[str] | None:
        """The first match in what is still to be copied, from `position` on."""
        return pattern.search(self.original.text, max(position, self.position))

    def finish(self) -> LocatedText:
        return LocatedText.join([*self._pieces, self.original[self.position :]])
