"""Special functions that a letter stands for, unless the text defines that letter."""

import re

from symbolic.meaning.notation import SPECIAL
from symbolic.terms import Apply, Call, Op, Term, build

_BESSEL = re.compile(r"I_(\d)")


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
        case name, (x,) if bessel := _BESSEL.fullmatch(name):
            return build.apply(Op.BESSEL_I, build.num(int(bessel[1])), x)
    return term
