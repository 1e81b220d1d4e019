"""Sound real analysis on plain SymPy expressions: signs, a normal form, integrals, sums and limits.

An answer holds wherever the facts do, except at points where a denominator is zero.
"""

from symbolic.exact.scalar.algebra import factorise, is_zero, normalise
from symbolic.exact.scalar.analysis import canonical_integral, integral, limit, product, series
from symbolic.exact.scalar.facts import Facts

__all__ = ["Facts", "canonical_integral", "factorise", "integral", "is_zero", "limit", "normalise", "product", "series"]
