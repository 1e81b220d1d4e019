"""The joint law of the statistics: each is written in independent variables whose laws are known."""

from dataclasses import dataclass, field

import sympy
from sympy import Expr, S, Symbol

from symbolic.deriving.algebra.inversion import preimages
from symbolic.deriving.algebra.model import Model
from symbolic.deriving.algebra.separation import logarithm, opened
from symbolic.deriving.algebra.sources import (
    Average,
    Count,
    Gamma,
    InverseGaussian,
    Largest,
    Normal,
    Reciprocal,
    Source,
)
from symbolic.deriving.algebra.statistics import N, Statistic, total
from symbolic.deriving.algebra.steps import EdgeStep, EndsStep, MeanStep, Solution
from symbolic.deriving.algebra.tidying import end_value, tidy
from symbolic.deriving.findings import Summary
from symbolic.exact import scalar


@dataclass(frozen=True)
class Law:
    """`statistics` writes each statistic in the `sources`. `reasons` says, in words, why each has its law."""

    sources: tuple[Source, ...] = ()
    statistics: dict[Symbol, Expr] = field(default_factory=dict)
    reasons: tuple[str, ...] = ()

    def plus(self, source: Source, statistic: Symbol, value: Expr, reason: str) -> "Law":
        values = {**self.statistics, statistic: value.xreplace(self.statistics)}
        return Law((*self.sources, source), values, (*self.reasons, reason))


def laws(solution: Solution) -> list[Law]:
    """The laws that were found, the simplest first. Each may cover only some of the statistics."""
    model, first = solution.model, solution.steps[0]
    second = solution.steps[1] if len(solution.steps) > 1 else None
    if isinstance(first, EndsStep):
        singles = [_of_extreme(model, statistic, None) for statistic in first.statistics]
        return [law for law in (*singles, _of_both_extremes(model, *first.statistics)) if law]
    if isinstance(first, EdgeStep):
        law = _of_extreme(model, first.statistics[0], first.parameter)
        joint = _with_spacings(model, law, first, second) if law and isinstance(second, MeanStep) else None
        return [each for each in (law, joint) if each]
    if not isinstance(first, MeanStep):
        return []
    average = _average(first)
    law = Law().plus(average, average.symbol, average.symbol, _why_average(model, first, average))
    joint = _with_squares(model, law, first, second) if isinstance(second, MeanStep) else None
    whole = _of_gamma_sum(first, average) or _of_count(first, average) or _with_reciprocals(first, law)
    return [each for each in (law, whole, joint) if each]


def _variance_function(average: Average, order: int) -> Expr:
    """A derivative of the variance of T with respect to its mean. That function determines the family."""
    if order == 0:
        return average.cumulant(2)
    return tidy(_variance_function(average, order - 1).diff(average.parameter) / average.mean.diff(average.parameter))


def _average(step: MeanStep) -> Average:
    model, symbol = step.model, step.statistics[0].symbol
    parts = (symbol, symbol, model.facts, step.mean, step.parameter, step.slope)
    variance = Average(*parts).cumulant(2)
    if model.is_zero(variance.diff(step.parameter)):
        return Normal(*parts)
    if symbol.is_positive and model.is_zero((variance / step.mean**3).diff(step.parameter)):
        return InverseGaussian(*parts)
    return Average(*parts)


def _why_average(model: Model, step: MeanStep, average: Average) -> str:
    one, mean, variance = model.one(step.statistics[0].of), model.latex(step.mean), model.latex(average.cumulant(2))
    words = (
        f"The score has mean zero, so ${one}$ has mean ${mean}$. Differentiating that gives its variance, ${variance}$."
    )
    law = {Normal: "the normal", InverseGaussian: "the inverse Gaussian"}.get(type(average))
    return words + (f" Its law is {law}, and so is that of its average over the sample." if law else "")


def _of_gamma_sum(step: MeanStep, average: Average) -> Law | None:
    """Where the variance of T is (E[T] − c)² / a, T − c or c − T has the gamma law with shape a."""
    model, statistic = step.model, step.statistics[0]
    curvature = _variance_function(average, 2)
    if model.discrete or curvature.has(step.parameter) or not model.facts.is_positive(curvature):
        return None
    shape, offset = tidy(2 / curvature), tidy(_variance_function(average, 1) / curvature)
    sign, origin = model.sign(offset), model.free_of(step.mean - offset, model.estimated)
    if not sign.proved or origin is None or not model.is_zero(average.cumulant(2) * shape - offset**2):
        return None
    rate, one = tidy(shape / offset * sign.direction), sign.direction * (statistic.of - origin)
    symbol = model.fresh("STG", positive=True)
    source = Gamma(symbol, _total(one, model), model.facts, N * shape, rate)
    latex = model.latex
    reason = (
        f"Because the density integrates to 1 for every ${latex(step.parameter)}$, ${model.one(one)}$ has the moment "
        f"generating function of the gamma law with shape ${latex(shape)}$ and rate ${latex(rate)}$. Shapes add over "
        f"independent terms, so the sum ${symbol}$ has the gamma law with shape ${latex(N * shape)}$ and the same rate."
    )
    return Law().plus(source, statistic.symbol, origin + sign.direction * symbol / N, reason)


