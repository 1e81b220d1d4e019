import pytest
from sympy import (
    Abs,
    EulerGamma,
    Function,
    S,
    atan,
    binomial,
    cos,
    erf,
    exp,
    factorial,
    gamma,
    harmonic,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)

from symbolic.exact.scalar import Facts, is_zero, limit

x, y, p = symbols("x y p", real=True)
a, b = symbols("a b", positive=True)
n, k = symbols("n k", integer=True, positive=True)
g = Function("g", real=True)

LIMITS = [
    (sin(a * x) / x, x, 0, "+-", [], a),
    ((1 - cos(x)) / x**2, x, 0, "+-", [], S.Half),
    ((exp(x) - 1 - x) / x**2, x, 0, "+-", [], S.Half),
    ((a**x - 1) / x, x, 0, "+-", [], log(a)),
    (x**a * log(x), x, 0, "+", [], 0),
    (x**x, x, 0, "+", [], 1),
    (Abs(x) / x, x, 0, "-", [], -1),
    (x * sin(1 / x), x, 0, "+-", [], 0),
    ((x**3 - y**3) / (x - y), x, y, "+-", [], 3 * y**2),
    ((1 + y / n) ** n, n, oo, "-", [], exp(y)),
    ((1 + x**2 / n) ** (-(n + 1) / 2), n, oo, "-", [], exp(-(x**2) / 2)),
    (x**a * exp(-b * x), x, oo, "-", [], 0),
    (x * exp((y - a) * x), x, oo, "-", [y < a], 0),
    (sqrt(x**2 + x) - x, x, oo, "-", [], S.Half),
    (atan(a * x) + erf(x), x, -oo, "+", [], -pi / 2 - 1),
    (n * p**n, n, oo, "-", [Abs(p) < 1], 0),
    ((n - 1) / n * y, n, oo, "-", [], y),
    (factorial(n) / (sqrt(n) * (n / exp(1)) ** n), n, oo, "-", [], sqrt(2 * pi)),
    (gamma((n + 1) / 2) / (sqrt(n) * gamma(n / 2)), n, oo, "-", [], 1 / sqrt(2)),
    (binomial(n, k) * (a / n) ** k * (1 - a / n) ** (n - k), n, oo, "-", [], a**k * exp(-a) / factorial(k)),
    (harmonic(n) - log(n), n, oo, "-", [], EulerGamma),
]


@pytest.mark.parametrize(("e", "variable", "point", "side", "given", "expected"), LIMITS, ids=str)
def test_limit(e, variable, point, side, given, expected):
    facts = Facts(given)
    value = limit(e, variable, point, side, facts)
    assert value is not None
    assert is_zero(value - expected, facts), value


def test_infinite_limits():
    assert limit(1 / x**2, x, 0, "+-", Facts()) is oo
    assert limit(y * log(x) + a, x, oo, "-", Facts([y < 0])) is -oo


@pytest.mark.parametrize(
    ("e", "point"),
    [
        (1 / x, 0),
        (Abs(x) / x, 0),
        (sin(x), oo),
        (exp(y * x), oo),
        (x**y, oo),
        (a**x, oo),
        (g(x), 0),
        (y * x / (y * x + 1), oo),
    ],
    ids=str,
)
def test_no_limit_or_one_that_depends_on_an_unknown_sign(e, point):
    assert limit(e, x, point, "+-", Facts()) is None
