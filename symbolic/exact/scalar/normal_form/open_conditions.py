"""Conditions for convergence that the facts leave open. A proof must do without; a search for a value may ask."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from symbolic.exact.scalar.normal_form.scope import ScalarScope

_OPEN: ContextVar[frozenset[Symbol]] = ContextVar("open", default=frozenset())


class NeededError(Exception):
    """No ArithmeticError: it ends the whole search, which can start again with `quantity` known to be positive."""

    def __init__(self, quantity: Expr) -> None:
        self.quantity = quantity


@contextmanager
def asking_about(symbols: frozenset[Symbol]) -> Iterator[None]:
    token = _OPEN.set(symbols)
    try:
        yield
    finally:
        _OPEN.reset(token)


def open_symbols() -> frozenset[Symbol]:
    return _OPEN.get()


def ask_for(quantity: Expr) -> None:
    """Returns only if this is no condition to ask for."""
    if quantity.free_symbols and quantity.free_symbols <= _OPEN.get() and not quantity.has(AppliedUndef):
        raise NeededError(quantity)


def positive(scope: ScalarScope, *quantities: Expr) -> bool:
    left = [quantity for quantity in quantities if not scope.is_positive(quantity)]
    if left and _OPEN.get() and not any(scope.is_nonnegative(-quantity) for quantity in left):
        ask_for(scope.normal(left[0]))
    return not left
