"""Likelihoods: the model that a written density implies, log-likelihoods, and what holds up to a constant."""

import re
from dataclasses import replace

from symbolic.latex import print_term
from symbolic.meaning import laws, standard
from symbolic.meaning.names import as_name, key_of, letter_of
from symbolic.meaning.notation import DENSITY, LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.posing import Setting
from symbolic.meaning.questions import ask, or_assumed
from symbolic.meaning.rescues import at_two_points
from symbolic.meaning.rewriting import calls_in, for_every_index, keys_in, operands, rewritten
from symbolic.meaning.scope import Distribution, Fact, Modelled
from symbolic.meaning.statements import Expression, Statement
from symbolic.meaning.steps import Doubt, Question, Rescue, Role
from symbolic.terms import Apply, Bind, Binder, Call, Claim, Op, Term, Var, build, free_names, substitute, subterms

_LOG_LIKELIHOOD = re.compile(r"log[\s-]*likelihood", re.IGNORECASE)
_LIKELIHOOD = re.compile("likelihood", re.IGNORECASE)
_RESCALED = re.compile(r"negative|average|mean log|single|one obs|scaled", re.IGNORECASE)
_DENSITY = re.compile(r"densit|p\.?[dm]\.?f|mass function|probability function", re.IGNORECASE)
_CONSTANTS = frozenset(("C", "c", "K", r"\mathrm{const}", r"\mathrm{constant}"))


def note_density(setting: Setting, statement: Statement, head: Term, body: Term) -> None:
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
    distribution = laws.named(density.name.removeprefix(DENSITY), args)[0]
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
    law = laws.law_on(density, laws.POINT, placed) if placed else None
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


def is_another_density(setting: Setting, meant: Term, body: Term) -> bool:
    """Holds a density as written against the model. One in the other parametrisation shows that this is the text's."""
    if not (isinstance(meant, Call) and meant.name == standard.DENSITY_OF):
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


def _is_log_likelihood(term: Term | None) -> bool:
    if isinstance(term, Apply) and term.op is Op.LOG:
        return isinstance(term.args[0], Var | Call) and term.args[0].name in LIKELIHOODS
    return isinstance(term, Var | Call) and term.name in LOG_LIKELIHOODS


def read(setting: Setting, statement: Statement) -> Question | None:
    """The first formula for a likelihood is held against the model, and one for its logarithm against either."""
    left, body = statement.left.term, statement.right.term
    if not isinstance(left, Var | Call) or body is None or free_names(body) & LIKELIHOODS:
        return None
    is_log = left.name in LOG_LIKELIHOODS
    is_named = (_LOG_LIKELIHOOD if is_log else _LIKELIHOOD).search(statement.words) is not None
    meant = (
        _likelihood(setting, written=is_log, modelled=is_named or not is_log)
        if is_log or left.name in LIKELIHOODS
        else None
    )
    if meant is None or any(not call.name.startswith("@") for call in calls_in(setting.unfolded(body) or body)):
        return None
    meant = build.apply(Op.LOG, meant) if is_log else meant
    question = ask(
        setting, replace(statement, left=Expression(statement.left.excerpt, None, meant), head=statement.left)
    )
    if question.claim is None or (question.doubt and question.doubt.open):
        return None
    if not is_log:
        scaled = at_two_points(question.claim, _varying(setting, left, question.claim), Op.MUL)
        question = replace(question, rescues=(Rescue(scaled, "a constant factor is ignored"), *question.rescues))
    question = up_to_constant(setting, statement, question, by_name=True)
    if is_named and not _RESCALED.search(statement.words) and (is_log or "log" not in statement.words.lower()):
        return question
    if not is_log:
        return or_assumed(question, "a definition")
    guess = f"{print_term(left)} = {print_term(meant)}" if not calls_in(meant) else ""
    doubt = Doubt(f"only its letter says that {print_term(left)} is the log-likelihood", (guess,) * bool(guess))
    return replace(question, doubt=doubt)


def _likelihood(setting: Setting, *, written: bool, modelled: bool) -> Term | None:
    """The likelihood that the text has written, or else that of its model."""
    heads = (known.head for known in reversed(setting.scope.definitions.values()) if written)
    found = next((head for head in heads if isinstance(head, Var | Call) and head.name in LIKELIHOODS), None)
    of_model = standard.likelihood(setting.scope, setting.usage) if modelled else None
    return found or (of_model[1] if of_model else None)


def _varying(setting: Setting, head: Term | None, claim: Claim) -> list[str]:
    """The variables of a likelihood or density: its arguments before any bar, or else every parameter."""
    call = next(iter(calls_in(head)), None) if head else None
    present = free_names(claim.left) | free_names(claim.right)
    if call and "|" in call.name:
        # A likelihood p(y | θ) has no plain y in it, and varies with θ.
        before = call.args[: call.name.partition("|")[0].count(",") + 1]
        if varying := keys_in(*before) & present:
            return sorted(varying)
    listed = {name.name for arg in (call.args if call else ()) if (name := as_name(arg))} & present
    return sorted(listed or present - {"n", "N"} - _CONSTANTS - setting.usage.ends)


def up_to_constant(setting: Setting, statement: Statement, question: Question, *, by_name: bool = False) -> Question:
    """A log-likelihood may drop its constant. A constant that is written, and wrong, gets a warning."""
    head, claim = (statement.head or statement.left).term, question.claim
    if claim is None or statement.relation != "=" or not _is_log_likelihood(head):
        return question
    names = _varying(setting, head, claim)
    if not names:
        return question
    constants = [term for term in operands(claim.right, Op.ADD) if not free_names(term).intersection(names)]
    loose = at_two_points(claim, names, Op.ADD)
    if (by_name and not constants) or keys_in(*constants) & _CONSTANTS:
        attempt = replace(question.attempts[0], claim=loose, rule="a log-likelihood up to its constant", fullest=True)
        return replace(question, attempts=(*question.attempts, attempt))
    condition = "its constant term is ignored" if constants else "a constant term may be dropped"
    return replace(question, rescues=(Rescue(loose, condition, warns=bool(constants)), *question.rescues))


def proportional(setting: Setting, statement: Statement, question: Question) -> Question:
    """The ratio of the sides is free of the variable that the chain's left side names."""
    head, claim = (statement.head or statement.left).term, question.claim
    if claim is None:
        return question
    names = _varying(setting, head, claim)
    if not names or claim.context.models or not (head and (calls_in(head) or free_names(head) & LIKELIHOODS)):
        return Question(Role.UNCHECKABLE, "it does not say in which variable the sides are proportional")
    rule = f"the ratio is free of {', '.join(names)}"
    attempts = tuple(
        replace(each, claim=at_two_points(each.claim, names, Op.MUL), rule=rule) for each in question.attempts
    )
    rescues = tuple(replace(each, claim=at_two_points(each.claim, names, Op.MUL)) for each in question.rescues)
    doubt = (
        question.doubt if question.doubt and (question.doubt.open or "one side" not in question.doubt.reason) else None
    )
    if _is_log_likelihood(head) or (isinstance(head, Apply) and head.op is Op.LOG):
        additive = replace(
            question.attempts[0], claim=at_two_points(claim, names, Op.ADD), rule="equal up to a constant"
        )
        attempts, doubt = (*attempts, additive), doubt or Doubt("∝ is used loosely of a logarithm")
    return replace(question, attempts=attempts, rescues=rescues, doubt=doubt, earlier=())
