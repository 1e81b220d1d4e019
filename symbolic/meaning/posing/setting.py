"""All that a relation is read against, and the claim that it makes there."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symbolic.latex import print_claim, print_term
from symbolic.meaning.elaboration.translator import MATRICES, has_nonscalar
from symbolic.meaning.elaboration.usage import Usage
from symbolic.meaning.names import is_plain
from symbolic.meaning.notation import FUNCTION_LETTERS
from symbolic.meaning.posing.gathering import Gathering
from symbolic.meaning.posing.randomness import Randomness
from symbolic.meaning.posing.unfold import Manner, Unfolder
from symbolic.meaning.rewriting import has, keys_in, moments_in
from symbolic.meaning.scope import Fact, Modelled, Scope
from symbolic.meaning.steps import Attempt, Uncheckable
from symbolic.terms import (
    Bind,
    Binder,
    Call,
    Claim,
    Op,
    Relation,
    Term,
    Var,
    free_names,
    subterms,
)


@dataclass(frozen=True, slots=True)
class Posed:
    """An attempt, with what was met on the way to it."""

    attempt: Attempt
    unfolder: Unfolder
    randomness: Randomness
    models: tuple[Modelled, ...]
    sizes: frozenset[str]
    known: frozenset[str]  # names that are quantities in their own right: sizes, parameters, what is declared

    @property
    def claim(self) -> Claim:
        return self.attempt.claim


@dataclass(frozen=True, slots=True)
class Setting:
    scope: Scope
    usage: Usage
    lenient: bool  # a document's author leaves things unsaid; the givens of a single claim are complete
    aliases: dict[str, str] = field(default_factory=dict)  # letters met in the wrong case, for the reader to report

    def copy(self) -> "Setting":
        return Setting(self.scope.copy(), self.usage, self.lenient)

    def unfolder(self, manner: Manner | None = None) -> Unfolder:
        return Unfolder(self.scope, self.usage, self.lenient, manner or Manner())

    def unfolded(self, term: Term, manner: Manner | None = None, *, observed: bool = False) -> Term | None:
        try:
            return self.unfolder(replace(manner or Manner(), observed=observed)).term(term)
        except Uncheckable:
            return None

    def is_open(self, term: Term) -> bool:
        """Whether it rests on a function that is not defined, or cannot be unfolded."""
        unfolded = self.unfolded(term)
        return unfolded is None or has(unfolded, Call)

    def pose(
        self, left: Term, relation: Relation, right: Term, local: Sequence[Fact] = (), manner: Manner | None = None
    ) -> Posed:
        unfolder = self.unfolder(manner)
        unfolder.dependents = _dependents(self.scope, left, right)
        unfolder.assume_support = not (has(left, Op.IF) or has(right, Op.IF) or self._is_placed(left, right, local))
        sides = [unfolder.term(left), unfolder.term(right)]
        if unfolder.kept_data and any(moments_in(*sides)):
            return self.pose(left, relation, right, local, replace(unfolder.manner, observed=False))
        if any(map(has_nonscalar, sides)):
            raise Uncheckable(MATRICES)
        gathering = Gathering(unfolder, sides, relation)
        gathering.run(local)
        claim = Claim(gathering.sides[0], relation, gathering.sides[1], gathering.context())
        definitions = [
            f"{print_term(used.head)} = {print_term(used.body)}" for used in unfolder.used.values() if used.body
        ]
        attempt = Attempt(
            claim,
            reading=print_claim(Claim(left, relation, right)),
            assumes=tuple(dict.fromkeys((*gathering.texts, *definitions))),
            uses=tuple(used.step for used in unfolder.used.values() if used.step is not None),
            follows=tuple(gathering.steps),
        )
        models = tuple(gathering.models.values())
        return Posed(
            attempt, unfolder, gathering.randomness, models, frozenset(gathering.sizes), frozenset(gathering.known)
        )

    def _is_placed(self, left: Term, right: Term, local: Sequence[Fact]) -> bool:
        """Whether the text says where the point of a density lies, which may be outside its support."""
        points = {name for name in free_names(left) | free_names(right) if name.upper() in self.scope.models}
        return any(points & keys_in(*fact.conditions) for fact in (*local, *self.scope.domains.values()))


def _dependents(scope: Scope, *terms: Term) -> dict[str, str]:
    """An undefined name that is differentiated is a function of that variable, not a constant."""
    found: dict[str, str] = {}
    for part in (part for term in terms for part in subterms(term)):
        if (
            isinstance(part, Bind)
            and part.binder is Binder.DERIVATIVE
            and part.variable.name not in free_names(part.body)
        ):
            names = free_names(part.body)
            functions = (
                name
                for name in names
                if (len(names) == 1 and isinstance(part.body, Var)) or name in FUNCTION_LETTERS or not is_plain(name)
            )
            found |= {name: part.variable.name for name in sorted(functions) if not name.startswith(r"\bar")}
    return found
