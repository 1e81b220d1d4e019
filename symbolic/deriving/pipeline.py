"""The order of a derivation. Each result has its own budget, so one that is not found leaves the rest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from symbolic.checking.results import Verdict
from symbolic.deriving.budget import DEFAULT_SECONDS, Budget
from symbolic.deriving.data import Data, Sample, sample_of
from symbolic.deriving.findings import Finding, Key, Point, Recipe, Solved
from symbolic.deriving.judging import Check, Judge, result_of
from symbolic.deriving.problem import Problem, names_in_words, point_of, problem_of
from symbolic.deriving.results import Derivation, Estimator, Fit, Formula, Passage, Result, Section, Value, not_found
from symbolic.deriving.statement import irregularity, statement
from symbolic.errors import InputError
from symbolic.families import Family, named
from symbolic.latex import print_term
from symbolic.report.plain import symbols
from symbolic.workers import OutOfTime, Stopped

_MOMENTS = ("bias", "variance", "mse", "unbiased")
_FROM_INFORMATION = ("cramer_rao", "bias_first_order")
_MISSING = {
    "bias": "no law of the statistic was found that gives this mean",
    "variance": "no law of the statistic was found that gives this variance",
    "mse": "it needs the bias and the variance",
    "unbiased": "no rescaling or shift was found that removes the bias",
}


def derive(
    family: str | Family,
    *,
    at: Mapping[str, float] | None = None,
    data: Data | None = None,
    column: str | None = None,
    header: bool | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> Derivation:
    r"""The MLE of a family, by name or by its density, and what can be shown of it for any sample size N.

    `at` gives values, as in {"N": 7, r"\sigma^2": 1.7}; `data` is a file or a list of observations; `timeout` is the
    processor time for each result. Raises InputError for a family or data that cannot be used.
    """
    sample = None if data is None else sample_of(data, {"x": column}, header)
    return Deriver.of(family, at or {}, sample, timeout).derivation()


@dataclass
class Deriver:
    family: Family
    problem: Problem
    at: Point
    sample: Sample | None
    budget: Budget
    results: dict[Key, Result] = field(default_factory=dict)
    findings: dict[Key, Finding] = field(default_factory=dict)
    _timed_out: set[Key] = field(default_factory=set)

    @classmethod
    def of(cls, family: str | Family, at: Mapping[str, float], sample: Sample | None, timeout: float) -> "Deriver":
        family = named(family) if isinstance(family, str) else family
        problem, budget = problem_of(family), Budget(timeout)
        point = point_of(problem, at)
        if sample and (missing := [name for name in problem.known if name not in point]):
            example = f"--at '{missing[0]}=...'"
            raise InputError(f"estimating from data needs the known {names_in_words(missing)}: give {example}")
        try:
            problem = budget.run("numerics.validation.validated", problem, point)
            if sample:
                budget.run("numerics.validation.require_in_support", problem, sample, point)
                point.setdefault("N", float(len(sample)))
            problem = replace(problem, is_normalised=_is_normalised(problem, budget))
        except Stopped as error:
            raise InputError(f"the check that this is a density {error}") from None
        return cls(family, problem, point, sample, budget)

    def __post_init__(self) -> None:
        self.irregular = (fault := self.problem.irregularity()) and symbols(fault.replace("$", ""))
        self.solved, self._unsolved = self._solve()
        self.judge = Judge(self.problem, self.solved.recipe if self.solved else Recipe(), self.budget)

    def derivation(self) -> Derivation:
        names = self.problem.estimated
        fitted = self.maximise()
        for name in names:
            self.moments(name, _MOMENTS)
        self.information()
        if not self.problem.is_normalised:
            self.results = {key: _if_normalised(result) for key, result in self.results.items()}
        fits = {name: self._fit(name, fitted) for name in names if name in fitted}
        kinds = ("mle", *_MOMENTS, *_FROM_INFORMATION)
        matrix = tuple(tuple(self.results[self._entry(r, c)] for c in names) for r in names if not self.irregular)
        written = print_term(self.problem.written)
        density = self.solved.density if self.solved else Formula(written, symbols(written))
        return Derivation(
            self.family,
            density,
            tuple(
                Estimator(name, {kind: self.results[kind, name] for kind in kinds}, fits.get(name)) for name in names
            ),
            matrix or None,
            self.irregular,
            self.solved.equations if self.solved else (),
            (statement(self.problem, density), *self._sections(), *irregularity(self.problem)),
            self.at,
            len(self.sample) if self.sample else None,
            self.sample.taken if self.sample else "",
        )

    def _solve(self) -> tuple[Solved | None, str]:
        try:
            solved = self.budget.run("algebra.tasks.solve", self.problem)
        except Stopped as error:
            return None, f"the search for a closed form {error}"
        return solved, solved.why_unsolved if solved else "the density has no plain formula to work from"

    def maximise(self) -> Point:
        """Settles each MLE, and returns the estimates from the data."""
        closed = dict(self.solved.estimators) if self.solved else {}
        check = self.judge.maxima() if closed else Check(None, "")
        fitted, is_maximum = self._fitted()
        if is_maximum is False and closed:
            check = Check(False, "a search of the likelihood of the data")
        if check.agrees is False:
            self.judge.recipe = Recipe()
            fitted, is_maximum = self._fitted()
        for name in self.problem.estimated:
            value = fitted.get(name)
            if name in closed and check.agrees is not False:
                shown: Value = value if value is None or math.isfinite(value) else _infinite_or_undefined(value)
                result = result_of(closed[name], check, shown)
            elif value is not None and is_maximum:
                result = Result(Verdict.TESTED, f"{self._unsolved}; the value is a numeric maximum", None, value)
            elif name in closed:
                result = result_of(closed[name], check)
            else:
                lost = ", and no maximum of the data's likelihood was found inside the domain" if self.sample else ""
                result = not_found(self._unsolved + lost)
            self.results["mle", name] = result
        return {name: value for name, value in fitted.items() if isinstance(self.results["mle", name].value, float)}

    def _fitted(self) -> tuple[Point, bool | None]:
        if self.sample is None:
            return {}, None
        known = {name: self.at[name] for name in self.problem.known}
        try:
            found: tuple[Point, bool | None] = self.budget.run(
                "numerics.estimates.fitted", self.problem, self.judge.recipe, self.sample.columns["x"], known
            )
        except Stopped:
            return {}, None
        return found

    def moments(self, name: str, kinds: tuple[str, ...]) -> None:
        for kind in kinds:
            key = (kind, name)
            if not self.results["mle", name].formula:
                self.results[key] = not_found("it needs a closed form of the MLE")
            elif kind != "bias" and not self.results["bias", name].formula:
                self.results[key] = not_found("it needs the exact bias")
            elif finding := self._find(key, _MISSING[kind]):
                value = self._corrected(name, self._estimates()) if kind == "unbiased" else self._value(key)
                self.results[key] = result_of(finding, self.judge.by_simulation(key, finding), value)

    def information(self) -> None:
        names = self.problem.estimated
        entries = list(dict.fromkeys(self._entry(row, column) for row in names for column in names))
        is_stuck = False
        for key in (*entries, *((kind, name) for kind in _FROM_INFORMATION for name in names)):
            if self.irregular:
                self.results[key] = not_found(f"the model is not regular: {self.irregular}")
                continue
            is_ready = self.solved and not is_stuck and (key in entries or all(e in self.findings for e in entries))
            self.results[key] = not_found("no formula was found")
            if is_ready and (finding := self._find(key, "no formula was found")):
                self.results[key] = result_of(finding, self.judge.by_quadrature(key), self._value(key))
            is_stuck |= key in self._timed_out
            if self._is_on_the_edge(key, self.at):
                self.results[key] = not_found("the values lie on the edge of the domain, where it does not apply")
            elif not self.results[key].formula:
                self.results[key] = self._by_quadrature(key, self.results[key].reason)

    def _entry(self, *names: str) -> Key:
        return ("fisher", *sorted(names, key=self.problem.estimated.index))

    def _find(self, key: Key, missing: str) -> Finding | None:
        """Where nothing is found, the result says why."""
        try:
            finding: Finding | None = self.budget.run("algebra.tasks.find", self.problem, key)
        except Stopped as error:
            finding, missing = None, f"the search for a formula {error}"
            self._timed_out |= {key} if isinstance(error, OutOfTime) else set()
        if finding:
            self.findings[key] = finding
        else:
            self.results[key] = not_found(missing)
        return finding

    def _value(self, key: Key) -> Value:
        """A formula that is a number needs no values, and one that is infinite needs none either."""
        return self.judge.values(key, self.at)[0]

    def _is_on_the_edge(self, key: Key, point: Point) -> bool:
        """The theory of the information holds only inside the domain."""
        if key[0] not in ("fisher", *_FROM_INFORMATION):
            return False
        return bool(self.budget.run("numerics.validation.is_on_the_edge", self.problem, point))

    def _by_quadrature(self, key: Key, why: str) -> Result:
        if not {*self.problem.parameters, *(() if key[0] == "fisher" else ("N",))} <= self.at.keys():
            return not_found(f"{why}; --at with every parameter and N gives a number")
        measured = self.judge.quadrature(self.at).get(key)
        if measured is None:
            return not_found(f"{why}, and no quadrature was accurate enough")
        return Result(Verdict.TESTED, f"{why}; the value is by quadrature", None, measured.value)

    def _estimates(self) -> Point:
        values = {name: self.results["mle", name].value for name in self.problem.estimated}
        return {name: value for name, value in values.items() if isinstance(value, float)}

    def _at_estimates(self, estimates: Point) -> Point:
        assert self.sample
        return {
            **{name: self.at[name] for name in self.problem.known},
            **estimates,
            "N": float(len(self.sample)),
        }

    def _corrected(self, name: str, estimates: Point) -> float | None:
        """The unbiased estimator's value for the data."""
        if name not in estimates:
            return None
        point, key = self._at_estimates(estimates), ("unbiased", name)
        if self.judge.values(key, point) != [0]:
            return None
        try:
            value: float | None = self.budget.run("numerics.density.number", self.findings[key].term, point)
        except Stopped:
            return None
        return value

    def value_at(self, key: Key, point: Point) -> float | None:
        """By its formula where one was accepted, and otherwise by quadrature where that applies."""
        if self._is_on_the_edge(key, point):
            return None
        if self.results[key].formula:
            value = self.judge.values(key, point)[0]
            return value if isinstance(value, float) else None
        is_possible = key[0] in _FROM_INFORMATION and not self.irregular and {*self.problem.parameters} <= point.keys()
        measured = self.judge.quadrature(point).get(key) if is_possible else None
        return measured.value if measured else None

    def _fit(self, name: str, estimates: Point) -> Fit:
        point, fit = self._at_estimates(estimates), Fit(estimates[name])
        for kind, words in (("variance", "the exact variance"), ("cramer_rao", "the information")):
            if (variance := self.value_at((kind, name), point)) is not None and variance >= 0:
                fit = replace(fit, standard_error=math.sqrt(variance), error_from=words)
                break
        if isinstance(unbiased := self.results["unbiased", name].value, float):
            return replace(fit, corrected=unbiased, corrected_by="the unbiased estimator")
        for kind, words in (("bias", "the exact bias"), ("bias_first_order", "the first-order bias")):
            if (bias := self.value_at((kind, name), point)) is not None:
                return replace(fit, corrected=fit.estimate - bias, corrected_by=words)
        return fit

    def _sections(self) -> tuple[Section, ...]:
        if self.solved is None:
            return ()
        accepted = frozenset(key for key, result in self.results.items() if result.formula)
        try:
            sections: tuple[Section, ...] = self.budget.run("algebra.tasks.tell", self.problem, accepted)
        except Stopped as error:
            return (Section("The derivation", (Passage(f"Writing it out {error}."),)),)
        return sections


def _is_normalised(problem: Problem, budget: Budget) -> bool:
    try:
        return bool(budget.run("algebra.tasks.is_normalised", problem))
    except Stopped:
        return False


def _if_normalised(result: Result) -> Result:
    if result.verdict is not Verdict.PROVED:
        return result
    reason = f"{result.reason}; but that the density has mass 1 was only seen numerically"
    return replace(result, verdict=Verdict.TESTED, reason=reason)


def _infinite_or_undefined(value: float) -> Value:
    return "undefined" if math.isnan(value) else "infinite"
