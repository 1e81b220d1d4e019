"""Doubts that come from how a formula is set out on the page."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from symbolic.documents.model import Formula
from symbolic.latex.layout import Chain, Link
from symbolic.latex.syntax import Number
from symbolic.meaning.steps import Doubt, Weight

_NEXT_COLUMN = re.compile(r"&\s*&\s*=")
_LONE_SPACE = re.compile(r"[\w})]\s+\\ +[^\Wd]")


def doubts(formula: Formula, chains: Sequence[Chain], chain: Chain) -> Iterator[Doubt]:
    before = [each for each in chains if each.signs and each.signs[0].start < chain.signs[0].start]
    if chain.sides[0] is None and _has_columns(formula, before):
        yield Doubt("columns", "it may carry on the chain of another column", weight=Weight.FIRM)
    if any(side and _LONE_SPACE.search(formula.text, side.start, side.end) for side in chain.sides[1:-1]):
        yield Doubt("lost-row-break", r"its `\ ` may be a `\\` that has lost a backslash")
    if chain.sides[0] and len(chain.signs) == 1 and chain.link is Link.ROW and before and _sets_a_level(before[-1]):
        yield Doubt("another-equation", "it may rearrange the end of the row before it", weight=Weight.FIRM)


def _has_columns(formula: Formula, chains: Sequence[Chain]) -> bool:
    """Two equations stand side by side, and a later row carries on in the second column."""
    starts = (each for each in chains if each.sides[0] and each.link in (Link.ROW, Link.AND))
    second = next((b for a, b in pairwise(starts) if a.row == b.row), None)
    return second is not None and _NEXT_COLUMN.search(formula.text, second.signs[0].end) is not None


def _sets_a_level(chain: Chain) -> bool:
    """As `p = f(x) = 0.5` does. A level of 0 is read as an equation to solve."""
    last = chain.sides[-1].node if chain.sides[-1] else None
    return len(chain.signs) > 1 and isinstance(last, Number) and last != Number("0")
