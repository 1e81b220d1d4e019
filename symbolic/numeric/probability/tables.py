"""A joint law over a few variables with a few values each."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product
from math import prod
from typing import NamedTuple

from symbolic.numeric.arithmetic.balls import Refused
from symbolic.numeric.probability.draws import Draws, rounded
from symbolic.numeric.probability.graphs import Separation, densest

MAX_CELLS = 1024


class TableVariable(NamedTuple):
    name: str
    indices: tuple[int, ...] = ()


Cell = Mapping[TableVariable, Decimal]
Factor = tuple[
    tuple[TableVariable, ...], tuple[TableVariable, ...]
]  # the variables that it is a law of, and their parents


class JointTable:
    """A product of conditional laws, each a random table. There is a different one at each value of the parameters."""

    def __init__(
        self,
        law: str,
        values: Mapping[TableVariable, Sequence[Decimal]],
        separations: Sequence[Separation[TableVariable]],
        draws: Draws,
    ) -> None:
        if prod(map(len, values.values())) > MAX_CELLS:
            raise Refused(f"its table of probabilities would be past the limit of {MAX_CELLS} cells")
        self.law, self.values, self.separations, self.draws = law, values, separations, draws
        self.factors: list[Factor] = [(tuple(values), ())]
        if separations and not draws.style.fitted:
            graph = densest(list(values), separations, draws.chance)
            self.factors = [((child,), tuple(parents)) for child, parents in graph.items()]
        self._known: dict[object, Decimal] = {}

    def forget(self) -> None:
        """The weights have changed."""
        self._known.clear()

    def cells(self, variables: Sequence[TableVariable]) -> Iterator[dict[TableVariable, Decimal]]:
        combinations = product(*(self.values[variable] for variable in variables))
        return (dict(zip(variables, values, strict=True)) for values in combinations)

    def mass(self, cell: Cell, parameters: tuple[Decimal, ...] = ()) -> Decimal:
        """Of the cell's values, whatever the other variables are."""
        key = frozenset(cell.items()), parameters
        if key not in self._known:
            self.draws.spend(1 + len(self.factors))
            if other := next((variable for variable in self.values if variable not in cell), None):
                masses = (self.mass({**cell, other: value}, parameters) for value in self.values[other])
                self._known[key] = sum(masses, Decimal(0))
            else:
                self._known[key] = Decimal(prod(self._share(factor, cell, parameters) for factor in self.factors))
        return self._known[key]

    def _share(self, factor: Factor, cell: Cell, parameters: tuple[Decimal, ...]) -> Decimal:
        own, parents = factor
        setting = (*(cell[parent] for parent in parents), *parameters)
        if (own, setting) not in self._known:
            weights = (self._weight(own, (*values.values(), *setting)) for values in self.cells(own))
            self._known[own, setting] = sum(weights, Decimal(0))
        return self._weight(own, (*(cell[variable] for variable in own), *setting)) / self._known[own, setting]

    def _weight(self, own: tuple[TableVariable, ...], point: tuple[Decimal, ...]) -> Decimal:
        self.draws.spend()
        centre = rounded(point)
        key = self.law, own, centre
        return self.draws.weight(key) * self.draws.tilt(key, point, centre)

    def dependences(self) -> Iterator[Decimal]:
        """Numbers that are all zero where the table has its independences."""
        for left, right, given in self.separations:
            for cell in self.cells(sorted(left | right | given)):
                first, second, common = (
                    self.mass({variable: cell[variable] for variable in part})
                    for part in (left | given, right | given, given)
                )
                yield self.mass(cell) * common - first * second
