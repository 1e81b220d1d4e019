"""Conditional independences as linear relations among the logarithms of marginals."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, permutations

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.probability.atoms import RandomName

MAX_VARIABLES = 7

Labels = frozenset[RandomName]
Powers = dict[Labels, Fraction]  # a product of marginals
_Elementary = tuple[RandomName, RandomName, Labels]


class Independences:
    def __init__(self, stated: Iterable[tuple[Labels, Labels, Labels]]) -> None:
        stated = list(stated)
        self.labels = frozenset[RandomName]().union(*(part for each in stated for part in each))
        if len(self.labels) > MAX_VARIABLES:
            raise Unsupported("too many variables are in independences")
        elementary = _closure({each for left, right, given in stated for each in _elementary(left, right, given)})
        self._relations = [_relation(*each) for each in elementary if str(each[0]) < str(each[1])]
        self._rules: dict[RandomName | None, dict[Labels, Powers]] = {}

    def reduced(self, powers: Powers, without: RandomName | None = None) -> Powers:
        """The same product in the smallest marginals. With `without`, it first avoids those of that variable."""
        if without not in self._rules:
            self._rules[without] = self._solved(without)
        return _rewritten(powers, self._rules[without])

    def _solved(self, without: RandomName | None) -> dict[Labels, Powers]:
        rules: dict[Labels, Powers] = {}
        for relation in self._relations:
            if left := _rewritten(relation, rules):
                pivot = max(left, key=lambda labels: (without in labels, len(labels), sorted(map(str, labels))))
                rule = {pivot: {labels: -power / left[pivot] for labels, power in left.items() if labels != pivot}}
                rules = {labels: _rewritten(powers, rule) for labels, powers in rules.items()} | rule
        return rules


def _rewritten(powers: Powers, rules: dict[Labels, Powers]) -> Powers:
    result: Powers = {}
    for labels, power in powers.items():
        for other, times in rules.get(labels, {labels: Fraction(1)}).items():
            result[other] = result.get(other, Fraction(0)) + power * times
    return {labels: power for labels, power in result.items() if power and labels}


def _relation(first: RandomName, second: RandomName, given: Labels) -> Powers:
    one = Fraction(1)
    return {given | {first, second}: one, given: one, given | {first}: -one, given | {second}: -one}


def _elementary(left: Labels, right: Labels, given: Labels) -> Iterator[_Elementary]:
    """Decomposition and weak union."""
    for first in left:
        for second in right:
            others = list((left | right) - {first, second})
            for extra in (each for count in range(len(others) + 1) for each in combinations(others, count)):
                yield from ((a, b, given.union(extra)) for a, b in permutations((first, second)))


def _closure(known: set[_Elementary]) -> set[_Elementary]:
    """Contraction: a ⊥ b | K, c and a ⊥ c | K give a ⊥ c | K, b and a ⊥ b | K."""
    while True:
        found = {
            each
            for a, b, given in known
            for c in given
            if (a, c, rest := given - {c}) in known
            for each in ((a, b, rest), (b, a, rest), (a, c, rest | {b}), (c, a, rest | {b}))
        }
        if found <= known:
            return known
        known |= found
