"""Between the engine's nodes and SymPy's own sums, integrals and case distinctions."""

from typing import Any

import sympy
from sympy import Expr, S
from sympy.core.function import AppliedUndef

from symbolic.exact.expressions import nodes
from symbolic.exact.expressions.nodes import Above, Unsupported, Vanishes, is_infinite

_CONDITIONS: dict[type, Any] = {
    sympy.Eq: lambda a, b: Vanishes(a - b),
    sympy.Ne: lambda a, b: 1 - Vanishes(a - b),
    sympy.Gt: lambda a, b: Above(a - b),
    sympy.Lt: lambda a, b: Above(b - a),
    sympy.Ge: lambda a, b: 1 - Above(b - a),
    sympy.Le: lambda a, b: 1 - Above(a - b),
    sympy.And: sympy.Mul,
    sympy.Or: lambda *parts: 1 - sympy.Mul(*(1 - part for part in parts)),
    sympy.Not: lambda part: 1 - part,
}
_EXPORTS: dict[type, Any] = {
    nodes.Above: lambda value: sympy.Piecewise((S.One, value > 0), (S.Zero, True)),
    nodes.Vanishes: lambda value: sympy.Piecewise((S.One, sympy.Eq(value, 0)), (S.Zero, True)),
    nodes.If: lambda holds, then, otherwise: sympy.Piecewise((then, sympy.Eq(holds, 1)), (otherwise, True)),
}


class Extreme(sympy.Function):  # type: ignore[misc]
    """(body, index, lower, upper, 1 for the maximum or -1 for the minimum)."""


_RANGES: dict[type, Any] = {
    nodes.SumNode: sympy.Sum,
    nodes.ProductNode: sympy.Product,
    nodes.Integral: sympy.Integral,
    nodes.Maximum: lambda body, limits: Extreme(body, *limits, 1),
    nodes.Minimum: lambda body, limits: Extreme(body, *limits, -1),
}


def to_sympy(expr: Expr, *, converges: bool = False) -> Expr:
    """`converges` vouches for the integrals and series in it."""
    if not nodes.mentions(expr) or not expr.args:
        return expr
    args = [to_sympy(arg, converges=converges) for arg in expr.args]
    if nodes.is_entry(expr):
        return sympy.IndexedBase(sympy.Symbol(expr.func.__name__.removesuffix("[]")), real=True)[tuple(args)]
    if type(expr) in _RANGES:
        if not converges and (isinstance(expr, nodes.Integral) or any(map(is_infinite, expr.limits))):
            raise Unsupported("an integral or a series that is not known to converge")
        return _exported_range(_RANGES[type(expr)], *args)
    if isinstance(expr, nodes.ExactNode | AppliedUndef) and type(expr) not in _EXPORTS:
        raise Unsupported("no closed form")
    return _EXPORTS.get(type(expr), expr.func)(*args)


def _exported_range(kind: Any, index: Expr, body: Expr, lower: Expr, upper: Expr) -> Expr:
    taken = {symbol.name for symbol in body.atoms(sympy.Symbol) | upper.free_symbols | lower.free_symbols}
    letters = ("ijlr" if body.has(sympy.Indexed) else "kjlr") if index.is_integer else "uvws"
    name = sympy.Symbol(next((letter for letter in letters if letter not in taken), index.name), **index.assumptions0)
    return kind(body.xreplace({index: name}), (name, lower, upper))


def from_sympy(expr: Any) -> Expr:
    if expr in (S.true, S.false):
        return S.One if expr is S.true else S.Zero
    if type(expr) in _CONDITIONS:
        return _CONDITIONS[type(expr)](*map(from_sympy, expr.args))
    if not expr.has(sympy.Piecewise, sympy.Integral):
        return expr
    if isinstance(expr, sympy.Integral):
        ((variable, lower, upper),) = expr.limits
        return nodes.bind(nodes.Integral, variable, from_sympy(expr.function), lower, upper)
    if isinstance(expr, sympy.Piecewise):
        if expr.args[-1].cond is not S.true:
            raise Unsupported("a case is missing")
        value = from_sympy(expr.args[-1].expr)
        for then, condition in reversed(expr.args[:-1]):
            value = nodes.If(from_sympy(condition), from_sympy(then), value)
        return value
    return expr.func(*map(from_sympy, expr.args))
