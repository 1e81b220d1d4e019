"""The information and the first-order bias, by quadrature of finite differences of the log density.

The bias comes from −½ K^{sr} K^{tu} E[l_r (l_t l_u + l_tu)]. That equals the formula of Cox and Snell, by Bartlett's
identities, and shares no term with it: it needs no third derivative. The information is E[l_r l_t].
"""

from itertools import product

import numpy as np

from symbolic.deriving.findings import Key, Measured, Point
from symbolic.deriving.numerics.density import Array, Rule, allowed, log_density, rule
from symbolic.deriving.problem import Problem

_OFFSETS = np.array([-2.0, -1.0, 1.0, 2.0])
_FIRST = np.array([1.0, -8.0, 8.0, -1.0]) / 12
_SECOND = np.array([-1.0, 16.0, 16.0, -1.0]) / 12
_WIDTH = 2e-3  # of a standard error
_ROUNDING = 1e-9


def by_quadrature(problem: Problem, at: Point) -> dict[Key, Measured]:
    """Nothing where no rule integrates the density. Results that need N are left out without it."""
    point = {name: at[name] for name in problem.parameters}
    found = rule(problem, point)
    if found is None:
        return {}
    try:
        widths = _widths(problem, point, found)
        fine, rough = (_derivatives(problem, point, found.nodes, widths * scale) for scale in (1, 2))
        best, coarse, wide = (
            _results(*fine, found.weights),
            _results(*fine, found.coarse),
            _results(*rough, found.weights),
        )
    except np.linalg.LinAlgError:
        return {}
    errors = [abs(a - b) + abs(a - c) for a, b, c in zip(best, coarse, wide, strict=True)]
    (information, inverse, bias), names = best, problem.estimated
    results: dict[Key, Measured | None] = {}
    for (r, row), (c, column) in product(enumerate(names), repeat=2):
        size = np.sqrt(information[r, r] * information[c, c])
        results["fisher", row, column] = _measured(information[r, c], errors[0][r, c], size, 1)
    for r, name in enumerate(names if "N" in at else ()):
        results["cramer_rao", name] = _measured(inverse[r, r], errors[1][r, r], inverse[r, r], at["N"])
        results["bias_first_order", name] = _measured(bias[r], errors[2][r], np.sqrt(inverse[r, r]), at["N"])
    return {key: each for key, each in results.items() if each is not None}


def _measured(value: float, error: float, size: float, divisor: float) -> Measured | None:
    """None where it is too rough to report; 0 where it cannot be told from 0."""
    error += _ROUNDING * size
    if not error < 1e-5 * max(abs(value), 0.1 * size):
        return None
    return Measured(float(value if abs(value) > 3 * error else 0) / divisor, float(error) / divisor)


def _along(problem: Problem, point: Point, x: Array, direction: Array) -> tuple[Array, Array]:
    """The first and second derivatives of the log density along a direction, at each x."""
    moved = {
        name: point[name] + _OFFSETS[:, None] * step for name, step in zip(problem.estimated, direction, strict=True)
    }
    changes = log_density(problem, x, {**point, **moved}) - log_density(problem, x, point)
    return _FIRST @ changes, _SECOND @ changes


def _widths(problem: Problem, point: Point, found: Rule) -> Array:
    """Small against both the standard error and the distance to the edge of the domain."""
    widths = []
    for name, unit in zip(problem.estimated, np.eye(len(problem.estimated)), strict=True):
        guess = 1e-6 * (abs(point[name]) or 1)
        score = np.nan_to_num(_along(problem, point, found.nodes, guess * unit)[0] / guess, posinf=0, neginf=0)
        tries = _WIDTH / np.sqrt(found.weights @ score**2) * 0.5 ** np.arange(40)
        is_inside = [allowed(problem, {**point, name: point[name] + side * 400 * tries}) for side in (1, -1)]
        widths.append(tries[np.argmax(is_inside[0] & is_inside[1])])
    return np.array(widths)


def _derivatives(problem: Problem, point: Point, x: Array, widths: Array) -> tuple[Array, Array]:
    steps, count = np.diag(widths), len(widths)
    first, second = np.empty((count, len(x))), np.empty((count, count, len(x)))
    for r in range(count):
        first[r], second[r, r] = _along(problem, point, x, steps[r])
        for t in range(r):
            second[r, t] = second[t, r] = (
                _along(problem, point, x, steps[r] + steps[t])[1] - second[r, r] - second[t, t]
            ) / 2
    return first / widths[:, None], second / np.outer(widths, widths)[:, :, None]


def _results(first: Array, second: Array, weights: Array) -> tuple[Array, Array, Array]:
    information = np.einsum("rx,tx,x->rt", first, first, weights)
    inverse = np.linalg.inv(information)
    skew = np.einsum("rx,tux,x->rtu", first, first[:, None] * first[None, :] + second, weights)
    return information, inverse, -np.einsum("sr,tu,rtu->s", inverse, inverse, skew) / 2
