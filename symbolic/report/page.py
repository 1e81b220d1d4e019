"""The HTML format: one page with no script and nothing to fetch, and the fragment of it that a notebook shows.

It is built as an element tree, so the document's text is escaped exactly once, when the tree is written.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from symbolic.checking.outcome import Outcome, count_verdicts, is_warning
from symbolic.checking.results import CheckedStep, FileReport, Mistake, Verdict
from symbolic.documents.model import PROBLEM_LEVEL, Formula, Location
from symbolic.report import grids, words
from symbolic.report.mathml import Overmark, typeset
from symbolic.report.passages import PagePassage, passages
from symbolic.report.plain import printable, symbols
from symbolic.terms import Trial
from symbolic.terms.evidence import matrix_rows

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_GLYPHS = {
    Verdict.PROVED: "✓",
    Verdict.TESTED: "≈",
    Verdict.REFUTED: "✗",
    Verdict.ASSUMED: "○",
    Verdict.UNDECIDED: "?",
    Verdict.UNREAD: "…",
}
_CONTEXT = 60  # characters of source on each side of a mistake

Child = Element | str | None
Anchors = dict[Formula, str]


def as_page(outcome: Outcome) -> str:
    title = outcome.files[0].path if len(outcome.files) == 1 else words.plural(len(outcome.files), "file")
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        _tag("title", f"{title}: symbolic check"),
        _style(),
    )
    main = _tag("main", _tag("h1", title), *_report(outcome), class_="symbolic")
    return (
        words.PAGE_PREAMBLE + _written(_tag("html", head, _tag("body", main), lang="en", class_="symbolic-page")) + "\n"
    )


def as_fragment(outcome: Outcome, *, claim: bool = False) -> str:
    """For a notebook, whose own typesetter is told to leave it alone. A claim is shown with its steps open."""
    if claim:
        file = outcome.files[0]
        content = [*_text(file, {}, opened=True), *_notes(file)]
    else:
        content = list(_report(outcome))
    return _written(_tag("div", _style(), *content, class_="symbolic tex2jax_ignore mathjax_ignore"))


def _report(outcome: Outcome) -> Iterator[Element]:
    yield _tag("p", words.summary(outcome), class_="summary")
    yield _tag("p", *(_badge(verdict) for verdict in Verdict), class_="legend")
    several = len(outcome.files) > 1
    if several:
        yield _index(outcome.files)
    warnings = [step for step in outcome.steps if is_warning(step.judgement)]
    marked = [mistake.steps[0] for mistake in outcome.mistakes] + warnings
    anchors = {step.sign.formula: f"formula-{number}" for number, step in enumerate(marked, 1)}
    if outcome.mistakes:
        yield _tag("section", _tag("h2", "Mistakes"), *(_mistake(each, anchors) for each in outcome.mistakes))
    if warnings:
        yield _tag("section", _tag("h2", "Warnings"), *(_warning(step, anchors) for step in warnings))
    for number, file in enumerate(outcome.files, 1):
        heading = _tag("h2", file.path if several else "The document")
        remark = file.error or words.emptiness(file)
        said = _tag("p", remark, class_="refuted" if file.error else "quiet") if remark else None
        yield _tag("section", heading, said, *_notes(file), *_text(file, anchors), id=f"file-{number}")


def _index(reports: Sequence[FileReport]) -> Element:
    columns = [_tag("th", name, scope="col") for name in ("file", "mistakes", *Verdict)]
    rows = []
    for number, file in enumerate(reports, 1):
        counts = [len(file.mistakes), *count_verdicts(file.steps).values()]
        cells = [
            _tag("td", str(count), class_=style if count else "quiet")
            for count, style in zip(counts, ("refuted", *Verdict), strict=True)
        ]
        if file.error:
            cells = [_tag("td", "could not be read", colspan=str(len(cells)), class_="refuted")]
        rows.append(_tag("tr", _tag("th", _tag("a", file.path, href=f"#file-{number}"), scope="row"), *cells))
    return _scrolling(_tag("table", _tag("thead", _tag("tr", *columns)), _tag("tbody", *rows)))


def _mistake(mistake: Mistake, anchors: Anchors) -> Element:
    line_start = mistake.start - mistake.location.column + 1
    cut = max(line_start, mistake.start - _CONTEXT)
    before = "…" * (cut > line_start) + mistake.source.text[cut : mistake.start]
    after = re.split("[\r\n]", mistake.source.text[mistake.end : mistake.end + _CONTEXT])[0]
    step = mistake.steps[0]
    return _tag(
        "article",
        _tag(
            "h3",
            _tag("span", "✗ ", class_="refuted"),
            _link(mistake.location, step, anchors),
            ": ",
            _sentence(mistake.message),
        ),
        _scrolling(_step_alone(step)),
        _tag("pre", before, _tag("mark", mistake.text), after),
        _facts({"counterexample": _values(mistake.steps[0].judgement.trial, mistake.sides), **_remedy(mistake)}),
        class_="mistake",
    )


def _warning(step: CheckedStep, anchors: Anchors) -> Element:
    headline, *_ = words.warning(step)
    place = _link(step.location, step, anchors)
    return _tag(
        "article",
        _tag("h3", _tag("span", "? ", class_="undecided"), place, ": ", _sentence(headline)),
        _scrolling(_step_alone(step)),
        _facts({"counterexample": _values(step.judgement.trial), "advice": _to_paste(step)}),
        class_="mistake warning",
    )


def _link(location: Location, step: CheckedStep, anchors: Anchors) -> Element:
    return _tag("a", str(location), href=f"#{anchors[step.sign.formula]}")


def _remedy(mistake: Mistake) -> dict[str, Child]:
    advice = _sentence(mistake.advice) if mistake.advice else None
    if mistake.fix is None:
        return {"hint": advice}
    return {"fix": advice, "write": _tag("code", mistake.fix.strip() or "(delete it)")}


def _sentence(text: str) -> Element:
    """Our messages quote the author's text between backticks."""
    pieces = re.split("`([^`]+)`", text)
    return _tag("span", *(_tag("code", piece) if place % 2 else symbols(piece) for place, piece in enumerate(pieces)))


