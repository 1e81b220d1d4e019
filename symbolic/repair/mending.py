"""From a mistake to what the author should write instead."""

from __future__ import annotations

from dataclasses import replace

from symbolic.checking.results import FileReport, Mistake
from symbolic.documents.model import Excerpt
from symbolic.latex.syntax import Product, Signed, Sum
from symbolic.meaning import Reading
from symbolic.repair.candidates import place_of
from symbolic.repair.difference import difference
from symbolic.repair.edits import retyped
from symbolic.repair.search import Found, Search

_LONGEST_SHOWN_WHOLE = 70  # characters


def mend(reading: Reading, report: FileReport, index: int) -> Mistake:
    """`report.mistakes[index]` with a proved fix and its description, or else with a hint where there is one."""
    mistake = report.mistakes[index]
    found = Search(reading, report, mistake).run()
    if found is None:
        step = mistake.steps[0]
        question = reading.steps[report.steps.index(step)].question
        return replace(mistake, advice=difference(question, step.judgement.trial, mistake.sides))
    start, end = _extent(found, reading)
    fix, advice = retyped(found.edits, start, end), found.edits[0].advice
    if not found.complete:
        advice += f": `{' '.join(fix.split())}` mends this step, but the steps after it must change too"
        return replace(mistake, advice=advice)
    if later := len(found.edits) - 1:
        advice += ", and the next expression follows suit" if later == 1 else f", and the next {later} follow suit"
    if found.side.source_span != (mistake.start, mistake.end) and found.side != mistake.steps[0].sign:
        mistake = replace(
            mistake, message="the two sides of this step differ", sides=("the left side", "the right side")
        )
    return replace(mistake, source=found.side.formula.source, start=start, end=end, fix=fix, advice=advice)


def _extent(found: Found, reading: Reading) -> tuple[int, int]:
    """The source text to show and replace: the whole side if it is short, else the part that the edit is in."""
    last = found.edits[-1].old
    rows = (step.right for step in reading.steps if step.right.formula is last.formula)
    last_side = next((row for row in rows if row.start <= last.start and last.end <= row.end), found.side)
    ends = (_context(found.side, found.edits[0].old), _context(last_side, last))
    spans = [excerpt.source_span for excerpt in (*ends, *(edit.old for edit in found.edits))]
    return min(start for start, _ in spans), max(end for _, end in spans)


def _context(side: Excerpt, edited: Excerpt) -> Excerpt:
    expression = place_of(side)
    for place in expression.walk() if expression else ():
        text = place.excerpt.verbatim
        is_unit = place.parent is None or isinstance(place.node, Sum | Signed | Product) or place.is_term
        holds_edit = place.node.start <= edited.start and edited.end <= place.node.end
        if is_unit and holds_edit and len(text) <= _LONGEST_SHOWN_WHOLE and "\n" not in text:
            return place.excerpt
    around = (place.excerpt for place in expression.walk()) if expression else ()
    holding = [each for each in around if each.start <= edited.start and edited.end <= each.end and each != edited]
    return min(holding, key=lambda each: each.end - each.start, default=edited)
