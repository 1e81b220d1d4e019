"""A relation between open laws that defines a name, gives a density, or states a model or a condition."""

from collections.abc import Callable

from symbolic.latex import Link, print_term
from symbolic.meaning.binding.declarations import Fact
from symbolic.meaning.names import name_of
from symbolic.meaning.posing.questions import RELATIONS
from symbolic.meaning.probability import constants, doubts, factorisations, hierarchies, masses, models, open_laws
from symbolic.meaning.probability.declarations import Chance, Quantity, Separation, declare
from symbolic.meaning.probability.network import Network
from symbolic.meaning.probability.rereading import Rereading
from symbolic.meaning.probability.variables import Naming
from symbolic.meaning.prose.leads import Cue
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import calls_in, is_number, names_in
from symbolic.meaning.steps import Question, Role, assumed, or_assumed
from symbolic.terms import Apply, Call, Event, Form, Op, Probability, Relation, Term, Var, build
from symbolic.terms.joint import events_in, probabilities_in, variables_in

Ordinary = Callable[[], Question]  # reads the statement by the other rules, which may declare things

_CONDITIONS: dict[Relation, Callable[[Term, Term], Term]] = {
    Relation.EQUAL: build.equal,
    Relation.UNEQUAL: lambda left, right: Apply(Op.UNEQUAL, (left, right)),
    Relation.LESS: build.less,
    Relation.LESS_EQUAL: build.at_most,
    Relation.GREATER: lambda left, right: build.less(right, left),
    Relation.GREATER_EQUAL: lambda left, right: build.at_most(right, left),
}


def read(rereading: Rereading, ordinary: Ordinary) -> Question | None:
    """None where it is a claim."""
    if found := definition(rereading, ordinary) or _masses(rereading):
        return found
    if not rereading.statement.is_first or hierarchies.has_layered_moment(rereading.setting, *rereading.sides):
        return None
    if _is_formula(rereading):
        return _formula(rereading, ordinary)
    return _factorisation(rereading, ordinary) or _condition(rereading, ordinary)


def _after(ordinary: Ordinary, reason: str) -> Question:
    """The ordinary rules may hold it against an earlier formula."""
    found = ordinary()
    return assumed(reason) if found.role in (Role.UNCHECKABLE, Role.UNREAD) or found.is_open else found


def _is_equation(rereading: Rereading) -> bool:
    return RELATIONS.get(rereading.statement.relation) is Relation.EQUAL


def definition(rereading: Rereading, ordinary: Ordinary) -> Question | None:
    setting, statement, (left, right) = rereading.setting, rereading.statement, rereading.written
    if not _is_equation(rereading) or constants.looseness(rereading):
        return None
    is_of_density = statement.is_first and isinstance(left, Probability) and statement.relation == "="
    for head, body in ((left, right), (right, left))[not statement.is_first : 2 - is_of_density]:
        if not isinstance(head, Var | Call) or getattr(head, "form", Form.FUNCTION) is not Form.FUNCTION:
            continue
        is_anew = statement.is_supposed and head == left
        known = setting.scope.definition(name_of(head))
        is_free = bool(known and known.early) or (not known and (is_anew or not rereading.quantity(head)))
        is_modelled = name_of(head) in setting.scope.parameters
        if (
            not is_free
            and rereading.quantity(head)
            and rereading.unfolded(head) == rereading.unfolded(body)
            and head == left
            and statement.stands_alone
        ):
            return _after(ordinary, "it repeats a definition")
        if is_free and not is_modelled and name_of(head) not in names_in(body):
            declare(setting, statement, Quantity(name_of(head), head, body, statement.text))
            return _after(ordinary, "a definition")
    return None


def _masses(rereading: Rereading) -> Question | None:
    """A chain that gives several values of a variable one probability."""
    setting, statement, (left, right) = rereading.setting, rereading.statement, rereading.written
    is_chain = masses.point_mass(right) or (not statement.is_first and masses.number(right))
    value = statement.rest[-1].term if statement.rest else right
    found = masses.point_mass(left)
    if not (found and is_chain and value and masses.number(value)) or statement.relation != "=":
        return None
    if statement.cue is Cue.CONCLUDED or Network(setting).find(found[0]):
        return None
    text = f"{print_term(left)} = {print_term(value)}"
    declare(setting, statement, Chance(build.equal(left, value), text, left))
    masses.note_law(setting, found[0])
    return assumed("a model")


