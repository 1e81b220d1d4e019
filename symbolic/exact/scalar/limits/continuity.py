"""Showing that a formula is real, finite and continuous in a variable wherever the conditions hold."""

import sympy
from sympy import Expr

from symbolic.exact.scalar.algebra.forms import UnknownError
from symbolic.exact.scalar.algebra.sign import Sign
from symbolic.exact.scalar.normal_form.scope import ScalarScope
from symbolic.exact.scalar.signs.conditions import having_sign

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


def is_smooth(scope: ScalarScope, e: Expr, x: Expr) -> bool:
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


class MayVanishError(Exception):
    """A formula divides by a quantity that the conditions allow to be zero, so that is a case of its own."""

    def __init__(self, quantity: Expr) -> None:
        self.quantity = quantity


def check_constants(scope: ScalarScope, e: Expr, x: Expr, excused: Expr) -> None:
    """Every part free of x must be real and finite wherever those of `excused` are."""
    theirs = [each.base for each in excused.atoms(sympy.Pow) if each.exp.is_negative and not each.base.has(x)]
    if theirs:
        scope = scope.assuming(*(having_sign(each, Sign.NONZERO) for each in sympy.ordered(theirs)))
    for each in sympy.ordered(e.atoms(sympy.Pow, sympy.log)):
        base = each.args[0]
        if base.has(x) or excused.has(each):
            continue
        if isinstance(each, sympy.log) or not scope.is_integer(each.exp):
            if not scope.is_positive(base):
                raise UnknownError
        elif not scope.is_nonnegative(each.exp) and not scope.is_nonzero(base):
            raise MayVanishError(base)
