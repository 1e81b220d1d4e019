"""The verdict on each result: `proved` needs an exact argument, and numbers that agree with it. It runs in a worker."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
from sympy import Expr

from symbolic.checking.results import Verdict
from symbolic.deriving.algebra.properties import Properties
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.tidying import inequality
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import FROM_INFORMATION, Key, Measured
from symbolic.deriving.formulas import abbreviated_formula
from symbolic.deriving.inputs.data import Sample
from symbolic.deriving.inputs.problem import SIZE, Candidate, Point, Problem, names_in
from symbolic.deriving.judging import proposals
from symbolic.deriving.judging.crosschecks import Check, CrossChecks
from symbolic.deriving.judging.proposals import Proposal
from symbolic.deriving.judging.values import Valuer, as_value
from symbolic.deriving.numerics import fitting, information, moments
from symbolic.deriving.numerics.density import Columns, allowed, number
from symbolic.deriving.numerics.posterior import LogPosterior, PosteriorSummary
from symbolic.deriving.numerics.validation import is_on_the_edge
from symbolic.deriving.results import Result, Value, not_found
from symbolic.errors import InputError
from symbolic.exact import Unsupported
from symbolic.terms import Term, build, free_names

_MISSING = {
    "bias": "no closed form of its mean was found",
    "variance": "no closed form of its variance was found",
    "mse": "no closed form of its variance was found",
    "unbiased": "no rescaling or shift was found that removes the bias",
}


class Judge:
    """`stuck` says why the exact half must not be asked, as in "ran out of time (10 s)"."""

    def __init__(self, problem: Problem, at: Point, sample: Sample | None, stuck: str = "") -> None:
        self.problem, self.at, self._stuck = problem, at, stuck
        self.columns: Columns = {name: np.asarray(each) for name, each in sample.columns.items()} if sample else {}
        self.proposals: dict[Key, Proposal | None] = {}
        self._means: dict[tuple[Term, float], Measured | None] = {}
        self._valuers: dict[tuple[tuple[str, float], ...], Valuer] = {}
        self._quadratures: dict[Valuer, dict[Key, Measured]] = {}

    @cached_property
    def workings(self) -> Workings | None:
        with suppress(Unsupported):
            return None if self._stuck else Workings(self.problem)
        return None

    @cached_property
    def _checks(self) -> CrossChecks:
        assert self.workings
        return CrossChecks(self.problem, self.workings)

    def valuer(self, at: Point) -> Valuer:
        key = tuple(at.items())
        if key not in self._valuers:
            self._valuers[key] = Valuer(self.problem, self.workings, self.columns, at)
        return self._valuers[key]

    def proposal(self, key: Key) -> Proposal | None:
        if key not in self.proposals:
            self.proposals[key] = None
            with suppress(Unsupported):
                self.proposals[key] = self._propose(self.workings, key) if self.workings else None
        return self.proposals[key]

    def _propose(self, workings: Workings, key: Key) -> Proposal | None:
        kind, name = key[:2]
        if kind == "estimate":
            return proposals.estimator(workings, name)
        if kind == "posterior":
            return proposals.posterior(workings, name)
        if kind in FROM_INFORMATION:
            return proposals.information(workings, key)
        properties = workings.properties(name)
        return proposals.moment(properties, kind) if properties else None

    def result(self, key: Key, stuck: str = "") -> Result:
        """With `stuck`, only numbers are sought for this one result."""
        if stuck:
            self.proposals[key] = None
        why = (stuck or self._stuck) and f"the search for a formula {stuck or self._stuck}"
        if key[0] == "estimate":
            candidate = self.problem.candidate(key[1])
            return self._candidate(candidate, why) if candidate else self._mle(key[1], why)
        if key[0] == "posterior":
            return self._posterior(key, why)
        return self._information(key, why) if key[0] in FROM_INFORMATION else self._moment(key, why)

    def _judged(self, proposal: Proposal, try_it: Callable[[], Check], value: Value) -> Result:
        assert self.workings
        try:
            check = try_it()
        except InputError as error:  # the law cannot be drawn from
            check = Check(None, str(error))
        if check.agrees is False:
            return not_found(f"a formula was derived, but {check.words} contradicts it; this is our bug")
        verdict, reason = Verdict.TESTED, f"from {proposal.argument}; confirmed by {check.words}"
        if check.agrees is None:
            verdict, reason = Verdict.UNDECIDED, f"from {proposal.argument}, but not cross-checked: {check.words}"
        elif not proposal.proved:
            reason += "; but one step was only tried numerically"
        elif not self.problem.is_normalised:
            reason += "; but that the density has mass 1 was only seen numerically"
        else:
            verdict = Verdict.PROVED
        conditions = tuple(self.workings.model.formula(inequality(need)) for need in proposal.positive)
        return Result(verdict, reason, proposal.formula, value, conditions)

    # Estimates.

    @cached_property
    def known(self) -> Point:
        means = {
            name: float(self.columns[letter].mean()) for name, letter in self.problem.means.items() if self.columns
        }
        return {name: value for name, value in self.at.items() if name not in self.problem.estimated} | means

    @cached_property
    def _proposed_forms(self) -> dict[str, Term]:
        found = {name: self.proposal(("estimate", name)) for name in self.problem.estimated}
        return {name: each.term for name, each in found.items() if each and each.term}

    def _estimate(self, forms: dict[str, Term], columns: Columns, known: Point, start: Point | None) -> Point:
        valuer = Valuer(self.problem, self.workings, columns, known)
        closed = {name: value for name, term in forms.items() if (value := valuer.of_term(term)) is not None}
        if len(closed) == len(self.problem.estimated):
            return closed
        return closed | (fitting.maximum(self.problem, columns, known | closed, start) or {})

    @cached_property
    def _maxima(self) -> Check:
        forms = self._proposed_forms
        try:
            check = self._checks.maxima(lambda *arguments: self._estimate(forms, *arguments))
        except InputError as error:
            check = Check(None, str(error))
        if self.columns and check.agrees is not False:
            estimates = self._estimate(forms, self.columns, self.known, None)
            if fitting.is_maximum(self.problem, self.columns, self.known | estimates) is False:
                return Check(False, "a search of the likelihood of the data")
        return check

    @property
    def closed_forms(self) -> dict[str, Term]:
        return self._proposed_forms if self._proposed_forms and self._maxima.agrees is not False else {}

    def estimate(self, columns: Columns, start: Point | None = None) -> Point:
        """The MLE, without any parameter for which no maximum was found."""
        return self._estimate(self.closed_forms, columns, self.known, start)

    @cached_property
    def estimates(self) -> Point:
        found = self.estimate(self.columns) if self.columns else {}
        is_smooth_regression = (
            self.problem.predictor and not self.problem.irregularity()
        )  # the search has tested its top
        is_searched = found.keys() - self.closed_forms.keys() and not is_smooth_regression
        if is_searched and not fitting.is_maximum(self.problem, self.columns, self.known | found):
            return {name: found[name] for name in self.closed_forms}
        return found

    def _mle(self, name: str, why: str) -> Result:
        proposal, target = self.proposal(("estimate", name)), self.problem.estimands[name]
        if proposal and proposal.term and self.closed_forms:
            return self._judged(
                proposal, lambda: self._maxima, as_value(self.valuer(self.known).of_term(proposal.term))
            )
        if proposal:
            why = self._judged(proposal, lambda: self._maxima, None).reason
        elif not why and not free_names(self.problem.law.density) & set(self.problem.estimated):
            why = "it is not unique: the likelihood is the same wherever the support holds the sample"
        why = why or ("no closed form was found" if self.workings else "the density has no plain formula to work from")
        if (value := number(target, self.known | self.estimates)) is not None:
            return Result(Verdict.TESTED, f"{why}; the value is by {fitting.METHOD}", None, value)
        is_lost = self.columns and not free_names(target) & set(self.problem.estimated) <= self.estimates.keys()
        return not_found(why + ", and no maximum of the data's likelihood was found inside the domain" * bool(is_lost))

    def _candidate(self, candidate: Candidate, why: str) -> Result:
        if candidate.term:
            value = as_value(self.valuer(self.known).of_term(candidate.term))
            return Result(Verdict.ASSUMED, "as it was given", abbreviated_formula(candidate.term), value)
        proposal = self.proposal(("estimate", candidate.name))
        if proposal and proposal.term:
            result = self._judged(
                proposal, lambda: self._matched, as_value(self.valuer(self.known).of_term(proposal.term))
            )
            if isinstance(result.value, float) and not allowed(self.problem.bounds, {candidate.target: result.value}):
                outside = f"for these data it comes to {result.value:.6g}, which lies outside the domain"
                return replace(result, verdict=Verdict.UNDECIDED, reason=outside, value=None)
            return result
        why = why or "the equations for the moments were not solved in closed form"
        if found := self._matched_numerically:
            return Result(Verdict.TESTED, f"{why}; the value is by SciPy's root finder", None, found[candidate.target])
        return not_found(why)

    @cached_property
    def _matched(self) -> Check:
        assert self.workings and self.workings.matching
        found = {
            each.target: self.proposal(("estimate", each.name)) for each in self.problem.candidates if not each.term
        }
        terms = {name: each.term for name, each in found.items() if each and each.term}
        return self._checks.matched_moments(terms, self.workings.matching.moments)

    @cached_property
    def _matched_numerically(self) -> Point | None:
        if not self.columns:
            return None
        start = self.problem.example(0) | self.known | self.estimates
        return moments.matching_moments(self.problem, self.columns[self.problem.letter], start)

    # Moments.

    def estimator(self, name: str) -> Term | None:
        candidate = self.problem.candidate(name)
        if candidate and candidate.term:
            return candidate.term
        proposal = self.proposal(("estimate", name))
        is_accepted = proposal and (self._matched.agrees is not False if candidate else self.closed_forms)
        return proposal.term if proposal and is_accepted else None

    def target(self, name: str) -> Term:
        candidate = self.problem.candidate(name)
        return self.problem.estimands[candidate.target if candidate else name]

    def _moment(self, key: Key, why: str) -> Result:
        kind, name = key
        if self.problem.observed:
            return not_found("it depends on how the times came to be censored")
        if not (term := self.estimator(name)):
            return not_found(f"it needs a closed form of the {'estimator' if self.problem.candidate(name) else 'MLE'}")
        if proposal := self.proposal(key):
            tried = proposal.term or term
            value = self.value(key, self.at if proposal.term is None else self.known)
            return self._judged(proposal, lambda: self._checks.moment(kind, tried, self.target(name), proposal), value)
        why = why or _MISSING[kind]
        value = None if kind == "unbiased" else self.integrated(key, self.at)
        if value is None:
            return not_found(why)
        return Result(
            Verdict.TESTED, f"{why}; the value is by quadrature, which cannot show that it exists", None, value
        )

    def value(self, key: Key, at: Point) -> Value:
        """Of a proposal. Outside its conditions, the exact engine is asked again."""
        proposal, valuer = self.proposal(key), self.valuer(at)
        assert proposal
        gaps = {need: valuer.of_formula(need) for need in proposal.positive}
        if failed := [need for need, gap in gaps.items() if isinstance(gap, float) and gap < 1e-40]:
            return self._outside(key, failed, at) if key[0] in ("bias", "variance", "mse") else None
        if any(gap is None and need.free_symbols != {N} for need, gap in gaps.items()):
            return None
        return as_value(valuer.of_term(proposal.term)) if proposal.term else valuer.of_formula(proposal.value)

    def _outside(self, key: Key, failed: list[Expr], at: Point) -> Value:
        properties = self.workings and self.workings.properties(key[1])
        assert properties
        model, mean, size = properties.means.model, properties.mean, at.get("N", 2)
        gaps = {need: self.valuer(at).of_formula(need) for need in (mean.positive if mean else ())}
        failed += [need for need, gap in gaps.items() if isinstance(gap, float) and gap < 1e-40]
        more = [build.at_most(model.term(need), build.ZERO) for need in failed]
        more.append(build.equal(SIZE, build.ONE) if size == 1 else build.at_most(build.num(min(int(size), 9)), SIZE))
        outside = Properties(replace(properties.means, more=tuple(more)), properties.target, properties.term)
        with suppress(Unsupported):
            found = proposals.moment(outside, key[0])
            if found and not found.positive:
                return self.valuer(at).of_formula(found.value)
        return None

    def integrated(self, key: Key, at: Point) -> float | None:
        """A moment with no formula."""
        term, truth = self.estimator(key[1]), number(self.target(key[1]), at)
        if not term or truth is None or not {*names_in(self.problem.law), *free_names(term), "N"} <= at.keys():
            return None
        if (mean := self._mean(term, at)) is None or key[0] == "bias":
            return _accurate(Measured(mean.value - truth, mean.error)) if mean else None
        square = self._mean(build.power(term, build.TWO), at)
        return _accurate(moments.from_raw(key[0], mean, square, truth)) if square else None

    def _mean(self, term: Term, at: Point) -> Measured | None:
        if (term, at["N"]) not in self._means:
            found = None
            if moments.seems_integrable(self.problem, term, at):
                found = moments.by_convolution(self.problem, term, at) or moments.by_engine(self.problem, term, {}, at)
            self._means[term, at["N"]] = found if found and math.isfinite(found.value) else None
        return self._means[term, at["N"]]

    # The information.

    def _information(self, key: Key, why: str) -> Result:
        if is_on_the_edge(self.problem, self.at):
            return not_found("the values lie on the edge of the domain, where it does not apply")
        if proposal := self.proposal(key):
            return self._judged(proposal, lambda: self._checks.information(key, proposal), self.value(key, self.at))
        why = why or "no formula was found"
        if not {*self.problem.parameters, *(() if key[0] == "fisher" else ("N",))} <= self.at.keys():
            return not_found(f"{why}; --at with every parameter and N gives a number")
        if (value := self.by_quadrature(key, self.at)) is None:
            return not_found(f"{why}, and no quadrature was accurate enough")
        return Result(Verdict.TESTED, f"{why}; the value is by quadrature", None, value)

    def by_quadrature(self, key: Key, at: Point) -> float | None:
        valuer, problem = self.valuer(at), self.problem
        if problem.covariates and not (self.columns and at["N"] <= information.MOST_ROWS):
            return None
        if valuer not in self._quadratures:
            self._quadratures[valuer] = information.by_quadrature(problem, valuer.columns, valuer.at)
        measured = self._quadratures[valuer].get(key)
        return measured.value if measured else None

    # The posterior.

    @cached_property
    def _summary(self) -> PosteriorSummary | None:
        assert self.problem.prior
        is_complete = self.columns and names_in(self.problem.prior) <= self.known.keys()
        return LogPosterior(self.problem, self.columns, self.known).summary() if is_complete else None

    def _posterior(self, key: Key, why: str) -> Result:
        proposal, kind = self.proposal(key), key[1]
        law = self.workings.posterior if proposal and self.workings else None
        if proposal and law and self.workings:
            law.require_proper(self.workings.model, self.valuer(self.known).of_formula)
            value = None if kind == "law" else self.value(key, self.known)
            result = self._judged(proposal, lambda: self._checks.posterior(kind, proposal), value)
            if kind == "law" and result.formula:
                return replace(result, formula=law.with_numbers(result.formula, self.valuer(self.known).of_formula))
            if result.value is not None or not self._summary:
                return result
            why = "the conditions of its formula fail for these data"
        why = why or "prior times likelihood is no law of the catalogue"
        value = getattr(self._summary, kind) if self._summary and kind != "law" else None
        if value is None:
            return not_found(why + "; --data gives numbers" * (not self.columns))
        return Result(Verdict.TESTED, f"{why}; the value is by SciPy's quadrature", None, value)


def _accurate(measured: Measured) -> float | None:
    if abs(measured.value) <= measured.error < 1e-8:
        return 0.0
    return measured.value if measured.error <= 1e-3 * abs(measured.value) else None
