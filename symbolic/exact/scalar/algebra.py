"""The normal form, as the rest of the engine sees it."""

from sympy import Expr, S

from symbolic.exact.scalar import zero
from symbolic.exact.scalar.facts import Facts
from symbolic.exact.scalar.forms import GIVING_UP


def is_zero(e: Expr, facts: Facts) -> bool:
    """True only when `e` is proved to be 0 wherever the facts hold and no denominator is 0."""
    try:
        return zero.is_zero(facts.scope, S.One * e)
    except GIVING_UP:
        return False


def normalise(e: Expr, facts: Facts) -> Expr:
    """An equal expression, multiplied out or in lowest terms; `e` itself when it is too large or not finite."""
    try:
        return facts.scope.normal(S.One * e)
    except GIVING_UP:
        return e


def factorise(e: Expr, facts: Facts) -> Expr:
    """The normal form as a product of irreducible factors."""
    try:
        return facts.scope.factored(S.One * e)
    except GIVING_UP:
        return e
