"""Using an equation that is known: solve it for one of its parts, dividing only by what is not zero."""

from collections.abc import Iterator

import sympy
from sympy import Expr, S

from symbolic.exact.context.knowledge import Is, KnownFact
from symbolic.exact.context.scope import ProofScope
from symbolic.exact.expressions.bounded import defined
from symbolic.exact.expressions.monomials import depends_on, expand, monomials
from symbolic.exact.expressions.nodes import ExactNode, Expectation, Unsupported, find, is_call, is_entry, mentions

_MOST_UNKNOWNS = 4


def known_equations(goal: KnownFact, scope: ProofScope) -> list[KnownFact]:
    stated = dict.fromkeys((*scope.facts, *scope.instances(goal.expr)))
    return [fact for fact in stated if fact.kind is Is.ZERO and fact.expr is not S.Zero]


def reductions(goal: KnownFact, scope: ProofScope) -> Iterator[tuple[KnownFact, ProofScope]]:
    """The goal with one part of one equation eliminated, in each of the ways that can be done."""
    equations = known_equations(goal, scope)
    for equation in equations:
        found = 0
        for unknown in _unknowns(equation.expr):
            if found == _MOST_UNKNOWNS or not goal.expr.has(unknown):
                continue
            value = solve(equation.expr, unknown, scope)
            if value is not None and _may_replace(unknown, value, goal, scope):
                reduced = _eliminate(unknown, value, goal, [one for one in equations if one != equation], scope)
                if reduced is not None:
                    found += 1
                    yield reduced
        if found:
            return


def _unknowns(expr: Expr) -> list[Expr]:
    """Nodes first, and integers last: a sample size that is replaced by a quotient is no longer seen to be one."""

    def is_unknown(part: Expr) -> bool:
        return isinstance(part, ExactNode) or part.is_Symbol or is_entry(part) or is_call(part)

    return sorted(find(expr, is_unknown), key=lambda part: (bool(part.is_integer), not isinstance(part, ExactNode)))


def _may_replace(unknown: Expr, value: Expr, goal: KnownFact, scope: ProofScope) -> bool:
    """A value at hand must not stand for a constant inside an expectation, or be conditioned on in its place."""
    inside = any(node.has(unknown) for node in find(goal.expr, lambda part: isinstance(part, Expectation)))
    return not inside or not (scope.models.is_random(value) or scope.models.is_random(unknown))


def _eliminate(
    unknown: Expr, value: Expr, goal: KnownFact, others: list[KnownFact], scope: ProofScope
) -> tuple[KnownFact, ProofScope] | None:
    def replaced(fact: KnownFact, where: ProofScope) -> KnownFact:
        expr = fact.expr.xreplace({unknown: value})
        if not defined(expr):
            raise Unsupported("the equation makes a denominator zero")
        return KnownFact(fact.kind, where.normal(expr), fact.sure and not where.models.is_random(expr))

    kept = [fact for fact in scope.facts if fact.kind is not Is.ZERO]
    universals = tuple(universal for universal in scope.universals if universal.fact.kind is not Is.ZERO)
    plain = scope.changed(facts=tuple(kept), universals=universals)
    about = dict.fromkeys((*kept, *plain.instances(unknown), *_own_signs(unknown)))
    try:
        moved = [
            replaced(fact, plain)
            for fact in about
            if fact.expr.has(unknown) and _may_replace(unknown, value, fact, scope)
        ]
        inner = plain.assuming(*(fact for fact in moved if not fact.expr.is_number))
        remaining = [replaced(fact, inner) for fact in others if _may_replace(unknown, value, fact, scope)]
        return replaced(goal, inner), inner.assuming(*remaining)
    except Unsupported:
        return None


def _own_signs(unknown: Expr) -> list[KnownFact]:
    signs = {Is.POSITIVE: unknown.is_positive, Is.NONNEGATIVE: unknown.is_nonnegative, Is.INTEGER: unknown.is_integer}
    return [KnownFact(kind, unknown) for kind, holds in signs.items() if holds]


def solve(equation: Expr, unknown: Expr, scope: ProofScope) -> Expr | None:
    """The only value of `unknown` that makes `equation` zero."""
    stand_in = scope.work.mask(Expectation(unknown, unknown))
    masked = scope.work.mask(equation.xreplace({unknown: stand_in}))
    if unknown.is_Symbol and any(
        unknown in mentions(node) for node in find(equation, lambda p: isinstance(p, ExactNode))
    ):
        return None
    value = _isolate(masked, stand_in, unknown, scope)
    return None if value is None else scope.work.unmask(value)


def _isolate(equation: Expr, stand_in: Expr, unknown: Expr, scope: ProofScope) -> Expr | None:
    forms = dict.fromkeys((equation, equation.as_numer_denom()[0]))
    return next((value for form in forms if (value := _undo(form, stand_in, unknown, scope)) is not None), None)


def _undo(equation: Expr, stand_in: Expr, unknown: Expr, scope: ProofScope) -> Expr | None:
    def real(expr: Expr) -> Expr:
        return scope.work.unmask(expr.xreplace({stand_in: unknown}))

    combination = {m: c for m, c in monomials(equation, depends_on(stand_in)).items() if expand(c) is not S.Zero}
    constant = combination.pop(S.One, S.Zero)
    if len(combination) != 1:
        return None
    ((shape, slope),) = combination.items()
    if not scope.is_nonzero(real(slope)) and not scope.is_nonzero(real(constant)):
        return None  # a product that is not zero has no factor that is
    level = -constant / slope
    if shape == stand_in:
        return level
    base, power = shape.as_base_exp()
    if isinstance(shape, sympy.log):
        simpler = shape.args[0] - sympy.exp(level)
    elif not base.has(stand_in) and scope.is_positive(real(base)) and scope.is_nonzero(real(sympy.log(base))):
        simpler = power * sympy.log(base) - sympy.log(level)
    elif power != 1 and not power.has(stand_in) and scope.is_nonzero(real(power)):
        if power != -1 and power != S.Half and not scope.is_nonnegative(real(base)):
            return None
        simpler = base - level ** (1 / power)
    else:
        return None
    return _isolate(simpler, stand_in, unknown, scope)
