"""Sound real analysis on plain SymPy expressions: signs, a normal form, integrals, sums and limits.

An answer holds wherever the facts do, except at points where a denominator is zero.

From the bottom up: `algebra`, `signs`, `normal_form`, `limits`, then `integrals` and `series`. `inequalities` adds
calculus and induction to the search for a sign, and `convergence` vouches for what has no closed form.

Inside the package, failure to show something is an ArithmeticError. `facts`, `simplifying` and `analysis` turn it
into False or None.
"""

from symbolic.exact.scalar.analysis import (
    as_hypergeometric,
    canonical_integral,
    converges,
    integral,
    limit,
    product,
    series,
)
from symbolic.exact.scalar.facts import Facts
from symbolic.exact.scalar.simplifying import factorise, is_zero, normalise

__all__ = [
    "Facts",
    "as_hypergeometric",
    "canonical_integral",
    "converges",
    "factorise",
    "integral",
    "is_zero",
    "limit",
    "normalise",
    "product",
    "series",
]
