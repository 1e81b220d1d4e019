"""A few points that satisfy the conditions, in floating point.

They spare the search for a proof of something false. They never prove anything, so an error here costs only a proof.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING

import mpmath
import sympy
from sympy import Expr
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symbolic.exact.scalar.algebra.forms import Atom, Form, scale
from symbolic.exact.scalar.algebra.sign import Sign
from symbolic.exact.scalar.signs.conditions import SIGN_OF_DIFFERENCE, conjuncts

if TYPE_CHECKING:
    from symbolic.exact.scalar.normal_form.scope import ScalarScope

POINTS = 10
REDRAWS = 40
_FAILURES = (ArithmeticError, ValueError, KeyError)  # out of range, out of a domain, or not in the table below
_FUNCTIONS: dict[object, Callable[..., float]] = {
    sympy.Add: lambda *terms: math.fsum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: math.pow,
    sympy.Abs: abs,
    sympy.Max: max,
    sympy.Min: min,
    sympy.sign: lambda x: (x > 0) - (x < 0),
    sympy.factorial: lambda n: math.gamma(n + 1),
    sympy.polygamma: lambda order, x: float(mpmath.psi(int(order), x)) if x > 0 else math.nan,
    sympy.lowergamma: lambda s, x: float(mpmath.gammainc(s, 0, x)) if min(s, x) > 0 else math.nan,
    **{
        getattr(sympy, name): getattr(math, name)
        for name in ("exp", "log", "sin", "cos", "tan", "asin", "atan", "erf", "erfc", "gamma", "floor")
    },
}

Point = dict[Expr, float]
_order = lru_cache(maxsize=1024)(sympy.default_sort_key)


@lru_cache(maxsize=4096)
def variables_of(e: Expr) -> tuple[Expr, ...]:
    """Symbols and entries of unknown functions, in a fixed order."""
    if e.is_Symbol or isinstance(e, AppliedUndef):
        return (e,)
    found = dict.fromkeys(each for argument in e.args for each in variables_of(argument))
    return tuple(sorted(found, key=_order))


class Probes:
    def __init__(self, scope: ScalarScope) -> None:
        self.scope = scope
        self._points: list[Point] = [{} for _ in range(POINTS)]
        self._values: dict[Atom, list[float]] = {}
        self._functions: dict[Expr, Callable[[Point], float]] = {}
        self._relations: list[tuple[Relational, Sequence[Expr]]] | None = None

    def find_negative(self, form: Form) -> bool:
        columns = {atom: self._of_atom(atom) for monomial in form for atom, _ in monomial}
        try:
            rows = [(float(c), [(columns[atom], float(n)) for atom, n in m]) for m, c in form.items()]
        except OverflowError:
            return False
        for index in range(POINTS):
            try:
                terms = [c * math.prod([math.pow(column[index], n) for column, n in m]) for c, m in rows]
                if math.fsum(terms) < -1e-6 * max(1e-3, *map(abs, terms)):
                    return True
            except _FAILURES:
                continue
        return False

    def find_nonzero(self, form: Form) -> bool:
        return self.find_negative(form) or self.find_negative(scale(form, -1))

    def _of_atom(self, atom: Atom) -> list[float]:
        if atom not in self._values:
            for variable in variables_of(atom.expr):
                if variable not in self._points[0]:
                    self._draw_with_its_neighbours(variable)
            self._values[atom] = [self._value_or_nan(atom.expr, point) for point in self._points]
        return self._values[atom]

    def _draw_with_its_neighbours(self, first: Expr) -> None:
        if self._relations is None:
            relations = (each for each in conjuncts(self.scope.given) if isinstance(each, Relational | sympy.Or))
            self._relations = [(each, variables_of(each)) for each in relations]
        variables = [first]
        for variable in variables:  # grows to the connected component
            for _, others in self._relations:
                variables += [each for each in others if each not in variables] if variable in others else []
        variables.sort(key=_order)
        related = [(relation, others) for relation, others in self._relations if others and others[0] in variables]
        generator = random.Random(" ".join(getattr(each, "name", "") for each in variables) + str(len(self._points[0])))
        for point in self._points:
            point.update(self._satisfying(generator, variables, related))

    def _satisfying(
        self, generator: random.Random, variables: list[Expr], related: list[tuple[Relational, Sequence[Expr]]]
    ) -> Point:
        point = {each: self._draw(generator, each) for each in variables if each not in self.scope.solved}
        for _ in range(REDRAWS):
            broken = next((others for relation, others in related if not self._surely(relation, point)), None)
            broken = broken or next((variables for each in variables if not self._is_allowed(each, point)), None)
            if broken is None:
                return {each: self._value_or_nan(each, point) for each in variables}
            if (variable := generator.choice(broken)) in point:
                point[variable] = self._draw(generator, variable)
        return dict.fromkeys(variables, math.nan)

    def _draw(self, generator: random.Random, variable: Expr) -> float:
        is_whole = variable.is_integer or variable in self.scope.integers
        size = generator.randint(0, 7) if is_whole else math.exp(generator.uniform(-2.5, 2))
        size = size or int(bool(variable.is_nonzero))
        return -size if variable.is_nonpositive or (not variable.is_nonnegative and generator.random() < 0.4) else size

    def _is_allowed(self, variable: Expr, point: Point) -> bool:
        if variable in point:
            return True
        value = self._value_or_nan(variable, point)
        return (not variable.is_nonnegative or value > 0) and (not variable.is_integer or value % 1 == 0)

    def _surely(self, condition: Expr, point: Point) -> bool:
        try:
            return self._is_true(condition, point)
        except _FAILURES:
            return False

    def _is_true(self, condition: Expr, point: Point) -> bool:
        if isinstance(condition, sympy.And | sympy.Or):
            return (all if isinstance(condition, sympy.And) else any)(self._is_true(e, point) for e in condition.args)
        if not isinstance(condition, Relational):
            return {sympy.true: True}[condition]
        gap = self._value(condition.lhs, point) - self._value(condition.rhs, point)
        if math.isnan(gap):
            raise ArithmeticError
        sign = Sign.ZERO if abs(gap) < 1e-12 else Sign.POSITIVE if gap > 0 else Sign.NEGATIVE
        return sign in SIGN_OF_DIFFERENCE[condition.rel_op]

    def _value_or_nan(self, e: Expr, point: Point) -> float:
        try:
            return self._value(e, point)
        except _FAILURES:
            return math.nan

    def _value(self, e: Expr, point: Point) -> float:
        return self._function(e)(point)

    def _function(self, e: Expr) -> Callable[[Point], float]:
        """An expression is taken apart once, and then evaluated at many points."""
        if (known := self._functions.get(e)) is None:
            known = self._functions[e] = self._compiled(e)
        return known

    def _compiled(self, e: Expr) -> Callable[[Point], float]:
        if e.is_Rational:
            value = e.p / e.q
            return lambda _: float(value)
        if e in self.scope.solved:
            return lambda point: point[e] if e in point else self._value(self.scope.solved[e], point)
        if e.is_Symbol or isinstance(e, AppliedUndef):
            return itemgetter(e)
        if isinstance(e, sympy.Piecewise):
            return lambda point: self._value(next((v for v, c in e.args if self._is_true(c, point)), sympy.nan), point)
        if e.is_Atom:
            value = float(e) if e.is_number and e.is_extended_real else math.nan
            return lambda _: float(value)
        function, parts = _FUNCTIONS[e.func], list(map(self._function, e.args))
        return lambda point: function(*[part(point) for part in parts])
