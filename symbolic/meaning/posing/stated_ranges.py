"""A range that is stated beside a density, a mass or a likelihood, held against the support of its law."""

from collections.abc import Iterator, Sequence

from symbolic.meaning.binding.declarations import Fact, Modelled
from symbolic.meaning.elaboration.laws import closed_support_of
from symbolic.meaning.names import Name
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.rewriting import has, names_in
from symbolic.meaning.steps import Proviso, Uncheckable
from symbolic.terms import Bind, Binder, Law, Op, Relation, Term, Var, build

_REASON = "the formula is right, but the range that is stated beside it goes beyond where it holds"


def of_a_point(setting: Setting, local: Sequence[Fact], law: Law, point: Var, formula: Term) -> Iterator[Proviso]:
    """That the formula is 0 wherever the range leaves the support."""
    support = closed_support_of(law, point)
    if (ends := [x for x in support if not has(x, Op.IS_INTEGER)]) and any(_bounds(x, point) for x in local):
        outside = build.apply(Op.IF, build.all_of(*ends), build.ZERO, formula)
        whole = Fact(tuple(x for x in support if x not in ends), "")
        yield from _proviso(setting, (*local, whole), outside, Relation.EQUAL, build.ZERO, point)


def of_a_sample(setting: Setting, local: Sequence[Fact], model: Modelled) -> Iterator[Proviso]:
    """That the range keeps all the data inside each end of the support that moves with a parameter."""
    law, written = model.readings[0].law, names_in(*(term for fact in local for term in fact.conditions))
    for name in sorted({model.slot, model.slot.twin} & written):
        entry, limits = name.variable, (build.ONE, Var(getattr(setting.usage.size_of(name.text), "text", "n")))
        least, greatest = (Bind(each, Var("i"), entry, limits) for each in (Binder.MINIMUM, Binder.MAXIMUM))
        for end, low, high in ((law.lower, law.lower, least), (law.upper, greatest, law.upper)):
            if names_in(end):
                yield from _proviso(setting, local, low, Relation.LESS_EQUAL, high, entry)


def _bounds(fact: Fact, point: Var) -> bool:
    return any(has(x, Op.LESS, Op.LESS_EQUAL) and Name(point.name) in names_in(x) for x in fact.conditions)


def _proviso(
    setting: Setting, facts: Sequence[Fact], left: Term, relation: Relation, right: Term, point: Var
) -> Iterator[Proviso]:
    plain, name = setting.copy(), Name(point.name, len(point.indices))
    for each in (name, name.twin):  # or the point would be taken to lie in the support
        plain.scope.withdraw(Modelled, each)
    try:
        yield Proviso("stated-range", plain.pose(left, relation, right, facts).claim, _REASON)
    except Uncheckable:
        return
