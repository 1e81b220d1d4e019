"""A name alone on one side: a definition the first time, and a claim when it comes back."""

import math
import re
from dataclasses import dataclass, replace

from symbolic.latex import Link, print_term
from symbolic.meaning import likelihoods, standard
from symbolic.meaning.names import as_name, estimated_by, is_plain, key_of, letter_of, under_square
from symbolic.meaning.notation import COMPOUND, DENSITY, ERRORS
from symbolic.meaning.posing import Setting
from symbolic.meaning.questions import ask, or_assumed
from symbolic.meaning.rewriting import calls_in, has, keys_in, moments_in, put
from symbolic.meaning.scope import GIVEN, REMEMBERED, Case, Definition, Said
from symbolic.meaning.special import special_function
from symbolic.meaning.statements import Cue, Expression, Statement
from symbolic.meaning.steps import Doubt, Question, Role, assumed
from symbolic.meaning.translate import has_nonscalar
from symbolic.meaning.unfold import Manner
from symbolic.terms import Apply, Binder, Call, Op, Term, Var, build, free_names

_SAMPLE_MEAN = re.compile(r"\\bar\{[xyXY]\}")
_TRANSFORMED = re.compile(r"\\tilde|'|\*")  # x̃ or x′ in the place of x
DEFINITION = "a definition"
# Letters whose square is used as a name, and which are never negative.
_SPREADS = frozenset((r"\sigma", r"\tau", r"\chi", r"\eta", r"\omega", "s", "S", "R"))


@dataclass(frozen=True, slots=True)
class Head:
    """What can be defined: a variable, its square, an entry of a sequence, or a function of plain arguments."""

    key: str
    term: Term
    parameters: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Answer:
    question: Question
    against: Said | None = None


def head_of(setting: Setting, term: Term | None) -> Head | None:
    if term is not None and (name := as_name(term)):
        general = all(isinstance(index, Var) and index.name in setting.usage.indices for index in name.indices)
        if general and len(set(name.indices)) == len(name.indices):
            return Head(key_of(name), term, name.indices)
        return Head(print_term(name), term, ())
    if isinstance(term, Call) and not term.name.startswith(("@", COMPOUND)):
        names = [as_name(arg) for arg in term.args]
        if all(names) and len(set(names)) == len(names):
            return Head(key_of(term), term, term.args)
    return None


def define(setting: Setting, statement: Statement, head: Head, body: Term | None, step: int | None = None) -> None:
    scope = setting.scope
    domain = (
        tuple(condition for fact in statement.local for condition in fact.conditions)
        if isinstance(head.term, Call)
        else ()
    )
    section = statement.section(scope)
    scope.definitions[head.key] = Definition(head.term, head.parameters, body, section, step, domain=domain)
    scope.cases.pop(head.key, None)
    if body is not None and head.parameters and any(letter_of(key) in ERRORS and "[]" in key for key in keys_in(body)):
        # A regression starts afresh: its letters are not the samples of an earlier section.
        stale = (
            key
            for key in (head.key, *keys_in(body))
            if key in scope.models and scope.is_stale(scope.models[key].section)
        )
        for key in list(stale):
            del scope.models[key]
    scope.said.pop(head.term, None)
    scope.entangled.discard(head.key)
    if body is not None and (name := as_name(head.term)) and (parameter := estimated_by(name.name)):
        scope.estimates[parameter] = name
    if isinstance(body, Call) and body.name.startswith(DENSITY):
        likelihoods.note_prior(setting, body)
    if body is not None:
        likelihoods.note_density(setting, statement, head.term, body)


def read(setting: Setting, statement: Statement) -> Answer | None:
    """None where neither side is a name that this relation defines or brings back."""
    scope, left, right = setting.scope, statement.left, statement.right
    head = head_of(setting, left.term)
    known = head is not None and head.key in scope.definitions
    if head and known and scope.definitions[head.key].early:
        scope.definitions[head.key] = replace(scope.definitions[head.key], early=False)
        return Answer(assumed(DEFINITION))
    if head and known and statement.is_first:
        return _comes_back(setting, statement, head)
    if head and not known and (statement.is_first or isinstance(head.term, Call) or not is_plain(head.key)):
        named = head_of(setting, right.term)
        if not (named and head.key in scope.seen and _is_new_name(setting, statement, named)):
            return _first_mention(setting, statement, head)
    if statement.is_first and (answer := _unknown_left(setting, statement)):
        return answer
    named = head_of(setting, right.term)
    if named and statement.is_last and _is_new_name(setting, statement, named):
        return _first_mention(setting, replace(statement, left=right, right=left), named)
    return None


