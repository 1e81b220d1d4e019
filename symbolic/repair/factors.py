"""Slips of a factor: one that is missing, one too many, or one on the wrong side of a fraction's bar."""

from __future__ import annotations

from collections.abc import Iterator

from symbolic.latex import spellings
from symbolic.latex.syntax import Command, Node, Number, Product, Signed, Sum, Symbol, factors, is_symbol
from symbolic.meaning.names import written_name
from symbolic.repair.edits import Edit, Piece, read
from symbolic.repair.places import EditSite, Tightness, is_big_operator, is_number, is_operator, quoted, shape_of
from symbolic.repair.vocabulary import Vocabulary


def factor_missing(place: EditSite, words: Vocabulary) -> Iterator[Edit]:
    if not (place.is_term or (isinstance(place.node, Sum) and place.is_value)) or place.is_limit:
        return
    if is_number(place.node, "1") or is_number(place.node, "0"):
        return
    in_fraction = place.above is not None and _is_fraction(place.above)
    is_inner_term = isinstance(place.above, Sum | Signed) and len(list(place.ancestors())) > 3
    is_inner_sum = isinstance(place.node, Sum) and place.parent is not None and not in_fraction
    starts_with_fraction = _is_fraction(factors(place.node)[0])
    for factor, cost in _likely_factors(words):
        cost += 0.5 * is_inner_term + is_inner_sum
        advice = f"a factor {quoted(*factor)} is missing" + (_where(place) if place.parent else "")
        edits = [place.becomes(Tightness.PRODUCT, pieces, "factor", advice, cost) for pieces in _times(factor, place)]
        edits = edits[::-1] if read(factor).startswith("(") else edits  # other things equal, a bracket goes last
        if edits and not (in_fraction and _would_cancel(place, factor)):
            yield min(edits, key=words.strangeness)
        if not starts_with_fraction and not in_fraction and cost < 4.5:
            advice = f"{place.name} should be divided by {quoted(*factor)}"
            yield place.becomes(Tightness.PRODUCT, _over(place, factor), "factor", advice, cost + 0.5)


def _where(place: EditSite) -> str:
    return f" from {place.name}" if place.name.startswith("the") else f" at {place.name}"


def _would_cancel(part: EditSite, factor: tuple[Piece, ...]) -> bool:
    """Nobody writes 2N/N, but many write (2/N) N."""
    assert isinstance(part.above, Command) and part.parent
    return part.parent.child(part.above.args[not part.in_denominator]).excerpt.text == read(factor)


def _likely_factors(words: Vocabulary) -> Iterator[tuple[tuple[Piece, ...], float]]:
    yield ("2",), 2
    for rank, name in enumerate(words.names):
        if (written := written_name(name.node)) and written.symbol.font == "upright":
            continue  # a unit or a word
        counts = is_symbol(name.node, "n", "N")
        yield (name.excerpt,), 2 if counts else 3.3 + rank / 5
        if counts:
            yield ("(", name.excerpt, "-1)"), 3.9
        elif isinstance(name.node, Symbol):
            yield ("(1-", name.excerpt, ")"), 5
            yield (name.excerpt, "^2"), 4.6
    for rank, other in enumerate(words.factors):
        if not isinstance(other.node, Number) or other.node.text not in "012":
            yield other.as_factor(), 3.5 + rank / 5


def _times(factor: tuple[Piece, ...], place: EditSite) -> Iterator[tuple[Piece, ...]]:
    """The term with the factor in each position where one may stand. A number goes first."""
    items = place.node.items if isinstance(place.node, Product) else (place.node,)
    is_numeral = read(factor)[0].isdigit()
    if not isinstance(items[0], Number) and not (len(read(factor)) < 12 and _is_fraction(items[0])):
        yield (*factor, " " * (not is_numeral), *place.as_factor())
    for item in items if shape_of(place.node) > Tightness.SUM else ():
        if is_operator(item) or (is_numeral and not _is_fraction(item)):
            return
        rest = place.between(item.end, place.node.end)
        gap = r" \cdot " if is_numeral else " " * (not isinstance(item, Number))
        if not rest.text.lstrip().startswith("/"):
            yield (place.between(place.node.start, item.end), gap, *factor, " " * bool(rest.text[:1].strip()), rest)


def _is_fraction(node: Node) -> bool:
    return isinstance(node, Command) and node.name == r"\frac"


def _over(place: EditSite, factor: tuple[Piece, ...]) -> tuple[Piece, ...]:
    if read(factor).startswith("(") and isinstance(factor[0], str):
        factor = tuple(piece.strip("()") if isinstance(piece, str) else piece for piece in factor)
    if (len(place.excerpt.text) > 20 or is_big_operator(factors(place.node)[0])) and not isinstance(place.node, Sum):
        return (r"\frac{1}{", *factor, "} ", place.excerpt)
    return (r"\frac{", place.excerpt, "}{", *factor, "}")


def factor_too_many(place: EditSite, words: Vocabulary) -> Iterator[Edit]:
    node = place.node
    if isinstance(node, Product):
        for position, item in enumerate(node.items):
            if not is_symbol(item, "/", *spellings.TIMES) and not place.child(item).is_argument:
                yield from _without_factor(place, node, position)
    elif isinstance(node, Command) and node.name == r"\frac":
        top, bottom = (place.child(part) for part in node.args)
        advice = f"it should not be divided by {quoted(bottom.excerpt)}"
        if not (is_number(top.node, "1") and isinstance(place.above, Product)):
            yield place.becomes(shape_of(top.node), (top.excerpt,), "factor", advice, 2.5)
        advice = f"the fraction {quoted(place.excerpt)} is upside down"
        if is_number(top.node, "1"):
            yield place.becomes(shape_of(bottom.node), (bottom.excerpt,), "fraction", advice, 2.5)
        else:
            opening, closing = place.between(node.start, top.node.start).text.rstrip("{"), "}"
            yield Edit(
                place.excerpt, (opening + "{", bottom.excerpt, "}{", top.excerpt, closing), "fraction", advice, 2.5
            )


def _without_factor(place: EditSite, node: Product, position: int) -> Iterator[Edit]:
    items, item = node.items, node.items[position]
    last = position + (position + 1 < len(items) and place.child(items[position + 1]).is_argument)
    what = "the sum" if is_big_operator(item) else "the factor"
    if is_operator(item) and not is_big_operator(item):
        advice = f"{quoted(place.child(item).excerpt)} is applied once too often"
        if position + 1 < len(items):
            yield Edit(place.between(item.start, items[position + 1].start), (), "function", advice, 3)
        if last == position:
            return
    advice = f"{what} {quoted(place.between(item.start, items[last].end))} does not belong here"
    cost = 1.8 if isinstance(item, Number | Symbol) else 2.8
    if last + 1 < len(items) and not is_symbol(items[last + 1], "/"):
        following = items[last + 1 + is_symbol(items[last + 1], *spellings.TIMES)]
        yield Edit(place.between(item.start, following.start), (), "factor", advice, cost)
    elif position and last + 1 == len(items):
        previous = items[position - 1 - is_symbol(items[position - 1], "/", *spellings.TIMES)]
        yield Edit(place.between(previous.end, items[last].end), (), "factor", advice, cost)
