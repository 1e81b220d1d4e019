"""Repeated experiments: the estimates from many simulated samples, and their moments with error bars."""

from functools import lru_cache

import numpy as np

from symbolic.deriving.findings import Measured, Point, Recipe
from symbolic.deriving.numerics.density import Array, evaluated, log_density, samples
from symbolic.deriving.numerics.estimates import by_formula, estimate
from symbolic.deriving.problem import Problem
from symbolic.terms import Term

_DRAWS_AT_ONCE = 500_000


@lru_cache(maxsize=4)
def _closed_form_estimates(
    problem: Problem, recipe: Recipe, at: tuple[tuple[str, float], ...], count: int
) -> dict[str, Array]:
    point, rng = dict(at), np.random.default_rng(count)
    known, size = {name: point[name] for name in problem.known}, int(point["N"])
    rows = max(_DRAWS_AT_ONCE // size, 1)
    shapes = ((min(rows, count - done), size) for done in range(0, count, rows))
    parts = [by_formula(recipe, samples(problem, point, shape, rng), known) for shape in shapes]
    return {name: np.concatenate([part[name][:, 0] for part in parts]) for name in parts[0]}


def measure(
    problem: Problem, recipe: Recipe, kind: str, name: str, corrected: Term | None, at: Point, count: int
) -> Measured:
    """The bias, variance or mean squared error in `count` experiments; for a corrected estimator, its bias."""
    estimates = _closed_form_estimates(problem, recipe, tuple(at.items()), count)
    errors = (estimates[name] if corrected is None else evaluated(corrected, {**at, **estimates})) - at[name]
    terms = {"variance": (errors - errors.mean()) ** 2, "mse": errors**2}.get(kind, errors)
    # A discrete law may put all the error on samples too rare to have been drawn.
    unseen = 2 / count if problem.law.discrete else 0
    return Measured(float(terms.mean()), float(terms.std() / np.sqrt(count)) + unseen)


def is_unbounded(problem: Problem, recipe: Recipe, name: str, value: float, at: Point) -> bool:
    """Whether a sample of nothing but `value` is possible, and has no finite estimate."""
    sample, known = np.full(5, value), {each: at[each] for each in problem.known}
    possible = np.isfinite(log_density(problem, sample, at)).all()
    return bool(possible and not np.isfinite(by_formula(recipe, sample[None, :], known)[name]).any())


def repeated(
    problem: Problem, recipe: Recipe, at: Point, count: int, seed: int
) -> tuple[dict[str, list[float]], Point]:
    """The estimates from each experiment (NaN where there is none), and from all the observations together."""
    x = samples(problem, at, (count, int(at["N"])), np.random.default_rng([seed, int(at["N"])]))
    known = {name: at[name] for name in problem.known}
    if len(recipe.estimators) == len(problem.estimated):
        each = {name: column[:, 0].tolist() for name, column in by_formula(recipe, x, known).items()}
    else:
        fits = [estimate(problem, recipe, sample, known, at) for sample in x]
        each = {name: [fit.get(name, np.nan) for fit in fits] for name in problem.estimated}
    return each, estimate(problem, recipe, x.ravel(), known, at)


def applied(term: Term, at: Point, estimates: dict[str, list[float]]) -> list[float]:
    """A corrected estimator, from the MLEs of each experiment."""
    return list(map(float, evaluated(term, {**at, **{name: np.array(each) for name, each in estimates.items()}})))
