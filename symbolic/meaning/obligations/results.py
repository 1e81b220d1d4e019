"""`assumed` means that the author was free to choose it. What the text offers as a result is not, checked or not."""

import re
from dataclasses import replace

from symbolic.latex import Link
from symbolic.latex.syntax import Bracket, Node, factors, is_symbol, spell, walk
from symbolic.meaning.binding.declarations import Mention
from symbolic.meaning.names import as_name, written_name
from symbolic.meaning.obligations.heads import CONDITION, DEFINITION, head_of
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.prose.cues import SOLVING, Cue
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import has, is_number, open_calls_in
from symbolic.meaning.steps import Question, Role
from symbolic.terms import MOMENTS, Binder, Call, Term

_BOUNDS = ("<", ">", r"\le", r"\ge")
_OPERATORS = ("E", "Var", "Cov", "P", "Pr")
_SAMPLE = re.compile(r"[Dd]ata|\\ldots|\\mathcal\{D\}")
_REASON = "it is given as a result, and what determines it is not in formulas that could be used"


def is_offered(setting: Setting, statement: Statement) -> bool:
    """Asked before the relation declares anything."""
    lead, left, right = statement.lead, statement.left.term, statement.right.term
    if _is_chosen(statement) or statement.relation not in ("=", r"\sim", r"\propto"):
        return statement.relation == ":=" and statement.cue is Cue.CONCLUDED and lead.mentions(*SOLVING)
    head, is_concluded = head_of(setting, left), statement.cue is Cue.CONCLUDED and not lead.is_recalled
    if head is None and statement.relation == "=" and (statement.is_solved or lead.mentions(*SOLVING)):
        return False  # an equation to solve
    if lead.mentions(Word.DEFINING):
        return is_concluded and len(lead.beside) > 1 and statement.sign.formula is not lead.beside[0]
    is_general = lead.mentions(Word.IDENTITY) or (lead.mentions(Word.UNIVERSAL) and len(lead.beside) == 1)
    is_general &= head is None or (right is not None and bool(open_calls_in(right)))
    if (
        is_concluded
        or is_general
        or (lead.mentions(Word.POSTERIOR) and (statement.display or statement.relation != "="))
    ):
        return True
    if head is None and left is not None and statement.is_first and _is_worked_out(left):
        return statement.display or lead.is_recalled
    if not statement.display or left is None or right is None or statement.relation != "=":
        return False
    scope = setting.scope
    known = scope.definition(head.name) if head else None
    mention = scope.get(Mention, head.name) if head else None
    is_mentioned = mention is not None and mention.extent.place is not scope.place  # else it is being explained
    is_defined = known is not None and not (known.early or scope.is_stale(known))
    is_in_use = (is_mentioned or is_defined) and not is_number(right)
    relates_functions = head is None and bool(open_calls_in(left)) and bool(open_calls_in(right))
    return is_in_use or relates_functions


def _is_chosen(statement: Statement) -> bool:
    return statement.is_supposed or statement.link in (Link.WHERE, Link.CONDITION, Link.LABELLED)


def _is_worked_out(term: Term) -> bool:
    """A derivative or an integral has the value that it has."""
    return has(term, Binder.DERIVATIVE, Binder.INTEGRAL, Binder.LIMIT)


def marked(question: Question) -> Question:
    is_free = question.role is not Role.ASSUMPTION or question.rule in ("score", "meaning-of-a-word", "given")
    return question if is_free else replace(question, reason=_REASON, is_result=True)


def is_unannounced(statement: Statement, question: Question) -> bool:
    """What no word supposes, and has the form of a result, is more likely one than a choice."""
    lead, left, right = statement.lead, statement.left.term, statement.right.term
    if _is_chosen(statement) or lead.mentions(Word.SUPPOSE):
        return False
    if statement.relation == r"\sim":
        return _is_of_data(statement.left.node)
    is_free = statement.is_solved or lead.mentions(Word.DEFINING)
    if statement.relation in _BOUNDS:  # a domain has a number or a letter on one side
        is_compound = [side is None or not (is_number(side) or as_name(side)) for side in (left, right)]
        has_number = any(side is not None and is_number(side) for side in (left, right))
        return statement.display and any(is_compound) and not (has_number or is_free)
    if statement.relation != "=":
        return False
    if statement.cue is Cue.CONCLUDED and isinstance(left, Call) and not is_free:
        return True
    if right is not None and is_number(right):
        return False
    if question.reason == DEFINITION and not is_free and _relates_operators(statement):
        return True
    if question.rule == "redefinition":  # f and c are used again and again, while a hatted name keeps its meaning
        name = written_name(factors(statement.left.node)[0]) if statement.left.node else None
        return name is not None and bool(name.accents or (name.below and isinstance(left, Call)))
    if left is not None and has(left, Binder.DERIVATIVE):
        return not (statement.is_solved or lead.mentions(*SOLVING))
    if statement.is_solved or lead.mentions(Word.DEFINING, *SOLVING) or not statement.display:
        return False
    return question.reason == CONDITION and left is not None and has(left, Call, *MOMENTS)


def _relates_operators(statement: Statement) -> bool:
    """A formula may give a mean or a probability. Another mean or probability cannot define it."""
    left, right = statement.left.node, statement.right.node
    name = written_name(factors(left)[0]) if left and len(factors(left)) == 2 else None
    is_operator = name is not None and name.symbol.text in _OPERATORS and not name.accents
    return is_operator and right is not None and any(is_symbol(part, *_OPERATORS) for part in walk(right))


def _is_of_data(subject: Node | None) -> bool:
    """The law of a mean or an estimate, or a law given the whole sample."""
    items = subject.items if isinstance(subject, Bracket) else (subject,) if subject else ()
    is_statistic = any(name and {*name.accents} & {r"\bar", r"\hat"} for name in map(written_name, items[:1]))
    own, _, given = spell(subject).partition("|") if subject else ("", "", "")
    return is_statistic or (bool(_SAMPLE.search(given)) and "_" not in own)  # xₜ given its past is a model
