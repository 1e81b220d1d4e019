"""Sums of words of matrices, whose coefficients are products of scalar atoms."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import Any, TypeAlias

from symbolic.terms import Term


class PartKind(Enum):
    """What a letter or an atom is, and what its `parts` hold."""

    PLAIN = auto()
    INVERSE = auto()  # (polynomial,)
    UNIT = auto()  # a column of the identity: (index,)
    ONES = auto()  # a column of ones
    PART = auto()  # the columns of the identity that make up one block: (sizes of all blocks, position)
    KRONECKER = auto()  # (word, shape, word, shape)
    VEC = auto()  # (word, shape)
    DIAGONAL = auto()  # (unit letter, monomial in it)
    NOISE = auto()  # a random matrix less its mean
    DIRECTION = auto()  # in which a variable moves

    SYMBOL = auto()  # (term,)
    TRACE = auto()  # (word,); a product that is 1×1 is its own trace
    DIVISOR = auto()  # (polynomial,), which has only negative powers
    FUNCTION = auto()  # (operation, *polynomials)
    OPAQUE = auto()


@dataclass(eq=False, slots=True)
class Letter:
    """There is one object for each letter. Words are ordered by total `weight`, then by `rank`."""

    kind: PartKind
    rows: Term
    columns: Term
    rank: int
    weight: int
    parts: tuple[Any, ...]
    uses: frozenset[Letter]  # the indices, noises and directions that it varies with
    is_transposed: bool = False
    transpose: Letter = None  # type: ignore[assignment]

    @property
    def upright(self) -> Letter:
        return self.transpose if self.is_transposed else self


@dataclass(eq=False, slots=True)
class ScalarAtom:
    kind: PartKind
    rank: int
    parts: tuple[Any, ...]
    uses: frozenset[Letter]


Word: TypeAlias = tuple[Letter, ...]  # empty for a scalar, or an identity
Monomial: TypeAlias = tuple[tuple[ScalarAtom, int], ...]
Number: TypeAlias = int | Fraction
Polynomial: TypeAlias = dict[tuple[Monomial, Word], Number]

ONE: Polynomial = {((), ()): 1}


def constant(value: Number) -> Polynomial:
    return {((), ()): int(value) if value.denominator == 1 else value} if value else {}


def of_atom(atom: ScalarAtom) -> Polynomial:
    return {(((atom, 1),), ()): 1}


def as_number(polynomial: Polynomial) -> Number | None:
    return polynomial.get(((), ()), 0) if polynomial.keys() <= ONE.keys() else None


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    found: Polynomial = {}
    for polynomial in polynomials:
        for key, value in polynomial.items():
            found[key] = found.get(key, 0) + value
    return {key: value for key, value in found.items() if value}


def scaled(polynomial: Polynomial, number: Number, monomial: Monomial = ()) -> Polynomial:
    return {(merged(own, monomial), word): value * number for (own, word), value in polynomial.items()}


def minus(left: Polynomial, right: Polynomial) -> Polynomial:
    return total((left, scaled(right, -1)))


def merged(one: Monomial, other: Monomial) -> Monomial:
    if not (one and other):
        return one or other
    powers = dict(one)
    for atom, power in other:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted((pair for pair in powers.items() if pair[1]), key=lambda pair: pair[0].rank))


def by_word(polynomial: Polynomial) -> dict[Word, Polynomial]:
    found: dict[Word, Polynomial] = {}
    for (monomial, word), value in polynomial.items():
        found.setdefault(word, {})[monomial, ()] = value
    return found


def flipped(word: Word) -> Word:
    return tuple(letter.transpose for letter in reversed(word))


def order(word: Word) -> tuple[int, list[int]]:
    return sum(letter.weight for letter in word), [letter.rank for letter in word]


def frozen(polynomial: Polynomial) -> frozenset[object]:
    return frozenset(polynomial.items())


def uses_of(*polynomials: Polynomial) -> frozenset[Letter]:
    keys = [key for polynomial in polynomials for key in polynomial]
    factors: list[ScalarAtom | Letter] = [atom for monomial, _ in keys for atom, _ in monomial]
    return frozenset[Letter]().union(*(each.uses for each in (*factors, *(x for _, word in keys for x in word))))


def of_word(word: Word) -> Polynomial:
    """The word as it stands; `Algebra.word` gives its normal form."""
    return {((), word): 1}


def letters_in(polynomial: Polynomial) -> list[Letter]:
    """Those in its words and its traces, untransposed."""
    traces = (atom.parts[0] for monomial, _ in polynomial for atom, _ in monomial if atom.kind is PartKind.TRACE)
    words = (*(word for _, word in polynomial), *traces)
    return sorted({letter.upright for word in words for letter in word}, key=lambda letter: letter.rank)