def _is_new_name(setting: Setting, statement: Statement, head: Head) -> bool:
    """Whether a name on the right is being introduced, rather than being the result."""
    scope, left = setting.scope, statement.left.term
    if head.key in scope.definitions or left is None or not _is_definable(setting, head, left):
        return False
    if statement.relation in ("=:", ":=", r"\equiv"):
        return True
    if isinstance(head.term, Call) or head.key.startswith(r"\bar") or not keys_in(left):
        return False
    bare_moment = (
        left in moments_in(left) and isinstance(left, Apply) and all(isinstance(arg, Var) for arg in left.args)
    )
    if bare_moment and any(setting.unfolded(arg) != arg for arg in getattr(left, "args", ())):
        return False
    if statement.cue is Cue.GIVEN:
        return bare_moment or not is_plain(head.key)
    if estimated_by(head.key) or not is_plain(head.key):
        return True
    return head.key not in scope.seen and bare_moment and statement.is_first


def _is_definable(setting: Setting, head: Head, body: Term) -> bool:
    scope = setting.scope
    if isinstance(head.term, Call):
        return head.key not in map(key_of, calls_in(body))
    unfolded = setting.unfolded(body, Manner(hidden=frozenset((head.key,)))) or body
    random = keys_in(*moments_in(unfolded))
    laws = (standard.parameters_of(scope.models[key]) for key in random if key in scope.models)
    indexed_moment = (
        bool(random) and any("[]" in key for key in random) and "i" in free_names(unfolded) and not head.parameters
    )
    return head.key not in keys_in(unfolded) and not any(head.key in names for names in laws) and not indexed_moment


def _is_independent_variable(setting: Setting, key: str) -> bool:
    """A model's variable or parameter, a size, or a function's argument takes values; it is not defined."""
    scope = setting.scope
    in_models = key in scope.models or any(key in standard.parameters_of(model) for model in scope.models.values())
    arguments = (
        as_name(name)
        for known in scope.definitions.values()
        if isinstance(known.head, Call)
        for name in known.parameters
    )
    is_argument = is_plain(key) and (
        key.upper() in scope.models or any(name and name.name == key for name in arguments)
    )
    return (in_models and is_plain(key.replace("[]", ""))) or is_argument or key in setting.usage.indices | {"n", "N"}


def _first_mention(setting: Setting, statement: Statement, head: Head) -> Answer | None:
    scope, body = setting.scope, statement.right.term
    if body is None:
        if not _is_independent_variable(setting, head.key):
            define(setting, statement, head, None)
        return Answer(or_assumed(ask(setting, statement), DEFINITION))
    root = under_square(head.term)
    has_two_roots = root is not None and letter_of(root.name) not in _SPREADS and is_plain(root.name)
    if has_two_roots or not _is_definable(setting, head, body):
        return None
    if statement.cue is Cue.GIVEN:
        define(setting, statement, head, body)
        return Answer(assumed(DEFINITION))
    if (
        _SAMPLE_MEAN.fullmatch(head.key)
        and keys_in(body)
        and "[]" not in "".join(keys_in(setting.unfolded(body) or body))
    ):
        return None  # a sample mean is set equal to something, as in the method of moments
    if question := likelihoods.read(setting, statement):
        define(setting, statement, head, body, statement.number)
        return Answer(question)
    if (
        isinstance(head.term, Call)
        and _is_number(body)
        and standard.of_call(head.term, scope, setting.usage, lenient=True) is None
    ):
        return (
            Answer(or_assumed(ask(setting, statement), DEFINITION))
            if special_function(head.term) == head.term
            else None
        )
    if isinstance(head.term, Call):
        return _function(setting, statement, head, head.term)
    if elementwise := _elementwise(setting, head, body):
        define(setting, statement, *elementwise)
    elif _is_independent_variable(setting, head.key) or (_is_number(body) and _is_usually_free(head.key)):
        return _case(setting, statement, head, body)
    else:
        define(setting, statement, head, body)
    return Answer(assumed(DEFINITION))


