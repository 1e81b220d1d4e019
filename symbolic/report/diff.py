"""The proved fixes as a patch that `git apply` takes, byte for byte."""

import codecs
import difflib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from symbolic.checking.outcome import Outcome
from symbolic.checking.results import Mistake

_NO_NEWLINE = "\n\\ No newline at end of file\n"


def as_patch(outcome: Outcome) -> tuple[str, list[str]]:
    """The patch, and a remark on each mistake that it leaves as it is."""
    remarks = []
    by_file: dict[Path, list[Mistake]] = {}
    for mistake in outcome.mistakes:
        place = str(mistake.location)
        if mistake.fix is None:
            remarks.append(f"{place}: no fix was found: {mistake.message}")
        elif mistake.source.cell is not None:
            remarks.append(f"{place}: a notebook is not patched; in the cell, replace {mistake.text} by {mistake.fix}")
        else:
            by_file.setdefault(Path(mistake.source.path).resolve(), []).append(mistake)
    base = Path.cwd().resolve()
    if not all(path.is_relative_to(base) for path in by_file):  # git takes no path that leads upwards
        base = Path(os.path.commonpath([path.parent for path in by_file]))
        remarks.append(f"apply the patch in {base}")
    return "".join(_file_patch(path, base, mistakes) for path, mistakes in by_file.items()), remarks


def _file_patch(path: Path, base: Path, mistakes: list[Mistake]) -> str:
    text = mistakes[0].source.text
    mark = "\ufeff" if _has_byte_order_mark(path) and not text.startswith("\ufeff") else ""
    old, new = _lines(mark + text), _lines(mark + _fixed(text, mistakes))
    name = path.relative_to(base).as_posix()
    lines = difflib.unified_diff(old, new, _quoted(f"a/{name}"), _quoted(f"b/{name}"))
    return "".join(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)


def _fixed(text: str, mistakes: Iterable[Mistake]) -> str:
    pieces, done = [], 0
    for mistake in sorted(mistakes, key=lambda mistake: mistake.start):
        if mistake.start >= done:  # a file that two documents \input has each of its mistakes twice
            pieces += [text[done : mistake.start], mistake.fix or ""]
            done = mistake.end
    return "".join(pieces) + text[done:]


def _has_byte_order_mark(path: Path) -> bool:
    if not path.is_file():  # standard input
        return False
    with path.open("rb") as file:
        return file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8


def _lines(text: str) -> list[str]:
    """Split at line feeds alone, as Git does."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _quoted(name: str) -> str:
    """A file's name as Git quotes it."""
    if re.fullmatch(r"[\w./+@-]+", name):
        return name
    escaped = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:03o}" for byte in os.fsencode(name)
    )
    return f'"{"".join(escaped)}"'
