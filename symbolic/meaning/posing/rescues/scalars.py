"""What authors leave unsaid of numbers and random variables: signs, sizes, independence and symmetry."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, permutations

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.meaning.elaboration.laws import POINT
from symbolic.meaning.names import Name, name_of
from symbolic.meaning.posing import conventions
from symbolic.meaning.posing.rescues.conditions import MOST_LETTERS, supposing
from symbolic.meaning.posing.rescues.convergence import converging
from symbolic.meaning.rewriting import (
    applications,
    for_every_index,
    has,
    indices_in,
    moments_in,
    names_in,
    outside_moments,
    parts_with,
    replaced,
    rewritten,
    with_sides_rewritten,
)
from symbolic.meaning.steps import Rescue
from symbolic.records import replace
from symbolic.terms import (
    MOMENTS,
    Apply,
    Bind,
    Binder,
    Claim,
    Num,
    Op,
    Relation,
    Term,
    Var,
    build,
    free_names,
    substitute,
    subterms,
)
from symbolic.terms.domain import assumed_positive
from symbolic.terms.joint import events_in
from symbolic.terms.shapes import has_matrices

ORDER = "unsaid-order"
_BRANCHING = (Op.ABS, Op.SIGN, Op.IF, Op.MAX, Op.MIN)
_PRINCIPAL_VALUES = (Op.ARCSIN, Op.ARCCOS, Op.ARCTAN)
_SIGN_SENSITIVE = (*_BRANCHING, *_PRINCIPAL_VALUES, Op.LOG, Op.INFINITY, Op.GAMMA, Binder.MAXIMUM, Binder.MINIMUM)
_MOST_DECIMALS = 6


def unsaid(claim: Claim, *, diverges: bool, of_laws: bool = False) -> Iterator[Rescue]:
    """The likeliest first. `diverges` says that the counterexample has an infinite side.

    A claim `of_laws` compares them at a point of our own, which the author cannot have restricted.
    """
    yield from _rounding(claim)
    yield from _independence(claim)
    yield from _sizes(claim)
    if diverges:
        yield from converging(claim)
    yield from _signs(claim, in_order=not of_laws)
    yield from () if of_laws else _whole_numbers(claim)
    yield from _symmetry(claim)
    yield from _one_case(claim)
    yield from _fixed_design(claim)
    yield from _starting_values(claim)
    yield from _branches(claim)
    yield from _indicators(claim)
    yield from _without_atoms(claim)


def _constants(claim: Claim) -> list[Var]:
    """The numbers that are neither discrete nor bound by a law."""
    context = claim.context
    whole = {name for term in context.conditions if has(term, Op.IS_INTEGER, Op.OR) for name in names_in(term)}
    lawful = names_in(*(model.variable for model in context.models if model.law))
    lawful |= names_in(*events_in(claim.left, claim.right))
    shapes = (term.args for term in context.conditions if isinstance(term, Apply) and term.op is Op.HAS_SHAPE)
    matrices = names_in(*(letter for letter, *sizes in shapes if sizes != [build.ONE, build.ONE]))
    names = sorted(names_in(claim.left, claim.right) - whole - lawful)
    return [name.variable for name in names if matrices.isdisjoint((name, Name(name.text)))]


def _independence(claim: Claim) -> Iterator[Rescue]:
    models = claim.context.models
    loose = [model.variable for model in models if model.variable.indices and not model.independent]
    names = [print_term(model.variable) for model in models]
    if len(models) < 2 and not loose:
        return
    group = frozenset(model.variable.name for model in models)
    context = replace(
        claim.context, models=tuple(replace(model, independent=True) for model in models), independent=(group,)
    )
    across = [rf"{print_term(variable)} \perp {variable.name}_j" for variable in loose]
    givens = (*[r" \perp ".join(names)] * (len(names) > 1), *across)
    words = f"{listed(names)} are independent" if len(names) > 1 else f"the {names[0]} are independent"
    shows_one = any(x.args[0] != x.args[1] for x in applications(Op.COVARIANCE, claim.right))
    yield Rescue(replace(claim, context=context), words, givens, by_chance=shows_one)
    if unlike := [model for model in models if model.variable.indices and not model.identical and not model.law]:
        alike = tuple(replace(model, identical=True) if model.law is None else model for model in context.models)
        givens = (*givens[: len(names) > 1], *(rf"{print_term(model.variable)} \sim F" for model in unlike))
        identical = replace(claim, context=replace(context, models=alike))
        yield Rescue(identical, f"{words} and identically distributed", givens, by_chance=shows_one)


def _sizes(claim: Claim) -> Iterator[Rescue]:
    free = free_names(claim.left) | free_names(claim.right)
    sizes = sorted(conventions.sizes_in([claim.left, claim.right]) | (free & {"n", "N"}))
    if sizes:
        yield supposing(claim, *(build.at_most(build.TWO, Var(size)) for size in sizes))
        yield supposing(claim, *(build.at_most(build.num(3), Var(size)) for size in sizes))
    counts = [Var(name) for name in sorted(free) if build.is_integer(Var(name)) in claim.context.conditions]
    if counts := [
        x for x in counts if build.at_most(build.ZERO, x) in claim.context.conditions and _is_a_limit(x, claim)
    ]:
        yield supposing(claim, *(build.at_most(build.ONE, count) for count in counts))
    ends = (each.limits for each in conventions.ranges_in([claim.left, claim.right]))
    loose = [each for each in ends if len(names := free_names(build.add(*each))) > 1 and names <= free]
    if loose:  # a range whose ends may be the wrong way round
        yield supposing(claim, *dict.fromkeys(build.at_most(*each) for each in loose))
    if {"n", "N"} <= free:
        yield replace(supposing(claim, build.equal(Var("n"), Var("N"))), by_chance=True)
    for first, second in combinations(sorted(free & {"i", "j", "k"}), 2):
        yield supposing(claim, build.apply(Op.UNEQUAL, Var(first), Var(second)))


def _is_a_limit(letter: Var, claim: Claim) -> bool:
    sums = (x for side in (claim.left, claim.right) for x in parts_with(side, Binder.SUM) if isinstance(x, Bind))
    return any(letter in each.limits for each in sums)


def with_limits_of(others: Iterable[Term], term: Term) -> Term:
    """Each sum without limits takes those of a sum over the same letter."""
    sums = (x for side in others for x in parts_with(side, Binder.SUM) if isinstance(x, Bind) and x.limits)
    limits = {(each.binder, each.variable): each.limits for each in sums}

    def limited(part: Term) -> Term:
        if isinstance(part, Bind) and not part.limits:
            return replace(part, limits=limits.get((part.binder, part.variable), ()))
        return part

    return rewritten(term, limited) if limits else term


def has_root(term: Term) -> bool:
    exponents = (part.args[1] for part in subterms(term) if isinstance(part, Apply) and part.op is Op.POW)
    return any(not (isinstance(exponent, Num) and exponent.value.denominator == 1) for exponent in exponents)


def _signs(claim: Claim, *, in_order: bool) -> Iterator[Rescue]:
    both = build.add(claim.left, claim.right)
    if claim.relation is Relation.EQUAL and not (has(both, *_SIGN_SENSITIVE) or has_root(both)):
        return
    letters = [
        letter
        for letter in _constants(claim)
        if for_every_index(build.positive(letter)) not in claim.context.conditions
    ]
    for letter in letters[:MOST_LETTERS]:
        yield supposing(claim, build.positive(letter))
    if len(letters) > 1:
        yield supposing(claim, *map(build.positive, letters))
    every = _constants(claim)
    for shares in (*([letter] for letter in every[:MOST_LETTERS]), *[every] * (len(every) > 1)):
        yield supposing(claim, *map(build.positive, letters), *(build.less(share, build.ONE) for share in shares))
    if in_order and claim.relation is Relation.EQUAL and has(both, *_BRANCHING):
        yield from _orders(claim, letters)


def _orders(claim: Claim, letters: list[Var]) -> Iterator[Rescue]:
    """The branch that is meant is often named in words: "below the mean", "left of the support", "the earlier time"."""
    both, laws = build.add(claim.left, claim.right), (model.law for model in claim.context.models if model.law)
    parameters = names_in(*(x for law in laws for x in (law.density, law.lower, law.upper))) - {Name(POINT.name)}
    letters = [each for each in letters if name_of(each) not in names_in(*claim.context.lawless)]
    points = list(dict.fromkeys((*letters, *(name.variable for name in sorted(parameters)))))[:MOST_LETTERS]
    pairs = [each for each in permutations(points, 2) if _compares(both, *each)]
    orders = [(build.less(*each),) for each in pairs]
    orders += [(build.less(x, build.ZERO),) for x in letters[:MOST_LETTERS] if _compares(both, x)]
    rescues = [supposing(claim, *each) for each in orders]
    rescues += (supposing(claim, build.positive(low), build.less(low, high)) for low, high in pairs if has_root(both))
    yield from (replace(each, by_chance=True, rule=ORDER) for each in rescues)


def _compares(term: Term, *ends: Term) -> bool:
    """Whether some branch turns on these letters. A law's parameter is compared inside its moments."""
    tests = (x.args[:1] if x.op is Op.IF else x.args for op in _BRANCHING for x in applications(op, term))
    return has(term, *MOMENTS) or any(names_in(*ends) <= names_in(*each) for each in tests)


