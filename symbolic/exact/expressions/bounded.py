"""Builds SymPy expressions, and refuses those that would take too long to write out or that have no value."""

from collections.abc import Sequence
from math import comb
from typing import Any

import sympy
from sympy import Expr, S

from symbolic.exact.expressions.nodes import Unsupported

MOST_TERMS = 20_000  # in an expanded polynomial
MOST_UNROLLED = 120  # terms of a sum or product with numeric limits that are written out
MOST_BITS = 200_000
LARGEST_ARGUMENT = 5_000  # of a factorial or one of its kin, and the largest power of a compound base
_GROWING = (sympy.factorial, sympy.gamma, sympy.binomial, sympy.polygamma, sympy.zeta, sympy.lowergamma)


def build(function: Any, args: Sequence[Expr]) -> Expr:
    if function is sympy.Pow:
        _check_power(*args)
    elif function in _GROWING and any(arg.is_Rational and abs(arg) > LARGEST_ARGUMENT for arg in args):
        raise Unsupported("a factorial is too large")
    value = function(*args)
    if value is S.NaN or value is S.ComplexInfinity or isinstance(value, sympy.AccumBounds):
        raise Unsupported("a part has no value")
    return value


def _check_power(base: Expr, exponent: Expr) -> None:
    size = abs(exponent.as_coeff_Add()[0])
    if not size.is_Rational or size <= 2 or base in (S.Zero, S.One, S.NegativeOne):
        return
    if base.is_Rational:
        too_large = size * max(base.p.bit_length(), base.q.bit_length()) > MOST_BITS
    else:
        terms = len(sympy.Add.make_args(base))
        too_large = size > LARGEST_ARGUMENT or comb(int(size) + terms - 1, terms - 1) > MOST_TERMS
    if too_large:
        raise Unsupported("a power is too large")


def defined(expr: Expr) -> bool:
    return not expr.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit)
