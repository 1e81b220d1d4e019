import pytest
from sympy import Abs, Eq, Function, Max, Ne, Rational, binomial, exp, gamma, log, pi, polygamma, sin, sqrt, symbols

from symbolic.exact.scalar import Facts

x, y, z, p, t = symbols("x y z p t", real=True)
a, b = symbols("a b", positive=True)
n, k = symbols("n k", integer=True)
f = Function("f", real=True)
UNIT = [p > 0, p < 1]

POSITIVE = [
    (2 / (n - 1) - (2 * n - 1) / n**2, [n >= 2]),
    (p * (1 - p), UNIT),
    (1 - p**3, UNIT),
    (1 - t / a, [t < a]),
    (a - t, [t / a < 1]),
    (x, [x > y, y > z, z > 0]),
    (n - k + 1, [k >= 0, k <= n]),
    (log(x / y), [x > y, y > 0]),
    (-log(p), UNIT),
    (x**2 - x + 1, []),
    (x**4 - x + 1, []),
    (f(x) * y + 1, [f(x) * y > 0]),
    (x**2, [Ne(x, 0)]),
    (1 / x**2, []),
    (1 - exp(-a * b), []),
    (1 - p**a, UNIT),
    (1 - x**2, [Abs(x) < 1]),
    (sqrt(a + 1) - sqrt(a), []),
    (gamma(n - 2), [n > 2]),
    (a * polygamma(1, a) - 1, []),
    (log(a) - polygamma(0, a), []),
    (pi - 3, []),
    (1 - p, [Eq(p + a, 1)]),
    (1 - (1 - p) * exp(t), [*UNIT, t < -log(1 - p)]),
]

ONLY_NONNEGATIVE = [
    (x**2 + y**2 + z**2 - x * y - y * z - z * x, []),
    ((a + b) / 2 - sqrt(a * b), []),
    (Rational(1, 4) - p * (1 - p), UNIT),
    (k * (n - k), [k >= 0, k <= n]),
    (n - 1, [n > 0]),
    (a - 1 - log(a), []),
    (exp(x) - 1 - x, []),
    (Abs(x) + Abs(y) - Abs(x + y), []),
    (Max(x, y) - (x + y) / 2, []),
    (1 - sin(x), []),
    (x**a, [x >= 0]),
    (p * (1 - p), [p >= 0, p <= 1]),
]

UNSIGNED = [
    (x * y, [x > 0]),
    (n - 3, [n >= 2]),
    (x**2 - 3 * x * y + y**2, []),
    (log(a), []),
    (gamma(x), []),
    (x ** (2 * y), []),
    ((-1) ** n, []),
    (x, [x * y > 0]),
    (x, [x * y**2 >= 0]),
    (x - 1, [x > 0]),
    (p**2 - p + Rational(249, 1000), UNIT),
]


@pytest.mark.parametrize(("e", "given"), POSITIVE, ids=str)
def test_positive(e, given):
    facts = Facts(given)
    assert facts.is_positive(e)
    assert facts.is_nonzero(-e)
    assert not facts.is_nonnegative(-e)


@pytest.mark.parametrize(("e", "given"), ONLY_NONNEGATIVE, ids=str)
def test_nonnegative_with_a_zero(e, given):
    facts = Facts(given)
    assert facts.is_nonnegative(e)
    assert not facts.is_positive(e)
    assert not facts.is_nonzero(e)


@pytest.mark.parametrize(("e", "given"), UNSIGNED, ids=str)
def test_either_sign(e, given):
    facts = Facts(given)
    assert not facts.is_nonnegative(e)
    assert not facts.is_nonnegative(-e)


def test_a_binomial_coefficient_may_be_zero():
    assert not Facts([n >= 0, k >= 0]).is_nonzero(binomial(n, k))
    assert Facts([k >= 0, k <= n]).is_positive(binomial(n, k))


def test_integers():
    facts = Facts()
    assert facts.is_integer(n * (n + 1) / 2)
    assert not facts.is_integer(n * (n + 2) / 2)
    assert not facts.is_integer(2**n)
    assert facts.with_conditions(n >= 0).is_integer(2**n)
