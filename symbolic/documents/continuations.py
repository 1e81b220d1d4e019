"""Joins a formula that its author broke over several pairs of delimiters, as in `$$a = b +$$ $$+ c$$`."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable

from symbolic.documents.model import Formula, Part, Prose

_LONGEST = 10_000
_SPACE = r"(?:\s|\\[ ,;\\]|\\q?quad\b|\\nonumber\b|\\(?:begin|end)\{(?:equation|align|gather)\*?\}|&)*+"
_OPERATOR = r"\+|\\(?:cdot|times)(?![A-Za-z])"
_RELATION = r"[=<>]|\\(?:[lg]eq?|approx|propto|equiv)(?![A-Za-z])"
_ENDS_OPEN = re.compile(rf"(?<![_^])(?<!\\right)(?:{_OPERATOR}|-|{_RELATION}){_SPACE}\Z")
_GOES_ON = re.compile(rf"{_SPACE}(?:{_OPERATOR})")
_HAS_RELATION = re.compile(_RELATION)
_ONLY_SPACE = re.compile(_SPACE)
_ROW_BREAK = r" \\ "


def joined(parts: Iterable[Part]) -> list[Part]:
    kept: list[Part] = []
    for part in parts:
        gap = int(bool(kept) and isinstance(kept[-1], Prose) and not kept[-1].text.strip())
        earlier = kept[-1 - gap] if len(kept) > gap else None
        if isinstance(part, Formula) and isinstance(earlier, Formula) and _carries_on(earlier, part):
            kept[-1 - gap :] = [_join(earlier, part)]
        else:
            kept.append(part)
    return kept


def _carries_on(earlier: Formula, later: Formula) -> bool:
    if earlier.source is not later.source or earlier.ends[-1] >= later.starts[0] or len(earlier.text) > _LONGEST:
        return False
    if earlier.display and later.display and _GOES_ON.match(later.text):
        return True
    sign = _ENDS_OPEN.search(earlier.text[-200:])
    if not sign or not _HAS_RELATION.search(earlier.text):
        return False
    # A blank to fill in, as in `$a =$`, is not filled by the next equation.
    following = _HAS_RELATION.search(later.text)
    return (
        not following
        or not _HAS_RELATION.match(sign[0])
        or bool(_ONLY_SPACE.fullmatch(later.text, 0, following.start()))
    )


def _join(earlier: Formula, later: Formula) -> Formula:
    """The row break between them stands for the delimiters."""
    starts = array("i", earlier.starts) + array("i", [earlier.ends[-1]] * len(_ROW_BREAK)) + array("i", later.starts)
    ends = array("i", earlier.ends) + array("i", [later.starts[0]] * len(_ROW_BREAK)) + array("i", later.ends)
    return Formula(
        earlier.text + _ROW_BREAK + later.text, earlier.source, starts, ends, earlier.display or later.display
    )
