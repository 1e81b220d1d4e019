"""Showing that a formula is real, finite and continuous in a variable wherever the conditions hold."""

import sympy
from sympy import Expr

from symbolic.exact.scalar.scope import Scope

_SMOOTH: tuple[type, ...] = (
    sympy.Add,
    sympy.Mul,
    sympy.exp,
    sympy.sin,
    sympy.cos,
    sympy.atan,
    sympy.erf,
    sympy.erfc,
    sympy.erfi,
)
_SMOOTH += (sympy.sinh, sympy.cosh, sympy.tanh, sympy.asinh, sympy.Si)
_SMOOTH_WHERE_POSITIVE = (sympy.log, sympy.gamma, sympy.loggamma, sympy.lowergamma, sympy.uppergamma, sympy.beta)


def is_smooth(scope: Scope, e: Expr, x: Expr) -> bool:
    """Infinitely differentiable in x. Unlike elsewhere, a zero of a denominator is not excused."""
    if not e.has(x) or e == x:
        return True
    if not all(isinstance(argument, Expr) and is_smooth(scope, argument, x) for argument in e.args):
        return False
    if isinstance(e, _SMOOTH):
        return True
    if e.is_Pow:
        if e.exp.has(x) or not scope.is_integer(e.exp):
            return scope.is_positive(e.base)
        return scope.is_nonnegative(e.exp) or scope.is_nonzero(e.base)
    if isinstance(e, _SMOOTH_WHERE_POSITIVE):
        return all(map(scope.is_positive, e.args))
    if isinstance(e, sympy.polygamma):
        return bool(e.args[0].is_Integer) and scope.is_positive(e.args[1])
    if isinstance(e, sympy.factorial):
        return scope.is_positive(e.args[0] + 1)
    if isinstance(e, sympy.asin | sympy.acos | sympy.atanh):
        return scope.is_positive(1 - e.args[0] ** 2)
    if isinstance(e, sympy.tan):
        return scope.is_nonzero(sympy.cos(e.args[0]))
    return isinstance(e, sympy.Abs | sympy.Ei) and scope.is_nonzero(e.args[0])


def constants_are_finite(scope: Scope, e: Expr, x: Expr, excused: Expr) -> bool:
    """No part free of x divides by something that may be zero, unless `excused` already divides by it."""
    theirs = [scope.factored(each.base) for each in excused.atoms(sympy.Pow) if each.exp.is_negative]
    if theirs:
        scope = scope.assuming(*(sympy.Ne(each, 0) for each in theirs if not each.has(x)))
    for each in e.atoms(sympy.Pow, sympy.log):
        base = each.args[0]
        if base.has(x):
            continue
        if isinstance(each, sympy.log) or not scope.is_integer(each.exp):
            if not scope.is_positive(base) and not excused.has(each):
                return False
        elif not scope.is_nonnegative(each.exp) and not scope.is_nonzero(base):
            return False
    return True
