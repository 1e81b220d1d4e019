"""Prints each file's findings as it ends and, on a terminal, a progress bar once a run has become long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from symbolic.checking.results import FileReport
from symbolic.cli.output import emit
from symbolic.runs.runner import Listener

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET = 2.0  # seconds before the bar appears
_REFRESH = 0.1


class Watcher(Listener):
    def __init__(self, files: int, render: Callable[[FileReport], str] | None) -> None:
        self._files = files
        self._render = render
        self._done = 0
        self._bar: Progress | None = None
        self._next_refresh = time.monotonic() + _QUIET if sys.stderr.isatty() else float("inf")

    def __enter__(self) -> Watcher:
        return self

    def __exit__(self, *_: object) -> None:
        self._hide()

    def file_done(self, report: FileReport) -> None:
        self._done += 1
        if self._render and (text := self._render(report)):
            self._hide()
            emit(text)

    def progress(self, steps_done: int, files_done: float) -> None:
        if time.monotonic() < self._next_refresh:
            return
        self._next_refresh = time.monotonic() + _REFRESH
        self._bar = self._bar or _new_bar()
        label = f"{self._done}/{self._files} files, {steps_done} steps"
        self._bar.update(self._bar.task_ids[0], completed=files_done, total=self._files, description=label)
        self._bar.start()
        self._bar.refresh()

    def _hide(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _new_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    bar = Progress(
        BarColumn(),
        "{task.description}",
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("")
    return bar
