"""Makes a question of a relation: every fair way to read it, what might rescue it, and what is in doubt."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from symbolic.families import Family
from symbolic.latex import print_term
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.laws import support_of
from symbolic.meaning.posing.rescues import with_euler_gamma
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.rewriting import keys_in, operands
from symbolic.meaning.scope import Case, Fact
from symbolic.meaning.statements import Expression, Statement
from symbolic.meaning.steps import Attempt, Doubt, Question, Rescue, Role, Uncheckable, Unread, assumed
from symbolic.terms import Bind, Binder, Claim, Op, Relation, Term, Var, build, free_names, subterms

RELATIONS = {relation.value: relation for relation in Relation} | dict.fromkeys((":=", "=:", r"\equiv"), Relation.EQUAL)


def unasked(problem: Unread | Uncheckable) -> Question:
    return Question(Role.UNREAD if isinstance(problem, Unread) else Role.UNCHECKABLE, str(problem))


def ask(
    setting: Setting, statement: Statement, *, free: Collection[str] = (), manner: Manner | None = None
) -> Question:
    """The question whether the relation holds for all values. `free` names are known to be independent variables."""
    left, right = statement.left, statement.right
    if left.term is None or right.term is None:
        return unasked(left.problem or right.problem or Unread(""))
    asking = _Asking(setting, statement, manner or Manner())
    try:
        posed = asking.pose(*_without_antiderivative(setting, left.term, right.term))
    except Uncheckable as problem:
        return unasked(problem)
    if setting.lenient and _is_among_its_conditions(posed.claim):
        return assumed("it repeats an assumption")
    setting.aliases.update(posed.randomness.aliases)
    attempts, rescues = [posed.attempt], list[Rescue]()
    for found in asking.alternatives(posed, left, right):
        if isinstance(found, Attempt):
            attempts.append(found)
        else:
            rescues.append(found)
    doubt = doubts.find(
        setting, asking.fullest or posed, alone=statement.is_first or statement.left.node is None, free=free
    )
    doubt = (
        next(iter(posed.randomness.doubts), None)
        if doubt is None or (doubt.letters and posed.randomness.doubts)
        else doubt
    )
    guesses = [
        *left.guesses,
        *right.guesses,
    ]
    same_letters = keys_in(posed.claim.left) == keys_in(posed.claim.right)
    is_algebra = same_letters and not posed.claim.context.models and statement.left.node is not None
    if statement.doubt and (statement.is_first or not is_algebra):
        guesses.append(statement.doubt)
    if statement.is_first and isinstance(left.term, Var) and left.term in operands(right.term, Op.ADD):
        guesses.append("it may be an assignment")
    if "ref{" in statement.words and not same_letters:
        guesses.append("it cites an equation that may relate its letters")
    return Question(
        Role.CLAIM,
        attempts=tuple(attempts),
        rescues=tuple(rescues),
        doubt=Doubt(guesses[0]) if guesses and (doubt is None or doubt.letters) else doubt,
        lenient=setting.lenient,
        earlier=statement.earlier,
    )


def _is_among_its_conditions(claim: Claim) -> bool:
    """Of the relations that the text has supposed, one is the claim itself. To prove it would be to go in a circle."""
    forms = {
        Relation.EQUAL: build.equal(claim.left, claim.right),
        Relation.LESS: build.less(claim.left, claim.right),
        Relation.LESS_EQUAL: build.at_most(claim.left, claim.right),
        Relation.GREATER: build.less(claim.right, claim.left),
        Relation.GREATER_EQUAL: build.at_most(claim.right, claim.left),
    }
    return claim.relation in forms and forms[claim.relation] in claim.context.conditions


def or_assumed(question: Question, reason: str) -> Question:
    """A relation that is proved if it can be, and otherwise taken as the author's premise."""
    return (
        question
        if question.role is Role.UNREAD
        else Question(Role.ASSUMPTION, reason, question.attempts, doubt=question.doubt)
    )


def _without_antiderivative(setting: Setting, left: Term, right: Term) -> tuple[Term, Term]:
    r"""`\int f \, dx = F + C` says that f is the derivative of F."""
    unlimited = [
        part for side in (left, right) for part in subterms(side) if isinstance(part, Bind) and not part.limits
    ]
    match left:
        case Bind(Binder.INTEGRAL, variable, body) if unlimited == [left] and variable.name in free_names(right):
            return body, build.derivative(variable, right)
    return left, right


def _as_given(model: str, family: Family) -> str:
    """The model as the text has it, with the family's own name for its symbol."""
    variable, _, law = model.partition(r"\sim")
    arguments = law.replace(r"\left", "").replace(r"\right", "").partition("(")[2]
    return rf"{variable}\sim \text{{{family.name}}}({arguments}"


