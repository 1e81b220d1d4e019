"""Questions for the scalar algebra, about expressions whose nodes are masked."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, S, Symbol
from sympy.core.function import UndefinedFunction

from symbolic.exact import scalar
from symbolic.exact.context.knowledge import Is
from symbolic.exact.expressions import nodes
from symbolic.exact.expressions.nodes import bound_symbol, mentions
from symbolic.exact.scalar.algebra import effort
from symbolic.exact.scalar.normal_form import open_conditions

RELATIONS: dict[Is, Callable[[Expr], Any]] = {
    Is.POSITIVE: lambda expr: sympy.StrictGreaterThan(expr, S.Zero, evaluate=False),
    Is.NONNEGATIVE: lambda expr: sympy.GreaterThan(expr, S.Zero, evaluate=False),
    Is.NONZERO: lambda expr: sympy.Unequality(expr, S.Zero, evaluate=False),
    Is.INTEGER: lambda expr: sympy.Contains(expr, S.Integers, evaluate=False),
}


def calculate(
    operation: Callable[..., Expr | None], body: Expr, variable: Symbol, rest: tuple[Any, ...], facts: scalar.Facts
) -> Expr | None:
    """With one name for the variable and only the conditions that bear on it, a moment is found once for all claims."""
    point = bound_symbol("@point", bool(variable.is_integer))
    names = {name for part in (body, *rest) if isinstance(part, Expr) for name in _names(part)}
    for _ in facts.conditions:
        names.update(*(_names(one) for one in facts.conditions if not names.isdisjoint(_names(one))))
    relevant = tuple(one for one in facts.conditions if not names.isdisjoint(_names(one)))
    moved, open_symbols = body.xreplace({variable: point}), open_conditions.open_symbols() & names
    value, cost = _remembered_calculus(operation, moved, point, rest, relevant, open_symbols, effort.limit())
    effort.charge(cost)
    return value


def _names(expr: Any) -> set[Any]:
    return {part for part in mentions(expr) if isinstance(part, Symbol | UndefinedFunction)}


@lru_cache(maxsize=2048)
def _remembered_calculus(
    operation: Callable[..., Expr | None],
    body: Expr,
    point: Symbol,
    rest: tuple[Any, ...],
    conditions: tuple[Any, ...],
    open_symbols: frozenset[Symbol],
    limit: float,
) -> tuple[Expr | None, int]:
    """Its work is counted apart, and each use is charged the same. One that ends a proof is not begun again."""
    with effort.at_most(limit) as meter, open_conditions.asking_about(open_symbols), suppress(effort.ExhaustedError):
        return operation(body, point, *rest, scalar.Facts(conditions)), meter.spent
    return None, meter.spent


def ask(kind: Is, expr: Expr, facts: scalar.Facts) -> bool:
    return scalar.is_zero(expr, facts) if kind is Is.ZERO else bool(getattr(facts, f"is_{kind.name.lower()}")(expr))


def is_rational(expr: Expr) -> bool:
    if expr.is_Add or expr.is_Mul:
        return all(map(is_rational, expr.args))
    if expr.is_Pow:
        return bool(expr.exp.is_Integer) and is_rational(expr.base)
    return not expr.args or nodes.is_entry(expr)
