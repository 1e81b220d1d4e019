"""A family, read: its law and domains as terms, in which every parameter is a plain variable."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from symbolic.deriving.findings import Point
from symbolic.english import listed
from symbolic.errors import InputError
from symbolic.families import Family
from symbolic.latex import print_term
from symbolic.meaning import context_of, law_of, term_of
from symbolic.report.plain import symbols
from symbolic.terms import Apply, Call, Law, Num, Op, Term, Var, build, free_names, map_children, substitute, subterms

MOST_ESTIMATED = 5
LARGEST_SIZE = 10**9
_KINKED = (Op.ABS, Op.SIGN, Op.FLOOR, Op.CEILING, Op.MAX, Op.MIN, Op.IF)


@dataclass(frozen=True, slots=True)
class Problem:
    r"""Where `\sigma^2` is estimated it is one variable, and σ is its root."""

    law: Law
    written: Term  # the density as it was read
    estimated: tuple[str, ...]
    known: tuple[str, ...]
    conditions: tuple[Term, ...]
    stated: tuple[Term, ...]  # the conditions as they were given
    examples: tuple[tuple[tuple[str, float], ...], ...] = ()  # values of the parameters and of x, once validated
    is_normalised: bool = False  # whether its mass is proved to be 1 on the whole domain

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.estimated + self.known

    def is_whole(self, name: str) -> bool:
        return build.is_integer(Var(name)) in self.conditions

    @property
    def kinks(self) -> list[frozenset[str]]:
        """The names in each part of the density that is not smooth."""
        parts = (part for part in subterms(self.law.density) if isinstance(part, Apply) and part.op in _KINKED)
        return [free_names(part.args[0] if part.op is Op.IF else part) for part in parts]

    @property
    def estimates_an_end(self) -> bool:
        return not (free_names(self.law.lower) | free_names(self.law.upper)).isdisjoint(self.estimated)

    def irregularity(self) -> str | None:
        """Why the theory of the information does not apply, if it does not, with `$` around the names."""
        faults = {
            "the support depends on {}": free_names(self.law.lower) | free_names(self.law.upper),
            "{} can only be whole": frozenset(filter(self.is_whole, self.estimated)),
            "the density is not twice differentiable in {}": frozenset().union(*(k for k in self.kinks if "x" in k)),
        }
        for fault, culprits in faults.items():
            if names := [name for name in self.estimated if name in culprits]:
                return fault.format(listed([f"${name}$" for name in names]))
        return None

    def example(self, place: int) -> Point:
        return {name: value for name, value in self.examples[place] if name != "x"}


def problem_of(family: Family) -> Problem:
    law = law_of(family.density, family.support)
    for part in (part for term in (law.density, law.lower, law.upper) for part in subterms(term)):
        if isinstance(part, Var) and any(free_names(index) & {"i", "j"} for index in part.indices):
            raise InputError(f"{symbols(print_term(part))} varies with the observation, and a density in x cannot")
    written = _plain(law.density)
    stated = tuple(part for condition in context_of(family.given).conditions for part in _conjuncts(_plain(condition)))
    estimated = [_power_of_a_name(text) for text in family.estimate]
    roots = {stem: _root(Var(_written(stem, power)), power) for stem, power in estimated if power != 1}
    density, lower, upper = (substitute(_plain(term), roots) for term in (law.density, law.lower, law.upper))
    law = replace(law, density=density, lower=lower, upper=upper)
    names = (free_names(density) | free_names(lower) | free_names(upper)) - {"x"}
    _refuse_misfits(law, names, estimated)
    stated = tuple(each for each in stated if "N" not in free_names(each) or len(free_names(each)) > 1)
    conditions = [substitute(condition, roots) for condition in stated]
    conditions += [build.positive(Var(_written(stem, power))) for stem, power in estimated if power != 1]
    if law.discrete:
        conditions += [build.is_integer(end) for end in (lower, upper) if free_names(end)]
    for condition in conditions:
        if stray := sorted(free_names(condition) - names):
            raise InputError(f"a given speaks of {symbols(stray[0])}, which is not a parameter of the density")
    unknown = tuple(_written(*each) for each in estimated)
    return Problem(law, written, unknown, tuple(sorted(names - set(unknown))), tuple(dict.fromkeys(conditions)), stated)


def _refuse_misfits(law: Law, names: frozenset[str], estimated: list[tuple[str, int]]) -> None:
    if call := next((part for part in subterms(law.density) if isinstance(part, Call)), None):
        raise InputError(rf"the density calls {call.name}, which is no known function; for a product, write \cdot")
    if "N" in names:
        raise InputError("N is the sample size, so the density needs another letter for its own N")
    if "x" in free_names(law.lower) | free_names(law.upper):
        raise InputError("the ends of the support must not depend on x")
    if not 1 <= len(estimated) <= MOST_ESTIMATED:
        raise InputError(f"name from 1 to {MOST_ESTIMATED} parameters to estimate, each with its own --estimate")
    for place, (stem, power) in enumerate(estimated):
        if stem in (other for other, _ in estimated[:place]):
            raise InputError(f"{symbols(stem)} is to be estimated twice")
        if _written(stem, power) not in names:
            others = f"its parameters are {names_in_words(sorted(names))}" if names else "it has none"
            raise InputError(f"the density has no parameter {symbols(stem)} to estimate; {others}")


def names_in_words(names: list[str]) -> str:
    return listed(list(map(symbols, names)))


def in_words(point: Mapping[str, float]) -> str:
    return ", ".join(f"{symbols(name)} = {value:.12g}" for name, value in point.items())


def condition_in_words(condition: Term) -> str:
    return symbols(
        print_term(condition).replace(r"\le ", "≤ ").replace(r"\ge ", "≥ ").replace(r"\in \mathbb{Z}", "is whole")
    )


def _conjuncts(condition: Term) -> tuple[Term, ...]:
    if isinstance(condition, Apply) and condition.op is Op.AND:
        return tuple(part for arg in condition.args for part in _conjuncts(arg))
    return (condition,)


def _plain(term: Term) -> Term:
    """A density has no sequences: its `x_m` is a name."""
    return Var(print_term(term)) if isinstance(term, Var) and term.indices else map_children(term, _plain)


def _root(term: Term, power: int) -> Term:
    return build.power(term, build.num(build.ONE.value / power))


def _power_of_a_name(latex: str) -> tuple[str, int]:
    match _plain(term_of(latex)):
        case Var(name):
            return name, 1
        case Apply(Op.POW, (Var(name), Num(power))) if power in range(1, 10):
            return name, int(power)
    raise InputError(rf"`{latex}` is not a parameter such as \theta or \sigma^2; write the density in the one you want")


def _written(stem: str, power: int) -> str:
    return stem if power == 1 else f"{stem}^{power}"


def parameter_name(latex: str) -> str:
    """One spelling for all the ways to write a parameter."""
    return _written(*_power_of_a_name(latex))


def point_of(problem: Problem, at: Mapping[str, float]) -> Point:
    """The user's values under the problem's own names: σ = 2 sets σ² to 4."""
    own = {_power_of_a_name(name)[0]: name for name in (*problem.parameters, "N")}
    point: Point = {}
    for written, value in at.items():
        stem, power = _power_of_a_name(written)
        if stem not in own:
            raise InputError(
                f"a value is given for {symbols(stem)}, but the names are {names_in_words([*own.values()])}"
            )
        own_power = _power_of_a_name(own[stem])[1]
        if not math.isfinite(value) or (value < 0 and own_power != power):
            raise InputError(f"{symbols(written)} cannot be {value:g}")
        if own[stem] in point:
            raise InputError(f"{symbols(stem)} is given a value twice")
        point[own[stem]] = float(value) if own_power == power else float(value) ** (own_power / power)
    if "N" in point and not (point["N"].is_integer() and 1 <= point["N"] <= LARGEST_SIZE):
        raise InputError(f"the sample size N must be a whole number from 1 to {LARGEST_SIZE:,}, not {point['N']:g}")
    return point
