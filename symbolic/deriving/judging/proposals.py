"""The exact half's answer to each question, before any cross-check."""

from dataclasses import dataclass, replace

from sympy import Expr

from symbolic.deriving.algebra.expectations import MeanFound
from symbolic.deriving.algebra.properties import Properties
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.steps import EdgeStep, EndsStep, MeanStep, MedianStep, QuadraticStep
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.inputs.problem import Candidate
from symbolic.deriving.results import PrintedFormula
from symbolic.terms import Op, Term

_MAXIMA = {
    MeanStep: "the score, which falls through zero once",
    QuadraticStep: "the one root of a quadratic score in the domain",
    EdgeStep: "a likelihood that is monotone up to the edge of the support",
    EndsStep: "a likelihood that grows as the ends of the support close in",
    MedianStep: "the sum of absolute deviations, which a median makes least",
}


@dataclass(frozen=True, slots=True)
class Proposal:
    """An estimator has a `term` in the sample; any other result has a `value` in the parameters."""

    formula: PrintedFormula
    argument: str  # completes "from ..."
    value: Expr | None = None
    term: Term | None = None
    positive: tuple[Expr, ...] = ()
    proved: bool = True  # False where a step was only seen to hold
    witness: Expr | None = None


def estimator(workings: Workings, name: str) -> Proposal | None:
    if candidate := workings.problem.candidate(name):
        return _candidate(workings, candidate)
    solution, target = workings.solution, workings.estimand(name)
    if not solution.solves(target):
        return None
    if not target.is_Symbol:
        argument = "the invariance of the MLE"
    elif solution.least_squares:
        argument = "least squares"
    else:
        steps = (type(step) for step in solution.steps if step.parameter == target)
        argument = _MAXIMA[next(steps, MeanStep)]
    estimate = solution.estimate_of(target)
    return Proposal(solution.formula(estimate), argument, term=solution.term(estimate), proved=solution.proved)


def _candidate(workings: Workings, candidate: Candidate) -> Proposal | None:
    found, matching = workings.by_moments(candidate), workings.matching
    if found is None or matching is None:
        return None
    argument = "setting the moments equal to those of the sample"
    return Proposal(workings.model.formula(found), argument, term=workings.term(candidate), proved=matching.proved)


def moment(properties: Properties, kind: str) -> Proposal | None:
    solution = properties.means.solution
    proved = solution.proved or properties.term is not None
    if kind != "unbiased":
        found = properties.bias if kind == "bias" else properties.variance if kind == "variance" else properties.mse
        return _of(found, solution.model.formula(found.value), proved) if found else None
    if not (correction := properties.correction):
        return None
    corrected = correction.estimator.xreplace(solution.estimators)
    corrected = tidy(corrected) if correction.estimator.is_Mul else corrected
    return Proposal(
        solution.formula(corrected), "the exact bias", None, solution.term(corrected), correction.positive, proved
    )


def _of(found: MeanFound, formula: PrintedFormula, proved: bool = True) -> Proposal:
    return Proposal(formula, found.argument, found.value, None, found.positive, proved, found.witness)


def information(workings: Workings, key: Key) -> Proposal | None:
    source, (kind, *names) = workings.information, key
    if kind == "fisher":
        value, argument = (
            source.entry(*map(workings.estimand, names)),
            "the expected second derivative of the log density",
        )
    elif kind == "cramer_rao":
        value, argument = source.bound(workings.estimand(names[0])), "the inverse of the information"
    else:
        value, argument = source.first_order_bias(workings.estimand(names[0])), "the formula of Cox and Snell"
    return None if value is None else Proposal(workings.model.formula(value), argument, value)


def posterior(workings: Workings, kind: str) -> Proposal | None:
    if not (law := workings.posterior):
        return None
    if kind == "law":
        formula = law.formula([workings.model.formula(value) for value in law.values.values()])
        return Proposal(formula, "the kernel of prior times likelihood", law.density(workings.model.estimated[0]))
    found = law.mode() if kind == "mode" else law.moment(Op.EXPECTATION if kind == "mean" else Op.VARIANCE)
    if found is None:
        return None
    positive = tuple(need for need in found.positive if not (need.has(N) and workings.model.facts.is_positive(need)))
    return _of(replace(found, positive=positive), workings.model.formula(found.value))
