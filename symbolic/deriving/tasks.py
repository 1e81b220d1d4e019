"""The calls that are made in a worker. Each imports its mathematics there, so that the caller never loads SymPy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from symbolic.deriving.findings import Experiments, Key
from symbolic.deriving.inputs.data import Sample
from symbolic.deriving.inputs.problem import Point, Problem
from symbolic.deriving.results import Fit, Result, Section, StatedModel, Value
from symbolic.workers import call_with_budget

if TYPE_CHECKING:
    from symbolic.deriving.judging.judge import Judge

P = ParamSpec("P")
T = TypeVar("T")
DEFAULT_SECONDS = 10.0
MATHEMATICS = (
    __name__,
    "symbolic.deriving.judging.judge",
    "symbolic.deriving.judging.preparing",
)  # loaded before a budget starts
_VALUES_A_BUDGET = 200_000


@dataclass(frozen=True, eq=False)
class DerivationJob:
    """It travels to the worker once, which keeps what it has worked out from one call to the next."""

    problem: Problem
    at: Point
    sample: Sample | None
    seconds: float
    stuck: str = ""  # why the exact half is not to be asked

    @property
    def holds_data(self) -> bool:
        """Then its worker is not replaced for being large, which would lose the fit."""
        return self.sample is not None

    @cached_property
    def judge(self) -> "Judge":
        from symbolic.deriving.judging.judge import Judge

        return Judge(self.problem, self.at, self.sample, self.stuck)

    def __call__(self, task: Callable[..., Any], *args: object) -> Any:
        return task(self, *args)

    def run(self, task: Callable[Concatenate["DerivationJob", P], T], *args: P.args, **_: P.kwargs) -> T:
        """Raises `Stopped` where it gave no result. Large data get more time."""
        values = len(self.sample) * len(self.sample.columns) if self.sample else 0
        seconds = self.seconds * (1 + values // _VALUES_A_BUDGET)
        found: T = call_with_budget(self, task, *args, seconds=seconds, preload=MATHEMATICS)
        return found


def simplified(job: DerivationJob) -> Problem:
    from symbolic.deriving.judging import preparing

    return preparing.simplified(job.problem)


def validated(job: DerivationJob) -> Problem:
    from symbolic.deriving.judging import preparing

    return preparing.validated(job.problem, job.at, job.sample)


def with_survival(job: DerivationJob) -> Problem:
    from symbolic.deriving.judging import preparing

    return preparing.with_survival(job.problem)


def solve(job: DerivationJob) -> None:
    job.judge.closed_forms  # noqa: B018 - for the worker to keep


def result(job: DerivationJob, key: Key, stuck: str) -> Result:
    return job.judge.result(key, stuck)


def value(job: DerivationJob, key: Key, at: Point, has_formula: bool) -> Value:
    return job.judge.value(key, at) if has_formula else job.judge.by_quadrature(key, at)


def fits(job: DerivationJob, accepted: frozenset[Key]) -> dict[str, Fit | None]:
    from symbolic.deriving.judging.fits import Fitter

    fitter = Fitter(job.judge, accepted)
    return {name: fitter.fit(name) for name in job.problem.estimands}


def setting(job: DerivationJob) -> StatedModel:
    from symbolic.deriving.narration import setting_of

    return setting_of(job.problem, job.judge.workings)


def sections(job: DerivationJob, accepted: frozenset[Key]) -> tuple[Section, ...]:
    from symbolic.deriving.narration import sections_of

    return sections_of(job.problem, job.judge.workings, accepted)


def experiments(job: DerivationJob, size: int, count: int, seed: int, accepted: frozenset[Key]) -> Experiments:
    from symbolic.deriving.judging.experiments import repeated

    return repeated(job.judge, size, count, seed, accepted)
