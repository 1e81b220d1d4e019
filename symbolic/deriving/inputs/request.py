"""Reading what the user asks for: a family or a model, and any targets, estimators and prior."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from symbolic.deriving.inputs.names import fresh_name, names_in_words, parameter_name, plain, roots_of, stem_and_power
from symbolic.deriving.inputs.predictor import grouped, predictor_of
from symbolic.deriving.inputs.problem import SIZE, Candidate, Problem, bar, names_in, with_parts
from symbolic.errors import InputError
from symbolic.families import Family, named
from symbolic.latex import print_term
from symbolic.meaning import context_of, law_of, term_of
from symbolic.report.plain import symbols
from symbolic.terms import (
    MOMENTS,
    Apply,
    Bind,
    Binder,
    Call,
    Law,
    Num,
    Op,
    Term,
    Var,
    build,
    free_names,
    map_children,
    sequence_names,
    substitute,
    subterms,
)

MOST_ESTIMATED = 5  # a linear predictor counts as one
MOST_COEFFICIENTS = 30
_ROWS = frozenset("ij")
_SAMPLE_SIZE = r"i \in \{1, \ldots, N\}"


@dataclass(frozen=True, slots=True)
class Model:
    r"""A law for the i-th observation. An indexed letter in it is a known covariate.

    Model(r"y_i \sim \mathcal{N}(\alpha + \beta t_i, \sigma^2)"). Without `estimate`, every parameter is unknown.
    """

    statement: str
    estimate: Sequence[str] = ()
    given: Sequence[str] = ()
    name: str = ""

    def __post_init__(self) -> None:
        for field in ("estimate", "given"):
            object.__setattr__(self, field, several(getattr(self, field)))


@dataclass(frozen=True, slots=True)
class Request:
    family: Family | Model
    targets: tuple[str, ...] = ()
    estimators: tuple[str, ...] = ()
    method: str = "mle"
    prior: str | None = None
    is_censored: bool = False


def several(texts: str | Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def family_of(family: str | Family | Model) -> Family | Model:
    return named(family) if isinstance(family, str) else family


def problem_of(request: Request) -> Problem:
    family, rows = request.family, _Rows()
    law, stated = _read_model(family, rows) if isinstance(family, Model) else _read_density(family, rows)
    prior_name, prior, prior_conditions = _read_prior(request.prior) if request.prior else ("", None, [])
    chosen = [prior_name] if prior else list(map(parameter_name, family.estimate)) or _all_unknown(law, rows, stated)
    roots = roots_of(chosen)
    law = with_parts(law, lambda term: substitute(grouped(term, law.point.name), roots))
    covariates = tuple(name for name in rows.letters if name in names_in(law) or bar(name) in names_in(law))
    names = names_in(law) - {*covariates, *map(bar, covariates)}
    _refuse_misfits(law, names, chosen)
    stated = [each for each in dict.fromkeys((*stated, *prior_conditions)) if _says_something(each)]
    conditions = [substitute(condition, roots) for condition in stated]
    conditions += [build.positive(Var(name)) for name in chosen if "^" in name]
    conditions += [build.is_integer(end) for end in (law.lower, law.upper) if law.discrete and free_names(end)]
    known = tuple(sorted(names - set(chosen)))
    problem = Problem(law, tuple(chosen), known, tuple(dict.fromkeys(conditions)), tuple(stated), covariates)
    problem = replace(problem, predictor=predictor_of(problem) if covariates else None, prior=prior)
    _require_few_unknowns(problem)
    return _with_constants(_with_candidates(_censored(problem) if request.is_censored else problem, request))


class _Rows:
    r"""Turns an entry such as `t_i` or `x_{i,2}` into a plain variable, and its mean into `\bar{t}`."""

    def __init__(self) -> None:
        self.letters: dict[str, None] = {}

    def plain(self, term: Term) -> Term:
        match term:
            case Var(name, indices) if any(free_names(index) & _ROWS for index in indices):
                fixed = tuple(index for index in indices if not free_names(index) & _ROWS)
                if any(not isinstance(index, Var) for index in indices if index not in fixed):
                    raise InputError(f"{symbols(print_term(term))} is of another row, and rows must be independent")
                letter = print_term(Var(name, fixed))
                self.letters[letter] = None
                return Var(letter)
            case Var():
                return plain(term)
            case Apply(Op.DIV, (Bind(Binder.SUM, _, Var() as entry, (Num(), size)), divisor)) if size == divisor:
                return Var(bar(print_term(self.plain(entry))))
            case Bind(Binder.EVERY, _, body):
                return self.plain(body)
            case Bind() if sequence_names(term):
                raise InputError(r"of a covariate, a model can use only its entry t_i and its mean \bar{t}")
        return map_children(term, self.plain)

    def conditions(self, conditions: Iterable[Term]) -> list[Term]:
        parts = (part for condition in conditions for part in _conjuncts(self.plain(condition)))
        return [part for part in parts if not free_names(part) & _ROWS]


def _read_density(family: Family, rows: _Rows) -> tuple[Law, list[Term]]:
    law = with_parts(law_of(family.density, family.support), rows.plain)
    if "x" in rows.letters:
        raise InputError("write the density in x, not in x_i")
    return law, rows.conditions(context_of(family.given).conditions)


def _read_model(model: Model, rows: _Rows) -> tuple[Law, list[Term]]:
    context = context_of([_SAMPLE_SIZE, model.statement, *model.given])
    if len(context.models) != 1 or not (law := context.models[0].law) or len(context.models[0].variable.indices) != 1:
        raise InputError(
            r"a model is one law that `symbolic families` knows, for one indexed letter: y_i \sim \mathrm{Exp}(\lambda)"
        )
    letter = Var(context.models[0].variable.name)
    point = {law.point.name: letter}
    law = replace(with_parts(law, lambda term: substitute(rows.plain(term), point)), point=letter)
    if letter.name in rows.letters:
        raise InputError(f"the law of {symbols(letter.name)} must not depend on {symbols(letter.name)}")
    conditions = rows.conditions(context.conditions)
    return law, [*conditions, *_positive_factors(conditions)]


def _positive_factors(conditions: list[Term]) -> Iterator[Term]:
    """Where λt must be positive and nothing else is said of them, λ and t are."""
    sides = (side for each in conditions if isinstance(each, Apply) for side in each.args)
    bounded = {side.name for side in sides if isinstance(side, Var)}
    for condition in conditions:
        match condition:
            case Apply(Op.LESS, (build.ZERO, Apply(Op.MUL | Op.DIV) as product)):
                yield from (build.positive(each) for each in _factors(product) if free_names(each).isdisjoint(bounded))


def _factors(term: Term) -> Iterator[Term]:
    """Those that are names, or their squares."""
    match term:
        case Apply(Op.MUL | Op.DIV, args):
            for arg in args:
                yield from _factors(arg)
        case Var() | Apply(Op.POW, (Var(), build.TWO)):
            yield term


def _read_prior(latex: str) -> tuple[str, Law, list[Term]]:
    if improper := re.fullmatch(r"\s*(?:p|f|\\pi)\s*(?:\\left)?\((.+?)(?:\\right)?\)\s*\\propto(.+)", latex, re.DOTALL):
        name = parameter_name(improper[1])
        density = substitute(plain(term_of(improper[2])), roots_of([name]))
        return name, Law(Var(name), density, build.MINUS_INFINITY, build.INFINITY), []
    left, sign, right = latex.partition(r"\sim")
    context = context_of([rf"\Upsilon \sim {right}"]) if sign else None
    if not (context and len(context.models) == 1 and (law := context.models[0].law)) or law.discrete:
        raise InputError(
            rf"the prior '{latex}' is neither a continuous law, as in \lambda \sim \mathrm{{Gamma}}(a, b), "
            r"nor like p(\lambda) \propto 1/\lambda"
        )
    name = parameter_name(left)
    if stem_and_power(name)[0] in names_in(law):
        raise InputError(f"the prior of {symbols(name)} must not have {symbols(name)} among its own parameters")
    point = {law.point.name: Var(name)}
    law = replace(with_parts(law, lambda term: substitute(plain(term), point)), point=Var(name))
    return name, law, _Rows().conditions(context.conditions)


def _all_unknown(law: Law, rows: _Rows, conditions: list[Term]) -> list[str]:
    """In the order of writing, with the mean's first; σ² where σ stands only squared. Counts of trials are known."""
    parts = [part for term in (law.density, law.lower, law.upper) for part in subterms(term)]
    taken = {*rows.letters, *map(bar, rows.letters)}
    names = [part for part in parts if isinstance(part, Var) and part.name in names_in(law) - taken]
    unknown = [name for name in dict.fromkeys(names) if build.is_integer(name) not in conditions]
    is_squared = {name: parts.count(build.power(name, build.TWO)) == names.count(name) for name in unknown}
    return [name.name + "^2" * is_squared[name] for name in sorted(unknown, key=lambda name: is_squared[name])]


