"""The gamma function and its relatives, reduced to one representative of each family of shifts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import sympy
from sympy import Add, Expr, Mul, Rational, S, exp, factorial, gamma, log, lowergamma, polygamma

from symbolic.exact.scalar.algebra.factoring import expanded
from symbolic.exact.scalar.algebra.forms import NoNormalFormError

if TYPE_CHECKING:
    from symbolic.exact.scalar.normal_form.scope import ScalarScope

MAX_FACTORIAL = 5000
MAX_WRITTEN_OUT = 40


def _offset(scope: ScalarScope, z: Expr) -> int:
    """The whole part of the constant term."""
    return int(expanded(scope, scope.form(z)).get((), 0) // 1)


def _steps_above_representative(scope: ScalarScope, z: Expr) -> int:
    """The representative is the first shift known to be positive, so that shifting brings in no pole."""
    offset = _offset(scope, z)
    return offset - next((lift for lift in range(3) if scope.is_positive(z - offset + lift)), 1)


def is_pole(scope: ScalarScope, z: Expr) -> bool:
    return scope.is_integer(z) and scope.is_nonnegative(-z)


def _gamma(scope: ScalarScope, z: Expr) -> Expr | None:
    if is_pole(scope, z) or (z.is_Rational and abs(z) > MAX_FACTORIAL):
        raise NoNormalFormError("a pole of gamma, or too large a factorial")
    if z.is_Rational and z.q <= 2:
        return gamma(z)
    steps = _steps_above_representative(scope, z)
    if abs(steps) > MAX_WRITTEN_OUT:
        return None
    if steps > 0:
        return gamma(z - steps) * Mul(*(z - j for j in range(1, steps + 1)))
    return gamma(z - steps) / Mul(*(z + j for j in range(-steps))) if steps else None


def _polygamma(scope: ScalarScope, order: Expr, z: Expr) -> Expr | None:
    if not order.is_Integer or not 0 <= order <= MAX_WRITTEN_OUT:
        return None
    steps = _steps_above_representative(scope, z)
    if not steps or abs(steps) > MAX_WRITTEN_OUT:
        return None
    passed = Add(*((z - steps + j) ** (-order - 1) for j in range(min(steps, 0), max(steps, 0))))
    return polygamma(order, z - steps) + sympy.sign(steps) * (-1) ** order * factorial(order) * passed


def _harmonic(_: ScalarScope, n: Expr, power: Expr = S.One) -> Expr | None:
    if not power.is_Integer or not 1 <= power <= MAX_WRITTEN_OUT:
        return None
    return (-1) ** (power - 1) * (polygamma(power - 1, n + 1) - polygamma(power - 1, 1)) / factorial(power - 1)


def _call(z: Expr) -> Expr:
    """Unevaluated, so that the size of a factorial is checked before it is computed."""
    return gamma(z, evaluate=False)


def _binomial(scope: ScalarScope, n: Expr, k: Expr) -> Expr:
    if k.is_Integer and k <= MAX_WRITTEN_OUT:
        return Mul(*(n - j for j in range(k))) / factorial(k) if k >= 0 else S.Zero
    if scope.is_integer(k):
        if scope.is_positive(-k):
            return S.Zero
        if scope.is_positive(-n):
            return S.NegativeOne**k * _call(k - n) / (_call(-n) * _call(k + 1))
    if scope.is_integer(n - k) and scope.is_positive(k - n) and scope.is_nonnegative(n):
        return S.Zero
    return _call(n + 1) / (_call(k + 1) * _call(n - k + 1))


def _rising(scope: ScalarScope, x: Expr, k: Expr) -> Expr | None:
    if k.is_Integer and 0 <= k <= MAX_WRITTEN_OUT:
        return Mul(*(x + j for j in range(k)))
    if scope.is_positive(x + k):
        return _call(x + k) / _call(x)
    if scope.is_integer(k) and scope.is_positive(1 - x):
        return S.NegativeOne**k * _call(1 - x) / _call(1 - x - k)
    return None


def _double_factorial(scope: ScalarScope, n: Expr) -> Expr | None:
    if scope.is_integer(n / 2):
        return 2 ** (n / 2) * _call(n / 2 + 1)
    return 2 ** ((n + 1) / 2) * _call(n / 2 + 1) / sympy.sqrt(S.Pi) if scope.is_integer((n + 1) / 2) else None


def _lower_gamma(scope: ScalarScope, s: Expr, x: Expr) -> Expr | None:
    if x is S.Infinity or not scope.is_positive(s):
        return None
    if s == 1:
        return 1 - exp(-x)
    if s == Rational(1, 2):
        return sympy.sqrt(S.Pi) * sympy.erf(sympy.sqrt(x))
    steps = _steps_above_representative(scope, s)
    if 0 < steps <= MAX_WRITTEN_OUT:
        return (s - 1) * lowergamma(s - 1, x, evaluate=False) - x ** (s - 1) * exp(-x)
    if -MAX_WRITTEN_OUT <= steps < 0:
        return (lowergamma(s + 1, x, evaluate=False) + x**s * exp(-x)) / s
    return None


def _incomplete_beta(scope: ScalarScope, a: Expr, b: Expr, start: Expr, x: Expr) -> Expr | None:
    if not (scope.is_positive(a) and scope.is_positive(b)):
        return None
    if start != 0:
        return sympy.betainc(a, b, 0, x) - sympy.betainc(a, b, 0, start)
    if x in (0, 1):
        return x * _call(a) * _call(b) / _call(a + b)
    if not (scope.is_nonnegative(x) and scope.is_nonnegative(1 - x)):
        return None
    if b == 1:
        return x**a / a
    if a == 1:
        return (1 - (1 - x) ** b) / b
    if a == b == Rational(1, 2):
        return 2 * sympy.asin(sympy.sqrt(x))
    if 0 < _steps_above_representative(scope, a) <= MAX_WRITTEN_OUT // 4:
        return ((a - 1) * sympy.betainc(a - 1, b, 0, x) - x ** (a - 1) * (1 - x) ** b) / (a + b - 1)
    if 0 < _steps_above_representative(scope, b) <= MAX_WRITTEN_OUT // 4:
        return ((b - 1) * sympy.betainc(a, b - 1, 0, x) + x**a * (1 - x) ** (b - 1)) / (a + b - 1)
    if scope.normal(1 - x).sort_key() < x.sort_key():
        return sympy.beta(a, b) - sympy.betainc(b, a, 0, 1 - x)
    return None


RULES: dict[object, Callable[..., Expr | None]] = {
    gamma: _gamma,
    factorial: lambda _, n: _call(n + 1),
    sympy.factorial2: _double_factorial,
    sympy.binomial: _binomial,
    sympy.beta: lambda _, a, b: _call(a) * _call(b) / _call(a + b),
    sympy.RisingFactorial: _rising,
    sympy.FallingFactorial: lambda scope, x, k: _rising(scope, x - k + 1, k),
    sympy.loggamma: lambda scope, z: log(_call(z), evaluate=False) if scope.is_positive(z) else None,
    polygamma: _polygamma,
    sympy.digamma: lambda _, z: polygamma(0, z),
    sympy.trigamma: lambda _, z: polygamma(1, z),
    sympy.harmonic: _harmonic,
    lowergamma: _lower_gamma,
    sympy.uppergamma: lambda scope, s, x: _call(s) - lowergamma(s, x) if scope.is_positive(s) else None,
    sympy.betainc: _incomplete_beta,
    sympy.betainc_regularized: lambda _, a, b, start, x: sympy.betainc(a, b, start, x) / sympy.beta(a, b),
}
