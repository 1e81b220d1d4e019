"""The likelihood and its maximum, in words and displays."""

from collections.abc import Iterator

import sympy
from sympy import Add, Expr, Mul, Symbol

from symbolic.deriving.algebra.equations import unsolved
from symbolic.deriving.algebra.model import SymbolicFamily, hat, hatted
from symbolic.deriving.algebra.regression import LeastSquares
from symbolic.deriving.algebra.solution import Solution
from symbolic.deriving.algebra.statistics import N, Total, average
from symbolic.deriving.algebra.steps import EdgeStep, EndsStep, Maximisation, MeanStep, QuadraticStep
from symbolic.deriving.algebra.tidying import tidy
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.narration.phrasing import chain, density_name, entry, in_math
from symbolic.deriving.narration.statement import setting_of
from symbolic.deriving.results import Paragraph, Section
from symbolic.latex.printer import bracketed


def likelihood(workings: Workings) -> Section:
    model, x = workings.model, entry(workings.model)
    row = model.predictor.model if model.predictor and model.has_named_predictor else model
    names = ", ".join(map(model.latex, model.estimated))
    own, passages = f"{density_name(model)}({x})", []
    words = "The observations are independent, so the likelihood is the product of their densities"
    if model.observed is not None:
        letter, d = "S_i" if model.covariates else "S", model.one(model.observed)
        survival = model.at_a_point(row.survival).latex
        passages.append(
            Paragraph(
                "The probability that the event comes later than a time is", (f"{letter}({model.x}) = {survival}",)
            )
        )
        words = "An event contributes its density to the likelihood, and a censored time that probability"
        own = f"{own}^{{{d}}} \\, {letter}({x})^{{1 - {d}}}"
    elif model.lower.has(*model.estimated) or model.upper.has(*model.estimated):
        words += ". It is zero unless every observation lies in the support, and then"
    passages.append(Paragraph(words + ":", (rf"L({names}) = \prod_{{i=1}}^{{N}} {own}",)))
    terms = [rf"\sum_{{i=1}}^{{N}} \ln {own}"] * (model.observed is None)
    rows = chain(rf"\ell({names})", rf"\ln L({names})", *terms, model.latex(model.total(_logs_joined(row.log_term))))
    passages.append(Paragraph("Its logarithm has the same maximum, and turns the product into a sum:", rows))
    return Section("likelihood", "The likelihood", tuple(passages))


def _logs_joined(expr: Expr) -> Expr:
    """With ln(2π) for ln 2 + ln π."""
    numbers: dict[Expr, list[Expr]] = {}
    rest = []
    for term in Add.make_args(expr):
        coefficient, factor = term.as_coeff_Mul()
        if isinstance(factor, sympy.log) and factor.is_number:
            numbers.setdefault(coefficient, []).append(factor.args[0])
        else:
            rest.append(term)
    return Add(*rest, *(weight * sympy.log(Mul(*factors), evaluate=False) for weight, factors in numbers.items()))


def maximum(workings: Workings, accepted: frozenset[Key]) -> Section:
    solution, model = workings.solution, workings.model
    closed = [each for each in solution.estimators if ("estimate", each.name) in accepted]
    steps = [step for step in solution.steps if step.parameter in closed]
    at_edges = [step for step in steps if not isinstance(step, MeanStep | QuadraticStep)]
    passages = [passage for step in at_edges for passage in _at_an_edge(solution, step)]
    stationary = [each for each in model.estimated if each in (*closed, *unsolved(solution))]
    if stationary := [each for each in stationary if all(each != step.parameter for step in at_edges)]:
        passages += _scores(model, stationary)
    for step in steps:
        if isinstance(step, MeanStep | QuadraticStep):
            passages += _at_a_root(solution, step)
    if closed and solution.least_squares:
        passages += _least_squares(workings, solution.least_squares)
    if closed and solution.ratio:
        words = "The score is positive below its one root and negative above, so that root is the maximum:"
        passages.append(Paragraph(words, _estimate(solution, closed[0])))
    if left := unsolved(solution):
        words = (
            f"For {in_math(map(model.latex, left))} there is no closed form. The estimates are found numerically, from"
        )
        passages.append(Paragraph(words, tuple(map(model.one, workings.equations))))
    return Section("maximum", "The maximum", tuple(with_means(workings, passages)))


def with_means(workings: Workings, passages: list[Paragraph]) -> Iterator[Paragraph]:
    """Says what each bar means before its first use in the whole derivation."""
    model = workings.model
    for passage in passages:
        text = " ".join((passage.words, *passage.rows))
        letters = [each for each in model.letters if average(each).name in text]
        if new := [
            each for each in letters if average(each).name not in (*workings.introduced, *workings.problem.means)
        ]:
            workings.introduced.update(average(each).name for each in new)
            rows = tuple(f"{average(each).name} = {model.latex(Total(each) / N)}" for each in new)
            yield Paragraph(f"Write the sample mean{'s' * (len(new) > 1)} as", rows)
        yield passage


def _partial(model: SymbolicFamily, parameter: Symbol) -> str:
    return rf"\frac{{\partial \ell}}{{\partial {model.latex(parameter)}}}"


def _score(model: SymbolicFamily, parameter: Symbol) -> str:
    return f"{_partial(model, parameter)} = {model.latex(model.score(parameter))}"


