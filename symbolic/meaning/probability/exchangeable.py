"""A polynomial in the sums over an exchangeable sample has the same mean as one in its first two entries."""

from collections.abc import Collection
from itertools import product

from symbolic.meaning.names import Name
from symbolic.meaning.rewriting import names_in, rewritten
from symbolic.meaning.steps import Uncheckable
from symbolic.terms import Apply, Bind, Binder, Op, Term, Var, build, free_names, substitute, subterms

_MOST_TERMS = 24
_TOO_HARD = "it is not a polynomial of low degree in the sums over the sample of a hierarchical model"


def by_entries(body: Term, samples: Collection[Name]) -> list[tuple[Term, Term]] | None:
    """Terms without such sums, each with how often it occurs. None if there is no such sum."""
    if not _has_sum(body, samples):
        return None
    found: list[tuple[Term, Term]] = []
    for factors in _expanded(body, samples):
        sums = [each for each in factors if isinstance(each, Bind) and _has_sum(each, samples)]
        rest = [each for each in factors if not _has_sum(each, samples)]
        sizes = {each.limits[1] for each in sums}
        if len(sums) > 2 or len(sizes) > 1 or (sums and not names_in(*rest).isdisjoint(samples)):
            raise Uncheckable(_TOO_HARD)
        size = sizes.pop() if sizes else build.ONE
        found.append((size, build.mul(*rest, *(_at(each, build.ONE) for each in sums))))
        if len(sums) == 2:
            apart = build.mul(*rest, _at(sums[0], build.ONE), _at(sums[1], build.TWO))
            found.append((build.mul(size, build.sub(size, build.ONE)), apart))
    return found


def _has_sum(term: Term, samples: Collection[Name]) -> bool:
    sums = (part for part in subterms(term) if isinstance(part, Bind) and part.binder is Binder.SUM)
    return any(not names_in(each).isdisjoint(samples) for each in sums)


def _at(total: Bind, index: Term) -> Term:
    return substitute(total.body, {total.variable.name: index})


def _expanded(term: Term, samples: Collection[Name]) -> list[list[Term]]:
    """A sum of products, in which each sum over the sample is a factor."""
    if not _has_sum(term, samples):
        return [[term]]
    match term:
        case Bind(Binder.SUM, index, body, (build.ONE, _)) if not _has_sum(body, samples):
            rest = rewritten(
                body,
                lambda x: (
                    build.ONE if isinstance(x, Var) and Name(x.name, 1) in samples and x.indices == (index,) else x
                ),
            )
            if index.name not in free_names(rest) and names_in(rest).isdisjoint(samples):
                return [[term]]
        case Apply(Op.ADD, args):
            return [each for arg in args for each in _expanded(arg, samples)]
        case Apply(Op.NEG, (inner,)):
            return _expanded(build.mul(build.num(-1), inner), samples)
        case Apply(Op.DIV, (top, bottom)) if not _has_sum(bottom, samples):
            return _expanded(build.mul(build.div(build.ONE, bottom), top), samples)
        case Apply(Op.POW, (base, build.TWO)):
            return _expanded(build.mul(base, base), samples)
        case Apply(Op.MUL, args):
            products = product(*(_expanded(arg, samples) for arg in args))
            found = [
                [factor for factors in each for factor in factors]
                for _, each in zip(range(_MOST_TERMS), products, strict=False)
            ]
            if len(found) < _MOST_TERMS:
                return found
    raise Uncheckable(_TOO_HARD)
