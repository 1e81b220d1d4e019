import json

import pytest
import sympy
from click.testing import CliRunner

import symbolic
from symbolic.cli import main
from symbolic.deriving import evaluation
from symbolic.deriving.judging import closed_forms
from symbolic.exact import Worked

a, b, n, t = sympy.symbols("a b n t")
GAMMA = r"X \sim \mathrm{Gamma}(a, b)"


@pytest.mark.parametrize(
    ("latex", "given", "expected", "conditions"),
    [
        (r"E[e^{t X}]", GAMMA, b**a / (b - t) ** a, ["t < b"]),
        (r"P(X > t)", [r"X \sim \mathrm{Exp}(a)", "t > 0"], sympy.exp(-a * t), []),
        (r"\sum_{k=1}^n k^3", (), n**2 * (n + 1) ** 2 / 4, []),
        (r"\int_0^1 x^a dx", (), 1 / (a + 1), ["a + 1 > 0"]),
        (r"\frac{d}{dt} t^t", (), t**t * (sympy.log(t) + 1), []),
        (r"\lim_{n \to \infty} (1 + a/n)^n", (), sympy.exp(a), []),
    ],
)
def test_a_closed_form_comes_with_its_conditions(same, latex, given, expected, conditions):
    found = symbolic.evaluate(latex, given)
    assert (found.verdict, [each.latex for each in found.conditions]) == ("proved", conditions)
    assert same(found.expression, expected)


@pytest.mark.parametrize(
    ("latex", "given", "expected"),
    [
        (r"\nabla_x (a^\top x)", r"x \in \mathbb{R}^n", "a"),
        (r"\nabla_A \ln \det A", r"A \succ 0", "A^{-1}"),
        (r"E[x^\top x]", [r"x \sim \mathcal{N}(0, \Sigma)", r"x \in \mathbb{R}^n"], r"\operatorname{tr}(\Sigma)"),
    ],
)
def test_matrices_are_worked_out_too(latex, given, expected):
    found = symbolic.evaluate(latex, given)
    assert (found.verdict, found.formula.latex) == ("proved", expected)


def test_a_probability_has_a_value_only_where_the_givens_fix_it():
    assert symbolic.evaluate(r"P(A \cap B)", ["P(A) = 0.3", r"P(B \mid A) = 0.5"]).value == 0.15
    assert symbolic.evaluate(r"P(A \cap B)", ["P(A) = 0.3", "P(B) = 0.5"]).value is None


def test_a_hierarchical_model_is_integrated_out(same):
    found = symbolic.evaluate(
        r"\operatorname{Var}(X)", [r"X \mid Y \sim \mathrm{Poisson}(Y)", r"Y \sim \mathrm{Exp}(a)"]
    )
    assert same(found.expression, 1 / a + 1 / a**2)


def test_outside_its_conditions_the_formula_gives_no_number():
    inside, outside = (symbolic.evaluate("E[1/X]", GAMMA, at={"a": shape, "b": 3}) for shape in (2.5, 0.5))
    assert (inside.value, outside.value) == (2, "infinite")


def test_without_a_closed_form_there_may_be_a_number():
    found = symbolic.evaluate(r"\int_0^1 x^x dx")
    assert (found.verdict, found.formula, found.value) == ("tested", None, pytest.approx(0.78343051))


def test_variables_that_may_depend_on_each_other_get_no_number():
    assert symbolic.evaluate(r"E[\sin(X Y)]", [r"X \sim U(0, 1)", r"Y \sim U(0, 1)"]).value is None


def test_a_wrong_closed_form_is_withheld(monkeypatch):
    monkeypatch.setattr(evaluation, "call_with_budget", lambda function, *args, **_: function(*args))
    monkeypatch.setattr(closed_forms, "work_out", lambda *_: Worked(sympy.Rational(1001, 2000)))
    found = symbolic.evaluate(r"\int_0^1 x dx")
    assert (found.verdict, found.formula) == ("undecided", None)


@pytest.mark.parametrize(
    ("latex", "at", "message"),
    [(r"\frac{1}{", {}, "cannot be read"), ("a = b", {}, "symbolic prove"), ("E[X]", {"a": -1}, "outside the domain")],
)
def test_what_cannot_be_evaluated_says_why(latex, at, message):
    with pytest.raises(symbolic.InputError, match=message):
        symbolic.evaluate(latex, GAMMA, at=at)


def test_the_command_prints_one_result():
    done = CliRunner().invoke(
        main, ["eval", "E[X]", "--given", GAMMA, "--at", "a=1", "--at", "b=4", "--format", "json"]
    )
    assert json.loads(done.output).items() >= {"latex": r"\frac{a}{b}", "value": 0.25, "exists_if": []}.items()


def test_the_command_fails_where_nothing_is_found():
    assert CliRunner().invoke(main, ["eval", r"\int_0^a x^x dx"]).exit_code == 3
