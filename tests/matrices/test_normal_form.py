"""The normal form against NumPy, on random well-shaped expressions."""

import math
import random

import numpy as np
import pytest

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.matrices.lowering import MatrixLowering
from symbolic.exact.matrices.polynomials import PartKind
from symbolic.terms import Apply, Context, Matrix, Num, Op, Var
from symbolic.terms.build import ONE, add, apply, mul, num, sub, transpose
from symbolic.terms.shapes import shape_of, size_product, size_sum

N, M = Var("n"), Var("m")
SIZES = {"n": 3, "m": 2}


def expression(dice, rows, columns, depth):
    def part(rows, columns):
        return expression(dice, rows, columns, depth - 1)

    inner, other = dice.choice((N, M, ONE)), dice.choice((N, M))
    if depth == 0:
        name = dice.choice("AB") + "".join(getattr(size, "name", "1") for size in (rows, columns))
        return Var(name) if rows == columns == ONE else Var(name, (), Matrix(rows, columns))
    options = [
        lambda: add(part(rows, columns), mul(num(dice.randint(-2, 3)), part(rows, columns))),
        lambda: mul(part(rows, inner), part(inner, columns)),
        lambda: mul(part(rows, other), part(other, columns)),
        lambda: mul(part(ONE, ONE), part(rows, columns)),
        lambda: transpose(part(columns, rows)),
        lambda: mul(
            apply(Op.ROW, part(rows, inner), part(rows, other)),
            apply(Op.BLOCKS, apply(Op.ROW, part(inner, columns)), apply(Op.ROW, part(other, columns))),
        ),
    ]
    if rows == columns != ONE:
        options += [lambda: apply(Op.INVERSE, sub(part(rows, rows), mul(num(3), apply(Op.IDENTITY, rows))))] * 2
        options.append(
            lambda: mul(apply(Op.INVERSE, letter := expression(dice, rows, rows, 0)), letter, part(rows, rows))
        )
    if rows == columns == ONE:
        options += [lambda op=op: apply(op, part(other, other)) for op in (Op.TRACE, Op.DETERMINANT)]
        options.append(lambda: apply(Op.DETERMINANT, add(apply(Op.IDENTITY, N), mul(part(N, inner), part(inner, N)))))
        options.append(
            lambda: mul(
                transpose(apply(Op.VEC, part(N, M))),
                apply(Op.KRONECKER, part(M, other), part(N, N)),
                apply(Op.VEC, part(N, other)),
            )
        )
    return dice.choice(options)()


class World:
    def __init__(self, seed):
        self.generator, self.letters = np.random.default_rng(seed), {}

    def size(self, term):
        return round(self.written(term).item())

    def letter(self, name, shape):
        if name in SIZES:
            return np.array([[SIZES[name]]], dtype=float)
        return self.letters.setdefault(name, self.generator.normal(size=tuple(map(self.size, shape))))

    def written(self, term):
        if isinstance(term, Num):
            return np.array([[float(term.value)]])
        if isinstance(term, Var):
            return self.letter(term.name, shape_of(term))
        values = [self.written(arg) for arg in term.args]
        return {
            Op.ADD: lambda: sum(values),
            Op.NEG: lambda: -values[0],
            Op.MUL: lambda: product(values),
            Op.TRANSPOSE: lambda: values[0].T,
            Op.INVERSE: lambda: np.linalg.inv(values[0]),
            Op.TRACE: lambda: np.atleast_2d(np.trace(values[0])),
            Op.DETERMINANT: lambda: np.atleast_2d(np.linalg.det(values[0])),
            Op.IDENTITY: lambda: np.eye(self.size(term.args[0])),
            Op.KRONECKER: lambda: np.kron(*values),
            Op.VEC: lambda: values[0].reshape(-1, 1, order="F"),
            Op.ROW: lambda: np.hstack(values),
            Op.BLOCKS: lambda: np.vstack(values),
        }[term.op]()

    def normal(self, polynomial, rows, columns=None):
        total = np.zeros((self.size(rows), self.size(columns or rows)))
        for (monomial, word), number in polynomial.items():
            total += float(number) * math.prod(self.atom(x) ** n for x, n in monomial) * self.word(word, rows)
        return total

    def word(self, word, rows):
        return product([np.eye(self.size(rows)), *map(self.factor, word)])

    def factor(self, letter):
        if letter.is_transposed:
            return self.factor(letter.transpose).T
        match letter.kind, letter.parts:
            case PartKind.INVERSE, (matrix,):
                return np.linalg.inv(self.normal(matrix, letter.rows))
            case PartKind.KRONECKER, (left, first, right, second):
                return np.kron(self.word(left, first[0]), self.word(right, second[0]))
            case PartKind.VEC, (word, shape):
                return self.word(word, shape[0]).reshape(-1, 1, order="F")
            case PartKind.PART, (sizes, position):
                ends = np.cumsum([0, *map(self.size, sizes)])
                return np.eye(ends[-1])[:, ends[position] : ends[position + 1]]
        return self.letters[letter.parts[0][0]]

    def atom(self, atom):
        match atom.kind, atom.parts:
            case PartKind.SYMBOL, (term,):
                return self.written(term).item()
            case PartKind.TRACE, (word,):
                return np.trace(self.word(word, word[0].rows))
            case PartKind.DIVISOR, (scalar,):
                return self.normal(scalar, ONE).item()
            case PartKind.FUNCTION, (Op.POW, base, exponent):
                return self.normal(base, ONE).item() ** round(self.normal(exponent, ONE).item())
            case PartKind.OPAQUE, (("determinant", size), matrix):
                return np.linalg.det(self.normal(matrix, size))
        raise AssertionError(atom)


def product(values):
    result = values[0]
    for value in values[1:]:
        result = result * value if 1 in (result.size, value.size) else result @ value
    return result


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_the_normal_form_has_the_value_of_the_expression(first):
    compared = 0
    for seed in range(first, first + 100):
        dice, world = random.Random(seed), World(seed)
        rows, columns = dice.choice(((ONE, ONE), (ONE, ONE), (N, N), (N, M), (M, ONE)))
        term = expression(dice, rows, columns, dice.choice((2, 2, 3)))
        expected, lowering = world.written(term), MatrixLowering(Context())
        try:
            before = lowering.value(term)
            lowering.completion.extend(4, 15)
            after = lowering.value(term)
        except Unsupported:
            continue
        for polynomial in (before, after):
            assert world.normal(polynomial, rows, columns) == pytest.approx(expected, rel=1e-5, abs=1e-6), seed
        compared += 1
    assert compared >= 85


def test_equal_sizes_are_one_term():
    assert size_sum([N, M, ONE, ONE]) == size_sum([num(2), M, N]) != size_sum([N, M])
    assert size_product(add(N, ONE), M) == size_sum([M, Apply(Op.MUL, (M, N))])
