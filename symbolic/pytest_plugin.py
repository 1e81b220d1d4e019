"""Runs written proofs as tests: each document under the `symbolic_paths` of the pytest configuration is one.

pytest loads this module in every project of the environment, so it imports nothing of ours until it is configured.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import pytest

if TYPE_CHECKING:
    from symbolic.runs.jobs import Job

_DOCUMENTS = pytest.StashKey[frozenset[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("symbolic_paths", "Documents, or folders of them, whose derivations are tests.", type="paths")
    parser.addini("symbolic_strict", "Fail a document unless every step is proved or assumed.", "bool", default=True)


def pytest_sessionstart(session: pytest.Session) -> None:
    paths = session.config.getini("symbolic_paths")
    if not paths:
        return
    from symbolic.errors import InputError
    from symbolic.runs.jobs import file_jobs

    for path in paths:
        if not path.exists():
            raise pytest.UsageError(f"symbolic_paths names {path}, which does not exist")
    try:
        session.config.stash[_DOCUMENTS] = frozenset(Path(job.path).resolve() for job in file_jobs(paths))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    """Where `testpaths` says what a bare `pytest` runs, the documents are run too."""
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS:
        known = [Path(path).resolve() for path in config.args]
        for path in config.getini("symbolic_paths"):
            if not any(path.resolve().is_relative_to(folder) for folder in known):
                config.args.append(str(path))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    documents = parent.config.stash.get(_DOCUMENTS, frozenset())
    if documents and file_path.resolve() in documents:
        return DocumentFile.from_parent(parent, path=file_path)
    return None


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield DerivationTest.from_parent(self, name="derivation")


class DerivationTest(pytest.Item):
    """Passes when every step is proved or assumed or, unless strict, none is refuted.

    A document without steps is skipped, and so is one that passes only because nothing in it could be checked.
    """

    funcargs: ClassVar[dict[str, object]] = {}  # pytest-lsp fails every item that lacks it

    def runtest(self) -> None:
        from symbolic.report.text import Text
        from symbolic.report.words import emptiness, summary
        from symbolic.runs.runner import run

        workers = 1 if hasattr(self.config, "workerinput") else None  # pytest-xdist has a process on each core
        outcome = run(self._jobs(), workers=workers, cached=True)
        if outcome.interrupted:
            raise KeyboardInterrupt
        strict = self.config.getini("symbolic_strict")
        if outcome.exit_status(strict=strict, allow_empty=True):
            pytest.fail(Text(strict=strict).outcome(outcome).rstrip(), pytrace=False)
        if not outcome.steps:
            pytest.skip(emptiness(outcome.files[0]) or "")
        if not strict and outcome.exit_status():
            pytest.skip(summary(outcome))
        self.add_report_section("call", "stdout", Text().outcome(outcome))

    def reportinfo(self) -> tuple[Path, int | None, str]:
        return self.path, 0, self.path.name

    def _jobs(self) -> list[Job]:
        from symbolic.runs.jobs import file_jobs

        here = Path.cwd()
        return file_jobs([self.path.relative_to(here) if self.path.is_relative_to(here) else self.path])
