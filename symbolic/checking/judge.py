"""One question, two engines, one verdict."""

from symbolic.checking import by_form, engines, policy, vacuity
from symbolic.checking.results import Judgement, Verdict
from symbolic.checking.trying import Tried, about
from symbolic.meaning import Attempt, Question, Rank, Role, Route
from symbolic.meaning.obligations.equations import ANOTHER_EQUATION
from symbolic.meaning.rewriting import has
from symbolic.meaning.steps import Premise
from symbolic.records import replace
from symbolic.terms import MOMENTS, Call, Claim, Context, Counterexample, Held, Probability, Proof, Untried
from symbolic.terms.domain import assumed_positive

_WITHOUT_ENGINES = {
    Role.ASSUMPTION: Verdict.ASSUMED,
    Role.UNCHECKABLE: Verdict.UNDECIDED,
    Role.UNREAD: Verdict.UNREAD,
    Role.ILL_SHAPED: Verdict.REFUTED,
}
DISAGREEMENT = "the exact engine proves it and the numeric engine refutes it: this is a bug in symbolic"
_MOST_PROOFS_WITHOUT = 3  # attempts to prove a step without one of its premises


def judge(question: Question, *, exact: bool = True) -> Judgement:
    """With `exact` off, only the numeric engine runs, so nothing is proved."""
    judgement = (
        _judged(question, exact) if question.attempts else Judgement(_WITHOUT_ENGINES[question.role], question.reason)
    )
    if judgement.verdict is Verdict.ASSUMED and question.is_result:
        judgement = replace(judgement, verdict=Verdict.UNDECIDED, reading_rules=("unchecked-result",))
    if exact:
        judgement = by_form.reconsidered(question, judgement)
    return replace(judgement, reading_rules=tuple(filter(None, (question.rule, *judgement.reading_rules))))


def _judged(question: Question, exact: bool) -> Judgement:
    tried: list[Tried] = []
    for attempt in question.attempts:
        if attempt.equation is not None and engines.holds(attempt.equation):
            # Nothing follows from an identity, so what is concluded from one rests on something else.
            question = question.doubting(ANOTHER_EQUATION) if attempt.rank is Rank.FULLEST else question
            continue
        if attempt.rank is Rank.REDUCED and not engines.quick_look(attempt.claim):
            tried.append(Tried(attempt, None))
            continue
        # A choice that holds stays a choice, proved or not.
        each = _tried(attempt, exact and not attempt.supposes and question.role is not Role.CHOICE, tried)
        if each.proof and isinstance(each.trials, Held):
            return _proved(question, each, each.proof, each.trials)
        if question.role is Role.CHOICE and isinstance(each.trials, Held):
            return Judgement(Verdict.ASSUMED, question.reason)
        tried.append(each)
    if all(each.attempt.rank is Rank.REDUCED for each in tried):
        return Judgement(Verdict.ASSUMED, question.reason or "a value that the text sets")
    judgement, shown = _unproved(question, tried), policy.shown(tried)
    is_met = isinstance(shown.trials, Counterexample)  # from premises that no point meets, anything may follow
    if judgement.verdict is Verdict.REFUTED and exact and is_met and engines.prove(shown.attempt.claim):
        return about(shown.attempt, Verdict.UNDECIDED, DISAGREEMENT, judgement.trial)
    return judgement


def _tried(attempt: Attempt, exact: bool, earlier: list[Tried]) -> Tried:
    claim = attempt.claim
    alike = [each for each in earlier if replace(each.attempt.claim, context=claim.context) == claim]
    trials = _unmet(claim.context, alike) or engines.try_out(claim, to_confirm=exact)
    if not exact or isinstance(trials, Counterexample):
        return Tried(attempt, trials)
    optional = [premise for premise in attempt.premises if premise.context != Context()]
    if isinstance(trials, Held):
        # A long search that failed is not made again for the same sides.
        is_repeated = any(isinstance(each.trials, Held) and not each.attempt.supposes for each in alike)
        tried = _with_fewest_premises(attempt, optional, trials, quick=is_repeated)
        return tried if tried.proof else Tried(attempt, engines.try_out(attempt.claim))
    # What the text assumes may contradict itself, and a step that needs none of it still holds.
    bare = attempt.without(optional)
    held = engines.try_out(bare.claim, to_confirm=True) if optional and not assumed_positive(bare.claim) else None
    if isinstance(held, Held) and (proof := engines.prove(bare.claim)):
        return Tried(bare, held, proof)
    return Tried(attempt, trials)


