"""A name alone on one side, for the first time."""

from dataclasses import replace

from symbolic.meaning.elaboration.translator import has_nonscalar
from symbolic.meaning.names import estimated_by, is_plain, letter_of, under_square
from symbolic.meaning.posing import standard
from symbolic.meaning.posing.questions import ask, or_assumed
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.special import special_function
from symbolic.meaning.rewriting import has, keys_in, moments_in, put
from symbolic.meaning.roles import densities, likelihoods, summaries
from symbolic.meaning.roles.heads import (
    DEFINITION,
    Answer,
    Head,
    define,
    head_of,
    is_definable,
    is_independent_variable,
    is_moment_equation,
    is_number,
    is_value_for,
    set_value,
)
from symbolic.meaning.statements import Cue, Statement
from symbolic.meaning.steps import Role, assumed
from symbolic.terms import MOMENTS, Apply, Binder, Call, Term, Var, free_names

# Letters whose square is used as a name, and which are never negative.
_SPREADS = frozenset((r"\sigma", r"\tau", r"\chi", r"\eta", r"\omega", "s", "S", "R"))


def is_left_named(setting: Setting, statement: Statement, head: Head) -> bool:
    """Whether an undefined left side is what the relation defines. Further down a chain, a plain letter is a value."""
    if not (statement.is_first or isinstance(head.term, Call) or not is_plain(head.key)):
        return False
    return not (head.key in setting.scope.seen and _new_name_on_right(setting, statement))


def read_right_name(setting: Setting, statement: Statement) -> Answer | None:
    head = _new_name_on_right(setting, statement) if statement.is_last else None
    return read(setting, replace(statement, left=statement.right, right=statement.left), head) if head else None


def _new_name_on_right(setting: Setting, statement: Statement) -> Head | None:
    """A name on the right that is being introduced, rather than being the result."""
    scope, left, head = setting.scope, statement.left.term, head_of(setting, statement.right.term)
    if head is None or head.key in scope.definitions or left is None or not is_definable(setting, head, left):
        return None
    if statement.relation in ("=:", ":=", r"\equiv"):
        return head
    if isinstance(head.term, Call) or head.key.startswith(r"\bar") or not keys_in(left):
        return None
    if isinstance(left, Apply) and left.op in MOMENTS:
        # In E[X] = μ the moment gets a name. The moment of a statistic is a result.
        bare = all(isinstance(arg, Var) and setting.unfolded(arg) == arg for arg in left.args)
        return (
            head
            if bare and (statement.cue is Cue.GIVEN or (statement.is_first and head.key not in scope.seen))
            else None
        )
    return None if is_plain(head.key) else head


def read(setting: Setting, statement: Statement, head: Head) -> Answer | None:
    """None where it turns out to be an equation."""
    body = statement.right.term
    if body is None:
        if is_independent_variable(setting, head.key):
            setting.scope.entangle({head.key})
        else:
            define(setting, statement, head, None)
        return Answer(or_assumed(ask(setting, statement), DEFINITION))
    if _has_two_roots(head) or not is_definable(setting, head, body):
        return None
    if statement.cue is not Cue.GIVEN:
        if is_moment_equation(setting, head.term, body):
            return None
        if question := likelihoods.read(setting, statement):
            define(setting, statement, head, body, statement.number)
            return Answer(question)
        if isinstance(head.term, Call):
            return _function(setting, statement, head, head.term, body)
        if entrywise := _entrywise(setting, head, body):
            head, body = entrywise
        elif is_independent_variable(setting, head.key) or is_value_for(head, body):
            return set_value(setting, statement, head, body)
    define(setting, statement, head, body)
    return Answer(assumed(DEFINITION))


def _has_two_roots(head: Head) -> bool:
    root = under_square(head.term)
    return root is not None and letter_of(root.name) not in _SPREADS and is_plain(root.name)


def _entrywise(setting: Setting, head: Head, body: Term) -> tuple[Head, Term] | None:
    """`y = a + b x` between sequences holds entry by entry."""
    sequences, index = setting.usage.sequences, Var("i")
    entries = [(Var(name), Var(name, (index,))) for name in sorted(free_names(body) & sequences)]
    if not (isinstance(head.term, Var) and head.key in sequences and entries) or has_nonscalar(body):
        return None
    return Head(f"{head.key}[]", Var(head.key, (index,)), (index,)), put(body, entries)


def _function(setting: Setting, statement: Statement, head: Head, call: Call, body: Term) -> Answer | None:
    """A function that standard notation knows is being stated. Any other is being defined."""
    scope = setting.scope
    meaning = standard.of_call(call, scope, setting.usage, lenient=True)
    is_special = special_function(call) != call
    if meaning is None and not is_special and (stated := summaries.read(setting, statement, call, body)):
        return Answer(stated)
    if meaning is None and is_number(body):
        return None if is_special else Answer(or_assumed(ask(setting, statement), DEFINITION))
    # Bias(θ̂) = E[θ̂] − θ, of an estimator that is only a placeholder, says what the word means.
    explains = any(estimated_by(name) and name not in scope.definitions for name in free_names(call) & free_names(body))
    if explains or not (meaning or is_special) or (meaning and densities.is_another(setting, meaning.term, body)):
        define(setting, statement, head, body)
        return Answer(assumed(DEFINITION))
    question = ask(setting, statement, free=keys_in(call))
    is_settled = question.role is Role.CLAIM and not (question.doubt and question.doubt.open)
    if is_special:
        if call.name == r"\Gamma" and is_settled:
            return Answer(question)
        if len(call.args) == 1 and is_settled and not has(body, *Binder) and call.name != r"\Phi":
            define(setting, statement, head, body)  # the letter is the author's own
        return Answer(or_assumed(question, DEFINITION))
    in_moments = keys_in(call) & keys_in(*moments_in(body)) and not any("[]" in key for key in keys_in(body))
    is_stated = meaning is not None and meaning.certain and (is_settled or not in_moments)
    if is_stated and (is_settled or not statement.is_supposed):
        return Answer(question)
    if (
        not is_stated
        and is_settled
        and not in_moments
        and call.name.startswith(r"\mathrm")
        and not statement.is_supposed
    ):
        return Answer(question)
    if not is_stated and not setting.is_open(body):
        define(setting, statement, head, body)
    return Answer(or_assumed(question, DEFINITION))
