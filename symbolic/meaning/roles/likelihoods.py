"""Likelihoods: held against the model, and what holds up to a constant."""

import re
from dataclasses import replace

from symbolic.latex import print_term
from symbolic.meaning.names import as_name
from symbolic.meaning.notation import LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.posing import standard
from symbolic.meaning.posing.questions import ask, or_assumed
from symbolic.meaning.posing.rescues import at_two_points
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.rewriting import calls_in, has, keys_in, operands
from symbolic.meaning.statements import Statement
from symbolic.meaning.steps import Doubt, Question, Rescue, Role
from symbolic.terms import Apply, Binder, Call, Claim, Form, Op, Term, Var, build, free_names

_LOG_LIKELIHOOD = re.compile(r"log[\s-]*likelihood", re.IGNORECASE)
_LIKELIHOOD = re.compile("likelihood", re.IGNORECASE)
_RESCALED = re.compile(r"negative|average|mean log|single|one obs|scaled", re.IGNORECASE)
_CONSTANTS = frozenset(("C", "c", "K", r"\mathrm{const}", r"\mathrm{constant}"))


def _is_log_likelihood(term: Term | None) -> bool:
    if isinstance(term, Apply) and term.op is Op.LOG:
        inner = term.args[0]
        return (
            inner.name in LIKELIHOODS
            if isinstance(inner, Var | Call)
            else has(inner, Binder.PRODUCT) and has(inner, Op.EXP)
        )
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
    if meant is None or any(
        call.form in (Form.FUNCTION, Form.OPAQUE, Form.OF_ENTRY) for call in calls_in(setting.unfolded(body) or body)
    ):
        return None
    meant = build.apply(Op.LOG, meant) if is_log else meant
    question = ask(setting, statement.with_left(meant))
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
