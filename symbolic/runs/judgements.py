"""Judges each distinct question once: from memory, from the cache, or by a worker, however many steps ask it."""

from __future__ import annotations

import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from symbolic.checking.results import Judgement
from symbolic.runs.cache import Cache
from symbolic.runs.tasks import Judged, judge_within
from symbolic.runs.values import Unstorable, from_json, to_json
from symbolic.workers import Worker
from symbolic.workers.pool import Pool

if TYPE_CHECKING:
    from symbolic.meaning import Question

_REMEMBERED = 20_000


@dataclass
class _UnderWay:
    future: Future[Judged]
    askers: set[object] = field(default_factory=set)


class Judgements:
    def __init__(self, pool: Pool, cache: Cache) -> None:
        self._pool = pool
        self._cache = cache
        self._known: dict[bytes, Judged] = {}  # the least recently used first
        self._under_way: dict[bytes, _UnderWay] = {}
        self._lock = threading.RLock()

    def ask(self, question: Question, key: bytes, seconds: float, asker: object, rank: int) -> Judged | Future[Judged]:
        with self._lock:
            if key not in self._under_way:
                if answer := self._known.pop(key, None) or self._cached(key):
                    self._remember(key, answer)
                    return answer
                future = self._pool.submit(partial(self._judge, question, key, seconds), rank)
                self._under_way[key] = _UnderWay(future)
            task = self._under_way[key]
            if not task.askers:
                task.future.add_done_callback(partial(self._forget, key))
            task.askers.add(asker)
            return task.future

    def withdraw(self, asker: object) -> None:
        """Drop the work that nobody else waits for."""
        with self._lock:
            for key, task in list(self._under_way.items()):
                task.askers.discard(asker)
                if not task.askers:
                    del self._under_way[key]
                    self._pool.drop(task.future)

    def _cached(self, key: bytes) -> Judged | None:
        with suppress(Unstorable):
            if data := self._cache.get(key):
                return Judged(from_json(data, Judgement))
        return None

    def _judge(self, question: Question, key: bytes, seconds: float, worker: Worker) -> Judged:
        answer = judge_within(question, seconds, worker)
        if answer.repeats:
            with self._lock:
                self._remember(key, answer)
            with suppress(Unstorable):
                self._cache.put(key, to_json(answer.judgement))
        return answer

    def _remember(self, key: bytes, answer: Judged) -> None:
        self._known[key] = answer
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]

    def _forget(self, key: bytes, future: Future[Judged]) -> None:
        with self._lock:
            if key in self._under_way and self._under_way[key].future is future:
                del self._under_way[key]
