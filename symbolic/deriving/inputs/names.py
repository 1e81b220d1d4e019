r"""Parameters by name: `\sigma^2` is one name, and a value for σ sets it."""

import math
from collections.abc import Iterable, Mapping

from symbolic.deriving.inputs.problem import Point
from symbolic.english import listed
from symbolic.errors import InputError
from symbolic.latex import print_term
from symbolic.meaning import term_of
from symbolic.report.plain import symbols
from symbolic.terms import Apply, Num, Op, Term, Var, build, map_children

LARGEST_SIZE = 10**9


def plain(term: Term) -> Term:
    """A parameter is no sequence: its `x_m` is a name."""
    return Var(print_term(term)) if isinstance(term, Var) and term.indices else map_children(term, plain)


def stem_and_power(latex: str) -> tuple[str, int]:
    match plain(term_of(latex)):
        case Var(name):
            return name, 1
        case Apply(Op.POW, (Var(name), Num(power))) if power in range(1, 10):
            return name, int(power)
    raise InputError(rf"`{latex}` is not a parameter such as \theta or \sigma^2; write the density in the one you want")


def parameter_name(latex: str) -> str:
    """One spelling for all the ways to write a parameter."""
    stem, power = stem_and_power(latex)
    return stem if power == 1 else f"{stem}^{power}"


def roots_of(names: Iterable[str]) -> dict[str, Term]:
    """Each stem in terms of its power."""
    powers = ((name, *stem_and_power(name)) for name in names if "^" in name)
    return {stem: build.power(Var(name), build.num(build.ONE.value / power)) for name, stem, power in powers}


def point_of(names: Iterable[str], at: Mapping[str, float]) -> Point:
    """The user's values under these names."""
    own = {stem_and_power(name)[0]: name for name in names} if at else {}
    point: Point = {}
    for written, value in at.items():
        stem, power = stem_and_power(written)
        if stem not in own:
            others = f"the names are {names_in_words(own.values())}" if own else "no name needs one"
            raise InputError(f"a value is given for {symbols(stem)}, but {others}")
        own_power = stem_and_power(own[stem])[1]
        if not math.isfinite(value) or (value < 0 and own_power != power):
            raise InputError(f"{symbols(written)} cannot be {value:g}")
        if own[stem] in point:
            raise InputError(f"{symbols(stem)} is given a value twice")
        point[own[stem]] = float(value) if own_power == power else float(value) ** (own_power / power)
    return point


def require_a_size(point: Point) -> None:
    if "N" in point and not (point["N"].is_integer() and 1 <= point["N"] <= LARGEST_SIZE):
        raise InputError(f"the sample size N must be a whole number from 1 to {LARGEST_SIZE:,}, not {point['N']:g}")


def fresh_name(choices: Iterable[str], taken: Iterable[str]) -> str:
    choices, stems = list(choices), {name.partition("^")[0] for name in taken}
    return next((name for name in choices if name not in stems), choices[0] + "_0")


def names_in_words(names: Iterable[str]) -> str:
    return listed(list(map(symbols, names)))


def in_words(point: Mapping[str, float]) -> str:
    return ", ".join(f"{symbols(name)} = {value:.12g}" for name, value in point.items())
