"""Where variables lie: domains, side conditions, hypotheses, and moments that are stated rather than derived."""

from collections.abc import Iterator

from symbolic.documents.model import Formula
from symbolic.latex import Chain, Link
from symbolic.latex.syntax import Comparison, is_symbol, listed
from symbolic.meaning.elaboration.conditions import conditions, subjects
from symbolic.meaning.elaboration.translator import Translator, has_nonscalar
from symbolic.meaning.names import as_name, key_of, variable_of
from symbolic.meaning.passages import Passage
from symbolic.meaning.posing.questions import RELATIONS, ask, or_assumed, unasked
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.standard import parameters_in
from symbolic.meaning.rewriting import for_every_index, has, keys_in, moments_in
from symbolic.meaning.roles.heads import head_of
from symbolic.meaning.scope import Case, Definition, Fact, any_distribution
from symbolic.meaning.statements import Cue, Expression, Statement, statements_of
from symbolic.meaning.steps import Question, Uncheckable, Unread, assumed
from symbolic.terms import MOMENTS, Apply, Binder, Call, Op, Relation, Term, Var, build

DOMAIN = "a domain"


def is_range(statement: Statement) -> bool:
    r"""`i = 1, \ldots, n`, or a few values of an index."""
    count = len(listed(statement.right.node)) if statement.right.node else 0
    is_list = count > 2 or (count == 2 and is_symbol(statement.left.node, *"ijk"))
    return statement.relation == "=" and is_list and not isinstance(statement.left.term, Apply)


def _conditions(setting: Setting, statement: Statement) -> tuple[Term, ...]:
    left, right = statement.left, statement.right
    if left.node is None or right.node is None:
        raise left.problem or right.problem or Unread("")
    if setting.lenient and is_range(statement) and is_symbol(left.node, *setting.usage.indices):
        return ()  # free indices are in range anyway
    relation = "=" if RELATIONS.get(statement.relation) is Relation.EQUAL else statement.relation
    found = conditions(Translator(setting.usage), Comparison((left.node, right.node), (relation,)))
    return tuple(_for_every_other_index(statement, condition) for condition in found)


def _for_every_other_index(statement: Statement, condition: Term) -> Term:
    r"""A condition on all indices, or "for `i \neq j`" if the statement says so."""
    indices = keys_in(condition) & {"i", "j", "k"}
    local = (term for fact in statement.local for term in fact.conditions if keys_in(term) <= indices)
    excused = [build.equal(*term.args) for term in local if isinstance(term, Apply) and term.op is Op.UNEQUAL]
    return for_every_index(build.apply(Op.OR, *excused, condition) if excused else condition)


def side_conditions(setting: Setting, formula: Formula, passage: Passage) -> tuple[Fact, ...]:
    chains = filter(passage.is_side_condition, passage.chains)
    return tuple(fact for chain in chains for fact in facts_of(setting, formula, chain))


def facts_of(setting: Setting, formula: Formula, chain: Chain) -> Iterator[Fact]:
    for statement in statements_of(formula, chain, setting.usage):
        try:
            if (stated := _conditions(setting, statement)) or not is_range(statement):
                yield Fact(stated, statement.text)
        except (Unread, Uncheckable):
            _entangle(setting, statement)


def _entangle(setting: Setting, statement: Statement) -> None:
    if not statement.right.excerpt.text.startswith(r"\mathcal"):  # x ∈ 𝒳 says no more than that x is a value
        setting.scope.entangle(keys_in(*filter(None, (statement.left.term, statement.right.term))))


def read_hypothesis(setting: Setting, statement: Statement) -> Question:
    """What a hypothesis says holds only where the text takes it up, so at most it excuses a later step."""
    head, body = head_of(setting, statement.left.term), statement.right.term
    if statement.relation == "=" and head and not head.parameters and body and head.key not in keys_in(body):
        setting.scope.cases[head.key] = Case(Definition(head.term, (), body, setting.scope.section), None)
    elif statement.relation != r"\neq":
        _entangle(setting, statement)
    return assumed("a hypothesis")


def read(setting: Setting, statement: Statement, subject: str | None = None) -> Question:
    """The text's latest word on a variable replaces its earlier ones: cases come one after another."""
    scope, given = setting.scope, statement.cue is Cue.GIVEN
    try:
        stated = _conditions(setting, statement)
    except Unread as problem:
        return unasked(problem)
    except Uncheckable as problem:
        _entangle(setting, statement)
        gives_a_shape = statement.left.term is not None and has_nonscalar(statement.left.term)
        return unasked(problem) if given and not gives_a_shape else assumed(DOMAIN)
    keys = _names_of(setting, statement.left)
    if statement.relation == r"\in":
        # A capital that is only said to lie in some set may still be random.
        scope.constants.update(
            key for key in keys if key not in scope.models and (key.islower() or key == "N" or (given and not stated))
        )
    subject = subject or next(iter(keys), None)
    if given:
        scope.givens.append(Fact(stated, statement.text))
    elif stated and subject:
        _place(setting, statement, subject, stated)
    return assumed(DOMAIN)


