"""A claim about laws: for every law if it can be, and otherwise for the laws that the text gives."""

from collections.abc import Iterator
from contextlib import suppress

from symbolic.meaning.posing import stated_ranges
from symbolic.meaning.probability import constants, doubts, hierarchies, models, open_laws
from symbolic.meaning.probability.declarations import Quantity, Separation
from symbolic.meaning.probability.hierarchies import Lower, Lowering, Sides
from symbolic.meaning.probability.premises import Ordinary
from symbolic.meaning.probability.rereading import Rereading
from symbolic.meaning.probability.variables import variable_of
from symbolic.meaning.rewriting import has
from symbolic.meaning.steps import Doubt, Proviso, Question, Rank, Role, Uncheckable, unasked
from symbolic.records import replace
from symbolic.terms import Binder, Call, Event, Form, Op, Probability, Var, build
from symbolic.terms.joint import variables_in


def is_about_laws(rereading: Rereading) -> bool:
    """Plain moments are left to the ordinary rules, unless a model or an independence has a condition in it."""
    sides, scope = rereading.sides, rereading.setting.scope
    is_named = any(isinstance(each, Quantity) for each in rereading.used.values())
    names = {variable_of(variable.name) for variable in variables_in(*sides)}
    stated = (each for separation in scope.all(Separation) for each in separation.independences if each.given)
    is_separated = any(names >= {variable_of(variable.name) for variable in each.left | each.right} for each in stated)
    is_open = any(has(side, Probability, Binder.OVER_VALUES) for side in sides)
    is_written = rereading.reader.met_law or is_named or is_separated
    return (is_open and is_written) or hierarchies.has_layered_moment(rereading.setting, *sides)


def read(rereading: Rereading, ordinary: Ordinary) -> Question:
    general = open_laws.read(rereading)
    try:
        ours = _of_the_model(rereading, general)
    except Uncheckable as problem:
        ours = unasked(problem) if hierarchies.has_layered_moment(rereading.setting, *rereading.sides) else general
    theirs, statement = ordinary(), rereading.statement
    if ours.is_checkable and (statement.left.measures or statement.right.measures) and not theirs.is_checkable:
        return ours
    return _better(ours, theirs, is_grounded=doubts.is_grounded(rereading, rereading.sides))


def _of_the_model(rereading: Rereading, general: Question) -> Question:
    statement = rereading.statement
    others = (_lowering(other) for _, other in rereading.others())
    found = hierarchies.ask(rereading.setting, statement, _lowering(rereading), *others)
    if found.is_open and general.is_checkable:
        return general
    found = found.doubting(*(Doubt("guessed-notation", guess) for guess in rereading.reader.guesses))
    bare = (replace(each, rank=Rank.REDUCED) for each in general.attempts[:1])
    warnings = (each for each in general.rescues if each.rule == constants.DROPPED_FACTOR)
    found = replace(found, attempts=(*bare, *found.attempts), rescues=(*found.rescues, *warnings), rule="given-laws")
    return replace(found, provisos=tuple(_stated_range(rereading)))


def _stated_range(rereading: Rereading) -> Iterator[Proviso]:
    """Of a formula for the density of one variable."""
    setting, statement, (head, formula) = rereading.setting, rereading.statement, rereading.sides
    match head:
        case Probability(of=(Event(variable, Var() as point),)) if statement.local and not has(formula, Probability):
            lowering = Lowering(setting)
            network = lowering.network(head.law)
            with suppress(Uncheckable):
                if (own := network.find(variable)) and not point.indices:
                    yield from stated_ranges.of_a_point(
                        setting, statement.local, lowering.support(network, own), point, formula
                    )


def _lowering(rereading: Rereading) -> Lower:
    left, right = map(constants.without_constant, rereading.sides)
    op, head = constants.looseness(rereading), constants.subject(rereading)
    is_derived = head is not None and models.follows(rereading.setting, head)
    values = [event.value for event in (head.of if head else ()) if isinstance(event, Event)]
    is_named = isinstance(right, Call) and right.form is Form.NAMED_DENSITY and values == [right.args[0]]
    if head and isinstance(right, Call) and is_named and is_derived and left == head and not op:
        return hierarchies.distributed(head, right)

    def lower(lowering: Lowering) -> Sides:
        lowering.premises |= {text: each.source for text, each in rereading.used.items()}
        lowering.masses = frozenset(rereading.reader.masses)
        names = [value.name for value in values if isinstance(value, Var) and not value.indices]
        if op and not (head and is_derived and len(names) == len(head.of)):
            raise Uncheckable("it does not say what its constant is free of")
        lowering.kernel = head if op and head and left in (head, build.apply(Op.LOG, head)) else None
        return lowering.term(left), lowering.term(right), names if op else [], op

    return lower


def _better(ours: Question, theirs: Question, *, is_grounded: bool) -> Question:
    """The ordinary reading knows the text's formulas. Whichever reading is not taken can still prove the step."""
    is_unasked = theirs.role in (Role.UNCHECKABLE, Role.UNREAD)
    if not ours.attempts:
        return ours if theirs.role is Role.UNCHECKABLE else theirs
    if theirs.is_checkable:
        is_theirs = is_grounded or not ours.is_checkable
    else:
        is_theirs = not (ours.is_checkable or is_unasked) and theirs.role is not Role.CLAIM
    taken, other = (theirs, ours) if is_theirs else (ours, theirs)
    if not (is_theirs or is_grounded) and ours.is_checkable:
        return ours
    guessed = {text for each in taken.attempts if each.supposes for text in each.givens}
    sure = (each for each in other.attempts if not each.supposes and guessed.isdisjoint(x.text for x in each.premises))
    proofs = tuple(replace(each, rank=Rank.REDUCED) for each in sure)
    return replace(taken, attempts=(*taken.attempts, *proofs), provisos=(*taken.provisos, *other.provisos))
