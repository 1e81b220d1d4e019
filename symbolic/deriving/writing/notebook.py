"""Results as Markdown with mathematics, which a notebook typesets."""

import re

from symbolic.deriving.results import KINDS, Derivation, Estimator, Result
from symbolic.deriving.writing.text import entries, number, shown_kinds


def derivation_as_markdown(derivation: Derivation) -> str:
    blocks = [f"$$f(x) = {derivation.density.latex}$$"]
    blocks += (_table(f"${each.parameter}$", list(shown_kinds(derivation, each))) for each in derivation.estimators)
    blocks += (f"$${equation.latex}$$" for equation in derivation.equations)
    if derivation.irregular:
        blocks.append(f"Not regular: {_escaped(derivation.irregular)}.")
    else:
        rows = [(f"${row}, {column}$", result) for row, column, result in entries(derivation)]
        blocks.append(_table("Fisher information", rows))
    return "\n\n".join(blocks)


def estimator_as_markdown(estimator: Estimator) -> str:
    return _table(f"${estimator.parameter}$", [(label, estimator.results[kind]) for kind, label in KINDS.items()])


def _table(heading: str, rows: list[tuple[str, Result]]) -> str:
    lines = (f"| {label} | {cell(result) or _escaped(result.reason)} | {result.verdict} |" for label, result in rows)
    return "\n".join((f"| {heading} | result | verdict |", "|:--|:--|:--|", *lines))


def in_cell(latex: str) -> str:
    """A bar would end the cell."""
    return latex.replace("|", r"\vert ")


def cell(result: Result) -> str:
    """A formula with its conditions and its value, fit for a cell of a table."""
    if result.formula is None:
        return number(result.value)
    text = f"${result.formula.latex}$" + "".join(f", ${condition.latex}$" for condition in result.conditions)
    is_news = isinstance(result.value, float) and number(result.value) != result.formula.text
    return in_cell(text) + f" ({number(result.value)})" * is_news


def _escaped(words: str) -> str:
    return re.sub(r"[^\w\s,.;:'-]", lambda match: f"&#{ord(match[0])};", words)
