"""What both engines, and the reading, need to know of the shape of a term about open laws."""

from collections.abc import Iterator

from symbolic.terms.claims import Claim
from symbolic.terms.tree import Bind, Binder, Event, Probability, Term, Var
from symbolic.terms.walk import children, subterms, summary


def is_about_open_laws(claim: Claim) -> bool:
    kinds = (summary(term).kinds for term in (claim.left, claim.right, *claim.context.conditions))
    return bool(claim.context.joint) or any(Probability in each or Binder.OVER_VALUES in each for each in kinds)


def probabilities_in(*terms: Term) -> Iterator[Probability]:
    return (part for term in terms for part in subterms(term) if isinstance(part, Probability))


def events_in(*terms: Term) -> Iterator[Event]:
    return (part for term in terms for part in subterms(term) if isinstance(part, Event))


def variables_in(*terms: Term) -> frozenset[Var]:
    return frozenset(event.variable for event in events_in(*terms))


def variable_with_value(name: str, *terms: Term) -> str | None:
    """The random variable that this free name is a value of."""
    for term in terms:
        if isinstance(term, Event) and term.value == Var(name):
            return term.variable.name
        is_point = isinstance(term, Bind) and term.binder is Binder.DERIVATIVE and term.limits == (Var(name),)
        if isinstance(term, Bind) and is_point and (found := variable_with_value(term.variable.name, term.body)):
            return found
        inner = term.limits if isinstance(term, Bind) and term.variable.name == name else children(term)
        if found := variable_with_value(name, *inner):
            return found
    return None


def variable_summed(total: Bind) -> str:
    """The random variable whose values a sum or integral runs over."""
    return variable_with_value(total.variable.name, total.body) or total.variable.name.rstrip("'")
