"""Traversal and substitution that respect bound variables."""

from collections.abc import Callable, Collection, Iterator, Mapping

from symbolic.terms.tree import Apply, Bind, Call, Num, Term, Var


def children(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Apply | Call):
        return term.args
    if isinstance(term, Var):
        return term.indices
    return (term.body, *term.limits) if isinstance(term, Bind) else ()


def map_children(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same node over changed children. It does not guard against capture."""
    match term:
        case Apply(op, args) if args:
            return Apply(op, tuple(map(change, args)))
        case Var(name, indices, sort) if indices:
            return Var(name, tuple(map(change, indices)), sort)
        case Call(name, args):
            return Call(name, tuple(map(change, args)))
        case Bind(binder, variable, body, limits):
            return Bind(binder, variable, change(body), tuple(map(change, limits)))
    return term


def subterms(term: Term) -> Iterator[Term]:
    """The term and everything in it, outermost first."""
    pending = [term]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


def free_names(term: Term) -> frozenset[str]:
    """The names of the plain variables that no binder in the term binds."""
    if isinstance(term, Num):
        return frozenset()
    if isinstance(term, Var) and not term.indices:
        return frozenset((term.name,))
    if isinstance(term, Bind):
        return (free_names(term.body) - {term.variable.name}).union(*map(free_names, term.limits))
    return frozenset().union(*map(free_names, children(term)))


def sequence_names(term: Term) -> frozenset[str]:
    """The names of the variables that carry indices."""
    return frozenset(part.name for part in subterms(term) if isinstance(part, Var) and part.indices)


def fresh(name: str, taken: Collection[str]) -> Var:
    while name in taken:
        name += "'"
    return Var(name)


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Put values for free plain variables, all at once, renaming a bound variable that would capture one."""
    if isinstance(term, Var) and not term.indices:
        return values.get(term.name, term)
    if not isinstance(term, Bind):
        return map_children(term, lambda child: substitute(child, values))
    variable, free = term.variable, free_names(term.body)
    inner = {name: value for name, value in values.items() if name != variable.name and name in free}
    incoming = frozenset[str]().union(*map(free_names, inner.values()))
    if variable.name in incoming:
        variable = inner[term.variable.name] = fresh(variable.name, incoming | free)
    body = substitute(term.body, inner) if inner else term.body
    return Bind(term.binder, variable, body, tuple(substitute(limit, values) for limit in term.limits))
