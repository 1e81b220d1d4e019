"""`symbolic.simulate`: repeating an experiment, to set what the estimates do beside what was derived."""

import math
import statistics
from collections.abc import Iterable, Mapping
from dataclasses import replace

from symbolic.deriving import tasks
from symbolic.deriving.findings import Experiments, Measured
from symbolic.deriving.inputs.names import names_in_words
from symbolic.deriving.inputs.request import Request, family_of, problem_of, several
from symbolic.deriving.outcomes import CurvePoint, Outcomes, Performance
from symbolic.deriving.pipeline import Deriver
from symbolic.deriving.results import Value
from symbolic.deriving.writing import text
from symbolic.errors import InputError
from symbolic.families import Family
from symbolic.workers import Stopped

MOST_DRAWS = 20_000_000
MOST_SEARCHES = 5000  # experiments whose estimates have to be found numerically
_PATIENCE = 12  # a simulation may take this many budgets
_CURVE_EXPERIMENTS = (20_000, 150)  # at each point of the plot: by formula, and by search


class Simulation(Outcomes):
    """`outcomes` has the MLE of each parameter and target, and then the other estimators."""

    def __repr__(self) -> str:
        return text.simulation_as_text(self)


def simulate(
    family: str | Family,
    at: Mapping[str, float],
    *,
    experiments: int = 10,
    size: int = 100,
    seed: int = 1,
    curves: bool = False,
    target: str | Iterable[str] = (),
    estimator: str | Iterable[str] = (),
    method: str = "mle",
    timeout: float = tasks.DEFAULT_SECONDS,
) -> Simulation:
    """Estimates from `experiments` samples of `size`, drawn at the true values `at`. `curves` adds bias against N."""
    if min(experiments, size) < 1 or seed < 0 or experiments * size > MOST_DRAWS:
        raise InputError(f"a simulation needs from 1 to {MOST_DRAWS:,} observations in all, and a seed of 0 or more")
    if "N" in at:
        raise InputError("the sample size of a simulation is --size, not --at N")
    request = Request(family_of(family), several(target), several(estimator), method)
    problem = problem_of(request)
    if problem.covariates:
        raise InputError(f"a simulation has no values for the covariate {names_in_words(problem.covariates)}")
    deriver = Deriver(problem, {**at, "N": size}, None, timeout)
    if missing := [name for name in problem.names if name not in deriver.at]:
        raise InputError(f"a simulation needs the true {names_in_words(missing)}: give --at '{missing[0]}=...'")
    experimenter = _Experimenter(deriver, seed)
    if not experimenter.by_formula and experiments > MOST_SEARCHES:
        raise InputError(f"without a closed form of the MLE, at most {MOST_SEARCHES:,} experiments can be run")
    truth = {name: deriver.at[name] for name in problem.names}
    outcomes = experimenter.outcomes(experiments, size, curves)
    return Simulation(request.family.name, truth, experiments, size, seed, outcomes)


class _Experimenter:
    def __init__(self, deriver: Deriver, seed: int) -> None:
        self._deriver, self._seed, problem = deriver, seed, deriver.problem
        self._found = {name: deriver.estimates(name, ("bias", "mse", "unbiased")) for name in problem.estimands}
        self._found |= {each.name: deriver.estimates(each.name, ("bias", "mse")) for each in problem.candidates}
        self.by_formula = all(self._found[name].results["mle"].formula for name in problem.estimands)
        self._job = replace(deriver.job, seconds=_PATIENCE * deriver.job.seconds)

    def outcomes(self, count: int, size: int, with_curves: bool) -> tuple[Performance, ...]:
        run, curves = self._run(count, size), self._curves(size) if with_curves else {}
        outcomes = []
        for name, found in self._found.items():
            truth, estimates, bias = run.truths[name], run.estimates[name], found.results["bias"].value
            is_exact = bias is not None or "mle" not in found.results
            bias = bias if is_exact else self._bias(name, size)
            pooled = run.pooled[name] if math.isfinite(run.pooled[name]) else None
            expected = truth + bias if isinstance(bias, float) else bias
            error = _mean([(each - truth) ** 2 for each in estimates])
            parts = (truth, tuple(estimates), _mean(estimates), pooled, expected, is_exact, error)
            outcomes.append(Performance(found, *parts, tuple(curves.get(name, ()))))
        return tuple(outcomes)

    def _run(self, count: int, size: int) -> Experiments:
        try:
            return self._job.run(tasks.experiments, size, count, self._seed, self._deriver.accepted)
        except Stopped as error:
            raise InputError(f"the simulation {error}; try fewer experiments, or a larger --timeout") from None

    def _bias(self, name: str, size: int) -> Value:
        """By its formula; for an MLE that has none, to first order."""
        deriver, key = self._deriver, ("bias", name)
        if not deriver.result(key).formula:
            if deriver.irregular or deriver.problem.candidate(name):
                return None
            key = ("bias_first_order", name)
        try:
            return self._job.run(tasks.value, key, deriver.at | {"N": float(size)}, bool(deriver.result(key).formula))
        except Stopped:
            return None

    def _curves(self, size: int) -> dict[str, list[CurvePoint]]:
        smallest, largest = (3, max(min(size, 200), 30)) if self.by_formula else (10, max(min(size, 200), 80))
        sizes = sorted({round(smallest * (largest / smallest) ** (step / 8)) for step in range(9)})
        curves: dict[str, list[CurvePoint]] = {name: [] for name in self._found}
        for each_size in sizes:
            run = self._run(_CURVE_EXPERIMENTS[not self.by_formula], each_size)
            for name, truth in run.truths.items():
                # Where the mean does not exist, that of a simulation means nothing.
                if not isinstance(bias := self._bias(name, each_size), str):
                    both = (run.estimates[name], run.corrected.get(name, []))
                    errors = (_mean([each - truth for each in estimates]) for estimates in both)
                    curves[name].append(CurvePoint(each_size, bias, *errors))
        return curves


def _mean(estimates: list[float]) -> Measured | None:
    finite = list(filter(math.isfinite, estimates))
    if not finite:
        return None
    mean = statistics.fmean(finite)
    variance = math.fsum((each - mean) ** 2 for each in finite) / (len(finite) - 1) if len(finite) > 1 else math.nan
    return Measured(mean, math.sqrt(variance / len(finite)))
