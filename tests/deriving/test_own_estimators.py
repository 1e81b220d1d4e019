"""Targets, the user's own estimators, and the method of moments."""

import math

import pytest
import sympy
from scipy import integrate, stats

from symbolic.deriving import derive
from symbolic.errors import InputError

N, c, mu, sigma, theta, lam = sympy.symbols("N c mu sigma theta lambda")


def test_estimators_are_compared_beside_the_mle(same):
    found = derive("normal", target=r"\mu", estimator=[r"c \bar{x}", r"\frac{x_1 + 2 x_3}{3}"])
    shrunk, weighted = found.estimators
    assert same(shrunk.mse, c**2 * sigma**2 / N + (c - 1) ** 2 * mu**2)
    assert (weighted.bias, weighted.variance) == (0, 5 * sigma**2 / 9)
    assert "exact" in shrunk.results["variance"].reason
    assert list(found) == [r"\mu", r"\sigma^2"]


def test_an_estimator_may_use_the_extremes(same):
    [found] = derive("uniform-upper", estimator="x_{(1)} + x_{(N)}").estimators
    assert found.bias == 0
    assert same(found.variance, 2 * theta**2 / ((N + 1) * (N + 2)))


def test_an_estimator_has_a_value_for_data():
    successive = r"\frac{1}{2 (N - 1)} \sum_{i=2}^N (x_i - x_{i-1})^2"
    [found] = derive("normal", target=r"\sigma^2", estimator=successive, data=[1, 4, 2]).estimators
    assert (found.results["estimate"].value, found.bias) == (pytest.approx(13 / 4), 0)


def test_a_moment_with_no_formula_is_integrated():
    at = {r"\lambda": 2, "N": 6}
    [found] = derive("exponential", estimator=r"\arctan(\bar{x}^3)", at=at).estimators
    mean = integrate.quad(lambda s: math.atan(s**3) * stats.gamma.pdf(s, 6, scale=1 / 12), 0, math.inf)[0]
    assert found.results["bias"].value == pytest.approx(mean - 2, rel=1e-6)


def test_no_number_is_given_for_a_mean_that_does_not_exist():
    at = {r"\mu": 30, r"\sigma^2": 1, "N": 9}
    assert derive("normal-known-variance", target=r"1/\mu", at=at)[r"1/\mu"].results["bias"].value == "undefined"


@pytest.mark.parametrize("target", [r"\frac{1}{\lambda - 1}", r"e^{\lambda} \arctan \lambda"])
def test_quadrature_gives_no_number_for_a_mean_that_rare_samples_make_infinite(target):
    value = derive("exponential", target=target, at={r"\lambda": 0.2, "N": 30})[target].results["bias"].value
    assert not isinstance(value, float)


def test_the_mle_of_a_target_has_its_own_bias_and_bound(same):
    found = derive("poisson", target=r"\lambda^2")[r"\lambda^2"]
    assert (found.bias, found.bias_first_order, found.cramer_rao) == (lam / N, lam / N, 4 * lam**3 / N)
    assert {result.verdict for result in found.results.values()} == {"proved"}


def test_a_target_that_a_possible_sample_makes_infinite_has_no_mean():
    assert derive("bernoulli", target=r"\frac{p}{1 - p}")[r"\frac{p}{1 - p}"].bias is sympy.oo


def test_moments_are_matched_in_closed_form():
    low, high = derive("uniform", method="moments", data=[1, 2, 6]).estimators
    estimates = [each.results["estimate"] for each in (low, high)]
    assert [each.value for each in estimates] == pytest.approx([3 - 14**0.5, 3 + 14**0.5])
    assert {each.verdict for each in estimates} == {"proved"}


def test_moments_are_matched_numerically_where_they_must_be():
    shape, scale = (
        each.results["estimate"].value for each in derive("weibull", method="moments", data=[1, 2, 6]).estimators
    )
    law = stats.weibull_min(shape, scale=scale)
    assert (law.mean(), law.var()) == pytest.approx((3, 14 / 3))


def test_a_moment_estimate_outside_the_domain_is_no_number():
    options = {"method": "moments", "data": [2, 2, 3, 3], "at": {"m": 5}}
    estimate = derive("beta-binomial", **options).estimators[0].results["estimate"]
    assert (estimate.value, "outside the domain" in estimate.reason) == (None, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": r"\mu + x_1", "target": r"\mu"}, "uses μ, which it cannot know"),
        ({"estimator": r"\bar{x}"}, "give one --target"),
        ({"estimator": "x_{(2)}", "target": r"\mu"}, "order statistics"),
        ({"estimator": r"\sum_{i=1}^N y_i", "target": r"\mu"}, "the data are x"),
        ({"estimator": "x_i", "target": r"\mu"}, "a loose i"),
        ({"target": "c"}, "must be a function of μ and σ²"),
        ({"method": "bayes"}, "'mle' or 'moments'"),
    ],
)
def test_a_request_that_cannot_be_used_says_why(options, message):
    with pytest.raises(InputError, match=message):
        derive("normal", **options)