def _is_number(term: Term) -> bool:
    return not (keys_in(term) or has(term, Call, *Binder))


def _is_usually_free(key: str) -> bool:
    return is_plain(key.replace("[]", "")) or key.startswith((r"\bar", r"\hat"))


def _elementwise(setting: Setting, head: Head, body: Term) -> tuple[Head, Term] | None:
    """`y = a + b x` between sequences holds entry by entry."""
    sequences = setting.usage.sequences
    if not (isinstance(head.term, Var) and head.key in sequences and free_names(body) & sequences) or has_nonscalar(
        body
    ):
        return None
    index = Var("i")
    entries = [(Var(name), Var(name, (index,))) for name in sorted(free_names(body) & sequences)]
    return Head(f"{head.key}[]", Var(head.key, (index,)), (index,)), put(body, entries)


def _case(setting: Setting, statement: Statement, head: Head, body: Term) -> Answer:
    """A value holds for the next display or two. What the sample size is made of holds to the end of the section."""
    scope = setting.scope
    is_checkable = any(moments_in(body)) or head.key in scope.models or setting.unfolded(head.term) != head.term
    question = ask(setting, statement) if is_checkable else assumed("")
    until = math.inf if keys_in(body) and head.key in ("n", "N") else scope.paragraph + 1
    scope.cases[head.key] = Case(Definition(head.term, head.parameters, body, scope.section), until)
    scope.changed[head.key] = statement.number
    return Answer(or_assumed(question, "a value that the text sets"))


def _function(setting: Setting, statement: Statement, head: Head, call: Call) -> Answer:
    """A function that standard notation knows is being stated, not defined, unless the text is saying what it means."""
    scope, body = setting.scope, statement.right.term
    assert body is not None
    meaning = standard.of_call(call, scope, setting.usage, lenient=True)
    is_special = special_function(call) != call
    generic = any(estimated_by(name) and name not in scope.definitions for name in free_names(call) & free_names(body))
    if (meaning is None and not is_special) or generic:
        define(setting, statement, head, body)
        return Answer(assumed(DEFINITION))
    if meaning and likelihoods.is_another_density(setting, meaning.term, body):
        define(setting, statement, head, body)
        return Answer(assumed("the density of another distribution"))
    question = ask(setting, statement, free=keys_in(call))
    is_open = question.doubt is not None and question.doubt.open
    if is_special and (call.name in (r"\Gamma", r"\Phi") or is_open or len(call.args) > 1 or not _is_elementary(body)):
        return Answer(question if call.name == r"\Gamma" and not is_open else or_assumed(question, DEFINITION))
    explains = any(keys_in(call) & keys_in(moment) for moment in moments_in(body)) and "[]" not in "".join(
        keys_in(body)
    )
    if meaning and meaning.certain and not is_open and question.role is Role.CLAIM:
        return Answer(question)
    unfolded = setting.unfolded(body)
    if unfolded is not None and not calls_in(unfolded) and not (meaning and meaning.certain and not explains):
        define(setting, statement, head, body)
    if meaning and meaning.certain and not explains and not statement.is_supposed:
        return Answer(question)
    return Answer(or_assumed(question, DEFINITION))


def _is_elementary(body: Term) -> bool:
    return not has(body, *Binder)


def is_open(setting: Setting, term: Term) -> bool:
    unfolded = setting.unfolded(term)
    return unfolded is None or bool(calls_in(unfolded))


def comparable(setting: Setting, left: Term) -> list[Said]:
    """What the left side was said to be, latest first, as far as that can be checked."""
    return [said for said in reversed(setting.scope.said.get(left, ())) if not is_open(setting, said.term)]


