"""The search for the smallest edit that mends a mistake. It is bounded by counts, so its result never varies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

from symbolic.checking import by_form
from symbolic.checking.results import FileReport, Mistake, Verdict
from symbolic.documents.model import Excerpt
from symbolic.latex.syntax import Sum
from symbolic.meaning import Question, Reading
from symbolic.meaning.snapshots import snapshots
from symbolic.records import record, replace
from symbolic.repair import slips
from symbolic.repair.candidates import edits_of, names_in, place_of
from symbolic.repair.edits import Edit, rewritten
from symbolic.repair.places import EditSite
from symbolic.repair.trial import HOLDING, is_idle, is_proved, is_proved_by_form, seems_to_hold, spoiled_by, work_on
from symbolic.terms.shapes import is_about_matrices

_WORK = 750  # in the units of `work_on`
_WORK_OF_LOOKING = 450  # a fix is seldom further down the list
_COST_OF_A_PROOF = 100
_EDITS_PER_LATER_ROW = 40
_MOST_RIVALS = 8
_MOST_ROWS = 12
_WORK_AFTER_A_HINT = 200
_DEAREST_HINT = 3.0  # an unusual edit that mends just one step may be a coincidence
_NEARBY_STEPS = 4
_OTHER_SIDE = 4.5  # added to the cost of an edit to the side that was not blamed
_DEAREST_ON_OTHER_SIDE = 3.0
_ON_EITHER_SIDE = ("variable", "braces")  # kinds of edit that show by themselves where the slip is


@record
class Found:
    """Edits to `side`, and to the rows after it that repeat the slip. Unless `complete`, more steps depend on it."""

    side: Excerpt
    edits: tuple[Edit, ...]
    complete: bool
    is_rivalled: bool = False  # another edit is as likely


class FixSearch:
    def __init__(self, reading: Reading, report: FileReport, mistake: Mistake) -> None:
        self._reading, self._report, self._mistake = reading, report, mistake
        self._broken = [report.steps.index(step) for step in mistake.steps]
        self._number = self._broken[0]
        self._step = reading.steps[self._number]
        self._is_by_form = by_form.RULE in mistake.steps[0].judgement.reading_rules
        self._rows = self._later_rows()
        self._snapshots = snapshots(reading, (self._number, *self._rows))
        self._work = float(_WORK)
        self._place = cache(place_of)

    def run(self) -> Found | None:
        for edit in slips.relation(self._step.sign):
            if edit.is_typable and self._spoiled_by([edit]) is None:
                return Found(self._step.sign, (edit,), complete=True)
        tried: set[tuple[Excerpt, str]] = set()
        following = [self._reading.steps[number].right.text for number in self._rows[:1]]
        partial, looked, cost = None, 0.0, work_on(self._step.question)
        for side, other, edit in sorted(self._first_edits(), key=lambda found: found[2].cost):
            if self._work <= 0 or looked > _WORK_OF_LOOKING:
                break
            text = rewritten(side, [edit])
            if (key := (side, "".join(text.split()))) in tried or not edit.is_typable:
                continue
            tried.add(key)
            looked += cost
            question = self._likely(self._number, {side: text})
            found = (
                question
                and not is_idle(text, side.text, [other.text, *following])
                and self._confirm(side, edit, question)
            )
            if found and found.complete:
                return found
            if found and not partial and edit.cost <= _DEAREST_HINT:
                partial, self._work = found, min(self._work, _WORK_AFTER_A_HINT)
        return partial

    def _later_rows(self) -> list[int]:
        """The steps that carry on the chain from the refuted one."""
        rows, last = [], self._step.right
        for number, step in enumerate(self._reading.steps[self._number + 1 :][: 3 * _MOST_ROWS], self._number + 1):
            if step.left == last:
                rows.append(number)
                last = step.right
        return rows[:_MOST_ROWS]

    def _first_edits(self) -> Iterator[tuple[Excerpt, Excerpt, Edit]]:
        """Each edit, after the side that it changes and the other one."""
        sides = (self._step.against or self._step.left, self._step.right)
        for side, other in (sides, sides[::-1]):
            if side.source_span == (self._mistake.start, self._mistake.end):
                yield from ((side, other, edit) for edit in self._edits(side, other))
            elif len(self._broken) == 1 and not self._is_confirmed(side):
                for edit in self._edits(side, other):
                    if edit.cost <= _DEAREST_ON_OTHER_SIDE:
                        extra = _OTHER_SIDE * (edit.kind not in _ON_EITHER_SIDE)
                        yield side, other, replace(edit, cost=edit.cost + extra)

    def _is_confirmed(self, side: Excerpt) -> bool:
        """Whether the chain has shown this side to be right."""
        earlier = self._report.steps[: self._number]
        return any(step.right == side and step.relation == "=" and step.verdict in HOLDING for step in earlier)

    def _edits(self, side: Excerpt, other: Excerpt) -> list[Edit]:
        steps = self._reading.steps[max(0, self._number - _NEARBY_STEPS) : self._number + _NEARBY_STEPS]
        neighbours = [other, *(step.right for step in steps if step.left == side and step.right != other)]
        others = [each for step in steps for each in (step.left, step.right) if each not in (side, *neighbours)]
        expression = self._place(side)
        unwritten = names_in(claim) if (claim := self._step.question.claim) else []
        if expression is None:
            return []
        of_matrices = claim is None or is_about_matrices(claim)  # an ill-shaped step has no claim
        return edits_of(expression, self._places(neighbours), unwritten + self._places(others), of_matrices=of_matrices)

    def _places(self, sides: Sequence[Excerpt]) -> list[EditSite]:
        return [place for side in dict.fromkeys(sides) if (place := self._place(side))]

    def _likely(self, number: int, texts: Mapping[Excerpt, str]) -> Question | None:
        """The step's question with these sides rewritten, if it seems to hold then."""
        old = self._reading.steps[number].question
        self._work -= work_on(old)
        new = self._snapshots[number].question(texts, with_form=self._is_by_form)
        if new and self._is_by_form and is_proved_by_form(new):
            return new
        return new if new and seems_to_hold(new, (old, self._step.question)) else None

    def _confirm(self, side: Excerpt, edit: Edit, question: Question) -> Found | None:
        self._work -= _COST_OF_A_PROOF / 4
        if not self._is_proved(question):
            return None
        edits = self._carried_down(edit) if side == self._step.right else [edit]
        spoiled = self._spoiled_by(edits) if edits else None
        if edits and spoiled is None:
            is_rivalled = side == self._step.right and (self._is_a_toss_up(edit) or self._has_a_rival(edit))
            return Found(side, tuple(edits), complete=True, is_rivalled=is_rivalled)
        # Later steps that agreed with the wrong expression would speak against any edit to it.
        return None if spoiled == self._number or side != self._step.right else Found(side, (edit,), complete=False)

    def _is_a_toss_up(self, edit: Edit) -> bool:
        """An edit mends the left side as well, and no row before or after says which is right."""
        left, steps = self._step.left, self._report.steps
        if self._is_confirmed(left):
            return False
        is_left_open = bool(self._rows) and steps[self._rows[0]].verdict is Verdict.UNDECIDED
        kinds = (*_ON_EITHER_SIDE, *[edit.kind] * is_left_open)
        return self._mends(left, self._step.right, (x for x in self._edits(left, self._step.right) if x.kind in kinds))

    def _has_a_rival(self, edit: Edit) -> bool:
        """The like edit to another term mends it too. Only what the terms mean could say which is right."""
        side, whole = self._step.right, self._place(self._step.right)
        if whole is None or not isinstance(whole.node, Sum):
            return False
        terms = (each.excerpt for each in whole.walk() if each.parent is whole)
        others = [x for x in terms if edit.old.end <= x.start or x.end <= edit.old.start]
        alike = (x for x in self._edits(side, self._step.left) if (x.kind, x.cost) == (edit.kind, edit.cost))
        rivals = (x for x in alike if any(y.start <= x.old.start and x.old.end <= y.end for y in others))
        return self._mends(side, self._step.left, rivals)

    def _mends(self, side: Excerpt, other: Excerpt, edits: Iterable[Edit]) -> bool:
        texts = (rewritten(side, [each]) for each in islice(edits, _MOST_RIVALS))
        likely = (self._likely(self._number, {side: x}) for x in texts if not is_idle(x, side.text, [other.text]))
        return any(each and self._is_proved(each) for each in likely)

    def _is_proved(self, question: Question) -> bool:
        return (self._is_by_form and is_proved_by_form(question)) or is_proved(question)

    def _spoiled_by(self, edits: Sequence[Edit]) -> int | None:
        self._work -= _COST_OF_A_PROOF
        return spoiled_by(self._reading, self._report, edits, self._broken)

    def _carried_down(self, first: Edit) -> list[Edit] | None:
        """With the like edit in each later row that held only because it repeats the slip."""
        edits, text = [first], rewritten(self._step.right, [first])
        for number in self._rows:
            left, right = self._reading.steps[number].left, self._reading.steps[number].right
            if self._report.steps[number].verdict not in HOLDING or self._likely(number, {left: text}):
                break
            for edit in self._like_edits(first, right, left):
                new = rewritten(right, [edit])
                if self._likely(number, {left: text, right: new}) and not is_idle(new, right.text, [text]):
                    edits, text = [*edits, edit], new
                    break
            else:
                return None
        return edits

    def _like_edits(self, model: Edit, side: Excerpt, other: Excerpt) -> Iterator[Edit]:
        def unlikeness(edit: Edit) -> float:
            return edit.cost - 2 * (edit.kind == model.kind) - 3 * (edit.advice == model.advice)

        if side.formula.source is model.old.formula.source:
            for edit in sorted(self._edits(side, other), key=unlikeness)[:_EDITS_PER_LATER_ROW]:
                if self._work > 0 and edit.is_typable and (edit.kind != "letter" or model.kind == "letter"):
                    yield edit
