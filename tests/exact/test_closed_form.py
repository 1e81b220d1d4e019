import pytest
import sympy

from symbolic.exact import Unsupported, closed_form, lower, prove
from symbolic.meaning import claim_of, context_of, term_of

EXPONENTIAL = [r"x_i \sim \mathrm{Exp}(c)", r"N \in \mathbb{N}"]


def worked_out(latex, givens):
    value = closed_form(term_of(latex, givens), context_of(givens))
    return (
        value if value is None else value.xreplace({one: sympy.Symbol(one.name) for one in value.atoms(sympy.Symbol)})
    )


def test_a_moment_comes_out_in_plain_symbols():
    c, n = sympy.symbols("c N")
    value = worked_out(r"E\left[1/\sum_{i=1}^N x_i\right]", [*EXPONENTIAL, r"N \ge 2"])
    assert sympy.cancel(value - c / (n - 1)) == 0


def test_a_moment_that_diverges_is_infinite():
    assert worked_out(r"E[1/x_1]", EXPONENTIAL) is sympy.oo


def test_a_moment_that_may_diverge_has_no_value():
    assert worked_out(r"E\left[1/\sum_{i=1}^N x_i\right]", [*EXPONENTIAL, r"N \ge 1"]) is None


def test_lowering_keeps_the_signs_that_are_given():
    assert lower(term_of(r"\sqrt{a^2}"), context_of(["a > 0"])) == sympy.Symbol("a", real=True, positive=True)


def test_lowering_refuses_an_expectation():
    with pytest.raises(Unsupported):
        lower(term_of("E[X]"), context_of([]))


def test_a_proof_names_its_rules():
    proof = prove(claim_of(r"E[2XY] = 2E[X]E[Y]", [r"X \perp Y"]))
    assert proof.rules == ("linearity of expectation", "independence", "algebra")
