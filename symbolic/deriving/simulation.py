"""Repeating an experiment, to set what the estimates do beside what was derived."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from symbolic.deriving.budget import DEFAULT_SECONDS, Budget
from symbolic.deriving.findings import Measured, Point
from symbolic.deriving.pipeline import Deriver
from symbolic.deriving.problem import names_in_words
from symbolic.deriving.results import Value
from symbolic.errors import InputError
from symbolic.families import Family
from symbolic.workers import Stopped

MOST_DRAWS = 20_000_000
MOST_SEARCHES = 5000  # experiments whose estimates have to be found numerically
_PATIENCE = 12  # a simulation may take this many budgets
_CURVE_EXPERIMENTS = (20_000, 150)  # at each point of the plot: by formula, and by search


@dataclass(frozen=True, slots=True)
class CurvePoint:
    size: int
    derived: float | None  # the bias
    simulated: Measured | None
    corrected: Measured | None


@dataclass(frozen=True, slots=True)
class Outcome:
    """One parameter's estimates. `mean` leaves out the experiments that gave no finite estimate."""

    parameter: str
    truth: float
    estimates: tuple[float, ...]
    mean: Measured | None
    pooled: float | None
    expected: Value
    is_exact: bool  # otherwise `expected` and the curve are right to first order
    curve: tuple[CurvePoint, ...] = ()

    @property
    def failures(self) -> int:
        return sum(not math.isfinite(estimate) for estimate in self.estimates)


@dataclass(frozen=True, slots=True, repr=False)
class Simulation:
    family: Family
    at: Mapping[str, float]
    experiments: int
    size: int
    seed: int
    outcomes: tuple[Outcome, ...]

    def __repr__(self) -> str:
        from symbolic.deriving.writing.text import simulation_as_text

        return simulation_as_text(self)


def simulate(
    family: str | Family,
    at: Mapping[str, float],
    *,
    experiments: int = 10,
    size: int = 100,
    seed: int = 1,
    curves: bool = False,
    timeout: float = DEFAULT_SECONDS,
) -> Simulation:
    """Estimates from `experiments` samples of `size`, drawn at the true values `at`. `curves` adds bias against N."""
    if min(experiments, size) < 1 or seed < 0 or experiments * size > MOST_DRAWS:
        raise InputError(f"a simulation needs from 1 to {MOST_DRAWS:,} observations in all, and a seed of 0 or more")
    if "N" in at:
        raise InputError("the sample size of a simulation is --size, not --at N")
    deriver = Deriver.of(family, {**at, "N": size}, None, timeout)
    if missing := [name for name in deriver.problem.parameters if name not in deriver.at]:
        raise InputError(f"a simulation needs the true {names_in_words(missing)}: give --at '{missing[0]}=...'")
    deriver.maximise()
    for name in deriver.problem.estimated:
        deriver.moments(name, ("bias", "unbiased"))
    experimenter = _Experimenter(deriver, seed)
    if not experimenter.by_formula and experiments > MOST_SEARCHES:
        raise InputError(f"without a closed form of the MLE, at most {MOST_SEARCHES:,} experiments can be run")
    truth = {name: deriver.at[name] for name in deriver.problem.parameters}
    return Simulation(deriver.family, truth, experiments, size, seed, experimenter.outcomes(experiments, size, curves))


class _Experimenter:
    def __init__(self, deriver: Deriver, seed: int) -> None:
        self._deriver, self._seed, self._names = deriver, seed, deriver.problem.estimated
        self._budget = Budget(_PATIENCE * deriver.budget.seconds)
        self.by_formula = len(deriver.judge.recipe.estimators) == len(self._names)
        if not all(map(self._is_exact, self._names)):
            deriver.information()

    def outcomes(self, count: int, size: int, with_curves: bool) -> tuple[Outcome, ...]:
        each, pooled = self._run(count, size)
        curves = self._curves(size) if with_curves else {}
        return tuple(
            Outcome(
                name,
                truth := self._deriver.at[name],
                tuple(each[name]),
                _mean(each[name]),
                pooled[name] if math.isfinite(pooled.get(name, math.nan)) else None,
                truth + bias if isinstance(bias := self._bias(name, size), float) else bias,
                self._is_exact(name),
                tuple(curves.get(name, ())),
            )
            for name in self._names
        )

    def _at(self, size: int) -> Point:
        return {**self._deriver.at, "N": float(size)}

    def _run(self, count: int, size: int) -> tuple[dict[str, list[float]], Point]:
        arguments = (self._deriver.problem, self._deriver.judge.recipe, self._at(size), count, self._seed)
        try:
            each, pooled = self._budget.run("numerics.experiments.repeated", *arguments)
        except Stopped as error:
            raise InputError(f"the simulation {error}; try fewer experiments, or a larger --timeout") from None
        return each, pooled

    def _is_exact(self, name: str) -> bool:
        return self._deriver.results["bias", name].formula is not None

    def _bias(self, name: str, size: int) -> Value:
        if self._is_exact(name):
            return self._deriver.judge.values(("bias", name), self._at(size))[0]
        return self._deriver.value_at(("bias_first_order", name), self._at(size))

    def _curves(self, size: int) -> dict[str, list[CurvePoint]]:
        smallest, largest = (3, max(min(size, 200), 30)) if self.by_formula else (10, max(min(size, 200), 80))
        sizes = sorted({round(smallest * (largest / smallest) ** (step / 8)) for step in range(9)})
        curves: dict[str, list[CurvePoint]] = {name: [] for name in self._names}
        for each_size in sizes:
            each = self._run(_CURVE_EXPERIMENTS[not self.by_formula], each_size)[0]
            for name in self._names:
                # Where the mean does not exist, that of a simulation means nothing.
                if not isinstance(bias := self._bias(name, each_size), str):
                    simulated, corrected = (
                        self._error(name, x) for x in (each[name], self._corrected(name, each, each_size))
                    )
                    curves[name].append(CurvePoint(each_size, bias, simulated, corrected))
        return curves

    def _corrected(self, name: str, each: dict[str, list[float]], size: int) -> list[float]:
        if not self._deriver.results["unbiased", name].formula:
            return []
        term = self._deriver.findings["unbiased", name].term
        corrected: list[float] = self._budget.run("numerics.experiments.applied", term, self._at(size), each)
        return corrected

    def _error(self, name: str, estimates: list[float]) -> Measured | None:
        return _mean([estimate - self._deriver.at[name] for estimate in estimates])


def _mean(estimates: list[float]) -> Measured | None:
    finite = list(filter(math.isfinite, estimates))
    if not finite:
        return None
    mean = statistics.fmean(finite)
    variance = math.fsum((each - mean) ** 2 for each in finite) / (len(finite) - 1) if len(finite) > 1 else math.nan
    return Measured(mean, math.sqrt(variance / len(finite)))
