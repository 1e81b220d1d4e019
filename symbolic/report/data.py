"""The JSON format."""

import json
from typing import Any

from symbolic.checking.outcome import Outcome, is_warning, worst_step
from symbolic.checking.results import CheckedStep, FileReport, Mistake, Verdict
from symbolic.documents.model import Location


def as_json(outcome: Outcome, *, claim: bool = False) -> str:
    """With `claim`, the verdict on the whole comes first."""
    data: dict[str, Any] = {}
    if claim and outcome.steps:
        worst = worst_step(outcome.steps)
        data |= {"verdict": worst.verdict, "reason": worst.judgement.reason}
    data |= {"files": [_file(file) for file in outcome.files], "summary": outcome.summary}
    if outcome.interrupted:
        data["interrupted"] = True
    return json.dumps(data, indent=1) + "\n"


def _file(file: FileReport) -> dict[str, Any]:
    return {
        "path": file.path,
        "error": file.error,
        "steps": [_place(step.location, file) | _step(step) for step in file.steps],
        "mistakes": [_place(mistake.location, file) | _mistake(mistake) for mistake in file.mistakes],
        "notes": [_place(note.location, file) | {"message": note.message} for note in file.notes],
    }


def _place(location: Location, file: FileReport) -> dict[str, Any]:
    elsewhere = {} if location.path == file.path else {"path": location.path}
    return elsewhere | {"line": location.line, "column": location.column, "cell": location.cell}


def _step(step: CheckedStep) -> dict[str, Any]:
    judgement, trial = step.judgement, step.judgement.trial
    values = trial and {"at": dict(trial.at), "left": trial.left, "right": trial.right}
    return {
        "left": step.left.verbatim.strip(),
        "relation": step.relation,
        "right": step.right.verbatim.strip(),
        "verdict": judgement.verdict,
        "reason": judgement.reason,
        "warning": is_warning(judgement),
        "holds_if": judgement.holds_if,
        "givens": judgement.givens,
        "reading": judgement.reading,
        "assumes": judgement.assumes,
        "assumed_at": [place and place.line for place in judgement.assumed_at],
        "rules": judgement.rules,
        "reading_rules": judgement.reading_rules,
        "counterexample": values if judgement.verdict is Verdict.REFUTED or is_warning(judgement) else None,
    }


def _mistake(mistake: Mistake) -> dict[str, Any]:
    return {"message": mistake.message, "text": mistake.text, "fix": mistake.fix, "advice": mistake.advice}
