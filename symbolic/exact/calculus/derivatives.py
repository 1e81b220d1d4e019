"""Derivatives. The body is differentiated as it is written: what is known at a point need not hold around it."""

import sympy
from sympy import Add, Expr, Mul, S, Symbol
from sympy.core.function import ArgumentIndexError

from symbolic.exact.context.knowledge import Is, KnownFact
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions import nodes
from symbolic.exact.expressions.bounded import defined
from symbolic.exact.expressions.nodes import Bound, Derivative, Expectation, If, Unsupported, Vanishes, bind, mentions

_ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.tanh, sympy.atan, sympy.erf)


def derivative(node: Derivative, scope: ProofScope) -> Expr:
    point = node.limits[0]
    if _moves_a_law(node, scope):
        raise Unsupported("a derivative in a parameter of a distribution, taken outside an expectation")
    variable = scope.fresh(integer=False)
    nearby = scope.binding(variable, *_neighbourhood(node, variable, scope))
    scope.used("differentiation")
    value = differentiate(node.at(variable), variable, nearby).xreplace({variable: point})
    if not defined(value):
        raise Unsupported("the derivative's formula has no value at the point")
    return scope.normal(value)


def _moves_a_law(node: Derivative, scope: ProofScope) -> bool:
    """E[X] depends on the parameters of X without naming them, so the bound variable does not reach them."""
    if Expectation not in mentions(node.body):
        return False
    if scope.models.is_random(node.limits[0]):
        return True
    moved = {part for part in mentions(node.limits[0]) if isinstance(part, Symbol)}
    laws = [variable.density.mentions for variable in scope.models.variables.values() if variable.density]
    return any(not moved.isdisjoint(names) for names in (*laws, *(mentions(rule.value) for rule in scope.rewrites)))


def _neighbourhood(node: Derivative, variable: Symbol, scope: ProofScope) -> list[KnownFact]:
    """Strict inequalities that hold at the point, and so near it."""
    point = scope.normal(node.limits[0])
    facts = [KnownFact(Is.POSITIVE, sign * variable) for sign in (1, -1) if scope.is_positive(sign * point)]
    if point.is_Symbol:
        strict = (fact for fact in scope.facts if fact.kind is Is.POSITIVE and point in mentions(fact.expr))
        facts += [fact.at({point: variable}) for fact in strict if _is_continuous(fact.expr)]
    elif point.is_Number:
        sizes = [S.Half, *(fact.expr for fact in scope.facts if fact.kind is Is.POSITIVE and fact.expr.is_Symbol)]
        facts += [KnownFact(Is.POSITIVE, size + sign * (variable - point)) for size in sizes for sign in (1, -1)]
    return facts


def _is_continuous(expr: Expr) -> bool:
    return not nodes.has_node(expr) and not expr.has(sympy.floor, sympy.ceiling, sympy.sign)


def differentiate(expr: Expr, variable: Symbol, scope: ProofScope) -> Expr:
    if variable not in mentions(expr):
        return S.Zero
    if expr == variable:
        return S.One
    scope.work.step()
    if isinstance(expr, nodes.ExactNode):
        return _of_node(expr, variable, scope)
    slopes = [differentiate(arg, variable, scope) for arg in expr.args]
    return Add(*(_partial(expr, k) * slope for k, slope in enumerate(slopes) if slope is not S.Zero))


def _partial(expr: Expr, position: int) -> Expr:
    if expr.is_Add:
        return S.One
    if expr.is_Mul:
        return Mul(*expr.args[:position], *expr.args[position + 1 :])
    if expr.is_Pow:
        return expr.exp * expr.base ** (expr.exp - 1) if position == 0 else expr * sympy.log(expr.base)
    if nodes.is_call(expr):
        return nodes.partial(expr, position)
    if isinstance(expr, sympy.Abs):
        return expr.args[0] / expr  # the kink is a zero of the denominator
    if nodes.is_entry(expr) or isinstance(expr, sympy.sign | sympy.floor | sympy.ceiling):
        raise Unsupported("a derivative of something that jumps")
    try:
        slope = expr.fdiff(position + 1)
    except ArgumentIndexError as error:
        raise Unsupported("a derivative with no formula") from error
    if slope.has(sympy.Derivative, sympy.Subs, sympy.meijerg, sympy.Integral):
        raise Unsupported("a derivative with no formula")
    return slope


