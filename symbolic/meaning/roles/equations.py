"""Equations that are conditions: a score set to zero, and the rows that rearrange it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symbolic.latex import Link, print_term
from symbolic.meaning.names import as_name, estimated_by
from symbolic.meaning.notation import LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.questions import ask, or_assumed
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.rewriting import for_every_index, has, keys_in, moments_in
from symbolic.meaning.roles.heads import is_moment_equation
from symbolic.meaning.scope import REMEMBERED, Equation, Fact
from symbolic.meaning.statements import Statement
from symbolic.meaning.steps import REARRANGEMENT, Doubt, Question, Role, Uncheckable
from symbolic.terms import MOMENTS, Apply, Bind, Binder, Call, Form, Op, Relation, Term, Var, build, free_names

CONDITION = "a condition"
_SET_TO_ZERO = re.compile(r"(?:derivative|differentiat|score)[^.]*\b(?:zero|vanish)", re.IGNORECASE)


def _differentiated_in(term: Term | None) -> str | None:
    """The variable, where the whole term is a derivative."""
    match term:
        case Bind(Binder.DERIVATIVE, variable, body, (point,)):
            name = as_name(point)
            return variable.name if point == variable or name is None else estimated_by(name.name) or name.name
        case Apply(Op.DIV, (body, _)) | Apply(Op.NEG, (body,)):
            return _differentiated_in(body)
        case Call(_, (body, *_), Form.AT):
            return _differentiated_in(body)
        case Call(_, (_, Var() as entry), Form.ENTRY_DERIVATIVE):
            return entry.name
    return None


def _open(setting: Setting, equation: Equation) -> None:
    setting.scope.equations = [*setting.scope.equations, equation][-2 * REMEMBERED :]


def read_score(setting: Setting, statement: Statement) -> Question | None:
    """A derivative "= 0" is a condition, unless it is zero anyway."""
    scope, left, right = setting.scope, statement.left.term, statement.right.term
    if left is None or right is None:
        return None
    head = statement.head.term if statement.head else None
    other = left if right == build.ZERO else right if left == build.ZERO else None
    unknown = _differentiated_in(other) or _differentiated_in(head)
    if other is None or unknown is None:
        return None
    if left == build.ZERO and head is not None:  # ℓ' = 0 = ...: the last side is the derivative
        implied = [each.attempt for each in implications(setting, right, left, statement.local, scope.equations[-1:])]
        _open(setting, Equation(right, build.ZERO, statement.number, scope.display, unknown, solving=True))
        question = ask(setting, statement.with_left(head))
        return replace(question, attempts=(*question.attempts, *implied)) if question.attempts else question
    _open(setting, Equation(other, build.ZERO, statement.number, scope.display, unknown, solving=True))
    return or_assumed(ask(setting, statement), "the derivative is set to zero")


def carry_on(setting: Setting, statement: Statement) -> None:
    """Where a chain goes on from an equation, as in `0 = ℓ' = ...`, its last side is what the next row works on."""
    equations, left, right = setting.scope.equations, statement.left.term, statement.right.term
    if equations and equations[-1].step == statement.number - 1 and right is not None and keys_in(right):
        last = equations[-1]
        equations[-1] = replace(
            last, left=last.right if last.left == left else last.left, right=right, step=statement.number
        )


def _unknowns(setting: Setting, *terms: Term) -> frozenset[str]:
    """Estimates stay unknowns while their equation is being solved, even if a theorem has given them already."""
    solving = {equation.unknown for equation in setting.scope.equations}
    names = frozenset[str]().union(*map(free_names, terms))
    return frozenset(name for name in names if estimated_by(name) in solving - {None})


def implications(
    setting: Setting, left: Term, right: Term, local: tuple[Fact, ...], equations: list[Equation]
) -> Iterator[Posed]:
    """That `left = right` holds wherever one of the equations does, or wherever they all do."""
    written = free_names(left) | free_names(right)
    hats = [
        (parameter, name) for name in sorted(written) if (parameter := estimated_by(name)) and parameter not in written
    ]
    for group in [[equation] for equation in equations] + [equations] * (len(equations) > 1):
        manner = Manner(_unknowns(setting, left, right, *(side for each in group for side in (each.left, each.right))))
        premises = [_with_hats(equation, hats) for equation in group]
        facts = [Fact((build.equal(each.left, each.right),), each.text, each.step) for each in premises]
        with suppress(Uncheckable):
            posed = setting.pose(left, Relation.EQUAL, right, (*local, *facts), manner)
            premise = setting.pose(premises[0].left, Relation.EQUAL, premises[0].right, local, manner).claim
            if group[0].step in posed.attempt.follows:
                yield replace(posed, attempt=replace(posed.attempt, rule=REARRANGEMENT, premise=premise))


def _with_hats(equation: Equation, hats: list[tuple[str, str]]) -> Equation:
    """A parameter often gains its hat halfway through the solving."""
    written = free_names(equation.left) | free_names(equation.right)
    settings = [Var(part) for pair in hats if pair[1] not in written for part in pair]
    if not settings:
        return equation
    return replace(equation, left=build.at(equation.left, *settings), right=build.at(equation.right, *settings))


def read_other(setting: Setting, statement: Statement) -> Question:
    """A first step with no name alone on a side: an identity, a rearrangement of an earlier row, or a condition."""
    scope, left, right = setting.scope, statement.left.term, statement.right.term
    question = ask(setting, statement)
    if left is None or right is None:
        return question
    scores = _announced_scores(setting, statement, left, right)
    recent = scores or _recent(setting, statement)
    implied = list(implications(setting, left, right, statement.local, recent))
    continues = bool(implied) and (bool(scores) or _continues(setting, statement, recent[0]))
    is_solved = statement.is_solved and statement.is_last and not _differentiated_in(left)
    solving = continues or is_solved or _is_condition(setting, statement, left, right)
    if solving or not statement.local:
        unknown = recent[0].unknown if continues and len(scores) < 2 else None
        _open(setting, Equation(left, right, statement.number, scope.display, unknown, solving))
    if question.role is Role.CLAIM:
        others = (replace(each.attempt, fullest=continues and each is implied[0]) for each in implied)
        question = replace(question, attempts=(*question.attempts, *others))
    if continues:
        free = keys_in(*implied[0].claim.context.conditions)
        return replace(question, doubt=doubts.find(setting, implied[0], free=free), rescues=())
    if solving:
        is_estimating = any(estimated_by(name) or name.startswith(r"\bar") for name in keys_in(left, right))
        if not (is_solved or is_estimating or is_moment_equation(setting, left, right)):
            constraint = Fact((for_every_index(build.equal(left, right)),), statement.text, statement.number)
            scope.constraints = [*scope.constraints, constraint][-REMEMBERED:]
        return or_assumed(question, CONDITION)
    is_near = any(each.solving and keys_in(each.left, each.right) & keys_in(left, right) for each in recent[:1])
    return _as_identity(setting, statement, question, is_adrift=is_near and not implied)


def _as_identity(setting: Setting, statement: Statement, question: Question, *, is_adrift: bool) -> Question:
    """One that stands alone may yet be an equation: it may follow from the last one, or bear on later steps."""
    if not statement.is_last or question.claim is None:
        return question
    sides = build.add(question.claim.left, question.claim.right)
    if question.doubt and not question.doubt.open and not has(sides, Binder.DERIVATIVE, *MOMENTS):
        setting.scope.entangle(keys_in(sides))
    if is_adrift and question.doubt is None:
        return replace(question, doubt=Doubt("it may follow from the equation before it"))
    return question


def _recent(setting: Setting, statement: Statement) -> list[Equation]:
    """The equations that a row may follow from, the latest first: those being solved, or those just above it."""
    display, led_to = setting.scope.display, statement.link is Link.ARROW

    def is_near(equation: Equation) -> bool:
        if equation.solving:
            return equation.display >= display - 3
        return equation.display >= display - led_to and (led_to or not any(moments_in(equation.left, equation.right)))

    return list(filter(is_near, reversed(setting.scope.equations)))[:3]


def _announced_scores(setting: Setting, statement: Statement, left: Term, right: Term) -> list[Equation]:
    """After "setting the derivative to zero", the row must follow from a derivative of the last function defined."""
    scope = setting.scope
    is_first_row = not any(each.display == scope.display and each.solving for each in scope.equations)
    if not (statement.is_last and is_first_row and _SET_TO_ZERO.search(statement.words)) or has(
        left, Binder.DERIVATIVE
    ):
        return []
    objectives = [
        known.head
        for known in scope.definitions.values()
        if not scope.is_stale(known.section) and _is_objective(known.head)
    ]
    if not objectives or setting.is_open(objectives[-1]):
        return []
    objective = objectives[-1]
    letters = free_names(objective if isinstance(objective, Call) else setting.unfolded(objective) or objective)
    written = {estimated_by(name) or name for name in free_names(left) | free_names(right)}
    unknowns = sorted(letters - {"n", "N"}, key=lambda name: (name not in written, name))[:3]
    return [
        Equation(build.derivative(Var(name), objective), build.ZERO, -1, scope.display, name, True) for name in unknowns
    ]


def _is_objective(head: Term) -> bool:
    return isinstance(head, Var | Call) and head.name in LIKELIHOODS | LOG_LIKELIHOODS


def _continues(setting: Setting, statement: Statement, previous: Equation) -> bool:
    """Whether the row is offered as following from an equation that is being solved. Two rows "= 0" are a system."""
    next_row = previous.display == setting.scope.display and statement.link is Link.ROW
    if next_row and previous.unknown is None and build.ZERO in (statement.left.term, statement.right.term):
        return False
    return previous.solving and (
        statement.link is Link.ARROW
        or (next_row and (previous.unknown is not None or statement.is_solved or not statement.is_supposed))
    )


def _is_condition(setting: Setting, statement: Statement, left: Term, right: Term) -> bool:
    r"""Like `\sum_i w_i = 1`: something free is tied to a number, and no sample mean or moment makes it a result."""
    if statement.is_supposed or statement.link in (Link.WHERE, Link.CONDITION):
        return statement.is_last or not keys_in(right)
    if is_moment_equation(setting, left, right) and not estimated_by(print_term(left)):
        return True
    fixed, side = (right, left) if keys_in(left) else (left, right)
    is_tied = not keys_in(fixed) or (
        isinstance(fixed, Var) and fixed.name not in keys_in(side) and keys_in(side) - {"n", "N"}
    )
    if not (statement.is_last and is_tied and keys_in(side)):
        return False
    if any(map(estimated_by, free_names(side))) and not any(moments_in(side)):
        return True
    computed = has(side, Binder.INTEGRAL, Binder.LIMIT, Binder.DERIVATIVE, Op.INFINITY) or any(moments_in(side))
    return (
        not computed
        and setting.unfolded(build.add(side, fixed), observed=True) == build.add(side, fixed)
        and bool(keys_in(side) - {"n", "N"})
    )
