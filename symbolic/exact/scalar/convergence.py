"""Whether an integral or a series with no closed form has a finite value, and a series as a hypergeometric one."""

import sympy
from sympy import Expr, S

from symbolic.exact.scalar.algebra.forms import UnknownError
from symbolic.exact.scalar.limits import finding
from symbolic.exact.scalar.limits.continuity import is_smooth
from symbolic.exact.scalar.limits.intervals import is_ordered, piece_of
from symbolic.exact.scalar.normal_form.scope import ScalarScope
from symbolic.exact.scalar.series import telescoping
from symbolic.exact.scalar.series.sums import piece_of_range


def integral_converges(scope: ScalarScope, f: Expr, x: Expr, lower: Expr, upper: Expr) -> Expr:
    """1 if it does: the integrand is smooth inside, and its leading term at each end is integrable."""
    piece = piece_of(scope, f, x, lower, upper)
    if not (is_ordered(scope, lower, upper) and is_smooth(piece.inside, piece.f, piece.x)):
        raise UnknownError
    ends = ((piece.lower, 1), (piece.upper, -1))
    if any(finding.diverges_to(scope, piece.f, piece.x, end, side) != 0 for end, side in ends):
        raise UnknownError
    return S.One


def series_converges(scope: ScalarScope, term: Expr, k: Expr, lower: Expr, upper: Expr) -> Expr:
    """1 if it does, by the ratio test."""
    piece = piece_of_range(scope, term, k, lower, upper)
    if lower.is_infinite or not telescoping.is_finite_throughout(piece, piece.f):
        raise UnknownError
    ratio = finding.one_sided(scope, _ratio(piece.inside, piece.f, piece.x), piece.x, S.Infinity, -1)
    if ratio.is_infinite or not (scope.is_positive(1 - ratio) and scope.is_positive(1 + ratio)):
        raise UnknownError
    return S.One


def _ratio(scope: ScalarScope, term: Expr, k: Expr) -> Expr:
    return scope.factored(term.xreplace({k: k + 1}) / term)


def as_hypergeometric(scope: ScalarScope, term: Expr, k: Expr, lower: Expr, upper: Expr) -> Expr:
    """A convergent series as pFq, where the ratio of its positive terms splits into linear factors."""
    piece = piece_of_range(scope, term.xreplace({k: k + lower}), k, S.Zero, upper)
    if not piece.inside.is_positive(piece.f):
        raise UnknownError
    ratio = _ratio(piece.inside, piece.f, piece.x) * (piece.x + 1)
    top, bottom = (side.as_poly(piece.x) for side in ratio.as_numer_denom())
    if top is None or bottom is None:
        raise UnknownError
    above, below = ([-root for root in sympy.roots(side, multiple=True)] for side in (top, bottom))
    if (len(above), len(below)) != (top.degree(), bottom.degree()) or not all(map(scope.is_positive, below)):
        raise UnknownError
    first, z = scope.factored(piece.f.xreplace({piece.x: S.Zero})), sympy.expand(top.LC() / bottom.LC())
    if (len(above), len(below)) == (2, 1):  # Euler's transformation, where it leaves plainer parameters
        others = [sympy.expand(below[0] - each) for each in above]
        if all(each.is_number for each in others):
            return first * sympy.expand(1 - z) ** sympy.expand(below[0] - sum(above)) * sympy.hyper(others, below, z)
    return first * sympy.hyper(above, below, z)
