"""Calls into the two halves of a derivation. They are named, not imported, so that SymPy stays in the worker."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from symbolic.workers import call_with_budget

DEFAULT_SECONDS = 10.0


@dataclass(frozen=True, slots=True)
class Budget:
    seconds: float

    def run(self, task: str, *args: object) -> Any:
        """Calls a function such as "algebra.tasks.find". Raises `Stopped` where it gave no result."""
        module, _, function = f"{__package__}.{task}".rpartition(".")
        return call_with_budget(_call, module, function, *args, seconds=self.seconds, preload=(__name__, module))


def _call(module: str, function: str, *args: object) -> Any:
    return getattr(import_module(module), function)(*args)
