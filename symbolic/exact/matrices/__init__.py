"""Proofs about vectors and matrices, for every size.

A term becomes a polynomial in letters that do not commute, over scalar atoms such as traces (`polynomials`,
`algebra`, `lowering`). Givens and inverses are rewriting rules (`completion`, `inverses`). An index, a block and a
random vector are letters too (`structure`, `sums`, `chance`), and a gradient is read off a differential
(`differentials`). What is left to show of scalars goes to the scalar engine (`scalars`).
"""

from symbolic.exact.matrices.engine import prove
from symbolic.exact.matrices.values import value_of

__all__ = ["prove", "value_of"]
