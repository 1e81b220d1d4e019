"""Letters with laws of their own: unit vectors, blocks, Kronecker products, vec, and sums over an index.

An index i is the unit vector e_i, and a sequence is a matrix times it. So a sum in which e_i stands at most twice is
a product of matrices, by Σ e_i = 1 and Σ e_i e_iᵀ = I; any other is a diagonal matrix or a letter of its own.
"""

from collections.abc import Hashable, Sequence

from symbolic.exact.matrices.algebra import UNIT, Algebra
from symbolic.exact.matrices.networks import coefficient, cut, joined
from symbolic.exact.matrices.polynomials import (
    ONE,
    Letter,
    Monomial,
    PartKind,
    Polynomial,
    Word,
    flipped,
    merged,
    minus,
    of_word,
    order,
    scaled,
    total,
    uses_of,
)
from symbolic.terms import Num, Term
from symbolic.terms.shapes import Shape, size_product, size_sum

MOST_SPELLED_OUT = 6


def few(size: Term) -> int:
    """The size, if it is a small number; otherwise 0."""
    return int(size.value) if isinstance(size, Num) and 0 < size.value <= MOST_SPELLED_OUT else 0


class Structures(Algebra):
    def unit(self, index: Hashable, size: Term) -> Letter:
        return self.letter(index, (size, UNIT), PartKind.UNIT, (index,))

    def ones(self, size: Term) -> Polynomial:
        if few(size):
            return total(self.parts((UNIT,) * few(size)))
        return of_word((self.letter((), (size, UNIT), PartKind.ONES),))

    def parts(self, sizes: Sequence[Term]) -> list[Polynomial]:
        """For each block, the matrix that puts it in its place."""
        sizes, whole = tuple(sizes), size_sum(sizes)
        if len(sizes) == 1:
            return [ONE]
        if few(whole) > len(sizes) and all(map(few, sizes)):
            units = iter(self.parts((UNIT,) * few(whole)))
            own = (self.parts((UNIT,) * few(size)) for size in sizes)
            return [total(self.times(next(units), self.transposed(unit)) for unit in each) for each in own]
        return [of_word((self._part(sizes, position),)) for position in range(len(sizes))]

    def _part(self, sizes: tuple[Term, ...], position: int) -> Letter:
        return self.letter((sizes, position), (size_sum(sizes), sizes[position]), PartKind.PART, (sizes, position))

    def kronecker(self, left: Polynomial, first: Shape, right: Polynomial, second: Shape) -> Polynomial:
        if (UNIT, UNIT) in (first, second):
            return self.times(left, right)
        self.used["the rules of Kronecker products"] = None
        return self.linear(left, lambda a: self.linear(right, lambda b: self._kronecker(a, first, b, second)))

    def _kronecker(self, left: Word, first: Shape, right: Word, second: Shape) -> Polynomial:
        if not (left or right):
            return ONE
        parts, mirrored = (left, first, right, second), (flipped(left), first[::-1], flipped(right), second[::-1])
        if order(mirrored[0] + mirrored[2]) < order(left + right):
            return self.transposed(self._kronecker(*mirrored))
        rows, columns = map(size_product, first, second)
        uses = uses_of(of_word(left + right))
        letter = self.letter(
            parts, (rows, columns), PartKind.KRONECKER, parts, uses=uses, is_symmetric=parts == mirrored
        )
        return self.word((letter,))

    def factors_of(self, letter: Letter) -> tuple[Polynomial, Shape, Polynomial, Shape]:
        left, first, right, second = letter.parts
        if letter.is_transposed:
            left, first, right, second = flipped(left), first[::-1], flipped(right), second[::-1]
        return self.word(left), first, self.word(right), second

    def vec(self, polynomial: Polynomial, shape: Shape) -> Polynomial:
        if UNIT in shape:
            return polynomial if shape[1] == UNIT else self.transposed(polynomial)

        def of(word: Word) -> Polynomial:
            parts, uses = (word, shape), uses_of(of_word(word))
            return self.word((self.letter(parts, (size_product(*shape), UNIT), PartKind.VEC, parts, uses=uses),))

        return self.linear(polynomial, of)

    def product_of(self, left: Letter, right: Letter) -> Polynomial | None:
        is_inner = left.is_transposed and not right.is_transposed
        match left.kind, right.kind:
            case PartKind.UNIT, PartKind.UNIT if is_inner and left.transpose is right:
                return ONE
            case PartKind.UNIT, PartKind.UNIT if is_inner and all(isinstance(x.parts[0], Num) for x in (left, right)):
                return {}
            case PartKind.ONES, PartKind.ONES | PartKind.UNIT if is_inner:
                return self.count(left.columns) if right.kind is PartKind.ONES else ONE
            case PartKind.PART, PartKind.ONES if is_inner:
                return self.ones(left.rows)
            case PartKind.ONES, PartKind.PART if is_inner:
                return self.transposed(self.ones(right.columns))
            case PartKind.PART, PartKind.PART if left.parts[0] == right.parts[0]:
                return self._product_of_parts(left, right)
            case PartKind.DIAGONAL, PartKind.DIAGONAL if left.parts[0] is right.parts[0]:
                return self._diagonal(left.parts[0], merged(left.parts[1], right.parts[1]))
            case ((PartKind.KRONECKER | PartKind.VEC), (PartKind.KRONECKER | PartKind.VEC)):
                return self._product_of_kroneckers(left, right)
        return None

    def _product_of_parts(self, left: Letter, right: Letter) -> Polynomial | None:
        sizes, position = left.parts
        if left.is_transposed and not right.is_transposed:
            return ONE if left.transpose is right else {}
        if not left.is_transposed and left.transpose is right and position == len(sizes) - 1:
            others = (self._part(sizes, other) for other in range(position))
            return minus(ONE, total(of_word((part, part.transpose)) for part in others))
        return None

    def _product_of_kroneckers(self, left: Letter, right: Letter) -> Polynomial | None:
        if left.kind is PartKind.KRONECKER:
            a, first, b, second = self.factors_of(left)
            if right.kind is PartKind.KRONECKER:
                c, third, d, fourth = self.factors_of(right)
                if (first[1], second[1]) == (third[0], fourth[0]):
                    shapes = (first[0], third[1]), (second[0], fourth[1])
                    return self.kronecker(self.times(a, c), shapes[0], self.times(b, d), shapes[1])
            elif not right.is_transposed and right.parts[1] == (second[1], first[1]):
                return self.vec(self.times(b, self.word(right.parts[0]), self.transposed(a)), (second[0], first[0]))
        elif left.is_transposed and right.kind is PartKind.KRONECKER:
            mirrored = self._product_of_kroneckers(right.transpose, left.transpose)
            return None if mirrored is None else self.transposed(mirrored)
        elif left.is_transposed and not right.is_transposed and left.parts[1] == right.parts[1]:
            return self.trace(self.word(flipped(left.parts[0]) + right.parts[0]), left.parts[1][1])
        return None

    def trace_by_kind(self, word: Word) -> Polynomial | None:
        if len(word) == 1 and word[0].kind is PartKind.KRONECKER:
            left, first, right, second = self.factors_of(word[0])
            if first[0] == first[1]:
                return self.times(self.trace(left, first[0]), self.trace(right, second[0]))
        diagonals = [position for position, letter in enumerate(word) if letter.kind is PartKind.DIAGONAL]
        if len(diagonals) == 1 and len(word) > 1:
            (position,), (index, monomial) = diagonals, word[diagonals[0]].parts
            if all(x is not index and x.kind is not PartKind.DIRECTION for x in uses_of(of_word(word))):
                around = (index.transpose, *word[position + 1 :], *word[:position], index)
                return self.summed(scaled(self.word(around), 1, monomial), index)
        return None

    def summed(self, polynomial: Polynomial, index: Letter) -> Polynomial:
        return total(scaled(self._summed(*key, index), number) for key, number in polynomial.items())

    def _summed(self, monomial: Monomial, word: Word, index: Letter) -> Polynomial:
        network = cut(monomial, word, (index,))
        match network.holes if network else None:
            case []:
                return scaled(self.times(self.word(word), self.count(index.rows)), 1, monomial)
            case [hole] if network:
                return self.linear(
                    self.ones(index.rows), lambda one: joined(self, network, [(hole.row, one, hole.column)])
                )
            case [one, other] if network:
                return joined(self, network, [(one.row, (), other.row), (one.column, (), other.column)])
        used = uses_of({(monomial, ()): 1})
        direction = max((x for x in used if x.kind is PartKind.DIRECTION), key=lambda x: x.rank, default=None)
        # A direction is kept outside the sum, so that a derivative can be read off.
        if direction and (not word or word[-1].columns is direction.columns is UNIT):
            slope = self.summed(coefficient(self, monomial, word, direction), index)
            if word:
                return self.times(slope, of_word((direction,)))
            return self.trace(self.times(of_word((direction.transpose,)), slope), direction.columns)
        varying = tuple(pair for pair in monomial if index in pair[0].uses)
        fixed = tuple(pair for pair in monomial if index not in pair[0].uses)
        places = [position for position, letter in enumerate(word) if index in letter.uses]
        start, stop = (places[0], places[-1] + 1) if places else (0, 0)
        core = self._summed_core(varying, word[start:stop], index)
        return scaled(self.times(self.word(word[:start]), core, self.word(word[stop:])), 1, fixed)

    def _summed_core(self, monomial: Monomial, word: Word, index: Letter) -> Polynomial:
        if all(letter.upright is index for letter in word):
            diagonal, ones = self._diagonal(index, monomial), self.ones(index.rows)
            if len(word) == 1:
                return self.times(diagonal, ones) if word[0] is index else self.times(self.transposed(ones), diagonal)
            return diagonal if word else self.trace(diagonal, index.rows)
        if order(flipped(word)) < order(word):
            return self.transposed(self._summed_core(monomial, flipped(word), index))
        uses, shape = uses_of({(monomial, word): 1}) - {index}, (word[0].rows, word[-1].columns)
        return self.word((self.letter((index, monomial, word), shape, uses=uses, is_symmetric=word == flipped(word)),))

    def _diagonal(self, index: Letter, monomial: Monomial) -> Polynomial:
        if not monomial:
            return ONE
        parts, uses = (index, monomial), uses_of({(monomial, ()): 1}) - {index}
        return self.word(
            (self.letter(parts, (index.rows,) * 2, PartKind.DIAGONAL, parts, uses=uses, is_symmetric=True),)
        )
