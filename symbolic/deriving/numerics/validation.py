"""Is this a family of densities, are its parameters told apart, and can the data have come from it?"""

from dataclasses import replace
from itertools import product

import numpy as np

from symbolic.deriving.formulas import text_of
from symbolic.deriving.inputs.data import Sample
from symbolic.deriving.inputs.names import in_words, names_in_words
from symbolic.deriving.inputs.problem import Point, Problem, names_in
from symbolic.deriving.numerics.density import (
    Array,
    Columns,
    allowed,
    ends,
    evaluated,
    log_density,
    log_likelihood,
    typical,
)
from symbolic.deriving.numerics.design import column_of, require_full_rank
from symbolic.deriving.numerics.examples import CANDIDATES, SIZE, candidates
from symbolic.errors import InputError
from symbolic.numeric import value_of
from symbolic.report.plain import symbols
from symbolic.terms import Context, Op, Term, Var, build, free_names

_EXAMPLES = 3
_TOLERANCE = 1e-5
_FAR = (0.013, 0.00013, 130.0)


def validated(problem: Problem, at: Point) -> Problem:
    """The problem with its examples. Raises InputError unless it is a density at each of them, and at `at`."""
    require_within(problem.conditions, at)
    rng = np.random.default_rng(0)
    points = candidates(problem, problem.names, {"N": SIZE}, rng) or candidates(problem, problem.names, {"N": 99}, rng)
    if not points:
        raise InputError("no values of the parameters were found that meet all the givens")
    extremes = [
        pick(points[:60], key=lambda point: point[name]) for name in problem.parameters[-5:] for pick in (min, max)
    ]
    for point in (*points[:_EXAMPLES], *extremes, *[at] * (names_in(problem.law) <= at.keys())):
        _require_a_density(problem, {name: point[name] for name in problem.names if name in names_in(problem.law)})
    for point in () if problem.is_normalised else _far_points(problem, points[0]):
        _require_mass_one(problem, point)
    points = points[:_EXAMPLES]
    drawn = [typical(problem, point, np.linspace(0.01, 0.99, 41)) for point in points]
    if not problem.covariates:
        _require_identifiable(problem, points, drawn)
    examples = (
        (*point.items(), (problem.letter, float(x[k]))) for point, x, k in zip(points, drawn, (6, 34, 22), strict=True)
    )
    return replace(problem, examples=tuple(examples))


def require_within(conditions: tuple[Term, ...], at: Point) -> None:
    for condition in conditions:
        if not allowed([condition], at):
            mentioned = {name: at[name] for name in sorted(free_names(condition))}
            raise InputError(f"{in_words(mentioned)} lies outside the domain: {text_of(condition)}")


def _far_points(problem: Problem, base: Point) -> list[Point]:
    """Each parameter in turn very small and very large: a truncation shows only where the law reaches it."""
    base = {name: base[name] for name in problem.names if name in names_in(problem.law)}
    moves = product((name for name in base if not problem.is_whole(name)), _FAR, (1, -1))
    return [point for name, size, sign in moves if allowed(problem.conditions, point := {**base, name: sign * size})]


def is_on_the_edge(problem: Problem, at: Point) -> bool:
    """Whether the least change of an estimated parameter can take it out of its domain."""
    nudges = np.array([-1e-12, 1e-12])
    moved = ({**at, name: at[name] + nudges * (abs(at[name]) or 1)} for name in problem.estimated if name in at)
    return not all(allowed(problem.conditions, each).all() for each in moved)


def _require_a_density(problem: Problem, point: Point) -> None:
    law = problem.law
    lower, upper = map(float, ends(problem, point))
    if not (lower < upper or (law.discrete and lower == upper)):
        raise _refusal(problem, point, "the support is empty")
    x = _spread_over(lower, upper, law.discrete)
    values = np.broadcast_to(evaluated(law.density, {**point, problem.letter: x}), x.shape)
    if (values < -1e-12).any():
        raise _refusal(
            problem, {**point, problem.letter: float(x[np.argmax(values < -1e-12)])}, "the density is negative"
        )
    if np.isnan(values).all():
        raise _refusal(problem, point, "the density has no real value")
    _require_mass_one(problem, point)


def _require_mass_one(problem: Problem, point: Point) -> None:
    law = problem.law
    add_up, verb = (build.total, "sums") if law.discrete else (build.integral, "integrates")
    mass = value_of(add_up(law.point, law.density, law.lower, law.upper), Context(), point)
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
    negative = [name for name in point if point[name] < 0 and name != problem.letter]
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
    values = np.broadcast_to(evaluated(build.apply(Op.LOG, problem.law.density), {**point, problem.letter: x}), x.shape)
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
        allowed(problem.conditions, mirrored)
        and np.allclose(log_density(problem, x, point), log_density(problem, x, mirrored))
    )