def _step_alone(step: CheckedStep) -> Element:
    left, right = (re.sub(r"(?<!\\)&|\\\\", " ", side.text) for side in (step.left, step.right))
    if r"\begin" in left + right:  # a case distinction keeps its rows
        left, right = step.left.text, step.right.text
    mark = Overmark(len(left), len(left) + len(step.relation), _GLYPHS[step.verdict], step.verdict)
    return typeset(f"{left}{step.relation} {right}", [mark])


def _notes(file: FileReport) -> Iterator[Element]:
    for note in file.notes:
        yield _tag(
            "p",
            _tag("b", "note "),
            _sentence(f"{words.where(note.location, file.path)}: {note.message}"),
            class_="note",
        )


def _text(file: FileReport, anchors: Anchors, *, opened: bool = False) -> Iterator[Element]:
    """The document's words and formulas, each passage followed by its steps."""
    steps_of: dict[Formula, list[CheckedStep]] = {formula: [] for formula in file.formulas}
    for step in file.steps:
        steps_of.setdefault(step.sign.formula, []).append(step)
    remedies = {mistake.steps[0].sign: _remedy(mistake) for mistake in file.mistakes}
    parts = file.document.parts if file.document and file.steps else ()
    shown = set(filter(lambda part: isinstance(part, Formula), parts))
    for passage in passages([*parts, *(each for each, steps in steps_of.items() if steps and each not in shown)]):
        steps = [step for formula in passage.formulas for step in steps_of.get(formula, ())]
        labels = [_GLYPHS[step.verdict] + (str(k) if len(steps) > 1 else "") for k, step in enumerate(steps, 1)]
        pairs = list(zip(steps, labels, strict=True))
        content = _passage(passage, pairs, anchors)
        details = [_step(step, label, file, remedies.get(step.sign, {}), opened) for step, label in pairs]
        yield _tag("div", content, _tag("div", *details, class_="steps")) if steps else content


