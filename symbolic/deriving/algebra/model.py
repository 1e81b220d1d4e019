"""A family as SymPy sees it, and the questions about signs that every argument asks."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import mpmath
import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symbolic.deriving.algebra import bridge
from symbolic.deriving.algebra.dialects import LATEX, TEXT
from symbolic.deriving.algebra.separation import logarithm
from symbolic.deriving.algebra.statistics import AVERAGE, N
from symbolic.deriving.algebra.typesetting import Typesetter
from symbolic.deriving.problem import Problem
from symbolic.deriving.results import Formula
from symbolic.exact.scalar import Facts, factorise, is_zero


class Sign(NamedTuple):
    """`direction` is 1 or -1, and 0 where the sign varies. Unless `proved`, it was only seen at the examples."""

    direction: int
    proved: bool = False


@dataclass(frozen=True, eq=False)
class Model:
    x: Symbol
    density: Expr
    lower: Expr
    upper: Expr
    discrete: bool
    estimated: tuple[Symbol, ...]
    conditions: tuple[Boolean, ...]  # on the parameters
    examples: tuple[Mapping[Symbol, Expr], ...]  # values of the parameters, and of x, that meet them

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.conditions)

    @cached_property
    def on_support(self) -> Facts:
        return self.facts.with_conditions(*self.contains(self.x))

    @cached_property
    def log_density(self) -> Expr:
        return logarithm(self.density, self.on_support)

    @cached_property
    def latex(self) -> Typesetter:
        return Typesetter(LATEX, self.x, self._seems_positive)

    def _seems_positive(self, expr: Expr) -> bool:
        typical = {AVERAGE: self.x, **{hatted(parameter): parameter for parameter in self.estimated}}
        values = self.values(expr.xreplace(typical))
        return all(value.real >= 0 for value in values) and any(values)

    def contains(self, value: Expr) -> list[Boolean]:
        below = sympy.Le if self.discrete else sympy.Lt
        pairs = ((self.lower, value), (value, self.upper))
        return [below(a, b, evaluate=False) for a, b in pairs if not (a.is_infinite or b.is_infinite)]

    def formula(self, shown: Expr, whole: Expr | None = None) -> Formula:
        """`whole` is the same value without the abbreviations."""
        text = Typesetter(TEXT, self.x, self._seems_positive)(shown)
        return Formula(
            self.latex(shown), text, pickle.dumps(bridge.for_users(shown if whole is None else whole, self.x))
        )

    def one(self, expr: Expr) -> str:
        """The LaTeX of a function of the i-th observation."""
        return self.latex.at_observation(expr)

    def as_real(self) -> Model:
        """Without the conditions that a parameter be whole."""
        return replace(self, conditions=tuple(c for c in self.conditions if not isinstance(c, sympy.Contains)))

    def fresh(self, letters: str, **assumptions: bool) -> Symbol:
        """A symbol named by the first of these letters that the density does not use."""
        taken = {symbol.name for symbol in self.examples[0]}
        return Symbol(next((letter for letter in letters if letter not in taken), letters[0] + "_0"), **assumptions)

    def values(self, expr: Expr) -> list[complex]:
        found = (at_numbers(expr, example).evalf() for example in self.examples)
        return [complex(value) if value.is_number and value.is_finite else complex("nan") for value in found]

    def sign(self, expr: Expr) -> Sign:
        seen = {0 if not abs(v.imag) < 1e-12 else (v.real > 0) - (v.real < 0) for v in self.values(expr) if v != 0}
        if len(seen) != 1 or seen == {0}:
            return Sign(0)
        direction = seen.pop()
        return Sign(direction, self.on_support.is_positive(direction * expr))

    def is_zero(self, expr: Expr) -> bool:
        return bool(expr == 0 or is_zero(expr, self.on_support))

    def free_of(self, expr: Expr, symbols: Iterable[Symbol]) -> Expr | None:
        """`expr` without these symbols, where it does not depend on them."""
        symbols = tuple(symbols)
        if not expr.has(*symbols):
            return expr
        plainer = sympy.factor(sympy.expand(expr))
        if not plainer.has(*symbols):
            return plainer
        plainer = factorise(expr, self.on_support)
        return None if plainer.has(*symbols) else plainer

    def interval(self, parameter: Symbol) -> tuple[Expr, Expr] | None:
        """The parameter's domain, where that is an interval whose ends are known."""
        lower, upper = S.NegativeInfinity, S.Infinity
        for condition in self.conditions:
            if not condition.has(parameter):
                continue
            ends = _ends(condition, parameter)
            if ends is None or any(end.has(*self.estimated) for end in ends):
                return None
            lower, upper = self._greater(lower, ends[0]), -self._greater(-upper, -ends[1])
        return lower, upper

    def _greater(self, a: Expr, b: Expr) -> Expr:
        if a is S.NegativeInfinity or b is S.NegativeInfinity:
            return b if a is S.NegativeInfinity else a
        return a if self.facts.is_nonnegative(a - b) else b if self.facts.is_nonnegative(b - a) else sympy.Max(a, b)

    def profiled(self, parameter: Symbol, value: Expr, statistic: Symbol, typically: Expr) -> Model:
        """The family with `parameter` fixed at `value`, a function of `statistic`, which is near `typically`."""
        fixed = {parameter: value}
        return replace(
            self,
            density=self.density.xreplace(fixed),
            lower=self.lower.xreplace(fixed),
            upper=self.upper.xreplace(fixed),
            estimated=tuple(each for each in self.estimated if each != parameter),
            conditions=tuple(_with_values(condition, fixed) for condition in self.conditions),
            examples=tuple({**example, statistic: at_numbers(typically, example).evalf()} for example in self.examples),
        )


