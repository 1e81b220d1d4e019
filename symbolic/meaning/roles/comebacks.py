"""A left side that comes back is held against what it was before. That is how a theorem meets its proof."""

import re
from dataclasses import replace

from symbolic.latex import Link
from symbolic.meaning.names import estimated_by, letter_of
from symbolic.meaning.posing.questions import ask, or_assumed
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.standard import of_call, parameters_in
from symbolic.meaning.rewriting import has, keys_in, put
from symbolic.meaning.roles import definitions, likelihoods
from symbolic.meaning.roles.heads import (
    DEFINITION,
    Answer,
    Head,
    define,
    head_of,
    is_definable,
    is_moment_equation,
    is_number,
    is_value_for,
    set_value,
)
from symbolic.meaning.scope import GIVEN, REMEMBERED, Definition, Said
from symbolic.meaning.statements import Cue, Statement
from symbolic.meaning.steps import Doubt, Question, Role, assumed
from symbolic.terms import Apply, Call, Form, Op, Term, Var, build, free_names

REDEFINITION = "a new definition"
_TRANSFORMED = re.compile(r"\\tilde|'|\*")  # x̃ or x′ in the place of x


def remember(setting: Setting, statement: Statement, question: Question) -> None:
    """Keeps the right side as the latest value of its chain's left side."""
    scope, left, right = setting.scope, (statement.head or statement.left).term, statement.right
    history = scope.said.get(left, ()) if left else ()
    if left is None or right.term is None or not (statement.is_first or history):
        return
    proportional = statement.relation == r"\propto" or (not statement.is_first and history[-1].proportional)
    is_checkable, head = not setting.is_open(right.term), head_of(setting, left)
    known = scope.definitions.get(head.key) if head and is_checkable and not (proportional or statement.local) else None
    if head and known and known.head == left and right.term != known.body and is_definable(setting, head, right.term):
        scope.definitions[head.key] = replace(known, latest=(right.term, statement.number))
    said = Said(
        right.term,
        right.excerpt,
        scope.section,
        statement.number,
        scope.in_theorem,
        statement.is_first and _is_premise(question),
        proportional,
        statement.local,
    )
    kept = history[:-1] if is_checkable and not statement.is_first else history
    scope.said[left] = (*kept[:1], *kept[1:][-REMEMBERED:], said)


def _is_premise(question: Question) -> bool:
    """Assumed, with no way to check it."""
    return question.role is Role.ASSUMPTION and (not question.attempts or bool(question.doubt and question.doubt.open))


def comparable(setting: Setting, left: Term) -> list[Said]:
    """What the left side was said to be, latest first, as far as that can be checked."""
    return [said for said in reversed(setting.scope.said.get(left, ())) if not setting.is_open(said.term)]


def against(setting: Setting, statement: Statement, earlier: list[Said], free: set[str]) -> Answer:
    """The right side against the last value. An older one from the same proof will do as well."""
    questions = []
    for said in (earlier[0], *(said for said in earlier[1:] if not said.in_theorem and not said.proportional)):
        resumed = replace(statement.with_left(said.term), local=(*said.local, *statement.local))
        question = ask(setting, resumed, free=free)
        questions.append(likelihoods.proportional(setting, resumed, question) if said.proportional else question)
    first = questions[0]
    if first.attempts:
        first = replace(first, attempts=tuple(attempt for question in questions for attempt in question.attempts))
    if (first.doubt is None or first.doubt.letters) and _may_be_another_case(setting, statement, earlier[0]):
        first = replace(first, doubt=Doubt("the earlier value may belong to another case"))
    return Answer(first, earlier[0])


def _may_be_another_case(setting: Setting, statement: Statement, said: Said) -> bool:
    left, right = statement.left.term, statement.right.term
    if left is None or right is None:
        return False
    telling = keys_in(left) | (keys_in(right) ^ keys_in(said.term))
    moved_on = any(setting.scope.changed.get(key, -1) > said.step for key in telling)
    return moved_on or has(said.term, Op.IF) != has(right, Op.IF) or (is_number(right) and is_number(said.term))


