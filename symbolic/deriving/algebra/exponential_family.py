"""Moments that follow from the mass being 1 for every parameter, where the density itself cannot be summed."""

import sympy
from sympy import Add, Expr, S

from symbolic.deriving.algebra.separation import separate
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.steps import MeanStep
from symbolic.deriving.algebra.tidying import end_value, tidy
from symbolic.exact import scalar

_HIGHEST = 8


def mean_of(quantity: Expr, step: MeanStep) -> Expr | None:
    """For a sum of powers of the step's average, from −2 up."""
    average, terms = step.statistics[0].symbol, []
    for function, coefficient in separate(quantity, average).items():
        base, power = (average, S.Zero) if function == 1 else function.as_base_exp()
        if base != average or power not in range(-2, _HIGHEST):
            return None
        moment = _raw_moment(step, int(power)) if power >= 0 else _reciprocal(step, int(-power))
        if moment is None:
            return None
        terms.append(coefficient * moment)
    return tidy(Add(*terms))


def _raw_moment(step: MeanStep, order: int) -> Expr:
    """Each cumulant is the derivative of the last in the natural parameter."""
    cumulants, moments = [step.mean], [S.One]
    for n in range(order):
        moments.append(Add(*(sympy.binomial(n, k) * cumulants[k] * moments[n - k] for k in range(n + 1))))
        cumulants.append(tidy(cumulants[-1].diff(step.parameter) / step.slope / N))
    return moments[-1]


def _reciprocal(step: MeanStep, order: int) -> Expr | None:
    """For a positive sum S: 1/S^k is the integral of t^(k−1) e^(−tS), and e^(−tS) only shifts the natural parameter."""
    model, theta, start = step.model, step.parameter, step.ends[0][0]
    falls = end_value(step.natural, theta, start, 1, model.facts) is S.ComplexInfinity
    if not (falls and model.sign(step.slope) == (1, True) and model.on_support.is_positive(step.statistics[0].of)):
        return None
    other, between = (sympy.Dummy(**theta.assumptions0) for _ in range(2))
    facts = model.facts.with_conditions(sympy.Gt(other, start), sympy.Lt(other, theta))
    normaliser = scalar.integral(tidy(step.mean * step.slope).xreplace({theta: between}), between, other, theta, facts)
    if normaliser is None:
        return None
    shift = (step.natural - step.natural.xreplace({theta: other})) ** (order - 1)
    integrand = shift * sympy.exp(sympy.expand(-N * normaliser)) * step.slope.xreplace({theta: other})
    value = scalar.integral(integrand, other, start, theta, model.facts)
    return value * N**order if value is not None and value.is_rational_function() else None
