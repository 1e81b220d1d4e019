"""The integrals that everything else is reduced to: gamma, beta, beta-prime, Gaussian and Bessel kernels.

Each takes one product, checks that the integral converges, and gives its value without the product's constant.
"""

from dataclasses import dataclass

import sympy
from sympy import Expr, S, exp, gamma, log, lowergamma, sqrt

from symbolic.exact.scalar.products import Product, power_sum
from symbolic.exact.scalar.scope import Scope

MAX_LOG_POWER = 6
MAX_GAUSSIAN_DEGREE = 40


@dataclass(frozen=True)
class Shape:
    """u^(s-1) · log(u)^logs · (a + b·u^k)^p · log(a + b·u^k)^binomial_logs · exp(Σ rates[j]·u^j), for u > 0."""

    s: Expr
    logs: int
    rates: dict[Expr, Expr]
    binomial: tuple[Expr, Expr, Expr] | None
    p: Expr
    binomial_logs: int
    unit: Expr


def shape_of(scope: Scope, product: Product, u: Expr) -> Shape | None:
    rates = power_sum(scope, product.exponent, u)
    if rates is None:
        return None
    s, p, unit, logs, binomial_logs = S.One, S.Zero, exp(rates.pop(S.Zero, S.Zero)), 0, 0
    binomial = None
    for base, power in product.powers:
        is_log = isinstance(base, log)
        if is_log and not (power.is_Integer and 0 < power <= MAX_LOG_POWER):
            return None
        inner = base.args[0] if is_log else base
        if inner == u:
            s, logs = (s, int(power)) if is_log else (s + power, logs)
            continue
        if not is_log and power.is_Integer and scope.is_positive(-inner):
            inner, unit = -inner, unit * (-1) ** power
        if binomial not in (None, inner):
            return None
        binomial = inner
        p, binomial_logs = (p, int(power)) if is_log else (p + power, binomial_logs)
    if binomial is None:
        return Shape(s, logs, rates, None, p, 0, unit)
    terms = power_sum(scope, binomial, u)
    if terms is None or len(terms) != 2 or S.Zero not in terms:
        return None
    a = terms.pop(S.Zero)
    [(k, b)] = terms.items()
    return Shape(s, logs, rates, (a, b, k), p, binomial_logs, unit)


_S, _P = sympy.Dummy("s", real=True), sympy.Dummy("p", real=True)


def _with_logs(value: Expr, shape: Shape) -> Expr:
    """Each factor log(u) is a derivative in s, and each log of the binomial a derivative in p."""
    if shape.logs or shape.binomial_logs:
        value = value.diff(_S, shape.logs, _P, shape.binomial_logs)
    return shape.unit * value.xreplace({_S: shape.s, _P: shape.p})


def _size(scope: Scope, k: Expr) -> Expr | None:
    return k if scope.is_positive(k) else -k if scope.is_positive(-k) else None


def over_half_line(scope: Scope, shape: Shape) -> Expr | None:
    if shape.binomial is not None:
        return None if shape.rates else _beta_prime(scope, shape, *shape.binomial)
    if not all(scope.is_positive(-rate) for rate in shape.rates.values()):
        return None
    if len(shape.rates) == 2:
        return _bessel(scope, shape)
    if len(shape.rates) != 1:
        return None
    [(k, rate)] = shape.rates.items()
    size = _size(scope, k)
    if size is None or not scope.is_positive(shape.s / k):
        return None
    return _with_logs(gamma(_S / k) * (-rate) ** (-_S / k) / size, shape)


def _beta_prime(scope: Scope, shape: Shape, a: Expr, b: Expr, k: Expr) -> Expr | None:
    size = _size(scope, k)
    if size is None or not all(map(scope.is_positive, (a, b, shape.s / k, -shape.p - shape.s / k))):
        return None
    first = _S / k
    return _with_logs(a ** (_P + first) * b**-first * gamma(first) * gamma(-_P - first) / (gamma(-_P) * size), shape)


def _bessel(scope: Scope, shape: Shape) -> Expr | None:
    (k, first), (other, second) = shape.rates.items()
    size = _size(scope, k)
    if size is None or shape.logs or not scope.vanishes(k + other):
        return None
    order = scope.normal(shape.s / k)
    return shape.unit * 2 * (second / first) ** (order / 2) * sympy.besselk(order, 2 * sqrt(first * second)) / size


def from_zero(scope: Scope, shape: Shape, end: Expr) -> Expr | None:
    """The integral from 0 to a finite positive end."""
    if not scope.is_positive(shape.s):
        return None
    if shape.binomial is not None:
        return None if shape.rates else _beta(scope, shape, end, *shape.binomial)
    if not shape.rates:
        return _with_logs(end**_S / _S, shape)
    if len(shape.rates) > 1 or shape.logs:
        return None
    [(k, rate)] = shape.rates.items()
    if not (scope.is_positive(k) and scope.is_positive(-rate)):
        return None
    return shape.unit * lowergamma(shape.s / k, -rate * end**k) * (-rate) ** (-shape.s / k) / k


def _beta(scope: Scope, shape: Shape, end: Expr, a: Expr, b: Expr, k: Expr) -> Expr | None:
    if not (scope.is_positive(a) and scope.is_positive(k)):
        return None
    first, reach = _S / k, -b * end**k / a
    if scope.vanishes(reach - 1) and scope.is_positive(shape.p + 1):
        return _with_logs(a**_P * end**_S * gamma(first) * gamma(_P + 1) / (gamma(first + _P + 1) * k), shape)
    if shape.logs or shape.binomial_logs:
        return None
    first = shape.s / k
    if scope.is_positive(b):
        second, reach = -shape.p - first, reach / (reach - 1)
    elif scope.is_positive(-b) and scope.is_nonnegative(1 - reach):
        second, b = shape.p + 1, -b
    else:
        return None
    if not scope.is_positive(second):
        return None
    return shape.unit * a ** (shape.p + first) * b**-first * sympy.betainc(first, second, 0, reach) / k


def gaussian(scope: Scope, product: Product, x: Expr, lower: Expr, upper: Expr) -> Expr | None:
    """x^n · exp(quadratic) over any interval."""
    terms = power_sum(scope, product.exponent, x)
    if terms is None or 2 not in terms or not terms.keys() <= {0, 1, 2} or not scope.is_positive(-terms[S(2)]):
        return None
    degree = dict(product.powers).get(x, S.Zero)
    if any(base != x for base, _ in product.powers) or not (degree.is_Integer and 0 <= degree <= MAX_GAUSSIAN_DEGREE):
        return None
    rate, offset = -terms[S(2)], terms.get(S.Zero, S.Zero)
    centre = scope.normal(terms.get(S.One, S.Zero) / (2 * rate))

    def across(primitive: Expr, at_infinity: int) -> Expr:
        values = [
            S(at_infinity) * sympy.sign(e) if e.is_infinite else primitive.xreplace({x: e}) for e in (upper, lower)
        ]
        return values[0] - values[1]

    moments = [S.Zero, sqrt(S.Pi / rate) / 2 * across(sympy.erf(sqrt(rate) * (x - centre)), 1)]
    for n in range(degree):  # by parts
        boundary = across(x**n * exp(-rate * (x - centre) ** 2), 0)
        moments.append(centre * moments[-1] + (n * moments[-2] - boundary) / (2 * rate))
    return exp(offset + rate * centre**2) * moments[-1]
