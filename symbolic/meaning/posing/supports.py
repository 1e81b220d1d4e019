"""A sum or integral against the density of an arbitrary variable is an expectation."""

import re

from symbolic.meaning.binding.scope import Scope
from symbolic.meaning.names import Name, name_of
from symbolic.meaning.rewriting import operands
from symbolic.terms import Bind, Call, Op, Term, Var, build, substitute, subterms


def as_expectation(term: Bind, scope: Scope) -> Term | None:
    r"""`\sum_x g(x) f_X(x)` as `E[g(X)]`, also over several variables with their joint density."""
    names, body = [term.variable.name], term.body
    while isinstance(body, Bind) and body.binder is term.binder and not body.limits:
        names, body = [*names, body.variable.name], body.body
    capitals = [name.upper() for name in names]
    if any(not capital.isalpha() or scope.has_law(Name(capital)) for capital in capitals):
        return None
    factors = operands(body, Op.MUL)
    for position, factor in enumerate(factors):
        if isinstance(factor, Call) and not scope.definition(name_of(factor)) and _is_density(factor, names):
            rest = build.mul(*factors[:position], *factors[position + 1 :])
            if not any(isinstance(part, Call) and _is_density(part, names) for part in subterms(rest)):
                return build.expectation(substitute(rest, dict(zip(names, map(Var, capitals), strict=True))))
    return None


def _is_density(call: Call, names: list[str]) -> bool:
    letters = [arg.name for arg in call.args if isinstance(arg, Var) and not arg.indices]
    if sorted(letters) != sorted(names) or len(letters) != len(call.args):
        return False
    listed = ",".join(letters)
    return re.fullmatch(rf"[fp]_\{{?{re.escape(listed.upper())}\}}?|p\({re.escape(listed)}\)", call.name) is not None
