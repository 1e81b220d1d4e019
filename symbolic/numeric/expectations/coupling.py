"""One way, among those that the context allows, for the random variables to depend on one another.

Variables fall into blocks, which are independent. Within a block the entries with the same indices share a source
of randomness. A variable without a law is a function of its source, which has a few outcomes.
"""

import random
from itertools import combinations

from symbolic.numeric.graph.problem import ClaimGraph
from symbolic.terms import Op


class Coupling:
    def __init__(self, problem: ClaimGraph, outcomes: int, seed: int | None) -> None:
        """Without a seed everything is independent."""
        self.problem, self.seed = problem, seed
        self.is_conditioned = any(len(part.args) > 1 + (part.head is Op.COVARIANCE) for part in problem.moments)
        self.outcomes = outcomes + 2 * (self.is_conditioned and seed is not None)
        self.blocks = {name: name for name in problem.integrated}
        self.sum_of: dict[str, tuple[str, str]] = {}  # a block whose outcome is the sum of two others' outcomes
        if seed is not None:
            generator = random.Random(seed)
            if seed % 4 == 1:
                self._tie_three_blocks(generator)
            if not self.sum_of:
                self._join(generator)
            if seed % 4 == 3:
                self._tie_three_blocks(generator)

    @staticmethod
    def choices(problem: ClaimGraph, outcomes: int, seed: int | None) -> tuple[int, int | None]:
        """The two arguments, less what makes no difference to this problem: trials can then share their scenes."""
        models = [problem.randoms[name].model for name in problem.integrated]
        is_alone = len(models) < 2 and all(model.independent for model in models)
        return (2 if all(model.law for model in models) else outcomes), (None if is_alone else seed)

    def _entries(self, *blocks: str) -> bool:
        """Whether some statement of independence names a variable of each of the blocks."""
        members = [{name.partition("@")[0] for name in self.blocks if self.blocks[name] == block} for block in blocks]
        return any(all(names & entry for names in members) for entry in self.problem.independent)

    def _join(self, generator: random.Random) -> None:
        randoms = self.problem.randoms
        names = [name for name in self.blocks if randoms[name].parameters.isdisjoint(randoms)]
        names = [name for name in names if all(name not in other.parameters for other in randoms.values())]
        generator.shuffle(names)
        for position, name in enumerate(names):
            for block in (self.blocks[earlier] for earlier in names[:position]):
                if not self._entries(block, name):
                    self.blocks[name] = block
                    break

    def _tie_three_blocks(self, generator: random.Random) -> None:
        """Any two of the three stay independent, as of two fair signs and their product."""
        with_laws = {block for name, block in self.blocks.items() if self.problem.randoms[name].law}
        blocks = [block for block in dict.fromkeys(self.blocks.values()) if block not in with_laws]
        triples = [triple for triple in combinations(blocks, 3) if not self._entries(*triple)]
        if triples:
            first, second, third = generator.choice(triples)
            self.sum_of[third] = first, second

    def source(self, name: str, indices: tuple[int, ...]) -> tuple[str, tuple[int, ...]]:
        """The block and the indices of the source. A plain variable goes with a sequence's first entry."""
        is_shared = self.seed is not None and not self.problem.randoms[name].model.independent
        return self.blocks[name], (1,) if is_shared or not indices else indices

    def is_rotated(self, name: str) -> bool:
        """Entries that share both their source and their law differ by a rotation of equally likely outcomes."""
        model = self.problem.randoms[name].model
        return self.seed is not None and "@" in name and model.identical and not model.independent

    def is_uniform(self, block: str) -> bool:
        is_tied = any(block in (third, *others) for third, others in self.sum_of.items())
        return is_tied or any(self.is_rotated(name) for name in self.blocks if self.blocks[name] == block)

    def pattern(self, name: str, indices: tuple[int, ...]) -> list[int]:
        """The atom that each outcome gives. For conditioning to mean anything, outcomes must share atoms."""
        pattern = list(range(self.outcomes))
        if self.is_conditioned and self.seed is not None:
            generator = random.Random(f"{self.seed}{name}")
            atoms = generator.choice((2, 3))
            pattern = [outcome % atoms for outcome in pattern]
            generator.shuffle(pattern)
        turn = sum(indices) % self.outcomes if self.is_rotated(name) else 0
        return pattern[turn:] + pattern[:turn]
