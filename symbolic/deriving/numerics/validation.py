"""Is this a family of densities, are its parameters told apart, and is it regular?"""

from dataclasses import replace
from itertools import product

import numpy as np

from symbolic.deriving.data import Sample
from symbolic.deriving.findings import Point
from symbolic.deriving.numerics.density import Array, allowed, ends, evaluated, log_density, log_likelihood, typical
from symbolic.deriving.problem import Problem, condition_in_words, in_words, names_in_words
from symbolic.errors import InputError
from symbolic.numeric import value_of
from symbolic.report.plain import symbols
from symbolic.terms import Context, Op, Var, build, free_names

_EXAMPLES = 3
_CANDIDATES = 4000
_TOLERANCE = 1e-5
_FAR = (0.013, 0.00013, 130.0)


def validated(problem: Problem, at: Point) -> Problem:
    """The problem with its examples. Raises InputError unless it is a density at each of them, and at `at`."""
    rng = np.random.default_rng(0)
    for condition in problem.conditions:
        if free_names(condition) <= at.keys() and evaluated(condition, at) != 1:
            mentioned = {name: at[name] for name in sorted(free_names(condition))}
            raise InputError(f"{in_words(mentioned)} lies outside the domain: {condition_in_words(condition)}")
    points = _points(problem, rng)
    for point in points + ([{name: at[name] for name in problem.parameters}] if is_complete(problem, at) else []):
        _require_a_density(problem, point)
    for point in _far_points(problem, rng):
        _require_mass_one(problem, point)
    drawn = [typical(problem, point, np.linspace(0.01, 0.99, 41)) for point in points[:_EXAMPLES]]
    _require_identifiable(problem, points[:_EXAMPLES], drawn)
    examples = (
        (*point.items(), ("x", float(xs[place]))) for point, xs, place in zip(points, drawn, (6, 34, 22), strict=False)
    )
    return replace(problem, examples=tuple(examples))


def is_complete(problem: Problem, at: Point) -> bool:
    return set(problem.parameters) <= at.keys()


def _points(problem: Problem, rng: np.random.Generator) -> list[Point]:
    """Moderate points of the domain, then the ones with the most negative and the largest values."""
    for spread in (0.5, 1.5, 5.0):
        sizes = {name: np.exp(rng.normal(0.3, spread, _CANDIDATES)) for name in problem.parameters}
        signed = {name: size * rng.choice((1, 1, -1), _CANDIDATES) for name, size in sizes.items()}
        values = {name: _rounded(value, problem.is_whole(name)) for name, value in signed.items()}
        good = np.flatnonzero(allowed(problem, values))[:60]
        if len(good) >= 30 or (len(good) >= _EXAMPLES and spread == 5):
            table = np.array([values[name][good] for name in problem.parameters])
            chosen = dict.fromkeys((*range(_EXAMPLES), *table.argmin(axis=1), *table.argmax(axis=1)))
            return [dict(zip(problem.parameters, map(float, table[:, k]), strict=True)) for k in chosen]
    raise InputError("no values of the parameters were found that meet all the givens")


def _far_points(problem: Problem, rng: np.random.Generator) -> list[Point]:
    """Each parameter in turn very small and very large: a truncation shows only where the law reaches it."""
    base, points = _points(problem, rng)[0], []
    for name, size, sign in product(problem.parameters, _FAR, (1, -1)):
        point = {**base, name: sign * size}
        points += [point] * bool(allowed(problem, point) and not problem.is_whole(name))
    return points


def is_on_the_edge(problem: Problem, at: Point) -> bool:
    """Whether the least change of an estimated parameter can take it out of its domain."""
    for name in at.keys() & set(problem.estimated):
        moved = {**at, name: at[name] + np.array([-1e-12, 1e-12]) * (abs(at[name]) or 1)}
        own = (each for each in problem.conditions if name in free_names(each) and free_names(each) <= at.keys())
        if any((evaluated(condition, moved) != 1).any() for condition in own):
            return True
    return False


