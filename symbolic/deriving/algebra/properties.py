"""An estimator's bias, variance and mean squared error, from its first two moments."""

from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Expr, S

from symbolic.deriving.algebra.expectations import MeanFound, Means
from symbolic.deriving.algebra.tidying import is_finite, tidy
from symbolic.exact import strongest
from symbolic.terms import Term


@dataclass(frozen=True)
class Correction:
    """An unbiased estimator, in the parameters themselves: each stands for its MLE."""

    estimator: Expr
    positive: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Properties:
    """Of the MLE of `target`, or else of the estimator `term`."""

    means: Means
    target: Expr
    term: Term | None = None

    def _moment(self, power: int) -> MeanFound | None:
        if self.term is None:
            return self.means.of_estimate(self.target, power)
        return self.means.of_statistic(self.term, power) or self.means.of_two_or_more(self.term, power)

    @cached_property
    def mean(self) -> MeanFound | None:
        return self._moment(1)

    @cached_property
    def square(self) -> MeanFound | None:
        return self._moment(2) if self.mean and is_finite(self.mean.value) else None

    @cached_property
    def bias(self) -> MeanFound | None:
        if self.mean is None or not is_finite(self.mean.value):
            return self.mean
        return replace(self.mean, value=self._tidy(self.mean.value - self.target))

    @cached_property
    def variance(self) -> MeanFound | None:
        if self.mean is None or not is_finite(self.mean.value):
            return self.mean and replace(self.mean, value=S.NaN)
        return self._from_square(-(self.mean.value**2))

    @cached_property
    def mse(self) -> MeanFound | None:
        if self.mean is None or not is_finite(self.mean.value):
            return self.mean and replace(self.mean, value=S.Infinity)
        return self._from_square(self.target**2 - 2 * self.target * self.mean.value)

    def _tidy(self, value: Expr) -> Expr:
        return S.Zero if is_finite(value) and self.means.model.vanishes(value) else tidy(value)

    def _from_square(self, rest: Expr) -> MeanFound | None:
        if self.square is None or not is_finite(self.square.value):
            return self.square and replace(self.square, value=S.Infinity)
        assert self.mean
        positive = strongest([*self.mean.positive, *self.square.positive], self.means.model.facts)
        return replace(self.square, value=self._tidy(self.square.value + rest), positive=positive)

    @cached_property
    def correction(self) -> Correction | None:
        """By rescaling and shifting with known constants, or else by subtracting an unbiased estimate of the bias."""
        if self.mean is None or self.bias is None or not is_finite(self.mean.value):
            return None
        model, mean, bias = self.means.model, self.mean.value, self.bias.value
        if bias == 0:
            return Correction(self.target, self.mean.positive)
        if mean.has(sympy.hyper, sympy.Sum, sympy.Integral):
            return None
        along = next(each for each in model.estimated if self.target.has(each))
        slope = model.free_of(mean.diff(along) / self.target.diff(along), model.estimated)
        shift = model.free_of(mean - slope * self.target, model.estimated) if slope else None
        if slope and shift is not None:
            return Correction(tidy(1 / slope) * (self.target - shift), self.mean.positive)
        is_estimable = self.means.solution.solves(bias) and bias.is_rational_function(*model.estimated)
        other = self.means.of_estimate(bias, 1) if is_estimable else None
        ratio = model.free_of(other.value / bias, model.estimated) if other and is_finite(other.value) else None
        if not other or not ratio:
            return None
        return Correction(
            self.target - tidy(bias / ratio), strongest([*self.mean.positive, *other.positive], model.facts)
        )
