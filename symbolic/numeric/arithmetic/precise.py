"""The slow arithmetic: mpmath numbers, for errors that float64 cannot see and to confirm those that it can."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import mpmath
import numpy as np

from symbolic.numeric.arithmetic.balls import Arithmetic, Array, Ball

LARGEST_ARGUMENT = 1e18  # beyond it mpmath would spend its time reducing the argument
LARGEST_PARAMETER = 1e4  # of a hypergeometric series


def _exp(mp: Any, x: Any) -> Any:
    if mp.isinf(x) or abs(x) < LARGEST_ARGUMENT:
        return mp.exp(x)
    return mp.exp(-LARGEST_ARGUMENT) if x < 0 else mp.nan


def _modest(function: Callable[..., Any], limit: float) -> Callable[..., Any]:
    return lambda mp, *args: function(mp, *args) if all(abs(arg) < limit for arg in args) else mp.nan


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "exp": _exp,
    "expm1": lambda mp, x: x * (1 + x) if x < 1 else _exp(mp, x),  # only ever of a radius, so a bound will do
    "log": lambda mp, x: mp.ln(x),
    "floor": lambda mp, x: mp.floor(x),
    "sin": _modest(lambda mp, x: mp.sin(x), LARGEST_ARGUMENT),
    "cos": _modest(lambda mp, x: mp.cos(x), LARGEST_ARGUMENT),
    "tanh": lambda mp, x: mp.tanh(x) if abs(x) < 1e6 else mp.sign(x),
    "arcsin": lambda mp, x: mp.asin(x),
    "arccos": lambda mp, x: mp.acos(x),
    "arctan": lambda mp, x: mp.atan(x),
    "erf": lambda mp, x: mp.erf(x) if abs(x) < 1e3 else mp.sign(x),
    "log_gamma": _modest(lambda mp, x: mp.loggamma(x).real, 1e300),
    "polygamma": lambda mp, order, x: mp.psi(int(mp.nint(order)), x) if order < 100 and x > -1e3 else mp.nan,
    "zeta": _modest(lambda mp, x: mp.zeta(x), LARGEST_PARAMETER),
    "erf_inverse": lambda mp, x: mp.erfinv(x) if abs(x) < 1 else mp.nan,
    "gamma_share": _modest(
        lambda mp, s, x: mp.gammainc(s, 0, x, regularized=True) if s > 0 and x >= 0 else mp.nan, LARGEST_ARGUMENT
    ),
    "beta_share": _modest(
        lambda mp, x, a, b: mp.betainc(a, b, 0, x, regularized=True) if min(a, b) > 0 <= x <= 1 else mp.nan,
        LARGEST_PARAMETER,
    ),
    "bessel_i_scaled": _modest(lambda mp, order, x: mp.besseli(order, x) * mp.exp(-abs(x)), LARGEST_PARAMETER),
}


@cache
def context(digits: int) -> Any:
    """A context of our own: the global one's precision is shared with every other user of mpmath."""
    mp = mpmath.mp.clone()
    mp.dps = digits
    return mp


@cache
def by_mpmath(function: str, digits: int) -> Callable[..., Array]:
    mp, compute = context(digits), FUNCTIONS[function]

    def real_or_nan(*args: Any) -> Any:
        if any(arg != arg for arg in args):
            return mp.nan
        try:
            value = compute(mp, *map(mp.mpf, args))
        except (ArithmeticError, ValueError, mpmath.libmp.NoConvergence):
            return mp.nan
        return value if isinstance(value, mp.mpf) else mp.nan

    return lambda *args: np.frompyfunc(real_or_nan, len(args), 1)(*args)


class Precise(Arithmetic):
    cost = 1200

    def __init__(self, digits: int = 60) -> None:
        super().__init__()
        self.digits, self.mp = digits, context(digits)
        self.eps, self.nan = 4 * self.mp.eps, self.mp.nan
        self._convert = np.frompyfunc(self.mp.mpf, 1, 1)

    def number(self, value: Fraction) -> Ball:
        mid = self.mp.mpf(value.numerator) / value.denominator
        is_exact = value.denominator == 1 and abs(value.numerator) < 2**53
        return Ball(mid, self.mp.zero if is_exact else abs(mid) * self.eps)

    def call(self, function: str, *args: Array) -> Array:
        return by_mpmath(function, self.digits)(*args)

    def lift(self, ball: Ball) -> Ball:
        mid, rad = self._convert(ball.mid), self._convert(ball.rad)
        if ball.shift is None:
            return Ball(mid, rad)
        scale = np.frompyfunc(lambda shift: self.mp.ldexp(1, int(shift)), 1, 1)(np.clip(ball.shift, -1e18, 1e18))
        return Ball(mid * scale, rad * scale)

    def scaled(self, ball: Ball) -> Ball:
        """In floats with a shift, so that nothing overflows."""
        exponent = np.frompyfunc(lambda x: self.mp.mag(x) if x and self.mp.isfinite(x) else 0, 1, 1)
        shift = exponent(abs(ball.mid) + ball.rad)
        unit = np.frompyfunc(lambda power: self.mp.ldexp(1, power), 1, 1)(shift)
        small = self.lower(Ball(ball.mid / unit, ball.rad / unit))
        return Ball(small.mid, small.rad, np.asarray(shift, dtype=float))

    def lower(self, ball: Ball) -> Ball:
        mid, rad = (np.asarray(part, dtype=float)[()] for part in (ball.mid, ball.rad))
        overflowed = np.isinf(mid) & (abs(ball.mid) < np.inf)
        rounding = np.where(mid == ball.mid, 0.0, abs(mid) * 2.0**-52 + 1e-300)
        return Ball(np.where(overflowed, np.nan, mid)[()], (rad + rounding)[()])
