"""Learning from conditions, and deciding them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, S
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symbolic.exact.scalar.algebra.factoring import factor, multiplied_out, primitive
from symbolic.exact.scalar.algebra.forms import (
    ONE,
    AtomKind,
    Form,
    as_number,
    atoms_of,
    by_powers,
    flatten,
    is_linear,
    multiply,
    reduce_periods,
    scale,
    single,
    size,
    subtract,
)
from symbolic.exact.scalar.algebra.sign import Sign, opposite
from symbolic.exact.scalar.signs.consequences import confinements, equivalents, of_two_factors

if TYPE_CHECKING:
    from symbolic.exact.scalar.normal_form.scope import ScalarScope

SIGN_OF_DIFFERENCE = {
    ">": Sign.POSITIVE,
    ">=": Sign.NONNEGATIVE,
    "<": Sign.NEGATIVE,
    "<=": Sign.NONPOSITIVE,
    "==": Sign.ZERO,
    "!=": Sign.NONZERO,
}


def having_sign(e: Expr, sign: Sign) -> Boolean:
    """The condition that `e` has this sign, kept from SymPy's own evaluation."""
    operator = next(name for name, each in SIGN_OF_DIFFERENCE.items() if each is sign)
    return Relational(e, S.Zero, operator, evaluate=False)


def decide(scope: ScalarScope, condition: Boolean) -> bool | None:
    if condition in (S.true, S.false):
        return bool(condition)
    if isinstance(condition, Relational):
        sign, wanted = scope.sign(condition.lhs - condition.rhs), SIGN_OF_DIFFERENCE[condition.rel_op]
        return True if sign in wanted else None if sign & wanted else False
    if isinstance(condition, sympy.And | sympy.Or):
        decisive = isinstance(condition, sympy.Or)
        parts = [decide(scope, part) for part in condition.args]
        return decisive if decisive in parts else None if None in parts else not decisive
    if isinstance(condition, sympy.Not | sympy.ITE):
        plain = condition.to_nnf(simplify=False)
        return None if plain == condition else decide(scope, plain)
    return None


def learn(scope: ScalarScope, given: Sequence[Boolean]) -> None:
    """A condition that cannot be used is left out, which only weakens what can be proved."""
    relations = []
    for condition in conjuncts(given):
        if isinstance(condition, sympy.Contains) and condition.args[1] is S.Integers:
            scope.integers.append(condition.args[0])
        elif isinstance(condition, Relational):
            relations.append((condition.lhs - condition.rhs, SIGN_OF_DIFFERENCE[condition.rel_op]))
    # Equations go first, since they change every form; then simple bounds, which the others' forms may need.
    relations.sort(key=lambda each: (each[1] is not Sign.ZERO, sum(1 for _ in sympy.preorder_traversal(each[0]))))
    for quantity, sign in relations:  # grows: an eliminated variable leaves its assumptions behind
        with suppress(ArithmeticError):
            if sign is Sign.ZERO:
                relations += _learn_equation(scope, quantity)
            else:
                _learn_sign(scope, scope.form(quantity), sign)
        scope.forget()
    if _eliminate_pinned(scope):
        learn(scope, scope.given)
        return
    _learn_choices(scope, [condition for condition in conjuncts(given) if isinstance(condition, sympy.Or)])


def _eliminate_pinned(scope: ScalarScope) -> bool:
    """n ≥ 1 and n ≤ 1 are an equation. The conditions must then be learnt again, without that variable."""
    weak = [form for form, sign in scope.signs.stated if sign is Sign.NONNEGATIVE and is_linear(form)]
    for form in weak:
        if scale(form, -1) in weak and _eliminate(scope, form) is not None:
            scope.signs.stated, scope.signs.positive_products = [], []
            scope.forget()
            return True
    return False


def _learn_choices(scope: ScalarScope, choices: list[Boolean]) -> None:
    """When all alternatives but one are ruled out, that one holds."""
    for choice in choices:
        with suppress(ArithmeticError):
            possible = [each for each in choice.args if decide(scope, each) is not False]
            if len(possible) == 1:
                learn(scope, possible)


def conjuncts(given: Iterable[Boolean]) -> Iterator[Boolean]:
    for condition in given:
        yield from conjuncts(condition.args) if isinstance(condition, sympy.And) else (condition,)


