"""Givens: statements that are taken as true, from the command line, a comment or a sentence."""

from collections.abc import Sequence

from symbolic.documents.model import Formula
from symbolic.latex import Chain, LatexError, Link
from symbolic.meaning.obligations import choosing
from symbolic.meaning.obligations.domains import side_conditions
from symbolic.meaning.passages import first_name, passages
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import statements_of
from symbolic.meaning.probability.remainders import note_approach
from symbolic.meaning.prose.leads import Cue, Lead
from symbolic.meaning.steps import Role
from symbolic.records import replace


def learn(
    setting: Setting,
    formula: Formula,
    chains: Sequence[Chain],
    *,
    replacing: bool = True,
) -> None:
    """Raises `LatexError` where it cannot be used. Unless `replacing`, a second given about a name is a condition."""
    for chain in chains:
        for side in filter(None, chain.sides):
            if error := side.error or side.slip:
                raise error
        if chain.sides[0] is None:
            raise LatexError(f"nothing stands before `{chain.signs[0].text}`", chain.signs[0].start)
    if note_approach(setting, chains):
        return
    if not any(chain.signs for chain in chains):
        raise LatexError(r"it states no relation, such as =, > or \sim", 0)
    for passage in passages(chains):
        local = side_conditions(setting, formula, passage)
        for chain in passage.chains:
            is_local = (
                passage.is_side_condition(chain) and chain.link is Link.CONDITION and not passage.outlasts_row(chain)
            )
            if is_local or (passage.is_side_condition(chain) and _is_between_indices(chain)):
                continue
            for statement in statements_of(formula, chain, setting.usage):
                given = replace(statement, lead=Lead(Cue.GIVEN), link=Link.ROW, replaces=replacing)
                question = choosing.answer(
                    setting, replace(given, local=local if chain is passage.main else ())
                ).question
                if question.role in (Role.UNREAD, Role.UNCHECKABLE):
                    raise LatexError(question.reason, statement.sign.start)


def _is_between_indices(chain: Chain) -> bool:
    return first_name(chain) in ("i", "j") and chain.signs[0].text == r"\neq"