def _says_something(condition: Term) -> bool:
    match condition:
        case Apply(Op.IS_INTEGER, (Var("N"),)) | Apply(Op.LESS_EQUAL, (build.ONE, Var("N"))):
            return False
    return bool(free_names(condition))


def _conjuncts(condition: Term) -> tuple[Term, ...]:
    if isinstance(condition, Apply) and condition.op is Op.AND:
        return tuple(part for arg in condition.args for part in _conjuncts(arg))
    return (condition,)


def _refuse_calls(term: Term, what: str) -> None:
    for part in subterms(term):
        if isinstance(part, Call):
            raise InputError(rf"{what} calls {part.name}, which is no known function; for a product, write \cdot")
        if isinstance(part, Apply) and part.op in MOMENTS:
            raise InputError(f"{what} must not hold an expectation; `symbolic eval` works one out")


def _refuse_misfits(law: Law, names: frozenset[str], estimated: list[str]) -> None:
    _refuse_calls(law.density, "the density")
    if "N" in names:
        raise InputError("N is the sample size, so the density needs another letter for its own N")
    if law.point.name in free_names(law.lower) | free_names(law.upper):
        raise InputError(f"the ends of the support must not depend on {law.point.name}")
    stems = [stem_and_power(name)[0] for name in estimated]
    for place, (name, stem) in enumerate(zip(estimated, stems, strict=True)):
        if stem in stems[:place]:
            raise InputError(f"{symbols(stem)} is to be estimated twice")
        if name not in names:
            others = f"its parameters are {names_in_words(sorted(names))}" if names else "it has none"
            raise InputError(f"the density has no parameter {symbols(stem)} to estimate; {others}")


