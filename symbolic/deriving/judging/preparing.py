"""What must be settled before anything is derived: that this is a density, and that the data fit it."""

from dataclasses import replace
from functools import cache

import numpy as np

from symbolic.deriving.algebra.arranging import Arranger
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.inputs.data import Sample
from symbolic.deriving.inputs.names import roots_of
from symbolic.deriving.inputs.problem import Point, Problem
from symbolic.deriving.numerics import validation
from symbolic.deriving.numerics.density import number
from symbolic.exact import Unsupported, prove, work_out
from symbolic.numeric import value_of
from symbolic.terms import Apply, Claim, Context, Num, Op, Relation, Term, Var, build, free_names, substitute


def simplified(problem: Problem) -> Problem:
    """Without the conditions that follow from simpler ones, and with a note of whether the mass is proved to be 1."""
    simple = Context(tuple(each for each in problem.conditions if _is_simple(each)))
    single = Context(tuple(each for each in problem.conditions if _is_simple(each) or len(free_names(each)) == 1))
    roots = roots_of(problem.estimated)

    def is_needed(condition: Term) -> bool:
        match substitute(condition, roots):
            case Apply(Op.LESS, (small, large)) if not _is_simple(condition):
                return not prove(
                    Claim(small, Relation.LESS, large, single if len(free_names(condition)) > 1 else simple)
                )
        return True

    needed = cache(is_needed)
    stated = tuple(each for each in problem.stated if len(free_names(each)) == 1 or needed(each))
    problem = replace(problem, conditions=tuple(filter(needed, problem.conditions)), stated=stated)
    return replace(problem, is_normalised=_is_normalised(problem))


def _is_simple(condition: Term) -> bool:
    return isinstance(condition, Apply) and all(isinstance(side, Num | Var) for side in condition.args)


def _is_normalised(problem: Problem) -> bool:
    """Whether the mass is proved to be 1 wherever the givens hold."""
    for each in dict.fromkeys((problem.in_predictor(), problem) if problem.predictor else (problem,)):
        law, add_up = each.law, build.total if each.law.discrete else build.integral
        mass = add_up(law.point, law.density, law.lower, law.upper)
        if prove(Claim(mass, Relation.EQUAL, build.ONE, Context(each.conditions))):
            return True
    return False


def with_survival(problem: Problem) -> Problem:
    """With the probability beyond a time in closed form, if one is found that agrees with quadrature."""
    inner, law = problem.in_predictor(), problem.in_predictor().law
    assert inner.survival and problem.survival
    below = build.at_most if law.discrete else build.less
    inside = (
        below(law.lower, law.point),
        build.less(law.point, law.upper),
        *[build.is_integer(law.point)] * law.discrete,
    )
    worked = work_out(inner.survival, Context(inner.conditions + inside))
    if worked is None or worked.positive:
        return problem
    try:
        survival = Arranger((), lambda _: False, (), to_show=False)(tidy(worked.value))
    except Unsupported:
        return problem
    if problem.predictor:
        survival = substitute(survival, {problem.predictor.name: problem.predictor.term})
    pairs = (
        (number(survival, dict(each)), value_of(problem.survival, Context(), dict(each))) for each in problem.examples
    )
    agrees = all(a is not None and b is not None and abs(a - b) < 1e-6 for a, b in pairs)
    return replace(problem, survival=survival) if agrees else problem


def validated(problem: Problem, at: Point, sample: Sample | None) -> Problem:
    problem = validation.validated(problem, at)
    if sample:
        columns = {name: np.asarray(column) for name, column in sample.columns.items()}
        means = {name: float(columns[letter].mean()) for name, letter in problem.means.items()}
        validation.require_usable(problem, sample, columns, at | means)
    return problem
