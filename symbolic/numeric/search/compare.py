"""One trial: both sides at a point, and what can be said of them given their errors."""

from collections.abc import Sequence
from enum import Enum, auto
from fractions import Fraction

from symbolic.numeric.arithmetic.balls import Arithmetic, Array, Ball, TooCostly, finite
from symbolic.numeric.arithmetic.floats import Floats
from symbolic.numeric.arithmetic.precise import Precise
from symbolic.numeric.graph.frames import Frame
from symbolic.numeric.graph.nodes import MEANS, Node, NodeKind, mask, minus, walk, with_numbers
from symbolic.numeric.graph.problem import SlotRole
from symbolic.numeric.search.points import Point
from symbolic.numeric.search.solving import polished, satisfies
from symbolic.records import record, replace
from symbolic.terms import Relation

SHARP, ROUGH = 1e-6, 0.1  # the largest relative error of a trial that counts, and of one that counts for want of better
SIGNS = {Relation.LESS: -1, Relation.LESS_EQUAL: -1, Relation.GREATER: 1, Relation.GREATER_EQUAL: 1}
STRICT = (Relation.LESS, Relation.GREATER, Relation.UNEQUAL)


class Finding(Enum):
    HOLDS = auto()
    ROUGHLY_HOLDS = auto()
    FAILS = auto()
    TIE = auto()  # the relation is strict, and the sides cannot be told apart
    VAGUE = auto()
    NO_VALUE = auto()


@record
class TrialResult:
    point: Point
    finding: Finding
    left: Ball  # without shifts
    right: Ball
    margin: float  # by how much an inequality holds, from -1 to 1
    digits: int  # 0 for floats
    unreal: tuple[bool, ...]  # for each side
    approximate: bool
    signless: bool

    @property
    def is_apart(self) -> bool:
        """Whether the sides differ at a glance, and by more than their errors."""
        left, right = self.left, self.right
        return bool(abs(left.mid - right.mid) > 2 * (left.rad + right.rad) + SHARP * (abs(left.mid) + abs(right.mid)))


def compare(point: Point, relation: Relation, digits: int = 0, *, second_rule: bool = False) -> TrialResult:
    """With `digits` or a second rule, the point's equations are solved and its conditions checked once more."""
    arithmetic: Arithmetic = Precise(digits) if digits else Floats()
    scene, is_allowed = point.scene(), True
    if digits or second_rule:
        better = polished(point, arithmetic)
        is_allowed = better is not None and satisfies(better.frame(arithmetic), scene)
        point = better or point
    frame = point.frame(arithmetic, second_rule=second_rule)
    sides, unreal = [], []
    arithmetic.root_of_zero = False
    for side in scene.sides:
        arithmetic.unreal = False
        sides.append(_scalar(frame.value(side)))
        unreal.append(arithmetic.unreal and sides[-1].mid != sides[-1].mid)
    left, right = sides if all(side.shift is None for side in sides) else map(Precise().lift, sides)
    finding, margin = _finding(left, relation, right, signless=frame.run.signless)
    if not is_allowed or (finding in (Finding.FAILS, Finding.TIE) and (frame.run.shaky or arithmetic.root_of_zero)):
        finding = Finding.VAGUE
    return TrialResult(
        point, finding, left, right, margin, digits, tuple(unreal), frame.run.approximate, frame.run.signless
    )


def plainly_fails(frame: Frame, sides: Sequence[Node], relation: Relation) -> bool:
    """At the frame's point, whose conditions are met. Nothing is confirmed."""
    left, right = (_scalar(frame.plain(side)) for side in sides)
    is_sure = not (frame.run.shaky or frame.arithmetic.root_of_zero)
    return is_sure and _finding(left, relation, right, signless=frame.run.signless)[0] is Finding.FAILS


def _scalar(ball: Ball) -> Ball:
    return Ball(*(part[()] if getattr(part, "ndim", 1) == 0 else part for part in (ball.mid, ball.rad, ball.shift)))


