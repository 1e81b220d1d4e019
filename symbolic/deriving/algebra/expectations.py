"""The means of estimators, as the exact engine finds them."""

from dataclasses import dataclass, replace

import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra import exponential_family
from symbolic.deriving.algebra.model import SymbolicFamily
from symbolic.deriving.algebra.regression import VARIANCE, LeastSquares
from symbolic.deriving.algebra.solution import Solution
from symbolic.deriving.algebra.statistics import Median, N
from symbolic.deriving.algebra.steps import MeanStep, MedianStep
from symbolic.deriving.algebra.tidying import with_short_gammas
from symbolic.deriving.inputs.problem import SIZE, Problem
from symbolic.exact import Worked, scalar, strongest, work_out
from symbolic.terms import Context, Law, Op, Term, Var, build, free_names, map_children, substitute
from symbolic.terms import Model as Random

Conditions = tuple[Term, ...]
NORMAL, SQUARES = Symbol("#z", real=True), Symbol("#w", positive=True)


@dataclass(frozen=True)
class MeanFound:
    """`value` holds where each of `positive` is positive. NaN says that there is no mean."""

    value: Expr
    positive: tuple[Expr, ...] = ()
    argument: str = "the exact moments of the sample"  # completes "from ..."
    worked: Worked | None = None
    witness: Expr | None = None  # a sample of nothing but this value makes the estimate infinite


