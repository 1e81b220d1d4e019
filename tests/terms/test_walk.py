import pickle

from symbolic.latex import print_term
from symbolic.meaning import claim_of
from symbolic.terms import Event, Probability, Var, build, free_names, sequence_names, substitute
from symbolic.terms.domain import assumed_positive

I, N = Var("i"), Var("N")  # noqa: E741


def test_an_index_is_bound_in_the_body_and_free_in_the_limits():
    assert free_names(build.total(I, Var("x", (I,)), build.ONE, N)) == {"N"}
    assert free_names(build.total(I, I, build.ONE, I)) == {"i"}


def test_a_sequence_is_not_the_plain_variable_of_the_same_name():
    term = build.add(Var("x"), Var("x", (I,)))
    assert sequence_names(term) == {"x"}
    assert substitute(term, {"x": build.TWO}) == build.add(build.TWO, Var("x", (I,)))


def test_substitution_does_not_capture():
    total = substitute(build.total(I, build.mul(Var("c"), I), build.ONE, N), {"c": I})
    assert free_names(total) == {"i", "N"}
    assert total.body == build.mul(I, total.variable)


def test_a_term_that_has_been_summarised_is_the_same_after_pickling():
    term = build.total(I, Var("x", (I,)), build.ONE, N)
    free_names(term)
    assert pickle.loads(pickle.dumps(term)) == term


def test_logarithms_and_roots_assume_only_what_is_not_known():
    claim = claim_of(r"\ln(2\pi\sigma) + \sqrt{a - b} = \ln c")
    assert list(map(print_term, assumed_positive(claim))) == ["a - b", "c"]


def test_a_value_is_put_into_a_probability_and_its_variable_stays():
    x, z = Var("x"), Var("z")
    posterior = Probability("q", (Event(z, z),), (Event(x, x),), (Var("t"),))
    assert free_names(posterior) == {"x", "z", "t"}
    assert substitute(posterior, {"z": x}) == Probability("q", (Event(z, x),), (Event(x, x),), (Var("t"),))
