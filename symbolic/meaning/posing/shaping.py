"""A claim about matrices: which letters are taken as what, and the other ways to take them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from symbolic.latex import print_term
from symbolic.meaning.binding.declarations import Fact
from symbolic.meaning.binding.scope import Scope
from symbolic.meaning.rewriting import has, names_in, parts_with, rewritten
from symbolic.meaning.shapes import ShapeClash, Taste, Typed, infer_shapes
from symbolic.meaning.shapes.checking import outside_calls
from symbolic.meaning.shapes.letters import evident_numbers, is_bold, is_capital, variables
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
)
from symbolic.terms.shapes import has_matrices
from symbolic.terms.tree import op_of
from symbolic.terms.walk import distinct_subterms

SHAPELESS = "no shapes were found for its vectors and matrices that fit together"
_SIZE_LETTERS = frozenset("dkmnpqrvDKMNT")
_CONSTANTS = (Op.IDENTITY, Op.ONES, Op.ZEROS)
COVARIANCES = (r"\Sigma", r"\Lambda", r"\Omega", r"\Psi", "V")
_TRANSPOSED = "a gradient is transposed"


def assuming(claim: Claim, *conditions: Term) -> Claim:
    return replace(claim, context=replace(claim.context, conditions=(*claim.context.conditions, *conditions)))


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


def size_letters(typed: Typed) -> list[Var]:
    letters = dict.fromkeys(variables(typed.claim.left, typed.claim.right))
    numbers = (x for x in letters if x.name in _SIZE_LETTERS and not has_matrices(x))
    return [x for x in numbers if not x.indices and x.name not in typed.new_sizes]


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
