"""Chooses a relation's role. The order of the cases here is the order of precedence."""

import re
from dataclasses import replace

from symbolic.latex import Link
from symbolic.meaning.posing.questions import RELATIONS, ask, or_assumed, unasked
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.rewriting import keys_in
from symbolic.meaning.roles import comebacks, definitions, distributions, domains, equations, likelihoods, solutions
from symbolic.meaning.roles.heads import DEFINITION, Answer, head_of
from symbolic.meaning.statements import Cue, Statement
from symbolic.meaning.steps import Question, Role, assumed
from symbolic.terms import Call, Relation, Term, free_names, subterms

_PROBABILITY = re.compile(r"\{?(?:\\math\w+\{|\\)?Pr?\b")
_NOT_CHECKED = {
    r"\approx": "an approximation is not checked",
    r"\ll": "an order of magnitude is not checked",
    r"\gg": "an order of magnitude is not checked",
    r"\subset": "it is about sets",
    r"\supset": "it is about sets",
}


def answer(setting: Setting, statement: Statement) -> Answer:
    relation, left, right = statement.relation, statement.left, statement.right
    if unread := next((side.problem for side in (left, right) if side.node is None), None):
        _leave_unknown(setting, statement)
        return Answer(unasked(unread))
    if not setting.lenient and statement.cue is not Cue.GIVEN:
        return Answer(_claim(setting, statement))
    if statement.link is Link.LABELLED:
        return Answer(domains.read_hypothesis(setting, statement))
    if relation == r"\sim":
        return Answer(distributions.read_model(setting, statement))
    if relation == r"\perp":
        return Answer(distributions.read_independence(setting, statement))
    if relation in (r"\in", r"\notin") or domains.is_range(statement):
        return Answer(domains.read(setting, statement))
    if relation in _NOT_CHECKED:
        _leave_unknown(setting, statement)
        return Answer(Question(Role.UNCHECKABLE, _NOT_CHECKED[relation]))
    if relation != r"\propto" and RELATIONS[relation] is not Relation.EQUAL:
        return Answer(_inequality(setting, statement))
    if statement.cue is Cue.GIVEN:
        return _given_equality(setting, statement)
    if _is_rule_for_events(setting, statement):
        return Answer(Question(Role.UNCHECKABLE, "it is about events"))
    found = _proportion(setting, statement) if relation == r"\propto" else _equality(setting, statement)
    comebacks.remember(setting, statement, found.question)
    return found


def _claim(setting: Setting, statement: Statement) -> Question:
    """Where the givens are complete, every relation is a claim."""
    if statement.relation in RELATIONS:
        return ask(setting, statement)
    if statement.relation == r"\sim":
        return distributions.read_claimed(setting, statement)
    if statement.relation == r"\propto":
        return likelihoods.proportional(setting, statement, ask(setting, statement))
    return Question(Role.UNCHECKABLE, _NOT_CHECKED.get(statement.relation, f"`{statement.relation}` is not checked"))


def _is_rule_for_events(setting: Setting, statement: Statement) -> bool:
    r"""`P(A \cup B) = P(A) + P(B)` is a claim that we cannot check, and must not pass for a definition."""
    left, right = statement.left.term, statement.right.term

    def is_of_event(term: Term) -> bool:
        is_probability = isinstance(term, Call) and _PROBABILITY.match(term.name) is not None
        return is_probability and all(name[0].isupper() for name in free_names(term)) and setting.is_open(term)

    if left is None or right is None or statement.is_supposed or not statement.is_first:
        return False
    return is_of_event(left) and left not in setting.scope.said and any(map(is_of_event, subterms(right)))


def _leave_unknown(setting: Setting, statement: Statement) -> None:
    """A name that is given a value which cannot be used is not a free variable from then on."""
    head = head_of(setting, statement.left.term)
    if head and statement.is_first and head.key not in setting.scope.definitions:
        setting.scope.entangle({head.key})


def _inequality(setting: Setting, statement: Statement) -> Question:
    subject = domains.placed_variable(setting, statement)
    if subject or statement.cue is Cue.GIVEN:
        return domains.read(setting, statement, subject)
    question = ask(setting, statement)
    if statement.is_supposed or statement.link in (Link.WHERE, Link.CONDITION):
        if question.attempts and statement.relation != r"\neq":
            domains.read(setting, statement, statement.left.excerpt.text)
        return or_assumed(question, equations.CONDITION)
    about_a_law = question.claim is not None and any(model.law for model in question.claim.context.models)
    stands_apart = statement.previous_relation != "=" and statement.is_last and not about_a_law
    return replace(
        question, may_be_condition=stands_apart or statement.link is Link.ARROW or statement.relation == r"\neq"
    )


def _proportion(setting: Setting, statement: Statement) -> Answer:
    left = statement.left.term
    if not statement.is_first or left is None or not (setting.is_open(left) or setting.unfolded(left) == left):
        return Answer(likelihoods.proportional(setting, statement, ask(setting, statement)))
    if earlier := comebacks.comparable(setting, left):
        return comebacks.against(setting, statement, [replace(earlier[0], proportional=True)], keys_in(left))
    _leave_unknown(setting, statement)
    return Answer(assumed("a definition, up to a factor"))


def _given_equality(setting: Setting, statement: Statement) -> Answer:
    if question := domains.read_moment(setting, statement):
        return Answer(question)
    return _named(setting, statement) or Answer(domains.read(setting, statement))


def _equality(setting: Setting, statement: Statement) -> Answer:
    if not statement.is_first and all(
        distributions.is_law(setting, side) for side in (statement.left, statement.right)
    ):
        return Answer(distributions.same_law(setting, statement))
    for read in (equations.read_score, solutions.read, domains.read_moment):
        if question := read(setting, statement):
            return Answer(question)
    if found := _named(setting, statement):
        return found
    if statement.is_first:
        question = equations.read_other(setting, statement)
    else:
        question = ask(setting, statement)
        equations.carry_on(setting, statement)
    return Answer(likelihoods.up_to_constant(setting, statement, question))


def _named(setting: Setting, statement: Statement) -> Answer | None:
    """None where neither side is something that this relation defines or brings back."""
    scope, head = setting.scope, head_of(setting, statement.left.term)
    known = scope.definitions.get(head.key) if head else None
    if head and known and known.early:
        scope.definitions[head.key] = replace(known, early=False)
        return Answer(assumed(DEFINITION))
    if head and known and statement.is_first:
        return comebacks.read(setting, statement, head)
    if head and not known and definitions.is_left_named(setting, statement, head):
        return definitions.read(setting, statement, head)
    unknown = comebacks.read_unknown(setting, statement) if statement.is_first else None
    return unknown or definitions.read_right_name(setting, statement)
