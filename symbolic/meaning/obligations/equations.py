"""Equations that are conditions: a score set to zero, and the rows that rearrange it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symbolic.latex import Link, print_term
from symbolic.meaning.binding.declarations import Constraint, Equation, Fact, Slope
from symbolic.meaning.binding.scope import Lasts
from symbolic.meaning.names import SIZES, Name, as_name, estimated_by, is_plain, name_of
from symbolic.meaning.notation import LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.obligations.declaring import CONDITION, is_moment_equation, leave_unknown
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.questions import ask
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.prose.leads import SOLVING, Cue
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import for_every_index, has, hidden_slopes, is_number, moments_in, names_in
from symbolic.meaning.steps import (
    Doubt,
    Needs,
    Origin,
    Question,
    Rank,
    Rescue,
    Role,
    Route,
    Uncheckable,
    Weight,
    assumed,
    or_assumed,
)
from symbolic.records import replace
from symbolic.terms import (
    MOMENTS,
    Apply,
    Bind,
    Binder,
    Call,
    Form,
    Op,
    Relation,
    Term,
    Var,
    build,
    free_names,
    subterms,
)

ANOTHER_CASE = Doubt("another-case", "the earlier value may belong to another case", weight=Weight.FIRM)
_SET_TO_ZERO = "the derivative is set to zero"
_REMEMBERED = 8
ANOTHER_EQUATION = Doubt("another-equation", "it may follow from an equation that is not written out")


def differentiated_in(term: Term | None) -> str | None:
    """The variable, where the whole term is a derivative."""
    match term:
        case Bind(Binder.DERIVATIVE, variable, body, (point,)):
            name = as_name(point)
            taken_in = variable.name if point == variable or name is None else name.name
            return estimated_by(taken_in) or taken_in
        case Apply(Op.DIV, (body, _)) | Apply(Op.NEG, (body,)) | Call(_, (body, *_), Form.AT):
            return differentiated_in(body)
        case Call(_, (_, Var() as entry), Form.ENTRY_DERIVATIVE):
            return entry.name
    return None


def open_equations(setting: Setting) -> list[Equation]:
    return [each for each in setting.scope.all(Equation)[-_REMEMBERED:] if not setting.scope.is_outdated(each)]


def _open(setting: Setting, statement: Statement, left: Term, right: Term, unknown: str | None, solving: bool) -> None:
    scope = setting.scope
    for old in scope.remembered(Equation)[:-_REMEMBERED]:
        scope.table.forget(Equation, old.slot)
    lasts = Lasts.SENTENCE if statement.lead.may_be_consequent else Lasts.TOPIC
    if not (statement.display or unknown or scope.case_at_most is Lasts.ON):
        lasts = scope.case_at_most
    scope.declare(Equation(left, right, statement.number, scope.display, unknown, solving), lasts)


def shortened(setting: Setting, statement: Statement) -> Statement:
    """In `a = b = 1`, or two derivatives that both vanish, each side is set to the last."""
    sides = [side.term for side in (statement.left, statement.right, *statement.rest)]
    if not statement.rest or sides[-1] is None or not is_number(sides[-1]):
        return statement
    names = [as_name(side) if side else None for side in sides[:-1]]
    are_free = all(names) and all(name and setting.unfolded(name) == name for name in names)
    are_free = are_free and (statement.is_first or all(name and is_plain(name.name) for name in names))
    slopes = {differentiated_in(side) for side in sides[:-1]}
    if are_free or (sides[-1] == build.ZERO and None not in slopes and len(slopes) > 1):
        return replace(statement, right=statement.rest[-1])
    return statement


def read_score(setting: Setting, statement: Statement) -> Question | None:
    """A derivative "= 0" is a condition, unless it is zero anyway or is said to be zero everywhere."""
    left, right = statement.left.term, statement.right.term
    head = statement.head.term if statement.head else None
    other = left if right == build.ZERO else right if left == build.ZERO else None
    unknown = differentiated_in(other) or differentiated_in(head)
    if left is None or right is None or other is None or unknown is None or statement.lead.mentions(Word.IDENTITY):
        return None
    if left == build.ZERO and head is not None:  # ℓ' = 0 = ...: the last side is the derivative
        implied = [x.attempt for x in implications(setting, right, left, statement.local, open_equations(setting)[-1:])]
        _open(setting, statement, right, build.ZERO, unknown, solving=True)
        question = ask(setting, statement.with_left(head))
        return replace(question, attempts=(*question.attempts, *implied)) if question.attempts else question
    source = setting.scope.source
    if not statement.is_first:  # nothing is solved from a derivative that was worked out wrongly
        source = replace(source, step=statement.number - 1, needs=Needs.UNREFUTED)
    _open(setting.seen(source=source), statement, other, build.ZERO, unknown, solving=True)
    # The derivative of Σeᵢ² in β vanishes only for a reader who does not know what eᵢ stands for.
    if (unfolded := setting.unfolded(other)) and hidden_slopes(unfolded):
        return assumed(_SET_TO_ZERO)
    return or_assumed(ask(setting, statement), _SET_TO_ZERO)


def read_further(setting: Setting, statement: Statement) -> Question:
    """Where a chain goes on from an equation, as in `0 = ℓ' = ...`, its last side is what the next row works on."""
    question, left, right = ask(setting, statement), statement.left.term, statement.right.term
    head = statement.head.term if statement.head else None
    if head and left and right and as_name(head) and as_name(left) and is_number(right):  # a = b = 1/4
        question = question.doubting(ANOTHER_CASE) if is_number(setting.unfolded(left) or left) else question
    last = setting.scope.get(Equation, statement.number - 1)
    if last is None or right is None or not names_in(right):
        return question
    kept = last.right if last.left == left else last.left
    if last.solving and is_number(kept) and question.attempts:
        implied = implications(setting, kept, right, statement.local, [last])
        question = replace(question, attempts=(*question.attempts, *(each.attempt for each in implied)))
    setting.scope.withdraw(Equation, last.slot)
    _open(setting, statement, kept, right, last.unknown, last.solving)
    return question


def _unknowns(setting: Setting, *terms: Term) -> frozenset[Name]:
    """Estimates stay unknowns while their equation is being solved, even if a theorem has given them already."""
    solving = {equation.unknown for equation in open_equations(setting)} - {None}
    return frozenset(name for name in names_in(*terms) if estimated_by(name.text) in solving)


def implications(
    setting: Setting, left: Term, right: Term, local: tuple[Fact, ...], equations: Sequence[Equation]
) -> Iterator[Posed]:
    """That `left = right` holds wherever one of the equations does, or wherever they all do."""
    written = free_names(left) | free_names(right)
    hats = [(own, name) for name in sorted(written) if (own := estimated_by(name)) and own not in written]
    for group in [[equation] for equation in equations] + [list(equations)] * (len(equations) > 1):
        manner = Manner(_unknowns(setting, left, right, *(side for each in group for side in (each.left, each.right))))
        premises = [_with_hats(equation, hats) for equation in group]
        facts = [Fact((build.equal(x.left, x.right),), x.text, source=x.source) for x in premises]
        with suppress(Uncheckable):
            posed = setting.pose(left, Relation.EQUAL, right, (*local, *facts), manner)
            equation = setting.pose(premises[0].left, Relation.EQUAL, premises[0].right, local, manner).claim
            ours, theirs = (names_in(each.left, each.right) for each in (posed.claim, equation))
            is_apart = bool(ours) and len(group) == 1 and ours.isdisjoint(theirs)
            if any(premise.text == facts[0].text for premise in posed.attempt.premises) and not is_apart:
                attempt = replace(posed.attempt, route=Route.REARRANGEMENT, equation=equation, rank=Rank.INCIDENTAL)
                yield replace(posed, attempt=attempt)


def _with_hats(equation: Equation, hats: list[tuple[str, str]]) -> Equation:
    """A parameter often gains its hat halfway through the solving."""
    written = free_names(equation.left) | free_names(equation.right)
    settings = [Var(part) for pair in hats if pair[1] not in written for part in pair]
    return replace(equation, left=build.at(equation.left, *settings), right=build.at(equation.right, *settings))


def read_first(setting: Setting, statement: Statement) -> Question:
    """A first step with no name alone on a side: an identity, a rearrangement of an earlier row, or a condition."""
    left, right, question = statement.left.term, statement.right.term, ask(setting, statement)
    if left is None or right is None:
        return question
    scores = _announced_scores(setting, statement, left, right)
    recent = scores or _recent(setting, statement)
    implied = list(implications(setting, left, right, statement.local, recent))
    continues = bool(implied) and (bool(scores) or _continues(setting, statement, recent[0]))
    is_solved = statement.is_solved and statement.is_last and not differentiated_in(left)
    solving = continues or is_solved or _is_condition(setting, statement, left, right)
    if solving or not statement.local:
        _open(setting, statement, left, right, recent[0].unknown if continues and len(scores) < 2 else None, solving)
    if question.role is Role.CLAIM:
        others = [each.attempt for each in implied]
        others[:continues] = [replace(each, rank=Rank.FULLEST) for each in others[:continues]]
        question = replace(question, attempts=(*question.attempts, *others))
    if continues:
        found = doubts.of_a_solution(setting, statement, implied[0], names_in(*implied[0].claim.context.conditions))
        claim = implied[0].claim
        premises = [each for each in claim.context.conditions if has(each, Op.EQUAL)]
        is_sure = (not scores or statement.lead.is_known) and names_in(claim.left, claim.right) <= names_in(*premises)
        lost = names_in(recent[0].left, recent[0].right) - names_in(left, right)
        is_sure &= not lost or recent[0].unknown is not None  # another equation may have been put in for that letter
        is_sure &= statement.is_last or right == build.ZERO  # a row that goes on is a calculation of its own
        rescues = tuple(_in_other_readings(setting, statement, left, right, recent[0]))
        found = (*found, *[ANOTHER_EQUATION] * (not is_sure))
        return replace(question, doubts=found, rescues=rescues, rule="rearranged")
    if solving:
        is_concluded = statement.cue is Cue.CONCLUDED and not (is_solved or statement.lead.mentions(*SOLVING))
        source = replace(setting.scope.source, needs=Needs.UNREFUTED)
        if is_concluded and setting.scope.place.in_theorem:
            source = replace(source, origin=Origin.GUESSED)
        _note_constraint(setting.seen(source=source), statement, left, right, is_solved=is_solved)
        if is_concluded and statement.link not in (Link.WHERE, Link.CONDITION):
            return question
        return replace(or_assumed(question, CONDITION), rule="condition")
    is_near = any(each.solving and names_in(each.left, each.right) & names_in(left, right) for each in recent[:1])
    return _as_identity(setting, statement, question, is_adrift=is_near)


def _in_other_readings(
    setting: Setting, statement: Statement, left: Term, right: Term, equation: Equation
) -> Iterator[Rescue]:
    ours, theirs = statement.left.others, statement.right.others
    for ambiguity in dict.fromkeys((*ours, *theirs)) if setting.lenient else ():
        sides = ours.get(ambiguity, left), theirs.get(ambiguity, right)
        for posed in implications(setting, *sides, statement.local, [equation]):
            condition = ambiguity.condition or "its notation is read the other way"
            yield Rescue(posed.claim, condition, warns=bool(ambiguity.condition), rule="other-reading")


def _note_constraint(setting: Setting, statement: Statement, left: Term, right: Term, *, is_solved: bool) -> None:
    is_estimating = any(name.is_estimate or name.is_mean for name in names_in(left, right))
    is_to_be_solved = is_solved or statement.lead.mentions(Word.SOLVE, Word.ZERO)
    if not (is_to_be_solved or is_estimating or is_moment_equation(setting, left, right)):
        constraint = Constraint((for_every_index(build.equal(left, right)),), statement.text)
        lasts = Lasts.REACH if statement.lead.mentions(Word.IF) else Lasts.ON
        setting.scope.declare(constraint, Lasts.SENTENCE if statement.lead.may_be_consequent else lasts)


def _as_identity(setting: Setting, statement: Statement, question: Question, *, is_adrift: bool) -> Question:
    """One that stands alone may yet be an equation: it may follow from the last one, or bear on later steps."""
    if not statement.is_last or question.claim is None:
        return question
    sides = build.add(question.claim.left, question.claim.right)
    is_uneven = names_in(question.claim.left) != names_in(question.claim.right)
    if is_uneven and question.doubts and not question.is_open and not has(sides, Binder.DERIVATIVE, *MOMENTS):
        leave_unknown(setting, *names_in(sides))
    is_computed = has(sides, Binder.DERIVATIVE, Binder.INTEGRAL, *MOMENTS)
    return question.doubting(ANOTHER_EQUATION) if is_adrift and not is_computed else question


def _recent(setting: Setting, statement: Statement) -> list[Equation]:
    """The equations that a row may follow from, the latest first: those being solved, or those just above it."""
    scope, led_to = setting.scope, statement.link is Link.ARROW

    def is_near(equation: Equation) -> bool:
        if equation.solving:
            return equation.display >= scope.display - 3
        # What was shown under the conditions of another sentence does not carry over.
        is_beside = equation.extent.place.number >= scope.place.number - (led_to and statement.display)
        is_beside &= equation.display >= scope.display - led_to
        return is_beside and (led_to or not any(moments_in(equation.left, equation.right)))

    return list(filter(is_near, reversed(open_equations(setting))))[:3]


def objective(setting: Setting) -> Term | None:
    """The function, or the likelihood, that the text defined last."""
    scope = setting.scope
    likelihoods = (scope.definition(Name(text)) for text in sorted(LIKELIHOODS | LOG_LIKELIHOODS))
    known = (each for each in (*scope.functions(), *filter(None, likelihoods)) if not scope.is_stale(each))
    last = max(known, key=lambda each: each.extent.order, default=None)
    return last.head if last and not setting.is_open(last.head) else None


def variables_of(setting: Setting, function: Term) -> set[Name]:
    names = names_in(function if isinstance(function, Call) else setting.unfolded(function) or function)
    return {name for name in names - SIZES if not name.is_sequence}


def stationary(setting: Setting, function: Term, unknown: Name) -> Equation:
    slope = build.derivative(Var(unknown.text), function)
    return Equation(slope, build.ZERO, -1, setting.scope.display, unknown.text, solving=True)


def vanishing(slope: Slope) -> Equation:
    return Equation(slope.term, build.ZERO, -1, slope.display, slope.name.text, solving=True, source=slope.source)


def _announced_scores(setting: Setting, statement: Statement, left: Term, right: Term) -> list[Equation]:
    """After "setting the derivative to zero", the row must follow from a derivative that the text has or implies."""
    scope, lead = setting.scope, statement.lead
    is_first_row = not any(each.display == scope.display and each.solving for each in open_equations(setting))
    if not (statement.is_last and is_first_row and lead.mentions(Word.ZERO)) or has(left, Binder.DERIVATIVE):
        return []
    written = {Name(estimated_by(name) or name) for name in free_names(left) | free_names(right)}
    slopes = [vanishing(each) for each in scope.all(Slope)[::-1] if each.display >= scope.display - 3]
    function = objective(setting) if lead.mentions(Word.DERIVATIVE) else None
    unknowns = sorted(variables_of(setting, function), key=lambda x: (x not in written, x)) if function else []
    return (slopes or [stationary(setting, function, name) for name in unknowns if function])[:3]


def _continues(setting: Setting, statement: Statement, previous: Equation) -> bool:
    """Whether the row is offered as following from an equation that is being solved. Two rows "= 0" are a system."""
    next_row = previous.display == setting.scope.display and statement.link is Link.ROW and statement.display
    if next_row and (
        statement.is_braced or _are_fixed_points(previous, statement) or _are_a_system(previous, statement)
    ):
        return False
    if next_row and previous.unknown is None and build.ZERO in (statement.left.term, statement.right.term):
        return False
    is_offered = previous.unknown is not None or statement.is_solved or not statement.is_supposed
    return previous.solving and (statement.link is Link.ARROW or (next_row and is_offered))


def _are_a_system(previous: Equation, statement: Statement) -> bool:
    """Two rows each give a number for the same several letters."""
    left, right, letters = statement.left.term, statement.right.term, names_in(previous.left)
    is_alike = left is not None and right is not None and is_number(right) and is_number(previous.right)
    are_unknowns = len(letters) > 1 and not any(name.is_sequence for name in letters)
    return is_alike and are_unknowns and previous.unknown is None and bool(left and names_in(left) == letters)


def _are_fixed_points(previous: Equation, statement: Statement) -> bool:
    """Each has another unknown alone on its left, and again on its right."""
    rows = (previous.left, previous.right), (statement.left.term, statement.right.term)
    return rows[0][0] != rows[1][0] and all(isinstance(x, Var) and body and x in subterms(body) for x, body in rows)


def _is_condition(setting: Setting, statement: Statement, left: Term, right: Term) -> bool:
    r"""Like `\sum_i w_i = 1`: something free is tied to a number, and no sample mean or moment makes it a result."""
    if statement.is_supposed or statement.link in (Link.WHERE, Link.CONDITION):
        return statement.is_last or not names_in(right) or not names_in(left)
    if doubts.is_general(statement, names_in(left, right)):
        return False
    if is_moment_equation(setting, left, right) and not estimated_by(print_term(left)):
        return True
    fixed, side = (right, left) if names_in(left) else (left, right)
    letters = names_in(side) - SIZES
    is_tied = not names_in(fixed) or (isinstance(fixed, Var) and name_of(fixed) not in letters and bool(letters))
    if not ((statement.is_last or left == build.ZERO) and is_tied and names_in(side)):
        return False
    if any(name.is_estimate for name in letters) and not any(moments_in(side)):
        return True
    computed = has(side, Binder.INTEGRAL, Binder.LIMIT, Binder.DERIVATIVE, Op.INFINITY, *MOMENTS)
    whole = build.add(side, fixed)
    return not computed and bool(letters) and setting.unfolded(whole, observed=True) == whole
