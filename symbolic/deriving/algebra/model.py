"""A family as SymPy sees it, and the questions about signs that every argument asks."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symbolic.deriving.algebra import conversion
from symbolic.deriving.algebra.arranging import Arranger
from symbolic.deriving.algebra.separation import logarithm
from symbolic.deriving.algebra.statistics import N, Total, average, total
from symbolic.deriving.algebra.values import at_numbers
from symbolic.deriving.findings import influence
from symbolic.deriving.formulas import formula_of, latex_of
from symbolic.deriving.inputs.problem import Problem, bar
from symbolic.deriving.results import PrintedFormula
from symbolic.exact.scalar import Facts, factorise, is_zero
from symbolic.terms import Term, Var, map_children


class SignFound(NamedTuple):
    """`direction` is 1 or -1, and 0 where the sign varies. Unless `proved`, it was only seen at the examples."""

    direction: int
    proved: bool = False


@dataclass(frozen=True)
class LinearPredictor:
    """`model` is the law of one row, with `symbol` for the offset plus each coefficient times its column."""

    symbol: Symbol
    coefficients: tuple[Symbol, ...]
    columns: tuple[Expr, ...]
    offset: Expr
    model: SymbolicFamily

    @property
    def value(self) -> Expr:
        return self.offset + sum(a * b for a, b in zip(self.coefficients, self.columns, strict=True))


@dataclass(frozen=True, eq=False)
class SymbolicFamily:
    x: Symbol
    density: Expr
    lower: Expr
    upper: Expr
    discrete: bool
    estimated: tuple[Symbol, ...]
    conditions: tuple[Boolean, ...]  # on the parameters
    examples: tuple[Mapping[Symbol, Expr], ...]  # values of the parameters, and of x, that meet them
    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    covariates: tuple[Symbol, ...] = ()
    observed: Symbol | None = None
    survival: Expr | None = None
    predictor: LinearPredictor | None = None

    @property
    def has_named_predictor(self) -> bool:
        """With one coefficient it is shorter to write the predictor out."""
        return self.predictor is not None and len(self.predictor.coefficients) > 1

    @cached_property
    def letters(self) -> tuple[Symbol, ...]:
        """What has a value for each row."""
        named = [self.predictor.symbol] if self.predictor else []
        weights = [Symbol(influence(k), real=True) for k in range(len(self.estimated) * bool(named))]
        return (self.x, *self.covariates, *filter(None, [self.observed]), *named, *weights)

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.conditions)

    @cached_property
    def on_support(self) -> Facts:
        is_a_bit = [] if self.observed is None else [sympy.Le(self.observed, 1, evaluate=False)]
        return self.facts.with_conditions(*self.contains(self.x), *is_a_bit)

    @cached_property
    def log_density(self) -> Expr:
        return logarithm(self.density, self.on_support)

    @cached_property
    def log_term(self) -> Expr:
        """What one row adds to the log-likelihood."""
        if self.observed is None or self.survival is None:
            return self.log_density
        both = self.observed * self.log_density + (1 - self.observed) * logarithm(self.survival, self.on_support)
        return min(both, sympy.expand(both), key=sympy.count_ops)

    def row_score(self, parameter: Symbol) -> Expr:
        if not (self.predictor and self.has_named_predictor):
            return self.log_term.diff(parameter)
        columns, inner = dict(zip(self.predictor.coefficients, self.predictor.columns, strict=True)), self.predictor
        if parameter not in columns:
            return inner.model.log_term.diff(parameter)
        return columns[parameter] * inner.model.predictor_score

    @cached_property
    def predictor_score(self) -> Expr:
        """The score in the first parameter, as a multiple of the observation less its mean where it is that."""
        score = self.log_term.diff(self.estimated[0])
        slope = score.diff(self.x)
        if slope.has(self.x) or slope == 0 or self.observed is not None:
            return score
        slope = factorise(slope, self.on_support)
        return slope * (self.x + factorise(score.xreplace({self.x: S.Zero}) / slope, self.on_support))

    def score(self, parameter: Symbol) -> Expr:
        return self.total(self.row_score(parameter))

    def total(self, expr: Expr) -> Expr:
        return total(expr, *self.letters)

    def expression(self, term: Term) -> Expr:
        return conversion.expression(term, self.symbols)

    def adopted(self, expr: Expr) -> Expr:
        return conversion.adopted(expr, self.symbols)

    @cached_property
    def term(self) -> Arranger:
        """For the engines."""
        return Arranger(self.letters, self._seems_positive, self.symbols, to_show=False)

    @cached_property
    def row_term(self) -> Arranger:
        """For a function of one row, in plain names."""
        return Arranger((), self._seems_positive, self.symbols, to_show=False)

    @cached_property
    def shown(self) -> Arranger:
        return Arranger(self.letters, self._seems_positive, self.symbols, to_show=True)

    def latex(self, expr: Expr) -> str:
        return latex_of(self.shown(expr))

    def _seems_positive(self, expr: Expr) -> bool:
        typical = {average(self.x): self.x, **{hatted(parameter): parameter for parameter in self.estimated}}
        values = self.values(expr.xreplace(typical))
        return all(value.real >= 0 for value in values) and any(values)

    def contains(self, value: Expr) -> list[Boolean]:
        below = sympy.Le if self.discrete else sympy.Lt
        pairs = ((self.lower, value), (value, self.upper))
        return [below(a, b, evaluate=False) for a, b in pairs if not (a.is_infinite or b.is_infinite)]

    def formula(self, shown: Expr, whole: Expr | None = None) -> PrintedFormula:
        """`whole` is the same value without the abbreviations."""
        return formula_of(
            self.shown(shown), pickle.dumps(conversion.for_users(shown if whole is None else whole, self.letters))
        )

    def in_row_formula(self, expr: Expr) -> PrintedFormula:
        return formula_of(self.shown.in_row(expr) if not expr.has(Total) else self.shown(expr))

    def at_a_point(self, expr: Expr) -> PrintedFormula:
        """A function of a value of the observation, for the i-th row."""
        entry = self.shown.in_row(self.x)

        def plain(term: Term) -> Term:
            return Var(self.x.name) if term == entry else map_children(term, plain)

        return formula_of(plain(self.shown.in_row(expr)))

    def shown_as_factor(self, expr: Expr) -> str:
        latex = self.latex(expr)
        return rf"\left({latex}\right)" if expr.is_Add or latex.startswith("-") else latex

    def shown_as_base(self, expr: Expr) -> str:
        return self.latex(expr) if expr.is_Symbol and "^" not in expr.name else rf"\left({self.latex(expr)}\right)"

    def one(self, expr: Expr) -> str:
        """The LaTeX of a function of the i-th observation."""
        return self.in_row_formula(expr).latex

    def as_real(self) -> SymbolicFamily:
        """Without the conditions that a parameter be whole."""
        return replace(self, conditions=tuple(c for c in self.conditions if not isinstance(c, sympy.Contains)))

    def fresh(self, letters: str, **assumptions: bool) -> Symbol:
        """A symbol named by the first of these letters that the density does not use."""
        taken = self.symbols
        return Symbol(next((letter for letter in letters if letter not in taken), letters[0] + "_0"), **assumptions)

    def values(self, expr: Expr) -> list[complex]:
        found = (at_numbers(expr, example).evalf() for example in self.examples)
        return [complex(value) if value.is_number and value.is_finite else complex("nan") for value in found]

    def sign(self, expr: Expr) -> SignFound:
        seen = {0 if not abs(v.imag) < 1e-12 else (v.real > 0) - (v.real < 0) for v in self.values(expr) if v != 0}
        if len(seen) != 1 or seen == {0}:
            return SignFound(0)
        direction = seen.pop()
        return SignFound(direction, self.on_support.is_positive(direction * expr))

    def is_zero(self, expr: Expr) -> bool:
        return bool(expr == 0 or is_zero(expr, self.on_support))

    def vanishes(self, expr: Expr) -> bool:
        """As `is_zero`, but quick to say no."""
        is_plain = not expr.has(sympy.Sum, sympy.Integral, sympy.hyper, sympy.Indexed)
        return bool(
            expr == 0
            or (is_plain and not any(abs(value) > 1e-9 for value in self.values(expr)[:1]) and self.is_zero(expr))
        )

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
            lower, upper = self.greater(lower, ends[0]), -self.greater(-upper, -ends[1])
        return lower, upper

    def greater(self, a: Expr, b: Expr) -> Expr:
        if a is S.NegativeInfinity or b is S.NegativeInfinity:
            return b if a is S.NegativeInfinity else a
        return a if self.facts.is_nonnegative(a - b) else b if self.facts.is_nonnegative(b - a) else sympy.Max(a, b)

    def profiled(self, parameter: Symbol, value: Expr, statistic: Symbol, typically: Expr) -> SymbolicFamily:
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


def model_of(problem: Problem) -> SymbolicFamily:
    symbols = _symbols(problem)
    model = _model(problem, symbols)
    if not (predictor := problem.predictor):
        return model
    inner = problem.in_predictor()
    symbols[predictor.name] = _symbols(inner)[predictor.name]
    value = conversion.expression(predictor.term, symbols)
    examples = tuple({**each, symbols[predictor.name]: value.xreplace(each)} for each in model.examples)
    coefficients = tuple(symbols[name] for name in predictor.coefficients)
    offset, *columns = (conversion.expression(term, symbols) for term in (predictor.offset, *predictor.columns))
    one_row = replace(_model(inner, symbols), examples=examples)
    named = LinearPredictor(symbols[predictor.name], coefficients, tuple(columns), offset, one_row)
    return replace(model, examples=examples, predictor=named)


def _model(problem: Problem, symbols: dict[str, Symbol]) -> SymbolicFamily:
    law, observed = problem.law, symbols[problem.observed] if problem.observed else None
    covariates = tuple(symbols[name] for name in problem.covariates)
    others = {N: S(9)} | ({observed: S.Half} if observed else {})
    return SymbolicFamily(
        symbols[problem.letter],
        conversion.expression(law.density, symbols),
        conversion.expression(law.lower, symbols),
        conversion.expression(law.upper, symbols),
        law.discrete,
        tuple(symbols[name] for name in problem.estimated),
        tuple(relation for term in problem.conditions for relation in conversion.relations(term, symbols)),
        tuple({**others, **{symbols[name]: _number(value) for name, value in example}} for example in problem.examples),
        symbols,
        covariates,
        observed,
        problem.survival and conversion.expression(problem.survival, symbols),
    )


def _number(value: float) -> Expr:
    return sympy.Integer(value) if float(value).is_integer() else sympy.Float(value)


def _symbols(problem: Problem) -> dict[str, Symbol]:
    """Each symbol knows whether it is positive or whole, so that SymPy splits its powers and roots."""
    plain = {name: Symbol(name, real=True) for name in (*problem.names, problem.letter)} | {"N": N}
    conditions = [relation for term in problem.conditions for relation in conversion.relations(term, plain)]
    lower, upper = (conversion.expression(end, plain) for end in (problem.law.lower, problem.law.upper))
    facts = SymbolicFamily(
        plain[problem.letter], S.One, lower, upper, problem.law.discrete, (), tuple(conditions), ()
    ).on_support
    symbols = {}
    for name, symbol in plain.items():
        is_whole = problem.law.discrete if name == problem.letter else facts.is_integer(symbol)
        holds = {"real": True, "integer": is_whole, "positive": facts.is_positive(symbol)}
        holds["nonnegative"] = facts.is_nonnegative(symbol)
        symbols[name] = Symbol(name, **{assumption: True for assumption, held in holds.items() if held})
    symbols |= {bar(name): Symbol(bar(name), real=True) for name in problem.covariates}
    if problem.observed:
        symbols[problem.observed] = Symbol(problem.observed, integer=True, nonnegative=True)
    return symbols | {"N": N}
