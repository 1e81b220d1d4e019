"""Pieces of displays that every section uses."""

from collections.abc import Iterable

from sympy import Expr, Symbol

from symbolic.deriving.algebra.model import SymbolicFamily
from symbolic.deriving.algebra.tidying import inequality
from symbolic.english import listed
from symbolic.latex.printer import bracketed


def chain(left: str, *sides: str) -> tuple[str, ...]:
    """The rows of left = a = b, without a side that only repeats an earlier one."""
    sides = tuple(dict.fromkeys((left, *sides)))[1:] or (left,)
    return (f"{left} = {sides[0]}", *(f"= {side}" for side in sides[1:]))


def mean(latex: str) -> str:
    return r"\mathbb{E}" + bracketed(latex, "[", "]")


def variance(latex: str) -> str:
    return r"\operatorname{Var}" + bracketed(latex)


def squared(latex: str) -> str:
    return f"({latex})^2" if "^" in latex else f"{latex}^2"


def as_symbol(latex: str) -> Symbol:
    """Notation that SymPy is to carry along as it stands."""
    return Symbol(latex, real=True)


def in_math(names: Iterable[str]) -> str:
    return listed([f"${name}$" for name in names] or [""])


def where(model: SymbolicFamily, positive: tuple[Expr, ...]) -> tuple[str, tuple[str, ...]]:
    """A clause that states conditions, and the same as givens."""
    given = tuple(model.latex(inequality(need)) for need in positive)
    return (f", for {in_math(given)}," if given else ""), given


def entry(model: SymbolicFamily) -> str:
    return model.one(model.x)


def density_name(model: SymbolicFamily) -> str:
    return "f_i" if model.covariates else "f"
