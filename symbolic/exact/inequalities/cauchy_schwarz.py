"""Cauchy-Schwarz in general: a matrix of inner products has no negative principal minor."""

from collections.abc import Iterator
from itertools import combinations

import sympy
from sympy import Expr, Mul, S

from symbolic.exact.context.knowledge import Is, KnownFact
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.monomials import expand, linear
from symbolic.exact.expressions.nodes import Unsupported, Vanishes, find, is_entry, is_infinite, outer_nodes
from symbolic.exact.inequalities.pointwise import Space

_MOST_OTHERS = 2


def bounds(goal: KnownFact, space: Space, scope: ProofScope) -> Iterator[tuple[KnownFact, ...]]:
    """Pairs of goals that imply this one: a multiple of a minor is taken off it, which removes one atom."""
    atoms = [node for node in outer_nodes(goal.expr) if space.holds(node)]
    given = (node for fact in scope.facts if fact.kind is Is.ZERO for node in outer_nodes(fact.expr))
    known = list(dict.fromkeys((*atoms, *filter(space.holds, given))))
    for atom in atoms:
        line, weight = linear(goal.expr, atom), space.body(atom)
        if line is None or not space.inner.is_nonnegative(weight) or scope.is_positive(-line[0]):
            continue
        products = _InnerProducts(weight, space, scope, set(known))
        others = [body for body in _candidates(goal.expr, atom, known, space) if products.entry(body, body) is not None]
        for size in range(min(len(others), _MOST_OTHERS), 0, -1):
            for chosen in combinations(others, size):
                minor = products.minor((weight, *chosen))
                if minor is not None and (pair := _take_off(goal, atom, line[0], minor, scope)):
                    scope.used("the Cauchy-Schwarz inequality")
                    yield pair


def _candidates(expr: Expr, atom: Expr, atoms: list[Expr], space: Space) -> list[Expr]:
    bodies = [*(space.body(other) for other in atoms if other != atom), S.One]
    root, power = space.body(atom).as_base_exp()
    if is_entry(root) and power == 2 and root.args == (space.variable,):
        singles = [entry for entry in find(expr, is_entry, into_nodes=False) if entry.func == root.func]
        bodies += [Vanishes(space.variable - entry.args[0]) * root for entry in singles]
    return bodies


class _InnerProducts:
    """The entries Σ b·c/a. Each term is a matrix of rank one, so it is enough that its diagonal is not negative."""

    def __init__(self, weight: Expr, space: Space, scope: ProofScope, allowed: set[Expr]) -> None:
        self._weight, self._space, self._scope, self._allowed = weight, space, scope, allowed

    def entry(self, first: Expr, second: Expr) -> Expr | None:
        body, inner = first * second / self._weight, self._space.inner
        divides = any(factor.as_base_exp()[1].is_negative for factor in Mul.make_args(body))
        if (divides and not inner.is_positive(self._weight)) or (first == second and not inner.is_nonnegative(body)):
            return None
        try:
            value = self._scope.normal(self._space.of(body))
        except Unsupported:
            return None
        is_new = any(node not in self._allowed for node in outer_nodes(value))
        return None if is_infinite(value) or (is_new and first == second) else value

    def minor(self, bodies: tuple[Expr, ...]) -> Expr | None:
        rows = [[self.entry(first, second) for second in bodies] for first in bodies]
        if any(value is None for row in rows for value in row):
            return None
        masked = sympy.Matrix([[self._scope.work.mask(value) for value in row] for row in rows])
        return self._scope.work.unmask(expand(masked.det(method="laplace")))


def _take_off(
    goal: KnownFact, atom: Expr, slope: Expr, minor: Expr, scope: ProofScope
) -> tuple[KnownFact, KnownFact] | None:
    line = linear(minor, atom)
    if line is None or scope.is_zero(line[0]):
        return None
    ratio = scope.normalise(slope / line[0])
    if not scope.is_nonzero(scope.work.unmask(scope.work.mask(ratio).as_numer_denom()[1])):
        return None
    rest = scope.normalise(goal.expr - ratio * minor)
    return None if rest.has(atom) else (KnownFact(Is.NONNEGATIVE, ratio), KnownFact(goal.kind, rest))
