"""Fisher information and the first-order bias of Cox and Snell, from expectations over one observation."""

from collections.abc import Callable
from functools import cached_property, reduce
from itertools import product

import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.model import SymbolicFamily
from symbolic.deriving.algebra.regression import LeastSquares
from symbolic.deriving.algebra.separation import separate
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.findings import information_inverse
from symbolic.exact import scalar


class Information:
    """For a regular model. Each method gives None where an expectation was not found."""

    def __init__(self, model: SymbolicFamily) -> None:
        self.model = model
        self._means: dict[Expr, Expr | None] = {}

    def derivative(self, *parameters: Symbol) -> Expr:
        # One at a time: SymPy rearranges a derivative of higher order.
        return reduce(sympy.diff, sorted(parameters, key=self.model.estimated.index), self.model.log_density)

    def expected(self, *parameters: Symbol) -> Expr | None:
        """The expectation of a derivative of the log density."""
        derivative = self.derivative(*parameters)
        if derivative not in self._means:
            mean = self._by_the_score(derivative)
            mean = self._by_integration(derivative) if mean is None else mean
            self._means[derivative] = None if mean is None or mean.has(sympy.Subs, sympy.DiracDelta) else mean
        return self._means[derivative]

    def entry(self, row: Symbol, column: Symbol) -> Expr | None:
        mean = self.expected(row, column)
        return None if mean is None else tidy(-mean)

    @cached_property
    def matrix(self) -> sympy.Matrix | None:
        entries = [[self.entry(row, column) for column in self.model.estimated] for row in self.model.estimated]
        return None if any(None in row for row in entries) else sympy.Matrix(entries)

    @cached_property
    def _determinant(self) -> Expr:
        return _minor(self.matrix, None, None)

    @cached_property
    def _adjugate(self) -> sympy.Matrix:
        size = len(self.model.estimated)
        return sympy.Matrix(size, size, lambda r, c: (-1) ** (r + c) * _minor(self.matrix, r, c))

    def inverse(self, row: int, column: int) -> Expr | None:
        """An entry of the inverse of the whole sample's information."""
        return None if self.matrix is None else self._adjugate[row, column] / self._determinant / N

    def _contracted(self, weight: Callable[[Symbol, Symbol], Expr]) -> Expr | None:
        pairs = product(enumerate(self.model.estimated), repeat=2)
        terms = [(w, self.inverse(r, c)) for (r, row), (c, column) in pairs if (w := weight(row, column)) != 0]
        return None if any(entry is None for _, entry in terms) else sympy.Add(*(w * entry for w, entry in terms))

    def bound(self, target: Expr) -> Expr | None:
        found = self._contracted(lambda row, column: target.diff(row) * target.diff(column))
        return found if found is None else tidy(found)

    def first_order_bias(self, target: Expr) -> Expr | None:
        """By the delta method, from that of each parameter."""
        curvature = self._contracted(lambda row, column: target.diff(row).diff(column) / 2)
        biases = {each: self._cox_snell(each) for each in self.model.estimated if target.has(each)}
        if curvature is None or None in biases.values():
            return None
        total = curvature + sympy.Add(*(target.diff(each) * bias for each, bias in biases.items()))
        return total if target.is_Symbol else tidy(total)

    def _cox_snell(self, parameter: Symbol) -> Expr | None:
        """Σ K[s,r] K[t,u] (∂κ[r,t]/∂u − κ[r,t,u]/2) / N, where κ are the expected derivatives and K = (−κ)⁻¹."""
        if self.matrix is None:
            return None
        names, total = self.model.estimated, S.Zero
        for r, t, u in product(range(len(names)), repeat=3):
            weight = self._adjugate[names.index(parameter), r] * self._adjugate[t, u]
            if weight != 0:
                third = self.expected(names[r], names[t], names[u])
                if third is None:
                    return None
                total += weight * tidy(-self.matrix[r, t].diff(names[u]) - third / 2)
        return tidy(total / self._determinant**2 / N)

    @cached_property
    def _scores(self) -> list[dict[Expr, Expr]]:
        return [separate(self.derivative(parameter), self.model.x) for parameter in self.model.estimated]

    def _by_the_score(self, function: Expr) -> Expr | None:
        """The scores have mean zero, so a constant plus a combination of them has that constant for its mean."""
        rows = [dict(score) for score in self._scores] + [separate(function, self.model.x)]
        while len(rows) > 1:
            row = rows.pop(0)
            pivot = next((key for key in row if key != 1 and not self.model.is_zero(row[key])), None)
            if pivot is not None:
                rows = [_eliminated(other, row, pivot) for other in rows]
        constant = rows[0].pop(S.One, S.Zero)
        return tidy(constant) if all(map(self.model.is_zero, rows[0].values())) else None

    def _by_integration(self, function: Expr) -> Expr | None:
        model = self.model
        add_up = scalar.series if model.discrete else scalar.integral
        mean = add_up(function * model.density, model.x, model.lower, model.upper, model.facts)
        return None if mean is None or mean.has(S.Infinity, S.NegativeInfinity, sympy.Piecewise) else tidy(mean)


class SampleInformation(Information):
    """Of a whole sample with covariates: by the chain rule, from that of one row about its predictor."""

    def __init__(self, model: SymbolicFamily, fit: LeastSquares | None) -> None:
        super().__init__(model)
        self._fit, self.of_row = fit, Information(model.predictor.model if model.predictor else model)

    def _channel(self, parameter: Symbol) -> tuple[Symbol, Expr]:
        predictor = self.model.predictor
        if predictor is None or parameter not in predictor.coefficients:
            return parameter, S.One
        return predictor.symbol, predictor.columns[predictor.coefficients.index(parameter)]

    def entry(self, row: Symbol, column: Symbol) -> Expr | None:
        (first, left), (second, right), predictor = self._channel(row), self._channel(column), self.model.predictor
        if self.of_row.matrix is None:
            return None
        channels = self.of_row.model.estimated
        entry = left * right * self.of_row.matrix[channels.index(first), channels.index(second)]
        is_written_out = predictor and not self.model.has_named_predictor
        return self.model.total(
            entry.xreplace({predictor.symbol: predictor.value} if predictor and is_written_out else {})
        )

    def inverse(self, row: int, column: int) -> Expr | None:
        if self.of_row.matrix is None:
            return None
        fit, pair = self._fit, [self.model.estimated[row], self.model.estimated[column]]
        if fit and fit.scale not in pair:
            return fit.variance * fit.covariance(*map(fit.coefficients.index, pair))
        if fit or len(self.model.estimated) == 1:
            return S.One / self.entry(*pair) if row == column else S.Zero
        return Symbol(information_inverse(row, column), real=True)

    def bound(self, target: Expr) -> Expr | None:
        return self._contracted(lambda row, column: target.diff(row) * target.diff(column))

    def first_order_bias(self, target: Expr) -> Expr | None:
        return None


def _eliminated(row: dict[Expr, Expr], by: dict[Expr, Expr], pivot: Expr) -> dict[Expr, Expr]:
    ratio = row.get(pivot, S.Zero) / by[pivot]
    return {key: row.get(key, S.Zero) - ratio * by.get(key, S.Zero) for key in {**row, **by} if key != pivot}


def _minor(matrix: sympy.Matrix, row: int | None, column: int | None) -> Expr:
    """By plain expansion: SymPy's own determinant simplifies, at length."""
    rest = matrix if row is None else matrix.minor_submatrix(row, column)
    if not rest.rows:
        return S.One
    return tidy(sympy.Add(*((-1) ** c * rest[0, c] * _minor(rest, 0, c) for c in range(rest.rows))))
