"""Estimates from samples: by formula where there is one, by search where there is none, and the test of a maximum."""

from collections.abc import Callable
from itertools import product

import numpy as np

from symbolic.deriving.findings import Point, Recipe, Summary
from symbolic.deriving.numerics.density import Array, allowed, evaluated, log_likelihood, samples
from symbolic.deriving.problem import Problem

_SUMMARIES: dict[Summary, Callable[..., Array]] = {
    Summary.MEAN: np.mean,
    Summary.LARGEST: np.max,
    Summary.SMALLEST: np.min,
    Summary.MEDIAN: np.median,
}
_STARTS = 1500
_SCOUTED = 300  # observations that are enough to choose where to start
_NEWTON_STEPS = 200


def by_formula(recipe: Recipe, x: Array, known: Point) -> dict[str, Array]:
    """The estimates from each row of `x`, in a column each."""
    values: dict[str, float | Array] = {**known, "N": float(x.shape[1])}
    for name, summary, term in recipe.statistics:
        each = np.broadcast_to(evaluated(term, {**values, "x": x}), x.shape)
        values[name] = _SUMMARIES[summary](each, axis=1, keepdims=True)
    return {name: np.broadcast_to(evaluated(term, values), (len(x), 1)) for name, term in recipe.estimators}


def estimate(problem: Problem, recipe: Recipe, sample: Array, known: Point, start: Point | None = None) -> Point:
    """The MLE, without any parameter for which no maximum was found."""
    closed = {name: float(value[0, 0]) for name, value in by_formula(recipe, sample[None, :], known).items()}
    names = [name for name in problem.estimated if name not in closed]
    if not names or any(map(problem.is_whole, names)):
        return closed
    search = _Search(problem, sample, {**known, **closed}, names)
    found = search.best([np.array([start[name] for name in names])] if start else search.starts())
    return closed if found is None else {**closed, **dict(zip(names, map(float, found), strict=True))}


