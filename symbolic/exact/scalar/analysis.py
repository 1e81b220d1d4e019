"""Integrals, sums and limits, as the rest of the engine sees them. None means "not found", never "does not exist"."""

from collections.abc import Callable

import sympy
from sympy import Expr, S

from symbolic.exact.scalar import convergence
from symbolic.exact.scalar.algebra.forms import giving_up
from symbolic.exact.scalar.facts import Facts
from symbolic.exact.scalar.integrals import canonical, definite
from symbolic.exact.scalar.limits import finding
from symbolic.exact.scalar.series import sums


def _found(find: Callable[..., Expr], facts: Facts, *arguments: Expr) -> Expr | None:
    with giving_up():
        return find(facts.scope, *(S.One * each for each in arguments))
    return None


def integral(f: Expr, x: Expr, lower: Expr, upper: Expr, facts: Facts) -> Expr | None:
    """The value of a definite integral; oo or -oo only when it is proved to diverge so."""
    return _found(definite.integral, facts, f, x, lower, upper)


def canonical_integral(f: Expr, x: Expr, lower: Expr, upper: Expr, facts: Facts) -> Expr:
    """An equal expression in unevaluated integrals, with constants pulled out and the variable's scale fixed."""
    found = _found(canonical.canonical_integral, facts, f, x, lower, upper)
    return sympy.Integral(f, (x, lower, upper)) if found is None else found


def series(term: Expr, k: Expr, lower: Expr, upper: Expr, facts: Facts) -> Expr | None:
    """The sum over whole k from lower to upper; 0 when upper < lower. It is a Piecewise where the facts leave open
    whether the range is empty, or whether a ratio is 1."""
    return _found(sums.series, facts, term, k, lower, upper)


def converges(f: Expr, x: Expr, lower: Expr, upper: Expr, facts: Facts) -> Expr | None:
    """1 where the integral, or for a whole-numbered x the series, is shown to have a finite value."""
    test = convergence.series_converges if x.is_integer else convergence.integral_converges
    return _found(test, facts, f, x, lower, upper)


def as_hypergeometric(term: Expr, k: Expr, lower: Expr, upper: Expr, facts: Facts) -> Expr | None:
    """For a series that is known to converge."""
    return _found(convergence.as_hypergeometric, facts, term, k, lower, upper)


def product(term: Expr, k: Expr, lower: Expr, upper: Expr, facts: Facts) -> Expr | None:
    """The product over whole k from lower to upper; 1 when upper < lower."""
    return _found(sums.product, facts, term, k, lower, upper)


def limit(e: Expr, x: Expr, point: Expr, direction: finding.Direction, facts: Facts) -> Expr | None:
    """The limit from above ("+"), from below ("-") or from both sides. An integer x gives a sequence's limit."""
    return _found(lambda scope, *rest: finding.limit(scope, rest[0], rest[1], rest[2], direction), facts, e, x, point)
