"""Derivatives by extrapolated differences, and limits by walking towards the point."""

import math
from fractions import Fraction
from functools import cache, reduce

import numpy as np

from symbolic.numeric.arithmetic.balls import Array, Ball, anywhere, everywhere, finite, missing, select, where
from symbolic.numeric.arithmetic.floats import Floats, log_size
from symbolic.numeric.arithmetic.precise import Precise
from symbolic.numeric.graph.frames import Frame
from symbolic.numeric.graph.nodes import JUMPS, KINKS, OVER_INTEGERS, QUADRATURE, SAMPLE_SIZES, Node, mask, walk
from symbolic.terms import Binder, Op

INEXACT = QUADRATURE | mask(Op.INFINITY)  # such a body may have only a float's accuracy, in any arithmetic
UNROUND = math.e / 3  # at round distances from a point, sin(π/x) would always be 0
HALVINGS = np.array([3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 30, 34, 40, 50, 70, 100, 160, 260, 420, 700])


@cache
def _towards_zero(abscissae: tuple[int, ...]) -> tuple[Fraction, ...]:
    """The weights that carry a polynomial through these abscissae to zero."""
    return tuple(math.prod((Fraction(x, x - at) for x in abscissae if x != at), start=Fraction(1)) for at in abscissae)


def _extrapolate(frame: Frame, values: Ball, abscissae: tuple[int, ...]) -> Ball:
    """The value at zero. Its error is taken to be the change that the last abscissa makes."""
    a = frame.arithmetic
    estimates = []
    for used in (abscissae, abscissae[:-1]):
        weights = frame.column([a.number(weight).mid for weight in _towards_zero(used)])
        estimates.append(a.total(a.multiply(values[: len(used)], Ball(weights, abs(weights) * a.eps))))
    return _widened(frame, estimates[0], a.subtract(*estimates))


def _widened(frame: Frame, ball: Ball, error: Ball) -> Ball:
    return frame.arithmetic.add(ball, Ball(error.mid * 0, 2 * abs(error.mid), error.shift))


def derivative(node: Node, frame: Frame) -> Ball:
    a, body = frame.arithmetic, node.args[0]
    point = frame.plain(node.args[1])
    size = abs(a.lower(point).mid)
    size = np.minimum(size, 1 + size / 4)
    is_fine = not isinstance(a, Floats) and not body.heads & INEXACT
    is_high = len(frame.shape) + sum(part.head is Binder.DERIVATIVE for part in walk(body)) >= 2  # rounding grows fast
    step = np.exp2(np.floor(np.log2(where(size > 0, size, 0.5))) - (30 if is_fine else 6 if is_high else 7))
    step = step * (0.75 if frame.run.second_rule else 1)
    frame.run.approximate |= not is_fine
    if frame.run.second_rule and (is_fine or not frame.shape):
        step = _short_of_poles(node, frame, point, step, 2.0 ** (-20 if is_fine else -5))
    best = _difference(node, frame, point, step, 3 if is_fine else 4)
    if frame.shape or is_fine:
        return best
    # The step was a guess at the body's scale: near a pole it is too long, near zero too short.
    for factor in (2.0**-5, 2.0**4, 2.0**-12):
        if best.rad <= 1e-8 * abs(best.mid) or abs(best.mid) <= best.rad < 1e-10:
            break
        other = _difference(node, frame, point, step * factor, 4)
        if missing(best.mid) or a.plain(other).rad < a.plain(best).rad:
            best = other
    return best


def _short_of_poles(node: Node, frame: Frame, point: Ball, step: Array, shortening: float) -> Array:
    """A central difference that steps over a pole can look accurate, since what is symmetric in the pole cancels."""
    for _ in range(3):
        if not anywhere(rough := _is_rough(node, frame, point, step)):
            return step
        step = where(rough, step * shortening, step)
    frame.run.shaky = True
    return step


