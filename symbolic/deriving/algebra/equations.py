"""The likelihood equations that have no closed-form solution, with as few unknowns as can be."""

import sympy
from sympy import Add, Expr, Symbol

from symbolic.deriving.algebra.model import SymbolicFamily, hatted
from symbolic.deriving.algebra.regression import by_ratio
from symbolic.deriving.algebra.separation import separate
from symbolic.deriving.algebra.solution import Solution
from symbolic.deriving.algebra.statistics import N, Total, average
from symbolic.deriving.algebra.tidying import tidy


def unsolved(solution: Solution) -> list[Symbol]:
    """The parameters with no closed form, at whose maximum the score is zero."""
    model = solution.model
    left = [each for each in model.estimated if each not in solution.estimators and not each.is_integer]
    kinks = model.density.atoms(sympy.Abs, sympy.floor, sympy.ceiling, sympy.sign)
    smooth = [each for each in left if not any(kink.has(each) for kink in kinks)]
    scores = {each: model.row_score(each) for each in smooth}
    return [each for each, score in scores.items() if score.has(model.x) and not score.has(sympy.meijerg, sympy.Subs)]


def reduced(solution: Solution) -> list[sympy.Eq]:
    """In hats. Where one parameter is a function of the others, that comes first, and is put into the rest."""
    model, left = solution.model, unsolved(solution)
    hats = {each: hatted(each) for each in left}
    if model.covariates:
        return [sympy.Eq(model.score(each).xreplace(hats), 0, evaluate=False) for each in left]
    ratio = next(filter(None, (by_ratio(model, each) for each in reversed(left))), None) if len(left) > 1 else None
    sides = [(model.score(each), sympy.S.Zero) for each in left]
    if ratio is not None:
        bars = {Total(model.x): N * average(model.x)} if len(model.letters) == 1 else {}
        value = ratio.estimator.xreplace(bars)
        others = (
            _with_value(model, each, ratio.parameter, value).xreplace(bars) for each in left if each != ratio.parameter
        )
        sides = [(ratio.parameter, value), *((side, sympy.S.Zero) for side in others)]
    return [sympy.Eq(*(side.xreplace(hats) for side in pair), evaluate=False) for pair in sides]


def _with_value(model: SymbolicFamily, unknown: Symbol, parameter: Symbol, value: Expr) -> Expr:
    parts = separate(sympy.expand(model.row_score(unknown)), *model.letters)
    sums = {function: N if function == 1 else Total(function) for function in parts}
    masks = {each: sympy.Dummy(positive=True) for each in value.atoms(Total)}
    score = Add(*(coefficient * sums[function].xreplace(masks) for function, coefficient in parts.items()))
    others = {each: sympy.Dummy(real=True) for each in score.atoms(Total) if not each.has(parameter)}
    score = sympy.powdenest(score.xreplace(others).xreplace({parameter: value.xreplace(masks)}))
    terms = Add.make_args(sympy.expand(score / (N if model.observed is None else 1), log=False, power_base=False))
    return Add(*map(tidy, terms)).xreplace({mask: each for each, mask in (masks | others).items()})
