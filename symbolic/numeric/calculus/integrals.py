"""Which rule an integral gets: an exact one for a polynomial, the adaptive one, or a fading one for endless waves."""

from fractions import Fraction

import numpy as np

from symbolic.numeric.arithmetic.balls import Ball, everywhere, finite
from symbolic.numeric.arithmetic.floats import EPS
from symbolic.numeric.calculus.quadrature import gauss_legendre, integrate
from symbolic.numeric.graph.frames import Frame
from symbolic.numeric.graph.nodes import Node, degree, make, minus, number, variable, walk
from symbolic.terms import Op

HIGHEST_EXACT_DEGREE = 40
FADING_AT = (50, 100, 200, 400)  # radians of the slowest wave


def integral(node: Node, frame: Frame) -> Ball:
    body, batch, fast = node.args[0], frame.batch(node), frame.in_floats()
    lower, upper = (fast.plain(end) for end in node.args[1:])
    is_bounded = everywhere(finite(upper.mid - lower.mid))
    if is_bounded and degree(body, node.name) <= HIGHEST_EXACT_DEGREE:
        return frame.arithmetic.lift(_of_polynomial(fast, node, lower, upper))
    result = integrate(fast, node.name, body, lower, upper, batch)
    if not (is_bounded or frame.shape or result.rad < 1e-9 * (1 + abs(result.mid))):
        waved = _of_waves(fast, node, lower, upper)
        result = waved if waved and not waved.rad > result.rad else result
    return frame.arithmetic.lift(result)


def _of_polynomial(frame: Frame, node: Node, lower: Ball, upper: Ball) -> Ball:
    a, body = frame.arithmetic, node.args[0]
    width = a.subtract(upper, lower)
    nodes, weights = (frame.column(part) for part in gauss_legendre(int(degree(body, node.name)) // 2 + 1)[:2])
    values = frame.over(node.name, a.add(lower, a.multiply(width, Ball(nodes, 8 * EPS))), body, frame.batch(node))
    frame.run.approximate = True
    return a.multiply(width, a.total(a.multiply(values, Ball(weights, 8 * EPS))))


def _of_waves(frame: Frame, node: Node, lower: Ball, upper: Ball) -> Ball | None:
    """The integrand is faded out smoothly, which removes its waves, and the fading is pushed ever further away."""
    name, body = node.name, node.args[0]
    angles = [part.args[0] for part in walk(body) if part.head in (Op.SIN, Op.COS) and name in part.free]
    if not angles or any(degree(angle, name) > 1 or not angle.free <= body.free for angle in angles):
        return None
    at_0, at_1 = (frame.let({name: Ball(np.float64(x))}) for x in (0, 1))
    slowest = min(abs(at_1.floats(angle) - at_0.floats(angle)) for angle in angles)
    if not 1e-6 < slowest < 1e6 or any(10 < abs(end.mid) * slowest < np.inf for end in (lower, upper)):
        return None
    for side in (np.sign(end.mid) for end in (lower, upper) if np.isinf(end.mid)):
        points = (Ball(side * (far + np.arange(0, 60, 0.37)) / slowest) for far in (1e4, 1e6, 1e8))
        near, middle, far = (abs(frame.arithmetic.plain(frame.over(name, x, body, ())).mid).max() for x in points)
        if far > 0.9 * middle > 0.8 * near:
            frame.run.signless = True
            return Ball(np.float64(np.inf))
        if not far <= 0.8 * middle:
            return None
    values = [_faded(frame, node, lower, upper, far * (1 + frame.run.second_rule / 8) / slowest) for far in FADING_AT]
    mids, rad = np.array([value.mid for value in values]), sum(value.rad for value in values)
    steps = np.diff(mids)
    if abs(steps[-1]) <= 1e-9 + rad:
        return Ball(mids[-1], rad + 2 * abs(steps[-1]))
    if not (0 < steps[-1] / steps[-2] < 0.9):
        return None
    before, last = mids[2:] - steps[1:] ** 2 / np.diff(steps)  # Aitken's rule, for what decays without waves
    return Ball(last, 100 * rad + 2 * abs(last - before))


def _faded(frame: Frame, node: Node, lower: Ball, upper: Ball, middle: float) -> Ball:
    position = minus(make(Op.DIV, make(Op.ABS, variable(node.name)), number(Fraction(middle))), number(1))
    window = make(Op.DIV, minus(number(1), make(Op.TANH, make(Op.MUL, number(16), position))), number(2))
    lower, upper = (Ball(np.clip(end.mid, -2 * middle, 2 * middle), end.rad) for end in (lower, upper))
    return integrate(frame, node.name, make(Op.MUL, node.args[0], window), lower, upper, ())