def _finding(left: Ball, relation: Relation, right: Ball, *, signless: bool) -> tuple[Finding, float]:
    if left.mid != left.mid or right.mid != right.mid:
        return Finding.NO_VALUE, 1.0
    if not (finite(left.mid) and finite(right.mid)):
        return _with_infinity(left, relation, right, signless=signless), 1.0
    gap, error, scale = left.mid - right.mid, left.rad + right.rad, max(abs(left.mid), abs(right.mid))
    sign = SIGNS.get(relation, 0)
    margin = float(sign * gap / (2 * scale)) if scale else 0.0
    if abs(gap) > 2 * error:
        holds = sign * gap > 0 if sign else relation is Relation.UNEQUAL
        return (Finding.HOLDS if holds else Finding.FAILS), margin
    # Against a zero there is no scale to measure the error by, but the variables are of the order of 1.
    vagueness = error if scale <= 3 * error else error / scale
    if vagueness <= SHARP:
        return (Finding.TIE if relation in STRICT else Finding.HOLDS), abs(margin)
    return (Finding.ROUGHLY_HOLDS if vagueness <= ROUGH and relation not in STRICT else Finding.VAGUE), 1.0


def _with_infinity(left: Ball, relation: Relation, right: Ball, *, signless: bool) -> Finding:
    bounded = [side for side in (left, right) if finite(side.mid)]
    if any(not side.rad <= ROUGH * (1 + abs(side.mid)) for side in bounded):
        return Finding.VAGUE
    if signless and not bounded:
        return Finding.NO_VALUE
    if left.mid == right.mid:
        return Finding.NO_VALUE if relation in STRICT else Finding.ROUGHLY_HOLDS
    if relation is Relation.UNEQUAL:
        return Finding.HOLDS
    holds = not signless and SIGNS.get(relation, 0) == (1 if left.mid > right.mid else -1)
    return Finding.HOLDS if holds else Finding.FAILS


def second_opinion(outcome: TrialResult, relation: Relation) -> TrialResult:
    """A failure or a tie is done again with other rules and more digits. It stands only if the two runs agree."""
    budget = outcome.point.stage.budget
    try:
        with budget.capped(0.6 * (budget.allowed - budget.spent)):
            again = compare(outcome.point, relation, outcome.digits + 60, second_rule=True)
    except TooCostly:
        again = compare(outcome.point, relation, second_rule=True)
    if again.finding is Finding.TIE:
        return replace(again, finding=Finding.FAILS if _is_true_tie(again, relation) else Finding.VAGUE)
    if again.finding is not Finding.FAILS or not again.approximate:
        return again
    drifts = [_drift(*pair) for pair in ((outcome.left, again.left), (outcome.right, again.right))]
    if outcome.finding is not Finding.FAILS or not 10 * sum(drifts) < abs(again.left.mid - again.right.mid):
        return replace(again, finding=Finding.VAGUE)
    left, right = (Ball(side.mid, side.rad + d) for side, d in zip((again.left, again.right), drifts, strict=True))
    return replace(again, left=left, right=right)


def _drift(one: Ball, other: Ball) -> Array:
    return 0.0 if one.mid == other.mid else abs(one.mid - other.mid)


def is_plain_point(outcome: TrialResult) -> bool:
    """Whether a tie here is worth a second opinion."""
    point = outcome.point
    return all(point.value(name).denominator <= 100 for name in point.scene().slots if name not in point.solved)


def _is_true_tie(outcome: TrialResult, relation: Relation) -> bool:
    """No number of digits shows that two values are equal: `1 - e^{-x} < 1` looks tied for large x.

    So a tie counts when it is exact in rationals, or else when nothing in the claim is large or small enough to
    hide a difference behind the digits that were computed.
    """
    point, scene = outcome.point, outcome.point.scene()
    values = {name: point.value(name) for name in scene.slots}
    difference = with_numbers(minus(*scene.sides), values)
    if difference.head is NodeKind.NUMBER and not point.solved:
        return difference.value == 0
    numbers = [part.value for part in walk(*point.stage.problem.sides) if part.head is NodeKind.NUMBER]
    if not outcome.digits or not all(map(_is_modest, [*values.values(), *scene.sizes.values(), *numbers])):
        return False
    frame = point.frame()
    parts = [frame.plain(part) for part in walk(*scene.sides) if part.free <= values.keys()]
    if any(part.rad < abs(part.mid) < 1e-3 or 100 < abs(part.mid) < float("inf") for part in parts):
        return False
    means = [part.name for part in walk(*scene.sides) if part.bit & mask(*MEANS)]
    if outcome.approximate or any(point.stage.problem.slot(name).role is not SlotRole.OUTCOME for name in means):
        is_tame = all(abs(value) <= (4 if point.is_integer(name) else 1) for name, value in values.items())
        return is_tame and all(x.denominator <= 2 for x in values.values()) and all(abs(x) <= 6 for x in numbers)
    return compare(point, relation, 400).finding is Finding.TIE


def _is_modest(value: Fraction) -> bool:
    return abs(value) <= 12 and value.denominator <= 24
