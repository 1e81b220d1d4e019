"""The estimators that maximise a likelihood, with the steps that found them."""

from dataclasses import dataclass, field

import sympy
from sympy import Expr, Symbol

from symbolic.deriving.algebra.model import SymbolicFamily, hatted
from symbolic.deriving.algebra.regression import LeastSquares, Ratio
from symbolic.deriving.algebra.statistics import SampleStatistic, Total, average
from symbolic.deriving.algebra.steps import Maximisation
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.results import PrintedFormula
from symbolic.terms import Term, substitute


@dataclass(frozen=True)
class Solution:
    model: SymbolicFamily
    steps: tuple[Maximisation, ...]
    estimators: dict[Symbol, Expr]  # those in closed form, in the statistics or the hats alone
    hats: dict[Symbol, Expr] = field(default_factory=dict)  # where the rows differ; a later one may use an earlier
    least_squares: LeastSquares | None = None
    ratio: Ratio | None = None

    def solves(self, quantity: Expr) -> bool:
        return all(each in self.estimators for each in self.model.estimated if quantity.has(each))

    def estimate_of(self, quantity: Expr) -> Expr:
        estimate = quantity.xreplace(self.estimators)
        return estimate if quantity.is_Symbol or self.hats else tidy(estimate)

    def term(self, expr: Expr) -> Term:
        """For the engines."""
        hats: dict[str, Term] = {}
        for hat, value in self.hats.items():
            hats[hat.name] = substitute(self.model.term(value), hats)
        return substitute(self.model.term(expr if hats else self.spelled_out(expr)), hats)

    @property
    def statistics(self) -> tuple[SampleStatistic, ...]:
        return tuple(dict.fromkeys(statistic for step in self.steps for statistic in step.statistics))

    @property
    def proved(self) -> bool:
        return all(step.proved for step in self.steps)

    def spelled_out(self, expr: Expr) -> Expr:
        for symbol, value in reversed([*self.hats.items(), *((each.symbol, each.shown) for each in self.statistics)]):
            expr = expr.xreplace({symbol: value})
        return expr

    def shown(self, expr: Expr) -> Expr:
        """As `spelled_out`, but an estimator inside a sum goes by its hat, and so does an extreme inside anything."""
        if self.hats:
            return self._with_a_hat_opened(expr)
        outside = expr.xreplace(dict.fromkeys(expr.atoms(Total), sympy.Dummy()))
        hats = {
            statistic.symbol: hatted(parameter)
            for parameter, estimator in self.estimators.items()
            for statistic in self.statistics
            if estimator == statistic.symbol != expr
            and statistic.shown != average(self.model.x)
            and not (statistic.kind is Total and outside.has(statistic.symbol))
        }
        for statistic in reversed(self.statistics):
            expr = expr.xreplace({statistic.symbol: hats.get(statistic.symbol, statistic.shown)})
        # 1/(Σ/N) − 1 reads better than its factored form.
        return min(expr, sympy.expand_mul(expr, deep=False), key=sympy.count_ops) if expr.has(Total) else expr

    def _with_a_hat_opened(self, expr: Expr) -> Expr:
        """Where there is just one. A coefficient of many is an entry of a product of matrices."""
        hats, fit = [hat for hat in self.hats if expr.has(hat)], self.least_squares
        if len(hats) != 1:
            return expr
        coefficients = list(map(hatted, fit.coefficients)) if fit and fit.needs_matrices else []
        if not fit or hats[0] not in coefficients:
            return expr.xreplace({hats[0]: self.hats[hats[0]]})
        weighted = r"X^\top " + "W " * (fit.weight != 1)
        entry = f"[({weighted}X)^{{-1}} {weighted}{fit.response_name}]_{{{coefficients.index(hats[0]) + 1}}}"
        return Symbol(entry, real=True) if expr == hats[0] else expr

    def formula(self, expr: Expr) -> PrintedFormula:
        is_opaque = self.least_squares and self.least_squares.needs_matrices
        return self.model.formula(self.shown(expr), None if is_opaque else self.spelled_out(expr))
