"""The normal form: every node worked out as far as it goes, from the inside out."""

from collections.abc import Callable
from typing import Any

from sympy import Expr

from symbolic.exact.calculus import derivatives, integrals
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expectations import linearity
from symbolic.exact.expressions import nodes
from symbolic.exact.expressions.bounded import build
from symbolic.exact.sums import extremes, indicators, products, sum_atoms

_RULES: dict[type, Callable[[Any, ProofScope], Expr]] = {
    nodes.SumNode: sum_atoms.total,
    nodes.ProductNode: products.product,
    nodes.Maximum: extremes.extreme,
    nodes.Minimum: extremes.extreme,
    nodes.Integral: integrals.integral,
    nodes.Limit: integrals.limit,
    nodes.Derivative: derivatives.derivative,
    nodes.Expectation: linearity.expectation,
    nodes.Above: indicators.above,
    nodes.Vanishes: indicators.vanishes,
    nodes.If: indicators.branch,
    nodes.Written: lambda node, scope: scope.normal(node.args[0]),
}


def evaluate(expr: Expr, scope: ProofScope) -> Expr:
    if isinstance(expr, nodes.ExactNode):
        return _RULES[type(expr)](expr, scope)
    args = [scope.normal(arg) for arg in expr.args]
    if not (expr.is_Add or expr.is_Mul) and any(_diverged(old, new) for old, new in zip(expr.args, args, strict=True)):
        raise nodes.Unsupported("a function of something that diverges")
    return build(expr.func, args)


def _diverged(old: Expr, new: Expr) -> bool:
    return new is not old and nodes.is_infinite(new)
