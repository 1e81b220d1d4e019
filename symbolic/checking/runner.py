"""A check from start to end: read each file, judge its steps in workers, blame its mistakes, search for fixes.

Files are read here, while the workers judge the earlier ones. They are reported in the order given.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from symbolic.checking.judge import judge
from symbolic.checking.mistakes import conclude
from symbolic.checking.outcome import Outcome
from symbolic.checking.pool import Pool, available_cores
from symbolic.checking.results import FileReport, Judgement, Mistake, Verdict
from symbolic.checking.serve import describe
from symbolic.checking.tasks import ENGINES, judge_within, mend_one, mend_within
from symbolic.checking.workers import Stopped, Worker
from symbolic.documents.model import Note
from symbolic.errors import InputError
from symbolic.meaning import Question, Reading

T = TypeVar("T")

_TICK = 0.1  # seconds between two reports of progress, at most
_INTERRUPTED = Judgement(Verdict.UNDECIDED, "the run was interrupted before this step")


@dataclass(frozen=True, slots=True)
class Job:
    """One file or claim to check. `read` may raise InputError."""

    path: str
    read: Callable[[], Reading]
    timeout: float
    settings: tuple[Path, ...] = ()  # the project's files that it reads too


class Listener:
    """Hears of a run as it goes. Both methods are called on the caller's thread."""

    def file_done(self, report: FileReport) -> None:
        """In the order of the jobs."""

    def progress(self, steps_done: int, steps_read: int) -> None:
        pass


def run(jobs: Sequence[Job], *, workers: int | None = None, listener: Listener | None = None) -> Outcome:
    """Check every job. Ctrl-C gives what was found so far, marked as interrupted."""
    with Pool(workers or available_cores(), ENGINES) as pool:
        state = _Run(pool, listener or Listener())
        try:
            state.check(jobs)
        except KeyboardInterrupt:
            state.freeze()
    state.report_finished()
    return Outcome(tuple(state.reports), state.interrupted)


class _Run:
    def __init__(self, pool: Pool, listener: Listener) -> None:
        self.reports: list[FileReport] = []
        self.interrupted = False
        self._pool = pool
        self._listener = listener
        self._files: deque[_File] = deque()
        self._answered: SimpleQueue[_File] = SimpleQueue()  # a file for each of its tasks that has ended
        self._steps_read = self._steps_done = 0

    def check(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            file = _File(job, self._submit)
            self._files.append(file)
            self._steps_read += file.waiting
            self._take_answers(0)
        while self._files:
            self._take_answers(_TICK)

    def freeze(self) -> None:
        """Conclude each file that has any answer from what it has."""
        self.interrupted = True
        self._files = deque(file for file in self._files if file.has_begun())
        for file in self._files:
            file.freeze()

    def report_finished(self) -> None:
        while self._files and (report := self._files[0].final):
            self.reports.append(report)
            self._files.popleft()
            self._listener.file_done(report)

    def _submit(self, file: _File, task: Callable[[Worker], T], urgent: bool) -> Future[T]:
        future = self._pool.submit(task, urgent=urgent)
        future.add_done_callback(lambda _: self._answered.put(file))
        return future

    def _take_answers(self, patience: float) -> None:
        with suppress(Empty):
            file = self._answered.get(timeout=patience)
            while True:
                self._steps_done += file.is_judging()
                file.take_answer()
                file = self._answered.get_nowait()
        self.report_finished()
        self._listener.progress(self._steps_done, self._steps_read)


class _File:
    """One job under way: first its steps are judged, then its mistakes are mended, then `final` is set."""

    def __init__(self, job: Job, submit: Callable[[_File, Callable[[Worker], Any], bool], Future[Any]]) -> None:
        self.final: FileReport | None = None
        self.waiting = 0
        self._job = job
        self._submit = submit
        self._judgements: list[Judgement | Future[Judgement]] = []
        self._blamed: FileReport | None = None
        self._mended: list[Future[Mistake]] = []
        try:
            self._reading = job.read()
        except Exception as error:
            self._fail(error)
            return
        self._judgements = [self._ask(step.question) for step in self._reading.steps]
        self._advance()

    def is_judging(self) -> bool:
        return self._blamed is None

    def has_begun(self) -> bool:
        return bool(self.final) or any(isinstance(answer, Future) and answer.done() for answer in self._judgements)

    def take_answer(self) -> None:
        self.waiting -= 1
        self._advance()

    def freeze(self) -> None:
        if not self.final and (blamed := self._blamed or self._blame()):
            self.final = _with_fixes(blamed, self._mended)

    def _ask(self, question: Question) -> Judgement | Future[Judgement]:
        if question.claim is None:
            return judge(question)
        self.waiting += 1
        return self._submit(self, partial(judge_within, question, self._job.timeout), False)

    def _advance(self) -> None:
        if not self.waiting and self.is_judging():
            self._blamed = self._blame()
            if self._blamed:
                self._search_for_fixes(self._blamed)
        if not self.waiting and self._blamed:
            self.final = _with_fixes(self._blamed, self._mended)

    def _blame(self) -> FileReport | None:
        try:
            return conclude(self._reading, [_judgement_of(answer) for answer in self._judgements])
        except Exception as error:
            self._fail(error)
            return None

    def _search_for_fixes(self, report: FileReport) -> None:
        mender = partial(mend_one, self._reading, report)
        for index in range(len(report.mistakes)):
            self.waiting += 1
            self._mended.append(self._submit(self, partial(mend_within, mender, index, self._job.timeout), True))

    def _fail(self, error: Exception) -> None:
        message = str(error) if isinstance(error, InputError) else f"checking it {_bug(error)}"
        self.final = FileReport(self._job.path, error=message)


def _judgement_of(answer: Judgement | Future[Judgement]) -> Judgement:
    if isinstance(answer, Judgement):
        return answer
    if not answer.done():
        return _INTERRUPTED
    error = answer.exception()
    return Judgement(Verdict.UNDECIDED, f"checking it {_bug(error)}") if error else answer.result()


def _with_fixes(report: FileReport, searches: Sequence[Future[Mistake]]) -> FileReport:
    mistakes, notes = list(report.mistakes), list(report.notes)
    for index, search in enumerate(searches):
        if not search.done():
            continue
        blamed = mistakes[index]
        if error := search.exception():
            cause = error if isinstance(error, Stopped) else _bug(error)
            notes.append(Note(blamed.location, f"the search for a fix {cause}"))
        else:
            # What comes back from a worker is a copy; the report keeps its own steps and source.
            mistakes[index] = replace(search.result(), source=blamed.source, steps=blamed.steps)
    return replace(report, mistakes=tuple(mistakes), notes=tuple(notes))


def _bug(error: BaseException) -> str:
    return f"failed on a bug of ours ({describe(error)})"
