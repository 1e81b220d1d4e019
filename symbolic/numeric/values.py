"""Numbers for other uses than trials: the value of a term, and a sample from a law."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from symbolic.errors import InputError
from symbolic.numeric.arithmetic.balls import Ball, Refused
from symbolic.numeric.arithmetic.floats import Floats
from symbolic.numeric.arithmetic.precise import Precise
from symbolic.numeric.evaluate import start
from symbolic.numeric.expectations.laws import FixedLaw, quantiles
from symbolic.numeric.expectations.means import fixed_laws
from symbolic.numeric.graph.frames import CHUNK, Budget
from symbolic.numeric.graph.nodes import Node, NodeKind, from_term, make
from symbolic.numeric.graph.problem import ClaimGraph
from symbolic.numeric.search.points import Point, Stage
from symbolic.numeric.search.styles import NumberKind, Style
from symbolic.terms import Context, Law, Term

ALLOWANCE = 600_000
ACCURACY = 1e-5  # as the rules' own estimates have it, which are cautious


def _point(problem: ClaimGraph, at: Mapping[str, float]) -> Point:
    stage = Stage(problem)
    stage.budget = Budget(ALLOWANCE)
    return Point(stage, Style(NumberKind.GENERIC, 2), {name: Fraction(value) for name, value in at.items()})


def value_of(term: Term, context: Context, at: Mapping[str, float]) -> float | None:
    """The term's value: inf or nan where it is infinite or undefined, and None where it cannot be had accurately.

    `at` gives every plain variable that the value depends on. Random variables need laws, and are independent.
    """
    if not all(map(math.isfinite, at.values())):
        return None
    point = _point(ClaimGraph([term], Context(models=context.models, independent=context.independent)), at)
    with np.errstate(all="ignore"):
        try:
            scene = point.scene()
            return _value(point, scene.sides[0]) if scene.sides[0].free | scene.sizes.keys() <= at.keys() else None
        except (Refused, RecursionError):
            return None


def _value(point: Point, node: Node) -> float | None:
    for arithmetic in (None, Precise()):
        frame = point.frame(arithmetic)
        ball = frame.arithmetic.lower(frame.plain(node))
        mid, rad = float(ball.mid), float(ball.rad)
        if math.isinf(mid):
            return math.nan if frame.run.signless else mid
        if rad <= (ACCURACY if frame.run.approximate or arithmetic else 1e-10) * abs(mid) and not frame.run.shaky:
            return mid
        if abs(mid) <= rad < 1e-8:
            return 0.0
    is_undefined = frame.value(node).mid != frame.value(node).mid and (frame.run.signless or not frame.run.approximate)
    return math.nan if is_undefined else None


def values_of(term: Term, at: Mapping[str, float | NDArray[np.float64]]) -> NDArray[np.float64]:
    """A term without sequences or expectations, on arrays that broadcast. A condition gives 1 or 0; no value, nan."""
    node, arrays = from_term(term), {name: np.asarray(value, dtype=np.float64) for name, value in at.items()}
    _require(node, at)
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    flat = {name: np.broadcast_to(arrays[name], shape).ravel() for name in node.free}
    root = start(lambda name, _: Ball(arrays[name].ravel()[0]), Floats(), Budget(math.inf))
    values = np.empty(math.prod(shape))
    with np.errstate(all="ignore"):
        for first in range(0, len(values), CHUNK):
            part = values[first : first + CHUNK]
            bound = {name: Ball(array[first : first + CHUNK]) for name, array in flat.items() if arrays[name].size > 1}
            try:
                part[:] = root.along(bound, len(part)).floats(node)
            except Refused:
                part[:] = np.nan
    return values.reshape(shape)


def _require(node: Node, at: Mapping[str, object]) -> None:
    if unknown := sorted(node.free - at.keys()):
        raise InputError(f"no value is given for {', '.join(unknown)}")


def fixed_law(law: Law, at: Mapping[str, float]) -> FixedLaw:
    kind = NodeKind.DISCRETE_QUANTILE if law.discrete else NodeKind.QUANTILE
    node = make(kind, *map(from_term, (law.density, law.lower, law.upper)), name=law.point.name)
    _require(node, at)
    return fixed_laws(node, _point(ClaimGraph([], Context()), at).frame())[0][0]


def draw(
    law: Law, at: Mapping[str, float], size: int | tuple[int, ...], rng: np.random.Generator
) -> NDArray[np.float64]:
    """Independent draws, by inverting a distribution function that is tabulated from the density alone."""
    with np.errstate(all="ignore"):
        try:
            table = quantiles(fixed_law(law, at))
        except Refused as refusal:
            raise InputError(f"no sample can be drawn: {refusal}") from None
        return np.asarray(table.at(rng.logistic(size=size)), dtype=np.float64)
