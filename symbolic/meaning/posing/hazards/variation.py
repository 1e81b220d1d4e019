"""Letters that are held fixed under a limit, a derivative or a sum, though they may move with its variable."""

import re
from collections.abc import Iterator, Set

from symbolic.latex import print_term
from symbolic.latex.spellings import GREEK
from symbolic.meaning.binding.declarations import Constant, Constraint, Definition, Glossed, Revisited, Tie, Value
from symbolic.meaning.names import SIZES, Name, estimated_by, name_of, subscript_letters
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.unfold import LIMITS, may_stay_fixed
from symbolic.meaning.rewriting import (
    hidden_slopes,
    names_in,
    operands,
    outside_moments,
    parts_with,
)
from symbolic.terms import (
    Bind,
    Binder,
    Call,
    Form,
    Op,
    Term,
    Var,
    children,
    subterms,
)
from symbolic.terms.tree import op_of

_COMPLEMENTS = {"p": "q"}
_LAGGED = re.compile(r"_\{[a-z]-1\}")
_DATA = frozenset("NXY")


def vanishing_slopes(sides: tuple[Term, Term]) -> Iterator[str]:
    """Nobody writes dμᵢ/dηᵢ for 0, or equates two derivatives because both vanish."""
    left, right = map(hidden_slopes, sides)
    for name in (slope.body for slope in (*left, *right) if isinstance(slope.body, Var)):
        yield f"the text does not say how {print_term(name)} varies under the derivative"
    if left and right:
        yield "on each side a derivative's operand does not show its variable"


def in_a_subscript(sides: tuple[Term, Term]) -> Iterator[str]:
    for binder, variable, body in (found for side in sides for found in _operators(side)):
        parts = [x for x in subterms(body) if isinstance(x, Var | Call) and binder is not Binder.SUM]
        under = [x for x in parts if x.name.endswith(f"_{variable.text}")]
        is_an_argument = any(isinstance(x, Call) and x.args == (variable.variable,) for x in under)  # as l_x is
        for part in parts:
            is_under = variable.text in subscript_letters(part.name) or (is_an_argument and part in under)
            is_hidden = is_under and variable not in names_in(part)
            is_open = binder in LIMITS and isinstance(part, Var) and variable in names_in(*part.indices)
            if is_hidden or (is_open and part in subterms(outside_moments(body))):
                yield f"{print_term(part)} may vary with {variable}"


def held_fixed(setting: Setting, sides: tuple[Term, Term]) -> Iterator[str]:
    for binder, variable, body in (found for side in sides for found in _operators(side)):
        rules = (_by_formula, _in_a_limit) if binder in LIMITS else (_by_formula, _in_a_derivative)
        for name in sorted(names_in(outside_moments(body)) - {variable}):
            is_moved = binder is Binder.DERIVATIVE and setting.lenient and _by_a_relation(setting, name, variable)
            if is_moved or (not name.arity and any(rule(setting, binder, name, variable) for rule in rules)):
                yield f"{name} may vary with {variable}"


def _operators(side: Term) -> Iterator[tuple[Binder, Name, Term]]:
    """A skeleton has its derivatives as calls."""
    for part in parts_with(side, *LIMITS, Binder.DERIVATIVE, Binder.SUM, Call):
        if isinstance(part, Bind) and part.binder in (*LIMITS, Binder.DERIVATIVE, Binder.SUM):
            yield part.binder, name_of(part.variable), part.body
        elif isinstance(part, Call) and part.form is Form.SLOPE:
            yield from ((Binder.DERIVATIVE, name, part.args[0]) for name in sorted(names_in(*part.args[2:])))


def _by_formula(setting: Setting, binder: Binder, name: Name, variable: Name) -> bool:
    """One that was not put in. A skeleton's derivative lets a defined name vary by itself."""
    scope = setting.scope
    own = scope.get(Value, name) or (scope.definition(name) if binder is Binder.SUM else None)
    if own is None or own.body is None or binder is Binder.DERIVATIVE or variable not in names_in(own.body):
        return False
    return binder is Binder.SUM or not may_stay_fixed(own.body, variable.text)


def _by_a_relation(setting: Setting, name: Name, variable: Name) -> bool:
    """μ moves with β after log μ = βx, and a recursion's last entry as this one does."""
    scope = setting.scope
    if scope.get(Constant, name) or scope.definition(name):
        return False
    related = list[Set[Name]]()
    if name.letter in (*GREEK, "p") and "_" in str(name):
        related += (each.names for each in scope.all(Tie))
    if _LAGGED.search(name.text):
        entries = (each for each in scope.all(Definition) if each.name.letter == name.letter and "_" in str(each.name))
        related += (names_in(each.body) for each in entries if each.body)
    return any({name, variable} <= each for each in related)


def _in_a_limit(setting: Setting, _: Binder, name: Name, variable: Name) -> bool:
    scope = setting.scope
    model, described = scope.model(name), scope.unknown(name)
    if (model and variable in model.parameters) or (described and variable in described.mentions):
        return True
    if (name.letter == variable.text and Name(name.letter) in SIZES) or _is_a_total(setting, name):
        return True  # n₁ is a part of n
    equations = (x for each in scope.all(Constraint) for x in each.conditions if {name, variable} <= names_in(x))
    for sides in map(children, equations):
        if not (name.variable in sides and any(may_stay_fixed(side, variable.text) for side in sides)):
            return True
    own, other = (scope.last(Revisited, each.text) for each in (name, variable))
    places = [
        each.extent.place for each in (own, other) if each and each.extent.place.paragraph is scope.place.paragraph
    ]
    return len(places) == 2 and places[0].number == places[1].number < scope.place.number


def _in_a_derivative(setting: Setting, binder: Binder, name: Name, variable: Name) -> bool:
    scope = setting.scope
    if binder is not Binder.DERIVATIVE or not setting.lenient or scope.definition(name) or scope.get(Constant, name):
        return False
    if estimated_by(name.text) in ("y", "Y") and variable.letter not in "yY":
        return True  # a prediction
    own = scope.definition(variable)
    if own and own.body and names_in(own.body) == {name}:
        return True
    sums = (children(x) for each in scope.all(Constraint) for x in each.conditions if op_of(x) is Op.EQUAL)
    if any({*operands(left, Op.ADD)} == {name.variable, variable.variable} and not names_in(x) for left, x in sums):
        return True
    return _is_a_total(setting, name) or _COMPLEMENTS.get(variable.text) == name.text


def _is_a_total(setting: Setting, name: Name) -> bool:
    """A capital that words describe is mostly a sum or a normalising constant."""
    described = setting.scope.unknown(name)
    is_described = described.may_be_random if described else setting.scope.get(Glossed, name.text) is not None
    return is_described and name.is_capital and name.letter not in _DATA and name.text not in setting.usage.nonscalars
