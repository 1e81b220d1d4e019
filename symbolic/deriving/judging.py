"""The verdict on each result: `proved` needs an exact argument, and numbers that agree with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from symbolic.checking.results import Verdict
from symbolic.deriving.budget import Budget
from symbolic.deriving.findings import Finding, Key, Measured, Point, Recipe
from symbolic.deriving.problem import Problem
from symbolic.deriving.results import Result, Value, not_found
from symbolic.errors import InputError
from symbolic.workers import Stopped

_DRAWS = 150_000
_SIZES = (12, 24, 48, 96)
_STANDARD_ERRORS = 4.5
_QUADRATURE_ERRORS = 30


@dataclass(frozen=True, slots=True)
class Check:
    agrees: bool | None  # None where it could not be tried
    words: str


def result_of(finding: Finding, check: Check, value: Value = None) -> Result:
    if check.agrees is False:
        return not_found(f"a formula was derived, but {check.words} contradicts it; this is our bug")
    if check.agrees is None:
        verdict, reason = Verdict.UNDECIDED, f"from {finding.argument}, but not cross-checked: {check.words}"
    elif finding.proved:
        verdict, reason = Verdict.PROVED, f"from {finding.argument}; confirmed by {check.words}"
    else:
        verdict = Verdict.TESTED
        reason = f"from {finding.argument}, with one step that was only tried numerically; confirmed by {check.words}"
    return Result(verdict, reason, finding.formula, value, finding.conditions)


@dataclass
class Judge:
    problem: Problem
    recipe: Recipe
    budget: Budget
    _quadratures: dict[tuple[tuple[str, float], ...], dict[Key, Measured]] = field(default_factory=dict)

    def values(self, key: Key, *points: Point) -> list[Value]:
        try:
            found: list[Value] = self.budget.run("algebra.tasks.evaluate", self.problem, key, list(points))
        except Stopped:
            return [None] * len(points)
        return found

    def quadrature(self, at: Point) -> dict[Key, Measured]:
        label = tuple(at.items())
        if label not in self._quadratures:
            try:
                self._quadratures[label] = self.budget.run("numerics.information.by_quadrature", self.problem, at)
            except Stopped:
                self._quadratures[label] = {}
        return self._quadratures[label]

    def maxima(self) -> Check:
        try:
            count = self.budget.run("numerics.estimates.maxima_confirmed", self.problem, self.recipe)
        except Stopped as error:
            return Check(None, f"the search {error}")
        except InputError as error:  # the law cannot be drawn from
            return Check(None, str(error))
        if count == 0:
            return Check(None, "no random sample had its maximum inside the domain")
        return Check(count is not None, f"a search of the likelihood of {count or 'some'} random samples")

    def by_quadrature(self, key: Key) -> Check:
        points = [{**self.problem.example(place), "N": 7.0} for place in range(len(self.problem.examples))]
        pairs = zip((self.quadrature(point).get(key) for point in points), self.values(key, *points), strict=True)
        agreed = [
            measured.agrees_with(value, _QUADRATURE_ERRORS)
            for measured, value in pairs
            if measured and isinstance(value, float)
        ]
        return Check(all(agreed), "quadrature") if agreed else Check(None, "no quadrature was accurate enough")

    def by_simulation(self, key: Key, finding: Finding) -> Check:
        try:
            if finding.witness is not None:
                arguments = (self.problem, self.recipe, key[1], finding.witness, self.problem.example(0))
                return Check(self.budget.run("numerics.experiments.is_unbounded", *arguments), "that sample")
            agreed = [self._agrees(key, finding, point, value) for point, value in self._probes(key)]
        except Stopped as error:
            return Check(None, f"the simulation {error}")
        except InputError as error:
            return Check(None, str(error))
        return Check(all(agreed), "simulation") if agreed else Check(None, "it has no finite value to simulate")

    def _probes(self, key: Key) -> Iterator[tuple[Point, float]]:
        """Two points at different sizes, large enough for the error bar of a simulation to mean something."""
        for place in range(2):
            for size in _SIZES[place:]:
                point = {**self.problem.example(place), "N": float(size + place)}
                value, when_small = self.values(key, point, {**point, "N": size // 4})
                if isinstance(value, float) and not isinstance(when_small, str):
                    yield point, value
                    break

    def _agrees(self, key: Key, finding: Finding, point: Point, value: float) -> bool:
        """A first miss may be chance, so a larger simulation decides."""
        arguments = (self.problem, self.recipe, *key, finding.term, point)
        counts = (int(draws // point["N"]) for draws in (_DRAWS, 20 * _DRAWS))
        measured = (self.budget.run("numerics.experiments.measure", *arguments, count) for count in counts)
        return any(each.agrees_with(value, _STANDARD_ERRORS) for each in measured)
