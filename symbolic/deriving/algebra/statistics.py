"""Statistics of the sample: symbols while they are computed with, sums and extremes when they are shown."""

from dataclasses import dataclass

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbolic.deriving.inputs.problem import bar

N = Symbol("N", integer=True, positive=True)


class OverRows(sympy.Function):  # type: ignore[misc]
    """A statistic of a function of one row."""

    is_real = True


class Total(OverRows):
    pass


class Largest(OverRows):
    pass


class Smallest(OverRows):
    pass


class Median(OverRows):
    """The middle value, or the midpoint of the two middle ones."""


def average(letter: Symbol) -> Symbol:
    return Symbol(bar(letter.name), real=True)


@dataclass(frozen=True)
class SampleStatistic:
    """`symbol` stands for a statistic of `of`: a function of `x` and of earlier statistics. A Total is divided by N."""

    symbol: Symbol
    kind: type[OverRows]
    of: Expr
    x: Symbol

    @property
    def shown(self) -> Expr:
        if self.kind is not Total:
            return self.kind(self.of)
        return average(self.x) if self.of == self.x else total(self.of, self.x) / N


def total(expr: Expr, *letters: Symbol) -> Expr:
    """The sum of `expr` over the rows, term by term, with what is free of the letters taken out."""
    coefficients: dict[Expr, Expr] = {}
    for term in Add.make_args(expr):
        constant, varying = term.as_independent(*letters, as_Add=False)
        for factor in Mul.make_args(varying):
            if factor.is_Add:  # −2x + 2μ is −2 (x − μ)
                size, plain = factor.primitive()
                rest, observed = plain.as_independent(letters[0], as_Add=True)
                is_a_bound = rest.is_positive and not rest.has(sympy.exp)  # as in m − x
                sign = -1 if observed.could_extract_minus_sign() and not is_a_bound else 1
                constant, varying = constant * size * sign, varying / factor * (sign * plain)
        coefficients[varying] = coefficients.get(varying, S.Zero) + constant
    free = coefficients.pop(S.One, S.Zero)
    rest = Add(*(N * term for term in Add.make_args(min(free, sympy.expand_mul(free), key=sympy.count_ops))))
    return rest + Add(*(constant * Total(varying) for varying, constant in coefficients.items()))
