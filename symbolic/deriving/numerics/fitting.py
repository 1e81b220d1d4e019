"""The maximum of a likelihood with no closed form, by SciPy; and the test of a maximum."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np

from symbolic.deriving.inputs.names import names_in_words
from symbolic.deriving.inputs.problem import Point, Problem, names_in
from symbolic.deriving.numerics.density import Array, Columns, allowed, log_likelihood, log_terms
from symbolic.deriving.numerics.design import Coordinates, design_matrix
from symbolic.errors import InputError

METHOD = "SciPy's trust-region search"
_STARTS = 1500
_SCOUTED = 300  # rows that are enough to choose where to start
_ROUNDS = 8
_OFFSETS = np.array([-2.0, -1.0, 1.0, 2.0])
FIRST, SECOND = np.array([1.0, -8.0, 8.0, -1.0]) / 12, np.array([-1.0, 16.0, 16.0, -1.0]) / 12
_CHANGE = 4e-3  # of a row's log-likelihood over one step of the differences


class Likelihood:
    """In the problem's estimated parameters. Derivatives are differences in the channels, row by row."""

    def __init__(self, problem: Problem, columns: Columns, fixed: Point) -> None:
        self.problem, self._inner, self.axes = problem, problem.in_predictor(), Coordinates(problem, columns, fixed)
        used = {*names_in(self._inner.law), *self._inner.columns}
        self._columns, self._fixed = {name: columns[name] for name in columns.keys() & used}, fixed
        unit = np.eye(len(self.axes.channels))
        directions = np.array([*unit, *(a + b for a, b in combinations(unit, 2))])
        self._stencil = np.vstack([0 * unit[0], (directions[:, None] * _OFFSETS[:, None]).reshape(-1, len(unit))])
        self._widths: Array | None = None

    def rows(self, channels: list[Array], chosen: Array | slice = slice(None)) -> Array:
        columns = {name: column[chosen] for name, column in self._columns.items()}
        return log_terms(
            self._inner, {**self._fixed, **columns, **dict(zip(self.axes.channels, channels, strict=True))}
        )

    def height(self, point: Array) -> float:
        if not allowed(self.problem.conditions, {**self._fixed, **self.axes.parameters(point)}):
            return -np.inf
        total = float(self.rows(self.axes.channels_at(point)).sum())
        return total if np.isfinite(total) else -np.inf

    def row_derivatives(self, point: Array) -> tuple[Array, Array] | None:
        """The first and second derivatives of each row in the channels; None at the edge of the domain."""
        channels, count = self.axes.channels_at(point), len(self.axes.channels)
        widths = self._widths
        if widths is None:
            widths = np.array([1e-4 * (np.median(abs(channel)) or 1) for channel in channels])
        for attempt in range(16):
            around = self.rows(
                [each + step[:, None] for each, step in zip(channels, (self._stencil * widths).T, strict=True)]
            )
            changes = (around[1:] - around[0]).reshape(-1, len(_OFFSETS), self.axes.size)
            if not (is_finite := np.isfinite(changes).all(axis=(1, 2))).all():
                widths = np.where(is_finite[:count] & ~is_finite[:count].all(), widths, widths / 50)
                continue
            first, second = FIRST @ changes, SECOND @ changes
            factor = _CHANGE / np.sqrt((first**2 + abs(second)).mean(axis=1)[:count] + 1e-300)
            # Longer steps than an observation's own scale would smooth over what is sought.
            factor = np.minimum(
                factor,
                0.01
                * np.array([max(abs(each).max(), 1e3 * w) for each, w in zip(channels, widths, strict=True)])
                / widths,
            )
            if attempt < 5 and ((factor < 0.3) | (factor > 12)).any():
                widths = widths * np.clip(factor, 1e-2, 1e2)
                continue
            self._widths = widths
            return first[:count] / widths[:, None], _mixed(second, count) / np.outer(widths, widths)[:, :, None]
        return None

    def derivatives(self, point: Array) -> tuple[Array, Array] | None:
        found = self.row_derivatives(point)
        return found and (self.axes.vector(found[0]), self.axes.matrix(found[1]))

    def starts(self) -> list[Array]:
        """The best of many guesses at the channels, on the scales of the data."""
        rng, shape = np.random.default_rng(0), (_STARTS, len(self.axes.channels))
        x = self._columns[self.problem.letter]
        spread = float(np.subtract(*np.quantile(x, (0.8, 0.2)))) or 1.0
        sizes = rng.choice([1.0, 1.0, spread, 1 / spread, float(np.median(abs(x))) or 1.0], shape)
        scaled = sizes * np.exp(rng.normal(0, 1.5, shape)) * rng.choice((1, 1, 1, -1), shape)
        located = rng.choice(np.append(rng.choice(x, 30), [x.min(), x.max()] * 3), shape)
        guesses = np.where(rng.random(shape) < 0.3, located + spread * rng.normal(0, 0.3, shape), scaled)
        scouted = np.argsort(x)[np.linspace(0, len(x) - 1, min(len(x), _SCOUTED)).astype(int)]
        heights = np.nan_to_num(self.rows(list(guesses.T[:, :, None]), scouted).sum(axis=1), nan=-np.inf)
        points = [self.axes.of_channels(guess) for guess in guesses[np.argsort(-heights)[: 4 if len(x) < 5000 else 1]]]
        examples = (self.axes.of_parameters(dict(example)) for example in self.problem.examples)
        usable = [point for point in points if np.isfinite(self.height(point))]
        return usable or [point for point in examples if np.isfinite(self.height(point))]


