"""One spelling for an integral that has no closed form."""

import sympy
from sympy import Expr, S

from symbolic.exact.scalar.limits import finding
from symbolic.exact.scalar.limits.continuity import is_smooth
from symbolic.exact.scalar.limits.intervals import is_ordered, piece_of
from symbolic.exact.scalar.normal_form.products import linear_parts, products_of
from symbolic.exact.scalar.normal_form.scope import ScalarScope

# One variable for each depth of nesting, so that an outer integral never captures an inner one's.
_VARIABLES = [sympy.Dummy(f"v{depth}", real=True) for depth in range(8)]


def canonical_integral(scope: ScalarScope, f: Expr, x: Expr, lower: Expr, upper: Expr) -> Expr:
    """A sum of constants times unevaluated integrals. It splits a sum only where each part is known to converge,
    or holds an unknown function, whose integrals are taken to exist."""
    v = next(each for each in _VARIABLES if not any(e.has(each) for e in (f, lower, upper)))
    if f.has(sympy.Integral, sympy.Sum, sympy.Derivative):
        constant, rest = f.as_independent(x, as_Add=False)
        return constant * sympy.Integral(rest.subs(x, v), (v, lower, upper))
    origin, unit = _standard_scale(scope, f, x, lower, upper)
    y = sympy.Dummy("y", real=True)
    moved = f.xreplace({x: origin + unit * y}) * unit
    ends = [_moved_end(scope, end, origin, unit) for end in (lower, upper)]
    if not is_ordered(scope, *ends) and (
        is_ordered(scope, ends[1], ends[0]) or ends[1].sort_key() < ends[0].sort_key()
    ):
        ends, moved = ends[::-1], -moved
    terms = [(each.constant, each.varying) for each in products_of(scope, moved, y)]
    if len(terms) > 1 and not all(_converges(scope, term, y, *ends) for _, term in terms):
        terms = [scope.factored(moved).as_independent(y, as_Add=False)]
    return sympy.Add(*(c * sympy.Integral(scope.normal(term.xreplace({y: v})), (v, *ends)) for c, term in terms))


def _moved_end(scope: ScalarScope, end: Expr, origin: Expr, unit: Expr) -> Expr:
    if end.is_infinite:
        return end if scope.is_positive(unit) else -end
    return scope.normal((end - origin) / unit)


def _standard_scale(scope: ScalarScope, f: Expr, x: Expr, lower: Expr, upper: Expr) -> tuple[Expr, Expr]:
    """x = origin + unit·y makes the argument of an unknown function y, or else puts the ends at 0 and 1."""
    for call in sorted(f.atoms(sympy.core.function.AppliedUndef), key=sympy.default_sort_key):
        for argument in call.args:
            line = linear_parts(scope, argument, x) if argument.has(x) else None
            if line is not None and (scope.is_positive(line[0]) or scope.is_positive(-line[0])):
                return -line[1] / line[0], 1 / line[0]
    if not (lower.is_infinite or upper.is_infinite):
        return (lower, upper - lower) if scope.is_nonzero(upper - lower) else (S.Zero, S.One)
    origin = next((end for end in (lower, upper) if not end.is_infinite), S.Zero)
    unit = S.One if upper is S.Infinity else S.NegativeOne
    for product in products_of(scope, f, x)[:1]:
        line = linear_parts(scope, product.exponent, x)
        if line is not None and scope.is_positive(-line[0] * unit):
            unit = -1 / line[0]
    return origin, unit


def _converges(scope: ScalarScope, f: Expr, x: Expr, lower: Expr, upper: Expr) -> bool:
    if any(call.has(x) for call in f.atoms(sympy.core.function.AppliedUndef)):
        return True
    try:
        piece = piece_of(scope, f, x, lower, upper)
        ends = ((lower, 1), (upper, -1))
        return (
            is_ordered(scope, lower, upper)
            and is_smooth(piece.inside, piece.f, piece.x)
            and all(finding.diverges_to(scope, f, x, end, side) == 0 for end, side in ends)
        )
    except ArithmeticError:
        return False
