"""The arguments that maximise a likelihood, as data: `solving` finds them, and `telling` words them."""

from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from symbolic.deriving.algebra.model import Model, hatted
from symbolic.deriving.algebra.statistics import AVERAGE, Statistic, Total, spelled_out
from symbolic.deriving.findings import Summary
from symbolic.deriving.results import Formula


@dataclass(frozen=True)
class Step:
    """Maximises over one parameter of `model`, in which the earlier ones stand at their estimates."""

    model: Model
    parameter: Symbol
    estimator: Expr  # in the statistics, and perhaps in parameters that come later
    statistics: tuple[Statistic, ...]
    proved: bool  # False where a sign or an identity was only seen to hold


@dataclass(frozen=True)
class MeanStep(Step):
    """The score of one observation is `slope` (T(x) − `mean`), where `mean` is the expectation of T."""

    natural: Expr  # η
    slope: Expr  # its derivative
    mean: Expr
    root: Expr  # the estimator, unless the root may lie outside the domain
    ends: tuple[tuple[Expr, Expr], ...]  # each end of the domain, with the limit of `mean` there


@dataclass(frozen=True)
class QuadraticStep(Step):
    """The mean score is a positive multiple of `polynomial`, which falls through zero once in the domain."""

    polynomial: Expr


@dataclass(frozen=True)
class EdgeStep(Step):
    """The likelihood is monotone in the parameter, which goes as far as the support allows."""

    rises: bool
    bound: Expr  # the estimator, unless the bound may lie outside the domain


@dataclass(frozen=True)
class EndsStep(Step):
    """Both ends of the support are unknown, and the likelihood grows as they close in."""


@dataclass(frozen=True)
class MedianStep(Step):
    """The log-likelihood is a constant less a positive multiple of the sum of |x − parameter|."""


@dataclass(frozen=True)
class Solution:
    model: Model
    steps: tuple[Step, ...]
    estimators: dict[Symbol, Expr]  # those in closed form, in the statistics alone

    @property
    def statistics(self) -> tuple[Statistic, ...]:
        return tuple(dict.fromkeys(statistic for step in self.steps for statistic in step.statistics))

    @property
    def proved(self) -> bool:
        return all(step.proved for step in self.steps)

    def spelled_out(self, expr: Expr) -> Expr:
        return spelled_out(expr, self.statistics)

    def shown(self, expr: Expr) -> Expr:
        """As `spelled_out`, but an estimator inside a sum goes by its hat, and so does an extreme inside anything."""
        outside = expr.xreplace(dict.fromkeys(expr.atoms(Total), sympy.Dummy()))
        hats = {
            statistic.symbol: hatted(parameter)
            for parameter, estimator in self.estimators.items()
            for statistic in self.statistics
            if estimator == statistic.symbol != expr
            and statistic.shown != AVERAGE
            and not (statistic.kind is Summary.MEAN and outside.has(statistic.symbol))
        }
        for statistic in reversed(self.statistics):
            expr = expr.xreplace({statistic.symbol: hats.get(statistic.symbol, statistic.shown)})
        # 1/(Σ/N) − 1 reads better than its factored form.
        return min(expr, sympy.expand_mul(expr, deep=False), key=sympy.count_ops) if expr.has(Total) else expr

    def formula(self, expr: Expr) -> Formula:
        return self.model.formula(self.shown(expr), self.spelled_out(expr))
