"""Gathers the models and conditions that bear on a claim."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from symbolic.latex import print_term
from symbolic.meaning.elaboration.translator import MATRICES, has_nonscalar
from symbolic.meaning.names import key_of
from symbolic.meaning.posing import conventions, laws
from symbolic.meaning.posing.randomness import Randomness
from symbolic.meaning.posing.standard import parameters_of
from symbolic.meaning.posing.unfold import Unfolder
from symbolic.meaning.rewriting import for_every_index, has, keys_in, moments_in
from symbolic.meaning.scope import Fact, Modelled
from symbolic.meaning.steps import Uncheckable
from symbolic.terms import (
    Apply,
    Context,
    Law,
    Model,
    Op,
    Relation,
    Term,
    Var,
    subterms,
)


@dataclass(slots=True)
class Gathering:
    """Collects what shares a name with the claim, then what shares a name with that, and so on."""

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
        scope = self.unfolder.scope
        own = list(self.unfolder.conditions)
        facts = [
            (fact, found)
            for fact in (*scope.givens, *scope.domains.values(), *local)
            if (found := self._unfolded(fact))
        ]
        self._find_sizes()
        self.randomness = Randomness(scope, scope.constants | self.sizes, self.unfolder.lenient)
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
                if (
                    self.keys & keys_in(*found)
                    and self._applies(found)
                    and (fact.text not in self.texts or not self.conditions.keys() >= set(found))
                ):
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
        data_equations = (
            used.body
            for key, used in self.unfolder.used.items()
            if used.body and self.unfolder.is_data_equation(key, used)
        )
        self.known |= self.sizes | scope.constants | keys_in(*data_equations)

    def _find_sizes(self) -> None:
        scope, usage = self.unfolder.scope, self.unfolder.usage
        written = {getattr(upper, "text", "") for _, upper in usage.ranges} & {"m", "M", "T", "K"} | {"n", "N"}
        self.sizes = conventions.sizes_in(self.sides) | (written - scope.constants - scope.models.keys())

    def _unfolded(self, fact: Fact) -> list[Term]:
        """A fact is about the names in it, so what unfolding it meets is no part of the claim."""
        unfolder = Unfolder(self.unfolder.scope, self.unfolder.usage, self.unfolder.lenient, self.unfolder.manner)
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
        for model in self.unfolder.scope.models.values():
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
            dict.fromkeys(group & names for group in self.unfolder.scope.independent if len(group & names) > 1)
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
