"""The written derivation, as Markdown that `symbolic check` reads and as a document for pdflatex."""

import re
from collections.abc import Iterator

from symbolic.checking.results import Verdict
from symbolic.deriving.results import Derivation, Passage, Section
from symbolic.deriving.writing.text import entries, shown_kinds
from symbolic.english import listed
from symbolic.report.latex import text_as_latex

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
"""
_WIDE = 380  # characters of LaTeX, from which a formula is scaled to fit the page
_MATH = re.compile(r"(\$[^$]*\$)")


def as_markdown(derivation: Derivation) -> str:
    blocks, stated = [f"# {_title(derivation)}"], set[str]()
    for section in _sections(derivation):
        blocks.append(f"## {section.title}")
        for passage in section.passages:
            given = [f"<!-- given: {each} -->" for each in passage.given if each not in stated]
            stated.update(passage.given)
            blocks += filter(None, ("\n".join(given), passage.words))
            if passage.rows:
                blocks.append(f"$$\n{_display(passage.rows, 'aligned')}\n$$")
    return "\n\n".join(blocks) + "\n"


def as_latex(derivation: Derivation) -> str:
    lines, stated = [rf"\section*{{{_prose(_title(derivation))}}}"], set[str]()
    for section in _sections(derivation):
        lines += ["", rf"\subsection*{{{_prose(section.title)}}}"]
        for passage in section.passages:
            lines += [f"% given: {each}" for each in passage.given if each not in stated]
            stated.update(passage.given)
            lines.append(_prose(passage.words))
            if len(passage.rows) == 1 and "=" not in passage.rows[0] and len(passage.rows[0]) > _WIDE:
                lines.append(rf"\[ \resizebox{{\linewidth}}{{!}}{{$\displaystyle {passage.rows[0]}.$}} \]")
            elif len(passage.rows) == 1:
                lines.append(rf"\[ {_display(passage.rows, '')} \]")
            else:
                lines.append(_display(passage.rows, "align*") if passage.rows else "")
    return _PREAMBLE + "\n".join(lines) + "\n\\end{document}\n"


def _title(derivation: Derivation) -> str:
    name = re.sub(r"[^\w ]+|_", " ", derivation.family.name).strip()
    return f"Maximum likelihood: {name}" if name else "Maximum likelihood from a density"


def _prose(words: str) -> str:
    """Formulas stand at the odd places."""
    parts = _MATH.split(words)
    return "".join(part if place % 2 else _spaced(part) for place, part in enumerate(parts))


def _spaced(words: str) -> str:
    inner = text_as_latex(words).replace("Cramer", r"Cram\'er")
    return " " * words.startswith(" ") + inner + " " * (words.endswith(" ") and bool(inner))


def _display(rows: tuple[str, ...], environment: str) -> str:
    if len(rows) == 1:
        return rows[0] + "."
    ends = [*("" if row.startswith("=") else "," for row in rows[1:]), "."]
    aligned = (row.replace(" = ", " &= ", 1) if row[0] != "=" else f"&{row}" for row in rows)
    body = " \\\\\n".join(row + end for row, end in zip(aligned, ends, strict=True))
    return f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"


def _sections(derivation: Derivation) -> Iterator[Section]:
    yield from derivation.sections
    if fits := tuple(_fits(derivation)):
        yield Section(f"Estimates from {derivation.observations} observations", fits)
    yield Section("What was shown", tuple(_verdicts(derivation)))


def _decimal(value: float) -> str:
    digits, _, power = f"{value:.6g}".partition("e")
    return rf"${digits} \times 10^{{{int(power)}}}$" if power else f"${digits}$"


def _fits(derivation: Derivation) -> Iterator[Passage]:
    for estimator in derivation.estimators:
        if fit := estimator.fit:
            words = f"The estimate of ${estimator.parameter}$ is {_decimal(fit.estimate)}."
            if fit.standard_error is not None:
                words += f" Its standard error, from {fit.error_from}, is {_decimal(fit.standard_error)}."
            if fit.corrected is not None:
                words += f" Corrected by {fit.corrected_by}, it is {_decimal(fit.corrected)}."
            yield Passage(words)


def _verdicts(derivation: Derivation) -> Iterator[Passage]:
    named = [
        (label, f"${estimator.parameter}$", result)
        for estimator in derivation.estimators
        for label, result in shown_kinds(derivation, estimator)
    ]
    named += [("information", f"$({row}, {column})$", result) for row, column, result in entries(derivation)]
    unproved: dict[tuple[str, Verdict, str], list[str]] = {}
    for label, name, result in named:
        if result.verdict is not Verdict.PROVED:
            if result.formula is None and isinstance(result.value, float):
                name += f" (about {_decimal(result.value)})"
            unproved.setdefault((label, result.verdict, result.reason), []).append(name)
    if any(result.verdict is Verdict.PROVED for _, _, result in named):
        but = ", except as follows" * any(
            r.formula is not None and r.verdict is not Verdict.PROVED for _, _, r in named
        )
        yield Passage(f"Each result above was derived exactly, and confirmed numerically{but}.")
    for (label, verdict, reason), names in unproved.items():
        yield Passage(f"The {label} for {listed(names)} is {verdict}: {reason.replace('$', '')}.")
