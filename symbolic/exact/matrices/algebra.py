"""The normal form: transposes on the letters, 1×1 runs taken out as scalars, traces turned to their least form."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.matrices.polynomials import (
    ONE,
    Letter,
    PartKind,
    Polynomial,
    ScalarAtom,
    Word,
    by_word,
    constant,
    flipped,
    frozen,
    merged,
    of_atom,
    of_word,
    order,
    scaled,
    total,
    uses_of,
)
from symbolic.terms import Apply, Num, Op, Term, build
from symbolic.terms.shapes import Shape

MOST_STEPS = 150_000  # about a second
UNIT = build.ONE


class Algebra:
    """Letters and atoms with the rules between them. `Structures` adds the rules that some kinds of letter obey."""

    def __init__(self) -> None:
        self.rules: dict[Word, Polynomial] = {}
        self.values: dict[ScalarAtom, Polynomial] = {}
        self.used: dict[str, None] = {}
        self.steps = 0
        self._letters: dict[Hashable, Letter] = {}
        self._atoms: dict[Hashable, ScalarAtom] = {}
        self.sizes: dict[Term, Term] = {UNIT: UNIT}
        self._words: dict[Word, Polynomial] = {}
        self._traces: dict[Word, Polynomial] = {}
        self._lengths: list[int] = []

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise Unsupported("it needs too much computation")

    def rules_changed(self) -> None:
        self._words, self._traces, self._lengths = {}, {}, sorted(set(map(len, self.rules)))

    def size(self, term: Term) -> Term:
        """One object for each size, so that sizes are compared by identity."""
        return self.sizes.setdefault(term, term)

    def letter(
        self,
        key: Hashable,
        shape: Shape,
        kind: PartKind = PartKind.PLAIN,
        parts: tuple[object, ...] = (),
        *,
        uses: frozenset[Letter] = frozenset(),
        is_symmetric: bool = False,
        weight: int = 1,
    ) -> Letter:
        if (key := (key, kind, shape)) not in self._letters:
            (rows, columns), rank = map(self.size, shape), 2 * len(self._letters)
            letter = self._letters[key] = Letter(kind, rows, columns, rank, weight, parts, uses)
            if kind in (PartKind.UNIT, PartKind.NOISE, PartKind.DIRECTION):
                letter.uses |= {letter}
            letter.transpose = letter
            if not (is_symmetric or rows is columns is UNIT):
                letter.transpose = Letter(kind, columns, rows, rank + 1, weight, parts, letter.uses, True, letter)
        return self._letters[key]

    def atom(self, kind: PartKind, key: Hashable, parts: tuple[object, ...], uses: frozenset[Letter]) -> Polynomial:
        if (kind, key) not in self._atoms:
            self._atoms[kind, key] = ScalarAtom(kind, len(self._atoms), parts, uses)
        atom = self._atoms[kind, key]
        return self.values.get(atom, of_atom(atom))

    def count(self, size: Term) -> Polynomial:
        """A size, as a scalar."""
        match size:
            case Num(value):
                return constant(value)
            case Apply(Op.ADD, args):
                return total(map(self.count, args))
            case Apply(Op.MUL, args):
                return self.times(*map(self.count, args))
        return self.atom(PartKind.SYMBOL, size, (size,), frozenset())

    def function(self, operation: object, *args: Polynomial) -> Polynomial:
        kind = PartKind.FUNCTION if isinstance(operation, Op) else PartKind.OPAQUE
        return self.atom(kind, (operation, *map(frozen, args)), (operation, *args), uses_of(*args))

    def times(self, *factors: Polynomial) -> Polynomial:
        return reduce(self._times, factors) if factors else ONE

    def _times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self.spend(len(left) * len(right))
        return total(
            scaled(self.word(first + second), a * b, merged(one, other))
            for (one, first), a in left.items()
            for (other, second), b in right.items()
        )

    def power(self, base: Polynomial, exponent: int) -> Polynomial:
        self.spend(abs(exponent))
        return self.times(*[base if exponent > 0 else self.reciprocal(base)] * abs(exponent))

    def reciprocal(self, scalar: Polynomial) -> Polynomial:
        if self.is_zero(scalar):
            raise Unsupported("a denominator is zero")
        (monomial, _), number = min(scalar.items(), key=lambda item: [(atom.rank, n) for atom, n in item[0][0]])
        share = 1 / Fraction(number)
        if len(scalar) > 1:
            monic = scaled(scalar, share)
            ((((atom, _),), _),) = self.atom(PartKind.DIVISOR, frozen(monic), (monic,), uses_of(monic))
            return {(((atom, -1),), ()): share}
        plain = tuple((atom, -power) for atom, power in monomial if atom.kind is not PartKind.DIVISOR)
        divisors = (self.power(atom.parts[0], -power) for atom, power in monomial if atom.kind is PartKind.DIVISOR)
        return self.times({(plain, ()): share}, *divisors)

    def is_zero(self, polynomial: Polynomial) -> bool:
        return not any(self._numerator(scalar) for scalar in by_word(polynomial).values())

    def _numerator(self, scalar: Polynomial) -> Polynomial:
        divisors = {atom for monomial, _ in scalar for atom, _ in monomial if atom.kind is PartKind.DIVISOR}
        if not divisors or len(scalar) == 1:
            return scalar
        newest = max(divisors, key=lambda atom: atom.rank)
        lowest = min(dict(monomial).get(newest, 0) for monomial, _ in scalar)
        terms = []
        for (monomial, _), number in scalar.items():
            rest = tuple(pair for pair in monomial if pair[0] is not newest)
            terms.append(scaled(self.power(newest.parts[0], dict(monomial).get(newest, 0) - lowest), number, rest))
        return self._numerator(total(terms))

    def linear(self, polynomial: Polynomial, of: Callable[[Word], Polynomial]) -> Polynomial:
        return total(scaled(of(word), number, monomial) for (monomial, word), number in polynomial.items())

    def transposed(self, polynomial: Polynomial) -> Polynomial:
        return self.linear(polynomial, lambda word: self.word(flipped(word)))

    def renewed(self, polynomial: Polynomial) -> Polynomial:
        """The normal form under the rules as they are now."""
        terms = []
        for (monomial, word), number in polynomial.items():
            traces = [(atom, power) for atom, power in monomial if atom.kind is PartKind.TRACE and power > 0]
            rest = tuple(pair for pair in monomial if pair not in traces)
            factors = (self.power(self.closed(atom.parts[0]), power) for atom, power in traces)
            terms.append(self.times(scaled(self.word(word), number, rest), *factors))
        return total(terms)

    def word(self, word: Word) -> Polynomial:
        if not word:
            return ONE
        if (known := self._words.get(word)) is None:
            known = self._words[word] = self._normal(word)
        return known

    def _normal(self, word: Word) -> Polynomial:
        self.spend(len(word))
        cuts = [0] * (word[0].rows is UNIT) + [k + 1 for k, letter in enumerate(word) if letter.columns is UNIT]
        if len(cuts) > 1:
            runs = (self._closed_run(word[start:stop]) for start, stop in pairwise(cuts))
            return self.times(self.word(word[: cuts[0]] + word[cuts[-1] :]), *runs)
        rewritten = self.simplified(word)
        if rewritten is None:
            rewritten = self._rewritten(word)
        return of_word(word) if rewritten is None else self.linear(rewritten, self.word)

    def simplified(self, word: Word) -> Polynomial | None:
        """One step by what the kinds of two neighbouring letters say."""
        for position, pair in enumerate(pairwise(word)):
            if pair[0].kind is not PartKind.PLAIN and (value := self.product_of(*pair)) is not None:
                return _spliced(word, position, 2, value)
        return None

    def product_of(self, left: Letter, right: Letter) -> Polynomial | None:
        raise NotImplementedError

    def trace_by_kind(self, word: Word) -> Polynomial | None:
        raise NotImplementedError

    def _rewritten(self, word: Word) -> Polynomial | None:
        for length in self._lengths:
            for start in range(len(word) - length + 1):
                if (value := self.rules.get(word[start : start + length])) is not None:
                    return _spliced(word, start, length, value)
        return None

    def trace(self, polynomial: Polynomial, size: Term) -> Polynomial:
        return self.linear(polynomial, lambda word: self.closed(word) if word else self.count(size))

    def closed(self, word: Word) -> Polynomial:
        """The trace of a word that is not empty."""
        cut = next((position for position, letter in enumerate(word) if letter.rows is UNIT), None)
        return self._closed_run(word) if cut is None else self.word(word[cut:] + word[:cut])

    def _closed_run(self, word: Word) -> Polynomial:
        if (known := self._traces.get(word)) is None:
            known = self._traces[word] = self._least_trace(turns(word))
        return known

    def _least_trace(self, forms: list[Word]) -> Polynomial:
        self.spend(len(forms) * len(forms[0]) // 4)
        for form in forms:
            if (value := self.simplified(form)) is not None:
                return self.trace(value, form[0].rows)
        least = order(forms[0])
        for form in forms:
            value = self._rewritten(form)
            if value and list(value.values()) == [-1] and any(((), each) in value for each in forms):
                return {}  # it is its own negative
            if value is not None and all(not word or order(turns(word)[0]) < least for _, word in value):
                return self.trace(value, form[0].rows)
        special = self.trace_by_kind(forms[0])
        return (
            self.atom(PartKind.TRACE, forms[0], (forms[0],), uses_of(of_word(forms[0]))) if special is None else special
        )


def turns(word: Word) -> list[Word]:
    """The words that plainly have the same trace, least first."""
    forms = [word, flipped(word)]
    if word[0].rows is not UNIT:
        forms = [form[start:] + form[:start] for form in forms for start in range(len(word))]
    return sorted(dict.fromkeys(forms), key=order)


def _spliced(word: Word, start: int, length: int, value: Polynomial) -> Polynomial:
    return {(monomial, word[:start] + inner + word[start + length :]): n for (monomial, inner), n in value.items()}
