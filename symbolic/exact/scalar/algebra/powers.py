"""Powers, exponentials, logarithms and absolute values in normal form.

Every power b^e is exp(e·log b). A logarithm splits only over factors whose sign is known, so each rule also holds
for principal values, and nothing is proved by assuming that a base is positive.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy

from symbolic.exact.scalar.algebra.factoring import expanded, factor
from symbolic.exact.scalar.algebra.forms import (
    ONE,
    Atom,
    AtomKind,
    Form,
    Monomial,
    NoNormalFormError,
    Number,
    add,
    as_number,
    atoms_of,
    constant,
    is_cheap_power,
    multiply,
    multiply_all,
    reduce_periods,
    scale,
    single,
    size,
    whole_power,
)
from symbolic.exact.scalar.algebra.sign import Sign

if TYPE_CHECKING:
    from symbolic.exact.scalar.normal_form.scope import ScalarScope

TRIAL_DIVISION_LIMIT = 10_000


def power(scope: ScalarScope, base: Form, exponent: Form) -> Form:
    exponent = expanded(scope, exponent)
    number = as_number(exponent)
    is_whole = number is not None and number.denominator == 1
    if number is not None and is_whole and number >= 0 and (len(base) <= 1 or is_cheap_power(base, int(number))):
        return whole_power(base, int(number))
    coefficient, monomial = factor(scope, base)
    if not coefficient:
        return _power_of_zero(scope, exponent)
    if scope.equations and number is not None and number < 0 and scope.signs.is_pinned(base):
        raise ZeroDivisionError
    if number is not None and is_whole:
        return whole_power({monomial: coefficient}, int(number))
    if number is None and any(_may_vanish_on_a_region(scope, atom) for atom, _ in monomial):
        return scope.opaque(sympy.Pow(scope.tidy(base), scope.tidy(exponent)))
    any_branch = number is None and scope.is_whole(exponent)
    return exponential(scope, multiply(exponent, _logarithm(scope, coefficient, monomial, any_branch)))


def _power_of_zero(scope: ScalarScope, exponent: Form) -> Form:
    sign = scope.signs.of(exponent)
    if sign is Sign.POSITIVE:
        return {}
    if sign is Sign.NEGATIVE:
        raise ZeroDivisionError
    if sign in Sign.NONNEGATIVE:
        return scope.form(sympy.Piecewise((1, sympy.Eq(scope.tidy(exponent), 0)), (0, True)))
    return scope.opaque(sympy.Pow(0, scope.tidy(exponent), evaluate=False))


def _may_vanish_on_a_region(scope: ScalarScope, atom: Atom) -> bool:
    """Writing b^(a-1) as b^a/b is justified by continuity, which fails for b = |x| + x or 1 + (-1)^n."""
    return (
        atom.kind is AtomKind.SUM
        and any(inner.period and inner.kind is not AtomKind.ROOT for inner in atoms_of(atom.inner))
        and Sign.ZERO in scope.signs.of_atom(atom)
    )


def logarithm(scope: ScalarScope, argument: Form) -> Form:
    coefficient, monomial = factor(scope, argument)
    if not coefficient:
        raise NoNormalFormError("the logarithm of zero")
    return _logarithm(scope, coefficient, monomial, any_branch=False)


def _logarithm(scope: ScalarScope, coefficient: Number, monomial: Monomial, any_branch: bool) -> Form:
    """With `any_branch` the result is right up to a multiple of 2πi, which a whole exponent does not see."""
    terms = [scale(_log_of(scope, root(scope, constant(p))), count) for p, count in _primes(size(coefficient))]
    unit = 1 if coefficient > 0 else -1
    unsigned: list[tuple[Atom, Number]] = []
    for atom, exponent in monomial:
        sign = scope.signs.of_atom(atom)
        if sign in Sign.NONNEGATIVE or (any_branch and (sign not in Sign.NONPOSITIVE or exponent.denominator > 1)):
            base = root(scope, single(atom)) if atom.kind is AtomKind.SUM else atom
        elif _is_real_power(atom, exponent) and (sign in Sign.NONPOSITIVE or exponent % 2 == 0):
            base = _magnitude(scope, atom)
            unit *= -1 if exponent % 2 else 1
        else:
            unsigned.append((atom, exponent))
            continue
        terms.append(scale(_log_of(scope, base), exponent))
    is_real = all(_is_real_power(atom, exponent) for atom, exponent in unsigned)
    if len(unsigned) > 1 and is_real and scope.signs.of({tuple(unsigned): unit}) in Sign.NONNEGATIVE:
        terms += [scale(_log_of(scope, _magnitude(scope, atom)), exponent) for atom, exponent in unsigned]
    elif unsigned or unit < 0:
        terms.append(_log_of(scope, root(scope, {tuple(unsigned): unit})))
    return add(terms)


def _is_real_power(atom: Atom, exponent: Number) -> bool:
    """For an atom of unknown sign: x^a may be imaginary although x^(2a) is real."""
    return exponent.denominator == 1 and atom.kind not in (AtomKind.EXP, AtomKind.ROOT)


def _primes(number: Number) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    for whole, side in ((number.numerator, 1), (number.denominator, -1)):
        if whole.bit_length() > 4000:
            raise NoNormalFormError("too large a number")
        primes = sympy.factorint(whole, limit=TRIAL_DIVISION_LIMIT, use_rho=False, use_pm1=False, use_ecm=False)
        found += [(int(prime), side * int(count)) for prime, count in sorted(primes.items())]
    return found


def root(scope: ScalarScope, term: Form) -> Atom:
    """The atom that carries the fractional powers of one term."""
    atom = scope.atom(AtomKind.ROOT, scope.written(term), term)
    atom.period, atom.cycle = 1, term
    return atom


def _magnitude(scope: ScalarScope, atom: Atom) -> Atom:
    """An atom equal to |atom|, for one that is not known to be non-negative."""
    if scope.signs.of_atom(atom) in Sign.NONPOSITIVE:
        return root(scope, scale(single(atom), -1))
    magnitude = scope.atom(AtomKind.ABS, sympy.Abs(atom.expr, evaluate=False), single(atom))
    magnitude.period, magnitude.cycle = 2, single(atom, 2)
    return magnitude


def _log_of(scope: ScalarScope, atom: Atom) -> Form:
    if atom.kind is AtomKind.EXP:
        return atom.inner
    return single(scope.atom(AtomKind.LOG, sympy.log(atom.expr, evaluate=False), single(atom)))


def absolute(scope: ScalarScope, argument: Form) -> Form:
    coefficient, monomial = factor(scope, argument)
    factors = [constant(size(coefficient))]
    for atom, exponent in monomial:
        if scope.signs.of_atom(atom) in Sign.NONNEGATIVE:
            factors.append(single(atom, exponent))
        elif _is_real_power(atom, exponent):
            factors.append(single(_magnitude(scope, atom), exponent))
        elif (parts := as_power(atom)) is not None:
            factors.append(power(scope, absolute(scope, single(parts[0])), {parts[1]: exponent}))
        else:
            factors.append(
                power(scope, absolute(scope, atom.inner), constant(exponent))
                if atom.kind is AtomKind.ROOT
                else scope.opaque(sympy.Abs(scope.written(single(atom, exponent)), evaluate=False))
            )
    return reduce_periods(multiply_all(factors))


def exponential(scope: ScalarScope, argument: Form) -> Form:
    factors = [ONE]
    for monomial, coefficient in _exponent_terms(scope, argument).items():
        if len(monomial) == 1 and monomial[0][0].kind is AtomKind.LOG and monomial[0][1] == 1:
            factors.append(single(monomial[0][0].operand, coefficient))
        else:
            factors.append(single(_exp_of(scope, monomial), coefficient))
    return reduce_periods(multiply_all(factors))


def _exponent_terms(scope: ScalarScope, argument: Form) -> Form:
    """The exponent of each base is expanded by itself, so that one base's denominator does not spread to another."""
    by_base: dict[Monomial, Form] = {}
    for monomial, coefficient in argument.items():
        logs = tuple(item for item in monomial if item[0].kind is AtomKind.LOG)
        by_base.setdefault(logs, {})[tuple(item for item in monomial if item not in logs)] = coefficient
    return add(multiply({logs: 1}, expanded(scope, exponent)) for logs, exponent in by_base.items())


