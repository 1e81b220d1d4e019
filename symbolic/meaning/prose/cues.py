"""What the words before and after a formula say of it: that it is supposed or concluded, and under what conditions."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from symbolic.documents.model import Formula, Heading, Part, Prose
from symbolic.latex.spellings import WHERE_WORDS
from symbolic.meaning.prose import sentences
from symbolic.meaning.prose.phrases import Sentence, families_in
from symbolic.meaning.statements import Cue

_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!e\.g)(?<!i\.d)(?<!\br\.v)(?<!p\.d\.f)(?<!r\.t)[.!?](?=\s|$)"
    r"|[。！？]|\n[ \t\r]*\n"
)
_PARAGRAPH = re.compile(r"\n[ \t\r]*\n")
_CUES = re.compile(
    r"\b(?:(?P<concluded>then|thus|hence|therefore|so|we (?:have|get|obtain|find|see)|follows that|gives?|yields?"
    r"|becomes?|implies|show(?:s|n)?|prove|leads|results|reads|simplif\w+|arrive|note that|recall|because|since)"
    r"|(?P<supposed>let|suppose|assum\w+|if|unless|whether|set|setting|put|putting|defin(?:e|ing)|defined (?:as|by)"
    r"|denot\w+|subject to"
    r"|constraint|provided|requir\w+|choos\w+|solve|satisf\w+|consider"
    r"|not true|wrong\w*|false)"
    r"|(?P<near>where|with|for(?: any| all| every| some)?|when(?:ever)?|at|given(?: that)?|such that"
    r"|substitut\w+|take|write)"
    r"(?=[\s:]*⟦))\b",
    re.IGNORECASE,
)
_WHERE = re.compile(rf"^[\s,，]*(?:{'|'.join(sorted(WHERE_WORDS))}|Where|[Hh]ere|in which)(?![a-z])")
_CONDITION = re.compile(
    r"[\s,(]*(?:(?:valid |which holds )?(?:for|if|when|whenever|provided|as long as|where|with|on|since)"
    r"(?: all| any| every| each| that)?)?[\s,]*",
    re.IGNORECASE,
)
_THEOREM = re.compile(r"\b(?:Theorem|Lemma|Proposition|Corollary|Claim)\b[\s\d.]*[:.]|\b(?:Show|Prove) that\b")
_PROOF = re.compile(r"\b(?:Proof|Solution)\b[\s\d]*[:.]")
_HINT = re.compile(
    r"(?<!identically )distribut|densit|standardi[sz]ed|mean zero|zero[- ]mean|unit variance|uncorrelated|unbiased"
    r"|symmetric|indicator",
    re.IGNORECASE,
)
_DEPENDENT = re.compile(r"(?<!un)correlated|\bdependent\b(?! variable)|without replacement|not (?:be )?independent")
_SPECIAL_CASE = re.compile(
    r"\bin the (?:\w+ )?(?:case|limit)\b|asymptotic|\bgrows\b|\blarge (?:samples?|⟦)|standardi[sz]ed (?:\w+ )?variable"
    r"|in particular|special case|for (?:example|instance)|e\.g|\b(?:standard(?! (?:dev|err))|fair|balanced|symmetric)\b"
    r"|\b(?:with|for) (?:only |just )?(?:one|two|three|a single)\b(?! (?:ind|rand|var|const|real))",
    re.IGNORECASE,
)
_NARROWED = re.compile(r"loss of generality|w\.?l\.?o\.?g|for simplicity", re.IGNORECASE)
_SECTION = 7  # headings below this level, such as "Proof", start no new subject
_LONGEST_SENTENCE = 1500


@dataclass(slots=True)
class Lead:
    """The prose that leads up to one formula."""

    cue: Cue = Cue.NONE
    words: str = ""
    number: int = 0  # its position among the formulas
    reach: float = math.inf  # the last formula for which a value that it sets holds
    in_theorem: bool = False
    doubt: str = ""  # why what it says first may rest on something that is not known
    dependent: bool = False  # its sentence says that a sample's entries depend on each other
    families: frozenset[str] = frozenset()  # the distributions that its sentence has named so far, by first symbol
    givens: list[str] = field(default_factory=list)  # LaTeX: the models that its sentence states in words
    hints_at_model: bool = False
    conditioned_by: list[Formula] = field(default_factory=list)  # the bounds that follow it
    is_condition: bool = False  # it follows "if" or "when", so it is a condition even as an equation
    explained_by: list[Formula] = field(default_factory=list)  # the formulas of a "where" that follows it


def read_prose(parts: Sequence[Part]) -> dict[Formula, Lead]:
    reader = _Reader()
    for part in parts:
        if isinstance(part, Prose):
            reader.prose(part.text)
        elif isinstance(part, Formula):
            reader.formula(part)
        elif isinstance(part, Heading):
            reader.end_sentence()
            reader.hints &= part.level > _SECTION
            reader.narrowed &= part.level > _SECTION
            reader.prose(f"\n\n{part.title}:\n\n")
    reader.end_sentence()
    return reader.leads


class _Reader:
    def __init__(self) -> None:
        self.leads: dict[Formula, Lead] = {}
        self.sentence, self.previous = "", ""  # the k-th formula of the sentence stands in it as ⟦k⟧
        self.formulas: list[Formula] = []
        self.in_theorem = self.hints = False
        self.reaching: list[Lead] = []  # those whose values hold up to the next display
        self.last: Formula | None = None
        self.explained: Formula | None = None
        self.conditioned: Formula | None = None
        self.narrowed = False
        self.pending: list[str] = []  # givens from sentences that have no formula

    def prose(self, text: str) -> None:
        text = text.replace("⟦", "").replace("⟧", "")
        if self.last and _WHERE.match(text):
            self.explained = self.explained or self.last
        if self.last and (_CONDITION.fullmatch(text) or (self.conditioned and text.strip(" ,\n") == "and")):
            self.conditioned = self.conditioned or self.last
        elif text.strip():
            self.conditioned = None
        marks = [
            (match.start(), pattern is _THEOREM) for pattern in (_THEOREM, _PROOF) for match in pattern.finditer(text)
        ]
        self.in_theorem = max(marks)[1] if marks else self.in_theorem
        position = 0
        for end in _SENTENCE_END.finditer(text):
            self.sentence += text[position : end.start()]
            position = end.end()
            # Markdown sets a display off with blank lines, in the middle of a sentence.
            if _PARAGRAPH.fullmatch(end[0]) and (not text[: end.start()].strip() or not text[position:].strip()):
                self.sentence += " "
            else:
                self.end_sentence()
        self.sentence += text[position:]
        self.last = None if text.strip() else self.last

    def formula(self, formula: Formula) -> None:
        if len(self.sentence) > _LONGEST_SENTENCE:
            self.end_sentence()
        self.sentence += f"⟦{len(self.formulas)}⟧"
        displays = [k for k, earlier in enumerate(self.formulas) if earlier.display]
        clause = self.sentence.partition(f"⟦{displays[-1]}⟧")[2] if displays else self.sentence
        self.formulas.append(formula)
        words = " ".join((self.previous, self.sentence)[len(clause) > 20 :])
        self.leads[formula] = Lead(
            _cue(clause, formula.display), words, len(self.leads), math.inf, self.in_theorem, hints_at_model=self.hints
        )
        if self.narrowed or _SPECIAL_CASE.search(self.sentence):
            self.leads[formula].doubt = "the text speaks of a special case"
        self.leads[formula].families = frozenset(family.symbols[0] for family in families_in(clause))
        self.leads[formula].givens, self.pending = self.pending, []
        if self.conditioned is not None and not formula.display:
            self.leads[self.conditioned].conditioned_by.append(formula)
            self.leads[formula].is_condition = re.search(r"\b(?:if|when|for)\s*⟦\d+⟧$", self.sentence) is not None
        if self.explained is not None:
            self.leads[self.explained].explained_by.append(formula)
        self.last = formula
        self.reaching.append(self.leads[formula])
        if formula.display:
            self.conditioned = None
            for lead in self.reaching[:-1]:
                lead.reach = min(lead.reach, self.leads[formula].number)
            del self.reaching[:-1]
            if re.search(r"\.\s*(\\\\)?\s*(\\end\{[a-z*]+\})?\s*$", formula.text):
                self.end_sentence()

    def end_sentence(self) -> None:
        for number, given in sentences.stated_in(Sentence(self.sentence, [formula.text for formula in self.formulas])):
            holder = self.formulas[number if number < len(self.formulas) else 0] if self.formulas else None
            (self.leads[holder].givens if holder else self.pending).append(given)
        leads = [self.leads[formula] for formula in self.formulas]
        if any(lead.cue is Cue.CONCLUDED for lead in leads):  # "For c = 0 we get ..." has had its say
            for lead in (lead for lead in leads if lead.cue is Cue.SUPPOSED):
                lead.reach = leads[-1].number
        if _DEPENDENT.search(self.sentence):
            for formula in self.formulas:
                self.leads[formula].dependent = True
        self.hints |= _HINT.search(self.sentence) is not None
        self.narrowed |= _NARROWED.search(self.sentence) is not None
        self.previous = self.sentence[-200:] if self.sentence.strip() else self.previous
        self.sentence, self.formulas, self.explained, self.conditioned, self.last = "", [], None, None, None


def _cue(clause: str, display: bool) -> Cue:
    """The last cue in the clause counts. A weak one, such as "for", reaches only the formulas right after it."""
    for match in reversed(list(_CUES.finditer(clause))):
        between = re.sub(r"⟦\d+⟧|\band\b|[\s,:]", "", clause[match.end() :])
        if match["concluded"]:
            return Cue.CONCLUDED
        if not between or (match["supposed"] and not (display and "," in clause[match.end() :].rpartition("⟧")[0])):
            return Cue.SUPPOSED
    return Cue.NONE
