"""A posterior in numbers, from the prior times the likelihood as they were written."""

from dataclasses import dataclass

import numpy as np

from symbolic.deriving.inputs.problem import Point, Problem
from symbolic.deriving.numerics.density import Array, Columns, Values, evaluated, log_likelihood
from symbolic.deriving.results import Value
from symbolic.errors import InputError
from symbolic.report.plain import symbols
from symbolic.terms import Op, build

_SIZES = np.geomspace(1e-12, 1e12, 481)


@dataclass(frozen=True, slots=True)
class PosteriorSummary:
    log_mass: float
    mean: Value
    variance: Value
    mode: Value
    lower: float
    upper: float
    centre: float  # a point of its bulk
    width: float


class LogPosterior:
    def __init__(self, problem: Problem, columns: Columns, at: Point) -> None:
        self._problem, self._columns, self._at, self._name = problem, columns, at, problem.estimated[0]

    def heights(self, values: Array) -> Array:
        """The logarithm of the prior times the likelihood."""
        prior = self._problem.prior
        assert prior
        at: Values = {**self._at, self._name: values}
        is_inside = (values >= evaluated(prior.lower, at)) & (values <= evaluated(prior.upper, at))
        likelihood = log_likelihood(self._problem, self._columns, at)
        total = likelihood + evaluated(build.apply(Op.LOG, prior.density), at)
        return np.where(is_inside & ~np.isnan(total), total, -np.inf)

    def summary(self) -> PosteriorSummary | None:
        """Raises InputError where the posterior is improper. None where the quadrature is not accurate."""
        from scipy.integrate import tanhsinh

        with np.errstate(all="ignore"):
            lower, upper, grid = self._range()
            mode, width = self._peak(grid, lower, upper)
            ends = ((lower, -1), (upper, 1))
            for end, side in ends:
                if not self._converges(end, side, mode, width, 0):
                    raise InputError(
                        f"the posterior of {symbols(self._name)} is improper: the prior times the likelihood has no "
                        f"finite integral near {f'{end:g}'.replace('inf', '∞')}. Choose a proper prior, or add data"
                    )
            infinite = [sum(not self._converges(*end, mode, width, order) for end in ends) for order in (1, 2)]
            inner = np.clip(mode, lower + width / 8, upper - width / 8)
            top, orders = self.heights(np.array([inner]))[0], np.arange(3 - sum(map(bool, infinite)))

            def body(u: Array, order: Array) -> Array:
                heights = self.heights(inner + width * u.ravel()).reshape(u.shape)
                return np.asarray(np.exp(heights - top) * u**order)

            cuts = np.unique(np.clip([-np.inf, -8, 0, 8, np.inf], (lower - inner) / width, (upper - inner) / width))
            parts = tanhsinh(body, cuts[:-1, None], cuts[1:, None], args=(orders,), atol=1e-10, rtol=1e-9, maxlevel=7)
        moments, error = parts.integral.sum(axis=0), parts.error.sum()
        if not error < 1e-6 * moments[0]:
            return None
        shares = moments / moments[0]
        mean: Value = (
            float(inner + width * shares[1]) if len(shares) > 1 else ("infinite", "undefined")[infinite[0] - 1]
        )
        variance: Value = float(width**2 * (shares[2] - shares[1] ** 2)) if len(shares) > 2 else "infinite"
        is_flat = np.ptp(self.heights(grid[len(grid) // 4 : -len(grid) // 4])) < 1e-9
        log_mass = float(top + np.log(width * moments[0]))
        return PosteriorSummary(
            log_mass,
            mean,
            "undefined" if infinite[0] else variance,
            None if is_flat else mode,
            lower,
            upper,
            inner,
            width,
        )

    def _range(self) -> tuple[float, float, Array]:
        """The ends of where the kernel is not zero, and points between them."""
        prior, x = self._problem.prior, self._columns[self._problem.letter]
        assert prior
        anchors = [0, 1, x.min(), x.max(), *(float(evaluated(end, self._at)) for end in (prior.lower, prior.upper))]
        near = [anchor + side * _SIZES[(120 if anchor else 0) :: 2] for anchor in set(anchors) for side in (1, -1)]
        grid = np.unique([value for part in near for value in part if np.isfinite(value)])
        places = np.flatnonzero(self.heights(grid) > -np.inf)
        if not len(places):
            raise InputError(f"the prior allows no value of {symbols(self._name)} that could have given these data")
        lower = self._edge(grid[places[0]], grid[places[0] - 1]) if places[0] else -np.inf
        upper = self._edge(grid[places[-1]], grid[places[-1] + 1]) if places[-1] < len(grid) - 1 else np.inf
        return lower, upper, grid[places]

    def _edge(self, inside: float, outside: float) -> float:
        if abs(inside) < 1e-11:
            return 0.0
        for _ in range(9):
            grid = np.linspace(inside, outside, 60)
            last = np.flatnonzero(self.heights(grid) > -np.inf)[-1]
            inside, outside = grid[last], grid[min(last + 1, 59)]
        return float(f"{inside:.12g}")

    def _peak(self, grid: Array, lower: float, upper: float) -> tuple[float, float]:
        """The highest point, and a distance within which the kernel falls to about half."""
        coarse = grid
        for _ in range(12):
            best = int(np.argmax(self.heights(grid)))
            mode = grid[best]
            grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 21)
        # Where the kernel has a pole, the bulk of its mass gives the scale.
        reach = np.concatenate([_SIZES, -_SIZES])
        points = mode + reach[(mode + reach >= coarse[0]) & (mode + reach <= coarse[-1]) & (mode + reach != mode)]
        weights = self.heights(points) + np.log(abs(points - mode))
        width = abs(points[np.argmax(weights)] - mode)
        for end in (lower, upper):
            if abs(mode - end) < 1e-9 * width:
                return float(end), float(width)
        return float(mode), float(width)

    def _converges(self, end: float, side: int, mode: float, width: float, order: int) -> bool:
        """Whether the mass in each decade falls on the way to an end."""
        if np.isinf(end):
            gaps = np.array([1e5, 1e7]) * min(max(width, abs(mode)), 1e6)
            points, power = side * gaps, order + 1
        else:
            gaps = np.array([1e-6, 1e-9]) * (abs(end) or min(max(abs(mode), width), 1))
            points, power = end - side * gaps, 1
        near, far = self.heights(points) + power * np.log(gaps)
        return bool(far == -np.inf or far < near - 0.02)
