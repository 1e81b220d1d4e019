"""Short forms of results, and limits at the ends of a domain."""

import sympy
from sympy import Expr, S, Symbol

from symbolic.exact import scalar
from symbolic.exact.scalar import Facts

_OPAQUE = (sympy.hyper, sympy.Sum, sympy.Integral, sympy.Max, sympy.Min)


def tidy(expr: Expr) -> Expr:
    """An equal expression: factored, unless it is shorter as it stands."""
    if expr.is_Atom or expr.has(S.NaN, S.Infinity, S.NegativeInfinity):
        return expr
    hidden = {part: sympy.Dummy(real=True) for part in sorted(expr.atoms(*_OPAQUE), key=sympy.default_sort_key)}
    plain = expr.xreplace(hidden)
    forms = [sympy.factor(plain)]
    if hidden or not plain.is_rational_function():
        forms = [sympy.factor_terms(sympy.expand_mul(plain), clear=False), *forms, sympy.factor_terms(plain), plain]
    return min(forms, key=sympy.count_ops).xreplace({mask: part for part, mask in hidden.items()})


def end_value(expr: Expr, variable: Symbol, end: Expr, side: int, facts: Facts) -> Expr | None:
    """The limit at `end`, from above (side 1) or below. An infinite one may lack its sign."""
    if expr.is_rational_function(variable) and not end.is_infinite:
        value = sympy.factor(expr).xreplace({variable: end})
        if not value.has(S.NaN):
            return S.ComplexInfinity if value.has(S.ComplexInfinity) else value
    constant, varying = expr.as_independent(variable, as_Add=True)
    scale, varying = varying.as_independent(variable, as_Add=False)
    limit = scalar.limit(varying, variable, end, "+" if side > 0 else "-", facts)
    if limit is None:
        return None
    return S.ComplexInfinity if limit.has(S.Infinity, S.NegativeInfinity) else constant + scale * limit
