"""Other ways of saying that a form is positive, which bound the variables inside its atoms."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from symbolic.exact.scalar.algebra.factoring import expanded
from symbolic.exact.scalar.algebra.forms import (
    Atom,
    AtomKind,
    Form,
    Number,
    add,
    atoms_of,
    by_powers,
    is_linear,
    multiply,
    scale,
    single,
    subtract,
)
from symbolic.exact.scalar.algebra.powers import exponential, logarithm
from symbolic.exact.scalar.algebra.sign import Sign

if TYPE_CHECKING:
    from symbolic.exact.scalar.normal_form.scope import ScalarScope


def equivalents(scope: ScalarScope, form: Form) -> Iterator[Form]:
    """Forms of the same sign, by taking logarithms or exponentials of both sides."""
    atoms = atoms_of(form)
    for atom in atoms:
        parts = by_powers(form, atom)
        if atom.kind is AtomKind.EXP or any(power.denominator > 1 for power in parts):
            yield from in_logarithms(scope, atom, parts)
    logs = [atom for atom in atoms if atom.kind is AtomKind.LOG]
    if logs and is_linear(form) and all(scope.signs.of_atom(atom.operand) is Sign.POSITIVE for atom in logs):
        above = {monomial: c for monomial, c in form.items() if c > 0}
        yield expanded(scope, subtract(exponential(scope, above), exponential(scope, subtract(above, form))))


def in_logarithms(scope: ScalarScope, atom: Atom, parts: dict[Number, Form]) -> Iterator[Form]:
    """For a·atom^m - b·atom^n with both terms positive, the difference of their logarithms."""
    if len(parts) == 2:
        first, second = (multiply(part, single(atom, n)) if n else part for n, part in parts.items())
        for above, below in ((first, scale(second, -1)), (second, scale(first, -1))):
            if scope.signs.of(above) is Sign.POSITIVE and scope.signs.of(below) is Sign.POSITIVE:
                yield subtract(logarithm(scope, above), logarithm(scope, below))


def confinements(scope: ScalarScope, form: Form) -> Iterator[Form]:
    """Forms that are positive when this one is, and non-negative when it is: |u| < c bounds u."""
    for atom in atoms_of(form):
        parts = by_powers(form, atom)
        if atom.kind is AtomKind.ABS and parts.keys() - {0} == {1} and scope.signs.termwise(parts[1]) is Sign.NEGATIVE:
            inner = multiply(scope.form(scope.written(atom.inner)), parts[1])
            yield from (add((parts.get(0, {}), scale(inner, side))) for side in (1, -1))


def of_two_factors(scope: ScalarScope, first: Form, second: Form) -> Iterator[Form]:
    """Factors of one sign have the sign of any weighted sum of them: (1 - u)(1 + u) > 0 makes both positive."""
    weights = [-Fraction(c) / second[monomial] for monomial, c in first.items() if monomial in second]
    for weight in [each for each in dict.fromkeys(weights) if each > 0]:
        sign = scope.signs.of(add((first, scale(second, weight))))
        if sign in (Sign.POSITIVE, Sign.NEGATIVE):
            yield from (scale(each, 1 if sign is Sign.POSITIVE else -1) for each in (first, second))
            return
