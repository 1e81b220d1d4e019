"""The expression tree. It is immutable, rewrites nothing, and keeps the order that the author wrote."""

from __future__ import annotations

from dataclasses import dataclass
from enum import auto
from fractions import Fraction

from symbolic.terms.sharing import QuickEnum, Shared, shared


@dataclass(frozen=True, slots=True)
class Real:
    """A real number. That it is whole, or positive, is a condition."""


@shared
@dataclass(frozen=True, slots=True)
class Matrix(Shared):
    """A real matrix, or with one column a vector. A size is None until shapes have been inferred."""

    rows: Term | None = None
    columns: Term | None = None


Type = Real | Matrix  # what a variable holds
REAL = Real()


class Op(QuickEnum):
    """What an `Apply` does with its arguments."""

    PI = auto()
    E = auto()
    EULER_GAMMA = auto()
    INFINITY = auto()
    UNDEFINED = auto()  # the missing last branch of a case distinction: such points are excused

    ADD = auto()  # any number of arguments
    MUL = auto()  # any number of arguments
    NEG = auto()
    DIV = auto()
    POW = auto()  # roots too; 0^0 is 1

    EXP = auto()
    LOG = auto()  # natural
    ABS = auto()
    SIGN = auto()
    FLOOR = auto()
    CEILING = auto()
    MAX = auto()  # any number of arguments
    MIN = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ARCSIN = auto()
    ARCCOS = auto()
    ARCTAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()
    FACTORIAL = auto()
    BINOMIAL = auto()  # (n, k); 0 where k is a negative integer, or an integer above the integer n ≥ 0
    GAMMA = auto()
    BETA = auto()  # (a, b)
    POLYGAMMA = auto()  # (order, x); order 0 is ψ
    ZETA = auto()
    ERF = auto()
    ERF_INVERSE = auto()
    LOWER_GAMMA = auto()  # (s, x), not regularised
    LOWER_BETA = auto()  # (x, a, b), not regularised
    BESSEL_I = auto()  # (order, x)

    IF = auto()  # (condition, then, otherwise); only the chosen branch need be defined

    EXPECTATION = auto()  # (x, *conditioning variables)
    VARIANCE = auto()  # (x, *conditioning variables)
    COVARIANCE = auto()  # (x, y, *conditioning variables)

    # Matrices. MUL is their product, in which scalars may stand anywhere, and VARIANCE a covariance matrix.
    TRANSPOSE = auto()
    INVERSE = auto()  # one that is written exists
    TRACE = auto()
    DETERMINANT = auto()
    RANK = auto()
    LEAST_EIGENVALUE = auto()  # of the symmetric part
    NORM = auto()  # Euclidean, of a vector
    FROBENIUS_NORM = auto()
    KRONECKER = auto()
    HADAMARD = auto()
    VEC = auto()  # the columns, one under another
    DIAG = auto()  # the diagonal matrix that has a vector's entries
    ENTRY = auto()  # (matrix, row, column) or (vector, row), counted from 1
    IDENTITY = auto()  # (size,)
    ONES = auto()  # (rows, columns)
    ZEROS = auto()
    BLOCKS = auto()  # ROWs, one under another
    ROW = auto()  # matrices or scalars, side by side

    # The laws of random vectors. They stand only as the sides of an equation.
    LAW_OF = auto()
    NORMAL = auto()  # (mean, covariance)
    CHI_SQUARED = auto()  # (degrees of freedom,)

    HAS_SHAPE = auto()  # (matrix, rows, columns); inferring shapes uses this condition up
    POSITIVE_DEFINITE = auto()  # and symmetric
    POSITIVE_SEMIDEFINITE = auto()  # and symmetric
    IS_DIAGONAL = auto()

    # Conditions. `a > b` is stored as LESS(b, a).
    EQUAL = auto()
    UNEQUAL = auto()
    LESS = auto()
    LESS_EQUAL = auto()
    IS_INTEGER = auto()
    AND = auto()  # any number of arguments; true with none
    OR = auto()
    NOT = auto()  # of an event


MOMENTS = (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE)


