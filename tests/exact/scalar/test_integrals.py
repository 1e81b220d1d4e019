import pytest
from sympy import (
    Abs,
    EulerGamma,
    Function,
    Integral,
    Max,
    Piecewise,
    Rational,
    S,
    atan,
    beta,
    betainc,
    cos,
    erf,
    exp,
    gamma,
    log,
    lowergamma,
    oo,
    pi,
    polygamma,
    sin,
    sqrt,
    symbols,
    tan,
    uppergamma,
)

from symbolic.exact.scalar import Facts, canonical_integral, integral, is_zero

x, y, t, mu, p = symbols("x y t mu p", real=True)
a, b, c, s = symbols("a b c s", positive=True)
n = symbols("n", integer=True)
g = Function("g", real=True)
half = S.Half

normal = exp(-((x - mu) ** 2) / (2 * s**2)) / sqrt(2 * pi * s**2)
gamma_density = b**a * x ** (a - 1) * exp(-b * x) / gamma(a)
beta_density = x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)
weibull = a / b * (x / b) ** (a - 1) * exp(-((x / b) ** a))
gumbel = exp(-(x - mu) / s - exp(-(x - mu) / s)) / s
logistic = exp(-(x - mu) / s) / (s * (1 + exp(-(x - mu) / s)) ** 2)
cauchy = s / (pi * (s**2 + (x - mu) ** 2))
student = gamma((a + 1) / 2) / (sqrt(a * pi) * gamma(a / 2)) * (1 + x**2 / a) ** (-(a + 1) / 2)
lognormal = exp(-((log(x) - mu) ** 2) / (2 * s**2)) / (x * s * sqrt(2 * pi))
laplace = exp(-Abs(x - mu) / s) / (2 * s)
lomax = a / b * (1 + x / b) ** (-a - 1)
pareto = a * b**a / x ** (a + 1)
wald = sqrt(b / (2 * pi * x**3)) * exp(-b * (x - a) ** 2 / (2 * a**2 * x))


def information(density, parameter):
    return log(density).diff(parameter) ** 2 * density


VALUES = [
    (x**3, -1, 2, [], Rational(15, 4)),
    (x**2, t, y, [], (y**3 - t**3) / 3),
    (1 / x, 1, a, [], log(a)),
    (1 / x, -2, -1, [], -log(2)),
    (x**n, 0, 1, [n >= 0], 1 / (n + 1)),
    (exp(t * x), a, b, [t > 0], (exp(t * b) - exp(t * a)) / t),
    (x * exp(-a * x), c, oo, [], exp(-a * c) * (c / a + 1 / a**2)),
    (x**4 * normal, -oo, oo, [], mu**4 + 6 * mu**2 * s**2 + 3 * s**4),
    (exp(t * x) * normal, -oo, oo, [], exp(mu * t + s**2 * t**2 / 2)),
    (normal, -oo, t, [], (1 + erf((t - mu) / (s * sqrt(2)))) / 2),
    (Abs(x - mu) * normal, -oo, oo, [], s * sqrt(2 / pi)),
    (x ** (2 * n) * exp(-(x**2)), -oo, oo, [n >= 0], gamma(n + half)),
    (log(x) * gamma_density, 0, oo, [], polygamma(0, a) - log(b)),
    (exp(t * x) * gamma_density, 0, oo, [t < b], (1 - t / b) ** -a),
    (gamma_density / x, 0, oo, [a > 1], b / (a - 1)),
    (gamma_density, 0, c, [], lowergamma(a, b * c) / gamma(a)),
    (gamma_density, c, oo, [], uppergamma(a, b * c) / gamma(a)),
    (x * (1 - x) * beta_density, 0, 1, [], a * b / ((a + b) * (a + b + 1))),
    (log(1 - x) * beta_density, 0, 1, [], polygamma(0, b) - polygamma(0, a + b)),
    (beta_density, 0, p, [p > 0, p < 1], betainc(a, b, 0, p) / beta(a, b)),
    (x**2 * weibull, 0, oo, [], b**2 * gamma(1 + 2 / a)),
    (information(weibull, a), 0, oo, [], ((1 - EulerGamma) ** 2 + pi**2 / 6) / a**2),
    (x * gumbel, -oo, oo, [], mu + s * EulerGamma),
    (information(gumbel, s), -oo, oo, [], ((1 - EulerGamma) ** 2 + pi**2 / 6) / s**2),
    ((x - mu) ** 2 * logistic, -oo, oo, [], pi**2 * s**2 / 3),
    (information(logistic, s), -oo, oo, [], (3 + pi**2) / (9 * s**2)),
    (information(cauchy, mu), -oo, oo, [], 1 / (2 * s**2)),
    (cauchy, -oo, t, [], half + atan((t - mu) / s) / pi),
    (x**2 * student, -oo, oo, [a > 2], a / (a - 2)),
    (x * lognormal, 0, oo, [], exp(mu + s**2 / 2)),
    (log(x) ** 2 * lognormal, 0, oo, [], mu**2 + s**2),
    (x**2 * laplace, -oo, oo, [], mu**2 + 2 * s**2),
    (x * lomax, 0, oo, [a > 1], b / (a - 1)),
    (information(lomax, b), 0, oo, [], a / (b**2 * (a + 2))),
    (log(x) * pareto, b, oo, [], log(b) + 1 / a),
    (x**2 * wald, 0, oo, [], a**2 + a**3 / b),
    (x ** (-a - 1) * exp(-b / x), 0, oo, [], gamma(a) / b**a),
    ((-log(x)) ** a, 0, 1, [], gamma(a + 1)),
    (x * (1 - exp(-x)) ** (n - 1) * exp(-x), 0, oo, [n >= 1], (polygamma(0, n + 1) + EulerGamma) / n),
    (x * (x - t) ** (n - 1), t, y, [t < y, n >= 1], (y - t) ** n * (t / n + (y - t) / (n + 1))),
    (sqrt(1 - x**2), -1, 1, [], pi / 2),
    (Max(x, p), 0, 1, [p > 0, p < 1], (1 + p**2) / 2),
    (Piecewise((1, (x > 0) & (x < a)), (0, True)) * x, -oo, oo, [], a**2 / 2),
    (x * exp(-(x**4)) * cos(x), -oo, oo, [], S.Zero),
    (x * sin(x), 0, pi, [], pi),
    (exp(t * x), 0, 1, [], (exp(t) - 1) / t),
    (exp(-a * x) * sin(t * x), 0, oo, [], t / (a**2 + t**2)),
    (cos(t * x) * normal, -oo, oo, [], cos(t * mu) * exp(-(s**2) * t**2 / 2)),
    (x * exp(-(x**2)) * erf(t * x), -oo, oo, [], t / sqrt(1 + t**2)),
    (1 + erf(x), -oo, 0, [], 1 / sqrt(pi)),
    (1 - (1 - exp(-x)) ** n, 0, oo, [n >= 1], polygamma(0, n + 1) + EulerGamma),
    (x / (exp(x) - 1), 0, oo, [], pi**2 / 6),
    (x / (exp(x) + 1), 0, oo, [], pi**2 / 12),
    (sin(x) ** a, 0, pi / 2, [], beta((a + 1) / 2, half) / 2),
    (exp(-x) * cos(x), 0, oo, [], half),
    (1 / ((x + 1) * (x + 2)), 0, oo, [], log(2)),
]


