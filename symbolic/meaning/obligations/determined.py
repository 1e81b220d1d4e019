"""What the form of a relation shows of whether the text has determined it."""

import re
from itertools import takewhile

from symbolic.latex.syntax import Bracket, Node, Number, factors, is_symbol, spell, walk
from symbolic.meaning.binding.declarations import Fact, Mention, Modelled, Revisited, Unknown
from symbolic.meaning.names import SIZES, Name, as_name, name_of, written_name
from symbolic.meaning.notation import MOMENTS, PROBABILITIES
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Expression, Statement
from symbolic.meaning.prose.leads import Cue
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import has, has_data, is_number, names_in, open_calls_in, outside_moments
from symbolic.terms import MOMENTS as MEANS
from symbolic.terms import Binder, Op, build

_SAMPLE = re.compile(r"[Dd]ata|\\ldots|\\mathcal\{D\}")
_LAW = re.compile(r"\\sim\b|(?:arrow|\\to)\W*[dD]\b")
DEFINING_SIGNS = (":=", "=:", r"\equiv")
CALCULUS = (Binder.DERIVATIVE, Binder.INTEGRAL, Binder.LIMIT)


def is_likely_derived(setting: Setting, statement: Statement) -> bool:
    """What it is about makes it a result, whatever else its sentence supposes."""
    lead, relation, left, right = statement.lead, statement.relation, statement.left, statement.right
    if relation == "=" and (_gives_a_found_law_its_parameter(statement) or _works_out_a_score(statement)):
        return True
    if is_supposed(statement) and lead.is_announced and lead.is_near_cue:
        return False
    if relation == r"\in":
        return _is_computed(left.node) or not (statement.is_first or (left.term and as_name(left.term)))
    if relation == r"\perp":
        return statement.cue is Cue.CONCLUDED
    if relation == r"\sim":
        mentions = (setting.scope.get(Mention, name) for name in names_in(*filter(None, [left.term])))
        return not lead.is_read and any(each and each.extent.place is not setting.scope.place for each in mentions)
    is_a_rule = averages(left.node, "E") and averages(right.node, "E") and not lead.is_defined
    is_a_finding = averages(left.node, "E") and lead.mentions(Word.CONCLUDE) and not lead.is_announced
    return relation not in DEFINING_SIGNS and (is_a_rule or is_a_finding)


def follows_from_the_model(setting: Setting, statement: Statement) -> bool:
    """Once there is a model, words that name a formula in its parameters, or a statistic's law, report a finding."""
    scope, lead, left, right = setting.scope, statement.lead, statement.left.term, statement.right.term
    models = [each for each in (*scope.all(Modelled), scope.density) if each and not scope.is_stale(each)]
    if not (models and statement.is_first and left) or lead.is_defined or lead.is_announced:
        return False
    if statement.relation == r"\sim":
        lawless = [name for name in names_in(left) if not scope.has_law(name)]
        is_new = any(scope.get(Mention, name) is None for name in lawless)
        is_argued = is_new and lead.mentions(Word.DEMAND, Word.CAUSE)
        return is_argued or any(scope.last(Unknown, name) or scope.get(Revisited, name.text) for name in lawless)
    moments = (each for fact in scope.all(Fact) for each in fact.conditions if has(each, *MEANS))
    parameters = set[Name]().union(*(each.parameters for each in models), names_in(*map(outside_moments, moments)))
    is_said_to_be = statement.relation == "=" and (lead.is_named or not lead.is_known) and statement.cue is Cue.NONE
    if not (is_said_to_be and right) or has_data(right) or any(map(scope.model, names_in(right))):
        return False
    return not parameters.isdisjoint(names_in(right)) and as_name(right) is None


def is_a_computed_value(statement: Statement) -> bool:
    """A number that is said to solve something, or to be what unknown words name. Sizes are data."""
    lead, name = statement.lead, as_name(statement.left.term) if statement.left.term else None
    if name is None or name_of(name) in SIZES or statement.relation != "=" or not gives_a_value(statement):
        return False
    is_listed = statement.cue is Cue.NONE and lead.mentions(Word.COPULA) and any("=" in x.text for x in lead.beside[:1])
    is_named = lead.is_named or (is_listed and statement.sign.formula is not lead.beside[0])
    is_found = lead.mentions(Word.SOLVE, Word.EXTREMUM, Word.MAXIMUM_LIKELIHOOD, Word.STATISTIC)
    return is_named and (is_found or not lead.is_known) and not (lead.is_defined or lead.mentions(Word.HAVING))


