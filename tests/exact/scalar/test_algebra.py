import pytest
import sympy
from sympy import (
    Abs,
    Eq,
    Function,
    Max,
    Min,
    Piecewise,
    Rational,
    atan,
    beta,
    binomial,
    cos,
    erf,
    erfc,
    exp,
    factorial,
    gamma,
    harmonic,
    log,
    lowergamma,
    pi,
    polygamma,
    sign,
    sin,
    sqrt,
    symbols,
    tan,
    tanh,
    uppergamma,
)

from symbolic.exact.scalar import Facts, is_zero, normalise
from symbolic.exact.scalar.algebra.forms import giving_up

x, y, z, p, q = symbols("x y z p q", real=True)
a, b = symbols("a b", positive=True)
n, k = symbols("n k", integer=True)
f = Function("f", real=True)
half = Rational(1, 2)

IDENTITIES = [
    ((x + y) ** 3, x**3 + 3 * x * y * (x + y) + y**3, []),
    (1 / (x - 1) - 1 / (x + 1), 2 / (x**2 - 1), []),
    (f((x + 1) ** 2), f(x**2 + 2 * x + 1), []),
    (log(x * y**3), log(x) + 3 * log(y), [x > 0, y > 0]),
    (log(x * y), log(-x) + log(-y), [x < 0, y < 0]),
    (log(x**2), 2 * log(Abs(x)), []),
    (log(p / (1 - p)), log(p) - log(1 - p), [p / (1 - p) > 0, p > 0, p < 1]),
    (log(x / y) + log(y / z), log(x / z), [x / y > 0, y / z > 0]),
    (log(12), 2 * log(2) + log(3), []),
    (log(1 - p**2), log(1 - p) + log(1 + p), [p > 0, p < 1]),
    (sqrt(x**2 + 2 * x + 1), -x - 1, [x < -1]),
    (sqrt(a / b) * sqrt(6), sqrt(2 * a) * sqrt(3 / b), []),
    (1 / (sqrt(a) + sqrt(a + 1)), sqrt(a + 1) - sqrt(a), []),
    ((a * b) ** x / 4**x, (a / 2) ** x * (b / 2) ** x, []),
    ((x * y) ** n, x**n * y**n, []),
    ((1 - p) ** (n - 1) * (1 - p), (1 - p) ** n, []),
    ((p / (1 - p)) ** x * (1 - p), p**x * (1 - p) ** (1 - x), [p > 0, p < 1]),
    ((-1) ** (n + k), (-1) ** (n - k), []),
    (exp(1 / a) * exp(1 / (a + 1)), exp((2 * a + 1) / (a**2 + a)), []),
    (exp(x * log(a)), a**x, []),
    (log(1 + exp(x)) - x, log(1 + exp(-x)), []),
    (tanh(x / 2), 2 / (1 + exp(-x)) - 1, []),
    (Max(x, y), (x + y + Abs(x - y)) / 2, []),
    (Max(x, y) + Min(x, y), x + y, []),
    (sign(x) * x, Abs(x), []),
    (Piecewise((x, x > 0), (-x, True)), Abs(x), []),
    (Abs(x * y), Abs(x) * Abs(y), []),
    (sin(x + y), sin(x) * cos(y) + cos(x) * sin(y), []),
    (1 + tan(x) ** 2, 1 / cos(x) ** 2, []),
    (2 * sin(x / 2) ** 2, 1 - cos(x), []),
    (atan(a) + atan(1 / a), pi / 2, []),
    (atan(tan(pi * (p - half))), pi * (p - half), [p > 0, p < 1]),
    (sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2), []),
    (x**3, x, [Eq(x, 0) | Eq(x, 1)]),
    (y**n, 1 - n + n * y, [n >= 0, n <= 1]),
    (gamma(a + 2), a * (a + 1) * gamma(a), []),
    (gamma(n / 2) * gamma((n + 1) / 2), 2 ** (1 - n) * sqrt(pi) * gamma(n), [n > 0]),
    (gamma(p) * gamma(1 - p), pi / sin(pi * p), [p > 0, p < 1]),
    (factorial(n + 300), (n + 300) * factorial(n + 299), [n >= 0]),
    (factorial(n + 100), (n + 100) * factorial(n + 99), [n >= 0]),
    (binomial(n, k) + binomial(n, k + 1), binomial(n + 1, k + 1), [k >= 0, k <= n]),
    (beta(a + 1, b), beta(a, b) * a / (a + b), []),
    (polygamma(1, a + 1), polygamma(1, a) - 1 / a**2, []),
    (2 * polygamma(0, 2 * a), polygamma(0, a) + polygamma(0, a + half) + 2 * log(2), []),
    (harmonic(n + 1), harmonic(n) + 1 / (n + 1), [n >= 0]),
    (erf(x - y) + erfc(x - y), 1 + erf(y - x) + erf(x - y), []),
    (lowergamma(a + 1, b), a * (gamma(a) - uppergamma(a, b)) - b**a * exp(-b), []),
    (p**3 + q**3, 1 - 3 * p * q, [Eq(p + q, 1)]),
    (x**4 - y**4, x**2 - y**2, [Eq(x**2 + y**2, 1)]),
]