def _unmet(context: Context, alike: list[Tried]) -> Untried | None:
    """Where no point was found that meets some conditions, none is looked for that meets more."""
    for each in alike:
        fewer = each.attempt.claim.context
        is_within = replace(fewer, conditions=context.conditions) == context and {*fewer.conditions} <= {
            *context.conditions
        }
        if isinstance(each.trials, Untried) and each.trials.is_unmet and is_within:
            return each.trials
    return None


def _with_fewest_premises(attempt: Attempt, optional: list[Premise], trials: Held, *, quick: bool) -> Tried:
    """The trials say which premises it seems not to need, and the proof says which it does not."""
    idle = optional
    if optional and not engines.quick_look(attempt.without(optional).claim):
        idle = []
        for premise in optional if len(optional) > 1 else ():
            idle += [premise] * engines.quick_look(attempt.without([*idle, premise]).claim)
    if idle and (proof := engines.prove((fewest := attempt.without(idle)).claim, quick=True)):
        return Tried(fewest, trials, proof)
    proof = engines.prove(attempt.claim, quick=quick)
    for premise in idle[:_MOST_PROOFS_WITHOUT] if proof and len(idle) > 1 else ():
        if shorter := engines.prove(attempt.without([premise]).claim, quick=True):
            attempt, proof = attempt.without([premise]), shorter
    return Tried(attempt, trials, proof)


def _proved(question: Question, tried: Tried, proof: Proof, trials: Held) -> Judgement:
    route = tried.attempt.route.value
    example = None if tried.attempt.route is Route.ROUNDING else trials.example  # its sides are an error and a bound
    proved = about(tried.attempt, Verdict.PROVED, "proved, and confirmed numerically", example)
    return _holding(question, tried, replace(proved, rules=(route, *proof.rules) if route else proof.rules))


def _holding(question: Question, tried: Tried, judgement: Judgement) -> Judgement:
    assert isinstance(tried.trials, Held)
    if reason := vacuity.reason(question, tried.attempt, tried.trials):
        vacuous = replace(about(tried.attempt, Verdict.UNDECIDED, reason), reading_rules=("vacuous",))
        return Judgement(Verdict.ASSUMED, question.reason) if question.role is Role.ASSUMPTION else vacuous
    for proviso in question.provisos:
        if isinstance(found := engines.try_out(proviso.claim, shrink=True), Counterexample):
            withdrawn = about(tried.attempt, Verdict.UNDECIDED, proviso.reason.replace("%s", found.trial.left))
            return replace(withdrawn, reading_rules=(proviso.rule,))
    ambiguous = [each for each in question.attempts if any(each.choices)]
    if not ambiguous or question.main is None:
        return judgement
    others = (each for each in (question.main, *ambiguous) if engines.quick_look(each.claim))
    return replace(judgement, choices=tuple(dict.fromkeys((tried.attempt.choices, *(x.choices for x in others)))))


def _unproved(question: Question, tried: list[Tried]) -> Judgement:
    held = [(each, each.trials) for each in tried if isinstance(each.trials, Held)]
    if question.role is Role.CHOICE and isinstance(tried[0].trials, Untried):
        return Judgement(Verdict.ASSUMED, question.reason)
    for each, trials in held:
        if not (_is_open(question, each.attempt.claim) or each.attempt.supposes or policy.weakness(trials)):
            reason = f"no proof was found, and it held in all {trials.count} numeric trials"
            return _holding(question, each, about(each.attempt, Verdict.TESTED, reason, trials.example))
    if question.role is Role.ASSUMPTION:
        return Judgement(Verdict.ASSUMED, question.reason)
    return policy.unsettled(question, tried)


def _is_open(question: Question, claim: Claim) -> bool:
    """What is undefined in another attempt does not weaken the trials of a plain formula."""
    terms = claim.left, claim.right, *claim.context.conditions
    is_plain = question.role is Role.CLAIM and not any(has(term, Call, Probability, *MOMENTS) for term in terms)
    return question.is_open and not is_plain
