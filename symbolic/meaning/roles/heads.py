"""What can stand on the left of a definition, and how a definition or a value is put into the scope."""

import math
from dataclasses import dataclass

from symbolic.latex import print_term
from symbolic.meaning.names import as_name, estimated_by, is_plain, key_of, letter_of
from symbolic.meaning.notation import ERRORS
from symbolic.meaning.posing.questions import ask, or_assumed
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.standard import parameters_in, parameters_of
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.rewriting import calls_in, has, has_data, keys_in, moments_in
from symbolic.meaning.roles import densities
from symbolic.meaning.scope import Case, Definition, Said, Scope
from symbolic.meaning.statements import Statement
from symbolic.meaning.steps import Question, assumed
from symbolic.terms import Binder, Call, Form, Term, Var, free_names

DEFINITION = "a definition"


@dataclass(frozen=True, slots=True)
class Head:
    """A variable, its square, an entry of a sequence, or a function of plain arguments."""

    key: str
    term: Term
    parameters: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Answer:
    question: Question
    against: Said | None = None  # the earlier value of the left side that the right side is compared with


def head_of(setting: Setting, term: Term | None) -> Head | None:
    if term is not None and (name := as_name(term)):
        letters = setting.usage.indices | {setting.usage.formulas.get(name.name, "i")}
        general = all(isinstance(index, Var) and index.name in letters for index in name.indices)
        if general and len(set(name.indices)) == len(name.indices):
            return Head(key_of(name), term, name.indices)
        return Head(print_term(name), term, ())
    if isinstance(term, Call) and term.form in (Form.FUNCTION, Form.OF_ENTRY):
        names = [as_name(arg) for arg in term.args]
        if all(names) and len(set(names)) == len(names):
            return Head(key_of(term), term, term.args)
    return None


def is_number(term: Term) -> bool:
    return not (keys_in(term) or has(term, Call, *Binder))


def is_definable(setting: Setting, head: Head, body: Term) -> bool:
    """Not where the body depends on the name, be it through a model, nor where it depends on an index that is lost."""
    if isinstance(head.term, Call):
        return head.key not in map(key_of, calls_in(body))
    unfolded = setting.unfolded(body, Manner(hidden=frozenset((head.key,)))) or body
    random, models = keys_in(*moments_in(unfolded)), setting.scope.models
    through_model = any(head.key in parameters_of(models[key]) for key in random & models.keys())
    loses_index = bool(random) and "i" in free_names(unfolded) and not head.parameters
    return not (head.key in keys_in(unfolded) or through_model or loses_index)


def is_independent_variable(setting: Setting, key: str) -> bool:
    """A model's variable or parameter, a size, or a function's argument takes values; it is not defined."""
    scope = setting.scope
    if key in setting.usage.indices | {"n", "N"}:
        return True
    functions = (known for known in scope.definitions.values() if isinstance(known.head, Call))
    in_models = key in scope.models or key.upper() in scope.models or key in parameters_in(scope)
    return is_plain(key.replace("[]", "")) and (
        in_models or any(key in keys_in(*each.parameters) for each in functions)
    )


def is_moment_equation(setting: Setting, name: Term, value: Term) -> bool:
    """A statistic is set equal to something with no data in it, as in the method of moments. That defines nothing."""
    statistic, unfolded = setting.unfolded(name, observed=True), setting.unfolded(value, observed=True)
    if as_name(name) is None or statistic is None or unfolded is None or not keys_in(value):
        return False
    is_sample = any(
        key[0] in "xyzXYZ" or key.removesuffix("[]") in setting.usage.sequences for key in keys_in(statistic)
    )
    return (
        statistic != name
        and is_sample
        and has_data(statistic)
        and not has_data(unfolded)
        and not setting.is_open(value)
    )


def is_value_for(head: Head, body: Term) -> bool:
    """A number for a name that is usually free is a special case. For a name such as `a_0^{(1)}` it is what it is."""
    return is_number(body) and (is_plain(head.key.replace("[]", "")) or head.key.startswith((r"\bar", r"\hat")))


def define(setting: Setting, statement: Statement, head: Head, body: Term | None, step: int | None = None) -> None:
    """`step` is given where the definition is also a claim, so that what uses it falls with it."""
    scope = setting.scope
    domain = tuple(term for fact in statement.local for term in fact.conditions) if isinstance(head.term, Call) else ()
    scope.definitions[head.key] = Definition(
        head.term, head.parameters, body, statement.section(scope), step, domain=domain
    )
    scope.cases.pop(head.key, None)
    scope.said.pop(head.term, None)
    scope.entangled = [keys for keys in scope.entangled if keys != {head.key}]
    if body is None:
        return
    if head.parameters and any(letter_of(key) in ERRORS and "[]" in key for key in keys_in(body)):
        _forget_stale_models(scope, {head.key, *keys_in(body)})
    if (name := as_name(head.term)) and (parameter := estimated_by(name.name)):
        scope.estimates[parameter] = name
    if isinstance(body, Call) and body.form is Form.NAMED_DENSITY:
        densities.note_prior(setting, body)
    densities.note(setting, statement, head.term, body)


def _forget_stale_models(scope: Scope, keys: set[str]) -> None:
    """A regression starts afresh: its letters are not the samples of an earlier section."""
    for key in keys & scope.models.keys():
        if scope.is_stale(scope.models[key].section):
            del scope.models[key]


def set_value(setting: Setting, statement: Statement, head: Head, body: Term) -> Answer:
    """A value holds for a sentence or a display. What the sample size is made of holds for the section."""
    scope = setting.scope
    is_checkable = any(moments_in(body)) or head.key in scope.models or setting.unfolded(head.term) != head.term
    question = ask(setting, statement) if is_checkable else assumed("")
    until = math.inf if keys_in(body) and head.key in ("n", "N") else scope.reach
    scope.cases[head.key] = Case(Definition(head.term, head.parameters, body, scope.section), until)
    scope.changed[head.key] = statement.number
    return Answer(or_assumed(question, "a value that the text sets"))
