"""The results for many families, as one table in GitHub's Markdown."""

from collections.abc import Iterable, Iterator

from symbolic.checking.results import Verdict
from symbolic.deriving.inputs.request import Request, problem_of
from symbolic.deriving.pipeline import Deriver
from symbolic.deriving.results import Result
from symbolic.deriving.tasks import DEFAULT_SECONDS
from symbolic.deriving.writing.notebook import in_cell
from symbolic.families import Family

_HEADING = ("| family | parameter | MLE | bias | variance |", "|:--|:--|:--|:--|:--|")
_MOMENTS = ("bias", "variance")


def as_table(families: Iterable[Family]) -> str:
    return "".join(f"{row}\n" for row in (*_HEADING, *(row for family in families for row in _rows(family))))


def _rows(family: Family) -> Iterator[str]:
    deriver = Deriver(problem_of(Request(family)), {}, None, DEFAULT_SECONDS)
    heading = f"`{family.name}`<br>{_math(family.density)}<br>{_math(family.support)}"
    for name in deriver.problem.estimated:
        cells = map(_cell, deriver.estimates(name, _MOMENTS).results.values())
        yield f"| {' | '.join((heading, _math(name), *cells))} |"
        heading = ""


def _math(latex: str) -> str:
    """The backticks keep Markdown's escapes out of the formula."""
    return f"$`{in_cell(latex)}`$"


def _cell(result: Result) -> str:
    if result.formula is None:
        return "–"
    text = ", ".join(_math(formula.latex) for formula in (result.formula, *result.conditions))
    return text if result.verdict is Verdict.PROVED else f"{text} ({result.verdict})"
