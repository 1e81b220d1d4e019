"""Keeps each open document checked, and drops the work that an edit has made stale. It lives on the event loop."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass

from symbolic.checking.results import FileReport, Judgement, Verdict
from symbolic.errors import InputError
from symbolic.runs.cache import user_cache
from symbolic.runs.jobs import buffer_job
from symbolic.runs.judgements import Judgements
from symbolic.runs.stages import FileCheck, Resources
from symbolic.runs.tasks import ENGINES, READERS
from symbolic.server.buffers import Buffer
from symbolic.workers.pool import Pool
from symbolic.workers.serve import describe

_JUDGES = 2  # so that one slow step does not hold up the row that is being typed
_TYPING = 0.03  # seconds after an edit, in which another may follow
_PATIENCE = 0.4  # seconds between two reports on a document whose steps are still being judged
_RESTING = 0.4  # seconds without an edit before fixes are searched for, since each edit makes that work stale
_PENDING = Judgement(Verdict.UNDECIDED, "it is still being checked")


@dataclass(frozen=True)
class Checked:
    buffer: Buffer
    report: FileReport
    is_final: bool
    is_whole: bool = True  # else the report ends a little past the edit


@contextmanager
def resources() -> Iterator[Resources]:
    """Reading and mending have a worker each, so that neither stands between an edit and its judgement."""
    with ExitStack() as stack:
        cache = stack.enter_context(closing(user_cache()))
        readers, judges = stack.enter_context(Pool(1, READERS)), stack.enter_context(Pool(_JUDGES, ENGINES))
        readers.expect_work(1)
        judges.expect_work(_JUDGES)
        yield Resources(readers, Judgements(judges, cache), stack.enter_context(Pool(1, ENGINES)), cache)


class DocumentChecker:
    """The checks of one document. `snapshot` gives its present text, and `show` is handed each report on that."""

    _ranks = itertools.count(step=-1)  # the latest edit goes first

    def __init__(self, resources: Resources, snapshot: Callable[[], Buffer], show: Callable[[Checked], None]) -> None:
        self._resources = resources
        self._snapshot = snapshot
        self._show = show
        self._latest: Checked | None = None  # never about an older text
        self._news = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._previous: FileCheck | None = None  # its steps are judged on, until it is known which are still wanted

    def restart(self) -> None:
        if self._task:
            self._task.cancel()
        self._latest = None
        self._announce()
        self._task = asyncio.create_task(self._check_twice())

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = self._latest = None
        self._announce()
        self._replace_previous(None)

    async def report(self, seconds: float | None, *, final: bool = False) -> Checked | None:
        """The report on the present text, after waiting so long for one. None if the text changes meanwhile."""
        task = self._task
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while task and task is self._task and not (self._latest and self._latest.is_final >= final):
                    await self._news.wait()
        return self._latest if task is self._task else None

    async def _check_twice(self) -> None:
        """The second time is for a worker that died."""
        await asyncio.sleep(_TYPING)
        buffer = self._snapshot()
        try:
            if not await self._check(buffer, is_last=False):
                await self._check(buffer, is_last=True)
        except Exception as error:  # else the old marks would stay, and each request would wait for ever
            report = FileReport(buffer.path, error=f"checking it failed on a bug of ours ({describe(error)})")
            self._publish(Checked(buffer, report, is_final=True))

    async def _check(self, buffer: Buffer, *, is_last: bool) -> bool:
        try:
            job = buffer_job(buffer.text, buffer.path)
            report = FileReport(buffer.path)
        except InputError as error:
            job, report = None, FileReport(buffer.path, error=str(error))
        if job is None:
            self._replace_previous(None)
            self._publish(Checked(buffer, report, is_final=True))
            return True
        loop, woken = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: FileCheck) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(woken.set)

        check = FileCheck(job, self._resources, next(self._ranks), wake, _pause)
        try:
            while not check.is_read:
                await _advance(check, woken)
                if start := check.take_start():
                    self._show(Checked(buffer, start, is_final=False, is_whole=False))
        except asyncio.CancelledError:
            check.abandon()
            raise
        self._replace_previous(check)
        report = await self._follow(check, woken, buffer)
        self._resources.cache.flush()
        if check.repeats or is_last:
            self._publish(Checked(buffer, report, is_final=True))
        return check.repeats

    async def _follow(self, check: FileCheck, woken: asyncio.Event, buffer: Buffer) -> FileReport:
        """Show what is found as it comes: at once when all steps are judged, and before that now and then."""
        clock = asyncio.get_running_loop().time
        due: float | None = clock() + _PATIENCE
        while not check.final:
            if due is not None and (check.is_judged or clock() >= due):
                due = None
                if report := check.so_far(_PENDING):
                    self._publish(Checked(buffer, report, is_final=False))
            with suppress(TimeoutError):
                async with asyncio.timeout_at(due):
                    await _advance(check, woken)
                due = due or clock() + _PATIENCE
        return check.final

    def _replace_previous(self, check: FileCheck | None) -> None:
        if self._previous:
            self._previous.abandon()
        self._previous = check

    def _publish(self, checked: Checked) -> None:
        self._latest = checked
        self._announce()
        self._show(checked)

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()


def _pause() -> Future[None]:
    over: Future[None] = Future()
    asyncio.get_running_loop().call_later(_RESTING, over.set_result, None)
    return over


async def _advance(check: FileCheck, woken: asyncio.Event) -> None:
    await woken.wait()
    woken.clear()
    check.advance()
