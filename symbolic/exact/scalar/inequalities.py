"""Signs that take more than algebra: cases and calculus."""

from sympy import Expr

from symbolic.exact.scalar import cases
from symbolic.exact.scalar.scope import Scope
from symbolic.exact.scalar.sign import Sign


def has_sign(scope: Scope, e: Expr, wanted: Sign) -> bool:
    return cases.holds_in_every_case(scope, e, lambda case, each: case.sign(each) in wanted)
