"""A trial that has matrices in it, laid out so that it can be checked by hand."""

from collections.abc import Iterator

from symbolic.report.plain import printable, symbols, width
from symbolic.terms import Trial
from symbolic.terms.evidence import matrix_rows

_WIDEST = 96
_GAP = "   "


def has_grids(trial: Trial) -> bool:
    return any(map(matrix_rows, (trial.left, trial.right, *trial.at.values())))


def lines(trial: Trial, sides: tuple[str, str]) -> list[str]:
    """For a terminal: the values side by side, and under them the two sides."""
    settings = [_block(f"{symbols(name)} =", value) for name, value in trial.at.items()]
    results = [_block(f"{side} is", value) for side, value in zip(sides, (trial.left, trial.right), strict=True)]
    return [*(_flowed([["with"], *settings]) if settings else ()), *_flowed(results)]


def _block(label: str, value: str) -> list[str]:
    label, rows = printable(label), matrix_rows(value)
    if rows is None:
        return [f"{label} {printable(symbols(value))}"]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    brackets = ["⎡⎤", *["⎢⎥"] * (len(rows) - 2), "⎣⎦"] if len(rows) > 1 else ["[]"]
    labels = [label, *[" " * width(label)] * (len(rows) - 1)]
    cells = ("  ".join(map(str.rjust, row, widths)) for row in rows)
    return [f"{lead} {pair[0]}{row}{pair[1]}" for lead, pair, row in zip(labels, brackets, cells, strict=True)]


def _flowed(blocks: list[list[str]]) -> Iterator[str]:
    bands: list[list[list[str]]] = [[]]
    for block in blocks:
        if bands[-1] and sum(width(each[0]) + len(_GAP) for each in (*bands[-1], block)) > _WIDEST:
            bands.append([])
        bands[-1].append(block)
    for band in bands:
        for row in range(max(map(len, band))):
            yield _GAP.join(block[row] if row < len(block) else " " * width(block[0]) for block in band).rstrip()


def as_latex(value: str) -> str | None:
    """A matrix of numbers, for mathematics mode; None for any other value."""
    rows = matrix_rows(value)
    return r"\begin{pmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{pmatrix}" if rows else None
