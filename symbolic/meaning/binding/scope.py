"""The declarations that reach one place in the text."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import field
from enum import Enum, auto
from typing import Any, TypeVar

from symbolic.meaning.binding.declarations import (
    Barrier,
    Declaration,
    Definition,
    Density,
    Dependence,
    Extent,
    Fact,
    Function,
    Independent,
    Modelled,
    NewModel,
    Retraction,
    Revisited,
    Unknown,
)
from symbolic.meaning.binding.table import D, Table
from symbolic.meaning.names import Name
from symbolic.meaning.prose.outline import END, Place
from symbolic.meaning.rewriting import is_number, names_in
from symbolic.meaning.steps import Needs, Origin, Source
from symbolic.records import record, replace
from symbolic.terms import Term
from symbolic.terms.shapes import has_matrices

_T = TypeVar("_T")


class Lasts(Enum):
    """How long a declaration holds. None outlasts its case or exercise."""

    NEVER = auto()  # it can only excuse a step of its topic
    SENTENCE = auto()
    REACH = auto()
    PARAGRAPH = auto()
    TOPIC = auto()
    ON = auto()  # past its section only where the text goes on to use its parameters


@record
class Scope:
    """The table as it is seen from a place, by whatever is being read there."""

    table: Table = field(default_factory=Table)
    place: Place = field(default_factory=Place)
    source: Source = field(default_factory=Source)  # of what is declared now
    at_most: Lasts = Lasts.ON  # how long that can hold
    case_at_most: Lasts = Lasts.ON  # the same, for a special case
    display: int = 0  # how many displays have been read
    unsettled: int = 0  # how many sentences so far were not plain
    unread: int = 0  # how many with a formula were not understood
    letters: frozenset[Name] = frozenset()  # those that this topic uses
    trusting: bool = False  # it also sees what has lapsed or was only guessed, and ignores what was not understood
    _seen: dict[Any, Any] = field(default_factory=dict, init=False, compare=False)

    def declare(self, declaration: D, lasts: Lasts = Lasts.ON, origin: Origin | None = None) -> D:
        declared = self.stamped(declaration, lasts, origin)
        self.table.add(type(declared), declared.slot, declared, declared.extent.recalled)
        if isinstance(declared, Definition) and declared.name.is_function:
            self.declare(Function(declared.name), lasts)
        return declared

    def stamped(self, declaration: D, lasts: Lasts = Lasts.SENTENCE, origin: Origin | None = None) -> D:
        place, is_given = self.place, self.source.origin is Origin.GIVEN
        limit = self.case_at_most if declaration.is_special_case and not is_given else Lasts.ON
        lasts = min(lasts, self.at_most, limit, key=lambda each: each.value)
        spans = {Lasts.REACH: place.reach, Lasts.PARAGRAPH: place.paragraph, Lasts.TOPIC: place.topic}
        holds = spans[lasts].end if lasts in spans else {Lasts.NEVER: -1, Lasts.SENTENCE: place.number}.get(lasts, END)
        recalled = min(END if lasts is Lasts.ON else place.topic.end, place.exercise.end if place.exercise else END)
        holds = min(holds, recalled, *(span.end for span in (place.case, place.example) if span and not is_given))
        source = replace(self.source, unread=None if place.in_theorem else self.unread)
        if isinstance(declaration, Definition | Modelled | Density | Independent):
            source = replace(source, needs=Needs.SETTLED_TO_BLAME)
        if origin and source.origin in (Origin.STATED, Origin.CONVENTIONAL):
            source = replace(source, origin=origin)
        extent = Extent(place, holds, recalled, self.table.count, self.unsettled, lasts is Lasts.REACH)
        return replace(declaration, source=source, extent=extent)

    def amend(self, declaration: Declaration) -> None:
        """Puts a changed declaration in its own place, for the rest of this exercise."""
        until = min(declaration.extent.recalled, self.place.exercise.end if self.place.exercise else END)
        self.table.add(type(declaration), declaration.slot, declaration, until)

    def withdraw(self, kind: type[Declaration], slot: Hashable) -> None:
        if self.last(kind, slot):
            self.table.add(kind, slot, None, self.place.exercise.end if self.place.exercise else END)

    def last(self, kind: type[D], slot: Hashable = None) -> D | None:
        """The latest one that is remembered, whether or not it holds."""
        return next(self.table.history(kind, slot, self.place.number), None)

    def get(self, kind: type[D], slot: Hashable = None) -> D | None:
        if slot not in self.table.entries.get(kind, ()):
            return None
        return self.once((kind, slot), lambda: self._in_force(kind, slot))

    def once(self, key: object, compute: Callable[[], _T]) -> _T:
        """What is computed from this scope is kept until something is declared."""
        known: tuple[int, _T] | None = self._seen.get(key)
        if known is None or known[0] != self.table.count:
            known = self._seen[key] = self.table.count, compute()
        return known[1]

    def _in_force(self, kind: type[D], slot: Hashable) -> D | None:
        for declaration in self.table.history(kind, slot, self.place.number):
            if self.trusting or self.holds(declaration):
                return declaration
            if declaration.extent.holds >= self.place.number or self._is_cut_off(declaration):
                break
        return None

    def all(self, kind: type[D]) -> list[D]:
        """The latest last."""
        now = self.place.number
        return self.once(kind, lambda: [x for slot in self.table.slots(kind, now) if (x := self.get(kind, slot))])

    def remembered(self, kind: type[D]) -> list[D]:
        found = (self.last(kind, slot) for slot in self.table.slots(kind, self.place.number))
        return [each for each in found if each]

    def holds(self, declaration: Declaration) -> bool:
        origin, extent = declaration.source.origin, declaration.extent
        if extent.holds < self.place.number or origin is Origin.GUESSED:
            return False
        if isinstance(declaration, Independent) and self._is_denied(declaration):
            return False
        if origin is Origin.GIVEN:
            return True
        is_supposition = declaration.ends_at_barriers or isinstance(
            declaration, Modelled | Density | Independent | Fact
        )
        if (is_supposition or declaration.is_special_case) and self._is_retracted(declaration):
            return False
        return not self._is_cut_off(declaration) and (not self.is_inherited(declaration) or self._carries(declaration))

    def is_inherited(self, declaration: Declaration) -> bool:
        """Whether its section is over."""
        return (
            declaration.source.origin is not Origin.GIVEN and declaration.extent.place.section.end < self.place.number
        )

    def is_stale(self, declaration: Declaration) -> bool:
        """Whether a heading or a new model stands between, so that the text may give its names other meanings."""
        is_elsewhere = declaration.extent.place.topic is not self.place.topic
        return declaration.source.origin is not Origin.GIVEN and (is_elsewhere or self.is_outdated(declaration))

    def is_distant(self, declaration: Declaration) -> bool:
        """Whether a later paragraph has come back to its name in words that were not understood."""
        place = declaration.extent.place
        later = (self.last(Revisited, name.text.partition("(")[0]) for name in declaration.subjects)
        is_revisited = any(each and each.extent.place.number > place.paragraph.end for each in later)
        return is_revisited and declaration.source.origin is Origin.STATED and not place.in_theorem

    def is_outdated(self, declaration: Declaration) -> bool:
        change = self.last(NewModel)
        is_given = declaration.source.origin is Origin.GIVEN
        return change is not None and not is_given and declaration.extent.order < change.extent.order

    def _is_retracted(self, declaration: Declaration) -> bool:
        """A theorem's hypotheses stand through all the cases of its proof."""
        made = declaration.extent
        is_special = made.is_passing or declaration.is_special_case
        found = (self.last(Retraction, False), self.last(Retraction, True) if is_special else None)
        later = (each.extent for each in found if each and each.extent.order > made.order)
        return not made.place.in_theorem and any(each.place.topic is made.place.topic for each in later)

    def _is_cut_off(self, declaration: Declaration) -> bool:
        if not (declaration.ends_at_barriers or isinstance(declaration, Definition | Modelled | Independent | Fact)):
            return False
        barriers = (
            barrier
            for name in declaration.subjects
            for barrier in self.table.history(Barrier, name, self.place.number)
            if barrier.extent.holds >= self.place.number
        )
        is_definition, made = type(declaration) is Definition, declaration.extent.place.number
        return any(made < each.since and (each.cuts_definitions or not is_definition) for each in barriers)

    def _is_denied(self, independence: Independent) -> bool:
        """By words of dependence after it; or, where it is only a convention, anywhere in its paragraph."""
        own, origin = independence.extent, independence.source.origin
        for denial in self.remembered(Dependence):
            if denial.source.origin is Origin.GIVEN:
                applies = independence.names <= denial.names
            else:
                is_beside = origin is Origin.CONVENTIONAL and denial.extent.place.paragraph is own.place.paragraph
                applies = origin is not Origin.GIVEN and (denial.extent.order > own.order or is_beside)
                applies &= not denial.names or independence.names <= denial.names
            if applies:
                return True
        return False

    def _carries(self, declaration: Declaration) -> bool:
        """A later section goes on with a model if it uses that model's parameters."""
        later = (self.last(Revisited, name.text) for name in declaration.subjects)
        end = declaration.extent.place.section.end
        match declaration:
            case Modelled() if any(each and each.extent.place.number > end for each in later):
                return False  # words that were not understood may have made it another variable
            case Modelled(readings=readings) if readings:
                return not declaration.parameters.isdisjoint(self.letters)
            case Density(model):
                return not model.parameters.isdisjoint(self.letters)
            case Independent(names):
                return all(map(self._is_carried, names))
            case Definition(is_reused=True):
                return False
            case Definition(body=body) if body and has_matrices(body) and is_number(body):
                return False  # the numbers of an example
            case Fact(conditions):
                others = names_in(*conditions) - declaration.subjects
                return not others.isdisjoint(self.letters) or declaration.subjects <= self.parameters
        return declaration.is_carried_by(self.letters)

    def _is_carried(self, name: Name) -> bool:
        model = self.model(name)
        return bool(model and model.readings) or any(name in fact.subjects for fact in self.all(Fact))

    def definition(self, name: Name) -> Definition | None:
        return self.get(Definition, name)

    def functions(self) -> list[Definition]:
        """Those that the text has defined, the latest last."""
        found = (self.definition(each.name) for each in self.remembered(Function))
        return [each for each in found if each]

    def model(self, name: Name) -> Modelled | None:
        return self.get(Modelled, name)

    def has_law(self, name: Name) -> bool:
        model = self.model(name)
        return bool(model and model.readings)

    def unknown(self, name: Name) -> Unknown | None:
        found = None if self.trusting else self.get(Unknown, name)
        return found if found and not self.is_inherited(found) else None

    @property
    def density(self) -> Modelled | None:
        found = self.get(Density)
        return found.model if found else None

    @property
    def parameters(self) -> set[Name]:
        return {name for model in self.all(Modelled) for name in model.parameters}

    def bounds(self) -> Iterator[Term]:
        """The conditions that are in force, those on the parameters of the models included."""
        yield from (term for fact in self.all(Fact) for term in fact.conditions)
        models = (*self.all(Modelled), *filter(None, [self.density]))
        yield from (term for model in models for reading in model.readings[:1] for term in reading.domain)
