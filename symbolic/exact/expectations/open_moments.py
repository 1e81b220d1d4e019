"""Moments that no law fixes. Each is an atom, unless a given equation says what it is."""

from itertools import permutations

from sympy import Expr, Mul, S

from symbolic.exact.context.knowledge import assignments
from symbolic.exact.context.models import head_of
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expectations import densities
from symbolic.exact.expressions.monomials import powers, separate
from symbolic.exact.expressions.nodes import Expectation, Unsupported, find, has_call, is_infinite, order
from symbolic.exact.scalar.normal_form import open_conditions
from symbolic.exact.sums.indicators import indicator_of

_MOST_RENAMED = 4


def unknown(monomial: Expr, scope: ProofScope, *, distinct: bool) -> Expr:
    if not exists(monomial, scope):
        raise Unsupported("an expectation that is not known to exist")
    if (value := _through_given_conditional(monomial, scope)) is not None:
        return value
    body = _with_first_indices(monomial, scope) if distinct else monomial
    return as_given(Expectation(scope.models.seal(body)), scope)


def exists(monomial: Expr, scope: ProofScope) -> bool:
    """A variable with no law has every moment. For the others, Hölder's inequality needs a power of each factor."""
    models = scope.models
    factors = [
        factor
        for factor in Mul.make_args(monomial)
        if any(map(models.density, models.leaves(factor))) and not has_call(factor)
    ]
    factors = [factor for factor in factors if not densities.is_bounded(factor, scope)]
    order_needed = 2 * len(factors)
    with open_conditions.asking_about(frozenset()):  # the inequality asks for more than the moment itself needs
        return all(_has_moment(base, times * order_needed, scope) for part in factors for base, times in powers(part))


def _has_moment(base: Expr, power: int, scope: ProofScope) -> bool:
    if isinstance(base, Expectation):  # conditioning does not raise a moment
        body = scope.models.unseal(base.body)
        return all(_has_moment(inner, times * power * len(powers(body)), scope) for inner, times in powers(body))
    leaves = scope.models.leaves(base)
    if not any(map(scope.models.density, leaves)):
        return True
    return len(leaves) == 1 and not scope.work.formal and not is_infinite(densities.of_one_variable(base**power, scope))


def _with_first_indices(monomial: Expr, scope: ProofScope) -> Expr:
    """In an i.i.d. sample it does not matter which entries a moment is about."""
    models = scope.models
    leaves = [leaf for leaf in models.leaves(monomial) if leaf.args]
    if not leaves or len(leaves) > _MOST_RENAMED or not all(models.of(leaf).identical for leaf in leaves):
        return monomial
    if len(models.leaves(monomial)) > 1 and not models.have_independent_entries(models.heads(monomial)):
        return monomial
    scope.used("identical distribution")
    return min((monomial.xreplace(_numbered(way)) for way in permutations(leaves)), key=order)


def _numbered(leaves: tuple[Expr, ...]) -> dict[Expr, Expr]:
    names = {}
    for position, leaf in enumerate(leaves):
        earlier = sum(head_of(other) == head_of(leaf) for other in leaves[:position])
        names[leaf] = leaf.func(*[S.One] * (len(leaf.args) - 1), S.One + earlier)
    return names


def as_given(atom: Expr, scope: ProofScope) -> Expr:
    for rule in scope.rewrites:
        for values in assignments(rule.indices, rule.atom, atom):
            if rule.atom.xreplace(values) != atom:
                continue
            holds = Mul(*(scope.normal(indicator_of(guard.at(values))) for guard in rule.guards))
            if holds is not S.Zero:
                scope.used("the given moments")
                return holds * scope.normal(rule.value.xreplace(values)) + (1 - holds) * atom
    return atom


def _through_given_conditional(monomial: Expr, scope: ProofScope) -> Expr | None:
    """E[ε·h(X)] where E[ε | X] is given."""
    if find(monomial, lambda part: isinstance(part, Expectation) and bool(part.given)):
        return None
    for rule in scope.rewrites:
        if not (isinstance(rule.atom, Expectation) and rule.atom.given):
            continue
        for values in assignments(rule.indices, scope.models.unseal(rule.atom), monomial):
            atom = rule.atom.xreplace(values)
            known, rest = split_known(monomial, atom.given, scope)
            if scope.models.seal(rest) == atom.body and not rule.guards:
                scope.used("the law of total expectation")
                return scope.normal(Expectation(known * rule.value.xreplace(values)))
    return None


def split_known(monomial: Expr, given: tuple[Expr, ...], scope: ProofScope) -> tuple[Expr, Expr]:
    """The factors that are functions of `given`, and the others."""
    stand_ins = {one: scope.work.mask(Expectation(one)) for one in given}
    return separate(monomial, lambda factor: not scope.models.is_random(factor.xreplace(stand_ins)))
