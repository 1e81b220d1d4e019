"""Each rule for matrices proves what it should, and the exact engine proves no near-miss."""

from pathlib import Path

import numpy as np
import pytest

from symbolic import exact, numeric
from symbolic.checking.judge import judge
from symbolic.meaning import claim_of, read_claim
from symbolic.terms import Counterexample, Untried
from symbolic.terms.evidence import matrix_rows

LINES = Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines()[1:]
VERDICTS = {"+": "proved", "~": "tested", "-": "refuted"}


@pytest.mark.parametrize("line", LINES)
def test_claim(line):
    latex, *given = line[2:].split(" ;; ")
    (step,) = read_claim(latex, given).steps
    judgement = judge(step.question)
    assert judgement.verdict == VERDICTS[line[0]], judgement.reason
    if line[0] == "-" and step.question.claim:
        assert exact.prove(claim_of(latex, given)) is None


def test_a_counterexample_is_small_whole_and_right():
    trials = numeric.try_out(claim_of(r"(S B)^\top = S B^\top", [r"S \succ 0"]))
    assert isinstance(trials, Counterexample)
    values = (trials.trial.at["S"], trials.trial.at["B"], trials.trial.left, trials.trial.right)
    s, b, left, right = (np.array([[int(entry) for entry in row] for row in matrix_rows(value)]) for value in values)
    assert s.shape == (2, 2)
    assert (s == s.T).all() and np.linalg.eigvalsh(s).min() > 0
    assert (left == (s @ b).T).all() and (right == s @ b.T).all() and (left != right).any()


def test_an_inverse_that_exists_only_for_one_by_one_confirms_nothing():
    assert isinstance(numeric.try_out(claim_of(r"v^\top (v v^\top)^{-1} v = 1")), Untried)


def test_a_strict_inequality_that_fails_at_zero_is_not_tested():
    trials = numeric.try_out(claim_of(r"v^\top S v > 0", [r"S \succ 0"]))
    assert "equal" in trials.weakness


def test_an_equation_is_not_met_by_running_off_to_infinity():
    trials = numeric.try_out(claim_of(r"B v = 0", [r"e^{-v^\top v} B v = 0", r"B \succ 0"]))
    assert not isinstance(trials, Counterexample)
