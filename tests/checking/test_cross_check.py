"""The engines share no mathematics, so a fault in one shows as a disagreement and never as a verdict."""

from symbolic.checking.judge import DISAGREEMENT, judge
from symbolic.exact import sums
from symbolic.meaning import read_claim

FALSE_CLAIM = r"\sum_{j=1}^m (u_j + c) = \sum_{j=1}^m u_j + \sum_{j=1}^{m} c + \sum_{j=1}^{m} w_j"


def test_a_broken_proof_rule_is_caught_by_the_numeric_engine(monkeypatch):
    question = read_claim(FALSE_CLAIM).steps[0].question
    assert judge(question).verdict == "refuted"

    monkeypatch.setattr(sums, "_finite", lambda span, scope, inner: sums.S.Zero)  # "every finite sum is 0"
    judgement = judge(question)
    assert (judgement.verdict, judgement.reason) == ("undecided", DISAGREEMENT)
    assert judgement.trial.left != judgement.trial.right
