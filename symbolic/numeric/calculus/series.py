"""Sums, products and extremes over the integers, finite or not."""

import numpy as np

from symbolic.numeric.arithmetic.balls import (
    Array,
    Ball,
    Refused,
    TooCostly,
    anywhere,
    everywhere,
    finite,
    select,
    where,
)
from symbolic.numeric.arithmetic.floats import Floats
from symbolic.numeric.calculus.quadrature import integrate
from symbolic.numeric.graph.frames import Frame
from symbolic.numeric.graph.functions import FUNCTIONS
from symbolic.numeric.graph.nodes import JUMPS, OVER_INTEGERS, Node, NodeKind, make, variable
from symbolic.terms import Binder, Op

MOST_TERMS = 1_000_000
NEUTRAL = {Op.ADD: 0.0, Op.MUL: 1.0, Op.MAX: -np.inf, Op.MIN: np.inf}
AVERAGINGS = 24  # of the partial sums of an alternating series


def over_integers(node: Node, frame: Frame) -> Ball:
    a, body = frame.arithmetic, node.args[0]
    operation = OVER_INTEGERS[node.head]  # type: ignore[index]
    lower, upper = (frame.floats(end) for end in node.args[1:])
    if anywhere(np.isinf(lower) | np.isinf(upper)):
        if node.head is Binder.SUM:
            return summed(frame, node.name, body, np.rint(lower), np.rint(upper), frame.batch(node))
        if node.head is Binder.PRODUCT:
            return a.exp(summed(frame, node.name, make(Op.LOG, body), lower, upper, frame.batch(node)))
        raise Refused("it takes an extreme of infinitely many values")
    whole = (abs(lower - np.rint(lower)) < 1e-9) & (abs(upper - np.rint(upper)) < 1e-9)
    result = _finite(frame, operation, node.name, body, np.rint(lower), np.rint(upper), frame.batch(node))
    return a.only(whole & ((upper >= lower) | (operation in (Op.ADD, Op.MUL))), result)


def summed(frame: Frame, name: str, body: Node, lower: Array, upper: Array, batch: tuple[int, ...]) -> Ball:
    if not anywhere(np.isinf(lower) | np.isinf(upper)):
        return _finite(frame, Op.ADD, name, body, lower, upper, batch)
    fast, total = frame.in_floats(), frame.arithmetic.lift
    if everywhere(finite(lower)) and everywhere(upper == np.inf):
        return total(_series(fast, name, body, lower, batch))
    if not everywhere(lower == -np.inf):
        return frame.arithmetic.exactly(np.nan)
    mirrored = make(NodeKind.LET, body, make(Op.NEG, variable(name)), name=name)
    if everywhere(finite(upper)):
        return total(_series(fast, name, mirrored, -upper, batch))
    halves = _series(fast, name, body, np.float64(0), batch), _series(fast, name, mirrored, np.float64(1), batch)
    return total(fast.arithmetic.add(*halves))


def _finite(frame: Frame, operation: Op, name: str, body: Node, lower: Array, upper: Array, batch: Array) -> Ball:
    a = frame.arithmetic
    count = np.max(np.where(upper >= lower, upper - lower + 1, 1))
    if count > MOST_TERMS:
        raise TooCostly("it has too many terms")
    indices = frame.column(np.arange(count)) + lower
    terms = frame.over(name, a.exactly(indices), body, batch)
    if not everywhere(inside := indices <= upper):
        terms = select(inside, terms, a.exactly(NEUTRAL[operation])).spread(terms.shape)
    if operation is Op.ADD:
        return a.total(terms)
    result = None
    while length := len(terms.mid):  # in pairs, so that each round is one operation on arrays
        if length % 2:
            result = terms[-1] if result is None else FUNCTIONS[operation](a, result, terms[-1])
        half = length // 2
        if not half:
            break
        terms = FUNCTIONS[operation](a, terms[:half], terms[half : 2 * half])
        terms = terms.spread(terms.shape)
    assert result is not None
    return result


def _series(frame: Frame, name: str, body: Node, lower: Array, batch: tuple[int, ...]) -> Ball:
    a = Floats()
    frame.run.approximate = True
    is_wide = np.prod(batch) > 200
    for count in (40, 160) if is_wide else (64, 512, 4096):
        count += 10 * frame.run.second_rule
        scaled = frame.over(name, Ball(frame.column(np.arange(float(count))) + lower), body, batch)
        terms = a.plain(scaled).spread(scaled.shape)
        total, size = a.total(terms), abs(terms.mid)
        last, earlier = size[-8:].sum(0), size[-16:-8].sum(0)
        rest = where(last > 0, where(last < earlier, count * last, np.inf), 0.0)
        # Terms that are all zero so far may only be starting late.
        done = (rest <= 1e-14 * size.sum(0)) & ((size.sum(0) > 1e-280) | (count > 4000))
        result = Ball(total.mid, total.rad + rest)
        if everywhere(done):
            return result
    if is_wide and everywhere(done | (rest <= 1e-6 * size.sum(0))):
        return result
    signs = np.sign(scaled.mid[-AVERAGINGS - 1 :])
    alternates = (signs[1:] * signs[:-1] < 0).all(0)
    if anywhere(alternates & ~done):
        result = select(alternates & ~done, _alternating(frame, terms, scaled), result)
    steady = (signs == signs[0]).all(0) & ~done
    if anywhere(steady) and not body.heads & JUMPS:
        result = select(steady, _with_integral_tail(frame, name, body, lower + count, terms, batch), result)
    return a.only(finite(result.rad) | np.isinf(result.mid), result)


def _alternating(frame: Frame, terms: Ball, scaled: Ball) -> Ball:
    """Repeated averages of the partial sums, provided that the terms go to zero."""
    sums = np.cumsum(terms.mid, axis=0)[-AVERAGINGS:]
    while len(sums) > 2:
        sums = (sums[1:] + sums[:-1]) / 2
    size = np.log(abs(scaled.mid)) + (0 if scaled.shift is None else scaled.shift * np.log(2))
    quarter, half, end = size[len(size) // 4], size[len(size) // 2], size[-1]
    diverges = (end >= half - 1e-9) & (end - half >= 0.9 * (half - quarter) - 1e-9) & (len(size) > 4000)
    frame.run.signless |= anywhere(diverges)
    mid = where(diverges, np.inf, where(end < half - 1e-2, sums[-1], np.nan))
    return Ball(mid, abs(sums[-1] - sums[0]) + Floats().total(terms).rad)


def _with_integral_tail(frame: Frame, name: str, body: Node, start: Array, terms: Ball, batch: Array) -> Ball:
    """Euler and Maclaurin's formula, with the derivatives taken from the last terms."""
    a = Floats()
    tail = integrate(frame, name, body, Ball(start - 2.5), Ball(np.float64(np.inf)), batch)
    first, third = terms.mid[-2] - terms.mid[-3], np.diff(terms.mid[-4:], 3, axis=0)[0]
    total = a.add(a.add(a.total(terms[:-2]), tail), Ball(first / 24, abs(third) / 20))
    return select(np.isinf(tail.mid), tail, total)
