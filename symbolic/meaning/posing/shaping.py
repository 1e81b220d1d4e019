"""A claim about matrices: which letters are taken as what, and the other ways to take them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, product

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.meaning.binding.declarations import Fact
from symbolic.meaning.binding.scope import Scope
from symbolic.meaning.rewriting import has, names_in, parts_with, rewritten
from symbolic.meaning.shapes import ShapeClash, Taste, Typed, infer_shapes
from symbolic.meaning.shapes.checking import outside_calls
from symbolic.meaning.shapes.letters import evident_numbers, is_bold, is_capital, letter_in, variables
from symbolic.meaning.shapes.preparation import changed
from symbolic.meaning.steps import Attempt, Premise, Rescue, Uncheckable
from symbolic.records import replace
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Claim,
    Op,
    Term,
    Var,
    build,
    children,
    free_names,
    map_children,
    substitute,
    subterms,
)
from symbolic.terms.shapes import has_matrices, is_about_matrices, shape_of
from symbolic.terms.tree import op_of
from symbolic.terms.walk import distinct_subterms

SHAPELESS = "no shapes were found for its vectors and matrices that fit together"
_SIZE_LETTERS = frozenset("dkmnpqrvDKMNT")
_CONSTANTS = (Op.IDENTITY, Op.ONES, Op.ZEROS)
COVARIANCES = (r"\Sigma", r"\Lambda", r"\Omega", r"\Psi", "V")
_PROJECTIONS_AND_ROTATIONS = frozenset("HMOPQRU")
_TRANSPOSED = "a gradient is transposed"
_MOST_GUESSES_AT_SIZES = 12


def assuming(claim: Claim, *conditions: Term) -> Claim:
    return replace(claim, context=replace(claim.context, conditions=(*claim.context.conditions, *conditions)))


def _of_fixed(claim: Claim, letters: Sequence[Var], *conditions: Term) -> Claim:
    """With conditions on these letters, which are then taken as constants even if they stand under an expectation."""
    models = tuple(model for model in claim.context.models if model.variable not in letters)
    return assuming(replace(claim, context=replace(claim.context, models=models)), *conditions)


def symmetric_entries(claim: Claim, matrices: Collection[str]) -> Iterator[Rescue]:
    """The numbers a_ij may be the entries of a matrix A that words call symmetric."""
    names = {x.name for x in variables(claim.left, claim.right) if len(x.indices) == 2}
    for name in sorted(name for name in names if {name, name.upper(), name.title()} & set(matrices)):
        left, right = (rewritten(side, partial(_symmetrised, name)) for side in (claim.left, claim.right))
        stated = f"{name}_{{ij}} = {name}_{{ji}}"
        yield Rescue(replace(claim, left=left, right=right), stated, rule="unsaid-property")


def _symmetrised(name: str, term: Term) -> Term:
    if isinstance(term, Var) and term.name == name and len(term.indices) == 2:
        return build.mul(build.HALF, build.add(term, replace(term, indices=term.indices[::-1])))
    return term


def shaped(claim: Claim, hidden: Sequence[Term] = (), *, lenient: bool) -> tuple[Claim, Typed]:
    """The claim with a condition that fixes each letter's kind, so that leaving a premise out cannot change it.

    The equations in `hidden` are no part of the claim, but show the shapes of names in it.
    """
    for each, taste, loose in _manners(claim, lenient=lenient):
        typed = infer_shapes(assuming(each, *hidden), taste, loose=loose)
        if isinstance(typed, Typed):
            each = changed(each, partial(_strictly, dict(typed.meant))) if typed.meant else each
            names = names_in(each.left, each.right, *each.context.conditions)
            return assuming(each, *(kind for kind in typed.kinds if names_in(kind) & names)), typed
    clash = infer_shapes(claim)
    raise Uncheckable(clash.message if isinstance(clash, ShapeClash) else SHAPELESS)


def _manners(claim: Claim, *, lenient: bool) -> Iterator[tuple[Claim, Taste, bool]]:
    yield claim, Taste.GENERAL, False
    yield from ((other, Taste.GENERAL, False) for _, other in _layouts(claim))
    if lenient:
        yield claim, Taste.FEWEST, False
        yield claim, Taste.GENERAL, True
        if not any(map(_shows_a_matrix, (claim.left, claim.right))):
            yield changed(claim, lambda term: rewritten(term, _as_number)), Taste.SCALARS, False


def _shows_a_matrix(term: Term) -> bool:
    """By more than a small letter that is a vector elsewhere. Bars round a sum, or squared, may be a norm."""
    bars = (children(x)[0] for x in parts_with(term, Op.ABS) if op_of(x) is Op.ABS)
    squared = (children(x)[0] for x in parts_with(term, Op.ABS) if op_of(x) is Op.POW)
    is_a_norm = any(op_of(x) is Op.ADD for x in bars) or any(op_of(x) is Op.ABS for x in squared)
    return is_a_norm or has_matrices(rewritten(term, _as_number))


def _as_number(term: Term) -> Term:
    is_small = isinstance(term, Var) and not (is_capital(term.name) or is_bold(term.name))
    return Var(term.name, term.indices) if isinstance(term, Var) and is_small else term


def _strictly(meant: Mapping[Term, Term], term: Term) -> Term:
    found = meant.get(term, term)
    return map_children(found, partial(_strictly, meant))


def _layouts(claim: Claim) -> Iterator[tuple[str, Claim]]:
    """The other conventions for a derivative in a vector or a matrix, each with the words for it."""

    def turned(term: Bind) -> Term:
        return replace(term, binder=Binder.JACOBIAN)

    def symmetric(term: Bind) -> Term:
        diagonal = build.apply(Op.HADAMARD, term, Apply(Op.IDENTITY))
        return build.sub(build.add(term, build.transpose(term)), diagonal) if is_capital(term.variable.name) else term

    changes: dict[str, Callable[[Bind], Term]] = {
        _TRANSPOSED: turned,
        "a Jacobian is transposed": lambda term: build.transpose(turned(term)),
        "a symmetric matrix varies as one": symmetric,
    }
    for words, change in changes.items() if has(build.add(claim.left, claim.right), Binder.DERIVATIVE) else ():
        left, right = (rewritten(side, partial(_laid_out, change)) for side in (claim.left, claim.right))
        if (left, right) != (claim.left, claim.right):
            yield words, replace(claim, left=left, right=right)


def _laid_out(change: Callable[[Bind], Term], term: Term) -> Term:
    return change(term) if isinstance(term, Bind) and term.binder is Binder.DERIVATIVE and has_matrices(term) else term


def other_layouts(attempt: Attempt, typed: Typed, *, is_laid_out: bool) -> Iterator[Attempt | Rescue]:
    """`is_laid_out` says that the text gives a gradient the shape of its variable."""
    for words, claim in _layouts(attempt.claim):
        other = infer_shapes(claim)
        if not isinstance(other, Typed) or other.claim == typed.claim:
            continue
        if is_laid_out and words == _TRANSPOSED:
            yield Rescue(claim, "the gradient is transposed", rule="other-layout")
        else:
            yield replace(attempt, claim=claim, premises=(*attempt.premises, Premise(rf"\text{{{words}}}")))


def rescues(claim: Claim, typed: Typed) -> Iterator[Rescue]:
    """What the author may have meant by letters whose shapes or properties the text does not give."""
    readings = [claim]
    for sized, givens in _with_sizes(claim, typed):
        readings.append(sized)
        yield Rescue(sized, listed(givens), givens, warns=False, rule="unnamed-size")
    yield from _absolute_determinants(readings[:2], typed)
    yield from _properties(readings[:2], typed)
    yield from _decompositions(claim, typed)
    yield from _other_kinds(claim, typed)
    yield from _one_vector(claim, typed)


def unsaid_properties(claim: Claim) -> Iterator[Rescue]:
    """For a claim that an equation was turned into."""
    typed = infer_shapes(claim) if is_about_matrices(claim) else None
    return _properties([claim], typed) if isinstance(typed, Typed) else iter(())


def _decompositions(claim: Claim, typed: Typed) -> Iterator[Rescue]:
    """The letters of UΣVᵀ and QΛQᵀ have their properties all at once."""
    both = build.add(typed.claim.left, typed.claim.right)
    turned = {children(part)[0] for part in parts_with(both, Op.TRANSPOSE) if op_of(part) is Op.TRANSPOSE}
    letters = [x for x in variables(both) if build.ONE not in shape_of(x) and not x.indices and "(" not in x.name]
    bases = [Var(x.name) for x in letters if letter_in(x.name) in ("Q", "U", "V") and x in turned]
    scales = [Var(x.name) for x in letters if letter_in(x.name) in ("D", r"\Lambda", r"\Sigma")]
    columns = [build.equal(build.mul(build.transpose(x), x), Apply(Op.IDENTITY)) for x in bases]
    rows = [build.equal(build.mul(x, build.transpose(x)), Apply(Op.IDENTITY)) for x in bases]
    diagonal = [build.apply(Op.IS_DIAGONAL, x) for x in scales]
    for stated in ((*columns, *diagonal), (*columns, *rows, *diagonal)) if bases else ():
        givens = tuple(map(print_term, stated))
        yield Rescue(_of_fixed(claim, (*bases, *scales), *stated), listed(givens), givens, rule="unsaid-property")


def _absolute_determinants(claims: list[Claim], typed: Typed) -> Iterator[Rescue]:
    bars = (part for side in (claims[0].left, claims[0].right) for part in parts_with(side, Op.ABS))
    positive = [build.positive(part) for part in dict.fromkeys(bars) if op_of(part) is Op.ABS and has_matrices(part)]
    if positive and has(build.add(typed.claim.left, typed.claim.right), Op.DETERMINANT):
        condition = "its bars give the absolute value of a determinant"
        yield from (Rescue(assuming(x, *positive), condition, warns=False, rule="absolute-determinant") for x in claims)


def _other_kinds(claim: Claim, typed: Typed) -> Iterator[Rescue]:
    loose = replace(claim.context, conditions=tuple(x for x in claim.context.conditions if x not in typed.kinds))
    seen = {frozenset(typed.kinds)}
    guessed = [kind.args for kind in typed.kinds if isinstance(kind, Apply) and kind.args[1] != build.ONE]
    tastes = [Taste.VECTORS] * any(columns != build.ONE for *_, columns in guessed) + [Taste.SCALARS] * bool(guessed)
    for taste in [Taste.FEWEST] * bool(typed.arrays) + tastes:
        other = infer_shapes(replace(claim, context=loose), taste)
        if not isinstance(other, Typed):
            continue
        numbers = {call.name: call for call in typed.arrays if call not in other.arrays}
        kinds = (*other.kinds, *(build.apply(Op.HAS_SHAPE, call, build.ONE, build.ONE) for call in numbers.values()))
        if frozenset(kinds) not in seen and (others := [print_term(x) for x in kinds if x not in typed.kinds]):
            seen.add(frozenset(kinds))
            yield Rescue(
                assuming(replace(claim, context=loose), *kinds), listed(others), warns=False, rule="other-shapes"
            )


def _one_vector(claim: Claim, typed: Typed) -> Iterator[Rescue]:
    """Where a small letter had to be a matrix, one of the capitals is more likely a vector."""
    matrices = [x for kind in typed.kinds for x in variables(kind) if build.ONE not in children(kind)[1:]]
    loose = replace(claim.context, conditions=tuple(x for x in claim.context.conditions if x not in typed.kinds))
    for letter in (x for x in matrices if is_capital(x.name) and not all(is_capital(y.name) for y in matrices)):
        vector = build.apply(Op.HAS_SHAPE, letter, build.UNDEFINED, build.ONE)
        if isinstance(infer_shapes(other := assuming(replace(claim, context=loose), vector)), Typed):
            yield Rescue(other, print_term(vector), warns=False, rule="other-shapes")


def size_letters(typed: Typed) -> list[Var]:
    letters = dict.fromkeys(variables(typed.claim.left, typed.claim.right))
    numbers = (x for x in letters if x.name in _SIZE_LETTERS and not has_matrices(x))
    return [x for x in numbers if not x.indices and x.name not in typed.new_sizes]


def _with_sizes(claim: Claim, typed: Typed) -> Iterator[tuple[Claim, tuple[str, ...]]]:
    """A letter that stands as a number may be one of the sizes that the text has not named."""
    letters = size_letters(typed)
    choices = product(*([*letters, Var(size)] for size in typed.new_sizes))
    oblong = [each.args[1:] for each in typed.inferred if isinstance(each, Apply) and each.args[1] != each.args[2]]
    namings = (dict(zip(typed.new_sizes, chosen, strict=True)) for chosen in islice(choices, 200))
    fair = (
        each for each in namings if all(substitute(rows, each) != substitute(columns, each) for rows, columns in oblong)
    )
    for values in islice(fair, _MOST_GUESSES_AT_SIZES):
        shapes = [substitute(shape, values) for shape in typed.inferred]
        if named := tuple(print_term(new) for new, old in zip(shapes, typed.inferred, strict=True) if new != old):
            yield assuming(claim, *shapes), named


def _properties(claims: list[Claim], typed: Typed) -> Iterator[Rescue]:
    typed_letters = dict.fromkeys(variables(typed.claim.left, typed.claim.right))
    written = free_names(build.add(claims[0].left, claims[0].right))
    squares = [x for x in typed_letters if has_matrices(x) and len(set(shape_of(x))) == 1 and not x.indices]
    squares = [x for x in squares if x.name in written or "(" not in x.name]  # not the values of functions
    # An author who transposes a letter on both sides does not take it to be symmetric.
    left, right = (
        {part.args[0] for part in subterms(side) if isinstance(part, Apply) and part.op is Op.TRANSPOSE}
        for side in (typed.claim.left, typed.claim.right)
    )
    squares = [
        x
        for x in squares
        if x not in right or letter_in(x.name) in COVARIANCES or not any(x in subterms(each) for each in left)
    ]
    groups = dict.fromkeys((*((x,) for x in squares), tuple(squares))) if squares else {}
    for op, words in ((Op.EQUAL, "symmetric"), (Op.POSITIVE_DEFINITE, "positive definite")):
        for group, claim in product(groups, claims):
            letters = [Var(x.name) for x in group]
            stated = [build.equal(x, build.transpose(x)) if op is Op.EQUAL else build.apply(op, x) for x in letters]
            condition = f"{listed([x.name for x in letters])} {'is' if len(letters) == 1 else 'are'} {words}"
            condition += " and not random" * any(x.variable in letters for x in claim.context.models)
            is_usual = all(letter_in(x.name) in COVARIANCES for x in letters)
            givens = tuple(map(print_term, stated))
            yield Rescue(
                _of_fixed(claim, letters, *stated), condition, givens, warns=not is_usual, rule="unsaid-property"
            )
    for x in (Var(each.name) for each in squares):
        special = {
            "idempotent": build.equal(build.mul(x, x), x),
            "an orthogonal projection": build.equal(build.mul(build.transpose(x), x), x),
            "orthogonal": build.equal(build.mul(build.transpose(x), x), Apply(Op.IDENTITY)),
        }
        for words, term in special.items() if letter_in(x.name) in _PROJECTIONS_AND_ROTATIONS else ():
            yield Rescue(
                _of_fixed(claims[0], [x], term), f"{x.name} is {words}", (print_term(term),), rule="unsaid-property"
            )


def may_have_changed(scope: Scope, shape: Fact) -> bool:
    """A letter that has had two shapes may have either, as when a general rule is quoted in letters of its own."""
    earlier = {each.conditions for each in scope.table.history(Fact, shape.slot, scope.place.number)}
    return scope.is_stale(shape) or sum(not has(build.all_of(*x), Op.UNDEFINED) for x in earlier) > 1


def taken_as_numbers(claim: Claim, typed: Typed) -> list[str]:
    """The letters that the text also uses as vectors or matrices, where the step does not show them to be numbers."""
    kinds = (kind.args for kind in typed.kinds if isinstance(kind, Apply))
    numbers = {letter.name for letter, *sizes in kinds if isinstance(letter, Var) and sizes == [build.ONE, build.ONE]}
    written = variables(outside_calls(claim.left), outside_calls(claim.right))
    numbers -= _SIZE_LETTERS | {name for name, _ in evident_numbers(distinct_subterms(claim.left, claim.right))}
    return sorted({x.name for x in written if has_matrices(x) and not x.indices} & numbers)


def narrowed_capitals(claim: Claim, typed: Typed) -> Iterator[Premise]:
    """A capital is thought of as a matrix, so a proof says where the step fits only a vector or a number."""
    numbers = taken_as_numbers(claim, typed)
    for kind in typed.kinds:
        letter, *sizes = children(kind)
        is_whole = isinstance(letter, Var) and is_capital(letter.name) and not letter.indices
        if is_whole and (sizes == [build.UNDEFINED, build.ONE] or print_term(letter) in numbers):
            yield Premise(print_term(kind), is_convention=True)


def has_constant_blocks(term: Term) -> bool:
    cells = (cell for row in parts_with(term, Op.ROW) if op_of(row) is Op.ROW for cell in children(row))
    return any(op_of(cell) in (Op.IDENTITY, Op.ZEROS) for cell in cells)


def without_sizes(term: Term) -> Term:
    """The n of I_n is no letter of the step."""
    if isinstance(term, Apply) and term.op in _CONSTANTS:
        return Apply(term.op)
    return map_children(term, without_sizes) if has(term, *_CONSTANTS) else term


def sizes_in(conditions: Sequence[Term]) -> frozenset[str]:
    """The letters that give the sizes of matrices."""
    found = (part for term in conditions for part in _sized(term))
    return frozenset[str]().union(*map(free_names, found))


def _sized(term: Term) -> Iterator[Term]:
    for part in parts_with(term, Op.HAS_SHAPE, *_CONSTANTS):
        if isinstance(part, Apply) and part.op in (Op.HAS_SHAPE, *_CONSTANTS):
            yield from part.args[part.op is Op.HAS_SHAPE :]


def subjects_of(conditions: Sequence[Term]) -> list[Var]:
    """The letters through which conditions on matrices bear on a claim: not their sizes or coefficients."""
    parts = (part for term in conditions for part in parts_with(term, Op.HAS_SHAPE, Op.LAW_OF))
    named = [part.args[0] for part in parts if isinstance(part, Apply) and part.op in (Op.HAS_SHAPE, Op.LAW_OF)]
    return list(variables(*named)) or [x for x in variables(*conditions) if has_matrices(x) or is_capital(x.name)]
