import pytest
from scipy import integrate, stats

from symbolic.deriving import derive
from symbolic.errors import InputError


def values(found):
    return [found.posterior[kind].value for kind in ("mean", "variance", "mode")]


def test_a_conjugate_prior_gives_a_law_of_the_catalogue():
    found = derive("geometric", prior=r"p \sim U(0, 1)", data=[2, 5, 1])
    assert found.posterior["law"].formula.latex.startswith(r"\mathrm{Beta}\left(N + 1, ")
    assert values(found) == pytest.approx([*stats.beta(4, 6).stats(), 3 / 8])
    assert {result.verdict for result in found.posterior.values()} == {"proved"}


def test_the_other_parameters_are_known():
    found = derive("normal", prior=r"\mu \sim \mathcal{N}(0, 1)", at={r"\sigma^2": 2}, data=[1, 3])
    assert (values(found), found.setting.known) == (pytest.approx([1, 0.5, 1]), (r"\sigma",))


def test_the_data_may_move_an_end_of_the_posterior():
    found = derive("uniform-upper", prior=r"\theta \sim \mathrm{Pareto}(1, 2)", data=[0.5, 3])
    assert values(found) == pytest.approx([*stats.pareto(4, scale=3).stats(), 3])


def test_any_other_prior_is_integrated():
    found = derive("bernoulli", prior=r"p \sim \mathcal{N}(0, 1)", data=[1, 0, 1])
    mass, first = (integrate.quad(lambda p, k: p**k * (1 - p) * stats.norm.pdf(p), 0, 1, (k,))[0] for k in (2, 3))
    assert (found.posterior["mean"].verdict, values(found)[0]) == ("tested", pytest.approx(first / mass))


def test_a_mode_on_the_edge_is_not_taken_from_the_formula():
    found = derive("bernoulli", prior=r"p \sim \mathrm{Beta}(1/2, 1/2)", data=[0, 0])
    assert values(found) == pytest.approx([*stats.beta(0.5, 2.5).stats(), 0], abs=1e-9)


@pytest.mark.parametrize(
    ("family", "prior", "data", "message"),
    [
        ("poisson", r"p(\lambda) \propto 1/\lambda", [0, 0], "improper"),
        ("half-normal", r"p(\sigma) \propto \sigma", [1, 2], "improper"),
        ("uniform-upper", r"\theta \sim U(0, 1)", [2], "the prior allows no value"),
        ("poisson", r"\mu \sim \mathrm{Exp}(1)", [2], "no parameter μ"),
        ("poisson", r"\lambda > 0", [2], "neither a continuous law"),
    ],
)
def test_a_posterior_that_does_not_exist_is_refused(family, prior, data, message):
    with pytest.raises(InputError, match=message):
        derive(family, prior=prior, data=data)