def read(setting: Setting, statement: Statement, head: Head) -> Answer | None:
    """A name that has a definition. None where the relation is to be taken like any other."""
    scope, body = setting.scope, statement.right.term
    old = scope.definitions[head.key]
    if statement.cue is Cue.GIVEN:
        return definitions.read(setting, statement, head) if statement.replaces else None
    if GIVEN < old.section < scope.remodelled:
        del scope.definitions[head.key]  # it belongs to the model before
        return definitions.read(setting, statement, head)
    if body is None:
        return Answer(or_assumed(ask(setting, statement), DEFINITION) if old.body is None else ask(setting, statement))
    if is_moment_equation(setting, head.term, body) and not scope.is_stale(old.section) and not estimated_by(head.key):
        return None
    if old.body is None or setting.is_open(head.term):
        if not _earlier(setting, statement, head):
            return _was_open(setting, statement, head, body)
    elif isinstance(head.term, Call) and head.parameters != old.parameters:
        return _at_other_letters(setting, statement, head, old, body)
    return _compared(setting, statement, head, old, body)


def _earlier(setting: Setting, statement: Statement, head: Head) -> list[Said]:
    return [said for said in comparable(setting, head.term) if said.local == statement.local or not said.local]


def _repeated(setting: Setting, statement: Statement, free: set[str]) -> Answer | None:
    """What was only assumed is not proved by being said again. It has to follow from what came in between."""
    left, right = statement.left.term, statement.right.term
    history = setting.scope.said.get(left, ()) if left else ()
    if not (history and history[0].is_premise and history[0].term == right):
        return None
    derived = [said for said in history if said.term != right]
    if not derived:
        return Answer(assumed(f"it repeats line {history[0].excerpt.location.line}"))
    checkable = [said for said in derived if not setting.is_open(said.term)]
    answer = against(setting, statement, (checkable or derived)[::-1], free)
    return (
        Answer(or_assumed(answer.question, REDEFINITION))
        if statement.is_supposed or not history[0].in_theorem
        else answer
    )


def _was_open(setting: Setting, statement: Statement, head: Head, body: Term) -> Answer:
    """What the name was before cannot be checked, so a formula that can takes its place."""
    free, recent = keys_in(head.term) - {head.key}, list(setting.scope.said.get(head.term, ())[-1:])
    if repeated := _repeated(setting, statement, free):
        return repeated
    question = against(setting, statement, recent, free).question if recent else ask(setting, statement, free=free)
    if not setting.is_open(body) and is_definable(setting, head, body):
        question = likelihoods.read(setting, statement) or or_assumed(question, DEFINITION)
        define(setting, statement, head, body)
    return Answer(question)


def _at_other_letters(setting: Setting, statement: Statement, head: Head, old: Definition, body: Term) -> Answer | None:
    """`L(θ̂)` after `L(θ)` is a value of the function. `L(p)` may be another function."""
    scope = setting.scope
    is_stale = scope.is_stale(old.section)
    if not is_stale and {estimated_by(key) or key for key in keys_in(head.term)} <= keys_in(old.head):
        return None
    if not keys_in(head.term) & keys_in(body):
        return Answer(or_assumed(ask(setting, statement), "a condition"))
    question = or_assumed(ask(setting, statement), REDEFINITION)
    if is_definable(setting, head, body):
        del scope.definitions[head.key]
        if is_stale and (answer := definitions.read(setting, statement, head)):
            return answer
        define(setting, statement, head, body)
    return Answer(question)


def _compared(setting: Setting, statement: Statement, head: Head, old: Definition, body: Term) -> Answer:
    free, earlier = keys_in(head.term) - {head.key}, _earlier(setting, statement, head)
    if repeated := _repeated(setting, statement, free):
        return repeated
    answer = against(setting, statement, earlier, free) if earlier else Answer(ask(setting, statement, free=free))
    question = likelihoods.up_to_constant(setting, statement, answer.question)
    if not is_definable(setting, head, body):
        return replace(answer, question=question)
    if plugged := _with_estimates(setting, statement, old, body):
        question = replace(plugged, attempts=(*plugged.attempts, *question.attempts))
    elif _is_redefined(setting, statement, old, body):
        question = or_assumed(question, REDEFINITION)
    else:
        return replace(answer, question=question)
    if is_value_for(head, body):
        set_value(setting, statement, head, body)
    else:
        define(setting, statement, head, body, statement.number)
    return Answer(question)