def against(setting: Setting, statement: Statement, earlier: list[Said], free: set[str]) -> Answer:
    """The right side against the last value. An older one from the same proof will do as well."""
    questions = []
    for said in (earlier[0], *(said for said in earlier[1:] if not said.in_theorem and not said.proportional)):
        left = Expression(statement.left.excerpt, None, said.term)
        resumed = replace(statement, left=left, head=statement.left, local=(*said.local, *statement.local))
        question = ask(setting, resumed, free=free)
        questions.append(likelihoods.proportional(setting, resumed, question) if said.proportional else question)
    attempts = tuple(attempt for question in questions for attempt in question.attempts)
    if (questions[0].doubt is None or questions[0].doubt.letters) and _may_be_another_case(
        setting, statement, earlier[0]
    ):
        questions[0] = replace(questions[0], doubt=Doubt("the earlier value may belong to another case"))
    return Answer(replace(questions[0], attempts=attempts) if questions[0].attempts else questions[0], earlier[0])


def _may_be_another_case(setting: Setting, statement: Statement, said: Said) -> bool:
    left, right = statement.left.term, statement.right.term
    assert left is not None and right is not None
    keys = keys_in(left, right, said.term)
    moved_on = any(
        setting.scope.changed.get(key, -1) > said.step
        for key in keys
        if key in keys_in(left) or (key in keys_in(right)) != (key in keys_in(said.term))
    )
    return moved_on or has(said.term, Op.IF) != has(right, Op.IF) or (_is_number(right) and _is_number(said.term))


def _comes_back(setting: Setting, statement: Statement, head: Head) -> Answer | None:
    scope, body = setting.scope, statement.right.term
    old = scope.definitions[head.key]
    if old.section != GIVEN and old.section < scope.remodelled and statement.cue is not Cue.GIVEN:
        del scope.definitions[head.key]  # it belongs to the model before
        return _first_mention(setting, statement, head)
    if statement.cue is Cue.GIVEN and not statement.replaces:
        return None  # two givens about one name: the second is a condition
    if body is None or statement.cue is Cue.GIVEN:
        if body is not None:
            define(setting, statement, head, body)
        return Answer(or_assumed(ask(setting, statement), DEFINITION) if old.body is None else ask(setting, statement))
    if isinstance(head.term, Call) and head.parameters != old.parameters and not is_open(setting, head.term):
        if {estimated_by(key) or key for key in keys_in(head.term)} <= keys_in(old.head) and not scope.is_stale(
            old.section
        ):
            return None  # a value of the function
        question = or_assumed(ask(setting, statement), "a new definition")
        if _is_definable(setting, head, body):
            del scope.definitions[head.key]
            if scope.is_stale(old.section) and (answer := _first_mention(setting, statement, head)):
                return answer
            scope.definitions.setdefault(
                head.key, replace(old, head=head.term, parameters=head.parameters, body=body, latest=None, domain=())
            )
        return Answer(question)
    free = keys_in(head.term) - {head.key}
    earlier = [said for said in comparable(setting, head.term) if said.local == statement.local or not said.local]
    answer = against(setting, statement, earlier, free) if earlier else Answer(ask(setting, statement, free=free))
    question = likelihoods.up_to_constant(setting, statement, answer.question)
    if not earlier and (old.body is None or is_open(setting, head.term)):
        recent = scope.said.get(head.term, ())[-1:]
        if recent:
            question = against(setting, statement, list(recent), free).question
        if is_open(setting, body) or not _is_definable(setting, head, body):
            return Answer(question)
        question = likelihoods.read(setting, statement) or or_assumed(question, DEFINITION)
        define(setting, statement, head, body)
        return Answer(question)
    if not _is_definable(setting, head, body):
        return replace(answer, question=question)
    if plugged := _with_estimates(setting, statement, old):
        question = replace(plugged, attempts=(*plugged.attempts, *question.attempts))
    elif _is_redefined(setting, statement, old, body):
        question = or_assumed(question, "a new definition")
    else:
        return replace(answer, question=question)
    if not (_is_number(body) and _is_usually_free(head.key)):
        define(setting, statement, head, body, statement.number)
    else:
        _case(setting, statement, head, body)
    return Answer(question)


