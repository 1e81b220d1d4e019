"""Moves a trial's numbers until its equations hold, by Gauss–Newton steps of least length."""

from collections.abc import Hashable, Sequence
from decimal import Decimal

import numpy as np

from symbolic.numeric.probability.evaluation import CLOSE, World
from symbolic.terms import Apply, Op, Term

_STEPS = 40
_MOST_UNKNOWNS = 70
_NUDGE = Decimal("1e-30")


def meets(world: World, conditions: Sequence[Term]) -> bool:
    """Whether the conditions hold, after the equations among them have been solved."""
    equations = [condition for condition in conditions if isinstance(condition, Apply) and condition.op is Op.EQUAL]
    return _solved(world, equations) and all(
        world.value(condition, at) for condition in conditions for at in world.points(condition)
    )


def _residuals(world: World, equations: Sequence[Apply]) -> list[Decimal]:
    world.forget()
    found = [
        world.value(equation.args[0], at) - world.value(equation.args[1], at)
        for equation in equations
        for at in world.points(equation)
    ]
    tables = world.tables.values() if world.draws.style.fitted else ()
    return found + [number for table in tables for number in table.dependences()]


def _solved(world: World, equations: Sequence[Apply]) -> bool:
    draws = world.draws
    for _ in range(_STEPS):
        residuals = _residuals(world, equations)
        if all(abs(residual) <= CLOSE**2 for residual in residuals):
            return True
        unknowns = [(numbers, key) for numbers in (draws.weights, draws.numbers) for key in numbers]
        if not 0 < len(unknowns) <= _MOST_UNKNOWNS:
            return False
        slopes = np.array([_slopes(world, equations, residuals, *unknown) for unknown in unknowns]).T
        # A weight that has reached zero stays there.
        slopes[:, [numbers is draws.weights and not numbers[key] for numbers, key in unknowns]] = 0
        if not np.isfinite(slopes).all():
            return False
        step = np.linalg.lstsq(slopes, -np.array(residuals, dtype=float), rcond=1e-11)[0]
        for (numbers, key), change, column in zip(unknowns, step, slopes.T, strict=True):
            moved = numbers[key] + Decimal(change if column.any() else 0)
            numbers[key] = Decimal(0) if numbers is draws.weights and moved < CLOSE.sqrt() else moved
    return False


def _slopes(
    world: World, equations: Sequence[Apply], residuals: list[Decimal], numbers: dict[Hashable, Decimal], key: Hashable
) -> list[float]:
    numbers[key] += _NUDGE
    moved = _residuals(world, equations)
    numbers[key] -= _NUDGE
    return [float((after - before) / _NUDGE) for before, after in zip(residuals, moved, strict=True)]
