"""Maxima for rows that differ: by least squares, or where the score sets a function equal to a ratio of sums."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Add, Expr, S, Symbol

from symbolic.deriving.algebra.model import LinearPredictor, SymbolicFamily, hatted
from symbolic.deriving.algebra.score import inverse_of
from symbolic.deriving.algebra.separation import separate
from symbolic.deriving.algebra.statistics import N, Total, average
from symbolic.deriving.algebra.tidying import end_value, tidy
from symbolic.deriving.findings import gram_inverse, influence


@dataclass(frozen=True)
class LeastSquares:
    """The `response` of a row is normal about its `fitted` value, with the variance `variance / weight`."""

    model: SymbolicFamily
    coefficients: tuple[Symbol, ...]
    columns: tuple[Expr, ...]
    response: Expr
    weight: Expr
    variance: Expr
    scale: Symbol | None  # the estimated parameter in the variance
    of_variance: Expr | None  # the scale, as a function of VARIANCE

    @property
    def fitted(self) -> Expr:
        return Add(*(coefficient * column for coefficient, column in zip(self.coefficients, self.columns, strict=True)))

    @property
    def intercept(self) -> int | None:
        return self.columns.index(S.One) if S.One in self.columns else None

    @property
    def needs_matrices(self) -> bool:
        return len(self.columns) - (self.intercept is not None) > 1

    @property
    def response_name(self) -> str:
        return str(self.response.name if self.response.is_Symbol else self.model.fresh("zvq").name)

    @property
    def squares(self) -> Expr:
        """The residual sum of squares."""
        hats = {each: hatted(each) for each in self.coefficients}
        return self._sum((self.response - self.fitted.xreplace(hats)) ** 2)

    def _sum(self, term: Expr) -> Expr:
        return self.model.total(self.weight * term)

    def mean(self, term: Expr) -> Expr:
        if self.weight != 1:
            return self._sum(term) / self._sum(S.One)
        bars = {Total(letter): N * average(letter) for letter in self.model.letters}
        return sympy.expand_mul(self.model.total(term).xreplace(bars) / N)

    @cached_property
    def _line(self) -> tuple[int, Expr, Expr]:
        """The place of the one column that is not the intercept's, its mean, and its sum of squares about that."""
        place = 0 if self.intercept is None else 1 - self.intercept
        centre = S.Zero if self.intercept is None else self.mean(self.columns[place])
        return place, centre, self._about(centre, lambda at: (self.columns[place] - at) ** 2)

    def _about(self, centre: Expr, term: Callable[[Expr], Expr]) -> Expr:
        """A sum whose terms hold another sum, which is no function of the row."""
        held = sympy.Dummy(real=True) if centre.has(Total) else centre
        return self._sum(term(held)).xreplace({held: centre})

    @cached_property
    def estimators(self) -> dict[Symbol, Expr]:
        """By hats: the later ones may use the earlier."""
        hats = list(map(hatted, self.coefficients))
        if self.needs_matrices:
            found = {hat: Total(Symbol(influence(k), real=True) * self.response) for k, hat in enumerate(hats)}
        elif self.columns == (S.One,):
            found = {hats[0]: self.mean(self.response)}
        else:
            place, centre, spread = self._line
            level = S.Zero if self.intercept is None else self.mean(self.response)
            response = self.response if level.has(Total) else self.response - level
            found = {hats[place]: self._about(centre, lambda at: (self.columns[place] - at) * response) / spread}
            found |= {} if self.intercept is None else {hats[self.intercept]: level - hats[place] * centre}
        if self.scale is not None and self.of_variance is not None:
            found[hatted(self.scale)] = self.of_variance.xreplace({VARIANCE: self.squares / N})
        return found

    def covariance(self, row: int, column: int) -> Expr:
        """Of two coefficients' estimators, where the variance is 1: an entry of the inverse of the Gram matrix."""
        if self.needs_matrices:
            return Symbol(gram_inverse(row, column, self.weight != 1), real=True)
        if self.columns == (S.One,):
            return 1 / self._sum(S.One)
        place, centre, spread = self._line
        first, second = (S.One if k == place else -centre for k in (row, column))
        return first * second / spread + (1 / self._sum(S.One) if row == column != place else 0)


VARIANCE = Symbol("#variance", positive=True)


