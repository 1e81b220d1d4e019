"""The information, the Cramér–Rao bound and the first-order bias, in words and displays."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, groupby

from sympy import Symbol

from symbolic.deriving.algebra.arranging import EULER
from symbolic.deriving.algebra.model import SymbolicFamily, hat
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.judging import proposals
from symbolic.deriving.narration.likelihood import with_means
from symbolic.deriving.narration.phrasing import chain, entry, mean
from symbolic.deriving.results import Paragraph, Section

# In characters of LaTeX.
_LONGEST_INLINE = 40
_LONGEST_SHOWN = 150  # a longer derivative is a row that nobody reads
_LONGEST_PRINTED = 700
_MOST_LISTED = 4  # parameters whose information is written out


def sections(workings: Workings, accepted: frozenset[Key]) -> Iterator[Section]:
    problem = workings.problem
    if fault := problem.irregularity():
        words = f"The model is not regular: {fault}. So the Cramér–Rao bound does not apply."
        yield Section("information", "The information", (Paragraph(words),))
    if fault or problem.observed:
        return
    bounded = [name for name in problem.estimands if ("cramer_rao", name) in accepted]
    passages = [*_information(workings, accepted), *_bounds(workings, bounded, accepted)]
    yield Section("information", "The information", _with_notation(workings, passages))
    if biased := [each for each in workings.model.estimated if ("bias_first_order", each.name) in accepted]:
        is_needed = any(("bias", each.name) not in accepted for each in biased)
        passages = list(_first_order(workings, biased))
        yield Section("first-order", "The first-order bias", _with_notation(workings, passages), not is_needed)


def _with_notation(workings: Workings, passages: list[Paragraph]) -> tuple[Paragraph, ...]:
    if any(EULER in row for passage in passages for row in (passage.words, *passage.rows)):
        passages.insert(0, Paragraph(f"Below, ${EULER}$ is Euler's constant.", given=(rf"{EULER} = -\psi(1)",)))
    return tuple(with_means(workings, passages))


def _derivative(model: SymbolicFamily, parameters: tuple[Symbol, ...]) -> str:
    below = []
    for parameter, repeats in groupby(parameters):
        name, count = model.latex(parameter), len(list(repeats))
        below.append(rf"\partial {f'({name})' if '^' in name else name}" + f"^{count}" * (count > 1))
    variables = r" \, ".join(below)
    function = r"\ell" if model.covariates else rf"\ln f({entry(model)})"
    return mean(rf"\frac{{\partial^{len(parameters)} {function}}}{{{variables}}}")


def _information(workings: Workings, accepted: frozenset[Key]) -> Iterator[Paragraph]:
    model, information, rows = workings.model, workings.information, list[str]()
    if len(model.estimated) > _MOST_LISTED:
        yield Paragraph(
            "The Fisher information $I$ holds minus the mean of each second derivative; the JSON output has it."
        )
        return
    for row, column in combinations_with_replacement(model.estimated, 2):
        if ("fisher", row.name, column.name) in accepted:
            second = -information.derivative(row, column)
            inner = min(map(model.one, (second, tidy(second))), key=len) if not model.covariates else ""
            shown = [mean(inner)] * (second.has(model.x) and 0 < len(inner) < _LONGEST_SHOWN)
            rows += chain("-" + _derivative(model, (row, column)), *shown, model.latex(information.entry(row, column)))
    if rows:
        whose = "the sample" if model.covariates else "one observation"
        yield Paragraph(
            f"The Fisher information $I$ of {whose} {'has the entries' if len(model.estimated) > 1 else 'is'}",
            tuple(rows),
        )


def _stated(workings: Workings, words: str, key: Key) -> Paragraph:
    """Ends the sentence with the result: in the line if it is short, and not at all if no page would hold it."""
    found = proposals.information(workings, key)
    assert found
    latex = found.formula.latex
    if len(latex) > _LONGEST_PRINTED:
        return Paragraph(f"{words} a formula too long for a page, which the JSON output has.")
    return Paragraph(f"{words} ${latex}$.") if len(latex) <= _LONGEST_INLINE else Paragraph(words, (latex,))


def _bounds(workings: Workings, names: list[str], accepted: frozenset[Key]) -> Iterator[Paragraph]:
    model, lead = workings.model, "By the Cramér–Rao bound, no"
    for name in names:
        words = f"{lead} unbiased estimator of ${model.latex(workings.estimand(name))}$ has a variance below"
        yield _stated(workings, words, ("cramer_rao", name))
        lead, own = "No", workings.properties(name) if ("variance", name) in accepted else None
        spread = own.variance if own and own.bias and own.bias.value == 0 else None
        if own and spread and model.vanishes(spread.value - workings.information.bound(own.target)):
            yield Paragraph("The MLE attains this bound.")


def _first_order(workings: Workings, parameters: list[Symbol]) -> Iterator[Paragraph]:
    model, several = workings.model, len(workings.model.estimated) > 1
    thirds = (
        (each, workings.information.expected(*each)) for each in combinations_with_replacement(model.estimated, 3)
    )
    rows = tuple(f"{_derivative(model, each)} = {model.latex(value)}" for each, value in thirds if value is not None)
    needed = "derivatives $K_{rtu}$" if several else "derivative $K$"
    yield Paragraph(f"The bias to order $1/N$ needs the expected third {needed}:", rows)
    if several:
        yield Paragraph(
            r"Write $I^{rt}$ for the entries of the inverse of the information, and $\partial_u$ for the derivative in "
            "the $u$-th parameter. Cox and Snell's first-order bias of the $s$-th estimator is",
            (r"-\frac{1}{N} \sum_{r,t,u} I^{sr} I^{tu} \left(\partial_u I_{rt} + \frac{1}{2} K_{rtu}\right)",),
        )
    else:
        slope = rf"\frac{{\mathrm{{d}} I}}{{\mathrm{{d}} {model.latex(parameters[0])}}}"
        yield Paragraph(
            "Cox and Snell's first-order bias is", (rf"-\frac{{1}}{{N I^2}} \left({slope} + \frac{{K}}{{2}}\right)",)
        )
    for parameter in parameters:
        yield _stated(workings, f"For ${hat(parameter)}$ this comes to", ("bias_first_order", parameter.name))
