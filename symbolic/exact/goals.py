"""Showing that a normal form is zero, or has a sign: directly, by cases, by the known equations, or by a bound."""

from collections.abc import Iterator
from functools import partial

from sympy import S

from symbolic.exact import equations, indicators, inequalities, pointwise
from symbolic.exact.knowledge import Fact, Is
from symbolic.exact.nodes import UNDEFINED, Indicator, Unsupported, has_node, is_infinite, mentions
from symbolic.exact.scope import Scope
from symbolic.exact.sizes import defined

_DEEPEST = 12
_MOST_VALUES = 4  # of an integer that a case confines


def shown(goal: Fact, scope: Scope, depth: int = 0) -> bool:
    if depth > _DEEPEST or is_infinite(goal.expr) or not defined(goal.expr):
        return False
    rules = dict(scope.work.rules)
    try:
        if scope.remember(("shown", goal), lambda: _search(goal, scope, depth + 1)):
            return True
    except Unsupported:
        pass
    scope.work.rules = rules  # a proof names only the rules that it needs
    return False


def _search(goal: Fact, scope: Scope, depth: int) -> bool:
    deeper = partial(shown, depth=depth)
    if scope.holds(goal):
        return True
    if conditions := indicators.free_indicators(goal.expr):
        scope.used("cases")
        return all(deeper(*case) for case in _cases(goal, conditions[0], scope))
    if UNDEFINED in mentions(goal.expr):
        return depth > 1
    if equations.known_equations(goal, scope):
        scope.used("the given equations")
        if any(deeper(*reduced) for reduced in equations.reductions(goal, scope)):
            return True
    if (goal.kind is Is.ZERO or not has_node(goal.expr)) and scope.follows(goal):
        return True
    if goal.kind is Is.NONZERO:
        return any(deeper(Fact(Is.POSITIVE, sign * goal.expr), scope) for sign in (1, -1))
    if not has_node(goal.expr):
        return goal.kind is not Is.ZERO and inequalities.by_rearranging(goal, scope, deeper)
    if (merged := pointwise.identified(goal.expr, scope)) != goal.expr:
        return deeper(Fact(goal.kind, merged), scope)
    if (rescaled := pointwise.rescaled(goal.expr, scope)) != goal.expr:
        scope.used("a linear change of variable")
        if scope.holds(Fact(goal.kind, pointwise.identified(rescaled, scope))):
            return True
    if goal.kind is not Is.ZERO and inequalities.by_bounds(goal, scope, deeper):
        return True
    return pointwise.term_by_term(goal, scope, deeper)


def _cases(goal: Fact, indicator: Indicator, scope: Scope) -> Iterator[tuple[Fact, Scope]]:
    for truth, expr in zip((True, False), indicators.cases(goal.expr, indicator), strict=True):
        fact = indicators.meaning(indicator, truth=truth)
        denial = fact.negated()
        if denial is not None and scope.holds(denial):
            continue
        for inner in _narrowed(fact, scope):
            yield Fact(goal.kind, inner.normal(expr)), inner


def _narrowed(fact: Fact, scope: Scope) -> list[Scope]:
    """Where a bound leaves few values, as N ≤ 2 does for a sample size, each of them is a case."""
    if fact.kind is Is.NONNEGATIVE:
        for width in range(_MOST_VALUES if fact.expr.is_integer else 1):
            if scope.is_nonnegative(width - fact.expr):
                return [scope.assuming(fact, Fact(Is.ZERO, fact.expr - S(value))) for value in range(width + 1)]
    return [scope.assuming(fact)]
