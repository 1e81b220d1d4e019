"""A context's conditions, sorted by the use that is made of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from symbolic.terms import Apply, Bind, Binder, Context, Model, Num, Op, Term, Var, build, free_names, substitute
from symbolic.terms.shapes import has_matrices

Key = tuple[str, int]  # a name, and how many indices it has


@dataclass(slots=True)
class Moments:
    """What is stated of a random letter, in the index variables of its model."""

    model: Model
    mean: Term | None = None
    covariance: Term | None = None
    is_normal: bool = False


@dataclass(slots=True)
class Givens:
    moments: dict[Key, Moments] = field(default_factory=dict)
    symmetric: set[Key] = field(default_factory=set)
    definitions: dict[str, Term] = field(default_factory=dict)
    rest: list[Term] = field(default_factory=list)  # some may be quantified
    tied: set[str] = field(default_factory=set)  # the names in its equations
    positive: set[str] = field(default_factory=set)


def key_of(variable: Var) -> Key:
    return variable.name, len(variable.indices)


def paired(variable: Var, other: Var) -> dict[str, Term]:
    """The other's indices, by the names of the variable's."""
    return {x.name: index for x, index in zip(variable.indices, other.indices, strict=True) if isinstance(x, Var)}


def sorted_out(context: Context) -> Givens:
    givens = Givens({key_of(model.variable): Moments(model) for model in context.models})
    for indices, condition in (pair for term in context.conditions for pair in _simple(term, ())):
        if not _absorbed(givens, condition, indices):
            for index in indices:
                condition = build.every(index, condition)
            givens.rest.append(condition)
    return givens


def _simple(condition: Term, indices: tuple[Var, ...]) -> Iterator[tuple[tuple[Var, ...], Term]]:
    match condition:
        case Apply(Op.AND, parts):
            yield from (pair for part in parts for pair in _simple(part, indices))
        case Bind(Binder.EVERY, index, body):
            yield from _simple(body, (*indices, index))
        case _:
            yield indices, condition


def _is_whole(variable: Var, indices: tuple[Var, ...]) -> bool:
    """Whether it stands for every entry of its sequence."""
    return len(set(variable.indices)) == len(variable.indices) and set(variable.indices) <= set(indices)


def _absorbed(givens: Givens, condition: Term, indices: tuple[Var, ...]) -> bool:
    match condition:
        case Apply(Op.POSITIVE_DEFINITE | Op.POSITIVE_SEMIDEFINITE | Op.IS_DIAGONAL, (Var() as x,)):
            givens.symmetric.update([key_of(x)] * _is_whole(x, indices))
        case Apply(Op.LESS | Op.LESS_EQUAL as op, (Num(bound), Var(name, ()))) if bound >= (op is Op.LESS_EQUAL):
            givens.positive.add(name)
        case Apply(Op.EQUAL, (left, right)):
            if _solved(givens, left, right, indices) or _solved(givens, right, left, indices):
                return True
            givens.tied |= free_names(condition)
    return False


def _solved(givens: Givens, one: Term, other: Term, indices: tuple[Var, ...]) -> bool:
    match one, other:
        case Apply(Op.TRANSPOSE, (Var() as x,)), _ if x == other and _is_whole(x, indices):
            givens.symmetric.add(key_of(x))
            return True
        case Apply(Op.LAW_OF | Op.EXPECTATION | Op.VARIANCE as op, (Var() as x,)), _ if _is_whole(x, indices):
            return key_of(x) in givens.moments and _stated(givens, op, x, other)
        case Var(name, ()), _ if has_matrices(one, other) and not indices and (name, 0) not in givens.moments:
            reached, pending = set[str](), set(free_names(other))
            while pending:
                reached |= pending
                pending = (
                    set[str]().union(*(free_names(givens.definitions.get(x, build.ONE)) for x in pending)) - reached
                )
            if name not in reached and name not in givens.definitions and (name, 0) not in givens.symmetric:
                givens.definitions[name] = other
                givens.tied |= {name}
                return True
    return False


def _stated(givens: Givens, op: Op, variable: Var, value: Term) -> bool:
    moments = givens.moments[key_of(variable)]
    own = paired(variable, moments.model.variable)
    match op, substitute(value, own):
        case Op.LAW_OF, Apply(Op.NORMAL, (mean, covariance)):
            moments.mean, moments.covariance, moments.is_normal = mean, covariance, True
        case _ if any((name, 0) in givens.moments for name in free_names(value)):
            return False
        case Op.EXPECTATION, mean if moments.mean is None:
            moments.mean = mean
        case Op.VARIANCE, covariance if moments.covariance is None:
            moments.covariance = covariance
        case _:
            return False
    if isinstance(moments.covariance, Var) and not moments.covariance.indices:
        givens.symmetric.add(key_of(moments.covariance))
    return True
