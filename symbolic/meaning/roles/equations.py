"""Equations that are conditions: a score set to zero, the rows that rearrange it, and its solution."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symbolic.latex import Link, print_claim, print_term
from symbolic.meaning.names import as_name, estimated_by, shown
from symbolic.meaning.notation import AT, ENTRY_DERIVATIVE
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.questions import ask, or_assumed
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.rewriting import MOMENTS, for_every_index, has, keys_in, moments_in, put
from symbolic.meaning.roles.heads import Head, define, head_of
from symbolic.meaning.scope import REMEMBERED, Case, Definition, Equation, Fact
from symbolic.meaning.statements import Cue, Statement
from symbolic.meaning.steps import REARRANGEMENT, SUBSTITUTION, Doubt, Question, Role, Uncheckable
from symbolic.terms import Apply, Bind, Binder, Call, Claim, Op, Relation, Term, Var, build, free_names

CONDITION = "a condition"


def _differentiated_in(term: Term | None) -> str | None:
    """The variable, where the whole term is a derivative."""
    match term:
        case Bind(Binder.DERIVATIVE, variable, body, (point,)):
            name = as_name(point)
            return variable.name if point == variable or name is None else estimated_by(name.name) or name.name
        case Apply(Op.DIV, (body, _)) | Apply(Op.NEG, (body,)):
            return _differentiated_in(body)
        case Call(name, (body, *_)) if name == AT:
            return _differentiated_in(body)
        case Call(name, (_, Var() as entry)) if name == ENTRY_DERIVATIVE:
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
        _open(setting, Equation(right, build.ZERO, statement.number, scope.display, unknown, solving=True))
        return ask(setting, replace(statement, left=statement.head or statement.left))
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


def read_solution(setting: Setting, statement: Statement) -> Question | None:
    """A name alone on one side, for which an open equation was to be solved. It is substituted back."""
    scope = setting.scope
    for named, value in ((statement.left, statement.right), (statement.right, statement.left)):
        head, name = head_of(setting, named.term), as_name(named.term) if named.term else None
        if head is None or name is None or name.indices or value.term is None or not statement.is_first:
            continue
        known = scope.definitions.get(head.key)
        if (known and not scope.is_stale(known.section)) or name.name in free_names(value.term):
            continue
        attempts = [
            found
            for equation in _solved(setting, statement, name)
            for found in _substituted(setting, statement, equation, head, value.term)
        ]
        if attempts:
            return _accept(setting, statement, head, value.term, attempts)
    return None


def _solved(setting: Setting, statement: Statement, name: Var) -> list[Equation]:
    """The equations that this name may be the solution of, the likeliest first."""
    scope, parameter = setting.scope, estimated_by(name.name) or name.name
    adjacent = statement.link is Link.ARROW or statement.cue is Cue.CONCLUDED

    def is_about(equation: Equation) -> bool:
        if equation.unknown:
            return equation.unknown == parameter
        near = equation.display >= scope.display - (2 if equation.solving else adjacent)
        return near and equation.solving and bool({name.name, parameter} & keys_in(equation.left, equation.right))

    sets_a_value = statement.is_supposed and parameter == name.name
    equations = (
        each
        for each in reversed(scope.equations)
        if not sets_a_value or (statement.display and each.display == scope.display)
    )
    return [equation for equation in equations if is_about(equation)]


def _substituted(
    setting: Setting, statement: Statement, equation: Equation, head: Head, value: Term
) -> Iterator[tuple[Posed, Equation]]:
    name = as_name(head.term)
    assert name is not None
    parameter = estimated_by(name.name) or name.name
    written = free_names(equation.left) | free_names(equation.right) | free_names(value)
    others = {other: estimate for other, estimate in setting.scope.estimates.items() if other != parameter}
    others |= {other: Var(each) for each in sorted(written) if (other := estimated_by(each)) and other != parameter}
    targets = [put(head.term, [(name, Var(each))]) for each in dict.fromkeys((parameter, name.name))]
    for estimates in ({}, others) if others else ({},):
        settings = [part for other, estimate in estimates.items() for part in (Var(other), estimate)]
        solved = (Call(AT, (side, *settings)) if settings else side for side in (equation.left, equation.right, value))
        left, right, solution = solved
        at_solution = [part for target in targets for part in (target, solution)]
        with suppress(Uncheckable):
            sides = (Call(AT, (side, *at_solution)) for side in (left, right))
            inside = _off_boundary(setting, targets[0], solution)
            posed = setting.pose(
                next(sides), Relation.EQUAL, next(sides), (*statement.local, *inside), Manner(frozenset((name.name,)))
            )
            attempt = replace(
                posed.attempt,
                reading=print_claim(Claim(head.term, Relation.EQUAL, value)),
                assumes=(print_claim(Claim(equation.left, Relation.EQUAL, equation.right)), *posed.attempt.assumes),
                rule=SUBSTITUTION,
                premise=setting.pose(
                    equation.left, Relation.EQUAL, equation.right, statement.local, Manner(frozenset((name.name,)))
                ).claim,
                follows=(equation.step, *posed.attempt.follows),
            )
            yield replace(posed, attempt=attempt), equation


def _off_boundary(setting: Setting, parameter: Term, solution: Term) -> Iterator[Fact]:
    """A sample that puts the solution on the edge of its domain, as all zeros do for p, says nothing of the score."""
    for condition in dict.fromkeys(setting.scope.bounds()):
        if isinstance(condition, Apply) and condition.op is Op.LESS and parameter in condition.args:
            edge = condition.args[condition.args[0] == parameter]
            yield Fact((build.apply(Op.UNEQUAL, solution, edge),), print_term(condition))


def _accept(
    setting: Setting, statement: Statement, head: Head, value: Term, found: list[tuple[Posed, Equation]]
) -> Question:
    scope, name = setting.scope, as_name(head.term)
    assert name is not None
    posed, equation = found[0]
    free = keys_in(*filter(None, (setting.unfolded(side) for side in (equation.left, equation.right))))
    estimates = {each for each in free_names(value) if estimated_by(each) in free}
    doubt = doubts.find(setting, posed, free=free | estimates)
    if strangers := keys_in(setting.unfolded(value) or value) - free - estimates - posed.known:
        doubt = doubt or Doubt(f"{shown(min(strangers))} is not in the equation that is being solved")
    scope.equations = [each for each in scope.equations if all(each is not solved for _, solved in found)]
    scope.constraints = [fact for fact in scope.constraints if fact.step not in {solved.step for _, solved in found}]
    if estimated_by(name.name):
        define(setting, statement, head, value, statement.number)
    else:
        scope.estimates[name.name] = value if head.term == name else build.sqrt(value)
        scope.cases[head.key] = Case(Definition(head.term, (), value, scope.section, statement.number), None)
    question = Question(Role.CLAIM, attempts=tuple(each.attempt for each, _ in found), doubt=doubt, lenient=True)
    return or_assumed(question, "a definition") if doubt and doubt.open and estimated_by(name.name) else question


def _implications(setting: Setting, statement: Statement, equations: list[Equation]) -> Iterator[Posed]:
    """That the row holds wherever an earlier one does, or wherever they all do."""
    left, right = statement.left.term, statement.right.term
    assert left is not None and right is not None
    hats = {
        parameter: name for name in sorted(free_names(left) | free_names(right)) if (parameter := estimated_by(name))
    }
    hats = {
        parameter: name for parameter, name in hats.items() if parameter not in free_names(left) | free_names(right)
    }
    groups = [[equation] for equation in equations] + [equations] * (1 < len(equations) <= 3)
    for group in groups:
        facts, hidden = [], _unknowns(setting, left, right)
        for equation in group:
            written = free_names(equation.left) | free_names(equation.right)
            settings = [Var(part) for pair in hats.items() if pair[1] not in written for part in pair]
            sides = [Call(AT, (side, *settings)) if settings else side for side in (equation.left, equation.right)]
            text = print_claim(Claim(equation.left, Relation.EQUAL, equation.right))
            facts.append(Fact((build.equal(*sides),), text, equation.step))
            hidden |= _unknowns(setting, equation.left, equation.right)
        with suppress(Uncheckable):
            posed = setting.pose(left, Relation.EQUAL, right, (*statement.local, *facts), Manner(hidden))
            premise = setting.pose(sides[0], Relation.EQUAL, sides[1], statement.local, Manner(hidden)).claim
            if group[0].step in posed.attempt.follows:
                yield replace(
                    posed,
                    attempt=replace(posed.attempt, rule=REARRANGEMENT, premise=premise),
                )


def read_other(setting: Setting, statement: Statement) -> Question:
    """A first step with no name alone on a side: an identity, a rearrangement of an earlier row, or a condition."""
    scope, left, right = setting.scope, statement.left.term, statement.right.term
    question = ask(setting, statement)
    if left is None or right is None:
        return question
    recent = [each for each in reversed(scope.equations) if each.display >= scope.display - (3 if each.solving else 1)]
    implied = list(_implications(setting, statement, recent[:3]))
    continues = bool(implied) and _continues(setting, statement, recent[0])
    is_solved = statement.is_solved and statement.is_last and not _differentiated_in(left)
    solving = continues or is_solved or _is_condition(setting, statement, left, right)
    if solving or not statement.local:
        _open(
            setting,
            Equation(left, right, statement.number, scope.display, recent[0].unknown if continues else None, solving),
        )
    if question.role is Role.CLAIM:
        others = (replace(each.attempt, fullest=continues and each is implied[0]) for each in implied)
        question = replace(question, attempts=(*question.attempts, *others))
    if continues:
        free = keys_in(*implied[0].claim.context.conditions)
        return replace(question, doubt=doubts.find(setting, implied[0], free=free), rescues=())
    if not solving:
        if (
            recent
            and recent[0].solving
            and recent[0].display >= scope.display - 1
            and not implied
            and statement.is_last
        ):
            question = replace(question, doubt=question.doubt or Doubt("it may follow from the equation before it"))
        is_algebraic = not has(build.add(left, right), Binder.DERIVATIVE, *MOMENTS)
        if question.doubt and not question.doubt.open and statement.is_last and is_algebraic:
            scope.entangle(keys_in(*filter(None, map(setting.unfolded, (left, right)))))
        return question
    if not is_solved and not any(estimated_by(name) or name.startswith(r"\bar") for name in keys_in(left, right)):
        constraint = Fact((for_every_index(build.equal(left, right)),), statement.text, statement.number)
        scope.constraints = [*scope.constraints, constraint][-REMEMBERED:]
    return or_assumed(question, CONDITION)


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
        and setting.unfolded(build.add(side, fixed)) == build.add(side, fixed)
        and bool(keys_in(side) - {"n", "N"})
    )
