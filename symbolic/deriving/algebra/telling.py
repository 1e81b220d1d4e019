"""The likelihood and its maximum, in words and displays."""

from collections.abc import Iterator

import sympy
from sympy import Add, Expr, Mul, Symbol

from symbolic.deriving.algebra.model import Model, hat
from symbolic.deriving.algebra.statistics import AVERAGE, N, Total, total
from symbolic.deriving.algebra.steps import EdgeStep, EndsStep, MeanStep, QuadraticStep, Solution, Step
from symbolic.deriving.findings import Key
from symbolic.deriving.results import Passage, Section
from symbolic.english import listed


def chain(left: str, *sides: str) -> tuple[str, ...]:
    """The rows of left = a = b, without a side that only repeats an earlier one."""
    sides = tuple(dict.fromkeys((left, *sides)))[1:] or (left,)
    return (f"{left} = {sides[0]}", *(f"= {side}" for side in sides[1:]))


def likelihood(model: Model) -> Section:
    rows = chain(
        _ell(model), r"\sum_{i=1}^{N} \ln f(x_i)", model.latex(total(_logs_joined(model.log_density), model.x))
    )
    words = "The observations are independent, so the log-likelihood is the sum of their log densities"
    if model.lower.has(*model.estimated) or model.upper.has(*model.estimated):
        words += ". The likelihood is zero unless every observation lies in the support, and then"
    return Section("The likelihood", (Passage(words + ":", rows),))


def _ell(model: Model) -> str:
    return rf"\ell({', '.join(map(model.latex, model.estimated))})"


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


def left_to_equations(solution: Solution) -> list[Symbol]:
    """The parameters with no closed form, at whose maximum the score is zero."""
    model = solution.model
    unsolved = [each for each in model.estimated if each not in solution.estimators and not each.is_integer]
    kinks = model.log_density.atoms(sympy.Abs, sympy.floor, sympy.ceiling, sympy.sign)
    smooth = [each for each in unsolved if not any(kink.has(each) for kink in kinks)]
    return [each for each in smooth if model.log_density.diff(each).has(model.x)]


def maximum(solution: Solution, accepted: frozenset[Key]) -> Section:
    model = solution.model
    steps = [step for step in solution.steps if ("mle", step.parameter.name) in accepted]
    inside = [step.parameter for step in steps if isinstance(step, MeanStep | QuadraticStep)]
    passages = [passage for step in steps if step.parameter not in inside for passage in _at_an_edge(solution, step)]
    if stationary := inside + left_to_equations(solution):
        passages += _scores(model, stationary)
    for step in steps:
        if isinstance(step, MeanStep | QuadraticStep):
            passages.append(_at_a_root(solution, step))
    if unsolved := [f"${model.latex(each)}$" for each in left_to_equations(solution)]:
        passages.append(Passage(f"No closed form was found for {listed(unsolved)}: given data, solve numerically."))
    if any(AVERAGE.name in row for passage in passages for row in (passage.words, *passage.rows)):
        passages.insert(
            0, Passage("Write the sample mean as", (rf"{AVERAGE.name} = {model.latex(Total(model.x) / N)}",))
        )
    return Section("The maximum", tuple(passages))


def _partial(model: Model, parameter: Symbol) -> str:
    return rf"\frac{{\partial \ell}}{{\partial {model.latex(parameter)}}}"


def _score(model: Model, parameter: Symbol) -> str:
    return f"{_partial(model, parameter)} = {model.latex(total(model.log_density.diff(parameter), model.x))}"


def _scores(model: Model, parameters: list[Symbol]) -> Iterator[Passage]:
    several = len(parameters) > 1
    yield Passage(f"Differentiating gives the score{'s' * several}", tuple(_score(model, each) for each in parameters))
    yield Passage(
        f"At a maximum inside the domain {'they vanish' if several else 'it vanishes'}:",
        tuple(f"{_partial(model, each)} = 0" for each in parameters),
    )


def _estimate(solution: Solution, step: Step) -> tuple[str, ...]:
    return (f"{hat(step.parameter)} = {solution.model.latex(solution.shown(solution.estimators[step.parameter]))}",)


def _at_a_root(solution: Solution, step: MeanStep | QuadraticStep) -> Passage:
    latex = solution.model.latex
    name = latex(step.parameter)
    earlier = [f"${latex(each)}$" for each in solution.model.estimated if each not in step.model.estimated]
    words = f"With {listed(earlier)} at its estimate, the" if earlier else "The"
    if isinstance(step, QuadraticStep):
        words += (
            f" score is a positive multiple of the quadratic ${latex(solution.shown(step.polynomial))}$, which is "
            "positive at the lower end of the domain and negative at the upper end. It has one root between them, "
            "and that is the maximum:"
        )
        return Passage(words, _estimate(solution, step))
    observed, mean = (latex(solution.shown(each)) for each in (step.statistics[0].symbol, step.mean))
    words += f" score in ${name}$ is zero exactly when ${mean}$ equals ${observed}$."
    words += " It is positive below that root and negative above, so the root is the maximum"
    if step.estimator != step.root:
        words += ". Where the root falls outside the domain, the maximum is at the nearer end"
    elif step.model.discrete:
        words += ". For the most extreme samples it lies at an end of the domain"
    return Passage(words + ":", _estimate(solution, step))


def _at_an_edge(solution: Solution, step: Step) -> Iterator[Passage]:
    model = solution.model
    name = model.latex(step.parameter)
    if isinstance(step, EndsStep):
        if step is solution.steps[0]:
            words = (
                "The likelihood grows as the ends of the support close in, until they meet the extreme observations:"
            )
            yield Passage(words, tuple(row for each in solution.steps for row in _estimate(solution, each)))
    elif isinstance(step, EdgeStep):
        moves, extreme = ("rises", "largest") if step.rises else ("falls", "smallest")
        yield Passage(f"The score in ${name}$ never vanishes:", (_score(model, step.parameter),))
        words = f"The likelihood {moves} as ${name}$ grows, so the maximum is at the {extreme} value whose support"
        yield Passage(words + " still holds every observation:", _estimate(solution, step))
    else:
        words = f"The likelihood is greatest in ${name}$ where the sum of absolute deviations is least: at a median."
        yield Passage(words + " For even $N$ we take the midpoint of the two middle values:", _estimate(solution, step))
