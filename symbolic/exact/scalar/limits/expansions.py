"""Series expansions with their remainders, for sums whose leading terms cancel.

Every function is replaced by a few terms of its series, plus a fresh bounded symbol times the size of the first term
left out. That is an equality, and the normal form then does the cancelling exactly.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import sympy
from sympy import Add, Expr, S, bernoulli, exp, factorial, gamma, log, polygamma

from symbolic.exact.scalar.algebra.forms import UnknownError

if TYPE_CHECKING:
    from symbolic.exact.scalar.limits.asymptotics import Asymptotics


class Expansion:
    def __init__(self, at_infinity: Asymptotics, order: int) -> None:
        self.at, self.order = at_infinity, order
        self._done: dict[Expr, Expr] = {}

    def of(self, e: Expr) -> Expr:
        if e not in self._done:
            self._done[e] = self._expand(e)
        return self._done[e]

    def _expand(self, e: Expr) -> Expr:
        t = self.at.t
        if not e.has(t) or e in (t, log(t)):
            return e
        if e.is_Add or e.is_Mul:
            return e.func(*map(self.of, e.args))
        if e.is_Pow and e.exp.is_Integer:
            return self.of(e.base) ** e.exp
        if self.at.lead(e).coefficient is None:
            return self._remainder(e)
        if isinstance(e, exp):
            return self._exponential(e.exp)
        if e.is_Pow:
            return self._exponential(e.exp * log(e.base)) if e.exp.has(t) else self._power(e.base, e.exp)
        if isinstance(e, log):
            return self._logarithm(e.args[0])
        if isinstance(e, sympy.Abs | sympy.sign | sympy.Max | sympy.Min | sympy.Piecewise):
            return self.of(self.at.eventual_branch(e))
        return self._call(e)

    def _remainder(self, size: Expr, exponent: int = 1) -> Expr:
        lead = self.at.lead(size)
        return S.Zero if lead.coefficient == 0 else self.at.bounded() * self.at.scale(lead.scaled(None, S(exponent)))

    def _series(self, coefficient: Callable[[int], Expr], small: Expr) -> Expr:
        if self.at.scope.vanishes(small):
            return coefficient(0)
        inner = self.at.scope.normal(self.of(small))
        return Add(*(coefficient(j) * inner**j for j in range(self.order))) + self._remainder(small, self.order)

    def _exponential(self, u: Expr) -> Expr:
        lead = self.at.lead_of_exponential(u)
        large = lead.growth + lead.power * log(self.at.t) + log(lead.known)
        return lead.known * self.at.scale(lead) * self._series(lambda j: 1 / factorial(j), u - large)

    def _power(self, u: Expr, exponent: Expr) -> Expr:
        lead = self.at.lead(u)
        front = lead.known**exponent * self.at.scale(lead.scaled(None, exponent))
        small = u / (lead.known * self.at.scale(lead)) - 1
        return front * self._series(lambda j: sympy.ff(exponent, j) / factorial(j), small)

    def _logarithm(self, u: Expr) -> Expr:
        lead = self.at.lead(u)
        if lead.logs != 0:
            raise UnknownError
        small = u / (lead.known * self.at.scale(lead)) - 1
        large = log(lead.known) + lead.growth + lead.power * log(self.at.t)
        return large + self._series(lambda j: S((-1) ** (j + 1)) / j if j else S.Zero, small)

    def _call(self, e: Expr) -> Expr:
        """`lead` has accepted the call, so it is smooth at its argument's limit or is one of the cases below."""
        *fixed, u = e.args
        end = self.at.limit(u)
        if end.is_infinite:
            return self._call_at_infinity(e, 1 if end is S.Infinity else -1)
        if end == 0 and e.func is gamma:
            return self.of(gamma(u + 1) / u)
        if end == 0 and e.func is polygamma:
            return self.of(polygamma(*fixed, u + 1) - (-1) ** fixed[0] * factorial(fixed[0]) / u ** (fixed[0] + 1))
        if (end == 0 and e.func is sympy.lowergamma) or (
            e.func is sympy.asin and not self.at.scope.is_positive(1 - end**2)
        ):
            raise UnknownError
        z = sympy.Dummy("z")
        return self._series(lambda j: e.func(*fixed, z).diff(z, j).xreplace({z: end}) / factorial(j), u - end)

    def _call_at_infinity(self, e: Expr, side: int) -> Expr:
        *fixed, u = e.args
        if e.func is sympy.atan:
            return side * S.Pi / 2 - self.of(sympy.atan(1 / u))
        if e.func is sympy.erf:
            series = self._series(lambda j: sympy.rf(S.Half, j) * (-1) ** j, u**-2)
            return side - self.of(exp(-(u**2)) / u) * series / sympy.sqrt(S.Pi)
        if e.func is sympy.lowergamma:
            series = self._series(lambda j: sympy.ff(fixed[0] - 1, j), 1 / u)
            return gamma(*fixed) - self.of(u ** (fixed[0] - 1) * exp(-u)) * series
        if e.func is sympy.floor:
            return self.of(u) + self.at.bounded()
        z = sympy.Dummy("z", positive=True)
        stirling = (z - S.Half) * log(z) - z + log(2 * S.Pi) / 2
        stirling += Add(*(bernoulli(j) / (j * (j - 1) * z ** (j - 1)) for j in range(2, self.order + 1, 2)))
        if e.func is gamma:
            return self._exponential(stirling.xreplace({z: u})) * (1 + self._remainder(1 / u, self.order))
        series = stirling.diff(z, fixed[0] + 1).xreplace({z: u})
        return self.of(series) + self._remainder(1 / u, self.order + fixed[0] + 1)
