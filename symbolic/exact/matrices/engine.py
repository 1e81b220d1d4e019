"""A claim's difference is brought to its normal form, with more consequences of the rules each time round."""

from contextlib import suppress
from functools import partial
from itertools import combinations, product

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.matrices.algebra import UNIT
from symbolic.exact.matrices.definiteness import Definiteness
from symbolic.exact.matrices.lowering import OUTSIDE, MatrixLowering, MatrixPlace
from symbolic.exact.matrices.polynomials import (
    ONE,
    PartKind,
    Polynomial,
    by_word,
    letters_in,
    minus,
    of_word,
    scaled,
)
from symbolic.exact.matrices.scalars import Prover, Scalars
from symbolic.exact.matrices.structures import few
from symbolic.terms import Apply, Bind, Binder, Claim, Matrix, Op, Proof, Relation, Term, Var, build, children, subterms
from symbolic.terms.shapes import SCALAR, Shape, diagonal_blocks, shape_of
from symbolic.terms.walk import summary

ROUNDS = ((0, 0), (4, 30), (6, 50), (9, 80))  # the longest overlap that is looked at, and the most rules
_SIGNS = {Relation.GREATER: 1, Relation.GREATER_EQUAL: 1, Relation.LESS: -1, Relation.LESS_EQUAL: -1}


def prove(claim: Claim, prove_scalar: Prover) -> Proof | None:
    has_few = any(
        isinstance(part, Var) and isinstance(part.type, Matrix) and all(map(few, shape_of(part)))
        for side in (claim.left, claim.right)
        for part in subterms(side)
    )
    for spells_out in (False, True)[: 1 + has_few]:
        with suppress(Unsupported, RecursionError):
            attempt = MatrixProof(claim, prove_scalar)
            attempt.lowering.spells_out = spells_out
            if attempt.succeeds():
                return Proof((*attempt.algebra.used, "matrix algebra"))
    return None