def at_numbers(expr: Expr, numbers: Mapping[Symbol, Expr]) -> Expr:
    """SymPy leaves the derivatives of ζ undone, and cannot put a number into one."""
    slopes = {
        part: sympy.Float(mpmath.zeta(float(part.expr.args[0].xreplace(numbers)), 1, int(part.derivative_count)))
        for part in expr.atoms(sympy.Derivative)
    }
    return expr.xreplace({**numbers, **slopes})


def _with_values(condition: Boolean, values: Mapping[Symbol, Expr]) -> Boolean:
    return condition.func(*(side.xreplace(values) for side in condition.args), evaluate=False)


def _ends(condition: Boolean, parameter: Symbol) -> tuple[Expr, Expr] | None:
    if not isinstance(condition, sympy.Lt | sympy.Le):
        return None
    slack = condition.rhs - condition.lhs
    for inner, radius in ((sympy.Abs(parameter), lambda c: c), (parameter**2, sympy.sqrt)):
        if inner != parameter and not (slack + inner).has(parameter):
            return -radius(slack + inner), radius(slack + inner)
    for inner, power in ((parameter, 1), (sympy.sqrt(parameter), 2)):
        constant, varying = slack.as_independent(parameter, as_Add=True)
        slope, rest = varying.as_independent(parameter, as_Add=False)
        if rest == inner and (slope.is_positive or slope.is_negative):
            end = -constant / slope
            if power == 1 or end.is_nonnegative:
                return (end**power, S.Infinity) if slope.is_positive else (S.NegativeInfinity, end**power)
    return None


def hat(parameter: Symbol, accent: str = "hat") -> str:
    r"""The estimator's name: `\hat{\sigma}^2`, `\hat{x}_m`."""
    stem, scripts = re.split(r"(?=[_^]|$)", parameter.name, maxsplit=1)
    return rf"\{accent}{{{stem}}}{scripts}"


def hatted(parameter: Symbol) -> Symbol:
    return Symbol(hat(parameter), **parameter.assumptions0)


def model_of(problem: Problem) -> Model:
    symbols = _symbols(problem)
    law = problem.law
    conditions = (relation for term in problem.conditions for relation in bridge.relations(term, symbols))
    density, lower, upper = (bridge.expression(term, symbols) for term in (law.density, law.lower, law.upper))
    return Model(
        symbols["x"],
        density,
        lower,
        upper,
        law.discrete,
        tuple(symbols[name] for name in problem.estimated),
        tuple(conditions),
        tuple({N: S(9), **{symbols[name]: _number(value) for name, value in example}} for example in problem.examples),
    )


def _number(value: float) -> Expr:
    return sympy.Integer(value) if float(value).is_integer() else sympy.Float(value)


def _symbols(problem: Problem) -> dict[str, Symbol]:
    """Each symbol knows whether it is positive or whole, so that SymPy splits its powers and roots."""
    plain = {name: Symbol(name, real=True) for name in (*problem.parameters, "x")}
    conditions = [relation for term in problem.conditions for relation in bridge.relations(term, plain)]
    lower, upper = (bridge.expression(end, plain) for end in (problem.law.lower, problem.law.upper))
    facts = Model(plain["x"], S.One, lower, upper, problem.law.discrete, (), tuple(conditions), ()).on_support
    symbols = {}
    for name, symbol in plain.items():
        is_whole = problem.law.discrete if name == "x" else facts.is_integer(symbol)
        holds = {"real": True, "integer": is_whole, "positive": facts.is_positive(symbol)}
        holds["nonnegative"] = facts.is_nonnegative(symbol)
        symbols[name] = Symbol(name, **{assumption: True for assumption, held in holds.items() if held})
    return symbols
