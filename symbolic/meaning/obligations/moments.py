"""Moments that are stated rather than derived: `E[x_i] = μ` about a variable with no law says what it is like."""

from symbolic.latex import Link
from symbolic.meaning.binding.declarations import Dependence, Fact
from symbolic.meaning.binding.scope import Lasts
from symbolic.meaning.names import Name, name_of
from symbolic.meaning.obligations import matrices
from symbolic.meaning.obligations.domains import for_every_other_index
from symbolic.meaning.obligations.independence import make_random
from symbolic.meaning.obligations.models import MODEL
from symbolic.meaning.posing.questions import ask
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.prose.leads import Cue
from symbolic.meaning.rewriting import has, moments_in, names_in
from symbolic.meaning.steps import Origin, Question, assumed, or_assumed
from symbolic.terms import MOMENTS, Apply, Binder, Call, Op, Term, Var, build
from symbolic.terms.shapes import has_matrices


def read(setting: Setting, statement: Statement) -> Question | None:
    left, right = statement.left.term, statement.right.term
    for moment, value in ((left, right), (right, left)):
        if isinstance(moment, Call) and statement.is_supposed and value and _is_summary(setting, moment, value):
            _declare(setting, statement, moment, value)
            return assumed(MODEL)
        if not (isinstance(moment, Apply) and moment.op in MOMENTS) or value is None or has(value, Call, *MOMENTS):
            continue
        if _states_dependence(setting, statement, moment, value):
            _declare(setting, statement, moment, value)
            return assumed(MODEL)
        if (variables := _lawless_variables(setting, moment)) and _states(setting, statement, moment, value):
            question = or_assumed(ask(setting, statement), MODEL)
            make_random(setting, *variables if setting.lenient or has_matrices(moment) else ())
            _declare(setting, statement, moment, value)
            return question
    return None


def _declare(setting: Setting, statement: Statement, moment: Term, value: Term) -> None:
    scope = setting.scope
    arguments = [arg for arg in getattr(moment, "args", ()) if isinstance(arg, Var)]
    if len(set(arguments)) == 2 and value != build.ZERO:
        scope.declare(Dependence(frozenset(map(name_of, arguments))))
    if isinstance(moment, Apply) and moment.op is Op.VARIANCE:
        matrices.note_covariance(setting, value)
    condition = for_every_other_index(statement, build.equal(moment, value))
    is_claim = scope.place.in_theorem and not statement.is_supposed
    lasts = Lasts.SENTENCE if statement.lead.is_conditional and statement.is_supposed else Lasts.ON
    about = moment if statement.replaces and not statement.local else None
    scope.declare(Fact((condition,), statement.text, about), lasts, Origin.GUESSED if is_claim else None)


def _states_dependence(setting: Setting, statement: Statement, moment: Apply, value: Term) -> bool:
    """A covariance is supposed, or given a new letter, where only a convention had made the variables independent."""
    variables = {arg for arg in moment.args if isinstance(arg, Var) and setting.scope.has_law(name_of(arg))}
    if moment.op is not Op.COVARIANCE or len(variables) != 2 or value == build.ZERO:
        return False
    is_new = bool(names_in(value) - setting.scope.parameters - {Name("n"), Name("N")})
    return statement.is_supposed or (statement.stands_alone and statement.cue is Cue.NONE and is_new)


def _is_summary(setting: Setting, call: Call, value: Term) -> bool:
    """Like `Corr(X, Y) = ρ`: a word for some moments is given a value, and not a meaning."""
    unfolded = None if setting.scope.definition(name_of(call)) else setting.unfolded(call)
    is_settled = len(call.args) == 1 and any(map(setting.scope.has_law, names_in(call)))
    return unfolded is not None and has(unfolded, *MOMENTS) and not (is_settled or names_in(call) & names_in(value))


def _lawless_variables(setting: Setting, moment: Apply) -> list[Name]:
    """One variable for each operand, none of them a statistic or with a law. Otherwise none."""
    scope = setting.scope
    variables = sorted(name for name in names_in(moment) if name.is_sequence or name.is_capital or scope.model(name))
    if has_matrices(moment):
        operands = moment.args[: 1 + (moment.op is Op.COVARIANCE)]
        variables = sorted(names_in(*operands))
    has_law = any(scope.has_law(each) for name in variables for each in (name, name.twin))
    has_law |= scope.density is not None and any(scope.density.slot in (name, name.twin) for name in variables)
    is_statistic = has(moment, Call, *Binder) or setting.unfolded(moment) != moment
    return [] if has_law or is_statistic or len(variables) > len(moment.args) else variables


def _has_a_law_in_words(setting: Setting, name: Name) -> bool:
    described = setting.scope.unknown(name)
    return described is not None and described.sounds_random


def _states(setting: Setting, statement: Statement, moment: Apply, value: Term) -> bool:
    """With no word to announce it, a moment is stated if it is a plain one and its value is new."""
    facts = [fact for fact in setting.scope.all(Fact) if not setting.scope.is_stale(fact)]
    stated = [term for fact in facts for term in fact.conditions if has(term, *MOMENTS)]
    if statement.is_supposed:
        return statement.replaces or moment not in list(moments_in(*stated))
    is_new = not names_in(value) or not names_in(value) <= names_in(moment, *stated) | {Name("i")}
    is_plain = statement.stands_alone and statement.cue is Cue.NONE and all(isinstance(arg, Var) for arg in moment.args)
    trusting = setting.seen(trusting=True).scope
    has_had_a_law = any(trusting.has_law(name) or _has_a_law_in_words(setting, name) for name in names_in(moment))
    is_restated = moment in list(moments_in(*stated))
    return is_new and is_plain and statement.link is not Link.ARROW and not (is_restated or has_had_a_law)
