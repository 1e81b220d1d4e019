"""The first formula for a likelihood is held against the model, and one for its logarithm against either."""

from symbolic.latex import print_term
from symbolic.meaning.names import Name
from symbolic.meaning.notation import LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.obligations import constants
from symbolic.meaning.obligations.varying import Variables
from symbolic.meaning.posing import doubts, standard, stated_ranges
from symbolic.meaning.posing.questions import ask
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.posing.two_points import at_two_points
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import calls_in, open_calls_in
from symbolic.meaning.steps import Doubt, Question, Rescue, Weight, or_assumed
from symbolic.records import replace
from symbolic.terms import Call, Op, Term, Var, build, free_names


def read(setting: Setting, statement: Statement) -> Question | None:
    left, body, lead = statement.left.term, statement.right.term, statement.lead
    if not isinstance(left, Var | Call) or body is None or free_names(body) & LIKELIHOODS:
        return None
    is_log = left.name in LOG_LIKELIHOODS
    is_named = lead.mentions(Word.LOG_LIKELIHOOD if is_log else Word.LIKELIHOOD)
    if not (is_log or left.name in LIKELIHOODS) or open_calls_in(setting.unfolded(body) or body):
        return None
    meant = _likelihood(setting, written=is_log, modelled=is_named or not is_log)
    if meant is None:
        return None
    meant = build.apply(Op.LOG, meant) if is_log else meant
    question = replace(ask(setting, statement.with_left(meant)), rule="likelihood").without_doubts(doubts.LOST_LETTER)
    if question.claim is None or question.is_open:
        return None
    if not is_log:
        scaled = at_two_points(question.claim, Variables(setting, left, question.claim).named(), Op.MUL)
        rescue = Rescue(scaled, "a constant factor is ignored", rule="constant")
        question = replace(question, rescues=(rescue, *question.rescues))
    if sample := standard.likelihood(setting.scope, setting.usage):
        question = replace(question, provisos=tuple(stated_ranges.of_a_sample(setting, statement.local, sample[0])))
    question = constants.up_to_constant(setting, statement, question, by_name=True)
    if is_named and not lead.mentions(Word.RESCALED) and (is_log or not lead.mentions(Word.LOG_LIKELIHOOD)):
        return question
    if not is_log:
        return or_assumed(question, "a definition")
    guess = (f"{print_term(left)} = {print_term(meant)}",) * (not calls_in(meant))
    reason = f"only its letter says that {print_term(left)} is the log-likelihood"
    return replace(question, doubts=(Doubt("likelihood-by-letter", reason, guess, Weight.FIRM),))


def _likelihood(setting: Setting, *, written: bool, modelled: bool) -> Term | None:
    """The likelihood that the text has written, or else that of its model."""
    scope = setting.scope
    known = (*scope.functions(), *filter(None, (scope.definition(Name(text)) for text in sorted(LIKELIHOODS))))
    own = (each for each in known if written and each.name.text in LIKELIHOODS)
    found = max(own, key=lambda each: each.extent.order, default=None)
    of_model = standard.likelihood(scope, setting.usage) if modelled else None
    return found.head if found else of_model[1] if of_model else None
