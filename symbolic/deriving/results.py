"""What a derivation finds. Plain data: SymPy is imported only when an expression is asked for."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from symbolic.checking.results import Verdict

Value = float | Literal["infinite", "undefined"] | None
KINDS = {
    "mle": "MLE",
    "estimate": "estimator",
    "bias": "bias",
    "variance": "variance",
    "mse": "mean squared error",
    "unbiased": "unbiased estimator",
    "bias_first_order": "first-order bias",
    "cramer_rao": "Cramér–Rao bound",
}
SECTIONS = (
    *("model", "likelihood", "maximum", "bias", "variance", "information", "first-order"),
    *("estimators", "posterior", "data", "verdicts"),
)


@dataclass(frozen=True, slots=True)
class PrintedFormula:
    latex: str
    text: str  # for a terminal
    pickled: bytes = field(default=b"", repr=False, compare=False)

    @property
    def expression(self) -> Any:
        return pickle.loads(self.pickled) if self.pickled else None


@dataclass(frozen=True)
class Result:
    """`formula` is None where none was found; `value` is None until the point or the data give what it needs."""

    verdict: Verdict
    reason: str
    formula: PrintedFormula | None = None
    value: Value = None
    conditions: tuple[PrintedFormula, ...] = ()  # under which the formula holds

    @property
    def expression(self) -> Any:
        return self.formula.expression if self.formula else None


def not_found(reason: str) -> Result:
    return Result(Verdict.UNDECIDED, reason)


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Words with inline `$…$`, and then a display. A row that starts with `=` continues the one above."""

    words: str
    rows: tuple[str, ...] = ()
    given: tuple[str, ...] = ()  # what the words assume, for `symbolic check`


@dataclass(frozen=True, slots=True)
class Section:
    topic: str  # one of SECTIONS
    title: str
    passages: tuple[Paragraph, ...]
    is_extra: bool = False  # it is written only when asked for


@dataclass(frozen=True, slots=True)
class Fit:
    """One quantity, estimated from data. The true values in its formulas are replaced by the estimates."""

    estimate: float
    standard_error: float | None = None
    corrected: float | None = None
    error_from: str | None = None  # "the exact variance"
    corrected_by: str | None = None
    interval: tuple[float, float] | None = None  # of 95%
    interval_by: str | None = None  # "Wald"
    method: str = "the closed form"  # by which the estimate was computed


@dataclass(frozen=True)
class Estimates:
    """The results for one estimator of `parameter`, which may be a function of the parameters."""

    parameter: str
    results: Mapping[str, Result]
    fit: Fit | None = None
    method: str = "maximum likelihood"  # or "moments", or "given"
    name: PrintedFormula | None = None  # of `parameter`, as it was read


@dataclass(frozen=True, slots=True)
class StatedModel:
    """The model, as it was read."""

    letter: str
    density: PrintedFormula
    known: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()
    domains: tuple[PrintedFormula, ...] = ()
    notation: tuple[PrintedFormula, ...] = ()  # what the abbreviations in the results stand for
    equations: tuple[PrintedFormula, ...] = ()  # the likelihood equations that have no closed-form solution


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    name: str
    setting: StatedModel
    parameters: tuple[Estimates, ...]  # by maximum likelihood: the estimated parameters, and then the targets
    candidates: tuple[Estimates, ...]
    information: tuple[tuple[Result, ...], ...] | None  # with covariates of the sample, otherwise of one observation
    irregular: str | None  # why there is no information
    posterior: Mapping[str, Result] | None
    sections: tuple[Section, ...]
    at: Mapping[str, float]
    observations: int | None = None
    data_taken: str = ""  # which header and columns of the file were read