def _is_formula(rereading: Rereading) -> bool:
    """A density that is given by a formula, or by the densities of other laws."""
    head = Naming.of(rereading.written).term(rereading.written[0])
    if not isinstance(head, Probability) or not (_is_equation(rereading) or rereading.statement.relation == r"\propto"):
        return False
    has_values = all(isinstance(event, Event) and isinstance(event.value, Var) for event in head.of)
    return has_values and all(each.law != head.law for each in probabilities_in(rereading.sides[1]))


def _formula(rereading: Rereading, ordinary: Ordinary) -> Question | None:
    setting, statement, (head, body) = rereading.setting, rereading.statement, rereading.written
    assert isinstance(head, Probability)
    models.note_flat_prior(setting, head)
    if not statement.is_supposed and models.follows(setting, head, statement.right):
        return None
    found = _after(ordinary, "a definition")
    if body != build.ZERO:  # which can only be said of points outside the support
        models.note_formula(setting, statement, head, body)
    return found


def _is_to_be_proved(rereading: Rereading) -> bool:
    """What a theorem concludes is no premise of its own proof."""
    return rereading.setting.scope.place.in_theorem and not rereading.statement.is_supposed


def _factorisation(rereading: Rereading, ordinary: Ordinary) -> Question | None:
    """One that needs an independence is the text's model, unless the text concludes it."""
    setting, statement, sides = rereading.setting, rereading.statement, rereading.sides
    stated = factorisations.stated_by(*sides) if _is_equation(rereading) else None
    is_offered = statement.is_last and statement.cue is not Cue.CONCLUDED and statement.link is not Link.ARROW
    if not stated or not (statement.is_supposed or is_offered):
        return None
    question, variables = open_laws.read(rereading), variables_in(*sides)
    if statement.lead.mentions(Word.NEGATION, Word.APPROXIMATE) or _is_to_be_proved(rereading):
        return or_assumed(question, "a model")
    # At particular values it is one equation, and no independence.
    values = (event.value for side in sides for event in events_in(Naming.of(sides).term(side)))
    passing = (each for each in setting.scope.all(Fact) if each.extent.holds == setting.scope.place.number)
    is_restricted = any(fact.conditions for fact in (*statement.local, *passing))
    if not all(isinstance(value, Var) for value in values) or is_restricted:
        if not is_restricted:
            declare(setting, statement, Chance(build.equal(*sides), statement.text))
    else:
        is_whole = isinstance(sides[0], Probability) and not sides[0].given
        declare(setting, statement, Separation(stated, statement.text, variables if is_whole else frozenset()))
    ordinary()
    return assumed("a model") if statement.is_given else or_assumed(question, "a model")


def _condition(rereading: Rereading, ordinary: Ordinary) -> Question | None:
    """A probability that is given a value is a premise, unless the text concludes it from values that settle it."""
    setting, statement, (left, right) = rereading.setting, rereading.statement, rereading.sides
    relation = RELATIONS.get(statement.relation)
    is_value = isinstance(left, Probability) and not any(probabilities_in(right)) and relation is Relation.EQUAL
    if relation is None or not (statement.is_supposed or is_value):
        return None
    question = open_laws.read(rereading)
    is_derived = isinstance(left, Probability) and models.follows(setting, left, statement.right)
    is_worked_out = statement.cue is Cue.CONCLUDED or (statement.display and not masses.number(right))
    # A second number for the same probability is that of another case.
    is_anew = is_value and setting.lenient and is_number(right) and setting.scope.get(Chance, left) is not None
    if not statement.is_supposed and (is_derived or (question.is_checkable and is_worked_out and not is_anew)):
        return None
    is_plain = not is_value or not (calls_in(right) or names_in(right) & names_in(left))
    if is_plain and doubts.is_tabular(left) and doubts.is_tabular(right) and not statement.lead.mentions(Word.NEGATION):
        declare(
            setting, statement, Chance(_CONDITIONS[relation](left, right), statement.text, left if is_value else None)
        )
    found = _after(ordinary, "a condition")
    if is_value and (mass := masses.point_mass(left)):
        masses.note_law(setting, mass[0])
    return found if statement.is_given or found.attempts else or_assumed(question, "a condition")
