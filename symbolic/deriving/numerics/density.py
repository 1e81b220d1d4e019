"""A density in numbers: its logarithm, its domain, and draws from it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbolic.deriving.inputs.problem import Point, Problem, names_in
from symbolic.errors import InputError
from symbolic.numeric import draw, values_of
from symbolic.terms import Op, Term, build, free_names

Array = NDArray[Any]
Values = Mapping[str, float | Array]
Columns = Mapping[str, Array]  # by letter; the first axis counts the rows
_AT_ONCE = 200_000


def evaluated(term: Term, at: Values) -> Array:
    return values_of(term, {name: at[name] for name in free_names(term)})


def number(term: Term, at: Point) -> float | None:
    value = float(evaluated(term, at)) if free_names(term) <= at.keys() else np.nan
    return value if np.isfinite(value) else None


def allowed(conditions: Iterable[Term], at: Values) -> Array:
    """Where the conditions hold, of those that speak only of these names."""
    holds = np.ones(np.broadcast_shapes(*map(np.shape, at.values())), dtype=bool)
    for condition in conditions:
        if free_names(condition) <= at.keys():
            holds &= evaluated(condition, at) == 1
    return holds


def ends(problem: Problem, at: Values) -> tuple[Array, Array]:
    return evaluated(problem.law.lower, at), evaluated(problem.law.upper, at)


def log_density(problem: Problem, x: Array, at: Values) -> Array:
    """−∞ outside the support, which includes its ends, give or take rounding."""
    lower, upper = ends(problem, at)
    slack = 1e-13 * abs(x)
    values = evaluated(build.apply(Op.LOG, problem.law.density), {**at, problem.letter: x})
    return np.where((x >= lower - slack) & (x <= upper + slack) & ~np.isnan(values), values, -np.inf)


def log_terms(problem: Problem, at: Values) -> Array:
    """What each row adds to the log-likelihood; −∞ outside the domain. `at` has the columns too."""
    terms = log_density(problem, np.asarray(at[problem.letter]), at)
    if problem.observed and problem.survival:
        terms = np.where(at[problem.observed] == 1, terms, evaluated(build.apply(Op.LOG, problem.survival), at))
    return np.where(allowed(problem.conditions, at) & ~np.isnan(terms), terms, -np.inf)


def log_likelihood(problem: Problem, columns: Columns, at: Values) -> Array:
    """At each of a row of parameter values."""
    step = max(_AT_ONCE // max(map(np.size, at.values()), default=1), 1)
    starts = range(0, len(columns[problem.letter]), step)
    parts = ({letter: columns[letter][k : k + step, None] for letter in problem.columns} for k in starts)
    with np.errstate(invalid="ignore"):
        total = sum(log_terms(problem, {**at, **rows}).sum(axis=0) for rows in parts)
    return np.where(np.isnan(total), -np.inf, total)


def draws(problem: Problem, at: Point, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    return draw(problem.law, {name: at[name] for name in names_in(problem.law)}, shape, rng)


def rows_of(problem: Problem, design: Columns, at: Point) -> list[Point]:
    """The values that each row's law is at."""
    return [{**at, **{name: float(design[name][k]) for name in problem.covariates}} for k in range(int(at["N"]))]


def samples(problem: Problem, design: Columns, at: Point, count: int, rng: np.random.Generator) -> Array:
    """The observations of `count` experiments, one to a column."""
    if not problem.covariates:
        return draws(problem, at, (count, int(at["N"])), rng).T
    return np.array([draws(problem, row, (count,), rng) for row in rows_of(problem, design, at)])


def typical(problem: Problem, at: Point, levels: Array) -> Array:
    """Rough quantiles; for a law too heavy in the tail to draw from, points near the start of its support."""
    try:
        return np.quantile(draws(problem, at, (2001,), np.random.default_rng(0)), levels, method="nearest")
    except InputError:
        lower, upper = np.clip(ends(problem, at), -1e300, 1e300)
        start = lower if lower > -1e300 else min(upper, 20) - 40
        values: Array = start + min(upper - start, 40) * levels
        return np.round(values) if problem.law.discrete else values
