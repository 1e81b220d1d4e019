"""A statement read again as one about open laws, with what its names stand for put in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from symbolic.latex import print_term
from symbolic.latex.syntax import Node, Script, walk
from symbolic.meaning.binding.declarations import Declaration
from symbolic.meaning.names import name_of, under_square, written_name
from symbolic.meaning.notation import Ambiguity
from symbolic.meaning.posing.arguments import refuse_other_font
from symbolic.meaning.posing.hazards import symbols
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.probability.declarations import Quantity, Signature, is_superseded
from symbolic.meaning.probability.network import Network
from symbolic.meaning.probability.translator import LawTranslator, calls_written
from symbolic.meaning.probability.variables import with_runs_split, with_values_named
from symbolic.meaning.rewriting import rewritten
from symbolic.meaning.steps import Premise, Uncheckable, Unread
from symbolic.terms import (
    REAL,
    Bind,
    Binder,
    Call,
    Event,
    Form,
    Probability,
    Term,
    Var,
    children,
    map_children,
    substitute,
)
from symbolic.terms.joint import events_in, probabilities_in

_LETTERS = frozenset(("p", "P", "Pr", "Prob", "q", "Q", "f", "r", r"\pi", "H", "h", "I", "KL", "D", "E", "Var", "Cov"))
_DEEPEST = 8


@dataclass(slots=True)
class Rereading:
    setting: Setting
    statement: Statement
    reader: LawTranslator
    written: tuple[Term, Term]
    sides: tuple[Term, Term] = field(init=False)  # with the definitions put in
    used: dict[str, Declaration] = field(default_factory=dict)  # those definitions, by their text

    def __post_init__(self) -> None:
        left, right = with_values_named(with_runs_split([self.unfolded(side) for side in self.written]))
        self.sides = left, right
        if any(_computes_with(side, self.reader.vectors) for side in self.sides):
            raise Uncheckable("it computes with vectors")
        if reason := next(symbols.glossed(self.setting, self.sides), None):
            raise Uncheckable(reason)

    @classmethod
    def of(cls, setting: Setting, statement: Statement, chosen: Ambiguity | None = None) -> Rereading | None:
        """None where it has no such notation, or some that is not understood."""
        left, right, scope = statement.left.node, statement.right.node, setting.scope
        quantities = {each.name.text for each in scope.all(Quantity)}
        if left is None or right is None or not _may_have_laws((left, right), quantities):
            return None
        reader = LawTranslator(
            setting.usage,
            (left, right),
            {each.probability.law: each.probability for each in scope.all(Signature)},
            functions=quantities,
            random=(name.text for name in Network(setting).nodes),
            chosen=chosen,
        )
        try:
            return cls(setting, statement, reader, (reader.term(left), reader.term(right)))
        except (Unread, Uncheckable):
            return None

    def others(self) -> Iterator[tuple[Ambiguity, Rereading]]:
        for ambiguity in (each for each in Ambiguity if each in self.reader.met and not each.condition):
            if other := Rereading.of(self.setting, self.statement, ambiguity):
                yield ambiguity, other

    def conventions(self) -> Iterator[tuple[Ambiguity, Rereading]]:
        for ambiguity in (each for each in Ambiguity if each in self.reader.met and each.condition):
            if self.setting.lenient and (other := Rereading.of(self.setting, self.statement, ambiguity)):
                yield ambiguity, other

    def premise(self, declaration: Declaration, text: str) -> Premise:
        self.setting.sources[text] = declaration.source
        return Premise(text)

    def premises(self) -> list[Premise]:
        return [self.premise(declaration, text) for text, declaration in self.used.items()]

    def quantity(self, term: Term) -> Quantity | None:
        """Authors shorten and lengthen its list of arguments, and may leave it out."""
        if not isinstance(term, Var | Call):
            return None
        alike = (each for each in reversed(self.setting.scope.all(Quantity)) if each.name.text == term.name)
        found = self.setting.scope.get(Quantity, name_of(term)) or next(alike, None)
        return None if found and is_superseded(found, self.setting.scope.definition(name_of(term))) else found

    def unfolded(self, term: Term, bound: frozenset[str] = frozenset(), depth: int = 0) -> Term:
        if depth > _DEEPEST:
            raise Uncheckable("its definitions rest on each other")
        match term:
            case Probability():
                return term
            case Bind(binder, variable, body, limits):
                ends = tuple(self.unfolded(limit, bound, depth) for limit in limits)
                return Bind(binder, variable, self.unfolded(body, bound | {variable.name}, depth), ends)
            case Call(_, (body, *settings), Form.AT) if all(isinstance(name, Var) for name in settings[::2]):
                values = dict(zip(map(print_term, settings[::2]), settings[1::2], strict=True))
                return substitute(self.unfolded(body, bound.union(values), depth), values)
            case Var() | Call() if term.name not in bound and (value := self._value(term)):
                return self.unfolded(value, bound, depth + 1)
        return map_children(term, lambda child: self.unfolded(child, bound, depth))

    def _value(self, term: Var | Call) -> Term | None:
        if quantity := self.quantity(term):
            self.used[quantity.text] = quantity
            return _applied(quantity, term)
        definition = self.setting.scope.definition(name_of(term))
        if definition is None or any(event.value == term for event in events_in(*self.written)):
            return None
        names = [each.name for each in definition.parameters if isinstance(each, Var) and not each.indices]
        if definition.body is None or len(names) < len(definition.parameters) or under_square(definition.head):
            raise Uncheckable(f"the definition of {print_term(term)} could not be used")
        self.used[definition.text] = definition
        values = dict(zip(names, term.args if isinstance(term, Call) else term.indices, strict=True))
        refuse_other_font(definition, [Var(name) for name, value in values.items() if value != Var(name)])
        return substitute(rewritten(definition.body, self.reader.over_values), values)


def _computes_with(term: Term, vectors: set[str]) -> bool:
    """A vector may be the value of a variable, an argument of an open function, or what a gradient is taken in."""
    match term:
        case Var(name, _, type_):
            return name in vectors or type_ != REAL
        case Probability() | Event():
            return False
        case Call(_, args, Form.FUNCTION):
            return any(_computes_with(arg, vectors) for arg in args if not isinstance(arg, Var))
        case Bind(Binder.DERIVATIVE, _, body):
            return _computes_with(body, vectors)
    return any(_computes_with(child, vectors) for child in children(term))


def _applied(quantity: Quantity, term: Var | Call) -> Term:
    own, args = (
        each.args if isinstance(each, Call) else getattr(each, "indices", ()) for each in (quantity.head, term)
    )
    if len(own) != len(args):
        if not ({*args} <= {*own} or {*own} <= {*args}):
            raise Uncheckable(f"the arguments of {print_term(term)} do not match its definition")
        return quantity.body
    laws = {each.law for each in probabilities_in(quantity.body)}
    changed = [(old, new) for old, new in zip(own, args, strict=True) if old != new]
    if not all(isinstance(old, Var) and not old.indices and old.name not in laws for old, _ in changed):
        raise Uncheckable(f"{print_term(term)} is taken at another law than in its definition")
    values = {print_term(old): new for old, new in changed}
    if substitute(quantity.body, values) == quantity.body and values:
        raise Uncheckable(f"the definition of {print_term(quantity.head)} does not show its arguments")
    return substitute(quantity.body, values)


def _may_have_laws(sides: tuple[Node, Node], quantities: set[str]) -> bool:
    if any(name.symbol.text in _LETTERS for name, _ in calls_written(sides)):
        return True
    parts = [part for side in sides for part in walk(side)]
    names = (name for part in parts if (name := written_name(part)))
    is_averaged = any(isinstance(part, Script) and getattr(part.base, "opener", "") == r"\langle" for part in parts)
    return is_averaged or any(
        name.subscripted in quantities or (name.symbol.text == "E" and name.below) for name in names
    )
