import pytest
from sympy import (
    Abs,
    Function,
    Max,
    Min,
    Rational,
    S,
    beta,
    betainc,
    binomial,
    cos,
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
    uppergamma,
    zeta,
)

from symbolic.exact.scalar import Facts, is_zero, product, series

x, y, p, t = symbols("x y p t", real=True)
a, b = symbols("a b", positive=True)
k, j = symbols("k j", integer=True)
n, m, r = symbols("n m r", integer=True, nonnegative=True)
g = Function("g", real=True)
UNIT = [p > 0, p < 1]

binomial_mass = binomial(n, k) * p**k * (1 - p) ** (n - k)
poisson = exp(-a) * a**k / factorial(k)

SUMS = [
    (k**2, 1, n, [], n * (n + 1) * (2 * n + 1) / 6),
    (x**k, 0, n, [], (1 - x ** (n + 1)) / (1 - x)),
    (k * 2**k, 1, n, [], (n - 1) * 2 ** (n + 1) + 2),
    (1 / (k * (k + 1)), 1, n, [], n / (n + 1)),
    (1 / (k * (k + 2)), 1, oo, [], Rational(3, 4)),
    (1 / (n - k + 1), 1, n, [], harmonic(n)),
    ((-1) ** (k + 1) / k, 1, 2 * n, [], harmonic(2 * n) - harmonic(n)),
    (1 / k**2, 1, oo, [], pi**2 / 6),
    (k ** (-a), 1, oo, [a > 1], zeta(a)),
    ((-1) ** (k + 1) / k, 1, oo, [], log(2)),
    ((-1) ** k / (2 * k + 1), 0, oo, [], pi / 4),
    (p**k / k, 1, oo, UNIT, -log(1 - p)),
    (k**2 * p * (1 - p) ** (k - 1), 1, oo, UNIT, (2 - p) / p**2),
    (x**k, 0, oo, [Abs(x) < 1], 1 / (1 - x)),
    (p ** Abs(k), -oo, oo, UNIT, (1 + p) / (1 - p)),
    (x**k / factorial(k), 0, oo, [], exp(x)),
    (k**3 * poisson, 0, oo, [], a**3 + 3 * a**2 + a),
    (poisson / (k + 1), 0, oo, [], (1 - exp(-a)) / a),
    (exp(t * k) * poisson, 1, oo, [], exp(a * (exp(t) - 1)) - exp(-a)),
    ((-1) ** k * x ** (2 * k) / factorial(2 * k), 0, oo, [], cos(x)),
    ((-1) ** k * x ** (2 * k + 1) / factorial(2 * k + 1), 0, oo, [], sin(x)),
    (binomial(n, k) * x**k * y ** (n - k), 0, n, [], (x + y) ** n),
    (k**2 * binomial_mass, 0, n, UNIT, n * p * (1 - p) + n**2 * p**2),
    (k * binomial_mass, 1, n, [p >= 0, p <= 1], n * p),
    (exp(t * k) * binomial_mass, 0, n, UNIT, (1 - p + p * exp(t)) ** n),
    (binomial_mass / (k + 1), 0, n, UNIT, (1 - (1 - p) ** (n + 1)) / ((n + 1) * p)),
    ((-1) ** k * binomial(n, k), 0, n, [n >= 1], S.Zero),
    (k * binomial(k + a - 1, k) * p**a * (1 - p) ** k, 0, oo, UNIT, a * (1 - p) / p),
    (k * binomial(k - 1, r - 1) * p**r * (1 - p) ** (k - r), r, oo, [*UNIT, r >= 1], r / p),
    (binomial(m, k) * binomial(n, r - k), 0, r, [], binomial(m + n, r)),
    (binomial(m, k) * binomial(n, r - k), Max(0, r - n), Min(r, m), [r <= m + n], binomial(m + n, r)),
    (poisson, 0, n, [], uppergamma(n + 1, a) / factorial(n)),
    (binomial_mass, m, n, [*UNIT, m >= 1, m <= n], betainc(m, n - m + 1, 0, p) / beta(m, n - m + 1)),
    (binomial(n, k) ** 2, 0, n, [], binomial(2 * n, n)),
    (k * binomial(m, k) * binomial(n, r - k), 0, r, [m >= 1], m * binomial(m + n - 1, r - 1)),
    (k * binomial(n, k) * beta(k + a, n - k + b) / beta(a, b), 0, n, [], n * a / (a + b)),
    (binomial(k, r), r, n, [r <= n], binomial(n + 1, r + 1)),
    (harmonic(k), 1, n, [], (n + 1) * harmonic(n) - n),
    (k * factorial(k), 1, n, [], factorial(n + 1) - 1),
    (g(k + 1) - g(k), 1, n, [], g(n + 1) - g(1)),
    (sqrt(k + 1) - sqrt(k), 1, n, [], sqrt(n + 1) - 1),
    (log(k), 1, n, [], log(factorial(n))),
    (Min(k, m), 1, n, [m <= n, m >= 1], m * (m + 1) / 2 + m * (n - m)),
]


@pytest.mark.parametrize(("term", "lower", "upper", "given", "expected"), SUMS, ids=lambda each: str(each)[:40])
def test_sum(term, lower, upper, given, expected):
    facts = Facts(given)
    value = series(term, k, lower, upper, facts)
    assert value is not None
    assert is_zero(value - expected, facts), value


def test_an_empty_range_gives_the_identity():
    assert series(k, k, 3, 1, Facts()) == 0
    assert product(k, k, 3, 1, Facts()) == 1
    assert series(k, k, 3, j, Facts()).subs(j, 1) == 0


def test_a_ratio_of_one_is_a_case_of_its_own():
    assert series(x**k, k, 0, n, Facts()).subs({x: 1, n: 3}) == 4


def test_alternating_binomials_do_not_cancel_at_zero():
    assert series((-1) ** k * binomial(n, k), k, 0, n, Facts()).subs(n, 0) == 1


@pytest.mark.parametrize("term", [x**k, (-1) ** k, k**-a, a**k / k, binomial(k + 2, k) * a**k], ids=str)
def test_no_value_where_it_may_not_converge(term):
    assert series(term, k, 1, oo, Facts()) is None


@pytest.mark.parametrize("term", [1 / k, 2**k, 1 / sqrt(k)], ids=str)
def test_divergence(term):
    assert series(term, k, 1, oo, Facts()) is oo


@pytest.mark.parametrize(
    ("term", "lower", "upper", "expected"),
    [
        (2 * k, 1, n, 2**n * factorial(n)),
        (a + k, 0, n - 1, gamma(a + n) / gamma(a)),
        (n + 1 - k, 1, n + 1, S.Zero),
        (1 + 1 / k, 1, n, n + 1),
        (n - k + 1, 1, n, factorial(n)),
        (a**k * x, 1, n, a ** (n * (n + 1) / 2) * x**n),
        (1 - 1 / k**2, 2, oo, S.Half),
    ],
    ids=str,
)
def test_product(term, lower, upper, expected):
    value = product(term, k, lower, upper, Facts())
    assert value is not None
    assert is_zero(value - expected, Facts()), value
