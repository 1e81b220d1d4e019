"""Expectations from densities."""

from collections.abc import Callable

from sympy import Expr, Mul, S

from symbolic.exact.calculus import derivatives
from symbolic.exact.calculus.convergence import converges, is_improper
from symbolic.exact.context.models import LawDensity, head_of
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.nodes import (
    Expectation,
    Indicator,
    Integral,
    SumNode,
    Unsupported,
    bind,
    find,
    has_call,
    is_closed_name,
    is_infinite,
    mentions,
)


def are_plain(expr: Expr, scope: ProofScope) -> bool:
    """Whether the expression is a function of a definite list of variables and entries."""
    models = scope.models
    indices = [index for leaf in models.leaves(expr) for index in leaf.args]
    if any(models.is_random(index) or any(map(is_closed_name, mentions(index))) for index in indices):
        return False
    return not any(map(models.is_random, find(expr, lambda part: isinstance(part, Expectation))))


def integrate_out(body: Expr, leaf: Expr, density: LawDensity, scope: ProofScope) -> Expr:
    point = scope.fresh(integer=density.discrete)
    weighted = body.xreplace({leaf: point}) * density.formula.xreplace({density.point: point})
    value = scope.normal(bind(SumNode if density.discrete else Integral, point, weighted, density.lower, density.upper))
    left = filter(may_diverge, find(value, is_improper))
    is_open = any(not (scope.work.to_value and converges(node, scope)) for node in left)
    if is_open and not (scope.work.formal or is_bounded(body, scope) or _is_confined(body, leaf, density, scope)):
        raise Unsupported("an expectation that is not known to exist")
    scope.used("moments from the density")
    return value


def _is_confined(body: Expr, leaf: Expr, density: LawDensity, scope: ProofScope) -> bool:
    """A function that is smooth everywhere is bounded on a bounded support."""
    point = scope.fresh(integer=False)
    is_smooth = derivatives.is_smooth(body.xreplace({leaf: point}), point, scope.binding(point))
    return is_smooth and not (is_infinite(density.lower) or is_infinite(density.upper))


def may_diverge(node: Expr) -> bool:
    """What the text leaves open is taken to be such that what the text writes converges."""
    return not has_call(node)


def is_bounded(expr: Expr, scope: ProofScope) -> bool:
    if all(isinstance(factor, Indicator) for factor in Mul.make_args(expr)):
        return True
    return scope.is_nonnegative(1 - expr) and scope.is_nonnegative(1 + expr)


def of_one_variable(body: Expr, scope: ProofScope) -> Expr:
    leaves = scope.models.leaves(body)
    density = scope.models.density(leaves[0]) if len(leaves) == 1 and are_plain(body, scope) else None
    if density is None or scope.models.parents(head_of(leaves[0])):
        raise Unsupported("an expectation with no closed form")
    return integrate_out(body, leaves[0], density, scope)


def of_distinct(monomial: Expr, scope: ProofScope, exists: Callable[[], bool]) -> Expr | None:
    """One variable after the other, where the laws fix the joint one. Entries of one sequence are distinct."""
    models = scope.models
    leaves = models.leaves(monomial)
    heads = models.heads(monomial)
    children = [leaf for leaf in leaves if models.parents(head_of(leaf))]
    if children:
        return _hierarchical(monomial, scope)
    densities = [models.density(leaf) for leaf in leaves]
    if None in densities or not (len(leaves) == 1 or models.have_independent_entries(heads)):
        return None
    if len(leaves) > 1 and not (_has_one_sign(monomial, scope) or exists()):
        return None
    value = monomial
    try:
        for leaf, density in zip(leaves, densities, strict=True):
            assert density is not None
            if is_infinite(value):
                return value if value in (S.Infinity, S.NegativeInfinity) else None
            value = integrate_out(value, leaf, density, scope)
    except Unsupported:
        return None
    return value


def _has_one_sign(expr: Expr, scope: ProofScope) -> bool:
    """Then the order of integration does not matter, and a finite result means that the expectation exists."""
    return scope.is_nonnegative(expr) or scope.is_nonnegative(-expr)


def _given_parents(body: Expr, scope: ProofScope) -> Expr | None:
    """The expectation of the variables whose law names other random variables, given those."""
    models = scope.models
    children = [leaf for leaf in models.leaves(body) if models.parents(head_of(leaf))]
    last = [leaf for leaf in children if all(head_of(leaf) not in models.parents(head_of(one)) for one in children)]
    if len(last) != 1 or not models.heads(body) <= models.parents(head_of(last[0])) | {head_of(last[0])}:
        return None
    density = models.density(last[0])
    value = None if density is None else integrate_out(body, last[0], density, scope)
    return None if value is None or is_infinite(value) else value


def _hierarchical(monomial: Expr, scope: ProofScope) -> Expr | None:
    inner = _given_parents(monomial, scope)
    if inner is None:
        return None
    if not _has_one_sign(monomial, scope) and is_infinite(scope.normal(Expectation(monomial**2))):
        raise Unsupported("an expectation that is not known to exist")
    scope.used("the law of total expectation")
    return scope.normal(Expectation(inner))
