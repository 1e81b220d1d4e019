"""`assumed` means that the author was free to choose it, so something must show that. All else is a result."""

import re

from symbolic.latex import Link
from symbolic.latex.spellings import CONVERGENCES
from symbolic.latex.syntax import Bracket, Node, Product, factors, is_symbol
from symbolic.meaning.binding.declarations import Definition, History, Mention
from symbolic.meaning.names import Name, as_name, is_plain, without_accent, written_name
from symbolic.meaning.obligations.declaring import DEFINITION
from symbolic.meaning.obligations.determined import (
    CALCULUS,
    DEFINING_SIGNS,
    averages,
    follows_from_the_model,
    gives_a_value,
    is_a_computed_value,
    is_an_estimate,
    is_determined,
    is_likely_derived,
    is_of_data,
    is_operator,
    is_supposed,
)
from symbolic.meaning.obligations.domains import is_membership
from symbolic.meaning.posing.heads import head_of
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Expression, Mark, Statement
from symbolic.meaning.prose.leads import SOLVING, Cue
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import has, is_number, names_in
from symbolic.meaning.steps import Question, Role
from symbolic.records import replace
from symbolic.terms import Call, Op
from symbolic.terms.tree import op_of

_BOUNDS = ("<", ">", r"\le", r"\ge")
_HYPOTHESIS = re.compile(r"H\W*_")
_ALWAYS_CHOSEN = ("score", "meaning-of-a-word", "given")
_CONCLUDED = "it reads as a result, and nothing in formulas that could be used determines it"
_UNANNOUNCED = "nothing shows that it is a definition or a supposition (`:=` would), and it could not be derived"


def marked(statement: Statement, question: Question) -> Question:
    """For a relation that is not chosen. Later steps may use it all the same."""
    if question.role is not Role.ASSUMPTION or question.rule in _ALWAYS_CHOSEN:
        return question
    is_unannounced = statement.relation == "=" and not _is_concluded(statement)
    reason = _UNANNOUNCED if is_unannounced else _CONCLUDED
    is_of_a_name = any(side.term and as_name(side.term) for side in (statement.left, statement.right))
    is_worked_out = statement.left.term is not None and has(statement.left.term, Call, *CALCULUS)
    may_define = is_unannounced and question.reason == DEFINITION and is_of_a_name and not is_worked_out
    return replace(question, reason=reason, is_result=True, may_define=may_define)


def is_chosen(setting: Setting, statement: Statement) -> bool:
    """Asked before the relation declares anything."""
    lead, relation = statement.lead, statement.relation
    is_set_apart = statement.link in (Link.WHERE, Link.CONDITION) or statement.mark is Mark.DEFINING
    is_set_apart |= statement.link is Link.LABELLED and not _is_a_labelled_formula(statement)
    if statement.is_given or is_set_apart:
        return True
    if lead.follows_much_unread and is_likely_derived(setting, statement):
        return False
    if is_supposed(statement) and lead.is_announced:
        return True
    if follows_from_the_model(setting, statement) or is_a_computed_value(statement):
        return False
    if relation in DEFINING_SIGNS:
        is_known = statement.is_first and not _is_new(setting, statement.left, statement.right)
        return not (statement.cue is Cue.CONCLUDED and (lead.mentions(*SOLVING) or (is_known and statement.display)))
    if relation == r"\propto" and _is_a_word(statement.left.node):
        return False  # a rule in words, since a quantity is not defined up to a factor
    if relation in ("=", r"\propto"):
        return _is_chosen_equality(setting, statement)
    if relation == r"\sim":
        return not (_is_concluded(statement) or lead.mentions(Word.POSTERIOR) or is_of_data(statement.left.node))
    if relation in _BOUNDS:
        is_in_doubt = statement.display and lead.follows_much_unread
        return (_is_a_condition(statement) and not is_in_doubt) or _is_a_domain(statement)
    is_found = _is_concluded(statement) and is_an_estimate(statement)
    return not (is_found or (statement.display and relation in CONVERGENCES.values()))


def _is_a_condition(statement: Statement) -> bool:
    return statement.cue is Cue.SUPPOSED and not statement.lead.is_far_from_cue


def _is_a_labelled_formula(statement: Statement) -> bool:
    """A label such as "update:" shows no choice, as "H₀:" does."""
    is_a_formula = statement.relation == "=" and statement.display and not gives_a_value(statement)
    return is_a_formula and not _HYPOTHESIS.search(statement.sign.formula.text)


def _is_concluded(statement: Statement) -> bool:
    return statement.cue is Cue.CONCLUDED and not statement.lead.is_recalled


