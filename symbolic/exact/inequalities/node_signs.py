"""What the body of a node says about its sign. It works on nodes as written, where squares are still squares."""

from collections.abc import Iterator

from sympy import Expr, S

from symbolic.exact.context.knowledge import Is, KnownFact
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions import nodes
from symbolic.exact.expressions.monomials import linear

_SIGNS = (Is.POSITIVE, Is.NONNEGATIVE)


def facts_about(node: Expr, scope: ProofScope) -> Iterator[KnownFact]:
    if isinstance(node, nodes.Indicator):
        yield from (KnownFact(Is.NONNEGATIVE, node), KnownFact(Is.NONNEGATIVE, 1 - node))
    elif isinstance(node, nodes.Written):
        yield from _like(node, node.args[0], scope, strictly=True)
    elif isinstance(node, nodes.Expectation):
        yield from _of_mean(node, scope.models.unseal(node.body), scope.surely)
    elif isinstance(node, nodes.Integral):
        if scope.at_most(*node.limits):
            variable, inner = scope.over(*node.limits, integer=False)
            yield from _like(node, node.at(variable), inner, strictly=False)
    elif isinstance(node, nodes.SumNode | nodes.ProductNode | nodes.Maximum | nodes.Minimum):
        yield from _of_range(node, scope)


def _like(
    node: Expr, body: Expr, scope: ProofScope, *, strictly: bool, signs: tuple[int, ...] = (1, -1)
) -> Iterator[KnownFact]:
    for sign in signs:
        if scope.is_nonnegative(sign * body):
            is_strict = strictly and not _is_square_of_nodes(body) and scope.is_positive(sign * body)
            yield KnownFact(Is.POSITIVE if is_strict else Is.NONNEGATIVE, sign * node)
            return


def _of_mean(node: Expr, body: Expr, scope: ProofScope) -> Iterator[KnownFact]:
    yield from _like(node, body, scope, strictly=True)
    if body.is_Pow and body.exp == 2 and node.body != body and not node.given:
        yield from _of_square(node, body.base, scope)
    # A bound that holds with probability 1 holds for the mean.
    for fact in (*scope.facts, *scope.instances(body), *(facts_about(body, scope) if _is_event(body) else ())):
        if fact.kind in _SIGNS:
            for sign in (1, -1):
                if not scope.models.is_random(bound := fact.expr - sign * body):
                    yield KnownFact(fact.kind, bound + sign * node)


def _is_square_of_nodes(body: Expr) -> bool:
    """Such as (x - x̄)², which is slow to multiply out and hardly ever strictly positive."""
    return bool(body.is_Pow and body.exp.is_even and body.base.is_Add) and nodes.has_node(body)


def _of_square(node: Expr, root: Expr, scope: ProofScope) -> Iterator[KnownFact]:
    if isinstance(root, nodes.Expectation) and root.given:  # conditioning does not raise a second moment
        yield KnownFact(Is.NONNEGATIVE, scope.normal(nodes.Expectation(root.body**2)) - node)
    lines = [
        (fact.expr, linear(fact.expr, root)) for fact in (*scope.facts, *scope.instances(root)) if fact.kind in _SIGNS
    ]
    gaps = {line[0]: gap for gap, line in lines if line and not scope.models.is_random(line[1])}
    if S.One in gaps and S.NegativeOne in gaps:  # a variable between two bounds
        yield KnownFact(Is.NONNEGATIVE, scope.normal(nodes.Expectation(gaps[S.One] * gaps[S.NegativeOne])))


def _is_event(body: Expr) -> bool:
    return isinstance(body, nodes.Indicator)


def _of_range(node: nodes.Bound, scope: ProofScope) -> Iterator[KnownFact]:
    lower, upper = node.limits
    index, inner = scope.over(lower, upper)
    term = node.at(index)
    if isinstance(node, nodes.ProductNode):
        yield from _like(node, term, inner, strictly=True, signs=(1,))
        return
    is_filled = scope.at_most(lower, upper)
    yield from _like(node, term, inner, strictly=is_filled)
    if upper is not S.Infinity and term.is_integer:
        yield KnownFact(Is.INTEGER, node)
    members = [k for k in (lower, upper, *scope.variables) if k.is_integer and not nodes.is_infinite(k)]
    members = [k for k in members if scope.at_most(lower, k) and scope.at_most(k, upper)]
    if isinstance(node, nodes.SumNode) and not nodes.has_node(term) and inner.is_nonnegative(term):
        yield from (KnownFact(Is.NONNEGATIVE, node - node.at(k)) for k in members if k != upper)
    if isinstance(node, nodes.Maximum | nodes.Minimum):
        sign = 1 if isinstance(node, nodes.Maximum) else -1
        yield from (KnownFact(Is.NONNEGATIVE, sign * (node - node.at(k))) for k in members)
        yield from _shared_bounds(node, term, index, inner)
    elif is_filled and nodes.is_entry(term) and not any(map(nodes.is_infinite, node.limits)):
        yield from _summed_bounds(node, term, index, inner)


def _shared_bounds(node: Expr, term: Expr, index: Expr, inner: ProofScope) -> Iterator[KnownFact]:
    """A maximum is one of the terms, so it meets the bounds that they all meet."""
    for fact in inner.instances(term):
        moved = fact.at({term: node})
        if index not in nodes.mentions(moved.expr):
            yield moved


def _summed_bounds(node: nodes.Bound, term: Expr, index: Expr, inner: ProofScope) -> Iterator[KnownFact]:
    """N terms that are each at most b add up to at most Nb."""
    for fact in inner.instances(term):
        line = linear(fact.expr, term) if fact.kind in _SIGNS else None
        if line and line[1] != 0 and not any(index in nodes.mentions(part) for part in line):
            yield KnownFact(fact.kind, line[0] * node + line[1] * (node.limits[1] - node.limits[0] + 1))
