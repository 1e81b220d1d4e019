"""Moves a trial's numbers until its equations hold, by Gauss–Newton steps of least length."""

from collections.abc import Hashable, Sequence
from decimal import Decimal

import numpy as np

from symbolic.numeric.probability.evaluation import CLOSE, World
from symbolic.terms import Apply, Op, Probability, Term
from symbolic.terms.build import ONE, ZERO

_STEPS = 25
_LONGEST_STEP = 2
_PATIENCE = 7  # steps in which the error must fall tenfold
_MOST_UNKNOWNS = 70
_NUDGE = Decimal("1e-30")


def meets(world: World, conditions: Sequence[Term]) -> bool:
    """Whether the conditions hold, after the equations among them have been solved."""
    equations = [condition for condition in conditions if isinstance(condition, Apply) and condition.op is Op.EQUAL]
    extremes = [each for each in equations if isinstance(each.args[0], Probability) and each.args[1] in (ZERO, ONE)]
    is_solved = (not extremes or _solved(world, extremes, to_zero=True)) and _solved(world, equations, to_zero=False)
    return is_solved and all(world.value(condition, at) for condition in conditions for at in world.points(condition))


def _residuals(world: World, equations: Sequence[Apply]) -> list[Decimal]:
    world.forget()
    found = [
        world.value(equation.args[0], at) - world.value(equation.args[1], at)
        for equation in equations
        for at in world.points(equation)
    ]
    tables = world.tables.values() if world.draws.style.fitted else ()
    return found + [number for table in tables for number in table.dependences()]


def _solved(world: World, equations: Sequence[Apply], *, to_zero: bool) -> bool:
    """A weight moves in proportion to its size, and so stays positive unless it is to reach zero."""
    draws, errors = world.draws, list[Decimal]()
    for _ in range(_STEPS):
        residuals = _residuals(world, equations)
        errors.append(max(map(abs, residuals), default=Decimal(0)))
        if errors[-1] <= CLOSE**2:
            return True
        unknowns = [(numbers, key) for numbers in (draws.weights, draws.numbers) for key in numbers]
        if not 0 < len(unknowns) <= _MOST_UNKNOWNS or (errors[_PATIENCE:] and errors[-1] > errors[-_PATIENCE] / 10):
            return False
        scales = [numbers[key] if numbers is draws.weights else Decimal(1) for numbers, key in unknowns]
        scales = [Decimal(bool(scale)) for scale in scales] if to_zero else scales
        slopes = np.array([_slopes(world, equations, residuals, *unknown) for unknown in unknowns]).T
        slopes *= np.array(scales, dtype=float)
        if not np.isfinite(slopes).all():
            return False
        step = np.linalg.lstsq(slopes, -np.array(residuals, dtype=float), rcond=1e-11)[0]
        step *= slopes.any(axis=0) / (1 if to_zero else max(1, np.abs(step).max() / _LONGEST_STEP))
        for (numbers, key), change in zip(unknowns, map(Decimal, step), strict=True):
            if numbers is draws.numbers:
                numbers[key] += change
            elif to_zero:
                numbers[key] = moved if (moved := numbers[key] + change) > CLOSE.sqrt() else Decimal(0)
            else:
                numbers[key] *= change.exp()
    return False


def _slopes(
    world: World, equations: Sequence[Apply], residuals: list[Decimal], numbers: dict[Hashable, Decimal], key: Hashable
) -> list[float]:
    numbers[key] += _NUDGE
    moved = _residuals(world, equations)
    numbers[key] -= _NUDGE
    return [float((after - before) / _NUDGE) for before, after in zip(residuals, moved, strict=True)]
