"""`symbolic.check` and `symbolic.prove`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from symbolic.checking.outcome import Outcome, worst_step
from symbolic.checking.results import FileReport, Judgement, Verdict
from symbolic.config import check_timeout
from symbolic.errors import InputError
from symbolic.report.words import CLAIM
from symbolic.runs.jobs import Job, claim_job, file_jobs
from symbolic.runs.runner import run
from symbolic.terms import Trial

StrPath = str | os.PathLike[str]


class CheckResult(Outcome):
    """`files`, and over all of them `steps`, `mistakes`, `notes` and `summary`. Prints as the command does."""

    def __bool__(self) -> bool:
        """True where the command would exit with 0, so that `assert symbolic.check(...)` means what it seems to."""
        return not self.exit_status()

    def __repr__(self) -> str:
        from symbolic.report.text import Text

        return Text().outcome(self).rstrip()

    def _repr_html_(self) -> str:
        from symbolic.report.page import as_fragment

        return as_fragment(self)


class ProveResult(CheckResult):
    """The verdict on a claim. On a chain it is that of the worst step; `steps` has each one."""

    @property
    def judgement(self) -> Judgement:
        return worst_step(self.steps).judgement

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def reason(self) -> str:
        return self.judgement.reason

    @property
    def counterexample(self) -> Trial | None:
        return self.judgement.trial if self.verdict is Verdict.REFUTED else None

    def __bool__(self) -> bool:
        """True only where proved, so that `assert symbolic.prove(...)` means what it seems to."""
        return self.verdict is Verdict.PROVED

    def __repr__(self) -> str:
        from symbolic.report.text import Text

        return Text().claim(self.files[0]).rstrip()

    def _repr_html_(self) -> str:
        from symbolic.report.page import as_fragment

        return as_fragment(self, claim=True)


def check(
    paths: StrPath | Iterable[StrPath],
    given: str | Iterable[str] = (),
    *,
    timeout: float | None = None,
    jobs: int | None = None,
    cache: bool = True,
) -> CheckResult:
    """Check the derivations in a file, a folder, or several.

    `given` holds LaTeX statements that the documents leave unsaid. `timeout` is the processor time for one step,
    in seconds, and `jobs` the most worker processes to use. With `cache` off, everything is judged afresh.
    Raises InputError where no file could be read; otherwise a file that could not be read has its `error` set.
    """
    named = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be at least 1")
    return CheckResult(_reports(file_jobs(named, _statements(given), _seconds(timeout)), jobs, cached=cache))


def prove(claim: str, given: str | Iterable[str] = (), *, timeout: float | None = None) -> ProveResult:
    """Prove or refute a relation, or a chain of them, written in LaTeX. The givens are taken as complete.

    Raises InputError for a malformed given, and for a claim that states no relation.
    """
    return ProveResult(_reports([claim_job(claim, CLAIM, _statements(given), _seconds(timeout))], 1))


def _reports(jobs: Sequence[Job], workers: int | None, *, cached: bool = False) -> tuple[FileReport, ...]:
    outcome = run(jobs, workers=workers, cached=cached)
    if outcome.interrupted:
        raise KeyboardInterrupt
    if all(file.error for file in outcome.files):
        raise InputError("; ".join(file.error or "" for file in outcome.files) or "no documents were found")
    return outcome.files


def _statements(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _seconds(timeout: float | None) -> float | None:
    return None if timeout is None else check_timeout(timeout, "timeout")
