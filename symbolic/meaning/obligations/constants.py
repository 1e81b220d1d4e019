r"""What holds up to a constant: `\propto`, `+ const`, and log-likelihoods."""

from collections.abc import Iterator
from functools import partial

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.meaning.names import as_name, name_of, subscript_letters
from symbolic.meaning.notation import CONSTANT_TERMS, LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.obligations.varying import CONSTANT_LETTERS, Variables, before_the_bar, mentions
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.posing.two_points import at_two_points
from symbolic.meaning.rewriting import calls_in, has, indices_in, names_in, operands, rewritten
from symbolic.meaning.shapes.preparation import changed
from symbolic.meaning.steps import Attempt, Doubt, Question, Rank, Rescue, Route, Weight, unchecked
from symbolic.records import replace
from symbolic.terms import Apply, Bind, Binder, Call, Form, Op, Term, Var, build, free_names, subterms
from symbolic.terms.shapes import is_about_matrices

_LAWS = tuple(map(Var, ("p", "q", "L")))


def _is_log_likelihood(term: Term | None) -> bool:
    if isinstance(term, Apply) and term.op is Op.LOG:
        inner = term.args[0]
        if isinstance(inner, Var | Call):
            return inner.name in LIKELIHOODS
        return has(inner, Binder.PRODUCT) and has(inner, Op.EXP)
    return isinstance(term, Var | Call) and term.name in LOG_LIKELIHOODS


def _in_fewer_variables(variables: Variables, op: Op) -> Iterator[Rescue]:
    """What is constant depends on which letter varies, and that is seldom written."""
    named = variables.named()
    alone = [name for name in named if subscript_letters(name).isdisjoint(named)]  # μ_θ may be the mean of θ
    for names in dict.fromkeys(map(tuple, (named, *variables.choices(), *[alone] * variables.has_labels))):
        condition = f"only {listed(names)} {'vary' if names[1:] else 'varies'}"
        yield Rescue(at_two_points(variables.claim, list(names), op), condition, warns=False, rule="constant")


def _loosened(attempt: Attempt, names: list[str], op: Op) -> Attempt:
    """What was not read, and a function with the variable under it, cannot be given another point."""
    calls = calls_in(attempt.claim.left, attempt.claim.right)
    hiding = (
        x
        for x in calls
        if (op is Op.ADD and x.form is Form.OPAQUE and x.args and not mentions(x, names))
        or (not subscript_letters(x.name).isdisjoint(names) and not mentions(x, subscript_letters(x.name)))
    )
    supposes = attempt.supposes or next((f"{x.name} is a constant" for x in hiding), "")
    route = Route.FACTOR if op is Op.MUL else Route.CONSTANT
    claim = at_two_points(attempt.claim, names, op)
    return replace(attempt, claim=claim, route=route, varying=tuple(names), supposes=supposes)


def _absorbs(head: Term | None, left: Term, right: Term) -> bool:
    """The `+ C` that ends a row in the chain of a log-density."""
    *before, first = operands(left, Op.ADD)
    last = operands(right, Op.ADD)[-1]
    is_of_a_log = (
        isinstance(head, Apply) and head.op is Op.LOG and (isinstance(head.args[0], Call) or head.args[0] in _LAWS)
    )
    is_new = "C" not in free_names(left) or (first == last and last not in subterms(build.add(*before)))
    return is_of_a_log and (last == Var("C") or last == first == Var("c")) and is_new


def with_absorbing_constant(setting: Setting, statement: Statement, question: Question) -> Question:
    claim = question.claim
    is_absorbed = claim and _absorbs((statement.head or statement.left).term, claim.left, claim.right)
    return up_to_constant(setting, statement, question) if is_absorbed else question


def up_to_constant(setting: Setting, statement: Statement, question: Question, *, by_name: bool = False) -> Question:
    """A log-likelihood may drop its constant. A constant that is written, and wrong, gets a warning."""
    head, main = (statement.head or statement.left).term, question.main
    if main is None or statement.relation != "=":
        return question
    if statement.previous_relation == r"\propto" and (names := Variables(setting, head, main.claim).named()):
        loose = Rescue(at_two_points(main.claim, names, Op.MUL), r"\propto is meant", rule="constant")
        question = replace(question, rescues=(*question.rescues, loose))
    is_written = bool(free_names(build.add(main.claim.left, main.claim.right)) & CONSTANT_TERMS)
    is_written = is_written or _absorbs(head, main.claim.left, main.claim.right)
    if is_written:
        head, question = _with_entries_as_letters(head, question)
        main = question.main or main
    variables = Variables(setting, head, main.claim)
    names = variables.named() if is_written or _is_log_likelihood(head) else []
    if is_written and (not names or (variables.call is None and is_about_matrices(main.claim))):
        question = question.doubting(
            Doubt("unnamed-variable", "it does not say what its constant is free of", weight=Weight.FIRM)
        )
    if not names:
        return question
    constants = [term for term in operands(main.claim.right, Op.ADD) if not mentions(term, names)]
    if is_written or (by_name and not constants) or any(free_names(term) & CONSTANT_LETTERS for term in constants):
        varying = variables.with_kept(names, Op.ADD) if is_written else names
        attempts = (*question.attempts, replace(_loosened(main, varying, Op.ADD), rank=Rank.FULLEST))
        rescues = (*question.rescues, *(_in_fewer_variables(variables, Op.ADD) if is_written else ()))
        return replace(question, attempts=attempts, rescues=rescues)
    condition = "its constant term is ignored" if constants else "a constant term may be dropped"
    rescue = Rescue(at_two_points(main.claim, names, Op.ADD), condition, warns=bool(constants), rule="constant")
    return replace(question, rescues=(rescue, *question.rescues))


def _with_entries_as_letters(head: Term | None, question: Question) -> tuple[Term | None, Question]:
    """In p(θⱼ | y) that one entry varies, and not j. Where others may be the same entry, they all vary."""
    call, claim = next(iter(calls_in(head)), None) if head else None, question.claim
    own = before_the_bar(call) if call else ()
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
    variables = Variables(setting, head, main.claim)
    names = variables.named()
    if not names or main.claim.context.models or not (head and (calls_in(head) or free_names(head) & LIKELIHOODS)):
        return unchecked("it does not say in which variable the sides are proportional")
    names_a_law = any(x.form is Form.NAMED_DENSITY for x in calls_in(*filter(None, [statement.right.term])))
    varying = names if names_a_law else variables.with_kept(names, Op.MUL)
    attempts = [_loosened(each, varying, Op.MUL) for each in question.attempts]
    attempts = [replace(each, reading=statement.reading) for each in attempts]
    rescues = [replace(each, claim=at_two_points(each.claim, names, Op.MUL)) for each in question.rescues]
    rescues += _in_fewer_variables(variables, Op.MUL)
    if _is_log_likelihood(head) or (isinstance(head, Apply) and head.op is Op.LOG):
        attempts.append(_loosened(main, variables.with_kept(names, Op.ADD), Op.ADD))
        question = question.doubting(Doubt("loose-proportion", "∝ is used loosely of a logarithm", weight=Weight.FIRM))
    kept = (replace(each, letters=()) for each in question.without_doubts(doubts.LOST_LETTER).doubts)
    return replace(question, attempts=tuple(attempts), rescues=tuple(rescues), doubts=tuple(kept), earlier=())
