"""Reads one formula after another, and makes a step of each relation sign."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symbolic.documents.model import Excerpt, Formula, Note
from symbolic.latex import Chain, Link
from symbolic.latex.syntax import walk
from symbolic.meaning.names import estimated_by, shown, written_name
from symbolic.meaning.passages import Passage, first_name, passages
from symbolic.meaning.posing.questions import unasked
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.prose.cues import Lead
from symbolic.meaning.rewriting import keys_in
from symbolic.meaning.roles import choosing, definitions
from symbolic.meaning.roles.domains import side_conditions
from symbolic.meaning.roles.heads import Answer, head_of
from symbolic.meaning.scope import Fact
from symbolic.meaning.statements import Cue, Expression, Statement, Tail, expression, statements_of
from symbolic.meaning.steps import Question, Role, Step, Unread, assumed

_CARRIED_ROWS = 6  # how far back a mistake is traced


@dataclass(slots=True)
class Reader:
    setting: Setting
    steps: list[Step] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    tails: dict[bool, Tail] = field(default_factory=dict)  # by whether it is a display's

    def define_early(self, formula: Formula, chains: Sequence[Chain]) -> None:
        """Takes in the definitions of a "where" before the formula that they explain."""
        scope = self.setting.scope
        for chain in chains:
            if chain.signs and chain.sides[0] and chain.signs[0].text in ("=", ":=", r"\equiv"):
                statement = replace(next(statements_of(formula, chain, self.setting.usage)), cue=Cue.SUPPOSED)
                head = head_of(self.setting, statement.left.term)
                if head and head.key not in scope.definitions and statement.right.term is not None:
                    definitions.read(self.setting, statement, head)
                    if head.key in scope.definitions:
                        scope.definitions[head.key] = replace(scope.definitions[head.key], early=True)

    def read(
        self,
        formula: Formula,
        chains: Sequence[Chain],
        lead: Lead,
        skipped: Sequence[int | None] = (),
        conditions: tuple[Fact, ...] = (),
    ) -> None:
        """`skipped` holds the lines that a comment excuses, or None for all. `conditions` follow it in the prose."""
        outer, scope = self.setting, self.setting.scope
        scope.display += formula.display
        self.setting.usage.log_base = lead.log_base
        if lead.dependent or lead.general:
            scope.independent.clear()
        scope.formula, scope.reach = lead.number, lead.reach
        scope.in_theorem, scope.hints_at_model = lead.in_theorem, lead.hints_at_model
        scope.families_named = set(lead.families or scope.families_named)
        self._note_slips(formula, chains)
        self.define_early(formula, [chain for chain in chains if chain.link is Link.WHERE])
        if self._quotes_a_fact(chains):
            self.setting, lead = outer.copy(), replace(lead, cue=Cue.SUPPOSED)
        first = len(self.steps)
        for passage in passages(chains):
            if passage.main.link is Link.ARROW and _has_gap(chains, passage.main, self.steps[first:]):
                lead = replace(lead, doubt="it may follow from what stands before the arrow, which could not be used")
            local = (*side_conditions(self.setting, formula, passage), *conditions)
            if passage.main.link is Link.ARROW:
                lead = replace(lead, cue=Cue.CONCLUDED)
            for chain in passage.chains:
                if chain.signs:
                    self._read_chain(formula, chain, passage, lead, local, skipped)
                elif chain is passage.main and chain.sides[0] and chain.link in (Link.ROW, Link.ARROW):
                    alone = expression(formula, chain.sides[0], self.setting.usage)
                    self.tails[formula.display] = Tail(alone, alone)
        self.setting = outer
        if lead.dependent:
            scope.doubt_independence()

    def _note_slips(self, formula: Formula, chains: Sequence[Chain]) -> None:
        """What is malformed in a relation shows in its verdict. A formula with no relation gets a note instead."""
        for chain in chains:
            errors = (side.slip or (None if chain.signs else side.error) for side in chain.sides if side)
            for error in filter(None, errors):
                if error.malformed and (len(chains) == 1 or chain.signs):
                    self.notes.append(Note(Excerpt(formula, error.start, error.start + 1).location, error.message))

    def _quotes_a_fact(self, chains: Sequence[Chain]) -> bool:
        r"""`X \sim D \Rightarrow ...`, where the page has its own X, is a general fact in letters of its own."""
        if not chains or [sign.text for sign in chains[0].signs] != [r"\sim"]:
            return False
        scope, name = self.setting.scope, first_name(chains[0]) or ""
        is_taken = name in scope.models or (not scope.in_theorem and name in scope.seen)
        return is_taken and any(chain.link is Link.ARROW for chain in chains)

    def _tail(self, formula: Formula, chain: Chain) -> Tail | None:
        if chain.sides[0] is not None:
            return None
        sign = chain.signs[0]
        nothing = Expression(
            Excerpt(formula, sign.start, sign.start), None, None, Unread(f"nothing stands before `{sign.text}`")
        )
        return self.tails.get(formula.display) or self.tails.get(True) or Tail(nothing, nothing)

    def _read_chain(
        self,
        formula: Formula,
        chain: Chain,
        passage: Passage,
        lead: Lead,
        local: tuple[Fact, ...],
        skipped: Sequence[int | None],
    ) -> None:
        tail, aside = self._tail(formula, chain), passage.is_side_condition(chain)
        earlier = tail.earlier if tail else ()
        for written in statements_of(formula, chain, self.setting.usage, tail):
            keys = keys_in(*filter(None, (written.left.term, written.right.term)))
            statement = replace(
                written,
                number=len(self.steps),
                is_last=written.is_last and not passage.is_carried_on(chain),
                cue=lead.cue if written.cue is Cue.NONE else written.cue,
                words=f"{lead.words} {written.words}",
                local=() if aside else local,
                is_solved=any((estimated_by(key) or key) in passage.solved for key in keys),
                earlier=earlier,
                doubt=lead.doubt,
            )
            if None in skipped or statement.sign.location.line in skipped:
                found = Answer(assumed("a comment says to skip it"))
            else:
                found = (
                    self._side_condition(statement, passage.outlasts_row(chain)) if aside else self.answer(statement)
                )
            self._record(statement, found)
            self.setting.scope.seen |= keys
            claim = found.question.claim if found.question.role is Role.CLAIM and statement.relation == "=" else None
            earlier = (claim, *earlier)[:_CARRIED_ROWS] if claim else ()
            if not aside and chain.link not in (Link.REMARK, Link.WHERE):
                self.tails[formula.display] = Tail(
                    statement.head or statement.left, statement.right, statement.relation, earlier
                )

    def answer(self, statement: Statement) -> Answer:
        try:
            return choosing.answer(self.setting, statement)
        except Exception as error:  # a fault of ours costs one step, not the file
            return Answer(Question(Role.UNCHECKABLE, f"reading it failed on a bug in symbolic ({error!r})"))

    def _side_condition(self, statement: Statement, lasting: bool) -> Answer:
        if problem := next((side.problem for side in (statement.left, statement.right) if side.node is None), None):
            return Answer(unasked(problem))
        if lasting and self.setting.lenient and statement.relation != "=":
            self.answer(replace(statement, cue=Cue.SUPPOSED))
        return Answer(assumed("a side condition"))

    def _record(self, statement: Statement, found: Answer) -> None:
        step = Step(statement.left.excerpt, statement.sign, statement.right.excerpt, statement.relation, found.question)
        if said := found.against:
            step = replace(
                step, against=said.excerpt, against_theorem=said.in_theorem and not self.setting.scope.in_theorem
            )
        self.steps.append(step)
        for side in (statement.left, statement.right) if statement.is_first else (statement.right,):
            self._note_aliases(side)
        self.setting.aliases.clear()

    def _note_aliases(self, side: Expression) -> None:
        """Reports a letter in the wrong case at the first place where this side has it."""
        for key, meant in self.setting.aliases.items():
            for node in walk(side.node) if side.node else ():
                if (name := written_name(node)) and name.below and f"{name.stem}[]" == key:
                    location = Excerpt(side.excerpt.formula, node.start, node.end).location
                    self.notes.append(Note(location, f"{shown(key)} has no model, and was read as {shown(meant)}"))
                    break


def _has_gap(chains: Sequence[Chain], chain: Chain, steps: Sequence[Step]) -> bool:
    """Whether something before the chain, in its formula, is words or could not be checked."""
    in_words = bool(chain.words) or (chains[0] is not chain and not chains[0].signs)
    questions = (step.question for step in steps)
    return in_words or any(
        each.role in (Role.UNREAD, Role.UNCHECKABLE) or (each.doubt and each.doubt.open) for each in questions
    )
