"""A name for which an open equation was to be solved. Its value is substituted back."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symbolic.latex import Link, print_claim, print_term
from symbolic.meaning.names import as_name, estimated_by, shown
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.questions import or_assumed
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.rewriting import keys_in, put
from symbolic.meaning.roles.equations import implications
from symbolic.meaning.roles.heads import Head, define, head_of
from symbolic.meaning.scope import Case, Definition, Equation, Fact
from symbolic.meaning.statements import Cue, Statement
from symbolic.meaning.steps import SUBSTITUTION, Doubt, Question, Role, Uncheckable
from symbolic.terms import Apply, Claim, Op, Relation, Term, Var, build, free_names


def read(setting: Setting, statement: Statement) -> Question | None:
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
        solved = (build.at(side, *settings) for side in (equation.left, equation.right, value))
        left, right, solution = solved
        at_solution = [part for target in targets for part in (target, solution)]
        with suppress(Uncheckable):
            sides = (build.at(side, *at_solution) for side in (left, right))
            inside = _off_boundary(setting, targets[0], solution)
            posed = setting.pose(
                next(sides), Relation.EQUAL, next(sides), (*statement.local, *inside), Manner(frozenset((name.name,)))
            )
            attempt = replace(
                posed.attempt,
                reading=print_claim(Claim(head.term, Relation.EQUAL, value)),
                assumes=(equation.text, *posed.attempt.assumes),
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
    if (estimated_by(name.name) or name.name) in free_names(
        setting.unfolded(value, Manner(frozenset((name.name,)))) or value
    ):
        doubt = doubt or Doubt("the solution still depends on the unknown")
    attempts = [each.attempt for each, _ in found]
    if len(system := [each for each in reversed(scope.equations) if each.solving][:3]) > 1 or doubt:
        attempts += [each.attempt for each in implications(setting, head.term, value, statement.local, system)][-1:]
    scope.equations = [each for each in scope.equations if all(each is not solved for _, solved in found)]
    scope.constraints = [fact for fact in scope.constraints if fact.step not in {solved.step for _, solved in found}]
    if estimated_by(name.name):
        define(setting, statement, head, value, statement.number)
    else:
        scope.estimates[name.name] = value if head.term == name else build.sqrt(value)
        scope.cases[head.key] = Case(Definition(head.term, (), value, scope.section, statement.number), None)
    question = Question(Role.CLAIM, attempts=tuple(attempts), doubt=doubt, lenient=True)
    return or_assumed(question, "a definition") if doubt and doubt.open and estimated_by(name.name) else question
