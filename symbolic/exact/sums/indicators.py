"""Conditions, as polynomials in two kinds of indicator: "is positive" and "is zero"."""

from collections.abc import Iterator

from sympy import Add, Expr, Mul, S, floor

from symbolic.exact.context.knowledge import Is, KnownFact
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.monomials import expand, linear
from symbolic.exact.expressions.nodes import (
    Above,
    Bound,
    Expectation,
    If,
    Indicator,
    Maximum,
    Minimum,
    ProductNode,
    Unsupported,
    Vanishes,
    bind,
    is_infinite,
    mentions,
    outer_nodes,
)


def above(node: Above, scope: ProofScope) -> Expr:
    value = scope.normal(node.args[0])
    if is_infinite(value):
        return _against_infinity(value)
    if scope.is_positive(value):
        return S.One
    if scope.is_nonnegative(-value):
        return S.Zero
    value = _primitive(value, scope)
    if (compared := _exceeds(value, scope)) is not None:
        return compared
    if not value.could_extract_minus_sign():
        return Above(value)
    if value.is_integer:
        return 1 - Above(1 - value)
    return 1 - Above(-value) - scope.normal(Vanishes(value))


def vanishes(node: Vanishes, scope: ProofScope) -> Expr:
    value = scope.normal(node.args[0])
    if is_infinite(value):
        return _against_infinity(value) * 0
    value = _primitive(value, scope)
    if (number := _fractional(value)) is not None and scope.is_integer(number):
        return S.One
    if scope.is_zero(value) or KnownFact(Is.ZERO, -value) in scope.facts:
        return S.One
    if scope.is_nonzero(value) or KnownFact(Is.NONZERO, -value) in scope.facts:
        return S.Zero
    return Vanishes(-value if value.could_extract_minus_sign() else value)


def _fractional(value: Expr) -> Expr | None:
    """x, where the value is x less its floor: that is how "x is an integer" is written."""
    numbers = (part.args[0] for part in value.atoms(floor))
    return next((number for number in numbers if number - floor(number) in (value, -value)), None)


def _against_infinity(value: Expr) -> Expr:
    if value not in (S.Infinity, S.NegativeInfinity):
        raise Unsupported("a comparison with infinity")
    return S.One if value is S.Infinity else S.Zero


def _primitive(value: Expr, scope: ProofScope) -> Expr:
    """Without the positive factors that all its terms share."""
    if value.is_Rational:
        return value
    value = expand(value).primitive()[1]
    first, *others = (Mul.make_args(term) for term in Add.make_args(value))
    shared = [x for x in first if others and all(x in each for each in others) and not x.is_Rational]
    if not (scales := [factor for factor in shared if scope.is_positive(factor)]):
        return value
    scope.used("scaling both sides of a condition")
    return Add(*(Mul(*(x for x in term if x not in scales)) for term in (first, *others)))


def branch(node: If, scope: ProofScope) -> Expr:
    holds = scope.normal(node.args[0])
    if holds in (S.One, S.Zero):
        return scope.normal(node.args[1 if holds is S.One else 2])
    then = scope.assuming(*implied(node.args[0], scope)).normal(node.args[1])
    otherwise = scope.assuming(*implied(1 - node.args[0], scope)).normal(node.args[2])
    if is_infinite(then) or is_infinite(otherwise):
        raise Unsupported("one case diverges")
    return holds * then + (1 - holds) * otherwise


def implied(condition: Expr, scope: ProofScope) -> Iterator[KnownFact]:
    """What follows from a condition, where it is a conjunction."""
    for factor in Mul.make_args(condition):
        for literal, truth in ((factor, True), (1 - factor, False)):
            if isinstance(literal, Indicator) and not is_infinite(value := scope.normal(literal.args[0])):
                yield meaning(literal.func(value), truth=truth)


def meaning(indicator: Indicator, *, truth: bool) -> KnownFact:
    value = indicator.args[0]
    if isinstance(indicator, Vanishes) and truth and (number := _fractional(value)) is not None:
        return KnownFact(Is.INTEGER, number)
    if isinstance(indicator, Vanishes):
        return KnownFact(Is.ZERO if truth else Is.NONZERO, value)
    if not truth:
        return KnownFact(Is.NONNEGATIVE, -value)
    return KnownFact(Is.NONNEGATIVE, value - 1) if value.is_integer else KnownFact(Is.POSITIVE, value)


def free_indicators(expr: Expr) -> list[Indicator]:
    """The indicators whose value is the same throughout `expr`, also those that stand inside a sum or an integral."""
    if {Above, Vanishes}.isdisjoint(mentions(expr)):
        return []
    if isinstance(expr, Indicator):
        return [*free_indicators(expr.args[0]), expr]
    if isinstance(expr, Expectation):
        return []
    found = dict.fromkeys(indicator for arg in expr.args for indicator in free_indicators(arg))
    return [one for one in found if not (isinstance(expr, Bound) and expr.variable in mentions(one))]


def cases(expr: Expr, indicator: Indicator) -> tuple[Expr, Expr]:
    """The expression where the indicator is 1, and where it is 0."""
    return expr.xreplace({indicator: S.One}), expr.xreplace({indicator: S.Zero})


def indicator_of(fact: KnownFact) -> Expr:
    match fact.kind:
        case Is.POSITIVE:
            return Above(fact.expr)
        case Is.NONNEGATIVE:
            return 1 - Above(-fact.expr)
        case Is.NONZERO:
            return 1 - Vanishes(fact.expr)
        case Is.ZERO:
            return Vanishes(fact.expr)
        case Is.INTEGER:
            return Vanishes(fact.expr - floor(fact.expr))


def _exceeds(value: Expr, scope: ProofScope) -> Expr | None:
    """The indicator that `value` is positive, as a product over the terms of the one maximum or minimum in it."""
    found = outer_nodes(value, (Maximum, Minimum))
    line = linear(value, found[0]) if len(found) == 1 else None
    if line is None or not (scope.is_positive(line[0]) or scope.is_positive(-line[0])):
        return None
    node, (slope, offset) = found[0], line
    index = scope.fresh(integer=True)
    each = Above(slope * node.at(index) + offset)
    if isinstance(node, Minimum) == scope.is_positive(slope):
        return scope.normal(bind(ProductNode, index, each, *node.limits))
    return 1 - scope.normal(bind(ProductNode, index, 1 - each, *node.limits))
