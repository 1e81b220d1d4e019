"""The fundamental theorem of calculus. An antiderivative is only ever proposed; it is then checked."""

from contextlib import suppress

import sympy
from sympy import Expr, S, cos, exp, log, sin

from symbolic.exact.scalar.algebra.factoring import factor
from symbolic.exact.scalar.algebra.forms import UnknownError, constant, multiply
from symbolic.exact.scalar.algebra.powers import merge_exponents
from symbolic.exact.scalar.algebra.powers import power as raise_to
from symbolic.exact.scalar.limits import finding
from symbolic.exact.scalar.limits.continuity import check_constants, is_smooth
from symbolic.exact.scalar.limits.derivatives import derivative, slope
from symbolic.exact.scalar.limits.intervals import Piece
from symbolic.exact.scalar.normal_form import zero
from symbolic.exact.scalar.normal_form.products import PowerProduct, linear_parts, products_of

MAX_DEGREE = 30
MAX_PROPOSED_OPERATIONS = 30
_ELEMENTARY = (exp, log, sin, cos, sympy.tan, sympy.atan, sympy.asin, sympy.acos, sympy.erf, sympy.sinh, sympy.cosh)


def by_table(piece: Piece) -> Expr:
    """For sums of x^n·e^(ax), also times a sine or cosine, x^s·log(x)^n and g'·g^p."""
    f = piece.f
    if f.has(sin, cos):
        from sympy.simplify.fu import TR8

        for _ in range(3):  # products of waves become sums
            f = TR8(piece.inside.normal(f))
    terms = [each.constant * _tabled(piece, each) for each in products_of(piece.inside, f, piece.x)]
    return _evaluate(piece, sympy.Add(*terms))


def _tabled(piece: Piece, product: PowerProduct) -> Expr:
    scope, x, powers = piece.inside, piece.x, dict(product.powers)
    degree, logs = powers.pop(x, S.Zero), powers.pop(log(x), S.Zero)
    if not powers and product.exponent == 0 and _is_small(logs):
        if scope.vanishes(degree + 1):
            return log(_positive(piece, x)) ** (logs + 1) / (logs + 1)
        return x ** (degree + 1) * _by_parts(log(x), logs, degree + 1)
    line = linear_parts(scope, product.exponent, x) if not powers and not logs and _is_small(degree) else None
    if line is not None:
        return exp(product.exponent) * _by_parts(x, degree, line[0])
    if len(powers) == 1 and not logs and _is_small(degree) and set(powers.values()) == {1}:
        [wave] = powers
        if isinstance(wave, sin | cos):
            return _of_wave(piece, degree, product.exponent, wave)
    candidates = [exp(product.exponent)] if product.exponent != 0 else []
    for base, power in product.powers:
        candidates.append(log(_positive(piece, base)) if scope.vanishes(power + 1) else base ** (power + 1))
    for primitive in candidates:
        ratio = raise_to(scope, derivative(scope, scope.form(primitive), x), constant(-1))
        coefficient, monomial = factor(scope, merge_exponents(scope, multiply(ratio, scope.form(product.varying))))
        if not any(atom.expr.has(x) for atom, _ in monomial):
            return scope.written({monomial: coefficient}) * primitive
    raise UnknownError


def _of_wave(piece: Piece, degree: Expr, exponent: Expr, wave: Expr) -> Expr:
    """Integration by parts, on the coefficients of the cosine and the sine."""
    x, angle = piece.x, wave.args[0]
    growth, turning = (linear_parts(piece.inside, each, x) for each in (exponent, angle))
    if growth is None or turning is None:
        raise UnknownError
    a, b = growth[0], turning[0]
    c, s, total = S(int(isinstance(wave, cos))), S(int(isinstance(wave, sin))), S.Zero
    for j in range(degree + 1):
        c, s = (a * c - b * s) / (a**2 + b**2), (b * c + a * s) / (a**2 + b**2)
        total += (-1) ** j * sympy.ff(degree, j) * x ** (degree - j) * (c * cos(angle) + s * sin(angle))
    return exp(exponent) * total