def _with_reciprocals(step: MeanStep, law: Law) -> Law | None:
    model, symbol, start = step.model, step.statistics[0].symbol, step.ends[0][0]
    falls = end_value(step.natural, step.parameter, start, 1, model.facts) is S.ComplexInfinity
    if not (falls and model.sign(step.slope) == (1, True) and model.on_support.is_positive(step.statistics[0].of)):
        return None
    source = Reciprocal(symbol, symbol, model.facts, step.mean, step.parameter, step.slope, step.natural, start)
    reason = " Its negative powers are integrals of its moment generating function, which the density itself gives."
    return Law().plus(source, symbol, symbol, law.reasons[0] + reason)


def _total(function: Expr, model: Model) -> Expr:
    """The sum over the sample, with the function kept in one piece."""
    constant, varying = sympy.factor_terms(function).as_independent(model.x, as_Add=False)
    return constant * total(model.x, model.x).xreplace({model.x: varying})


def _of_count(step: MeanStep, average: Average) -> Law | None:
    """Counts whose variance is d + d²/r, for a mean d above the least value: Poisson, binomial, negative binomial."""
    model, statistic = step.model, step.statistics[0]
    if not model.discrete or statistic.of != model.x or model.lower.is_infinite:
        return None
    excess = tidy(step.mean - model.lower)
    spread = model.free_of((average.cumulant(2) - excess) / excess**2, model.estimated)
    s, latex = model.fresh("STK", integer=True, nonnegative=True), model.latex
    if spread == 0:
        mass, upper = (N * excess) ** s * sympy.exp(-N * excess) / sympy.factorial(s), S.Infinity
        words = f"Poisson with mean ${latex(N * excess)}$"
    elif spread is not None and model.facts.is_positive(spread):
        size, p, upper = tidy(N / spread), tidy(1 / (1 + excess * spread)), S.Infinity
        mass = sympy.binomial(s + size - 1, s) * p**size * sympy.together(1 - p) ** s
        words = f"negative binomial: the failures before ${latex(size)}$ successes, each of probability ${latex(p)}$"
    elif spread is not None and model.is_zero(spread * (model.upper - model.lower) + 1):
        upper, p = tidy(-N / spread), tidy(-excess * spread)
        mass = sympy.binomial(upper, s) * p**s * sympy.together(1 - p) ** (upper - s)
        words = f"binomial, with ${latex(upper)}$ trials and probability ${latex(p)}$"
    else:
        return None
    source = Count(s, _total(model.x - model.lower, model), model.facts, mass, S.Zero, upper)
    reason = f"Generating functions multiply over independent terms, so the sum ${s}$ is {words}."
    return Law().plus(source, statistic.symbol, model.lower + s / N, reason)


def _with_squares(model: Model, law: Law, first: MeanStep, second: MeanStep) -> Law | None:
    """In a normal or inverse Gaussian sample the sum of squares is a multiple of χ², independent of the mean."""
    average, y = law.sources[0], first.statistics[0].of
    if isinstance(average, Normal):
        square, dispersion = (y - average.symbol) ** 2, average.cumulant(2)
    elif isinstance(average, InverseGaussian):
        square, dispersion = (y - average.symbol) ** 2 / (average.symbol**2 * y), average.cumulant(2) / average.mean**3
    else:
        return None
    statistic = second.statistics[0]
    line = _as_multiple(second.model, statistic.of, square)
    if line is None:
        return None
    symbol = model.fresh("WQ", positive=True)
    source = Gamma(symbol, _total(square, model) / tidy(dispersion), model.facts, (N - 1) / 2, S.Half)
    reason = (
        f"In {'a normal' if isinstance(average, Normal) else 'an inverse Gaussian'} sample, the scaled sum of squares "
        rf"${symbol}$ has the $\chi^2$ law with $N - 1$ degrees of freedom, and is independent of the average."
    )
    return law.plus(source, statistic.symbol, line[1] + line[0] * tidy(dispersion) * symbol / N, reason)


def _as_multiple(model: Model, function: Expr, other: Expr) -> tuple[Expr, Expr] | None:
    """(a, b) where `function` is a times `other` plus b, for every x."""
    slope = model.free_of(function.diff(model.x) / other.diff(model.x), [model.x])
    if slope is None:
        return None
    rest = model.free_of(opened(function, model.on_support) - slope * opened(other, model.on_support), [model.x])
    return None if rest is None else (slope, rest)


