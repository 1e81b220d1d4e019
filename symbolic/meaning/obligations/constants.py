r"""What holds up to a constant: `\propto`, `+ const`, and log-likelihoods."""

import re
from collections.abc import Iterator
from functools import partial

from symbolic.latex import print_term
from symbolic.meaning.names import as_name, name_of
from symbolic.meaning.notation import CONSTANT_TERMS, LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.rescues import at_two_points
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.rewriting import calls_in, has, indices_in, names_in, operands, rewritten
from symbolic.meaning.shapes.preparation import changed
from symbolic.meaning.steps import Doubt, Question, Rank, Rescue, Route, Weight, unchecked
from symbolic.records import replace
from symbolic.terms import Apply, Bind, Binder, Call, Claim, Form, Op, Term, Var, free_names, subterms

_LETTERS = frozenset(("C", "c", "K"))
_LABEL = re.compile(r"^[^|]*(?P<sign>[=(])(?P<letter>[a-z])\|")  # the k of P(Y = k | x) or p(k | x)
_MOST_VARIABLES = 6


def _is_log_likelihood(term: Term | None) -> bool:
    if isinstance(term, Apply) and term.op is Op.LOG:
        inner = term.args[0]
        if isinstance(inner, Var | Call):
            return inner.name in LIKELIHOODS
        return has(inner, Binder.PRODUCT) and has(inner, Op.EXP)
    return isinstance(term, Var | Call) and term.name in LOG_LIKELIHOODS


def _letters(setting: Setting, claim: Claim) -> set[str]:
    return {*free_names(claim.left), *free_names(claim.right)} - {"n", "N"} - CONSTANT_TERMS - setting.usage.ends


def _arguments(head: Term | None, claim: Claim) -> list[str]:
    call = next(iter(calls_in(head)), None) if head else None
    present = free_names(claim.left) | free_names(claim.right)
    return [name.name for arg in (call.args if call else ()) if (name := as_name(arg)) and name.name in present]


def _before_the_bar(call: Call) -> tuple[Term, ...]:
    return call.args[: call.name.partition("|")[0].count(",") + 1]


def varying(setting: Setting, head: Term | None, claim: Claim) -> list[str]:
    """The variables of a likelihood or density: its arguments before any bar, or else every parameter."""
    call, listed = next(iter(calls_in(head)), None) if head else None, _arguments(head, claim)
    label, present = _LABEL.search(call.name) if call else None, free_names(claim.left) | free_names(claim.right)
    if label and (label["sign"] == "=" or label["letter"] not in present):  # all that has the subscript k
        labelled = (name for name in present if re.search(rf"(?<![A-Za-z]){label['letter']}(?![A-Za-z])", name))
        if names := sorted(labelled):
            return names
    if call and (call.form is Form.NAMED_DENSITY or "|" in call.name):
        # A likelihood p(y | θ) has no plain y in it, and varies with θ.
        before = _before_the_bar(call)
        if first := [name for name in listed if any(name in free_names(arg) for arg in before)]:
            return sorted(first)
    return sorted(listed or _letters(setting, claim) - _LETTERS)


def _in_one_variable(setting: Setting, head: Term | None, claim: Claim, op: Op) -> Iterator[Rescue]:
    """What is constant depends on which letter varies, and that is seldom written."""
    for name in (_arguments(head, claim) or sorted(_letters(setting, claim)))[:_MOST_VARIABLES]:
        yield Rescue(at_two_points(claim, [name], op), f"only {name} varies", warns=False, rule="constant")


def _absorbs(head: Term | None, claim: Claim) -> bool:
    """The `+ C` that ends a row in the chain of a log-density."""
    last = operands(claim.right, Op.ADD)[-1]
    is_of_a_log = isinstance(head, Apply) and head.op is Op.LOG and isinstance(head.args[0], Call)
    return is_of_a_log and last == Var("C") and "C" not in free_names(claim.left)


def with_absorbing_constant(setting: Setting, statement: Statement, question: Question) -> Question:
    is_absorbed = question.claim and _absorbs((statement.head or statement.left).term, question.claim)
    return up_to_constant(setting, statement, question) if is_absorbed else question


