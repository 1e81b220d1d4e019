"""Expectations: linear over the monomials in whatever is random, and then by the structure of each monomial."""

from sympy import Add, Expr, S

from symbolic.exact.calculus.integrals import settle_infinity
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expectations import conditioning, densities, entries, samples, statistics, symmetry
from symbolic.exact.expressions.monomials import monomials
from symbolic.exact.expressions.nodes import Expectation, SumNode, Unsupported, is_infinite, outer_nodes

_POLYNOMIALS = (conditioning.tower, samples.by_cumulants, samples.term_by_term)
_BEYOND_POLYNOMIALS = (conditioning.tower, statistics.by_law, symmetry.averaged)


def expectation(node: Expectation, scope: ProofScope) -> Expr:
    scope = scope.surely
    body = scope.normal(scope.models.unseal(node.body))
    if is_infinite(body):
        raise Unsupported("an expectation of something that diverges")
    given = tuple(dict.fromkeys(filter(scope.models.is_random, map(scope.normal, node.given))))
    if given:
        return conditioning.conditional(body, given, scope)
    if not scope.models.is_random(body):
        return body
    scope.used("linearity of expectation")
    try:
        value = settle_infinity(_linear(body, scope), scope)
    except Unsupported:
        value = None
    # The terms may diverge, or resist, where the whole does not.
    return densities.of_one_variable(body, scope) if value is None or value is S.NaN else value


def _linear(body: Expr, scope: ProofScope) -> Expr:
    combination = monomials(body, scope.models.is_random, scope.normalise)
    hard = [
        part for part in combination if statistics.needs_a_law(part, scope) and samples.as_product(part, scope) is None
    ]
    together = None
    if len(outer_nodes(Add(*hard), SumNode)) > 1:  # they may be parts of one sum, such as Σ(xᵢ - μ)²
        together = statistics.by_law(Add(*(combination[part] * part for part in hard)), scope)
    rest = [part for part in combination if together is None or part not in hard]
    return Add(
        S.Zero if together is None else together, *(combination[part] * _remembered(part, scope) for part in rest)
    )


def _remembered(monomial: Expr, scope: ProofScope) -> Expr:
    return S.One if monomial is S.One else scope.remember(("mean", monomial), lambda: _of_monomial(monomial, scope))


def _of_monomial(monomial: Expr, scope: ProofScope) -> Expr:
    models = scope.models
    if models.are_independent(models.heads(monomial)):
        parts = entries.unrelated(monomial, models.heads)
        if len(parts) > 1:
            scope.used("independence")
            return entries.product_of_means([scope.normal(Expectation(part)) for part in parts], parts, scope)
    if (factored := samples.as_product(monomial, scope)) is not None:
        return scope.normal(factored)
    for rule in _BEYOND_POLYNOMIALS if statistics.needs_a_law(monomial, scope) else _POLYNOMIALS:
        if (value := rule(monomial, scope)) is not None:
            return value
    return entries.mean(monomial, scope)
