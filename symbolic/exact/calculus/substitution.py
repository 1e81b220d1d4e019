"""Two integrals are equal where a change of variable takes one to the other."""

from collections.abc import Iterator

import sympy
from sympy import Expr, S, Symbol

from symbolic.exact.calculus.derivatives import differentiate, is_smooth
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.monomials import depends_on, linear, separate
from symbolic.exact.expressions.nodes import Integral, Limit, Unsupported, bind, find, is_call, is_infinite, outer_nodes

_MOST_TRIED = 6


def relates(left: Expr, right: Expr, scope: ProofScope) -> bool:
    """For sides that are each a multiple of one integral, plus the same rest."""
    atoms = [outer_nodes(side, Integral) for side in (left, right)]
    if any(len(found) != 1 for found in atoms):
        return False
    (first,), (second,) = atoms
    lines = linear(left, first), linear(right, second)
    if lines[0] is None or lines[1] is None or not scope.is_zero(lines[0][1] - lines[1][1]):
        return False
    a, b = lines[0][0], lines[1][0]
    return _carries(first, a, second, b, scope) or _carries(second, b, first, a, scope)


def _carries(source: Integral, a: Expr, target: Integral, b: Expr, scope: ProofScope) -> bool:
    """Whether a·∫f(x)dx is b·∫g(u)du under some u = h(x) that stands in f."""
    if not scope.at_most(*source.limits):
        return False
    x, inner = scope.over(*source.limits, integer=False)
    body = source.at(x)
    for change in list(dict.fromkeys(_changes(body, x)))[:_MOST_TRIED]:
        if not is_smooth(change, x, inner):
            continue
        slope = differentiate(change, x, inner)
        # A monotone change stays between its ends, where the other integrand has the form that it was given.
        for sign in (sign for sign in (1, -1) if inner.is_positive(sign * slope)):
            if inner.is_zero(a * body - sign * b * inner.normal(target.at(change)) * slope):
                return _maps_ends(change, x, source.limits, target.limits[::sign], scope)
    return False


def _changes(body: Expr, x: Symbol) -> Iterator[Expr]:
    for call in find(body, lambda part: is_call(part) or isinstance(part, sympy.exp), into_nodes=False):
        for argument in call.args:
            for term in (argument, *sympy.Add.make_args(argument)):
                if term.has(x) and (varying := separate(term, depends_on(x))[0]) != x:
                    yield from (varying, term, -term)
    yield from (part for part in find(body, lambda part: isinstance(part, sympy.log | sympy.exp)) if part.has(x))


def _maps_ends(change: Expr, x: Symbol, ends: tuple[Expr, ...], images: tuple[Expr, ...], scope: ProofScope) -> bool:
    for end, side, image in zip(ends, (S.One, S.NegativeOne), images, strict=True):
        try:
            value = scope.normal(bind(Limit, x, change, end, side))
        except Unsupported:
            return False
        if value != image and (is_infinite(value) or is_infinite(image) or not scope.is_zero(value - image)):
            return False
    return True