class _Asking:
    def __init__(self, setting: Setting, statement: Statement, manner: Manner) -> None:
        self.setting, self.statement, self.manner = setting, statement, manner
        self.fullest: Posed | None = None

    def pose(self, left: Term, right: Term, *facts: Fact, manner: Manner | None = None) -> Posed:
        relation = RELATIONS.get(self.statement.relation, Relation.EQUAL)
        return self.setting.pose(left, relation, right, (*self.statement.local, *facts), manner or self.manner)

    def alternatives(self, posed: Posed, left: Expression, right: Expression) -> Iterator[Attempt | Rescue]:
        assert left.term is not None and right.term is not None
        sides = left.term, right.term
        sources = (
            self._readings(left, right),
            self._supposed(posed, *sides),
            self._on_supports(posed, *sides),
            self._conventions(posed, *sides),
        )
        for source in sources:
            with suppress(Uncheckable):
                yield from source

    def _readings(self, left: Expression, right: Expression) -> Iterator[Attempt | Rescue]:
        assert left.term is not None and right.term is not None
        for ambiguity in dict.fromkeys((*left.others, *right.others)):
            lefts, rights = (
                (left.others.get(ambiguity, left.term), left.term),
                (right.others.get(ambiguity, right.term), right.term),
            )
            for pair in dict.fromkeys((first, second) for first in lefts for second in rights):
                if pair == (left.term, right.term) or (ambiguity.condition and not self.setting.lenient):
                    continue
                attempt = self.pose(*pair).attempt
                yield Rescue(attempt.claim, ambiguity.condition) if ambiguity.condition else attempt

    def _supposed(self, posed: Posed, left: Term, right: Term) -> Iterator[Attempt | Rescue]:
        """With the special cases and the constraints that the text has set."""
        scope = self.setting.scope
        laws = (model.law.density for model in posed.claim.context.models if model.law)
        keys = keys_in(posed.claim.left, posed.claim.right, *posed.claim.context.conditions, *laws)
        cases = [case for key, case in scope.cases.items() if key in keys or key in posed.unfolder.used]
        fresh = [case for case in cases if case.until is not None and case.until >= scope.formula]
        constraints = [fact for fact in scope.constraints if self._bears_on(fact, keys - posed.sizes)]
        if fresh:
            self.fullest = self.pose(left, right, manner=self._with(fresh))
            yield replace(self.fullest.attempt, fullest=True)
        if constraints:
            constrained = self.pose(left, right, *constraints, manner=self._with(fresh))
            yield replace(constrained.attempt, fullest=True)
        for older in (
            dict.fromkeys((*((case,) for case in cases[-3:]), tuple(cases))) if cases != fresh or len(cases) > 1 else ()
        ):
            values = (
                f"{print_term(case.definition.head)} = {print_term(case.definition.body or build.ZERO)}"
                for case in older
            )
            givens = tuple(values)
            yield Rescue(
                self.pose(left, right, manner=self._with(older)).claim, " and ".join(givens), givens, warns=False
            )

    def _bears_on(self, fact: Fact, keys: set[str]) -> bool:
        unfolded = [self.setting.unfolded(condition, self.manner) for condition in fact.conditions]
        return bool(keys & keys_in(*filter(None, unfolded)))

    def _with(self, cases: Collection[Case]) -> Manner:
        return replace(self.manner, cases=(*self.manner.cases, *(case.definition for case in cases)))

    def _conventions(self, posed: Posed, left: Term, right: Term) -> Iterator[Attempt | Rescue]:
        unfolder = posed.unfolder
        if euler := with_euler_gamma(posed.claim):
            yield replace(posed.attempt, claim=euler, rule="γ as Euler's constant")
        if unfolder.took_expectation:
            yield self.pose(left, right, manner=replace(self.manner, unknown_supports=True)).attempt
        if unfolder.may_be_fixed:
            yield self.pose(
                left, right, manner=replace(self.manner, hidden=self.manner.hidden | unfolder.may_be_fixed)
            ).attempt
        if unfolder.manner.observed and unfolder.kept_data:
            yield self.pose(left, right, manner=replace(self.manner, observed=False)).attempt
        if not self.setting.lenient:
            return
        for number, family in unfolder.conventions.items():
            other = self.pose(left, right, manner=replace(self.manner, parametrisation=number))
            givens = tuple(
                _as_given(model.text, family)
                for model in posed.models
                if family.name and len(model.readings) > number and r"\sim" in model.text
            )
            yield Rescue(
                other.claim, f"the distribution is the one that {family.convention}", givens[:1], by_convention=True
            )
        if steps := tuple(used.latest[1] for used in unfolder.used.values() if used.latest):
            # A mistake that is carried on from the name's last formula is reported there, and not again.
            latest = self.pose(left, right, manner=replace(self.manner, latest=True)).attempt
            yield replace(latest, follows=(*latest.follows, *steps))

    def _on_supports(self, posed: Posed, left: Term, right: Term) -> Iterator[Attempt]:
        """A small letter stands for a value that its capital can take."""
        models, keys = self.setting.scope.models, keys_in(posed.claim.left, posed.claim.right)
        placed = keys_in(*posed.claim.context.conditions)
        twins = [
            (Var(key), models[key.upper()])
            for key in sorted(keys - placed)
            if key.isalpha() and key.upper() in models.keys() - {key}
        ]
        supports = [
            term for point, model in twins for reading in model.readings[:1] for term in support_of(reading.law, point)
        ]
        if supports and self.setting.lenient:
            yield replace(
                self.pose(left, right, *(Fact((term,), print_term(term)) for term in supports)).attempt, fullest=True
            )
