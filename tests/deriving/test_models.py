"""Covariates and censoring, against NumPy and SciPy."""

import numpy as np
import pytest
import sympy
from scipy import optimize, special, stats

from symbolic.deriving import Model, derive
from symbolic.errors import InputError

N, sigma = sympy.symbols("N sigma")
DATA = {
    "t": [1, 2, 3, 4, 5, 6, 7, 8],
    "u": [5, 3, 8, 1, 2, 9, 4, 4],
    "y": [2.1, 3.9, 6.4, 7.7, 10.6, 11.2, 15, 14.1],
    "k": [1, 0, 3, 2, 6, 7, 12, 15],
    "z": [0, 0, 1, 0, 1, 1, 0, 1],
    "seen": [1, 1, 0, 1, 0, 1, 1, 1],
}
t, u, y, k, z, seen = map(np.array, DATA.values())
LINE = r"y_i \sim \mathcal{N}(a + b t_i, \sigma^2)"
LOGISTIC = r"z_i \sim \mathrm{Bernoulli}(\frac{1}{1 + e^{-(a + b t_i)}})"


def fits(found, field="estimate"):
    return [getattr(each.fit, field) for each in found.values()]


def test_a_line_has_the_estimates_errors_and_intervals_of_least_squares():
    found, line = derive(Model(LINE), data=DATA), stats.linregress(t, y)
    assert fits(found)[:2] == pytest.approx([line.intercept, line.slope])
    assert fits(found, "standard_error")[:2] == pytest.approx([line.intercept_stderr, line.stderr])
    assert found["b"].fit.interval == pytest.approx(stats.t.interval(0.95, 6, line.slope, line.stderr))
    assert found[r"\sigma^2"].bias == -2 * sigma**2 / N
    assert {result.verdict for each in found.values() for result in each.results.values() if result.formula} == {
        "proved"
    }


def test_several_covariates_with_weights():
    model = Model(r"y_i \sim \mathcal{N}(a + b t_i + c t_i^2, \sigma^2 / u_i)")
    found = derive(model, data=DATA, at={r"\sigma^2": 1}, target="a + 2 b")
    best, covariance = np.polyfit(t, y, 2, w=np.sqrt(u), cov="unscaled")
    assert fits(found)[:3] == pytest.approx(best[::-1])
    assert found["a + 2 b"].results["variance"].value == pytest.approx(np.array([0, 2, 1]) @ covariance @ [0, 2, 1])


def test_a_covariate_far_from_zero_costs_no_accuracy():
    found = derive(Model(r"k_i \sim \mathrm{Poisson}(e^{a + b t_i})"), data={"k": k, "t": t + 2000})
    a, b = fits(found)
    assert np.array([t**0, t]) @ (k - np.exp(a + b * (t + 2000))) == pytest.approx([0, 0], abs=1e-5)


def test_logistic_regression():
    found, design = derive(Model(LOGISTIC), data=DATA), np.array([t**0, t])
    p = special.expit(fits(found) @ design)
    assert design @ (z - p) == pytest.approx([0, 0], abs=1e-7)
    assert fits(found, "standard_error") == pytest.approx(
        np.sqrt(np.diag(np.linalg.inv(design * p * (1 - p) @ design.T)))
    )
    assert (found["a"].fit.method, found["a"].fit.interval_by) == ("SciPy's trust-region search", "Wald")


def test_an_exposure_gives_a_ratio_of_sums():
    found = derive(Model(r"k_i \sim \mathrm{Poisson}(r t_i)"), data=DATA, at={"r": 2})["r"]
    assert (found.fit.estimate, found.results["variance"].value) == pytest.approx((46 / 36, 2 / 36))


def test_a_censored_mean_is_the_total_time_over_the_events():
    mle = derive(Model(r"y_i \sim \mathrm{Exp}(1/m)"), data=DATA, observed="seen")["m"].results["mle"]
    assert (mle.verdict, mle.value) == ("proved", pytest.approx(y.sum() / 6))