def _probability(model: Model, lower: Expr, upper: Expr) -> Expr | None:
    """That one observation lies between two points of the support."""
    inside = [fact for end in (lower, upper) if end not in (model.lower, model.upper) for fact in model.contains(end)]
    add_up = scalar.series if model.discrete else scalar.integral
    found = add_up(model.density, model.x, lower, upper, model.facts.with_conditions(*inside))
    return None if found is None else tidy(found)


def _within(model: Model, statistic: Statistic, parameter: Symbol | None) -> Expr | None:
    """The probability that one observation is no more extreme than the statistic's value."""
    t = statistic.symbol
    if statistic.of != model.x:
        return _probability(model, model.lower.xreplace({parameter: t}), model.upper.xreplace({parameter: t}))
    return _probability(model, *((model.lower, t) if statistic.kind is Summary.LARGEST else (t, model.upper)))


def _quantile(model: Model, probability: Expr, statistic: Statistic, level: Expr) -> Expr | None:
    """The statistic's value at which `probability` is `level`: the candidate that gives each observation back."""
    unknown = sympy.Dummy(positive=True)
    for candidate in preimages(probability, statistic.symbol, unknown):
        error = (candidate.xreplace({unknown: probability}) - statistic.symbol).xreplace(
            {statistic.symbol: statistic.of}
        )
        if all(abs(value) < 1e-7 for value in model.values(error)):
            return sympy.expand_power_base(opened(candidate, model.facts)).xreplace({unknown: level})
    return None


def _of_extreme(model: Model, statistic: Statistic, parameter: Symbol | None) -> Law | None:
    probability = _within(model, statistic, parameter)
    if probability is None:
        return None
    t, is_largest = model.fresh("tus", **statistic.symbol.assumptions0), statistic.kind is Summary.LARGEST
    reason = (
        f"One ${model.one(statistic.of)}$ is at {'most' if is_largest else 'least'} ${t}$ with probability "
        f"${model.latex(probability.xreplace({statistic.symbol: t}))}$. For all of them, take the $N$-th power."
    )
    if model.discrete:
        if statistic.of != model.x:
            return None
        before = tidy(probability.xreplace({statistic.symbol: statistic.symbol + (-1 if is_largest else 1)}))
        count = Count(
            statistic.symbol, statistic.symbol, model.facts, probability**N - before**N, model.lower, model.upper
        )
        return Law().plus(count, statistic.symbol, statistic.symbol, reason)
    symbol = model.fresh("UVB" if is_largest else "VUB", positive=True)
    value = _quantile(model, probability, statistic, symbol)
    if value is None:
        return None
    reason += f" So this probability at the extreme itself, ${symbol}$, has the density "
    reason += f"$N {symbol.name.lower()}^{{N-1}}$ on the unit interval."
    return Law().plus(Largest(symbol, probability, model.facts, N), statistic.symbol, value, reason)


def _of_both_extremes(model: Model, smallest: Statistic, largest: Statistic) -> Law | None:
    """Below the largest, the other N − 1 are a sample of their own."""
    law, probability = _of_extreme(model, largest, None), _within(model, largest, None)
    if law is None or probability is None or model.discrete:
        return None
    top, symbol = law.sources[0].symbol, model.fresh("RV", positive=True)
    value = _quantile(model, probability, largest, top * (1 - symbol))
    gap = tidy(1 - probability.xreplace({largest.symbol: smallest.symbol}) / probability)
    reason = (
        f"The other observations are a sample from below the largest, so ${symbol}$ is independent of ${top}$ and has "
        f"the density $(N-1) {symbol.name.lower()}^{{N-2}}$."
    )
    return law.plus(Largest(symbol, gap, model.facts, N - 1), smallest.symbol, value, reason)


def _with_spacings(model: Model, law: Law, first: EdgeStep, second: MeanStep) -> Law | None:
    """−ln of the tail probability is exponential, so the other N − 1 exceed the extreme by exponential amounts."""
    extreme, statistic = first.statistics[0], second.statistics[0]
    if extreme.of != model.x or not isinstance(law.sources[0], Largest):
        return None
    hazard = -logarithm(law.sources[0].definition.xreplace({extreme.symbol: model.x}), model.on_support)
    slope = model.free_of(statistic.of.diff(model.x) / hazard.diff(model.x), [model.x, extreme.symbol])
    if slope is None or not (sign := model.sign(slope)).proved:
        return None
    origin, symbol = statistic.of.xreplace({model.x: extreme.symbol}), model.fresh("STG", positive=True)
    excess, rate = sign.direction * (statistic.of - origin), tidy(sign.direction / slope)
    reason = (
        "The exponential law has no memory, so the other $N - 1$ observations give independent exponential terms with "
        f"rate ${model.latex(rate)}$, whatever the extreme is. So ${symbol}$ has the gamma law with shape $N - 1$."
    )
    source = Gamma(symbol, _total(excess, model), model.facts, N - 1, rate)
    return law.plus(source, statistic.symbol, origin + sign.direction * symbol / N, reason)
