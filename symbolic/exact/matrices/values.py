"""A term about matrices, worked out: its normal form, written as a term again."""

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.matrices.lowering import MatrixLowering
from symbolic.exact.matrices.polynomials import Letter, Monomial, Number, PartKind, Polynomial, ScalarAtom, Word
from symbolic.terms import Apply, Context, Matrix, Op, Term, Var, build, subterms
from symbolic.terms.shapes import SCALAR, Shape, shape_of


def value_of(term: Term, context: Context) -> Term | None:
    """For a typed term. None where its normal form has a letter with no notation. It is a proposal, to be proved."""
    try:
        lowering = MatrixLowering(context)
        value = lowering.value(term)
        return _Writer(lowering, (term, *context.conditions)).term(value, shape_of(term))
    except (Unsupported, RecursionError):
        return None


class _Writer:
    def __init__(self, lowering: MatrixLowering, sources: tuple[Term, ...]) -> None:
        self._names: dict[Letter, Term] = {}
        for part in (part for source in sources for part in subterms(source)):
            if isinstance(part, Var) and isinstance(part.type, Matrix) and not part.indices:
                words = [word for _, word in lowering.value(part)]
                if len(words) == 1 == len(words[0]):
                    self._names.setdefault(words[0][0], part)

    def term(self, polynomial: Polynomial, shape: Shape = SCALAR) -> Term:
        if not polynomial:
            return build.ZERO if shape == SCALAR else build.apply(Op.ZEROS, *shape)
        terms = sorted(polynomial.items(), key=lambda item: item[1] < 0)
        return build.add(*(self._product(number, monomial, word, shape) for (monomial, word), number in terms))

    def _product(self, number: Number, monomial: Monomial, word: Word, shape: Shape) -> Term:
        above, below = (
            list[Term]([build.num(part)] * (part != 1)) for part in (abs(number.numerator), number.denominator)
        )
        for atom, power in monomial:
            base = self._atom(atom)
            (above if power > 0 else below).append(build.power(base, build.num(abs(power))) if abs(power) > 1 else base)
        scalars = [build.div(build.mul(*above), build.mul(*below))] if below else above
        letters = list(map(self._letter, word)) or [build.apply(Op.IDENTITY, shape[0])] * (shape != SCALAR)
        product = build.mul(*scalars, *letters)
        return build.neg(product) if number < 0 else product

    def _letter(self, letter: Letter) -> Term:
        if letter in self._names:
            return self._names[letter]
        if letter.is_transposed:
            return build.transpose(self._letter(letter.upright))
        if letter.kind is not PartKind.INVERSE:
            raise Unsupported("a letter with no notation")
        return build.apply(Op.INVERSE, self.term(letter.parts[0], (letter.rows, letter.columns)))

    def _atom(self, atom: ScalarAtom) -> Term:
        match atom.kind, atom.parts:
            case PartKind.SYMBOL, (symbol,):
                return symbol  # type: ignore[no-any-return]
            case PartKind.DIVISOR, (polynomial,):
                return self.term(polynomial)
            case PartKind.FUNCTION, (op, *args):
                return Apply(op, tuple(map(self.term, args)))
            case PartKind.TRACE, (word,):
                product = build.mul(*map(self._letter, word))
                return product if word[0].rows == build.ONE else build.apply(Op.TRACE, product)
            case PartKind.OPAQUE, (("determinant", size), matrix):
                return build.apply(Op.DETERMINANT, self.term(matrix, (size, size)))
        raise Unsupported("a scalar with no notation")
