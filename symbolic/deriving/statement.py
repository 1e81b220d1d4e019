"""The opening of a written derivation: the model, printed from what was read and never from the user's text."""

from symbolic.deriving.problem import Problem
from symbolic.deriving.results import Formula, Passage, Section
from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.terms import Apply, Num, Op, Term, build

_WHOLE_LINE = r"-\infty < x < \infty"


def statement(problem: Problem, density: Formula) -> Section:
    domains = _domains(problem.stated)
    estimated, known = ([f"${name}$" for name in names] for names in (problem.estimated, problem.known))
    knowing = f"; {listed(known)} {'are' if len(known) > 1 else 'is'} known" if known else ""
    aim = f"estimate {listed(estimated)}{knowing}."
    aim = f"Here {listed([f'${each}$' for each in domains])}. We {aim}" if domains else f"We {aim}"
    noun = "probability mass function" if problem.law.discrete else "density"
    opening = Passage(
        rf"Let $x_1, \ldots, x_N$ be independent, each with the {noun}",
        (rf"f(x) = {density.latex}, \quad {support(problem)}",),
        tuple(domains),
    )
    return Section("The model", (opening, Passage(aim, given=(r"x_i \sim f",))))


def irregularity(problem: Problem) -> tuple[Section, ...]:
    fault = problem.irregularity()
    words = f"The model is not regular: {fault}. So the Cramér–Rao bound and the first-order bias do not apply."
    return (Section("The information", (Passage(words),)),) if fault else ()


def support(problem: Problem) -> str:
    law = problem.law
    lower, upper = (print_term(end) for end in (law.lower, law.upper))
    has_lower, has_upper = law.lower != build.MINUS_INFINITY, law.upper != build.INFINITY
    if law.discrete and has_lower:
        following = print_term(Num(law.lower.value + 1)) if isinstance(law.lower, Num) else f"{lower} + 1"
        rest = "" if following == upper else r", \ldots" + f", {upper}" * has_upper
        return rf"x \in \{{{lower}, {following}{rest}\}}"
    if law.discrete:
        return r"x \in \mathbb{Z}" + rf", x \le {upper}" * has_upper
    below = r"\le" if problem.estimates_an_end else "<"
    if has_lower and not has_upper:
        return rf"x \ge {lower}" if problem.estimates_an_end else f"x > {lower}"
    return f"{lower} {below} x {below} {upper}" if has_lower else f"x {below} {upper}" if has_upper else _WHOLE_LINE


def _domains(conditions: tuple[Term, ...]) -> list[str]:
    """With 0 < p < 1 for the two conditions that it was read as."""
    chains: list[list[Term]] = []
    for condition in conditions:
        if chains and len(chains[-1]) == 1 and (sides := _sides(condition)) and _sides(chains[-1][0])[1:] == sides[:1]:
            chains[-1].append(condition)
        else:
            chains.append([condition])
    return [print_term(chain[0]) if len(chain) == 1 else _chained(chain) for chain in chains]


def _sides(condition: Term) -> tuple[Term, ...]:
    return condition.args if isinstance(condition, Apply) and condition.op in (Op.LESS, Op.LESS_EQUAL) else ()


def _chained(chain: list[Term]) -> str:
    signs = (" < " if isinstance(link, Apply) and link.op is Op.LESS else r" \le " for link in chain)
    links = (sign + print_term(_sides(link)[1]) for sign, link in zip(signs, chain, strict=True))
    return print_term(_sides(chain[0])[0]) + "".join(links)
