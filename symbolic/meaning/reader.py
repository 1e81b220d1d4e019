"""Walks through a document in order, and makes a step of each relation sign."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symbolic.documents.model import Excerpt, Formula, Note
from symbolic.latex import Chain, Link, Token
from symbolic.latex.syntax import Symbol, listed, walk
from symbolic.meaning import definitions, roles
from symbolic.meaning.names import estimated_by, shown, written_name
from symbolic.meaning.posing import Setting
from symbolic.meaning.prose import Lead
from symbolic.meaning.questions import unasked
from symbolic.meaning.rewriting import keys_in
from symbolic.meaning.scope import Fact
from symbolic.meaning.statements import Cue, Expression, Statement, expression
from symbolic.meaning.steps import Role, Step, Uncheckable, Unread, assumed
from symbolic.terms import Claim, free_names

_BOUNDS = frozenset(("<", ">", r"\le", r"\ge", r"\neq", r"\in", r"\notin"))
_CARRIED_ROWS = 6  # how far back a mistake is traced


@dataclass(frozen=True, slots=True)
class _Tail:
    """The end of a chain, for a later row or display to carry on from."""

    head: Expression
    last: Expression
    relation: str = ""  # of its last step
    earlier: tuple[Claim, ...] = ()


@dataclass(slots=True)
class Reader:
    setting: Setting
    steps: list[Step] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    tails: dict[bool, _Tail] = field(default_factory=dict)  # by whether it is a display's
    first_number: int = 0

    def fork(self) -> "Reader":
        """A reader that goes on from here and leaves this one as it is."""
        setting = replace(self.setting, scope=self.setting.scope.copy(), aliases={})
        return Reader(setting, tails=dict(self.tails), first_number=self.first_number + len(self.steps))

    def learn(self, formula: Formula, chains: Sequence[Chain], *, first: bool = False) -> tuple[int, str] | None:
        """Takes a given as true. Where that cannot be done, it answers with the place and the reason."""
        if not any(chain.signs for chain in chains):
            error = next((side.error for chain in chains for side in chain.sides if side and side.error), None)
            return (error.start, error.message) if error else (0, r"it states no relation, such as =, > or \sim")
        for chain in chains:
            if error := next(
                (side.error or side.slip for side in chain.sides if side and (side.error or side.slip)), None
            ):
                return error.start, error.message
            if chain.sides[0] is None:
                return chain.signs[0].start, f"nothing stands before `{chain.signs[0].text}`"
            for sign, statement in self._statements(formula, replace(chain, link=Link.ROW), Lead(Cue.GIVEN), (), None):
                if (
                    chain.link is Link.CONDITION
                    and not _is_side_condition(chain, chains[0])
                    or r"\neq" in statement.text
                    and chain is not chains[0]
                ):
                    continue
                question = roles.answer(self.setting, replace(statement, number=0 if first else -1)).question
                if question.role in (Role.UNREAD, Role.UNCHECKABLE):
                    return sign.start, question.reason
        return None

    def define_early(self, formula: Formula, chains: Sequence[Chain]) -> None:
        """Takes in the definitions of a "where" before the formula that they explain."""
        scope = self.setting.scope
        for chain in chains:
            if not chain.signs or chain.sides[0] is None or chain.signs[0].text not in ("=", ":=", r"\equiv"):
                continue
            _, statement = next(self._statements(formula, chain, Lead(Cue.SUPPOSED), (), None))
            head = definitions.head_of(self.setting, statement.left.term)
            if head and head.key not in scope.definitions and statement.right.term is not None:
                found = definitions.read(self.setting, statement)
                if found and not found.question.attempts and head.key in scope.definitions:
                    scope.definitions[head.key] = replace(scope.definitions[head.key], early=True)

    def read(self, formula: Formula, chains: Sequence[Chain], lead: Lead, skipped: Sequence[int | None] = ()) -> None:
        """`skipped` holds the lines that a comment excuses, or None for all of them."""
        scope = self.setting.scope
        scope.display += formula.display
        scope.paragraph, scope.in_theorem, scope.hints_at_model = lead.paragraph, lead.in_theorem, lead.hints_at_model
        self._note_slips(formula, chains)
        self.define_early(formula, [chain for chain in chains if chain.link is Link.WHERE])
        outer = self.setting
        if None in skipped or self._quotes_a_fact(chains):
            self.setting = replace(outer, scope=scope.copy())
        groups = _groups(chains)
        for position, group in enumerate(groups):
            local = tuple(
                fact for chain in group if _is_side_condition(chain, group[0]) for fact in self._facts(formula, chain)
            )
            solved = _solved_letters(groups[position + 1 :])
            for chain in group:
                self._read_chain(
                    formula,
                    chain,
                    group[0],
                    lead
                    if position == 0 or not formula.display
                    else replace(
                        lead, cue=lead.cue if lead.cue is not Cue.SUPPOSED or chain.link is not Link.ARROW else Cue.NONE
                    ),
                    local,
                    solved,
                    skipped,
                )
        self.setting = outer

    def _note_slips(self, formula: Formula, chains: Sequence[Chain]) -> None:
        for chain in chains:
            errors = (side.slip or (None if chain.signs else side.error) for side in chain.sides if side)
            for error in filter(None, errors):
                if error.malformed and (len(chains) == 1 or chain.signs) and "missing" not in error.message:
                    self.notes.append(Note(Excerpt(formula, error.start, error.start + 1).location, error.message))

    def _quotes_a_fact(self, chains: Sequence[Chain]) -> bool:
        r"""`X \sim D \Rightarrow ...` about a letter that the page has modelled already is a general fact, in its own letters."""
        first = chains[0] if chains else None
        if first is None or [sign.text for sign in first.signs] != [r"\sim"] or first.sides[0] is None:
            return False
        name = written_name(first.sides[0].node) if first.sides[0].node else None
        modelled = name is not None and name.subscripted in self.setting.scope.models
        return modelled and any(chain.link is Link.ARROW for chain in chains)

    def _facts(self, formula: Formula, chain: Chain) -> Iterator[Fact]:
        for _, statement in self._statements(formula, chain, Lead(), (), None) if chain.sides[0] else ():
            try:
                if stated := roles.stated_conditions(self.setting, statement):
                    yield Fact(stated, statement.text)
            except (Unread, Uncheckable):
                self.setting.scope.entangled |= keys_in(*filter(None, (statement.left.term, statement.right.term)))

    def _statements(
        self, formula: Formula, chain: Chain, lead: Lead, local: tuple[Fact, ...], tail: _Tail | None
    ) -> Iterator[tuple[Token, Statement]]:
        sides = [tail.last] if tail else []
        for side in filter(None, chain.sides):
            sides.append(expression(formula, side, self.setting.usage, sides[-1].variable if sides else None))
        head, previous = (tail.head, tail.relation) if tail and tail.relation else (None, "")
        for position, (sign, (left, right)) in enumerate(zip(chain.signs, pairwise(sides), strict=True)):
            defining = "def" in sign.detail.lower() and lead.cue is not Cue.GIVEN
            yield (
                sign,
                Statement(
                    left,
                    sign.text,
                    right,
                    head=head,
                    previous_relation=previous,
                    is_last=position == len(chain.signs) - 1,
                    link=chain.link,
                    cue=Cue.SUPPOSED if defining or "!" in sign.detail else lead.cue,
                    words=f"{lead.words} {chain.words} {sign.detail}",
                    local=local,
                    display=formula.display,
                ),
            )
            head, previous = head or left, sign.text

    def _read_chain(
        self,
        formula: Formula,
        chain: Chain,
        main: Chain,
        lead: Lead,
        local: tuple[Fact, ...],
        solved: frozenset[str],
        skipped: Sequence[int | None],
    ) -> None:
        tail = (self.tails.get(formula.display) or self.tails.get(True)) if chain.sides[0] is None else None
        if chain.sides[0] is None and tail is None:
            nothing = Expression(
                Excerpt(formula, chain.signs[0].start, chain.signs[0].start),
                None,
                problem=Unread(f"nothing stands before `{chain.signs[0].text}`"),
            )
            tail = _Tail(nothing, nothing)
        if not chain.signs:
            if chain is main and chain.sides[0] and chain.link in (Link.ROW, Link.ARROW):
                alone = expression(formula, chain.sides[0], self.setting.usage)
                self.tails[formula.display] = _Tail(alone, alone)
            return
        aside = _is_side_condition(chain, main)
        earlier = tail.earlier if tail else ()
        for sign, statement in self._statements(formula, chain, lead, () if aside else local, tail):
            terms = list(filter(None, (statement.left.term, statement.right.term)))
            is_solved = any((estimated_by(name) or name) in solved for term in terms for name in free_names(term))
            statement = replace(
                statement,
                number=self.first_number + len(self.steps),
                is_solved=is_solved,
                earlier=earlier,
                is_last=statement.is_last and (chain is not main or not main.is_continued),
            )
            where = Excerpt(formula, sign.start, sign.end)
            found = self._answer(statement, main, aside, None in skipped or where.location.line in skipped)
            said = found.against
            self.steps.append(
                Step(
                    statement.left.excerpt,
                    where,
                    statement.right.excerpt,
                    sign.text,
                    found.question,
                    said.excerpt if said else None,
                    bool(said and said.in_theorem and not lead.in_theorem),
                )
            )
            self.setting.scope.seen |= keys_in(*terms)
            self._note_aliases(statement)
            claim = found.question.claim if found.question.role is Role.CLAIM and sign.text == "=" else None
            earlier = (claim, *earlier)[:_CARRIED_ROWS] if claim else ()
            if not aside and chain.link not in (Link.REMARK, Link.WHERE):
                self.tails[formula.display] = _Tail(
                    statement.head or statement.left, statement.right, sign.text, earlier
                )

    def _answer(self, statement: Statement, main: Chain, aside: bool, skipped: bool) -> definitions.Answer:
        if skipped:
            return definitions.Answer(assumed("a comment says to skip it"))
        if not aside:
            return roles.answer(self.setting, statement)
        lasts = statement.link is not Link.CONDITION or any(sign.text == r"\sim" for sign in main.signs)
        if lasts and self.setting.lenient and statement.relation != "=" and not _is_claim_about(main, statement):
            roles.answer(self.setting, replace(statement, cue=Cue.SUPPOSED))
        problem = next((side.problem for side in (statement.left, statement.right) if side.node is None), None)
        return definitions.Answer(unasked(problem) if problem else assumed("a side condition"))

    def _note_aliases(self, statement: Statement) -> None:
        """Reports a letter in the wrong case where it is written: on the right, or at the start of a chain."""
        sides = (statement.left, statement.right) if statement.is_first else (statement.right,)
        for key, meant in self.setting.aliases.items():
            for side in sides:
                names = (node for node in walk(side.node)) if side.node else ()
                place = next(
                    (node for node in names if (name := written_name(node)) and name.below and f"{name.stem}[]" == key),
                    None,
                )
                if place is not None:
                    location = Excerpt(side.excerpt.formula, place.start, place.end).location
                    self.notes.append(Note(location, f"{shown(key)} has no model, and was read as {shown(meant)}"))
        self.setting.aliases.clear()


def _is_claim_about(main: Chain, condition: Statement) -> bool:
    """Whether a side condition places the argument of the left side, and so holds for that row alone."""
    left = main.sides[0].node if main.sides[0] else None
    letters = {part.text for part in walk(left) if isinstance(part, Symbol)} if left else set()
    return bool(letters & keys_in(*filter(None, (condition.left.term, condition.right.term))) & set("xyztku"))


def _is_side_condition(chain: Chain, main: Chain) -> bool:
    if chain is main or chain.sides[0] is None or not chain.signs:
        return False
    if any(sign.text in (r"\sim", r"\perp") for sign in chain.signs):
        return False
    last = chain.sides[-1].node if chain.sides[-1] else None
    is_bound = all(sign.text in _BOUNDS for sign in chain.signs) or (last is not None and len(listed(last)) > 1)
    bounds_only = all(sign.text in _BOUNDS for sign in main.signs) and chain.link is Link.AND
    return chain.link is Link.CONDITION or (
        is_bound and chain.link in (Link.AND, Link.WHERE, Link.REMARK) and not bounds_only
    )


def _groups(chains: Sequence[Chain]) -> list[list[Chain]]:
    """Each main chain, with the rows that carry it on and its side conditions."""
    groups: list[list[Chain]] = []
    for chain in chains:
        attached = groups and (
            chain.sides[0] is None
            or chain.link in (Link.REMARK, Link.WHERE)
            or _is_side_condition(chain, groups[-1][0])
        )
        if attached:
            if chain.link is Link.AND and groups[-1][-1].link is Link.CONDITION:
                chain = replace(chain, link=Link.CONDITION)
            groups[-1].append(chain)
            if chain.sides[0] is None:
                groups[-1][0] = replace(groups[-1][0], is_continued=True)
        else:
            groups.append([chain])
    return groups


def _solved_letters(later: Sequence[list[Chain]]) -> frozenset[str]:
    """The letters that later rows of the same display give a value, with no "and" in between."""
    found = set()
    for chain, *_ in later[:12]:
        if chain.link not in (Link.ROW, Link.ARROW):
            break
        name = written_name(chain.sides[0].node) if chain.sides[0] and chain.sides[0].node else None
        if name and chain.signs and chain.signs[0].text == "=":
            found.add(estimated_by(name.subscripted) or name.subscripted)
    return frozenset(found)