def _mixed(along: Array, count: int) -> Array:
    """The matrix of second derivatives, from those along each axis and each pair of axes."""
    second = np.empty((count, count, along.shape[1]))
    second[range(count), range(count)] = along[:count]
    for (r, c), both in zip(combinations(range(count), 2), along[count:], strict=True):
        second[r, c] = second[c, r] = (both - along[r] - along[c]) / 2
    return second


def maximum(problem: Problem, columns: Columns, fixed: Point, start: Point | None = None) -> Point | None:
    """Over the estimated parameters that are not fixed. Only a maximum inside the domain counts as found."""
    names = tuple(name for name in problem.estimated if name not in fixed)
    if any(map(problem.is_whole, names)):
        return None
    predictor = (
        problem.predictor if problem.predictor and fixed.keys().isdisjoint(problem.predictor.coefficients) else None
    )
    with np.errstate(all="ignore"):
        likelihood = Likelihood(replace(problem, estimated=names, predictor=predictor), columns, fixed)
        starts = [likelihood.axes.of_parameters(start)] if start else likelihood.starts()
        climbs = [_climb(likelihood, each) for each in starts if np.isfinite(likelihood.height(each))]
        if not climbs:
            return None
        height, point, _ = max(climbs, key=lambda climb: climb[0])
        _refuse_separation(likelihood, point, columns, fixed)
    tops = [point for other, point, is_top in climbs if is_top and other >= height - 1e-6]
    return likelihood.axes.parameters(tops[0]) if tops else None


def _climb(likelihood: Likelihood, point: Array) -> tuple[float, Array, bool]:
    """Each round searches in coordinates in which the curvature at its start is 1."""
    for _ in range(_ROUNDS):
        found = likelihood.derivatives(point)
        if found is None or not np.diag(found[1]).all():
            break
        slope, scale = found[0], np.sqrt(abs(np.diag(found[1])))
        sizes, axes = np.linalg.eigh(-found[1] / np.outer(scale, scale))
        basis = axes / np.sqrt(np.maximum(abs(sizes), 1e-10)) / scale[:, None]
        if sizes[0] > 1e-10 and np.linalg.norm(slope @ basis) < 1e-4:
            point = point + basis @ (slope @ basis)
            return likelihood.height(point), point, _falls_along(likelihood, point, basis[:, 0])
        point = point + basis @ _search(likelihood, point, basis)
    return likelihood.height(point), point, False


def _search(likelihood: Likelihood, origin: Array, basis: Array) -> Array:
    from scipy.optimize import minimize

    known: dict[bytes, tuple[Array, Array]] = {}

    def derivatives(step: Array) -> tuple[Array, Array]:
        if step.tobytes() not in known:
            is_inside = np.isfinite(likelihood.height(origin + basis @ step))
            found = likelihood.derivatives(origin + basis @ step) if is_inside else None
            known[step.tobytes()] = (
                (-found[0] @ basis, -basis.T @ found[1] @ basis) if found else (step, np.eye(len(step)))
            )
        return known[step.tobytes()]

    found = minimize(
        lambda step: -likelihood.height(origin + basis @ step),
        np.zeros(len(origin)),
        jac=lambda step: derivatives(step)[0],
        hess=lambda step: derivatives(step)[1],
        method="trust-exact",
        options={
            "gtol": 1e-5,
            "maxiter": 25,
            "initial_trust_radius": likelihood.axes.size**0.5,
            "max_trust_radius": 1e9,
        },
    )
    return np.asarray(found.x)


