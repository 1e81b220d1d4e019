"""A model in matrix form, with the checker's verdict on each proposed result."""

import pickle
import re
from collections.abc import Mapping
from functools import cache

from symbolic.checking.results import Verdict
from symbolic.deriving.formulas import name_as_text
from symbolic.deriving.inputs.names import point_of, require_a_size
from symbolic.deriving.inputs.problem import Point
from symbolic.deriving.results import Estimates, PrintedFormula, Report, Result, StatedModel, not_found
from symbolic.deriving.vectors.forms import Proposed, VectorFamily
from symbolic.errors import InputError
from symbolic.meaning import read_claim, term_of
from symbolic.report.plain import symbols
from symbolic.terms import Apply, Context, Op, subterms
from symbolic.workers import Stopped, call_with_budget

_MATHEMATICS = (__name__, "symbolic.checking.judge", "symbolic.exact", "symbolic.numeric")


def report_of(form: VectorFamily, at: Mapping[str, float], seconds: float) -> Report:
    claim = (
        read_claim(rf"\mathbb{{E}}[{form.letter}{'_1' * (not form.design)}] = 0", form.given).steps[0].question.claim
    )
    parts = (part for condition in (claim.context.conditions if claim else ()) for part in subterms(condition))
    if not any(isinstance(part, Apply) and part.op is Op.NORMAL for part in parts):
        raise InputError("in matrix form, only the normal law is known")
    point = point_of(form.names, at)
    require_a_size(point)
    _require_a_shape(form, point)

    @cache
    def verdict(claim: str, given: tuple[str, ...]) -> Verdict:
        try:
            return call_with_budget(_verdict, claim, given, seconds=seconds, preload=_MATHEMATICS)
        except Stopped:
            return Verdict.UNDECIDED

    def result(proposed: Proposed) -> Result:
        verdicts = {verdict(claim, form.given + proposed.given) for claim in proposed.claims}
        if not verdicts <= {Verdict.PROVED, Verdict.TESTED}:
            return not_found("the checker did not confirm the formula that was proposed")
        pickled, value = b"", None
        if proposed.is_scalar:
            pickled, value = call_with_budget(_scalar, proposed.latex, point, seconds=seconds, preload=_MATHEMATICS)
        reason = f"from {proposed.argument}; confirmed on random matrices"
        if Verdict.TESTED in verdicts:
            return Result(
                Verdict.TESTED,
                f"{reason}; but one step was only tried numerically",
                _formula(proposed.latex, pickled),
                value,
            )
        return Result(Verdict.PROVED, reason, _formula(proposed.latex, pickled), value)

    parameters = tuple(
        Estimates(name, {kind: result(each) for kind, each in results.items()}, name=_formula(name))
        for name, results in form.results.items()
    )
    is_confirmed = all(each.formula for found in parameters for each in found.results.values())
    setting = StatedModel(form.letter, _formula(form.density), form.known, domains=tuple(map(_formula, form.given[1:])))
    return Report(
        "model", setting, parameters, (), None, None, None, form.sections[: None if is_confirmed else 2], point
    )


def _require_a_shape(form: VectorFamily, point: Point) -> None:
    count = point.get(form.names[1], 1.0)
    if not count.is_integer() or not 1 <= count < point.get("N", count + 1):
        raise InputError(f"{form.names[1]} must be a whole number of at least 1, and less than N")
    if negative := [name for name, value in point.items() if value <= 0]:
        raise InputError(f"{symbols(negative[0])} must be positive")


def _verdict(latex: str, given: tuple[str, ...]) -> Verdict:
    from symbolic.checking.judge import judge

    return judge(read_claim(latex, given).steps[0].question).verdict


def _scalar(latex: str, point: Point) -> tuple[bytes, float | None]:
    from symbolic.deriving.algebra.conversion import for_users
    from symbolic.deriving.numerics.density import number
    from symbolic.exact import lower

    term, roots = term_of(latex), {name.removesuffix("^2"): v**0.5 for name, v in point.items() if name.endswith("^2")}
    return pickle.dumps(for_users(lower(term, Context()))), number(term, point | roots)


def _formula(latex: str, pickled: bytes = b"") -> PrintedFormula:
    def quotient(match: re.Match[str]) -> str:
        top, bottom = match.groups()
        text = f"{top}/({bottom})" if " " in bottom else f"{top}/{bottom}"
        return f"({text})" if top == "1" else text

    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", quotient, latex.replace(r"\sum_{i=1}^{N}", "∑"))
    text = re.sub(r"\^\{(\w) \\times (\w)\}", r"^(\1×\2)", text)
    spellings = {r"\in": "∈", r"\mathbb{R}": "ℝ", r"\succ": "≻", r"\det": "det", r"\exp": "exp"}
    for command, sign in (spellings | {r"^\top": "ᵀ", "_i": "ᵢ", "^{-1/2}": "^(−1/2)", "^{-N/2}": "^(−N/2)"}).items():
        text = text.replace(command, sign)
    return PrintedFormula(latex, name_as_text(text).replace("-", "−"), pickled)
