"""The order of a derivation. Each result has its own budget, so one that is not found leaves the rest."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from symbolic.deriving import tasks
from symbolic.deriving.findings import FROM_INFORMATION, Key
from symbolic.deriving.formulas import abbreviated_formula
from symbolic.deriving.inputs.data import Sample
from symbolic.deriving.inputs.names import names_in_words, point_of, require_a_size
from symbolic.deriving.inputs.problem import Problem
from symbolic.deriving.results import Estimates, Fit, Paragraph, Report, Result, Section, not_found
from symbolic.errors import InputError
from symbolic.report.plain import symbols
from symbolic.workers import OutOfTime, Stopped

MOMENTS = ("bias", "variance", "mse")
_POSTERIOR = ("law", "mean", "variance", "mode")
_NEEDS = {"variance": ("bias",), "mse": ("bias", "variance"), "unbiased": ("bias",)}


class Deriver:
    def __init__(self, problem: Problem, at: Mapping[str, float], sample: Sample | None, seconds: float) -> None:
        point = point_of((*problem.parameters, *problem.constants, "N"), at)
        require_a_size(point)
        if sample and (missing := [name for name in problem.known if name not in point]):
            example = f"--at '{missing[0]}=...'"
            raise InputError(f"estimating from data needs the known {names_in_words(missing)}: give {example}")
        if sample and point.setdefault("N", float(len(sample))) != len(sample) and problem.covariates:
            raise InputError(f"with covariates, N is the number of rows: {len(sample)}, not {point['N']:g}")
        self.job = _prepared(tasks.DerivationJob(problem, point, sample, seconds))
        self.problem, self.at = self.job.problem, point
        self.results: dict[Key, Result] = {}
        self._stuck: dict[Key, str] = {}
        fault = problem.irregularity()
        self.irregular = f"the model is not regular: {symbols(fault.replace('$', ''))}" if fault else None
        if problem.observed:
            self.irregular = "the expected information depends on how the times came to be censored"

    @property
    def accepted(self) -> frozenset[Key]:
        return frozenset(key for key, result in self.results.items() if result.formula)

    def result(self, key: Key) -> Result:
        if key not in self.results:
            if key[0] in FROM_INFORMATION and self.irregular:
                return not_found(self.irregular)
            if key[0] == "bias_first_order" and self.problem.covariates:
                return not_found("it is not derived for a model with covariates")
            self.results[key] = self._sought(key)
        return self.results[key]

    def _sought(self, key: Key) -> Result:
        """What rests on a search that ran out of time is not searched for again."""
        for kind in _NEEDS.get(key[0], ()):
            self.result((kind, key[1]))
        earlier = (other for other in self._stuck if _rests_on(key, other))
        stuck = self._stuck[other] if (other := next(earlier, None)) else ""
        try:
            return self.job.run(tasks.result, key, stuck)
        except Stopped as error:
            self._stuck |= {key: str(error)} if isinstance(error, OutOfTime) else {}
            if not stuck:
                with suppress(Stopped):
                    return self.job.run(tasks.result, key, str(error))
            return not_found(f"the search for it {error}")

    def estimates(self, name: str, kinds: Iterable[str], fit: Fit | None = None) -> Estimates:
        candidate = self.problem.candidate(name)
        results = {"estimate" if candidate else "mle": self.result(("estimate", name))}
        results |= {kind: self.result((kind, name)) for kind in kinds}
        target = candidate.target if candidate else name
        method = "maximum likelihood" if not candidate else "given" if candidate.term else "moments"
        return Estimates(target, results, fit, method, abbreviated_formula(self.problem.estimands[target]))

    def report(self, name: str) -> Report:
        problem, sample, names = self.problem, self.job.sample, self.problem.estimated
        posterior = {kind: self.result(("posterior", kind)) for kind in _POSTERIOR} if problem.prior else None
        entries = ((self.result(("fisher", *sorted((r, c), key=names.index))) for c in names) for r in names)
        information = None if self.irregular else tuple(map(tuple, entries))
        kinds = (*MOMENTS, "unbiased", "cramer_rao", "bias_first_order")
        parameters = [self.estimates(each, kinds) for each in problem.estimands]
        candidates = tuple(self.estimates(each.name, MOMENTS) for each in problem.candidates)
        fits: dict[str, Fit | None] = {}
        with suppress(Stopped):
            fits = self.job.run(tasks.fits, self.accepted) if sample else {}
        plain = replace(self.job, sample=None, stuck="stopped")
        try:
            setting, sections = self.job.run(tasks.setting), self.job.run(tasks.sections, self.accepted)
        except Stopped as error:
            failure = Section("maximum", "The derivation", (Paragraph(f"Writing it out {error}."),))
            setting, sections = plain.run(tasks.setting), (*plain.run(tasks.sections, frozenset()), failure)
        return Report(
            name,
            setting,
            tuple(replace(each, fit=fits.get(each.parameter)) for each in parameters),
            candidates,
            information,
            self.irregular and self.irregular.removeprefix("the model is not regular: "),
            posterior,
            sections,
            self.at,
            len(sample) if sample else None,
            sample.taken if sample else "",
        )


def _rests_on(key: Key, other: Key) -> bool:
    if key[0] in FROM_INFORMATION:
        return other[0] == "fisher"
    return key[0] == other[0] == "posterior" or (key[1] == other[1] and other[0] in _NEEDS.get(key[0], ()))


def _prepared(job: tasks.DerivationJob) -> tasks.DerivationJob:
    with suppress(Stopped):
        job = replace(job, problem=replace(job, sample=None).run(tasks.simplified))
    try:
        job = replace(job, problem=job.run(tasks.validated))
    except Stopped as error:
        raise InputError(f"the check that this is a density {error}") from None
    if job.problem.observed:
        with suppress(Stopped):
            job = replace(job, problem=replace(job, sample=None).run(tasks.with_survival))
    try:
        job.run(tasks.solve)
    except Stopped as error:
        return replace(job, stuck=str(error))
    return job
