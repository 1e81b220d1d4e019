"""Ways to show that a polynomial in atoms is non-negative. Each yields POSITIVE, NONNEGATIVE or ANY."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import comb
from typing import TYPE_CHECKING

import sympy

from symbolic.exact.scalar.algebra.factoring import primitive
from symbolic.exact.scalar.algebra.forms import (
    Atom,
    AtomKind,
    Form,
    Monomial,
    Number,
    add,
    as_number,
    atoms_of,
    by_powers,
    is_linear,
    join,
    multiply,
    multiply_all,
    raised,
    reduce_periods,
    scale,
    single,
    size,
    subtract,
    whole_power,
)
from symbolic.exact.scalar.algebra.sign import Sign, of_number, plus, times
from symbolic.exact.scalar.signs.bounds import AtomBound
from symbolic.exact.scalar.signs.consequences import in_logarithms

if TYPE_CHECKING:
    from symbolic.exact.scalar.signs.search import Signs

MAX_DEGREE = 12
MAX_SHIFTED_TERMS = 600
MAX_LOGGED_TERMS = 6


def attempts(signs: Signs, form: Form, depth: int) -> Iterator[Sign]:
    # The newest atoms come first: a function's bounds speak of its arguments, not the reverse.
    for atom in reversed(atoms_of(form)):
        parts = by_powers(form, atom)
        if all(power.denominator == 1 and 0 <= power <= MAX_DEGREE for power in parts):
            coefficients = [parts.get(power, {}) for power in range(int(max(parts)) + 1)]
            if atom.kind is not AtomKind.EXP or signs.of_atom(atom) in Sign.NONNEGATIVE:
                yield from _in_one_atom(signs, atom, coefficients, depth)
        yield from _by_squaring(signs, atom, parts, depth)
        yield from _by_logarithms(signs, atom, parts, depth)
    yield from _by_stated(signs, form, depth)
    yield from _by_exponentials(signs, form, depth)


def _in_one_atom(signs: Signs, atom: Atom, coefficients: list[Form], depth: int) -> Iterator[Sign]:
    count = sum(map(len, coefficients))
    if len(coefficients) == 3 and count**2 <= MAX_SHIFTED_TERMS:
        yield _by_discriminant(signs, coefficients, depth)
    bounds = [b for b in signs.bounds_of(atom) if count * len(b.value) ** (len(coefficients) - 1) <= MAX_SHIFTED_TERMS]
    for bound in bounds:
        yield _beyond(signs, coefficients, bound, depth)
    if len(coefficients) > 2 and all(as_number(each) is not None for each in coefficients):
        yield _by_counting_roots(coefficients, bounds)
    for lower in bounds:
        for upper in bounds:
            if lower.side > 0 > upper.side:
                yield _between(signs, coefficients, lower, upper, depth)


def _shifted(coefficients: list[Form], origin: Form) -> list[Form]:
    """The coefficients in powers of (v - origin)."""
    count = len(coefficients)
    return [
        add(scale(multiply(coefficients[j], whole_power(origin, j - i)), comb(j, i)) for j in range(i, count))
        for i in range(count)
    ]


def _each_from_below(signs: Signs, forms: list[Form], depth: int) -> list[Sign] | None:
    found = []
    for form in reversed(forms):
        found.append(signs.from_below(reduce_periods(form), depth))
        if found[-1] is Sign.ANY:
            return None
    return found[::-1]


def _beyond(signs: Signs, coefficients: list[Form], bound: AtomBound, depth: int) -> Sign:
    """Every Taylor coefficient at the bound has the right sign."""
    if signs.termwise(scale(coefficients[-1], bound.side ** (len(coefficients) - 1))) is Sign.NEGATIVE:
        return Sign.ANY
    taylor = [scale(each, bound.side**power) for power, each in enumerate(_shifted(coefficients, bound.value))]
    found = _each_from_below(signs, taylor, depth)
    if found is None:
        return Sign.ANY
    return Sign.POSITIVE if Sign.POSITIVE in (found if bound.strict else found[:1]) else Sign.NONNEGATIVE


def _between(signs: Signs, coefficients: list[Form], lower: AtomBound, upper: AtomBound, depth: int) -> Sign:
    """Every Bernstein coefficient on the interval is non-negative."""
    degree, width = len(coefficients) - 1, subtract(upper.value, lower.value)
    unit = [multiply(each, whole_power(width, i)) for i, each in enumerate(_shifted(coefficients, lower.value))]
    bernstein = [add(scale(unit[i], comb(degree - i, j - i)) for i in range(j + 1)) for j in range(degree + 1)]
    found = _each_from_below(signs, bernstein, depth)
    if found is None:
        return Sign.ANY
    ends = (lower.strict or found[0] is Sign.POSITIVE) and (upper.strict or found[-1] is Sign.POSITIVE)
    return Sign.POSITIVE if ends and Sign.POSITIVE in found else Sign.NONNEGATIVE


def _by_counting_roots(coefficients: list[Form], bounds: list[AtomBound]) -> Sign:
    """Sturm's theorem: no root between the atom's numeric bounds."""
    numeric = [(bound.side, sympy.Rational(n)) for bound in bounds if (n := as_number(bound.value)) is not None]
    lowest = max((value for side, value in numeric if side > 0), default=None)
    highest = min((value for side, value in numeric if side < 0), default=None)
    if lowest is not None and highest is not None and lowest > highest:
        return Sign.ANY
    polynomial = sympy.Poly([sympy.Rational(as_number(each)) for each in reversed(coefficients)], sympy.Dummy())
    inside = next(point for point in (lowest, highest, 0) if point is not None)
    return Sign.POSITIVE if polynomial.eval(inside) > 0 and not polynomial.count_roots(lowest, highest) else Sign.ANY


def _by_discriminant(signs: Signs, coefficients: list[Form], depth: int) -> Sign:
    c, b, a = coefficients
    leading = signs.from_below(a, depth)
    if leading is Sign.ANY or (leading is not Sign.POSITIVE and signs.from_below(c, depth) is Sign.ANY):
        return Sign.ANY
    return signs.from_below(reduce_periods(subtract(scale(multiply(a, c), 4), multiply(b, b))), depth)


def _by_squaring(signs: Signs, atom: Atom, parts: dict[Number, Form], depth: int) -> Iterator[Sign]:
    """a + b·w for a square root or absolute value w: a non-negative term with the larger square wins."""
    half = 1 if atom.kind is AtomKind.ABS else Fraction(1, 2)
    if half not in parts or any(power % half for power in parts) or signs.of_atom(atom) not in Sign.NONNEGATIVE:
        return
    halves: list[list[Form]] = [[], []]
    for power, part in parts.items():
        halves[int(power / half) % 2].append(multiply(part, single(atom, power)) if power else part)
    a, b = map(add, halves)
    for larger, smaller in ((a, b), (b, a)):
        if signs.from_below(larger, depth) is not Sign.ANY:
            excess = subtract(multiply(larger, larger), multiply(smaller, smaller))
            yield signs.from_below(reduce_periods(excess), depth)


def _by_stated(signs: Signs, form: Form, depth: int) -> Iterator[Sign]:
    """Take away a non-negative multiple of a stated quantity, chosen to cancel a term."""
    for stated, sign in signs.stated:
        if sign is Sign.NONZERO:
            continue
        if is_linear(stated):
            continue  # it bounds each of its atoms, so it has been tried
        for multiple in _multiples(form, stated):
            [(monomial, coefficient)] = multiple.items()
            taken = times(sign, times(of_number(coefficient), signs.of_monomial(monomial)))
            if taken in Sign.NONNEGATIVE:
                rest = signs.from_below(reduce_periods(subtract(form, multiply_all((multiple, stated)))), depth)
                yield plus(taken, rest)


def _multiples(form: Form, stated: Form) -> list[Form]:
    pivot = max(stated, key=lambda monomial: sum(power for _, power in monomial))
    quotients: list[tuple[Monomial, Number]]
    quotients = [(join(monomial, raised(pivot, -1)), Fraction(c) / stated[pivot]) for monomial, c in form.items()]
    return [{monomial: c} for monomial, c in quotients if all(power > 0 for _, power in monomial)][:3]


def _by_logarithms(signs: Signs, atom: Atom, parts: dict[Number, Form], depth: int) -> Iterator[Sign]:
    """Two positive quantities, one with an exponential or a root in it, compare as their logarithms do."""
    if len(parts) != 2 or (atom.kind is not AtomKind.EXP and all(power.denominator == 1 for power in parts)):
        return
    if sum(map(len, parts.values())) > MAX_LOGGED_TERMS:
        return
    yield from (signs.from_below(each, depth) for each in in_logarithms(signs.scope, atom, parts))


def _by_exponentials(signs: Signs, form: Form, depth: int) -> Iterator[Sign]:
    """A sum of logarithms is positive when the product inside is above 1."""
    if len(form) < 2 or any(len(m) != 1 or m[0][0].kind is not AtomKind.LOG or m[0][1] != 1 for m in form):
        return
    unit = size(primitive(form)[0])
    exponents = {monomial[0][0].operand: Fraction(c) / unit for monomial, c in form.items()}
    if all(abs(n) <= MAX_DEGREE and signs.of_atom(base) in Sign.NONNEGATIVE for base, n in exponents.items()):
        above, below = (multiply_all(single(b, s * n) for b, n in exponents.items() if s * n > 0) for s in (1, -1))
        yield signs.from_below(reduce_periods(subtract(above, below)), depth)