@pytest.mark.parametrize(("f", "lower", "upper", "given", "expected"), VALUES, ids=lambda each: str(each)[:40])
def test_value(f, lower, upper, given, expected):
    facts = Facts(given)
    value = integral(f, x, lower, upper, facts)
    assert value is not None
    assert is_zero(value - expected, facts), value


@pytest.mark.parametrize(
    ("f", "lower", "upper", "given", "expected"),
    [
        (1 / x, 1, oo, [], oo),
        (log(x) / x, 0, 1, [], -oo),
        (x**2 * cauchy, -oo, oo, [], oo),
        (x * pareto, b, oo, [a <= 1], oo),
        (exp(x) * lognormal, 0, oo, [], oo),
        (gamma_density / x**2, 0, oo, [a <= 2], oo),
    ],
    ids=lambda each: str(each)[:40],
)
def test_divergence(f, lower, upper, given, expected):
    assert integral(f, x, lower, upper, Facts(given)) is expected


@pytest.mark.parametrize(
    ("f", "lower", "upper"),
    [
        (x * cauchy, -oo, oo),
        (1 / x, -1, 1),
        (x * pareto, b, oo),
        (exp(t * x) * gamma_density, 0, oo),
        (gamma_density / x, 0, oo),
        (x * student, -oo, oo),
        (sin(x), 0, oo),
        (x**t, 0, 1),
        (tan(x), 0, pi),
        (g(x), 0, 1),
    ],
    ids=lambda each: str(each)[:40],
)
def test_no_value_where_it_may_not_converge(f, lower, upper):
    assert integral(f, x, lower, upper, Facts()) is None


def test_a_pole_inside_is_not_integrated_across():
    assert integral(1 / x**2, x, -1, 1, Facts()) in (None, oo)


def test_a_parameter_that_may_be_zero_is_not_divided_by():
    value = integral(cos(n * x), x, 0, pi, Facts())
    assert value is None or value.subs(n, 0) == pi


def test_two_spellings_of_one_integral_agree():
    facts = Facts()
    first = canonical_integral(3 * g((x - mu) / s) / s, x, -oo, oo, facts)
    assert first.has(Integral)
    assert is_zero(first - 3 * canonical_integral(g(y), y, -oo, oo, facts), facts)
    assert not is_zero(first - 3 * canonical_integral(g(y), y, 0, oo, facts), facts)