def _is_small(n: Expr) -> bool:
    return bool(n.is_Integer and 0 <= n <= MAX_DEGREE)


def _by_parts(v: Expr, n: Expr, rate: Expr) -> Expr:
    """The antiderivative of v^n·e^(rate·v), over e^(rate·v)."""
    return sympy.Add(*((-1) ** j * sympy.ff(n, j) * v ** (n - j) / rate ** (j + 1) for j in range(n + 1)))


def _positive(piece: Piece, e: Expr) -> Expr:
    return -e if piece.inside.is_positive(-e) else e


def by_proposal(piece: Piece) -> Expr:
    """SymPy proposes, for small elementary integrands."""
    fixed, f = piece.inside.factored(piece.f).as_independent(piece.x, as_Add=False)
    if not _is_worth_asking(f, piece.x):
        raise UnknownError
    primitive = _proposed(f, piece.x)
    primitive = primitive.replace(sympy.Piecewise, lambda *branches: _generic_branch(branches))
    primitive = primitive.replace(log, lambda argument: log(_positive(piece, argument)))
    return _evaluate(piece, fixed * primitive)


def _is_worth_asking(f: Expr, x: Expr) -> bool:
    """SymPy searches for long where there is nothing elementary to find, and on rational functions with parameters."""
    calls = [call for call in f.atoms(sympy.Function) if call.has(x)]
    powers = [each for each in f.atoms(sympy.Pow) if each.base.has(x)]
    if sympy.count_ops(f) > MAX_PROPOSED_OPERATIONS or not all(each.exp.is_Rational for each in powers):
        return False
    if not calls:
        return f.free_symbols == {x} or sum(each.base.is_Add for each in powers) <= 1
    if not all(isinstance(call, _ELEMENTARY) and call.args[0].as_poly(x) is not None for call in calls):
        return False
    waves = [call for call in calls if isinstance(call, exp | sin | cos)]
    divisors = {each.base for each in powers if each.exp.is_negative}
    if len(waves) < len(calls):
        return len(calls) == 1 and divisors <= {x}
    return all(sympy.degree(call.args[0], x) == 1 for call in waves) and not any(d.is_polynomial(x) for d in divisors)


def _generic_branch(branches: tuple[Expr, ...]) -> Expr:
    return next(value for value, condition in branches if not condition.has(sympy.Eq) or condition is S.true)


def _proposed(f: Expr, x: Expr) -> Expr:
    from sympy.integrals.manualintegrate import manualintegrate
    from sympy.integrals.rationaltools import ratint

    with suppress(Exception):  # whatever goes wrong in SymPy's search, there is no proposal
        primitive = ratint(f, x) if f.is_rational_function(x) else manualintegrate(f, x)
        if not primitive.has(sympy.Integral, sympy.RootSum, S.ImaginaryUnit):
            return primitive
    raise UnknownError


def _evaluate(piece: Piece, primitive: Expr) -> Expr:
    scope, x = piece.scope, piece.x
    if not (is_smooth(piece.inside, piece.f, x) and is_smooth(piece.inside, primitive, x)):
        raise UnknownError
    check_constants(scope, primitive, x, excused=piece.f)
    if not zero.is_zero(piece.inside, slope(piece.inside, primitive, x) - piece.f):
        raise UnknownError
    top, bottom = (at_end(piece, primitive, end, side) for end, side in ((piece.upper, -1), (piece.lower, 1)))
    if top.is_infinite or bottom.is_infinite:
        raise UnknownError  # divergence is left to the comparison test
    return scope.normal(top - bottom)


def at_end(piece: Piece, primitive: Expr, end: Expr, side: int) -> Expr:
    if not end.is_infinite:
        point = sympy.Dummy("u", real=True)
        if is_smooth(piece.scope.assuming(sympy.Eq(point, end)), primitive.xreplace({piece.x: point}), point):
            return primitive.xreplace({piece.x: end})
    return finding.one_sided(piece.scope, primitive, piece.x, end, side)
