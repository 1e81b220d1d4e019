"""A claim and its verdict as a LaTeX fragment, which needs amsmath and amssymb.

Its mathematics is printed from what was read, never copied from the user's text.
"""

import unicodedata
from collections.abc import Iterator

from symbolic.checking.results import CheckedStep, FileReport, Verdict
from symbolic.report import grids
from symbolic.report.plain import GREEK, one_line

_IN_TEXT = {character: f"\\{character}" for character in "#$%&_{}"}
_IN_TEXT |= {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "…": r"\dots{}", "–": "--"}
_IN_TEXT |= {character: f"${character}$" for character in "<>|"}
_IN_TEXT |= {letter: f"$\\{name}$" for name, letter in GREEK.items()}
_IN_TEXT |= {"²": "$^2$", "−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\neq$", "×": r"$\times$"}
_IN_TEXT |= {"∞": r"$\infty$", "≈": r"$\approx$"}


def as_latex(file: FileReport) -> str:
    return "\n".join("".join(f"{line}\n" for line in _step(step)) for step in file.steps)


def _step(step: CheckedStep) -> Iterator[str]:
    judgement = step.judgement
    yield r"\noindent\textbf{Claim.}"
    if judgement.assumes:
        yield "Assume " + ", ".join(f"${one_line(given)}$" for given in judgement.assumes) + ". Then"
    if judgement.reading:
        yield rf"\[ {one_line(judgement.reading)} \]"
    else:
        yield rf"\texttt{{{text_as_latex(f'{step.left.text} {step.relation} {step.right.text}')}}}\par"
    yield rf"\textbf{{{step.verdict.capitalize()}:}} {text_as_latex(judgement.reason.rstrip('.'))}."
    if judgement.rules:
        yield f"The proof uses: {text_as_latex('; '.join(judgement.rules))}."
    if step.verdict is Verdict.REFUTED and (trial := judgement.trial):
        point = "".join(f"${one_line(name)}$ = {_value(value)}, " for name, value in trial.at.items())
        sides = f"left side is {_value(trial.left)} and the right side is {_value(trial.right)}."
        yield f"With {point}the {sides}" if point else f"The {sides}"


def _value(value: str) -> str:
    matrix = grids.as_latex(value)
    return f"${matrix}$" if matrix else text_as_latex(value)


def text_as_latex(words: str) -> str:
    """Words as LaTeX text. pdflatex stops at a character that it does not know, so those are made plain."""
    escaped = "".join(_IN_TEXT.get(character, character) for character in one_line(words))
    plain = (character for character in unicodedata.normalize("NFKD", escaped) if not unicodedata.combining(character))
    return "".join(plain).encode("ascii", "replace").decode()
