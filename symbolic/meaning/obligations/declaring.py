"""How a definition or a value is declared."""

from symbolic.latex import print_term
from symbolic.meaning.binding.declarations import (
    Definition,
    Estimate,
    Function,
    History,
    Modelled,
    Said,
    Tabulated,
    Tie,
    Unknown,
    Value,
)
from symbolic.meaning.binding.scope import Lasts
from symbolic.meaning.names import SIZES, Name, as_name, estimated_by, is_plain, name_of
from symbolic.meaning.obligations import densities
from symbolic.meaning.posing import cases
from symbolic.meaning.posing.heads import Head
from symbolic.meaning.posing.questions import ask
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import calls_in, has_data, is_number, moments_in, names_in
from symbolic.meaning.steps import Question, assumed, or_assumed
from symbolic.records import record, replace
from symbolic.terms import Call, Term, Var, free_names

DEFINITION = "a definition"
CONDITION = "a condition"


@record
class Answer:
    question: Question
    against: Said | None = None  # the earlier value of the left side that the right side is compared with


def is_definable(setting: Setting, head: Head, body: Term) -> bool:
    """Not where the body depends on the name, be it through a model, nor where it depends on an index that is lost."""
    if isinstance(head.term, Call):
        return head.name not in map(name_of, calls_in(body))
    unfolded = setting.unfolded(body, Manner(hidden=frozenset([head.name]))) or body
    random = names_in(*moments_in(unfolded))
    through_model = any(head.name in model.parameters for model in map(setting.scope.model, random) if model)
    loses_index = bool(random) and "i" in free_names(unfolded) and not head.parameters
    return not (head.name in names_in(unfolded) or through_model or loses_index)


def is_independent_variable(setting: Setting, name: Name) -> bool:
    """A model's variable or parameter, a size, or a function's argument takes values; it is not defined."""
    scope = setting.scope
    if name in SIZES or (name.text in setting.usage.indices and not name.arity):
        return True
    if not is_plain(name.text):
        return False
    if scope.model(name) or (not name.is_capital and scope.model(name.twin)) or name in scope.parameters:
        return True
    return any(name in names_in(*each.parameters) for each in scope.functions() if not scope.is_inherited(each))


def is_moment_equation(setting: Setting, name: Term, value: Term) -> bool:
    """A statistic is set equal to something with no data in it, as in the method of moments. That defines nothing."""
    statistic, unfolded = setting.unfolded(name, observed=True), setting.unfolded(value, observed=True)
    if as_name(name) is None or statistic is None or unfolded is None or not names_in(value):
        return False
    is_sample = any(each.text[0] in "xyzXYZ" or each.text in setting.usage.sequences for each in names_in(statistic))
    is_data_free = not has_data(unfolded) and not setting.is_open(value)
    return statistic != name and is_sample and has_data(statistic) and is_data_free


def is_value_for(head: Head, body: Term) -> bool:
    """A number for a name that is usually free is a special case, and so is `X = x`. `a_0^{(1)}` is what it is."""
    if isinstance(body, Var) and is_plain(head.name.text) and is_plain(body.name) and not head.parameters:
        return True
    if isinstance(body, Var) and name_of(body).twin.letter == head.name.letter != name_of(body).letter:
        return True
    return is_number(body) and (is_plain(head.name.text) or head.name.is_mean or head.name.text.startswith(r"\hat"))


def leave_unknown(setting: Setting, *names: Name) -> None:
    """They stand in a relation that cannot be used, and so are not free from here on."""
    if names:
        setting.scope.declare(Tie(frozenset(names)), Lasts.TOPIC)


def note_formula_for_entry(setting: Setting, statement: Statement) -> None:
    """After `u_{2m} = 4^{-m}` the sequence is not arbitrary, though that defines no entry that could be put in."""
    sides = statement.left.term, statement.right.term
    for entry, other in (sides, sides[::-1]) if statement.relation == "=" else ():
        if isinstance(entry, Var) and other and not has_data(other):
            stem, _, below = print_term(entry).partition("_")
            if any(len(name) == 1 and name in below for name in free_names(other)):
                setting.scope.declare(Tabulated(Name(stem, 1)))


def define(setting: Setting, statement: Statement, head: Head, body: Term | None) -> None:
    scope = setting.scope
    domain = tuple(term for fact in statement.local for term in fact.conditions) if isinstance(head.term, Call) else ()
    is_conditional = statement.lead.mentions(Word.IF) and statement.lead.is_conditional
    guesses = (*statement.right.guesses, *["it can be read in two ways"] * statement.right.is_ambiguous)
    singled = tuple(each for each in cases.of(scope, statement, head.term) if each not in domain)
    definition = Definition(head.name, head.term, head.parameters, body, domain=domain, cases=singled, guesses=guesses)
    earlier = scope.last(Function, head.name)
    definition = replace(
        definition, is_reused=bool(earlier and earlier.extent.place.paragraph is not scope.place.paragraph)
    )
    scope.declare(definition, Lasts.REACH if is_conditional else Lasts.ON)
    scope.withdraw(Value, head.name)
    scope.withdraw(Unknown, head.name)
    scope.withdraw(History, head.term)
    scope.withdraw(Tie, frozenset([head.name]))
    if body is None:
        return
    if (defined := scope.definition(head.name)) and setting.unfolder().is_data_equation(defined):
        # A regression starts afresh: its letters are not the samples of an earlier section.
        for model in map(scope.model, {head.name, *names_in(body)}):
            if model and scope.is_stale(model):
                scope.withdraw(Modelled, model.slot)
    if (name := as_name(head.term)) and (parameter := estimated_by(name.name)):
        scope.declare(Estimate(Name(parameter), name))
    densities.note(setting, statement, head.term, body)


def set_value(setting: Setting, statement: Statement, head: Head, body: Term) -> Answer:
    """What the sample size is made of holds for the section."""
    scope = setting.scope
    is_checkable = any(moments_in(body)) or scope.model(head.name) or setting.unfolded(head.term) != head.term
    question = ask(setting, statement) if is_checkable else assumed("")
    lasts = Lasts.TOPIC if names_in(body) and head.name in SIZES else _span_of_a_value(statement)
    singled = cases.of(scope, statement, head.term)
    scope.declare(Value(head.name, head.term, head.parameters, body, cases=singled), lasts)
    if isinstance(body, Var) and (hatted := rf"\hat{{{head.name}}}") in setting.usage.letters:
        # A parameter's estimate is renamed with it.
        estimate = replace(body, name=rf"\hat{{{body.name}}}")
        if estimate.name in setting.usage.letters and not scope.definition(Name(hatted)):
            scope.declare(Value(Name(hatted), Var(hatted), (), estimate), lasts)
    return Answer(or_assumed(question, "a value that the text sets"))


def _span_of_a_value(statement: Statement) -> Lasts:
    """A sentence or a display. The centre of an expansion sets nothing, and the place of an extremum not for long."""
    lead = statement.lead
    if statement.display:
        return Lasts.REACH
    if lead.is_a_centre:
        return Lasts.NEVER
    is_located = lead.mentions(Word.EXTREMUM, Word.ZERO) and not lead.is_announced
    has_had_its_say = lead.mentions(Word.CONCLUDE) and statement.is_supposed
    return Lasts.SENTENCE if is_located or has_had_its_say else Lasts.REACH
