"""The slips that people make in one symbol or factor, each as the edits that would undo it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from symbolic.documents.model import Excerpt
from symbolic.latex import spellings
from symbolic.latex.syntax import (
    Bracket,
    Command,
    Node,
    Number,
    Product,
    Script,
    Signed,
    Sum,
    Symbol,
    factors,
    is_symbol,
)
from symbolic.repair.edits import Edit, Piece
from symbolic.repair.places import Place, Shape, is_big_operator, is_name, is_number, is_operator, quoted, shape_of
from symbolic.repair.vocabulary import Vocabulary

_OPPOSITE = {"+": "-", "-": "+"}
_REVERSED = {"<": ">", r"\lt": r"\gt", r"\le": r"\ge", r"\leq": r"\geq", r"\leqslant": r"\geqslant", "≤": "≥"}
_REVERSED |= {new: old for old, new in _REVERSED.items()}
_WEAKENED = {"<": r"\le", r"\lt": r"\le", ">": r"\ge", r"\gt": r"\ge"}


def relation(sign: Excerpt) -> Iterator[Edit]:
    if new := _REVERSED.get(sign.text):
        yield Edit(sign, (new,), "relation", "the inequality points the wrong way", 0.5)
    if new := _WEAKENED.get(sign.text):
        yield Edit(sign, (new,), "relation", "the two sides can be equal", 0.6)


def signs(place: Place, words: Vocabulary) -> Iterator[Edit]:
    node = place.node
    if isinstance(node, Signed) and node.sign in _OPPOSITE:
        yield Edit(place.excerpt, _flipped(place), "sign", f"the sign of {place.child(node.body).name} is wrong", 1)
    elif place.is_term and not isinstance(place.above, Signed) and not place.in_denominator and not place.is_limit:
        yield place.becomes(Shape.SUM, ("-", place.excerpt), "sign", f"{place.name} lacks a minus sign", 1.5)
    elif isinstance(node, Sum):
        yield from _several_signs(place, node)


def _flipped(term: Place) -> tuple[Piece, ...]:
    if not isinstance(term.node, Signed):
        return ("-", term.excerpt)
    if term.node.sign == "-" and not (isinstance(term.above, Sum) and term.position):
        return (term.child(term.node.body).excerpt,)
    return (_OPPOSITE.get(term.node.sign, term.node.sign), term.between(term.node.start + 1, term.node.end))


def _several_signs(place: Place, node: Sum) -> Iterator[Edit]:
    """A difference the wrong way round, or a minus sign that did not reach every term of a bracket."""
    match node.terms:
        case (first, Signed("-", second)) if not isinstance(first, Signed):
            pieces = (place.child(second).excerpt, place.between(first.end, second.start), place.child(first).excerpt)
            yield Edit(
                place.excerpt, pieces, "sign", f"the difference {quoted(place.excerpt)} is the wrong way round", 1.5
            )
            return
    for start in range(len(node.terms) - 1):
        flipped: list[Piece] = []
        for term, after in zip(node.terms[start:], (*node.terms[start + 1 :], None), strict=True):
            flipped += [*_flipped(place.child(term)), place.between(term.end, after.start) if after else ""]
        advice = (
            f"the signs are wrong from {place.child(node.terms[start]).name} on" if start else "every sign is wrong"
        )
        yield Edit(place.between(node.terms[start].start, node.end), tuple(flipped), "sign", advice, 3)


def numbers(place: Place, words: Vocabulary) -> Iterator[Edit]:
    if not (isinstance(place.node, Number) and place.node.text.isdigit() and len(place.node.text) < 7):
        return
    old = int(place.node.text)
    near = {old + 1: 1.5, old - 1: 1.5, old * 2: 2, old // 2: 2, old + 2: 2.5, old - 2: 2.5, old**2: 2.5}
    borrowed = {int(other.excerpt.text): 2.5 for other in words.numbers if other.excerpt.text.isdecimal()}
    for new, cost in (borrowed | near).items():
        may_vanish = place.is_limit or place.is_subscript
        may_be_one = not (place.is_exponent or place.in_denominator or isinstance(place.above, Product))
        if new != old and (new > 1 or (new == 1 and may_be_one) or (new == 0 and may_vanish)):
            yield _replaced(place, Shape.FACTOR, (str(new),), "number", cost)


def _replaced(place: Place, shape: Shape, new: tuple[Piece, ...], kind: str, cost: float) -> Edit:
    if place.name.startswith("the") and not place.name.endswith(("term", "expression")):
        advice = f"{place.name} should be {quoted(*new)}, not {quoted(place.excerpt)}"
    else:
        advice = f"{quoted(place.excerpt)} should be {quoted(*new)}"
    return place.becomes(shape, new, kind, advice, cost)


def exponents(place: Place, words: Vocabulary) -> Iterator[Edit]:
    node = place.node
    if isinstance(node, Script) and node.above is not None and not is_operator(node):
        advice = f"{quoted(place.excerpt)} should have no exponent"
        yield Edit(place.excerpt, _without_exponent(place, node), "exponent", advice, 1.2)
    elif _takes_exponent(place):
        for power, cost in (("^2", 1.2), ("^3", 4), ("^{-1}", 4.5)):
            advice = f"{quoted(place.excerpt)} should be {quoted(place.excerpt, power)}"
            if power == "^2":
                advice = f"{quoted(place.excerpt)} should be squared"
            yield place.becomes(Shape.FACTOR, (place.excerpt, power), "exponent", advice, cost)


def _takes_exponent(place: Place) -> bool:
    is_base = isinstance(place.above, Script) and place.above.base is place.node
    plain = is_name(place.node) or (isinstance(place.node, Bracket) and place.node.opener != "{")
    return plain and place.is_value and not is_base and not place.is_limit


def _without_exponent(place: Place, node: Script) -> tuple[Piece, ...]:
    base = place.child(node.base)
    if isinstance(node.base, Bracket) and node.base.opener == "(" and not node.below and not place.is_argument:
        inner = node.base.items
        if len(inner) == 1 and shape_of(inner[0]) is Shape.FACTOR:
            return (base.child(inner[0]).excerpt,)
    if node.below is None:
        return (base.excerpt,)
    below = place.child(node.below).excerpt
    return (base.excerpt, "_", below) if len(below.text) == 1 else (base.excerpt, "_{", below, "}")


def derivative_variable(place: Place, words: Vocabulary) -> Iterator[Edit]:
    in_fraction = isinstance(place.above, Product) and place.parent and place.parent.in_denominator
    if in_fraction and place.position == 1 and is_symbol(factors(place.above or place.node)[0], r"\partial", "d"):
        renamed = (_replaced(place, Shape.FACTOR, (name.excerpt,), "letter", 2) for name in words.names)
        for edit in (*exponents(place, words), *renamed):
            advice = f"the derivative should be with respect to {quoted(*edit.pieces)}"
            yield replace(edit, kind="variable", advice=advice, cost=edit.cost - 0.1)


def roots(place: Place, words: Vocabulary) -> Iterator[Edit]:
    match place.node:
        case Command(r"\sqrt", (body,)):
            pieces = (place.child(body).excerpt,)
            yield place.becomes(shape_of(body), pieces, "root", f"{quoted(*pieces)} should not be under a root", 2)
        case Number("1" | "0"):
            pass
        case _ if place.is_value and not place.is_argument and not place.is_limit and not place.is_exponent:
            advice = f"{place.name} lacks a square root"
            cost = 3 if place.in_denominator or not place.parent else 4.5
            yield place.becomes(Shape.FACTOR, (r"\sqrt{", place.excerpt, "}"), "root", advice, cost)


def off_by_one(place: Place, words: Vocabulary) -> Iterator[Edit]:
    """N for N - 1. The other way round is a term too many."""
    counts = isinstance(place.node, Symbol) and place.node.text in "nNmMkK"
    stands_alone = not isinstance(place.above, Product | Signed | Sum) and not isinstance(place.node, Number)
    if not (place.is_value or place.is_subscript) or not (counts or stands_alone) or isinstance(place.node, Number):
        return
    if isinstance(place.above, Script) and place.above.base is place.node and not counts:
        return
    cost = 2 if counts or place.is_limit or place.is_exponent else 4
    for change in ("-1", "+1"):
        if isinstance(place.above, Sum) or (isinstance(place.above, Signed) and place.above.sign == "+"):
            yield Edit(place.excerpt, (place.excerpt, change), "term", f"a term `{change}` is missing", cost + 1)
        else:
            yield _replaced(place, Shape.SUM, (place.excerpt, change), "one", cost)


def letters(place: Place, words: Vocabulary) -> Iterator[Edit]:
    node = place.node
    if place.is_subscript and len(place.excerpt.text) == 1:
        for index in words.indices:
            if index.node != node:
                advice = f"the index {quoted(place.excerpt)} should be {quoted(index.excerpt)}"
                yield place.becomes(Shape.FACTOR, (index.excerpt,), "letter", advice, 2)
    elif place.is_value and (is_name(node) or (isinstance(node, Number) and not place.is_exponent)):
        for rank, name in enumerate(words.names):
            if name.node != node:
                cost = 2.5 + rank / 10 + isinstance(node, Number)
                yield _replaced(place, Shape.FACTOR, (name.excerpt,), "letter", cost)
    if is_name(node) and place.is_term:
        for number in ("1", "2", *([r"\infty", "0"] if place.is_limit else [])):
            yield _replaced(place, Shape.FACTOR, (number,), "letter", 3.5)


def factor_missing(place: Place, words: Vocabulary) -> Iterator[Edit]:
    if not (place.is_term or (isinstance(place.node, Sum) and place.is_value)) or place.is_limit:
        return
    if is_number(place.node, "1") or is_number(place.node, "0"):
        return
    inner = 1.0 if isinstance(place.above, Sum | Signed) and len(list(place.ancestors())) > 3 else 0.0
    inner += isinstance(place.node, Sum) and place.parent is not None and not isinstance(place.above, Command)
    first = place.node.items[0] if isinstance(place.node, Product) else place.node
    is_fraction = isinstance(first, Command) and first.name == r"\frac"
    for factor, cost in _likely_factors(words):
        advice = f"a factor {quoted(*factor)} is missing" + (f" from {place.name}" if place.parent else "")
        if not is_fraction and not (isinstance(first, Number) and factor == ("2",)):
            yield place.becomes(Shape.PRODUCT, _times(factor, place), "factor", advice, cost + inner)
        elif is_fraction and isinstance(factor[0], Excerpt) and len(factor[0].text) > 12:
            yield place.becomes(Shape.PRODUCT, (*factor, " ", place.excerpt), "factor", advice, cost + inner)
        if not is_fraction and not isinstance(place.above, Command) and cost < 4:
            advice = f"{place.name} should be divided by {quoted(*factor)}"
            yield place.becomes(Shape.PRODUCT, _over(place, factor), "factor", advice, cost + inner + 0.5)


def _likely_factors(words: Vocabulary) -> Iterator[tuple[tuple[Piece, ...], float]]:
    yield ("2",), 2
    for rank, name in enumerate(words.names):
        counts = isinstance(name.node, Symbol) and name.node.text in "nN"
        yield (name.excerpt,), 2 if counts else 3.3 + rank / 5
        if counts:
            yield ("(", name.excerpt, "-1)"), 3.9
    for rank, other in enumerate(words.factors):
        if not isinstance(other.node, Number) or other.node.text not in "012":
            yield other.as_factor(), 3.5 + rank / 5


def _times(factor: tuple[Piece, ...], place: Place) -> tuple[Piece, ...]:
    """A number stays in front."""
    first = place.node.items[0] if isinstance(place.node, Product) else place.node
    if not isinstance(first, Number):
        return (*factor, " " * (factor != ("2",)), *place.as_factor())
    rest = place.between(first.end, place.node.end)
    gap = r" \cdot " if getattr(factor[0], "text", "")[:1].isdigit() else ""
    return (place.child(first).excerpt, gap, *factor, " " * bool(rest.text[:1].strip()), rest)


def _over(place: Place, factor: tuple[Piece, ...]) -> tuple[Piece, ...]:
    if factor[0] == "(":
        factor = tuple(piece.strip("()") if isinstance(piece, str) else piece for piece in factor)
    if len(place.excerpt.text) > 20 and not isinstance(place.node, Sum):
        return (r"\frac{1}{", *factor, "} ", place.excerpt)
    return (r"\frac{", place.excerpt, "}{", *factor, "}")


def factor_too_many(place: Place, words: Vocabulary) -> Iterator[Edit]:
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


def _without_factor(place: Place, node: Product, position: int) -> Iterator[Edit]:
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


def functions(place: Place, words: Vocabulary) -> Iterator[Edit]:
    for function in words.functions:
        if isinstance(place.node, Symbol) and any(place.node == other.node for other in words.functions):
            if place.node != function.node:
                yield _replaced(place, Shape.FACTOR, (function.excerpt,), "function", 3)
        elif place.is_value and not place.is_argument and not place.is_limit and not place.is_exponent:
            advice = f"{quoted(function.excerpt)} is missing before {quoted(place.excerpt)}"
            opener, closer = "[]" if function.excerpt.text.rstrip("}").endswith("E") else "()"
            bracketed = isinstance(place.node, Bracket) and place.node.opener in "(["
            pieces = (place.excerpt,) if bracketed else (opener, place.excerpt, closer)
            yield place.becomes(Shape.PRODUCT, (function.excerpt, *pieces), "function", advice, 4.5)


def letter_throughout(expression: Place, words: Vocabulary) -> Iterator[Edit]:
    """One wrong letter in all its places, such as the dummy of a formula that was quoted."""
    uses: dict[Node, list[Place]] = {}
    for place in expression.walk():
        if is_name(place.node) and (place.is_value or place.is_subscript):
            uses.setdefault(place.node, []).append(place)
    for old, places in uses.items():
        for new in words.indices if places[0].is_subscript else words.names:
            if len(places) > 1 and new.node != old and all(a.node.end <= b.node.start for a, b in pairwise(places)):
                advice = f"{quoted(places[0].excerpt)} should be {quoted(new.excerpt)} throughout"
                yield _at_each(places, new.excerpt, advice)


def _at_each(places: list[Place], new: Excerpt, advice: str) -> Edit:
    pieces = list(places[0].fitted(Shape.FACTOR, new))
    for before, place in pairwise(places):
        pieces += [place.between(before.node.end, place.node.start), *place.fitted(Shape.FACTOR, new)]
    return Edit(places[0].between(places[0].node.start, places[-1].node.end), tuple(pieces), "letter", advice, 3)
