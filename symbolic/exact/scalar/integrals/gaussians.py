"""Integrals of x^n · exp(quadratic), alone over any interval, or with an erf or a wave over the whole line."""

import sympy
from sympy import Expr, S, erf, exp, sqrt

from symbolic.exact.scalar.normal_form import open_conditions
from symbolic.exact.scalar.normal_form.products import PowerProduct, linear_parts, power_sum
from symbolic.exact.scalar.normal_form.scope import ScalarScope

MAX_DEGREE = 40


def gaussian(scope: ScalarScope, product: PowerProduct, x: Expr, lower: Expr, upper: Expr) -> Expr | None:
    """The integral of the product without its constant."""
    terms = power_sum(scope, product.exponent, x)
    if (
        terms is None
        or 2 not in terms
        or not terms.keys() <= {0, 1, 2}
        or not _falls(scope, -terms[S(2)], upper - lower)
    ):
        return None
    others = dict(product.powers)
    degree = others.pop(x, S.Zero)
    if not (degree.is_Integer and 0 <= degree <= MAX_DEGREE):
        return None
    rate, slope, front = -terms[S(2)], terms.get(S.One, S.Zero), exp(terms.get(S.Zero, S.Zero))
    if not others:
        centre = scope.normal(slope / (2 * rate))
        return front * exp(rate * centre**2) * _moment(x, degree, rate, centre, lower, upper)
    if lower is S.NegativeInfinity and upper is S.Infinity and list(others.values()) == [1]:
        b = sympy.Dummy("b", real=True)
        mean = _mean_of_call(scope, next(iter(others)), x, b / (2 * rate), rate)
        if mean is not None:  # each factor x is a derivative in the slope
            return front * (sqrt(S.Pi / rate) * exp(b**2 / (4 * rate)) * mean).diff(b, degree).xreplace({b: slope})
    return None


def _falls(scope: ScalarScope, rate: Expr, length: Expr) -> bool:
    """Over a finite range the integral exists whatever the sign, so that is no condition to ask for."""
    return open_conditions.positive(scope, rate) if length.has(S.Infinity) else scope.is_positive(rate)


def _moment(x: Expr, degree: Expr, rate: Expr, centre: Expr, lower: Expr, upper: Expr) -> Expr:
    def across(primitive: Expr, at_infinity: int) -> Expr:
        top, bottom = (
            at_infinity * sympy.sign(e) if e.is_infinite else primitive.xreplace({x: e}) for e in (upper, lower)
        )
        return top - bottom

    moments = [S.Zero, sqrt(S.Pi / rate) / 2 * across(erf(sqrt(rate) * (x - centre)), 1)]
    for n in range(degree):  # by parts
        boundary = across(x**n * exp(-rate * (x - centre) ** 2), 0)
        moments.append(centre * moments[-1] + (n * moments[-2] - boundary) / (2 * rate))
    return moments[-1]


def _mean_of_call(scope: ScalarScope, call: Expr, x: Expr, centre: Expr, rate: Expr) -> Expr | None:
    """Its average under the density proportional to exp(-rate·(x - centre)²)."""
    line = linear_parts(scope, call.args[0], x) if isinstance(call, erf | sympy.sin | sympy.cos) else None
    if line is None:
        return None
    at_centre, spread = line[0] * centre + line[1], line[0] ** 2 / rate
    return erf(at_centre / sqrt(1 + spread)) if isinstance(call, erf) else call.func(at_centre) * exp(-spread / 4)
