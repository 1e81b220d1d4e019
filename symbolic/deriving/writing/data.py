"""Derivations and simulations as JSON."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from symbolic.deriving.outcomes import Outcomes, Performance
from symbolic.deriving.results import Estimates, Report, Result
from symbolic.families import Family


def _dumped(content: object) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def as_json(report: Report) -> str:
    information, setting = report.information, report.setting
    return _dumped(
        {
            "density": setting.density.latex,
            "known": setting.known,
            "covariates": setting.covariates,
            "notation": [each.latex for each in setting.notation],
            "at": dict(report.at),
            "data": report.data_taken or None,
            "parameters": {each.parameter: _estimates(each) for each in report.parameters},
            "estimators": [
                {"target": each.parameter, "method": each.method, **_results(each)} for each in report.candidates
            ],
            "posterior": report.posterior and {kind: _result(result) for kind, result in report.posterior.items()},
            "fisher": information and [list(map(_result, row)) for row in information],
            "not_regular": report.irregular,
            "likelihood_equations": [equation.latex for equation in setting.equations],
        }
    )


def result_as_json(result: Result) -> str:
    return _dumped(_result(result))


def _results(estimates: Estimates) -> dict[str, Any]:
    return {kind: _result(result) for kind, result in estimates.results.items()}


def _estimates(estimates: Estimates) -> dict[str, Any]:
    return {**_results(estimates), "fit": estimates.fit and asdict(estimates.fit)}


def _result(result: Result) -> dict[str, Any]:
    return {
        "latex": result.formula and result.formula.latex,
        "value": result.value,
        "verdict": result.verdict,
        "reason": result.reason,
        "exists_if": [condition.latex for condition in result.conditions],
    }


def simulation_as_json(simulation: Outcomes) -> str:
    settings = {name: getattr(simulation, name) for name in ("experiments", "size", "seed")}
    mles = {each.parameter: _outcome(each) for each in simulation.outcomes if "mle" in each.derived.results}
    others = (each for each in simulation.outcomes if "mle" not in each.derived.results)
    estimators = [{"target": each.parameter, "method": each.derived.method, **_outcome(each)} for each in others]
    return _dumped({**settings, "parameters": mles, "estimators": estimators})


def _outcome(outcome: Performance) -> dict[str, Any]:
    mean = outcome.mean
    return {
        "true": outcome.truth,
        "mean": mean and mean.value,
        "standard_error": mean.error if mean and math.isfinite(mean.error) else None,
        "expected": outcome.expected,
        "expected_is_exact": outcome.is_exact,
        "mse": outcome.mse and outcome.mse.value,
        "expected_mse": outcome.derived.results["mse"].value,
        "pooled": outcome.pooled,
        "without_estimate": outcome.failures,
    }


def catalogue_as_json(families: Iterable[Family]) -> str:
    return _dumped(list(map(asdict, families)))
