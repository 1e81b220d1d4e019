"""Tasks shared among workers. A further worker starts only when there is work enough to repay its start."""

from __future__ import annotations

import heapq
import itertools
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from symbolic.workers.worker import Interrupted, Stopped, Worker, borrow, give_back

T = TypeVar("T")

# The next worker starts once this many tasks are waiting, or tasks have waited this long, for each that runs.
_BACKLOG = 24
_PATIENCE = 1.5  # seconds
_GRACE = 1.5  # seconds


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Task(NamedTuple):
    rank: int
    number: int  # unique, so that tasks are ordered by these two alone
    run: Callable[[Worker], Any]
    future: Future[Any]


class Pool:
    """Up to `jobs` workers, each driven by a thread. Leaving the `with` block ends every call that is under way."""

    def __init__(self, jobs: int, preload: Sequence[str] = ()) -> None:
        self._at_once = 0
        self._jobs = jobs
        self._preload = preload
        self._tasks: list[_Task] = []  # a heap
        self._numbers = itertools.count()
        self._waiting_since = 0.0
        self._changed = threading.Condition()
        self._workers: list[Worker] = []
        self._busy: set[Worker] = set()
        self._running: dict[Future[Any], Worker] = {}
        self._closed = False

    def __enter__(self) -> Pool:
        self._add_driver()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            for worker in reversed(self._workers):  # the warmest is the next to be borrowed
                if worker in self._busy:
                    worker.close()
                else:
                    worker.resume()
                    give_back(worker)

    def submit(self, run: Callable[[Worker], T], rank: int = 0) -> Future[T]:
        """Have `run(worker)` called on a thread of the pool. The lowest rank goes first, and within it the oldest."""
        task = _Task(rank, next(self._numbers), run, Future())
        with self._changed:
            if not self._tasks:
                self._waiting_since = time.monotonic()
            heapq.heappush(self._tasks, task)
            self._changed.notify_all()
        return task.future

    def expect_work(self, workers: int) -> None:
        """Start so many workers without waiting for a backlog, where the caller knows that it is coming."""
        with self._changed:
            self._at_once = workers
            self._changed.notify_all()

    def drop(self, future: Future[Any]) -> None:
        """Give up a task. One that is under way has a moment to end, since stopping it costs its worker's process."""
        if not future.cancel() and not future.done():
            timer = threading.Timer(_GRACE, self._interrupt, [future])
            timer.daemon = True
            timer.start()

    def _interrupt(self, future: Future[Any]) -> None:
        with self._changed:
            if worker := self._running.get(future):
                worker.interrupt()

    def _add_driver(self) -> None:
        if len(self._workers) < self._jobs:
            threading.Thread(target=self._drive, daemon=True).start()

    def _drive(self) -> None:
        worker = self._hire()
        if worker is None:
            return
        if worker is not self._workers[0] or not self._tasks:  # no task should wait while another worker is free
            self._warm(worker)
        while task := self._next_task(worker):
            try:
                result = task.run(worker)
            except Exception as error:
                self._rest(task)
                task.future.set_exception(error)
            else:
                self._rest(task)
                task.future.set_result(result)
            if self._is_wanted_warm(worker):
                self._warm(worker)

    def _is_wanted_warm(self, worker: Worker) -> bool:
        """A worker that has lost its process starts the next one now, and not when a task is waiting for it."""
        with self._changed:
            if self._closed or self._tasks or not self._at_once or worker.is_running:
                return False
            worker.resume()
            self._busy.add(worker)
            return True

    def _warm(self, worker: Worker) -> None:
        with suppress(Stopped, Interrupted, OSError):  # the first task meets the same fault, and reports it
            worker.load(self._preload)

    def _hire(self) -> Worker | None:
        """Wait until one more worker is worth its start."""
        with self._changed:
            while not self._closed and not self._is_short_of_workers():
                self._changed.wait(_PATIENCE / 4)
            if self._closed:
                return None
            worker = borrow()
            self._workers.append(worker)
            self._busy.add(worker)
            self._add_driver()
            return worker

    def _is_short_of_workers(self) -> bool:
        running = len(self._workers)
        if running < self._at_once:
            return True
        return bool(self._tasks) and (
            len(self._tasks) > _BACKLOG * running or time.monotonic() - self._waiting_since > _PATIENCE * running
        )

    def _next_task(self, worker: Worker) -> _Task | None:
        with self._changed:
            self._busy.discard(worker)
            while self._changed.wait_for(lambda: self._closed or self._tasks) and not self._closed:
                task = heapq.heappop(self._tasks)
                if task.future.set_running_or_notify_cancel():
                    worker.resume()
                    self._busy.add(worker)
                    self._running[task.future] = worker
                    return task
            return None

    def _rest(self, task: _Task) -> None:
        """Before a result is handed over, so that a caller who then leaves finds the worker idle and keeps it warm."""
        with self._changed:
            self._busy.discard(self._running.pop(task.future))
