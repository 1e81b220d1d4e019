"""The exact engine's value for an expression, with the numeric engine's opinion of it. It runs in a worker."""

import math
import pickle
from dataclasses import replace
from fractions import Fraction

import sympy
from sympy import Expr

from symbolic.checking.results import Verdict
from symbolic.deriving.algebra.arranging import Arranger
from symbolic.deriving.algebra.conversion import for_users
from symbolic.deriving.algebra.tidying import inequality, tidy
from symbolic.deriving.algebra.values import is_positive_at, value_at
from symbolic.deriving.formulas import formula_of
from symbolic.deriving.inputs.names import names_in_words
from symbolic.deriving.inputs.problem import Point, constants_of
from symbolic.deriving.judging.values import as_value
from symbolic.deriving.numerics.validation import require_within
from symbolic.deriving.results import Result, Value, not_found
from symbolic.exact import Unsupported, Worked, lower, matrices, prove, work_out
from symbolic.exact.scalar import Facts
from symbolic.numeric import try_out, value_of
from symbolic.terms import (
    MOMENTS,
    Apply,
    Bind,
    Claim,
    Context,
    Counterexample,
    Held,
    Num,
    Op,
    Relation,
    Term,
    Trial,
    Trials,
    Untried,
    Var,
    build,
    sequence_names,
    subterms,
)
from symbolic.terms.joint import is_about_open_laws
from symbolic.terms.shapes import has_matrices

_FOR_ENGINES = Arranger((), lambda _: False, (), to_show=False)


def require_allowed(context: Context, at: Point) -> None:
    require_within(tuple(each for each in context.conditions if _is_plain(each)), at)


def _is_plain(condition: Term) -> bool:
    kinds = (part for part in subterms(condition) if not isinstance(part, Num | Var))
    return not (sequence_names(condition) or has_matrices(condition)) and all(
        isinstance(part, Apply) and part.op not in MOMENTS for part in kinds
    )


def closed_form(term: Term, context: Context, at: Point) -> Result:
    if is_about_open_laws(Claim(term, Relation.EQUAL, build.ZERO, context)):
        return _if_proved(term, _value_in_a_trial(term, context), context)
    if has_matrices(term):
        return _if_proved(term, matrices.value_of(term, context), context)
    worked = work_out(term, context)
    try:
        if worked is None or _only_repeats(worked, term):
            return by_quadrature(term, context, at, "no closed form was found")
        value = tidy(worked.value)
        shown = Arranger((), _facts(context, worked).is_positive, (), to_show=True)
        formula = formula_of(shown(value), pickle.dumps(for_users(value)))
        conditions = tuple(formula_of(shown(inequality(need))) for need in worked.positive)
    except Unsupported as error:
        return by_quadrature(term, context, at, f"a closed form was found, but {error}")
    argument = "; ".join(worked.rules) or "algebra"
    needs = tuple(build.positive(_FOR_ENGINES(need)) for need in worked.positive)
    number = _value(replace(worked, value=value), term, context, at)
    trials = _tried(term, value, replace(context, conditions=context.conditions + needs), at, number)
    return _judged(trials, Result(Verdict.PROVED, argument, formula, number, conditions))


def _value_in_a_trial(term: Term, context: Context) -> Term | None:
    """A guess at a probability that the givens may fix."""
    trials = try_out(Claim(term, Relation.EQUAL, build.num(-1), context), shrink=False)
    try:
        found = Fraction(trials.trial.left) if isinstance(trials, Counterexample) else None
    except ValueError:
        return None
    return None if found is None else build.num(found.limit_denominator(10_000))


def _if_proved(term: Term, value: Term | None, context: Context) -> Result:
    claim = Claim(term, Relation.EQUAL, value or term, context)
    if value is None or not (proof := prove(claim)):
        return not_found("no closed form was found")
    number = float(value.value) if isinstance(value, Num) else None
    result = Result(Verdict.PROVED, "; ".join(proof.rules), formula_of(value), number)
    return _judged(try_out(claim, shrink=False), result)


def _judged(trials: Trials, result: Result) -> Result:
    """The result's reason is its argument."""
    match trials:
        case Held(count):
            return replace(result, reason=f"by {result.reason}; confirmed in {count} numeric trial{'s' * (count > 1)}")
        case Untried(why):
            return replace(
                result, verdict=Verdict.UNDECIDED, reason=f"by {result.reason}, but not cross-checked: {why}"
            )
    return not_found("a formula was derived, but a numeric trial contradicts it; this is our bug")


def _only_repeats(worked: Worked, term: Term) -> bool:
    """An integral that is given back as an integral has not been worked out."""
    is_written = any(isinstance(part, Bind) and not sequence_names(part) for part in subterms(term))
    return is_written and any(not part.has(sympy.Indexed) for part in worked.value.atoms(sympy.Sum, sympy.Integral))


def _facts(context: Context, worked: Worked) -> Facts:
    bounds = (
        each.args for each in context.conditions if isinstance(each, Apply) and each.op is Op.LESS and _is_plain(each)
    )
    gaps = (lower(build.sub(large, small), context) for small, large in bounds)
    return Facts(sympy.Gt(gap, 0, evaluate=False) for gap in (*gaps, *worked.positive) if gap.is_finite)


def _tried(term: Term, value: Expr, context: Context, at: Point, number: Value) -> Trials:
    try:
        return try_out(Claim(term, Relation.EQUAL, _FOR_ENGINES(value), context), shrink=False)
    except Unsupported as error:
        measured = value_of(term, context, at) if isinstance(number, float) else None
        if measured is None or not isinstance(number, float):
            return Untried(f"{error}; --at with every name may give one")
        trial = Trial({}, str(measured), str(number))
        return Held(1, trial) if math.isclose(measured, number, rel_tol=1e-4) else Counterexample(trial)


def _value(worked: Worked, term: Term, context: Context, at: Point) -> Value:
    holds = {need: is_positive_at(need, at) for need in worked.positive}
    if failed := [build.at_most(_FOR_ENGINES(need), build.ZERO) for need in holds if holds[need] is False]:
        outside = work_out(term, replace(context, conditions=(*context.conditions, *failed)))
        return _value(outside, term, context, at) if outside and not outside.positive else None
    if None in holds.values():
        return None
    return value_at(worked.value, at, lambda part: value_of(_FOR_ENGINES(part), Context(), at))


def by_quadrature(term: Term, context: Context, at: Point, why: str) -> Result:
    if has_matrices(term) or context.joint:
        return not_found(why)
    if missing := sorted(constants_of(term, context, of_conditions=False) - at.keys()):
        return not_found(f"{why}; --at with {names_in_words(missing)} may give a number")
    has_laws = all(model.law for model in context.models)
    is_independent = len(context.models) < 2 or any(len(group) == len(context.models) for group in context.independent)
    value = as_value(value_of(term, context, at)) if has_laws and is_independent else None
    if value is None:
        return not_found(f"{why}, and no number could be computed accurately")
    return Result(Verdict.TESTED, f"{why}; the value is numeric", None, value)
