import json
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

import symbolic
from symbolic.cli import main
from symbolic.deriving import Model, simulate
from symbolic.deriving.writing.table import as_table
from symbolic.errors import InputError
from symbolic.families import catalogue


def run(*arguments):
    return CliRunner().invoke(main, arguments)


def verdicts(derivation, folder):
    (folder / "derivation.md").write_text(derivation.markdown(), encoding="utf-8")
    return {step.verdict for step in symbolic.check(folder / "derivation.md").steps}


def test_every_step_of_the_normal_derivation_is_proved(derived, tmp_path):
    assert verdicts(derived("normal"), tmp_path) == {"proved", "assumed"}


def test_a_derivation_at_the_boundary_is_checked_too(derived, tmp_path):
    found = verdicts(derived("uniform-upper"), tmp_path)
    assert "proved" in found
    assert not found & {"refuted", "unread"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["normal", "weibull", "laplace"])
def test_the_latex_compiles(derived, tmp_path, name):
    (tmp_path / "derivation.tex").write_text(derived(name).latex(), encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "derivation.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("poisson", {"target": r"\lambda^2", "estimator": "x_1 x_2", "prior": r"\lambda \sim \mathrm{Gamma}(a, b)"}),
        ("exponential", {"observed": "d"}),
        (Model(r"y_i \sim \mathcal{N}(b t_i, \sigma^2)"), {}),
    ],
)
def test_each_kind_of_derivation_passes_the_checker(tmp_path, family, options):
    found = verdicts(symbolic.derive(family, **options), tmp_path)
    assert "proved" in found
    assert not found & {"refuted", "unread"}


def test_the_elementary_route_is_taken(derived):
    text = derived("normal").markdown()
    steps = (r"\prod_{i=1}^{N} f(x_i)", "The second derivative", "Expand the square", r"\mathbb{E}[\bar{x}^2]")
    assert all(step in text for step in steps)
    assert not any(words in text for words in ("Snell", r"\chi^2"))
    assert "Snell" in derived("normal").markdown(sections=["first-order"])


def test_a_fragment_has_the_chosen_sections_in_the_chosen_letters(derived, tmp_path):
    options = {"sections": ["bias"], "letters": ["n", "X_i"], "fragment": True}
    text = derived("normal").latex(**options)
    assert r"= \frac{1}{n} \sum_{i=1}^{n} X_i^2 - \bar{X}^2" in text
    assert not any(part in text for part in (r"\documentclass", "The likelihood", "N", "x_i"))
    (tmp_path / "part.md").write_text(derived("normal").markdown(**options), encoding="utf-8")
    assert {step.verdict for step in symbolic.check(tmp_path / "part.md").steps} <= {"proved", "assumed"}


@pytest.mark.parametrize(
    ("options", "message"),
    [({"letters": ["f"]}, "f has another use"), ({"letters": ["nn"]}, "neither"), ({"sections": ["x"]}, "no section")],
)
def test_a_style_that_cannot_be_used_says_why(derived, options, message):
    with pytest.raises(InputError, match=message):
        derived("normal").latex(**options)


def test_the_output_says_what_was_taken_as_known():
    assert "known: m\n" in run("derive", "binomial").output


def test_a_simulation_compares_estimators():
    options = {"estimator": r"2 \bar{x}", "experiments": 4000, "size": 5}
    mle, own = simulate("uniform-upper", {r"\theta": 3}, **options).outcomes
    assert (mle.expected, own.expected) == (2.5, 3)
    assert own.mse.agrees_with(9 / 15, 4)
    assert mle.mse.value < own.mse.value


def test_a_notebook_gets_typeset_results(derived):
    assert r"| bias | $-\frac{\sigma^2}{N}$ | proved |" in derived("normal")._repr_markdown_()


def test_the_table_in_the_docs_is_current():
    page = Path(__file__).parents[2].joinpath("docs", "families.md").read_text(encoding="utf-8")
    assert page[page.index("| family |") :] == as_table(catalogue()), "renew it: symbolic families --format markdown"


def test_the_command_prints_a_summary():
    lines = [
        " ".join(line.split())
        for line in run("derive", "exponential", "--at", "N=5", "--at", r"\lambda=2").output.splitlines()
    ]
    assert "bias proved λ/(N − 1) = 0.5 for N > 1" in lines


def test_json_has_no_information_for_a_model_that_is_not_regular():
    family = ("--density", "1/t", "--support", "0 < x < t", "--estimate", "t", "--given", "t > 0")
    found = json.loads(run("derive", *family, "--at", "N=3", "--at", "t=1/2", "--format", "json").output)
    assert found["fisher"] is None
    assert found["parameters"]["t"]["bias"].items() >= {"latex": r"-\frac{t}{N + 1}", "value": -0.125}.items()


@pytest.mark.parametrize(
    "arguments", [["derive"], ["derive", "nromal"], ["derive", "normal", "--at", "N"], ["simulate", "normal"]]
)
def test_wrong_usage_exits_with_2(arguments):
    assert run(*arguments).exit_code == 2


def test_the_catalogue_is_listed():
    assert all(family.name in run("families").output for family in catalogue())


def test_a_simulation_shows_the_bias_that_pooling_removes():
    _, variance = simulate("normal", {r"\mu": 1, r"\sigma^2": 2}, experiments=20_000, size=4).outcomes
    assert variance.expected == 1.5
    assert variance.mean.agrees_with(1.5, 4)
    assert variance.pooled == pytest.approx(2, abs=0.05)


def test_a_seed_fixes_a_simulation():
    first, again, other = (
        simulate("gamma", {r"\alpha": 2, r"\beta": 1}, experiments=3, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again
    assert first.outcomes != other.outcomes


def test_a_simulation_that_is_too_large_is_refused():
    with pytest.raises(InputError, match="observations in all"):
        simulate("poisson", {r"\lambda": 1}, experiments=10**6, size=10**6)


def test_a_plot_is_drawn(tmp_path):
    assert run("simulate", "uniform-upper", "--at", r"\theta=2", "--plot", str(tmp_path / "bias.svg")).exit_code == 0
    assert "corrected, simulated" in (tmp_path / "bias.svg").read_text(encoding="utf-8")
