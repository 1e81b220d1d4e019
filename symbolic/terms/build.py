"""Short ways to write terms."""

from fractions import Fraction
from functools import lru_cache

from symbolic.terms.tree import Apply, Bind, Binder, Call, Form, Num, Op, Term, Var


@lru_cache(maxsize=256)
def num(value: int | Fraction) -> Num:
    return Num(Fraction(value))


def apply(op: Op, *args: Term) -> Apply:
    return Apply(op, args)


ZERO, ONE, TWO, HALF = num(0), num(1), num(2), num(Fraction(1, 2))
PI, INFINITY, UNDEFINED = apply(Op.PI), apply(Op.INFINITY), apply(Op.UNDEFINED)
MINUS_INFINITY = apply(Op.NEG, INFINITY)


def add(*terms: Term) -> Term:
    return Apply(Op.ADD, terms) if len(terms) > 1 else terms[0] if terms else ZERO


def mul(*factors: Term) -> Term:
    return Apply(Op.MUL, factors) if len(factors) > 1 else factors[0] if factors else ONE


def neg(term: Term) -> Term:
    return apply(Op.NEG, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(numerator: Term, denominator: Term) -> Term:
    return apply(Op.DIV, numerator, denominator)


def power(base: Term, exponent: Term) -> Term:
    return apply(Op.POW, base, exponent)


def sqrt(term: Term) -> Term:
    return power(term, HALF)


def equal(left: Term, right: Term) -> Term:
    return apply(Op.EQUAL, left, right)


def less(left: Term, right: Term) -> Term:
    return apply(Op.LESS, left, right)


def at_most(left: Term, right: Term) -> Term:
    return apply(Op.LESS_EQUAL, left, right)


def positive(term: Term) -> Term:
    return less(ZERO, term)


def is_integer(term: Term) -> Term:
    return apply(Op.IS_INTEGER, term)


def all_of(*conditions: Term) -> Term:
    return conditions[0] if len(conditions) == 1 else Apply(Op.AND, conditions)


def indicator(condition: Term) -> Term:
    return apply(Op.IF, condition, ONE, ZERO)


def expectation(term: Term) -> Term:
    return apply(Op.EXPECTATION, term)


def total(index: Var, body: Term, lower: Term, upper: Term) -> Term:
    return Bind(Binder.SUM, index, body, (lower, upper))


def integral(variable: Var, body: Term, lower: Term, upper: Term) -> Term:
    return Bind(Binder.INTEGRAL, variable, body, (lower, upper))


def derivative(variable: Var, body: Term, at: Term | None = None) -> Term:
    return Bind(Binder.DERIVATIVE, variable, body, (variable if at is None else at,))


def at(body: Term, *settings: Term) -> Term:
    """The body with values put for names, which alternate in `settings`."""
    return Call("", (body, *settings), Form.AT) if settings else body


def every(index: Var, condition: Term) -> Term:
    return Bind(Binder.EVERY, index, condition)


def transpose(term: Term) -> Term:
    return apply(Op.TRANSPOSE, term)
