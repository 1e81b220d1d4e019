"""Decides what each relation is: a definition, a model, a condition, or a claim."""

from collections.abc import Iterator
from dataclasses import replace

from symbolic.documents.model import Formula
from symbolic.latex import Chain, Link
from symbolic.latex.syntax import Comparison, Symbol, is_symbol, listed
from symbolic.meaning import definitions, distributions, equations, likelihoods
from symbolic.meaning.conditions import conditions, subjects
from symbolic.meaning.definitions import Answer
from symbolic.meaning.names import as_name, key_of, variable_of
from symbolic.meaning.passages import Passage
from symbolic.meaning.posing import Setting
from symbolic.meaning.questions import RELATIONS, ask, or_assumed, unasked
from symbolic.meaning.rewriting import MOMENTS, calls_in, for_every_index, has, keys_in, moments_in
from symbolic.meaning.scope import Case, Definition, Fact, any_distribution
from symbolic.meaning.standard import parameters_of
from symbolic.meaning.statements import Cue, Expression, Statement, statements_of
from symbolic.meaning.steps import Question, Role, Uncheckable, Unread, assumed
from symbolic.meaning.translate import Translator
from symbolic.terms import Apply, Binder, Op, Relation, Term, Var, build

DOMAIN = "a domain"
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
        return Answer(_hypothesis(setting, statement))
    if relation == r"\sim":
        return Answer(distributions.read_model(setting, statement))
    if relation == r"\perp":
        return Answer(distributions.read_independence(setting, statement))
    if relation in (r"\in", r"\notin") or _is_range(statement):
        return Answer(_domain(setting, statement))
    if relation in _NOT_CHECKED:
        _leave_unknown(setting, statement)
        return Answer(Question(Role.UNCHECKABLE, _NOT_CHECKED[relation]))
    if relation == r"\propto":
        return _proportion(setting, statement)
    if RELATIONS[relation] is not Relation.EQUAL:
        return Answer(_inequality(setting, statement))
    if not statement.is_first and distributions.is_law(setting, left) and distributions.is_law(setting, right):
        return Answer(distributions.same_law(setting, statement))
    return _equality(setting, statement)


def _claim(setting: Setting, statement: Statement) -> Question:
    if statement.relation in RELATIONS:
        return ask(setting, statement)
    if statement.relation == r"\sim":
        return distributions.read_claimed(setting, statement)
    if statement.relation == r"\propto":
        return likelihoods.proportional(setting, statement, ask(setting, statement))
    return Question(Role.UNCHECKABLE, _NOT_CHECKED.get(statement.relation, f"`{statement.relation}` is not checked"))


def _leave_unknown(setting: Setting, statement: Statement) -> None:
    """A name that is given a value which cannot be used is not a free variable from then on."""
    head = definitions.head_of(setting, statement.left.term)
    if head and statement.is_first and head.key not in setting.scope.definitions:
        setting.scope.entangled.add(head.key)


def _hypothesis(setting: Setting, statement: Statement) -> Question:
    """What a hypothesis says holds only where the text takes it up, so at most it excuses a later step."""
    head, body = definitions.head_of(setting, statement.left.term), statement.right.term
    if (
        statement.relation == "="
        and head
        and body is not None
        and not head.parameters
        and head.key not in keys_in(body)
    ):
        setting.scope.cases[head.key] = Case(Definition(head.term, (), body, setting.scope.section), None)
    elif statement.relation != r"\neq":
        _entangle(setting, statement)
    return assumed("a hypothesis")


def _is_range(statement: Statement) -> bool:
    values = listed(statement.right.node) if statement.right.node else ()
    is_list = len(values) > 2 or (
        len(values) == 2 and isinstance(statement.left.node, Symbol) and statement.left.node.text in "ijk"
    )
    return statement.relation == "=" and is_list and not isinstance(statement.left.term, Apply)


def stated_conditions(setting: Setting, statement: Statement) -> tuple[Term, ...]:
    if statement.left.node is None or statement.right.node is None:
        raise statement.left.problem or statement.right.problem or Unread("")
    relation = "=" if RELATIONS.get(statement.relation) is Relation.EQUAL else statement.relation
    comparison = Comparison((statement.left.node, statement.right.node), (relation,))
    found = conditions(Translator(setting.usage), comparison)
    if _is_range(statement) and is_symbol(statement.left.node, *setting.usage.indices) and setting.lenient:
        return ()  # free indices are in range anyway
    return tuple(_unless_excepted(statement, condition) for condition in found)