def _require_few_unknowns(problem: Problem) -> None:
    if not 1 <= len(problem.in_predictor().estimated) <= MOST_ESTIMATED or len(problem.estimated) > MOST_COEFFICIENTS:
        raise InputError(
            f"name from 1 to {MOST_ESTIMATED} parameters to estimate, each with its own --estimate; "
            f"a linear predictor counts as one, and may bring them to {MOST_COEFFICIENTS}"
        )


def _censored(problem: Problem) -> Problem:
    law = problem.law
    if problem.estimates_an_end:
        raise InputError("censored times need a law whose support does not depend on an estimated parameter")
    later = Var(fresh_name("usvw", (*problem.names, problem.letter)))
    add_up, start = (build.total, build.add(law.point, build.ONE)) if law.discrete else (build.integral, law.point)
    survival = add_up(later, substitute(law.density, {problem.letter: later}), start, law.upper)
    return replace(problem, observed=fresh_name(("d", r"\delta", "o"), problem.names), survival=survival)


def _with_candidates(problem: Problem, request: Request) -> Problem:
    if request.method not in ("mle", "moments"):
        raise InputError(f"the method is 'mle' or 'moments', not '{request.method}'")
    if request.method == "moments" and not problem.is_plain:
        raise InputError("the method of moments needs complete observations with one law, and no covariates")
    targets = {text: _target(text, problem) for text in request.targets if text not in problem.estimated}
    aims = request.targets or problem.estimated
    if request.estimators and len(aims) != 1 and len(request.targets) != len(request.estimators):
        raise InputError("say what the estimators estimate: give one --target, or one for each --estimator")
    candidates = [Candidate(f"#{name}", name) for name in problem.estimated if request.method == "moments"]
    candidates += [
        Candidate(f"#{k}", aims[k % len(aims)], _estimator(text, problem)) for k, text in enumerate(request.estimators)
    ]
    return replace(problem, targets=tuple(targets.items()), candidates=tuple(candidates))


