"""Where a document's tool looks for macros that the document itself does not name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from symbolic.documents import limits
from symbolic.documents.files import load, real
from symbolic.errors import InputError

# A file that marks a tool's folder, and the files in that folder which may hold macros.
_TOOLS = {
    "_quarto.yml": ["_quarto.yml"],
    "_quarto.yaml": ["_quarto.yaml"],
    "_metadata.yml": ["_metadata.yml"],
    "_output.yml": ["_output.yml", "index.Rmd"],
    "_bookdown.yml": ["index.Rmd"],
    "_config.yml": ["_config.yml", "_layouts/*.html", "_includes/*.html", "_includes/*/*.html"],  # Jupyter Book, Jekyll
    "myst.yml": ["myst.yml"],
    "conf.py": ["conf.py"],
    "mkdocs.yml": ["mkdocs.yml"],
    "layouts": ["layouts/partials/*.html", "layouts/_partials/*.html"],  # Hugo
    ".obsidian": ["preamble.sty"],
    ".vscode": [".vscode/settings.json"],
}
_CLASS = re.compile(r"^[^%\n]*?\\document(?:class|style)\b", re.MULTILINE)
_INCLUDES = re.compile(r"\\(?:input|include|subfile|(?:sub)?(?:import|inputfrom|includefrom))")


def _folders(path: Path, root: Path) -> list[Path]:
    """From the document's own up to the project's root."""
    folder = real(path.parent)
    return [each for each in (folder, *folder.parents) if each.is_relative_to(root)]


def _inside(folder: Path, pattern: str, root: Path) -> list[Path]:
    files = sorted(folder.glob(pattern))[: limits.MAX_FILES_SEARCHED]
    return [file for file in files if os.path.isfile(file) and real(file).is_relative_to(root)]


def settings_files(path: Path, root: Path) -> Iterator[Path]:
    """The outermost first, so that nearer ones overrule them."""
    for folder in reversed(_folders(path, root)):
        patterns = (each for marker, found in _TOOLS.items() if os.path.exists(folder / marker) for each in found)
        for pattern in dict.fromkeys(patterns):
            yield from (file for file in _inside(folder, pattern, root) if real(file) != real(path))


def is_main(text: str) -> bool:
    return _CLASS.search(text) is not None


def main_files(path: Path, root: Path) -> Iterator[Path]:
    """The TeX files beside and above a part that may include it: the nearest first, and those that name it."""
    found = []
    for folder in _folders(path, root):
        for file in _inside(folder, "*.tex", root):
            with suppress(InputError):
                if real(file) != real(path) and is_main(text := load(file)) and _INCLUDES.search(text):
                    found.append((path.stem not in text, file))
    yield from (file for _, file in sorted(found, key=lambda each: each[0])[: limits.MAX_MAIN_FILES])
