"""Traversal and substitution that respect bound variables."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from symbolic.terms.tree import Apply, Bind, Call, Event, Num, Probability, Term, Var


def children(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Apply | Call):
        return term.args
    if isinstance(term, Var):
        return term.indices
    if isinstance(term, Event):
        return (*term.variable.indices, term.value)
    if isinstance(term, Probability):
        return (*term.of, *term.given, *term.parameters)
    return (term.body, *term.limits) if isinstance(term, Bind) else ()


def map_children(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same node over changed children. It does not guard against capture."""
    match term:
        case Apply(op, args) if args:
            return Apply(op, tuple(map(change, args)))
        case Var(name, indices, holds) if indices:
            return Var(name, tuple(map(change, indices)), holds)
        case Call(name, args, form):
            return Call(name, tuple(map(change, args)), form)
        case Bind(binder, variable, body, limits):
            return Bind(binder, variable, change(body), tuple(map(change, limits)))
        case Event(variable, value):
            return Event(Var(variable.name, tuple(map(change, variable.indices))), change(value))
        case Probability(law, of, given, parameters):
            return Probability(law, *(tuple(map(change, group)) for group in (of, given, parameters)))
    return term


def subterms(term: Term) -> Iterator[Term]:
    """The term and everything in it, outermost first."""
    pending = [term]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


class Summary(NamedTuple):
    free: frozenset[str]  # the plain variables that no binder in the term binds
    sequences: frozenset[tuple[str, int]]  # each with its number of indices
    kinds: frozenset[object]  # its operations and binders, and the classes of its types, calls and probabilities


def summary(term: Term) -> Summary:
    """What occurs in the term. It is worked out once, since it is asked for again and again."""
    known: Summary | None = getattr(term, "_summary", None)
    if known is None:
        known = _summarise(term)
        object.__setattr__(term, "_summary", known)
    return known


def _summarise(term: Term) -> Summary:
    inner = [summary(child) for child in children(term)]
    match term:
        case Var(name, indices, holds):
            own = ((), [(name, len(indices))]) if indices else ([name], ())
            inner.append(Summary(frozenset(own[0]), frozenset(own[1]), frozenset((type(holds),))))
        case Bind(binder, variable):
            inner[0] = Summary(inner[0].free - {variable.name}, inner[0].sequences, inner[0].kinds | {binder})
        case Apply() | Call():
            inner.append(Summary(frozenset(), frozenset(), frozenset((term.op if isinstance(term, Apply) else Call,))))
        case Event() | Probability():
            inner.append(Summary(frozenset(), frozenset(), frozenset((type(term),))))
        case Num():
            return Summary(frozenset(), frozenset(), frozenset())
    return Summary(*(first.union(*rest) for first, *rest in zip(*inner, strict=True)))


def free_names(term: Term) -> frozenset[str]:
    return summary(term).free


def sequence_names(term: Term) -> frozenset[str]:
    """The names of the variables that carry indices."""
    return frozenset(name for name, _ in summary(term).sequences)


def fresh(name: str, taken: Collection[str]) -> Var:
    while name in taken:
        name += "'"
    return Var(name)


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Put values for free plain variables, all at once, renaming a bound variable that would capture one."""
    if isinstance(term, Var) and not term.indices:
        return values.get(term.name, term)
    if free_names(term).isdisjoint(values):
        return term
    if not isinstance(term, Bind):
        return map_children(term, lambda child: substitute(child, values))
    variable, free = term.variable, free_names(term.body)
    inner = {name: value for name, value in values.items() if name != variable.name and name in free}
    incoming = frozenset[str]().union(*map(free_names, inner.values()))
    if variable.name in incoming:
        variable = inner[term.variable.name] = Var(fresh(variable.name, incoming | free).name, (), variable.type)
    body = substitute(term.body, inner) if inner else term.body
    return Bind(term.binder, variable, body, tuple(substitute(limit, values) for limit in term.limits))
