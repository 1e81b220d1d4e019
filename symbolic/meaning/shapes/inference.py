"""The search for the most general shapes that make a claim well formed."""

import heapq
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from symbolic.latex import print_term
from symbolic.meaning.shapes.checking import Checker, Misfit, Shaped, outside_calls
from symbolic.meaning.shapes.functions import CALLED, calls, key_of_call, options_for_calls
from symbolic.meaning.shapes.letters import Key, Kind, Taste, is_capital, key_of, letter_in, options, variables
from symbolic.meaning.shapes.preparation import with_blocks_apart, with_identities, without_conditioning
from symbolic.meaning.shapes.sizes import Sizes
from symbolic.records import record, replace
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Call,
    Claim,
    Context,
    Model,
    Op,
    Relation,
    Term,
    Var,
    build,
    free_names,
    map_children,
    subterms,
)
from symbolic.terms.shapes import SCALAR, Shape, has_matrices, is_about_matrices, shape_of
from symbolic.terms.tree import op_of
from symbolic.terms.walk import summary

MOST_CHOICES = 100
_NAMES_FOR_SIZES = ("n", "p", "m", "k", "d", "q", "r", "s")
_SQUARES = {Op.TRACE: "a trace", Op.DETERMINANT: "a determinant", Op.POW: "an inverse or a power"}


@record
class Typed:
    claim: Claim
    kinds: tuple[Term, ...]  # for each letter that was not declared, a HAS_SHAPE that leaves its sizes open
    inferred: tuple[Term, ...] = ()  # a HAS_SHAPE for each matrix whose shape was not declared in full
    new_sizes: tuple[str, ...] = ()  # the names that were made up for sizes
    unlinked: tuple[str, str] | None = None  # a letter that may be a part of a matrix, and that matrix
    meant: tuple[tuple[Term, Term], ...] = ()  # what was written loosely, and how it is written strictly
    arrays: tuple[Call, ...] = ()  # the values of functions that were taken as vectors or matrices


@record
class ShapeClash:
    """The declared shapes alone make a side meaningless."""

    message: str
    may_be_loose: bool  # authors add a number to a vector, or equate a row with a column, and mean no harm
    letters: frozenset[str]  # of the parts that do not fit


@record
class Shapeless:
    """No shapes were found that fit."""


def for_engines(claim: Claim) -> Claim | None:
    """The claim with its terms typed, or None if they cannot be."""
    if claim.context.joint or not is_about_matrices(claim):
        return claim
    typed = infer_shapes(claim)
    return typed.claim if isinstance(typed, Typed) else None


@lru_cache(maxsize=1024)
def infer_shapes(claim: Claim, taste: Taste = Taste.GENERAL, *, loose: bool = False) -> Typed | ShapeClash | Shapeless:
    claim = without_conditioning(with_blocks_apart(with_identities(claim)))
    conditions = [part for term in claim.context.conditions for part in _conjuncts(term)]
    stated = [pair for term in conditions if (pair := _declaration(term))]
    declared = dict(sorted(stated, key=lambda pair: -pair[1].count(build.UNDEFINED)))  # the fullest comes last
    declared |= {key_of(model.variable): SCALAR for model in claim.context.models if model.law}
    rest = [term for term in conditions if not _declaration(term)]
    letters = dict.fromkeys(map(key_of, variables(claim.left, claim.right, *conditions)), tuple[Kind, ...]())
    ranked = letters if letters.keys() <= declared.keys() else options([claim.left, claim.right, *conditions], taste)
    ranked |= options_for_calls([claim.left, claim.right, *conditions], taste)
    ranked |= dict.fromkeys(declared, (Kind.MATRIX,))
    queue, seen = [(False, 0, 0, dict.fromkeys(ranked, 0))], set[tuple[int, ...]]()
    equal = _equal_sizes(rest, declared)
    while queue and len(seen) < MOST_CHOICES:
        *_, choice = heapq.heappop(queue)
        kinds = {key: ranked[key][position] for key, position in choice.items()}
        checker = Checker(kinds, declared, Sizes(equal), loose=loose)
        try:
            return _typed(claim, rest, checker)
        except Misfit as misfit:
            keys = _keys_in(*(part for part, _ in reversed(misfit.parts)), misfit.term)
            if clash := _clash(misfit, claim, checker):
                return clash
            # Only a letter of the part that does not fit can mend it. The choice that got furthest goes on first.
            for key in (key for key in keys if choice.get(key, 9) + 1 < len(ranked.get(key, ()))):
                changed = choice | {key: choice[key] + 1}
                if (mark := tuple(changed.values())) not in seen:
                    seen.add(mark)
                    is_strained = _is_strained(changed, ranked, coefficients(claim))
                    heapq.heappush(queue, (is_strained, -checker.progress, len(seen), changed))
    return Shapeless()


@lru_cache(maxsize=1024)
def _keys_in(*terms: Term) -> tuple[Key, ...]:
    """Of the letters in them all, and of the functions in the last."""
    return tuple(dict.fromkeys((*map(key_of, variables(*terms)), *map(key_of_call, calls(terms[-1])))))