def _passage(passage: PagePassage, labelled: Sequence[tuple[CheckedStep, str]], anchors: Anchors) -> Element:
    def typeset_marked(formula: Formula) -> Element:
        own = ((step, label) for step, label in labelled if step.sign.formula is formula)
        marks = [Overmark(step.sign.start, step.sign.end, label, step.verdict) for step, label in own]
        math = typeset(formula.text, marks, display=formula.display)
        if formula in anchors:
            math.set("id", anchors[formula])
        return math

    pieces = [piece if isinstance(piece, str) else typeset_marked(piece) for piece in passage.pieces]
    first, heading = pieces[0], passage.heading
    if any(formula.display for formula in passage.formulas):
        return _tag("div", *pieces, class_="wide display")
    if heading and heading.level < PROBLEM_LEVEL:
        return _tag(f"h{min(heading.level + 2, 6)}", *pieces, class_="title")
    if heading and isinstance(first, str) and first.lstrip().startswith(heading.title):
        pieces[:1] = [_tag("b", heading.title), first.lstrip().removeprefix(heading.title)]
    return _tag("p", *pieces, class_="prose")


def _step(step: CheckedStep, label: str, file: FileReport, remedy: dict[str, Child], opened: bool) -> Element:
    judgement = step.judgement
    refuted = step.verdict is Verdict.REFUTED
    held = step.verdict in (Verdict.PROVED, Verdict.TESTED)
    summary = _tag(
        "summary",
        _tag("b", f"{label} {step.verdict}", class_=step.verdict),
        _tag("span", f" {words.where(step.location, file.path)} ", class_="quiet"),
        _sentence(judgement.reason),
    )
    assumptions = [
        _tag("span", typeset(latex, display=False), place and _tag("span", f" ({place})", class_="quiet"))
        for latex, place in words.assumptions(step)
    ]
    facts = {
        "written": _tag("code", f"{step.left.verbatim.strip()} {step.relation} {step.right.verbatim.strip()}"),
        "read as": _scrolling(typeset(judgement.reading)) if judgement.reading else None,
        "assumes": _tag("div", *assumptions, class_="assumptions") if assumptions else None,
        "proof": "; ".join(judgement.rules),
        "read by": ", ".join(judgement.reading_rules),
        "held" if held else "counterexample": _values(judgement.trial),
        "advice": _to_paste(step),
    }
    details = _tag("details", summary, _facts({**facts, **remedy}))
    if opened or refuted:
        details.set("open", "")
    return details


def _values(trial: Trial | None, sides: tuple[str, str] = words.SIDES) -> Child:
    if trial is None or not grids.has_grids(trial):
        return None if trial is None else words.values(trial, sides)

    def shown(label: str, value: str) -> Element:
        rows = [_tag("span", *(_tag("span", entry) for entry in row)) for row in matrix_rows(value) or ()]
        return _tag("span", f"{label} ", _tag("span", *rows, class_="matrix") if rows else symbols(value))

    settings = (shown(f"{symbols(name)} =", value) for name, value in trial.at.items())
    results = (shown(f"{side} is", value) for side, value in zip(sides, (trial.left, trial.right), strict=True))
    return _tag("div", _tag("div", *settings, class_="assumptions"), _tag("div", *results, class_="assumptions"))


def _to_paste(step: CheckedStep) -> Element | None:
    advice = words.how_to_state(step)
    return _tag("code", advice, class_="paste") if advice else None


def _badge(verdict: Verdict) -> Element:
    return _tag("span", f"{_GLYPHS[verdict]} {verdict}", class_=verdict)


def _facts(facts: dict[str, Child]) -> Element:
    known = {name: fact for name, fact in facts.items() if fact is not None and fact != ""}
    return _tag("dl", *(part for name, fact in known.items() for part in (_tag("dt", name), _tag("dd", fact))))


def _scrolling(element: Element) -> Element:
    """What is too wide for the screen scrolls by itself; browsers then give it a place in the tab order."""
    return _tag("div", element, class_="wide")


def _style() -> Element:
    return _tag("style", files(__package__).joinpath("page.css").read_text(encoding="utf-8"))


def _tag(tag: str, /, *children: Child, **attributes: str) -> Element:
    element = Element(tag, {name.rstrip("_").replace("_", "-"): str(value) for name, value in attributes.items()})
    _append(element, children)
    return element


def _append(element: Element, children: Iterable[Child]) -> None:
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child


def _written(root: Element) -> str:
    return "\n".join(map(printable, tostring(root, encoding="unicode", method="html").split("\n")))
