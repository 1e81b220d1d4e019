"""Work is counted, roughly in terms looked at. Searches stop by the count and not by a clock, so that they repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class ExhaustedError(Exception):
    """No ArithmeticError: it must end the whole proof, and not be remembered as one question's failure."""


@dataclass
class Effort:
    spent: int = 0
    limit: float = float("inf")

    def spend(self, amount: int) -> None:
        """It is charged to the proof under way as well."""
        self.spent += amount
        charge(amount)


_PROOF: ContextVar[Effort | None] = ContextVar("proof", default=None)


@contextmanager
def at_most(limit: float) -> Iterator[Effort]:
    meter = Effort(limit=limit)
    token = _PROOF.set(meter)
    try:
        yield meter
    finally:
        _PROOF.reset(token)


def charge(amount: int) -> None:
    if proof := _PROOF.get():
        proof.spent += amount
        if proof.spent > proof.limit:
            raise ExhaustedError


def limit() -> float:
    proof = _PROOF.get()
    return proof.limit if proof else float("inf")
