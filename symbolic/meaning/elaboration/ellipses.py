r"""`x_1 + \ldots + x_n` as a sum, and likewise for products. Dots that follow no plain pattern are not guessed at."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from symbolic.latex import spellings
from symbolic.latex.syntax import Node, Product, Signed, is_symbol
from symbolic.meaning.elaboration import patterns
from symbolic.meaning.rewriting import operands
from symbolic.meaning.steps import Uncheckable
from symbolic.terms import Bind, Binder, Op, Term, build

if TYPE_CHECKING:
    from symbolic.meaning.elaboration.translator import Items, Translator

_UNCLEAR = "the dots leave out what would be checked"
_LONGEST_PERIOD = 5  # factors that are repeated together
_MOST_IRREGULAR = 2  # terms before a series starts
_BINDERS = {Op.ADD: Binder.SUM, Op.MUL: Binder.PRODUCT}


def _are_dots(node: Node) -> bool:
    return is_symbol(node.body if isinstance(node, Signed) else node, r"\ldots")


def terms(reader: Translator, nodes: Items) -> list[Term]:
    """The terms of a sum, with each run of dots made one of them."""
    runs = [list(map(reader.term, run)) for run in _between_dots([x for node in nodes for x in _with_plus(node)])]
    if runs[1:] and all(runs) and len({term for run in runs for term in run}) == 1:
        if runs[0][0] == build.ZERO:
            return [build.ZERO]
        if reader.count:
            reader.guesses.append("the dots were taken to stand for as many terms as the sum before them has")
            return [build.mul(reader.count, runs[0][0])]
    is_endless = len(runs) == 2 and runs[0] and not runs[1]
    if is_endless and (run := patterns.continued(tuple(runs[0]))) and len(runs[0]) - run.before <= _MOST_IRREGULAR:
        reader.guesses.append("the dots were taken to carry on the pattern of the terms before them")
        return [*runs[0][: -run.before], build.total(run.index, run.body, *run.limits)]
    return _filled(reader, runs, Op.ADD)


def _with_plus(node: Node) -> list[Node]:
    r"""`+ \cdots x_n` has lost a sign."""
    match node:
        case Signed("+", Product((dots, *rest))) if _are_dots(dots) and not is_symbol(rest[0], *spellings.TIMES):
            return [dots, Product(tuple(rest))]
    return [node]


def product(reader: Translator, items: Items) -> Term:
    runs = [
        [x for k, x in enumerate(run) if 0 < k < len(run) - 1 or not is_symbol(x, *spellings.TIMES)]
        for run in _between_dots(items)
    ]
    if not all(runs) or any(is_symbol(item, "/") for item in runs[0]):
        raise Uncheckable(_UNCLEAR)
    return build.mul(*_filled(reader, [operands(reader.product(run), Op.MUL) for run in runs], Op.MUL))


def _between_dots(nodes: Items) -> list[list[Node]]:
    runs = [list(run) for is_gap, run in groupby(nodes, _are_dots) if not is_gap]
    return [*[[]] * _are_dots(nodes[0]), *runs, *[[]] * _are_dots(nodes[-1])]


def _filled(reader: Translator, runs: list[list[Term]], op: Op) -> list[Term]:
    found = runs[0]
    for after in runs[1:]:
        periods = range(1, min(len(found), len(after), _LONGEST_PERIOD if op is Op.MUL else 1) + 1)
        fits = ((x, patterns.between(_grouped(found[len(found) % x :], x), _grouped(after, x))) for x in periods)
        period, run = next((fit for fit in fits if fit[1]), (0, None))
        if run is None:
            raise Uncheckable(_UNCLEAR)
        reader.guesses += ["the dots were taken to go up in ones"] * (not run.is_shown)
        whole = Bind(_BINDERS[op], run.index, run.body, run.limits)
        found = [*found[: -period * run.before], whole, *after[period * run.after :]]
    return found


def _grouped(items: list[Term], period: int) -> tuple[Term, ...]:
    return tuple(build.mul(*items[k : k + period]) for k in range(0, len(items) - period + 1, period))
