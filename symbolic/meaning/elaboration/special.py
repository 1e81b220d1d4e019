"""Special functions that a letter stands for, unless the text defines that letter."""

import re

from symbolic.meaning.notation import SPECIAL
from symbolic.terms import Apply, Bind, Binder, Call, Op, Term, Var, build, free_names, fresh

_BESSEL = re.compile(r"I_(\d)")
_MULTIVARIATE_GAMMA = re.compile(r"\\Gamma_([dkmnpqvDK])")


def _multivariate_gamma(order: Var, x: Term) -> Term:
    index = fresh("j", free_names(x))
    factor = build.apply(Op.GAMMA, build.add(x, build.div(build.sub(build.ONE, index), build.TWO)))
    scale = build.power(build.PI, build.div(build.mul(order, build.sub(order, build.ONE)), build.num(4)))
    return build.mul(scale, Bind(Binder.PRODUCT, index, factor, (build.ONE, order)))


def special_function(term: Term) -> Term:
    """The term itself, where it is not a call of one."""
    if not isinstance(term, Call):
        return term
    if op := SPECIAL.get((term.name, len(term.args))):
        return Apply(op, term.args)
    match term.name, term.args:
        case r"\psi" | r"\Psi" | r"\mathrm{digamma}", (x,):
            return build.apply(Op.POLYGAMMA, build.ZERO, x)
        case r"\psi_1" | r"\mathrm{trigamma}", (x,):
            return build.apply(Op.POLYGAMMA, build.ONE, x)
        case r"\mathrm{erfc}", (x,):
            return build.sub(build.ONE, build.apply(Op.ERF, x))
        case r"\Phi", (x,):
            return build.div(build.add(build.ONE, build.apply(Op.ERF, build.div(x, build.sqrt(build.TWO)))), build.TWO)
        case r"\Gamma", (s, x):
            return build.sub(build.apply(Op.GAMMA, s), build.apply(Op.LOWER_GAMMA, s, x))
        case r"\mathrm{Beta}", (a, b):
            return build.apply(Op.BETA, a, b)
        case name, (x,) if order := _MULTIVARIATE_GAMMA.fullmatch(name):
            return _multivariate_gamma(Var(order[1]), x)
        case name, (x,) if bessel := _BESSEL.fullmatch(name):
            return build.apply(Op.BESSEL_I, build.num(int(bessel[1])), x)
    return term
