"""A fault in the exact half must cost its result, and never pass as proved."""

from dataclasses import replace

import pytest

from symbolic.deriving import budget, derive
from symbolic.terms import build
from symbolic.workers import OutOfTime


@pytest.fixture
def tamper(monkeypatch):
    """Passes what one task returns through a function of (answer, *arguments)."""
    honest = budget.Budget.run

    def install(task, change):
        def run(self, name, *args):
            answer = honest(self, name, *args)
            return change(answer, *args) if name == task else answer

        monkeypatch.setattr(budget.Budget, "run", run)

    return install


@pytest.mark.parametrize(("kind", "factor"), [("bias", 1.2), ("variance", 1.1), ("bias_first_order", 1.001)])
def test_a_wrong_formula_is_withheld(tamper, kind, factor):
    def scaled(values, problem, key, points):
        return [value * factor if key[0] == kind and isinstance(value, float) else value for value in values]

    tamper("algebra.tasks.evaluate", scaled)
    results = derive("exponential")[r"\lambda"].results
    assert (results[kind].verdict, results[kind].formula) == ("undecided", None)
    assert "our bug" in results[kind].reason
    assert results["mle"].verdict == "proved"


def test_a_wrong_estimator_is_withheld_and_the_data_are_searched_instead(tamper):
    def scaled(solved, problem):
        wrong = tuple((name, build.div(term, build.TWO)) for name, term in solved.recipe.estimators)
        return replace(solved, recipe=replace(solved.recipe, estimators=wrong))

    tamper("algebra.tasks.solve", scaled)
    mle = derive("exponential", data=[1, 3])[r"\lambda"].results["mle"]
    assert (mle.verdict, mle.formula, mle.value) == ("tested", None, pytest.approx(0.5))


def test_a_result_that_runs_out_of_time_leaves_the_others(tamper):
    def stuck(finding, problem, key):
        if key[0] == "variance":
            raise OutOfTime("ran out of time (10 s)")
        return finding

    tamper("algebra.tasks.find", stuck)
    results = derive("exponential")[r"\lambda"].results
    assert "ran out of time" in results["variance"].reason
    assert {results[kind].verdict for kind in ("bias", "mse", "bias_first_order")} == {"proved"}


def test_a_bias_too_rare_to_simulate_is_no_disagreement(derived):
    found = derived(r"2^{k-x-1}", r"x \in \{k,k+1,\ldots\}", "k", r"k \in \mathbb{Z}")["k"]
    assert found.results["bias"].verdict == "proved"
