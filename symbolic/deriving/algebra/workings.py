"""Everything exact that is known of one problem, worked out on demand. A worker keeps it between calls."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from sympy import Expr, Symbol

from symbolic.deriving.algebra.information import Information
from symbolic.deriving.algebra.laws import Law, laws
from symbolic.deriving.algebra.model import Model, model_of
from symbolic.deriving.algebra.moments import Expectation
from symbolic.deriving.algebra.properties import Properties
from symbolic.deriving.algebra.solving import solve
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.steps import Solution
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.findings import Key
from symbolic.deriving.problem import Problem


@dataclass(eq=False)
class Workings:
    model: Model

    def __post_init__(self) -> None:
        self.information = Information(self.model)
        self._properties: dict[str, Properties] = {}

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
        if key[0] in ("bias", "variance", "mse"):
            found: Expectation | None = getattr(self.properties(key[1]), key[0])
            return found
        value = self._from_information(key[0], *map(self.symbol, key[1:]))
        return None if value is None else Expectation(value)

    def _from_information(self, kind: str, parameter: Symbol, other: Symbol | None = None) -> Expr | None:
        if kind == "fisher":
            return self.information.entry(parameter, other)
        if kind == "bias_first_order":
            return self.information.first_order_bias(parameter)
        place, inverse = self.model.estimated.index(parameter), self.information.inverse
        return None if inverse is None else tidy(inverse[place, place] / N)


@lru_cache(maxsize=8)
def workings_of(problem: Problem) -> Workings:
    return Workings(model_of(problem))
