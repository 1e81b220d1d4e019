"""One joint law, among those that the context allows, for the random letters of an instance.

A letter is `mean + factor · u`, where u has mean 0 and covariance I. Letters that may depend on each other form a
block, within which their u are mixtures of one source. What the conditions leave open becomes a letter to be drawn.
"""

import math
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from symbolic.numeric.arithmetic.balls import Refused, TooCostly
from symbolic.numeric.matrices.instances import Instance, dimensions
from symbolic.terms import MOMENTS, Apply, Bind, Matrix, Model, Num, Op, Term, Var, build, free_names
from symbolic.terms.walk import children, distinct_subterms, summary

Array = NDArray[np.float64]
Rule = tuple[Array, Array]  # points in rows, and their weights
MOST_POINTS = 20_000
AVERAGING = (*MOMENTS, Op.LAW_OF)
_LINEAR = (Op.ADD, Op.NEG, Op.TRANSPOSE, Op.TRACE, Op.VEC, Op.DIAG, Op.ENTRY, Op.BLOCKS, Op.ROW)


@dataclass(slots=True)
class RandomLetter:
    letter: Var
    model: Model
    mean: Term | None = None
    factor: Term | None = None
    is_normal: bool = False
    block: int = 0
    mixing: Var | None = None  # how much it takes from the letters before it in its block

    @property
    def length(self) -> int:
        return math.prod(dimensions(self.letter))


class Cubature:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.letters = dict(instance.letters)
        self.work = 0.0  # spent on computing with this law, in operations on small matrices
        self.randoms: dict[str, RandomLetter] = {}
        self.blocks: list[list[RandomLetter]] = []
        self.conditions: list[Term] = []
        self._find_randoms()
        for condition in instance.conditions:
            self.conditions += self._absorbed(condition)
        for random in self.randoms.values():
            self._complete(random)
        if any(self._mentions_random(condition) for condition in self.conditions):
            raise Refused("a condition restricts the values of a random vector")

    def _find_randoms(self) -> None:
        models = {
            (model.variable.name, len(model.variable.indices)): model for model in self.instance.claim.context.models
        }
        parts = distinct_subterms(*(x for x in self.instance.sides if not summary(x).kinds.isdisjoint(AVERAGING)))
        averaged = set[str]().union(*(free_names(part) for part in parts if _is_average(part)))
        for _ in self.instance.conditions:
            tied = (
                free_names(term) for term in self.instance.conditions if not summary(term).kinds.isdisjoint(AVERAGING)
            )
            averaged = averaged.union(*(names for names in tied if names & averaged))
        for name in sorted(self.letters, key=lambda name: name not in self.instance.entries):
            sequence, places = self.instance.entries.get(name, (name, ()))
            model = models.get((sequence, len(places)))
            if model and model.law and name in averaged:
                raise Refused("it averages over a random number beside its matrices")
            if model and model.law:
                self.conditions += self._support(self.letters[name], model)
            elif model and name in averaged:
                self.randoms[name] = RandomLetter(self.letters[name], model)

    def _support(self, letter: Var, model: Model) -> list[Term]:
        assert model.law
        if model.law.discrete or any(map(free_names, (model.law.lower, model.law.upper))):
            raise Refused("it has a random number of limited range beside its matrices")
        return [build.less(model.law.lower, letter), build.less(letter, model.law.upper)]

    def _mentions_random(self, term: Term) -> bool:
        if isinstance(term, Var):
            return term.name in self.randoms
        return not _is_average(term) and any(map(self._mentions_random, children(term)))

    def _absorbed(self, condition: Term) -> list[Term]:
        """What is left of a condition once a letter's mean or factor has been set by it."""
        if not (isinstance(condition, Apply) and condition.op is Op.EQUAL):
            return [condition]
        for one, other in (condition.args, condition.args[::-1]):
            match one, other:
                case Apply(Op.LAW_OF, (Var(name),)), Apply(Op.NORMAL, (mean, covariance)):
                    if (random := self.randoms.get(name)) and not (random.is_normal and random.mean != mean):
                        earlier = [build.equal(random.mean, mean)] if random.mean else []
                        if random.factor is not None:
                            earlier.append(build.equal(build.power(random.factor, build.TWO), covariance))
                        random.mean, random.factor, random.is_normal = mean, build.sqrt(covariance), True
                        return [*earlier, build.apply(Op.POSITIVE_SEMIDEFINITE, covariance)]
                    if random is None:
                        return [build.apply(Op.POSITIVE_DEFINITE, covariance)]
                case Apply(Op.EXPECTATION | Op.VARIANCE as op, (Var(name),)), value if name in self.randoms:
                    random = self.randoms[name]
                    if not free_names(value).isdisjoint(self.randoms):
                        continue
                    if op is Op.EXPECTATION and random.mean is None:
                        random.mean = value
                        return []
                    if op is Op.VARIANCE and random.factor is None:
                        random.factor = build.sqrt(value)
                        return [build.apply(Op.POSITIVE_SEMIDEFINITE, value)]
        if Op.LAW_OF in summary(condition).kinds:
            raise Refused("it assumes a law that cannot be drawn from")
        is_idle = not summary(condition).kinds.isdisjoint(MOMENTS) and free_names(condition).isdisjoint(self.randoms)
        return [] if is_idle else [condition]

    def _parameter(self, role: str, name: str, rows: int, columns: int) -> Var:
        name = f"#{role} {name} {rows} {columns}"
        return self.letters.setdefault(name, Var(name, (), Matrix(build.num(rows), build.num(columns))))

    def _complete(self, random: RandomLetter) -> None:
        name = random.letter.name
        family = self.instance.entries[name][0] if name in self.instance.entries and random.model.identical else name
        if random.mean is None:
            random.mean = self._parameter("mean", family, *dimensions(random.letter))
        if random.factor is None:
            random.factor = self._parameter("factor", family, random.length, random.length)
        open_blocks = (k for k, block in enumerate(self.blocks) if all(self._may_depend(random, r) for r in block))
        random.block = next(open_blocks, len(self.blocks))
        if random.block == len(self.blocks):
            self.blocks.append([])
        if earlier := sum(other.length for other in self.blocks[random.block]):
            random.mixing = self._parameter("mixing", family, random.length, earlier)
        self.blocks[random.block].append(random)

    def parents(self, random: RandomLetter) -> frozenset[str]:
        """The random letters that the letter's law is conditional on."""
        names = frozenset[str]().union(*(free_names(term) for term in (random.mean, random.factor) if term))
        return names.intersection(self.randoms)

    def _may_depend(self, one: RandomLetter, other: RandomLetter) -> bool:
        if self.parents(one) or self.parents(other):
            return False
        if one.model == other.model:
            return not one.model.independent
        names = {one.model.variable.name, other.model.variable.name}
        return not any(names <= entry for entry in self.instance.claim.context.independent)

    def is_normal(self, block: list[RandomLetter]) -> bool:
        """Only a normal source gives entries of one sequence the same law, however it is mixed."""
        models = [random.model for random in block]
        return any(random.is_normal or models.count(random.model) > 1 for random in block)

    def behind(self, term: Term, children: frozenset[str] = frozenset()) -> list[RandomLetter]:
        """The random letters that the term varies with, each after its parents."""
        found: dict[str, RandomLetter] = {}
        for name in sorted(name for name in free_names(term) if name in self.randoms):
            if name in children:
                raise Refused("the law of a random vector depends on that vector")
            for parent in sorted(self.parents(self.randoms[name])):
                found |= {each.letter.name: each for each in self.behind(self.letters[parent], children | {name})}
            found[name] = self.randoms[name]
        return list(found.values())

    def degree(self, term: Term) -> float:
        """As a polynomial in the sources; infinite if it is none."""
        if free_names(term).isdisjoint(self.randoms) or _is_average(term):
            return 0
        match term:
            case Var(name):
                mean, factor = self.randoms[name].mean, self.randoms[name].factor
                return max(self.degree(mean or build.ZERO), 1 + self.degree(factor or build.ONE))
            case Apply(op, args) if op in _LINEAR:
                return max(map(self.degree, args))
            case Apply(Op.MUL | Op.KRONECKER | Op.HADAMARD, args):
                return sum(map(self.degree, args))
            case Apply(Op.DIV, (top, bottom)) if not self.degree(bottom):
                return self.degree(top)
            case Apply(Op.POW, (Apply(Op.NORM | Op.FROBENIUS_NORM, (body,)), Num(power))) if power in (2, 4):
                return float(power) * self.degree(body)
            case Apply(Op.POW, (base, Num(power))) if power.denominator == 1 and power > 0:
                return float(power) * self.degree(base)
            case Bind(_, _, body, limits) if not any(map(self.degree, limits)):
                return self.degree(body)
        return math.inf


