"""Showing that a normal form is zero, or has a sign: directly, by cases, by the known equations, or by a bound."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from sympy import Expr, Pow, S

from symbolic.exact import equations
from symbolic.exact.context.knowledge import Is, KnownFact
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.bounded import defined
from symbolic.exact.expressions.monomials import monomials
from symbolic.exact.expressions.nodes import (
    UNDEFINED,
    ExactNode,
    Expectation,
    Indicator,
    SumNode,
    Unsupported,
    find,
    has_node,
    is_entry,
    is_infinite,
    mentions,
    outer_nodes,
)
from symbolic.exact.inequalities import bounds, convexity, pointwise
from symbolic.exact.sums import indicators

_DEEPEST = 12
_COST_OF_A_SEARCH = 300  # in the steps that bound the work on one claim
_COST_OF_BOUNDS = 4_000
_MOST_VALUES = 4  # of an integer that a case confines


def shown(goal: KnownFact, scope: ProofScope, depth: int = 0) -> bool:
    if depth > _DEEPEST or is_infinite(goal.expr) or not defined(goal.expr):
        return False
    return _attempt(lambda: scope.remember(("shown", goal, depth), lambda: _search(goal, scope, depth + 1)), scope)


def shown_as_written(goal: KnownFact, scope: ProofScope) -> bool:
    """For an inequality that is not in normal form."""

    def worked_out(part: KnownFact, where: ProofScope) -> bool:
        return shown(KnownFact(part.kind, where.normal(part.expr)), where)

    def search() -> bool:
        jensen = (
            parts for space in pointwise.spaces(goal.expr, scope) for parts in convexity.bounds(goal, space, scope)
        )
        return (
            scope.holds(goal)
            or (_is_linear(goal.expr) and pointwise.term_by_term(goal, scope, _plainly))
            or any(all(worked_out(part, scope) for part in parts) for parts in jensen)
        )

    return _attempt(search, scope)


def _is_linear(expr: Expr) -> bool:
    return all(part is S.One or isinstance(part, ExactNode) for part in monomials(expr, has_node))


def _plainly(goal: KnownFact, scope: ProofScope) -> bool:
    """A shallow search: the normal form gets the full one afterwards."""
    return shown(goal, scope, _DEEPEST - 3)


def _attempt(search: Callable[[], bool], scope: ProofScope) -> bool:
    rules = dict(scope.work.rules)
    with suppress(Unsupported):
        if search():
            return True
    scope.work.rules = rules  # a proof names only the rules that it needs
    return False


def _search(goal: KnownFact, scope: ProofScope, depth: int) -> bool:
    scope.work.step(_COST_OF_A_SEARCH)
    deeper = partial(shown, depth=depth)
    if scope.holds(goal):
        return True
    if conditions := indicators.free_indicators(goal.expr):
        scope.used("cases")
        return all(deeper(*case) for case in _cases(goal, conditions[0], scope))
    if UNDEFINED in mentions(goal.expr):
        return depth > 1
    if equations.known_equations(goal, scope) and _attempt(lambda: _by_equations(goal, scope, deeper), scope):
        return True
    if goal.kind is Is.NONZERO:
        return any(deeper(KnownFact(Is.POSITIVE, sign * goal.expr), scope) for sign in (1, -1))
    if goal.kind is Is.ZERO:
        return not is_canonical(goal.expr, scope) and _by_atoms(goal, scope, deeper)
    if not has_node(goal.expr):
        return not goal.expr.is_Rational and scope.follows(goal)
    scope.work.step(_COST_OF_BOUNDS)
    is_one_term = scope.variables or (Expectation in mentions(goal.expr) and scope.models.is_random(goal.expr))
    return (not is_one_term and bounds.by_bounds(goal, scope, deeper)) or _by_atoms(goal, scope, deeper)


def _by_equations(goal: KnownFact, scope: ProofScope, deeper: pointwise.Shown) -> bool:
    scope.used("the given equations")
    return any(deeper(*reduced) for reduced in equations.reductions(goal, scope)) or (
        goal.kind is Is.ZERO and scope.follows(goal)
    )


def is_canonical(expr: Expr, scope: ProofScope) -> bool:
    """Sums and means of different monomials are different, unless an equation says otherwise."""
    if not has_node(expr):
        return True
    if any(fact.kind is Is.ZERO for fact in (*scope.facts, *(universal.fact for universal in scope.universals))):
        return False
    kinds = (part for part in mentions(expr) if isinstance(part, type) and not part.__name__.endswith("[]"))
    inside = (power for node in outer_nodes(expr) for power in node.atoms(Pow))
    if not all(index.is_Atom for entry in find(expr, is_entry) for index in entry.args) or not find(expr, is_entry):
        return False
    return set(kinds) <= {SumNode, Expectation} and not any(
        power.base.is_Add or not power.exp.is_Number for power in inside
    )


def _by_atoms(goal: KnownFact, scope: ProofScope, deeper: pointwise.Shown) -> bool:
    if (merged := pointwise.identified(goal.expr, scope)) != goal.expr:
        return deeper(KnownFact(goal.kind, merged), scope)
    if (joined := pointwise.joined(goal.expr, scope)) != goal.expr and scope.holds(KnownFact(goal.kind, joined)):
        scope.used("joining ranges of integration")
        return True
    return pointwise.term_by_term(goal, scope, deeper) or pointwise.where_attained(goal, scope, deeper)


def _cases(goal: KnownFact, indicator: Indicator, scope: ProofScope) -> Iterator[tuple[KnownFact, ProofScope]]:
    for truth, expr in zip((True, False), indicators.cases(goal.expr, indicator), strict=True):
        fact = indicators.meaning(indicator, truth=truth)
        denial = fact.negated()
        if denial is not None and scope.holds(denial):
            continue
        for inner in _narrowed(fact, scope):
            yield KnownFact(goal.kind, inner.normal(expr)), inner


def _narrowed(fact: KnownFact, scope: ProofScope) -> list[ProofScope]:
    """Where a bound leaves few values, as N ≤ 2 does for a sample size, each of them is a case."""
    if fact.kind is Is.NONNEGATIVE:
        for width in range(_MOST_VALUES if scope.is_integer(fact.expr) else 1):
            if scope.is_nonnegative(width - fact.expr):
                return [scope.assuming(fact, KnownFact(Is.ZERO, fact.expr - S(value))) for value in range(width + 1)]
    return [scope.assuming(fact)]
