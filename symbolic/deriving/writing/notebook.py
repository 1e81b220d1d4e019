"""Results as Markdown with mathematics, which a notebook typesets."""

import re

from symbolic.deriving.results import KINDS, Estimates, PrintedFormula, Report, Result
from symbolic.deriving.writing.text import entries, labelled, number, shown_kinds


def report_as_markdown(report: Report) -> str:
    setting = report.setting
    blocks = [f"$$f({setting.letter}) = {setting.density.latex}$$", *(f"$${each.latex}$$" for each in setting.notation)]
    blocks += [f"Known: {', '.join(f'${name}$' for name in setting.known)}."] * bool(setting.known)
    blocks += (_table(_name(each), list(shown_kinds(report, each))) for each in report.parameters)
    blocks += (
        _table(f"{_name(each)}, {label}", list(shown_kinds(report, each)))
        for label, each in labelled(report.candidates)
    )
    blocks += [_table("posterior", list(report.posterior.items()))] if report.posterior else []
    blocks += (f"$${equation.latex}$$" for equation in setting.equations)
    if report.irregular:
        blocks.append(f"No information: {_escaped(report.irregular)}.")
    elif report.information:
        blocks.append(_table("Fisher information", [(f"${r}, {c}$", result) for r, c, result in entries(report)]))
    return "\n\n".join(blocks)


def _name(estimates: Estimates) -> str:
    return f"${in_cell(estimates.name.latex if estimates.name else estimates.parameter)}$"


def estimates_as_markdown(estimates: Estimates) -> str:
    return _table(_name(estimates), [(KINDS[kind], result) for kind, result in estimates.results.items()])


def evaluation_as_markdown(asked: PrintedFormula, result: Result) -> str:
    return _table("", [(f"${in_cell(asked.latex)}$", result)])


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
