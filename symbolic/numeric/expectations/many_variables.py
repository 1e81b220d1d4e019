"""Means over too many independent variables for one rule inside another. Each method returns a ball of floats."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, product

import numpy as np

from symbolic.numeric.arithmetic.balls import Array, Ball, spread
from symbolic.numeric.arithmetic.floats import EPS, Floats
from symbolic.numeric.calculus.quadrature import integrate
from symbolic.numeric.expectations.laws import Quantiles
from symbolic.numeric.graph.frames import CHUNK, NUMBERS_PER_UNIT, Frame
from symbolic.numeric.graph.nodes import KINKS, Node, make, variable, walk
from symbolic.terms import Op

MOST_SPARSE_NODES = 30_000
MOST_TENSOR_NODES = 200_000
SAMPLES = 40_000
STENCIL = 8  # grid points that share an atom's mass
TOTAL = "#total"

Tables = Mapping[str, Quantiles]


def sparse_size(count: int, nodes: int, order: int) -> int:
    return sum(math.comb(count, moved) * nodes**moved for moved in range(order + 1))


def by_sparse_rule(frame: Frame, rules: Mapping[str, tuple[Ball, Ball]], body: Node, order: int) -> Ball:
    """The mean of a function whose terms each involve at most `order` variables, moved that many at a time.

    A rule's first node is where its variable rests. The sets of moved variables combine by inclusion and exclusion.
    """
    a, count = Floats(), len(rules)
    length = max(len(nodes.mid) for nodes, _ in rules.values())
    _expect(frame, rules, body, sparse_size(count, length - 1, order))
    choices, factors = [], []
    for moved in range(order + 1):
        sets = np.array(list(combinations(range(count), moved)), dtype=int)
        cases = np.array(list(product(range(1, length), repeat=moved)), dtype=np.int8)
        rows = np.zeros((len(sets) * len(cases), count), dtype=np.int8)
        np.put_along_axis(rows, sets.repeat(len(cases), axis=0), np.tile(cases, (len(sets), 1)), axis=1)
        choices.append(rows)
        factors += [(-1) ** (order - moved) * math.comb(count - moved - 1, order - moved)] * len(rows)
    chosen, weight, bound = np.concatenate(choices).T, Ball(np.array(factors, dtype=float)), {}
    frame.run.budget.spend(2 * chosen.size / NUMBERS_PER_UNIT)
    for (name, (nodes, weights)), choice in zip(rules.items(), chosen, strict=True):
        bound[name] = nodes[frame.column(choice)]
        weight = a.multiply(weight, weights[choice])
    values = frame.along(bound, len(factors)).value(body)
    return a.total(a.multiply(values, Ball(frame.column(weight.mid), frame.column(weight.rad))))


def by_quantiles(frame: Frame, tables: Tables, body: Node) -> Ball:
    """By two coarse rules that agree, or else by a sample."""
    if not body.heads & KINKS:
        for method in (_by_convolution, _by_tensor):
            if pair := method(frame, tables, body):
                fine, coarse = pair
                if np.isinf(fine.mid):
                    return fine
                result = Ball(fine.mid, fine.rad + 2 * abs(fine.mid - coarse.mid))
                if result.rad < 0.05 * abs(result.mid) or result.rad < 1e-6:
                    frame.run.shaky |= result.rad > 1e-3 * abs(result.mid)
                    return result
    return _by_sampling(frame, tables, body)


def _tanh_sinh(count: int, widest: float) -> tuple[Array, Array]:
    """Log-odds and their weights."""
    steps = np.linspace(-1, 1, count) * np.arcsinh(widest / 3)
    odds = 3 * np.sinh(steps)
    weights = np.cosh(steps) / np.cosh(odds / 2) ** 2
    return odds, weights / weights.sum()


def _weighed(values: Ball, weights: Sequence[Array], frame: Frame) -> Ball:
    shape = tuple(map(len, weights)) + (1,) * len(frame.shape)
    mid, rad = spread(values.mid, shape), spread(values.rad + 16 * EPS * abs(values.mid), shape)
    for each in weights:
        mid, rad = np.tensordot(each, mid, 1), np.tensordot(abs(each), rad, 1)
    return Ball(mid.ravel()[0], rad.ravel()[0])


def _by_tensor(frame: Frame, tables: Tables, body: Node) -> list[Ball] | None:
    side = min(int(MOST_TENSOR_NODES ** (1 / len(tables))), 41) - 2 * frame.run.second_rule
    if side < 18 or any(table.slopes is None for table in tables.values()):
        return None
    _expect(frame, tables, body, side ** len(tables))
    results = []
    for count, widest in ((side, 30.0), (3 * side // 4, 22.0)):
        (odds, weights), inner = _tanh_sinh(count, widest), frame
        for name, table in tables.items():
            inner = inner.along({name: table.ball(inner.column(odds))}, count)
        results.append(_weighed(inner.plain(body), [weights] * len(tables), frame))
    return results


def _expect(frame: Frame, tables: Mapping[str, object], body: Node, points: int) -> None:
    names = frozenset(tables)
    size = sum(max(len(part.args) - 1, 1) for part in walk(body) if len(part.free & names) > 1)
    frame.run.budget.expect(points * size / NUMBERS_PER_UNIT)


def _as_function_of_a_sum(body: Node, names: frozenset[str]) -> tuple[Node, Node] | None:
    """The body in terms of `TOTAL`, and that total, if the variables enter only by one term each of one sum."""
    sums = (part for part in walk(body) if part.head is Op.ADD and names <= part.free)
    total = next((part for part in sums if all(len(arg.free & names) <= 1 for arg in part.args)), None)

    def replaced(node: Node) -> Node:
        if node is total:
            return variable(TOTAL)
        is_apart = node.free.isdisjoint(names) or not node.args
        return node if is_apart else make(node.head, *map(replaced, node.args), name=node.name)

    outer = replaced(body) if total else body
    return (outer, total) if total and outer.free.isdisjoint(names) else None


def _by_convolution(frame: Frame, tables: Tables, body: Node) -> list[Ball] | None:
    """The law of a sum, built up one term at a time on a grid."""
    parts = _as_function_of_a_sum(body, frozenset(tables))
    if parts is None or any(table.slopes is None and len(table.points) > 400 for table in tables.values()):
        return None
    outer, total = parts
    frame.run.budget.spend(700 * len(tables))
    constant = make(Op.ADD, *(arg for arg in total.args if arg.free.isdisjoint(tables)))
    results: list[Ball] = []
    for count, widest, step in ((61 + 4 * frame.run.second_rule, 60.0, 0.1), (45, 40.0, 0.15)):
        terms = []
        for name, table in tables.items():
            odds, weights = _tanh_sinh(count, widest)
            points, weights = (table.points, table.masses) if table.slopes is None else (table.at(odds), weights)
            term = make(Op.ADD, *(arg for arg in total.args if name in arg.free))
            values = frame.along({name: Ball(frame.column(points))}, len(points)).floats(term).ravel()
            usable = np.isfinite(values) | (weights > 1e-12)
            terms.append((values[usable], weights[usable]))
        if not all(np.isfinite(values).all() for values, _ in terms):
            return None
        atoms, masses = _convolved(terms, step)
        if not results and (pole := _across_a_pole(frame, tables, outer, atoms + np.ravel(frame.floats(constant))[0])):
            return [pole, pole]
        totals = Floats().add(Ball(frame.column(atoms), frame.column(abs(atoms)) * 1e-7), frame.plain(constant))
        results.append(_weighed(frame.along({TOTAL: totals}, len(atoms)).plain(outer), [masses], frame))
    return results


def _across_a_pole(frame: Frame, tables: Tables, outer: Node, totals: Array) -> Ball | None:
    """The infinite mean of a function with a pole amid the values of a continuous total, however unlikely they are."""
    if any(table.slopes is None for table in tables.values()) or len(totals) < 4 * STENCIL:
        return None
    ends = np.sort(totals)[[STENCIL, -STENCIL]]
    whole = integrate(frame, TOTAL, outer, Ball(ends[0]), Ball(ends[1]), (1,) * len(frame.shape))
    return Ball(np.ravel(whole.mid)[0]) if np.isinf(whole.mid).all() and ends[0] < 0 < ends[1] else None


def _convolved(terms: list[tuple[Array, Array]], step: float) -> tuple[Array, Array]:
    everything = np.concatenate([values for values, _ in terms])
    atoms, masses = terms[0]
    for values, weights in terms[1:]:
        atoms, masses = np.add.outer(atoms, values).ravel(), np.outer(masses, weights).ravel()
        if (everything == np.rint(everything)).all() and len(np.unique(atoms)) < 2000:
            atoms, index = np.unique(atoms, return_inverse=True)
            masses = np.bincount(index, masses)
        elif (everything >= 0).all() or (everything <= 0).all():  # a function of such a sum may be singular at zero
            grid, masses = on_grid(np.log(abs(atoms[atoms != 0])) / step, masses[atoms != 0])
            atoms = np.sign(everything.sum()) * np.exp(step * grid)
        else:
            scale = np.exp(np.log(abs(values) + 1e-30) @ weights)
            grid, masses = on_grid(np.arcsinh(atoms / scale) / step, masses)
            atoms = scale * np.sinh(step * grid)
    return atoms, masses


def on_grid(positions: Array, masses: Array) -> tuple[Array, Array]:
    """Masses moved to nearby integers so that the mean of every polynomial of low degree is kept."""
    first = np.floor(positions).astype(int) - STENCIL // 2 + 1
    lowest, length = first.min(), np.ptp(first) + 1
    offsets, moments = positions - first - (STENCIL - 1) / 2, []
    for _ in range(STENCIL):
        moments.append(np.bincount(first - lowest, masses, length))
        masses = masses * offsets
    shares = np.linalg.solve(np.vander(np.arange(STENCIL) - (STENCIL - 1) / 2, increasing=True).T, moments)
    total = np.zeros(length + STENCIL - 1)
    for k, share in enumerate(shares):
        total[k : k + length] += share
    return lowest + np.flatnonzero(total), total[total != 0]


def _by_sampling(frame: Frame, tables: Tables, body: Node) -> Ball:
    generator = np.random.default_rng(int(frame.run.second_rule))
    _expect(frame, tables, body, SAMPLES)
    frame.run.budget.spend(len(tables) * SAMPLES / 50)
    length, parts = min(CHUNK, SAMPLES // 2), []
    for _ in range(SAMPLES // length):
        draws = {name: Ball(frame.column(table.at(generator.logistic(size=length)))) for name, table in tables.items()}
        parts.append(frame.along(draws, length).plain(body))
    values = np.concatenate([np.ravel(part.mid) for part in parts])
    squares = (values - values.mean()) ** 2
    # Where a few draws make up the variance, rarer ones may make up the mean.
    frame.run.shaky |= not squares.max() < 0.02 * squares.sum()
    return Ball(values.mean(), 3.5 * np.sqrt(squares.sum()) / len(values) + np.mean(parts[0].rad))
