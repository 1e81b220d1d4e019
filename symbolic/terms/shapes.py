"""The shapes of typed terms. A scalar is 1×1, and a vector is a column."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

from symbolic.terms import build
from symbolic.terms.claims import Claim
from symbolic.terms.tree import MATRIX_KINDS, Apply, Bind, Binder, Matrix, Num, Op, Term, Var
from symbolic.terms.walk import children, summary

Shape = tuple[Term, Term]
SCALAR: Shape = build.ONE, build.ONE


def has_matrices(*terms: Term) -> bool:
    for term in terms:  # noqa: SIM110 (it is asked very often, and `any` takes twice as long)
        if not summary(term).kinds.isdisjoint(MATRIX_KINDS):
            return True
    return False


def is_about_matrices(claim: Claim) -> bool:
    return has_matrices(claim.left, claim.right, *claim.context.conditions)


def size_sum(sizes: Iterable[Term]) -> Term:
    """The sum in a fixed form, so that sizes that are the same polynomial are the same term."""
    total: Counter[tuple[Term, ...]] = Counter()
    for size in sizes:
        total.update(_monomials(size))
    terms = [(factors, count) for factors, count in sorted(total.items(), key=repr, reverse=True) if count]
    return build.add(*(build.mul(*[build.num(count)] * (count != 1), *factors) for factors, count in terms))


def size_product(first: Term, second: Term) -> Term:
    return size_sum([build.mul(first, second)])


def _monomials(size: Term) -> dict[tuple[Term, ...], int]:
    found: Counter[tuple[Term, ...]] = Counter()
    match size:
        case Num(value) if value.denominator == 1:
            return {(): int(value)}
        case Apply(Op.NEG, (body,)):
            return {factors: -count for factors, count in _monomials(body).items()}
        case Apply(Op.ADD, args):
            for arg in args:
                found.update(_monomials(arg))
        case Apply(Op.MUL, (first, *rest)):
            for (one, a), (other, b) in product(_monomials(first).items(), _monomials(build.mul(*rest)).items()):
                found[tuple(sorted(one + other, key=repr))] += a * b
        case _:
            return {(size,): 1}
    return found


@lru_cache(maxsize=1 << 12)
def shape_of(term: Term) -> Shape:
    """The term must be well typed: its sizes are known, and in a product each run that is 1×1 has its own node."""
    if not has_matrices(term):
        return SCALAR
    match term:
        case Var(_, _, Matrix(rows, columns)):
            assert rows is not None and columns is not None
            return rows, columns
        case Apply(op, args):
            return _shape_of_result(op, args)
        case Bind(Binder.GRADIENT, variable):
            return shape_of(variable)
        case Bind(Binder.JACOBIAN, variable, body):
            return shape_of(body)[0], shape_of(variable)[0]
        case Bind(Binder.STACK, _, body, (count,)):
            return count, shape_of(body)[1]
        case Bind(_, _, body):
            return shape_of(body)
    return SCALAR


def _shape_of_result(op: Op, args: tuple[Term, ...]) -> Shape:
    match op:
        case Op.ADD | Op.NEG | Op.DIV | Op.POW | Op.INVERSE | Op.HADAMARD | Op.EXPECTATION:
            return shape_of(args[0])
        case Op.MUL:
            shapes = [shape for shape in map(shape_of, args) if shape != SCALAR] or [SCALAR]
            return shapes[0][0], shapes[-1][1]
        case Op.TRANSPOSE:
            return shape_of(args[0])[::-1]
        case Op.IDENTITY | Op.ONES | Op.ZEROS:
            return args[0], args[-1]
        case Op.VARIANCE | Op.DIAG | Op.COVARIANCE:
            return shape_of(args[0])[0], shape_of(args[op is Op.COVARIANCE])[0]
        case Op.VEC:
            return size_product(*shape_of(args[0])), build.ONE
        case Op.KRONECKER:
            rows, columns = map(size_product, *map(shape_of, args))
            return rows, columns
        case Op.BLOCKS:
            return size_sum(shape_of(row)[0] for row in args), shape_of(args[0])[1]
        case Op.ROW:
            return shape_of(args[0])[0], size_sum(shape_of(cell)[1] for cell in args)
    return SCALAR


def diagonal_blocks(term: Term) -> list[Term]:
    """Of a partitioned matrix, if they are all square."""
    rows = [children(row) for row in term.args] if isinstance(term, Apply) and term.op is Op.BLOCKS else []
    corners = [row[position] for position, row in enumerate(rows) if len(row) == len(rows)]
    return corners if all(len(set(shape_of(corner))) == 1 for corner in corners) else []
