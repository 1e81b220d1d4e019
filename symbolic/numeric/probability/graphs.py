"""Directed graphs whose factorisations have given independences."""

import random
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)
Separation = tuple[frozenset[Node], frozenset[Node], frozenset[Node]]  # left, right, given


def densest(nodes: Sequence[Node], wanted: Sequence[Separation[Node]], chance: random.Random) -> dict[Node, list[Node]]:
    """Each node's parents in a random graph that has the separations, and would lose one by any further edge."""
    named = [node for node in nodes if any(node in part for each in wanted for part in each)]
    order = [*chance.sample(named, len(named)), *(node for node in nodes if node not in named)]
    edges = list(combinations(order, 2))
    parents: dict[Node, list[Node]] = {node: [] for node in order}
    for parent, child in chance.sample(edges, len(edges)):
        parents[child].append(parent)
        if not all(separates(parents, *each) for each in wanted):
            parents[child].pop()
    return parents


def separates(
    parents: Mapping[Node, Sequence[Node]], left: frozenset[Node], right: frozenset[Node], given: frozenset[Node]
) -> bool:
    """d-separation: no path avoids `given` in the moral graph of the ancestors."""
    ancestors, pending = set[Node](), [*left, *right, *given]
    while pending:
        if (node := pending.pop()) not in ancestors:
            ancestors.add(node)
            pending += parents[node]
    families = [{node, *parents[node]} - given for node in ancestors]
    reached, count = set(left), 0
    while count != len(reached):
        count = len(reached)
        reached = reached.union(*(family for family in families if family & reached))
    return reached.isdisjoint(right)
