"""The design matrix of a linear predictor, and the values of the names that formulas give to matrix inverses."""

from itertools import product

import numpy as np

from symbolic.deriving.findings import Matrices, gram_inverse, influence, information_inverse
from symbolic.deriving.inputs.names import names_in_words
from symbolic.deriving.inputs.problem import Point, Predictor, Problem, bar
from symbolic.deriving.numerics.density import Array, Columns, evaluated
from symbolic.errors import InputError
from symbolic.terms import Term, build, free_names

_COLLINEAR = 1e-7  # of a column's length, as in R's lm


def column_of(term: Term, columns: Columns, at: Point) -> Array:
    return np.broadcast_to(evaluated(term, {**at, **columns}), len(next(iter(columns.values()))))


def design_matrix(predictor: Predictor, columns: Columns, at: Point) -> Array:
    return np.column_stack([column_of(term, columns, at) for term in predictor.columns])


def require_full_rank(predictor: Predictor, columns: Columns, at: Point) -> None:
    design, names = design_matrix(predictor, columns, at), predictor.coefficients
    if len(design) < len(names):
        raise InputError(f"{len(design)} observations are too few to tell {names_in_words(names)} apart")
    triangle = np.asarray(np.linalg.qr(design / np.maximum(np.linalg.norm(design, axis=0), 1e-300), mode="r"))
    for k in np.flatnonzero(abs(np.diag(triangle)) < _COLLINEAR)[:1]:
        parts = np.flatnonzero(abs(np.linalg.solve(triangle[:k, :k], triangle[:k, k])) > 1e-6)
        if not len(parts):
            raise InputError(f"what multiplies {names_in_words([names[k]])} is 0 in every row, so it has no estimate")
        culprits = [names[j] for j in (*parts, k)]
        raise InputError(
            f"the covariates are collinear, so {names_in_words(culprits)} cannot be told apart: in these data, "
            f"what multiplies {names_in_words(culprits[-1:])} follows from the others. Drop a term from the model"
        )


def with_notation(problem: Problem, matrices: Matrices, columns: Columns, at: Point) -> tuple[Columns, Point]:
    """With every abbreviation that these values settle."""
    at = {**at, **{bar(name): float(columns[name].mean()) for name in problem.covariates}}
    columns, predictor = dict(columns), problem.predictor

    def is_known(*terms: Term) -> bool:
        return all(free_names(term) <= {*at, *columns} for term in terms)

    if predictor and is_known(predictor.term):
        columns[predictor.name] = column_of(predictor.term, columns, at)
    if predictor and matrices.weight and is_known(matrices.weight, *predictor.columns):
        roots = np.sqrt(column_of(matrices.weight, columns, at))[:, None]
        basis, triangle = np.linalg.qr(roots * design_matrix(predictor, columns, at))
        inverse = np.linalg.inv(triangle)
        columns |= {influence(k): row for k, row in enumerate(inverse @ (roots * basis).T)}
        gram, places = inverse @ inverse.T, range(len(inverse))
        at |= {
            gram_inverse(r, c, matrices.weight != build.ONE): float(gram[r, c]) for r, c in product(places, repeat=2)
        }
    needed = (*(term for row in matrices.information or () for term in row), *(predictor.columns if predictor else ()))
    if matrices.information and is_known(*needed):
        entries = [[column_of(term, columns, at) for term in row] for row in matrices.information]
        inverse = Coordinates(problem, columns, at).covariance(np.array(entries))
        at |= {information_inverse(r, c): float(inverse[r, c]) for r, c in np.ndindex(inverse.shape)}
    return columns, at


class Coordinates:
    """Coordinates for the unknown parameters in which the design is orthogonal, so that rounding does no harm.

    A row's law depends on them through a few *channels*: the predictor, and each other parameter.
    """

    def __init__(self, problem: Problem, columns: Columns, at: Point) -> None:
        self.size, predictor = len(next(iter(columns.values()))), problem.predictor
        self.channels = problem.in_predictor().estimated
        self.names = (*predictor.coefficients, *self.channels[1:]) if predictor else self.channels
        self._order = [self.names.index(name) for name in problem.estimated]
        self._bases, self._offset = [np.ones((self.size, 1))] * len(self.channels), np.zeros(())
        self.to_parameters = np.eye(len(self.names))
        if predictor:
            basis, triangle = np.linalg.qr(design_matrix(predictor, columns, at))
            self._bases[0], self._offset = basis * np.sqrt(self.size), column_of(predictor.offset, columns, at)
            self.to_parameters[: len(triangle), : len(triangle)] = np.linalg.inv(triangle) * np.sqrt(self.size)
        self.has_predictor = predictor is not None
        self._ends = np.cumsum([basis.shape[1] for basis in self._bases])[:-1]

    def parameters(self, point: Array) -> Point:
        return dict(zip(self.names, map(float, self.to_parameters @ point), strict=True))

    def of_parameters(self, at: Point) -> Array:
        return np.linalg.solve(self.to_parameters, [at[name] for name in self.names])

    def of_channels(self, values: Array) -> Array:
        """The point whose channels are nearest to these constants."""
        if not self.has_predictor:
            return values
        return np.append(self._bases[0].T @ (values[0] - self._offset) / self.size, values[1:])

    def channels_at(self, point: Array) -> list[Array]:
        parts = np.split(point, self._ends)
        return [self._bases[0] @ parts[0] + self._offset, *parts[1:]] if self.has_predictor else parts

    def vector(self, entries: Array) -> Array:
        """The sum over the rows, by the chain rule, of derivatives in the channels."""
        return np.concatenate([row @ basis for row, basis in zip(entries, self._bases, strict=True)])

    def matrix(self, entries: Array) -> Array:
        bases = list(enumerate(self._bases))
        return np.block([[left.T @ (entries[r, c][:, None] * right) for c, right in bases] for r, left in bases])

    def covariance(self, entries: Array) -> Array:
        """The inverse of an information, in the order of the problem's parameters; NaN where it is singular."""
        information = self.matrix(entries)
        with np.errstate(all="ignore"):
            scale = np.outer(*[np.sqrt(np.diag(information))] * 2)
            if not np.isfinite(information / scale).all() or np.linalg.eigvalsh(information / scale)[0] < 1e-12:
                return np.full_like(information, np.nan)
        inverse = self.to_parameters @ (np.linalg.inv(information / scale) / scale) @ self.to_parameters.T
        return np.asarray(inverse[np.ix_(self._order, self._order)])