def _rounded(values: Array, is_whole: bool) -> Array:
    if is_whole:
        return np.round(3 * values)
    unit = 10.0 ** (np.floor(np.log10(abs(values))) - 2)
    return np.asarray((np.floor(values / unit / 2) * 2 + 1) * unit)  # an odd last digit: round points hide mistakes


def _require_a_density(problem: Problem, point: Point) -> None:
    law = problem.law
    lower, upper = map(float, ends(problem, point))
    if not (lower < upper or (law.discrete and lower == upper)):
        raise _refusal(problem, point, "the support is empty")
    x = _spread_over(lower, upper, law.discrete)
    values = np.broadcast_to(evaluated(law.density, {**point, "x": x}), x.shape)
    if (values < -1e-12).any():
        raise _refusal(problem, {**point, "x": float(x[np.argmax(values < -1e-12)])}, "the density is negative")
    if np.isnan(values).all():
        raise _refusal(problem, point, "the density has no real value")
    _require_mass_one(problem, point)


def _require_mass_one(problem: Problem, point: Point) -> None:
    law = problem.law
    add_up, verb = (build.total, "sums") if law.discrete else (build.integral, "integrates")
    mass = value_of(add_up(Var("x"), law.density, law.lower, law.upper), Context(), point)
    if mass is not None and not abs(mass - 1) <= _TOLERANCE:
        raise _refusal(problem, point, f"the density {verb} to {f'{mass:.6g}'.replace('inf', '∞')}, not 1")


def _spread_over(lower: float, upper: float, discrete: bool) -> Array:
    """Points of the support, the plainest first."""
    steps = np.arange(60.0) if discrete else np.concatenate([np.arange(1, 40) / 4, np.geomspace(1e-3, 1e3, 60)])
    if np.isfinite(lower) and np.isfinite(upper) and not discrete:
        return np.asarray(lower + (upper - lower) * np.concatenate([[0.5], np.arange(1, 200) / 200]))
    origin = lower if np.isfinite(lower) else upper if np.isfinite(upper) else 0.0
    x = np.concatenate([origin + steps, origin - steps])
    return np.extract((x >= lower) & (x <= upper), x)


def _refusal(problem: Problem, point: Point, fault: str) -> InputError:
    negative = [name for name in problem.parameters if point[name] < 0]
    free = [name for name in negative if not any(name in free_names(condition) for condition in problem.conditions)]
    hint = f". If a parameter cannot take that value, give its domain, as in --given '{free[0]} > 0'" if free else ""
    return InputError(f"{fault} at {in_words(point)}{hint}")


def _require_identifiable(problem: Problem, points: list[Point], drawn: list[Array]) -> None:
    names = [name for name in problem.estimated if not problem.is_whole(name)]
    flat = [_flat_direction(problem, names, point, x) for point, x in zip(points, drawn, strict=True)] if names else []
    if flat and all(flat):
        if len(flat[0]) == 1:
            raise InputError(f"the density does not change with {symbols(flat[0][0])}, so it cannot be estimated")
        raise InputError(
            f"{names_in_words(flat[0])} cannot be told apart: they can change together and leave the density as it "
            "is. Estimate fewer of them, or write the density in the combination that matters"
        )
    for name in names:
        if all(_is_even_in(problem, name, point, x) for point, x in zip(points, drawn, strict=True)):
            raise InputError(
                f"{symbols(name)} and −{symbols(name)} cannot be told apart: they give the same density. "
                f"Give its domain, as in --given '{name} > 0'"
            )


def _fingerprint(problem: Problem, x: Array, point: Point) -> Array:
    values = np.broadcast_to(evaluated(build.apply(Op.LOG, problem.law.density), {**point, "x": x}), x.shape)
    both = np.append(values, ends(problem, point))
    return np.where(np.isfinite(both), both, 0)