def side_conditions(setting: Setting, formula: Formula, passage: Passage) -> tuple[Fact, ...]:
    chains = filter(passage.is_side_condition, passage.chains)
    return tuple(fact for chain in chains for fact in facts_of(setting, formula, chain))


def facts_of(setting: Setting, formula: Formula, chain: Chain) -> Iterator[Fact]:
    for statement in statements_of(formula, chain, setting.usage):
        try:
            if stated := stated_conditions(setting, statement):
                yield Fact(stated, statement.text)
        except (Unread, Uncheckable):
            _entangle(setting, statement)


def _entangle(setting: Setting, statement: Statement) -> None:
    setting.scope.entangled |= keys_in(*filter(None, (statement.left.term, statement.right.term)))


def _unless_excepted(statement: Statement, condition: Term) -> Term:
    r"""A condition on all indices, "for `i \neq j`" if the statement says so."""
    exceptions = (
        term
        for fact in statement.local
        for term in fact.conditions
        if isinstance(term, Apply) and term.op is Op.UNEQUAL
    )
    excused = [build.equal(*term.args) for term in exceptions if keys_in(term) <= keys_in(condition) & {"i", "j", "k"}]
    return for_every_index(build.apply(Op.OR, *excused, condition) if excused else condition)


def _domain(setting: Setting, statement: Statement, subject: str | None = None) -> Question:
    """The text's latest word on a variable replaces its earlier ones: cases come one after another."""
    scope, given = setting.scope, statement.cue is Cue.GIVEN
    try:
        stated = stated_conditions(setting, statement)
    except Unread as problem:
        return unasked(problem)
    except Uncheckable as problem:
        return unasked(problem) if given and statement.relation != r"\in" else assumed(DOMAIN)
    keys = _names_of(setting, statement.left)
    if statement.relation == r"\in":
        is_constant = (key for key in keys if key not in scope.models and (given or not key[0].isupper()))
        scope.constants.update(key for key in is_constant if not stated or key[0] in "nN" or key.islower())
    subject = subject or next(iter(keys), None)
    if given:
        scope.givens.append(Fact(stated, statement.text))
    elif stated and subject:
        fact = Fact(stated, statement.text)
        if not statement.is_first and (begun := scope.domains.get(subject)):
            fact = Fact(
                (*begun.conditions, *stated), f"{begun.text} {statement.relation} {statement.right.excerpt.text}"
            )
        scope.domains[
            subject + " in" * (statement.relation == r"\in" and any(has(term, Op.IS_INTEGER) for term in stated))
        ] = fact
        scope.changed[subject] = statement.number
    return assumed(DOMAIN)


def _names_of(setting: Setting, side: Expression) -> list[str]:
    """The variables that a side is, or lists, perhaps squared or between bars."""
    try:
        members = subjects(Translator(setting.usage), side.node) if side.node else []
    except (Unread, Uncheckable):
        return []
    inner = (member.args[0] if isinstance(member, Apply) and member.op is Op.ABS else member for member in members)
    return [key_of(name) for member in inner if (name := as_name(member)) and setting.unfolded(name) == name]


def _placed_variable(setting: Setting, statement: Statement) -> str | None:
    """The free variable that an inequality places. In `a < x < b` it is the middle one, and else not a parameter."""
    sides = [statement.left, statement.right]
    if not statement.is_first:
        sides = sides[:1] if statement.previous_relation != "=" else []
    elif not statement.is_last:
        sides.reverse()
    parameters = {name for model in setting.scope.models.values() for name in parameters_of(model)}
    everything = [side.term for side in (statement.left, statement.right) if side.term]
    if any(moments_in(*everything)):
        return None
    keys = [
        key
        for side in sides
        for key in _names_of(setting, side)[:1]
        if sum(key in keys_in(term) for term in everything) <= 1
    ]
    return min(keys, key=lambda key: key in parameters and statement.is_last, default=None)


