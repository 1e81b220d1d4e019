"""Sound real analysis on plain SymPy expressions: signs, a normal form, integrals, sums and limits.

An answer holds wherever the facts do, except at points where a denominator is zero.

From the bottom up:
- `forms`, `factoring`: sparse polynomials in atoms. `scope` turns an expression into one, by the rules in `powers`,
  `functions` and `gammas`; `zero` and `cases` decide whether it vanishes.
- `conditions` and `consequences` record what is given; `signs` searches `bounds` and `certificates` for a sign, and
  `inequalities` adds calculus and induction. `probes` only prunes those searches.
- `asymptotics` and `expansions` find leading terms, for `limits` and for convergence.
- `integrals` reduces to `kernels` and `gaussians` by `substitutions`, or checks one of the `antiderivatives`.
- `sums` hands a term to `rational_sums`, `hypergeometric` or `telescoping`.
- `convergence` vouches for what has no closed form, and `needs` asks for the conditions that a value would need.

Inside the package, failure to show something is an ArithmeticError. `facts`, `algebra` and `analysis` turn it into
False or None.
"""

from symbolic.exact.scalar.algebra import factorise, is_zero, normalise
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
