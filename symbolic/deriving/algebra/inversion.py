"""Undoing a function. These are proposals: the caller substitutes them back."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Dummy, Expr, Symbol


def preimages(expr: Expr, unknown: Symbol, value: Expr) -> list[Expr]:
    """Candidates for `unknown` where `expr` equals `value`. Outer operations are peeled off, down to a quadratic."""
    if expr == unknown:
        return [value]
    if not expr.has(unknown):
        return []
    varying = [arg for arg in expr.args if arg.has(unknown)]
    if len(varying) > 1:
        return _through_a_kernel(expr, unknown, value)
    return [root for inner in _peeled(expr, varying[0], value) for root in preimages(varying[0], unknown, inner)]


def solutions(equations: Sequence[tuple[Expr, Expr]], unknowns: Sequence[Symbol]) -> Iterator[dict[Symbol, Expr]]:
    """Candidates for as many unknowns as equations, by elimination. No unknown is in a right side."""
    if not equations:
        yield {}
    for place, (side, value) in sorted(enumerate(equations), key=lambda item: sum(map(item[1][0].has, unknowns))):
        for unknown in reversed(unknowns):
            for root in preimages(side, unknown, value):
                rest = [pair for k, pair in enumerate(equations) if k != place]
                rest = [(sympy.factor(sympy.expand(other.xreplace({unknown: root}))), right) for other, right in rest]
                for found in solutions(rest, [each for each in unknowns if each != unknown]):
                    yield {unknown: root.xreplace(found), **found}


def _peeled(expr: Expr, inner: Expr, value: Expr) -> list[Expr]:
    others = [arg for arg in expr.args if arg is not inner]
    if expr.is_Add:
        return [value - sympy.Add(*others)]
    if expr.is_Mul:
        return [value / sympy.Mul(*others)]
    if isinstance(expr, sympy.exp):
        return [sympy.log(value)]
    if isinstance(expr, sympy.log):
        return [sympy.exp(value)]
    if isinstance(expr, sympy.Abs):
        return [value, -value]
    if expr.is_Pow and inner is expr.exp:
        return [sympy.log(value) / sympy.log(expr.base)]
    if expr.is_Pow:
        root = value ** (1 / expr.exp)
        return [root, -root] if expr.exp.is_even else [root]
    if isinstance(expr, sympy.tanh):
        return [sympy.log((1 + value) / (1 - value)) / 2]
    inverse = {sympy.tan: sympy.atan, sympy.atan: sympy.tan, sympy.sin: sympy.asin, sympy.cos: sympy.acos}
    return [inverse[expr.func](value)] if expr.func in inverse else []


def _through_a_kernel(expr: Expr, unknown: Symbol, value: Expr) -> list[Expr]:
    """Where `expr` is a ratio of polynomials in one function of the unknown, such as θ², e^θ or ln θ."""
    target = Dummy()
    polynomial = sympy.together(expr - target).as_numer_denom()[0].as_poly()
    kernels = [kernel for kernel in polynomial.gens if kernel.has(unknown)] if polynomial else []
    if len(kernels) != 1:
        return []
    kernel = kernels[0]
    by_power = sympy.Poly(polynomial, kernel).as_dict()
    lowest = min(power for (power,) in by_power)
    step = sympy.igcd(0, 0, *(power - lowest for (power,) in by_power))
    if not step or max(power for (power,) in by_power) - lowest > 2 * step:
        return []
    c, b, a = (by_power.get((lowest + step * degree,), sympy.S.Zero) for degree in range(3))
    roots = [-c / b] if a == 0 else quadratic_roots(a, b, c)
    return [found for root in roots for found in preimages(kernel**step, unknown, root.xreplace({target: value}))]


def quadratic_roots(a: Expr, b: Expr, c: Expr) -> list[Expr]:
    """The zero at which a t² + b t + c falls, then the one at which it rises."""
    radical = sympy.sqrt(sympy.factor(b**2 - 4 * a * c))
    return [(-b - radical) / (2 * a), (-b + radical) / (2 * a)]