def _inequality(setting: Setting, statement: Statement) -> Question:
    if statement.cue is Cue.GIVEN:
        return _domain(setting, statement)
    if subject := _placed_variable(setting, statement):
        return _domain(setting, statement, subject)
    question = ask(setting, statement)
    if statement.is_supposed or statement.link in (Link.WHERE, Link.CONDITION):
        if question.attempts and statement.relation != r"\neq":
            _domain(setting, statement, statement.left.excerpt.text)
        return or_assumed(question, equations.CONDITION)
    about_a_law = question.claim is not None and any(model.law for model in question.claim.context.models)
    stands_apart = statement.previous_relation != "=" and statement.is_last and not about_a_law
    return replace(
        question, may_be_condition=stands_apart or statement.link is Link.ARROW or statement.relation == r"\neq"
    )


def _proportion(setting: Setting, statement: Statement) -> Answer:
    left = statement.left.term
    if (
        statement.is_first
        and left is not None
        and (definitions.is_open(setting, left) or setting.unfolded(left) == left)
    ):
        earlier = definitions.comparable(setting, left)
        if not earlier:
            _leave_unknown(setting, statement)
            definitions.remember(setting, statement)
            return Answer(assumed("a definition, up to a factor"))
        found = definitions.against(setting, statement, [replace(earlier[0], proportional=True)], keys_in(left))
    else:
        found = Answer(likelihoods.proportional(setting, statement, ask(setting, statement)))
    definitions.remember(setting, statement)
    return found


def _stated_moment(setting: Setting, statement: Statement) -> Question | None:
    """`E[x_i] = μ` or `Cov(X, Y) = 0` about variables with no law says what their distribution is like."""
    scope = setting.scope
    for moment, value in ((statement.left.term, statement.right.term), (statement.right.term, statement.left.term)):
        if (
            not (isinstance(moment, Apply) and moment.op in MOMENTS)
            or value is None
            or any(moments_in(value))
            or calls_in(moment, value)
        ):
            continue
        variables = {key for key in keys_in(moment) if "[]" in key or key[0].isupper() or key in scope.models}
        if (
            setting.unfolded(moment) != moment
            or len(variables) > len(moment.args)
            or not variables
            or has_range(moment)
        ):
            continue
        if any(
            key in scope.models and scope.models[key].readings
            for key in variables | {key.swapcase() for key in variables}
        ):
            continue
        tied = keys_in(*(term for fact in scope.givens for term in fact.conditions if any(moments_in(term))))
        already = any(moment in moments_in(*fact.conditions) for fact in scope.givens)
        is_new = not (keys_in(value) - {"i"}) <= tied | keys_in(moment) or not keys_in(value)
        bare = all(isinstance(arg, Var) for arg in moment.args)
        if already or not (
            statement.is_supposed
            or (
                statement.stands_alone
                and statement.cue is Cue.NONE
                and is_new
                and bare
                and statement.link is not Link.ARROW
            )
        ):
            continue
        question = or_assumed(ask(setting, statement), "a model")
        for key in sorted(variables) if setting.lenient else ():
            scope.models.setdefault(key, any_distribution(variable_of(key), scope.section))
        scope.givens.append(Fact((_unless_excepted(statement, build.equal(moment, value)),), statement.text))
        return question
    return None


def has_range(term: Term) -> bool:
    return has(term, Binder.SUM, Binder.PRODUCT, Binder.MAXIMUM, Binder.MINIMUM)


def _equality(setting: Setting, statement: Statement) -> Answer:
    given = statement.cue is Cue.GIVEN
    question = (
        None if given else equations.read_score(setting, statement) or equations.read_solution(setting, statement)
    )
    question = question or _stated_moment(setting, statement)
    found = Answer(question) if question else definitions.read(setting, statement)
    if found is None and given:
        return Answer(_domain(setting, statement))
    if found is None:
        question = equations.read_other(setting, statement) if statement.is_first else ask(setting, statement)
        found = Answer(likelihoods.up_to_constant(setting, statement, question))
    if not statement.is_first:
        equations.carry_on(setting, statement)
    if not given:
        definitions.remember(setting, statement)
    return found
