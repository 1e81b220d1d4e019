"""The rules for sums, products, quotients, powers and logarithms hold whatever a derivative is taken in."""

from collections.abc import Callable

from symbolic.meaning.rewriting import is_number, rewritten
from symbolic.meaning.skeletons.translator import shows_matrices
from symbolic.records import replace
from symbolic.terms import Apply, Bind, Binder, Call, Form, Op, Term, Var, build, free_names

IsFixed = Callable[[Var | Call, Call], bool]  # of a part, under a derivative


def differentiated(term: Term, is_fixed: IsFixed) -> Term:
    """With each first derivative of a number taken as far as the parts of its operand."""

    def worked_out(part: Term) -> Term:
        if not (isinstance(part, Call) and part.form is Form.SLOPE and _is_of_first_order(part)):
            return part
        return part if shows_matrices(part.args[0]) else _slope(part.args[0], part, is_fixed) or build.ZERO

    return rewritten(term, worked_out)


def _is_of_first_order(slope: Call) -> bool:
    r"""Not so `\nabla^2` and `\frac{\partial^n}{\partial x^n}`."""
    return "^" not in slope.name.partition("}")[0].partition("_")[0] and not slope.name.endswith("^2")


def _slope(term: Term, operator: Call, is_fixed: IsFixed) -> Term | None:
    """None for 0."""

    def times(inner: Term, *factors: Term) -> Term | None:
        return build.mul(*factors, found) if (found := _slope(inner, operator, is_fixed)) else None

    match term:
        case _ if is_number(term):
            return None
        case Apply(Op.ADD, terms):
            return _total(*map(times, terms))
        case Apply(Op.NEG, (body,)):
            return times(body, build.neg(build.ONE))
        case Apply(Op.MUL, factors):
            return _total(*(times(each, *factors[:k], *factors[k + 1 :]) for k, each in enumerate(factors)))
        case Apply(Op.DIV, (top, bottom)):
            of_bottom = times(bottom, build.neg(build.div(top, build.power(bottom, build.TWO))))
            return _total(times(top, build.div(build.ONE, bottom)), of_bottom)
        case Apply(Op.POW, (base, exponent)):
            of_base = times(base, exponent, build.power(base, build.sub(exponent, build.ONE)))
            return _total(of_base, times(exponent, term, build.apply(Op.LOG, base)))
        case Apply(Op.EXP, (body,)):
            return times(body, term)
        case Apply(Op.LOG, (body,)):
            return times(body, build.div(build.ONE, body))
        case Bind(Binder.SUM, index, body, (_, _) as limits) if _are_apart(operator, index, *limits):
            return (inner := times(body)) and replace(term, body=inner)
        case Var() | Call(form=Form.FUNCTION | Form.OPAQUE) if is_fixed(term, operator):
            return None
    return replace(operator, args=(term, *operator.args[1:]))


def _total(*terms: Term | None) -> Term | None:
    found = [term for term in terms if term]
    return build.add(*found) if found else None


def _are_apart(operator: Call, *terms: Term) -> bool:
    return free_names(build.add(*operator.args[2:])).isdisjoint(free_names(build.add(*terms)))
