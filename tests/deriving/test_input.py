import pytest

from symbolic.deriving import derive
from symbolic.errors import InputError
from symbolic.families import Family


@pytest.mark.parametrize(
    ("density", "support", "estimate", "given", "message"),
    [
        ("3 a e^{-a x}", "x > 0", "a", "a > 0", "integrates to 3, not 1"),
        (r"\frac{a}{x}", "x > 1", "a", "a > 0", "integrates to ∞, not 1"),
        ("a^x", r"x \in \{0,1,\ldots\}", "a", "0 < a < 1", "sums to"),
        (r"\frac{1 + a x}{2}", "-1 < x < 1", "a", "a > 1", "is negative at a = .*, x = "),
        ("a e^{-a x}", "x > 0", "a", (), "--given 'a > 0'"),
        ("a e^{-a x}", "x > 0", "b", "a > 0", "no parameter b to estimate; its parameters are a"),
        ("a b e^{-a b x}", "x > 0", ("a", "b"), ("a > 0", "b > 0"), "a and b cannot be told apart"),
        ("a^2 e^{-a^2 x}", "x > 0", "a", (), "a and −a cannot be told apart"),
        ("a e^{-a x}", "x > 0", "1/a", "a > 0", "is not a parameter"),
        ("a e^{-a x}", "x > 0", "a", ("a > 1", "a < 0"), "meet all the givens"),
        ("a e^{-a x}", "0 < x < 100", "a", "a > 0", "integrates to 0.727468, not 1 at a = 0.013"),
        ("a x_i e^{-a x}", "x > 0", "a", "a > 0", "write the density in x, not in x_i"),
        ("N e^{-N x}", "x > 0", "N", (), "N is the sample size"),
    ],
)
def test_a_family_that_cannot_be_used_says_why(density, support, estimate, given, message):
    with pytest.raises(InputError, match=message):
        derive(Family(density, support, estimate, given))


@pytest.mark.parametrize(
    ("at", "message"),
    [({r"\lambda": -1}, "outside the domain: λ > 0"), ({"N": 2.5}, "whole number"), ({"q": 1}, "names are λ and N")],
)
def test_a_value_that_cannot_be_used_says_why(at, message):
    with pytest.raises(InputError, match=message):
        derive("exponential", at=at)


@pytest.mark.parametrize(
    ("family", "text", "message"),
    [
        ("exponential", "time\n1.5\n\nn/a\n", "data.csv:4: a value is missing"),
        ("exponential", "1,5\n2\n", "data.csv:1: `1,5` may be one number or two"),
        ("exponential", "nan\n2\n", "data.csv:1: a value is missing"),
        ("exponential", "2\n-1\n", "data.csv:2: -1 lies outside the support"),
        ("lognormal", "2\n0\n", "data.csv:2: 0 lies outside the support"),
        ("poisson", "2\n1.5\n", "data.csv:2: 1.5 lies outside the support"),
        ("pareto", "2\n-3\n", "data.csv:2: -3 lies outside the support"),
        ("poisson", "count\n", "no numbers"),
        ("binomial", "1\n", "needs the known m"),
    ],
)
def test_data_that_cannot_be_used_are_named(tmp_path, family, text, message):
    (tmp_path / "data.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        derive(family, data=tmp_path / "data.csv")


def test_data_give_estimates_with_errors_and_corrections(tmp_path):
    (tmp_path / "data.csv").write_bytes(b"\xef\xbb\xbfheight\r\n1\r\n2\r\n6\r\n")
    found = derive("normal", data=tmp_path / "data.csv")
    mean, variance = found[r"\mu"].fit, found[r"\sigma^2"].fit
    assert (mean.estimate, mean.standard_error) == pytest.approx((3, (14 / 9) ** 0.5))
    assert (variance.estimate, variance.corrected) == pytest.approx((14 / 3, 7))


def test_a_numeric_maximum_does_not_depend_on_the_unit():
    data = [0.6, 1.9, 1.1, 3.2, 0.4, 2.3]
    small, large = (derive("gamma", data=[unit * each for each in data]) for unit in (1e-4, 1e6))
    assert small[r"\alpha"].fit.estimate == pytest.approx(large[r"\alpha"].fit.estimate, rel=1e-6)
    assert large[r"\beta"].fit.estimate == pytest.approx(large[r"\alpha"].fit.estimate / (1e6 * 9.5 / 6), rel=1e-6)


def test_a_likelihood_that_rises_for_ever_has_no_estimate():
    mle = derive("lomax", data=[1.0, 1.2, 0.9, 1.1])[r"\alpha"].results["mle"]
    assert (mle.value, "no maximum" in mle.reason) == (None, True)


def test_a_standard_deviation_sets_the_variance():
    assert derive("normal", at={r"\sigma": 3, "N": 2})[r"\sigma^2"].results["bias"].value == -4.5


def test_data_that_no_parameter_allows_have_no_estimate():
    family = Family(r"\frac{1}{t}", r"t \le x \le 2 t", "t", "t > 0")
    with pytest.raises(InputError, match=r"no value of t puts both 1 \(observation 1\) and 5 \(observation 3\)"):
        derive(family, data=[1, 1.9, 5])
    assert derive(family, data=[1, 1.9, 1.99999])["t"].fit.estimate == pytest.approx(0.999995)


def test_the_information_is_not_used_on_the_edge_of_the_domain():
    family = Family(r"\frac{1}{\sqrt{2\pi}} e^{-(x-t)^2/2}", r"-\infty < x < \infty", "t", r"t \ge 0")
    edge, inside = (derive(family, at={"t": t, "N": 4})["t"].results["bias_first_order"] for t in (0, 1))
    assert (edge.verdict, edge.value, inside.value) == ("undecided", None, 0)


def test_nothing_is_proved_of_a_density_whose_mass_is_not():
    borel = Family(r"\frac{e^{-t x} (t x)^{x-1}}{x!}", r"x \in \{1,2,\ldots\}", "t", "0 < t < 1")
    mle = derive(borel)["t"].results["mle"]
    assert (mle.verdict, "mass 1" in mle.reason) == ("tested", True)
