"""Slips in how an expression is built: its terms, sums and brackets."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, pairwise

from symbolic.latex import spellings
from symbolic.latex.markup import held_by_braces_alone
from symbolic.latex.syntax import Bracket, Node, Number, Product, Script, Signed, Sum, Symbol, is_symbol, walk
from symbolic.repair.edits import Edit, Piece
from symbolic.repair.places import (
    EditSite,
    Tightness,
    is_big_operator,
    is_name,
    is_number,
    is_operator,
    quoted,
    shape_of,
)
from symbolic.repair.vocabulary import Vocabulary

_MISPLACED = "a bracket is misplaced"


def unprinted_brackets(side: EditSite) -> Iterator[Edit]:
    for start, end in held_by_braces_alone(side.formula.text):
        if side.node.start <= start and end <= side.node.end:
            held = side.between(start, end)
            yield Edit(held, ("(", held, ")"), "braces", "braces are not printed, so brackets are missing", 0)


def sums(place: EditSite, words: Vocabulary) -> Iterator[Edit]:
    if is_symbol(place.node, r"\sum", r"\prod"):
        new, advice = (
            (r"\prod", "a product, not a sum") if is_symbol(place.node, r"\sum") else (r"\sum", "a sum, not a product")
        )
        yield Edit(place.excerpt, (new,), "sum", f"this should be {advice}", 2)
    if not (place.is_value and not place.is_argument and (place.is_term or isinstance(place.above, Product))):
        return
    indices = {node.below for node in walk(place.node) if isinstance(node, Script) and is_name(node.base)}
    for head in (head for head in words.sums if not _is_under(place, head)):
        ranges = any(node in indices for node in walk(head.node)) or (bool(indices) and isinstance(head.node, Symbol))
        # It reads best straight before the factor that holds the index.
        cost = 4.5 if not ranges else 3.6 if isinstance(place.node, Product) else 2
        for pieces, what, extra in _sums_like(head) if ranges or len(list(place.ancestors())) < 2 else ():
            yield place.becomes(
                Tightness.PRODUCT, (*pieces, *_spaced(place)), "sum", f"a {what} is missing", cost + extra
            )


def _is_under(place: EditSite, head: EditSite) -> bool:
    """Whether a sum or product over the same range reaches this place already."""
    limits = head.node.below if isinstance(head.node, Script) else None
    for inner in (place, *place.ancestors()):
        before = inner.above.items[: inner.position] if isinstance(inner.above, Product) else ()
        if any(is_big_operator(item) and getattr(item, "below", None) == limits for item in before):
            return True
    return False


def _sums_like(head: EditSite) -> Iterator[tuple[tuple[Piece, ...], str, float]]:
    """The logarithm of a product is a sum with the same limits."""
    sign = head.node.base if isinstance(head.node, Script) else head.node
    if is_symbol(sign, r"\sum"):
        yield (head.excerpt,), "sum", 0
    else:
        yield (r"\sum", head.between(sign.end, head.node.end)), "sum", 0.1
        yield (head.excerpt,), "product", 2


def _spaced(place: EditSite) -> tuple[Piece, ...]:
    return (" " * place.excerpt.text[0].isalnum(), place.excerpt)


def term_too_many(place: EditSite, words: Vocabulary) -> Iterator[Edit]:
    if not isinstance(node := place.node, Sum):
        return
    for position, term in enumerate(node.terms):
        body = term.body if isinstance(term, Signed) else term
        advice = f"the term {quoted(place.child(term).excerpt)} does not belong here"
        cost = 1.5 if is_number(body, "1") else 2.5 if is_name(body) else 3
        if len(node.terms) == 2:
            kept = node.terms[1 - position]
            kept = kept.body if isinstance(kept, Signed) and kept.sign == "+" else kept
            if is_number(body, "1"):
                advice = f"{quoted(place.excerpt)} should be {quoted(place.child(kept).excerpt)}"
            whole = place.parent if place.parent and _only_groups(place.parent) and is_name(kept) else place
            yield whole.becomes(shape_of(kept), (place.child(kept).excerpt,), "term", advice, cost)
        elif position:
            yield Edit(place.between(node.terms[position - 1].end, term.end), (), "term", advice, cost)
        elif isinstance(second := node.terms[1], Signed):
            yield Edit(
                place.between(term.start, (second.body if second.sign == "+" else second).start),
                (),
                "term",
                advice,
                cost,
            )


def _only_groups(place: EditSite) -> bool:
    """Whether it is a round bracket that belongs to no function."""
    whole = place.parent if place.parent and isinstance(place.above, Script) else place
    return (
        isinstance(place.node, Bracket)
        and place.node.opener == "("
        and len(place.node.items) == 1
        and not whole.is_argument
    )


def term_missing(place: EditSite, words: Vocabulary) -> Iterator[Edit]:
    whole_sum = isinstance(place.node, Sum) or (place.is_term and not isinstance(place.above, Sum | Signed))
    if not ((whole_sum and place.is_value) or place.parent is None) or place.is_limit:
        return
    depth = len(list(place.ancestors()))
    cost = 3.5 + (0 if isinstance(place.node, Sum) or not depth else 2) + depth / 10
    terms = [((other.excerpt,), 0.0) for other in words.terms] + [((name.excerpt,), 1.0) for name in words.names]
    squares = [((name.excerpt, "^2"), 1.3) for name in words.names if isinstance(name.node, Symbol)]
    for pieces, extra in (*terms, *squares, *((pieces, 0.5) for pieces in _cross_terms(place))):
        for sign in "+-":
            advice = f"a term {quoted(sign, ' ', *pieces)} is missing"
            yield place.becomes(Tightness.SUM, (place.excerpt, f" {sign} ", *pieces), "term", advice, cost + extra)


def _cross_terms(place: EditSite) -> Iterator[tuple[Piece, ...]]:
    """The 2ab that is lost in squaring a + b."""
    terms = place.node.terms if isinstance(place.node, Sum) else ()
    bodies = (term.body if isinstance(term, Signed) else term for term in terms[:4])
    squares = (body for body in bodies if isinstance(body, Script) and body.above and is_number(body.above, "2"))
    roots = [_root(place, square) for square in squares]
    for first, second in combinations(roots, 2):
        yield ("2", *first, " ", *second)


def _root(place: EditSite, square: Script) -> tuple[Piece, ...]:
    base = place.child(square.base).excerpt
    if square.below is None:
        return (base,)
    below = place.child(square.below).excerpt
    return (base, "_", below) if len(below.text) == 1 else (base, "_{", below, "}")


def plus_missing(place: EditSite, words: Vocabulary) -> Iterator[Edit]:
    if not isinstance(place.node, Product):
        return
    for before, item in pairwise(place.node.items):
        joins = is_symbol(item, "/", *spellings.TIMES)
        if not is_operator(before) and not isinstance(before, Number) and not joins:
            advice = f"a sign is missing before {quoted(place.child(item).excerpt)}"
            cost = 2 if "\\\\" in place.between(before.end, item.start).text else 4.5
            yield from (
                Edit(place.child(item).excerpt, (sign, place.child(item).excerpt), "sign", advice, cost)
                for sign in ("+ ", "- ")
            )


def brackets_missing(place: EditSite, words: Vocabulary) -> Iterator[Edit]:
    """`a b + c` for `a (b + c)`, `a + b c` for `(a + b) c`, and `a - b + c` for `a - (b + c)`."""
    if not isinstance(place.node, Sum):
        return
    terms = place.node.terms
    for first, last in combinations(range(min(len(terms), 6)), 2):
        starts = [factor.start for factor in _factors(terms[first])[1:]]
        ends = [factor.end for factor in _factors(terms[last])[:-1] if not is_operator(factor)]
        opening = _factors(terms[first])[0].start
        if isinstance(signed := terms[first], Signed) and signed.sign == "-":
            starts.append(opening)
        spans = [(start, terms[last].end) for start in starts] + [(opening, end) for end in ends]
        if isinstance(power := _factors(terms[last])[-1], Script) and power.above:
            caret = place.formula.text.rfind("^", power.start, power.end)
            spans += [(start, caret) for start in (opening, *starts) if caret > 0]
        for start, end in spans:
            inner = place.between(start, end)
            # At the edge of a bracket, moving that one is the better fix.
            cost = 2.8 + (isinstance(place.above, Bracket) and (start == place.node.start or end == place.node.end))
            yield Edit(inner, ("(", inner, ")"), "bracket", f"brackets are missing round {quoted(inner)}", cost)


def _factors(term: Node) -> tuple[Node, ...]:
    body = term.body if isinstance(term, Signed) else term
    return body.items if isinstance(body, Product) else (body,)


def brackets_misplaced(place: EditSite, words: Vocabulary) -> Iterator[Edit]:
    node = place.node
    if not (isinstance(node, Bracket) and node.opener in ("(", "[") and len(node.items) == 1):
        return
    inner, whole = node.items[0], place.parent if place.parent and isinstance(place.above, Script) else place
    opener, closer = place.between(node.start, inner.start), place.between(inner.end, whole.node.end)
    if isinstance(inner, Sum | Product):
        parts = inner.terms if isinstance(inner, Sum) else inner.items
        for before, after in pairwise(parts):
            if is_operator(before) or is_symbol(after, "/", *spellings.TIMES):
                continue
            left, right = place.between(inner.start, before.end), place.between(before.end, inner.end)
            yield Edit(whole.excerpt, (opener, left, closer, right), "bracket", _MISPLACED, 2.6)
            if not whole.is_argument:
                start = after.body.start if isinstance(after, Signed) else after.start
                left, right = place.between(inner.start, start), place.between(start, inner.end)
                bare = (
                    shape_of(after.body if isinstance(after, Signed) else after) is Tightness.FACTOR
                    and after is parts[-1]
                )
                pieces = (
                    (left, right, place.between(node.end, whole.node.end)) if bare else (left, opener, right, closer)
                )
                yield Edit(whole.excerpt, pieces, "bracket", _MISPLACED, 2.9)
    if isinstance(inner, Sum) and not whole.is_argument:
        yield from _factor_moved_out(whole, inner, opener, closer)
    yield from _widened(whole, node)
    yield from _exponent_moved(place, whole, node)


def _factor_moved_out(whole: EditSite, inner: Sum, opener: Piece, closer: Piece) -> Iterator[Edit]:
    """`(a + b c)` for `(a + b) c`, and `(a b + c)` for `a (b + c)`."""
    for before in _factors(inner.terms[-1])[:-1]:
        rest = whole.between(before.end, inner.end)
        if not is_operator(before):
            yield Edit(whole.between(before.end, whole.node.end), (closer, rest), "bracket", _MISPLACED, 2.2)
    for before, after in pairwise(_factors(inner.terms[0])):
        front = whole.between(inner.start, after.start)
        if not is_operator(before):
            yield Edit(whole.between(whole.node.start, after.start), (front, opener), "bracket", _MISPLACED, 2.2)


def _widened(whole: EditSite, bracket: Bracket) -> Iterator[Edit]:
    """The bracket closes after a later factor or term, or opens before an earlier one."""
    inner = bracket.items[0]
    opener, closer = whole.between(bracket.start, inner.start), whole.between(inner.end, whole.node.end)
    ends, starts = list[int](), list[int]()
    for outer in whole.ancestors():
        if not isinstance(outer.node, Product | Signed | Sum):
            break
        parts = outer.node.terms if isinstance(outer.node, Sum) else _factors(outer.node)
        ends += [part.end for part in parts if part.end > whole.node.end and not is_operator(part)]
        starts += [_factors(part)[0].start for part in reversed(parts) if part.end <= bracket.start]
    for end in list(dict.fromkeys(ends))[:3]:
        rest = whole.between(whole.node.end, end)
        yield Edit(whole.between(inner.end, end), (rest, closer), "bracket", _MISPLACED, 2.6)
    for start in list(dict.fromkeys(starts))[:2] if not whole.is_argument else ():
        rest = whole.between(start, bracket.start)
        yield Edit(whole.between(start, inner.start), (opener, rest), "bracket", _MISPLACED, 2.9)


def _exponent_moved(place: EditSite, whole: EditSite, bracket: Bracket) -> Iterator[Edit]:
    """`E[X]^2` for `E[X^2]`, and the other way round."""
    inner = bracket.items[0]
    closer = place.between(inner.end, bracket.end)
    if whole is not place:
        pieces = (place.between(bracket.end, whole.node.end), closer)
        yield Edit(
            place.between(inner.end, whole.node.end), pieces, "bracket", "the exponent belongs inside the bracket", 1.8
        )
    last = _factors(inner.terms[-1] if isinstance(inner, Sum) else inner)[-1]
    if whole is place and isinstance(last, Script) and last.above and not is_big_operator(last):
        power = place.formula.text.rfind("^", last.base.end, last.above.start)
        if not last.below or last.below.end <= power:
            pieces = (closer, place.between(power, last.end))
            yield Edit(
                place.between(power, bracket.end), pieces, "bracket", "the exponent belongs outside the bracket", 1.8
            )
