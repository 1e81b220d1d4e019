"""The value of an exact result at numbers."""

from collections.abc import Callable, Mapping

import mpmath
import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.statistics import OverRows
from symbolic.deriving.algebra.tidying import is_finite
from symbolic.deriving.inputs.problem import Point
from symbolic.deriving.results import Value


def at_numbers(expr: Expr, numbers: Mapping[Symbol, Expr]) -> Expr:
    """SymPy leaves the derivatives of ζ undone, and cannot put a number into one."""
    slopes = {
        part: sympy.Float(mpmath.zeta(float(part.expr.args[0].xreplace(numbers)), 1, int(part.derivative_count)))
        for part in expr.atoms(sympy.Derivative)
    }
    return expr.xreplace({**numbers, **slopes})


def _exactly(value: float) -> Expr:
    """Wide floats, since exact powers and factorials of a large N would not fit in memory."""
    return sympy.Float(repr(float(value)), 60)


def value_at(expr: Expr, point: Point, of_part: Callable[[Expr], float | None]) -> Value:
    """`of_part` gives the value of a sum, an integral or a statistic. None where a name has no value."""
    if not is_finite(expr):
        return "undefined" if expr is S.NaN else "infinite"
    parts, walk = {}, sympy.preorder_traversal(expr)
    for part in walk:
        if isinstance(part, OverRows | sympy.Sum | sympy.Product | sympy.Integral):
            walk.skip()
            if (number := of_part(part)) is None:
                return None
            parts[part] = _exactly(number)
    expr = expr.xreplace(parts)
    if not all(symbol.name in point for symbol in expr.free_symbols):
        return None
    try:
        value = at_numbers(expr, {symbol: _exactly(point[symbol.name]) for symbol in expr.free_symbols}).evalf(30)
    except (ArithmeticError, ValueError):
        return "undefined"
    if value.is_Float or value.is_Rational:
        return float(value) if abs(value) < 1e308 else None
    return None if is_finite(value) else "undefined"


def is_positive_at(need: Expr, point: Point) -> bool | None:
    value = value_at(need, point, lambda _: None)
    return value > 1e-40 if isinstance(value, float) else None
