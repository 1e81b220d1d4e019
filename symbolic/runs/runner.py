"""A check from start to end: read each file, judge its steps, blame its mistakes, search for fixes.

All but the blaming is done in workers, earlier files first. Files are reported in the order given.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from symbolic.checking.judge import judge
from symbolic.checking.mistakes import conclude
from symbolic.checking.outcome import Outcome
from symbolic.checking.results import FileReport, Judgement, Mistake, Verdict
from symbolic.documents.model import Note
from symbolic.errors import InputError
from symbolic.meaning import Question, Reading
from symbolic.runs.tasks import ENGINES, judge_within, mend_one, mend_within
from symbolic.workers import Stopped, Worker
from symbolic.workers.pool import Pool, available_cores
from symbolic.workers.serve import describe

T = TypeVar("T")

_TICK = 0.1  # seconds between two reports of progress, at most
_SHORT = 2000  # bytes: one worker has checked so much before a second is ready
_INTERRUPTED = Judgement(Verdict.UNDECIDED, "the run was interrupted before this step")


@dataclass(frozen=True, slots=True)
class Job:
    """One file or claim to check. `read` is handed a worker, and may raise InputError."""

    path: str
    read: Callable[[Worker], Reading]
    timeout: float
    settings: tuple[Path, ...] = ()  # the project's files that it reads too
    size: int = 0  # bytes, as a first guess at the work


class Listener:
    """Hears of a run as it goes. Both methods are called on the caller's thread."""

    def file_done(self, report: FileReport) -> None:
        """In the order of the jobs."""

    def progress(self, steps_done: int, files_done: float) -> None:
        """A file that is under way counts in part."""


def run(jobs: Sequence[Job], *, workers: int | None = None, listener: Listener | None = None) -> Outcome:
    """Check every job. Ctrl-C gives what was found so far, marked as interrupted."""
    at_once = 2 if sum(job.size for job in jobs) > _SHORT else 0  # one loads the engines while the other reads
    with Pool(workers or available_cores(), ENGINES, at_once) as pool:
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
        self._steps_done = 0
        self._files_done = 0.0

    def check(self, jobs: Sequence[Job]) -> None:
        self._files.extend(_File(job, partial(self._submit, rank)) for rank, job in enumerate(jobs))
        while self._files:
            with suppress(Empty):
                self._take_answer(self._answered.get(timeout=_TICK))
            self.report_finished()
            self._listener.progress(self._steps_done, self._files_done)

    def freeze(self) -> None:
        """Conclude each file that has any answer from what it has."""
        self.interrupted = True
        for file in self._files:
            file.freeze()
        self._files = deque(file for file in self._files if file.final)

    def report_finished(self) -> None:
        while self._files and (report := self._files[0].final):
            self.reports.append(report)
            self._files.popleft()
            self._listener.file_done(report)

    def _submit(self, rank: int, file: _File, task: Callable[[Worker], T]) -> Future[T]:
        future = self._pool.submit(task, rank)
        future.add_done_callback(lambda _: self._answered.put(file))
        return future

    def _take_answer(self, file: _File) -> None:
        steps, share = file.steps_done, file.share_done()
        file.take_answer()
        self._steps_done += file.steps_done - steps
        self._files_done += file.share_done() - share


class _File:
    """One job under way. Each stage starts when all the tasks of the one before have ended; the last sets `final`."""

    def __init__(self, job: Job, submit: Callable[[_File, Callable[[Worker], Any]], Future[Any]]) -> None:
        self.final: FileReport | None = None
        self.steps_done = 0
        self._job = job
        self._submit = submit
        self._stages = deque([self._judge, self._mend, self._finish])
        self._waiting = 0
        self._judgements: list[Judgement | Future[Judgement]] = []
        self._blamed: FileReport | None = None
        self._searches: list[Future[Mistake]] = []
        self._reading = self._ask(job.read)

    def share_done(self) -> float:
        return 1.0 if self.final else self.steps_done / (len(self._judgements) + 1)

    def take_answer(self) -> None:
        self._waiting -= 1
        with self._failures_reported():
            while not self._waiting and not self.final:
                self._stages.popleft()()
        if not self._blamed:
            self.steps_done = len(self._judgements) - self._waiting

    def freeze(self) -> None:
        if not self.final and any(isinstance(answer, Future) and answer.done() for answer in self._judgements):
            with self._failures_reported():
                self._finish()

    def _judge(self) -> None:
        self._judgements = [self._judgement(step.question) for step in self._reading.result().steps]

    def _judgement(self, question: Question) -> Judgement | Future[Judgement]:
        if question.claim is None:  # it needs no engine
            return judge(question)
        return self._ask(partial(judge_within, question, self._job.timeout))

    def _mend(self) -> None:
        self.steps_done = len(self._judgements)
        self._blamed = self._blame()
        mender = partial(mend_one, self._reading.result(), self._blamed)
        for index in range(len(self._blamed.mistakes)):
            self._searches.append(self._ask(partial(mend_within, mender, index, self._job.timeout)))

    def _finish(self) -> None:
        self.final = _with_fixes(self._blamed or self._blame(), self._searches)
        self._stages.clear()  # they refer back to this file, and would keep its reading in memory

    def _blame(self) -> FileReport:
        return conclude(self._reading.result(), [_judgement_of(answer) for answer in self._judgements])

    def _ask(self, task: Callable[[Worker], T]) -> Future[T]:
        self._waiting += 1
        return self._submit(self, task)

    @contextmanager
    def _failures_reported(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            message = str(error) if isinstance(error, InputError) else f"checking it {_cause(error)}"
            self.final = FileReport(self._job.path, error=message)


def _judgement_of(answer: Judgement | Future[Judgement]) -> Judgement:
    if isinstance(answer, Judgement):
        return answer
    if not answer.done():
        return _INTERRUPTED
    error = answer.exception()
    return Judgement(Verdict.UNDECIDED, f"checking it {_cause(error)}") if error else answer.result()


def _with_fixes(report: FileReport, searches: Sequence[Future[Mistake]]) -> FileReport:
    mistakes, notes = list(report.mistakes), list(report.notes)
    for index, search in enumerate(searches):
        if not search.done():
            continue
        blamed = mistakes[index]
        if error := search.exception():
            notes.append(Note(blamed.location, f"the search for a fix {_cause(error)}"))
        else:
            # What comes back from a worker is a copy; the report keeps its own steps and source.
            mistakes[index] = replace(search.result(), source=blamed.source, steps=blamed.steps)
    return replace(report, mistakes=tuple(mistakes), notes=tuple(notes))


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, Stopped) else f"failed on a bug of ours ({describe(error)})"