def _with_estimates(setting: Setting, statement: Statement, old: Definition, body: Term) -> Question | None:
    """The old definition with an estimate in place of a parameter, where the new one has that and the old has not."""
    if old.body is None or isinstance(old.head, Call):
        return None
    lost, gained = free_names(old.body) - free_names(body), sorted(free_names(body) - free_names(old.body))
    estimates = [(Var(parameter), Var(name)) for name in gained if (parameter := estimated_by(name) or "") in lost]
    if not estimates:
        return None
    question = ask(setting, statement.with_left(put(old.body, estimates)), free=free_names(body))
    rule, uses = "putting the estimate in place of its parameter", () if old.step is None else (old.step,)
    return replace(
        question, attempts=tuple(replace(each, rule=rule, uses=each.uses + uses) for each in question.attempts)
    )


def _is_redefined(setting: Setting, statement: Statement, old: Definition, body: Term) -> bool:
    scope = setting.scope
    announced = old.section != GIVEN and (statement.is_supposed or statement.link is Link.WHERE)
    if announced or scope.is_stale(old.section) or statement.relation in (":=", r"\equiv"):
        return True
    if any(said.local != statement.local for said in scope.said.get(old.head, ())[-1:]):
        return True  # the next branch of a case distinction
    before, after = (keys_in(setting.unfolded(term) or term) for term in (old.head, body))
    gained = keys_in(body) - keys_in(old.body or body)
    has_mean_for_parameter = (before - after) & parameters_in(scope) and any(key.startswith(r"\bar") for key in gained)
    letters = set(map(letter_of, before))
    return bool(has_mean_for_parameter) or any(_TRANSFORMED.search(key) and letter_of(key) in letters for key in gained)


def read_unknown(setting: Setting, statement: Statement) -> Answer | None:
    r"""A left side such as `\log p(y)` that is no name, and rests on something undefined."""
    scope, left, body = setting.scope, statement.left.term, statement.right.term
    if left is None or body is None:
        return None
    if repeated := _repeated(setting, statement, keys_in(left)):
        return repeated
    if not setting.is_open(left):
        return _guessed_logarithm(setting, statement, left, body)
    if earlier := comparable(setting, left) or list(scope.said.get(left, ())[-1:]):
        answer = against(setting, statement, earlier, keys_in(left))
        if scope.is_stale(earlier[0].section) or earlier[0].local != statement.local:
            return Answer(or_assumed(answer.question, REDEFINITION))
        if not setting.is_open(earlier[0].term) or setting.is_open(body):
            return answer
    inner = left.args[0] if isinstance(left, Apply) and left.op is Op.LOG else None
    head = head_of(setting, inner) if isinstance(inner, Call) and not setting.is_open(body) else None
    if head and is_definable(setting, head, body):
        define(setting, statement, head, build.apply(Op.EXP, body))
        return Answer(assumed(DEFINITION))
    is_named = isinstance(left, Call) and left.form in (Form.FUNCTION, Form.OPAQUE, Form.OF_ENTRY)
    return Answer(or_assumed(ask(setting, statement), DEFINITION)) if is_named and keys_in(body) else None


def _guessed_logarithm(setting: Setting, statement: Statement, left: Term, body: Term) -> Answer | None:
    r"""`\log f(x; θ) = ...` defines f, although the model would let us guess what f is."""
    inner = left.args[0] if isinstance(left, Apply) and left.op is Op.LOG else None
    head = head_of(setting, inner) if isinstance(inner, Call) else None
    meaning = of_call(inner, setting.scope, setting.usage, lenient=True) if isinstance(inner, Call) else None
    if not head or not meaning or meaning.certain or head.key in setting.scope.definitions or setting.is_open(body):
        return None
    question = likelihoods.up_to_constant(setting, statement, ask(setting, statement))
    if is_definable(setting, head, body):
        define(setting, statement, head, build.apply(Op.EXP, body))
    return Answer(question)
