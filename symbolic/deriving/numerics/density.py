"""A density in numbers: its logarithm, its domain, and a rule that integrates against it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbolic.deriving.findings import Point
from symbolic.deriving.problem import Problem
from symbolic.errors import InputError
from symbolic.numeric import draw, values_of
from symbolic.terms import Op, Term, build, free_names

Array = NDArray[Any]
Values = Mapping[str, float | Array]
_STEP = 1 / 64
_REACH = 4.5
_MOST_ATOMS = 20_000
_FARTHEST_ATOM = 1e12  # beyond it, ratios of gamma functions are lost to rounding


def evaluated(term: Term, at: Values) -> Array:
    return values_of(term, {name: at[name] for name in free_names(term)})


def number(term: Term, at: Point) -> float | None:
    value = float(evaluated(term, at)) if free_names(term) <= at.keys() else np.nan
    return value if np.isfinite(value) else None


def allowed(problem: Problem, at: Values) -> Array:
    """Where the parameters lie in their domain."""
    shape = np.broadcast_shapes(*map(np.shape, at.values()))
    holds = np.ones(shape, dtype=bool)
    for condition in problem.conditions:
        holds &= evaluated(condition, at) == 1
    return holds


def ends(problem: Problem, at: Values) -> tuple[Array, Array]:
    return evaluated(problem.law.lower, at), evaluated(problem.law.upper, at)


def log_density(problem: Problem, x: Array, at: Values) -> Array:
    """−∞ outside the support, which includes its ends, give or take rounding."""
    lower, upper = ends(problem, at)
    slack = 1e-13 * abs(x)
    values = evaluated(build.apply(Op.LOG, problem.law.density), {**at, "x": x})
    return np.where((x >= lower - slack) & (x <= upper + slack) & ~np.isnan(values), values, -np.inf)


def log_likelihood(problem: Problem, sample: Array, at: Values) -> Array:
    """At each of a row of parameter values; −∞ outside their domain."""
    total = log_density(problem, sample[:, None], at).sum(axis=0)
    return np.where(allowed(problem, at) & ~np.isnan(total), total, -np.inf)


def samples(problem: Problem, at: Point, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    parameters = {name: at[name] for name in problem.parameters}
    return draw(problem.law, parameters, shape, rng)


def typical(problem: Problem, at: Point, levels: Array) -> Array:
    """Rough quantiles; for a law too heavy in the tail to draw from, points near the start of its support."""
    try:
        return np.quantile(samples(problem, at, (2001,), np.random.default_rng(0)), levels, method="nearest")
    except InputError:
        lower, upper = np.clip(ends(problem, at), -1e300, 1e300)
        start = lower if lower > -1e300 else min(upper, 20) - 40
        values: Array = start + min(upper - start, 40) * levels
        return np.round(values) if problem.law.discrete else values


@dataclass(frozen=True, slots=True)
class Rule:
    """E[g(x)] is `weights @ g(nodes)`. `coarse` has half the nodes, and the difference estimates the error."""

    nodes: Array
    weights: Array
    coarse: Array


def rule(problem: Problem, at: Point) -> Rule | None:
    """Double-exponential rules on the two sides of the median; for a discrete law, its atoms."""
    lower, upper = map(float, ends(problem, at))
    low, middle, high = typical(problem, at, np.array([0.001, 0.5, 0.999]))
    if problem.law.discrete:
        nodes, widths, coarse = _atoms(lower, upper, low, high)
    else:
        cuts = sorted({lower, upper, middle, *_kinks(problem, at, lower, upper)})
        scale = min(middle - low, high - middle) / 4 + (high - low) * 1e-9
        pieces = [_piece(a, b, scale) for a, b in pairwise(cuts)]
        nodes, widths, coarse = (np.concatenate(parts) for parts in zip(*pieces, strict=True))
    weights = widths * np.exp(log_density(problem, nodes, at))
    kept = np.isfinite(weights) & (weights > 1e-24)
    if not abs(weights[kept].sum() - 1) < 1e-7:
        return None
    return Rule(nodes[kept], weights[kept], (weights * coarse)[kept])


def _atoms(lower: float, upper: float, low: float, high: float) -> tuple[Array, Array, Array]:
    """The atoms near the bulk, and then the integral of a slow tail in place of its sum."""
    reach = min(12 * (high - low) + 2000, _MOST_ATOMS)
    atoms = np.arange(max(lower, np.floor(low - reach)), min(upper, low + 2 * reach) + 1)
    if np.isfinite(upper):
        return atoms, np.ones_like(atoms), np.ones_like(atoms)
    nodes, widths, coarse = _piece(atoms[-1] + 0.5, upper, reach)
    ones = np.ones_like(atoms)
    return np.append(atoms, nodes), np.append(ones, widths * (nodes < _FARTHEST_ATOM)), np.append(ones, coarse)


def _kinks(problem: Problem, at: Point, lower: float, upper: float) -> list[float]:
    """A density that is written with |x − μ| or with cases most often turns at a parameter's value, or at 0."""
    return [value for value in (0.0, *(at[name] for name in problem.known)) if lower < value < upper and problem.kinks]


def _piece(lower: float, upper: float, scale: float) -> tuple[Array, Array, Array]:
    count = np.arange(-int(_REACH / _STEP), int(_REACH / _STEP) + 1)
    grown = np.exp(np.pi / 2 * np.sinh(count * _STEP))
    pace = _STEP * np.pi / 2 * np.cosh(count * _STEP)
    if np.isinf(lower) or np.isinf(upper):
        nodes, widths = (lower + scale * grown if np.isinf(upper) else upper - scale * grown), scale * grown * pace
    else:
        share = grown**2 / (1 + grown**2)
        nodes = np.where(count < 0, lower + (upper - lower) * share, upper - (upper - lower) / (1 + grown**2))
        widths = (upper - lower) * 2 * pace * share / (1 + grown**2)
    return nodes, widths * ((nodes > lower) & (nodes < upper)), 2.0 * (count % 2 == 0)
