"""Each exact result, tried against numbers that come from the density as it was written."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from sympy import Expr

from symbolic.deriving.algebra.statistics import OverRows
from symbolic.deriving.algebra.tidying import is_finite
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key, Measured
from symbolic.deriving.inputs.problem import Point, Problem
from symbolic.deriving.judging.proposals import Proposal
from symbolic.deriving.judging.values import Valuer
from symbolic.deriving.numerics import moments
from symbolic.deriving.numerics.density import Array, Columns, allowed, evaluated, log_density, number
from symbolic.deriving.numerics.examples import example, example_sample
from symbolic.deriving.numerics.fitting import is_maximum
from symbolic.deriving.numerics.information import by_quadrature
from symbolic.deriving.numerics.posterior import LogPosterior, PosteriorSummary
from symbolic.errors import InputError
from symbolic.terms import Term, Var, build, substitute

_DRAWS = 150_000
_SIMULATED_SIZES = (12, 24, 48, 96)
_STANDARD_ERRORS = 4.5
_QUADRATURE_ERRORS = 30


@dataclass(frozen=True, slots=True)
class Check:
    agrees: bool | None  # None where it could not be tried
    words: str


def _all(agreed: Iterable[bool], words: str, otherwise: str) -> Check:
    agreed = list(agreed)
    return Check(all(agreed), words) if agreed else Check(None, otherwise)


class CrossChecks:
    def __init__(self, problem: Problem, workings: Workings) -> None:
        self._problem, self._workings = problem, workings
        self._setting, self._mean = cache(self._find_setting), cache(self._measure_mean)
        self._quadrature, self._estimates = cache(self._integrate), cache(self._simulate)
        self._posterior = cache(self._summarise)
        self._spare = len(problem.estimated) * bool(problem.covariates)  # rows that a regression uses up

    def _find_setting(self, place: int, size: int, needs: tuple[Term, ...] = ()) -> Valuer | None:
        found = example(self._problem, place, size, needs)
        return found and Valuer(self._problem, self._workings, found[1], found[0])

    def _needs(self, positive: tuple[Expr, ...]) -> tuple[Term, ...]:
        terms = (self._workings.model.row_term(need) for need in positive if not need.has(OverRows))
        return tuple(map(build.positive, terms))

    def maxima(self, estimate: Callable[[Columns, Point, Point], Point]) -> Check:
        """`estimate` takes a sample, the known parameters, and the true ones to start a search from."""
        problem, verdicts = self._problem, []
        for place, size in ((0, 5), (1, 30), (2, 5), (0, 30)):
            if found := example_sample(problem, place, size + self._spare):
                truth, columns = found
                known = {name: value for name, value in truth.items() if name not in problem.estimated}
                verdicts.append(is_maximum(problem, columns, known | estimate(columns, known, truth)))
        verdicts = [verdict for verdict in verdicts if verdict is not None]
        words = f"a search of the likelihood of {len(verdicts)} random samples"
        return _all(map(bool, verdicts), words, "no random sample had its maximum inside the domain")

    def matched_moments(self, terms: dict[str, Term], orders: Iterable[int]) -> Check:
        problem, agreed = self._problem, []
        for found in filter(None, (example_sample(problem, place, 200) for place in range(2))):
            valuer, x = Valuer(problem, self._workings, found[1], found[0]), found[1][problem.letter]
            at = {**found[0], "N": 1.0} | {name: valuer.of_term(term) or 0.0 for name, term in terms.items()}
            for order in orders if np.isfinite(list(at.values())).all() and allowed(problem.bounds, at) else ():
                power = build.power(Var(problem.letter, (build.ONE,)), build.num(order))
                if measured := moments.by_engine(problem, power, {}, at):
                    agreed.append(measured.agrees_with(float((x**order).mean()), 1000))
        return _all(agreed, "the moments of random samples", "no random sample had its estimate inside the domain")

    def information(self, key: Key, proposal: Proposal) -> Check:
        agreed = []
        for place in range(1 if self._spare > 3 else 2):
            if setting := self._setting(place, 7 if self._problem.is_plain else self._spare + 2):
                measured, value = self._quadrature(setting).get(key), setting.of_formula(proposal.value)
                if measured and isinstance(value, float):
                    agreed.append(measured.agrees_with(value, _QUADRATURE_ERRORS))
        return _all(agreed, "quadrature", "no quadrature was accurate enough")

    def _integrate(self, setting: Valuer) -> dict[Key, Measured]:
        return by_quadrature(self._problem, setting.columns, setting.at)

    def moment(self, kind: str, term: Term, target: Term, proposal: Proposal) -> Check:
        """Of the estimator `term`. That of an unbiased estimator is its bias."""
        if proposal.witness is not None:
            return self._witness(term, proposal.witness)
        if proposal.value is not None and not is_finite(proposal.value):
            return Check(None, "it has no finite value to compare")
        agreed, is_exact = [], moments.is_polynomial(term, self._problem.letter)
        for place, smallest in ((0, 3), (1, 4 if self._spare else 5)):
            sizes = range(max(smallest, self._spare + smallest - 2), 12 + self._spare)
            probe = next(self._probes(proposal, place, sizes, lambda size: size - 2 * (not is_exact)), None)
            if not probe or not (measured := self._by_engine(kind, term, target, probe[0])):
                break
            agreed.append(measured.agrees_with(probe[1], 3))
        if agreed:
            return Check(all(agreed), "a Gauss rule that is exact for it" if is_exact else "quadrature")
        probes = (
            next(self._probes(proposal, k, [n + k + self._spare for n in _SIMULATED_SIZES[k:]], lambda n: n // 4), None)
            for k in range(2)
        )
        simulated = (self._by_simulation(kind, term, target, *probe) for probe in probes if probe)
        return _all(simulated, "simulation", "it has no finite value to simulate")

    def _probes(
        self, proposal: Proposal, place: int, sizes: Iterable[int], smaller: Callable[[int], int]
    ) -> Iterator[tuple[Valuer, float]]:
        """Points at which the moment exists with room to spare, even for a smaller sample; and its value there."""
        for size in sizes:
            room = {"N": build.num(max(smaller(size), 1))} if not self._spare else {}
            needs = self._needs(proposal.positive)
            setting = self._setting(place, size, (*needs, *(substitute(need, room) for need in needs)))
            value = setting and (0.0 if proposal.value is None else setting.of_formula(proposal.value))
            if setting and isinstance(value, float):
                yield setting, value

    def _measure_mean(self, term: Term, setting: Valuer) -> Measured | None:
        measured = moments.by_engine(self._problem, term, setting.columns, setting.at)
        return measured if measured and np.isfinite(measured.value) else None

    def _by_engine(self, kind: str, term: Term, target: Term, setting: Valuer) -> Measured | None:
        mean, truth = self._mean(term, setting), number(target, setting.at)
        if mean is None or truth is None:
            return None
        if kind in ("bias", "unbiased"):
            return Measured(mean.value - truth, mean.error)
        square = self._mean(build.power(term, build.TWO), setting)
        return square and moments.from_raw(kind, mean, square, truth)

    def _simulate(self, term: Term, setting: Valuer, count: int) -> Array:
        return moments.simulated(self._problem, term, setting.columns, setting.at, count)

    def _by_simulation(self, kind: str, term: Term, target: Term, setting: Valuer, value: float) -> bool:
        """A first miss may be chance, so a larger simulation decides."""
        truth, counts = (
            evaluated(target, setting.at),
            (int(draws // setting.at["N"]) for draws in (_DRAWS, 20 * _DRAWS)),
        )
        errors = (self._estimates(term, setting, count) - truth for count in counts)
        measured = (moments.summary(kind, each, self._problem.law.discrete) for each in errors)
        return any(each.agrees_with(value, _STANDARD_ERRORS) for each in measured)

    def _witness(self, term: Term, witness: Expr) -> Check:
        setting = self._setting(0, 9)
        value = setting and setting.of_formula(witness)
        if not setting or not isinstance(value, float):
            return Check(None, "that sample has no value")
        sample = np.full(9, value)
        estimate = Valuer(self._problem, self._workings, {self._problem.letter: sample}, setting.at).of_term(term)
        is_possible = np.isfinite(log_density(self._problem, sample, setting.at)).all()
        return Check(bool(is_possible and estimate is not None and not np.isfinite(estimate)), "that sample")

    def _summarise(self) -> tuple[Valuer, LogPosterior, PosteriorSummary] | None:
        if not (found := example_sample(self._problem, 0, 12)):
            return None
        at = {name: value for name, value in found[0].items() if name not in self._problem.estimated}
        kernel = LogPosterior(self._problem, found[1], at)
        try:
            summary = kernel.summary()
        except InputError:  # the example's, not the user's
            return None
        return (Valuer(self._problem, self._workings, found[1], at), kernel, summary) if summary else None

    def posterior(self, kind: str, proposal: Proposal) -> Check:
        untried = Check(None, "no quadrature was accurate enough")
        if not (found := self._posterior()):
            return untried
        valuer, kernel, summary = found
        if kind == "law":
            points = np.clip(summary.centre + summary.width * np.array([0.1, 0.5, 1]), summary.lower, summary.upper)
            densities = (valuer.at | {self._problem.estimated[0]: float(point)} for point in points)
            values = [
                Valuer(self._problem, self._workings, valuer.columns, at).of_formula(proposal.value) for at in densities
            ]
            pairs = list(zip(values, np.exp(kernel.heights(points) - summary.log_mass), strict=True))
        elif all(isinstance(gap := valuer.of_formula(need), float) and gap > 0 for need in proposal.positive):
            pairs = [(valuer.of_formula(proposal.value), getattr(summary, kind))]
        else:
            return untried
        slack = 1e-6 * summary.width * (kind in ("mean", "mode"))
        agreed = (
            abs(a - b) <= 1e-5 * abs(a) + slack for a, b in pairs if isinstance(a, float) and isinstance(b, float)
        )
        return _all(agreed, "quadrature of prior times likelihood", untried.words)