def _is_redefined(setting: Setting, statement: Statement, old: Definition, body: Term) -> bool:
    scope = setting.scope
    said = scope.said.get(old.head, ())
    piecewise = any(each.local != statement.local for each in said[-1:])
    supposed = old.section != GIVEN and (statement.is_supposed or statement.link is Link.WHERE)
    before, after = (keys_in(setting.unfolded(term) or term) for term in (old.head, body))
    parameters = {name for model in scope.models.values() for name in standard.parameters_of(model)}
    plugged_in = bool((before - after) & parameters) and any(name.startswith(r"\bar") for name in free_names(body))
    transformed = any(
        _TRANSFORMED.search(key) and letter_of(key) in map(letter_of, before)
        for key in keys_in(body) - keys_in(old.body or body)
    )
    return (
        scope.is_stale(old.section)
        or piecewise
        or supposed
        or plugged_in
        or transformed
        or statement.relation in (":=", r"\equiv")
    )


def _with_estimates(setting: Setting, statement: Statement, old: Definition) -> Question | None:
    """The old definition with an estimate in place of a parameter, where the new one has that and the old has not."""
    body, own = statement.right.term, as_name(old.head)
    if body is None or old.body is None or own is None:
        return None
    before, after = free_names(old.body), free_names(body)
    estimates = [
        (Var(parameter), Var(name))
        for name in sorted(after - before)
        if (parameter := estimated_by(name)) and parameter in before - after
    ]
    if not estimates:
        return None
    left = Expression(statement.left.excerpt, None, put(old.body, estimates))
    question = ask(setting, replace(statement, left=left, head=statement.left), free=after)
    rule = "putting the estimate in place of its parameter"
    uses = () if old.step is None else (old.step,)
    return replace(
        question, attempts=tuple(replace(each, rule=rule, uses=each.uses + uses) for each in question.attempts)
    )


def _unknown_left(setting: Setting, statement: Statement) -> Answer | None:
    r"""A left side such as `\log p(y)` that rests on something undefined is held against what it was said to be."""
    scope, left, body = setting.scope, statement.left.term, statement.right.term
    if left is None or body is None or not is_open(setting, left):
        return None
    if earlier := comparable(setting, left) or list(scope.said.get(left, ())[-1:]):
        answer = against(setting, statement, earlier, keys_in(left))
        if any(scope.is_stale(said.section) or said.local != statement.local for said in earlier[:1]):
            return Answer(or_assumed(answer.question, "a new definition"))
        if not is_open(setting, earlier[0].term) or is_open(setting, body):
            return answer
    inner = left.args[0] if isinstance(left, Apply) and left.op is Op.LOG else None
    head = head_of(setting, inner)
    if head and isinstance(inner, Call) and not is_open(setting, body) and _is_definable(setting, head, body):
        define(setting, statement, head, build.apply(Op.EXP, body))
        return Answer(assumed(DEFINITION))
    return (
        Answer(assumed(DEFINITION))
        if isinstance(left, Call) and not left.name.startswith("@") and keys_in(body)
        else None
    )


def remember(setting: Setting, statement: Statement) -> None:
    """Keeps the right side as the latest value of its chain's left side."""
    scope, left, right = setting.scope, (statement.head or statement.left).term, statement.right
    if left is None or right.term is None:
        return
    history = scope.said.get(left, ())
    proportional = statement.relation == r"\propto" or (
        not statement.is_first and bool(history) and history[-1].proportional
    )
    if not statement.is_first and not history:
        return
    head = head_of(setting, left)
    known = scope.definitions.get(head.key) if head else None
    if head and known and known.head == left and right.term != known.body and not (proportional or statement.local):
        if not is_open(setting, right.term) and _is_definable(setting, head, right.term):
            scope.definitions[head.key] = replace(known, latest=(right.term, statement.number))
    said = Said(
        right.term, right.excerpt, scope.section, statement.number, scope.in_theorem, proportional, statement.local
    )
    if not statement.is_first and not is_open(setting, right.term):
        history = history[:-1]
    scope.said[left] = (*history, said)[-REMEMBERED:]
