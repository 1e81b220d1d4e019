"""The proved fixes as a patch that `git apply` takes, byte for byte."""

import codecs
import difflib
import os
import re
from pathlib import Path

from symbolic.checking.outcome import Outcome
from symbolic.checking.results import Mistake
from symbolic.documents.files import encoding_of

_NO_NEWLINE = b"\n\\ No newline at end of file\n"
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def as_patch(outcome: Outcome) -> tuple[bytes, list[str]]:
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
    return b"".join(_file_patch(path, base, mistakes) for path, mistakes in by_file.items()), remarks


def _file_patch(path: Path, base: Path, mistakes: list[Mistake]) -> bytes:
    text = mistakes[0].source.text.removeprefix("\ufeff")
    mark, encoding = _saved_as(path)
    old, new = (_lines(mark + each.encode(encoding)) for each in (text, _fixed(mistakes).removeprefix("\ufeff")))
    before, after = (_quoted(f"{side}/{path.relative_to(base).as_posix()}").encode() for side in "ab")
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, before, after)
    return b"".join(line if line.endswith(b"\n") else line + _NO_NEWLINE for line in lines)


def _fixed(mistakes: list[Mistake]) -> str:
    text, pieces, done = mistakes[0].source.text, [], 0
    for mistake in sorted(mistakes, key=lambda mistake: mistake.start):
        if mistake.start >= done:  # a file that two documents \input has each of its mistakes twice
            pieces += [text[done : mistake.start], mistake.fix or ""]
            done = mistake.end
    return "".join(pieces) + text[done:]


def _saved_as(path: Path) -> tuple[bytes, str]:
    """A file's byte-order mark, and the encoding of the rest."""
    data = path.read_bytes() if path.is_file() else b""  # standard input is no file
    marked = ((mark, encoding) for mark, encoding in _MARKS.items() if data.startswith(mark))
    return next(marked, (b"", encoding_of(data).replace("ascii", "utf-8")))


def _lines(data: bytes) -> list[bytes]:
    """Split at line feeds alone, as Git does."""
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _quoted(name: str) -> str:
    """A file's name as Git quotes it."""
    if re.fullmatch(r"[\w./+@-]+", name):
        return name
    escaped = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:03o}" for byte in os.fsencode(name)
    )
    return f'"{"".join(escaped)}"'