class Binder(QuickEnum):
    """What a `Bind` does with its body as its variable ranges, and what its `limits` are."""

    SUM = auto()  # (lower, upper), either may be infinite; 0 when empty
    PRODUCT = auto()  # (lower, upper); 1 when empty
    MAXIMUM = auto()  # (lower, upper), over the integers between them
    MINIMUM = auto()
    INTEGRAL = auto()  # (lower, upper)
    DERIVATIVE = auto()  # (point,): the first derivative in the variable, taken at the point
    LIMIT = auto()  # (point,): from both sides, or towards an infinite point
    LIMIT_FROM_ABOVE = auto()
    LIMIT_FROM_BELOW = auto()
    OVER_VALUES = auto()  # (): the sum or integral over all the values of a variable whose law is open
    EVERY = auto()  # (): the body is a condition that holds for each index
    GRADIENT = auto()  # (point,): of a scalar; it has the shape of the variable, whose entries are all free
    JACOBIAN = auto()  # (point,): of a vector in a vector, with a row for each entry of the body
    STACK = auto()  # (count,): the matrix whose rows are the body at 1, 2, ...


MATRIX_KINDS = frozenset(
    (
        Matrix,
        *(op for op in Op if Op.TRANSPOSE.value <= op.value <= Op.IS_DIAGONAL.value),
        *(Binder.GRADIENT, Binder.JACOBIAN, Binder.STACK),
    )
)


class Form(QuickEnum):
    """What a `Call` is. Only the first two reach the engines: the others wait for the definitions and the models."""

    FUNCTION = auto()
    OPAQUE = auto()  # notation with no known meaning, as some function of the names in it; it cannot be defined
    AT = auto()  # (body, name, value, name, value, ...)
    ENTRY_DERIVATIVE = auto()  # (body, an entry such as x_1)
    INNER_PRODUCT = auto()  # (vector, vector)
    NAMED_DENSITY = auto()  # (point, *parameters); its name is the law's symbol
    DENSITY_OF = auto()  # (a modelled variable, point)
    OF_ENTRY = auto()  # (point, variable), as in M_{X_i}(t); its name is f, F or M
    ROOT = auto()  # (value,): what σ is while a value is put for σ²
    # In a step's skeleton. The name is the operator's spelling, and the weight a call of the letters in its limits.
    TOTAL = auto()  # (body, weight, *its variables): a sum or an integral
    SLOPE = auto()  # (body, weight, *its variables): a derivative
    UNDER = auto()  # (moment, weight, *what is given): a mean, variance or probability under some law


@shared
@dataclass(frozen=True, slots=True)
class Num(Shared):
    """A rational number. Decimals are exact."""

    value: Fraction


@shared
@dataclass(frozen=True, slots=True)
class Var(Shared):
    r"""A variable, named by its LaTeX: `\sigma`, `\hat{\beta}_1`. With indices, one entry of the sequence `name`.

    The sequence `x` and the plain variable `x` are different things.
    """

    name: str
    indices: tuple[Term, ...] = ()
    type: Type = REAL


@shared
@dataclass(frozen=True, slots=True)
class Apply(Shared):
    op: Op
    args: tuple[Term, ...] = ()


@shared
@dataclass(frozen=True, slots=True)
class Call(Shared):
    """A function that the text leaves open: any smooth real function, the same one wherever the name stands."""

    name: str
    args: tuple[Term, ...]
    form: Form = Form.FUNCTION


@shared
@dataclass(frozen=True, slots=True)
class Bind(Shared):
    """The plain variable `variable` is bound in `body`, and not in `limits`. It may shadow an outer one."""

    binder: Binder
    variable: Var
    body: Term
    limits: tuple[Term, ...] = ()


@shared
@dataclass(frozen=True, slots=True)
class Event(Shared):
    """The event that a random variable takes a value. `variable` is a label: only its indices are terms.

    A named event A is that a variable A, whose values are 0 and 1, is 1.
    """

    variable: Var
    value: Term


@shared
@dataclass(frozen=True, slots=True)
class Probability(Shared):
    r"""A marginal or conditional of the open joint law `law`: a probability, or a density where a variable has one.

    `of` and `given` hold events, which all occur, and may be joined by AND, OR and NOT. A law is another one
    at other `parameters`, and smooth in them: `q_\phi(z \mid x)`, `p(x; \theta)`.
    """

    law: str
    of: tuple[Term, ...]
    given: tuple[Term, ...] = ()
    parameters: tuple[Term, ...] = ()


Term = Num | Var | Apply | Call | Bind | Event | Probability


def op_of(term: Term | None) -> Op | None:
    return term.op if isinstance(term, Apply) else None
