"""Beamer's overlays: which parts of a formula stand on its last slide."""

import math
import re
from collections.abc import Iterable

from symbolic.latex import spellings
from symbolic.latex.tokens import TexToken

_RELATIVE = re.compile(r"(?P<sign>[+.])(?:\((?P<offset>-?[0-9]{1,3})\))?")
_RANGE = re.compile(r"(?P<first>[0-9]{1,4})?(?P<dash>-)?(?P<last>[0-9]{1,4})?")


class Slides:
    def __init__(self, tokens: Iterable[TexToken]) -> None:
        self._counter = 1  # the slide that `+` stands for
        overlaid = [token for token in tokens if token.detail and token.text[1:] in spellings.OVERLAID]
        self._ranges = {token.start: self._read(token.detail) for token in overlaid}
        ends = (end for ranges in self._ranges.values() for pair in ranges for end in pair)
        self._last = max((end for end in ends if end < math.inf), default=1)

    def is_on_last(self, command: TexToken) -> bool:
        return any(first <= self._last <= last for first, last in self._ranges.get(command.start, [(0, math.inf)]))

    def _read(self, written: str) -> list[tuple[float, float]]:
        modes = (mode.strip().removeprefix("beamer:").removeprefix("all:") for mode in written.split("|"))
        slides = next((mode for mode in modes if ":" not in mode and "@" not in mode), "1-")
        numbered = _RELATIVE.sub(self._number, slides.replace(" ", ""))
        self._counter += "+" in written
        ranges = filter(None, map(_RANGE.fullmatch, numbered.split(",")))
        return [
            (int(found["first"] or 1), int(last) if (last := found["last" if found["dash"] else "first"]) else math.inf)
            for found in ranges
        ]

    def _number(self, relative: re.Match[str]) -> str:
        return str(max(0, self._counter - (relative["sign"] == ".") + int(relative["offset"] or 0)))
