"""Everything exact that is known of one problem, worked out on demand. A worker keeps it between calls."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from sympy import Symbol

from symbolic.deriving.algebra.information import Information
from symbolic.deriving.algebra.laws import Law, laws
from symbolic.deriving.algebra.model import Model, model_of
from symbolic.deriving.algebra.moments import Expectation
from symbolic.deriving.algebra.properties import Properties
from symbolic.deriving.algebra.solving import solve
from symbolic.deriving.algebra.steps import Solution
from symbolic.deriving.findings import Key
from symbolic.deriving.problem import Problem


@dataclass(eq=False)
class Workings:
    model: Model

    def __post_init__(self) -> None:
        self.information = Information(self.model)
        self._properties: dict[str, Properties] = {}
        self._quantities: dict[Key, Expectation | None] = {}

    @cached_property
    def solution(self) -> Solution:
        return solve(self.model)

    @cached_property
    def laws(self) -> list[Law]:
        return laws(self.solution)

    def symbol(self, name: str) -> Symbol:
        return next(symbol for symbol in self.model.estimated if symbol.name == name)

    def properties(self, name: str) -> Properties:
        if name not in self._properties:
            self._properties[name] = Properties(self.solution, self.laws, self.symbol(name))
        return self._properties[name]

    def quantity(self, key: Key) -> Expectation | None:
        """A result that is a function of the parameters and N."""
        if key not in self._quantities:
            self._quantities[key] = self._quantity(*key)
        return self._quantities[key]

    def _quantity(self, kind: str, *names: str) -> Expectation | None:
        if kind in ("bias", "variance", "mse"):
            found: Expectation | None = getattr(self.properties(names[0]), kind)
            return found
        information, parameters = self.information, list(map(self.symbol, names))
        if kind == "fisher":
            value = information.entry(*parameters)
        else:
            value = (information.bound if kind == "cramer_rao" else information.first_order_bias)(parameters[0])
        return None if value is None else Expectation(value)


@lru_cache(maxsize=8)
def workings_of(problem: Problem) -> Workings:
    return Workings(model_of(problem))