def _is_average(term: Term) -> bool:
    return isinstance(term, Apply) and term.op in AVERAGING


def cubature(lengths: list[int], skewed: list[int | None], degree: float, *, coarse: bool) -> Rule:
    """For independent sources. One that is `skewed` has a few equally likely points, made from that seed."""
    total = sum(lengths)
    if degree <= 2:  # any law with the right mean and covariance will do
        return math.sqrt(total) * np.vstack([np.eye(total), -np.eye(total)]), np.full(2 * total, 0.5 / total)
    finite = [few_points(length, seed) for length, seed in zip(lengths, skewed, strict=True) if seed is not None]
    normal = sum(length for length, seed in zip(lengths, skewed, strict=True) if seed is None)
    room = MOST_POINTS / math.prod(len(weights) for _, weights in finite)
    order = int(degree) // 2 + 1 if math.isfinite(degree) else max(min(int(room ** (1 / max(normal, 1))), 40), 6)
    if order**normal > room:
        raise TooCostly("it averages over too many random entries")
    order -= 3 * (coarse and math.isinf(degree))
    rules = [
        rule
        for length, seed in zip(lengths, skewed, strict=True)
        for rule in ([_gauss_hermite(order)] * length if seed is None else [few_points(length, seed)])
    ]
    return reduce(_product, rules)


def _product(one: Rule, other: Rule) -> Rule:
    points = np.hstack([np.repeat(one[0], len(other[1]), axis=0), np.tile(other[0], (len(one[1]), 1))])
    return points, np.outer(one[1], other[1]).ravel()


@cache
def _gauss_hermite(order: int) -> Rule:
    points, weights = np.polynomial.hermite_e.hermegauss(order)
    return points[:, None], weights / weights.sum()


def few_points(length: int, seed: int) -> Rule:
    points = np.random.default_rng(seed).exponential(size=(length + 2, length))
    points -= points.mean(axis=0)
    root = np.linalg.cholesky(points.T @ points / len(points))
    return np.linalg.solve(root, points.T).T, np.full(len(points), 1 / len(points))
