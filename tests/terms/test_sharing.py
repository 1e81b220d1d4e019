import copy
import pickle
from dataclasses import replace

from symbolic.terms import REAL, Matrix, Var, build, subterms
from symbolic.terms.walk import distinct_subterms


def square(name):
    return build.power(build.add(Var(name), build.ONE), build.TWO)


def test_equal_terms_are_one_object_however_they_are_made():
    x = Var("x")
    for other in (Var("x", (), REAL), Var(name="x"), replace(Var("y"), name="x"), copy.deepcopy(x)):
        assert other is x
    assert pickle.loads(pickle.dumps(square("x"))) is square("x")
    assert square("x") != square("y") and Var("x", (), Matrix()) != x


def test_a_term_that_was_made_anew_equals_the_old_one():
    old = Var("x")
    for number in range(40_000):
        Var(f"x{number}")
    new = Var("x")
    assert new is not old and new == old and hash(new) == hash(old) and build.neg(new) == build.neg(old)


def test_distinct_subterms_keep_the_order_of_writing():
    terms = build.mul(square("x"), square("y"), square("x")), square("z")
    assert distinct_subterms(*terms) == list(dict.fromkeys(part for term in terms for part in subterms(term)))
