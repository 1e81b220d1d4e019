"""Proves claims about open laws. A conditional is a ratio of marginals, and marginals are atoms that sums reduce.

`lowering` makes a rational function of `atoms` in `algebra`'s normal form. `independence` factorises marginals,
`totals` sums them out, `derivatives` differentiates them, and `signs` has the inequalities.
"""

from symbolic.exact.probability.engine import prove

__all__ = ["prove"]
