"""The SymPy nodes that the engine adds. They rewrite nothing: `normal_form.py` gives them their meaning.

A node holds its whole body, so it is a function of every free index in it. A bound variable is *closed* (named
`#h` by the height of its binder) inside a node, and *open* (named `@k` by a scope) while its body is worked on.
The two families never meet, so substitution cannot capture.
"""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

import sympy
from sympy import Expr, S, Symbol
from sympy.core.function import AppliedUndef


class Unsupported(Exception):
    """The engine cannot go on soundly, or not at a sensible size. It never means that a claim is false."""


class ExactNode(Expr):  # type: ignore[misc]
    is_commutative = True
    is_real = True
    is_number = False

    def _sympystr(self, printer: Any) -> str:
        """SymPy's printer would otherwise take a node for its own class of the same name."""
        return f"{type(self).__name__}({', '.join(map(printer._print, self.args))})"


class Bound(ExactNode):
    """(variable, body, *limits)."""

    @property
    def variable(self) -> Symbol:
        return self.args[0]

    @property
    def body(self) -> Expr:
        return self.args[1]

    @property
    def limits(self) -> tuple[Expr, ...]:
        return tuple(self.args[2:])

    def at(self, value: Expr) -> Expr:
        return self.body.xreplace({self.variable: value})

    def _xreplace(self, rule: dict[Expr, Expr]) -> tuple[Expr, bool]:
        if self in rule:
            return rule[self], True
        inside = {old: new for old, new in rule.items() if self.variable not in mentions(old)}
        args = (self.variable, self.body.xreplace(inside), *(limit.xreplace(rule) for limit in self.limits))
        return (self, False) if args == self.args else (self.func(*args), True)


class SumNode(Bound):
    """0 when the upper limit is below the lower one."""


class ProductNode(Bound):
    pass


class Maximum(Bound):
    pass


class Minimum(Bound):
    pass


class Integral(Bound):
    pass


class Derivative(Bound):
    """The limits are (point,)."""


class Limit(Bound):
    """The limits are (point, side), with side 1 from above, -1 from below and 0 from both."""


class Expectation(ExactNode):
    """(body, *conditioning variables). In normal form the body's random variables are sealed: see `Models`."""

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def given(self) -> tuple[Expr, ...]:
        return tuple(self.args[1:])


class Indicator(ExactNode):
    """1 where the condition on its argument holds, and 0 elsewhere."""

    def _eval_power(self, exponent: Expr) -> Expr | None:
        return self if exponent.is_positive else None


class Above(Indicator):
    """The argument is positive."""


class Vanishes(Indicator):
    """The argument is zero."""


class If(ExactNode):
    """(condition as a polynomial in indicators, then, otherwise)."""


class Written(ExactNode):
    """(value, serial number): keeps SymPy from cancelling a value that has not yet been shown to be finite."""


UNDEFINED = Symbol("<undefined>", real=True)


@cache
def sequence(name: str, *signs: str) -> Any:
    """The function whose values are the entries of a sequence. `signs` are SymPy assumptions that all entries meet."""
    return sympy.Function(name + "[]", real=True, **dict.fromkeys(signs, True))


@cache
def open_function(name: str, partials: tuple[int, ...] = ()) -> Any:
    """A function that the text leaves open, differentiated in the arguments at the positions `partials`."""
    return sympy.Function(f"{name}'{','.join(map(str, partials))}()", real=True)


def _name_and_partials(call: Expr) -> tuple[str, tuple[int, ...]]:
    name, _, positions = call.func.__name__.removesuffix("()").rpartition("'")
    return name, tuple(int(position) for position in positions.split(",") if position)


def partial(call: Expr, position: int) -> Expr:
    name, earlier = _name_and_partials(call)
    return open_function(name, tuple(sorted((*earlier, position))))(*call.args)


def antiderivative(call: Expr) -> Expr | None:
    """For a derivative of an open function of one argument."""
    name, partials = _name_and_partials(call)
    return open_function(name, partials[1:])(*call.args) if partials else None


def is_entry(expr: Expr) -> bool:
    return isinstance(expr, AppliedUndef) and expr.func.__name__.endswith("[]")


def is_call(expr: Expr) -> bool:
    return isinstance(expr, AppliedUndef) and expr.func.__name__.endswith("()")


@lru_cache(maxsize=1 << 15)
def mentions(expr: Expr) -> frozenset[Any]:
    """Every symbol in the expression, bound ones too, and the class of every function and node."""
    if not expr.args:
        return frozenset((expr,) if expr.is_Symbol else ())
    own = () if expr.is_Add or expr.is_Mul or expr.is_Pow else (expr.func,)
    return frozenset(own).union(*map(mentions, expr.args))


NODES = frozenset(
    (SumNode, ProductNode, Maximum, Minimum, Integral, Derivative, Limit, Expectation, Above, Vanishes, If, Written)
)


def has_node(expr: Expr) -> bool:
    return not NODES.isdisjoint(mentions(expr))


def has_call(expr: Expr) -> bool:
    return any(isinstance(part, type) and part.__name__.endswith("()") for part in mentions(expr))


def is_closed_name(part: Any) -> bool:
    return isinstance(part, Symbol) and part.name.startswith("#")


def find(expr: Expr, wanted: Callable[[Expr], bool], *, into_nodes: bool = True) -> list[Expr]:
    """The outermost wanted parts, each once, in the order of the expression's arguments."""

    def walk(part: Expr) -> Iterator[Expr]:
        if wanted(part):
            yield part
        elif into_nodes or not isinstance(part, ExactNode):
            for argument in part.args:
                yield from walk(argument)

    return list(dict.fromkeys(walk(expr)))


def outer_nodes(expr: Expr, kind: Any = ExactNode) -> list[Expr]:
    """The nodes of a kind that stand inside no other node."""
    return find(expr, lambda part: isinstance(part, kind), into_nodes=False) if has_node(expr) else []


def bind(kind: type[Bound], variable: Symbol, body: Expr, *limits: Expr | int) -> Bound:
    """The node with its variable closed, so that bodies that differ only in that variable's name give equal nodes."""
    height = 1 + max((int(part.name[1:]) for part in mentions(body) if is_closed_name(part)), default=0)
    closed = bound_symbol(f"#{height}", bool(variable.is_integer))
    return kind(closed, body.xreplace({variable: closed}), *map(S, limits))


@cache
def bound_symbol(name: str, integer: bool) -> Symbol:
    return Symbol(name, integer=True) if integer else Symbol(name, real=True)


def order(expr: Expr) -> Any:
    """A sort key that does not depend on hashing."""
    return sympy.default_sort_key(expr)


def is_infinite(expr: Expr) -> bool:
    """Whether an infinity stands in the expression, other than as the limit of a node."""
    return bool(find(expr, lambda part: part is S.Infinity or part is S.NegativeInfinity, into_nodes=False))
