"""`symbolic.derive`, and what it returns."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cached_property
from typing import Any

from symbolic.deriving import vectors
from symbolic.deriving.inputs.data import Data, sample_of
from symbolic.deriving.inputs.names import names_in_words, parameter_name
from symbolic.deriving.inputs.problem import Problem
from symbolic.deriving.inputs.request import Model, Request, family_of, problem_of, several
from symbolic.deriving.pipeline import Deriver
from symbolic.deriving.results import Estimates, PrintedFormula, Report
from symbolic.deriving.tasks import DEFAULT_SECONDS
from symbolic.deriving.writing import document, notebook, text
from symbolic.errors import InputError
from symbolic.families import Family


def derive(
    family: str | Family | Model,
    *,
    at: Mapping[str, float] | None = None,
    data: Data | None = None,
    column: str | Mapping[str, str] | None = None,
    header: bool | None = None,
    observed: str | None = None,
    target: str | Iterable[str] = (),
    estimator: str | Iterable[str] = (),
    method: str = "mle",
    prior: str | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> "Derivation":
    r"""The MLE of a family, by name or by its density, or of a model, and what can be shown of it for any N.

    `at` gives values, as in {"N": 7, r"\sigma^2": 1.7}. `data` is a CSV file, a list of observations, or columns by
    name; `column` names that of the observations, or of each letter; `observed` that which is 0 for a censored time.
    `target` is a function of the parameters, `estimator` one of the sample, and `method` may be "moments".
    `timeout` is the processor time for each result. Raises InputError for anything that cannot be used.
    """
    family = family_of(family)
    request = Request(family, several(target), several(estimator), method, prior, observed is not None)
    if isinstance(family, Model) and (form := vectors.form_of(family.statement)):
        if request != Request(family):
            raise InputError("a model in matrix form takes no target, estimator, method, prior or censoring")
        if data is None:
            return _derivation(_in_matrix_form(form, family, at or {}, timeout))
        request, column = _by_rows(form, column)
    problem = problem_of(request)
    sample = None if data is None else sample_of(data, _wanted(problem, column, observed), header)
    return _derivation(Deriver(problem, at or {}, sample, timeout).report(family.name))


def _in_matrix_form(form: vectors.VectorFamily, model: Model, at: Mapping[str, float], seconds: float) -> Report:
    if model.estimate and set(map(parameter_name, model.estimate)) != form.results.keys():
        raise InputError(f"in matrix form, {names_in_words(form.results)} are estimated together")
    return vectors.report_of(form, at, seconds)


def _by_rows(form: vectors.VectorFamily, column: str | Mapping[str, str] | None) -> tuple[Request, dict[str, str]]:
    """With data, the linear model is written out in its columns."""
    columns = {"": column} if isinstance(column, str) else dict(column or {})
    if form.design is None:
        raise InputError("a sample of vectors cannot be fitted to data; `derive normal` fits one column")
    if form.design not in columns:
        raise InputError(f"name the columns of {form.design}, with 1 for an intercept: --column {form.design}=1,t,u")
    (coefficient, variance), names = form.results, [each.strip() for each in columns.pop(form.design).split(",")]
    terms = [f"{coefficient}_{{{k}}}" + f" {form.design}_{{i,{k}}}" * (name != "1") for k, name in enumerate(names, 1)]
    columns |= {parameter_name(f"{form.design}_{{{k}}}"): name for k, name in enumerate(names, 1) if name != "1"}
    return Request(Model(rf"{form.letter}_i \sim {form.law}({' + '.join(terms)}, {variance})")), columns


def _derivation(report: Report) -> "Derivation":
    return Derivation(*(getattr(report, field.name) for field in fields(report)))


def _wanted(problem: Problem, column: str | Mapping[str, str] | None, observed: str | None) -> dict[str, str | None]:
    wanted: dict[str, str | None] = dict.fromkeys(problem.columns)
    for letter, name in ({"": column} if isinstance(column, str) else column or {}).items():
        letter = letter.removesuffix("_i") or problem.letter
        if letter not in wanted:
            raise InputError(f"a column is named for {letter}, but the letters are {', '.join(wanted)}")
        wanted[letter] = name
    return wanted | ({problem.observed: observed} if problem.observed else {})


class Estimator(Estimates):
    """One estimator's results as SymPy expressions, None where there is no formula. `results` has the verdicts.

    The symbols are plain ones, such as `sympy.Symbol("sigma")`, `N`, and the sequence `x`.
    """

    def _expression(self, kind: str) -> Any:
        return self.results[kind].expression if kind in self.results else None

    @property
    def mle(self) -> Any:
        return self._expression("mle")

    @property
    def estimate(self) -> Any:
        return self._expression("mle" if "mle" in self.results else "estimate")

    @property
    def bias(self) -> Any:
        return self._expression("bias")

    @property
    def variance(self) -> Any:
        return self._expression("variance")

    @property
    def mse(self) -> Any:
        return self._expression("mse")

    @property
    def bias_first_order(self) -> Any:
        return self._expression("bias_first_order")

    @property
    def unbiased(self) -> Any:
        return self._expression("unbiased")

    @property
    def cramer_rao(self) -> Any:
        return self._expression("cramer_rao")

    def _repr_markdown_(self) -> str:
        return notebook.estimates_as_markdown(self)


def _estimator(found: Estimates) -> Estimator:
    return Estimator(*(getattr(found, field.name) for field in fields(found)))


class Derivation(Report, Mapping[str, Estimator]):
    """The MLEs, by the LaTeX of their parameters and targets. `estimators` has the other estimators."""

    @cached_property
    def _by_name(self) -> dict[str, Estimator]:
        return {each.parameter: _estimator(each) for each in self.parameters}

    def __getitem__(self, name: str) -> Estimator:
        try:
            return self._by_name[name if name in self._by_name else parameter_name(name)]
        except (KeyError, InputError):
            raise KeyError(f"{name} is not estimated; these are: {', '.join(self)}") from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    @property
    def estimators(self) -> tuple[Estimator, ...]:
        """Those that match moments, in the order of the parameters, and then the given ones."""
        return tuple(map(_estimator, self.candidates))

    @property
    def equations(self) -> tuple[PrintedFormula, ...]:
        return self.setting.equations

    @property
    def fisher(self) -> Any:
        """The Fisher information as a SymPy matrix, or None where it has no formula."""
        if self.information is None or not all(entry.formula for row in self.information for entry in row):
            return None
        import sympy

        return sympy.ImmutableMatrix([[entry.expression for entry in row] for row in self.information])

    def latex(self, *, sections: Iterable[str] = (), letters: Iterable[str] = (), fragment: bool = False) -> str:
        """The written derivation, for pdflatex. `letters` may be as in ("n", "X_i"); a fragment has no preamble."""
        return document.as_latex(self, document.DocumentStyle(several(sections), several(letters), fragment))

    def markdown(self, *, sections: Iterable[str] = (), letters: Iterable[str] = (), fragment: bool = False) -> str:
        """The written derivation, as Markdown that `symbolic check` reads."""
        return document.as_markdown(self, document.DocumentStyle(several(sections), several(letters), fragment))

    def __repr__(self) -> str:
        return text.as_text(self)

    def _repr_markdown_(self) -> str:
        return notebook.report_as_markdown(self)
