"""Parses a document in a worker. A run that finds its report in the cache needs no more, so this imports little."""

import os

from symbolic import documents
from symbolic.config import Project
from symbolic.documents import Document, decode
from symbolic.documents.limits import MAX_TEXT_CHARACTERS
from symbolic.workers import Worker

_READING_SECONDS = 120.0  # for a whole document, at least
_CHARACTERS_A_SECOND = 2000


def parse_within(text: str | bytes, path: str, suffix: str, project: Project, worker: Worker) -> Document:
    seconds = reading_budget(min(len(text), MAX_TEXT_CHARACTERS), project.timeout)
    return worker.call(_parse, os.getcwd(), text, path, suffix, project, seconds=seconds)


def _parse(folder: str, text: str | bytes, path: str, suffix: str, project: Project) -> Document:
    os.chdir(folder)  # a warm worker may have been started elsewhere
    text = text if isinstance(text, str) else decode(text, path)
    return documents.read_text(text, path, suffix, root=project.root, macro_files=project.macros)


def reading_budget(characters: int, timeout: float) -> float:
    return max(_READING_SECONDS, characters // _CHARACTERS_A_SECOND, timeout)
