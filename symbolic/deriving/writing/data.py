"""Derivations and simulations as JSON."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from symbolic.deriving.results import Derivation, Estimator, Result
from symbolic.deriving.simulation import Outcome, Simulation
from symbolic.families import Family


def _dumped(content: object) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def as_json(derivation: Derivation) -> str:
    information = derivation.information
    return _dumped(
        {
            "density": derivation.density.latex,
            "at": dict(derivation.at),
            "data": derivation.data_taken or None,
            "parameters": {estimator.parameter: _estimator(estimator) for estimator in derivation.estimators},
            "fisher": information and [list(map(_result, row)) for row in information],
            "not_regular": derivation.irregular,
            "likelihood_equations": [equation.latex for equation in derivation.equations],
        }
    )


def _estimator(estimator: Estimator) -> dict[str, Any]:
    results = {kind: _result(result) for kind, result in estimator.results.items()}
    return {**results, "fit": estimator.fit and asdict(estimator.fit)}


def _result(result: Result) -> dict[str, Any]:
    return {
        "latex": result.formula and result.formula.latex,
        "value": result.value,
        "verdict": result.verdict,
        "reason": result.reason,
        "exists_if": [condition.latex for condition in result.conditions],
    }


def simulation_as_json(simulation: Simulation) -> str:
    settings = {name: getattr(simulation, name) for name in ("experiments", "size", "seed")}
    return _dumped({**settings, "parameters": {each.parameter: _outcome(each) for each in simulation.outcomes}})


def _outcome(outcome: Outcome) -> dict[str, Any]:
    mean = outcome.mean
    return {
        "true": outcome.truth,
        "mean": mean and mean.value,
        "standard_error": mean.error if mean and math.isfinite(mean.error) else None,
        "expected": outcome.expected,
        "expected_is_exact": outcome.is_exact,
        "pooled": outcome.pooled,
        "without_estimate": outcome.failures,
    }


def catalogue_as_json(families: Iterable[Family]) -> str:
    return _dumped(list(map(asdict, families)))
