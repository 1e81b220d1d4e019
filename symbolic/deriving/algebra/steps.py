"""The arguments that maximise a likelihood, as data: `solving` finds them, and `narration` words them."""

from dataclasses import dataclass

from sympy import Expr, Symbol

from symbolic.deriving.algebra.model import SymbolicFamily
from symbolic.deriving.algebra.statistics import SampleStatistic


@dataclass(frozen=True)
class Maximisation:
    """Maximises over one parameter of `model`, in which the earlier ones stand at their estimates."""

    model: SymbolicFamily
    parameter: Symbol
    estimator: Expr  # in the statistics, and perhaps in parameters that come later
    statistics: tuple[SampleStatistic, ...]
    proved: bool  # False where a sign or an identity was only seen to hold


@dataclass(frozen=True)
class MeanStep(Maximisation):
    """The score of one observation is `slope` (T(x) − `mean`), where `mean` is the expectation of T."""

    natural: Expr  # η
    slope: Expr  # its derivative
    mean: Expr
    root: Expr  # the estimator, unless the root may lie outside the domain
    ends: tuple[tuple[Expr, Expr], ...]  # each end of the domain, with the limit of `mean` there


@dataclass(frozen=True)
class QuadraticStep(Maximisation):
    """The mean score is a positive multiple of `polynomial`, which falls through zero once in the domain."""

    polynomial: Expr


@dataclass(frozen=True)
class EdgeStep(Maximisation):
    """The likelihood is monotone in the parameter, which goes as far as the support allows."""

    rises: bool
    bound: Expr  # the estimator, unless the bound may lie outside the domain


@dataclass(frozen=True)
class EndsStep(Maximisation):
    """Both ends of the support are unknown, and the likelihood grows as they close in."""


@dataclass(frozen=True)
class MedianStep(Maximisation):
    """The log-likelihood is a constant less a positive multiple of the sum of |x − parameter|."""
