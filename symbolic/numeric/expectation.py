"""Means over random variables, one inside another: by the atoms, by a Gauss rule, by quadrature, or by sampling."""

import math
from functools import lru_cache

import numpy as np

from symbolic.numeric.balls import Array, Ball, Refused, TooCostly, everywhere, finite, spread
from symbolic.numeric.floats import EPS, Floats
from symbolic.numeric.frames import CHUNK, NUMBERS_PER_UNIT, Frame
from symbolic.numeric.laws import POINT, QUANTILE_ACCURACY, FixedLaw, Quantiles, gauss_rule, quantiles
from symbolic.numeric.nodes import KINKS, MEANS, Kind, Node, degree, make, variable, walk
from symbolic.numeric.quadrature import integrate
from symbolic.numeric.series import summed
from symbolic.terms import Op

HIGHEST_GAUSS_DEGREE = 12
MOST_LAWS_IN_A_BATCH = 80
NODES_OF_AN_INTEGRAL, TERMS_OF_A_SERIES = 250, 50  # roughly
MOST_NESTED_NODES = 300_000
MOST_TENSOR_NODES = 200_000
SAMPLES = 40_000
WORK_OF_A_RULE = 400


def mean(node: Node, frame: Frame) -> Ball:
    chain = [node]
    while (inner := chain[-1].args[0]).head in MEANS and all(inner.name != link.name for link in chain):
        chain.append(inner)
    if len(chain) > 2:
        names = {link.name for link in chain}
        nodes = math.prod(_nodes_needed(link, frame, names) for link in chain)
        if nodes > MOST_NESTED_NODES:
            return frame.arithmetic.lift(_by_quantiles(chain, frame.in_floats(), frame.batch(node)))
    return _single(node, frame)


def _nodes_needed(link: Node, frame: Frame, names: set[str]) -> float:
    if link.args[1].head is Kind.PICK:
        return len(link.args[1].args) - 1
    highest = degree(link.args[0], link.name)
    nodes = highest // 2 + 1 if highest <= HIGHEST_GAUSS_DEGREE else NODES_OF_AN_INTEGRAL
    if link.head is Kind.MEAN:
        return nodes
    if any(not names.isdisjoint(end.free) for end in link.args[2:]):
        return min(nodes, TERMS_OF_A_SERIES)
    lower, upper = _ends(link, frame)
    return min(nodes, TERMS_OF_A_SERIES, float(np.max(upper - lower + 1)))


def _ends(node: Node, frame: Frame) -> tuple[Array, Array]:
    lower, upper = (frame.floats(end) for end in node.args[node.scope :][:2])
    if node.head is Kind.MEAN or node.head is Kind.QUANTILE:
        return lower, upper
    return np.ceil(lower - 1e-9), np.floor(upper + 1e-9)