def require_usable(problem: Problem, sample: Sample, columns: Columns, at: Point) -> None:
    """The covariates must meet the givens, and tell the coefficients apart."""
    checks = [(each, f"the model needs {text_of(each)}") for each in problem.conditions]
    if problem.observed:
        is_binary = build.apply(Op.OR, *(build.equal(Var(problem.observed), each) for each in (build.ZERO, build.ONE)))
        checks.append((is_binary, "--observed must be 1 for an event or 0 for a censored time"))
    for condition, need in checks:
        if not (holds := allowed([condition], {**at, **columns})).all():
            place = int(np.argmin(holds))
            row = {name: float(columns[name][place]) for name in sorted(free_names(condition) & columns.keys())}
            raise InputError(f"{sample.place(place)}: {in_words(row)}, but {need}")
    if problem.observed and not columns[problem.observed].any():
        raise InputError("every time is censored, so the likelihood has no maximum; 1 marks an observed event")
    if problem.predictor:
        for term in (*problem.predictor.columns, problem.predictor.offset):
            if not (is_finite := np.isfinite(column_of(term, columns, at))).all():
                raise InputError(f"{sample.place(int(np.argmin(is_finite)))}: {text_of(term)} has no finite value")
        require_full_rank(problem.predictor, columns, at)
    _require_in_support(problem, sample, columns, at)


def _require_in_support(problem: Problem, sample: Sample, columns: Columns, at: Point) -> None:
    """Each observation must be possible for some value of the estimated parameters."""
    x, law = columns[problem.letter], problem.law
    outside = (x != np.round(x)) & law.discrete
    for end, side in ((law.lower, 1), (law.upper, -1)):
        if free_names(end).isdisjoint(problem.estimated):
            gaps = side * (x - evaluated(end, {**at, **columns}))
            outside |= gaps < 0
            # Whether an end is open is tried on an observation that lies on it.
            for place in np.flatnonzero(gaps == 0)[: 0 if law.discrete else 1]:
                outside[place] |= not _is_possible(problem, columns, [place], at)
    for place in (x.argmin(), x.argmax()) if problem.estimates_an_end else ():
        outside[place] |= not _is_possible(problem, columns, [place], at)
    if outside.any():
        place = int(outside.argmax())
        raise InputError(f"{sample.place(place)}: {x[place]:g} lies outside the support")
    if problem.estimates_an_end and not _is_possible(problem, columns, [x.argmin(), x.argmax()], at):
        first, last = sample.place(int(x.argmin())), sample.place(int(x.argmax()))
        raise InputError(
            f"no value of {names_in_words(list(problem.estimated))} puts both {x.min():g} ({first}) and {x.max():g} "
            f"({last}) in the support, so these data cannot come from this model"
        )


def _is_possible(problem: Problem, columns: Columns, places: list[np.intp], at: Point) -> bool:
    """Whether some parameters give each of these rows a density. They are sought where an end meets a value."""
    rows = {name: column[places] for name, column in columns.items()}
    values = tuple(rows[problem.letter])
    rng, guesses = np.random.default_rng(0), dict[str, float | Array](at)
    for name in problem.estimated:
        x = rng.choice([*values, np.mean(values), np.ptp(values), 1], CANDIDATES)
        signs, sizes = rng.choice((1, -1), CANDIDATES), np.exp(rng.normal(0, 2, CANDIDATES))
        guess = np.choose(rng.integers(4, size=CANDIDATES), (signs * sizes, x * signs * sizes, x + signs * sizes, x))
        guesses[name] = np.round(guess) if problem.is_whole(name) else guess
    if np.isfinite(log_likelihood(problem, rows, guesses)).any():
        return True
    return len(values) > 1 and (not problem.is_plain or _ends_can_hold(problem, values, guesses))


def _ends_can_hold(problem: Problem, values: tuple[float, ...], guesses: dict[str, float | Array]) -> bool:
    """The parameters that allow both values may be too few for a guess to hit."""
    from scipy.optimize import minimize

    def shortfall(at: dict[str, float | Array]) -> Array:
        lower, upper = ends(problem, at)
        return np.where(allowed(problem.conditions, at), np.fmax(lower - min(values), max(values) - upper), np.inf)

    best = np.argmin(shortfall(guesses))
    found = minimize(
        lambda point: float(shortfall(guesses | dict(zip(problem.estimated, point, strict=True)))),
        [np.asarray(guesses[name])[best] for name in problem.estimated],
        method="Nelder-Mead",
        options={"xatol": 1e-13, "fatol": 1e-13, "maxfev": 400},
    )
    return bool(found.fun <= 1e-9 * max(map(abs, values)))
