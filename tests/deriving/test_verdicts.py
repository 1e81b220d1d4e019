"""A fault in the exact half must cost its result, and never pass as proved."""

from dataclasses import replace

import pytest

from symbolic.deriving import Model, derive, tasks
from symbolic.deriving.judging import proposals
from symbolic.terms import build
from symbolic.workers import OutOfTime


@pytest.fixture
def tamper(monkeypatch):
    """Derives in this process, and passes what one function proposes through a function of (proposal, *arguments)."""
    monkeypatch.setattr(tasks, "call_with_budget", lambda job, *args, **_: job(*args))

    def install(name, change):
        honest = getattr(proposals, name)
        monkeypatch.setattr(proposals, name, lambda *args: change(honest(*args), *args))

    return install


def scaled(proposal, factor):
    return replace(proposal, value=proposal.value * factor)


def assert_withheld(result):
    assert (result.verdict, result.formula, "our bug" in result.reason) == ("undecided", None, True)


@pytest.mark.parametrize(
    ("family", "name", "kind", "factor"),
    [
        ("normal", r"\sigma^2", "bias", 1.00001),
        ("normal", r"\sigma^2", "variance", 1.00001),
        (Model(r"y_i \sim \mathcal{N}(a + b t_i, \sigma^2)"), "a", "variance", 1.00001),
        ("exponential", r"\lambda", "bias", 1.01),
        ("uniform-upper", r"\theta", "bias", 1.2),
    ],
)
def test_a_wrong_moment_is_withheld(tamper, family, name, kind, factor):
    tamper("moment", lambda found, _, asked: scaled(found, factor) if asked == kind else found)
    results = derive(family)[name].results
    assert_withheld(results[kind])
    assert results["mle"].verdict == "proved"


@pytest.mark.parametrize("family", ["exponential", Model(r"y_i \sim \mathrm{Poisson}(e^{a + \lambda t_i})")])
def test_a_wrong_bound_is_withheld(tamper, family):
    tamper("information", lambda found, _, key: scaled(found, 1.001) if key[0] == "cramer_rao" else found)
    assert_withheld(derive(family)[r"\lambda"].results["cramer_rao"])


@pytest.mark.parametrize("kind", ["law", "mean", "variance", "mode"])
def test_a_wrong_posterior_is_withheld(tamper, kind):
    tamper("posterior", lambda found, _, asked: scaled(found, 1.001) if asked == kind else found)
    assert_withheld(derive("poisson", prior=r"\lambda \sim \mathrm{Gamma}(2, 1)").posterior[kind])


def test_a_wrong_estimator_is_withheld_and_the_data_are_searched_instead(tamper):
    tamper("estimator", lambda found, *_: replace(found, term=build.div(found.term, build.TWO)))
    found = derive("exponential", data=[1, 3], method="moments")
    mle = found[r"\lambda"].results["mle"]
    assert (mle.verdict, mle.formula, mle.value) == ("tested", None, pytest.approx(0.5))
    assert_withheld(found.estimators[0].results["estimate"])


def test_a_result_that_runs_out_of_time_leaves_the_others(tamper):
    def stuck(found, _, kind):
        if kind == "variance":
            raise OutOfTime("ran out of time (10 s)")
        return found

    tamper("moment", stuck)
    results = derive("exponential")[r"\lambda"].results
    assert "ran out of time" in results["variance"].reason
    assert {results[kind].verdict for kind in ("bias", "unbiased", "bias_first_order")} == {"proved"}


def test_a_bias_too_rare_to_simulate_is_no_disagreement(derived):
    found = derived(r"2^{k-x-1}", r"x \in \{k,k+1,\ldots\}", "k", r"k \in \mathbb{Z}")["k"]
    assert found.results["bias"].verdict == "proved"
