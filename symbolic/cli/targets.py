"""Which files `check --output` may replace: its own earlier reports, and what is plainly no document."""

import os
import re
from pathlib import Path

from symbolic import documents
from symbolic.documents.limits import MAX_FILE_BYTES
from symbolic.errors import InputError
from symbolic.report.words import PAGE_PREAMBLE

_OPENINGS = (PAGE_PREAMBLE.encode(), b'{\n "files": [', b"--- a/", b'--- "a/')
_FINDING = re.compile(rb"$|   |::|.*: [a-z ]+: ")
_SUMMARY = re.compile(rb"(?:.*; )?(?:nothing was checked|\d+ of \d+ steps? checked|\d+ steps?: \d+ [a-z]+)")
_MATHEMATICS = re.compile(rb"\$|\\[(\[]|\\begin\{")


def is_report(path: Path) -> bool:
    content = _content(path)
    *findings, summary = content.splitlines() or [b""]
    return content.startswith(_OPENINGS) or bool(_SUMMARY.match(summary) and all(map(_FINDING.match, findings)))


def refuse_document(path: Path) -> None:
    """A file of any name can be checked, so mathematics makes it a document as its suffix does."""
    suffixes = {name.suffix.lower() for name in (path, Path(os.path.realpath(path)))}
    content = _content(path)
    is_document = not suffixes.isdisjoint((*documents.FORMATS, *documents.TEX_SUFFIXES)) or _MATHEMATICS.search(content)
    if content and is_document and not is_report(path):
        raise InputError(f"will not write over {path}, which is a document and not an earlier report")


def _content(path: Path) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise InputError(f"will not write over {path}, which cannot be read: {error.strerror}") from None
