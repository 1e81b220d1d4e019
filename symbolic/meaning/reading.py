"""A document, with its givens, to steps: outline, cues, how each topic uses its letters, then sentence by sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from symbolic.documents.model import Document, Excerpt, Formula, Given, Note, Skip
from symbolic.errors import InputError
from symbolic.latex import Chain, LatexError
from symbolic.latex.syntax import Comparison, Node, factors, listed
from symbolic.meaning.binding.declarations import Dependence, Retraction, Revisited
from symbolic.meaning.binding.scope import Lasts, Scope
from symbolic.meaning.elaboration.usage import Usage, survey
from symbolic.meaning.names import Name, estimated_by, written_name
from symbolic.meaning.obligations import descriptions
from symbolic.meaning.obligations.domains import facts_of
from symbolic.meaning.obligations.givens import learn
from symbolic.meaning.passages import chains_of, first_name, is_bounding
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.prose.cues import Cues, Lead, read_prose
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.prose.outline import outline
from symbolic.meaning.reader import Reader
from symbolic.meaning.steps import Origin, Source, Step

_LOOKED_AT = 200  # how much of what follows a theorem is looked through
_MOMENT_OF_ESTIMATE = re.compile(r"(?:E|Var|Cov|Bias|MSE)\W.*\\(?:wide)?hat", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Reading:
    document: Document
    given: tuple[str, ...]
    steps: tuple[Step, ...]
    notes: tuple[Note, ...]


def read_document(document: Document, given: Sequence[str] = ()) -> Reading:
    walk = Walk(document, given)
    walk.run()
    return Reading(document, tuple(given), tuple(walk.reader.steps), (*document.notes, *walk.reader.notes))


def usage_of(texts: Sequence[str]) -> Usage:
    return survey(node for text in texts for chain in chains_of(text) for node in _nodes(chain))


def _nodes(chain: Chain) -> Iterator[Node]:
    nodes = tuple(side.node for side in chain.sides if side and side.node)
    if len(nodes) == len(chain.signs) + 1 > 1:
        yield Comparison(nodes, tuple(sign.text for sign in chain.signs))
    else:
        yield from nodes


def setting_with(given: Sequence[str], texts: Sequence[str], *, lenient: bool) -> Setting:
    """The setting for these formulas, with the user's givens learned."""
    setting = Setting(Scope(source=Source(Origin.GIVEN)), usage_of([*given, *texts]), lenient)
    # Models come first, so that the order of the givens does not matter.
    for text in sorted(given, key=lambda text: r"\sim" not in text):
        try:
            learn(setting, Formula.standalone(text, "--given"), chains_of(text), replacing=False)
        except LatexError as error:
            problem = f"at column {error.start + 1}: {error.message}"
            raise InputError(f"the given '{text}' cannot be used, {problem}") from None
    return setting.seen(source=Source(Origin.STATED))


def _texts(topic: Sequence[Cues]) -> list[str]:
    items = (item for cues in topic for item in cues.sentence.items if not isinstance(item, Skip))
    described = (each for cues in topic for each in cues.descriptions)
    said = (text for each in described for text in (*each.names, *descriptions.formulas_of(each)))
    return [*((item.formula if isinstance(item, Given) else item).text for item in items), *said]


def _mentioned(cues: Cues) -> set[str]:
    """The names that lead a formula with no relation, in a sentence that was not understood."""
    formulas = (formula for formula, lead in cues.leads.items() if not lead.is_known)
    sides = (chain.sides[0] for formula in formulas for chain in chains_of(formula.text) if not chain.signs)
    names = (written_name(factors(item)[0]) for side in sides if side and side.node for item in listed(side.node))
    return {text for name in names if name for text in (name.stem, name.subscripted)}


