from dataclasses import fields
from fractions import Fraction

import pytest

from symbolic.checking.results import Judgement, Verdict
from symbolic.runs.values import Digest, Unstorable, from_json, to_json
from symbolic.terms import Num, Op, Trial, Var


def digest(*values):
    return Digest(*values).key


def test_values_that_differ_have_different_digests():
    values = [1, True, "1", 1.0, Fraction(1), Num(Fraction(1)), None, "None", (), ((),), Op.ADD, "ADD"]
    values += [("a", "b"), ("a,b",), ("a','b",), frozenset("ab"), Var("a"), Var("a", (Var("i"),)), 10**5000, "\udcff"]
    assert len(set(map(digest, values))) == len(values)


def test_equal_values_have_one_digest_however_they_were_built():
    a = Var("a")
    assert digest((a, a), frozenset([0, 8])) == digest((Var("a"), Var("a")), frozenset([8, 0]))


def test_a_memo_changes_no_digest():
    part, memo = Var("a", (Var("i"),)), {}
    assert all(Digest(value, memo=memo).key == digest(value) for value in ((4, part), (part,), part.indices))


def test_a_judgement_comes_back_from_json_as_it_was():
    judgement = Judgement(Verdict.REFUTED, "σ\udcff", assumes=("a > 0",), trial=Trial({"a": "1"}, "1", "2"))
    back = from_json(to_json(judgement), Judgement)
    assert back == judgement
    assert all(type(getattr(back, each.name)) is type(getattr(judgement, each.name)) for each in fields(Judgement))


@pytest.mark.parametrize(
    "data", [b"", b"[]", b"7", b'["os:getcwd"]', b'["symbolic.runs.values:to_json"]', b'["re:RegexFlag",2]']
)
def test_json_builds_nothing_but_our_own_data(data):
    with pytest.raises(Unstorable):
        from_json(data, Judgement)


def test_what_is_not_plain_data_has_no_digest():
    with pytest.raises(Unstorable):
        digest(object())