def _whole_numbers(claim: Claim) -> Iterator[Rescue]:
    letters = _constants(claim)
    both = build.add(claim.left, claim.right)
    if (
        letters
        and not has_matrices(both)
        and (has(both, Op.FACTORIAL, Op.BINOMIAL, Op.FLOOR, Op.SIN, Op.COS) or has_root(both))
    ):
        for group in (*([letter] for letter in letters[:MOST_LETTERS]), *[letters] * (len(letters) > 1)):
            whole = (term for letter in group for term in (build.is_integer(letter), build.at_most(build.ONE, letter)))
            yield replace(supposing(claim, *whole), by_chance=True)


def _symmetry(claim: Claim) -> Iterator[Rescue]:
    for name in sorted(name for name in names_in(claim.left, claim.right) if name.arity == 2)[:MOST_LETTERS]:
        entry = name.variable
        mirrored = replace(entry, indices=entry.indices[::-1])

        def symmetric(part: Term, name: Name = name) -> Term:
            is_entry = isinstance(part, Var) and name_of(part) == name
            return (
                build.add(part, replace(part, indices=part.indices[::-1]))
                if isinstance(part, Var) and is_entry
                else part
            )

        given = print_term(build.equal(entry, mirrored))
        left, right = rewritten(claim.left, symmetric), rewritten(claim.right, symmetric)
        yield Rescue(replace(claim, left=left, right=right), given, (given,))
    indices = sorted(indices_in(claim.left) & indices_in(claim.right) & names_in(claim.left))
    if len(indices) == 2 and claim.relation is Relation.EQUAL and any(x.arity == 2 for x in names_in(claim.left)):
        first, second = (each.variable for each in indices)
        mirrored_side = substitute(claim.left, {first.name: second, second.name: first})
        yield Rescue(
            replace(claim, left=mirrored_side), f"its left side is symmetric in {first.name} and {second.name}"
        )


