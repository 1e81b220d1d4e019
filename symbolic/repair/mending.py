"""From a mistake to what the author should write instead."""

from __future__ import annotations

from symbolic.checking import by_form
from symbolic.checking.evidence import is_arithmetic
from symbolic.checking.results import FileReport, Mistake, Verdict
from symbolic.documents.model import Excerpt
from symbolic.latex.syntax import Product, Signed, Sum
from symbolic.latex.tokens import TokenKind, scan
from symbolic.meaning import Reading, Role, Step
from symbolic.meaning.rewriting import has, names_in
from symbolic.records import replace
from symbolic.repair.candidates import place_of
from symbolic.repair.difference import difference
from symbolic.repair.edits import retyped, rewritten
from symbolic.repair.search import FixSearch, Found
from symbolic.repair.trial import HOLDING
from symbolic.terms import Binder, Op, build

_ADDING = ("factor", "term", "function")
_LIKELY = ("sign", "exponent", "inverse")
_SELF_EVIDENT = ("sign", "variable", "braces", "relation")
_LONGEST_SHOWN_WHOLE = 70  # characters


def mend(reading: Reading, report: FileReport, index: int) -> Mistake:
    """`report.mistakes[index]` with a proved fix and its description, or else with a hint where there is one."""
    mistake = report.mistakes[index]
    found = FixSearch(reading, report, mistake).run()
    if found is None:
        step = mistake.steps[0]
        question = reading.steps[report.steps.index(step)].question
        return replace(mistake, advice=difference(question, step.judgement.trial, mistake.sides))
    start, end = _extent(found, reading)
    fix, advice = retyped(found.edits, start, end), found.edits[0].advice
    if not found.complete:
        advice += f": `{' '.join(fix.split())}` mends this step, but the steps after it must change too"
        return replace(mistake, advice=advice)
    number = report.steps.index(mistake.steps[0])
    is_well_founded = _is_well_founded(found, mistake, reading.steps[number]) and not found.is_rivalled
    mistake = replace(mistake, has_likely_edit=is_well_founded or found.edits[0].kind in _LIKELY)
    is_placed = len(mistake.steps) > 1 or not (
        _starts_unconfirmed(reading, report, number)
        or _rests_on_the_unchecked(reading, report, number)
        or _is_unplaced(report, number, found)
        or _puts_back(found, mistake)
    )
    # An edit to the side that was not blamed may as well bend it to the slip.
    is_placed &= found.side.source_span == (mistake.start, mistake.end) or found.edits[0].kind in _SELF_EVIDENT
    if not (is_well_founded and is_placed):
        return replace(mistake, advice=f"perhaps {advice}: `{' '.join(fix.split())}` would hold")
    if later := len(found.edits) - 1:
        advice += ", and the next expression follows suit" if later == 1 else f", and the next {later} follow suit"
    if found.side.source_span != (mistake.start, mistake.end) and found.side != mistake.steps[0].sign:
        mistake = replace(
            mistake, message="the two sides of this step differ", sides=("the left side", "the right side")
        )
    return replace(mistake, source=found.side.formula.source, start=start, end=end, fix=fix, advice=advice)


def _starts_unconfirmed(reading: Reading, report: FileReport, number: int) -> bool:
    """Where the step before it could not be checked, the slip may be there, and the edit would then copy it."""
    pairs = zip(reading.steps[:number], report.steps, strict=False)
    before = (checked for step, checked in pairs if step.question.role is not Role.ASSUMPTION)
    return any(each.right == report.steps[number].left and each.verdict not in HOLDING for each in before)


def _rests_on_the_unchecked(reading: Reading, report: FileReport, number: int) -> bool:
    """The slip may as well be in an earlier result that was put into the step."""
    assumes, sources = report.steps[number].judgement.assumes, reading.steps[number].sources
    used = (source.step for text, source in sources.items() if text in assumes and source.step is not None)
    return any(k < number and report.steps[k].verdict is Verdict.UNDECIDED for k in used)


def _is_unplaced(report: FileReport, number: int, found: Found) -> bool:
    """Where no step confirms its left side, little shows which side has the slip."""
    step = report.steps[number]
    before = [each.verdict for each in report.steps[:number] if each.right == step.left]
    if any(verdict in HOLDING for verdict in before):
        return False
    bends_a_definition = found.side == step.left and bool(before)
    side = found.side.text.strip()
    pads_the_result = len(side) > 1 and retyped(found.edits[:1], *found.side.source_span).strip() in (
        f"{side}-1",
        f"{side}+1",
    )
    fails_again = any(x.left == step.right and x.verdict is Verdict.REFUTED for x in report.steps[number:])
    return bends_a_definition or pads_the_result or fails_again


def _puts_back(found: Found, mistake: Mistake) -> bool:
    """It undoes all that the row did, which was to strike out a term or to put in a number."""
    step, edit = mistake.steps[0], found.edits[0]
    other = step.left if found.side == step.right else step.right
    is_added = len(_letters(edit.text)) > len(_letters(edit.old.text))
    is_added &= edit.kind == "term" or (edit.old.text[:1].isdigit() and edit.old.text not in edit.text)
    return is_added and _letters(rewritten(found.side, [edit])) == _letters(other.text)


def _letters(text: str) -> list[str]:
    return sorted(each.text for each in scan(text) if each.kind is TokenKind.NAME and each.text not in ("e", "exp"))


def _is_well_founded(found: Found, mistake: Mistake, step: Step) -> bool:
    """Whether the edit undoes a slip, rather than papering over something that the text has left unsaid."""
    edit, claim = found.edits[0], step.question.claim
    if step.question.role is Role.ILL_SHAPED:
        return edit.kind in ("transpose", "order")
    if edit.kind == "number" and edit.old.text.strip() in step.values:
        return False
    is_doubled = edit.old.text.strip() * 2 in "".join(found.side.text.split())
    if edit.kind == "function" and not (edit.text or is_doubled):
        return False  # a function is lost far more often than added, and then it is lacking elsewhere
    if len(mistake.steps) > 1:
        return True  # the chain has the right value on both sides of it
    if claim is None or by_form.RULE in mistake.steps[0].judgement.reading_rules:
        return edit.kind == "sign"  # any other edit to its form may only hide what its parts mean
    if step.values and found.side == step.left and names_in(claim.left) and not names_in(claim.right):
        return False  # it would bend the formula to the numbers that were put into it
    both = build.add(claim.left, claim.right)
    depends_on_a_case = edit.kind in ("sign", "relation") and has(both, Op.ABS, Op.SIGN, Op.IF, Op.MAX, Op.MIN)
    # Swapping a letter or dropping a term often makes a step true by hiding what it rests on.
    is_closed = not step.question.doubts
    is_off_by_one = is_closed and "".join(edit.old.text.split()) in (f"{edit.text}-1", f"{edit.text}+1")
    drops = edit.kind == "term" and len(edit.text) < len(edit.old.text) and not is_off_by_one
    drops |= r"\sum" in edit.old.text and not any(sign in edit.text for sign in (r"\sum", r"\prod"))
    # What is missing from the step may as well be missing from a definition that it rests on.
    is_defined = edit.kind == "function" and any(source.step is not None for source in step.sources.values())
    papers_over = edit.kind == "letter" or drops or is_defined or (edit.kind in _ADDING and not is_closed)
    is_worked_number = is_arithmetic(claim) and not has(both, *Binder)  # nothing shows which number is the wrong one
    return not (papers_over or depends_on_a_case or is_worked_number)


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
