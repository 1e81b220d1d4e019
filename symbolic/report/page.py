"""The HTML format: one page with no script and nothing to fetch, and the fragment of it that a notebook shows.

It is built as an element tree, so the document's text is escaped exactly once, when the tree is written.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from symbolic.checking.outcome import Outcome, count_verdicts
from symbolic.checking.results import CheckedStep, FileReport, Mistake, Verdict
from symbolic.documents.model import Formula, Location
from symbolic.report import grids, words
from symbolic.report.mathml import Mark, typeset
from symbolic.report.plain import printable, symbols
from symbolic.terms import Trial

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
        content = [*_formulas(file, opened=True), *_notes(file)]
    else:
        content = list(_report(outcome))
    return _written(_tag("div", _style(), *content, class_="symbolic tex2jax_ignore mathjax_ignore"))


def _report(outcome: Outcome) -> Iterator[Element]:
    yield _tag("p", words.summary(outcome), class_="summary")
    yield _tag("p", *(_badge(verdict) for verdict in Verdict), class_="legend")
    several = len(outcome.files) > 1
    if several:
        yield _index(outcome.files)
    if outcome.mistakes:
        yield _tag("section", _tag("h2", "Mistakes"), *map(_mistake, outcome.mistakes))
    for number, file in enumerate(outcome.files, 1):
        heading = _tag("h2", file.path if several else "Steps")
        remark = file.error or words.emptiness(file)
        said = _tag("p", remark, class_="refuted" if file.error else "quiet") if remark else None
        yield _tag("section", heading, said, *_notes(file), *_formulas(file), id=f"file-{number}")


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


def _mistake(mistake: Mistake) -> Element:
    line_start = mistake.start - mistake.location.column + 1
    cut = max(line_start, mistake.start - _CONTEXT)
    before = "…" * (cut > line_start) + mistake.source.text[cut : mistake.start]
    after = re.split("[\r\n]", mistake.source.text[mistake.end : mistake.end + _CONTEXT])[0]
    step = mistake.steps[0]
    return _tag(
        "article",
        _tag("h3", _tag("span", "✗ ", class_="refuted"), f"{mistake.location}: {mistake.message}"),
        _scrolling(_step_alone(step)),
        _tag("pre", before, _tag("mark", mistake.text), after),
        _facts({"counterexample": _values(mistake.steps[0].judgement.trial, mistake.sides), **_remedy(mistake)}),
        class_="mistake",
    )


def _remedy(mistake: Mistake) -> dict[str, Child]:
    advice = _sentence(mistake.advice) if mistake.advice else None
    if mistake.fix is None:
        return {"hint": advice}
    return {"fix": advice, "write": _tag("code", mistake.fix.strip() or "(delete it)")}


def _sentence(text: str) -> Element:
    """Our messages quote the author's text between backticks."""
    pieces = re.split("`([^`]+)`", text)
    return _tag("span", *(_tag("code", piece) if place % 2 else piece for place, piece in enumerate(pieces)))


def _step_alone(step: CheckedStep) -> Element:
    left, right = (re.sub(r"(?<!\\)&|\\\\", " ", side.text) for side in (step.left, step.right))
    if r"\begin" in left + right:  # a case distinction keeps its rows
        left, right = step.left.text, step.right.text
    mark = Mark(len(left), len(left) + len(step.relation), _GLYPHS[step.verdict], step.verdict)
    return typeset(f"{left}{step.relation} {right}", [mark])


def _notes(file: FileReport) -> Iterator[Element]:
    for step in file.steps:
        if step.judgement.holds_if:
            sentence = f"{_where(step.location, file)}: {words.warning(step)[0]}"
            yield _tag("p", _tag("b", "warning ", class_="undecided"), sentence, _to_paste(step), class_="note")
    for note in file.notes:
        yield _tag("p", _tag("b", "note "), _sentence(f"{_where(note.location, file)}: {note.message}"), class_="note")


def _formulas(file: FileReport, *, opened: bool = False) -> Iterator[Element]:
    """Each display, and each inline formula that has a step."""
    steps_of: dict[Formula, list[CheckedStep]] = {formula: [] for formula in file.formulas}
    for step in file.steps:
        steps_of.setdefault(step.sign.formula, []).append(step)
    remedies = {mistake.steps[0].sign: _remedy(mistake) for mistake in file.mistakes}
    for formula, steps in steps_of.items():
        if steps or formula.display:
            labels = [_GLYPHS[step.verdict] + (str(k) if len(steps) > 1 else "") for k, step in enumerate(steps, 1)]
            pairs = list(zip(steps, labels, strict=True))
            marks = [Mark(step.sign.start, step.sign.end, label, step.verdict) for step, label in pairs]
            details = (_step(step, label, file, remedies.get(step.sign, {}), opened) for step, label in pairs)
            yield _tag("article", _scrolling(typeset(formula.text, marks)), *details)


def _step(step: CheckedStep, label: str, file: FileReport, remedy: dict[str, Child], opened: bool) -> Element:
    judgement = step.judgement
    refuted = step.verdict is Verdict.REFUTED
    summary = _tag(
        "summary",
        _tag("b", f"{label} {step.verdict}", class_=step.verdict),
        _tag("span", f" {_where(step.location, file)} ", class_="quiet"),
        _sentence(judgement.reason),
    )
    assumptions = [typeset(latex, display=False) for latex in judgement.assumes]
    facts = {
        "written": _tag("code", f"{step.left.verbatim.strip()} {step.relation} {step.right.verbatim.strip()}"),
        "read as": _scrolling(typeset(judgement.reading)) if judgement.reading else None,
        "assumes": _tag("div", *assumptions, class_="assumptions") if assumptions else None,
        "proof": "; ".join(judgement.rules),
        "counterexample" if refuted else "held": _values(judgement.trial),
        "to settle it": _to_paste(step),
    }
    details = _tag("details", summary, _facts({**facts, **remedy}))
    if opened or refuted:
        details.set("open", "")
    return details


def _values(trial: Trial | None, sides: tuple[str, str] = words.SIDES) -> Child:
    if trial is None or not grids.has_grids(trial):
        return None if trial is None else words.values(trial, sides)

    def shown(label: str, value: str) -> Element:
        matrix = grids.as_latex(value)
        return _tag("span", f"{label} ", typeset(matrix, display=False) if matrix else symbols(value))

    settings = (shown(f"{symbols(name)} =", value) for name, value in trial.at.items())
    results = (shown(f"{side} is", value) for side, value in zip(sides, (trial.left, trial.right), strict=True))
    return _tag("div", _tag("div", *settings, class_="assumptions"), _tag("div", *results, class_="assumptions"))


def _to_paste(step: CheckedStep) -> Element | None:
    advice = words.how_to_state(step)
    return _tag("code", advice, class_="paste") if advice else None


def _where(location: Location, file: FileReport) -> str:
    path = "" if location.path == file.path else f"{location.path}, "
    return f"{path}{'' if location.cell is None else f'cell {location.cell}, '}line {location.line}"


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