def up_to_constant(setting: Setting, statement: Statement, question: Question, *, by_name: bool = False) -> Question:
    """A log-likelihood may drop its constant. A constant that is written, and wrong, gets a warning."""
    head, main = (statement.head or statement.left).term, question.main
    if main is None or statement.relation != "=":
        return question
    claim = main.claim
    is_written = bool((free_names(claim.left) | free_names(claim.right)) & CONSTANT_TERMS) or _absorbs(head, claim)
    names = varying(setting, head, claim) if is_written or _is_log_likelihood(head) else []
    if not names:
        return question
    constants = [term for term in operands(claim.right, Op.ADD) if free_names(term).isdisjoint(names)]
    loose = at_two_points(claim, names, Op.ADD)
    if is_written or (by_name and not constants) or any(free_names(term) & _LETTERS for term in constants):
        attempt = replace(main, claim=loose, route=Route.CONSTANT, rank=Rank.FULLEST)
        unread = (x for x in calls_in(claim.left, claim.right) if x.form is Form.OPAQUE and x.args)
        if hiding := next((x for x in unread if free_names(x).isdisjoint(names)), None):
            attempt = replace(attempt, supposes=f"{hiding.name} is a constant")
        attempts = (*question.attempts, attempt)
        rescues = (*question.rescues, *(_in_one_variable(setting, head, claim, Op.ADD) if is_written else ()))
        return replace(question, attempts=attempts, rescues=rescues)
    condition = "its constant term is ignored" if constants else "a constant term may be dropped"
    rescue = Rescue(loose, condition, warns=bool(constants), rule="constant")
    return replace(question, rescues=(rescue, *question.rescues))


def _with_entries_as_letters(head: Term | None, question: Question) -> tuple[Term | None, Question]:
    """In p(θⱼ | y) it is that one entry which varies, and not j."""
    call, claim = next(iter(calls_in(head)), None) if head else None, question.claim
    own = _before_the_bar(call) if call else ()
    entries = {x: Var(print_term(x)) for arg in own if (x := as_name(arg)) and x.indices}
    if not (entries and head and claim):
        return head, question
    parts = [part for side in (claim.left, claim.right) for part in subterms(side)]
    bound = names_in(*(part.variable for part in parts if isinstance(part, Bind)))
    others = {name_of(part) for part in parts if isinstance(part, Var) and part not in entries}
    if bound & indices_in(*entries) or others & set(map(name_of, entries)):
        return head, unchecked("it is proportional in one entry of a sequence, and has others")
    plain = partial(rewritten, change=lambda part: entries.get(part, part) if isinstance(part, Var) else part)
    attempts = tuple(replace(each, claim=changed(each.claim, plain)) for each in question.attempts)
    rescues = tuple(replace(each, claim=changed(each.claim, plain)) for each in question.rescues)
    return plain(head), replace(question, attempts=attempts, rescues=rescues)


def proportional(setting: Setting, statement: Statement, question: Question) -> Question:
    """The ratio of the sides is free of the variable that the chain's left side names."""
    head, question = _with_entries_as_letters((statement.head or statement.left).term, question)
    if (main := question.main) is None:
        return question
    claim = main.claim
    names = varying(setting, head, claim)
    if not names or claim.context.models or not (head and (calls_in(head) or free_names(head) & LIKELIHOODS)):
        return unchecked("it does not say in which variable the sides are proportional")
    attempts = [replace(x, claim=at_two_points(x.claim, names, Op.MUL), route=Route.FACTOR) for x in question.attempts]
    rescues = [replace(each, claim=at_two_points(each.claim, names, Op.MUL)) for each in question.rescues]
    rescues += _in_one_variable(setting, head, claim, Op.MUL)
    if _is_log_likelihood(head) or (isinstance(head, Apply) and head.op is Op.LOG):
        attempts.append(replace(main, claim=at_two_points(claim, names, Op.ADD), route=Route.CONSTANT))
        question = question.doubting(Doubt("loose-proportion", "∝ is used loosely of a logarithm", weight=Weight.FIRM))
    kept = (replace(each, letters=()) for each in question.without_doubts(doubts.LOST_LETTER).doubts)
    return replace(question, attempts=tuple(attempts), rescues=tuple(rescues), doubts=tuple(kept), earlier=())