def _one_case(claim: Claim) -> Iterator[Rescue]:
    """Ȳ is often the mean of the yᵢ."""
    names = names_in(claim.left, claim.right) - {name_of(model.variable) for model in claim.context.models}
    for name in sorted(x for x in names if x.is_sequence and x.is_capital and x.twin in names):

        def small(part: Term, name: Name = name) -> Term:
            return replace(part, name=name.twin.text) if isinstance(part, Var) and name_of(part) == name else part

        left, right = rewritten(claim.left, small), rewritten(claim.right, small)
        yield Rescue(replace(claim, left=left, right=right), f"{name} is {name.twin}", warns=False, rule="one-case")


def _fixed_design(claim: Claim) -> Iterator[Rescue]:
    """A regressor is often a capital, and is taken out of a mean like any constant."""
    inside, outside = names_in(*moments_in(claim.left)), names_in(outside_moments(claim.right))
    for variable in (x for x in claim.context.lawless if x.indices and name_of(x) in inside & outside):
        models = tuple(model for model in claim.context.models if model.variable != variable)
        if models and variable.name in "XZ":
            fixed = replace(claim, context=replace(claim.context, models=models))
            yield Rescue(fixed, f"{print_term(variable)} is not random", rule="fixed-design")


def _starting_values(claim: Claim) -> Iterator[Rescue]:
    """A sum starts at 0 and a product at 1."""
    entries = (x for x in subterms(claim.left) if isinstance(x, Var) and x.indices == (build.ZERO,))
    for entry in dict.fromkeys(x for x in entries if x not in subterms(claim.right)):
        yield from (supposing(claim, build.equal(entry, value)) for value in (build.ZERO, build.ONE))


def _branches(claim: Claim) -> Iterator[Rescue]:
    """A function with cases is mostly used where it is neither 0 nor 1, and words say so."""
    cases = dict.fromkeys(applications(Op.IF, outside_moments(claim.left)))
    tests = [x.args[0] for x in cases if names_in(x.args[1])] if not has(claim.right, Op.IF) else []
    if len(tests) == 1 and not has(claim.left, Binder.INTEGRAL):
        yield replace(supposing(claim, *tests), rule="one-branch")


