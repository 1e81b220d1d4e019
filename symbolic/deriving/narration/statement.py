"""The model, printed from what was read and never from the user's text."""

from collections.abc import Iterator, Sized

from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.formulas import formula_of, latex_of
from symbolic.deriving.inputs.problem import INDEX, Problem, mean_of, with_powers
from symbolic.deriving.narration.phrasing import in_math
from symbolic.deriving.results import Paragraph, PrintedFormula, Section, StatedModel
from symbolic.latex import print_term
from symbolic.terms import Apply, Num, Op, Term, Var, build, substitute


def setting_of(problem: Problem, workings: Workings | None) -> StatedModel:
    domains = tuple(formula_of(_with_entries(problem, each)) for each in problem.stated)
    equations = tuple(map(workings.model.formula, workings.equations)) if workings else ()
    notation = tuple(_notation(problem, workings))
    return StatedModel(
        problem.letter, _density(problem, workings), problem.known, problem.covariates, domains, notation, equations
    )


def _with_entries(problem: Problem, term: Term) -> Term:
    stems = {name: name.partition("_") for name in problem.covariates}
    entries = {
        name: Var(stem, (INDEX, *[Var(script.strip("{}"))] * bool(script))) for name, (stem, _, script) in stems.items()
    }
    return with_powers(substitute(term, entries))


def _density(problem: Problem, workings: Workings | None) -> PrintedFormula:
    if workings is None:
        return formula_of(_with_entries(problem, problem.law.density))
    model = workings.model
    density = model.predictor.model.density if model.predictor and model.has_named_predictor else model.density
    return model.at_a_point(density) if model.covariates else model.formula(density)


def _notation(problem: Problem, workings: Workings | None) -> Iterator[PrintedFormula]:
    if workings is None or not (predictor := workings.model.predictor) or not workings.model.has_named_predictor:
        return
    model, fit = workings.model, workings.solution.least_squares
    assert problem.predictor
    yield formula_of(build.equal(Var(predictor.symbol.name, (INDEX,)), _with_entries(problem, problem.predictor.term)))
    if fit and fit.needs_matrices:
        columns = [model.in_row_formula(column) for column in fit.columns]
        latex, text = (", ".join(getattr(each, form) for each in columns) for form in ("latex", "text"))
        yield PrintedFormula(rf"\text{{row }} i \text{{ of }} X \text{{ is }} ({latex})", f"row i of X is ({text})")
        for name, value, what in (("W", fit.weight, "the diagonal of "), (fit.response_name, fit.response, "")):
            if value not in (1, model.x):
                each = model.in_row_formula(value)
                yield PrintedFormula(
                    rf"\text{{entry }} i \text{{ of {what}}} {name} \text{{ is }} {each.latex}",
                    f"entry i of {what}{name} is {each.text}",
                )


def section(problem: Problem, workings: Workings | None) -> Section:
    letter, domains = problem.letter, _domains([_with_entries(problem, each) for each in problem.stated])
    noun = "probability mass function" if problem.law.discrete else "density"
    name, sample = "f_i" if problem.covariates else "f", rf"${letter}_1, \ldots, {letter}_N$"
    passages, rows = [], (rf"{name}({letter}) = {_density(problem, workings).latex}, \quad {support(problem)}",)
    sample, one = ("the event times", "the $i$-th") if problem.observed else (sample, f"${letter}_i$")
    if problem.covariates:
        covariates = [latex_of(_with_entries(problem, Var(each))) for each in problem.covariates]
        words = f"The covariate{'s' * (len(covariates) > 1)} {in_math(covariates)} {_are(covariates)} known."
        means = tuple(
            f"{mean} = {latex_of(mean_of(Var(of, (Var('j'),)), Var('j')))}" for mean, of in problem.means.items()
        )
        named = (*means, *[each.latex for each in _notation(problem, workings)][:1])
        passages.append(Paragraph(words + " Put" * bool(named), named, tuple(domains)))
        passages.append(Paragraph(f"Let {sample} be independent, and let {one} have the {noun}", rows))
    else:
        passages.append(Paragraph(f"Let {sample} be independent, each with the {noun}", rows, tuple(domains)))
    aim = f"Here {in_math(domains)}. " * bool(domains) + f"We estimate {in_math(problem.estimated)}"
    aim += f"; {in_math(problem.known)} {_are(problem.known)} known." if problem.known else "."
    passages.append(Paragraph(aim, given=(rf"{letter}_i \sim {name}",) * (not problem.observed)))
    if problem.observed:
        passages.append(
            Paragraph(
                f"Some times are right-censored. Where ${problem.observed}_i$ is one, the event was seen at "
                f"${letter}_i$; where it is zero, we know only that it came later.",
                given=(
                    rf"{problem.observed}_i \in \{{0, 1\}}",
                    *([f"{letter}_i > 0"] * (problem.law.lower == build.ZERO)),
                ),
            )
        )
    return Section("model", "The model", tuple(passages))


def _are(names: Sized) -> str:
    return "are" if len(names) > 1 else "is"


def support(problem: Problem) -> str:
    law, x = problem.law, problem.letter
    lower, upper = (latex_of(_with_entries(problem, end)) for end in (law.lower, law.upper))
    has_lower, has_upper = law.lower != build.MINUS_INFINITY, law.upper != build.INFINITY
    if law.discrete and has_lower:
        following = print_term(Num(law.lower.value + 1)) if isinstance(law.lower, Num) else f"{lower} + 1"
        rest = "" if following == upper else r", \ldots" + f", {upper}" * has_upper
        return rf"{x} \in \{{{lower}, {following}{rest}\}}"
    if law.discrete:
        return rf"{x} \in \mathbb{{Z}}" + rf", {x} \le {upper}" * has_upper
    below = r"\le" if problem.estimates_an_end else "<"
    if has_lower and not has_upper:
        return rf"{x} \ge {lower}" if problem.estimates_an_end else f"{x} > {lower}"
    if has_upper:
        return f"{lower} {below} " * has_lower + f"{x} {below} {upper}"
    return rf"-\infty < {x} < \infty"


def _domains(conditions: list[Term]) -> list[str]:
    """With 0 < p < 1 for the two conditions that it was read as."""
    chains: list[list[Term]] = []
    for condition in conditions:
        if chains and len(chains[-1]) == 1 and (sides := _sides(condition)) and _sides(chains[-1][0])[1:] == sides[:1]:
            chains[-1].append(condition)
        else:
            chains.append([condition])
    return [latex_of(chain[0]) if len(chain) == 1 else _chained(chain) for chain in chains]


def _sides(condition: Term) -> tuple[Term, ...]:
    return condition.args if isinstance(condition, Apply) and condition.op in (Op.LESS, Op.LESS_EQUAL) else ()


def _chained(chain: list[Term]) -> str:
    signs = (" < " if isinstance(link, Apply) and link.op is Op.LESS else r" \le " for link in chain)
    links = (sign + latex_of(_sides(link)[1]) for sign, link in zip(signs, chain, strict=True))
    return latex_of(_sides(chain[0])[0]) + "".join(links)
