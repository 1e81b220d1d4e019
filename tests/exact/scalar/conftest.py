"""Random expressions, and their values by mpmath alone."""

import os
import random

import mpmath
import pytest
import sympy
from sympy import Rational, S

from symbolic.exact.scalar import Facts
from symbolic.exact.scalar.signs import probes


def _real(function):
    def call(*arguments):
        value = function(*arguments)
        if isinstance(value, mpmath.mpc) or not mpmath.isfinite(value) or abs(value) > 1e200:
            raise ArithmeticError
        return value

    return call


def _bounded(function):
    """Refuses arguments so large that mpmath would take long."""

    def call(*arguments):
        if abs(arguments[-1]) > 1e5:
            raise ArithmeticError
        return function(*arguments)

    return call


def _sum(*terms):
    total = mpmath.fsum(terms)
    return mpmath.mpf(0) if abs(total) < 8 * mpmath.eps * max(map(abs, terms)) else total


FUNCTIONS = {
    sympy.Add: _sum,
    sympy.Mul: lambda *factors: mpmath.fprod(factors),
    sympy.Abs: abs,
    sympy.Max: max,
    sympy.Min: min,
    sympy.Pow: _bounded(mpmath.power),
    sympy.polygamma: mpmath.psi,
    sympy.lowergamma: lambda s, x: mpmath.gammainc(s, 0, x),
    sympy.RisingFactorial: mpmath.rf,
    **{name: getattr(mpmath, name.__name__) for name in (sympy.log, sympy.sign, sympy.atan, sympy.floor, sympy.erf)},
    **{
        getattr(sympy, name): _bounded(getattr(mpmath, name))
        for name in [
            "exp",
            "sin",
            "cos",
            "tan",
            "asin",
            "sinh",
            "cosh",
            "gamma",
            "factorial",
            "binomial",
            "beta",
            "betainc",
            "besselk",
            "zeta",
            "erfc",
        ]
    },
}


def value_of(e, point):
    """Raises ArithmeticError or ValueError where the expression is not a finite real number."""
    if e in point:
        return mpmath.mpf(point[e].p) / point[e].q if isinstance(point[e], Rational) else point[e]
    if e.is_Rational:
        return mpmath.mpf(e.p) / e.q
    if e.is_NumberSymbol:
        return mpmath.mpf(e.evalf(mpmath.mp.dps)._mpf_)
    if isinstance(e, sympy.Piecewise):
        return value_of(next(value for value, condition in e.args if condition.xreplace(point) == S.true), point)
    if e.is_Atom:
        raise ArithmeticError
    if e.is_Pow and isinstance(e.base, sympy.gamma) and e.exp.is_negative:
        return mpmath.rgamma(value_of(e.base.args[0], point)) ** value_of(-e.exp, point)
    return _real(FUNCTIONS[e.func])(*(value_of(each, point) for each in e.args))


class Maker:
    x, y, p, q = sympy.symbols("x y p q", real=True)
    a, b = sympy.symbols("a b", positive=True)
    n, m = sympy.symbols("n m", integer=True)
    value = staticmethod(value_of)

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.facts = Facts([self.p > 0, self.p < 1, self.n >= 0, self.q <= self.a])

    def pick(self, *options):
        return sympy.Tuple(self.random.choice(options))[0]

    def point(self):
        a = self.pick(1, 2, S.Half, Rational(7, 4), Rational(1, 8), 5)
        return {
            **{each: self.pick(0, 1, -1, 2, -3, S.Half, Rational(-5, 4), Rational(13, 8)) for each in (self.x, self.y)},
            self.a: a,
            self.b: self.pick(1, 3, S.Half, Rational(9, 4)),
            self.p: self.pick(S.Half, Rational(1, 16), Rational(7, 8)),
            self.q: a - self.pick(0, 1, Rational(3, 4), 6),
            self.n: self.pick(0, 1, 2, 3, 6),
            self.m: self.pick(0, 1, 2, -1, -2, 5),
        }

    def leaf(self):
        return self.pick(self.x, self.x, self.y, self.a, self.b, self.p, self.q, self.n, self.m, 1, 2, -1, S.Half, 3)

    def expression(self, depth, leaf=None):
        leaf = leaf or self.leaf
        if not depth:
            return leaf()
        u, v = (self.expression(self.random.randrange(depth) if i else depth - 1, leaf) for i in range(2))
        exponent = self.pick(
            2, 2, 3, -1, -2, S.Half, -S.Half, Rational(3, 2), self.n, self.m, self.a, self.y, self.n / 2
        )
        builders = [lambda: u + v, lambda: u - v, lambda: u * v, lambda: u / v, lambda: u**exponent] * 3
        builders += [lambda f=f: f(u) for f in (sympy.exp, sympy.log, sympy.Abs) * 2]
        builders += [lambda f=f: f(u) for f in (sympy.sign, sympy.sin, sympy.cos, sympy.atan, sympy.gamma, sympy.erf)]
        builders += [lambda: sympy.Max(u, v), lambda: sympy.Piecewise((u, v > 0), (v, True))]
        try:
            e = self.random.choice(builders)()
        except (TypeError, ValueError):
            return u
        return u if e.has(S.ComplexInfinity, S.NaN, S.ImaginaryUnit) or (e.is_Integer and abs(e) > 100) else e


@pytest.fixture
def makers(monkeypatch):
    """Seeded makers. SYMBOLIC_FUZZ multiplies their number. The floating-point probes are off, so that they cannot
    hide an unsound rule."""
    monkeypatch.setattr(probes.Probes, "find_negative", lambda *_: False)
    times = int(os.environ.get("SYMBOLIC_FUZZ", "1"))
    with mpmath.workdps(40):
        yield lambda count: map(Maker, range(count * times))
