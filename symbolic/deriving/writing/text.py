"""Summaries for a terminal."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from symbolic.checking.results import Verdict
from symbolic.deriving.problem import in_words
from symbolic.deriving.results import KINDS, Derivation, Estimator, Result, Value
from symbolic.deriving.simulation import Outcome, Simulation
from symbolic.families import Family
from symbolic.report.plain import printable, symbols, width


def as_text(derivation: Derivation) -> str:
    lines = [f"{derivation.family.name or 'density'}: f(x) = {derivation.density.text}"]
    if derivation.at:
        lines.append(f"at {in_words(derivation.at)}")
    if derivation.data_taken:
        lines.append(f"data: {derivation.data_taken}")
    for estimator in derivation.estimators:
        lines += ["", symbols(estimator.parameter), *_columns(_rows(derivation, estimator), "  ")]
    if derivation.equations:
        lines += ["", "Likelihood equations", *(f"  {equation.text}" for equation in derivation.equations)]
    lines += ["", *_information(derivation)]
    if any(estimator.fit for estimator in derivation.estimators):
        lines += ["", f"From {derivation.observations} observations", *_fits(derivation)]
    return _joined([*lines, "", _counts(derivation)])


def _joined(lines: Iterable[str]) -> str:
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def _columns(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    rows = list(rows)
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [indent + "  ".join(c + " " * (w - width(c)) for c, w in zip(row, widths, strict=True)) for row in rows]


def number(value: Value) -> str:
    return "" if value is None else value if isinstance(value, str) else f"{value:.6g}".replace("-", "−")


def shown_kinds(derivation: Derivation, estimator: Estimator) -> Iterator[tuple[str, Result]]:
    """Without the results that are missing only because an earlier one is."""
    for kind, label in KINDS.items():
        is_implied = kind in ("variance", "mse", "unbiased") and not estimator.results["bias"].formula
        if not (is_implied or (derivation.irregular and kind in ("cramer_rao", "bias_first_order"))):
            yield label, estimator.results[kind]


def _rows(derivation: Derivation, estimator: Estimator) -> list[tuple[str, ...]]:
    return [(label, *_cells(result)) for label, result in shown_kinds(derivation, estimator)]


def _cells(result: Result) -> tuple[str, str]:
    value = number(result.value)
    if result.formula is None:
        return result.verdict, f"{value}  ({result.reason})" if value else result.reason
    text = result.formula.text
    if isinstance(result.value, float) and value != text:
        text += f" = {value}"
    if result.conditions:
        text += f"  for {' and '.join(condition.text for condition in result.conditions)}"
        text += f"; {value} here" if isinstance(result.value, str) else ""
    return result.verdict, text if result.verdict is Verdict.PROVED else f"{text}  ({result.reason})"


def entries(derivation: Derivation) -> Iterator[tuple[str, str, Result]]:
    """The information's upper triangle."""
    names = list(derivation)
    for r, row in enumerate(derivation.information or ()):
        yield from ((names[r], names[c], row[c]) for c in range(r, len(names)))


def _information(derivation: Derivation) -> list[str]:
    if derivation.irregular:
        return [f"Not regular: {derivation.irregular}. So no information, Cramér–Rao bound or first-order bias."]
    rows = ((symbols(f"I({row}, {column})"), *_cells(result)) for row, column, result in entries(derivation))
    return ["Fisher information of one observation", *_columns(rows, "  ")]


def _fits(derivation: Derivation) -> list[str]:
    rows = [("", "estimate", "standard error", "bias-corrected")]
    for estimator in derivation.estimators:
        if fit := estimator.fit:
            error = f"{number(fit.standard_error)} (from {fit.error_from})" if fit.error_from else "not found"
            corrected = f"{number(fit.corrected)} (by {fit.corrected_by})" if fit.corrected_by else "not found"
            rows.append((symbols(estimator.parameter), number(fit.estimate), error, corrected))
    return _columns(rows, "  ")


def _counts(derivation: Derivation) -> str:
    results = [result for each in derivation.estimators for _, result in shown_kinds(derivation, each)]
    tally = Counter(result.verdict for result in (*results, *(entry for _, _, entry in entries(derivation))))
    return f"{tally.total()} results: " + ", ".join(
        f"{tally[verdict]} {verdict}" for verdict in Verdict if tally[verdict]
    )


def simulation_as_text(simulation: Simulation) -> str:
    name = simulation.family.name or "density"
    heading = (
        f"{name} at {in_words(simulation.at)}: {simulation.experiments} experiments of {simulation.size} "
        f"observations, seed {simulation.seed}"
    )
    rows = [("", "true value", "mean of estimates", "derived expectation", "pooled estimate")]
    notes = [
        f"{outcome.failures} experiments gave no finite estimate of {symbols(outcome.parameter)}, and are left out."
        for outcome in simulation.outcomes
        if outcome.failures
    ]
    legend = "± is one standard error. The pooled estimate uses all the observations at once."
    return _joined([heading, "", *_columns([*rows, *map(_outcome, simulation.outcomes)]), "", legend, *notes])


def _outcome(outcome: Outcome) -> tuple[str, ...]:
    mean = number(outcome.mean.value) if outcome.mean else "none"
    if outcome.mean and math.isfinite(outcome.mean.error):
        mean += f" ± {outcome.mean.error:.2g}"
    expected = number(outcome.expected) + " (first order)" * (not outcome.is_exact)
    expected = "not found" if outcome.expected is None else expected
    return symbols(outcome.parameter), number(outcome.truth), mean, expected, number(outcome.pooled) or "none"


def catalogue_as_text(families: Iterable[Family]) -> str:
    rows = (
        (family.name, ", ".join(map(symbols, family.estimate)), ", ".join(family.aliases), family.convention)
        for family in families
    )
    return _joined(_columns([("name", "estimates", "also named", "convention"), *rows]))
