"""One question, two engines, one verdict. The engines are imported only when a question needs them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symbolic.checking.results import Judgement, Verdict
from symbolic.latex import print_term
from symbolic.meaning import Attempt, Doubt, Question, Rescue, Role
from symbolic.meaning.posing import rescues
from symbolic.terms import Claim, Context, Counterexample, Held, Op, Proof, Relation, Trial, Trials, Untried
from symbolic.terms.domain import assumed_positive

_WITHOUT_ENGINES = {
    Role.ASSUMPTION: Verdict.ASSUMED,
    Role.UNCHECKABLE: Verdict.UNDECIDED,
    Role.UNREAD: Verdict.UNREAD,
}
_NEVER = {
    Relation.LESS: Relation.GREATER_EQUAL,
    Relation.LESS_EQUAL: Relation.GREATER_EQUAL,
    Relation.GREATER: Relation.LESS_EQUAL,
    Relation.GREATER_EQUAL: Relation.LESS_EQUAL,
    Relation.UNEQUAL: Relation.EQUAL,
}
DISAGREEMENT = "the exact engine proves it and the numeric engine refutes it: this is a bug in symbolic"


@dataclass(frozen=True, slots=True)
class _Tried:
    attempt: Attempt
    trials: Trials
    proof: Proof | None


def _try_out(claim: Claim, *, shrink: bool = True) -> Trials:
    from symbolic import numeric

    return numeric.try_out(claim, shrink=shrink)


def _prove(claim: Claim) -> Proof | None:
    from symbolic import exact

    return exact.prove(claim)


def judge(question: Question, *, exact: bool = True) -> Judgement:
    """With `exact` off, only the numeric engine runs, so nothing is proved."""
    if not question.attempts:
        return Judgement(_WITHOUT_ENGINES[question.role], question.reason)
    tried = []
    for each in _attempts(question, exact):
        match each.proof, each.trials:
            case Proof(rules), Held(_, example):
                rules = (each.attempt.rule, *rules) if each.attempt.rule else rules
                return replace(_about(each, Verdict.PROVED, "proved, and confirmed numerically", example), rules=rules)
            case Proof(), Counterexample(trial):
                return _about(each, Verdict.UNDECIDED, DISAGREEMENT, trial)
        tried.append(each)
    return _unproved(question, tried) if tried else Judgement(Verdict.ASSUMED, "a value that the text sets")


def _attempts(question: Question, exact: bool) -> Iterator[_Tried]:
    may_refute = question.role is Role.CLAIM and (question.doubt is None or bool(question.doubt.letters))
    shows_failure = question.role is Role.CLAIM and not (question.doubt and question.doubt.open)
    for attempt in question.attempts:
        if attempt.premise is None or not isinstance(_try_out(attempt.premise, shrink=False), Held):
            trials = _try_out(attempt.claim, shrink=shows_failure)
            worth_proving = exact and (may_refute or not isinstance(trials, Counterexample))
            yield _Tried(attempt, trials, _prove(attempt.claim) if worth_proving else None)


def _about(tried: _Tried, verdict: Verdict, reason: str, trial: Trial | None = None) -> Judgement:
    attempt = tried.attempt
    positive = (f"{print_term(term)} > 0" for term in assumed_positive(attempt.claim))
    assumes = tuple(dict.fromkeys((*attempt.assumes, *positive)))
    return Judgement(verdict, reason, attempt.reading, assumes, trial=trial, uses=attempt.uses, follows=attempt.follows)


def _unproved(question: Question, tried: list[_Tried]) -> Judgement:
    doubt = question.doubt
    for each in tried if not (doubt and doubt.open) else ():
        if isinstance(each.trials, Held) and each.trials.weakness:
            reason = f"no proof was found, and the numeric trials say little: {each.trials.weakness}"
            return _about(each, Verdict.UNDECIDED, reason)
        if isinstance(each.trials, Held):
            reason = f"no proof was found, and it held in all {each.trials.count} numeric trials"
            return _about(each, Verdict.TESTED, reason, each.trials.example)
    if question.role is Role.ASSUMPTION:
        return Judgement(Verdict.ASSUMED, question.reason)
    if doubt and doubt.open:
        return replace(_about(tried[0], Verdict.UNDECIDED, doubt.reason), givens=doubt.givens)
    for each in tried:
        if isinstance(each.trials, Untried):
            found = "a proof was found, but" if each.proof else "no proof was found, and"
            return _about(each, Verdict.UNDECIDED, f"{found} it could not be tried numerically: {each.trials.reason}")
    shown = next((each for each in reversed(tried) if each.attempt.fullest), tried[0])
    assert isinstance(shown.trials, Counterexample)
    return _failed(question, shown, shown.trials.trial)


def _failed(question: Question, shown: _Tried, trial: Trial) -> Judgement:
    """Every reading has a counterexample. It is the author's mistake unless something unsaid explains it."""
    claim, doubt = shown.attempt.claim, question.doubt
    if question.may_be_condition and not isinstance(_try_out(replace(claim, relation=_NEVER[claim.relation])), Held):
        return _about(shown, Verdict.UNDECIDED, "it holds only for some values, so it may be a condition", trial)
    if question.may_be_condition and doubt and doubt.letters:
        doubt = None  # no value of those letters makes it hold
    bare = (claim,) if shown.attempt.premise else dict.fromkeys((question.attempts[0].claim, claim))
    unsaid = (found for each in bare if question.lenient for found in rescues.unsaid(each, diverges=_diverges(trial)))
    if rescue := next((each for each in (*question.rescues, *unsaid) if _explains(each)), None):
        reason = f"false as written; true if {rescue.condition}"
        undecided = _about(shown, Verdict.UNDECIDED, reason, trial)
        holds_if = rescue.condition if rescue.warns else None
        return replace(
            undecided, holds_if=holds_if, givens=rescue.givens, by_convention=rescue.by_convention and not doubt
        )
    if doubt is None or (doubt.letters and _holds(rescues.at_two_points(claim, list(doubt.letters), Op.ADD))):
        doubt = _untried(question)
    if doubt:
        undecided = _about(shown, Verdict.UNDECIDED, f"false as it was read, but {doubt.reason}", trial)
        return replace(undecided, givens=doubt.givens)
    refuted = _about(shown, Verdict.REFUTED, "there is a counterexample", trial)
    return replace(refuted, rejoins=_rejoins(claim, question.earlier))


