"""That a scalar is not negative, or a symmetric matrix positive semidefinite: by squares, written or completed."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product

from symbolic.exact.matrices.algebra import UNIT
from symbolic.exact.matrices.lowering import MatrixLowering
from symbolic.exact.matrices.networks import cut
from symbolic.exact.matrices.polynomials import (
    ONE,
    Letter,
    PartKind,
    Polynomial,
    ScalarAtom,
    Word,
    as_number,
    by_word,
    constant,
    flipped,
    letters_in,
    minus,
    of_atom,
    of_word,
    order,
    scaled,
    total,
)
from symbolic.exact.matrices.scalars import Scalars
from symbolic.terms import Apply, Op, Relation, Term, build
from symbolic.terms.shapes import SCALAR, shape_of

DEEPEST = 3
Quadratic = tuple[Polynomial, Polynomial, Polynomial]


class Definiteness:
    def __init__(self, lowering: MatrixLowering, scalars: Scalars) -> None:
        self.lowering, self.algebra, self.scalars = lowering, lowering.algebra, scalars
        self.known: list[tuple[Polynomial, Term]] = []
        self.nonzero: list[Polynomial] = []  # vectors

    def note_squares(self, terms: Iterable[Term]) -> None:
        """Squares are plain to see in what the author wrote, and no longer in its normal form."""
        self.known = [(self.algebra.renewed(matrix), size) for matrix, size in self.lowering.semidefinite]
        pending = list(terms)
        while pending:
            if not isinstance(term := pending.pop(), Apply) or term.op is Op.LAW_OF:
                continue
            pending += term.args if term.op not in (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE) else ()
            if term.op in (Op.NORM, Op.FROBENIUS_NORM):
                self._note(self.lowering.squared_norm(term.args[0]), UNIT)
            elif term.op is Op.VARIANCE:
                self._note(self.lowering.value(term), shape_of(term)[0])
            elif term.op is Op.MUL:
                self._note_product([factor for factor in term.args if shape_of(factor) != SCALAR])

    def _note_product(self, factors: list[Term]) -> None:
        a, value = self.algebra, self.lowering.value
        for start, stop in combinations(range(len(factors)), 2):
            first, last, (rows, inner) = factors[start], factors[stop], shape_of(factors[start])
            if shape_of(last) == (inner, rows) and a.transposed(value(first)) == value(last):
                middle = value(build.mul(*factors[start + 1 : stop]))
                if self.is_semidefinite(middle, inner, 1):
                    self._note(form := value(build.mul(*factors[start : stop + 1])), rows)
                    if rows == UNIT and value(last) in self.nonzero and self.is_definite(middle, inner):
                        self.scalars.assume(Op.LESS, {}, form)

    def _note(self, matrix: Polynomial, size: Term) -> None:
        self.known.append((matrix, size))
        if size == UNIT:
            self.scalars.assume(Op.LESS_EQUAL, {}, matrix)

    def note_signs(self, scalar: Polynomial) -> None:
        """Tells the scalar engine the signs of the traces in the scalar, and how Cauchy and Schwarz bound them."""
        a, atoms = self.algebra, {atom: 0 for monomial, _ in scalar for atom, _ in monomial}
        forms: list[Word] = []
        for atom in atoms:
            if atom.kind in (PartKind.FUNCTION, PartKind.DIVISOR):
                for part in atom.parts[atom.kind is PartKind.FUNCTION :]:
                    self.note_signs(part)
            elif atom.kind is PartKind.TRACE and self._is_square(word := atom.parts[0]):
                self.scalars.assume(Op.LESS_EQUAL, {}, of_atom(atom))
                forms += [word] * (word[0].rows is UNIT)
            elif (
                atom.kind is PartKind.OPAQUE
                and atom.parts[0][0] == "determinant"
                and self.is_definite(atom.parts[1], atom.parts[0][1])
            ):
                self.scalars.assume(Op.LESS, {}, of_atom(atom))
        for one, other in combinations(forms, 2):
            if one[1:-1] == other[1:-1] and one[0].columns is other[0].columns:
                cross = a.word((one[0], *other[1:]))
                self.scalars.assume(Op.LESS_EQUAL, a.times(cross, cross), a.times(a.word(one), a.word(other)))

    def _is_square(self, word: Word) -> bool:
        """Whether it is Bᵀ M B with M semidefinite."""
        if not word or any(matrix == of_word(word) for matrix, _ in self.known):
            return True
        if len(word) == 1:
            (letter,) = word
            return letter.kind is PartKind.INVERSE and self.is_semidefinite(letter.parts[0], letter.rows, 1)
        return word[0].transpose is word[-1] and self._is_square(word[1:-1])

    def _is_positive(self, scalar: Polynomial, relation: Relation = Relation.GREATER_EQUAL) -> bool:
        number = as_number(scalar)
        return self.scalars.shows(scalar, relation) if number is None else number > 0

    def is_definite(self, matrix: Polynomial, size: Term) -> bool:
        a, terms = self.algebra, by_word(matrix)
        if not self.is_semidefinite(matrix, size, 1):
            return False
        if self.lowering.inverses.known(matrix, size) is not None and terms.keys() != {()}:
            return all(self._is_positive(scalar, Relation.GREATER) for scalar in terms.values() if len(terms) == 1)
        return any(
            self._is_square(word)
            and self._is_positive(scalar, Relation.GREATER)
            and self.lowering.inverses.known(of_word(word), size) is not None
            and self.is_semidefinite(minus(matrix, a.times(scalar, of_word(word))), size, 1)
            for word, scalar in terms.items()
        )

    def is_semidefinite(self, matrix: Polynomial, size: Term, depth: int = DEEPEST) -> bool:
        a = self.algebra
        if a.is_zero(matrix):
            return True
        if size == UNIT:
            self.note_signs(matrix)
            return (depth > 0 and self._by_completing(matrix, depth)) or self._is_positive(matrix)
        terms = by_word(matrix)
        if all(map(self._is_square, terms)) and all(map(self._is_positive, terms.values())):
            return True
        if not depth or not a.is_zero(minus(matrix, a.transposed(matrix))):
            return False
        for square, length in (*self.known, *((each, size) for each in self._residuals(terms))):
            share = self._share(square, terms) if length == size else None
            if share and self.is_semidefinite(minus(matrix, a.times(share, square)), size, depth - 1):
                return True
        share = self._share(squared := a.times(matrix, matrix), terms)
        return bool(share and a.is_zero(minus(matrix, a.times(share, squared))))

    def _residuals(self, words: Iterable[Word]) -> Iterator[Polynomial]:
        """For a word UUᵀ, what is left of it once U is projected on the columns of B: U(I − B(BᵀB)⁻¹Bᵀ)Uᵀ."""
        a, grams = self.algebra, [(x, word) for x in self.lowering.inverses.letters for word in by_word(x.parts[0])]
        for outer, (inverse, gram) in product(words, grams):
            left, columns = outer[: len(outer) // 2], gram[len(gram) // 2 :]
            is_gram = inverse.parts[0] == of_word(flipped(columns) + columns)
            if left and is_gram and outer == left + flipped(left) and left[-1].columns is columns[0].rows:
                projected = a.word((*left, *columns, inverse, *flipped(left + columns)))
                yield minus(a.word(outer), projected)

    def _share(self, square: Polynomial, terms: dict[Word, Polynomial]) -> Polynomial | None:
        """The positive multiple of the square that has the same leading term."""
        theirs = by_word(square)
        leading = max(theirs, key=order, default=None)
        if leading is None or leading not in terms or not self.lowering.completion.may_divide_by(theirs[leading]):
            return None
        share = self.algebra.times(terms[leading], self.algebra.reciprocal(theirs[leading]))
        return share if self._is_positive(share) else None

    def _by_completing(self, scalar: Polynomial, depth: int) -> bool:
        a = self.algebra
        for letter in (letter for letter in letters_in(scalar) if letter.columns is UNIT and letter.rows is not UNIT):
            parts = self.quadratic(scalar, letter)
            if parts is None or not parts[0] or not self.is_semidefinite(parts[0], letter.rows, depth - 1):
                continue
            square, linear, rest = parts
            if linear:
                inverse = self.lowering.inverses.known(square, letter.rows)
                if inverse is None and self.is_definite(square, letter.rows):
                    inverse = self.lowering.inverses.of(square, letter.rows)
                if inverse is None:
                    continue
                rest = minus(rest, a.times(a.transposed(linear), inverse, linear))
            if self.is_semidefinite(rest, UNIT, depth - 1):
                a.used["completing the square"] = None
                return True
        return False

    def quadratic(self, scalar: Polynomial, vector: Letter) -> Quadratic | None:
        """A symmetric D, b and r, free of the vector x, for which the scalar is xᵀDx + 2bᵀx + r."""
        a, half = self.algebra, self.algebra.reciprocal(constant(2))
        square, linear, rest = list[Polynomial](), list[Polynomial](), list[Polynomial]()
        for (monomial, _), number in scalar.items():
            network = cut(monomial, (), (vector,))
            if network is None or len(network.holes) > 2:
                return None
            runs = [atom.parts[0] for atom, n in monomial if (atom, n) not in network.rest for _ in range(n)]
            runs = [run if run[0] is vector.transpose else flipped(run) for run in runs]
            factor = scaled(ONE, number, network.rest)
            match runs:
                case []:
                    rest.append(factor)
                case [run] if len(network.holes) == 1:
                    linear.append(a.times(half, factor, a.word(run[1:])))
                case _:
                    word = runs[0][1:-1] if len(runs) == 1 else runs[0][1:] + flipped(runs[1][1:])
                    square += [a.times(half, factor, a.word(each)) for each in (word, flipped(word))]
        found = total(square), total(linear), total(rest)
        return found if _are_free_of(found, vector) else None


def _are_free_of(parts: Iterable[object], vector: Letter) -> bool:
    """Whether the vector is not hidden in them, as under a logarithm or in an inverse."""
    for part in parts:
        if isinstance(part, Letter) and part.upright is vector:
            return False
        inner = part.parts if isinstance(part, Letter | ScalarAtom) else part if isinstance(part, dict | tuple) else ()
        if not _are_free_of(inner, vector):
            return False
    return True
