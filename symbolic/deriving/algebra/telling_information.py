"""The information, the Cramér–Rao bound and the first-order bias, in words and displays."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, groupby

from sympy import Symbol

from symbolic.deriving.algebra.model import Model, hat
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.telling import chain
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.results import Passage, Section

_LONGEST_SHOWN = 150  # characters of LaTeX: a longer derivative is a row that nobody reads


def section(workings: Workings, accepted: frozenset[Key]) -> Section:
    passages = list(_information(workings, accepted))
    estimated = workings.model.estimated
    for parameter in estimated:
        if ("cramer_rao", parameter.name) in accepted:
            passages.append(_bound(workings, parameter, accepted))
    if biased := [each for each in estimated if ("bias_first_order", each.name) in accepted]:
        passages += _first_order(workings, biased)
    return Section("The information and the first-order bias", tuple(passages))


def _derivative(model: Model, parameters: tuple[Symbol, ...]) -> str:
    below = []
    for parameter, repeats in groupby(parameters):
        name, count = model.latex(parameter), len(list(repeats))
        below.append(rf"\partial {name}" if count == 1 else rf"\partial {f'({name})' if '^' in name else name}^{count}")
    variables = r" \, ".join(below)
    return rf"\mathbb{{E}}\left[\frac{{\partial^{len(parameters)} \ln f(x_i)}}{{{variables}}}\right]"


def _information(workings: Workings, accepted: frozenset[Key]) -> Iterator[Passage]:
    model, information, rows = workings.model, workings.information, []
    for (r, row), (c, column) in combinations_with_replacement(enumerate(model.estimated, 1), 2):
        if ("fisher", row.name, column.name) in accepted:
            second = -information.derivative(row, column)
            inner = model.one(min(second, tidy(second), key=lambda form: len(model.one(form))))
            shown = (
                [rf"\mathbb{{E}}\left[{inner}\right]"] if second.has(model.x) and len(inner) < _LONGEST_SHOWN else []
            )
            name = f"I_{{{r}{c}}}" if len(model.estimated) > 1 else "I"
            rows += chain(
                name, "-" + _derivative(model, (row, column)), *shown, model.latex(information.entry(row, column))
            )
    if rows:
        entries = " has the entries" if len(model.estimated) > 1 else " is"
        yield Passage(f"The Fisher information of one observation{entries}", tuple(rows))


def _bound(workings: Workings, parameter: Symbol, accepted: frozenset[Key]) -> Passage:
    model, bound = workings.model, workings.quantity(("cramer_rao", parameter.name))
    assert bound
    words = f"By the Cramér–Rao bound, no unbiased estimator of ${model.latex(parameter)}$ has a variance below"
    if {("variance", parameter.name), ("bias", parameter.name)} <= accepted:
        bias, variance = (workings.quantity((kind, parameter.name)) for kind in ("bias", "variance"))
        if bias and variance and bias.value == 0 and model.is_zero(variance.value - bound.value):
            return Passage(f"{words} ${model.latex(bound.value)}$, which ${hat(parameter)}$ attains.")
    return Passage(words, (model.latex(bound.value),))


def _first_order(workings: Workings, parameters: list[Symbol]) -> Iterator[Passage]:
    model, information = workings.model, workings.information
    thirds = ((names, information.expected(*names)) for names in combinations_with_replacement(model.estimated, 3))
    rows = tuple(f"{_derivative(model, names)} = {model.latex(mean)}" for names, mean in thirds if mean is not None)
    yield Passage(
        f"The bias to order ${model.latex(1 / N)}$ needs the expected third derivative{'s' * (len(rows) > 1)}", rows
    )
    for place, parameter in enumerate(parameters):
        lead = (
            "With the derivatives of the information, the formula of Cox and Snell gives" if not place else "It gives"
        )
        yield Passage(
            f"{lead} the first-order bias of ${hat(parameter)}$ as",
            (model.latex(information.first_order_bias(parameter)),),
        )