def _gives_a_found_law_its_parameter(statement: Statement) -> bool:
    """The v of "hence T ∼ N(0, v), where v = ..." is part of what was found."""
    lead, right = statement.lead, statement.right.term
    earlier = takewhile(lambda each: each is not statement.sign.formula, lead.beside)
    has_a_law = any(_LAW.search(each.text) for each in earlier)
    is_explained = lead.mentions(Word.WHERE) and not lead.mentions(Word.SUPPOSE, Word.DEFINING, Word.IF)
    return has_a_law and is_explained and right is not None and not gives_a_value(statement)


def _works_out_a_score(statement: Statement) -> bool:
    """To set a derivative to zero is a choice. To write it out is not."""
    sides = statement.left, statement.right
    is_written_out = build.ZERO in (side.term for side in sides) and not any(_has_slope(side.node) for side in sides)
    return is_written_out and statement.is_first and {Word.ZERO, Word.DERIVATIVE} <= statement.lead.topics


def _has_slope(node: Node | None) -> bool:
    parts = walk(node) if node else ()
    return any(is_symbol(x, r"\partial", r"\nabla", "d") or getattr(x, "primes", 0) for x in parts)


def _is_computed(node: Node | None) -> bool:
    return node is not None and any(is_symbol(x, r"\partial", r"\nabla", r"\sum", r"\int") for x in walk(node))


def is_determined(statement: Statement, *, is_named: bool) -> bool:
    """By calculus, by a named law, by the data, or by being said of all values."""
    lead, left, right = statement.lead, statement.left.term, statement.right.term
    if left is not None and has(left, *CALCULUS) and (statement.display or not _is_plain_number(statement.right)):
        return True
    if lead.mentions(Word.POSTERIOR) and (statement.display or statement.relation != "=" or not is_named):
        return True
    is_general = lead.mentions(Word.IDENTITY) or (lead.mentions(Word.UNIVERSAL) and len(lead.beside) == 1)
    return is_general and (not is_named or (right is not None and bool(open_calls_in(right))))


def is_of_data(subject: Node | None) -> bool:
    """The law of a mean or an estimate, or a law given the whole sample."""
    items = subject.items if isinstance(subject, Bracket) else (subject,) if subject else ()
    is_statistic = any(name and {*name.accents} & {r"\bar", r"\hat"} for name in map(written_name, items[:1]))
    own, _, given = spell(subject).partition("|") if subject else ("", "", "")
    return is_statistic or (bool(_SAMPLE.search(given)) and "_" not in own)  # xₜ given its past is a model


def is_supposed(statement: Statement) -> bool:
    return statement.is_supposed and not (statement.lead.is_far_from_cue and statement.lead.follows_much_unread)


def averages(node: Node | None, letter: str) -> bool:
    """A formula may give a mean or a density. Other means, or an integral over other densities, cannot define it."""
    parts = list(walk(node)) if node else []
    if letter in ("p", "f"):
        return any(is_symbol(x, letter) for x in parts) and any(is_symbol(x, r"\int", r"\sum") for x in parts)
    return any(is_symbol(x, "E", "Var", "Cov", "P", "Pr") for x in parts)


def gives_a_value(statement: Statement) -> bool:
    """A number or another letter, as in a table, a figure or the data of an example."""
    left, right = statement.left.term, statement.right.term
    if left is None or right is None:
        return False
    if as_name(left) and not is_an_estimate(statement):
        return (is_number(right) and not has(right, Op.ADD)) or (as_name(right) is not None and not statement.display)
    return _is_plain_number(statement.right) and (has(left, Binder.SUM) or is_operator(statement.left.node))


def is_an_estimate(statement: Statement) -> bool:
    return any(name.is_estimate for name in names_in(*filter(None, [statement.left.term])))


def is_operator(node: Node | None) -> bool:
    """A mean, a probability or a density, with its bracket."""
    name = written_name(factors(node)[0]) if node and len(factors(node)) == 2 else None
    return name is not None and name.symbol.text in (*MOMENTS, *PROBABILITIES, "f", "q") and not name.accents


def _is_plain_number(side: Expression) -> bool:
    return isinstance(side.node, Number)