@dataclass(frozen=True)
class Means:
    problem: Problem
    solution: Solution
    more: Conditions = ()  # beyond those of the problem

    @property
    def model(self) -> SymbolicFamily:
        return self.solution.model

    def of_term(self, term: Term, context: Context | None = None) -> MeanFound | None:
        """Of a function of the sample."""
        context = context or self.problem.context()
        if build.equal(SIZE, build.ONE) in self.more:
            term = substitute(term, {"N": build.ONE})
        worked = work_out(build.expectation(term), replace(context, conditions=context.conditions + self.more))
        if worked is None:
            return None
        value, *positive = map(self.model.adopted, (worked.value, *worked.positive))
        rules = [step.rule for step in worked.trace]
        argument = rules[-1] if rules else "the moments of one observation"
        return MeanFound(with_short_gammas(value), tuple(positive), argument, worked)

    def of_statistic(self, term: Term, power: int) -> MeanFound | None:
        if power == 1 and (infinite := self._infinite_sample(term)):
            return infinite
        found = self.of_term(build.power(term, build.num(power)) if power > 1 else term)
        if found is None and power == 1 and not self.model.on_support.is_nonnegative(self.model.x):
            size = self.of_term(build.apply(Op.ABS, term))
            return MeanFound(S.NaN, argument="an integral that diverges") if size and size.value is S.Infinity else None
        return found

    def of_two_or_more(self, term: Term, power: int) -> MeanFound | None:
        """Many an estimator has no value for a sample of one."""
        if self.more:
            return None
        found = replace(self, more=(build.less(build.ONE, SIZE),)).of_statistic(term, power)
        return found and replace(found, positive=strongest((N - 1, *found.positive), self.model.facts))

    def of_estimate(self, quantity: Expr, power: int) -> MeanFound | None:
        """Of a power of a function of the parameters, at their MLEs."""
        solution = self.solution
        if solution.least_squares:
            return self._in_least_squares(quantity**power, solution.least_squares)
        estimate = solution.estimate_of(quantity)
        if solution.spelled_out(estimate).has(Median):
            return self._by_symmetry(quantity) if power == 1 else None
        found = self.of_statistic(solution.term(estimate), power)
        step = solution.steps[0] if solution.steps else None
        if (
            found is None
            and isinstance(step, MeanStep)
            and not estimate.has(*(s.symbol for s in solution.statistics[1:]))
        ):
            value = exponential_family.mean_of(estimate**power, step)
            return None if value is None else MeanFound(value, argument="the cumulants of an exponential family")
        return found

    def _by_symmetry(self, quantity: Expr) -> MeanFound | None:
        """The median of a density that falls off exponentially, and alike, on the two sides of the parameter."""
        model, step = self.model, self.solution.steps[0]
        mirrored = model.log_density.xreplace({model.x: 2 * step.parameter - model.x})
        whole_line = model.lower.is_infinite and model.upper.is_infinite and not model.discrete
        is_median = isinstance(step, MedianStep) and step.parameter == quantity
        is_symmetric = is_median and whole_line and model.is_zero(mirrored - model.log_density)
        return MeanFound(quantity, argument="symmetry") if is_symmetric else None

    def _infinite_sample(self, term: Term) -> MeanFound | None:
        """Counts can all lie at one end of the support. If the estimate is infinite then, it has no finite mean."""
        model, value = self.model, Var("#value")
        if not model.discrete or not self.problem.is_plain:
            return None

        def constant(part: Term) -> Term:
            return value if isinstance(part, Var) and part.indices else map_children(part, constant)

        law = self.problem.law
        inside = (build.less(law.lower, value), build.less(value, law.upper))
        worked = work_out(constant(term), Context(self.problem.context().conditions + inside))
        if worked is None:
            return None
        estimate, found = model.adopted(worked.value), []
        for symbol in (each for each in estimate.free_symbols if each.name == value.name):
            for end, side in ((model.lower, "+"), (model.upper, "-")):
                if not end.is_infinite and model.sign(model.density.xreplace({model.x: end})).direction > 0:
                    limit = scalar.limit(estimate, symbol, end, side, model.facts)  # type: ignore[arg-type]
                    found += [(end, limit)] * (limit in (S.Infinity, S.NegativeInfinity))
        if not found:
            return None
        argument = f"a sample in which every value is {model.formula(found[0][0]).text}, whose estimate is infinite"
        return MeanFound(sympy.Add(*(limit for _, limit in found)), argument=argument, witness=found[0][0])

    def _in_least_squares(self, quantity: Expr, fit: LeastSquares) -> MeanFound | None:
        """By Cochran's theorem the coefficients are normal, and the residual sum of squares an independent χ²."""
        count, spread = len(fit.coefficients), Symbol("#spread", positive=True)
        slopes = [quantity.diff(each) for each in fit.coefficients]
        pivot = next((k for k, slope in enumerate(slopes) if slope != 0), 0)
        weights: list[Expr] = [
            self.model.free_of(s / slopes[pivot], self.model.estimated) if s != 0 else S.Zero for s in slopes
        ]
        if None in weights:
            return None  # it is no function of one linear combination
        values = {fit.coefficients[pivot]: fit.coefficients[pivot] + sympy.sqrt(fit.variance * spread) * NORMAL}
        if fit.scale is not None and fit.of_variance is not None:
            values[fit.scale] = fit.of_variance.xreplace({VARIANCE: fit.variance * SQUARES / N})
        half, z, w = (N - count) / 2, NORMAL, SQUARES
        laws = (
            self._law(z, sympy.exp(-(z**2) / 2) / sympy.sqrt(2 * S.Pi), build.MINUS_INFINITY),
            self._law(w, w ** (half - 1) * sympy.exp(-w / 2) / (2**half * sympy.gamma(half)), build.ZERO),
        )
        conditions = [each for each in self.problem.conditions if free_names(each).isdisjoint(self.problem.covariates)]
        conditions += [build.is_integer(SIZE), build.less(build.num(count), SIZE), build.positive(Var(spread.name))]
        context = Context(tuple(conditions), laws, (frozenset((z.name, w.name)),))
        found = self.of_term(self.model.term(quantity.xreplace(values)), context)
        if found is None:
            return None
        pairs = ((r, c) for r in range(count) for c in range(count) if weights[r] != 0 != weights[c])
        whole = sympy.Add(*(weights[r] * weights[c] * fit.covariance(r, c) for r, c in pairs))
        value, *positive = (each.xreplace({spread: whole}) for each in (found.value, *found.positive))
        positive += [N - count] * bool(quantity.has(fit.scale or N))
        return MeanFound(value, strongest(positive, self.model.facts), "the normal and χ² laws of least squares")

    def _law(self, symbol: Symbol, density: Expr, lower: Term) -> Random:
        return Random(Var(symbol.name), Law(Var(symbol.name), self.model.term(density), lower, build.INFINITY))
