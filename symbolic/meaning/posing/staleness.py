"""Whether a step's premises may have lapsed. Notes use their letters again and again, and seldom say so."""

from collections.abc import Iterator

from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.rewriting import has
from symbolic.meaning.steps import Doubt, Origin, Premise, Question, Rank
from symbolic.terms import MOMENTS, Op

_FAR = 40  # steps


def doubts(setting: Setting, statement: Statement, question: Question) -> Iterator[Doubt]:
    attempts = (each for each in question.attempts if each.rank in (Rank.FAIR, Rank.FULLEST) and question.lenient)
    texts = {premise.text for each in attempts for premise in each.premises if not is_a_bound(premise)}
    sources = [each for text in texts if (each := setting.sources.get(text)) and each.origin is Origin.STATED]
    unread = statement.lead.unread - (not statement.lead.is_known)
    if any(each.step is not None and statement.number - each.step > _FAR for each in sources):
        yield Doubt("far-premise", "it was read with something that the text said long before", of_premises=True)
    elif any(each.unread is not None and each.unread < unread for each in sources):
        reason = "words that were not understood stand between it and what it rests on"
        yield Doubt("words-between", reason, of_premises=True)


def is_a_bound(premise: Premise) -> bool:
    """A bound that has lapsed only narrows the search for a counterexample."""
    conditions = premise.context.conditions
    return premise.is_convention or (bool(conditions) and not any(has(each, Op.EQUAL, *MOMENTS) for each in conditions))
