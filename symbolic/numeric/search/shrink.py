"""Making a counterexample small enough to check by hand."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from fractions import Fraction

from symbolic.numeric.arithmetic.balls import Ball, finite
from symbolic.numeric.graph.problem import SlotRole
from symbolic.numeric.search.compare import Finding, TrialResult, compare, second_opinion
from symbolic.numeric.search.points import Point
from symbolic.numeric.search.solving import settled
from symbolic.numeric.search.styles import ROUND, NumberKind, Style
from symbolic.terms import Relation

FOR_A_STAGE = 25_000
SIZES = [Fraction(size) for size in (2, 3, 1, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 60, 100)]
FRESH_STARTS = [(NumberKind.LEVEL, 0), (NumberKind.GENERIC, 0), *((NumberKind.ROUND, seed) for seed in range(2, 40, 2))]
Allowance = Callable[[float], AbstractContextManager[None]]


def shrunk(outcome: TrialResult, relation: Relation, allowing: Allowance) -> Iterator[tuple[TrialResult, set[str]]]:
    """Ever better counterexamples, each confirmed, and the slots whose values do not matter to it."""
    shrinker = _Shrinker(outcome, relation)
    for stage in (shrinker.restart, shrinker.level, shrinker.resize, shrinker.round_off):
        with allowing(FOR_A_STAGE * (2 if stage == shrinker.level else 1)):
            stage()
    if shrinker.best is not outcome:
        with allowing(3 * FOR_A_STAGE):
            if (confirmed := second_opinion(shrinker.best, relation)).finding is Finding.FAILS:
                outcome = confirmed
    yield outcome, set()
    with allowing(FOR_A_STAGE):
        for idle in _idle(outcome, relation, shrinker.digits):
            yield outcome, idle


def _zeros(outcome: TrialResult) -> int:
    return sum(bool(abs(side.mid) <= side.rad) for side in (outcome.left, outcome.right))


class _Shrinker:
    def __init__(self, outcome: TrialResult, relation: Relation) -> None:
        self.best, self.relation = outcome, relation
        self.problem = outcome.point.stage.problem
        gap = abs(outcome.left.mid - outcome.right.mid)
        is_subtle = finite(gap) and gap < 1e-11 * (abs(outcome.left.mid) + abs(outcome.right.mid))
        self.digits = 60 if is_subtle and not outcome.approximate else 0
        self.is_tie = bool(gap <= 2 * (outcome.left.rad + outcome.right.rad))

    def accept(self, point: Point, pinned: list[str], *, redraws: int = 0) -> bool:
        """A side that vanishes makes a poorer example, since it hides what went wrong."""
        allowed = None if self.is_tie else settled(point, pinned, redraws=redraws)
        if allowed is None:
            return False
        outcome = compare(allowed, self.relation, self.digits)
        if outcome.finding is not Finding.FAILS or _zeros(outcome) > _zeros(self.best):
            return False
        self.best = outcome
        return True

    def restart(self) -> None:
        """Simpler random variables: two outcomes, and independence where the claim fails even so."""
        point, style = self.best.point, self.best.point.style
        if not point.scene().chance.finite and not point.scene().chance.together:
            return
        kept = {name: value for name, value in point.values.items() if self.problem.slot(name).role is SlotRole.VALUE}
        for outcomes, coupling in ((2, None), (2, style.coupling), (style.outcomes, None)):
            simpler = Style(NumberKind.GENERIC, style.size, style.seed, outcomes, coupling)
            if (outcomes, coupling) == (style.outcomes, style.coupling):
                return
            if self.accept(
                Point(point.stage, simpler, dict(kept), dict.fromkeys(point.solved.keys() & kept, Fraction(0))),
                [],
                redraws=8,
            ):
                return

    def level(self) -> None:
        """All plain variables at once, which saves many trials where each is dear."""
        point = self.best.point
        plain = [name for name in point.scene().slots if "@" not in name and "#" not in name]
        changes = {name: point.drawn(name, NumberKind.LEVEL, 0) for name in plain if not point.is_integer(name)}
        if point.stage.is_dear and changes and not point.solved:
            self.accept(point.changed(changes), list(changes))

    def resize(self) -> None:
        for name in list(self.best.point.values):
            slot, size = self.problem.slot(name), self.best.point.values.get(name)
            if size is not None and slot.role is SlotRole.VALUE and slot.family in self.problem.sizes:
                for smaller in SIZES[: SIZES.index(size)] if size in SIZES else SIZES:
                    if (smaller < size or smaller == 2) and self._resized(name, smaller):
                        break

    def _resized(self, name: str, size: Fraction) -> bool:
        point = self.best.point
        if size not in point.span(name):
            return False
        kept = point.changed({name: size})
        sizes = {n: value for n, value in kept.values.items() if self.problem.slot(n).family in self.problem.sizes}
        style = point.style
        fresh = (
            Point(point.stage, Style(manner, int(size), seed, style.outcomes, style.coupling), dict(sizes))
            for manner, seed in FRESH_STARTS[: 3 if point.stage.is_dear else None]
        )
        return any(self.accept(other, [name], redraws=4) for other in (kept, *fresh))

    def round_off(self) -> None:
        scene, pinned = self.best.point.scene(), list[str]()
        names = [name for name in scene.sizes if self.problem.slot(name).family not in self.problem.sizes]
        names += sorted(scene.slots, key=lambda name: self.problem.slot(name).role is not SlotRole.WEIGHT)
        for name in names * 2:
            point, slot = self.best.point, self.problem.slot(name)
            is_size = slot.family in self.problem.sizes and point.values.get(name) in SIZES
            if name in point.solved or name in pinned or is_size or slot.role in (SlotRole.SHIFT, SlotRole.SCALE):
                continue
            for value in self._rounder(point, name):
                if value == point.value(name) or self.accept(point.changed({name: value}), [*pinned, name]):
                    pinned += [name] if value in ROUND else []
                    break

    def _rounder(self, point: Point, name: str) -> list[Fraction]:
        slot, value, span = self.problem.slot(name), point.value(name), point.span(name)
        first = [Fraction(slot.position)] if slot.role in (SlotRole.ATOM, SlotRole.OUTCOME) else []
        near = [value.limit_denominator(grain) for grain in (1, 2, 10, 100)]
        magnitude = Fraction(10) ** (len(str(abs(value.numerator))) - len(str(value.denominator)))
        near = [
            *(Fraction(10**k) for k in (1, 2, 3) if 10**k < value),
            magnitude,
            round(value / magnitude) * magnitude,
            *near,
        ]
        options = [option for option in dict.fromkeys(first + ROUND) if option in span][:8] + near
        return [
            option for option in options if option in span and (option.denominator == 1 or not point.is_integer(name))
        ]


def _idle(outcome: TrialResult, relation: Relation, digits: int) -> Iterator[set[str]]:
    """Variables and whole sequences that can take other values without changing either side."""
    point, scene, idle = outcome.point, outcome.point.scene(), set[str]()
    problem = point.stage.problem
    tied = frozenset[str]().union(*(residual.free for residual in scene.equations))
    groups: dict[str, list[str]] = {}
    for name in [*scene.slots, *scene.sizes]:
        if problem.slot(name).role is SlotRole.VALUE and problem.slot(name).family not in problem.sizes:
            groups.setdefault(problem.slot(name).family, []).append(name)
    for names in groups.values():
        if not tied.isdisjoint(names) or not finite(outcome.left.mid - outcome.right.mid):
            continue
        tries = ({name: point.drawn(name, NumberKind.GENERIC, seed) for name in names} for seed in range(700, 708))
        changes = [change for change in tries if all(point.value(name) != change[name] for name in names)][:2]
        others = [settled(point.changed(change), list(point.values), redraws=0) for change in changes]
        outcomes = [compare(other, relation, digits) for other in others if other]
        if outcomes and all(_same(o.left, outcome.left) and _same(o.right, outcome.right) for o in outcomes):
            point, idle = outcomes[0].point, idle | set(names)
            yield idle


def _same(one: Ball, other: Ball) -> bool:
    return bool(abs(one.mid - other.mid) <= 2 * (one.rad + other.rad) < 1e-4 * abs(other.mid) + 1e-9)