NEAR_MISSES = [
    (sqrt(x**2), x, []),
    (log(x**2), 2 * log(x), []),
    (sqrt(x * y), sqrt(x) * sqrt(y), []),
    ((x**2) ** y, x ** (2 * y), []),
    ((x**y) ** z, x ** (y * z), []),
    ((-1) ** (2 * x), 1, []),
    ((-1) ** (n * (n + 1) / 2), 1, []),
    (sign(x) ** 2, 1, []),
    (Piecewise((1, x > 0), (0, True)), Piecewise((1, x >= 0), (0, True)), []),
    (Abs(x + y), Abs(x) + Abs(y), []),
    (atan(x) + atan(1 / x), pi / 2, []),
    (atan(tan(x)), x, []),
    (sqrt(1 - sin(x) ** 2), cos(x), []),
    (sin(pi * x), 0, []),
    (0**n, 0, [n >= 0]),
    (f(x), f(y), []),
    (p**2 + q**2, 1, [Eq(p + q, 1)]),
    (x**2, x, [Eq(x, 0) | Eq(x, 2)]),
    (n**2, n, [n >= 0, n <= 2]),
    (z, 0, [Eq((x + y) ** 400 * z, 0)]),
    (x, 1, [Eq(x**2, 1)]),
    (x, 0, [Eq(x * y, 0)]),
    (1 / (p + q - 1), 0, [Eq(p + q, 1)]),
]


@pytest.mark.parametrize(("left", "right", "given"), IDENTITIES, ids=str)
def test_identity_is_proved_and_its_perturbation_is_not(left, right, given):
    facts = Facts(given)
    assert is_zero(left - right, facts)
    assert is_zero(normalise(left, facts) - right, facts)
    assert not is_zero(left - right * Rational(10**9 + 1, 10**9), facts)


@pytest.mark.parametrize(("left", "right", "given"), NEAR_MISSES, ids=str)
def test_near_miss_is_not_proved(left, right, given):
    assert not is_zero(left - right, Facts(given))


def test_normal_form_is_in_lowest_terms():
    assert normalise((x**2 - 1) / (x**2 + 2 * x + 1), Facts()) == (x - 1) / (x + 1)
    assert normalise(gamma(a + 1) / gamma(a), Facts()) == a


@pytest.mark.parametrize(
    "huge",
    [(x + y + z + p) ** 500, sympy.Pow(10, 10**10, evaluate=False), factorial(10**9, evaluate=False)],
    ids=["power of a sum", "power of ten", "factorial"],
)
def test_blow_up_is_refused(huge):
    assert not is_zero(sympy.Add(huge, 1, evaluate=False), Facts())


def test_a_programming_error_is_not_taken_for_a_failure_to_prove():
    with giving_up():
        assert sympy.I < 0
    with pytest.raises(TypeError), giving_up():
        len(1)
