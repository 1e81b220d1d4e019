r"""`x_1 + \ldots + x_n` as a sum, and likewise for products. Dots that follow no plain pattern are not guessed at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbolic.latex import spellings
from symbolic.latex.syntax import Bracket, Comparison, Node, Product, Signed, is_symbol
from symbolic.meaning.names import written_name
from symbolic.meaning.steps import Uncheckable
from symbolic.terms import (
    Bind,
    Binder,
    Num,
    Op,
    Term,
    Var,
    build,
    children,
    free_names,
    fresh,
    map_children,
    substitute,
)

if TYPE_CHECKING:
    from symbolic.meaning.elaboration.translator import Items, Translator

_UNCLEAR = "the dots leave out what would be checked"


def groups(items: Items) -> list[Node]:
    """A product's factors on each side of its dots."""
    if any(is_symbol(item, *spellings.TIMES) for item in items):
        runs: list[list[Node]] = [[]]
        for item in items:
            if is_symbol(item, r"\ldots", *spellings.TIMES):
                runs += [[item], []] if is_symbol(item, r"\ldots") else [[]]
            else:
                runs[-1].append(item)
        return [run[0] if len(run) == 1 else Product(tuple(run)) for run in runs if run]
    joined: list[Node] = []
    for item in items:  # a function keeps its argument
        is_argument = bool(joined) and written_name(joined[-1]) is not None and _has_a_relation(item)
        joined += [Product((joined.pop(), item)) if is_argument else item]
    return joined


def _has_a_relation(node: Node) -> bool:
    return isinstance(node, Bracket) and (
        len(node.items) > 1 or any(isinstance(each, Comparison) for each in node.items)
    )


def expand(reader: Translator, nodes: Items, op: Op) -> list[Term]:
    """The terms of a sum or factors of a product, with each run of dots made one of them."""
    terms: list[Term] = []
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if not is_symbol(node.body if isinstance(node, Signed) else node, r"\ldots"):
            terms.append(reader.term(node))
        elif terms and pending:
            terms = _with_run(reader, terms, reader.term(pending.pop()), op)
        else:
            raise Uncheckable(_UNCLEAR)
    return terms


def _with_run(reader: Translator, before: list[Term], last: Term, op: Op) -> list[Term]:
    index = fresh("k", free_names(last) | free_names(before[-1]))
    ends: list[tuple[Term, Term]] = []
    pattern = _generalise(before[-1], last, index, ends)
    start, end = ends[0] if len(set(ends)) == 1 else (None, None)
    if not isinstance(start, Num) or end is None:
        raise Uncheckable(_UNCLEAR)
    first, kept = start.value, before[:-1]
    while kept and substitute(pattern, {index.name: build.num(first - 1)}) == kept[-1]:
        first, kept = first - 1, kept[:-1]
    if first == start.value and (first != 1 or (pattern == index and not isinstance(end, Var))):
        # Nothing shows that the run goes up in ones, save that a power series starts 1 + x + x^2.
        if pattern == index or any(isinstance(part, Var) and part.indices for part in (pattern, *children(pattern))):
            raise Uncheckable(_UNCLEAR)
        reader.guesses.append("the dots were taken to go up in ones")
    binder = Binder.SUM if op is Op.ADD else Binder.PRODUCT
    return [*kept, Bind(binder, index, pattern, (build.num(first), end))]


def _generalise(first: Term, last: Term, index: Var, ends: list[tuple[Term, Term]]) -> Term:
    """What the two have in common, with the index wherever they differ."""
    if first == last:
        return first
    if not children(first) or map_children(first, lambda _: index) != map_children(last, lambda _: index):
        ends.append((first, last))
        return index
    others = iter(children(last))
    return map_children(first, lambda child: _generalise(child, next(others), index, ends))
