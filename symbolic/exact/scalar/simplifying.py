"""The normal form, as the rest of the engine sees it."""

from sympy import Expr, S

from symbolic.exact.scalar.algebra.forms import giving_up
from symbolic.exact.scalar.facts import Facts
from symbolic.exact.scalar.normal_form import zero


def is_zero(e: Expr, facts: Facts) -> bool:
    """True only when `e` is proved to be 0 wherever the facts hold and no denominator is 0."""
    with giving_up():
        return zero.is_zero(facts.scope, S.One * e)
    return False


def normalise(e: Expr, facts: Facts) -> Expr:
    """An equal expression, multiplied out or in lowest terms; `e` itself when it is too large or not finite."""
    with giving_up():
        return facts.scope.normal(S.One * e)
    return e


def factorise(e: Expr, facts: Facts) -> Expr:
    """The normal form as a product of irreducible factors."""
    with giving_up():
        return facts.scope.factored(S.One * e)
    return e
