"""Values of terms, and samples from a density."""

import math

import numpy as np
import pytest
from scipy import stats

from symbolic.errors import InputError
from symbolic.meaning import claim_of, law_of, term_of
from symbolic.numeric import draw, value_of, values_of

RATE = [r"u_j \sim \mathrm{Exp}(r)", r"t = \sum_{j=1}^m u_j"]


def value(latex, given=(), **at):
    claim = claim_of(f"{latex} = 0", given)
    return value_of(claim.left, claim.context, at)


@pytest.mark.parametrize("size", [2, 3, 7, 20])
def test_the_mean_of_a_function_of_a_sum(size):
    assert value("E[1/t]", RATE, m=size, r=1.7) == pytest.approx(1.7 / (size - 1), rel=1e-5)


@pytest.mark.parametrize("size", [1, 4, 25])
def test_the_mean_of_a_polynomial(size):
    assert value("E[t^3]", RATE, m=size, r=2.0) == pytest.approx(size * (size + 1) * (size + 2) / 8, rel=1e-8)


def test_infinite_undefined_and_unknown_are_told_apart():
    assert value("E[1/t]", RATE, m=1, r=1.0) == math.inf
    assert math.isnan(value("E[U]", [r"U \sim \mathrm{Cauchy}(0, 1)"]))
    assert math.isnan(value(r"\ln a", a=-1.0))
    assert value("E[1/t]", RATE, m=3) is None
    assert value(r"E[\max_{1 \le j \le m} u_j]", RATE, m=9, r=1.0) is None


def test_a_value_survives_cancellation():
    assert value("(a + 10^{20}) - 10^{20}", a=0.5) == 0.5


def test_values_on_arrays_keep_the_logarithm_of_what_underflows():
    values = values_of(term_of(r"\ln(a e^{-u^2})"), {"u": np.array([[0.0], [100.0]]), "a": np.array([1.0, -1.0])})
    np.testing.assert_allclose(values, [[0, np.nan], [-10_000, np.nan]])


class Grid:
    """Stands in for a generator, so that a draw is the quantile at each of these log-odds."""

    odds = np.linspace(-18, 18, 72)

    def logistic(self, size):
        return self.odds


@pytest.mark.parametrize(
    ("density", "support", "reference"),
    [
        (r"\frac{1}{\sqrt{2\pi}\,3} e^{-(x - 500)^2/18}", r"-\infty < x < \infty", stats.norm(500, 3)),
        (r"\frac{1}{\pi (1 + x^2)}", r"-\infty < x < \infty", stats.cauchy()),
        (r"\frac{x^{-0.7} e^{-x}}{\Gamma(0.3)}", "x > 0", stats.gamma(0.3)),
        (r"\frac{1}{2} x^{-3/2}", "x > 1", stats.pareto(0.5)),
        (r"6 x (1 - x)", "0 < x < 1", stats.beta(2, 2)),
        (r"\frac{40^x e^{-40}}{x!}", r"x \in \{0, 1, 2, \ldots\}", stats.poisson(40)),
    ],
)
def test_draws_are_the_quantiles_far_into_both_tails(density, support, reference):
    expected = reference.ppf(1 / (1 + np.exp(-Grid.odds)))
    np.testing.assert_allclose(draw(law_of(density, support), {}, 72, Grid()), expected, rtol=1e-4)


def test_draws_have_the_shape_asked_for_and_follow_the_parameters():
    sample = draw(law_of("r e^{-r x}", "x > 0"), {"r": 4.0}, (200, 100), np.random.default_rng(1))
    assert sample.shape == (200, 100)
    assert sample.mean() == pytest.approx(0.25, rel=0.03)


@pytest.mark.parametrize(("at", "message"), [({}, "no value is given for r"), ({"r": 2.0}, "does not integrate to 1")])
def test_a_law_that_cannot_be_drawn_from_is_an_input_error(at, message):
    with pytest.raises(InputError, match=message):
        draw(law_of("e^{-r x}", "x > 0"), at, 3, np.random.default_rng(1))