def _is_rough(node: Node, frame: Frame, point: Ball, step: Array) -> Array:
    """Where the body is smooth, its second difference over twice the step is four times as large."""
    a = frame.arithmetic
    offsets = a.exactly(frame.column([0.0, 1.0, -1.0, 2.0, -2.0]) * step)
    values = frame.over(node.name, a.add(point, offsets), node.args[0], frame.batch(node))
    rises = a.plain(a.subtract(values[1:], values[:1]))
    ahead, behind, far_ahead, far_behind = rises.mid
    excess = abs(far_ahead + far_behind - 4 * (ahead + behind)) - 4 * rises.rad.sum(0)
    return excess > 0.01 * (abs(far_ahead) + abs(far_behind) + step)


def _difference(node: Node, frame: Frame, point: Ball, step: Array, reach: int) -> Ball:
    a, body = frame.arithmetic, node.args[0]
    frame.run.budget.spend(40)
    multiples = np.arange(1.0, reach + 1)
    has_kinks = bool(body.heads & KINKS)
    offsets = a.exactly(frame.column([*multiples, *-multiples, *[0.0] * has_kinks]) * step)
    values = frame.over(node.name, a.add(point, offsets), body, frame.batch(node))
    ahead, behind, width = values[:reach], values[reach : 2 * reach], a.exactly(frame.column(2 * multiples) * step)
    squares = tuple(multiple**2 for multiple in range(1, reach + 1))
    slope = _extrapolate(frame, a.divide(a.subtract(ahead, behind), width), squares)
    if has_kinks:  # the slopes on the two sides must agree
        bend = a.add(a.subtract(ahead, values[-1]), a.subtract(behind, values[-1]))
        slope = _widened(frame, slope, _extrapolate(frame, a.divide(bend, width), tuple(range(1, reach + 1))))
    return a.only(finite(slope.mid), slope)


def limit(node: Node, frame: Frame) -> Ball:
    a, body = frame.arithmetic, node.args[0]
    point = frame.plain(node.args[1])
    if not anywhere(finite(point.mid)):
        if any(part.head in OVER_INTEGERS and node.name in part.args[2].free for part in walk(body)):
            return _limit_of_partial_sums(node, frame)
        # Odd and even integers take turns, so that a sequence that alternates does not seem to settle.
        far = frame.column(np.exp2(HALVINGS) + np.arange(len(HALVINGS)) % 2)
        return _settled(node, frame, a.exactly(far * np.sign(a.lower(point).mid)))
    if not body.heads & (JUMPS | INEXACT):
        direct = frame.let({node.name: point}).value(body)
        if everywhere(finite(direct.mid) & (direct.rad <= 1e-12 * (1 + abs(direct.mid)))):
            return direct
    signs = {Binder.LIMIT_FROM_ABOVE: [1], Binder.LIMIT_FROM_BELOW: [-1]}.get(node.head, [1, -1])  # type: ignore[arg-type]
    sides = []
    for sign in signs:
        offsets = a.exactly(frame.column(sign * UNROUND * np.exp2(-HALVINGS)))
        points = a.add(point, offsets)
        sides.append(_settled(node, frame, a.only(abs(offsets.mid) > 64 * points.rad, points)))
    return reduce(lambda above, below: _from_both_sides(frame, above, below), sides)


def _from_both_sides(frame: Frame, above: Ball, below: Ball) -> Ball:
    """A side where the body has no value is outside its domain, and does not count."""
    apart = abs(above.mid - below.mid) > 100 * where(finite(above.rad + below.rad), above.rad + below.rad, 0.0)
    frame.run.signless |= anywhere(apart)
    return select(apart, frame.arithmetic.exactly(np.inf), select(missing(above.mid), below, above))


def _limit_of_partial_sums(node: Node, frame: Frame) -> Ball:
    counts = 64 * 2 ** np.arange(6, -1, -1) * (3 if frame.run.second_rule else 1)
    values = frame.over(node.name, frame.arithmetic.exactly(frame.column(counts)), node.args[0], frame.batch(node))
    return _in_inverse_powers(frame, values, tuple(2**k for k in range(len(counts))))


