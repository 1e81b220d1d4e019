"""Statistics of the sample: symbols while they are computed with, sums and extremes when they are shown."""

from dataclasses import dataclass

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbolic.deriving.findings import Summary

N = Symbol("N", integer=True, positive=True)
AVERAGE = Symbol(r"\bar{x}", real=True)


class Total(sympy.Function):  # type: ignore[misc]
    """The sum over the sample of a function of one observation."""


class Largest(sympy.Function):  # type: ignore[misc]
    pass


class Smallest(sympy.Function):  # type: ignore[misc]
    pass


class Median(sympy.Function):  # type: ignore[misc]
    """The middle value, or the midpoint of the two middle ones."""


_SHOWN = {Summary.LARGEST: Largest, Summary.SMALLEST: Smallest, Summary.MEDIAN: Median}


@dataclass(frozen=True)
class Statistic:
    """`symbol` stands for the mean, or an order statistic, of `of`: a function of `x` and of earlier statistics."""

    symbol: Symbol
    kind: Summary
    of: Expr
    x: Symbol

    @property
    def shown(self) -> Expr:
        if self.kind is not Summary.MEAN:
            return _SHOWN[self.kind](self.of)
        return AVERAGE if self.of == self.x else total(self.of, self.x) / N


def total(expr: Expr, x: Symbol) -> Expr:
    """The sum of `expr` over the sample, term by term, with the constants taken out."""
    coefficients: dict[Expr, Expr] = {}
    for term in Add.make_args(expr):
        constant, varying = term.as_independent(x, as_Add=False)
        for factor in Mul.make_args(varying):
            if factor.is_Add:  # −2x + 2μ is −2 (x − μ)
                size, plain = factor.primitive()
                rest, observed = plain.as_independent(x, as_Add=True)
                sign = -1 if observed.could_extract_minus_sign() and not rest.is_positive else 1
                constant, varying = constant * size * sign, varying / factor * (sign * plain)
        coefficients[varying] = coefficients.get(varying, S.Zero) + constant
    free = coefficients.pop(S.One, S.Zero)
    rest = Add(*(N * term for term in Add.make_args(min(free, sympy.expand_mul(free), key=sympy.count_ops))))
    return rest + Add(*(constant * Total(varying) for varying, constant in coefficients.items()))


def spelled_out(expr: Expr, statistics: tuple[Statistic, ...]) -> Expr:
    """`expr` with each statistic's symbol replaced by what it stands for."""
    for statistic in reversed(statistics):
        expr = expr.xreplace({statistic.symbol: statistic.shown})
    return expr
