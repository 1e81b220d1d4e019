from functools import cache

import pytest
import sympy

from symbolic.deriving import derive
from symbolic.families import Family


@pytest.fixture(scope="session")
def derived():
    """Derives a family by name, or from a density, once in a run."""

    @cache
    def run(density, support=None, estimate=r"\theta", given=r"\theta > 0"):
        return derive(density if support is None else Family(density, support, estimate, given))

    return run


@pytest.fixture(scope="session")
def same():
    """Whether two expressions agree at a point that is not round."""

    def agree(found, expected):
        symbols = sorted((found - expected).free_symbols, key=str)
        point = {
            symbol: 7 if symbol.name == "N" else sympy.Rational(17 + 6 * k, 47) for k, symbol in enumerate(symbols)
        }
        return abs((found - expected).subs(point).evalf(30)) < 1e-20

    return agree
