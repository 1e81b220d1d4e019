"""Jensen's inequality, with convexity from the sign of the second derivative."""

from collections.abc import Iterator

import sympy
from sympy import Expr, S, Symbol

from symbolic.exact.derivatives import differentiate, is_smooth
from symbolic.exact.knowledge import Fact, Is
from symbolic.exact.monomials import linear, separate
from symbolic.exact.nodes import Unsupported, find, is_entry, is_infinite, outer_nodes
from symbolic.exact.pointwise import Space
from symbolic.exact.scope import Scope
from symbolic.exact.sizes import defined


def bounds(goal: Fact, space: Space, scope: Scope) -> Iterator[tuple[Fact, ...]]:
    """Goals that imply this one: the mean of a convex or concave function is replaced by its value at the mean."""
    atoms = [node for node in outer_nodes(goal.expr) if space.holds(node)]
    for atom in atoms:
        body = space.body(atom)
        for argument in _arguments(body, [space.body(other) for other in atoms if other != atom], space):
            try:
                found = _bound(body, argument, space, scope)
            except Unsupported:
                continue
            if found is not None and (slope := _slope(goal.expr, atom, scope)) is not None:
                direction, value = found
                scope.used("Jensen's inequality")
                yield Fact(Is.NONNEGATIVE, direction * slope), Fact(goal.kind, goal.expr.xreplace({atom: value}))


def _arguments(body: Expr, others: list[Expr], space: Space) -> list[Expr]:
    models = space.inner.models
    leaves = models.leaves(body) if space.variable is None else find(body, is_entry)
    insides = [part.args[0] for part in find(body, lambda part: isinstance(part, sympy.Abs | sympy.exp | sympy.log))]
    found = dict.fromkeys((*others, *leaves, *insides))
    return [one for one in found if one != body and space.varies(one) and body.has(one)]


def _bound(body: Expr, argument: Expr, space: Space, scope: Scope) -> tuple[int, Expr] | None:
    """1 and a lower bound of the atom with this body, or -1 and an upper one."""
    point = space.inner.fresh(integer=False)
    weight, shape = separate(body.xreplace({argument: point}), space.varies)
    if weight.has(point) or not space.inner.is_nonnegative(weight):
        return None
    direction = _curvature(shape, point, _interval(argument, point, space, scope))
    total, moment = (scope.normal(space.of(part)) for part in (weight, weight * argument))
    if direction is None or is_infinite(total) or is_infinite(moment) or not scope.is_positive(total):
        return None
    value = total * shape.xreplace({point: moment / total})
    return (direction, scope.normal(value)) if defined(value) else None


def _interval(argument: Expr, point: Symbol, space: Space, scope: Scope) -> Scope:
    """An interval that holds every value of the argument, and so its mean."""
    facts = []
    for gap in (point, -point, 1 - point, 1 + point):
        kinds = (
            kind for kind in (Is.POSITIVE, Is.NONNEGATIVE) if space.inner.holds(Fact(kind, gap.subs(point, argument)))
        )
        facts += [Fact(kind, gap) for kind in kinds][:1]
    return scope.binding(point, *facts)


def _curvature(shape: Expr, point: Symbol, scope: Scope) -> int | None:
    base, power = shape.as_base_exp()
    if isinstance(base, sympy.Abs) and linear(base.args[0], point) and not power.has(point):
        return 1 if scope.is_nonnegative(power - 1) else None
    if base == point and not power.has(point) and scope.is_nonnegative(point) and scope.is_positive(power):
        scope = scope.assuming(Fact(Is.POSITIVE, point))  # such a power is continuous at 0
    if not is_smooth(shape, point, scope):
        return None
    second = differentiate(differentiate(shape, point, scope), point, scope)
    return (
        None if scope.is_zero(second) else next((sign for sign in (1, -1) if scope.is_nonnegative(sign * second)), None)
    )


def _slope(expr: Expr, atom: Expr, scope: Scope) -> Expr | None:
    """Something whose sign is that of the goal's derivative in the atom, whatever value the atom has."""
    point = scope.fresh(integer=False)
    shape, anywhere = expr.xreplace({atom: point}), scope.binding(point)
    if not is_smooth(shape, point, anywhere):
        return None
    slope = differentiate(shape, point, anywhere)
    if not slope.has(point):
        return slope
    return next((S(sign) for sign in (1, -1) if anywhere.is_nonnegative(sign * slope)), None)