def _place(setting: Setting, statement: Statement, subject: str, stated: tuple[Term, ...]) -> None:
    scope, fact = setting.scope, Fact(stated, statement.text)
    if not statement.is_first and (begun := scope.domains.get(subject)):
        fact = Fact((*begun.conditions, *stated), f"{begun.text} {statement.relation} {statement.right.excerpt.text}")
    # A whole number stays one when it is given other bounds.
    is_whole = any(has(term, Op.IS_INTEGER) for term in stated)
    scope.domains[f"{subject} whole" if is_whole else subject] = fact
    scope.changed[subject] = statement.number


def _names_of(setting: Setting, side: Expression) -> list[str]:
    """The free variables that a side is, or lists, perhaps squared or between bars."""
    try:
        members = subjects(Translator(setting.usage), side.node) if side.node else []
    except (Unread, Uncheckable):
        return []
    inner = (member.args[0] if isinstance(member, Apply) and member.op is Op.ABS else member for member in members)
    return [key_of(name) for member in inner if (name := as_name(member)) and setting.unfolded(name) == name]


def placed_variable(setting: Setting, statement: Statement) -> str | None:
    """The free variable that an inequality places. In `a < x < b` it is the middle one, and else not a parameter."""
    sides = [statement.left, statement.right]
    terms = [side.term for side in sides if side.term]
    if any(moments_in(*terms)) or statement.previous_relation == "=":
        return None
    if not statement.is_first:
        sides = sides[:1]
    elif not statement.is_last:
        sides.reverse()
    keys = [key for side in sides for key in _names_of(setting, side)[:1]]
    on_one_side = [key for key in keys if sum(key in keys_in(term) for term in terms) <= 1]
    parameters = parameters_in(setting.scope) if statement.is_last else set()
    return min(on_one_side, key=parameters.__contains__, default=None)


def read_moment(setting: Setting, statement: Statement) -> Question | None:
    """`E[x_i] = μ` or `Cov(X, Y) = 0` about variables with no law says what their distribution is like."""
    scope, left, right = setting.scope, statement.left.term, statement.right.term
    for moment, value in ((left, right), (right, left)):
        if isinstance(moment, Call) and statement.is_supposed and value and _is_summary(setting, moment, value):
            scope.givens.append(Fact((_for_every_other_index(statement, build.equal(moment, value)),), statement.text))
            return assumed("a model")
        if not (isinstance(moment, Apply) and moment.op in MOMENTS) or value is None or has(value, Call, *MOMENTS):
            continue
        if (variables := _lawless_variables(setting, moment)) and _states(setting, statement, moment, value):
            question = or_assumed(ask(setting, statement), "a model")
            for key in variables if setting.lenient else ():
                scope.models.setdefault(key, any_distribution(variable_of(key), scope.section))
            scope.givens.append(Fact((_for_every_other_index(statement, build.equal(moment, value)),), statement.text))
            return question
    return None


def _is_summary(setting: Setting, call: Call, value: Term) -> bool:
    """Like `Corr(X, Y) = ρ`: a word for some moments is given a value, and not a meaning."""
    unfolded = setting.unfolded(call) if key_of(call) not in setting.scope.definitions else None
    has_law = any(model.readings for key, model in setting.scope.models.items() if key in keys_in(call))
    return unfolded is not None and has(unfolded, *MOMENTS) and not (has_law or keys_in(call) & keys_in(value))


def _lawless_variables(setting: Setting, moment: Apply) -> list[str]:
    """One variable for each operand, none of them a statistic or with a law. Otherwise none."""
    models = setting.scope.models
    variables = sorted(key for key in keys_in(moment) if "[]" in key or key[0].isupper() or key in models)
    has_law = any(each in models and models[each].readings for key in variables for each in (key, key.swapcase()))
    is_statistic = has(moment, Call, *Binder) or setting.unfolded(moment) != moment
    return [] if has_law or is_statistic or len(variables) > len(moment.args) else variables


def _states(setting: Setting, statement: Statement, moment: Apply, value: Term) -> bool:
    """With no word to announce it, a moment is stated if it is a plain one and its value is new."""
    stated = [term for fact in setting.scope.givens for term in fact.conditions if has(term, *MOMENTS)]
    if moment in list(moments_in(*stated)):
        return False
    is_new = not keys_in(value) or not keys_in(value) <= keys_in(moment, *stated) | {"i"}
    is_plain = statement.stands_alone and statement.cue is Cue.NONE and all(isinstance(arg, Var) for arg in moment.args)
    return statement.is_supposed or (is_new and is_plain and statement.link is not Link.ARROW)
