"""Summaries for a terminal."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from symbolic.checking.results import Verdict
from symbolic.deriving.findings import Measured
from symbolic.deriving.inputs.names import in_words
from symbolic.deriving.outcomes import Outcomes, Performance
from symbolic.deriving.results import KINDS, Estimates, PrintedFormula, Report, Result, Value
from symbolic.english import listed
from symbolic.families import Family
from symbolic.report.plain import printable, symbols, width

_MOST_LISTED = 4  # parameters whose information is written out


def as_text(report: Report) -> str:
    lines = list(_heading(report))
    for title, rows in _blocks(report):
        lines += ["", title, *_columns(((label, *_cells(result)) for label, result in rows), "  ")]
    if equations := report.setting.equations:
        lines += ["", "Likelihood equations", *(f"  {equation.text}" for equation in equations)]
    if report.irregular:
        lines += ["", f"No information, Cramér–Rao bound or first-order bias: {report.irregular}."]
    if any(each.fit for each in report.parameters):
        lines += ["", *_fits(report)]
    return _joined([*lines, "", _counts(report)])


def _heading(report: Report) -> Iterator[str]:
    setting = report.setting
    name = report.name or ("model" if setting.covariates else "density")
    yield f"{name}: f({symbols(setting.letter)}) = {setting.density.text}"
    if where := (*setting.notation, *setting.domains):
        yield f"where {'; '.join(each.text for each in where)}"
    covariates = [f"the covariate{'s' * (len(setting.covariates) > 1)} {', '.join(map(symbols, setting.covariates))}"]
    covariates *= bool(setting.covariates)
    if known := [*map(symbols, setting.known), *covariates]:
        yield f"known: {listed(known)}"
    if report.at:
        yield f"at {in_words(report.at)}"
    if report.data_taken:
        yield f"data: {report.data_taken}"


def _blocks(report: Report) -> Iterator[tuple[str, list[tuple[str, Result]]]]:
    for each in report.parameters:
        yield name_of(each), list(shown_kinds(report, each))
    for label, each in labelled(report.candidates):
        yield f"{name_of(each)}, {label}", list(shown_kinds(report, each))
    if report.posterior:
        yield f"Posterior of {name_of(report.parameters[0])}", list(report.posterior.items())
    if report.information and len(report.information) <= _MOST_LISTED:
        whose = "the sample" if report.setting.covariates else "one observation"
        yield f"Fisher information of {whose}", [(symbols(f"I({r}, {c})"), result) for r, c, result in entries(report)]


def name_of(estimates: Estimates) -> str:
    return estimates.name.text if estimates.name else symbols(estimates.parameter)


def labelled(all_estimates: Iterable[Estimates]) -> Iterator[tuple[str, Estimates]]:
    count = 0
    for each in all_estimates:
        count += each.method == "given"
        yield {"given": f"estimator {count}", "moments": "by moments"}.get(each.method, "MLE"), each


def evaluation_as_text(asked: PrintedFormula, result: Result) -> str:
    verdict, answer = _cells(result)
    if result.formula is None:
        return _joined([f"{verdict}: {asked.text}", f"  {answer}"])
    return _joined(
        [f"{verdict}: {asked.text} = {answer}", *[f"  {result.reason}"] * (result.verdict is Verdict.PROVED)]
    )


def _joined(lines: Iterable[str]) -> str:
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def _columns(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    rows = list(rows)
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [indent + "  ".join(c + " " * (w - width(c)) for c, w in zip(row, widths, strict=True)) for row in rows]


def number(value: Value) -> str:
    return "" if value is None else value if isinstance(value, str) else f"{value:.6g}".replace("-", "−")


def shown_kinds(report: Report, estimates: Estimates) -> Iterator[tuple[str, Result]]:
    """Without the results that are missing only because an earlier one is, or that the model rules out."""
    bias = estimates.results["bias"]
    for kind in filter(estimates.results.__contains__, KINDS):
        result = estimates.results[kind]
        is_implied = kind in ("variance", "mse", "unbiased") and not bias.formula and result.value is None
        is_ruled_out = (report.irregular and kind == "cramer_rao") or (
            kind == "bias_first_order" and (report.irregular or report.setting.covariates)
        )
        if not (is_implied or is_ruled_out):
            yield KINDS[kind], result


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
    return result.verdict, text if result.verdict in (Verdict.PROVED, Verdict.ASSUMED) else f"{text}  ({result.reason})"


def entries(report: Report) -> Iterator[tuple[str, str, Result]]:
    """The information's upper triangle."""
    names = [each.parameter for each in report.parameters]
    for r, row in enumerate(report.information or ()):
        yield from ((names[r], names[c], row[c]) for c in range(r, len(row)))


