"""Conditional expectations: what is known comes out, what is independent is averaged, and towers collapse."""

from sympy import Expr, S

from symbolic.exact.context.models import head_of
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expectations import densities, open_moments, samples
from symbolic.exact.expressions.monomials import combine, monomials, powers
from symbolic.exact.expressions.nodes import Expectation, If, SumNode, Unsupported, Vanishes, bind, is_infinite, order

Given = tuple[Expr, ...]


def conditional(body: Expr, given: Given, scope: ProofScope) -> Expr:
    given = tuple(sorted(given, key=order))
    scope.used("taking out what is known")

    def is_unknown(expr: Expr) -> bool:
        return open_moments.split_known(expr, given, scope)[1] is not S.One

    value = combine(monomials(body, is_unknown, scope.normalise), lambda part: _of_unknown(part, given, scope))
    if is_infinite(value):
        raise Unsupported("a conditional expectation diverges")
    return value


def _of_unknown(monomial: Expr, given: Given, scope: ProofScope) -> Expr:
    if monomial is S.One:
        return monomial
    models = scope.models
    heads, known = models.heads(monomial), frozenset().union(*map(models.heads, given))
    if heads.isdisjoint(known) and models.are_independent(heads | known):
        scope.used("independence")
        return scope.normal(Expectation(monomial))
    for rule in (_collapse, _other_entries, _term_by_term):
        if (value := rule(monomial, given, scope)) is not None:
            return value
    if not open_moments.exists(monomial, scope):
        raise Unsupported("an expectation that is not known to exist")
    return open_moments.as_given(Expectation(models.seal(monomial), *given), scope)


def _other_entries(monomial: Expr, given: Given, scope: ProofScope) -> Expr | None:
    """Some entries of an independent sample say nothing about the others."""
    models = scope.models
    together = (monomial, *given)
    if not all(densities.are_plain(part, scope) for part in together):
        return None
    if not models.have_independent_entries(frozenset().union(*map(models.heads, together))):
        return None
    pairs = [(a, b) for a in models.leaves(monomial) for one in given for b in models.leaves(one)]
    for a, b in pairs:
        gaps = [i - j for i, j in zip(a.args, b.args, strict=False)]
        if head_of(a) == head_of(b) and not any(map(scope.is_nonzero, gaps)):
            if len(gaps) != 1 or a == b or b not in given:
                return None
            same, apart = (Expectation(body, *given) for body in (monomial.xreplace({a: b}), monomial))
            return scope.normal(If(Vanishes(gaps[0]), same, apart))
    return scope.normal(Expectation(monomial))


def _term_by_term(monomial: Expr, given: Given, scope: ProofScope) -> Expr | None:
    for factor, _ in powers(monomial):
        if samples.is_fixed_sum(factor, scope):
            index = scope.fresh(integer=True)
            term = Expectation(monomial / factor * factor.at(index), *given)
            return scope.normal(bind(SumNode, index, term, *factor.limits))
    return None


def tower(monomial: Expr, scope: ProofScope) -> Expr | None:
    return _collapse(monomial, (), scope)


def _collapse(monomial: Expr, given: Given, scope: ProofScope) -> Expr | None:
    """E[h(G)·E[X | G]] is E[h(G)·X]; and E[Z·E[X | G]] is E[E[Z | G]·E[X | G]], which has no such form."""
    inner = [factor for factor, _ in powers(monomial) if isinstance(factor, Expectation)]
    finest = [node for node in inner if all({*other.given, *given} <= set(node.given) for other in inner)]
    if not finest:
        return None
    node = finest[0]
    known, unknown = open_moments.split_known(monomial, node.given, scope)
    scope.used("the law of total expectation")
    if unknown is not S.One:
        return scope.normal(Expectation(known * Expectation(unknown, *node.given), *given))
    rest = known / node
    if any(isinstance(factor, Expectation) and factor.given == node.given for factor, _ in powers(rest)):
        return None
    return None if rest.has(node) else scope.normal(Expectation(rest * scope.models.unseal(node.body), *given))
