"""A hierarchical model as a product of conditional densities. Its marginals, posteriors and means are integrals."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from symbolic.latex import print_term
from symbolic.meaning.binding.declarations import Definition, Dependence, Independent, Modelled
from symbolic.meaning.elaboration import laws
from symbolic.meaning.names import Name, name_of
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.standard import sample_size
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.probability.declarations import Conditional, Separation, is_superseded
from symbolic.meaning.probability.variables import variable_of
from symbolic.meaning.rewriting import for_every_index, names_in, operands, put, rewritten
from symbolic.meaning.steps import Source, Uncheckable
from symbolic.terms import Bind, Binder, Independence, Law, Num, Op, Term, Var, build, free_names, substitute, subterms

EACH = Var(r"i^{\circ}")  # the index of an entry that stands for its whole sample
_MOST_LATENT = 3
_FOLLOWING = re.compile(r"\{([A-Za-z])\+1\}")


def replaced(term: Term, values: Mapping[Var, Term]) -> Term:
    plain = {variable.name: value for variable, value in values.items() if not variable.indices}
    entries = {variable: value for variable, value in values.items() if variable.indices}
    return substitute(rewritten(term, lambda part: entries.get(part, part) if isinstance(part, Var) else part), plain)


def over_support(law: Law, variable: Var, body: Term) -> Term:
    return Bind(Binder.SUM if law.discrete else Binder.INTEGRAL, variable, body, (law.lower, law.upper))


@dataclass(slots=True)
class Network:
    """Each variable depends on the earlier ones only through those that its law names."""

    setting: Setting
    law: str = "p"
    parametrisation: int = 0
    nodes: dict[Name, Conditional] = field(init=False)
    used: dict[Name, Conditional] = field(default_factory=dict)
    conditions: dict[Term, None] = field(default_factory=dict)  # on the parameters and the values
    sizes: dict[str, Term] = field(default_factory=dict)  # of the samples, where the text writes them
    premises: dict[str, Source] = field(default_factory=dict)  # the stated independences that were used
    unsaid: dict[Independence, None] = field(default_factory=dict)  # and those that the text does not state
    depth: int = 0

    def __post_init__(self) -> None:
        scope = self.setting.scope
        plain = (
            Conditional(each.variable, frozenset(), each.readings, each.text, source=each.source, extent=each.extent)
            for each in scope.all(Modelled)
            if self.law == "p" and each.readings and not each.vague
        )
        stated = [
            each
            for each in scope.all(Conditional)
            if each.law == self.law
            and not (each.is_formula and scope.is_outdated(each))
            and not any(is_superseded(each, scope.get(kind, name_of(each.variable))) for kind in (Modelled, Definition))
        ]
        self.nodes = {name_of(each.variable): each for each in sorted((*plain, *stated), key=_precedence)}

    def with_squares(self, term: Term) -> Term:
        """Where σ² has a law, it is a variable of that name, and σ is its root."""
        squares = (name.text for name in self.nodes if name.text.endswith("^2"))
        return put(term, [(build.power(Var(name.removesuffix("^2")), build.TWO), Var(name)) for name in squares])

    def find(self, variable: Var) -> Var | None:
        """The model's variable that this one is, or is a value of. A sample that is written whole gets `EACH`."""
        stem, _, below = variable.name.partition("_")
        first, is_run, last = below.strip("{}").partition(":")
        bare = stem.removeprefix(r"\boldsymbol{").removesuffix("}") if stem.startswith(r"\boldsymbol") else stem
        options = [variable]
        if following := _FOLLOWING.fullmatch(below) if not variable.indices else None:
            options.append(Var(stem, (build.add(Var(following[1]), build.ONE),)))
        elif not variable.indices and below.isdigit():
            options.append(Var(stem, (build.num(int(below)),)))
        elif not variable.indices and (not below or (is_run and first == "1" and last.isalpha())):
            options.append(Var(bare, (EACH,)))
            self.sizes.update({bare: Var(last)} if is_run else {})
        for spelled in (str, variable_of, str.upper):
            for option in options:
                if name_of(found := Var(spelled(option.name), option.indices)) in self.nodes:
                    return found
        return None

    def law_of(self, variable: Var) -> Law:
        node = self.used[name_of(variable)] = self.nodes[name_of(variable)]
        if not node.readings:
            raise Uncheckable(f"the distribution of {print_term(node.variable)} is not one that is known")
        reading = node.readings[self.parametrisation if self.parametrisation < len(node.readings) else 0]
        indices = {
            old.name: new
            for old, new in zip(node.variable.indices, variable.indices, strict=True)
            if isinstance(old, Var)
        }
        unfolder = self.setting.unfolder(Manner(parametrisation=self.parametrisation))
        law = unfolder.law(reading.law, dict.fromkeys(indices))
        for condition in map(self.with_squares, map(unfolder.term, reading.domain)):
            if not names_in(condition) & self.nodes.keys():
                self.conditions[for_every_index(condition)] = None
        parts = (self.with_squares(substitute(part, indices)) for part in (law.density, law.lower, law.upper))
        return Law(law.point, next(parts), next(parts), next(parts), law.discrete)

    def parents(self, variable: Var) -> list[Var]:
        law = self.law_of(variable)
        whole = Bind(Binder.INTEGRAL, law.point, law.density, (law.lower, law.upper))
        parts = (part for part in subterms(whole) if isinstance(part, Var) and name_of(part) in self.nodes)
        own = variable.name if self.nodes[name_of(variable)].is_formula and not variable.indices else ""
        return list(dict.fromkeys(part for part in parts if part.name != own))

    def ancestry(self, variables: Sequence[Var], path: tuple[Name, ...] = ()) -> list[Var]:
        """With all their ancestors, the parents first."""
        found: dict[Var, None] = {}
        for variable in variables:
            if name_of(variable) in path:
                raise Uncheckable(f"the model of {print_term(variable)} rests on itself")
            found |= dict.fromkeys(self.ancestry(self.parents(variable), (*path, name_of(variable))))
            found[variable] = None
        return list(found)

    def is_layered(self, variables: Sequence[Var]) -> bool:
        """Whether any of them has a law that depends on another's value."""
        known = [variable for variable in variables if self.nodes[name_of(variable)].readings]
        return any(self.parents(each) or self.nodes[name_of(each)].given for each in known)

    def is_exchangeable(self, sample: Name) -> bool:
        entry = Var(sample.text, (EACH,) * sample.arity)
        return sample.arity == 1 and Name(EACH.name) not in self.names(entry)

    def density(self, of: Mapping[Var, Term], given: Mapping[Var, Term], *, exactly: bool = True) -> Term:
        """At the values that the variables map to. Unless `exactly`, a factor that is free of `of` is left out."""
        hidden, factors = self._relevant(list(of), given)
        value = self._integrated([each for each in hidden if each not in of], factors, build.ONE, frozenset(of))
        self._place({**of, **given}, hidden)
        value = replaced(value, {variable: at for variable, at in of.items() if EACH not in variable.indices})
        if exactly and not self._has_mass(hidden, factors):
            value = build.div(value, self._integrated(hidden, factors, build.ONE))
        return replaced(value, {variable: at for variable, at in given.items() if EACH not in variable.indices})

    def mean(self, body: Term, of: Sequence[Var], given: Mapping[Var, Term]) -> Term:
        """The tower rule, and Bayes' rule where a descendant is given."""
        hidden, factors = self._relevant([each for each in of if each not in given], given, is_moment=True)
        value = self._integrated(hidden, factors, body)
        self._place(given, hidden)
        if not self._has_mass(hidden, factors):
            value = build.div(value, self._integrated(hidden, factors, build.ONE))
        return replaced(value, {variable: at for variable, at in given.items() if EACH not in variable.indices})

    def _has_mass(self, hidden: list[Var], factors: list[Var]) -> bool:
        return hidden == factors and all(self.nodes[name_of(each)].has_mass for each in hidden)

    def _place(self, values: Mapping[Var, Term], hidden: list[Var]) -> None:
        """A value lies where its variable can."""
        for variable, value in values.items():
            if name_of(variable) in self.nodes and self.nodes[name_of(variable)].has_support:
                at = Var(variable.name, (Var("i"),)) if EACH in variable.indices else value
                for condition in laws.support_of(self.law_of(variable), at) if isinstance(at, Var) else ():
                    if not (names_in(condition) - names_in(at)) & set(map(name_of, hidden)):
                        self.conditions[for_every_index(condition)] = None

    def _relevant(
        self, of: list[Var], given: Mapping[Var, Term], *, is_moment: bool = False
    ) -> tuple[list[Var], list[Var]]:
        """The variables that are not given and bear on `of`, and those whose densities have any of them."""
        order = self.ancestry([*of, *(each for each in given if name_of(each) in self.nodes)])
        families = {each: {each, *self.parents(each)} - given.keys() for each in order}
        reached, count = set(of), -1
        while count != len(reached):
            count = len(reached)
            reached = reached.union(*(family for family in families.values() if family & reached))
        self._check(order, given, is_moment=is_moment)
        return [each for each in order if each in reached], [each for each in order if families[each] & reached]

    def _check(self, order: list[Var], given: Mapping[Var, Term], *, is_moment: bool) -> None:
        """The product of the densities must be the joint law that the text means."""
        scope, known = self.setting.scope, {variable_of(each.name.removesuffix("^2")) for each in given}
        letters = {each.text for variable in order for each in self.names(variable)}
        if stray := next(
            (each for each in given if name_of(each) not in self.nodes and each.name not in letters), None
        ):
            raise Uncheckable(f"the model does not say how {print_term(stray)} bears on it")
        for variable in order:
            node, own = self.nodes[name_of(variable)], self.names(variable)
            settled = {
                variable_of(name.text.removesuffix("^2"))
                for name in own
                if name in self.nodes or node.is_formula or not is_moment
            }
            if loose := sorted(node.given - known - settled):
                raise Uncheckable(f"the law of {print_term(node.variable)} is given {loose[0]}, which has no model")
        for first, second in combinations(order, 2):
            if name_of(first) == name_of(second) and not self._are_apart(first, second):
                raise Uncheckable(f"{print_term(first)} and {print_term(second)} may be the same entry")
            if not ({first, second} <= given.keys() and not self.parents(second) + self.parents(first)):
                self._note_unsaid(first, second)
        if any(each.indices for each in order) and scope.all(Dependence):
            raise Uncheckable("the text speaks of dependence, so the entries of its sample may not be independent")

    def _note_unsaid(self, first: Var, second: Var) -> None:
        """Of two variables neither of which comes from the other, the text must say that they are independent."""
        scope, names = self.setting.scope, frozenset((name_of(first), name_of(second)))
        own, other = (variable_of(each.name) for each in (first, second))
        is_given = own in self.nodes[name_of(second)].given or other in self.nodes[name_of(first)].given
        if len(names) == 1 or is_given or first in self.ancestry([second]):
            return
        parents = frozenset(Var(each.name) for each in (*self.parents(first), *self.parents(second)))
        for separation in scope.all(Separation):
            for each in separation.independences:
                left, right, given = (
                    {variable_of(x.name).partition("_{1:")[0] for x in part}
                    for part in (each.left, each.right, each.given)
                )
                is_between = (own in left and other in right) or (own in right and other in left)
                if is_between and given == {variable_of(parent.name) for parent in parents}:
                    self.premises[separation.text] = separation.source
                    return
        if stated := next((each for each in scope.all(Independent) if names <= each.names), None):
            self.premises[stated.text] = stated.source
        else:
            self.unsaid[Independence(frozenset([Var(first.name)]), frozenset([Var(second.name)]), parents)] = None

    def names(self, variable: Var) -> set[Name]:
        law = self.law_of(variable)
        return names_in(law.density, law.lower, law.upper)

    def _are_apart(self, first: Var, second: Var) -> bool:
        bounds = set(self.setting.scope.bounds())
        pairs = list(zip(first.indices, second.indices, strict=True))
        said = (build.apply(Op.UNEQUAL, *each) in bounds for pair in pairs for each in (pair, pair[::-1]))
        is_next = {*first.indices, *second.indices} == {EACH, build.add(self._size(first.name), build.ONE)}
        return all(isinstance(index, Num) for pair in pairs for index in pair) or any(said) or is_next

    def _size(self, sample: str) -> Term:
        return self.sizes.get(sample) or sample_size(self.setting.usage, sample)

    def _integrated(
        self, latent: list[Var], factors: list[Var], body: Term, free: frozenset[Var] = frozenset()
    ) -> Term:
        if len(latent) > _MOST_LATENT or any(EACH in each.indices for each in latent):
            raise Uncheckable("too many variables of the model would have to be integrated out")
        varying = {*latent, *free}
        parts = [*(self._factor(each, varying) for each in factors if each not in latent), *operands(body, Op.MUL)]
        for variable in reversed(latent):
            if not self.nodes[name_of(variable)].has_support:
                raise Uncheckable(f"the text does not say which values {print_term(variable)} runs over")
            self.depth += 1
            law, point = self.law_of(variable), Var(rf"u^{{\circ {self.depth}}}")
            inside = [replaced(part, {variable: point}) for part in parts if variable in subterms(part)]
            parts = [part for part in parts if variable not in subterms(part)]
            if inside or not self.nodes[name_of(variable)].has_mass:
                parts.append(
                    over_support(law, point, build.mul(substitute(law.density, {law.point.name: point}), *inside))
                )
        return build.mul(*(part for part in parts if part != build.ONE))

    def _factor(self, variable: Var, varying: set[Var]) -> Term:
        law = self.law_of(variable)
        density = substitute(law.density, {law.point.name: variable})
        if names_in(law.lower, law.upper) & set(map(name_of, varying - {variable})):
            density = build.apply(Op.IF, build.all_of(*laws.support_of(law, variable)), density, build.ZERO)
        if EACH not in variable.indices:
            return density
        index = Var("i" if "i" not in free_names(density) else "i'")
        return Bind(
            Binder.PRODUCT, index, substitute(density, {EACH.name: index}), (build.ONE, self._size(variable.name))
        )


def _precedence(node: Conditional) -> tuple[bool, int]:
    """A model that the text names comes before a formula for its density, which may have a slip."""
    return not node.is_formula, node.extent.order
