"""A claim, an expression or a density on its own, whose givens are complete."""

from collections.abc import Sequence

from symbolic.documents.model import Document, Formula
from symbolic.errors import InputError
from symbolic.latex import LatexError, parse
from symbolic.latex.syntax import Comparison
from symbolic.meaning.binding.declarations import Fact, Modelled
from symbolic.meaning.elaboration import laws
from symbolic.meaning.elaboration.conditions import condition, conditions
from symbolic.meaning.elaboration.translator import Translator
from symbolic.meaning.passages import chains_of
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.prose.leads import Lead
from symbolic.meaning.reader import Reader
from symbolic.meaning.reading import Reading, setting_with
from symbolic.meaning.shapes import for_engines
from symbolic.meaning.steps import Role, Uncheckable, Unread
from symbolic.terms import Claim, Context, Law, Relation, Term, Var, build
from symbolic.terms.shapes import has_matrices


def _setting(latex: str, given: Sequence[str]) -> Setting:
    return setting_with(given, [latex], lenient=False)


def read_claim(latex: str, given: Sequence[str] = ()) -> Reading:
    """Every relation is a claim, save the side conditions."""
    reader, formula = Reader(_setting(latex, given)), Formula.standalone(latex, "claim")
    chains = chains_of(latex)
    if not any(chain.signs for chain in chains):
        error = next((side.error for chain in chains for side in chain.sides if side and side.error), None)
        problem = f"at column {error.start + 1}: {error.message}" if error else "it has no relation, such as = or <"
        raise InputError(f"the claim '{latex}' cannot be read: {problem}")
    reader.read(formula, chains, Lead())
    steps = tuple(step for step in reader.steps if step.question.role is not Role.ASSUMPTION)
    return Reading(Document("claim", (formula,)), tuple(given), steps, tuple(reader.notes))


def claim_of(latex: str, given: Sequence[str] = ()) -> Claim:
    question = read_claim(latex, given).steps[0].question
    claim = question.claim and for_engines(question.claim)
    if claim is None:
        raise InputError(f"the claim '{latex}' cannot be checked: {question.reason}")
    return claim


def _unfolded(latex: str, given: Sequence[str], *, as_support: bool = False) -> list[Term]:
    setting = _setting(latex, given)
    try:
        chains = chains_of(latex) if as_support else ()
        nodes = [
            Comparison(
                tuple(side.node for side in chain.sides if side and side.node), tuple(sign.text for sign in chain.signs)
            )
            for chain in chains
        ]
        if not nodes or any(len(node.operands) != len(node.relations) + 1 or not node.relations for node in nodes):
            node, reader = parse(latex), Translator(setting.usage)
            terms = [condition(reader, node) if as_support or isinstance(node, Comparison) else reader.term(node)]
        else:
            terms = [term for node in nodes for term in conditions(Translator(setting.usage), node)]
        unfolded = [setting.unfolder().term(term) for term in terms]
        if has_matrices(*unfolded):
            raise Uncheckable("it is about vectors or matrices")
        return unfolded
    except LatexError as error:
        raise InputError(f"'{latex}' cannot be read, at column {error.start + 1}: {error.message}") from None
    except (Unread, Uncheckable) as problem:
        raise InputError(f"'{latex}' cannot be read: {problem}") from None


def term_of(latex: str, given: Sequence[str] = ()) -> Term:
    """One expression or condition."""
    return _unfolded(latex, given)[0]


def context_of(given: Sequence[str]) -> Context:
    """All that the givens say, models included."""
    setting = _setting("", given)
    scope = setting.scope
    names = [model.variable for model in scope.all(Modelled)]
    facts = [build.indicator(term) for fact in scope.all(Fact) for term in fact.conditions]
    means = (build.indicator(build.equal(mean, mean)) for mean in map(build.expectation, names))  # always numbers
    everything = build.add(*means, *facts)
    try:
        return setting.pose(everything, Relation.LESS, everything).claim.context
    except Uncheckable as problem:
        raise InputError(f"the givens cannot be used: {problem}") from None


def law_of(density: str, support: str) -> Law:
    """The law with this density in `x`."""
    law = laws.law_on(term_of(density), Var("x"), _unfolded(support, (), as_support=True))
    if law is None:
        raise InputError(
            rf"the support '{support}' is not an interval such as 0 < x < 1, nor like x \in \{{0,1,\ldots\}}"
        )
    return law
