"""The slips that people make with matrices: a lost transpose or inverse, and factors in the wrong order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from symbolic.latex.syntax import Bracket, Command, Node, Number, Product, Script, Signed, Symbol, is_symbol, ungrouped
from symbolic.repair.edits import Edit, Piece
from symbolic.repair.places import EditSite, is_name, quoted

_MINUS_ONE = Signed("-", Number("1"))


def edits(expression: EditSite, neighbours: list[EditSite]) -> Iterator[Edit]:
    marked = (place for side in (expression, *neighbours) for place in side.walk() if _is_transposed(place.node))
    mark = next(map(_mark_of, marked), (r"^\top",))  # the author's own way to write it
    for place in expression.walk():
        is_base = isinstance(place.above, Script) and place.above.base is place.node
        if _is_matrix(place.node) and not (is_base or place.is_subscript or place.is_exponent or place.is_limit):
            yield from _marks(place, mark)
        if isinstance(place.node, Product) and not place.is_subscript:
            factors = [place.child(item) for item in place.node.items]
            yield from _orders([each for each in factors if _is_matrix(each.node) and not _follows_word(each)], mark)


def _is_matrix(node: Node) -> bool:
    base = node.base if isinstance(node, Script) else node
    is_letter = is_name(base) or is_symbol(base, "E", "V", "P")
    return is_letter or isinstance(base, Bracket) or (isinstance(base, Command) and base.name == r"\matrix")


def _follows_word(place: EditSite) -> bool:
    """Whether it is the argument of a function such as tr."""
    before = place.above.items[place.position - 1] if isinstance(place.above, Product) and place.position else None
    return isinstance(before, Symbol) and len(before.text) > 1 and before.text.isalpha()


def _is_transposed(node: Node) -> bool:
    return isinstance(node, Script) and (
        node.primes == 1 if node.above is None else is_symbol(ungrouped(node.above), r"\top", "T")
    )


def _mark_of(place: EditSite) -> tuple[Piece, ...]:
    assert isinstance(place.node, Script)
    if place.node.above is None:
        return ("'",)
    return (place.between(place.formula.text.rindex("^", 0, place.node.above.start), place.node.end),)


def _bare(place: EditSite) -> tuple[Piece, ...]:
    """The factor with nothing above it."""
    assert isinstance(place.node, Script)
    base, below = (
        place.child(place.node.base).excerpt,
        place.child(place.node.below).excerpt if place.node.below else None,
    )
    return (base,) if below is None else (base, "_", below) if len(below.text) == 1 else (base, "_{", below, "}")


def _with(place: EditSite, mark: tuple[Piece, ...]) -> tuple[Piece, ...]:
    is_taken = isinstance(place.node, Script) and (place.node.above or place.node.primes)
    return ("(", place.excerpt, ")", *mark) if is_taken else (place.excerpt, *mark)


def _turned(place: EditSite, mark: tuple[Piece, ...]) -> tuple[Piece, ...]:
    return _bare(place) if _is_transposed(place.node) else _with(place, mark)


def _marks(place: EditSite, mark: tuple[Piece, ...]) -> Iterator[Edit]:
    name, node = quoted(place.excerpt), place.node
    if _follows_word(place) and isinstance(ungrouped(getattr(node, "base", node)), Bracket):
        return
    advice = f"{name} should not be transposed" if _is_transposed(node) else f"{name} lacks a transpose"
    yield Edit(place.excerpt, _turned(place, mark), "transpose", advice, 0.8)
    if isinstance(node, Script) and node.above == _MINUS_ONE:
        yield Edit(place.excerpt, _bare(place), "inverse", f"{name} should not be inverted", 0.9)
    else:
        yield Edit(place.excerpt, _with(place, ("^{-1}",)), "inverse", f"{name} lacks an inverse", 0.9)


def _orders(factors: list[EditSite], mark: tuple[Piece, ...]) -> Iterator[Edit]:
    for (i, first), (j, last) in combinations(enumerate(factors), 2):
        if first.node == last.node:
            continue
        whole, middle = first.between(first.node.start, last.node.end), first.between(first.node.end, last.node.start)
        advice = f"{quoted(first.excerpt)} and {quoted(last.excerpt)} are in the wrong order"
        yield Edit(whole, (last.excerpt, middle, first.excerpt), "order", advice, 0.8 + 0.2 * (j - i))
        if _is_transposed(first.node) != _is_transposed(last.node):
            wanted = last if _is_transposed(first.node) else first
            advice = f"the transpose belongs on {quoted(wanted.excerpt)}"
            pieces = (*_turned(first, mark), middle, *_turned(last, mark))
            yield Edit(whole, pieces, "transpose", advice, 1 + 0.2 * (j - i))
    if len(factors) > 3 and factors[-1].position - factors[0].position == len(factors) - 1:
        whole = factors[0].between(factors[0].node.start, factors[-1].node.end)
        pieces = tuple(piece for factor in reversed(factors) for piece in (" ", factor.excerpt))[1:]
        yield Edit(whole, pieces, "order", f"the factors of {quoted(whole)} should be in the reverse order", 1.6)
