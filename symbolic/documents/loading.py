"""Reads a whole document: a file or a notebook, with the files that it includes."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from symbolic.documents import limits
from symbolic.documents.definitions import Macros
from symbolic.documents.files import load, notebook_cells, project_of, real
from symbolic.documents.macros import MacroTable
from symbolic.documents.markdown import MARKDOWN, PLAIN_TEXT
from symbolic.documents.model import Document, Note, Part, Prose, Source
from symbolic.documents.reader import Format, SourceReader
from symbolic.documents.tex import TEX
from symbolic.documents.webpage import WEB_PAGE
from symbolic.errors import InputError

FORMATS = {
    ".md": MARKDOWN,
    ".markdown": MARKDOWN,
    ".rmd": MARKDOWN,
    ".qmd": MARKDOWN,
    ".ipynb": MARKDOWN,
    ".txt": PLAIN_TEXT,
    ".tex": TEX,
    ".html": WEB_PAGE,
    ".htm": WEB_PAGE,
}
TEX_SUFFIXES = (".tex", ".sty", ".ltx", ".def", ".tikz")
_PACKAGE_COMMANDS = ("usepackage", "RequirePackage")
_TEX_ROOT = re.compile(
    r"^% ?!\s?TEX\s+root\s?=[ \t]*(\S[^\r\n]*)|^\\documentclass\[([^\]\n]+)\]\{subfiles\}", re.IGNORECASE | re.MULTILINE
)


def read_file(path: Path, *, root: Path | None = None, macro_files: Sequence[Path] = ()) -> Document:
    """Read a file. What it includes must lie under `root`, by default its project. Raises InputError."""
    return read_text(load(path), str(path), path.suffix, root=root, macro_files=macro_files)


def read_text(
    text: str, path: str = "<stdin>", suffix: str = ".md", *, root: Path | None = None, macro_files: Sequence[Path] = ()
) -> Document:
    """Read text as a file with this suffix would be read. An unknown suffix means plain text."""
    text, suffix = text.removeprefix("\ufeff"), suffix.lower()
    loader = _Loader(real(root) if root else project_of(Path(path)), Path(path))
    for file in macro_files:
        loader.learn_macros(file)
    sources = notebook_cells(text, path) if suffix == ".ipynb" else [_text_source(path, text)]
    if suffix == ".tex":
        loader.learn_from_root(sources[0])
    parts: list[Part] = []
    for source in sources:
        parts += [Prose("\n\n")] * bool(parts) + loader.read(source, FORMATS.get(suffix, PLAIN_TEXT))
    return Document(path, tuple(parts), tuple(dict.fromkeys(loader.notes)), tuple(loader.included))


def _text_source(path: str, text: str) -> Source:
    source = Source(path, text)
    if "\0" in text:
        raise InputError(f"{source.locate(text.index(chr(0)))}: a binary file, not UTF-8 text")
    return source


@dataclass
class _Loader:
    root: Path
    path: Path
    table: MacroTable = field(default_factory=MacroTable)
    notes: list[Note] = field(default_factory=list)
    included: list[Path] = field(default_factory=list)
    _open: list[Path] = field(default_factory=list)
    _main: Path | None = None  # the file that TeX is run on, where that is another
    _inherited: Macros | None = None  # the macros in force where that file includes this one
    _files: int = 0
    _characters: int = 0

    def read(self, source: Source, format: Format) -> list[Part]:
        self._characters += len(source.text)
        if self._characters > limits.MAX_TEXT_CHARACTERS:
            raise InputError(f"{self.path}: longer than the limit of {limits.MAX_TEXT_CHARACTERS:,} characters")
        return SourceReader(source, format, self.table, self.notes, self._include).read()

    def learn_macros(self, file: Path) -> None:
        """Take a file's macros, and nothing else from it."""
        notes, included = len(self.notes), len(self.included)
        self._read_included(file, FORMATS.get(file.suffix.lower(), TEX))
        del self.notes[notes:], self.included[included:]

    def learn_from_root(self, source: Source) -> None:
        if not (found := _TEX_ROOT.search(source.text, 0, 5_000)):
            return
        try:
            main = self._find((found[1] or found[2]).strip(), ".tex", [self.path.parent])
            if real(main) != real(self.path):
                self._main = main
                self.learn_macros(main)
                if self._inherited is not None:
                    self.table.macros = self._inherited
        except _Refused as refusal:
            self.notes.append(Note(source.locate(found.start()), f"the root's macros are not read: {refusal}"))

    def _include(self, command: str, name: str, source: Source, offset: int) -> Sequence[Part]:
        folders = [(self._main or self.path).parent, Path(source.path).parent]
        if command in _PACKAGE_COMMANDS:
            for package in name.split(","):
                self._use_package(package.strip(), folders)
            return ()
        try:
            file = self._find(name, ".tex", folders)
            self._admit(file)
            self.included.append(real(file))
            return self._read_included(file, TEX)
        except _Refused as refusal:
            self.notes.append(Note(source.locate(offset), f"\\{command} is not followed: {refusal}"))
            return ()

    def _use_package(self, name: str, folders: list[Path]) -> None:
        """Most packages are TeX's own and are not found, which needs no note."""
        notes = len(self.notes)
        try:
            file = self._find(name, ".sty", folders)
            self._admit(file)
            self._read_included(file, TEX)
        except _Refused:
            pass
        del self.notes[notes:]

    def _find(self, name: str, suffix: str, folders: list[Path]) -> Path:
        filename = name if name.endswith(TEX_SUFFIXES) else name + suffix
        inside = [folder / filename for folder in folders if real(folder / filename).is_relative_to(self.root)]
        if not inside:
            raise _Refused(f"{filename} is outside the project")
        if not (file := next(filter(os.path.isfile, inside), None)):
            raise _Refused(f"{filename} is not found")
        if real(file).suffix not in TEX_SUFFIXES:
            raise _Refused(f"{filename} links to a file that is not TeX")
        tidy = Path(os.path.normpath(file))
        return tidy if real(tidy) == real(file) else file

    def _admit(self, file: Path) -> None:
        if self._inherited is None and real(file) == real(self.path):
            self._inherited = dict(self.table.macros)
        if real(file) in (real(self.path), *self._open):
            raise _Refused(f"{file.name} includes itself")
        if len(self._open) >= limits.MAX_INPUT_DEPTH:
            raise _Refused(f"files nest more than {limits.MAX_INPUT_DEPTH} deep")
        self._files += 1
        if self._files > limits.MAX_INPUT_FILES:
            raise InputError(f"{self.path}: includes more than {limits.MAX_INPUT_FILES:,} files")

    def _read_included(self, file: Path, format: Format) -> list[Part]:
        source = _text_source(str(file), load(file))
        self._open.append(real(file))
        parts = self.read(source, format)
        self._open.pop()
        return parts


class _Refused(Exception):
    """Why a file that a document asks for is not read."""
