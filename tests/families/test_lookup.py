import pytest

from symbolic.errors import InputError
from symbolic.families import Family, catalogue, named, written_as


def test_every_name_and_alias_finds_its_own_family():
    for family in catalogue():
        assert {named(name) for name in (family.name, *family.aliases)} == {family}


def test_a_name_may_differ_in_case_and_spacing():
    assert named("Inverse Gaussian").name == "inverse-gaussian"


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'poisson'"):
        named("poison")


@pytest.mark.parametrize(
    ("symbol", "arguments", "names"),
    [
        ("N", 2, ["normal", "normal-sd"]),
        ("EXP", 1, ["exponential", "exponential-scale"]),
        (r"\chi^{2}", 1, ["chi-squared"]),
        ("Be", 1, ["bernoulli"]),
        ("Be", 2, ["beta"]),
        ("U", 2, ["uniform", "discrete-uniform"]),
        ("n", 2, []),
        (r"\gamma", 2, []),
        (r"\Gamma", 1, []),
    ],
)
def test_a_symbol_gives_the_standard_parametrisation_first(symbol, arguments, names):
    assert [family.name for family in written_as(symbol, arguments)] == names


def test_families_that_share_a_symbol_say_how_they_differ():
    for family in catalogue():
        for symbol in family.symbols:
            rivals = written_as(symbol, len(family.parameters))
            assert len({rival.convention for rival in rivals}) == len(rivals)


def test_lists_and_lone_strings_become_tuples():
    family = Family(density="1/t", support="0 < x < t", estimate="t", given=["t > 0"])
    assert (family.estimate, family.given) == (("t",), ("t > 0",))
