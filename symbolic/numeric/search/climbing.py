"""The moves of a local search, and a height for it to lower."""

import random
from fractions import Fraction

from symbolic.numeric.arithmetic.balls import missing
from symbolic.numeric.graph.nodes import Node, NodeKind, mask, walk
from symbolic.numeric.search.points import Point
from symbolic.numeric.search.styles import NumberKind
from symbolic.terms import MOMENTS, Binder, Op

NOT_PLAIN = mask(NodeKind.CALL, *MOMENTS, *Binder)


def nudged(point: Point, name: str, step: int, generator: random.Random) -> Fraction:
    """A new draw, another slot's value, or most often a value nearby."""
    value, move = point.value(name), generator.random()
    if move < 0.2:
        value = point.drawn(name, NumberKind.MIXED, 5000 + 2 * step)
    elif move < 0.3:
        value = point.value(generator.choice(point.scene().slots))
    else:
        reach = (abs(value) + Fraction(1, 10)) * Fraction(10 ** generator.uniform(-2, 0.3)) * generator.choice((-1, 1))
        value = (
            (value + reach).limit_denominator(10**4) if abs(value) < (50 if point.stage.is_dear else 10**9) else value
        )
    return Fraction(round(value)) if point.is_integer(name) else value


def shortfall(point: Point, side: Node) -> float:
    """How far below zero the arguments are of those logarithms and powers in the side that have no value."""
    frame = point.frame()
    frame.value(side)
    failed = [node for node, ball in frame.known.items() if node.head in (Op.LOG, Op.POW) and missing(ball.mid)]
    return float(sum(-value for node in failed if (value := frame.floats(node.args[0])) < 0))


def has_unreal_constant(point: Point) -> bool:
    """Whether a side without cases has a part such as the root of -2, which no move can give a value."""
    frame = point.frame()
    for part in walk(*(side for side in point.stage.problem.sides if not side.heads & mask(Op.IF))):
        if part.head in (Op.LOG, Op.POW) and not part.free and not part.heads & NOT_PLAIN:
            frame.value(part)
    return frame.arithmetic.unreal
