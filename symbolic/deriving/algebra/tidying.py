"""Short forms of results, and limits at the ends of a domain."""

import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.separation import separate
from symbolic.deriving.algebra.statistics import OverRows
from symbolic.exact import scalar
from symbolic.exact.scalar import Facts

_OPAQUE = (
    sympy.hyper,
    sympy.Sum,
    sympy.Integral,
    sympy.Max,
    sympy.Min,
    sympy.gamma,
    sympy.polygamma,
    sympy.Derivative,
    OverRows,
    sympy.besselk,
    sympy.Piecewise,
    sympy.Product,
)
_LARGEST_FACTORED = 220  # operations: factoring a larger one takes seconds, and gives nothing shorter


def is_finite(expr: Expr) -> bool:
    """Whether no ∞ or NaN stands in it as a value. As the limit of a sum or an integral, it is none."""
    inside = expr.xreplace(dict.fromkeys(expr.atoms(sympy.Sum, sympy.Integral), sympy.Dummy()))
    return not inside.has(S.NaN, S.Infinity, S.NegativeInfinity, S.ComplexInfinity)


def tidy(expr: Expr) -> Expr:
    """An equal expression: factored, unless it is shorter as it stands, or by terms in its special functions."""
    if expr.is_Atom or not is_finite(expr):
        return expr
    # SymPy is slow to ask about the signs of special functions, and asks at every step.
    # It would also factor (1 − p)^N as (−1)^N (p − 1)^N.
    powers = {power for power in expr.atoms(sympy.Pow) if power.base.is_Add and not power.exp.is_number}
    parts = sorted(expr.atoms(*_OPAQUE) | powers, key=sympy.default_sort_key)
    masks = {part: Symbol(f"#{place:03}", real=True) for place, part in enumerate(parts)}
    plain = expr.xreplace(masks)
    if not masks and plain.is_rational_function():
        return sympy.factor(plain)
    forms = [sympy.factor_terms(plain), plain]
    if masks and plain.is_polynomial(*masks.values()):
        forms.insert(0, _by_terms(plain, list(masks.values())))
    if sympy.count_ops(plain) <= _LARGEST_FACTORED and not expr.has(sympy.polygamma):
        forms.insert(0, sympy.factor_terms(sympy.expand_mul(plain), clear=False))
    if sympy.count_ops(plain) <= _LARGEST_FACTORED:
        forms.insert(0, sympy.factor(plain))
    return min(forms, key=sympy.count_ops).xreplace({mask: part for part, mask in masks.items()})


def with_short_gammas(expr: Expr) -> Expr:
    """Tidied, with Γ(a) as (a − 1) Γ(a − 1) wherever that is shorter."""
    best = tidy(expr)
    for call in sorted(best.atoms(sympy.gamma), key=sympy.default_sort_key):
        below = sympy.expand(call.args[0] - 1)
        if below.free_symbols and below.free_symbols <= best.free_symbols and not best.has(sympy.Sum, sympy.Integral):
            best = min(best, tidy(best.xreplace({call: sympy.factor(below) * sympy.gamma(below)})), key=sympy.count_ops)
    return best


def _by_terms(expr: Expr, masks: list[Symbol]) -> Expr:
    terms = [(S.One, expr)]
    for mask in masks:
        terms = [(known * power, rest) for known, weight in terms for power, rest in separate(weight, mask).items()]
    return sympy.Add(*(known * sympy.factor(weight) for known, weight in terms))


def inequality(need: Expr) -> sympy.Gt:
    """N > 2 for the need that N − 2 be positive."""
    negative = sympy.Add(*(term for term in sympy.Add.make_args(need) if term.could_extract_minus_sign()))
    return sympy.Gt(need - negative, -negative, evaluate=False)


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
