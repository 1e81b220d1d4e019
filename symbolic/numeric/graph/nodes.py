"""Terms as a shared graph: equal subterms are one node, and rational constants are folded exactly."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import auto
from fractions import Fraction
from functools import lru_cache

from symbolic.terms import MOMENTS, Apply, Bind, Binder, Call, Num, Op, Term, Var
from symbolic.terms.sharing import QuickEnum

LARGEST_FOLDED_BITS = 20_000
SAMPLE_SIZES = (24, 12, 8, 6, 4)


class NodeKind(QuickEnum):
    """What a node can be, beside an `Op` or a `Binder`. A node that binds has the arguments (body, *limits)."""

    NUMBER = auto()
    VARIABLE = auto()
    ENTRY = auto()  # (*indices) of the sequence `name`
    CALL = auto()
    PICK = auto()  # (position, *choices), counted from 0 and round again
    WEIGHTED = auto()  # (value, density): their product, and 0 wherever the density is
    LET = auto()  # binds; (body, value)
    MEAN = auto()  # binds in the first two of (body, density, lower, upper)
    DISCRETE_MEAN = auto()
    QUANTILE = auto()  # binds in the first of (density, lower, upper, log-odds)
    DISCRETE_QUANTILE = auto()
    IN_LARGE_SAMPLES = auto()  # the limit of a sequence, from its terms at `SAMPLE_SIZES`


Head = NodeKind | Op | Binder
MEANS = (NodeKind.MEAN, NodeKind.DISCRETE_MEAN)
LIMITS = (Binder.LIMIT, Binder.LIMIT_FROM_ABOVE, Binder.LIMIT_FROM_BELOW)
OVER_INTEGERS = {Binder.SUM: Op.ADD, Binder.PRODUCT: Op.MUL, Binder.MAXIMUM: Op.MAX, Binder.MINIMUM: Op.MIN}

# A node keeps the heads that occur in it as the bits of an integer.
_BITS = {head: 1 << position for position, head in enumerate([*NodeKind, *Op, *Binder])}


def mask(*heads: Head) -> int:
    return sum(_BITS[head] for head in heads)


JUMPS = mask(Op.IF, Op.SIGN, Op.FLOOR, Op.CEILING)
KINKS = JUMPS | mask(Op.ABS, Op.MAX, Op.MIN, Binder.MAXIMUM, Binder.MINIMUM)
QUADRATURE = mask(Binder.INTEGRAL, *MEANS, *MOMENTS)


class Node:
    """`free` names the variables and sequences that the value depends on; `counted`, those that choose entries."""

    __slots__ = ("args", "bit", "counted", "free", "head", "heads", "name", "operations", "scope", "value")

    def __init__(self, head: Head, args: tuple[Node, ...], name: str, value: Fraction) -> None:
        self.head, self.args, self.name, self.value = head, args, name, value
        self.bit = self.heads = _BITS[head]
        self.operations = max(len(args) - 1, 1)
        is_leaf = head is NodeKind.VARIABLE or head is NodeKind.ENTRY
        self.scope = 0 if is_leaf or not name or head is NodeKind.CALL else 2 if head in MEANS else 1
        free, counted = {name} if is_leaf else set(), set[str]()
        for position, arg in enumerate(args):
            bound = position < self.scope
            self.heads |= arg.heads
            free |= arg.free - {name} if bound else arg.free
            if head is NodeKind.ENTRY or (self.scope and not bound and name in args[0].counted):
                counted |= arg.free
            elif arg.counted:
                counted |= arg.counted - {name} if bound else arg.counted
        self.free: frozenset[str] = frozenset(free)
        self.counted: frozenset[str] = frozenset(counted)

    def __repr__(self) -> str:
        if self.head is NodeKind.NUMBER or self.head is NodeKind.VARIABLE:
            return self.name or str(self.value)
        return f"{self.head.name}{self.name and f'[{self.name}]'}{self.args}"


_NOUGHT = Fraction(0)


@lru_cache(maxsize=1 << 15)
def _shared(head: Head, args: tuple[Node, ...], name: str) -> Node:
    return Node(head, args, name, _NOUGHT)


@lru_cache(maxsize=1 << 12)
def _number(top: int, bottom: int) -> Node:
    return Node(NodeKind.NUMBER, (), "", Fraction(top, bottom))


def number(value: Fraction | int) -> Node:
    return _number(value.numerator, value.denominator)


def variable(name: str) -> Node:
    return _shared(NodeKind.VARIABLE, (), name)


def _power(base: Fraction, exponent: Fraction) -> Fraction | None:
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    if exponent.denominator > 1 or (base == 0 and exponent < 0) or bits * abs(exponent) > LARGEST_FOLDED_BITS:
        return None
    return base**exponent.numerator


RATIONAL: dict[Head, Callable[..., Fraction | int | None]] = {
    Op.ADD: lambda *terms: sum(terms),
    Op.MUL: lambda *factors: math.prod(factors),
    Op.NEG: lambda x: -x,
    Op.DIV: lambda x, y: x / y if y else None,
    Op.POW: _power,
    Op.ABS: abs,
    Op.FLOOR: math.floor,
    Op.CEILING: math.ceil,
    Op.MAX: lambda *values: max(values, default=None),
    Op.MIN: lambda *values: min(values, default=None),
    Op.EQUAL: lambda x, y: x == y,
    Op.UNEQUAL: lambda x, y: x != y,
    Op.LESS: lambda x, y: x < y,
    Op.LESS_EQUAL: lambda x, y: x <= y,
    Op.IS_INTEGER: lambda x: x.denominator == 1,
    Op.AND: lambda *truths: all(truths),
    Op.OR: lambda *truths: any(truths),
}


_NUMBER, _CONNECTIVES = NodeKind.NUMBER, frozenset((Op.AND, Op.OR))
_FOLDS_ALONE = _CONNECTIVES | {Op.ADD, Op.MUL, Op.MAX, Op.MIN}


def make(head: Head, *args: Node, name: str = "") -> Node:
    if len(args) > (head in _FOLDS_ALONE) and args[0].head is not _NUMBER and head not in _CONNECTIVES:
        return _shared(head, args, name)
    if args and args[0].head is NodeKind.NUMBER:
        if head is Op.IF:
            return args[1] if args[0].value else args[2]
        if head is NodeKind.PICK:
            return args[1 + int(args[0].value) % (len(args) - 1)]
    if all(arg.head is NodeKind.NUMBER for arg in args) and head in RATIONAL:
        folded = RATIONAL[head](*(arg.value for arg in args))
        if folded is not None:
            return number(folded)
    if head is Op.AND or head is Op.OR:
        decisive = head is Op.OR
        if any(arg.head is NodeKind.NUMBER and bool(arg.value) is decisive for arg in args):
            return number(decisive)
        args = tuple(arg for arg in args if arg.head is not NodeKind.NUMBER)
    if len(args) == 1 and head in _FOLDS_ALONE:
        return args[0]
    return _shared(head, args, name)


def minus(left: Node, right: Node) -> Node:
    return make(Op.ADD, left, make(Op.NEG, right))


def family(name: str, arity: int) -> str:
    """The name that stands in `Node.free` for a whole sequence."""
    return f"{name}@{'.' * arity}" if arity else name


def from_term(term: Term, seen: dict[int, Node] | None = None) -> Node:
    seen = {} if seen is None else seen
    if id(term) not in seen:
        seen[id(term)] = _convert(term, lambda parts: [from_term(part, seen) for part in parts])
    return seen[id(term)]


def _convert(term: Term, convert: Callable[[Sequence[Term]], list[Node]]) -> Node:
    if isinstance(term, Num):
        return number(term.value)
    if isinstance(term, Var):
        name = family(term.name, len(term.indices))
        return make(NodeKind.ENTRY, *convert(term.indices), name=name) if term.indices else variable(name)
    if isinstance(term, Apply):
        return make(term.op, *convert(term.args))
    if isinstance(term, Call):
        return make(NodeKind.CALL, *convert(term.args), name=term.name)
    if not isinstance(term, Bind):
        raise TypeError("an open law belongs to a claim with a `joint`")
    return make(term.binder, *convert((term.body, *term.limits)), name=term.variable.name)


def walk(*roots: Node) -> Iterator[Node]:
    """Each node once, in the order of writing."""
    seen, pending = set(), list(reversed(roots))
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            pending.extend(reversed(node.args))


def with_numbers(root: Node, values: Mapping[str, Fraction]) -> Node:
    """Put numbers for free variables, and fold what can be folded."""
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if node.free.isdisjoint(values):
            return node
        if node.head is NodeKind.VARIABLE:
            return number(values[node.name])
        if node not in done:
            inside = node.args[: node.scope] if node.name in values else ()
            others = {name: value for name, value in values.items() if name != node.name} if inside else {}
            args = [*(with_numbers(arg, others) for arg in inside), *map(visit, node.args[len(inside) :])]
            done[node] = make(node.head, *args, name=node.name)
        return done[node]

    return visit(root)


_LINEAR_IN_BODY = mask(Binder.SUM, Binder.INTEGRAL, Binder.DERIVATIVE, NodeKind.LET, Op.DIV, NodeKind.WEIGHTED, *MEANS)


def degree(node: Node, name: str) -> float:
    """A bound on the degree as a polynomial in one variable; infinite for anything else."""
    return _degree(node, frozenset((name,)), False)


def total_degree(node: Node, names: frozenset[str]) -> float:
    """The same in several variables together, where a choice by one of them counts as linear in it."""
    return _degree(node, names, True)


@lru_cache(maxsize=1 << 15)
def _degree(node: Node, names: frozenset[str], with_choices: bool) -> float:
    if node.free.isdisjoint(names):
        return 0
    head, args = node.head, node.args
    if head is NodeKind.VARIABLE:
        return 1
    inner = names - {node.name}  # a binder's limits lie outside it
    degrees = [_degree(arg, inner if k < node.scope else names, with_choices) for k, arg in enumerate(args)]
    if head is Op.ADD or head is Op.NEG:
        return max(degrees)
    if head is Op.MUL:
        return sum(degrees)
    if (
        head is Op.POW
        and args[1].head is NodeKind.NUMBER
        and args[1].value.denominator == 1
        and 0 < args[1].value < 1e6
    ):
        return degrees[0] * int(args[1].value)
    if head is NodeKind.PICK and with_choices:
        return len(args[0].free & names) + max(degrees[1:])
    if (head is Op.IF or head is NodeKind.PICK) and not degrees[0]:
        return max(degrees)
    return degrees[0] if node.bit & _LINEAR_IN_BODY and not any(degrees[1:]) else math.inf
