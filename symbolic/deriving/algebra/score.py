"""Maxima inside the domain, where the score changes sign once."""

from collections.abc import Iterator

import sympy
from sympy import Add, Expr, S, Symbol

from symbolic.deriving.algebra.inversion import preimages, quadratic_roots
from symbolic.deriving.algebra.model import SymbolicFamily
from symbolic.deriving.algebra.separation import separate
from symbolic.deriving.algebra.statistics import Median, SampleStatistic, Total
from symbolic.deriving.algebra.steps import MeanStep, MedianStep, QuadraticStep
from symbolic.deriving.algebra.tidying import end_value, tidy


def by_one_mean(model: SymbolicFamily, parameter: Symbol) -> MeanStep | None:
    """For a log density η(θ) T(x) − A(θ) + h(x). Then E[T] is monotone in θ, and the MLE makes it the mean of T."""
    interval, form = model.interval(parameter), _exponential_form(model, parameter)
    if interval is None or form is None:
        return None
    function, natural, mean = form
    slope = tidy(natural.diff(parameter))
    rising = model.sign(slope)
    ends, clamps = [], []
    for end, side in zip(interval, (1, -1), strict=True):
        limit, natural_limit = (end_value(each, parameter, end, side, model.facts) for each in (mean, natural))
        if limit is None or not rising.direction:
            return None
        ends.append((end, limit))
        # As η grows without bound, E[T] tends to the largest value of T: no sample's mean lies beyond that.
        if not (limit.is_infinite or natural_limit is S.ComplexInfinity):
            clamps.append((sympy.Max if side == rising.direction else sympy.Min, limit))
    is_positive = model.on_support.is_positive(function) if clamps else model.sign(mean) == (1, True)
    symbol = Symbol(f"#mean{len(model.estimated)}", real=True, **({"positive": True} if is_positive else {}))
    inverse = inverse_of(model, mean, parameter, symbol)
    if inverse is None:
        return None
    (root, is_inverse), held = inverse, symbol
    for clamp, limit in clamps:
        held = clamp(held, limit)
    if held != symbol and (held.has(*model.estimated) or root.has(*model.estimated)):
        return None
    statistics = (SampleStatistic(symbol, Total, function, model.x),)
    estimator, proved = root.xreplace({symbol: held}), rising.proved and is_inverse
    return MeanStep(model, parameter, estimator, statistics, proved, natural, slope, mean, root, tuple(ends))


def _exponential_form(model: SymbolicFamily, parameter: Symbol) -> tuple[Expr, Expr, Expr] | None:
    """T, η and E[T]. T is free of every estimated parameter."""
    parts = separate(model.log_density, model.x)
    rest = parts.pop(S.One, S.Zero)
    if any(function.has(parameter) for function in parts):
        return None
    slopes = {function: tidy(part.diff(parameter)) for function, part in parts.items() if part.has(parameter)}
    slopes = {function: slope for function, slope in slopes.items() if not model.is_zero(slope)}
    if not slopes:
        return None
    first = next(iter(slopes))
    weights = [model.free_of(slope / slopes[first], model.estimated) for slope in slopes.values()]
    if None in weights or any(function.has(*model.estimated) for function in slopes):
        return None
    function = Add(*(weight * function for weight, function in zip(weights, slopes, strict=True)))
    mean = tidy(-rest.diff(parameter) / slopes[first])
    if function == model.x:
        return function, parts[first], mean
    # A constant that moves from E[T] into T makes (x − μ)² of x² − 2μx.
    constant, varying = sympy.expand(mean).as_independent(*model.estimated, as_Add=True)
    scale, function = _plainest(function - constant, model)
    if model.sign(varying / scale).direction < 0:
        scale, function = -scale, -function
    return function, parts[first] * scale, tidy(varying / scale)


def _plainest(function: Expr, model: SymbolicFamily) -> tuple[Expr, Expr]:
    """A constant, and a function of x that it multiplies."""
    forms = (sympy.factor(function), sympy.logcombine(function, force=True), function)
    pairs: list[tuple[Expr, Expr]] = [form.as_independent(model.x, as_Add=False) for form in forms]
    return min(pairs, key=lambda pair: sympy.count_ops(pair[1]) + pair[1].count(sympy.log))


def inverse_of(model: SymbolicFamily, mean: Expr, parameter: Symbol, symbol: Symbol) -> tuple[Expr, bool] | None:
    """The candidate that gives the parameter back from its own mean, and whether that was shown exactly."""
    for candidate in preimages(mean, parameter, symbol):
        error = candidate.xreplace({symbol: mean}) - parameter
        if all(abs(value) < 1e-7 for value in model.values(error)):
            return sympy.factor(candidate) if candidate.is_Add else tidy(candidate), model.is_zero(roots_opened(error))
    return None


def roots_opened(expr: Expr) -> Expr:
    return expr.replace(lambda e: e.is_Pow and e.exp == S.Half, lambda e: sympy.sqrt(sympy.factor(e.base)))


def by_quadratic(model: SymbolicFamily, parameter: Symbol) -> QuadraticStep | None:
    """For a score that is quadratic in the parameter, up to a positive factor, with the right sign at each end."""
    interval = model.interval(parameter)
    numerator, denominator = sympy.factor(model.log_density.diff(parameter)).as_numer_denom()
    common, numerator = sympy.factor_terms(numerator).as_independent(model.x, as_Add=False)
    sign = model.sign(common / denominator)
    pointwise = (sign.direction * numerator).as_poly(parameter)
    if interval is None or pointwise is None or denominator.has(model.x) or pointwise.degree() != 2:
        return None
    if len(model.estimated) > 1 or not all(_signs_at_ends(model, pointwise, interval)):
        return None
    parts = separate(pointwise.as_expr(), model.x)
    rest = parts.pop(S.One, S.Zero)
    statistics = tuple(SampleStatistic(Symbol(f"#q{k}", real=True), Total, of, model.x) for k, of in enumerate(parts))
    polynomial = rest + Add(*(each.symbol * parts[each.of] for each in statistics))
    root = tidy(quadratic_roots(*polynomial.as_poly(parameter).all_coeffs())[0])
    return QuadraticStep(model, parameter, root, statistics, sign.proved, polynomial)


def _signs_at_ends(model: SymbolicFamily, pointwise: sympy.Poly, interval: tuple[Expr, Expr]) -> Iterator[bool]:
    for end, wanted in zip(interval, (1, -1), strict=True):
        value = pointwise.LC() if end.is_infinite else pointwise.eval(end)
        yield value != 0 and model.on_support.is_nonnegative(wanted * value)


def by_median(model: SymbolicFamily, parameter: Symbol) -> MedianStep | None:
    parts = separate(model.log_density, model.x)
    involved = [function for function, coefficient in parts.items() if (function * coefficient).has(parameter)]
    if len(involved) != 1 or involved[0] != sympy.Abs(model.x - parameter) or parts[involved[0]].has(parameter):
        return None
    sign = model.sign(parts[involved[0]])
    if sign.direction >= 0 or model.interval(parameter) != (S.NegativeInfinity, S.Infinity):
        return None
    median = SampleStatistic(Symbol("#median", real=True), Median, model.x, model.x)
    return MedianStep(model, parameter, median.symbol, (median,), sign.proved)
