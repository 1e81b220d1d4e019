"""The MLE, one parameter at a time: each is maximised over with the later ones held fixed, and then put back in."""

from sympy import Expr, Symbol

from symbolic.deriving.algebra.boundary import by_both_ends, by_edge
from symbolic.deriving.algebra.model import Model
from symbolic.deriving.algebra.score import by_median, by_one_mean, by_quadratic
from symbolic.deriving.algebra.steps import EdgeStep, MeanStep, Solution, Step
from symbolic.deriving.algebra.tidying import tidy


def solve(model: Model) -> Solution:
    steps: list[Step] = list(by_both_ends(model)) or _steps(model)
    estimators: dict[Symbol, Expr] = {}
    for step in reversed(steps):
        estimator = step.estimator.xreplace(estimators)
        if not estimator.has(*model.estimated):
            estimators[step.parameter] = tidy(estimator) if estimator != step.estimator else estimator
    return Solution(model, tuple(step for step in steps if step.parameter in estimators), estimators)


def _steps(model: Model) -> list[Step]:
    step = next(filter(None, (_step(model, parameter) for parameter in model.estimated)), None)
    if step is None or len(model.estimated) == 1:
        return [step] if step else []
    statistic = step.statistics[0].symbol
    if isinstance(step, MeanStep):
        typically = step.mean
    elif isinstance(step, EdgeStep) and step.statistics[0].of == model.x:
        typically = model.lower if statistic.name.endswith("SMALLEST") else model.upper
    else:
        typically = step.parameter
    return [step, *_steps(model.profiled(step.parameter, step.estimator, statistic, typically))]


def _step(model: Model, parameter: Symbol) -> Step | None:
    if model.lower.has(parameter) or model.upper.has(parameter):
        return by_edge(model, parameter)
    return by_one_mean(model, parameter) or by_median(model, parameter) or by_quadratic(model, parameter)