def _diverges(trial: Trial) -> bool:
    return not all(any(map(str.isdigit, side)) for side in (trial.left, trial.right))


def _holds(claim: Claim) -> bool:
    """Two sides that both diverge agree, but that explains nothing."""
    trials = _try_out(claim, shrink=False)
    return isinstance(trials, Held) and not _diverges(trials.example)


def _explains(rescue: Rescue) -> bool:
    """The other parametrisation may in turn hold only where it converges."""
    trials = _try_out(rescue.claim, shrink=rescue.by_convention)
    if rescue.by_convention and isinstance(trials, Counterexample) and _diverges(trials.trial):
        return any(_holds(each.claim) for each in rescues.convergence(rescue.claim))
    return isinstance(trials, Held) and not _diverges(trials.example)


def _untried(question: Question) -> Doubt | None:
    """What the text has said, or may mean by a law's name, stands in the way unless it is shown not to help."""
    stated = (rescue for rescue in question.rescues if rescue.by_convention or not rescue.warns)
    rescue = next((each for each in stated if isinstance(_try_out(each.claim), Untried)), None)
    return Doubt(f"it may be true if {rescue.condition}", rescue.givens) if rescue else None


def _rejoins(claim: Claim, earlier: tuple[Claim, ...]) -> int:
    """How many steps back the chain last had the value that this step ends with; 0 if it never had."""
    for distance, before in enumerate(earlier if claim.relation is Relation.EQUAL else (), 1):
        ours, theirs = claim.context, before.context
        models = {model.variable: model for model in (*ours.models, *theirs.models)}
        conditions = tuple(dict.fromkeys((*ours.conditions, *theirs.conditions)))
        context = Context(conditions, tuple(models.values()), (*ours.independent, *theirs.independent))
        if isinstance(_try_out(Claim(before.left, Relation.EQUAL, claim.right, context)), Held):
            return distance
    return 0
