"""Means over random variables, one inside another: by the atoms, by a Gauss rule, by quadrature, or by sampling."""

import math
from functools import lru_cache

import numpy as np

from symbolic.numeric.arithmetic.balls import Array, Ball, Refused, TooCostly, everywhere, finite
from symbolic.numeric.arithmetic.floats import EPS
from symbolic.numeric.calculus.quadrature import integrate
from symbolic.numeric.calculus.series import summed
from symbolic.numeric.expectations.laws import POINT, FixedLaw, GaussRule, Quantiles, gauss_rule, quantiles
from symbolic.numeric.expectations.many_variables import MOST_SPARSE_NODES, by_quantiles, by_sparse_rule, sparse_size
from symbolic.numeric.graph.frames import Frame
from symbolic.numeric.graph.nodes import MEANS, Node, NodeKind, degree, make, total_degree, variable
from symbolic.terms import Op

HIGHEST_GAUSS_DEGREE = 12
MOST_LAWS_IN_A_BATCH = 80
NODES_OF_AN_INTEGRAL, TERMS_OF_A_SERIES = 250, 50  # roughly
MOST_NESTED_NODES = 300_000
MOST_NESTED = 10
WORK_OF_A_RULE = 400


def mean(node: Node, frame: Frame) -> Ball:
    chain = [node]
    while (inner := chain[-1].args[0]).head in MEANS and all(inner.name != link.name for link in chain):
        chain.append(inner)
    names = {link.name for link in chain}
    needs = (_nodes_needed(link, chain[-1].args[0], frame, names) for link in chain)
    if len(chain) > MOST_NESTED or (len(chain) > 2 and math.prod(needs) > MOST_NESTED_NODES):
        return frame.arithmetic.lift(_of_many(chain, frame.in_floats()))
    return _single(node, frame)


def _nodes_needed(link: Node, body: Node, frame: Frame, names: set[str]) -> float:
    if link.args[1].head is NodeKind.PICK:
        return len(link.args[1].args) - 1
    highest = degree(body, link.name)
    nodes = highest // 2 + 1 if highest <= HIGHEST_GAUSS_DEGREE else NODES_OF_AN_INTEGRAL
    if link.head is NodeKind.MEAN:
        return nodes
    if any(not names.isdisjoint(end.free) for end in link.args[2:]):
        return min(nodes, TERMS_OF_A_SERIES)
    lower, upper = _ends(link, frame)
    return min(nodes, TERMS_OF_A_SERIES, float(np.max(upper - lower + 1)))


def _ends(node: Node, frame: Frame) -> tuple[Array, Array]:
    lower, upper = (frame.floats(end) for end in node.args[node.scope :][:2])
    if node.head is NodeKind.MEAN or node.head is NodeKind.QUANTILE:
        return lower, upper
    return np.ceil(lower - 1e-9), np.floor(upper + 1e-9)


def _single(node: Node, frame: Frame) -> Ball:
    body, density = node.args[:2]
    if density.head is NodeKind.PICK:
        return _over_outcomes(node, frame)
    batch, highest = frame.batch(node), degree(body, node.name)
    lower, upper = _ends(node, frame)
    is_discrete = node.head is NodeKind.DISCRETE_MEAN
    has_few_atoms = is_discrete and everywhere(upper - lower < max(4, highest // 2 + 2))
    if highest <= HIGHEST_GAUSS_DEGREE and not has_few_atoms:
        result = _by_gauss_rule(node, frame, int(highest), batch)
        if result is not None:
            return result
    weighted = make(NodeKind.WEIGHTED, body, density)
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
    if node.head is NodeKind.VARIABLE:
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
    is_discrete = node.head is NodeKind.DISCRETE_MEAN or node.head is NodeKind.DISCRETE_QUANTILE
    laws = [
        FixedLaw(density, row[0], row[1], is_discrete, tuple(zip(names, row[2:], strict=False)), frame.run.compute)
        for row in rows
    ]
    return laws, shape


def _gauss_rules(laws: list[FixedLaw], highest: int, frame: Frame) -> list[GaussRule]:
    """One for each law, or none."""
    frame.run.budget.spend(12 * len(laws))
    frame.run.budget.spend_once(laws, WORK_OF_A_RULE)
    rules = [rule for law in laws if (rule := gauss_rule(law, highest))]
    return rules if len(rules) == len(laws) else []


def _by_gauss_rule(node: Node, frame: Frame, highest: int, batch: tuple[int, ...]) -> Ball | None:
    a = frame.arithmetic
    laws, shape = fixed_laws(node, frame)
    if not (rules := _gauss_rules(laws, highest, frame)):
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
    table = quantiles(laws[0])
    # A singular end can hold mass that is too near to it for the table to tell apart.
    frame.run.shaky |= table.slopes is not None and min(-table.odds[0], table.odds[-1]) < 16
    return table


def quantile(node: Node, frame: Frame) -> Ball:
    frame.run.budget.spend(40)
    return frame.arithmetic.lift(_quantiles_of(node, frame).ball(frame.floats(node.args[3])))


def _of_many(chain: list[Node], frame: Frame) -> Ball:
    names, body = frozenset(link.name for link in chain), chain[-1].args[0]
    if any((part.free - {link.name}) & names for link in chain for part in link.args[1:]):
        raise TooCostly("too many random variables depend on one another")
    if math.prod(frame.batch(chain[0])) > 1:
        raise TooCostly("an expectation over many variables stands inside a derivative or an integral")
    return _sparsely(chain, frame) or by_quantiles(
        frame, {link.name: _quantiles_of(link, frame) for link in chain}, body
    )


def _sparse_plan(chain: list[Node]) -> tuple[int, int, int] | None:
    """For a polynomial: its degree, how many variables one of its terms can involve, and the rule's size."""
    highest = total_degree(chain[-1].args[0], frozenset(link.name for link in chain))
    outcomes = {len(link.args[1].args) - 1 if link.args[1].head is NodeKind.PICK else 0 for link in chain}
    if highest > HIGHEST_GAUSS_DEGREE or len(outcomes) > 1:
        return None
    # A variable with a law rests at its mean, where a term that is linear in it has its mean already.
    order, nodes = (int(highest), max(outcomes)) if any(outcomes) else (int(highest) // 2, int(highest) // 2 + 1)
    size = sparse_size(len(chain), nodes, order)
    return (int(highest), order, size) if order < len(chain) and size <= MOST_SPARSE_NODES else None


def _sparsely(chain: list[Node], frame: Frame) -> Ball | None:
    if not (plan := _sparse_plan(chain)):
        return None
    rules = {}
    for link in chain:
        if link.args[1].head is NodeKind.PICK:
            weights = np.array([1.0, *(np.ravel(frame.floats(weight))[0] for weight in link.args[1].args[1:])])
            nodes = np.maximum(np.arange(-1.0, len(weights) - 1), 0)
            error, blur = 8 * EPS, np.zeros(len(nodes))
        elif rules_of_link := _gauss_rules(fixed_laws(link, frame)[0], plan[0], frame):
            rule = rules_of_link[0]
            nodes, weights = np.append(rule.nodes @ rule.weights, rule.nodes), np.append(1.0, rule.weights)
            error, blur = rule.error, rule.error * rule.spread + 4 * EPS * abs(nodes)
        else:
            return None
        rules[link.name] = Ball(nodes, blur), Ball(weights, np.append(0.0, weights[1:] * error))
    return by_sparse_rule(frame, rules, chain[-1].args[0], plan[1])
