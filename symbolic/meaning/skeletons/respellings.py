"""Other ways to write a step, under which its parts have more in common."""

from collections.abc import Callable, Sequence

from symbolic.latex import spellings
from symbolic.latex.syntax import (
    Bracket,
    Command,
    Label,
    Node,
    Number,
    Product,
    Signed,
    Sum,
    Symbol,
    is_symbol,
    map_parts,
    parts,
    spell,
    ungrouped,
    walk,
)
from symbolic.meaning.elaboration.ranges import operator_of
from symbolic.meaning.names import written_name
from symbolic.meaning.notation import PROBABILITIES
from symbolic.meaning.skeletons.translator import AS_A_PART
from symbolic.records import replace

Pair = tuple[Node, Node]
_DOTS = Symbol(r"\ldots")
_STATES = "ijk"


def everywhere(node: Node, change: Callable[[Node], Node]) -> Node:
    return change(map_parts(node, lambda part: everywhere(part, change)))


def without_dots(left: Node, right: Node) -> Pair | None:
    """Only the terms, factors, rows and columns that are shown, where both sides leave some out."""
    if not all(_DOTS in walk(side) for side in (left, right)):
        return None
    shown = everywhere(left, _shown), everywhere(right, _shown)
    return shown if shown[0] != left and shown[1] != right else None


def _shown(node: Node) -> Node:
    match node:
        case Sum(terms) if kept := tuple(x for x in terms if x not in (_DOTS, Signed("+", _DOTS), Signed("-", _DOTS))):
            return Sum(kept)
        case Product(items) if _DOTS in items and not any(isinstance(x, Number) or _reaches(x) for x in items):
            beside = {k + step for k, item in enumerate(items) if item == _DOTS for step in (-1, 1)}
            signs = {k for k in beside if 0 <= k < len(items) and is_symbol(items[k], *spellings.TIMES)}
            return Product(tuple(x for k, x in enumerate(items) if x != _DOTS and k not in signs))
        case Bracket("", cells, ("&", *_)) if kept := tuple(x for x in cells if x != _DOTS):
            return Bracket("", kept, ("&",) * (len(kept) - 1)) if kept[1:] else kept[0]
        case Command(r"\matrix", rows):
            return replace(node, args=tuple(x for x in rows if x != _DOTS and set(parts(x)) != {_DOTS}))
    return node


def _reaches(item: Node) -> bool:
    return operator_of(item) in (*spellings.BIG_OPERATORS, "d")


def with_joint_laws(left: Node, right: Node) -> Pair | None:
    """With p(x, y) / p(y) for each p(x | y), and one order for what stands in the brackets."""
    laws = [pair for side in (left, right) for node in walk(side) for pair in _laws_in(node)]
    conditioned = {spell(head) for head, bracket in laws if "|" in bracket.separators}
    if not conditioned or any(_may_be_a_kernel(bracket) for head, bracket in laws if spell(head) in conditioned):
        return None

    def joined(node: Node) -> Node:
        items = list(parts(node))
        for head, bracket in (each for each in _laws_in(node) if spell(each[0]) in conditioned):
            at = next(k for k, item in enumerate(items) if item is bracket)
            items[at - 1 : at + 1] = [_ratio(head, bracket)]
        return Product(tuple(items)) if isinstance(node, Product) else node

    return everywhere(left, joined), everywhere(right, joined)


def _laws_in(node: Node) -> list[tuple[Node, Bracket]]:
    """A subscript may be a parameter. One that names the variables leaves the arguments only their values."""
    found = []
    for head, bracket in zip(node.items, node.items[1:], strict=False) if isinstance(node, Product) else ():
        name = written_name(head)
        is_law = name is not None and name.symbol.text in (*PROBABILITIES, "f") and not (name.above or name.primes)
        is_plain = name is not None and (name.below is None or is_symbol(name.below, *spellings.GREEK))
        if is_law and is_plain and isinstance(bracket, Bracket) and bracket.opener in "([" and bracket.items:
            marks = "".join(bracket.separators).replace(",", "")
            found += [(head, bracket)] * (marks in ("", "|", ";", "|;"))
    return found


def _may_be_a_kernel(bracket: Bracket) -> bool:
    """p(x′ | x) and p(j | i) are of two values of one variable, and so is any p with a bare number in it."""
    names = [name for item in bracket.items if (name := written_name(item))]
    letters = [(name.symbol.text, name.below, getattr(name.above, "items", None)) for name in names]
    are_states = any(name.symbol.text in _STATES for name in names)
    is_a_value = any(isinstance(item, Number | Sum | Signed) or item == Label(r"\cdot") for item in bracket.items)
    return is_a_value or are_states or len(set(letters)) < len(letters)


def _ratio(head: Node, bracket: Bracket) -> Node:
    marks = (*bracket.separators, "|", ";")
    end = min(marks.index(";") + 1, len(bracket.items))
    bar = min(marks.index("|") + 1, end)

    def joint(items: Sequence[Node]) -> Node:
        events = sorted({each for item in items for each in _intersected(item)}, key=spell)
        separators = (*[","] * (len(events) - 1), *bracket.separators[end - 1 :])
        return Command(AS_A_PART, (head, Bracket("(", (*events, *bracket.items[end:]), separators, ")")))

    whole, given = joint(bracket.items[:end]), bracket.items[bar:end]
    return Command(r"\frac", (whole, joint(given))) if given else whole


def _intersected(event: Node) -> Sequence[Node]:
    event = ungrouped(event)
    return parts(event) if isinstance(event, Command) and set(event.name.split()) == {r"\cap"} else (event,)
