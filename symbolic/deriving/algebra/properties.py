"""An estimator's mean, variance and unbiased form, worked out on demand and remembered."""

from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.laws import Law
from symbolic.deriving.algebra.moments import Expectation, expectation, infinite_sample, strongest
from symbolic.deriving.algebra.steps import MedianStep, Solution
from symbolic.deriving.algebra.tidying import is_finite, tidy


@dataclass(frozen=True)
class Correction:
    """An unbiased estimator, in the parameters themselves: each stands for its MLE."""

    estimator: Expr
    positive: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Properties:
    solution: Solution
    laws: list[Law]
    parameter: Symbol

    @property
    def estimator(self) -> Expr:
        return self.solution.estimators[self.parameter]

    @cached_property
    def infinite_sample(self) -> tuple[Expr, Expr] | None:
        return infinite_sample(self.solution, self.parameter)

    @cached_property
    def is_symmetric(self) -> bool:
        """The median of a density that falls off exponentially, and alike, on the two sides of the parameter."""
        model, step = self.solution.model, self.solution.steps[0]
        mirrored = model.log_density.xreplace({model.x: 2 * self.parameter - model.x})
        is_median = isinstance(step, MedianStep) and step.parameter == self.parameter
        whole_line = model.lower.is_infinite and model.upper.is_infinite and not model.discrete
        return bool(is_median and whole_line and model.is_zero(mirrored - model.log_density))

    @cached_property
    def mean(self) -> Expectation | None:
        if self.infinite_sample:
            return Expectation(self.infinite_sample[1])
        return Expectation(self.parameter) if self.is_symmetric else self._expectation(self.estimator)

    @cached_property
    def square(self) -> Expectation | None:
        return self._expectation(self.estimator**2) if self.mean and _is_finite(self.mean) else None

    @cached_property
    def bias(self) -> Expectation | None:
        return self.mean and replace(self.mean, value=tidy(self.mean.value - self.parameter))

    @cached_property
    def variance(self) -> Expectation | None:
        if self.mean is None or not _is_finite(self.mean):
            return self.mean and Expectation(S.NaN)
        return self._from_square(-(self.mean.value**2))

    @cached_property
    def mse(self) -> Expectation | None:
        if self.mean is None or not _is_finite(self.mean):
            return self.mean and Expectation(S.Infinity)
        return self._from_square(self.parameter**2 - 2 * self.parameter * self.mean.value)

    def _from_square(self, rest: Expr) -> Expectation | None:
        if self.square is None or not _is_finite(self.square):
            return self.square and Expectation(S.Infinity)
        assert self.mean
        positive = strongest([*self.mean.positive, *self.square.positive], self.solution.model.facts)
        return Expectation(tidy(self.square.value + rest), positive)

    @cached_property
    def correction(self) -> Correction | None:
        """By rescaling and shifting with known constants, or else by subtracting an unbiased estimate of the bias."""
        if self.mean is None or self.bias is None or not _is_finite(self.mean):
            return None
        model, parameter = self.solution.model, self.parameter
        if self.mean.value.has(sympy.hyper, sympy.Sum, sympy.Integral):
            return None
        slope = model.free_of(self.mean.value.diff(parameter), model.estimated)
        shift = model.free_of(self.mean.value - slope * parameter, model.estimated) if slope else None
        if slope and shift is not None:
            return Correction(tidy(1 / slope) * (parameter - shift), self.mean.positive)
        estimate = self.bias.value.xreplace(self.solution.estimators)
        mean = None if estimate.has(*model.estimated) else self._expectation(estimate)
        ratio = model.free_of(mean.value / self.bias.value, model.estimated) if mean and _is_finite(mean) else None
        if not mean or not ratio:
            return None
        positive = strongest([*self.mean.positive, *mean.positive], model.facts)
        return Correction(parameter - tidy(self.bias.value / ratio), positive)

    def _expectation(self, quantity: Expr) -> Expectation | None:
        return expectation(quantity, self.laws, self.solution)


def _is_finite(found: Expectation) -> bool:
    return is_finite(found.value)