def least_squares(model: SymbolicFamily, predictor: LinearPredictor) -> LeastSquares | None:
    """Where the score in the predictor is linear in it. Since the mass is 1 throughout, the response is then normal."""
    inner, eta = predictor.model, predictor.symbol
    score = inner.log_density.diff(eta)
    precision = tidy(-score.diff(eta))
    whole_line = (S.NegativeInfinity, S.Infinity)
    if model.observed or precision == 0 or precision.has(eta, inner.x) or inner.interval(eta) != whole_line:
        return None
    if any(model.interval(each) != whole_line for each in predictor.coefficients):
        return None
    response = sympy.expand(eta + sympy.cancel(score / precision))
    inverse, weight = precision.as_independent(*model.letters, as_Add=False)
    scales = inner.estimated[1:] if inner.estimated[0] == eta else [each for each in inner.estimated if each != eta]
    if response.has(*inner.estimated) or weight.has(*inner.estimated) or len(scales) > 1:
        return None
    if not (model.on_support.is_positive(weight) and model.facts.is_positive(inverse)):
        return None
    variance, of_variance = 1 / inverse, None
    for scale in scales:
        expected = variance.diff(scale) * (weight * (response - eta) ** 2 - variance) / (2 * variance**2)
        found = inverse_of(model, variance, scale, VARIANCE)
        if not (found and found[1] and inner.is_zero(inner.log_density.diff(scale) - expected)):
            return None
        if not _takes_every_positive_value(model, variance, scale):
            return None
        of_variance = found[0]
    parts = (predictor.coefficients, predictor.columns, response - predictor.offset, weight, variance)
    return LeastSquares(model, *parts, scales[0] if scales else None, of_variance)


def _takes_every_positive_value(model: SymbolicFamily, variance: Expr, scale: Symbol) -> bool:
    ends = zip(model.interval(scale) or (), (1, -1), strict=False)
    return {end_value(variance, scale, end, side, model.facts) for end, side in ends} == {S.Zero, S.ComplexInfinity}


@dataclass(frozen=True)
class Ratio:
    """The score has the sign of `top − level · bottom`, which falls through zero once as the parameter grows."""

    parameter: Symbol
    level: Expr
    top: Expr
    bottom: Expr
    estimator: Expr  # it may hold the other estimated parameters


def by_ratio(model: SymbolicFamily, parameter: Symbol) -> Ratio | None:
    shapes: dict[Expr, Expr] = {}
    for function, coefficient in separate(model.log_term.diff(parameter), *model.letters).items():
        constant, shape = sympy.powsimp(tidy(coefficient)).as_independent(parameter, as_Add=False)
        shapes[shape] = shapes.get(shape, S.Zero) + constant * function
    if len(shapes) != 2 or any(function.has(parameter) for function in shapes.values()):
        return None
    pairs = list(shapes.items())
    found = (_ratio(model, parameter, *first, *second) for first, second in (pairs, pairs[::-1]))
    return min(filter(None, found), key=lambda each: sympy.count_ops(each.level), default=None)


def _ratio(model: SymbolicFamily, parameter: Symbol, a: Expr, top: Expr, b: Expr, bottom: Expr) -> Ratio | None:
    """For the score a · top + b · bottom."""
    facts, interval = model.on_support, model.interval(parameter)
    for side in (1, -1):
        if facts.is_nonnegative(side * bottom) and facts.is_positive(-side * b / a):
            bottom, b = side * bottom, side * b
            break
        if facts.is_nonnegative(side * bottom) and facts.is_nonnegative(-top):
            top, a, bottom, b = -top, -a, side * bottom, side * b
            break
    level = sympy.powsimp(tidy(-b / a))
    if interval is None or not (facts.is_nonnegative(bottom) and facts.is_positive(a * level.diff(parameter))):
        return None
    for end, side in zip(interval, (1, -1), strict=True):
        limit = end_value(level, parameter, end, side, model.facts)
        if limit is None or not (limit.is_infinite or facts.is_nonnegative(side * a * (top - limit * bottom))):
            return None
    symbol = Symbol("#ratio", real=True, **({"positive": True} if facts.is_positive(level) else {}))
    inverse = inverse_of(model, level, parameter, symbol)
    if inverse is None or not inverse[1]:
        return None
    top, bottom = (model.total(sympy.factor_terms(each)) for each in (top, bottom))
    return Ratio(parameter, level, top, bottom, inverse[0].xreplace({symbol: top / bottom}))
