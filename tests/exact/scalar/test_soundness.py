"""Whatever is claimed of a random expression must agree with mpmath."""

from contextlib import suppress

import mpmath
import sympy
from sympy import Rational, S, binomial, exp, factorial, gamma, log, oo

from symbolic.exact.scalar import integral, is_zero, limit, normalise, series

UNDEFINED = (ArithmeticError, ValueError, TypeError, KeyError)  # the last: a function of a complex number


def close(first, second, tolerance=1e-20):
    return abs(first - second) <= tolerance * (1 + abs(first) + abs(second))


def test_normal_form_keeps_the_value(makers):
    wrong, compared = [], 0
    for maker in makers(150):
        e = maker.expression(3)
        normal = normalise(e, maker.facts)
        for point in (maker.point() for _ in range(6)):
            with suppress(*UNDEFINED):
                agrees = close(maker.value(e, point), maker.value(normal, point))
                compared += 1
                wrong += [] if agrees else [(e, normal, point)]
    assert not wrong
    assert compared > 300


def test_what_sympy_rewrites_by_force_is_proved_only_when_true(makers):
    wrong, proved = [], 0
    for maker in makers(100):
        e = maker.expression(3)
        rewrite = maker.random.choice([sympy.expand, sympy.powdenest, sympy.powsimp, sympy.logcombine])
        with suppress(*UNDEFINED):
            other = rewrite(e, force=True)
            if is_zero(sympy.Add(e, -other, evaluate=False), maker.facts):
                proved += 1
                for point in (maker.point() for _ in range(8)):
                    with suppress(*UNDEFINED):
                        wrong += [] if close(maker.value(e, point), maker.value(other, point)) else [(e, other, point)]
    assert not wrong
    assert proved > 50


def test_signs_hold_at_every_point(makers):
    wrong, proved = [], 0
    for maker in makers(25):
        e = maker.expression(2) + maker.expression(1)
        for claim, holds in (
            (maker.facts.is_positive, lambda v: v > 0),
            (maker.facts.is_nonnegative, lambda v: v > -1e-30),
        ):
            if claim(e):
                proved += 1
                for point in (maker.point() for _ in range(30)):
                    with suppress(*UNDEFINED):
                        wrong += [] if holds(maker.value(e, point)) else [(claim.__name__, e, point)]
    assert not wrong
    assert proved > 3


def test_sums_agree_with_adding_up(makers):
    k = sympy.Symbol("k", integer=True)
    wrong, compared = [], 0
    for maker in makers(40):
        x, y, a, p, n, m = maker.x, maker.y, maker.a, maker.p, maker.n, maker.m
        factors = [
            k,
            k**2 - 1,
            x**k,
            (-1) ** k,
            p**k,
            y ** (n - k),
            binomial(n, k),
            binomial(n, k),
            1 / (k + 1),
            1 / (k + a),
        ]
        factors += [
            1 / factorial(k),
            1 / factorial(n - k),
            gamma(k + a),
            binomial(k + n, k),
            abs(k - m),
            binomial(n + 1, k + 1),
        ]
        term = sympy.Mul(*maker.random.sample(factors, maker.random.randint(1, 3)))
        lower, upper = maker.pick(0, 0, 1, 2, m), maker.pick(n, n, n, n - 1, n + 1, m)
        value = series(term, k, lower, upper, maker.facts)
        for point in (maker.point() for _ in range(8)) if value is not None else ():
            with suppress(*UNDEFINED):
                indices = range(lower.xreplace(point), upper.xreplace(point) + 1)
                total = mpmath.fsum(maker.value(term, {**point, k: S(j)}) for j in indices)
                wrong += [] if close(total, maker.value(value, point)) else [(term, lower, upper, value, point)]
                compared += 1
    assert not wrong
    assert compared > 60


def test_integrals_agree_with_quadrature(makers):
    u = sympy.Symbol("u", real=True)
    wrong, compared = [], 0
    for maker in makers(8):
        y, a, b, p = maker.y, maker.a, maker.b, maker.p
        factors = [
            u,
            u**2,
            u**a,
            u - y,
            exp(-b * u),
            exp(-(u**2)),
            exp(-((u - y) ** 2) / b),
            log(u),
            1 / (1 + u) ** (a + 2),
            1 / (b + u**2),
        ]
        factors += [
            (1 - u) ** b,
            abs(u - p),
            exp(-abs(u)),
            1 / (1 + exp(u)),
            exp(-exp(u)),
            exp(-b / u),
            sympy.sqrt(u),
            exp(y * u),
        ]
        f = sympy.Mul(*maker.random.sample(factors, maker.random.randint(1, 3)))
        lower, upper = maker.random.choice(
            [(0, 1), (0, oo), (0, oo), (-oo, oo), (a, oo), (0, p), (y, a), (-oo, y), (-1, 2)]
        )
        value = integral(f, u, lower, upper, maker.facts)
        for point in (maker.point() for _ in range(2)) if value is not None and not value.is_infinite else ():
            with suppress(*UNDEFINED), mpmath.workdps(15):
                start, end = (mpmath.mpf(float(S(each).xreplace(point))) for each in (lower, upper))
                cuts = [c for c in sorted({-8, 0, float(point[p]), 1, 8}) if min(start, end) < c < max(start, end)]
                path = [start, *(cuts if start < end else cuts[::-1]), end]
                path = (
                    [max(-60, min(60, each)) for each in path]
                    if f.has(exp(u), exp(-(u**2))) and not f.has(exp(y * u))
                    else path
                )
                total, error = mpmath.quad(
                    lambda v, f=f, point=point, maker=maker: _integrand(maker, f, {**point, u: v}),
                    path,
                    error=True,
                    maxdegree=4,
                )
                if error < 1e-8:
                    with mpmath.workdps(40):
                        wrong += (
                            [] if close(total, maker.value(value, point), 1e-5) else [(f, lower, upper, value, point)]
                        )
                    compared += 1
    assert not wrong
    assert compared > 3


def _integrand(maker, f, point):
    """Far out, an exponential that is too small to work out counts as zero."""
    factors = sympy.Mul.make_args(f)
    if any(isinstance(each, exp) and maker.value(each.exp, point) < -1e4 for each in factors):
        return 0
    return maker.value(f, point)


def test_limits_agree_with_nearby_values(makers):
    wrong, compared = [], 0
    for maker in makers(60):
        x = maker.x
        e = maker.expression(3, lambda maker=maker, x=x: maker.pick(x, x, x, 1 / x, 1, 2, maker.b, maker.y))
        target, side = maker.random.choice([(S.Zero, "+"), (S.Zero, "-"), (oo, "-"), (S.One, "+")])
        value = limit(e, x, target, side, maker.facts)
        if value is None:
            continue
        point = {**maker.point(), maker.a: S(2)}
        near = [S(10**d) if target is oo else target + Rational(1 if side == "+" else -1, 10**d) for d in (15, 30)]
        with suppress(*UNDEFINED), mpmath.workdps(150):
            far, closer = (maker.value(e, {**point, x: each}) for each in near)
            if value.is_infinite:
                agrees = closer > far if value is oo else closer < far
            else:
                goal = maker.value(value, point)
                agrees = close(closer, goal, 1e-6) or abs(closer - goal) < 0.9 * abs(far - goal)
            wrong += [] if agrees else [(e, target, side, value, point)]
            compared += 1
    assert not wrong
    assert compared > 15
