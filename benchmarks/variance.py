"""Prints the seconds that one way takes to establish Var(σ²_MLE) = 2(N − 1)σ⁴/N² for a normal sample.

    python benchmarks/variance.py symbolic|stats|sparse

Imports are not timed, and every cache is emptied first. Each way must reach the right answer.
"""

import gc
import math
import sys
import time
from functools import cache

import sympy
from sympy import stats

from symbolic.checking.judge import judge
from symbolic.meaning import read_claim

CLAIM = r"\mathrm{Var}\left(\frac{1}{N}\sum_{i=1}^N (x_i - \bar{x})^2\right) = \frac{2(N-1)\sigma^4}{N^2}"
MODEL = r"x_i \sim \mathcal{N}(\mu, \sigma^2)"


def with_symbolic() -> bool:
    """For every N: read, proved and cross-checked."""
    return judge(read_claim(CLAIM, [MODEL]).steps[0].question).verdict == "proved"


def with_stats(size: int = 10) -> bool:
    mu, sigma = sympy.Symbol("mu", real=True), sympy.Symbol("sigma", positive=True)
    sample = [mu + sigma * stats.Normal(f"Z{i}", 0, 1) for i in range(size)]
    mean = sum(sample) / size
    estimator = sympy.expand(sum((x - mean) ** 2 for x in sample) / size)
    variance = stats.E(sympy.expand(estimator**2)) - stats.E(estimator) ** 2
    return sympy.expand(variance) == 2 * (size - 1) * sigma**4 / size**2


def with_sparse_polynomials(size: int = 20) -> bool:
    ring, mu, sigma, *normals = sympy.ring(sympy.symbols(f"mu sigma Z:{size}"), sympy.QQ)

    def expectation(polynomial):
        return sum(
            factor * math.prod(map(normal_moment, powers[2:])) * mu ** powers[0] * sigma ** powers[1]
            for powers, factor in polynomial.terms()
        )

    sample = [mu + sigma * z for z in normals]
    mean = sum(sample, ring.zero) / size
    estimator = sum(((x - mean) ** 2 for x in sample), ring.zero) / size
    return expectation(estimator**2) - expectation(estimator) ** 2 == 2 * (size - 1) * sigma**4 / size**2


def normal_moment(order: int) -> int:
    return 0 if order % 2 else math.prod(range(1, order, 2))


def empty_caches() -> None:
    """SymPy's and ours alike are functools caches."""
    cached = type(cache(abs))
    for thing in gc.get_objects():
        if type(thing) is cached:
            thing.cache_clear()
    gc.collect()  # or a full collection, owed to the imports, falls into one way's time and not another's


def main(way: str) -> None:
    establish = {"symbolic": with_symbolic, "stats": with_stats, "sparse": with_sparse_polynomials}[way]
    if way == "symbolic":  # another claim loads the engines
        judge(read_claim(r"E[x_1^2] = \mu^2 + \sigma^2", [MODEL]).steps[0].question)
    else:
        establish(2)
    empty_caches()
    start = time.perf_counter()
    if not establish():
        sys.exit(f"{way} did not reach the answer")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1])
