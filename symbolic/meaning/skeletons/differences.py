"""The one place in which two sides differ. If they are equal there, what stands round it needs no meaning."""

from collections.abc import Iterator, Sequence

from symbolic.latex import spellings
from symbolic.latex.syntax import (
    Bracket,
    Command,
    Comparison,
    Node,
    Product,
    Script,
    Signed,
    Sum,
    Symbol,
    is_symbol,
    map_parts,
    parts,
    ungrouped,
    walk,
)
from symbolic.meaning.elaboration import calls, derivatives, ranges
from symbolic.meaning.elaboration.usage import bracket_of
from symbolic.meaning.names import written_name

Pair = tuple[Node, Node]
_REACHING = (*spellings.BIG_OPERATORS, "lim", "max", "min", "sup", "inf", "argmax", "argmin")


def narrowings(left: Node, right: Node) -> Iterator[Pair]:
    """Ever further in."""
    pair: Pair | None = ungrouped(left), ungrouped(right)
    while pair and (pair := _narrowed(*pair)):
        pair = ungrouped(pair[0]), ungrouped(pair[1])
        if not isinstance(pair[0], Comparison):
            yield pair


def _narrowed(left: Node, right: Node) -> Pair | None:
    if isinstance(left, Sum) and isinstance(right, Sum):
        return _terms(left.terms, right.terms)
    if isinstance(left, Product) and isinstance(right, Product):
        return _factors(left.items, right.items)
    if type(left) is not type(right) or len(parts(left)) != len(parts(right)):
        return None
    if isinstance(left, Bracket) and any(map(calls.is_one_sided, (*parts(left), *parts(right)))):
        return None
    differing = [pair for pair in zip(parts(left), parts(right), strict=True) if pair[0] != pair[1]]
    is_alike = map_parts(left, lambda _: Symbol("")) == map_parts(right, lambda _: Symbol(""))
    if isinstance(left, Script):  # what stands under a letter or a sign may be a label
        is_alike &= all(pair[0] is not left.below for pair in differing)
    is_accent = isinstance(left, Command) and left.name in spellings.ACCENTS
    return differing[0] if is_alike and len(differing) == 1 and not is_accent else None


def _common_ends(left: Sequence[Node], right: Sequence[Node]) -> tuple[int, int]:
    """How many items they share at the start and at the end, with one left to each."""
    most = min(len(left), len(right)) - 1
    start = next((k for k in range(most) if left[k] != right[k]), most)
    return start, next((k for k in range(most - start) if left[-1 - k] != right[-1 - k]), most - start)


def _reaches(*nodes: Node) -> bool:
    """Whether an operator among them may cover what follows, or dots stand for what does."""
    items = (x for node in nodes for x in (parts(node) if isinstance(node, Signed | Product) else (node,)))
    return any(_reaches(x) if isinstance(x, Product) else _is_operator(x) or is_symbol(x, r"\ldots") for x in items)


def _is_operator(node: Node) -> bool:
    is_derivative = isinstance(node, Command) and any(map(derivatives.is_differential, walk(node)))
    return is_derivative or ranges.operator_of(node) in (*_REACHING, r"\nabla", r"\partial")


def _terms(left: Sequence[Node], right: Sequence[Node]) -> Pair | None:
    start, end = _common_ends(left, right)
    one, other = left[start : len(left) - end], right[start : len(right) - end]
    if not (start or end) or any(is_symbol(x, r"\ldots") for term in left for x in parts(term)):
        return None
    is_single = len(one) == len(other) == 1
    if (_reaches(*left[:start]) and not is_single) or (end and _reaches(*one, *other)):
        return None
    return (one[0], other[0]) if is_single else (Sum(tuple(one)), Sum(tuple(other)))


def _factors(left: Sequence[Node], right: Sequence[Node]) -> Pair | None:
    start, end = _common_ends(left, right)
    one, other = left[start : len(left) - end], right[start : len(right) - end]
    if len(one) == len(other) == 1 and not (written_name(one[0]) or written_name(other[0])):
        is_call = start > 0 and written_name(left[start - 1]) is not None
        if is_call and ranges.operator_of(left[start - 1]) in ("P", "Pr") and not any(map(_relates, (*one, *other))):
            return None  # events are not added as numbers are
        return _narrowed(one[0], other[0]) if is_call or _reaches(*one, *other) else (one[0], other[0])
    start = next(k for k in range(start, -1, -1) if k == 0 or _is_closed(left[k - 1]))
    after = left[len(left) - end :]
    is_open = _reaches(*left[start : len(left) - end], *right[start : len(right) - end]) or _takes_more(*one, *other)
    end *= not (is_open or (after and bracket_of(after[0])))
    if not (start or end) or any(is_symbol(x, "/", r"\ldots") for x in (*left, *right)):
        return None
    runs = [side[start : len(side) - end] for side in (left, right)]
    one, other = (tuple(x for k, x in enumerate(run) if 0 < k < len(run) - 1 or not _is_times(x)) for run in runs)
    return (Product(one), Product(other)) if one and other else None


def _relates(node: Node) -> bool:
    return any(isinstance(part, Comparison) for part in walk(node))


def _is_times(item: Node) -> bool:
    return is_symbol(item, *spellings.TIMES)


def _is_closed(item: Node) -> bool:
    """Whether it takes either all that follows it, or none."""
    is_value = isinstance(item, Bracket | Command) and not (written_name(item) or _is_operator(item))
    return is_value or _is_times(item) or ranges.operator_of(item) in _REACHING


def _takes_more(*items: Node) -> bool:
    return any(ranges.operator_of(x) in (*spellings.FUNCTION_WORDS, "E") for x in items)