def _scores(model: SymbolicFamily, parameters: list[Symbol]) -> Iterator[Paragraph]:
    several = len(parameters) > 1
    yield Paragraph(
        f"Differentiating gives the score{'s' * several}", tuple(_score(model, each) for each in parameters)
    )
    yield Paragraph(
        f"At a maximum inside the domain {'they vanish' if several else 'it vanishes'}:",
        tuple(f"{_partial(model, each)} = 0" for each in parameters),
    )


def _estimate(solution: Solution, parameter: Symbol) -> tuple[str, ...]:
    return (f"{hat(parameter)} = {solution.model.latex(solution.shown(solution.estimators[parameter]))}",)


def _at_a_root(solution: Solution, step: MeanStep | QuadraticStep) -> Iterator[Paragraph]:
    model, parameter = solution.model, step.parameter
    latex, hats = model.latex, {each: hatted(each) for each in model.estimated}
    earlier = [latex(each) for each in model.estimated if each not in step.model.estimated]
    lead = f"With {in_math(earlier)} at its estimate, the" if earlier else "The"
    if isinstance(step, QuadraticStep):
        words = (
            f"{lead} score is a positive multiple of the quadratic ${latex(solution.shown(step.polynomial))}$, "
            "which is positive at the lower end of the domain and negative at the upper end. It has one root "
            "between them, and that is the maximum:"
        )
        yield Paragraph(words, _estimate(solution, parameter))
        return
    sides, factor = [solution.shown(step.statistics[0].symbol), solution.shown(step.mean)], tidy(N * step.slope)
    if step.model.sign(step.slope).direction < 0:
        sides, factor = sides[::-1], -factor
    difference = bracketed(f"{latex(sides[0])} - {model.shown_as_factor(sides[1])}")
    factored = f"{model.shown_as_factor(solution.shown(factor))} {difference}"
    row = factored if earlier else f"{_partial(model, parameter)} = {factored}"
    yield Paragraph(f"{lead} score in ${latex(parameter)}$ factors as", (row,))
    words = "The first factor is positive, so the score vanishes only where the bracket does"
    if step.estimator != step.root:
        words += ". Where that lies outside the domain, the maximum is at the nearer end"
    yield Paragraph(words + ":", _estimate(solution, parameter))
    words = "The score is positive below that root and negative above it, so this is the maximum."
    if not any(each.estimator.has(parameter) for each in solution.steps):
        second = model.total(model.log_density.diff(parameter).diff(parameter))
        there = tidy(-N * step.slope * step.mean.diff(parameter))
        name = f"({latex(parameter)})" if "^" in parameter.name else latex(parameter)
        row = rf"\frac{{\partial^2 \ell}}{{\partial {name}^2}} = {latex(second)}"
        yield Paragraph("The second derivative is", (row,))
        value = latex(solution.shown(there.xreplace(hats)))
        words = "It is negative" if model.is_zero(second - there) else f"At the root it is ${value}$, which is negative"
        words += ", so this is a maximum. The score has no other root, so there is no greater one."
    yield Paragraph(words + " For the most extreme samples it lies at an end of the domain." * model.discrete)


def _least_squares(workings: Workings, fit: LeastSquares) -> Iterator[Paragraph]:
    model, solution = workings.model, workings.solution
    words = (
        f"In {in_math(map(model.latex, fit.coefficients))} the log-likelihood is a concave quadratic, greatest where "
        f"the {'weighted ' * (fit.weight != 1)}sum of squared residuals is least. Its score equations are linear"
    )
    if fit.needs_matrices:
        notation = in_math(each.latex for each in setting_of(workings.problem, workings).notation[1:])
        product = r"X^\top " + "W " * (fit.weight != 1)
        yield Paragraph(
            f"{words}. Where {notation}, the estimates are the entries of",
            (f"({product}X)^{{-1}} {product}{fit.response_name}",),
        )
    else:
        order = [each for hatted_one in solution.hats for each in fit.coefficients if hatted(each) == hatted_one]
        yield Paragraph(
            f"{words}, with the solution", tuple(row for each in order for row in _estimate(solution, each))
        )
    if fit.scale is not None:
        words = f"The score in ${model.latex(fit.scale)}$ then vanishes where the variance is the mean squared residual"
        yield Paragraph(words + ":", _estimate(solution, fit.scale))


def _at_an_edge(solution: Solution, step: Maximisation) -> Iterator[Paragraph]:
    model = solution.model
    name = model.latex(step.parameter)
    if isinstance(step, EndsStep):
        if step is solution.steps[0]:
            words = (
                "The likelihood grows as the ends of the support close in, until they meet the extreme observations:"
            )
            yield Paragraph(words, tuple(row for each in solution.steps for row in _estimate(solution, each.parameter)))
    elif isinstance(step, EdgeStep):
        moves, extreme = ("rises", "largest") if step.rises else ("falls", "smallest")
        yield Paragraph(f"The score in ${name}$ never vanishes:", (_score(model, step.parameter),))
        words = f"The likelihood {moves} as ${name}$ grows, so the maximum is at the {extreme} value whose support"
        yield Paragraph(words + " still holds every observation:", _estimate(solution, step.parameter))
    else:
        words = f"The likelihood is greatest in ${name}$ where the sum of absolute deviations is least: at a median."
        yield Paragraph(
            words + " For even $N$ we take the midpoint of the two middle values:", _estimate(solution, step.parameter)
        )
