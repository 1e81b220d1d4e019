"""Between terms and SymPy, in both directions."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symbolic import exact
from symbolic.deriving.algebra.statistics import AVERAGE, Largest, Median, N, Smallest, Total
from symbolic.terms import Apply, Bind, Binder, Context, Op, Term, Var, build

_RELATIONS = {Op.LESS: sympy.Lt, Op.LESS_EQUAL: sympy.Le, Op.EQUAL: sympy.Eq, Op.UNEQUAL: sympy.Ne}
_CONSTANTS = {S.Pi: Op.PI, S.Exp1: Op.E, S.EulerGamma: Op.EULER_GAMMA, S.Infinity: Op.INFINITY}
_OPERATIONS = {sympy.Add: Op.ADD, sympy.Mul: Op.MUL, sympy.Pow: Op.POW, sympy.Max: Op.MAX, sympy.Min: Op.MIN}
_OPERATIONS |= {sympy.Abs: Op.ABS, sympy.asin: Op.ARCSIN, sympy.acos: Op.ARCCOS, sympy.atan: Op.ARCTAN}
_OPERATIONS |= {
    getattr(sympy, op.name.lower()): op
    for op in Op
    if op.name
    in [
        "EXP",
        "LOG",
        "SIN",
        "COS",
        "TAN",
        "SINH",
        "COSH",
        "TANH",
        "FLOOR",
        "CEILING",
        "FACTORIAL",
        "BINOMIAL",
        "GAMMA",
        "POLYGAMMA",
        "ERF",
    ]
}
_BINDERS = {sympy.Sum: Binder.SUM, sympy.Integral: Binder.INTEGRAL}


def expression(term: Term, symbols: Mapping[str, Symbol]) -> Expr:
    lowered = exact.lower(term, Context())
    if lowered.has(sympy.Piecewise) or any(symbol.name not in symbols for symbol in lowered.free_symbols):
        raise exact.Unsupported("a formula is given by cases")
    return lowered.xreplace({symbol: symbols[symbol.name] for symbol in lowered.free_symbols})


def relations(condition: Term, symbols: Mapping[str, Symbol]) -> Iterator[Boolean]:
    """A condition's parts, kept from SymPy's evaluation, which would drop those that a symbol already knows."""
    match condition:
        case Apply(Op.AND, parts):
            for part in parts:
                yield from relations(part, symbols)
        case Apply(Op.IS_INTEGER, (whole,)):
            yield sympy.Contains(expression(whole, symbols), S.Integers, evaluate=False)
        case Apply(op, sides) if op in _RELATIONS:
            yield _RELATIONS[op](*(expression(side, symbols) for side in sides), evaluate=False)
        case _:
            raise exact.Unsupported("a domain is not an interval")


def term(expr: Expr) -> Term:
    """The same value for the numeric engine."""
    if expr.is_Rational:
        return build.num(Fraction(expr.p, expr.q))
    if expr.is_Symbol:
        return Var(expr.name)
    if expr in _CONSTANTS or expr is S.NegativeInfinity:
        return build.apply(_CONSTANTS[expr]) if expr in _CONSTANTS else build.MINUS_INFINITY
    if expr.func in _BINDERS:
        variable, *limits = expr.limits[0]
        return Bind(_BINDERS[expr.func], Var(variable.name), term(expr.function), tuple(map(term, limits)))
    if expr.func not in _OPERATIONS:
        raise exact.Unsupported(f"{expr.func.__name__} has no numeric value here")
    return Apply(_OPERATIONS[expr.func], tuple(map(term, expr.args)))


def for_users(expr: Expr, x: Symbol) -> Expr:
    """In the symbols that a user would make: `sigma**2` for σ², without assumptions, and sums over `x[i]`."""
    i, sample = Symbol("i"), sympy.IndexedBase("x")
    expr = expr.xreplace({AVERAGE: Total(x) / N})
    for head, name in ((Largest, "max"), (Smallest, "min"), (Median, "median")):
        expr = expr.replace(head, lambda body, name=name: sympy.Function(name)(body.xreplace({x: sample[i]})))
    expr = expr.replace(Total, lambda body: sympy.Sum(body.xreplace({x: sample[i]}), (i, 1, N)))
    symbols = [symbol for symbol in expr.atoms(Symbol) if symbol.is_real]
    # Roots of σ² are taken while σ is still known to be positive.
    expr = expr.xreplace({symbol: _named(symbol.name, positive=True) for symbol in symbols if "^" in symbol.name})
    return expr.xreplace({symbol: _named(symbol.name) for symbol in expr.atoms(Symbol) if symbol.is_real})


def _named(latex: str, **assumptions: bool) -> Expr:
    stem, _, power = re.sub(r"[\\{}]", "", latex).partition("^")
    return Symbol(stem, **assumptions) ** int(power) if power.isdigit() else Symbol(stem + power, **assumptions)
