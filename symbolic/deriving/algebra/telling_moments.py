"""The law of the statistics, and each estimator's bias and variance, in words and displays."""

from collections.abc import Iterator

import sympy
from sympy import Expr

from symbolic.deriving.algebra.dialects import LATEX
from symbolic.deriving.algebra.model import hat, hatted
from symbolic.deriving.algebra.moments import Expectation
from symbolic.deriving.algebra.properties import Properties
from symbolic.deriving.algebra.sources import Gamma, Largest, Source
from symbolic.deriving.algebra.statistics import N
from symbolic.deriving.algebra.steps import MeanStep
from symbolic.deriving.algebra.telling import chain
from symbolic.deriving.algebra.tidying import is_finite
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.results import Passage, Section
from symbolic.english import listed


def inequality(need: Expr) -> sympy.Gt:
    """N > 2 for the need that N − 2 be positive."""
    negative = sympy.Add(*(term for term in sympy.Add.make_args(need) if term.could_extract_minus_sign()))
    return sympy.Gt(need - negative, -negative, evaluate=False)


def sections(workings: Workings, accepted: frozenset[Key]) -> Iterator[Section]:
    names = [each.name for each in workings.model.estimated if ("bias", each.name) in accepted]
    told: list[Source] = []
    for name in names:
        properties = workings.properties(name)
        passages = [*_law(properties, told), *_bias(properties)]
        if {("variance", name), ("mse", name)} <= accepted:
            passages += _variance(properties)
        if ("unbiased", name) in accepted:
            passages += _unbiased(properties)
        yield Section(f"The bias and variance of ${hat(properties.parameter)}$", tuple(passages))


def _latex(properties: Properties, expr: Expr) -> str:
    return properties.solution.model.latex(properties.solution.shown(expr))


def _law(properties: Properties, told: list[Source]) -> Iterator[Passage]:
    """Introduces each variable that the estimator is written in, once in the whole derivation."""
    mean = properties.mean
    if mean is None or mean.law is None or mean.in_sources is None:
        return
    is_renamed = False
    for source, reason in zip(mean.law.sources, mean.law.reasons, strict=True):
        has_name = source.definition != source.symbol and mean.in_sources.has(source.symbol)
        is_renamed |= has_name
        if source in told or not mean.in_sources.has(source.symbol):
            continue
        told.append(source)
        if has_name:
            yield Passage(
                "To find the law of the estimator, put", (f"{source.symbol} = {_latex(properties, source.definition)}",)
            )
        yield Passage(reason + _its_moments(properties, source))
    if is_renamed:
        row = f"{hat(properties.parameter)} = {_latex(properties, mean.in_sources)}"
        yield Passage("In these terms the estimator is", (row,))


def _its_moments(properties: Properties, source: Source) -> str:
    if not isinstance(source, Gamma | Largest):
        return ""
    order = properties.solution.model.fresh("rkq", real=True)
    moment = source.moment(source.symbol**order)
    assert moment
    return f" Its moment of order ${order}$ is ${_latex(properties, moment.value)}$."


def _where(properties: Properties, positive: tuple[Expr, ...]) -> tuple[str, tuple[str, ...]]:
    given = tuple(_latex(properties, inequality(need)) for need in positive)
    return (f", for {listed([f'${each}$' for each in given])}," if given else ""), given


def _worked(properties: Properties, left: str, found: Expectation) -> tuple[str, ...]:
    sides = (side for side in (found.by_terms, found.value) if side is not None)
    return chain(rf"\mathbb{{E}}[{left}]", *(_latex(properties, side) for side in sides))


def _bias(properties: Properties) -> Iterator[Passage]:
    mean, bias, name = properties.mean, properties.bias, hat(properties.parameter)
    assert mean and bias
    if properties.infinite_sample:
        yield Passage(
            f"It can happen that every observation is ${_latex(properties, properties.infinite_sample[0])}$, and "
            "then the estimate is infinite. So it has no finite mean and no variance, however large $N$ is."
        )
    elif not is_finite(mean.value):
        yield Passage("The integral for its mean diverges, so it has neither a finite bias nor a variance.")
    else:
        where, given = _where(properties, mean.positive)
        lead = "The law is symmetric about the parameter, so the" if properties.is_symmetric else "The"
        yield Passage(f"{lead} mean of ${name}${where} is", _worked(properties, name, mean), given)
        if bias.value == 0:
            yield Passage("So the estimator is unbiased.")
        else:
            left = rf"\mathbb{{E}}[{name}] - {_latex(properties, properties.parameter)}"
            yield Passage("So its bias is", chain(left, _latex(properties, bias.value)), given)


def _unbiased(properties: Properties) -> Iterator[Passage]:
    correction, parameter = properties.correction, properties.parameter
    if correction is None or correction.estimator == parameter:
        return
    hats = {each: hatted(each) for each in properties.solution.model.estimated}
    name, (where, given) = hat(parameter, "tilde"), _where(properties, correction.positive)
    how = "Rescaling removes" if correction.estimator.is_Mul else "A shift removes"
    yield Passage(
        f"{how} the bias: put", (f"{name} = {_latex(properties, correction.estimator.xreplace(hats))}",), given
    )
    yield Passage(
        f"It is unbiased{where.rstrip(',')}:", (rf"\mathbb{{E}}[{name}] = {_latex(properties, parameter)}",), given
    )


def _variance_of_one(properties: Properties) -> str | None:
    """The variance in that of one term, where the estimator is a linear function of an average."""
    step, model = properties.solution.steps[0], properties.solution.model
    statistic = step.statistics[0]
    slope = properties.estimator.diff(statistic.symbol)
    if not isinstance(step, MeanStep) or slope.has(statistic.symbol) or properties.estimator != step.estimator:
        return None
    return rf"{model.latex(slope**2 / N)} \operatorname{{Var}}{LATEX.bracketed(model.one(statistic.of))}"


def _variance(properties: Properties) -> Iterator[Passage]:
    square, variance, mse, bias = properties.square, properties.variance, properties.mse, properties.bias
    if square is None or variance is None or mse is None or bias is None:
        return
    if not is_finite(variance.value):
        yield Passage("Its square has no finite mean, so its variance and mean squared error are infinite.")
        return
    name, (where, given) = hat(properties.parameter), _where(properties, variance.positive)
    squared, spread = f"({name})^2" if "^" in name else f"{name}^2", rf"\operatorname{{Var}}({name})"
    if one := _variance_of_one(properties):
        yield Passage(
            "The terms are independent, so its variance is", chain(spread, one, _latex(properties, variance.value))
        )
    else:
        yield Passage(f"The mean of its square{where} is", _worked(properties, squared, square), given)
        rows = chain(spread, rf"\mathbb{{E}}[{squared}] - \mathbb{{E}}[{name}]^2", _latex(properties, variance.value))
        yield Passage("Subtracting the square of the mean leaves the variance:", rows, given)
    if bias.value == 0:
        yield Passage("With no bias, this is also the mean squared error.")
    else:
        left = rf"\mathbb{{E}}[({name} - {_latex(properties, properties.parameter)})^2]"
        words = "The mean squared error is the variance plus the squared bias:"
        yield Passage(words, chain(left, _latex(properties, mse.value)), given)
