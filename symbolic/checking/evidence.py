"""Evidence that a step which fails is a slip, and not a misreading: a misreading is seldom one edit from true."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count, islice

from symbolic.checking import engines
from symbolic.checking.results import Evidence
from symbolic.meaning import Attempt, Doubt, Question, Rank, Route
from symbolic.meaning.names import name_of
from symbolic.meaning.rewriting import calls_in, has, names_in
from symbolic.meaning.steps import Weight
from symbolic.terms import (
    MOMENTS,
    Apply,
    Bind,
    Binder,
    Call,
    Claim,
    Context,
    Num,
    Op,
    Probability,
    Relation,
    Term,
    Var,
    build,
    children,
    map_children,
    subterms,
)
from symbolic.terms.shapes import has_matrices

_SMALLEST = 11  # nodes on both sides together; between smaller ones, one edit succeeds by chance
_WORK = 24_000  # nodes looked at
_COST_OF_CALCULUS = 6
_COST_OF_MATRICES = 3
_MOST_ONE_SIDED = 2
_Edit = Callable[[Term, Term | None], Iterator[Term]]  # of a term, given its parent


def is_arithmetic(claim: Claim) -> bool:
    return not names_in(claim.left, claim.right) and not calls_in(claim.left, claim.right)


def _is_comparable(claim: Claim) -> bool:
    """No edit can bring in a function that only the other side has."""
    left, right = ({name_of(call) for call in calls_in(side)} for side in (claim.left, claim.right))
    one_sided = names_in(claim.left) ^ names_in(claim.right)
    if has(claim.left, *MOMENTS) != has(claim.right, *MOMENTS) and not names_in(claim.right):
        return False
    return left == right and len(one_sided) <= _MOST_ONE_SIDED and not is_arithmetic(claim)


def may_be_found(question: Question) -> bool:
    return question.lenient and any(_is_comparable(each.claim) for each in question.attempts)


def of_a_slip(question: Question, shown: Attempt, doubts: Sequence[Doubt], rejoins: int) -> Evidence | None:
    weights = {doubt.weight for doubt in doubts}
    if Weight.FIRM in weights or not question.lenient:
        return None
    claim = shown.claim
    # A row that brings in a name of its own may be true by what that name stands for.
    has_nothing_new = names_in(claim.left) <= names_in(claim.right) and _is_comparable(claim)
    if rejoins and (has_nothing_new or not doubts):
        return Evidence.REJOINS
    opaque = [each for each in question.attempts[:1] if each.rank is Rank.REDUCED and each.route is Route.DIRECT]
    opaque = [
        each for each in opaque if names_in(each.claim.left) != names_in(claim.left) or not weights - {Weight.SOFT}
    ]
    attempts = opaque if Weight.OF_A_NAME in weights else [*opaque, shown]
    claims = dict.fromkeys(each.claim for each in attempts if each.route in (Route.DIRECT, Route.REARRANGEMENT))
    return Evidence.ONE_EDIT if any(map(_is_one_edit_away, claims)) else None


def rejoins(claim: Claim, earlier: tuple[Claim, ...]) -> int:
    """How many steps back the chain last had the value that this step ends with; 0 if it never had."""
    for distance, before in enumerate(earlier if claim.relation is Relation.EQUAL else (), 1):
        ours, theirs = claim.context, before.context
        models = {model.variable: model for model in (*ours.models, *theirs.models)}
        conditions = tuple(dict.fromkeys((*ours.conditions, *theirs.conditions)))
        context = Context(conditions, tuple(models.values()), (*ours.independent, *theirs.independent), ours.joint)
        joined = Claim(before.left, Relation.EQUAL, claim.right, context)
        if engines.quick_look(joined) and engines.holds(joined):
            return distance
    return 0


def _is_one_edit_away(claim: Claim) -> bool:
    both = build.add(claim.left, claim.right)
    size = sum(1 for _ in subterms(both))
    if size <= _SMALLEST or claim.relation is not Relation.EQUAL or not _is_comparable(claim):
        return False
    cost = size * (_COST_OF_CALCULUS if has(both, Binder.INTEGRAL, Op.INFINITY, Binder.LIMIT, *MOMENTS) else 1)
    edited = islice(_edited(claim), _WORK // (cost * (_COST_OF_MATRICES if has_matrices(both) else 1)))
    return any(engines.quick_look(each) and engines.holds(each) for each in edited)


def _edited(claim: Claim) -> Iterator[Claim]:
    """The likeliest slips first."""
    seen = {claim}
    sums = (
        part
        for part in subterms(build.add(claim.left, claim.right))
        if isinstance(part, Bind) and part.binder is Binder.SUM
    )
    sizes = list(dict.fromkeys(end for each in sums for end in each.limits[1:] if isinstance(end, Var)))[:1]
    # In a sum, a mean or a norm the cross terms often do vanish.
    is_plain = not any(has(side, *Binder, *MOMENTS) or has_matrices(side) for side in (claim.left, claim.right))
    edits: list[_Edit] = [_sign, _exponent, _number, _bracket, _termwise, _matrix, partial(_factor, sizes)]
    for edit in (each for each in edits if is_plain or each is not _termwise):
        on_right = (replace(claim, right=term) for term in _everywhere(claim.right, edit, None))
        on_left = (replace(claim, left=term) for term in _everywhere(claim.left, edit, None))
        for edited in chain(on_right, on_left):
            if edited not in seen:
                seen.add(edited)
                yield edited


def _everywhere(term: Term, edit: _Edit, parent: Term | None) -> Iterator[Term]:
    yield from edit(term, parent)
    if isinstance(term, Var | Probability):
        return
    for position, child in enumerate(children(term)[:1] if isinstance(term, Bind) else children(term)):
        for changed in _everywhere(child, edit, term):
            yield _with_child(term, position, changed)


def _with_child(term: Term, position: int, child: Term) -> Term:
    counter = count()
    return map_children(term, lambda old: child if next(counter) == position else old)


def _is_in(parent: Term | None, *ops: Op) -> bool:
    return isinstance(parent, Apply) and parent.op in ops


def _sign(term: Term, parent: Term | None) -> Iterator[Term]:
    if isinstance(term, Apply) and term.op is Op.NEG:
        yield term.args[0]
    elif parent is None or _is_in(parent, Op.ADD, Op.EXP):
        yield build.neg(term)


def _exponent(term: Term, parent: Term | None) -> Iterator[Term]:
    is_base = isinstance(parent, Apply) and parent.op is Op.POW and parent.args[0] == term
    if isinstance(term, Apply) and term.op is Op.POW:
        yield term.args[0]
    elif not is_base and (
        isinstance(term, Var | Call | Probability) or _is_in(term, Op.ADD, Op.DIV, Op.ABS, Op.LOG, *MOMENTS)
    ):
        yield build.power(term, build.TWO)
        if _is_in(parent, Op.MUL) and not isinstance(term, Call):
            yield build.power(term, build.num(-1))
    elif not is_base and isinstance(term, Bind):
        yield build.power(term, build.TWO)


def _bracket(term: Term, _: Term | None) -> Iterator[Term]:
    """`a + b c` for `(a + b) c`, and the reverse."""
    parts = children(term)
    if _is_in(term, Op.ADD) and _is_in(parts[-1], Op.MUL):
        *first, last = children(parts[-1])
        yield build.mul(build.add(*parts[:-1], build.mul(*first)), last)
    elif _is_in(term, Op.MUL) and _is_in(parts[-1], Op.ADD):
        nearest, *others = children(parts[-1])
        yield build.add(build.mul(*parts[:-1], nearest), *others)


def _termwise(term: Term, _: Term | None) -> Iterator[Term]:
    """A power or a logarithm of a sum, taken of each term."""
    if _is_in(term, Op.POW, Op.LOG) and _is_in(inner := children(term)[0], Op.ADD):
        of = partial(_with_child, term, 0)
        yield build.add(*(build.neg(of(*children(x))) if _is_in(x, Op.NEG) else of(x) for x in children(inner)))


def _matrix(term: Term, parent: Term | None) -> Iterator[Term]:
    """A lost inverse or transpose, or two factors in the wrong order."""
    if not has_matrices(term) or _is_in(parent, Op.POW, Op.TRANSPOSE):
        return
    if _is_in(term, Op.MUL, Op.TRANSPOSE) or (isinstance(term, Var) and not _is_in(parent, Op.MUL)):
        yield build.power(term, build.num(-1))
    yield children(term)[0] if _is_in(term, Op.TRANSPOSE) else build.transpose(term)
    factors = children(term) if _is_in(term, Op.MUL) else ()
    for k in range(1, len(factors)):
        yield build.mul(*factors[: k - 1], factors[k], factors[k - 1], *factors[k + 1 :])


def _number(term: Term, _: Term | None) -> Iterator[Term]:
    if isinstance(term, Num) and term.value.denominator == 1 and term.value > 0:
        values = (term.value / 2, term.value * 2, term.value - 1, term.value + 1)
        yield from (Num(value) for value in dict.fromkeys(values) if value.denominator == 1 and value > 0)


def _factor(sizes: Sequence[Term], term: Term, parent: Term | None) -> Iterator[Term]:
    if (parent is None or _is_in(parent, Op.ADD, Op.EXP)) and not isinstance(term, Num):
        yield from (build.mul(factor, term) for factor in (build.TWO, build.HALF, *sizes))
