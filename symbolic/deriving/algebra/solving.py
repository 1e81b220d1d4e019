"""The MLE, one parameter at a time: each is maximised over with the later ones held fixed, and then put back in."""

from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.boundary import by_both_ends, by_edge
from symbolic.deriving.algebra.model import LinearPredictor, SymbolicFamily, hatted
from symbolic.deriving.algebra.regression import LeastSquares, by_ratio, least_squares
from symbolic.deriving.algebra.score import by_median, by_one_mean, by_quadratic
from symbolic.deriving.algebra.solution import Solution
from symbolic.deriving.algebra.statistics import Smallest
from symbolic.deriving.algebra.steps import EdgeStep, Maximisation, MeanStep
from symbolic.deriving.algebra.tidying import tidy


def solve(model: SymbolicFamily) -> Solution:
    if len(model.letters) > 1:
        return _with_differing_rows(model)
    steps: list[Maximisation] = list(by_both_ends(model)) or _steps(model)
    estimators: dict[Symbol, Expr] = {}
    for step in reversed(steps):
        estimator = step.estimator.xreplace(estimators)
        if not estimator.has(*model.estimated):
            estimators[step.parameter] = tidy(estimator) if estimator != step.estimator else estimator
    return Solution(model, tuple(step for step in steps if step.parameter in estimators), estimators)


def _with_differing_rows(model: SymbolicFamily) -> Solution:
    if model.lower.has(*model.estimated) or model.upper.has(*model.estimated):
        return Solution(model, (), {})
    hats = {parameter: hatted(parameter) for parameter in model.estimated}
    if model.predictor and (fit := least_squares(model, model.predictor)):
        return Solution(model, (), hats, fit.estimators, least_squares=fit)
    if len(hats) == 1 and (ratio := by_ratio(model, model.estimated[0])):
        return Solution(model, (), hats, {hats[ratio.parameter]: ratio.estimator}, ratio=ratio)
    return Solution(model, (), {})


def normal_mean(model: SymbolicFamily) -> LeastSquares | None:
    """An i.i.d. sample as a regression on a constant, where it is one."""
    predictors = (LinearPredictor(each, (each,), (S.One,), S.Zero, model) for each in model.estimated)
    return next(filter(None, (least_squares(model, each) for each in predictors)), None)


def _steps(model: SymbolicFamily) -> list[Maximisation]:
    """In the order that gets furthest. The support must be settled first, since the other arguments rest on it."""
    edges = [parameter for parameter in model.estimated if model.lower.has(parameter) or model.upper.has(parameter)]
    best: list[Maximisation] = []
    for parameter in edges or model.estimated:
        step = by_edge(model, parameter) if edges else _inside(model, parameter)
        if step:
            best = max(best, [step, *(_steps(_after(step)) if len(model.estimated) > 1 else ())], key=len)
        if len(best) == len(model.estimated):
            break
    return best


def _inside(model: SymbolicFamily, parameter: Symbol) -> Maximisation | None:
    return by_one_mean(model, parameter) or by_median(model, parameter) or by_quadratic(model, parameter)


def _after(step: Maximisation) -> SymbolicFamily:
    model, statistic = step.model, step.statistics[0]
    if isinstance(step, MeanStep):
        typically = step.mean
    elif isinstance(step, EdgeStep) and statistic.of == model.x:
        typically = model.lower if statistic.kind is Smallest else model.upper
    else:
        typically = step.parameter
    return model.profiled(step.parameter, step.estimator, statistic.symbol, typically)
