"""The entries of an i.i.d. sample can be exchanged."""

from sympy import Expr

from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expectations import samples, statistics
from symbolic.exact.expressions.monomials import separate
from symbolic.exact.expressions.nodes import Expectation, SumNode, bind


def averaged(monomial: Expr, scope: ProofScope) -> Expr | None:
    """Beside a symmetric function of the sample, a function of one entry may be averaged over the entries."""
    models = scope.models
    symmetric, single = separate(monomial, lambda factor: bool(statistics.found_in(factor, scope)))
    found, leaves = statistics.found_in(symmetric, scope), models.leaves(single)
    if len(leaves) != 1 or len(leaves[0].args) != 1 or models.is_random(scope.work.mask(symmetric)):
        return None
    (leaf,), limits = leaves, found[0].limits
    if not (models.have_independent_entries(models.heads(monomial)) and statistics.share_a_sample(found, scope)):
        return None
    if any(models.leaves(node.body) != [leaf.func(node.variable)] for node in found) or symmetric.has(Expectation):
        return None
    if not all(statistics.is_identical(node, scope) for node in found) or not samples.is_within(
        leaf.args[0], limits, scope
    ):
        return None
    if models.density(leaf) and not scope.is_nonnegative(monomial):
        return None  # the terms of the average may have no mean where the average has one
    scope.used("symmetry of the sample")
    index = scope.fresh(integer=True)
    average = bind(SumNode, index, single.xreplace({leaf: leaf.func(index)}), *limits) / (limits[1] - limits[0] + 1)
    return scope.normal(Expectation(symmetric * average))
