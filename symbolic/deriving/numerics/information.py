"""The information and the first-order bias, by quadrature of finite differences of the log density.

The bias comes from −½ K^{sr} K^{tu} E[l_r (l_t l_u + l_tu)]. That equals the formula of Cox and Snell, by Bartlett's
identities, and shares no term with it: it needs no third derivative. The information is E[l_r l_t].
"""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from symbolic.deriving.findings import Key, Measured
from symbolic.deriving.inputs.problem import Point, Problem, names_in
from symbolic.deriving.numerics.density import Array, Columns, Values, allowed, evaluated, log_density, rows_of
from symbolic.deriving.numerics.fitting import FIRST, SECOND
from symbolic.numeric import Rule, rule_of
from symbolic.terms import Term, free_names

Function = Callable[[Values], Array]
MOST_ROWS = 300  # each row with covariates needs a quadrature of its own
_OFFSETS = np.array([-2.0, -1.0, 1.0, 2.0])
_WIDTH = 2e-3  # of a standard error
_ROUNDING = 1e-9


def by_quadrature(problem: Problem, design: Columns, at: Point) -> dict[Key, Measured]:
    """Nothing where no rule integrates the density. Results that need N are left out without it."""
    rows = rows_of(problem, design, at) if problem.covariates else [at]
    points = [{name: row[name] for name in names_in(problem.law)} for row in rows]
    fine, coarse = ([rule for point in points if (rule := rule_of(problem.law, point, k))] for k in (2, 1))
    if not len(fine) == len(coarse) == len(rows):
        return {}
    with np.errstate(all="ignore"):
        try:
            widths = _widths(problem, rows[0], coarse[0])
            best = _results(problem, list(zip(rows, fine, strict=True)), widths)
            rough = _results(problem, list(zip(rows, coarse, strict=True)), 2 * widths)
        except np.linalg.LinAlgError:
            return {}
    measured = {key: _measured(value, abs(value - rough[key][0]), size) for key, (value, size) in best.items()}
    return {key: each for key, each in measured.items() if each}


def _measured(value: float, error: float, size: float) -> Measured | None:
    """None where it is too rough to report; 0 where it cannot be told from 0."""
    error += _ROUNDING * size
    if not error < 1e-5 * max(abs(value), 0.1 * size):
        return None
    return Measured(float(value if abs(value) > 3 * error else 0), float(error))


def _along(function: Function, names: tuple[str, ...], point: Point, direction: Array) -> tuple[Array, Array]:
    """The first and second derivatives along a direction."""
    offsets = np.append(_OFFSETS, 0)[:, None]
    moved = {name: point[name] + offsets * step for name, step in zip(names, direction, strict=True)}
    values = function({**point, **moved}) + 0 * offsets
    return FIRST @ (values[:-1] - values[-1]), SECOND @ (values[:-1] - values[-1])


def _widths(problem: Problem, point: Point, rule: Rule) -> Array:
    """Small against both the standard error and the distance to the edge of the domain."""
    widths, names = [], problem.estimated
    for name, unit in zip(names, np.eye(len(names)), strict=True):
        guess = 1e-6 * (abs(point[name]) or 1)
        score = _along(partial(log_density, problem, rule.nodes), names, point, guess * unit)[0] / guess
        spread = np.sqrt(rule.weights @ np.nan_to_num(score, posinf=0, neginf=0) ** 2)
        tries = _WIDTH / (spread or 1) * 0.5 ** np.arange(40)
        is_inside = [allowed(problem.conditions, {**point, name: point[name] + side * 400 * tries}) for side in (1, -1)]
        widths.append(tries[np.argmax(is_inside[0] & is_inside[1])])
    return np.array(widths)


def _derivatives(
    function: Function, names: tuple[str, ...], point: Point, widths: Array, *, mixed: bool = True
) -> tuple[Array, Array]:
    steps, count = np.diag(widths), len(widths)
    along = np.array([_along(function, names, point, step) for step in steps])
    second = np.zeros((count, count, along.shape[2]))
    for r in range(count if mixed else 0):
        second[r, r] = along[r, 1]
        for t in range(r):
            both = _along(function, names, point, steps[r] + steps[t])[1]
            second[r, t] = second[t, r] = (both - along[r, 1] - along[t, 1]) / 2
    return along[:, 0] / widths[:, None], second / np.outer(widths, widths)[:, :, None]


def _results(problem: Problem, rows: list[tuple[Point, Rule]], widths: Array) -> dict[Key, tuple[float, float]]:
    """Each result, with the size against which its error counts."""
    names, at, is_plain = problem.estimated, rows[0][0], problem.is_plain
    information = np.zeros((len(names),) * 2)
    for row, rule in rows:
        first, second = _derivatives(partial(log_density, problem, rule.nodes), names, row, widths, mixed=is_plain)
        information += np.einsum("rx,tx,x->rt", first, first, rule.weights)
    sizes = np.sqrt(np.outer(np.diag(information), np.diag(information)))
    pairs = product(enumerate(names), repeat=2)
    results: dict[Key, tuple[float, float]] = {
        ("fisher", row, column): (information[r, c], sizes[r, c]) for (r, row), (c, column) in pairs
    }
    if "N" not in at:
        return results
    inverse, count = np.linalg.inv(information), at["N"] if is_plain else 1
    skew = np.einsum("rx,tux,x->rtu", first, first[:, None] * first[None, :] + second, rule.weights)
    bias = -np.einsum("sr,tu,rtu->s", inverse, inverse, skew) / 2
    for name, term in problem.estimands.items():
        if free_names(term) <= at.keys():
            slope, curvature = _derivatives(partial(evaluated, term), names, at, widths, mixed=is_plain)
            bound = slope[:, 0] @ inverse @ slope[:, 0]
            results["cramer_rao", name] = bound / count, bound / count
            if is_plain:
                shift = slope[:, 0] @ bias + np.sum(curvature[:, :, 0] * inverse) / 2
                results["bias_first_order", name] = shift / count, max(np.sqrt(bound), abs(shift)) / count
    return results


def variance_of(term: Term, names: tuple[str, ...], at: Point, covariance: Array) -> float:
    """By the delta method."""
    widths = 1e-4 * np.sqrt(np.diag(covariance))
    slope = _derivatives(partial(evaluated, term), names, at, widths, mixed=False)[0][:, 0]
    return float(slope @ covariance @ slope)
