"""The change in a term when one variable moves in a given direction, to first order."""

from collections.abc import Callable

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.terms import Apply, Bind, Binder, Call, Op, Term, Var, build, free_names
from symbolic.terms.build import ONE, TWO, add, apply, div, mul, neg, power, sub, transpose
from symbolic.terms.shapes import SCALAR, shape_of

DERIVATIVES = (Binder.DERIVATIVE, Binder.GRADIENT, Binder.JACOBIAN)
_LINEAR = (Op.ADD, Op.NEG, Op.TRANSPOSE, Op.TRACE, Op.VEC, Op.DIAG, Op.BLOCKS, Op.ROW)
_MULTILINEAR = (Op.MUL, Op.KRONECKER, Op.HADAMARD)
_SLOPES: dict[Op, Callable[[Term], Term]] = {
    Op.EXP: lambda x: apply(Op.EXP, x),
    Op.LOG: lambda x: div(ONE, x),
    Op.ABS: lambda x: div(apply(Op.ABS, x), x),
    Op.SIN: lambda x: apply(Op.COS, x),
    Op.COS: lambda x: neg(apply(Op.SIN, x)),
    Op.TANH: lambda x: sub(ONE, power(apply(Op.TANH, x), TWO)),
}


class Differential:
    def __init__(self, variable: Var, direction: Term, tied: set[str]) -> None:
        self.name, self.direction, self.tied = variable.name, direction, tied

    def moves(self, term: Term) -> bool:
        return self.name in free_names(term)

    def of(self, term: Term) -> Term:
        if not self.moves(term):
            return apply(Op.ZEROS, *shape_of(term))
        match term:
            case Var(_, ()):
                return self.direction
            case Apply():
                return self._of_application(term)
            case Bind():
                return self._of_binder(term)
            case Call(name, args, form) if all(shape_of(arg) == SCALAR for arg in args if self.moves(arg)):
                moving = [(k, arg) for k, arg in enumerate(args) if self.moves(arg)]
                return add(*(mul(Call(f"{name}#{k}", args, form), self.of(arg)) for k, arg in moving))
        raise Unsupported("this derivative")

    def _of_application(self, term: Apply) -> Term:
        op, args = term.op, term.args
        if op in _LINEAR:
            return Apply(op, tuple(map(self.of, args)))
        if op in _MULTILINEAR:
            moving = (k for k, arg in enumerate(args) if self.moves(arg))
            return add(*(Apply(op, (*args[:k], self.of(args[k]), *args[k + 1 :])) for k in moving))
        match op, args:
            case _, (x,) if op in _SLOPES:
                return mul(_SLOPES[op](x), self.of(x))
            case Op.ENTRY, (matrix, *indices):
                return apply(op, self.of(matrix), *indices)
            case Op.DIV, (top, bottom):
                return sub(div(self.of(top), bottom), mul(div(self.of(bottom), power(bottom, TWO)), top))
            case Op.INVERSE, (x,):
                return neg(mul(term, self.of(x), term))
            case Op.DETERMINANT, (x,) if free_names(x).isdisjoint(self.tied):  # invertible matrices are dense
                return mul(term, apply(Op.TRACE, mul(apply(Op.INVERSE, x), self.of(x))))
            case Op.NORM | Op.FROBENIUS_NORM, (x,):
                return div(apply(Op.TRACE, mul(transpose(x), self.of(x))), term)
            case Op.POW, (base, exponent):
                return self._of_power(term, base, exponent)
        raise Unsupported("this derivative")

    def _of_power(self, term: Term, base: Term, exponent: Term) -> Term:
        if exponent == TWO and isinstance(base, Apply) and base.op in (Op.NORM, Op.FROBENIUS_NORM):
            return self.of(apply(Op.TRACE, mul(transpose(base.args[0]), base.args[0])))
        if shape_of(base) != SCALAR:
            count = next((k for k in range(2, 7) if exponent == build.num(k)), None)
            if count is None:
                raise Unsupported("the derivative of this power of a matrix")
            return self.of(mul(*[base] * count))
        in_base = mul(exponent, power(base, sub(exponent, ONE)), self.of(base))
        return add(in_base, mul(term, apply(Op.LOG, base), self.of(exponent))) if self.moves(exponent) else in_base

    def _of_binder(self, term: Bind) -> Term:
        binder, variable, body, limits = term.binder, term.variable, term.body, term.limits
        if binder in (Binder.SUM, Binder.STACK) and not any(map(self.moves, limits)):
            return Bind(binder, variable, self.of(body), limits)
        if binder not in DERIVATIVES:
            raise Unsupported("this derivative")
        # Derivatives commute. The direction is a constant to the inner one, so it must not mention its variable.
        changes = [] if variable.name == self.name else [self.of(body)]
        if self.moves(limits[0]):
            if variable.name in free_names(step := self.of(limits[0])):
                raise Unsupported("this derivative")
            changes.append(Differential(variable, step, self.tied).of(body))
        return Bind(binder, variable, add(*changes), limits)
