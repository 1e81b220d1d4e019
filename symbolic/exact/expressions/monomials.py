"""Writes an expression as a linear combination, with respect to whatever a sum or an expectation acts on."""

from collections import defaultdict
from collections.abc import Callable

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbolic.exact.expressions.bounded import MOST_TERMS
from symbolic.exact.expressions.nodes import ExactNode, Unsupported, is_entry, mentions

Combination = dict[Expr, Expr]  # from monomial to coefficient
Varies = Callable[[Expr], bool]


def depends_on(variable: Symbol) -> Varies:
    return lambda expr: variable in mentions(expr)


def monomials(expr: Expr, varies: Varies, normalise: Callable[[Expr], Expr] | None = None) -> Combination:
    """Nothing in a coefficient varies, and coefficients are not expanded. `normalise` is applied to each function."""
    if not varies(expr):
        return {} if expr is S.Zero else {S.One: expr}
    if expr.is_Symbol or isinstance(expr, ExactNode) or is_entry(expr):
        return {expr: S.One}
    if expr.is_Add:
        return _collect([pair for term in expr.args for pair in monomials(term, varies, normalise).items()])
    if expr.is_Mul:
        multiplied = _multiply([monomials(factor, varies, normalise) for factor in expr.args])
        return multiplied if normalise is None else _merged(multiplied, varies, normalise)
    if expr.is_Pow and expr.exp.is_Integer:
        if expr.exp > 0:
            return _multiply([monomials(expr.base, varies, normalise)] * int(expr.exp))
        if expr.base.is_Symbol or is_entry(expr.base):
            return {expr: S.One}
    if normalise is not None:
        return monomials(normalise(expr), varies)
    return _split_power(expr, varies) if expr.is_Pow or isinstance(expr, sympy.exp) else {expr: S.One}


def _merged(combination: Combination, varies: Varies, normalise: Callable[[Expr], Expr]) -> Combination:
    """Powers of one base that were normalised apart may cancel."""
    pairs = []
    for monomial, coefficient in combination.items():
        bases = [factor.base for factor in Mul.make_args(monomial) if factor.is_Pow and varies(factor.exp)]
        parts = monomials(normalise(monomial), varies) if len(set(bases)) < len(bases) else {monomial: S.One}
        pairs += [(part, coefficient * weight) for part, weight in parts.items()]
    return _collect(pairs)


def _split_power(power: Expr, varies: Varies) -> Combination:
    base, exponent = power.as_base_exp()
    if base.is_Add and not varies(exponent):
        coefficient, base = _content(base, any_sign=bool(exponent.is_integer))
        return {base**exponent: coefficient**exponent}
    if varies(base) or not base.is_nonzero:
        return {power: S.One}
    factors = [base**term for term in Add.make_args(expand(exponent))]
    return {Mul(*filter(varies, factors)): Mul(*(factor for factor in factors if not varies(factor)))}


def _content(base: Expr, *, any_sign: bool) -> tuple[Expr, Expr]:
    coefficient, rest = base.primitive()
    if any_sign and rest.could_extract_minus_sign():
        return -coefficient, -rest
    return coefficient, rest


def _collect(pairs: list[tuple[Expr, Expr]]) -> Combination:
    parts: dict[Expr, list[Expr]] = defaultdict(list)
    for monomial, coefficient in pairs:
        parts[monomial].append(coefficient)
    totals = {monomial: Add(*coefficients) for monomial, coefficients in parts.items()}
    return {monomial: total for monomial, total in totals.items() if total is not S.Zero}


def _multiply(factors: list[Combination]) -> Combination:
    result = factors[0]
    for factor in factors[1:]:
        if len(result) * len(factor) > MOST_TERMS:
            raise Unsupported("an expansion is too large")
        result = _collect([_times(m * n, a * b) for m, a in result.items() for n, b in factor.items()])
    return result


def _times(monomial: Expr, coefficient: Expr) -> tuple[Expr, Expr]:
    number, rest = monomial.as_coeff_Mul()
    return (monomial, coefficient) if number is S.One else (rest, number * coefficient)


def combine(combination: Combination, value: Callable[[Expr], Expr]) -> Expr:
    return Add(*(coefficient * value(monomial) for monomial, coefficient in combination.items()))


def expand(expr: Expr) -> Expr:
    """Multiplies out, and leaves the insides of functions and nodes as they are."""
    if expr.is_Add:
        return Add(*map(expand, expr.args))
    if expr.is_Mul:
        factors = list(map(expand, expr.args))
    elif expr.is_Pow and expr.base.is_Add and expr.exp.is_Integer and expr.exp > 0:
        factors = [expand(expr.base)] * int(expr.exp)
    else:
        return expr
    result = Mul(*(factor for factor in factors if not factor.is_Add))
    for factor in (factor for factor in factors if factor.is_Add):
        terms = Add.make_args(result)
        if len(terms) * len(factor.args) > MOST_TERMS:
            raise Unsupported("an expansion is too large")
        result = Add(*(left * right for left in terms for right in factor.args))
    return result


def linear(expr: Expr, part: Expr) -> tuple[Expr, Expr] | None:
    """(a, b) where `expr` is `a * part + b`, and `part` occurs in neither."""
    if not part.is_Symbol:
        stand_in = sympy.Dummy(real=True)
        return linear(expr.xreplace({part: stand_in}), stand_in)
    combination = monomials(expr, depends_on(part))
    if part not in combination or not set(combination) <= {part, S.One}:
        return None
    return combination[part], combination.get(S.One, S.Zero)


def powers(monomial: Expr) -> list[tuple[Expr, int]]:
    """The factors, each with how often it occurs."""
    return [
        (factor.base, int(factor.exp)) if factor.is_Pow and factor.exp.is_Integer and factor.exp > 0 else (factor, 1)
        for factor in Mul.make_args(monomial)
    ]


def separate(monomial: Expr, wanted: Varies) -> tuple[Expr, Expr]:
    """The product of the wanted factors, and that of the others."""
    factors = Mul.make_args(monomial)
    return Mul(*filter(wanted, factors)), Mul(*(factor for factor in factors if not wanted(factor)))