def _of_node(node: Expr, variable: Symbol, scope: ProofScope) -> Expr:
    if isinstance(node, If):
        return _of_branch(node, variable, scope)
    if isinstance(node, nodes.SumNode | nodes.ProductNode) and not any(map(nodes.is_infinite, node.limits)):
        return _of_range(node, variable, scope)
    value = scope.normal(node)
    if nodes.is_infinite(value):
        raise Unsupported("a derivative of something that diverges")
    if value != node:
        return differentiate(value, variable, scope)
    if any(variable in mentions(kink) for kink in node.atoms(sympy.Abs)):
        raise Unsupported("a kink that moves through a range cannot be excused as one point")
    if isinstance(node, Expectation) and not node.given:
        scope.used("differentiating under an expectation")
        return Expectation(differentiate(scope.models.unseal(node.body), variable, scope.surely))
    if isinstance(node, nodes.Integral):
        return _leibniz(node, variable, scope)
    raise Unsupported("a derivative of something that may jump")


def _of_branch(node: If, variable: Symbol, scope: ProofScope) -> Expr:
    condition, *branches = node.args
    if variable not in mentions(condition):
        return If(condition, *(differentiate(branch, variable, scope) for branch in branches))
    holds = scope.normal(condition)
    if holds not in (S.Zero, S.One):
        raise Unsupported("a derivative across a case distinction")
    return differentiate(branches[0 if holds is S.One else 1], variable, scope)


def _of_range(node: Bound, variable: Symbol, scope: ProofScope) -> Expr:
    if any(variable in mentions(limit) for limit in node.limits):
        raise Unsupported("a derivative in the length of a sum")
    index, inner = scope.over(*map(scope.normal, node.limits))
    term = node.at(index)
    slope = differentiate(term, variable, inner)
    if isinstance(node, nodes.SumNode):
        return bind(nodes.SumNode, index, slope, *node.limits)
    if inner.is_nonzero(inner.normal(term)):
        return node * bind(nodes.SumNode, index, slope / term, *node.limits)
    other = inner.fresh(integer=True)
    others = bind(nodes.ProductNode, other, If(Vanishes(other - index), S.One, node.at(other)), *node.limits)
    return bind(nodes.SumNode, index, slope * others, *node.limits)


def _leibniz(node: nodes.Integral, variable: Symbol, scope: ProofScope) -> Expr:
    scope.used("Leibniz's rule")
    point = scope.fresh(integer=False)
    body, anywhere = node.at(point), scope.binding(point)
    is_proper = not any(map(nodes.is_infinite, node.limits)) and all(
        is_smooth(body, x, anywhere) for x in (point, variable)
    )
    # What the text leaves open is taken to be regular enough.
    if variable in mentions(body) and not (is_proper or nodes.has_call(body)):
        raise Unsupported("a derivative under an integral that is not known to allow it")
    inside = bind(nodes.Integral, point, differentiate(body, variable, anywhere), *node.limits)
    moving = [(limit, sign) for limit, sign in zip(node.limits, (-1, 1), strict=True) if variable in mentions(limit)]
    return inside + Add(*(sign * node.at(limit) * differentiate(limit, variable, scope) for limit, sign in moving))


def is_smooth(expr: Expr, variable: Symbol, scope: ProofScope) -> bool:
    """Whether the expression has no pole, kink or jump for any value that the scope allows the variable."""
    if variable not in mentions(expr) or expr == variable:
        return True
    if not all(is_smooth(arg, variable, scope) for arg in expr.args):
        return False
    if expr.is_Pow and not (expr.exp.is_Integer and expr.exp > 0):
        return scope.is_positive(expr.base) or (bool(expr.exp.is_integer) and scope.is_positive(-expr.base))
    if isinstance(expr, sympy.log | sympy.gamma):
        return scope.is_positive(expr.args[0])
    return bool(expr.is_Add or expr.is_Mul or expr.is_Pow) or isinstance(expr, _ENTIRE)
