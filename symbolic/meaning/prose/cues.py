"""What the words before and after a formula say of it: that it is supposed or concluded, and under what conditions."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from symbolic.documents.model import Formula, Heading, Part, Prose
from symbolic.meaning.prose import sentences, wording
from symbolic.meaning.prose.phrases import FORMULA, Sentence, families_in
from symbolic.meaning.statements import Cue

_SECTION = 7  # headings below this level, such as "Proof", start no new subject
_LONGEST_SENTENCE = 1500
_FULL_STOP = re.compile(r"\.\s*(\\\\)?\s*(\\end\{[a-z*]+\})?\s*$")


@dataclass(slots=True)
class Lead:
    """The prose round one formula."""

    cue: Cue = Cue.NONE
    words: str = ""  # its sentence so far; for a model, all of it
    number: int = 0  # its position among the formulas
    reach: float = math.inf  # the last formula for which a value that it sets holds
    in_theorem: bool = False
    hints_at_model: bool = False  # the section has said more of a distribution than was read
    doubt: str = ""  # why it may not be meant in general
    log_base: int | None = None  # where the text has said that `\\log` is not natural
    dependent: bool = False  # its sentence speaks of variables that depend on each other
    general: bool = False  # its sentence leaves a special case behind
    families: frozenset[str] = frozenset()  # the distributions named just before it, by first symbol
    givens: list[str] = field(default_factory=list)  # LaTeX: the models that its sentence states in words
    explained_by: list[Formula] = field(default_factory=list)  # the formulas of a "where" that follows it
    conditioned_by: list[Formula] = field(default_factory=list)  # the bounds that follow it
    is_condition: bool = False  # it follows "if" or "when", so it is a condition even as an equation


def read_prose(parts: Sequence[Part]) -> dict[Formula, Lead]:
    reader = _Reader()
    for part in parts:
        if isinstance(part, Prose):
            reader.prose(part.text)
        elif isinstance(part, Formula):
            reader.formula(part)
        elif isinstance(part, Heading):
            reader.heading(part)
    reader.end_sentence()
    return reader.leads


@dataclass(slots=True)
class _Reader:
    leads: dict[Formula, Lead] = field(default_factory=dict)
    sentence: str = ""  # its k-th formula stands in it as ⟦k⟧
    formulas: list[Formula] = field(default_factory=list)
    previous: str = ""  # the end of the sentence before
    naming: str = ""  # the last words since the last formula that name a distribution
    in_theorem: bool = False
    hints: bool = False
    narrowed: bool = False
    log_base: int | None = None
    last: Formula | None = None  # the formula that the next words follow directly
    explained: Formula | None = None
    conditioned: Formula | None = None
    reaching: list[Lead] = field(default_factory=list)  # those whose values still hold
    pending: list[str] = field(default_factory=list)  # givens from sentences that have no formula

    def heading(self, heading: Heading) -> None:
        self.end_sentence()
        if heading.level <= _SECTION:
            self.hints = self.narrowed = False
        self.prose(f"{heading.title}:")
        self.end_sentence()

    def prose(self, text: str) -> None:
        text = text.replace("⟦", "").replace("⟧", "")
        self._link(text)
        marks = [
            (found.start(), mark is wording.THEOREM)
            for mark in (wording.THEOREM, wording.PROOF)
            for found in mark.finditer(text)
        ]
        self.in_theorem = max(marks)[1] if marks else self.in_theorem
        first, last = len(text) - len(text.lstrip()), len(text.rstrip())
        position = 0
        for end in wording.SENTENCE_END.finditer(text):
            self.sentence += text[position : end.start()]
            position = end.end()
            if not end[0].isspace():
                self.end_sentence()
            elif first < end.start() < last or (end.start() < first < last and not self.formulas):
                self.end_sentence()
                self._end_reach(self.reaching, len(self.leads) - 1)
            else:
                self.sentence += " "  # Markdown sets a display off with blank lines, in the middle of a sentence
        self.sentence += text[position:]

    def _link(self, text: str) -> None:
        """Notes whether the words tie the formulas after them to the one before."""
        if self.last and wording.WHERE.match(text):
            self.explained = self.explained or self.last
        if self.last and (wording.BOUNDED.fullmatch(text) or (self.conditioned and text.strip(" ,\n") == "and")):
            self.conditioned = self.conditioned or self.last
        elif text.strip():
            self.conditioned = None
        self.last = None if text.strip() else self.last

    def formula(self, formula: Formula) -> None:
        if len(self.sentence) > _LONGEST_SENTENCE:
            self.end_sentence()
        self.sentence += f"⟦{len(self.formulas)}⟧"
        lead = self.leads[formula] = self._lead(formula)
        self.formulas.append(formula)
        self.last, self.naming, self.pending = formula, "", []
        if self.conditioned and not formula.display:
            self.leads[self.conditioned].conditioned_by.append(formula)
            lead.is_condition = wording.CONDITIONAL.search(self.sentence) is not None
        if self.explained:
            self.leads[self.explained].explained_by.append(formula)
        if formula.display:
            self.conditioned = None
            self._end_reach(self.reaching, lead.number)
        self.reaching.append(lead)
        if formula.display and _FULL_STOP.search(formula.text):
            self.end_sentence()

    def _lead(self, formula: Formula) -> Lead:
        displays = [k for k, earlier in enumerate(self.formulas) if earlier.display]
        clause = self.sentence.partition(f"⟦{displays[-1]}⟧")[2] if displays else self.sentence
        qualified = self.narrowed or any(
            words.search(self.sentence) for words in (wording.QUALIFIED, wording.QUALIFIED_IN_CHINESE)
        )
        self._note_log_base()
        return Lead(
            _cue(clause, formula.display),
            self.sentence if len(clause) > 20 else f"{self.previous} {self.sentence}",
            len(self.leads),
            in_theorem=self.in_theorem,
            hints_at_model=self.hints,
            doubt="the text speaks of a special case" if qualified else "",
            log_base=self.log_base,
            general=wording.GENERAL.search(clause) is not None,
            families=frozenset(family.symbols[0] for family in families_in(clause) or families_in(self.naming)),
            givens=self.pending,
        )

    def _note_log_base(self) -> None:
        if found := wording.LOG_BASE.search(self.sentence):
            self.log_base = int(found[1] or found[2])

    def _end_reach(self, leads: list[Lead], last: int) -> None:
        for lead in leads:
            lead.reach = min(lead.reach, last)
        leads.clear()

    def end_sentence(self) -> None:
        leads, texts = [self.leads[formula] for formula in self.formulas], [formula.text for formula in self.formulas]
        for number, given in sentences.stated_in(Sentence(self.sentence, texts)):
            (leads[number if number < len(leads) else 0].givens if leads else self.pending).append(given)
        if any(lead.cue is Cue.CONCLUDED for lead in leads):  # "For c = 0 we get ..." has had its say
            self._end_reach([lead for lead in leads if lead.cue is Cue.SUPPOSED], leads[-1].number)
        dependent = wording.DEPENDENT.search(self.sentence) is not None
        for number, lead in enumerate(leads):
            lead.dependent = dependent
            if r"\sim" in texts[number]:
                rest = self.sentence.partition(f"⟦{number}⟧")[2]
                lead.words += re.sub(FORMULA, lambda found: texts[int(found[0][1:-1])], rest).partition(r"\sim")[0]
        ending = self.sentence.rpartition("⟧")[2]
        self.naming = ending if families_in(ending) else self.naming
        self._note_log_base()
        self.hints |= wording.HINT.search(self.sentence) is not None
        self.narrowed |= wording.NARROWED.search(self.sentence) is not None
        self.previous = self.sentence[-200:] if self.sentence.strip() else self.previous
        self.sentence, self.formulas, self.explained, self.conditioned, self.last = "", [], None, None, None


def _cue(clause: str, display: bool) -> Cue:
    """The last cue in the clause counts. A weak one, such as "for", reaches only the formulas right after it."""
    for match in reversed(list(wording.CUES.finditer(clause))):
        rest = clause[match.end() :]
        if match["concluded"]:
            return Cue.CONCLUDED
        is_adjacent = not re.sub(rf"{FORMULA}|\band\b|[\s,:]", "", rest)
        if is_adjacent or (match["supposed"] and not (display and "," in rest)):
            return Cue.SUPPOSED
    return Cue.NONE
