"""A rescue that adds conditions to a claim."""

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.meaning.rewriting import (
    for_every_index,
)
from symbolic.meaning.steps import Rescue
from symbolic.records import replace
from symbolic.terms import (
    Claim,
    Term,
)

MOST_LETTERS = 5


def supposing(claim: Claim, *conditions: Term, words: str = "") -> Rescue:
    context = replace(claim.context, conditions=(*claim.context.conditions, *map(for_every_index, conditions)))
    givens = tuple(map(print_term, conditions))
    return Rescue(replace(claim, context=context), words or listed(givens), givens)
