"""Named functions in normal form. Each rule gives an equal expression, or None when the call is already an atom."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, Piecewise, S, cos, erf, exp, log, sin, sqrt

from symbolic.exact.scalar.algebra import gammas
from symbolic.exact.scalar.algebra.factoring import expanded, leading_coefficient
from symbolic.exact.scalar.algebra.forms import Form
from symbolic.exact.scalar.algebra.sign import Sign
from symbolic.exact.scalar.signs.conditions import decide

if TYPE_CHECKING:
    from symbolic.exact.scalar.normal_form.scope import ScalarScope

Rule = Callable[..., Expr | None]


def convert(scope: ScalarScope, e: Expr) -> Form:
    if isinstance(e, Piecewise):
        chosen = _live_branches(scope, e)
        return scope.opaque(chosen) if isinstance(chosen, Piecewise) and chosen == e else scope.form(chosen)
    if isinstance(e, sympy.UnevaluatedExpr):
        return scope.form(e.args[0])
    is_call = isinstance(e, sympy.Function | sympy.Max | sympy.Min) and all(isinstance(a, Expr) for a in e.args)
    if not is_call:
        return scope.opaque(e)
    arguments = [a if a in (S.Infinity, S.NegativeInfinity) else scope.normal(a) for a in e.args]
    rewritten = RULES[e.func](scope, *arguments) if e.func in RULES else None
    if rewritten is not None:
        return scope.form(S.One * rewritten)
    if tuple(arguments) == e.args:
        return scope.opaque(e)
    rebuilt = e.func(*arguments)
    return scope.opaque(rebuilt) if rebuilt.func == e.func else scope.form(rebuilt)


def _live_branches(scope: ScalarScope, e: Piecewise) -> Expr:
    branches = []
    for value, condition in e.args:
        holds = decide(scope, condition)
        if holds is not False:
            branches.append((value, S.true if holds else condition))
        if holds:
            break
    if not branches:
        return S.NaN
    if branches[0][1] is S.true:
        return branches[0][0]
    return e if branches == [tuple(branch) for branch in e.args] else Piecewise(*branches, evaluate=False)


def _leads_negative(scope: ScalarScope, u: Expr) -> bool:
    return leading_coefficient(expanded(scope, scope.form(u))) < 0


def _sign(scope: ScalarScope, u: Expr) -> Expr | None:
    known = {Sign.POSITIVE: S.One, Sign.ZERO: S.Zero, Sign.NEGATIVE: S.NegativeOne}.get(scope.sign(u))
    return known if known is not None else _odd(sympy.sign)(scope, u)


def _odd(function: Callable[..., Expr]) -> Rule:
    return lambda scope, u: -function(scope.normal(-u), evaluate=False) if _leads_negative(scope, u) else None


def _extreme(function: Callable[..., Expr], side: int) -> Rule:
    def drop_beaten(scope: ScalarScope, *values: Expr) -> Expr | None:
        for index, value in enumerate(values):
            others = values[:index] + values[index + 1 :]
            if any(scope.is_nonnegative(side * (other - value)) for other in others):
                return function(*others)
        return None

    return drop_beaten


def _floor(scope: ScalarScope, u: Expr) -> Expr | None:
    whole = sympy.Add(*(term for term in sympy.Add.make_args(u) if scope.is_integer(term)))
    if scope.is_integer(u):
        return u
    if whole != 0:
        return whole + sympy.floor(u - whole)
    return S.Zero if scope.is_nonnegative(u) and scope.is_positive(1 - u) else None


def _wave(function: Callable[..., Expr]) -> Rule:
    def reduce_angle(scope: ScalarScope, u: Expr) -> Expr | None:
        turns = sympy.Add(*(t for t in sympy.Add.make_args(u) if t.has(S.Pi) and scope.is_integer(t / S.Pi)))
        if turns != 0:
            return S.NegativeOne ** (turns / S.Pi) * function(u - turns)
        if _leads_negative(scope, u):
            return function(scope.normal(-u), evaluate=False) * (-1 if function is sin else 1)
        return None

    return reduce_angle


def _inverse(function: Callable[..., Expr], undone: Callable[..., Expr]) -> Rule:
    """The inverse gives back an angle of its argument, turned into the principal range."""

    def principal_angle(scope: ScalarScope, u: Expr) -> Expr | None:
        for angle in dict.fromkeys(wave.args[0] for wave in sympy.ordered(u.atoms(sin, cos))):
            for candidate in (side * (angle + turn * S.Pi / 2) for turn in (0, -1, 1, -2, 2) for side in (1, -1)):
                if scope.vanishes(u - undone(candidate)) and scope.is_nonnegative(S.Pi**2 / 4 - candidate**2):
                    return candidate
        return _odd(function)(scope, u)

    return principal_angle


def _bessel_k(scope: ScalarScope, order: Expr, z: Expr) -> Expr | None:
    if not (order.is_Rational and order.q == 2 and abs(order) < 30 and scope.is_positive(z)):
        return sympy.besselk(-order, z, evaluate=False) if order.is_Rational and order < 0 else None
    n, f = int(abs(order)), sympy.factorial
    return sqrt(S.Pi / (2 * z)) * exp(-z) * sum(f(n + j) / (f(j) * f(n - j) * (2 * z) ** j) for j in range(n + 1))


RULES: dict[object, Rule] = {
    sympy.sign: _sign,
    sympy.Max: _extreme(sympy.Max, 1),
    sympy.Min: _extreme(sympy.Min, -1),
    sympy.floor: _floor,
    sympy.ceiling: lambda _, u: -sympy.floor(-u, evaluate=False),
    sympy.Heaviside: lambda _, u, at_zero=S.Half: Piecewise((0, u < 0), (1, u > 0), (at_zero, True)),
    sympy.KroneckerDelta: lambda _, i, j: Piecewise((1, sympy.Eq(i, j)), (0, True)),
    sin: _wave(sin),
    cos: _wave(cos),
    sympy.tan: lambda _, u: sin(u) / cos(u),
    sympy.cot: lambda _, u: cos(u) / sin(u),
    sympy.sec: lambda _, u: 1 / cos(u),
    sympy.csc: lambda _, u: 1 / sin(u),
    sympy.atan: _inverse(sympy.atan, sympy.tan),
    sympy.asin: _inverse(sympy.asin, sin),
    sympy.acos: lambda _, u: S.Pi / 2 - sympy.asin(u),
    sympy.sinh: lambda _, u: (exp(u) - exp(-u)) / 2,
    sympy.cosh: lambda _, u: (exp(u) + exp(-u)) / 2,
    sympy.tanh: lambda _, u: (exp(2 * u) - 1) / (exp(2 * u) + 1),
    sympy.coth: lambda _, u: (exp(2 * u) + 1) / (exp(2 * u) - 1),
    sympy.sech: lambda _, u: 2 / (exp(u) + exp(-u)),
    sympy.csch: lambda _, u: 2 / (exp(u) - exp(-u)),
    sympy.asinh: lambda _, u: log(u + sqrt(u**2 + 1)),
    sympy.acosh: lambda scope, u: log(u + sqrt(u**2 - 1)) if scope.is_nonnegative(u - 1) else None,
    sympy.atanh: lambda _, u: (log(1 + u) - log(1 - u)) / 2,
    erf: _odd(erf),
    sympy.erfc: lambda _, u: 1 - erf(u),
    sympy.besselk: _bessel_k,
    **gammas.RULES,
}
