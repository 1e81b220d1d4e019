"""Conditioning on all that is known at a time."""

import re
from collections.abc import Iterator

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.meaning.names import Name, name_of
from symbolic.meaning.rewriting import givens_of, moments_in, rewritten
from symbolic.meaning.shapes.preparation import changed
from symbolic.meaning.steps import Attempt, Doubt, Rank
from symbolic.records import replace
from symbolic.terms import Call, Term, Var, subterms

_FILTRATION = re.compile(r"(\\math(cal|scr|frak)\{[FGHI]\}|\\Omega|[FI])(_.+)?")


def is_filtration(name: Name) -> bool:
    return _FILTRATION.fullmatch(name.text) is not None and (name.text[0] == "\\" or "_" in str(name))


def adapted(attempt: Attempt) -> Iterator[Attempt | Doubt]:
    """What has the filtration's own time is a function of it. What else it holds is mostly said in words."""
    claim = attempt.claim
    givens = (x for each in moments_in(claim.left, claim.right) for x in givens_of(each))
    fields = list(dict.fromkeys(x for x in givens if isinstance(x, Var) and is_filtration(name_of(x))))
    if not fields:
        return
    yield Doubt("filtration", f"the text may have said what is known at {print_term(fields[0])}")
    lawless = {name_of(each) for each in claim.context.lawless} - {name_of(x) for x in fields}
    tied = {name for group in claim.context.independent for name in group}
    tied |= {model.variable.name for model in claim.context.models if model.variable.indices and model.independent}
    entries = (x for side in (claim.left, claim.right) for x in subterms(side) if isinstance(x, Var))
    known = [x for x in dict.fromkeys(entries) if name_of(x) in lawless and x.name not in tied]
    if len(fields) == 1 and (known := [x for x in known if _time(x) and _time(x) == _time(fields[0])]):
        values: dict[Term, Term] = {each: Call(print_term(each), (fields[0],)) for each in known}
        claim = changed(claim, lambda term: rewritten(term, lambda part: values.get(part, part)))
        premise = rf"{listed(list(map(print_term, known)))} \text{{ known at }} {print_term(fields[0])}"
        yield replace(attempt, claim=claim, rank=Rank.REDUCED).assuming(premise)


def _time(variable: Var) -> str:
    return print_term(variable).partition("_")[2]