@lru_cache(maxsize=256)
def coefficients(claim: Claim) -> frozenset[Var]:
    """The letters that end a product, straight after a transpose, as the β of Xᵀβ does."""
    products = (
        x.args for side in (claim.left, claim.right) for x in subterms(side) if isinstance(x, Apply) and x.op is Op.MUL
    )
    return frozenset(last for *_, before, last in products if isinstance(last, Var) and op_of(before) is Op.TRANSPOSE)


def _is_strained(choice: dict[Key, int], ranked: dict[Key, tuple[Kind, ...]], vectors: frozenset[Var]) -> bool:
    """One of the `vectors` is a number. Or a small letter is a matrix, so that a call or a response Y can be."""
    if any(choice.get(key) and ranked[key][choice[key]] is Kind.SCALAR for key in map(key_of, vectors)):
        return True
    arrays = [key for key, k in choice.items() if key[1] == CALLED and Kind.SCALAR in ranked[key][k + 1 :]]
    arrays += [key for key, k in choice.items() if letter_in(key[0]) == "Y" and Kind.VECTOR in ranked[key][k + 1 :]]
    small = (key for key in choice if key[1] != CALLED and not is_capital(key[0]))
    return bool(arrays) and any(choice[key] and ranked[key][choice[key]] is Kind.MATRIX for key in small)


def _conjuncts(term: Term) -> Iterator[Term]:
    match term:
        case Apply(Op.AND, parts):
            yield from (each for part in parts for each in _conjuncts(part))
        case Bind(Binder.EVERY, index, body):
            yield from (build.every(index, each) for each in _conjuncts(body))
        case _:
            yield term


def _declaration(term: Term) -> tuple[Key, Shape] | None:
    match term:
        case Bind(Binder.EVERY, _, body):
            return _declaration(body)
        case Apply(Op.HAS_SHAPE, (Var() as variable, rows, columns)):
            return key_of(variable), (_as_number(rows), _as_number(columns))
    return None


def _as_number(size: Term) -> Term:
    """A size is one, also where its letter's other uses hint at a matrix."""
    return Var(size.name, size.indices) if isinstance(size, Var) else map_children(size, _as_number)


def _equal_sizes(conditions: list[Term], declared: dict[Key, Shape]) -> dict[str, Term]:
    sizes, equal = {size for shape in declared.values() for size in shape}, dict[str, Term]()
    for condition in conditions:
        match condition:
            case Apply(Op.EQUAL, (Var(name) as size, value)) if size in sizes and not has_matrices(value):
                if free_names(value).isdisjoint({name, *equal}) and value != build.ONE:
                    equal[name] = value
    return equal


def _typed(claim: Claim, conditions: list[Term], checker: Checker) -> Typed:
    relation = build.equal(claim.left, claim.right)
    sides, _ = checker.typed(relation, {})
    assert isinstance(sides, Apply)
    typed = [_condition(term, checker) for term in conditions]
    checker.settle_identities()
    taken = {variable.name for variable in variables(relation, *claim.context.conditions)}
    names = (name for primes in count() for x in _NAMES_FOR_SIZES if (name := x + "'" * primes) not in taken)
    new = {unknown: next(names) for unknown in checker.sizes.unknowns if unknown not in checker.sizes.values}
    checker.sizes.values |= {unknown: Var(name) for unknown, name in new.items()}
    left, right, *typed = checker.sizes.applied(*sides.args, *typed)
    if claim.relation not in (Relation.EQUAL, Relation.UNEQUAL) and shape_of(left) != SCALAR:
        raise Misfit(relation)
    kinds = tuple(
        build.apply(Op.HAS_SHAPE, _letter(key), *(size if size == build.ONE else build.UNDEFINED for size in shape))
        for key, shape in checker.shapes.items()
        if key not in checker.declared and key[1] != CALLED
    )
    meant = tuple(checker.meant.items())
    sides_as_scalars = [_without_mentions(left), _without_mentions(right)]
    if not has_matrices(*sides_as_scalars):
        others = [_without_mentions(term) for term in typed]
        tied = free_names(build.add(*map(outside_calls, (left, right))))
        if all(tied.isdisjoint(free_names(term)) for term in others if has_matrices(term)):
            context = replace(claim.context, conditions=tuple(term for term in others if not has_matrices(term)))
            return Typed(Claim(sides_as_scalars[0], claim.relation, sides_as_scalars[1], context), kinds, meant=meant)
    letters = {key_of(x): x for x in variables(left, right, *typed) if has_matrices(x)}
    models = tuple(replace(model, variable=_retyped(model.variable, letters)) for model in claim.context.models)
    models += tuple(_random_values(checker, models))
    values = set(map(key_of, checker.values))
    letters = {key: x for key, x in letters.items() if key not in values}
    open_shapes = (x for key, x in letters.items() if build.UNDEFINED in checker.declared.get(key, (build.UNDEFINED,)))
    return Typed(
        Claim(
            left,
            claim.relation,
            right,
            Context(tuple(x for x in typed if x != build.all_of()), models, claim.context.independent),
        ),
        kinds,
        tuple(build.apply(Op.HAS_SHAPE, _letter(key_of(x)), *shape_of(x)) for x in open_shapes),
        tuple(new.values()),
        _unlinked(left, right),
        meant,
        tuple(checker.values.values()),
    )


