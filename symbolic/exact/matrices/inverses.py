"""Inverses and determinants. An inverse that cannot be taken apart is a new letter Z, with ZP = PZ = I."""

from collections.abc import Hashable, Iterator
from itertools import pairwise

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.matrices.algebra import UNIT, turns
from symbolic.exact.matrices.completion import Completion
from symbolic.exact.matrices.polynomials import (
    ONE,
    Letter,
    PartKind,
    Polynomial,
    Word,
    as_number,
    by_word,
    frozen,
    letters_in,
    minus,
    of_word,
    order,
    scaled,
    total,
    uses_of,
)
from symbolic.exact.matrices.structures import Structures, few
from symbolic.terms import Op, Term

Table = list[list[Polynomial]]


class Inverses:
    def __init__(self, algebra: Structures, completion: Completion) -> None:
        self.algebra, self.completion = algebra, completion
        self.letters: list[Letter] = []
        self.determinants: dict[Hashable, Polynomial] = {}

    def of(self, matrix: Polynomial, size: Term) -> Polynomial:
        """The matrix is hereby taken to be invertible."""
        found = self._inverse(matrix, self.algebra.size(size), may_assume=True)
        assert found is not None
        return found

    def known(self, matrix: Polynomial, size: Term) -> Polynomial | None:
        """The inverse, if the matrix has been taken to have one."""
        return self._inverse(matrix, self.algebra.size(size), may_assume=False) if matrix else None

    def _inverse(self, matrix: Polynomial, size: Term, *, may_assume: bool) -> Polynomial | None:
        a, terms = self.algebra, by_word(matrix)
        if terms.keys() <= {()}:
            return a.reciprocal(matrix)
        if entries := self._written_out(matrix, size):
            return self._by_cofactors(entries) if may_assume else None
        if factors := self._factors(matrix, size):
            inverses = [self._inverse(factor, size, may_assume=may_assume) for factor in reversed(factors)]
            return None if None in inverses else a.times(*(inverse for inverse in inverses if inverse is not None))
        match list(terms):
            case [(Letter(kind=PartKind.INVERSE) as letter,)]:
                return self.inverted_by(letter)
            case [(Letter(kind=PartKind.KRONECKER) as letter,)] if (
                letter.parts[1][0] == letter.parts[1][1] and may_assume
            ):
                left, first, right, second = a.factors_of(letter)
                return a.kronecker(self.of(left, first[0]), first, self.of(right, second[0]), second)
        found = self._among_letters(matrix, size)
        return self._new_letter(matrix, size) if found is None and may_assume else found

    def inverted_by(self, letter: Letter) -> Polynomial:
        matrix = self.algebra.renewed(letter.parts[0])
        return self.algebra.transposed(matrix) if letter.is_transposed else matrix

    def _factors(self, matrix: Polynomial, size: Term) -> list[Polynomial]:
        """Square factors, if it plainly has more than one. The first may be a scalar."""
        terms = by_word(matrix)
        first = next(iter(terms))
        cuts = [position for position, letter in enumerate(first) if letter.rows is size] + [len(first)]
        if len(terms) == 1:
            runs = [of_word(first[start:stop]) for start, stop in pairwise(cuts)]
            return [] if len(runs) == 1 and terms[first] == ONE else [terms[first], *runs]
        if first and all(word[: cuts[1]] == first[: cuts[1]] for word in terms):
            return [of_word(first[: cuts[1]]), {(own, word[cuts[1] :]): n for (own, word), n in matrix.items()}]
        if first and all(word[-len(last := first[cuts[-2] :]) :] == last for word in terms):
            return [{(own, word[: -len(last)]): n for (own, word), n in matrix.items()}, of_word(last)]
        return []

    def _among_letters(self, matrix: Polynomial, size: Term) -> Polynomial | None:
        a, terms = self.algebra, by_word(matrix)
        leading = max(terms, key=order)
        for letter in (each for found in self.letters if found.rows is size for each in (found, found.transpose)):
            other = self.inverted_by(letter)
            theirs = by_word(other).get(leading)
            if theirs and a.is_zero(minus(a.times(theirs, matrix), a.times(terms[leading], other))):
                ratio = ONE if theirs == terms[leading] else a.times(theirs, a.reciprocal(terms[leading]))
                return a.times(ratio, a.word((letter,)))
        return None

    def _new_letter(self, matrix: Polynomial, size: Term) -> Polynomial:
        a = self.algebra
        letter = a.letter(
            frozen(matrix),
            (size, size),
            PartKind.INVERSE,
            (matrix,),
            uses=uses_of(matrix),
            is_symmetric=a.is_zero(minus(matrix, a.transposed(matrix))),
        )
        self.letters.append(letter)
        for product in ((matrix, of_word((letter,))), (of_word((letter,)), matrix)):
            self.completion.assume_zero(minus(a.times(*product), ONE))
        return a.word((letter,))

    def blocks(self, matrix: Polynomial, sizes: tuple[Term, ...]) -> Table:
        a = self.algebra
        parts = a.parts(sizes)
        return [[a.times(a.transposed(row), matrix, column) for column in parts] for row in parts]

    def _written_out(self, matrix: Polynomial, size: Term) -> Table:
        is_written = few(size) and any(letter.kind is PartKind.PART for _, word in matrix for letter in word)
        return self.blocks(matrix, (UNIT,) * few(size)) if is_written else []

    def _expanded(self, entries: Table) -> Polynomial:
        """A determinant, along the first row."""
        if not entries:
            return ONE
        return total(
            self.algebra.times(entry, self._cofactor(entries, 0, k)) for k, entry in enumerate(entries[0]) if entry
        )

    def _cofactor(self, entries: Table, row: int, column: int) -> Polynomial:
        minor = [cells[:column] + cells[column + 1 :] for cells in entries[:row] + entries[row + 1 :]]
        return scaled(self._expanded(minor), (-1) ** (row + column))

    def _by_cofactors(self, entries: Table) -> Polynomial:
        a = self.algebra
        units = list(enumerate(a.parts((UNIT,) * len(entries))))
        adjugate = (a.times(self._cofactor(entries, j, i), u, a.transposed(v)) for i, u in units for j, v in units)
        return a.times(a.reciprocal(self._expanded(entries)), total(adjugate))

    def determinant(self, matrix: Polynomial, size: Term) -> Polynomial:
        a, size, terms = self.algebra, self.algebra.size(size), by_word(matrix)
        if size is UNIT or not matrix:
            return matrix
        if terms.keys() == {()}:
            return self.raised(matrix, size)
        if entries := self._written_out(matrix, size):
            return self._expanded(entries)
        if factors := self._factors(matrix, size):
            return a.times(*(self.determinant(factor, size) for factor in factors))
        match list(terms):
            case [(Letter(kind=PartKind.INVERSE) as letter,)]:
                return a.reciprocal(self.determinant(self.inverted_by(letter), size))
            case [(Letter(kind=PartKind.KRONECKER) as letter,)] if letter.parts[1][0] == letter.parts[1][1]:
                left, (n, _), right, (m, _) = a.factors_of(letter)
                return a.times(self.raised(self.determinant(left, n), m), self.raised(self.determinant(right, m), n))
        by_blocks = self._by_schur(matrix)
        return self._irreducible(matrix, size) if by_blocks is None else by_blocks

    def raised(self, scalar: Polynomial, size: Term) -> Polynomial:
        exponent = self.algebra.count(size)
        if (number := as_number(exponent)) is not None:
            return self.algebra.power(scalar, int(number))
        return ONE if scalar == ONE else self.algebra.function(Op.POW, scalar, exponent)

    def _by_schur(self, matrix: Polynomial) -> Polynomial | None:
        a = self.algebra
        ends = (word[0] for _, word in matrix if word and word[0].kind is PartKind.PART and not word[0].is_transposed)
        sizes = next((letter.parts[0] for letter in ends if len(letter.parts[0]) == 2), None)
        if sizes is None:
            return None
        table = self.blocks(matrix, sizes)
        for k in (0, 1):
            corner, across, down, other = table[k][k], table[k][1 - k], table[1 - k][k], table[1 - k][1 - k]
            inverse = self.known(corner, sizes[k]) if across and down else {}
            if inverse is not None:
                a.used["the Schur complement"] = None
                complement = minus(other, a.times(down, inverse, across))
                return a.times(self.determinant(corner, sizes[k]), self.determinant(complement, sizes[1 - k]))
        return None

    def _irreducible(self, matrix: Polynomial, size: Term) -> Polynomial:
        """Each of the matrix's forms is looked up; if none is known, they all get their values from a new atom."""
        a, forms = self.algebra, list(self._forms(matrix, size))
        for factor, form, length in forms:
            if length is UNIT or len(by_word(form)) < len(by_word(matrix)):
                return a.times(factor, self.determinant(form, length))
        keyed = [(factor, (frozen(each), n)) for factor, form, n in forms for each in (form, a.transposed(form))]
        known = (a.times(factor, self.determinants[key]) for factor, key in keyed if key in self.determinants)
        value = next(known, None)
        if value is None:
            value = a.function(("determinant", size), matrix)
        for factor, key in keyed:
            self.determinants.setdefault(key, a.times(value, a.reciprocal(factor)))
        return value

    def _forms(self, matrix: Polynomial, size: Term) -> Iterator[tuple[Polynomial, Polynomial, Term]]:
        """Ways to write the determinant as a factor times that of another matrix, of the size that follows."""
        a, terms = self.algebra, by_word(matrix)
        yield ONE, matrix, size
        for word, scalar in terms.items() if len(terms) > 1 else ():
            if self.completion.may_divide_by(scalar) and (inverse := self.known(of_word(word), size)) is not None:
                inverse = a.times(a.reciprocal(scalar), inverse)
                factor = a.times(self.raised(scalar, size), self.determinant(of_word(word), size))
                for form in (a.times(inverse, matrix), a.times(matrix, inverse)):
                    yield factor, form, size
                    yield from ((factor, *turned) for turned in self._turned(minus(form, ONE)))

    def _turned(self, rest: Polynomial) -> Iterator[tuple[Polynomial, Term]]:
        """det(I + AB) = det(I + BA)."""
        if len(terms := by_word(rest)) == 1 and () not in terms:
            ((word, scalar),) = terms.items()
            for turn in turns(word):
                yield total((ONE, self.algebra.times(scalar, self.algebra.word(turn)))), turn[0].rows

    def root(self, matrix: Polynomial, size: Term) -> tuple[Word, Polynomial]:
        """The symmetric square root, and the equation that it meets."""
        if not letters_in(matrix):
            raise Unsupported("the root of a multiple of the identity")
        key, uses = ("root", frozen(matrix)), uses_of(matrix)
        letter = self.algebra.letter(key, (size, size), uses=uses, is_symmetric=True)
        return (letter,), minus(of_word((letter, letter)), matrix)
