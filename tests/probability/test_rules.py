"""The exact rules for open laws, held against the enumeration of random joint tables."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest

from symbolic import exact, numeric
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Claim,
    Context,
    Counterexample,
    Event,
    Held,
    Independence,
    Joint,
    Num,
    Op,
    Probability,
    Relation,
    Untried,
    Var,
    build,
)

VALUES = (0, 1, 2)
CHAIN = Independence(frozenset([Var("x")]), frozenset([Var("z")]), frozenset([Var("y")]))
COLLIDER = Independence(frozenset([Var("x")]), frozenset([Var("z")]))


def p(of, given=""):
    return Probability("p", *(tuple(Event(Var(name), Var(name)) for name in names) for names in (of, given)))


def over(names, body):
    return Bind(Binder.OVER_VALUES, Var(names[0]), over(names[1:], body)) if names else body


def entropy(of, given=""):
    return build.neg(over(of + given, build.mul(p(of + given), build.apply(Op.LOG, p(of, given)))))


def table(chance, names, stated=None, values=VALUES):
    """A random joint law: any, a Markov chain x → y → z, or a collider x → y ← z."""

    def law():
        weights = [chance.randint(1, 30) ** 2 for _ in values]
        return [Fraction(weight, sum(weights)) for weight in weights]

    laws = {}
    parents = {None: ("", "x", "xy"), CHAIN: ("", "x", "y"), COLLIDER: ("", "xz", "")}[stated]
    cells = {}
    for cell in product(values, repeat=3):
        at = dict(zip("xyz", cell, strict=True))
        shares = (
            laws.setdefault((own, *map(at.get, up)), law())[at[own]] for own, up in zip("xyz", parents, strict=True)
        )
        cells[tuple(zip(names, cell, strict=True))] = math.prod(shares)
    return {cell: float(mass) for cell, mass in cells.items()}


def occurs(event, cell, at):
    if isinstance(event, Event):
        return cell[event.variable.name] == value(event.value, {}, at)
    truths = [occurs(each, cell, at) for each in event.args]
    return {Op.AND: all(truths), Op.OR: any(truths), Op.NOT: not any(truths)}[event.op]


def mass_of(events, cells, at):
    if all(isinstance(event, Event) for event in events):
        wanted = {(event.variable.name, value(event.value, {}, at)) for event in events}
        return sum(mass for cell, mass in cells.items() if wanted.issubset(cell))
    return sum(mass for cell, mass in cells.items() if all(occurs(event, dict(cell), at) for event in events))


def value(term, cells, at):
    match term:
        case Num(number):
            return number
        case Var(name):
            return at[name]
        case Bind(_, variable, body):
            return sum(value(body, cells, at | {variable.name: each}) for each in VALUES)
        case Probability(_, of, given):
            return mass_of(of + given, cells, at) / mass_of(given, cells, at)
    args = [value(arg, cells, at) for arg in term.args]
    operations = {Op.ADD: sum, Op.MUL: math.prod, Op.NEG: lambda x: -x[0], Op.LOG: lambda x: math.log(x[0])}
    return operations[term.op](args)


def conditional(chance):
    names = chance.sample("xyz", chance.randint(1, 3))
    cut = chance.randint(1, len(names))
    return "".join(names[:cut]), "".join(names[cut:])


def density(chance):
    factors = [p(*conditional(chance)) for _ in range(chance.randint(1, 3))]
    present = sorted({event.variable.name for each in factors for event in each.of})
    return over("".join(chance.sample(present, chance.randint(0, len(present)))), build.mul(*factors))


def information(chance):
    terms = [entropy(*conditional(chance)) for _ in range(chance.randint(1, 2))]
    return build.add(terms[0], *(chance.choice((each, build.neg(each))) for each in terms[1:]))


def event(chance, depth=2):
    if depth == 0 or chance.random() < 0.3:
        return Event(Var(chance.choice("ABC")), build.ONE)
    op = chance.choice((Op.AND, Op.OR, Op.NOT))
    return Apply(op, tuple(event(chance, depth - 1) for _ in range(1 if op is Op.NOT else 2)))


def chances(chance):
    return build.add(*(Probability("p", (event(chance),)) for _ in range(chance.randint(1, 2))))


def claims(make, joint, relation, tables, chance):
    """Pairs of terms with equal values, and pairs taken at random, each with whether the tables bear it out."""
    points = [(cells, dict(zip("xyz", chance.choices(VALUES, k=3), strict=True))) for cells in tables]
    terms = {term: [value(term, *point) for point in points] for term in (make(chance) for _ in range(50))}
    pairs = [(a, b) for a in terms for b in terms if a != b]
    alike = [(a, b) for a, b in pairs if abs(terms[a][0] - terms[b][0]) < 1e-12]
    for left, right in [*chance.sample(alike, min(len(alike), 6)), *chance.sample(pairs, 8)]:
        gaps = [a - b for a, b in zip(terms[left], terms[right], strict=True)]
        holds = all(gap < 1e-12 and (relation is Relation.LESS_EQUAL or gap > -1e-12) for gap in gaps)
        yield Claim(left, relation, right, Context(joint=joint)), holds


@pytest.mark.parametrize("stated", [None, CHAIN, COLLIDER], ids=["any", "chain", "collider"])
@pytest.mark.parametrize("relation", [Relation.EQUAL, Relation.LESS_EQUAL], ids=["equal", "at most"])
@pytest.mark.parametrize("make", [density, information])
def test_what_is_proved_of_densities_holds_on_every_table(make, relation, stated):
    chance = random.Random(f"{make.__name__} {relation} {stated is CHAIN} {stated is None}")
    tables = [table(chance, "xyz", stated) for _ in range(2)]
    assert_sound(claims(make, Joint((stated,) if stated else ()), relation, tables, chance))


@pytest.mark.parametrize("relation", [Relation.EQUAL, Relation.LESS_EQUAL], ids=["equal", "at most"])
def test_what_is_proved_of_events_holds_on_every_table(relation):
    chance, joint = random.Random(relation), Joint(finite=tuple((name, (build.ZERO, build.ONE)) for name in "ABC"))
    assert_sound(claims(chances, joint, relation, [table(chance, "ABC", values=(0, 1)) for _ in range(6)], chance))


def assert_sound(cases):
    proved = 0
    for claim, holds in cases:
        if exact.prove(claim):
            proved += 1
            assert holds, claim
            assert isinstance(numeric.try_out(claim), Held), claim
        elif not holds and claim.relation is Relation.EQUAL:
            assert isinstance(numeric.try_out(claim), Counterexample), claim
    assert proved >= 2


def test_independence_in_pairs_is_not_taken_for_more():
    pairs = tuple(Independence(frozenset([Var(a)]), frozenset([Var(b)])) for a, b in ("xy", "xz", "yz"))
    claim = Claim(p("xyz"), Relation.EQUAL, build.mul(*map(p, "xyz")), Context(joint=Joint(pairs)))
    assert exact.prove(claim) is None
    assert isinstance(numeric.try_out(claim), Counterexample)


def test_a_table_past_the_limit_is_not_tried():
    claim = Claim(p("abcdefghijkl"), Relation.EQUAL, p("abcdefghijk"), Context(joint=Joint()))
    trials = numeric.try_out(claim)
    assert isinstance(trials, Untried)
    assert "limit of 1024 cells" in trials.reason
