"""What is known about the variables, and the questions that can be asked under it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symbolic.exact.scalar import inequalities
from symbolic.exact.scalar.algebra.forms import giving_up
from symbolic.exact.scalar.algebra.sign import Sign
from symbolic.exact.scalar.normal_form.scope import ScalarScope
from symbolic.exact.scalar.signs import conditions


class Facts:
    """An immutable set of conditions. Every answer True is proved; False means only "not shown".

    Points at which a denominator is zero are excused: 1/x² is positive. Equations are used by substitution.
    """

    def __init__(self, conditions: Iterable[Boolean] = ()) -> None:
        self.conditions: tuple[Boolean, ...] = tuple(dict.fromkeys(conditions))

    def __repr__(self) -> str:
        return f"Facts({list(self.conditions)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Facts) and self.conditions == other.conditions

    def __hash__(self) -> int:
        return hash(self.conditions)

    def __reduce__(self) -> tuple[type[Facts], tuple[tuple[Boolean, ...]]]:
        return Facts, (self.conditions,)

    @cached_property
    def scope(self) -> ScalarScope:
        return ScalarScope(self.conditions)

    def with_conditions(self, *more: Boolean) -> Facts:
        return Facts((*self.conditions, *more)) if more else self

    def is_positive(self, e: Expr) -> bool:
        return self._has_sign(e, Sign.POSITIVE)

    def is_nonnegative(self, e: Expr) -> bool:
        return self._has_sign(e, Sign.NONNEGATIVE)

    def is_nonzero(self, e: Expr) -> bool:
        return self._has_sign(e, Sign.NONZERO)

    def is_integer(self, e: Expr) -> bool:
        with giving_up():
            return self.scope.is_integer(S.One * e)
        return False

    def decide(self, condition: Boolean) -> bool | None:
        """Whether a relation, or an And or Or of them, always holds (True) or never does (False)."""
        with giving_up():
            return conditions.decide(self.scope, condition)
        return None

    def _has_sign(self, e: Expr, wanted: Sign) -> bool:
        with giving_up():
            return inequalities.has_sign(self.scope, S.One * e, wanted)
        return False
