"""Calls that can really be stopped, because each is made in a worker process.

A worker is a fresh interpreter on two pipes. It is not forked and does not import the caller's script, so it
behaves the same on every system, from a thread, from a notebook, and in a script without a `__main__` guard.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar, cast

from symbolic.errors import InputError
from symbolic.workers import lifeline, serve

T = TypeVar("T")

# A budget is processor time, so a busy machine changes no result. The clock stops a call that only waits, at this
# many times the budget; on Windows it is all there is.
_CLOCK_FACTOR = 1 if sys.platform == "win32" else 20
_LOADING_SECONDS = 180.0  # by the clock: a first import compiles its modules, and may come over a network
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # SymPy's choices follow set order
    "SYMPY_CACHE_SIZE": "4000",
    "MALLOC_MMAP_THRESHOLD_": str(2**24),  # else glibc gets each large array's memory from the system anew
    "MALLOC_TRIM_THRESHOLD_": str(2**25),
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Stopped(Exception):
    """A call gave no result. The message is a predicate: "ran out of time (20 s)"."""

    repeats = False  # whether the same call would end the same way again


class OutOfTime(Stopped):
    pass


class Crashed(Stopped):
    """The call raised an exception, ran out of memory, or took its process down."""


class Bug(Crashed):
    """The call raised an exception. Its traceback is in a note."""


class Interrupted(Exception):
    """Nobody wants the call's result any more."""


class Worker:
    """One process, started on first use and again after it was lost. One thread at a time may call it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._function: object = None  # the last one sent: a large `partial` travels once
        self._loaded: set[str] = set()
        self._lifeline = 0
        self._hung: tuple[set[str], float] = (set(), 0.0)  # modules that did not load, and until when to believe it
        self._interrupted = False
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._process is not None and not self._interrupted

    def load(self, modules: Sequence[str]) -> None:
        """Import modules ahead of a call, so that its budget does not pay for them."""
        self._start()
        if self._loaded.issuperset(modules):
            return
        hung, until = self._hung
        if time.monotonic() > until or not hung.issubset(modules):  # else each step would wait as long again
            with suppress(OutOfTime):
                self._call(serve.load, [modules], None, _LOADING_SECONDS)
                self._loaded.update(modules if self._process else ())
                return
            self._hung = set(modules), time.monotonic() + 5 * _LOADING_SECONDS
        raise OutOfTime(f"could not start: its libraries did not load within {_LOADING_SECONDS:g} s")

    def call(self, function: Callable[..., T], *args: object, seconds: float | None) -> T:
        """`function(*args)`. Raises `Stopped`, or the function's own InputError. All of it must pickle."""
        return self._call(function, args, seconds, None if seconds is None else seconds * _CLOCK_FACTOR + 1)

    def interrupt(self) -> None:
        """From any thread: the call under way raises `Interrupted`, and so does each later one until `resume`."""
        with self._lock:
            self._interrupted = True
            if self._process:
                self._process.kill()

    def resume(self) -> None:
        if self._interrupted:
            self._discard()
            self._interrupted = False

    def close(self) -> None:
        """End the process, and wait until it has gone. Any thread may do this."""
        self.interrupt()
        self._discard()

    def _call(self, function: Callable[..., T], args: Sequence[object], seconds: float | None, wait: float | None) -> T:
        process = self._start()
        request = pickle.dumps((None if function is self._function else function, args, seconds))
        self._function = None
        kind, content = pickle.loads(self._exchange(process, request, seconds, wait))
        if kind == "value":
            self._function = function
            return cast(T, content)
        if kind == "worn":
            self._discard()
            return cast(T, content)
        if kind == "input":
            raise InputError(content)
        if kind == "memory":
            self._discard()
            raise Crashed("ran out of memory")
        description, traceback = content
        error = Bug(f"failed on a bug of ours ({description})")
        error.add_note(traceback)
        raise error

    def _start(self, preload: Sequence[str] = ()) -> subprocess.Popen[bytes]:
        if (process := self._process) and process.poll() is not None:  # it died while idle, which costs no call
            self._discard()
        with self._lock:
            if self._interrupted:
                raise Interrupted
            if self._process is None:
                path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
                self._process, self._lifeline = lifeline.start_tied(
                    # -P: a sympy.py among the documents is not imported.
                    [sys.executable, "-P", "-c", f"from {serve.__name__} import main; main()", *preload],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | _ENVIRONMENT | {"PYTHONPATH": path},
                )
            return self._process

    def _exchange(
        self, process: subprocess.Popen[bytes], request: bytes, seconds: float | None, wait: float | None
    ) -> bytes:
        assert process.stdin and process.stdout
        late = threading.Event()

        def stop() -> None:
            late.set()
            process.kill()

        alarm = threading.Timer(wait or 0, stop)
        alarm.daemon = True
        try:
            if wait is not None:
                alarm.start()
            serve.send(process.stdin, request)
            return serve.receive(process.stdout)
        except (EOFError, OSError, ValueError):  # ValueError: `close` has closed the pipes
            self._discard()
            if self._interrupted:
                raise Interrupted from None
            used_up = sys.platform != "win32" and process.returncode == -signal.SIGPROF
            if used_up or late.is_set():
                error = OutOfTime(f"ran out of time ({seconds or wait:g} s)")
                error.repeats = used_up
                raise error from None
            raise Crashed("crashed or ran out of memory") from None
        except BaseException:  # Ctrl-C: the answer that is on its way would be taken for the next call's
            self._discard()
            raise
        finally:
            alarm.cancel()

    def _discard(self) -> None:
        with self._lock:
            process, self._process, self._function, self._loaded = self._process, None, None, set()
            if process is not None:
                process.kill()
                lifeline.cut(self._lifeline)
                with suppress(OSError), process:  # closes the pipes
                    pass
                process.wait()


_idle: list[Worker] = []


def borrow() -> Worker:
    """A worker for the caller alone: a warm one where there is one."""
    try:
        return _idle.pop()
    except IndexError:
        return Worker()


def give_back(worker: Worker) -> None:
    _idle.append(worker)


def start_ahead(preload: Sequence[str]) -> None:
    """Start the first worker without waiting for it, so that its imports overlap the caller's."""
    worker = borrow()
    with suppress(OSError):  # the first call meets the same fault, and reports it
        worker._start(preload)
    give_back(worker)


def call_with_budget(function: Callable[..., T], *args: object, seconds: float, preload: Sequence[str] = ()) -> T:
    """`function(*args)` in a warm worker, within `seconds` of processor time. See `Worker.call`.

    The function's own module and those in `preload` are imported before the budget starts.
    """
    worker = borrow()
    try:
        worker.load(preload)
        return worker.call(function, *args, seconds=seconds)
    finally:
        give_back(worker)


@atexit.register
def close_idle_workers() -> None:
    while _idle:
        _idle.pop().close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # the pipes are the parent's
