"""Repeated experiments: every estimator on many simulated samples."""

import numpy as np

from symbolic.deriving.findings import Experiments, Key
from symbolic.deriving.judging.judge import Judge
from symbolic.deriving.numerics.density import Array, evaluated, samples
from symbolic.deriving.numerics.statistics import statistic


def repeated(judge: Judge, size: int, count: int, seed: int, accepted: frozenset[Key]) -> Experiments:
    problem, at = judge.problem, judge.at | {"N": float(size)}
    x = samples(problem, {}, at, count, np.random.default_rng([seed, size]))
    each, pooled = _estimates(judge, x), _estimates(judge, x.reshape(-1, 1))
    proposals = {name: judge.proposal(("unbiased", name)) for name in each if ("unbiased", name) in accepted}
    corrected = {name: statistic(p.term, {problem.letter: x}, at) for name, p in proposals.items() if p and p.term}
    return Experiments(
        {name: float(evaluated(judge.target(name), at)) for name in each},
        {name: values.tolist() for name, values in each.items()},
        {name: values.tolist() for name, values in corrected.items()},
        {name: float(values[0]) for name, values in pooled.items()},
    )


def _estimates(judge: Judge, x: Array) -> dict[str, Array]:
    problem = judge.problem
    terms = {name: judge.estimator(name) for name in (*problem.estimands, *(each.name for each in problem.candidates))}
    found = {name: statistic(term, {problem.letter: x}, judge.known) for name, term in terms.items() if term}
    if not found.keys() >= problem.estimands.keys():
        fits = [judge.estimate({problem.letter: sample}, judge.at) for sample in x.T]
        at = judge.known | {name: np.array([fit.get(name, np.nan) for fit in fits]) for name in problem.estimated}
        found |= {name: evaluated(term, at) for name, term in problem.estimands.items() if name not in found}
    return {name: found.get(name, np.full(x.shape[1], np.nan)) for name in terms}
