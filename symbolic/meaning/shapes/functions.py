"""A function that the text leaves open may give a vector or a matrix. Each of its values is then a letter."""

from collections.abc import Collection, Iterator

from symbolic.latex import print_term
from symbolic.meaning.shapes.letters import Key, Kind, Taste, is_bold, is_capital, letter_in, variables
from symbolic.terms import Call, Form, Op, Term, Var, children, free_names, fresh, map_children, substitute, subterms
from symbolic.terms.shapes import has_matrices
from symbolic.terms.tree import op_of
from symbolic.terms.walk import summary

CALLED = -1  # stands in a function's key for the number of indices
_SCALAR_FUNCTIONS = frozenset("LPJFQHD") | {r"\Gamma", r"\Phi"}  # other capitals may be matrices
_DENSITIES = ("p", "q", "P", "f", "L", r"\ell")


def calls(*terms: Term) -> Iterator[Call]:
    inside = (part for term in terms if Call in summary(term).kinds for part in subterms(term))
    return (part for part in inside if isinstance(part, Call))


def key_of_call(call: Call) -> Key:
    return call.name, CALLED


def is_mean(call: Call) -> bool:
    """Under some law, in angle brackets. It is a number if its operand is."""
    return call.name.startswith(r"\langle")


def options_for_calls(terms: list[Term], taste: Taste) -> dict[Key, tuple[Kind, ...]]:
    found = list(calls(*terms))
    parts = (part for term in terms for part in subterms(term)) if found else ()
    transposed = {
        x.name for part in parts if op_of(part) is Op.TRANSPOSE for x in children(part) if isinstance(x, Call)
    }
    on_matrices = {call.name for call in found if has_matrices(*call.args) and taste in (Taste.GENERAL, Taste.VECTORS)}

    def ranked(call: Call) -> tuple[Kind, ...]:
        is_large = is_capital(call.name) or call.form is not Form.FUNCTION
        arrays = (Kind.MATRIX, Kind.VECTOR) if is_large else (Kind.VECTOR, Kind.MATRIX)
        if is_mean(call) or "|" in call.name.partition("_")[0]:
            return (Kind.SCALAR,)
        if is_bold(call.name) or call.name in transposed:
            return arrays
        return (
            (*arrays, Kind.SCALAR) if call.name in on_matrices and not _gives_a_number(call) else (Kind.SCALAR, *arrays)
        )

    return {key_of_call(call): ranked(call) for call in found}


def _gives_a_number(call: Call) -> bool:
    if call.form is not Form.FUNCTION:
        return letter_in(call.name) in _DENSITIES
    return not is_capital(call.name) or letter_in(call.name) in _SCALAR_FUNCTIONS


def _without_hints(term: Term) -> Term:
    return map_children(Var(term.name, term.indices) if isinstance(term, Var) else term, _without_hints)


def as_letter(call: Call, bound: Collection[str], names: dict[Term, str]) -> Var:
    """It carries the bound indices that the value depends on, whatever they are called."""
    free = free_names(call)
    indices = list(dict.fromkeys(x.name for x in variables(call) if x.name in bound and x.name in free))
    dotted = substitute(call, {name: Var(r"\cdot" + "'" * position) for position, name in enumerate(indices)})
    dotted = _without_hints(dotted)
    if dotted not in names:
        names[dotted] = fresh(print_term(dotted), names.values()).name
    return Var(names[dotted], tuple(map(Var, indices)))
