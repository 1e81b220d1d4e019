"""Values at which to try things: points of the domain, covariates, and samples."""

from collections.abc import Sequence

import numpy as np

from symbolic.deriving.inputs.problem import Point, Problem
from symbolic.deriving.numerics.density import Array, Columns, allowed, evaluated, samples
from symbolic.terms import Term

CANDIDATES = 4000
SIZE = 9.0  # for the conditions that speak of N
_MODERATE = 3  # the largest predictor that is preferred


def candidates(
    problem: Problem, names: Sequence[str], fixed: Point, rng: np.random.Generator, more: Sequence[Term] = ()
) -> list[Point]:
    """Moderate values of the names that meet the conditions beside the fixed ones; none if too few were found."""
    predictor = problem.predictor
    shrunk = dict.fromkeys(predictor.coefficients, 1 / len(predictor.coefficients)) if predictor else {}
    for spread in (0.5, 1.5, 5.0):
        sizes = {name: np.exp(rng.normal(0.3, spread, CANDIDATES)) * shrunk.get(name, 1) for name in names}
        signed = {name: size * rng.choice((1, 1, -1), CANDIDATES) for name, size in sizes.items()}
        values = {name: _within_bounds(problem, name, value) for name, value in signed.items()}
        good = allowed((*problem.conditions, *more), {**fixed, **values})
        if predictor:
            moderate = good & (abs(evaluated(predictor.term, {**fixed, **values})) < _MODERATE)
            good = moderate if moderate.sum() >= 100 else good
        if good.sum() >= (3 if spread == 5 else 100):
            return [{**fixed, **{name: float(values[name][k]) for name in names}} for k in np.flatnonzero(good)[:200]]
    return []


def _within_bounds(problem: Problem, name: str, values: Array) -> Array:
    """Signs are mended one name at a time, since many names would rarely all have the right one."""
    values = _rounded(values, problem.is_whole(name))
    return np.where(allowed(problem.conditions, {name: values}), values, -values)


def _rounded(values: Array, is_whole: bool) -> Array:
    if is_whole:
        return np.round(3 * values)
    unit = 10.0 ** (np.floor(np.log10(abs(values))) - 2)
    return np.asarray((np.floor(values / unit / 2) * 2 + 1) * unit)  # an odd last digit: round points hide mistakes


def example(problem: Problem, place: int, size: int, more: Sequence[Term] = ()) -> tuple[Point, Columns] | None:
    """Parameters that meet more conditions at this sample size, and covariates for the sample."""
    rng, conditions = np.random.default_rng(place), (*problem.conditions, *more)
    point = {**problem.example(place), "N": float(size)}
    if not allowed(conditions, point):
        if not allowed(conditions, {"N": float(size)}):
            return None
        if not (found := candidates(problem, problem.names, {"N": float(size)}, rng, more)):
            return None
        point = found[0]
    fixed = {name: value for name, value in point.items() if name not in problem.covariates}
    if not problem.covariates:
        return fixed, {}
    rows = candidates(problem, problem.covariates, fixed, rng)[:size]
    design = {name: np.array([row[name] for row in rows]) for name in problem.covariates}
    if len(rows) < size:
        return None
    fixed |= {name: float(design[letter].mean()) for name, letter in problem.means.items()}
    return (fixed, design) if allowed(conditions, {**fixed, **design}).all() else None


def example_sample(problem: Problem, place: int, size: int) -> tuple[Point, Columns] | None:
    if not (found := example(problem, place, size)):
        return None
    (point, design), rng = found, np.random.default_rng([place, size])
    first, second = samples(problem, design, point, 2, rng).T
    if not problem.observed:
        return point, {**design, problem.letter: first}
    is_event = (np.arange(size) % 2 == 0) | (first <= second)
    return point, {**design, problem.letter: np.where(is_event, first, second), problem.observed: 1.0 * is_event}