class MatrixProof:
    def __init__(self, claim: Claim, prove_scalar: Prover) -> None:
        self.claim, self.lowering = claim, MatrixLowering(claim.context)
        self.algebra, self.completion = self.lowering.algebra, self.lowering.completion
        self.scalars = Scalars(self.algebra, prove_scalar)
        self.definiteness = Definiteness(self.lowering, self.scalars)
        self.diagonal: list[tuple[Polynomial, Term]] = []

    def succeeds(self) -> bool:
        is_first = True
        for longest, most_rules in ((0, 0), *ROUNDS):
            has_changed = self.completion.extend(longest, most_rules)
            if is_first or has_changed or (longest == 0 and self.algebra.rules):
                self._take_in_givens()
                if self._holds():
                    return True
            is_first = False
        return False

    def _take_in_givens(self) -> None:
        self.scalars.facts, self.lowering.inverses.determinants, self.diagonal = [], {}, []
        used, givens = dict(self.algebra.used), self.lowering.givens
        covariances = (each.covariance for each in givens.moments.values() if each.covariance)
        semidefinite = (build.apply(Op.POSITIVE_SEMIDEFINITE, term) for term in covariances if shape_of(term) != SCALAR)
        for condition in (*givens.rest, *semidefinite):
            with suppress(Unsupported):
                self._assume(condition, OUTSIDE)
        for (one, size), (other, length) in combinations(self.diagonal, 2):
            if size == length:
                self.completion.assume_zero(minus(self.algebra.times(one, other), self.algebra.times(other, one)))
        self.algebra.used = used

    def _assume(self, condition: Term, place: MatrixPlace) -> None:
        a, value = self.algebra, partial(self.lowering.value, place=place)
        match condition:
            case Bind(Binder.EVERY, index, body):
                for size in self._ranges():
                    self._assume(body, place.with_index(a, index.name, size, condition))
            case Apply(Op.POSITIVE_DEFINITE | Op.POSITIVE_SEMIDEFINITE | Op.IS_DIAGONAL as op, (term,)):
                matrix, (size, _) = value(term), shape_of(term)
                self._assume_zero(minus(matrix, a.transposed(matrix)))
                for corner in diagonal_blocks(term):
                    self._assume(build.apply(op, corner), place)
                (self.diagonal if op is Op.IS_DIAGONAL else self.lowering.semidefinite).append((matrix, size))
                if op is Op.POSITIVE_DEFINITE:
                    self.lowering.inverses.of(matrix, size)
                    self.scalars.assume(Op.LESS, {}, self.lowering.inverses.determinant(matrix, size))
            case Apply(op, args) if all(shape_of(arg) == SCALAR for arg in args) and op not in (Op.OR, Op.AND):
                self.scalars.assume(op, *map(value, args))
                if op is Op.EQUAL:
                    self.completion.assume_zero(minus(*map(value, args)))
            case Apply(Op.EQUAL, (left, right)):
                self._assume_equal(left, right, place)
            case Apply(Op.UNEQUAL, (left, right)):
                self.definiteness.nonzero.append(minus(value(left), value(right)))
                self.scalars.assume(Op.LESS, {}, self.lowering.squared_norm(build.sub(left, right), place))

    def _assume_equal(self, left: Term, right: Term, place: MatrixPlace) -> None:
        value, (rows, columns) = partial(self.lowering.value, place=place), shape_of(left)
        for one, other in ((left, right), (right, left)):
            if isinstance(one, Apply) and one.op is Op.INVERSE:
                for factors in ((one.args[0], other), (other, one.args[0])):
                    self._assume_zero(minus(value(build.mul(*factors)), ONE))
        if rows == columns and any(
            Op.DETERMINANT in summary(side).kinds for side in (self.claim.left, self.claim.right)
        ):
            self.scalars.assume(Op.EQUAL, *(self._determinant(side, place) for side in (left, right)))
        self._assume_zero(minus(value(left), value(right)))

    def _determinant(self, term: Term, place: MatrixPlace) -> Polynomial:
        """Factor by factor, before the equation itself can shorten the product."""
        size = shape_of(term)[0]
        is_split = (
            isinstance(term, Apply) and term.op is Op.MUL and all(shape_of(x)[0] in (size, UNIT) for x in term.args)
        )
        factors = children(term) if is_split and all(len(set(shape_of(x))) == 1 for x in children(term)) else (term,)
        return self.algebra.times(
            *(self.lowering.inverses.determinant(self.lowering.value(x, place), size) for x in factors)
        )

    def _assume_zero(self, matrix: Polynomial) -> None:
        """An equation between partitioned matrices holds block by block."""
        a, sides = self.algebra, []
        for ends in ([word[0] for _, word in matrix if word], [word[-1].transpose for _, word in matrix if word]):
            sizes = next((x.parts[0] for x in ends if x.kind is PartKind.PART and not x.is_transposed), None)
            sides.append(a.parts(sizes) if sizes else [ONE])
        for row, column in product(*sides):
            self.completion.assume_zero(a.times(a.transposed(row), matrix, column))

    def _ranges(self) -> list[Term]:
        parts = (part for side in (self.claim.left, self.claim.right) for part in subterms(side))
        sums = (part.limits for part in parts if isinstance(part, Bind) and part.binder is Binder.SUM)
        return list(dict.fromkeys(limits[1] for limits in sums if limits[:1] == (UNIT,)))

    def _holds(self) -> bool:
        left, relation, right = self.claim.left, self.claim.relation, self.claim.right
        if isinstance(left, Apply) and left.op is Op.LAW_OF:
            return relation is Relation.EQUAL and isinstance(right, Apply) and self._has_law(left.args[0], right)
        if relation is Relation.EQUAL:
            difference = minus(self.lowering.value(left), self.lowering.value(right))
            return self._is_zero(difference, shape_of(left), tries=2) or self._is_zero_between_vectors(difference)
        if shape_of(left) != SCALAR or relation not in _SIGNS:
            return False
        is_strict = relation in (Relation.GREATER, Relation.LESS)
        self.definiteness.note_squares((left, right))
        if isinstance(left, Apply) and left.op is Op.LEAST_EIGENVALUE and right == build.ZERO and _SIGNS[relation] > 0:
            shows = self.definiteness.is_definite if is_strict else self.definiteness.is_semidefinite
            return shows(self.lowering.value(left.args[0]), shape_of(left.args[0])[0])
        if (first := _squared(left)) and (second := _squared(right)):
            left, right = first, second
        difference = scaled(minus(self.lowering.value(left), self.lowering.value(right)), _SIGNS[relation])
        if not is_strict:
            return self.definiteness.is_semidefinite(difference, UNIT)
        self._note_scalars(difference)
        return self.scalars.shows(difference, Relation.GREATER)

    def _note_scalars(self, scalar: Polynomial) -> None:
        for size in self.algebra.sizes:
            if isinstance(size, Var):
                self.scalars.facts += {build.is_integer(size), build.at_most(UNIT, size)}.difference(self.scalars.facts)
        self.definiteness.note_signs(scalar)

    def _is_zero(self, matrix: Polynomial, shape: Shape, tries: int = 0) -> bool:
        a, inverses = self.algebra, self.lowering.inverses
        matrix = a.renewed(matrix)
        if a.is_zero(matrix):
            return True
        if tries == 2 or shape == SCALAR:
            self.definiteness.known = list(self.lowering.semidefinite)
            self._note_scalars(matrix)
        if all(self.scalars.shows(scalar, Relation.EQUAL) for scalar in by_word(matrix).values()):
            return True
        # It is 0 if it is so once multiplied by a matrix that is invertible.
        for side in (0, 1) if tries and shape != SCALAR else ():
            ends = {word[-side]: 0 for _, word in matrix if word and word[-side].kind is PartKind.INVERSE}
            for letter in sorted(ends, key=lambda letter: -letter.rank):
                factors = (inverses.inverted_by(letter), matrix)
                if self._is_zero(a.times(*factors[:: 1 - 2 * side]), shape, tries - 1):
                    return True
        return False

    def _is_zero_between_vectors(self, matrix: Polynomial) -> bool:
        """Sums of more than two entries have one form only as scalars."""
        shape = shape_of(self.claim.left)
        if shape == SCALAR or all(letter.kind is not PartKind.DIAGONAL for letter in letters_in(matrix)):
            return False
        u, v = (
            () if size == UNIT else (self.algebra.letter(("any", k), (size, UNIT)),) for k, size in enumerate(shape)
        )
        return self._is_zero(self.algebra.times(self.algebra.transposed(of_word(u)), matrix, of_word(v)), SCALAR)

    def _has_law(self, term: Term, law: Apply) -> bool:
        a, chance, (size, _) = self.algebra, self.lowering.chance, shape_of(term)
        random = self.lowering.value(term, MatrixPlace(is_averaged=True))
        parameters = [self.lowering.value(arg) for arg in law.args]
        if law.op is Op.NORMAL:
            a.used["an affine map of a normal vector is normal"] = None
            return (
                chance.is_normal_affine(random)
                and self._is_zero(minus(chance.mean(random), parameters[0]), (size, UNIT), 2)
                and self._is_zero(minus(chance.variance(random, random), parameters[1]), (size, size), 2)
            )
        noises = chance.noises_in(random)
        if law.op is not Op.CHI_SQUARED or len(noises) != 1 or noises[0].columns is not UNIT:
            return False
        parts = self.definiteness.quadratic(random, noises[0])
        if parts is None or not chance.noises[noises[0]].is_normal:
            return False
        a.used["an idempotent form in a normal vector is χ²"] = None
        size, product = noises[0].rows, a.times(parts[0], chance.covariance(noises[0], noises[0]))
        return (
            self._is_zero(parts[1], (size, UNIT), 2)
            and self._is_zero(parts[2], SCALAR)
            and self._is_zero(minus(a.times(product, product), product), (size, size), 2)
            and self._is_zero(minus(a.trace(product, size), parameters[0]), SCALAR)
        )


def _squared(term: Term) -> Term | None:
    """The square of a product of norms and absolute values."""
    match term:
        case Apply(Op.ABS, (body,)):
            return build.power(body, build.TWO)
        case Apply(Op.NORM | Op.FROBENIUS_NORM):
            return build.power(term, build.TWO)
        case Apply(Op.MUL, factors) if all(squares := [_squared(factor) for factor in factors]):
            return build.mul(*filter(None, squares))
    return None