def _learn_equation(scope: ScalarScope, quantity: Expr) -> list[tuple[Expr, Sign]]:
    """Gives what else the equation says, to be learnt later."""
    form = _whole_numerator(scope.form(quantity))
    for equivalent in (form, *equivalents(scope, form), *equivalents(scope, scale(form, -1))):
        if (left_behind := _eliminate(scope, _whole_numerator(equivalent))) is not None:
            return left_behind
    if atoms_of(form):
        scope.equations.append(form)
    return [(quantity, Sign.NONNEGATIVE), (quantity, Sign.NONPOSITIVE)]


def _whole_numerator(form: Form) -> Form:
    common, rest = flatten(form)
    return reduce_periods(multiply(rest, multiplied_out(tuple(item for item in common if item[1] > 0))))


def _eliminate(scope: ScalarScope, form: Form) -> list[tuple[Expr, Sign]] | None:
    variables = [atom for atom in atoms_of(form) if atom.kind is AtomKind.PLAIN and not atom.expr.is_number]
    variables.sort(key=lambda atom: (not atom.expr.is_integer, atom.expr.sort_key()), reverse=True)
    for atom in variables:
        parts = by_powers(form, atom)
        if parts.keys() - {0} != {1} or not (atom.expr.is_Symbol or isinstance(atom.expr, AppliedUndef)):
            continue
        if as_number(parts[1]) is None and scope.signs.termwise(parts[1]) not in Sign.NONZERO:
            continue
        value = -scope.written(parts.get(0, {})) / scope.written(parts[1])
        if not value.has(atom.expr) and atom.expr not in scope.solved:
            sign = scope.signs.of_atom(atom)
            scope.solved[atom.expr] = value
            if atom.expr.is_integer:
                scope.integers.append(value)
            return [] if sign in (Sign.ANY, Sign.ZERO) else [(value, sign)]
    return None


def _learn_sign(scope: ScalarScope, form: Form, sign: Sign) -> None:
    if not atoms_of(form):
        return
    if sign in Sign.NONPOSITIVE:
        form, sign = scale(form, -1), opposite(sign)
    if sign is Sign.POSITIVE and scope.is_whole(form):
        form, sign = subtract(form, ONE), Sign.NONNEGATIVE
    if is_linear(form) and sign is not Sign.NONZERO:
        _state(scope, form, sign)
        return
    coefficient, monomial = factor(scope, form)
    if sign in Sign.NONZERO:
        for atom, power in monomial:
            if atom.kind is not AtomKind.EXP or power == 1:
                scope.signs.stated.append((atom.inner if atom.kind is AtomKind.SUM else single(atom), Sign.NONZERO))
    if sign is Sign.NONZERO or not coefficient:
        return
    if sign is Sign.POSITIVE:
        scope.signs.positive_products.append((coefficient, monomial))
    _state(scope, form, sign)
    # Dividing out the factors of known sign leaves a plainer statement: t/λ < 1 says that λ - t > 0.
    direction, unknown = (1 if coefficient > 0 else -1), []
    for atom, power in monomial:
        known = scope.signs.of_monomial(((atom, power),))
        known = known & Sign.NONZERO if sign is Sign.POSITIVE else known
        if known is Sign.NEGATIVE:
            direction = -direction
        elif known is not Sign.POSITIVE:
            unknown.append((atom, size(power) if atom.kind is not AtomKind.EXP and power.denominator == 1 else power))
    plainer = scale(multiplied_out(tuple(unknown)), direction)
    if unknown and plainer != form:
        _state(scope, plainer, sign)
    if [power for _, power in unknown] == [1, 1]:
        first, second = (multiplied_out((item,)) for item in unknown)
        for each in list(of_two_factors(scope, scale(first, direction), second)):
            _state(scope, each, sign)


def _state(scope: ScalarScope, form: Form, sign: Sign) -> None:
    unit, _ = primitive(form)
    scope.signs.stated.append((scale(form, 1 / Fraction(size(unit))) if abs(unit) != 1 else form, sign))
    for consequence in [*equivalents(scope, form), *confinements(scope, form)]:
        scope.signs.stated.append((consequence, sign))
