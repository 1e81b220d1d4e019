import pytest
from sympy import E, Rational, cos, cosh, exp, factorial, harmonic, log, polygamma, sin, symbols

from symbolic.exact.scalar import Facts

x, y, p, q = symbols("x y p q", real=True)
a, b, c = symbols("a b c", positive=True)
n = symbols("n", integer=True, positive=True)
k = symbols("k", integer=True)
UNIT = [p > 0, p < 1]

STRICT = [
    (E - (1 + 1 / n) ** n, []),
    (log(1 + a) - a + a**2 / 2, []),
    (a - sin(a), []),
    (2**n - n, []),
    (harmonic(n) - log(n), []),
    (polygamma(1, a) - 1 / a - 1 / (2 * a**2), []),
    (a - 1, [log(a) > 0]),
    (x, [exp(x) > 1]),
    (1 - x, [x**2 < 1]),
    (1 + a * x, [a**2 * x**2 < 1]),
    (p, [p * (1 - p) > 0]),
]

TIGHT = [
    ((1 + x) ** n - 1 - n * x, [x > -1]),
    (p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)), [*UNIT, q > 0, q < 1]),
    (log(2) + p * log(p) + (1 - p) * log(1 - p), UNIT),
    (a * log(a) + 1 / E, []),
    (cos(x) - 1 + x**2 / 2, []),
    (exp(x**2 / 2) - cosh(x), []),
    ((x - y) * (exp(x) - exp(y)), []),
    (factorial(n) - 2 ** (n - 1), []),
    ((a + b) * (b + c) * (c + a) - 8 * a * b * c, []),
    (k**2 - k, [k >= 0]),
]


@pytest.mark.parametrize(("e", "given"), STRICT, ids=str)
def test_strict(e, given):
    assert Facts(given).is_positive(e)
    assert not Facts(given).is_nonnegative(-e)


@pytest.mark.parametrize(("e", "given"), TIGHT, ids=str)
def test_tight(e, given):
    assert Facts(given).is_nonnegative(e)
    assert not Facts(given).is_positive(e)


@pytest.mark.parametrize(
    "e",
    [
        a * log(a) + Rational(3678, 10000),
        10**6 * a + 10**6 - exp(a / 100),
        10**9 - 2**n,
        log(a) + 10**3,
        1 / (a - 1000) ** 3 + 1,
    ],
    ids=str,
)
def test_false_only_far_away_or_by_a_little(e):
    assert not Facts().is_nonnegative(e)


def test_outside_two_roots_is_either_side():
    assert not Facts([x**2 > 1]).is_nonnegative(x)
    assert not Facts([x**2 > 1]).is_nonnegative(-x)
