"""What the text has said so far."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from symbolic.documents.model import Excerpt
from symbolic.families import Family
from symbolic.latex import print_term
from symbolic.terms import Law, Term, Var

GIVEN = -1  # the section of what the user supplies: it never goes stale
_ENTANGLED = 50
REMEMBERED = 4  # how many earlier equations, or earlier values of one left side, a step is held against


@dataclass(frozen=True, slots=True)
class Definition:
    r"""`head = body`. The body is None where it could not be read, so the name is at least not a free variable.

    The head is a variable, its square, or a call; `parameters` are its arguments or indices, and may be squares too.
    """

    head: Term
    parameters: tuple[Term, ...]
    body: Term | None
    section: int
    step: int | None = None  # the step that claimed it, where it is a solution rather than a mere name
    latest: tuple[Term, int] | None = None  # what the text last said that it equals, and in which step
    domain: tuple[Term, ...] = ()  # its side conditions
    early: bool = False  # taken from a "where" that the reader has not reached yet


@dataclass(frozen=True, slots=True)
class Distribution:
    law: Law
    domain: tuple[Term, ...]  # of its parameters
    family: Family | None = None


@dataclass(frozen=True, slots=True)
class Modelled:
    """`readings` holds the standard parametrisation first, and nothing for "any distribution"."""

    variable: Var
    text: str
    section: int
    readings: tuple[Distribution, ...] = ()
    independent: bool = True
    identical: bool = True
    vague: bool = False  # the text says more about it than was understood


def any_distribution(variable: Var, section: int) -> Modelled:
    """All that is known of it is that it is random."""
    return Modelled(variable, "", section, independent=False, identical=False)


@dataclass(frozen=True, slots=True)
class Fact:
    """Conditions that stand together, such as the two halves of `0 < p < 1`."""

    conditions: tuple[Term, ...]
    text: str
    step: int | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """A value that a free variable takes for a while: "setting c = 0"."""

    definition: Definition
    until: float | None  # the last formula in which the text may be relied on to mean it; None for none


@dataclass(frozen=True, slots=True)
class Equation:
    """An equation that the next rows may rearrange or solve."""

    left: Term
    right: Term
    step: int
    display: int
    unknown: str | None = None  # the variable of the derivative that was set to zero
    solving: bool = False  # it is known to be a condition that is being solved

    @property
    def text(self) -> str:
        return f"{print_term(self.left)} = {print_term(self.right)}"


@dataclass(frozen=True, slots=True)
class Said:
    """What a left side was said to equal, or to be proportional to."""

    term: Term
    excerpt: Excerpt
    section: int
    step: int
    in_theorem: bool
    is_premise: bool = False  # it was assumed, not shown
    proportional: bool = False
    local: tuple[Fact, ...] = ()


@dataclass(slots=True)
class Scope:
    """Tables are by `names.key_of`."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    models: dict[str, Modelled] = field(default_factory=dict)
    density: Modelled | None = None  # a density that the text defines and ties to no variable
    independent: list[frozenset[str]] = field(default_factory=list)
    constants: set[str] = field(default_factory=set)
    givens: list[Fact] = field(default_factory=list)
    domains: dict[str, Fact] = field(default_factory=dict)
    constraints: list[Fact] = field(default_factory=list)
    cases: dict[str, Case] = field(default_factory=dict)
    equations: list[Equation] = field(default_factory=list)
    estimates: dict[str, Term] = field(default_factory=dict)  # a parameter, and what it was solved to be
    said: dict[Term, tuple[Said, ...]] = field(default_factory=dict)
    changed: dict[str, int] = field(default_factory=dict)  # the step that last gave a variable a value or a range
    families_named: set[str] = field(default_factory=set)  # those that the prose last named, by first symbol
    seen: set[str] = field(default_factory=set)
    entangled: list[set[str]] = field(
        default_factory=list
    )  # the names of each relation that was neither checked nor used
    section: int = 0
    remodelled: int = 0  # the section in which a variable last got another law
    formula: int = 0
    reach: float = 0  # the last formula for which a value that is set now holds
    display: int = 0
    in_theorem: bool = False
    hints_at_model: bool = False  # the prose speaks of a distribution that was not understood

    def copy(self) -> Scope:
        tables = {name: getattr(self, name) for name in self.__slots__}
        return replace(self, **{name: table.copy() for name, table in tables.items() if hasattr(table, "copy")})

    def bounds(self) -> Iterator[Term]:
        """The conditions that are in force, those on the parameters of the models included."""
        yield from (term for fact in (*self.givens, *self.domains.values()) for term in fact.conditions)
        models = (*self.models.values(), *filter(None, [self.density]))
        yield from (term for model in models for reading in model.readings[:1] for term in reading.domain)

    def entangle(self, keys: set[str]) -> None:
        self.entangled = [*self.entangled, keys][-_ENTANGLED:]

    def doubt_independence(self) -> None:
        """The prose speaks of dependence, so a sample's entries are no longer taken to be independent."""
        for key, model in self.models.items():
            if model.variable.indices and model.section != GIVEN:
                self.models[key] = replace(model, independent=False, vague=True)

    def is_stale(self, section: int) -> bool:
        return section not in (GIVEN, self.section)

    def start_section(self) -> None:
        """Names carry over, but the new section may give them other meanings."""
        self.section += 1
        self.cases.clear()
        self.entangled.clear()
        self.equations.clear()
