"""A simulation's picture: each estimator's distribution, and its bias against the sample size."""

import io
import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from symbolic.deriving.inputs.names import in_words
from symbolic.deriving.outcomes import CurvePoint, Outcomes, Performance
from symbolic.deriving.writing.text import labelled, name_of

_TRUTH, _MLE, _CORRECTED, _BARS = "#222222", "#c0392b", "#1f6fb2", "#c9d3dc"
_WITHOUT_DATES = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def picture(simulation: Outcomes, form: str) -> bytes:
    """The bytes of a PNG, PDF or SVG file."""
    from matplotlib import rc_context

    with rc_context({"text.parse_math": False, "svg.hashsalt": "symbolic", "font.size": 10}):
        figure = Figure(figsize=(10, 0.4 + 3.4 * len(simulation.outcomes)), layout="constrained")
        figure.suptitle(f"{simulation.name or 'density'} at {in_words(simulation.at)}")
        rows = figure.subplots(len(simulation.outcomes), 2, squeeze=False)
        labels = (label for label, _ in labelled(outcome.derived for outcome in simulation.outcomes))
        for (left, right), outcome, label in zip(rows, simulation.outcomes, labels, strict=True):
            _distribution(left, outcome, simulation, label)
            _bias(right, outcome, label)
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
            if axes.get_legend_handles_labels()[0]:
                axes.legend(frameon=False)
        content = io.BytesIO()
        figure.savefig(content, format=form, dpi=130, metadata=_WITHOUT_DATES.get(form))
    return content.getvalue()


def _distribution(axes: Any, outcome: Performance, simulation: Outcomes, label: str) -> None:
    estimates = np.array(list(filter(math.isfinite, outcome.estimates)))
    if len(estimates):
        span = np.quantile(estimates, (0.0005, 0.998)) if len(estimates) > 500 else None
        axes.hist(estimates, bins=int(np.clip(np.sqrt(len(estimates)), 5, 60)), range=span, color=_BARS)
    axes.axvline(outcome.truth, color=_TRUTH, label="true value")
    if isinstance(outcome.expected, float):
        axes.axvline(outcome.expected, color=_MLE, linestyle="--", label="derived expectation")
    axes.set_title(f"{simulation.experiments:,} experiments of {simulation.size} observations", fontsize=10)
    axes.set(xlabel=f"{name_of(outcome.derived)}, {label}", ylabel="experiments")


def _bias(axes: Any, outcome: Performance, name: str) -> None:
    axes.axhline(0, color=_TRUTH, linewidth=0.6)
    axes.set(xlabel="sample size N", ylabel=f"bias in {name_of(outcome.derived)}", xscale="log")
    axes.set_title("Bias, with bars of two standard errors" if outcome.curve else "The bias is not finite", fontsize=10)
    if derived := [(point.size, point.derived) for point in outcome.curve if point.derived is not None]:
        label = f"{name}, derived" + " to first order" * (not outcome.derived.results["bias"].formula)
        axes.plot(*zip(*derived, strict=True), color=_MLE, label=label)
    _points(axes, outcome.curve, "simulated", f"{name}, simulated", _MLE, "o")
    if any(point.corrected != point.simulated for point in outcome.curve):
        _points(axes, outcome.curve, "corrected", "corrected, simulated", _CORRECTED, "s")
    sizes = [point.size for point in outcome.curve]
    axes.set_xticks(sizes, labels=map(str, sizes))
    axes.minorticks_off()


def _points(axes: Any, curve: tuple[CurvePoint, ...], which: str, label: str, colour: str, marker: str) -> None:
    if points := [(p.size, m.value, 2 * m.error) for p in curve if (m := getattr(p, which))]:
        axes.errorbar(*zip(*points, strict=True), fmt=marker, color=colour, markersize=4, capsize=2, label=label)
