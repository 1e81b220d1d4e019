"""Proof by cases on the sign of whatever switches an absolute value, an extreme or a piecewise definition."""

from collections.abc import Callable, Iterator
from itertools import chain, combinations

import sympy
from sympy import Expr
from sympy.core.relational import Relational

from symbolic.exact.scalar.algebra.forms import as_number, atoms_of
from symbolic.exact.scalar.algebra.sign import Sign
from symbolic.exact.scalar.normal_form.scope import ScalarScope
from symbolic.exact.scalar.signs.conditions import SIGN_OF_DIFFERENCE, conjuncts, having_sign
from symbolic.exact.scalar.signs.probes import variables_of

MAX_DEPTH = 6
MAX_CASES = 60
MAX_EFFORT = 20_000

_HALVES = (Sign.NONNEGATIVE, Sign.NEGATIVE)
_THIRDS = (Sign.POSITIVE, Sign.NEGATIVE, Sign.ZERO)
BINDERS = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit, sympy.Subs, sympy.Derivative)


def switches(e: Expr) -> Iterator[tuple[Expr, tuple[Sign, ...]]]:
    """Each quantity on whose sign the formula depends, with the cases to tell apart; the innermost come first."""
    if isinstance(e, BINDERS):
        return
    for argument in e.args:
        yield from switches(argument)
    if isinstance(e, sympy.Abs):
        yield e.args[0], _HALVES
    elif isinstance(e, sympy.sign | sympy.Heaviside):
        yield e.args[0], _THIRDS
    elif isinstance(e, sympy.Max | sympy.Min):
        yield from ((a - b, _HALVES) for a, b in combinations(e.args, 2))
    elif isinstance(e, sympy.KroneckerDelta):
        yield e.args[0] - e.args[1], _THIRDS
    elif isinstance(e, Relational):
        sign = SIGN_OF_DIFFERENCE[e.rel_op]
        yield e.lhs - e.rhs, (sign, ~sign) if sign in (Sign.ZERO, Sign.NONZERO) else _THIRDS


def holds_in_every_case(scope: ScalarScope, e: Expr, holds: Callable[[ScalarScope, Expr], bool]) -> bool:
    pending: list[tuple[ScalarScope, tuple[Expr, ...], bool]] = [(scope, (), False)]
    last_effort = scope.effort.spent + MAX_EFFORT
    for _ in range(MAX_CASES):
        if not pending or scope.effort.spent > last_effort:
            break
        case, split, is_a_point = pending.pop()
        try:
            if holds(case, e):
                continue
        except ZeroDivisionError:
            if is_a_point:
                continue  # a point at which a denominator is zero is excused
            raise
        choice = _open_switch(case, e, split)
        if choice is None or len(split) >= MAX_DEPTH:
            return False
        quantity, signs = choice
        pending += [(case.assuming(having_sign(quantity, s)), (*split, quantity), s is Sign.ZERO) for s in signs]
    return not pending


def _open_switch(scope: ScalarScope, e: Expr, done: tuple[Expr, ...]) -> tuple[Expr, list[Sign]] | None:
    normal = scope.written(scope.form(e))
    for quantity, signs in chain(switches(normal), _choices(scope, normal)):
        if done.count(quantity) > 1 or quantity.is_infinite:
            continue
        known = scope.sign(quantity)
        if not any(known in sign for sign in signs):
            return quantity, [known & sign for sign in signs if known & sign]
    return None


def _choices(scope: ScalarScope, e: Expr) -> Iterator[tuple[Expr, tuple[Sign, ...]]]:
    """A variable with a few possible values is taken at each of them."""
    variables = variables_of(e)
    for condition in conjuncts(scope.given):
        if isinstance(condition, sympy.Or) and any(map(condition.has, variables)):
            yield from switches(condition)
    for variable in (each for each in variables if each.is_integer):
        bounds = [bound for atom in atoms_of(scope.form(variable)) for bound in scope.signs.bounds_of(atom)]
        ends = [(bound.side, n) for bound in bounds if (n := as_number(bound.value)) is not None]
        lowest, highest = ([n for side, n in ends if side == wanted] for wanted in (1, -1))
        if lowest and highest and min(highest) - max(lowest) < MAX_DEPTH:
            yield variable - sympy.Rational(max(lowest)), _THIRDS