def _target(latex: str, problem: Problem) -> Term:
    term = substitute(plain(term_of(latex)), roots_of(problem.estimated))
    _refuse_calls(term, f"the target '{latex}'")
    entries = {f"{letter}_i" for letter in problem.columns}
    if free_names(term).isdisjoint(problem.estimated) or free_names(term) & {*problem.columns, *entries, "N"}:
        raise InputError(f"the target '{latex}' must be a function of {names_in_words(problem.estimated)}, and no data")
    return term


def _estimator(latex: str, problem: Problem) -> Term:
    sample = [rf"{print_term(Var(letter, (Var('i'),)))} \in \mathbb{{R}}" for letter in problem.columns]
    term = term_of(latex, [_SAMPLE_SIZE, *sample, *(rf"{problem.letter}_i \sim \mathcal{{N}}(0, 1)",)])
    term = substitute(_entries(term, problem), roots_of(problem.estimated))
    if any(isinstance(part, Call) and "_{(" in part.name for part in subterms(term)):
        raise InputError(f"of the order statistics, an estimator can use only {problem.letter}_{{(1)}} and the N-th")
    _refuse_calls(term, f"the estimator '{latex}'")
    if unknown := [name for name in problem.estimated if name in free_names(term)]:
        raise InputError(f"the estimator '{latex}' uses {names_in_words(unknown)}, which it cannot know")
    if strays := sorted(free_names(term) & {*problem.columns, *_ROWS, "n"} - set(problem.known)):
        letter = problem.letter
        raise InputError(
            rf"the estimator '{latex}' has a loose {strays[0]}; write it in N, \bar{{{letter}}} and sums of {letter}_i"
        )
    return term


def _entries(term: Term, problem: Problem) -> Term:
    """Only the columns are sequences."""
    if not (isinstance(term, Var) and term.indices):
        return map_children(term, lambda child: _entries(child, problem))
    name = print_term(term)
    if term.name in problem.columns and name not in problem.parameters:
        return term
    if any(free_names(index) & _ROWS for index in term.indices):
        raise InputError(f"an estimator uses {symbols(name)}, but the data are {names_in_words(problem.columns)}")
    return Var(name)


def _with_constants(problem: Problem) -> Problem:
    own = [each.term for each in problem.candidates if each.term]
    used = frozenset[str]().union(*map(free_names, (*own, *dict(problem.targets).values())))
    used |= names_in(problem.prior) if problem.prior else frozenset()
    problem = replace(problem, constants=tuple(sorted(used - {*problem.names, "N"})))
    for condition in problem.conditions:
        if stray := sorted(free_names(condition) - {*problem.names, "N"}):
            raise InputError(f"a given speaks of {symbols(stray[0])}, which is not a parameter of the density")
    places = [index for term in own for part in subterms(term) if isinstance(part, Var) for index in part.indices]
    last = max((index.value for index in places if isinstance(index, Num)), default=1)
    enough = [build.at_most(build.num(last), SIZE)] * (last > 1)
    return replace(problem, conditions=(*problem.conditions, *enough), stated=(*problem.stated, *enough))
