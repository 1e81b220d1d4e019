"""`symbolic.evaluate`: the closed form of an expression."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields

from symbolic.deriving.formulas import abbreviated_formula
from symbolic.deriving.inputs.names import point_of
from symbolic.deriving.inputs.problem import Point, constants_of
from symbolic.deriving.inputs.request import several
from symbolic.deriving.results import PrintedFormula, Result, not_found
from symbolic.deriving.tasks import DEFAULT_SECONDS
from symbolic.deriving.writing import notebook, text
from symbolic.errors import InputError
from symbolic.latex import LatexError, parse
from symbolic.meaning import claim_of, read_claim
from symbolic.report.plain import one_line
from symbolic.terms import Call, Context, Form, Term, subterms
from symbolic.workers import Stopped, call_with_budget

MATHEMATICS = (__name__, "symbolic.deriving.judging.closed_forms")


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """A result, with `asked` the expression as it was read."""

    asked: PrintedFormula = field(kw_only=True)

    def __repr__(self) -> str:
        return text.evaluation_as_text(self.asked, self)

    def _repr_markdown_(self) -> str:
        return notebook.evaluation_as_markdown(self.asked, self)


def evaluate(
    latex: str,
    given: str | Iterable[str] = (),
    *,
    at: Mapping[str, float] | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> Evaluation:
    """The closed form of an expectation, a probability, a sum, an integral, a derivative or a limit.

    `at` gives values, which add a number. Raises InputError for an expression or a given that cannot be read.
    """
    term, context = _read(latex, several(given))
    point = point_of(sorted(constants_of(term, context)), at or {})
    try:
        result = call_with_budget(_result, term, context, point, "", seconds=timeout, preload=MATHEMATICS)
    except Stopped as error:
        result = not_found(f"the search for a closed form {error}")
        with suppress(Stopped):
            result = call_with_budget(
                _result, term, context, point, result.reason, seconds=timeout, preload=MATHEMATICS
            )
    return Evaluation(*(getattr(result, each.name) for each in fields(result)), asked=_asked(latex, term))


def _asked(latex: str, term: Term) -> PrintedFormula:
    """As it was read, unless that has no plain spelling, as the integrals of a hierarchical model have not."""
    read = abbreviated_formula(term)
    latex_form = re.sub(r"\^(\{\\circ ?(\d*)\}|\\circ)", r"_{\2}", read.latex)
    return PrintedFormula(latex_form, one_line(latex) if "\\" in read.text else read.text)


def _read(latex: str, given: tuple[str, ...]) -> tuple[Term, Context]:
    """As the left side of a claim, so that `eval` and `prove` read alike."""
    try:
        parse(latex)
    except LatexError as error:
        raise InputError(f"'{latex}' cannot be read, at column {error.start + 1}: {error.message}") from None
    steps = read_claim(f"{latex} = 0", given).steps
    if len(steps) != 1:
        raise InputError(f"'{latex}' is not one expression; for a relation, use `symbolic prove`")
    if not steps[0].question.claim:
        raise InputError(f"'{latex}' cannot be worked out: {steps[0].question.reason}")
    claim = claim_of(f"{latex} = 0", given)
    if unknown := [part for part in subterms(claim.left) if isinstance(part, Call) and _is_unknown(part)]:
        raise InputError(f"'{latex}' cannot be worked out: {unknown[0].name} has no known meaning")
    return claim.left, claim.context


def _is_unknown(call: Call) -> bool:
    return call.form is Form.OPAQUE or call.name.endswith((")", "]"))


def _result(term: Term, context: Context, at: Point, stuck: str) -> Result:
    from symbolic.deriving.judging.closed_forms import by_quadrature, closed_form, require_allowed

    require_allowed(context, at)
    return by_quadrature(term, context, at, stuck) if stuck else closed_form(term, context, at)