def in_large_samples(node: Node, frame: Frame) -> Ball:
    terms = [frame.plain(arg).spread(frame.batch(node)) for arg in node.args]
    values = Ball(np.array([term.mid for term in terms]), np.array([term.rad for term in terms]))
    return _in_inverse_powers(frame, values, tuple(SAMPLE_SIZES[0] // size for size in SAMPLE_SIZES))


def _in_inverse_powers(frame: Frame, values: Ball, abscissae: tuple[int, ...]) -> Ball:
    frame.run.approximate = True
    result = frame.arithmetic.plain(_extrapolate(frame, values, abscissae))
    frame.run.shaky |= anywhere(result.rad > 1e-9 * (1 + abs(result.mid)))  # it is no series in 1/n
    return Ball(result.mid, 4 * result.rad)


def _settled(node: Node, frame: Frame, points: Ball) -> Ball:
    """Of the values at points that approach the limit, the one that its neighbour and all later ones vouch for."""
    a = frame.arithmetic
    frame.run.approximate = True
    frame.run.budget.spend(150 if isinstance(a, Floats) else 1500)
    scaled = frame.over(node.name, points, node.args[0], frame.batch(node))
    values = a.plain(scaled)
    mid, rad = values.mid, values.rad
    best = a.exactly(np.nan)
    for k in range(2, len(mid)):
        beyond = abs(mid[k:] - mid[k]) - rad[k:]
        drift = np.where(beyond > 0, beyond, 0).max(0)
        error = 3 * (abs(mid[k] - mid[k - 1]) + rad[k] + rad[k - 1] + drift) + abs(mid[k - 1] - mid[k - 2]) / 8
        best = select((error < best.rad) | (missing(best.mid) & finite(error)), Ball(mid[k], error), best)
    best = a.only(best.rad < 1e-2 * (1 + abs(best.mid)), best)
    growth = _growth(a.scaled(scaled) if isinstance(a, Precise) else scaled)
    if anywhere(swings := missing(best.mid) & (growth == 0) & _keeps_swinging(a.lower(values))):
        frame.run.signless, growth = True, where(swings, 1, growth)
    return select(growth != 0, a.exactly(where(growth > 0, np.inf, -np.inf)), best)


def _keeps_swinging(values: Ball) -> Array:
    """Whether the values still go up and down by as much from 2^21 to 2^40 as they did before."""
    steps = np.diff(values.mid[:16], axis=0)
    early, late = abs(steps[:7]).max(0), abs(steps[9:]).max(0)
    turns = (steps[8:-1] * steps[9:] < 0).sum(0)
    return ((late > 0.5 * early) & (late > 100 * values.rad[:16].max(0)) & (turns >= 2))[()]


def _growth(values: Ball) -> Array:
    """The sign of values that end by growing at least as fast as a logarithm, and otherwise 0."""
    size, sign = log_size(values), np.sign(values.mid)
    clear = abs(values.mid) > 1e3 * values.rad
    halvings = HALVINGS.reshape((-1,) + (1,) * (size.ndim - 1))
    pace = size[1:] + np.log(-np.expm1(size[:-1] - size[1:])) - np.log(np.diff(halvings, axis=0))
    noise = values.rad / abs(values.mid)
    is_real_step = size[1:] - size[:-1] > 100 * (noise[1:] + noise[:-1]) + 1e-9
    rising = (
        clear[2:]
        & clear[1:-1]
        & clear[:-2]
        & (sign[2:] == sign[1:-1])
        & is_real_step[1:]
        & (pace[1:] >= pace[:-1] - 1e-4)
    )
    growth, streak = np.zeros(size.shape[1:]), np.zeros(size.shape[1:])
    for k in range(len(rising)):
        streak = np.where(rising[k], streak + 1, 0)
        has_fallen = size[k + 2] < size[k + 1]
        growth = np.where(clear[k + 2] | has_fallen, np.where(streak >= 3, sign[k + 2], 0), growth)
    return growth[()]
