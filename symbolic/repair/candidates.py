"""All the edits worth trying on an expression, the likeliest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from symbolic.documents.model import Excerpt, Formula
from symbolic.latex import read_chains
from symbolic.latex.syntax import Symbol
from symbolic.records import replace
from symbolic.repair import factors, matrices, slips, structure
from symbolic.repair.edits import Edit
from symbolic.repair.places import EditSite
from symbolic.repair.vocabulary import Vocabulary
from symbolic.terms import Claim, free_names

RULES: Sequence[Callable[[EditSite, Vocabulary], Iterator[Edit]]] = (
    slips.signs,
    slips.exponents,
    slips.derivative_variable,
    slips.numbers,
    slips.off_by_one,
    slips.letters,
    slips.wrong_part,
    slips.roots,
    slips.functions,
    factors.factor_too_many,
    factors.factor_missing,
    structure.sums,
    structure.term_too_many,
    structure.term_missing,
    structure.plus_missing,
    structure.brackets_missing,
    structure.brackets_misplaced,
)
_MOST_PLACES = 400
_PER_STRANGE_PHRASE = 0.3  # an edit that makes the text more like its neighbours is likelier to be the one
_chains = lru_cache(maxsize=16)(read_chains)  # the sides of a chain share one formula


def place_of(excerpt: Excerpt) -> EditSite | None:
    """The expression that a side of a step spells, if it was read as written."""
    sides = (side for chain in _chains(excerpt.formula.text) for side in chain.sides if side)
    side = next((side for side in sides if (side.start, side.end) == (excerpt.start, excerpt.end)), None)
    return EditSite(side.node, excerpt.formula) if side and side.node and not side.slip else None


def names_in(claim: Claim) -> list[EditSite]:
    """The letters that a claim involves, written or not, such as the size of a sample."""
    laws = (model.law.density for model in claim.context.models if model.law)
    points = {model.law.point.name for model in claim.context.models if model.law}
    names = sorted({name for term in (claim.left, claim.right, *laws) for name in free_names(term)} - points)
    excerpts = (Excerpt(Formula.standalone(name, "a fix"), 0, len(name)) for name in names)
    return [place for excerpt in excerpts if (place := place_of(excerpt)) and isinstance(place.node, Symbol)]


def edits_of(
    expression: EditSite, neighbours: Sequence[EditSite], others: Sequence[EditSite], *, of_matrices: bool
) -> list[Edit]:
    words = Vocabulary.around(expression, neighbours, others)
    places = list(expression.walk())[:_MOST_PLACES]
    edits = [edit for place in places for rule in RULES for edit in rule(place, words)]
    edits += slips.letter_throughout(expression, words)
    edits += structure.unprinted_brackets(expression)
    edits += matrices.edits(expression, list(neighbours)) if of_matrices else ()
    weighed = (
        replace(edit, cost=edit.cost + _PER_STRANGE_PHRASE * max(-6, min(6, words.strangeness(edit)))) for edit in edits
    )
    return sorted(weighed, key=lambda edit: edit.cost)
