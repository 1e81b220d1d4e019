"""Verdicts from two engines, and which expression a mistake is laid on."""

import pytest

from symbolic.checking.judge import judge
from symbolic.meaning import read_claim
from symbolic.terms import Untried


def test_one_wrong_expression_breaks_two_steps_and_is_one_mistake(checked):
    report = checked("$$(a+b)^2 = a^2 + ab + b^2 = a^2 + 2ab + b^2$$")
    (mistake,) = report.mistakes
    assert (mistake.text, len(mistake.steps)) == ("a^2 + ab + b^2", 2)


def test_a_mistake_carried_down_is_one_mistake_where_it_enters(checked):
    report = checked("$$(a+b)^2 \\\\\n= a^2 + ab + b^2 \\\\\n= a(a + b) + b^2 \\\\\n= a^2 + 2ab + b^2$$")
    assert [step.verdict for step in report.steps] == ["refuted", "proved", "refuted"]
    assert [mistake.location.line for mistake in report.mistakes] == [2]


def test_two_slips_in_a_row_are_two_mistakes(checked):
    assert len(checked("$$(a+b)^2 = a^2 + ab + b^2 = a^2 + b^2$$").mistakes) == 2


def test_a_theorem_that_its_proof_contradicts_is_the_mistake(checked):
    text = "**Theorem:** $$w = a^2 - b^2$$\n\n**Proof:** We have\n$$w = (a+b)^2 - 2ab = a^2 + b^2$$"
    (mistake,) = checked(text).mistakes
    assert (mistake.location.line, mistake.text) == (1, "a^2 - b^2")


def test_the_other_parametrisation_is_no_excuse_against_the_proof(checked):
    text = "$$U \\sim \\mathrm{Exp}(c)$$\n$$E[U] = c$$\n$$E[U] = \\int_0^\\infty u c e^{-cu} du$$"
    assert [mistake.location.line for mistake in checked(text).mistakes] == [2]


@pytest.mark.parametrize("proof", [r"\int_0^\infty u f_U(u) du", "E[2U] / 2"])
def test_a_step_that_holds_in_both_parametrisations_settles_neither(checked, proof):
    assert not checked(f"$$U \\sim \\mathrm{{Exp}}(c)$$\n$$E[U] = c$$\n$$E[U] = {proof}$$").mistakes


def test_one_bad_formula_leaves_the_rest_checked(verdicts):
    assert verdicts("$$a = \\frac{b = c$$\n\n$$p() = 1$$\n\n$$a + a = 2a$$") == "unread unread unread proved"


def test_a_step_that_cannot_be_cross_checked_is_not_proved(monkeypatch):
    monkeypatch.setattr("symbolic.numeric.try_out", lambda claim, **_: Untried("no point was found"))
    judgement = judge(read_claim("a + a = 2a").steps[0].question)
    assert judgement.verdict == "undecided"
    assert "no point was found" in judgement.reason


def test_without_the_exact_engine_nothing_is_proved():
    assert judge(read_claim("a + a = 2a").steps[0].question, exact=False).verdict == "tested"
