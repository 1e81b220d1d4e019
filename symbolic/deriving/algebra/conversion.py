"""From terms to SymPy, and from the engine's symbols to those of a model or a user."""

import re
from collections.abc import Iterator, Mapping

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symbolic import exact
from symbolic.deriving.algebra.statistics import Largest, Median, N, Smallest, Total, average
from symbolic.terms import Apply, Context, Op, Term

_RELATIONS = {Op.LESS: sympy.Lt, Op.LESS_EQUAL: sympy.Le, Op.EQUAL: sympy.Eq, Op.UNEQUAL: sympy.Ne}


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


def adopted(expr: Expr, symbols: Mapping[str, Symbol]) -> Expr:
    """A value from the engine in these symbols, with its sums and extremes over all the rows as statistics."""
    if not expr.args or isinstance(expr, sympy.Indexed):
        return symbols.get(expr.name, expr) if expr.is_Symbol and not expr.args else expr
    expr = expr.func(*(adopted(arg, symbols) for arg in expr.args))
    if isinstance(expr, sympy.Sum) and len(expr.limits) == 1:
        kind, body, (index, *limits) = Total, expr.function, expr.limits[0]
    elif isinstance(expr, exact.Extreme):
        body, index, *limits, side = expr.args
        kind = Largest if side > 0 else Smallest
    else:
        return expr
    entries = (each for each in body.atoms(sympy.Indexed) if each.indices == (index,) and each.base.name in symbols)
    row = body.xreplace({entry: symbols[entry.base.name] for entry in entries})
    return kind(row) if limits == [1, N] and not row.has(index) else expr


def for_users(expr: Expr, letters: tuple[Symbol, ...] = ()) -> Expr:
    """In the symbols that a user would make: `sigma**2` for σ², without assumptions, and sums over `x[i]`."""
    i = Symbol("i")
    entries = {letter: sympy.IndexedBase(_named(letter.name))[i] for letter in letters}
    expr = expr.xreplace({average(letter): Total(letter) / N for letter in letters})
    for head, name in ((Largest, "max"), (Smallest, "min"), (Median, "median")):
        expr = expr.replace(head, lambda body, name=name: sympy.Function(name)(body.xreplace(entries)))
    expr = expr.replace(Total, lambda body: sympy.Sum(body.xreplace(entries), (i, 1, N)))
    symbols = [symbol for symbol in expr.atoms(Symbol) if symbol.is_real]
    # Roots of σ² are taken while σ is still known to be positive.
    expr = expr.xreplace({symbol: _named(symbol.name, positive=True) for symbol in symbols if "^" in symbol.name})
    return expr.xreplace({symbol: _named(symbol.name) for symbol in expr.atoms(Symbol) if symbol.is_real})


def _named(latex: str, **assumptions: bool) -> Expr:
    name = re.sub(r"[\\{}]", "", latex)
    stem, _, power = name.partition("^")
    return Symbol(stem, **assumptions) ** int(power) if power.isdigit() else Symbol(name, **assumptions)
