"""Fisher's information and the Cramér–Rao bound, which follow from the model."""

from symbolic.latex import print_term
from symbolic.latex.syntax import is_symbol, spell, walk
from symbolic.meaning.binding.declarations import Modelled
from symbolic.meaning.elaboration.derivatives import differentiate
from symbolic.meaning.names import as_name, name_of
from symbolic.meaning.obligations.declaring import define, is_definable
from symbolic.meaning.passages import chains_of
from symbolic.meaning.posing import doubts, standard
from symbolic.meaning.posing.heads import Head, head_of
from symbolic.meaning.posing.questions import ask
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import has, has_data, names_in
from symbolic.meaning.steps import Doubt, Question, Rescue, Weight, unchecked
from symbolic.records import replace
from symbolic.terms import MOMENTS, Binder, Call, Op, Term, Var, build, substitute


def read(setting: Setting, statement: Statement) -> Question | None:
    """It may be that of one observation or of the sample."""
    lead, head, value = statement.lead, head_of(setting, statement.left.term), statement.right.term
    if not lead.mentions(Word.INFORMATION, Word.BOUND) or not statement.is_first or head is None or value is None:
        return None
    is_formula = not (has(value, Call, Binder.DERIVATIVE, *MOMENTS) or has_data(value))
    models = [each for each in setting.scope.all(Modelled) if each.readings]
    if not is_formula or len(models) != 1 or setting.scope.definition(head.name) or head.name in models[0].parameters:
        return None
    (model,) = models
    letters = [name.variable for name in model.parameters] * (len(model.parameters) == 1)
    squares = (build.power(each, build.TWO) for each in letters)
    only = [*(x for x in squares if any(each.text.strip() == print_term(x) for each in lead.beside)), *letters]
    parameter = next(iter(head.parameters[:1] if len(head.parameters) == 1 else only), None)
    name, law = as_name(parameter) if parameter else None, model.readings[0].law
    if parameter is None or name is None or name_of(name) not in model.parameters - names_in(law.lower, law.upper):
        return None
    one = _information(model, parameter)
    whole = build.mul(standard.sample_size(setting.usage, model.variable.name), one)
    is_bound = lead.mentions(Word.BOUND) and head.name.letter not in ("I", "J", "i")
    is_whole = _is_of_the_sample(statement, head, model, is_bound=is_bound)
    looks_whole = names_in(whole) - names_in(one) <= names_in(value) or is_bound
    meant = (whole, one) if (looks_whole if is_whole is None else is_whole) else (one, whole)
    first, second = (
        ask(setting, statement.with_left(build.div(build.ONE, each) if is_bound else each), free=model.parameters)
        for each in meant
    )
    if not first.is_checkable:
        return None
    if is_definable(setting, head, value):
        define(setting, statement, head, value)
    if not head.parameters and _names_another_target(statement, model, parameter):
        return unchecked(f"its sentence may ask for that of another quantity than {print_term(parameter)}")
    question = first.without_doubts(doubts.LOST_LETTER)
    if is_whole is None:
        question = replace(question, attempts=(*first.attempts, *second.attempts))
    else:
        other = f"it is that of {'one observation' if is_whole else 'the whole sample'}"
        question = replace(question, rescues=(*first.rescues, *(Rescue(x.claim, other) for x in second.attempts)))
    if len(lead.beside) > 1 and sum(formula.display for formula in lead.beside) != 1:
        return question.doubting(Doubt("another-quantity", "it may not be what its sentence names", weight=Weight.FIRM))
    return question


def _is_of_the_sample(statement: Statement, head: Head, model: Modelled, *, is_bound: bool) -> bool | None:
    """None where it may as well be that of one observation."""
    size, lead = head.name.text.partition("_")[2], statement.lead
    if size in ("1", "n", "N"):
        return size != "1"
    if lead.mentions(Word.RESCALED):
        return False
    is_of_a_sample = lead.mentions(Word.SAMPLE) and lead.mentions(Word.DEFINITE) and not lead.mentions(Word.ARTICLE)
    return True if model.variable.indices and (is_bound or is_of_a_sample) else None


def _names_another_target(statement: Statement, model: Modelled, parameter: Term) -> bool:
    """A formula in the model's parameter, the name of a moment, or a word that is not understood."""
    lead, own = statement.lead, {name.text for name in model.parameters}
    chains = (chain for formula in lead.beside for chain in chains_of(formula.text) if not chain.signs)
    nodes = (side.node for chain in chains for side in chain.sides if side and side.node)
    targets = {spell(node) for node in nodes if any(is_symbol(part, *own) for part in walk(node))}
    if targets:
        return targets != {print_term(parameter)}
    return lead.names_a_moment or not lead.is_clause_known


def _information(model: Modelled, parameter: Term) -> Term:
    """The observation is put in after differentiating, since its law depends on the parameter."""
    law = model.readings[0].law
    score = differentiate(build.apply(Op.LOG, law.density), parameter)
    observation = Var(model.variable.name, (build.ONE,) * len(model.variable.indices))
    return build.expectation(build.power(substitute(score, {law.point.name: observation}), build.TWO))
