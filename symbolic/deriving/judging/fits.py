"""An estimate from data, with its standard error, its interval, and a correction for its bias."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from symbolic.deriving.algebra.regression import VARIANCE
from symbolic.deriving.findings import FROM_INFORMATION, Key
from symbolic.deriving.judging.judge import Judge
from symbolic.deriving.numerics import fitting
from symbolic.deriving.numerics.density import Array, number
from symbolic.deriving.numerics.information import variance_of
from symbolic.deriving.numerics.validation import is_on_the_edge
from symbolic.deriving.results import Fit
from symbolic.exact import Unsupported

_TAIL = 0.025
_NORMAL = 1.959963984540054  # the normal law's quantile at 1 − _TAIL


class Fitter:
    """`accepted` has the results whose formulas passed their cross-checks."""

    def __init__(self, judge: Judge, accepted: frozenset[Key]) -> None:
        self._judge, self._problem, self._accepted = judge, judge.problem, accepted
        self._size = len(judge.columns[judge.problem.letter])
        estimates = {name: value for name, value in judge.estimates.items() if math.isfinite(value)}
        self._at = judge.known | estimates | {"N": float(self._size)}
        is_inside = estimates.keys() >= set(self._problem.estimated) and not is_on_the_edge(self._problem, self._at)
        self._is_regular = is_inside and not self._problem.irregularity()
        self._is_inside = is_inside or self._problem.estimates_an_end

    def fit(self, name: str) -> Fit | None:
        if (estimate := number(self._problem.estimands[name], self._at)) is None:
            return None
        fit = Fit(estimate) if ("estimate", name) in self._accepted else Fit(estimate, method=fitting.METHOD)
        variances = (
            (lambda: self._value(("variance", name)), "the exact variance"),
            (lambda: self._value(("cramer_rao", name)), "the information"),
            (lambda: self._observed(name), "the observed information"),
        )
        for variance, words in ((value, words) for find, words in variances if (value := find()) is not None):  # type: ignore[no-untyped-call]
            if variance >= 0:
                fit = replace(fit, standard_error=math.sqrt(variance), error_from=words)
                break
        return self._corrected(name, self._exact_interval(name, fit) or self._wald(name, fit))

    def _value(self, key: Key) -> float | None:
        is_information = key[0] in FROM_INFORMATION
        if not (self._is_regular and not self._problem.observed if is_information else self._is_inside):
            return None
        if key in self._accepted:
            value = self._judge.value(key, self._at)
            return value if isinstance(value, float) else None
        return self._judge.by_quadrature(key, self._at) if is_information and self._problem.is_plain else None

    @cached_property
    def _covariance(self) -> Array | None:
        found = fitting.observed_covariance(self._problem, self._judge.columns, self._at) if self._is_regular else None
        return found if found is not None and np.isfinite(found).all() else None

    def _observed(self, name: str) -> float | None:
        if self._covariance is None:
            return None
        return variance_of(self._problem.estimands[name], self._problem.estimated, self._at, self._covariance)

    def _bounds(self, name: str) -> tuple[bool, bool]:
        """Whether the quantity is always above 0, and always below 1."""
        if workings := self._judge.workings:
            with suppress(Unsupported):
                facts, target = workings.model.facts, workings.estimand(name)
                return facts.is_positive(target), facts.is_positive(1 - target)
        return False, False

    def _wald(self, name: str, fit: Fit) -> Fit:
        """On a scale that keeps the interval inside the domain of a positive parameter, or of a probability."""
        if fit.standard_error is None or not self._is_regular:
            return fit
        estimate, reach = fit.estimate, _NORMAL * fit.standard_error * np.array([-1, 1])
        is_positive, is_below_one = self._bounds(name)
        ends, words = estimate + reach, "Wald"
        with np.errstate(over="ignore"):
            if is_positive and not is_below_one:
                ends, words = estimate * np.exp(reach / estimate), "Wald, for the logarithm"
            elif is_positive:
                ends, words = (
                    1 / (1 + (1 / estimate - 1) * np.exp(-reach / estimate / (1 - estimate))),
                    "Wald, for the log-odds",
                )
        return (
            replace(fit, interval=(float(ends[0]), float(ends[1])), interval_by=words)
            if np.isfinite(ends).all()
            else fit
        )

    def _exact_interval(self, name: str, fit: Fit) -> Fit | None:
        """In least squares: for a linear function of the coefficients, and for the scale."""
        workings = self._judge.workings
        theory = workings and ("variance", name) in self._accepted and self._is_regular and workings.normal_theory
        if not workings or not theory or fit.standard_error is None or self._size <= len(theory.coefficients):
            return None
        from scipy.special import chdtri, stdtrit

        target, freedom, valuer = workings.estimand(name), self._size - len(theory.coefficients), self._judge.valuer
        if theory.scale is not None and target == theory.scale:
            squares = theory.of_variance.xreplace({VARIANCE: theory.variance * self._size / VARIANCE})  # type: ignore[union-attr]
            ends = [
                valuer(self._at | {VARIANCE.name: float(chdtri(freedom, p))}).of_formula(squares)
                for p in (_TAIL, 1 - _TAIL)
            ]
            low, high = sorted(end for end in ends if isinstance(end, float))
            return replace(fit, interval=(low, high), interval_by=f"χ² with {freedom} degrees of freedom")
        if any(target.diff(each).has(*workings.model.estimated) for each in theory.coefficients) or target.has(
            theory.scale or VARIANCE
        ):
            return None
        if theory.scale is None:
            reach, words = _NORMAL * fit.standard_error, "the normal law"
        else:
            error = fit.standard_error * math.sqrt(self._size / freedom)
            reach, words = float(stdtrit(freedom, 1 - _TAIL)) * error, f"t with {freedom} degrees of freedom"
            if self._problem.covariates:
                fit = replace(fit, standard_error=error, error_from="the residual mean square")
        return replace(fit, interval=(fit.estimate - reach, fit.estimate + reach), interval_by=words)

    def _corrected(self, name: str, fit: Fit) -> Fit:
        if ("unbiased", name) in self._accepted:
            unbiased = self._judge.value(("unbiased", name), self._judge.known | {"N": float(self._size)})
            if isinstance(unbiased, float):
                return replace(fit, corrected=unbiased, corrected_by="the unbiased estimator")
        for kind, words in (("bias", "the exact bias"), ("bias_first_order", "the first-order bias")):
            if (bias := self._value((kind, name))) is not None:
                return replace(fit, corrected=fit.estimate - bias, corrected_by=words)
        return fit