def _flat_direction(problem: Problem, names: list[str], point: Point, x: Array) -> list[str]:
    """The parameters that take part in a change to which the density is blind."""
    moved = ([{**point, name: point[name] * (1 + step)} for step in (1e-5, -1e-5)] for name in names)
    slopes = np.array([_fingerprint(problem, x, up) - _fingerprint(problem, x, down) for up, down in moved]) / 2e-5
    _, sizes, directions = np.linalg.svd(slopes.T, full_matrices=False)
    return [name for name, part in zip(names, directions[-1], strict=True) if abs(part) > 1e-4 and sizes[-1] < 1e-7]


def _is_even_in(problem: Problem, name: str, point: Point, x: Array) -> bool:
    mirrored = {**point, name: -point[name]}
    return bool(
        allowed(problem, mirrored) and np.allclose(log_density(problem, x, point), log_density(problem, x, mirrored))
    )


def require_in_support(problem: Problem, sample: Sample, at: Point) -> None:
    """Each observation must be possible for some value of the estimated parameters."""
    x, law = np.array(sample.columns["x"]), problem.law
    outside = (x != np.round(x)) & law.discrete
    for end, side in ((law.lower, 1), (law.upper, -1)):
        if free_names(end).isdisjoint(problem.estimated):
            outside |= side * (x - evaluated(end, at)) < 0
    # An open end, and one that moves with a parameter, are tried on the extreme observations.
    for value in (x.min(), x.max()):
        if problem.estimates_an_end or value in ends(problem, at):
            outside |= (x == value) & (not _is_possible(problem, (value,), at))
    if outside.any():
        place = int(outside.argmax())
        raise InputError(f"{sample.place(place)}: {x[place]:g} lies outside the support")
    if problem.estimates_an_end and not _is_possible(problem, (x.min(), x.max()), at):
        first, last = sample.place(int(x.argmin())), sample.place(int(x.argmax()))
        raise InputError(
            f"no value of {names_in_words(list(problem.estimated))} puts both {x.min():g} ({first}) and {x.max():g} "
            f"({last}) in the support, so these data cannot come from this model"
        )


def _is_possible(problem: Problem, values: tuple[float, ...], at: Point) -> bool:
    """Whether some parameters give each of the values a density. They are sought where an end meets a value."""
    rng, guesses = np.random.default_rng(0), dict[str, float | Array](at)
    for name in problem.estimated:
        x = rng.choice([*values, np.mean(values), np.ptp(values), 1], _CANDIDATES)
        signs, sizes = rng.choice((1, -1), _CANDIDATES), np.exp(rng.normal(0, 2, _CANDIDATES))
        guess = np.choose(rng.integers(4, size=_CANDIDATES), (signs * sizes, x * signs * sizes, x + signs * sizes, x))
        guesses[name] = np.round(guess) if problem.is_whole(name) else guess
    if np.isfinite(log_likelihood(problem, np.array(values), guesses)).any():
        return True
    return len(values) > 1 and _ends_can_hold(problem, values, guesses)


def _ends_can_hold(problem: Problem, values: tuple[float, ...], guesses: dict[str, float | Array]) -> bool:
    """The parameters that allow both values may be too few for a guess to hit."""
    from scipy.optimize import minimize

    def shortfall(at: dict[str, float | Array]) -> Array:
        lower, upper = ends(problem, at)
        return np.where(allowed(problem, at), np.fmax(lower - min(values), max(values) - upper), np.inf)

    best = np.argmin(shortfall(guesses))
    found = minimize(
        lambda point: float(shortfall(guesses | dict(zip(problem.estimated, point, strict=True)))),
        [np.asarray(guesses[name])[best] for name in problem.estimated],
        method="Nelder-Mead",
        options={"xatol": 1e-13, "fatol": 1e-13, "maxfev": 400},
    )
    return bool(found.fun <= 1e-9 * max(map(abs, values)))
