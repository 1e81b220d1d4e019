"""What a derivation finds. Plain data: SymPy is imported only when an expression is asked for."""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from symbolic.checking.results import Verdict
from symbolic.errors import InputError
from symbolic.families import Family

Value = float | Literal["infinite", "undefined"] | None
KINDS = {
    "mle": "MLE",
    "bias": "bias",
    "variance": "variance",
    "mse": "mean squared error",
    "unbiased": "unbiased estimator",
    "bias_first_order": "first-order bias",
    "cramer_rao": "Cramér–Rao bound",
}


@dataclass(frozen=True, slots=True)
class Formula:
    latex: str
    text: str  # for a terminal
    pickled: bytes = field(default=b"", repr=False, compare=False)

    @property
    def expression(self) -> Any:
        return pickle.loads(self.pickled)


@dataclass(frozen=True, slots=True)
class Result:
    """`formula` is None where none was found; `value` is None until the point or the data give what it needs."""

    verdict: Verdict
    reason: str
    formula: Formula | None = None
    value: Value = None
    conditions: tuple[Formula, ...] = ()  # outside them the moment does not exist

    @property
    def expression(self) -> Any:
        return self.formula.expression if self.formula else None


def not_found(reason: str) -> Result:
    return Result(Verdict.UNDECIDED, reason)


@dataclass(frozen=True, slots=True)
class Passage:
    """Words with inline `$…$`, and then a display. A row that starts with `=` continues the one above."""

    words: str
    rows: tuple[str, ...] = ()
    given: tuple[str, ...] = ()  # what the words assume, for `symbolic check`


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    passages: tuple[Passage, ...]


@dataclass(frozen=True, slots=True)
class Fit:
    """One parameter, estimated from data. The true values in its formulas are replaced by the estimates."""

    estimate: float
    standard_error: float | None = None
    corrected: float | None = None
    error_from: str | None = None  # "the exact variance"
    corrected_by: str | None = None


@dataclass(frozen=True, slots=True)
class Estimator:
    """One parameter's results as SymPy expressions, None where there is no formula. `results` has the verdicts.

    The symbols are plain ones, such as `sympy.Symbol("sigma")`, `N`, and the sequence `x`.
    """

    parameter: str
    results: Mapping[str, Result]
    fit: Fit | None = None

    @property
    def mle(self) -> Any:
        return self.results["mle"].expression

    @property
    def bias(self) -> Any:
        return self.results["bias"].expression

    @property
    def variance(self) -> Any:
        return self.results["variance"].expression

    @property
    def mse(self) -> Any:
        return self.results["mse"].expression

    @property
    def bias_first_order(self) -> Any:
        return self.results["bias_first_order"].expression

    @property
    def unbiased(self) -> Any:
        return self.results["unbiased"].expression

    @property
    def cramer_rao(self) -> Any:
        return self.results["cramer_rao"].expression

    def _repr_markdown_(self) -> str:
        from symbolic.deriving.writing.notebook import estimator_as_markdown

        return estimator_as_markdown(self)


@dataclass(frozen=True, eq=False, repr=False)
class Derivation(Mapping[str, Estimator]):
    """The estimators, by the LaTeX of their parameters."""

    family: Family
    density: Formula
    estimators: tuple[Estimator, ...]
    information: tuple[tuple[Result, ...], ...] | None  # per observation; None for a model that is not regular
    irregular: str | None  # why it is not regular
    equations: tuple[Formula, ...]  # the likelihood equations that have no closed-form solution
    sections: tuple[Section, ...]
    at: Mapping[str, float]
    observations: int | None = None
    data_taken: str = ""  # which header and columns of the file were read

    def __getitem__(self, name: str) -> Estimator:
        from symbolic.deriving.problem import parameter_name

        try:
            return {parameter_name(each.parameter): each for each in self.estimators}[parameter_name(name)]
        except (KeyError, InputError):
            raise KeyError(f"{name} is not estimated; these are: {', '.join(self)}") from None

    def __iter__(self) -> Iterator[str]:
        return (estimator.parameter for estimator in self.estimators)

    def __len__(self) -> int:
        return len(self.estimators)

    @property
    def fisher(self) -> Any:
        """The Fisher information of one observation as a SymPy matrix, or None where it has no formula."""
        if self.information is None or not all(entry.formula for row in self.information for entry in row):
            return None
        import sympy

        return sympy.ImmutableMatrix([[entry.expression for entry in row] for row in self.information])

    def latex(self) -> str:
        """The whole derivation, as a document for pdflatex."""
        from symbolic.deriving.writing.document import as_latex

        return as_latex(self)

    def markdown(self) -> str:
        """The whole derivation, as Markdown that `symbolic check` reads."""
        from symbolic.deriving.writing.document import as_markdown

        return as_markdown(self)

    def __repr__(self) -> str:
        from symbolic.deriving.writing.text import as_text

        return as_text(self)

    def _repr_markdown_(self) -> str:
        from symbolic.deriving.writing.notebook import derivation_as_markdown

        return derivation_as_markdown(self)