def _exp_of(scope: ScalarScope, monomial: Monomial) -> Atom:
    term: Form = {monomial: 1}
    atom = scope.atom(AtomKind.EXP, sympy.exp(scope.written(term), evaluate=False), term)
    parts = as_power(atom)
    if parts is not None and parts[0].expr == -1 and scope.is_whole({parts[1]: 1}):
        atom.period, atom.cycle = 2, ONE
    return atom


def as_power(atom: Atom) -> tuple[Atom, Monomial] | None:
    """The base and exponent of an EXP atom that is exp(exponent · log base)."""
    if atom.kind is not AtomKind.EXP:
        return None
    [monomial] = atom.inner
    logs = [item for item in monomial if item[0].kind is AtomKind.LOG]
    if len(logs) != 1 or logs[0][1] != 1:
        return None
    return logs[0][0].operand, tuple(item for item in monomial if item != logs[0])


def merge_exponents(scope: ScalarScope, form: Form) -> Form:
    """Make exp(1/a)·exp(1/(a+1)) and exp((2a+1)/(a²+a)) one monomial: fractions split in more than one way."""
    if not any(
        a.kind is AtomKind.EXP and any(b.kind is AtomKind.SUM for b in atoms_of(a.inner)) for a in atoms_of(form)
    ):
        return form
    terms = []
    for monomial, coefficient in form.items():
        total = add(scale(atom.inner, exponent) for atom, exponent in monomial if atom.kind is AtomKind.EXP)
        rest: Form = {tuple(item for item in monomial if item[0].kind is not AtomKind.EXP): coefficient}
        terms.append(multiply(rest, exponential(scope, total)))
    return add(terms)
