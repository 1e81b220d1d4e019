"""What is asked of a derivation, as terms in which every parameter and covariate is a plain variable."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from symbolic.english import listed
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Context,
    Law,
    Model,
    Num,
    Op,
    Term,
    Var,
    build,
    free_names,
    map_children,
    substitute,
    subterms,
)

Point = dict[str, float]  # by the LaTeX of each name; the sample size is "N"
SIZE, INDEX = Var("N"), Var("i")
_KINKED = (Op.ABS, Op.SIGN, Op.FLOOR, Op.CEILING, Op.MAX, Op.MIN, Op.IF)


@dataclass(frozen=True, slots=True)
class Predictor:
    """A linear function of the `coefficients`, through which alone they act on the law."""

    name: str
    term: Term
    coefficients: tuple[str, ...]
    columns: tuple[Term, ...]  # what multiplies each
    offset: Term

    def named_in(self, term: Term) -> Term:
        return Var(self.name) if term == self.term else map_children(term, self.named_in)


@dataclass(frozen=True, slots=True)
class Candidate:
    """An estimator that is not the MLE: the user's own, or without a term the one that matches moments."""

    name: str
    target: str
    term: Term | None = None


@dataclass(frozen=True, slots=True)
class Problem:
    r"""Where `\sigma^2` is estimated it is one variable, and σ is its root."""

    law: Law  # of one observation, which is named after its point
    estimated: tuple[str, ...]
    known: tuple[str, ...]
    conditions: tuple[Term, ...]
    stated: tuple[Term, ...] = ()  # the conditions as they are shown
    covariates: tuple[str, ...] = ()
    predictor: Predictor | None = None
    observed: str | None = None  # the letter that is 1 for an event, and 0 for a right-censored time
    survival: Term | None = None  # the probability beyond the point, where times are censored
    constants: tuple[str, ...] = ()  # the other names in targets, estimators and the prior
    targets: tuple[tuple[str, Term], ...] = ()
    candidates: tuple[Candidate, ...] = ()
    prior: Law | None = None  # of the one estimated parameter; it may be improper
    examples: tuple[tuple[tuple[str, float], ...], ...] = ()  # values of every name and of one observation
    is_normalised: bool = False  # whether the mass is proved to be 1 on the whole domain

    @property
    def letter(self) -> str:
        return self.law.point.name

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.estimated + self.known

    @property
    def means(self) -> dict[str, str]:
        r"""The covariates whose means the law uses, by the names of those: `\bar{t}`."""
        used = names_in(self.law)
        return {bar(name): name for name in self.covariates if bar(name) in used}

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.parameters, *self.covariates, *self.means, *self.constants)

    @property
    def columns(self) -> tuple[str, ...]:
        """The letters that have a value for each observation."""
        return (self.letter, *self.covariates, *filter(None, [self.observed]))

    @property
    def is_plain(self) -> bool:
        """Whether the observations are complete, and all have one law."""
        return len(self.columns) == 1

    @property
    def estimands(self) -> dict[str, Term]:
        return {name: Var(name) for name in self.estimated} | dict(self.targets)

    @property
    def bounds(self) -> tuple[Term, ...]:
        """The conditions, without those that something be whole."""
        return tuple(each for each in self.conditions if not (isinstance(each, Apply) and each.op is Op.IS_INTEGER))

    def candidate(self, name: str) -> Candidate | None:
        return next((each for each in self.candidates if each.name == name), None)

    def is_whole(self, name: str) -> bool:
        return build.is_integer(Var(name)) in self.conditions

    @property
    def kinks(self) -> list[frozenset[str]]:
        """The names in each part of the density that is not smooth."""
        parts = (part for part in subterms(self.law.density) if isinstance(part, Apply) and part.op in _KINKED)
        return [free_names(part.args[0] if part.op is Op.IF else part) for part in parts]

    @property
    def estimates_an_end(self) -> bool:
        return not (free_names(self.law.lower) | free_names(self.law.upper)).isdisjoint(self.estimated)

    def irregularity(self) -> str | None:
        """Why the theory of the information does not apply, if it does not, with `$` around the names."""
        kinked = frozenset[str]().union(*(names for names in self.kinks if self.letter in names))
        faults = {
            "the support depends on {}": free_names(self.law.lower) | free_names(self.law.upper),
            "{} can only be whole": frozenset(filter(self.is_whole, self.estimated)),
            "the density is not twice differentiable in {}": kinked,
        }
        for fault, culprits in faults.items():
            if names := [name for name in self.estimated if name in culprits]:
                return fault.format(listed([f"${name}$" for name in names]))
        return None

    def example(self, place: int) -> Point:
        return {name: value for name, value in self.examples[place] if name != self.letter}

    def in_predictor(self) -> "Problem":
        """The law of one observation, with the predictor for a parameter and the covariates known."""
        change = self.predictor.named_in if self.predictor else lambda term: term
        law = with_parts(self.law, change)
        others = tuple(name for name in self.estimated if name in names_in(law))
        estimated = (self.predictor.name, *others) if self.predictor else others
        known = tuple(sorted(names_in(law) - set(estimated)))
        conditions = [each for each in map(change, self.conditions) if free_names(each) <= {*estimated, *known}]
        if self.predictor and _is_positive(self.predictor.term, self.conditions):
            conditions.append(build.positive(Var(self.predictor.name)))
        survival = self.survival and change(self.survival)
        return Problem(law, estimated, known, tuple(conditions), observed=self.observed, survival=survival)

    def context(self) -> Context:
        """The sample, for the engines."""
        values: dict[str, Term] = {name: Var(name, (INDEX,)) for name in self.covariates}
        values |= {name: mean_of(Var(letter, (INDEX,))) for name, letter in self.means.items()}
        law = with_parts(self.law, lambda term: substitute(term, values))
        conditions = [
            each if free_names(each).isdisjoint(self.covariates) else build.every(INDEX, substitute(each, values))
            for each in self.conditions
        ]
        conditions += [build.is_integer(SIZE), build.at_most(build.ONE, SIZE)]
        return Context(tuple(conditions), (Model(Var(self.letter, (INDEX,)), law, identical=not self.covariates),))