def _is_chosen_equality(setting: Setting, statement: Statement) -> bool:
    lead, is_named = statement.lead, head_of(setting, statement.left.term) is not None
    is_posed = lead.mentions(*SOLVING) and (
        (statement.is_supposed and statement.display) or not lead.follows_much_unread
    )
    is_posed |= statement.is_solved and statement.cue is Cue.NONE and lead.is_known and not lead.follows_much_unread
    if is_posed and not is_named and statement.link is not Link.ARROW and statement.stands_alone:
        return True  # an equation to solve
    is_new = statement.is_first and _is_new(setting, statement.left, statement.right)
    is_new |= statement.is_last and _is_new(setting, statement.right, statement.left)
    if _is_concluded(statement):
        is_defined = lead.mentions(Word.DEFINING) and statement.sign.formula is lead.beside[0]
        return is_new and is_defined and not lead.follows_much_unread
    if _repeats_a_choice(setting, statement) and not (lead.is_recalled or lead.follows_much_unread):
        return True
    if is_determined(statement, is_named=is_named):
        return False
    if _is_a_data_equation(setting, statement):
        return True
    if lead.follows_much_unread:
        return _is_shown_to_be_chosen(statement, is_new=is_new) or (is_new and _is_a_variant(setting, statement))
    if statement.display:
        return _is_introduced(statement, is_new=is_new)
    if lead.mentions(Word.EXTREMUM) and lead.mentions(Word.CONCLUDE) and not lead.is_announced and is_named:
        return False
    if statement.cue is Cue.SUPPOSED or lead.mentions(Word.DEFINING) or gives_a_value(statement):
        return is_new or not is_an_estimate(statement)
    is_a_list = statement.right.node is not None and statement.right.term is None
    return is_new and not lead.is_recalled and (is_a_list or (lead.is_read and not is_an_estimate(statement)))


def _is_shown_to_be_chosen(statement: Statement, *, is_new: bool) -> bool:
    """Words that were not understood may have determined a name that is new here, so that alone shows nothing."""
    lead, right = statement.lead, statement.right
    is_a_list = isinstance(right.node, Bracket) and right.term is None and not statement.display
    is_defined = lead.is_defined and (statement.stands_alone or not statement.display)
    is_defined &= not (is_an_estimate(statement) and right.term is not None and is_number(right.term))
    if is_membership(statement) or (is_new and (is_defined or is_a_list)):
        return True
    if statement.display or is_an_estimate(statement):
        return False
    is_a_value = gives_a_value(statement) and bool(statement.left.term and as_name(statement.left.term))
    return _is_a_condition(statement) or (is_a_value and not lead.is_far_from_cue) or (is_new and lead.is_apposed)


def _is_a_data_equation(setting: Setting, statement: Statement) -> bool:
    """What adds an error to something is a model."""
    head, body = head_of(setting, statement.left.term), statement.right.term
    if head is None or not statement.stands_alone:
        return False
    return setting.unfolder().is_data_equation(Definition(head.name, head.term, head.parameters, body))


def _is_a_variant(setting: Setting, statement: Statement) -> bool:
    """An accent on an estimator that has a formula names a rival to it, and nothing determines that."""
    left = as_name(statement.left.term) if statement.left.term else None
    plain = Name(without_accent(left.name)) if left else None
    if left is None or plain is None or plain.text == left.name or not plain.is_estimate:
        return False
    return statement.stands_alone and not statement.lead.mentions(*SOLVING) and bool(setting.scope.definition(plain))


def _is_introduced(statement: Statement, *, is_new: bool) -> bool:
    """Words that are not understood may as well derive a calculation, an estimate or the formula of a law."""
    lead = statement.lead
    if lead.is_known and not lead.is_recalled:
        return is_new or (statement.stands_alone and (statement.is_supposed or gives_a_value(statement)))
    is_in_doubt = not statement.stands_alone or is_an_estimate(statement) or bool(lead.law_symbols)
    return is_new and (lead.mentions(Word.DEFINING) or ((lead.is_named or statement.is_supposed) and not is_in_doubt))


def _repeats_a_choice(setting: Setting, statement: Statement) -> bool:
    history = setting.scope.get(History, statement.left.term) if statement.is_first else None
    is_same = history is not None and all(said.term == statement.right.term for said in history.values)
    return history is not None and is_same and history.values[0].is_premise


def _is_new(setting: Setting, side: Expression, other: Expression) -> bool:
    """Whether the side is a name that nothing has given a meaning yet."""
    if side.node and is_symbol(factors(side.node)[0], "log", "ln") and is_operator(Product(factors(side.node)[1:])):
        return not averages(other.node, "p") and setting.scope.get(History, side.term) is None
    scope, head = setting.scope, head_of(setting, side.term)
    name = written_name(factors(side.node)[0]) if side.node else None
    if name and isinstance(side.term, Call) and (name.primes or r"\dot" in name.accents):
        return False
    if name and is_operator(side.node) and averages(other.node, name.symbol.text):
        return False
    if head is None and op_of(side.term) is Op.BLOCKS:
        return not any(map(scope.definition, names_in(*filter(None, [side.term]))))
    if head is None:
        return is_operator(side.node) and setting.scope.get(History, side.term) is None
    known, mention = scope.last(Definition, head.name), scope.get(Mention, head.name)
    if known and known.early:
        return True
    # f and c are used again and again, while a hatted name keeps its meaning.
    is_reused = known is not None and scope.is_stale(known) and is_plain(head.name.text)
    return (known is None or is_reused) and (mention is None or mention.extent.place is scope.place)


def _is_a_word(node: Node | None) -> bool:
    name = written_name(node) if node else None
    return name is not None and name.symbol.text.isalpha() and len(name.symbol.text) > 1


def _is_a_domain(statement: Statement) -> bool:
    """It has a number on one side, or letters on both. A bound in the running text is mostly a condition."""
    sides = statement.left.term, statement.right.term
    if any(side is not None and is_number(side) for side in sides):
        return True
    if not statement.display:
        return any(side is None or as_name(side) for side in sides) or not statement.lead.follows_much_unread
    is_free = statement.is_solved or statement.lead.mentions(Word.DEFINING, Word.SUPPOSE)
    return is_free or all(side is not None and as_name(side) for side in sides)
