"""Random variables with known laws, in which estimators are written, and the expectations of functions of one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.separation import logarithm
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.tidying import end_value, tidy
from symbolic.exact import scalar
from symbolic.exact.scalar import Facts

_GROWTH = 8  # a function that grows more slowly than this power has a mean under any light-tailed law


@dataclass(frozen=True)
class Moment:
    """`value` where each of `positive` is positive. Elsewhere the integral diverges. NaN stands for ∞ − ∞."""

    value: Expr
    positive: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Source:
    symbol: Symbol
    definition: Expr  # in the statistics
    facts: Facts

    def moment(self, function: Expr) -> Moment | None:
        """The expectation of a function of `symbol`, or None where it was not found."""
        raise NotImplementedError

    def _kernel(self, function: Expr) -> tuple[Expr, Expr, int] | None:
        """(p, c, k) where the function is s^p e^(cs) (ln s)^k."""
        power, growth, logs = S.Zero, S.Zero, 0
        for factor in sympy.Mul.make_args(function):
            base, exponent = factor.as_base_exp()
            if base == sympy.log(self.symbol) and exponent.is_Integer and exponent > 0:
                logs += int(exponent)
            elif base == self.symbol and not exponent.has(self.symbol):
                power += exponent
            elif not (base.has(self.symbol) or (exponent / self.symbol).has(self.symbol)):
                growth += exponent / self.symbol * logarithm(base, self.facts)
            else:
                return None
        return power, growth, logs

    def _is_tame(self, function: Expr, lower: Expr, upper: Expr) -> bool:
        """Whether a function that is finite inside the range is so at a finite end, and modest at an infinite one."""
        for end, side in ((lower, 1), (upper, -1)):
            damped = function / self.symbol**_GROWTH if end.is_infinite else function
            limit = end_value(damped, self.symbol, end, side, self.facts)
            if limit is None or limit.is_infinite:
                return False
        return True

    def _integral(self, function: Expr, density: Expr, lower: Expr, upper: Expr) -> Moment | None:
        if not self._is_tame(function, lower, upper):
            return None
        variable = Symbol("u", **self.symbol.assumptions0)
        body = (function * density).xreplace({self.symbol: variable})
        return Moment(sympy.Integral(body, (variable, lower, upper)))


@dataclass(frozen=True)
class Gamma(Source):
    shape: Expr
    rate: Expr

    @property
    def density(self) -> Expr:
        s = self.symbol
        return self.rate**self.shape * s ** (self.shape - 1) * sympy.exp(-self.rate * s) / sympy.gamma(self.shape)

    def moment(self, function: Expr) -> Moment | None:
        kernel = self._kernel(function)
        if kernel is None:
            return self._integral(function, self.density, S.Zero, S.Infinity)
        power, growth, logs = kernel
        shape, rate = self.shape + power, self.rate - growth
        ratio = sympy.rf(self.shape, power) if power.is_Integer else sympy.gamma(shape) / sympy.gamma(self.shape)
        tilt = tidy(self.rate / rate) ** self.shape
        cumulants = [sympy.digamma(shape) - sympy.log(rate), *(sympy.polygamma(k, shape) for k in range(1, logs))]
        needs = (shape,) if logs or not self.facts.is_nonnegative(power) else ()
        return Moment(ratio * tilt / rate**power * raw_moment(tuple(cumulants[:logs])), (*needs, rate))


@dataclass(frozen=True)
class Largest(Source):
    """The largest of `count` independent uniform variables on (0, 1)."""

    count: Expr

    def moment(self, function: Expr) -> Moment | None:
        kernel = self._kernel(function)
        if kernel is None or kernel[1] != 0:
            return self._integral(function, self.count * self.symbol ** (self.count - 1), S.Zero, S.One)
        power, _, logs = kernel
        value = self.count * (-1) ** logs * sympy.factorial(logs) / (self.count + power) ** (logs + 1)
        return Moment(value, (self.count + power,))


@dataclass(frozen=True)
class Average(Source):
    """The mean of N copies of T, in an exponential family. Each cumulant of T is the η-derivative of the last."""

    mean: Expr
    parameter: Symbol
    slope: Expr  # dη/dθ

    @cache  # noqa: B019 - the sources of a derivation live as long as its cached model
    def cumulant(self, order: int) -> Expr:
        return self.mean if order == 1 else tidy(self.cumulant(order - 1).diff(self.parameter) / self.slope)

    def moment(self, function: Expr) -> Moment | None:
        power, growth, logs = self._kernel(function) or (S.NaN, S.NaN, 0)
        if growth == 0 and not logs and power.is_Integer and power >= 0:
            return Moment(self._polynomial(int(power)))
        return self._beyond_polynomials(function, power if not logs else S.NaN, growth)

    def _polynomial(self, degree: int) -> Expr:
        return raw_moment(tuple(self.cumulant(order) / N ** (order - 1) for order in range(1, degree + 1)))

    def _beyond_polynomials(self, function: Expr, power: Expr, growth: Expr) -> Moment | None:
        return None


@dataclass(frozen=True)
class Normal(Average):
    def _beyond_polynomials(self, function: Expr, power: Expr, growth: Expr) -> Moment | None:
        variance = self.cumulant(2) / N
        if power.is_Integer and power < 0:
            return Moment(S.Infinity if power.is_even else S.NaN)
        if power.is_Integer:
            cumulants = (self.mean + growth * variance, variance, *[S.Zero] * int(power))[: int(power)]
            return Moment(sympy.exp(growth * self.mean + growth**2 * variance / 2) * raw_moment(cumulants))
        if not function.has(sympy.Max, sympy.Min) or not function.as_numer_denom()[1].is_number:
            return None  # it may have a pole, which the normal law would reach
        density = sympy.exp(-((self.symbol - self.mean) ** 2) / (2 * variance)) / sympy.sqrt(2 * S.Pi * variance)
        return self._integral(function, density, S.NegativeInfinity, S.Infinity)


@dataclass(frozen=True)
class InverseGaussian(Average):
    def _beyond_polynomials(self, function: Expr, power: Expr, growth: Expr) -> Moment | None:
        if growth != 0 or not power.is_Integer:
            return None
        return Moment(self._polynomial(int(1 - power)) * self.mean ** (2 * power - 1))


@dataclass(frozen=True)
class Reciprocal(Average):
    """For a positive T: 1/S^k is the integral of t^(k−1) e^(−tS) / (k−1)!, and e^(−tS) only shifts η.

    `natural` is η, which falls to −∞ as the parameter goes down to `start`.
    """

    natural: Expr
    start: Expr

    def _beyond_polynomials(self, function: Expr, power: Expr, growth: Expr) -> Moment | None:
        if growth != 0 or power not in (-1, -2):
            return None
        theta, other = self.parameter, sympy.Dummy(**self.parameter.assumptions0)
        facts = self.facts.with_conditions(sympy.Gt(other, self.start), sympy.Lt(other, theta))
        shifted = Symbol("#shifted", **theta.assumptions0)
        normaliser = scalar.integral(
            tidy(self.mean * self.slope).xreplace({theta: shifted}), shifted, other, theta, facts
        )
        if normaliser is None:
            return None
        shift = (self.natural - self.natural.xreplace({theta: other})) ** (-power - 1)
        integrand = shift * sympy.exp(sympy.expand(-N * normaliser)) * self.slope.xreplace({theta: other})
        value = scalar.integral(integrand, other, self.start, theta, self.facts)
        is_plain = value is not None and value.is_rational_function()
        return Moment(value / N**power) if is_plain else None


@dataclass(frozen=True)
class Count(Source):
    """A variable on the integers from `lower` to `upper`, with light tails. Functions of it must be finite there."""

    mass: Expr
    lower: Expr
    upper: Expr

    def moment(self, function: Expr) -> Moment | None:
        index = Symbol("j", integer=True, nonnegative=self.symbol.is_nonnegative)
        summand = (function * self.mass).xreplace({self.symbol: index})
        if not function.has(sympy.Max, sympy.Min) and self._kernel(function):
            closed = scalar.series(summand, index, self.lower, self.upper, self.facts)
            if closed is not None:
                return Moment(closed)
        if not self._is_tame(function, self.lower, self.upper):
            return None
        series = self._hypergeometric(function) if self.upper.is_infinite and self.lower == 0 else None
        return Moment(series or sympy.Sum(summand, (index, self.lower, self.upper)))

    def _hypergeometric(self, function: Expr) -> Expr | None:
        """The series as pFq, where the ratio of its terms splits into linear factors."""
        s = self.symbol
        if not function.is_rational_function(s):
            return None
        total = S.Zero
        for part in sympy.Add.make_args(sympy.apart(function, s)):
            term = part * self.mass
            ratio = scalar.factorise(term.xreplace({s: s + 1}) / term * (s + 1), self.facts)
            top, bottom = (side.as_poly(s) for side in ratio.as_numer_denom())
            if top is None or bottom is None or term.xreplace({s: S.Zero}) == 0:
                return None
            above, below = ([-root for root in sympy.roots(side, multiple=True)] for side in (top, bottom))
            if (len(above), len(below)) != (top.degree(), bottom.degree()):
                return None
            series = _hypergeometric(above, below, tidy(top.LC() / bottom.LC()))
            total += sympy.powsimp(term.xreplace({s: S.Zero}) * series) if part.has(s) else part
        return total


def _hypergeometric(above: list[Expr], below: list[Expr], z: Expr) -> Expr:
    if (len(above), len(below)) == (2, 1):  # Euler's transformation, where it leaves plainer parameters
        others = [sympy.expand(below[0] - each) for each in above]
        if all(each.is_number for each in others):
            return sympy.expand(1 - z) ** sympy.expand(below[0] - sum(above)) * sympy.hyper(others, below, z)
    return sympy.hyper(above, below, z)


def raw_moment(cumulants: tuple[Expr, ...]) -> Expr:
    """E[Y^n] from the first n cumulants of Y."""
    moments = [S.One]
    for n in range(len(cumulants)):
        moments.append(sympy.Add(*(sympy.binomial(n, k) * cumulants[k] * moments[n - k] for k in range(n + 1))))
    return moments[-1]