def bar(letter: str) -> str:
    stem, mark, script = letter.partition("_")
    return rf"\bar{{{stem}}}{mark}{script}"


def mean_of(entry: Term, index: Var = INDEX) -> Term:
    return build.div(build.total(index, entry, build.ONE, SIZE), SIZE)


def abbreviated(term: Term) -> Term:
    r"""With `\bar{x}` for the mean of a sample."""
    match term:
        case Apply(Op.DIV, (Bind(Binder.SUM, index, Var(name, indices), (build.ONE, size)), divisor)):
            if indices == (index,) and size == divisor:
                return Var(bar(name))
    return map_children(term, abbreviated)


def with_powers(term: Term) -> Term:
    """With σ for the root of the variable σ²."""
    match term:
        case Apply(Op.POW, (Apply(Op.POW, (Var(name), Num(root))), Num(power))) if name.endswith(f"^{1 / root}"):
            return Var(name) if root * power == 1 else build.power(Var(name.rpartition("^")[0]), Num(power))
        case Apply(Op.POW, (Var(name), Num(root))) if root and name.endswith(f"^{1 / root}"):
            return Var(name.rpartition("^")[0])
    return map_children(term, with_powers)


def constants_of(term: Term, context: Context, *, of_conditions: bool = True) -> frozenset[str]:
    """The plain names on which the value of a term may depend."""
    names = free_names(term).union(*(names_in(model.law) for model in context.models if model.law))
    names = names.union(*map(free_names, context.conditions if of_conditions else ()))
    indices = (index for model in context.models for index in model.variable.indices)
    return names.difference((model.variable.name for model in context.models), *map(free_names, indices))


def names_in(law: Law) -> frozenset[str]:
    return (free_names(law.density) | free_names(law.lower) | free_names(law.upper)) - {law.point.name}


def with_parts(law: Law, change: Callable[[Term], Term]) -> Law:
    return replace(law, density=change(law.density), lower=change(law.lower), upper=change(law.upper))


def _is_positive(term: Term, conditions: tuple[Term, ...]) -> bool:
    if isinstance(term, Apply) and term.op in (Op.ADD, Op.MUL, Op.DIV):
        return all(_is_positive(arg, conditions) for arg in term.args)
    return build.positive(term) in conditions
