"""Pulling an expression apart into what depends on the observation and what does not."""

from collections import defaultdict
from itertools import product

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbolic.exact.scalar import Facts

_LARGEST_EXPANDED_POWER = 12
# Taking one of these for its absolute value changes no derivative of the logarithm.
_POSITIVE_IN_A_DENSITY = (sympy.binomial, sympy.factorial, sympy.gamma, sympy.besseli, sympy.zeta, sympy.erf)


def logarithm(value: Expr, facts: Facts) -> Expr:
    """ln|value|, as a sum over its factors."""
    if value.is_Mul:
        return Add(*(logarithm(factor, facts) for factor in value.args))
    if isinstance(value, sympy.exp):
        return opened(value.exp, facts)
    if value.is_Rational and value.q != 1:
        return sympy.log(abs(value.p)) - sympy.log(value.q)
    if value.is_Pow and (not value.exp.is_even or _sign(value.base, facts)):
        return opened(value.exp, facts) * logarithm(value.base, facts)
    if value.is_Pow:
        return value.exp / 2 * sympy.log(value.base**2)
    sign = 1 if isinstance(value, _POSITIVE_IN_A_DENSITY) else _sign(value, facts)
    return sympy.log(sign * value if sign else sympy.Abs(value))


def opened(expr: Expr, facts: Facts) -> Expr:
    """The same value, with the logarithm of each product written as a sum."""
    return expr.replace(sympy.log, lambda inner: logarithm(inner, facts) if not inner.is_Add else sympy.log(inner))


def _sign(value: Expr, facts: Facts) -> int:
    return 1 if facts.is_nonnegative(value) else -1 if facts.is_nonnegative(-value) else 0


def separate(expr: Expr, *x: Symbol) -> dict[Expr, Expr]:
    """`expr` as a sum of functions of the symbols (the keys, with 1 for the rest) times coefficients free of them."""
    if not expr.has(*x):
        return {S.One: expr}
    if expr.is_Add:
        return _gathered([pair for term in expr.args for pair in separate(term, *x).items()])
    factors = _factors(expr, *x)
    if factors == [expr]:
        return {expr: S.One}
    choices = product(*(separate(factor, *x).items() for factor in factors))
    return _gathered([(Mul(*(f for f, _ in choice)), Mul(*(c for _, c in choice))) for choice in choices])


def _factors(expr: Expr, *x: Symbol) -> list[Expr]:
    if expr.is_Mul:
        return list(expr.args)
    if isinstance(expr, sympy.exp):
        return [sympy.exp(function * coefficient) for function, coefficient in separate(expr.exp, *x).items()]
    if expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp <= _LARGEST_EXPANDED_POWER and expr.base.is_Add:
        return [expr.base] * int(expr.exp)
    if expr.is_Pow and expr.base.is_Mul:
        spread = sympy.expand_power_base(expr, deep=False)
        return list(spread.args) if spread.is_Mul else [expr]
    return [expr]


def _gathered(pairs: list[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
    terms: dict[Expr, list[Expr]] = defaultdict(list)
    for function, coefficient in pairs:
        terms[function].append(coefficient)
    sums = {function: Add(*coefficients) for function, coefficients in terms.items()}
    return {function: sums[function] for function in sorted(sums, key=sympy.default_sort_key) if sums[function] != 0}
