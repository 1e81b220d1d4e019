"""The written derivation, as Markdown that `symbolic check` reads and as a document for pdflatex."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symbolic.checking.results import Verdict
from symbolic.deriving.results import KINDS, SECTIONS, Paragraph, PrintedFormula, Report, Result, Section
from symbolic.deriving.writing.text import entries, shown_kinds
from symbolic.english import listed
from symbolic.errors import InputError
from symbolic.report.latex import text_as_latex

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
"""
_WIDE = 380  # characters of LaTeX, from which a formula is scaled to fit the page
_DEFINITION = re.compile(r"(f(_i)?\(\w+\)|\\(hat|bar|eta|ell)\S*|[A-Z](_\S+)?) = ")
_MATH = re.compile(r"(\$[^$]*\$)")


@dataclass(frozen=True, slots=True)
class DocumentStyle:
    sections: tuple[str, ...] = ()  # with none, all but the extra ones
    letters: tuple[str, ...] = ()  # for the sample size, as in "n", and for the observations, as in "X_i"
    fragment: bool = False  # with no preamble and no title, to be pasted into a document

    def __post_init__(self) -> None:
        if unknown := [each for each in self.sections if each not in SECTIONS]:
            raise InputError(f"there is no section '{unknown[0]}'; the sections are {', '.join(SECTIONS)}")
        if unknown := [each for each in self.letters if not re.fullmatch("[A-Za-z](_i)?", each)]:
            raise InputError(f"'{unknown[0]}' is neither a letter for the sample size, as n is, nor like X_i")


def as_markdown(report: Report, style: DocumentStyle) -> str:
    blocks, stated = [f"# {_title(report)}"] * (not style.fragment), set[str]()
    for section in _sections(report, style):
        blocks += [f"## {section.title}"] * bool(section.title)
        for passage in section.passages:
            given = [f"<!-- given: {each} -->" for each in passage.given if each not in stated]
            stated.update(passage.given)
            blocks += filter(None, ("\n".join(given), passage.words))
            if passage.rows:
                blocks.append(f"$$\n{_display(passage.rows, 'aligned')}\n$$")
    return "\n\n".join(blocks) + "\n"


def as_latex(report: Report, style: DocumentStyle) -> str:
    lines, stated = [rf"\section*{{{_prose(_title(report))}}}"] * (not style.fragment), set[str]()
    for section in _sections(report, style):
        lines += ["", rf"\subsection*{{{_prose(section.title)}}}"] * bool(section.title)
        for passage in section.passages:
            lines += [f"% given: {each}" for each in passage.given if each not in stated]
            stated.update(passage.given)
            lines.append(_prose(passage.words))
            if (
                len(passage.rows) == 1
                and "=" not in passage.rows[0]
                and len(passage.rows[0]) > _WIDE
                and not style.fragment
            ):
                lines.append(rf"\[ \resizebox{{\linewidth}}{{!}}{{$\displaystyle {passage.rows[0]}.$}} \]")
            elif len(passage.rows) == 1:
                lines.append(rf"\[ {_display(passage.rows, '')} \]")
            else:
                lines.append(_display(passage.rows, "align*") if passage.rows else "")
    body = "\n".join(lines).strip() + "\n"
    return body if style.fragment else f"{_PREAMBLE}{body}\\end{{document}}\n"


def evaluation_as_latex(asked: PrintedFormula, result: Result) -> str:
    """A fragment, which needs amsmath and amssymb."""
    answer = f" = {result.formula.latex}" if result.formula else ""
    if isinstance(result.value, float) and not (result.formula and result.formula.latex.isdigit()):
        answer += rf" \approx {_decimal(result.value).strip('$')}"
    conditions = "".join(rf", \quad {each.latex}" for each in result.conditions)
    return (
        f"\\[ {asked.latex}{answer}{conditions} \\]\n"
        + rf"\textbf{{{result.verdict.capitalize()}:}} {text_as_latex(result.reason)}."
        + "\n"
    )


def _title(report: Report) -> str:
    name = re.sub(r"[^\w ]+|_", " ", report.name).strip()
    return f"Maximum likelihood: {name}" if name and name != "model" else "Maximum likelihood"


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


def _sections(report: Report, style: DocumentStyle) -> Iterator[Section]:
    sections = list(report.sections)
    if fits := tuple(_fits(report)):
        sections.append(Section("data", f"Estimates from {report.observations} observations", fits))
    sections.append(Section("verdicts", "What was shown", tuple(_verdicts(report)), style.fragment))
    renamed = _Letters(report, sections, style.letters)
    chosen = [each for each in sections if (each.topic in style.sections if style.sections else not each.is_extra)]
    last = max(map(sections.index, chosen), default=0)
    for section in sections[: last + 1]:
        if section in chosen:
            yield renamed.section(section)
        elif given := tuple(_definitions(section)):
            yield renamed.section(Section(section.topic, "", (Paragraph("", given=given),)))


