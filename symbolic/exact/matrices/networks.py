"""A term as wires between ports: letters are cut out of its word and traces, and the loose ends joined anew.

A sum over an index, the mean of a product of two noises, and a gradient are each one way of joining them.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.matrices.algebra import Algebra
from symbolic.exact.matrices.polynomials import Letter, Monomial, PartKind, Polynomial, Word, flipped, scaled
from symbolic.terms import Term

LEFT, RIGHT = -1, -2  # the ports at the ends of the term's word
Wire = tuple[int, Word, int]


class Hole(NamedTuple):
    letter: Letter  # untransposed
    row: int
    column: int


@dataclass(slots=True)
class IndexNetwork:
    rest: Monomial = ()
    wires: list[Wire] = field(default_factory=list)
    holes: list[Hole] = field(default_factory=list)
    sizes: list[Term] = field(default_factory=list)  # by port

    def port(self, size: Term) -> int:
        self.sizes.append(size)
        return len(self.sizes) - 1

    def lay(self, start: int, word: Word, end: int, targets: Collection[Letter]) -> None:
        run: list[Letter] = []
        for letter in word:
            if letter.upright not in targets:
                run.append(letter)
                continue
            before, after = self.port(letter.rows), self.port(letter.columns)
            self.wires.append((start, tuple(run), before))
            self.holes.append(Hole(letter.upright, *((after, before) if letter.is_transposed else (before, after))))
            start, run = after, []
        self.wires.append((start, tuple(run), end))


def cut(monomial: Monomial, word: Word, targets: Collection[Letter]) -> IndexNetwork | None:
    """None unless the term is a polynomial in the targets."""
    network, words = IndexNetwork(), [word]
    network.lay(LEFT, word, RIGHT, targets)
    for atom, power in monomial:
        is_trace = atom.kind is PartKind.TRACE
        if atom.uses.isdisjoint(targets) and not (is_trace and any(x.upright in targets for x in atom.parts[0])):
            network.rest += ((atom, power),)
        elif not is_trace or power < 0:
            return None
        else:
            words.append(atom.parts[0])
            for _ in range(power):
                port = network.port(atom.parts[0][0].rows)
                network.lay(port, atom.parts[0], port, targets)
    is_hidden = any(x.upright not in targets and not x.uses.isdisjoint(targets) for each in words for x in each)
    return None if is_hidden else network


def joined(algebra: Algebra, network: IndexNetwork, more: list[Wire], start: int = LEFT) -> Polynomial:
    """The word that runs from `start` to its other end, times the trace of each loop."""
    wires = [*network.wires, *more]

    def follow(port: int) -> Word:
        word: Word = ()
        while wire := next((wire for wire in wires if port in (wire[0], wire[2])), None):
            wires.remove(wire)
            word, port = (word + wire[1], wire[2]) if wire[0] == port else (word + flipped(wire[1]), wire[0])
        return word

    factors = [scaled(algebra.word(follow(start)), 1, network.rest)]
    while wires:
        loop = follow(port := wires[0][0])
        factors.append(algebra.closed(loop) if loop else algebra.count(network.sizes[port]))
    return algebra.times(*factors)


def coefficient(algebra: Algebra, monomial: Monomial, word: Word, letter: Letter) -> Polynomial:
    """Of a scalar that is tr(Gᵀ H), G; of a column that is J h, J."""
    network = cut(monomial, word, (letter,))
    if network is None or len(network.holes) != 1:
        raise Unsupported("it is not linear")
    if word:
        return joined(algebra, network, [(RIGHT, (), network.holes[0].column)])
    network.wires.remove((LEFT, (), RIGHT))
    return joined(algebra, network, [], network.holes[0].row)
