"""What a simulation finds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from symbolic.deriving.findings import Measured
from symbolic.deriving.results import Estimates, Value


@dataclass(frozen=True, slots=True)
class CurvePoint:
    size: int
    derived: float | None  # the bias
    simulated: Measured | None
    corrected: Measured | None


@dataclass(frozen=True, slots=True)
class Performance:
    """One estimator's estimates. `mean` and `mse` leave out the experiments that gave no finite estimate."""

    derived: Estimates
    truth: float
    estimates: tuple[float, ...]
    mean: Measured | None
    pooled: float | None
    expected: Value
    is_exact: bool  # otherwise `expected` is right to first order
    mse: Measured | None
    curve: tuple[CurvePoint, ...] = ()

    @property
    def parameter(self) -> str:
        return self.derived.parameter

    @property
    def failures(self) -> int:
        return sum(not math.isfinite(estimate) for estimate in self.estimates)


@dataclass(frozen=True, repr=False)
class Outcomes:
    name: str
    at: Mapping[str, float]
    experiments: int
    size: int
    seed: int
    outcomes: tuple[Performance, ...]
