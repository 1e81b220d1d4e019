"""Everything exact that is known of one problem, worked out on demand."""

from functools import cached_property

from sympy import Expr

from symbolic.deriving.algebra.equations import reduced
from symbolic.deriving.algebra.expectations import Means
from symbolic.deriving.algebra.information import Information, SampleInformation
from symbolic.deriving.algebra.method_of_moments import Matching, matching
from symbolic.deriving.algebra.model import model_of
from symbolic.deriving.algebra.posterior import Posterior, posterior_of
from symbolic.deriving.algebra.properties import Properties
from symbolic.deriving.algebra.regression import LeastSquares
from symbolic.deriving.algebra.solution import Solution
from symbolic.deriving.algebra.solving import normal_mean, solve
from symbolic.deriving.inputs.problem import Candidate, Problem
from symbolic.terms import Term


class Workings:
    """Raises Unsupported where the density has no plain formula, as with cases."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem, model_of(problem)
        self._properties: dict[str, Properties | None] = {}
        self.introduced: set[str] = set()  # the notation that the write-up has explained

    @cached_property
    def solution(self) -> Solution:
        return solve(self.model)

    @cached_property
    def equations(self) -> list[Expr]:
        return reduced(self.solution)

    @cached_property
    def information(self) -> Information:
        is_plain = self.problem.is_plain
        return Information(self.model) if is_plain else SampleInformation(self.model, self.solution.least_squares)

    @cached_property
    def normal_theory(self) -> LeastSquares | None:
        """The least-squares fit that this is, even if only of one mean."""
        return normal_mean(self.model) if self.problem.is_plain else self.solution.least_squares

    @cached_property
    def means(self) -> Means:
        return Means(self.problem, self.solution)

    @cached_property
    def matching(self) -> Matching | None:
        return matching(self.means)

    @cached_property
    def posterior(self) -> Posterior | None:
        return posterior_of(self.model, self.problem.prior) if self.problem.prior else None

    def estimand(self, name: str) -> Expr:
        return self.model.expression(self.problem.estimands[name])

    def by_moments(self, candidate: Candidate) -> Expr | None:
        return self.matching.estimators.get(self.estimand(candidate.target)) if self.matching else None

    def term(self, candidate: Candidate) -> Term | None:
        found = None if candidate.term else self.by_moments(candidate)
        return candidate.term if found is None else self.model.term(found)

    def properties(self, name: str) -> Properties | None:
        """Of an estimator in closed form."""
        if name not in self._properties:
            candidate = self.problem.candidate(name)
            target = self.estimand(candidate.target if candidate else name)
            term = self.term(candidate) if candidate else None
            is_closed = term is not None if candidate else self.solution.solves(target)
            self._properties[name] = Properties(self.means, target, term) if is_closed else None
        return self._properties[name]
