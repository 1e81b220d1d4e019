from dataclasses import replace

import numpy as np
import pytest
import sympy

import symbolic
from symbolic.deriving import Model, derive, vectors
from symbolic.errors import InputError

N, p, tau = sympy.symbols("N p tau")
LINEAR, SAMPLE = r"z \sim \mathcal{N}(A \theta, \tau^2 I_n)", r"\mathbf{v}_i \sim \mathcal{N}(m, \Sigma)"


def test_the_linear_model_loses_a_degree_of_freedom_for_each_column():
    found = derive(Model(LINEAR), at={"N": 10, "p": 3, r"\tau": 2})
    assert (found[r"\tau^2"].bias, found[r"\tau^2"].results["bias"].value) == (-p * tau**2 / N, pytest.approx(-1.2))
    assert found[r"\theta"].results["variance"].formula.latex == r"\tau^2 (A^\top A)^{-1}"
    assert {result.verdict for each in found.values() for result in each.results.values()} == {"proved"}


def test_the_covariance_of_normal_vectors_is_biased():
    results = derive(Model(SAMPLE))[r"\Sigma"].results
    assert (results["bias"].formula.latex, results["bias"].verdict) == (r"-\frac{\Sigma}{N}", "proved")
    assert results["mle"].formula


def test_a_proposal_that_the_checker_does_not_confirm_is_withheld():
    form = vectors.form_of(SAMPLE)
    bias = form.results[r"\Sigma"]["bias"]
    wrong = replace(bias, claims=(bias.claims[0].replace("= -", "= "),))
    [found] = vectors.report_of(replace(form, results={r"\Sigma": {"bias": wrong}}), {}, 10).parameters
    assert found.results["bias"].formula is None


@pytest.mark.parametrize("model", [LINEAR, SAMPLE])
def test_the_write_up_passes_the_checker(tmp_path, model):
    (tmp_path / "derivation.md").write_text(derive(Model(model)).markdown(), encoding="utf-8")
    verdicts = [step.verdict for step in symbolic.check(tmp_path / "derivation.md").steps]
    assert verdicts.count("proved") > 4
    assert not {"refuted", "unread"} & set(verdicts)


def test_the_columns_of_the_design_come_from_the_data():
    data = {"z": [1, 3, 2, 6], "t": [0, 1, 2, 3]}
    *line, _ = derive(Model(LINEAR), data=data, column={"A": "t, 1"}).values()
    assert [each.fit.estimate for each in line] == pytest.approx(np.polyfit(data["t"], data["z"], 1))


def test_a_capital_letter_alone_makes_no_vector():
    assert vectors.form_of(r"y_i \sim \mathcal{N}(m, V)") is None


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (r"y \sim \mathrm{Gamma}(X b, s^2 I)", {}, "only the normal law"),
        (r"y \sim \mathcal{N}(X b, s^2 V)", {}, "in matrix form it is like"),
        (LINEAR, {"at": {"N": 3, "p": 3}}, "less than N"),
        (LINEAR, {"target": r"\tau"}, "takes no target"),
        (LINEAR, {"data": {"z": [1]}}, "name the columns of A"),
    ],
)
def test_what_is_not_known_in_matrix_form_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        derive(Model(model), **options)
