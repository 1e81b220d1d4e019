"""The model that a written density implies, alone or as the factor of a likelihood."""

import re
from dataclasses import replace

from symbolic.latex import print_term
from symbolic.meaning.names import key_of, letter_of
from symbolic.meaning.notation import LOG_LIKELIHOODS
from symbolic.meaning.posing import laws
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.rewriting import calls_in, for_every_index, keys_in, operands, rewritten
from symbolic.meaning.scope import Distribution, Fact, Modelled
from symbolic.meaning.statements import Statement
from symbolic.terms import Apply, Bind, Binder, Call, Form, Op, Term, Var, build, free_names, substitute, subterms

_DENSITY = re.compile(r"densit|p\.?[dm]\.?f|mass function|probability function", re.IGNORECASE)


def note(setting: Setting, statement: Statement, head: Term, body: Term) -> None:
    """A product of densities, or a density on its own, is a model where the text gives no other."""
    name = head.name if isinstance(head, Var | Call) else ""
    if isinstance(body, Bind) and body.binder is Binder.PRODUCT and letter_of(name) in ("L", "p", "P", "f", "lik"):
        _note_sample(setting, body.variable, body.body)
    elif isinstance(body, Bind) and isinstance(body.body, Apply) and body.body.op is Op.LOG and name in LOG_LIKELIHOODS:
        _note_sample(setting, body.variable, body.body.args[0])
    elif (
        isinstance(head, Call)
        and letter_of(name) in ("f", "p", "P")
        and isinstance(point := next(iter(head.args), None), Var)
    ):
        _note_single(setting, statement, name, point, body)


def note_prior(setting: Setting, density: Call) -> None:
    """`p(λ) = Gam(λ; a, b)` places λ, a and b."""
    point, *args = density.args
    distribution = laws.named(density.name, args)[0]
    for condition in (*laws.support_of(distribution.law, point), *distribution.domain):
        if len(keys_in(condition)) == 1:
            setting.scope.domains[print_term(condition)] = Fact((for_every_index(condition),), print_term(condition))


def _note_sample(setting: Setting, index: Var, factor: Term) -> None:
    scope, density = setting.scope, setting.unfolded(factor)
    entries = {part for part in subterms(density or factor) if isinstance(part, Var) and part.indices == (index,)}
    if density is None or len(entries) != 1:
        return
    (entry,) = entries
    known = scope.models.get(key_of(entry)) or scope.models.get(key_of(entry).swapcase())
    if known and not scope.is_stale(known.section):
        return
    if found := laws.recognised(rewritten(density, lambda part: laws.POINT if part == entry else part)):
        scope.models[key_of(entry)] = Modelled(entry, _described(entry, found), scope.section, (found,))


def _described(variable: Var, distribution: Distribution) -> str:
    density = substitute(distribution.law.density, {laws.POINT.name: variable})
    return rf"{print_term(variable)} \text{{ has the density }} {print_term(density)}"


def _note_single(setting: Setting, statement: Statement, name: str, point: Var, body: Term) -> None:
    scope = setting.scope
    owner = re.fullmatch(r"[fp]_([A-Z])", name)
    support = [condition for fact in statement.local for condition in fact.conditions]
    if isinstance(body, Apply) and body.op is Op.IF and body.args[2] in (build.ZERO, build.UNDEFINED):
        support, body = operands(body.args[0], Op.AND), body.args[1]
    density = setting.unfolded(body)
    if (
        point.indices
        or point.name not in "xyztkuw"
        or density is None
        or calls_in(density)
        or (owner and owner[1] in scope.models)
    ):
        return
    density, *support = (substitute(term, {point.name: laws.POINT}) for term in (density, *support))
    placed = [term for term in support if laws.POINT.name in free_names(term)]
    stated = owner or _DENSITY.search(statement.words)
    found = laws.recognised(density) if stated or name != "f" or placed or len(free_names(density)) > 1 else None
    is_placed = placed or any(point.name in fact.text for fact in statement.local)  # the whole line needs no condition
    law = laws.law_on(density, laws.POINT, placed) if is_placed else None
    if law and found and (law.lower, law.upper) != (found.law.lower, found.law.upper):
        found = None
    if found is None and law and stated:
        found = Distribution(law, tuple(term for term in support if term not in placed))
    if found is not None:
        variable = Var(owner[1]) if owner else point
        model = Modelled(variable, _described(variable, found), scope.section, (found,))
        if owner:
            scope.models[owner[1]] = model
        else:
            scope.density = model


def is_another(setting: Setting, meant: Term, body: Term) -> bool:
    """Holds a density as written against the model. One in the other parametrisation shows that this is the text's."""
    if not (isinstance(meant, Call) and meant.form is Form.DENSITY_OF):
        return False
    variable, point = meant.args
    if isinstance(body, Apply) and body.op is Op.IF:
        body = body.args[1]
    density = setting.unfolded(body)
    if not isinstance(variable, Var) or density is None:
        return False
    density = rewritten(density, lambda part: laws.POINT if part == point else part)
    model = setting.scope.models[key_of(variable)]
    if matching := [reading for reading in model.readings if laws.is_same(density, reading.law.density)]:
        setting.scope.models[key_of(variable)] = replace(model, readings=tuple(matching))
        return False
    return laws.recognised(density) is not None
