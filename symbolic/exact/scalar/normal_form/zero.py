"""Deciding that an expression is zero: the normal form, then relations between its atoms, then cases."""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm

import sympy
from sympy import Expr, Rational, S, cos, gamma, polygamma, sin

from symbolic.exact.scalar.algebra.factoring import Embedding, expanded
from symbolic.exact.scalar.algebra.forms import (
    Atom,
    AtomKind,
    Form,
    add,
    as_number,
    atoms_of,
    by_powers,
    content,
    multiply,
    raised,
)
from symbolic.exact.scalar.algebra.powers import power
from symbolic.exact.scalar.normal_form import cases
from symbolic.exact.scalar.normal_form.scope import ScalarScope

MAX_MULTIPLE = 6
MAX_GAP = 60
ROUNDS = 4


def is_zero(scope: ScalarScope, e: Expr) -> bool:
    residue = scope.numerator(scope.form(e))
    if not residue:
        return True
    is_plain = all(atom.expr.is_Symbol for atom in atoms_of(residue)) and not scope.given
    if is_plain or scope.signs.probes.find_nonzero(residue):
        return False
    return cases.holds_in_every_case(scope, e, _is_zero_outright)


def _is_zero_outright(scope: ScalarScope, e: Expr) -> bool:
    residue = scope.numerator(scope.form(e))
    for _ in range(ROUNDS):
        if not residue:
            return True
        replacements = dict(_gamma_relations(scope, residue)) or dict(_arctangent_relations(scope, residue))
        if not replacements:
            break
        residue = _replace(scope, residue, replacements)
    if waves := dict(_waves_as_exponentials(residue)):
        return not _replace(scope, residue, waves) or _follows_from_equations(scope, residue)
    return not residue or _follows_from_equations(scope, residue)


def _replace(scope: ScalarScope, form: Form, replacements: dict[Atom, Expr]) -> Form:
    for atom, value in replacements.items():
        parts = by_powers(form, atom).items()
        form = add(multiply(part, power(scope, scope.form(value), {(): n} if n else {})) for n, part in parts)
    return scope.numerator(form)


def _follows_from_equations(scope: ScalarScope, residue: Form) -> bool:
    if not scope.signs.stated and all(atom.kind is not AtomKind.ROOT for atom in atoms_of(residue)):
        return False
    if scope.equations:
        forms = [_without_denominators(each) for each in (residue, *scope.equations)]
        embedding = Embedding(*forms)
        if not embedding.polynomial(forms[0]).rem([embedding.polynomial(each) for each in forms[1:]]):
            return True
    return len(residue) <= 4 and scope.signs.is_pinned(residue)


def _without_denominators(form: Form) -> Form:
    return multiply(form, {raised(tuple(item for item in content(form) if item[1] < 0), -1): 1})


def _gamma_relations(scope: ScalarScope, form: Form) -> Iterator[tuple[Atom, Expr]]:
    """Far shifts, Gauss's multiplication and Euler's reflection, for two calls with proportional arguments."""
    calls = [atom for atom in atoms_of(form) if atom.expr.func in (gamma, polygamma, sympy.log)]
    inner = {atom: atom.expr.args[0] if atom.expr.func is sympy.log else atom.expr for atom in calls}
    calls = [atom for atom in calls if inner[atom].func in (gamma, polygamma)]
    for atom in calls:
        for other in calls:
            if inner[atom].args[:-1] != inner[other].args[:-1] or atom == other:
                continue
            value = _related(scope, inner[atom], inner[other].args[-1])
            if value is not None:
                yield atom, sympy.log(value) if atom.expr.func is sympy.log else value
                return


def _related(scope: ScalarScope, call: Expr, other: Expr) -> Expr | None:
    z = call.args[-1]
    order = call.args[0] if call.func is polygamma else None
    if order is not None and not order.is_Integer:
        return None
    gap = as_number(expanded(scope, scope.form(z - other)))
    if order is None and gap is not None and gap.denominator == 1 and 0 < gap <= MAX_GAP:
        return gamma(other) * sympy.Mul(*(other + j for j in range(int(gap))))
    total = as_number(expanded(scope, scope.form(z + other)))
    if total is not None and total.denominator == 1 and not scope.is_integer(z) and z.sort_key() > other.sort_key():
        if order is None:
            return S.Pi / (sin(S.Pi * z) * gamma(1 - z))
        t = sympy.Dummy()
        return (-1) ** order * polygamma(order, 1 - z) - (S.Pi * sympy.cot(S.Pi * t)).diff(t, order).xreplace({t: z})
    ratio = _ratio_of_slopes(scope, z, other)
    if ratio is None or not 1 < ratio.numerator <= MAX_MULTIPLE:
        return None
    m = S(ratio.numerator)
    pieces = [(z + j) / m for j in range(m)]
    if order is None:
        return (2 * S.Pi) ** ((1 - m) / 2) * m ** (z - S.Half) * sympy.Mul(*map(gamma, pieces))
    return sympy.Add(*(polygamma(order, each) for each in pieces)) / m ** (order + 1) + (0 if order else sympy.log(m))


def _ratio_of_slopes(scope: ScalarScope, first: Expr, second: Expr) -> Fraction | None:
    a, b = ({m: c for m, c in expanded(scope, scope.form(each)).items() if m} for each in (first, second))
    ratios = {Fraction(a[monomial]) / b[monomial] for monomial in a} if a.keys() == b.keys() else set()
    return abs(ratios.pop()) if len(ratios) == 1 else None


def _arctangent_relations(scope: ScalarScope, form: Form) -> Iterator[tuple[Atom, Expr]]:
    angles = [atom for atom in atoms_of(form) if atom.expr.func in (sympy.atan, sympy.asin)]
    for atom in angles if len(angles) > 1 else ():
        u = atom.expr.args[0]
        if atom.expr.func is sympy.asin:
            if scope.is_positive(1 - u**2):
                yield atom, sympy.atan(u / sympy.sqrt(1 - u**2))
            continue
        for v in (other.expr.args[0] for other in angles if other < atom and other.expr.func is sympy.atan):
            if scope.vanishes(u * v - 1) and scope.is_nonzero(u):
                yield atom, sympy.sign(u) * S.Pi / 2 - sympy.atan(v)
                return
            if scope.is_positive(1 - u * v):
                yield atom, sympy.atan((u + v) / (1 - u * v)) - sympy.atan(v)
                return


def _waves_as_exponentials(form: Form) -> Iterator[tuple[Atom, Expr]]:
    """Euler's formula makes every identity of sines and cosines one of polynomials.

    The exponent holds a free symbol in place of i: an identity of Laurent polynomials in exp(j·θ) holds for any j.
    """
    j = sympy.Dummy("j", real=True)
    exponents = [power for monomial in form for atom, power in monomial if atom.expr.func in (sin, cos)]
    if lcm(*(each.denominator for each in exponents)) > 1:
        return
    for atom in atoms_of(form):
        if atom.expr.func in (sin, cos):
            terms = sympy.Add.make_args(atom.expr.args[0])
            phase = sympy.Add(*(term for term in terms if (term / S.Pi).is_Rational and 12 % (term / S.Pi).q == 0))
            turn = sympy.exp(j * (atom.expr.args[0] - phase))
            forward, back = (
                (cos(phase) + S.ImaginaryUnit * sin(phase)) * turn,
                (cos(phase) - S.ImaginaryUnit * sin(phase)) / turn,
            )
            yield (
                atom,
                (forward + back) / 2 if atom.expr.func is cos else (back - forward) * S.ImaginaryUnit * Rational(1, 2),
            )