def _single(node: Node, frame: Frame) -> Ball:
    body, density = node.args[:2]
    if density.head is Kind.PICK:
        return _over_outcomes(node, frame)
    batch, highest = frame.batch(node), degree(body, node.name)
    lower, upper = _ends(node, frame)
    is_discrete = node.head is Kind.DISCRETE_MEAN
    has_few_atoms = is_discrete and everywhere(upper - lower < max(4, highest // 2 + 2))
    if highest <= HIGHEST_GAUSS_DEGREE and not has_few_atoms:
        result = _by_gauss_rule(node, frame, int(highest), batch)
        if result is not None:
            return result
    weighted = make(Kind.WEIGHTED, body, density)
    if is_discrete:
        return summed(frame, node.name, weighted, lower, upper, batch)
    fast = frame.in_floats()
    start, end = map(fast.plain, node.args[2:])
    return frame.arithmetic.lift(integrate(fast, node.name, weighted, start, end, batch))


def _over_outcomes(node: Node, frame: Frame) -> Ball:
    body, density = node.args[:2]
    outcomes = frame.arithmetic.exactly(frame.column(np.arange(len(density.args) - 1.0)))
    return frame.arithmetic.total(frame.over(node.name, outcomes, make(Op.MUL, body, density), frame.batch(node)))


@lru_cache(maxsize=1 << 10)
def in_point(node: Node, name: str) -> Node:
    """The density in `POINT`, so that the entries of a sample share their rules."""
    if name not in node.free:
        return node
    if node.head is Kind.VARIABLE:
        return variable(POINT)
    inside = node.scope if node.name == name else 0
    return make(node.head, *node.args[:inside], *(in_point(arg, name) for arg in node.args[inside:]), name=node.name)


def fixed_laws(node: Node, frame: Frame) -> tuple[list[FixedLaw], tuple[int, ...]]:
    """The law of a mean or a quantile for each member of the batch (none if they are many), and their shape."""
    density = in_point(node.args[node.scope - 1], node.name)
    names = sorted(density.free - {POINT})
    values = [*_ends(node, frame), *(frame.floats(variable(name)) for name in names)]
    rows, shape = [tuple(values)], (1,) * len(frame.shape)
    if any(isinstance(value, np.ndarray) for value in values):
        together = np.broadcast(*values, np.zeros(shape))
        rows, shape = list(together) if together.size <= MOST_LAWS_IN_A_BATCH else [], together.shape
    is_discrete = node.head is Kind.DISCRETE_MEAN or node.head is Kind.DISCRETE_QUANTILE
    laws = [
        FixedLaw(density, row[0], row[1], is_discrete, tuple(zip(names, row[2:], strict=False)), frame.run.compute)
        for row in rows
    ]
    return laws, shape


def _by_gauss_rule(node: Node, frame: Frame, highest: int, batch: tuple[int, ...]) -> Ball | None:
    a = frame.arithmetic
    laws, shape = fixed_laws(node, frame)
    frame.run.budget.spend(12 * len(laws))
    frame.run.budget.spend_once(laws, WORK_OF_A_RULE)
    rules = [rule for law in laws if (rule := gauss_rule(law, highest))]
    if not rules or len(rules) < len(laws):
        return None
    nodes = np.array([rule.nodes for rule in rules]).T.reshape(-1, *shape)
    weights = np.array([rule.weights for rule in rules]).T.reshape(-1, *shape)
    error, blur = max(rule.error for rule in rules), max(rule.error * rule.spread for rule in rules)
    values = frame.over(node.name, a.lift(Ball(nodes, blur + 4 * EPS * abs(nodes))), node.args[0], batch)
    if not everywhere(finite(values.mid)):
        return values[0] if everywhere(values.mid == values.mid[0]) else None
    # Taken about one of the values, so that the weights' error touches only what varies.
    middle = Ball(values.mid[len(nodes) // 2], 0.0, None if values.shift is None else values.shift[len(nodes) // 2])
    return a.add(middle, a.total(a.multiply(a.add(values, -middle), a.lift(Ball(weights, weights * error + EPS)))))


def _quantiles_of(node: Node, frame: Frame) -> Quantiles:
    laws, _ = fixed_laws(node, frame)
    if len(laws) != 1:
        raise Refused("an expectation over many variables stands inside a derivative or an integral")
    frame.run.approximate = True
    frame.run.budget.spend_once(laws, WORK_OF_A_RULE)
    return quantiles(laws[0])


def _quantile_ball(table: Quantiles, odds: Array) -> Ball:
    points = table.at(odds)
    if table.slopes is None:
        return Ball(points)
    return Ball(points, QUANTILE_ACCURACY * abs(table.at(odds + 0.5) - table.at(odds - 0.5)) + EPS * abs(points))


def quantile(node: Node, frame: Frame) -> Ball:
    frame.run.budget.spend(40)
    return frame.arithmetic.lift(_quantile_ball(_quantiles_of(node, frame), frame.floats(node.args[3])))


def _by_quantiles(chain: list[Node], frame: Frame, batch: tuple[int, ...]) -> Ball:
    """Too many variables for nested quadrature: a coarse product rule, or else a sample."""
    names, body = [link.name for link in chain], chain[-1].args[0]
    if any((part.free - {link.name}).intersection(names) for link in chain for part in link.args[1:]):
        raise TooCostly("too many random variables depend on one another")
    if np.prod(batch) > 1:
        raise TooCostly("an expectation over many variables stands inside a derivative or an integral")
    size = sum(1 for part in walk(body) if not part.free.isdisjoint(names))
    frame.run.budget.expect(SAMPLES * size / NUMBERS_PER_UNIT)
    tables = {link.name: _quantiles_of(link, frame) for link in chain}
    side = min(int(MOST_TENSOR_NODES ** (1 / len(chain))), 41)
    if side >= 20 and not body.heads & KINKS and all(link.head is Kind.MEAN for link in chain):
        side -= 2 * frame.run.second_rule
        fine, coarse = _tensor(frame, tables, body, side, 30.0), _tensor(frame, tables, body, 3 * side // 4, 22.0)
        result = Ball(fine.mid, fine.rad + 2 * abs(fine.mid - coarse.mid))
        if result.rad < 1e-2 * abs(result.mid) or result.rad < 1e-6:
            frame.run.shaky |= result.rad > 1e-3 * abs(result.mid)
            return result
    return _sampled(frame, tables, body)


def _tensor(frame: Frame, tables: dict[str, Quantiles], body: Node, side: int, widest: float) -> Ball:
    """The tanh-sinh rule in each variable's probability."""
    steps = np.linspace(-1, 1, side) * np.arcsinh(widest / 3)
    odds = 3 * np.sinh(steps)
    weights = np.cosh(steps) / np.cosh(odds / 2) ** 2
    weights /= weights.sum()
    inner = frame
    for name, table in tables.items():
        inner = inner.along({name: _quantile_ball(table, inner.column(odds))}, side)
    values = inner.plain(body)
    mid, rad = (spread(part, (side,) * len(tables) + (1,) * len(frame.shape)) for part in (values.mid, values.rad))
    for _ in tables:
        mid, rad = np.tensordot(weights, mid, 1), np.tensordot(weights, rad, 1)
    return Ball(mid.ravel()[0], rad.ravel()[0])


def _sampled(frame: Frame, tables: dict[str, Quantiles], body: Node) -> Ball:
    generator = np.random.default_rng(int(frame.run.second_rule))
    frame.run.budget.spend(len(tables) * SAMPLES / 50)
    length, parts = min(CHUNK, SAMPLES // 2), []
    for _ in range(SAMPLES // length):
        draws = {name: Ball(frame.column(table.at(generator.logistic(size=length)))) for name, table in tables.items()}
        parts.append(Floats().plain(frame.along(draws, length).value(body)))
    values = np.concatenate([np.ravel(part.mid) for part in parts])
    squares = (values - values.mean()) ** 2
    # Where a few draws make up the variance, rarer ones may make up the mean.
    frame.run.shaky |= not squares.max() < 0.02 * squares.sum()
    return Ball(values.mean(), 3.5 * np.sqrt(squares.sum()) / len(values) + np.mean(parts[0].rad))
