"""Conditions for convergence that the facts leave open. A proof never has them; a search for a value may note them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from symbolic.exact.scalar.scope import Scope


@dataclass
class Needs:
    """Quantities in `symbols` that were taken to be positive."""

    symbols: frozenset[Symbol]
    noted: list[Expr] = field(default_factory=list)


_NEEDS: ContextVar[Needs | None] = ContextVar("needs", default=None)


@contextmanager
def noting(symbols: frozenset[Symbol]) -> Iterator[list[Expr]]:
    """A value that is found in here is only a guess, unless nothing was noted."""
    needs = Needs(symbols)
    token = _NEEDS.set(needs)
    try:
        yield needs.noted
    finally:
        _NEEDS.reset(token)


def open_symbols() -> frozenset[Symbol]:
    needs = _NEEDS.get()
    return needs.symbols if needs else frozenset()


def note(quantity: Expr) -> bool:
    """Whether the quantity may be taken to be positive."""
    needs = _NEEDS.get()
    if needs is None or not quantity.free_symbols <= needs.symbols or quantity.is_number or quantity.has(AppliedUndef):
        return False
    needs.noted.append(quantity)
    return True


def positive(scope: Scope, *quantities: Expr) -> bool:
    """Whether each is positive, or else may be and is noted."""
    left = [quantity for quantity in quantities if not scope.is_positive(quantity)]
    if left and (not open_symbols() or any(scope.is_nonnegative(-quantity) for quantity in left)):
        return False
    return all(note(scope.normal(quantity)) for quantity in left)