class Walk:
    def __init__(self, document: Document, given: Sequence[str]) -> None:
        sentences = read_prose(outline(document.parts))
        self.topics = [list(group) for _, group in groupby(sentences, lambda cues: id(cues.sentence.place.topic))]
        self.given = given
        texts = [text for topic in self.topics for text in _texts(topic)] if given else []
        self.reader = Reader(setting_with(given, texts, lenient=True))
        self.comments: list[Formula] = []  # in an exercise, with no formula after them yet: they may head the next
        self.skipped: list[int | None] = []

    def run(self, last: Formula | None = None) -> None:
        outer = inner = Usage()
        exercise = None
        for topic in self.topics:
            place = topic[0].sentence.place
            if place.exercise is None or place.exercise is not exercise:
                inner, exercise = outer, place.exercise
            inner = self._enter(topic, inner)
            outer = outer if exercise else inner
            for position, cues in enumerate(topic):
                self._sentence(
                    cues, topic[position + 1 : position + _LOOKED_AT] if cues.sentence.place.in_theorem else []
                )
                if last in cues.leads:
                    return

    def _enter(self, topic: Sequence[Cues], earlier: Usage) -> Usage:
        """A topic's letters are settled by itself and by what came before it, never by what comes after."""
        described = (each for cues in topic for each in cues.descriptions if not each.is_of_matrices)
        kinds = {Word.RANDOM, Word.CONSTANT, Word.IID}
        scalars = {name for each in described if each.traits & kinds or each.law for name in each.names}
        own = usage_of([*self.given, *(each.text for each in self.comments), *_texts(topic)])
        usage = own.after(earlier, scalars | own.modelled)
        letters = frozenset(Name(each) for text in own.letters for each in (text, estimated_by(text) or text))
        self.reader.setting = replace(self.reader.setting.seen(letters=letters), usage=usage)
        self.reader.tails.clear()
        return usage

    def _sentence(self, cues: Cues, later: Sequence[Cues]) -> None:
        reader, formulas = self.reader, cues.sentence.formulas
        reader.setting = reader.setting.seen(place=cues.sentence.place)
        if cues.retracts or any(lead.mentions(Word.IDENTITY) for lead in cues.leads.values()):
            reader.setting.scope.declare(Retraction(only_conditions=not cues.retracts))
        if cues.speaks_of_dependence:
            reader.setting.seen(source=Source(Origin.STATED)).scope.declare(Dependence(), Lasts.TOPIC)
        for text in sorted(_mentioned(cues)):
            reader.setting.scope.declare(Revisited(text))
        pending = list(cues.descriptions)
        for item in cues.sentence.items:
            if isinstance(item, Skip):
                self.skipped.append(item.line)
            elif isinstance(item, Given):
                self.comments.append(item.formula)
                if cues.sentence.place.exercise is None:
                    self._learn_comments()
            else:
                self._learn_comments()
                where = reader.setting.seen(source=Source(Origin.STATED, Excerpt(item, 0, 1).location))
                while pending and (pending[0].before <= formulas.index(item) or item is formulas[-1]):
                    descriptions.declare(where, pending.pop(0))
                if not (cues.descriptions and item.text.rstrip().endswith(r"\sim")):  # its law was in the prose
                    self._formula(item, cues.leads[item], later)
        for description in pending:
            descriptions.declare(reader.setting.seen(source=Source(Origin.STATED)), description)

    def _formula(self, formula: Formula, lead: Lead, later: Sequence[Cues]) -> None:
        reader, chains = self.reader, chains_of(formula.text)
        reader.setting.usage.log_base = lead.log_base
        for explanation in lead.explained_by:
            reader.define_early(explanation, chains_of(explanation.text))
        if later and _MOMENT_OF_ESTIMATE.search(formula.text):
            # A theorem may speak of estimators that only its proof defines.
            for each in (each for cues in later for each in cues.leads):
                estimates = [chain for chain in chains_of(each.text) if estimated_by(first_name(chain) or "")]
                reader.define_early(each, estimates, Lasts.SENTENCE)
        conditions = tuple(
            fact
            for each, is_condition in (() if all(map(is_bounding, chains)) else lead.conditioned_by)
            for chain in chains_of(each.text)
            if is_bounding(chain) or (is_condition and chain.signs and chain.sides[0])
            for fact in facts_of(reader.setting, each, chain)
        )
        reader.read(formula, chains, lead, self.skipped, conditions)
        if any(chain.signs for chain in chains):
            self.skipped = []

    def _learn_comments(self) -> None:
        while self.comments:
            formula = self.comments.pop(0)
            source = Source(Origin.GIVEN, Excerpt(formula, 0, 1).location)
            try:
                learn(self.reader.setting.seen(source=source), formula, chains_of(formula.text))
            except LatexError as error:
                location = Excerpt(formula, error.start, error.start + 1).location
                self.reader.notes.append(Note(location, f"this given cannot be used: {error.message}"))
