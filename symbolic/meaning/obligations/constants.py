r"""What holds up to a constant: `\propto`, `+ const`, and log-likelihoods."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from symbolic.latex import print_term
from symbolic.latex.spellings import GREEK
from symbolic.meaning.names import as_name, name_of
from symbolic.meaning.notation import CONSTANT_TERMS, LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.rescues import at_two_points
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.rewriting import calls_in, has, indices_in, names_in, operands, rewritten
from symbolic.meaning.shapes.letters import is_bold, letter_in
from symbolic.meaning.shapes.preparation import changed
from symbolic.meaning.steps import Doubt, Question, Rank, Rescue, Route, Weight, unchecked
from symbolic.records import replace
from symbolic.terms import Apply, Bind, Binder, Call, Claim, Form, Op, Term, Var, build, free_names, subterms
from symbolic.terms.tree import op_of
from symbolic.terms.walk import sequence_names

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
    return [name for name in _names(call.args if call else ()) if name in present]


def _names(arguments: Sequence[Term]) -> list[str]:
    named = (Var(r"\pi") if op_of(arg) is Op.PI else as_name(arg) for arg in arguments)  # weights, in π_k
    return [name.name for name in named if name]


def _before_the_bar(call: Call) -> tuple[Term, ...]:
    return call.args[: call.name.partition("|")[0].count(",") + 1]


def varying(setting: Setting, head: Term | None, claim: Claim) -> list[str]:
    """The variables of a likelihood or density. One with a definition, as τ = 1/σ², varies under both its names."""
    call = next(iter(calls_in(head)), None) if head else None
    plain = ((name, arg) for arg in (call.args if call else ()) if (name := as_name(arg)) and not name.indices)
    bodies = {name.name: free_names(setting.unfolded(arg) or arg) for name, arg in plain}
    renamed = {name: inner for name, inner in bodies.items() if len(inner) == 1 and name not in inner}
    names = _varying(setting, head, replace(claim, left=build.add(claim.left, *map(Var, renamed))), renamed)
    return sorted(set(names).union(*(renamed.get(name, ()) for name in names)))


def _varying(setting: Setting, head: Term | None, claim: Claim, renamed: Mapping[str, frozenset[str]]) -> list[str]:
    """The arguments before any bar, or else every parameter."""
    call, listed = next(iter(calls_in(head)), None) if head else None, _arguments(head, claim)
    label, present = _LABEL.search(call.name) if call else None, free_names(claim.left) | free_names(claim.right)
    if label and (label["sign"] == "=" or label["letter"] not in present):  # all that has the subscript k
        labelled = (name for name in present if re.search(rf"(?<![A-Za-z]){label['letter']}(?![A-Za-z])", name))
        if names := sorted(labelled):
            return names
    arguments = call.args if call else ()
    if call and (call.form is Form.NAMED_DENSITY or "|" in call.name):
        before = _before_the_bar(call)
        first = {name for name in listed if any(name in free_names(arg) for arg in before)}
        first |= _components(before, arguments, claim)
        given = [name for name in listed if name not in first] * ("|" in call.name and not _is_a_posterior(call))
        inner = [each for name in given for each in (name, *renamed.get(name, ()))]
        if first and _keeps_a_factor(claim, inner, sorted(first)):  # only a likelihood needs that
            is_likelihood = any(map(_is_greek, given)) and not _keeps_a_factor(claim, sorted(first), inner)
            return given if is_likelihood else sorted({*first, *given})
        if first:
            return sorted(first)
        if _is_a_posterior(call):
            return []
    if own := {*listed, *_components(arguments, arguments, claim)}:
        return sorted(own)
    return sorted(_letters(setting, claim) - _LETTERS | set(filter(_is_greek, _sequences(claim))))


def _keeps_a_factor(claim: Claim, names: list[str], free_of: list[str]) -> bool:
    return any(_mentions(x, names) and not _mentions(x, free_of) for x in operands(claim.right, Op.MUL))


def _is_greek(name: str) -> bool:
    return letter_in(name) in GREEK


def _is_a_posterior(call: Call) -> bool:
    """Unlike a likelihood, it is no function of what it is given."""
    own = _names(_before_the_bar(call)) if "|" in call.name else []
    return bool(own) and all(map(_is_greek, own))


def _sequences(claim: Claim) -> frozenset[str]:
    """Those that are not random, and not also plain letters."""
    both = build.add(claim.left, claim.right)
    return sequence_names(both) - free_names(both) - {model.variable.name for model in claim.context.models}


def _components(wanted: Sequence[Term], arguments: Sequence[Term], claim: Claim) -> set[str]:
    """The θⱼ, or θ₁ and θ₂, of an argument θ. Latin letters are data, unless there is no other parameter."""
    names = _names(arguments)
    parameters = set(filter(_is_greek, names)) or set(names[:1])
    present, found = free_names(claim.left) | free_names(claim.right), set[str]()
    for name in parameters & set(_names(wanted)):
        parts = _sequences(claim) if is_bold(name) or name not in present else frozenset()
        parts |= {each for each in present if "_" in each and "_" not in name and name not in present}
        found |= {each for each in parts if letter_in(each) == letter_in(name)}
    return found


def _in_one_variable(setting: Setting, head: Term | None, claim: Claim, op: Op) -> Iterator[Rescue]:
    """What is constant depends on which letter varies, and that is seldom written."""
    call = next(iter(calls_in(head)), None) if head else None
    names = _arguments(head, claim) or sorted(_letters(setting, claim))
    if call:
        names += sorted(_components(call.args, call.args, claim))
        if _is_a_posterior(call):
            own = set(map(letter_in, _names(_before_the_bar(call))))
            names = [name for name in names if letter_in(name) in own] or names
    for name in names[:_MOST_VARIABLES]:
        yield Rescue(at_two_points(claim, [name], op), f"only {name} varies", warns=False, rule="constant")


def _mentions(term: Term, names: list[str]) -> bool:
    return not (free_names(term) | sequence_names(term)).isdisjoint(names)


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
    is_written = bool(free_names(build.add(main.claim.left, main.claim.right)) & CONSTANT_TERMS)
    is_written = is_written or _absorbs(head, main.claim)
    if is_written:
        head, question = _with_entries_as_letters(head, question)
        main = question.main or main
    claim = main.claim
    names = varying(setting, head, claim) if is_written or _is_log_likelihood(head) else []
    if not names:
        return question
    constants = [term for term in operands(claim.right, Op.ADD) if not _mentions(term, names)]
    loose = at_two_points(claim, names, Op.ADD)
    if is_written or (by_name and not constants) or any(free_names(term) & _LETTERS for term in constants):
        attempt = replace(main, claim=loose, route=Route.CONSTANT, rank=Rank.FULLEST, varying=tuple(names))
        unread = (x for x in calls_in(claim.left, claim.right) if x.form is Form.OPAQUE and x.args)
        if hiding := next((x for x in unread if not _mentions(x, names)), None):
            attempt = replace(attempt, supposes=f"{hiding.name} is a constant")
        attempts = (*question.attempts, attempt)
        rescues = (*question.rescues, *(_in_one_variable(setting, head, claim, Op.ADD) if is_written else ()))
        return replace(question, attempts=attempts, rescues=rescues)
    condition = "its constant term is ignored" if constants else "a constant term may be dropped"
    rescue = Rescue(loose, condition, warns=bool(constants), rule="constant")
    return replace(question, rescues=(rescue, *question.rescues))


def _with_entries_as_letters(head: Term | None, question: Question) -> tuple[Term | None, Question]:
    """In p(θⱼ | y) that one entry varies, and not j. Where others may be the same entry, they all vary."""
    call, claim = next(iter(calls_in(head)), None) if head else None, question.claim
    own = _before_the_bar(call) if call else ()
    entries = {x: Var(print_term(x)) for arg in own if (x := as_name(arg)) and x.indices}
    if not (entries and head and claim):
        return head, question
    parts = [part for side in (claim.left, claim.right) for part in subterms(side)]
    bound = names_in(*(part.variable for part in parts if isinstance(part, Bind)))
    kin = [part for part in parts if isinstance(part, Var) and name_of(part) in map(name_of, entries)]
    if bound & indices_in(*entries) or (indices_in(*kin) and not entries.keys() >= set(kin)):
        reason = "its constant is free of one entry of a sequence, and it has others"
        return head, question.doubting(Doubt("one-entry", reason, weight=Weight.FIRM))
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
    attempts = [
        replace(x, claim=at_two_points(x.claim, names, Op.MUL), route=Route.FACTOR, varying=tuple(names))
        for x in question.attempts
    ]
    rescues = [replace(each, claim=at_two_points(each.claim, names, Op.MUL)) for each in question.rescues]
    rescues += _in_one_variable(setting, head, claim, Op.MUL)
    if _is_log_likelihood(head) or (isinstance(head, Apply) and head.op is Op.LOG):
        attempts.append(replace(main, claim=at_two_points(claim, names, Op.ADD), route=Route.CONSTANT))
        question = question.doubting(Doubt("loose-proportion", "∝ is used loosely of a logarithm", weight=Weight.FIRM))
    kept = (replace(each, letters=()) for each in question.without_doubts(doubts.LOST_LETTER).doubts)
    return replace(question, attempts=tuple(attempts), rescues=tuple(rescues), doubts=tuple(kept), earlier=())