def _fits(report: Report) -> Iterator[str]:
    fits = {name_of(each): each.fit for each in report.parameters if each.fit}
    methods = listed(sorted({fit.method for fit in fits.values()}))
    yield f"From {report.observations} observations, by maximum likelihood with {methods}"
    rows = [("", "estimate", "standard error", "95% interval", "bias-corrected")]
    for name, fit in fits.items():
        interval = f"{' to '.join(map(number, fit.interval))} ({fit.interval_by})" if fit.interval else "none"
        error = f"{number(fit.standard_error)} (from {fit.error_from})" if fit.error_from else "none"
        corrected = f"{number(fit.corrected)} (by {fit.corrected_by})" if fit.corrected_by else "none"
        rows.append((name, number(fit.estimate), error, interval, corrected))
    yield from _columns(rows, "  ")


def _counts(report: Report) -> str:
    tally = Counter(result.verdict for _, rows in _blocks(report) for _, result in rows)
    return f"{tally.total()} results: " + ", ".join(f"{tally[each]} {each}" for each in Verdict if tally[each])


def labels_of(simulation: Outcomes) -> list[str]:
    labels = [(label, name_of(each)) for label, each in labelled(outcome.derived for outcome in simulation.outcomes)]
    is_alone = all(label == "MLE" for label, _ in labels)
    return [name if is_alone else f"{name}, {label}" for label, name in labels]


def simulation_as_text(simulation: Outcomes) -> str:
    heading = (
        f"{simulation.name or 'density'} at {in_words(simulation.at)}: {simulation.experiments} experiments of "
        f"{simulation.size} observations, seed {simulation.seed}"
    )
    outcomes = list(zip(labels_of(simulation), simulation.outcomes, strict=True))
    rows: list[tuple[str, ...]] = [
        ("", "true value", "mean of estimates", "derived expectation", "pooled estimate", "MSE", "derived MSE")
    ]
    rows += [(label, *_outcome(outcome)) for label, outcome in outcomes]
    notes = [
        f"{outcome.failures} experiments gave no finite estimate of {label}, and are left out."
        for label, outcome in outcomes
        if outcome.failures
    ]
    legend = "± is one standard error. The pooled estimate uses all the observations at once."
    return _joined([heading, "", *_columns(rows), "", legend, *notes])


def _measured(measured: Measured | None) -> str:
    return number(measured.value) + f" ± {measured.error:.2g}" * math.isfinite(measured.error) if measured else "none"


def _outcome(outcome: Performance) -> tuple[str, ...]:
    expected = number(outcome.expected) + " (first order)" * (not outcome.is_exact)
    derived = ("not found" if outcome.expected is None else expected, number(outcome.pooled) or "none")
    errors = (_measured(outcome.mse), number(outcome.derived.results["mse"].value) or "not found")
    return number(outcome.truth), _measured(outcome.mean), *derived, *errors


def catalogue_as_text(families: Iterable[Family]) -> str:
    rows = (
        (family.name, ", ".join(map(symbols, family.estimate)), ", ".join(family.aliases), family.convention)
        for family in families
    )
    return _joined(_columns([("name", "estimates", "also named", "convention"), *rows]))