def _definitions(section: Section) -> Iterator[str]:
    """What a section that is left out assumes or defines, for `symbolic check`."""
    for passage in section.passages:
        for row in passage.rows:
            if _DEFINITION.match(row) and not passage.words.startswith(("Expand", "For ")):
                yield row
        yield from passage.given


class _Letters:
    """The user's letters, put into each formula of a section."""

    def __init__(self, report: Report, sections: list[Section], letters: tuple[str, ...]) -> None:
        own = re.escape(report.setting.letter)
        entries = rf"(?<![A-Za-z\\]){own}(?=_(?:[ijlN\d]|\{{[ijlN\d(]))|(?<=\\bar\{{){own}(?=\}})"
        self._changes = {entries if "_" in each else r"(?<![A-Za-z\\])N": each[0] for each in letters}
        texts = (text for each in sections for passage in each.passages for text in _formulas(passage))
        used = set(
            re.findall(
                r"[A-Za-z]", re.sub(r"\\(operatorname|mathbb|mathrm|text)\{[^}]*\}|\\[A-Za-z]+", " ", " ".join(texts))
            )
        )
        for each in letters:
            if (
                each[0] in used - {report.setting.letter if "_" in each else "N"}
                or sum(k[0] == each[0] for k in letters) > 1
            ):
                raise InputError(f"the letter {each[0]} has another use in this derivation; choose a different one")

    def formula(self, latex: str) -> str:
        parts = re.split(r"(\\(?:operatorname|mathbb|mathrm|text)\{[^}]*\})", latex)
        for pattern, letter in sorted(self._changes.items(), key=lambda change: -len(change[0])):
            parts[::2] = [re.sub(pattern, letter, part) for part in parts[::2]]
        return "".join(parts)

    def words(self, words: str) -> str:
        return _MATH.sub(lambda match: self.formula(match[0]), words)

    def section(self, section: Section) -> Section:
        passages = (
            Paragraph(self.words(each.words), *(tuple(map(self.formula, part)) for part in (each.rows, each.given)))
            for each in section.passages
        )
        return replace(section, title=self.words(section.title), passages=tuple(passages))


def _formulas(passage: Paragraph) -> list[str]:
    return [*_MATH.findall(passage.words), *passage.rows]


def _decimal(value: float) -> str:
    digits, _, power = f"{value:.6g}".partition("e")
    return rf"${digits} \times 10^{{{int(power)}}}$" if power else f"${digits}$"


def _fits(report: Report) -> Iterator[Paragraph]:
    for each in report.parameters:
        if (fit := each.fit) and each.name:
            words = f"By {fit.method}, the estimate of ${each.name.latex}$ is {_decimal(fit.estimate)}."
            if fit.standard_error is not None:
                words += f" Its standard error, from {fit.error_from}, is {_decimal(fit.standard_error)}."
            if fit.interval:
                words += f" A 95% interval ({fit.interval_by}) runs from {' to '.join(map(_decimal, fit.interval))}."
            if fit.corrected is not None and fit.corrected != fit.estimate:
                words += f" Corrected by {fit.corrected_by}, the estimate is {_decimal(fit.corrected)}."
            yield Paragraph(words)
    for each in report.candidates:
        if isinstance(value := each.results["estimate"].value, float) and each.name:
            how = "The moment estimate" if each.method == "moments" else "The given estimator"
            yield Paragraph(f"{how} of ${each.name.latex}$ comes to {_decimal(value)}.")
    values = [
        f"{kind} is {_decimal(each.value)}"
        for kind, each in (report.posterior or {}).items()
        if isinstance(each.value, float)
    ]
    if values:
        yield Paragraph(f"The posterior {listed(values)}.")


def _verdicts(report: Report) -> Iterator[Paragraph]:
    named = [
        (label, f"${each.name.latex}$", result)
        for each in (*report.parameters, *report.candidates)
        for label, result in shown_kinds(report, each)
        if each.name and result.verdict is not Verdict.ASSUMED and (result.formula or label != KINDS["unbiased"])
    ]
    named += [("information", f"$({row}, {column})$", result) for row, column, result in entries(report)]
    named += [
        (f"posterior {kind}", f"${report.parameters[0].parameter}$", each)
        for kind, each in (report.posterior or {}).items()
    ]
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
        yield Paragraph(f"Each formula above was derived exactly, and confirmed numerically{but}.")
    for (label, verdict, reason), names in unproved.items():
        yield Paragraph(f"The {label} for {listed(names)} is {verdict}: {reason.replace('$', '')}.")