class _Search:
    """Newton's method on differences, from the best of many starts. Only an interior maximum counts as found."""

    def __init__(self, problem: Problem, sample: Array, fixed: Point, names: list[str]) -> None:
        self._problem, self._sample, self._fixed, self._names = problem, sample, fixed, names
        self._stencil = np.array(list(product((-1.0, 0.0, 1.0), repeat=len(names))))

    def _heights(self, points: Array, sample: Array | None = None) -> Array:
        at = {**self._fixed, **dict(zip(self._names, points.T, strict=True))}
        return log_likelihood(self._problem, self._sample if sample is None else sample, at)

    def starts(self) -> list[Array]:
        rng, shape, x = np.random.default_rng(0), (_STARTS, len(self._names)), self._sample
        spread = float(np.subtract(*np.quantile(x, (0.8, 0.2)))) or 1.0
        sizes = rng.choice([1.0, 1.0, spread, 1 / spread, float(np.median(abs(x))) or 1.0], shape)
        scaled = sizes * np.exp(rng.normal(0, 1.5, shape)) * rng.choice((1, 1, 1, -1), shape)
        located = rng.choice(np.append(x, [x.min(), x.max()] * 3), shape) + spread * rng.normal(0, 0.3, shape)
        known = np.array([[dict(example)[name] for name in self._names] for example in self._problem.examples])
        points = np.concatenate([np.where(rng.random(shape) < 0.3, located, scaled), known])
        scouted = np.sort(x)[np.linspace(0, len(x) - 1, min(len(x), _SCOUTED)).astype(int)]
        heights = self._heights(points, scouted)
        return [points[k] for k in np.argsort(-heights)[: 4 if len(x) < 5000 else 1] if np.isfinite(heights[k])]

    def best(self, starts: list[Array]) -> Array | None:
        climbs = [self._climb(start) for start in starts]
        tops = [(height, point) for height, point, is_top in climbs if is_top]
        if not tops:
            return None
        height, point = max(tops, key=lambda top: top[0])
        return point if all(other <= height + 1e-6 for other, _, _ in climbs) else None

    def _climb(self, point: Array) -> tuple[float, Array, bool]:
        widths, height = 1e-5 * np.maximum(abs(point), 1e-3), -np.inf
        for _ in range(_NEWTON_STEPS):
            around = self._heights(point + self._stencil * widths)
            if not np.isfinite(around).all():
                widths = widths / 8
                if (widths < 1e-14 * abs(point)).any() or (widths < 1e-200).any():
                    break
                continue
            height, (slope, curvature) = around[len(around) // 2], self._differences(around)
            sizes, axes = np.linalg.eigh(-curvature)
            step = axes @ (axes.T @ slope / np.maximum(abs(sizes), 1e-10 * abs(sizes).max() + 1e-300))
            # A step of one width should change the height by far more than rounding, and by no more than that.
            noise = 1e-16 * (abs(height) + len(self._sample))
            change = np.clip(np.sqrt(1e8 * noise / np.maximum(abs(np.diag(curvature)), 1e-300)), 0.1, 10)
            if sizes.min() > 100 * noise and slope @ step < 1e3 * noise and (abs(np.log(change)) < 1.2).all():
                return height, point + step * widths, self._falls_along(point, axes[:, 0] * widths, height)
            tries = point + np.geomspace(4, 2.0**-30, 33)[:, None] * step * widths
            heights = self._heights(tries)
            point, widths = (tries[heights.argmax()] if heights.max() > height else point), widths * change
        return height, point, False

    def _falls_along(self, point: Array, flattest: Array, height: float) -> bool:
        """Far out on a ridge that rises for ever, rounding can pass for a top."""
        reach = np.geomspace(10, 1e6, 21)[:, None]
        rivals = np.concatenate([point + reach * flattest, point - reach * flattest, [2 * point, 10 * point]])
        return bool(self._heights(rivals).max() <= height + 1e-12 * (1 + abs(height)))

    def _differences(self, around: Array) -> tuple[Array, Array]:
        """The gradient and the Hessian, in units of the widths."""
        count = len(self._names)
        grid, unit = around.reshape((3,) * count), np.eye(count, dtype=int)

        def at(offset: Array) -> float:
            return float(grid[tuple(1 + offset)])

        def second(a: Array, b: Array) -> float:
            if (a == b).all():
                return at(a) - 2 * at(0 * a) + at(-a)
            return (at(a + b) - at(a - b) - at(b - a) + at(-a - b)) / 4

        return np.array([(at(a) - at(-a)) / 2 for a in unit]), np.array([[second(a, b) for b in unit] for a in unit])


def is_maximum(problem: Problem, sample: Array, point: Point) -> bool | None:
    """Whether no point near or far is more likely. None where the estimate is at the edge of the domain."""
    if not set(problem.estimated) <= point.keys() or not np.isfinite(list(point.values())).all():
        return None
    rng, count = np.random.default_rng(0), 600 if len(sample) < 2000 else 40
    rivals: dict[str, float | Array] = dict(point)
    reach = np.geomspace(1e-6, 5, count)
    for name in problem.estimated:
        moves = reach * rng.normal(size=count) * max(abs(point[name]), 0.1) * (rng.random(count) < 0.7)
        rivals[name] = point[name] + (np.round(moves) if problem.is_whole(name) else moves)
    height, heights = log_likelihood(problem, sample, point)[0], log_likelihood(problem, sample, rivals)
    if not allowed(problem, point):
        return None if _touches_the_domain(problem, point) else False
    if not np.isfinite(heights).any():
        return None
    return bool(heights.max() <= height + 1e-10 * (1 + abs(height)))


def _touches_the_domain(problem: Problem, point: Point) -> bool:
    nudges = np.array(list(product((-1e-9, 0, 1e-9), repeat=len(problem.estimated)))).T
    nudged = {
        name: point[name] + nudge * (1 + abs(point[name]))
        for name, nudge in zip(problem.estimated, nudges, strict=True)
    }
    return bool(allowed(problem, {**point, **nudged}).any())


def maxima_confirmed(problem: Problem, recipe: Recipe) -> int | None:
    """On how many random samples the formulas gave the maximum; None if they once did not."""
    rng, confirmed = np.random.default_rng(1), 0
    for place, size in product(range(len(problem.examples)), (5, 30)):
        truth = problem.example(place)
        sample, known = samples(problem, truth, (size,), rng), {name: truth[name] for name in problem.known}
        verdict = is_maximum(problem, sample, {**known, **estimate(problem, recipe, sample, known, truth)})
        if verdict is False:
            return None
        confirmed += bool(verdict)
    return confirmed


def fitted(problem: Problem, recipe: Recipe, values: tuple[float, ...], known: Point) -> tuple[Point, bool | None]:
    """The estimates from the user's data, and whether they are the maximum."""
    sample = np.array(values)
    found = estimate(problem, recipe, sample, known)
    return found, is_maximum(problem, sample, {**known, **found})
