"""Makes a claim of a relation: unfolds it, and gathers the models and conditions that bear on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symbolic.latex import print_claim, print_term
from symbolic.meaning import conventions, laws
from symbolic.meaning.names import is_plain, key_of
from symbolic.meaning.notation import FUNCTION_LETTERS
from symbolic.meaning.randomness import Randomness
from symbolic.meaning.rewriting import for_every_index, has, keys_in, moments_in
from symbolic.meaning.scope import Fact, Modelled, Scope
from symbolic.meaning.standard import parameters_of
from symbolic.meaning.steps import Attempt, Uncheckable
from symbolic.meaning.translate import MATRICES, has_nonscalar
from symbolic.meaning.unfold import Manner, Unfolder
from symbolic.meaning.usage import Usage
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Claim,
    Context,
    Law,
    Model,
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
    """All that a relation is read against."""

    scope: Scope
    usage: Usage
    lenient: bool  # a document's author leaves things unsaid; the givens of a single claim are complete
    aliases: dict[str, str] = field(default_factory=dict)  # letters met in the wrong case, for the reader to report

    def copy(self) -> "Setting":
        return Setting(self.scope.copy(), self.usage, self.lenient)

    def unfolder(self, manner: Manner | None = None) -> Unfolder:
        return Unfolder(self.scope, self.usage, self.lenient, manner or Manner())

    def unfolded(self, term: Term, manner: Manner | None = None) -> Term | None:
        try:
            return self.unfolder(replace(manner or Manner(), observed=False)).term(term)
        except Uncheckable:
            return None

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
        gathering = _Gathering(self, unfolder, sides, relation)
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
    found = {}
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
                if len(names) == 1 and isinstance(part.body, Var) or name in FUNCTION_LETTERS or not is_plain(name)
            )
            found |= {name: part.variable.name for name in sorted(functions) if not name.startswith(r"\bar")}
    return found


@dataclass(slots=True)
class _Gathering:
    """Collects what shares a name with the claim, then what shares a name with that, and so on."""

    setting: Setting
    unfolder: Unfolder
    sides: list[Term]
    relation: Relation
    conditions: dict[Term, None] = field(default_factory=dict)
    models: dict[str, Modelled] = field(default_factory=dict)
    laws: dict[str, Law] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    sizes: set[str] = field(default_factory=set)
    known: set[str] = field(default_factory=set)
    randomness: Randomness = field(init=False)

    def run(self, local: Sequence[Fact]) -> None:
        scope = self.setting.scope
        own = list(self.unfolder.conditions)
        facts = [
            (fact, found)
            for fact in (*scope.givens, *scope.domains.values(), *local)
            if (found := self._unfolded(fact))
        ]
        self._find_sizes()
        self.randomness = Randomness(scope, scope.constants | self.sizes, self.setting.lenient)
        self.sides = self.randomness.settle(self.sides)
        facts = [(fact, list(map(self.randomness.with_aliases, found))) for fact, found in facts]
        own = list(map(self.randomness.with_aliases, own))
        self.keys = keys_in(*self.sides)
        self._add(own)
        self.texts += [print_term(condition) for condition in own if keys_in(condition)]
        while True:
            count = len(self.keys), len(self.conditions)
            self._add_models()
            for fact, found in facts:
                if self.keys & keys_in(*found) and self._applies(found) and not self.conditions.keys() >= set(found):
                    self._add_fact(fact, found)
            if count == (len(self.keys), len(self.conditions)):
                break
        terms = [
            *self.sides,
            *self.conditions,
            *(term for law in self.laws.values() for term in (law.density, law.lower, law.upper)),
        ]
        self.sizes |= conventions.sizes_in(terms)
        standard = list(conventions.implied(terms, self.sizes, list(self.conditions)))
        self.texts += [
            print_term(term) for term in standard if term not in self.conditions and not has(term, Op.IS_INTEGER)
        ]
        self.conditions |= dict.fromkeys(standard)
        self.known |= self.sizes | scope.constants

    def _find_sizes(self) -> None:
        scope, usage = self.setting.scope, self.setting.usage
        written = {getattr(upper, "text", "") for _, upper in usage.ranges} & {"m", "M", "T", "K"} | {"n", "N"}
        self.sizes = conventions.sizes_in(self.sides) | (written - scope.constants - scope.models.keys())

    def _unfolded(self, fact: Fact) -> list[Term]:
        """A fact is about the names in it, so what it borrowed from the unfolder is given back."""
        unfolder = self.setting.unfolder(self.unfolder.manner)
        try:
            found = [unfolder.term(condition) for condition in fact.conditions]
        except Uncheckable:
            return []
        return [] if any(map(has_nonscalar, found)) else found

    @property
    def takes_moments(self) -> bool:
        return any(moments_in(*self.sides, *self.conditions))

    def _applies(self, conditions: list[Term]) -> bool:
        if any(moments_in(*conditions)):
            return self.takes_moments or self.relation is not Relation.EQUAL
        # "If x > 0" picks out values of a variable whose law is known. It does not change that law.
        has_law = any((model := self.randomness.model_of(key)) and model.readings for key in keys_in(*conditions))
        return not (has_law and self.takes_moments)

    def _add(self, conditions: Sequence[Term]) -> None:
        self.conditions |= dict.fromkeys(term for term in conditions if keys_in(term))
        self.keys |= keys_in(*conditions)

    def _add_fact(self, fact: Fact, conditions: list[Term]) -> None:
        if any(moments_in(*conditions)):
            conditions[:] = self.randomness.settle(conditions)
            self.known |= keys_in(*conditions)
        self._add(conditions)
        if fact.text not in self.texts:
            self.texts.append(fact.text)
            self.steps += [] if fact.step is None else [fact.step]

    def _add_models(self) -> None:
        for key in sorted(self.keys - self.models.keys()):
            if model := self.randomness.model_of(key):
                self.models[key] = model
                self.texts += [model.text] if model.text else []
                self.known.add(key)
                if model.readings:
                    self._add_law(key, model)
        for model in self.setting.scope.models.values():
            if model.readings and (shared := parameters_of(model) & self.keys):
                domain = self._domain(model)
                self.known |= shared
                if key_of(model.variable) not in self.models:
                    self.texts += [print_term(term) for term in domain if keys_in(term) & self.keys]
                self._add([term for term in domain if keys_in(term) & self.keys])

    def _domain(self, model: Modelled) -> list[Term]:
        return [for_every_index(self.unfolder.term(term)) for term in self.unfolder.reading(model.readings).domain]

    def _add_law(self, key: str, model: Modelled) -> None:
        indices = dict.fromkeys(index.name for index in model.variable.indices if isinstance(index, Var))
        law = self.unfolder.law(self.unfolder.reading(model.readings).law, indices)
        names = keys_in(law.density, law.lower, law.upper) - {law.point.name, *indices}
        if any(map(has_nonscalar, (law.density, law.lower, law.upper))):
            raise Uncheckable(MATRICES)
        self.known |= names
        if not self.takes_moments:
            self._add([for_every_index(term) for term in laws.support_of(law, model.variable)])
            self._add([term for term in self._domain(model) if keys_in(term) & self.keys])
            return
        if any(map(self.randomness.model_of, names)):
            raise Uncheckable(f"the distribution of {print_term(model.variable)} depends on another random variable")
        self.laws[key] = law
        self.keys |= names
        self._add(self._domain(model))

    def context(self) -> Context:
        if not self.takes_moments:
            return Context(tuple(self.conditions))
        models = tuple(
            Model(
                model.variable, self.laws.get(key), model.independent, model.identical and not self._varies(key, model)
            )
            for key, model in self.models.items()
        )
        names = {model.variable.name for model in models}
        groups = tuple(
            dict.fromkeys(group & names for group in self.setting.scope.independent if len(group & names) > 1)
        )
        self.texts += [r" \perp ".join(sorted(group)) for group in groups]
        return Context(tuple(self.conditions), models, groups)

    def _varies(self, key: str, model: Modelled) -> bool:
        """Whether the law, or a stated moment, changes with the index."""
        if law := self.laws.get(key):
            return any(keys_in(index) & keys_in(law.density, law.lower, law.upper) for index in model.variable.indices)
        equations = (
            part
            for term in self.conditions
            for part in subterms(term)
            if isinstance(part, Apply) and part.op is Op.EQUAL
        )
        return any(
            key in keys_in(equation.args[0]) and any("[]" in name for name in keys_in(equation.args[1]) - {key})
            for equation in equations
            if any(moments_in(equation.args[0]))
        )