def _random_values(checker: Checker, models: tuple[Model, ...]) -> Iterator[Model]:
    """A function of what is random is random, and may depend on anything."""
    random = {model.variable.name for model in models}
    for letter, call in {key_of(x): (x, call) for x, call in checker.values.items()}.values():
        if any(x.name in random for x in variables(call)):
            (typed,) = checker.sizes.applied(letter)
            assert isinstance(typed, Var)
            yield Model(typed, independent=False, identical=False)


def _condition(term: Term, checker: Checker) -> Term:
    """The shape of a name that has been unfolded is that of what it stands for."""
    if not (isinstance(term, Apply) and term.op is Op.HAS_SHAPE):
        return checker.scalar(term, {})
    _, shape = checker.typed(term.args[0], {})
    for size, stated in zip(shape, term.args[1:], strict=True):
        if not checker.sizes.unify(size, checker.sizes.or_unknown(stated)):
            raise Misfit(term)
    return Apply(Op.AND)


def _letter(key: Key) -> Var:
    return Var(key[0], (build.ONE,) * key[1])


def _retyped(variable: Var, letters: dict[Key, Var]) -> Var:
    return replace(variable, type=letters.get(key_of(variable), Var("")).type)


def _without_mentions(term: Term) -> Term:
    """A vector that is only the argument of a function may as well be a number."""
    if Call not in summary(term).kinds:
        return term
    if isinstance(term, Call):
        args = (Var(arg.name, arg.indices) if isinstance(arg, Var) else _without_mentions(arg) for arg in term.args)
        return replace(term, args=tuple(args))
    return map_children(term, _without_mentions)


def _unlinked(*sides: Term) -> tuple[str, str] | None:
    letters = list(variables(*sides))
    for whole in (x for x in letters if has_matrices(x) and not x.indices and "_" not in x.name):
        for part in (x for x in letters if x.indices or "_" in x.name):
            is_smaller = shape_of(part) != shape_of(whole)
            if is_smaller and letter_in(part.name).lower() == letter_in(whole.name).lower():
                return print_term(part), whole.name
    return None


def _clash(misfit: Misfit, claim: Claim, checker: Checker) -> ShapeClash | None:
    if not misfit.parts:
        return None
    whole = build.equal(claim.left, claim.right)
    written = [term for term, _ in misfit.parts]
    letters = [x for x in variables(*written) if has_matrices(x)]
    if any(build.UNDEFINED in checker.declared.get(key_of(x), (build.UNDEFINED,)) for x in letters):
        return None
    is_settled = all(key_of(x) in checker.declared or _is_coefficient(x, written) for x in variables(*written))
    if not (letters and is_settled and misfit.term in subterms(whole)):
        return None
    if any(isinstance(part, Call) for term in written for part in subterms(term)):
        return None
    parts = [_described(part, checker.sizes) for part in misfit.parts]
    if any("?" in part for part in parts):
        return None
    shapes, names = [shape for _, shape in misfit.parts], frozenset(x.name for x in letters)
    is_ambiguous = any(isinstance(x, Bind) and x.binder is not Binder.SUM for term in written for x in subterms(term))
    is_ambiguous |= any(Op.KRONECKER in summary(term).kinds for term in written)  # it may be an outer product
    if misfit.need is Op.MUL:
        return ShapeClash(f"{parts[0]} and {parts[1]}, so they cannot be multiplied", is_ambiguous, names)
    if misfit.need is Op.ADD:
        ending = "be equal" if misfit.term == whole else "be added"
        columns = {(shape[0] == build.ONE, shape[1] == build.ONE) for shape in shapes}
        return ShapeClash(
            f"{parts[0]} and {parts[1]}, so they cannot {ending}", is_ambiguous or len(columns) > 1, names
        )
    what = _SQUARES.get(misfit.need or Op.POW, "this")
    return ShapeClash(f"{parts[0]}, and only a square matrix has {what}", build.ONE in shapes[0], names)


def _is_coefficient(variable: Var, terms: list[Term]) -> bool:
    """A letter that must be a scalar, whatever the others are: a size, an index, a divisor or an exponent."""
    for part in (part for term in terms for part in subterms(term)):
        match part:
            case Apply(Op.DIV | Op.POW, (_, *places)) | Apply(Op.IDENTITY | Op.ONES, places) | Var(_, places):
                if variable in variables(*places):
                    return True
            case Apply(Op.POW, (base, _)) if base == variable:
                return True
            case Bind(_, index, _, limits) if variable in (index, *limits):
                return True
    return False


def _described(part: Shaped, sizes: Sizes) -> str:
    rows, columns = (print_term(sizes.final(size)) for size in part[1])
    size = "a number" if part[1] == SCALAR else " × ".join(f"({x})" if " " in x else x for x in (rows, columns))
    written = print_term(*sizes.applied(part[0])).replace(r" \, ", " ")
    return f"`{written}` is {size}"
