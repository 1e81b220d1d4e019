"""Turns the paths that a user names into the documents to check."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbolic.documents.files import load, real, repository_of
from symbolic.errors import InputError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_INCLUDING = re.compile(
    r"\\(?:[iI]nput|include\b|sub(?:file|import)|import|SweaveInput)|[<{#%] *include|child *[=:]|8<-"
)
Rules = tuple[tuple[Path, "GitIgnoreSpec"], ...]  # patterns, each with the folder that they start from; innermost first


def find_documents(paths: Iterable[Path | str], exclude: Sequence[str] = (), *, root: Path | None = None) -> list[Path]:
    """Each file once, in the order named, with a folder's documents sorted.

    `exclude` holds patterns as in .gitignore, relative to `root` or else the working folder. A missing path is
    kept, so that reading it reports the error. A file that another of them includes is left to that one.
    """
    excluded = _rules(real(root or Path()), exclude)
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        for file in _walk(path, excluded) if os.path.isdir(path) else [path]:
            if not _matches(excluded, real(file.parent) / file.name):
                found.setdefault(real(file), file)
    return _without_included(found, root) if len(found) > 1 else list(found.values())


def _rules(folder: Path, patterns: Sequence[str]) -> Rules:
    if not patterns:
        return ()
    from pathspec import GitIgnoreSpec

    valid: list[Any] = []
    for pattern in patterns:
        with suppress(ValueError):  # git, too, passes over a malformed pattern
            valid += GitIgnoreSpec.from_lines([pattern]).patterns
    return ((folder, GitIgnoreSpec(valid)),)


def _gitignore(folder: Path) -> Rules:
    file = folder / ".gitignore"
    return _rules(folder, load(file).splitlines()) if os.path.isfile(file) else ()


def _matches(rules: Rules, path: Path, ending: str = "") -> bool:
    for folder, spec in rules:
        if path.is_relative_to(folder):
            verdict = spec.check_file(path.relative_to(folder).as_posix() + ending).include
            if verdict is not None:
                return verdict
    return False


def _inherited(top: Path) -> Rules:
    """The rules of the folders above, within the repository. One that ignores `top` yields to the user naming it."""
    repository = repository_of(top) or top
    rules = (rule for parent in top.parents if parent.is_relative_to(repository) for rule in _gitignore(parent))
    return tuple(rule for rule in rules if not _matches((rule,), top, "/"))


def _walk(top: Path, excluded: Rules) -> Iterator[Path]:
    """Hidden folders, and links that lead out of `top`, are passed over."""
    from symbolic.documents.loading import FORMATS

    real_top, found = real(top), []
    rules_above = {top: _inherited(real_top)}
    for name, folders, files in os.walk(top, onerror=lambda error: found.append(Path(error.filename))):
        folder = Path(name)
        here = real(folder)
        rules = _gitignore(here) + rules_above.pop(folder)
        folders[:] = [
            child
            for child in folders
            if not child.startswith(".") and not any(_matches(r, here / child, "/") for r in (rules, excluded))
        ]
        rules_above |= {folder / child: rules for child in folders}
        for file in (folder / file for file in files if Path(file).suffix.lower() in FORMATS):
            if os.path.isfile(file) and real(file).is_relative_to(real_top) and not _matches(rules, here / file.name):
                found.append(file)
    yield from sorted(found)


def _may_include(file: Path) -> bool:
    """A quick look, which spares most files a second reading."""
    try:
        return _INCLUDING.search(load(file)) is not None
    except InputError:
        return False


def _without_included(found: dict[Path, Path], root: Path | None) -> list[Path]:
    from symbolic.documents.loading import FORMATS, read_file
    from symbolic.documents.markdown import MARKDOWN
    from symbolic.documents.tex import TEX

    including = [key for key, file in found.items() if FORMATS.get(file.suffix.lower()) in (TEX, MARKDOWN)]
    for key in filter(_may_include, including):
        if key in found:
            with suppress(InputError):  # reported when the file is checked
                for included in read_file(found[key], root=root).included:
                    found.pop(included, None)
    return list(found.values())
