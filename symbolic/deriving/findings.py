"""What the exact half of a derivation hands to the rest, which has no SymPy."""

from dataclasses import dataclass
from enum import Enum, auto

from symbolic.deriving.results import Formula
from symbolic.terms import Term

Key = tuple[str, ...]  # a kind of result, then its parameter; an entry of the information has two
Point = dict[str, float]  # by the LaTeX of each name; the sample size is "N"


class Summary(Enum):
    MEAN = auto()
    LARGEST = auto()
    SMALLEST = auto()
    MEDIAN = auto()


@dataclass(frozen=True, slots=True)
class Recipe:
    """How to compute estimators from a sample. Each statistic sums up a function of `x` and of earlier statistics."""

    statistics: tuple[tuple[str, Summary, Term], ...] = ()
    estimators: tuple[tuple[str, Term], ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    """A formula that has not been cross-checked yet."""

    formula: Formula
    argument: str  # completes "derived from ..."
    proved: bool = True  # False where a sign in the argument was only seen to hold
    conditions: tuple[Formula, ...] = ()
    term: Term | None = None  # of an estimator, in the statistics and the MLEs
    witness: float | None = None  # a sample of nothing but this value makes the estimate infinite


@dataclass(frozen=True, slots=True)
class Solved:
    density: Formula
    estimators: dict[str, Finding]
    recipe: Recipe
    equations: tuple[Formula, ...]
    why_unsolved: str


@dataclass(frozen=True, slots=True)
class Measured:
    """A number from simulation or quadrature."""

    value: float
    error: float

    def agrees_with(self, expected: float, errors: float) -> bool:
        return abs(self.value - expected) <= errors * self.error + 1e-12 * abs(expected)
