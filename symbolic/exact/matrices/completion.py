"""Equations become rules that rewrite a word to smaller ones; where two rules overlap, a new equation follows."""

import heapq
from collections.abc import Iterator
from itertools import count

from symbolic.exact.matrices.algebra import Algebra
from symbolic.exact.matrices.polynomials import (
    PartKind,
    Polynomial,
    Word,
    as_number,
    by_word,
    flipped,
    minus,
    of_word,
    order,
)
from symbolic.terms import free_names


class Completion:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.tied: set[str] = set()  # names in assumed equations: a scalar made of them may be 0 throughout
        self.positive: set[str] = set()
        self._overlaps: list[tuple[int, int, Word, Word, int]] = []
        self._serial = count()

    def assume_zero(self, polynomial: Polynomial) -> None:
        pending = [polynomial]
        while pending:
            equation = self.algebra.renewed(pending.pop())
            terms = {word: scalar for word, scalar in by_word(equation).items() if not self.algebra.is_zero(scalar)}
            if not terms:
                continue
            leading = max(terms, key=order)
            if not leading:
                self._set_value(terms[leading])
            elif self.may_divide_by(terms[leading]):
                rest = {key: -number for key, number in equation.items() if key[1] != leading and key[1] in terms}
                pending += self._add_rule(leading, self.algebra.times(self.algebra.reciprocal(terms[leading]), rest))
                pending.append({(monomial, flipped(word)): number for (monomial, word), number in equation.items()})

    def _set_value(self, scalar: Polynomial) -> None:
        """An equation between scalars gives the value of its largest trace, if it is linear in that."""
        traces = [atom for monomial, _ in scalar for atom, _ in monomial if atom.kind is PartKind.TRACE]
        if any(atom.kind not in (PartKind.TRACE, PartKind.SYMBOL) for monomial, _ in scalar for atom, _ in monomial):
            return
        largest = max(traces, key=lambda atom: order(atom.parts[0]), default=None)
        if largest and traces.count(largest) == 1 and (number := scalar.get(key := (((largest, 1),), ()))):
            rest = minus({key: number}, scalar)
            self.algebra.values[largest] = self.algebra.times(rest, self.algebra.reciprocal({((), ()): number}))
            self.algebra.rules_changed()

    def may_divide_by(self, scalar: Polynomial) -> bool:
        """What is shown wherever a free scalar is not 0 holds there too, by continuity."""
        for atom in (atom for monomial, _ in scalar for atom, _ in monomial):
            if atom.kind is PartKind.DIVISOR and (len(scalar) == 1 or self.may_divide_by(atom.parts[0])):
                continue
            if atom.kind is not PartKind.SYMBOL:
                return False
            names = free_names(atom.parts[0])
            if not (names.isdisjoint(self.tied) or (len(scalar) == 1 and names <= self.positive)):
                return False
        return True

    def _add_rule(self, word: Word, value: Polynomial) -> list[Polynomial]:
        """Gives back, as equations, the rules that the new one makes needless."""
        rules = self.algebra.rules
        displaced = [minus(of_word(other), rules.pop(other)) for other in list(rules) if _contains(other, word)]
        rules[word] = value
        if as_number(value):  # of square matrices, a left inverse is a right inverse
            cuts = (k for k, letter in enumerate(word) if k and letter.rows is word[0].rows)
            displaced += [minus(of_word(word[k:] + word[:k]), value) for k in cuts]
        for other in rules:
            for first, second in {(word, other): 0, (other, word): 0}:
                for shared in _shared_lengths(first, second):
                    length = len(first) + len(second) - shared
                    heapq.heappush(self._overlaps, (length, next(self._serial), first, second, shared))
        self.algebra.spend(len(rules))
        self.algebra.rules_changed()
        return displaced

    def extend(self, longest: int, most_rules: int) -> bool:
        """Whether anything followed from the overlaps up to this length."""
        rules, before = self.algebra.rules, (set(self.algebra.rules), len(self.algebra.values))
        while self._overlaps and self._overlaps[0][0] <= longest and len(rules) < most_rules:
            _, _, first, second, shared = heapq.heappop(self._overlaps)
            if first in rules and second in rules:
                one = {(monomial, word + second[shared:]): n for (monomial, word), n in rules[first].items()}
                other = {(monomial, first[:-shared] + word): n for (monomial, word), n in rules[second].items()}
                self.assume_zero(minus(one, other))
        return (set(rules), len(self.algebra.values)) != before


def _contains(word: Word, part: Word) -> bool:
    return any(word[start : start + len(part)] == part for start in range(len(word) - len(part) + 1))


def _shared_lengths(first: Word, second: Word) -> Iterator[int]:
    return (length for length in range(1, min(len(first), len(second))) if first[-length:] == second[:length])
