"""The search for a counterexample: which points are tried, in what order, and for how long."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache, lru_cache, partial

import numpy as np

from symbolic.numeric import matrices, probability
from symbolic.numeric.arithmetic.balls import Refused, TooCostly
from symbolic.numeric.graph.frames import Budget
from symbolic.numeric.graph.nodes import KINKS, LIMITS, QUADRATURE, mask
from symbolic.numeric.graph.problem import ClaimGraph
from symbolic.numeric.search.climbing import has_unreal_constant, nudged, shortfall
from symbolic.numeric.search.compare import STRICT, Finding, TrialResult, compare, is_plain_point, second_opinion
from symbolic.numeric.search.coverage import is_narrowing, variations, weakness
from symbolic.numeric.search.points import Point, Stage
from symbolic.numeric.search.shrink import shrunk
from symbolic.numeric.search.solving import settled
from symbolic.numeric.search.styles import NumberKind, Style
from symbolic.numeric.search.wording import described
from symbolic.records import replace
from symbolic.terms import Binder, Claim, Counterexample, Held, Op, Relation, Trials, Untried
from symbolic.terms.joint import is_about_open_laws
from symbolic.terms.shapes import is_about_matrices

# Work, in the units of `Budget`: roughly 150 to a millisecond.
IN_ALL = 200_000
FOR_A_NEEDED_TRIAL = 80_000
FOR_A_FURTHER_TRIAL = 2_500
ORDINARILY = 3_000
FOR_A_HUNT = 10_000
IN_VAIN, IN_VAIN_AT_FIRST = 15_000, 8_000
FOR_A_POINT = 5_000
TO_CONFIRM = 2_500
FOR_A_LOOK = 20_000

SCHEDULE = [
    Style(NumberKind.GENERIC, 2, 0, 3, 0),
    Style(NumberKind.POSITIVE, 3, 2, 3, 1),
    Style(NumberKind.POSITIVE, 1, 3, 4, None),
    Style(NumberKind.GENERIC, 4, 1, 2, 3),
    Style(NumberKind.SMALL, 2, 4, 3, 2),
    Style(NumberKind.LARGE, 5, 6, 2, None),
    Style(NumberKind.ROUND, 2, 8, 2, 0),
    Style(NumberKind.EDGE, 1, 10, 2, 1),
    Style(NumberKind.WIDE, 3, 12, 3, 1),
    Style(NumberKind.WIDE, 2, 13, 3, 0),
    Style(NumberKind.NEGATIVE, 3, 14, 2, None),
    Style(NumberKind.POSITIVE, 7, 16, 2, 5),
]
LARGE_SIZES = [Style(NumberKind.POSITIVE, size, 18, 2, None) for size in (13, 30, 120)]
MODEST_SIZES = [Style(NumberKind.POSITIVE, size, 18, 2, None) for size in (2, 5)]
HUGE_SIZE = Style(NumberKind.POSITIVE, 1500, 18, 2, None)
FAIR_COINS = Style(NumberKind.ROUND, 6, 8, 2, None)  # the distribution with the least kurtosis
TIES = [Style(NumberKind.LEVEL, size, 0, 2, 0) for size in (2, 1, 3, 4)]
TELLING = NumberKind.EDGE, NumberKind.NEGATIVE
HELD = Finding.HOLDS, Finding.ROUGHLY_HOLDS
DEAR = QUADRATURE | mask(Op.INFINITY, *LIMITS)
# An equation between analytic functions that holds at a generic point holds nearly everywhere. These break that.
PIECEWISE = KINKS | mask(Op.ARCSIN, Op.ARCCOS, Op.ARCTAN, Op.BINOMIAL, Binder.LIMIT)


class FailureFound(Exception):
    def __init__(self, outcome: TrialResult) -> None:
        self.outcome = outcome


class Search:
    def __init__(self, claim: Claim) -> None:
        self.relation, self.problem = claim.relation, ClaimGraph((claim.left, claim.right), claim.context)
        self.heads = self.problem.sides[0].heads | self.problem.sides[1].heads
        self.stage = Stage(self.problem, is_dear=bool(self.heads & DEAR))
        self.outcomes: list[TrialResult] = []
        self.spent, self.wasted, self.reason = 0.0, 0.0, ""
        self.too_large, self.may_turn = float("inf"), False
        self.costs: dict[tuple[int, bool], float] = {}
        self.refusals: list[float] = []
        self.done: set[Style] = set()
        self.spent_varying = 0.0

    @contextmanager
    def allowing(self, units: float) -> Iterator[None]:
        """Work that is dropped when it is refused. Only the first reason is kept."""
        outer = self.stage.budget
        self.stage.budget = budget = Budget(units)
        budget.paid = outer.paid
        try:
            yield
        except Refused as refusal:
            self.reason = self.reason or str(refusal)
        except OverflowError:
            self.reason = self.reason or "its numbers are too large"
        finally:
            self.spent += budget.spent
            self.stage.budget = outer

    def having(self, *findings: Finding) -> list[TrialResult]:
        return [outcome for outcome in self.outcomes if outcome.finding in findings]

    def point(self, style: Style, attempts: int = 4) -> Point | None:
        """Conditions may be hard or impossible to meet, so the work that is spent on them in vain is bounded."""
        budget = self.stage.budget
        for attempt in range(attempts):
            if self.wasted > ((FOR_A_POINT if attempt else IN_VAIN) if self.outcomes else IN_VAIN_AT_FIRST):
                break
            other = replace(style, seed=style.seed + 100 * attempt, size=style.size + attempt // 2)
            start = Point(self.stage, replace(other, coupling=None) if attempt % 4 == 3 else other)
            conditions, before = len(start.scene().equations + start.scene().tests), budget.spent
            with suppress(TooCostly), budget.capped(FOR_A_POINT + 50 * conditions):
                if point := settled(start):
                    self.wasted /= 2
                    return point
            self.wasted += budget.spent - before
        return None

    def judge(self, point: Point, digits: int = 0) -> TrialResult:
        """Raises Found on a failure that a second opinion confirms."""
        outcome = compare(point, self.relation, digits)
        if outcome.finding is Finding.FAILS or (outcome.finding is Finding.TIE and is_plain_point(outcome)):
            first, outcome = outcome, replace(outcome, finding=Finding.VAGUE)
            with self.allowing(min(2 * FOR_A_NEEDED_TRIAL, IN_ALL + FOR_A_NEEDED_TRIAL - self.spent)):
                outcome = second_opinion(first, self.relation)
            if outcome.finding is Finding.FAILS:
                raise FailureFound(outcome)
        self.outcomes.append(outcome)
        return outcome

    def attempt(self, style: Style, units: float) -> None:
        """A trial, unless an earlier one has shown that it would cost more than it may."""
        kind, units, before = (style.size, style.coupling is None), min(units, IN_ALL - self.spent), self.spent
        if style.size >= self.too_large or self.costs.get(kind, 0) >= units or self.refusals.count(units) >= 3:
            return
        with self.allowing(units):
            try:
                if point := self.point(style):
                    self.judge(point)
            except TooCostly:
                self.costs[kind] = units
                self.refusals.append(units)
                self.too_large = style.size if style.size > 4 and self.problem.sizes else self.too_large
                raise
        self.costs.setdefault(kind, self.spent - before)

    def scheduled(self, position: int, style: Style) -> None:
        self.done.add(style)
        if position < 3 or len(self.having(*HELD)) < 2:
            self.attempt(style, min(FOR_A_NEEDED_TRIAL, 0.7 * IN_ALL - self.spent))
        elif position < 7:
            self.attempt(style, 8 * FOR_A_FURTHER_TRIAL)
        elif self.spent - self.spent_varying < ORDINARILY * (2 if style.size < 5 else 1):
            self.attempt(style, FOR_A_FURTHER_TRIAL)

    def confirm(self) -> bool:
        """The first trials of an equation, and whether they are enough beside a proof.

        A wrong proof most likely fails at a sign, a zero or an end, so those points come next after the generic ones.
        """
        if self.relation is not Relation.EQUAL or not any(self.problem.names):
            return False
        for position, style in enumerate(SCHEDULE[:3]):
            self.scheduled(position, style)
        if len(self.having(Finding.HOLDS)) < 3:
            return False
        for position, style in enumerate(SCHEDULE):
            if style.manner is NumberKind.ROUND or (style.manner in TELLING and self.spent < TO_CONFIRM):
                self.scheduled(position, style)
        if self.spent < TO_CONFIRM:
            self.vary()
        return True

    def run(self) -> None:
        """All the trials that `confirm` has not made."""
        is_constant = not any(self.problem.names)
        styles = SCHEDULE
        if self.relation in STRICT:
            styles = styles[:1] + TIES[: 4 if self.problem.sizes else 1] + styles[1:]
        for position, style in enumerate(styles[:1] if is_constant else styles):
            if style not in self.done:
                self.scheduled(position, style)
        is_cheap = self.spent - self.spent_varying < ORDINARILY / 2 and not self.problem.moments
        if self.is_hopeless():
            return
        if not is_constant:
            if not self.spent_varying:
                self.vary()
            self.hunt()
        if self.problem.sizes:
            self.enlarge(is_cheap=is_cheap)
        self.look_closely()

    def is_hopeless(self) -> bool:
        """No trial had a value, and none will: there is a part such as the root of -2."""
        if self.outcomes and self.having(Finding.NO_VALUE) == self.outcomes:
            with self.allowing(FOR_A_FURTHER_TRIAL):
                return has_unreal_constant(self.outcomes[0].point)
        return False

    def enlarge(self, *, is_cheap: bool) -> None:
        """Large samples: an inequality may turn only there, and tails that defeat small ones are lighter there."""
        self.too_large, self.refusals, self.wasted = float("inf"), [], self.wasted * (not self.outcomes)
        if self.relation is not Relation.EQUAL:
            for style in [FAIR_COINS] * bool(self.problem.moments) + LARGE_SIZES:
                self.attempt(style, 3 * FOR_A_FURTHER_TRIAL)
            if sum(outcome.point.style in LARGE_SIZES for outcome in self.having(*HELD)) < 2:
                for style in MODEST_SIZES:
                    self.attempt(style, 8 * FOR_A_FURTHER_TRIAL)
            if is_narrowing(self.having(*HELD), MODEST_SIZES + LARGE_SIZES):
                self.attempt(HUGE_SIZE, 3 * FOR_A_FURTHER_TRIAL)
                self.may_turn = all(outcome.point.style != HUGE_SIZE for outcome in self.having(*HELD, Finding.TIE))
        elif is_cheap:
            for style in LARGE_SIZES[:2]:
                self.attempt(style, FOR_A_FURTHER_TRIAL)
        elif self.having(Finding.VAGUE) and not self.having(*HELD):
            self.attempt(LARGE_SIZES[0], FOR_A_NEEDED_TRIAL / 2)

    def vary(self) -> None:
        """Chance seldom gives a letter a sign of its own, or puts it at an end of its range, so each gets a turn."""
        before, limit = self.spent, self.spent + FOR_A_HUNT / 2
        for start in self.having(*HELD)[:1]:
            changes: list[dict[str, Fraction]] = []
            with self.allowing(FOR_A_FURTHER_TRIAL):
                changes += variations(start.point)
            for change in changes:
                with self.allowing(min(4 * FOR_A_FURTHER_TRIAL, limit - self.spent)):
                    if point := settled(start.point.changed(change), list(change)[-1:], redraws=0):
                        self.judge(point)
        self.spent_varying = self.spent - before

    def hunt(self) -> None:
        """More points, where a claim may fail in a small region or have values only there."""
        is_open = self.relation is not Relation.EQUAL
        is_piecewise = is_open or self.heads & PIECEWISE or self.having(Finding.NO_VALUE)
        is_lost = len(self.having(*HELD)) < 3
        count = 120 if is_open or is_lost else 30 if is_piecewise else 0
        limit = min(self.spent + (FOR_A_HUNT if is_open or is_lost else FOR_A_HUNT / 6), IN_ALL)
        for k in range(count):
            if self.spent >= limit or (k > 30 and not is_open and len(self.having(*HELD)) >= 3):
                break
            manner = (NumberKind.MIXED, NumberKind.ROUND, NumberKind.FAR, NumberKind.MIXED, NumberKind.GENERIC)[k % 5]
            self.attempt(Style(manner, (2, 3, 1, 4, 2, 6, 3)[k % 7], 30 + k, 2 + k % 2, k % 4), FOR_A_FURTHER_TRIAL)
        if is_open and (held := self.having(Finding.HOLDS, Finding.TIE)):
            apart = [outcome for outcome in held if abs(outcome.margin) > 1e-9] or held
            self.climb(min(apart, key=lambda outcome: abs(outcome.margin)), lambda outcome: abs(outcome.margin))

    def climb(self, best: TrialResult, height: Callable[[TrialResult], float]) -> None:
        """Move one slot at a time, and keep the moves that lower the height. Then try the round point nearby."""
        generator, names = random.Random(0), best.point.scene().slots
        with self.allowing(FOR_A_HUNT / 2):
            for step in range(min(40 * len(names), 200)):
                name = generator.choice(names)
                moved = best.point.changed({name: nudged(best.point, name, step, generator)})
                if point := settled(moved, [name], redraws=0):
                    outcome = self.judge(point)
                    if outcome.finding is not Finding.VAGUE and height(outcome) < height(best):
                        best = outcome
        for grain in (1, 2, 12):
            with self.allowing(FOR_A_FURTHER_TRIAL):
                rounded = {name: best.point.value(name).limit_denominator(grain) for name in names}
                if point := settled(best.point.changed(rounded), redraws=0):
                    self.judge(point)

    def look_closely(self) -> None:
        """Trials with many digits: for errors that floats cannot see, and where floats saw nothing."""
        held = self.having(Finding.HOLDS)
        for outcome in [outcome for outcome in held if not outcome.approximate][:2]:
            with self.allowing(FOR_A_FURTHER_TRIAL if self.problem.moments else FOR_A_NEEDED_TRIAL / 10):
                if not any(
                    random.law for name, random in self.problem.randoms.items() if name in self.problem.integrated
                ):
                    self.judge(outcome.point, 60)
        unclear = self.having(Finding.ROUGHLY_HOLDS) + self.having(Finding.VAGUE, Finding.TIE, Finding.NO_VALUE)
        for outcome in [each for each in unclear if not (each.approximate and self.heads & QUADRATURE)][:3]:
            if self.having(Finding.HOLDS) or (self.having(*HELD) and self.spent > FOR_A_NEEDED_TRIAL / 4):
                break
            with self.allowing(min(FOR_A_NEEDED_TRIAL / 2, IN_ALL - self.spent)):
                for digits in (60, 400):
                    closer = self.judge(outcome.point, digits)
                    if closer.finding is Finding.HOLDS or closer.approximate:
                        break

    def nowhere_real(self) -> TrialResult | None:
        """A trial in which a side is not real, if that side was not real at any point."""
        for position, side in enumerate(self.problem.sides):
            if self.outcomes and not side.heads & (DEAR | mask(Op.IF, Binder.DERIVATIVE)) and self._is_unreal(position):
                return next(outcome for outcome in self.outcomes if outcome.unreal[position])
        return None

    def _is_unreal(self, position: int) -> bool:
        def is_unreal_so_far() -> bool:
            sides = [(outcome.left, outcome.right)[position] for outcome in self.outcomes]
            unreal = sum(outcome.unreal[position] for outcome in self.outcomes)
            return 2 * unreal > len(sides) and all(side.mid != side.mid for side in sides)

        if not is_unreal_so_far():
            return False
        for start in () if self.is_hopeless() else self.outcomes[:3]:
            self.climb(start, lambda outcome: shortfall(outcome.point, outcome.point.scene().sides[position]))
        return is_unreal_so_far()

    def first_verdict(self, *, shrink: bool) -> Trials | None:
        """None where only the whole search can tell."""
        try:
            return self.held(self.having(Finding.HOLDS)) if self.confirm() else None
        except FailureFound as found:
            return self.counterexample(found.outcome, shrink=shrink)

    def verdict(self, *, shrink: bool) -> Trials:
        try:
            self.run()
            unreal = None if self.having(Finding.HOLDS) else self.nowhere_real()
        except FailureFound as found:
            return self.counterexample(found.outcome, shrink=shrink)
        if unreal:
            self.stage.budget = Budget(IN_ALL)
            plain = [o for o in self.outcomes if o.unreal == unreal.unreal and is_plain_point(o)]
            return Counterexample(described([*plain, unreal][0]))
        held = self.having(Finding.HOLDS) or self.having(Finding.ROUGHLY_HOLDS)
        # Only a failure needs a second opinion, so where that cannot be had, the points that remain hold by chance.
        unconfirmed = [each for each in self.having(Finding.VAGUE) if self.relation is Relation.EQUAL and each.is_apart]
        if len(held) > len(unconfirmed):
            return self.held(held)
        if self.having(Finding.VAGUE, Finding.TIE):
            return Untried("its sides could not be computed accurately enough")
        if self.outcomes:
            return Untried("a side has no value, or none that could be computed, at any point tried")
        return Untried(self.reason or "no values were found that meet all its assumptions", is_unmet=not self.reason)

    def held(self, held: list[TrialResult]) -> Held:
        telling = (o for o in held if o.point.style.manner is NumberKind.ROUND and abs(o.left.mid) > o.left.rad)
        outer, self.stage.budget = self.stage.budget, Budget(IN_ALL)
        is_sparse = len(self.having(Finding.NO_VALUE)) > len(held) and len({o.left.mid for o in held} - {0, 1}) < 2
        weak = (
            weakness(held, may_turn=self.may_turn) or "its sides have values only at a few special points" * is_sparse
        )
        trials = Held(len(held), described(next(telling, held[0])), weak)
        self.stage.budget = outer
        return trials

    def counterexample(self, outcome: TrialResult, *, shrink: bool) -> Counterexample:
        idle: set[str] = set()
        for small, unneeded in shrunk(outcome, self.relation, self.allowing) if shrink else ():
            outcome, idle = small, unneeded
        self.stage.budget = Budget(IN_ALL)
        return Counterexample(described(outcome, idle))


def try_out(claim: Claim, *, shrink: bool = True, to_confirm: bool = False) -> Trials:
    """Try the claim at points that meet its assumptions. The same claim always gets the same trials.

    Fewer are made `to_confirm` a proof than where the trials must speak alone.
    """
    if is_about_open_laws(claim):
        return probability.try_out(claim)
    with np.errstate(all="ignore"):
        try:
            if is_about_matrices(claim):
                return matrices.try_out(claim, shrink)
            first, whole = _verdicts(claim, shrink)
            return first if first and (to_confirm or isinstance(first, Counterexample)) else whole()
        except RecursionError:
            return Untried("it is nested too deeply")


@lru_cache(maxsize=16)  # a fix is tried alone, then with its proof, then in its document
def _verdicts(claim: Claim, shrink: bool) -> tuple[Trials | None, Callable[[], Trials]]:
    """That of the first trials, and a way to make the rest."""
    search = Search(claim)
    return search.first_verdict(shrink=shrink), cache(partial(search.verdict, shrink=shrink))


def quick_look(claim: Claim) -> bool:
    """False when the claim visibly fails at one of two points. Nothing is confirmed."""
    return look(claim) is not False


def look(claim: Claim, *, needs_values: bool = False) -> bool | None:
    """As `quick_look`, but None where no point was found that meets the conditions (and gives the sides values)."""
    if is_about_open_laws(claim):
        return probability.quick_look(claim)
    with np.errstate(all="ignore"):
        if is_about_matrices(claim):
            return matrices.look(claim)
        search, looks, is_met = Search(claim), 0, False
        for style in SCHEDULE[:5]:
            with search.allowing(FOR_A_LOOK - search.spent):
                if point := search.point(style, attempts=2):
                    is_met = True
                    finding = compare(point, claim.relation).finding
                    has_value = finding is not Finding.NO_VALUE
                    if finding in (Finding.FAILS, Finding.TIE) or (not has_value and has_unreal_constant(point)):
                        return False
                    looks += has_value
            if looks == 2:
                break
        return True if search.reason or looks or (is_met and not needs_values) else None
