"""Derivatives of forms. SymPy's own `diff` spends most of its time on assumptions that are not needed here."""

from sympy import Expr

from symbolic.exact.scalar.algebra.forms import Atom, AtomKind, Form, add, atoms_of, by_powers, join, multiply, single
from symbolic.exact.scalar.normal_form.scope import ScalarScope


def derivative(scope: ScalarScope, form: Form, x: Expr) -> Form:
    """Right wherever the form is smooth in x, which is for the caller to show."""
    terms = []
    for atom in atoms_of(form):
        if atom.expr.has(x):
            parts = by_powers(form, atom).items()
            outer = {
                join(m, ((atom, n - 1),) if n != 1 else ()): c * n for n, part in parts if n for m, c in part.items()
            }
            terms.append(multiply(outer, _of_atom(scope, atom, x)))
    return add(terms)


def _of_atom(scope: ScalarScope, atom: Atom, x: Expr) -> Form:
    if atom.kind is AtomKind.PLAIN:
        return {(): 1} if atom.expr == x else scope.form(atom.expr.diff(x))
    inner = derivative(scope, atom.inner, x)
    match atom.kind:
        case AtomKind.EXP:
            return multiply(inner, single(atom))
        case AtomKind.LOG:
            return multiply(inner, single(atom.operand, -1))
        case AtomKind.ABS:
            return multiply(multiply(inner, single(atom)), single(atom.operand, -1))
    return inner


def slope(scope: ScalarScope, e: Expr, x: Expr) -> Expr:
    return scope.tidy(derivative(scope, scope.form(e), x))
