"""The information, the Cramér–Rao bound and the first-order bias, in words and displays."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, groupby

from sympy import Symbol

from symbolic.deriving.algebra.dialects import LATEX
from symbolic.deriving.algebra.model import Model, hat
from symbolic.deriving.algebra.telling import chain
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.results import Passage, Section

_EULER = LATEX.spell("euler")
# In characters of LaTeX.
_LONGEST_INLINE = 40
_LONGEST_SHOWN = 150  # a longer derivative is a row that nobody reads
_LONGEST_PRINTED = 700


def section(workings: Workings, accepted: frozenset[Key]) -> Section:
    estimated, passages = workings.model.estimated, list(_information(workings, accepted))
    if bounded := [each for each in estimated if ("cramer_rao", each.name) in accepted]:
        passages += _bounds(workings, bounded, accepted)
    if biased := [each for each in estimated if ("bias_first_order", each.name) in accepted]:
        passages += _first_order(workings, biased)
    if any(_EULER in row for passage in passages for row in (passage.words, *passage.rows)):
        passages.insert(0, Passage(f"Below, ${_EULER}$ is Euler's constant.", given=(rf"{_EULER} = -\psi(1)",)))
    return Section("The information and the first-order bias", tuple(passages))


def _derivative(model: Model, parameters: tuple[Symbol, ...]) -> str:
    below = []
    for parameter, repeats in groupby(parameters):
        name, count = model.latex(parameter), len(list(repeats))
        below.append(rf"\partial {f'({name})' if '^' in name else name}" + f"^{count}" * (count > 1))
    variables = r" \, ".join(below)
    return rf"\mathbb{{E}}\left[\frac{{\partial^{len(parameters)} \ln f(x_i)}}{{{variables}}}\right]"


def _information(workings: Workings, accepted: frozenset[Key]) -> Iterator[Passage]:
    model, information, rows = workings.model, workings.information, list[str]()
    for row, column in combinations_with_replacement(model.estimated, 2):
        if ("fisher", row.name, column.name) in accepted:
            second = -information.derivative(row, column)
            inner = min(map(model.one, (second, tidy(second))), key=len)
            shown = [rf"\mathbb{{E}}\left[{inner}\right]"] * (second.has(model.x) and len(inner) < _LONGEST_SHOWN)
            rows += chain("-" + _derivative(model, (row, column)), *shown, model.latex(information.entry(row, column)))
    if rows:
        entries = "has the entries" if len(model.estimated) > 1 else "is"
        yield Passage(f"The Fisher information $I$ of one observation {entries}", tuple(rows))


def _stated(workings: Workings, words: str, key: Key) -> Passage:
    """Ends the sentence with the result: in the line if it is short, and not at all if no page would hold it."""
    found = workings.quantity(key)
    assert found
    latex = workings.model.latex(found.value)
    if len(latex) > _LONGEST_PRINTED:
        return Passage(f"{words} a formula too long for a page, which the JSON output has.")
    return Passage(f"{words} ${latex}$.") if len(latex) <= _LONGEST_INLINE else Passage(words, (latex,))


def _bounds(workings: Workings, parameters: list[Symbol], accepted: frozenset[Key]) -> Iterator[Passage]:
    model, lead = workings.model, "By the Cramér–Rao bound, no"
    for parameter in parameters:
        words = f"{lead} unbiased estimator of ${model.latex(parameter)}$ has a variance below"
        passage, lead = _stated(workings, words, ("cramer_rao", parameter.name)), "No"
        keys = [(kind, parameter.name) for kind in ("bias", "variance", "cramer_rao")]
        bias, variance, bound = (workings.quantity(key) if key in accepted else None for key in keys)
        if bias and variance and bound and bias.value == 0 and model.is_zero(variance.value - bound.value):
            passage = Passage(f"{words} ${model.latex(bound.value)}$, which ${hat(parameter)}$ attains.")
        yield passage


def _first_order(workings: Workings, parameters: list[Symbol]) -> Iterator[Passage]:
    model, several = workings.model, len(workings.model.estimated) > 1
    thirds = (
        (each, workings.information.expected(*each)) for each in combinations_with_replacement(model.estimated, 3)
    )
    rows = tuple(f"{_derivative(model, each)} = {model.latex(mean)}" for each, mean in thirds if mean is not None)
    needed = "derivatives $K_{rtu}$" if several else "derivative $K$"
    yield Passage(f"The bias to order $1/N$ needs the expected third {needed}:", rows)
    if several:
        yield Passage(
            r"Write $I^{rt}$ for the entries of the inverse of the information, and $\partial_u$ for the derivative in "
            "the $u$-th parameter. Cox and Snell's first-order bias of the $s$-th estimator is",
            (r"-\frac{1}{N} \sum_{r,t,u} I^{sr} I^{tu} \left(\partial_u I_{rt} + \frac{1}{2} K_{rtu}\right)",),
        )
    else:
        slope = rf"\frac{{\mathrm{{d}} I}}{{\mathrm{{d}} {model.latex(parameters[0])}}}"
        yield Passage(
            "Cox and Snell's first-order bias is", (rf"-\frac{{1}}{{N I^2}} \left({slope} + \frac{{K}}{{2}}\right)",)
        )
    for parameter in parameters:
        yield _stated(workings, f"For ${hat(parameter)}$ this comes to", ("bias_first_order", parameter.name))