def ties(claim: Claim) -> Iterator[Rescue]:
    """Shares that add up to 1, and data that are 0 or 1. These hold too easily to outweigh evidence of a slip."""
    names, shares = names_in(claim.left, claim.right), list[Term]()
    for total in list(dict.fromkeys(conventions.ranges_in([claim.left, claim.right])))[:MOST_LETTERS]:
        entries = (part for part in subterms(total.body) if isinstance(part, Var) and part.indices == (total.variable,))
        if total.binder is Binder.SUM and names_in(*total.limits) <= names and has(total.body, Op.MUL):
            shares += [build.equal(replace(total, body=entry), build.ONE) for entry in entries]
    shares = list(dict.fromkeys(shares))
    yield from (supposing(claim, *each) for each in (*zip(shares), *combinations(shares[:3], 2)))
    placed = names_in(*claim.context.conditions, *assumed_positive(claim))
    entries_left = [x for x in _constants(claim) if x.indices and name_of(x) not in placed]
    yield from (_binary(claim, entry) for entry in entries_left[:MOST_LETTERS])
    letters = [letter for letter in _constants(claim) if not letter.indices]
    for first, second in combinations(letters[:MOST_LETTERS], 2):
        yield supposing(claim, build.equal(build.add(first, second), build.ONE))


def _binary(claim: Claim, entry: Var) -> Rescue:
    binary = build.is_integer(entry), build.at_most(build.ZERO, entry), build.at_most(entry, build.ONE)
    given = rf"{print_term(entry)} \in \{{0, 1\}}"
    return replace(supposing(claim, *binary, words=given), givens=(given,))


def _indicators(claim: Claim) -> Iterator[Rescue]:
    """A random D with no law beside 1 - D, or data that are only compared with 0 and 1, say which group one is in."""
    parts = [part for side in (claim.left, claim.right) for part in subterms(side)]
    tested = (x.args[0] for x in parts if isinstance(x, Apply) and x.op is Op.EQUAL and x.args[1] == build.ONE)
    for entry in dict.fromkeys(x for x in tested if isinstance(x, Var) and build.equal(x, build.ZERO) in parts):
        yield replace(_binary(claim, name_of(entry).variable), rule="indicator")
    for variable in claim.context.lawless:
        if any(build.sub(build.ONE, x) in parts for x in parts if isinstance(x, Var) and x.name == variable.name):
            yield replace(_binary(claim, variable), rule="indicator")


def _without_atoms(claim: Claim) -> Iterator[Rescue]:
    """Where no law is given, < and ≤ may be meant alike."""

    def strict(part: Term) -> Term:
        match part:
            case Apply(Op.LESS_EQUAL, (low, high)) if names_in(part) & lawless:
                return build.less(low, high) if names_in(high) & lawless else part
            case Apply(Op.LESS, (low, high)) if names_in(low) & lawless:
                return build.at_most(low, high)
        return part

    lawless = set(map(name_of, claim.context.lawless))
    closed = with_sides_rewritten(claim, strict)
    if closed != claim:
        yield Rescue(closed, "no single value has a positive probability", warns=False, rule="no-atoms")


def _rounding(claim: Claim) -> Iterator[Rescue]:
    """`1/3 = 0.33` is how people write. The decimals are the numbers that are no whole numbers or halves."""
    numbers = (part.value for side in (claim.left, claim.right) for part in subterms(side) if isinstance(part, Num))
    decimals = [value for value in numbers if value.denominator > 2]
    if claim.relation is not Relation.EQUAL or not decimals:
        return
    places = max(map(_places, decimals))
    scale = build.mul(build.num(Fraction(2, 100)), build.apply(Op.ABS, claim.right))
    error = build.apply(Op.ABS, build.sub(claim.left, claim.right))
    tolerance = build.add(scale, build.num(Fraction(1, 10**places)))
    if names_in(claim.left, claim.right) and places < 6:
        for bound in (tolerance, *_carried_error(build.sub(claim.left, claim.right), decimals)):
            within = Claim(error, Relation.LESS_EQUAL, bound, claim.context)
            yield Rescue(within, "the decimals are rounded", warns=False, rule="rounded")


def _places(value: Fraction) -> int:
    return next((k for k in range(40) if (value * 10**k).denominator == 1), 40)


def _carried_error(gap: Term, decimals: list[Fraction]) -> Iterator[Term]:
    """How far half a unit in the last digit of each decimal can move the gap. One of a single digit is exact."""
    inexact = [value for value in dict.fromkeys(decimals) if value * 10 ** _places(value) >= 10]
    moved = (
        replaced(gap, Num(value), build.num(value + Fraction(sign, 2 * 10 ** _places(value))))
        for value in inexact
        for sign in (1, -1)
    )
    if 0 < len(inexact) <= _MOST_DECIMALS:
        yield build.add(*(build.apply(Op.ABS, build.sub(each, gap)) for each in moved))
