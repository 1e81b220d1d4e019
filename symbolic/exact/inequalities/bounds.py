"""Inequalities: clearing denominators and roots, and replacing an atom by a bound (Cauchy-Schwarz, Jensen)."""

from collections.abc import Iterator

import sympy
from sympy import Add, Expr, Mul, S

from symbolic.exact.context.knowledge import Is, KnownFact
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.monomials import depends_on, expand, monomials
from symbolic.exact.expressions.nodes import find, has_node
from symbolic.exact.inequalities import cauchy_schwarz, convexity
from symbolic.exact.inequalities.pointwise import Shown, spaces


def by_bounds(goal: KnownFact, scope: ProofScope, shown: Shown) -> bool:
    if any(all(shown(part, scope) for part in parts) for parts in _completed_square(goal, scope)):
        return True
    cleared = _without_signed_factors(goal, scope, shown)
    if cleared != goal:
        return shown(cleared, scope)
    return _by_squaring(goal, scope, shown) or any(
        all(shown(part, scope) for part in parts) for parts in _sufficient(goal, scope)
    )


def _sufficient(goal: KnownFact, scope: ProofScope) -> Iterator[tuple[KnownFact, ...]]:
    for space in spaces(goal.expr, scope):
        yield from cauchy_schwarz.bounds(goal, space, scope)
        yield from convexity.bounds(goal, space, scope)


def _completed_square(goal: KnownFact, scope: ProofScope) -> Iterator[tuple[KnownFact, ...]]:
    """A parabola in a variable that opens upwards is at least its value at the vertex."""
    for variable in find(goal.expr, lambda part: part.is_Symbol and not part.is_integer, into_nodes=False):
        parts = monomials(goal.expr, depends_on(variable))
        if {variable, variable**2} <= set(parts) <= {S.One, variable, variable**2}:
            a, b, c = (scope.normalise(parts.get(variable**power, S.Zero)) for power in (2, 1, 0))
            if scope.is_positive(a):
                scope.used("completing the square")
                yield (KnownFact(goal.kind, scope.normalise(c - b**2 / (4 * a))),)
                return


def _without_signed_factors(goal: KnownFact, scope: ProofScope, shown: Shown) -> KnownFact:
    """Divides by the factors that are not zero and have one sign."""
    kept, sign, is_simpler = [], 1, False
    for factor in Mul.make_args(scope.factorise(goal.expr)):
        base, power = factor.as_base_exp()
        direction = next((s for s in (1, -1) if scope.is_positive(s * factor)), None)
        if direction is None and power.is_Integer and power < 0 and scope.is_nonzero(base):
            direction = next((s for s in (1, -1) if shown(KnownFact(Is.NONNEGATIVE, s * base), scope)), None)
        if direction is None:
            kept.append(factor)
        else:
            sign, is_simpler = sign * direction, is_simpler or has_node(factor)
    return KnownFact(goal.kind, sign * Mul(*kept)) if is_simpler else goal


def _is_root(part: Expr) -> bool:
    return isinstance(part, sympy.Abs) or bool(part.is_Pow and part.exp.is_Rational and part.exp.q == 2)


def _by_squaring(goal: KnownFact, scope: ProofScope, shown: Shown) -> bool:
    """a ≥ b follows from a ≥ 0 and a² ≥ b²."""
    if not find(goal.expr, _is_root, into_nodes=False):
        return False
    terms = Add.make_args(expand(goal.expr))
    rooted = [term for term in terms if any(map(_is_root, Mul.make_args(term)))]
    plain = Add(*(term for term in terms if term not in rooted))
    large = Add(*(term for term in rooted if scope.is_nonnegative(term))) or plain
    small = large - Add(*terms)
    squares = scope.normalise(expand(large**2 - small**2))
    if not rooted or small is S.Zero or _count_roots(squares) >= _count_roots(goal.expr):
        return False
    scope.used("squaring both sides")
    return shown(KnownFact(Is.NONNEGATIVE, large), scope) and shown(KnownFact(goal.kind, squares), scope)


def _count_roots(expr: Expr) -> int:
    return sum(bool(find(term, _is_root, into_nodes=False)) for term in Add.make_args(expand(expr)))
