"""All the edits worth trying on an expression, the likeliest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from symbolic.documents.model import Excerpt
from symbolic.latex import read_chains
from symbolic.repair import slips, structure
from symbolic.repair.edits import Edit
from symbolic.repair.places import Place
from symbolic.repair.vocabulary import Vocabulary

RULES: Sequence[Callable[[Place, Vocabulary], Iterator[Edit]]] = (
    slips.signs,
    slips.exponents,
    slips.derivative_variable,
    slips.numbers,
    slips.off_by_one,
    slips.letters,
    slips.roots,
    slips.functions,
    slips.factor_too_many,
    slips.factor_missing,
    structure.sums,
    structure.term_too_many,
    structure.term_missing,
    structure.plus_missing,
    structure.brackets_missing,
    structure.brackets_misplaced,
)
_MOST_PLACES = 400
_PER_STRANGE_PHRASE = 0.2  # an edit that makes the text more like its neighbours is likelier to be the one


def place_of(excerpt: Excerpt) -> Place | None:
    """The expression that a side of a step spells, if it was read as written."""
    sides = (side for chain in read_chains(excerpt.formula.text) for side in chain.sides if side)
    side = next((side for side in sides if (side.start, side.end) == (excerpt.start, excerpt.end)), None)
    return Place(side.node, excerpt.formula) if side and side.node and not side.slip else None


def edits_of(expression: Place, neighbours: Sequence[Place], others: Sequence[Place]) -> list[Edit]:
    words = Vocabulary.around(expression, neighbours, others)
    places = list(expression.walk())[:_MOST_PLACES]
    edits = [edit for place in places for rule in RULES for edit in rule(place, words)]
    edits += slips.letter_throughout(expression, words)
    weighed = (
        replace(edit, cost=edit.cost + _PER_STRANGE_PHRASE * max(-6, min(6, words.strangeness(edit)))) for edit in edits
    )
    return sorted(weighed, key=lambda edit: edit.cost)
