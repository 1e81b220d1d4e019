"""Sums of differences. F with F(k+1) - F(k) equal to the term is proposed, and then checked."""

from contextlib import suppress

import sympy
from sympy import Add, Expr, Mul, S, gamma, polygamma

from symbolic.exact.scalar.algebra.forms import UnknownError
from symbolic.exact.scalar.limits import finding
from symbolic.exact.scalar.limits.intervals import Piece
from symbolic.exact.scalar.normal_form import zero
from symbolic.exact.scalar.normal_form.products import power_sum
from symbolic.exact.scalar.normal_form.scope import ScalarScope
from symbolic.exact.scalar.series import hypergeometric

MAX_DEGREE = 10


def total(piece: Piece) -> Expr:
    k, inside = piece.x, piece.inside
    for propose in (_from_pairs, _from_gammas, _from_digamma):
        with suppress(ArithmeticError):
            primitive = propose(piece)
            following = primitive.xreplace({k: k + 1})
            if not all(is_finite_throughout(piece, each) for each in (primitive, following)):
                continue
            if zero.is_zero(inside, following - primitive - piece.f):
                first = inside.factored(primitive).xreplace({k: piece.lower})
                if not piece.upper.is_infinite:
                    return inside.factored(following).xreplace({k: piece.upper}) - first
                last = finding.one_sided(piece.scope, primitive, k, S.Infinity, -1)
                return last if last.is_infinite else last - first
    raise UnknownError


def is_finite_throughout(piece: Piece, e: Expr) -> bool:
    inside, written = piece.inside, piece.inside.factored(e)
    powers = [each for each in written.atoms(sympy.Pow) if not inside.is_nonnegative(each.exp)]
    return all(inside.is_nonzero(each.base) or isinstance(each.base, gamma) for each in powers) and all(
        inside.is_positive(call.args[-1]) for call in written.atoms(gamma, polygamma, sympy.log)
    )


def _from_pairs(piece: Piece) -> Expr:
    """Of each pair g(k+1) - g(k), the earlier member."""
    k, inside = piece.x, piece.inside
    terms = Add.make_args(inside.written(inside.form(piece.f)))
    earlier = [-a for a in terms if any(inside.vanishes(a.xreplace({k: k + 1}) + b) for b in terms)]
    if not earlier:
        raise UnknownError
    return Add(*earlier)


def _from_gammas(piece: Piece) -> Expr:
    """Gosper's equation: with h(k+1)/h(k) = A(k)/B(k), solve A(k)·X(k+1) - B(k-1)·X(k) = polynomial."""
    k, inside = piece.x, piece.inside
    term = hypergeometric.absorb_denominators(inside, hypergeometric.term_of(inside, piece.f, k), k)
    above = term.ratio * Mul(*(k + a for a in term.rising), *(d - k - 1 for d in term.under_falling))
    below = Mul(*(k - 1 + c for c in term.under_rising), *(b - k for b in term.falling))
    return below * _solve_difference(inside, above, below, term.rational, k) * piece.f / term.rational


def _solve_difference(scope: ScalarScope, above: Expr, below: Expr, polynomial: Expr, k: Expr) -> Expr:
    """From the top degree down; whether anything is left over shows when the proposal is checked."""
    solution = S.Zero
    for degree in range(min(max(_coefficients(scope, polynomial, k), default=0) + 1, MAX_DEGREE), -1, -1):
        image = above * (k + 1) ** degree - below * k**degree
        for top, leading in sorted(_coefficients(scope, image, k).items())[-1:]:
            weight = scope.normal(_coefficients(scope, polynomial, k).get(top, S.Zero) / leading)
            solution, polynomial = solution + weight * k**degree, scope.normal(polynomial - weight * image)
    return solution


def _coefficients(scope: ScalarScope, e: Expr, k: Expr) -> dict[Expr, Expr]:
    terms = power_sum(scope, e, k)
    if terms is None or not all(power.is_Integer and power >= 0 for power in terms):
        raise UnknownError
    return terms


def _from_digamma(piece: Piece) -> Expr:
    """Summation by parts, for polynomials times a harmonic number."""
    k, inside = piece.x, piece.inside
    normal = inside.normal(piece.f)
    calls = [call for call in sympy.ordered(normal.atoms(polygamma)) if call.has(k)]
    if len(calls) != 1 or calls[0].args[0] != 0:
        raise UnknownError
    z = calls[0].args[1]
    weight = inside.normal(normal.xreplace({calls[0]: S.One}) - normal.xreplace({calls[0]: S.Zero}))
    summed = _solve_difference(inside, S.One, S.One, weight, k)
    part = (summed - summed.xreplace({k: k - z + 1})) * calls[0]
    rest = inside.normal(piece.f - part.xreplace({k: k + 1}) + part)
    with suppress(UnknownError):
        return part + _solve_difference(inside, S.One, S.One, rest, k)
    # The normal form may have shifted the digamma function down a step.
    part = (summed - summed.xreplace({k: k - z})) * polygamma(0, z + 1)
    return part + _solve_difference(inside, S.One, S.One, inside.normal(piece.f - part.xreplace({k: k + 1}) + part), k)
