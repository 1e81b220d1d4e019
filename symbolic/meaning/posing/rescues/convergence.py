"""Where a series or an integral converges, which authors seldom say."""

from collections.abc import Iterator
from fractions import Fraction

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.meaning.elaboration.laws import POINT
from symbolic.meaning.posing.rescues.conditions import MOST_LETTERS, supposing
from symbolic.meaning.rewriting import (
    names_in,
    operands,
    parts_with,
)
from symbolic.meaning.steps import Rescue
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Claim,
    Op,
    Term,
    Var,
    build,
    children,
    free_names,
    substitute,
)
from symbolic.terms.tree import op_of


def converging(claim: Claim) -> Iterator[Rescue]:
    laws = (model.law.density for model in claim.context.models if model.law)
    names = frozenset[str]().union(*map(free_names, (claim.left, claim.right, *laws)))
    if ratios := [build.less(build.apply(Op.ABS, each), build.ONE) for each in _ratios(claim)]:
        yield supposing(claim, *ratios, words=f"{listed(list(map(print_term, ratios)))}, where the series converges")
    if decays := [build.less(rate, build.ZERO) for rate in _rates(claim)]:
        yield supposing(claim, *decays, words=f"{listed(list(map(print_term, decays)))}, where the integral converges")
    constrained = {name.text for name in names_in(*claim.context.conditions)}
    for letter in [Var(name) for name in sorted(sorted(names - {POINT.name}), key=constrained.__contains__)][
        :MOST_LETTERS
    ]:
        small = build.less(build.apply(Op.ABS, letter), build.num(Fraction(1, 2)))
        for region in (
            build.less(letter, build.ZERO),
            small,
            *(build.less(build.num(k), letter) for k in (1, 2, 4, 8)),
        ):
            rescue = supposing(claim, region)
            yield Rescue(
                rescue.claim,
                f"{letter.name} is restricted to where it converges, such as {rescue.condition}",
                rescue.givens,
            )


def _ratios(claim: Claim) -> list[Term]:
    """For each power series, the factor by which its powers grow from one term to the next."""
    found = []
    for series in (part for side in (claim.left, claim.right) for part in parts_with(side, Binder.SUM)):
        if isinstance(series, Bind) and series.limits[1:] == (build.INFINITY,):
            index, parts = series.variable.name, operands(series.body, Op.MUL)
            powers = [x for x in parts if op_of(x) in (Op.POW, Op.EXP) and index in free_names(children(x)[-1])]
            ratio = build.mul(*(_growth(power, series.variable) for power in powers))
            found += [ratio] * bool(names_in(ratio) and index not in free_names(ratio))
    return list(dict.fromkeys(found))


def _rates(claim: Claim) -> list[Term]:
    """For each integral up to infinity, the c of the e^{cx} in its integrand."""
    found = []
    for integral in (part for side in (claim.left, claim.right) for part in parts_with(side, Binder.INTEGRAL)):
        if isinstance(integral, Bind) and integral.limits[1:] == (build.INFINITY,):
            powers = [children(x)[0] for x in operands(integral.body, Op.MUL) if op_of(x) is Op.EXP]
            rate = build.add(*(_without_factor(each, integral.variable) for each in powers))
            found += [rate] * bool(names_in(rate) and integral.variable.name not in free_names(rate))
    return list(dict.fromkeys(found))


def _without_factor(term: Term, factor: Var) -> Term:
    """Where it is no simple factor, it is left in."""
    if isinstance(term, Apply) and term.op in (Op.NEG, Op.DIV):
        return Apply(term.op, (_without_factor(term.args[0], factor), *term.args[1:]))
    factors = operands(term, Op.MUL)
    return build.mul(*(each for each in factors if each != factor)) if factors.count(factor) == 1 else factor


def _growth(power: Term, index: Var) -> Term:
    *base, exponent = children(power)
    rest = [x for x in operands(exponent, Op.MUL) if x != index]
    if index.name in free_names(rate := build.mul(*rest)):
        return build.div(*(substitute(power, {index.name: k}) for k in (build.TWO, build.ONE)))
    return build.apply(Op.EXP, rate) if not base else build.power(base[0], rate) if rest else base[0]
