"""What notation takes for granted: a denominator is not zero, and a logarithm or a root has a positive argument."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sympy import Expr, S, Symbol

from symbolic.exact.context.knowledge import Is, KnownFact, Universal
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions import nodes
from symbolic.exact.expressions.lowering import Granted
from symbolic.exact.expressions.monomials import separate
from symbolic.exact.expressions.nodes import Unsupported, find, has_call, is_entry, mentions
from symbolic.exact.sums.indicators import implied


@dataclass
class _Site:
    """Where an expression stands, with the binders around it opened."""

    scope: ProofScope
    names: dict[Expr, Expr] = field(default_factory=dict)
    ranges: dict[Symbol, tuple[KnownFact, ...]] = field(default_factory=dict)
    integrated: list[Symbol] = field(default_factory=list)
    approaching: list[Symbol] = field(default_factory=list)
    in_branch: bool = False
    in_expectation: bool = False

    def enter(self, node: Expr) -> None:
        if isinstance(node, nodes.Expectation):
            self.scope, self.in_expectation = self.scope.surely, True
        elif isinstance(node, nodes.If):
            self.scope = self.scope.assuming(*implied(node.args[0].xreplace(self.names), self.scope))
            self.in_branch = True
        elif isinstance(node, nodes.Derivative):
            self.names[node.variable] = node.limits[0].xreplace(self.names)
        else:
            self._bind(node)

    def _bind(self, node: nodes.Bound) -> None:
        known = len(self.scope.facts)
        ends = [self.scope.normal(limit.xreplace(self.names)) for limit in node.limits]
        if isinstance(node, nodes.Integral) and not self.scope.at_most(*ends):
            ends = ends[::-1] if self.scope.at_most(*ends[::-1]) else [S.NegativeInfinity, S.Infinity]
        if isinstance(node, nodes.Limit):
            ends = [S.One if node.variable.is_integer else S.NegativeInfinity, S.Infinity]
        variable, self.scope = self.scope.over(*ends, integer=bool(node.variable.is_integer))
        self.names[node.variable] = variable
        if isinstance(node, nodes.Integral | nodes.Limit):
            (self.integrated if isinstance(node, nodes.Integral) else self.approaching).append(variable)
        else:
            self.ranges[variable] = self.scope.facts[known:]


def assumptions(granted: Granted, scope: ProofScope) -> Iterator[Universal]:
    """Raises where a variable that is integrated out may take an argument below zero."""
    site = _Site(scope)
    for node in granted.around:
        site.enter(node)
    written = granted.expr.xreplace(site.names)
    inner, models, names = site.scope, scope.models, mentions(written)
    is_averaged = site.in_expectation and models.is_random(written)
    is_integrated = not names.isdisjoint(site.integrated)
    if granted.is_denominator and is_averaged and _may_hit_zero(written, inner):
        raise Unsupported("a denominator that may be zero with positive probability")
    if not names.isdisjoint(site.approaching) or (granted.is_denominator and (is_averaged or is_integrated)):
        return
    if (is_averaged or is_integrated) and inner.is_nonnegative(written):
        return
    value = inner.normal(written)
    if nodes.is_infinite(value):
        return
    if is_integrated or (is_averaged and any(map(models.density, models.leaves(value)))):
        if has_call(value) or inner.is_nonnegative(value):
            return
        varying, fixed = separate(value, lambda part: models.is_random(part) or part.has(*site.integrated))
        if site.in_branch or not inner.is_nonnegative(varying):
            raise Unsupported("a logarithm or root of something that may be negative")
        yield from _assume(KnownFact(Is.POSITIVE, fixed), site)
    elif not site.in_branch:
        yield from _assume(KnownFact(Is.NONZERO if granted.is_denominator else Is.POSITIVE, value, is_averaged), site)


def _may_hit_zero(denominator: Expr, scope: ProofScope) -> bool:
    value = scope.normal(denominator)
    laws = [scope.models.density(leaf) for leaf in scope.models.leaves(value)]
    return any(law and law.discrete for law in laws) and not scope.is_nonzero(value)


def _assume(fact: KnownFact, site: _Site) -> Iterator[Universal]:
    if site.scope.holds(fact):
        return
    denial = fact.negated()
    if denial is not None and site.scope.holds(denial):
        raise Unsupported("a logarithm, root or quotient that is defined nowhere")
    indices: list[Symbol] = []
    guards: list[KnownFact] = []
    for index, bounds in reversed(site.ranges.items()):
        if any(index in mentions(one.expr) for one in (fact, *guards)):
            indices.append(index)
            guards += bounds
    if not indices or find(fact.expr, is_entry):
        yield Universal(tuple(indices), tuple(guards), fact)