def _falls_along(likelihood: Likelihood, point: Array, flattest: Array) -> bool:
    """Far out on a ridge that rises for ever, rounding can pass for a top."""
    rivals = [*(point + reach * flattest for reach in (-3, -0.3, -0.01, 0.01, 0.3, 3)), 2 * point, 10 * point]
    height = likelihood.height(point)
    return bool(np.isfinite(height)) and max(map(likelihood.height, rivals)) <= height + 1e-12 * (1 + abs(height))


def _refuse_separation(likelihood: Likelihood, point: Array, columns: Columns, fixed: Point) -> None:
    """Raises where the predictor can run to infinity in some rows, each the way it prefers, and rest in the others."""
    predictor, problem = likelihood.problem.predictor, likelihood.problem
    if not predictor or not (problem.law.discrete or problem.observed):
        return
    found, count = likelihood.row_derivatives(point), len(predictor.coefficients)
    if found and np.linalg.eigvalsh(-likelihood.axes.matrix(found[1])[:count, :count])[0] > 0.01:
        return
    from scipy.optimize import linprog

    channels = likelihood.axes.channels_at(point)
    reach = np.array([-30.0, -3, 0, 3, 30])[:, None]
    heights = likelihood.rows([reach, *channels[1:]])
    rises, falls = (
        (heights[1:] >= heights[:-1] - 1e-12).all(axis=0),
        (heights[1:] <= heights[:-1] + 1e-12).all(axis=0),
    )
    rises, falls, design = np.asarray(rises), np.asarray(falls), design_matrix(predictor, columns, fixed)
    design = design / abs(design).max(axis=0)
    moving = (1.0 * rises - falls)[rises != falls, None] * design[rises != falls]
    resting = design[~rises & ~falls]
    best = linprog(-moving.sum(axis=0), -moving, np.zeros(len(moving)), resting, np.zeros(len(resting)), bounds=(-1, 1))
    if best.success and best.fun < -1e-6:
        names = [name for name, part in zip(predictor.coefficients, best.x, strict=True) if abs(part) > 1e-6]
        raise InputError(
            f"perfect separation: the covariates predict some outcomes without error, so the likelihood grows for ever "
            f"with {names_in_words(names)}, and has no maximum. Drop a covariate, or add data"
        )


def observed_covariance(problem: Problem, columns: Columns, at: Point) -> Array | None:
    """The inverse of the observed information."""
    with np.errstate(all="ignore"):
        likelihood = Likelihood(problem, columns, at)
        found = likelihood.row_derivatives(likelihood.axes.of_parameters(at))
    return None if found is None else likelihood.axes.covariance(-found[1])


def is_maximum(problem: Problem, columns: Columns, point: Point) -> bool | None:
    """Whether no point near or far is more likely. None where the estimate is at the edge of the domain."""
    if not set(problem.estimated) <= point.keys() or not np.isfinite(list(point.values())).all():
        return None
    rng, count = np.random.default_rng(0), int(np.clip(10**6 // len(columns[problem.letter]), 8, 600))
    rivals: dict[str, float | Array] = dict(point)
    reach = np.geomspace(1e-6, 5, count)
    for name in problem.estimated:
        moves = reach * rng.normal(size=count) * max(abs(point[name]), 0.1) * (rng.random(count) < 0.7)
        rivals[name] = point[name] + (np.round(moves) if problem.is_whole(name) else moves)
    height, heights = log_likelihood(problem, columns, point)[0], log_likelihood(problem, columns, rivals)
    if not allowed(problem.conditions, point):
        return None if _touches_the_domain(problem, point) else False
    if not np.isfinite(heights).any():
        return None
    return bool(heights.max() <= height + 1e-10 * (1 + abs(height)))


def _touches_the_domain(problem: Problem, point: Point) -> bool:
    names = problem.estimated[-5:]
    nudges = np.array(list(product((-1e-9, 0, 1e-9), repeat=len(names)))).T
    nudged = {name: point[name] + nudge * (1 + abs(point[name])) for name, nudge in zip(names, nudges, strict=True)}
    return bool(allowed(problem.conditions, {**point, **nudged}).any())