def test_a_spread_in_proportion_to_the_covariate_gives_the_mean_ratio():
    mle = derive(Model(r"y_i \sim \mathcal{N}(b t_i, \sigma^2 t_i^2)"), data=DATA)["b"].results["mle"]
    assert (mle.verdict, mle.value) == ("proved", pytest.approx((y / t).mean()))


def test_a_bounded_coefficient_is_not_taken_for_least_squares():
    found = derive(Model(r"y_i \sim \mathcal{N}(b t_i, 1)", given="b > 5"), data=DATA)["b"]
    assert found.results["mle"].value is None


def test_censored_times():
    rate = derive("exponential", data=DATA, column="y", observed="seen")[r"\lambda"]
    assert (rate.fit.estimate, rate.fit.standard_error) == pytest.approx((6 / y.sum(), 6**0.5 / y.sum()))
    assert rate.results["bias"].formula is None

    def loss(point):
        law = stats.weibull_min(point[0], scale=point[1])
        return -np.where(seen, law.logpdf(y), law.logsf(y)).sum()

    best = optimize.minimize(loss, [2, 10], method="Nelder-Mead", tol=1e-10).x
    assert fits(derive("weibull", data=DATA, column="y", observed="seen")) == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize(("family", "options"), [("gamma", {}), ("weibull", {}), ("weibull", {"observed": "seen"})])
def test_the_reduced_equations_hold_at_the_fit(family, options):
    found = derive(family, data=DATA, column="y", **options)
    point = {f"hat{name.lstrip(chr(92))}": each.fit.estimate for name, each in found.items()}
    entries = {sympy.IndexedBase(name)[j + 1]: column[j] for name, column in (("x", y), ("d", seen)) for j in range(8)}
    first, second = (equation.expression for equation in found.equations)
    assert first.lhs.is_Symbol and not second.has(first.lhs)
    for equation in (first, second):
        gap = (equation.lhs - equation.rhs).subs(N, 8).doit().subs(entries).subs(point)
        assert abs(gap.evalf()) < 1e-6


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (LOGISTIC, {"z": [0, 0, 1, 1], "t": [1, 2, 3, 4]}, "perfect separation"),
        (LOGISTIC, {"z": [0, 0, 1, 1], "t": [1, 2, 2, 4]}, "perfect separation"),
        (r"k_i \sim \mathrm{Poisson}(e^{a + b t_i})", {"k": [0, 0, 3, 1], "t": [1, 1, 0, 0]}, "perfect separation"),
        (LINE, {"y": [1, 2, 4], "t": [3, 3, 3]}, "collinear, so a and b cannot be told apart"),
        (LINE, {"y": [1], "t": [3]}, "too few"),
        (LINE, {"y": [1, 2, 4]}, "no column named t"),
        (LOGISTIC, {"z": [0, 2, 1], "t": [1, 2, 3]}, "observation 2: 2 lies outside the support"),
        (
            r"k_i \sim \mathrm{Poisson}(r t_i)",
            {"k": [1, 2], "t": [1, -2]},
            "observation 2: t = -2, but the model needs",
        ),
        (r"y_i \sim \mathcal{N}(b t_{i-1}, 1)", None, "another row"),
        (r"y_i \sim \mathrm{Nameless}(a)", None, "one law that `symbolic families` knows"),
    ],
)
def test_a_fit_that_does_not_exist_is_refused(model, data, message):
    with pytest.raises(InputError, match=message):
        derive(Model(model), data=data)


@pytest.mark.parametrize(("flags", "message"), [([1, 2], "must be 1 for an event"), ([0, 0], "every time is censored")])
def test_a_column_that_marks_no_events_is_refused(flags, message):
    with pytest.raises(InputError, match=message):
        derive("exponential", data={"x": [1, 2], "seen": flags}, observed="seen")
