"""The inside of a worker process: read a call, make it under a budget, write the answer. See `workers`."""

import gc
import importlib
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from traceback import format_exc, walk_tb
from typing import IO, Any

from symbolic.errors import InputError

MEMORY_LIMIT = 4 * 2**30  # bytes of address space; past it a call fails, and the machine does not start to swap
_LENGTH_BYTES = 8


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(_LENGTH_BYTES) + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """The next message. Raises EOFError once the other side has gone."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    message = stream.read(length)
    if not length or len(message) < length:
        raise EOFError
    return message


def load(modules: Sequence[str]) -> None:
    """Import modules, keeping their many long-lived objects out of the garbage collector's way."""
    gc.disable()
    try:
        for module in modules:
            importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not reach the answers
    _limit_memory()
    gc.set_threshold(50_000)  # trees have no cycles, and collecting often slows the reading of a long document
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    load(sys.argv[1:])
    function: Callable[..., Any] = load
    while True:
        request = requests.get()
        try:
            new_function, args, seconds = pickle.loads(request)
            function = new_function or function
            answer = _pickled(("value", _call(function, args, seconds)))
        except InputError as error:
            answer = pickle.dumps(("input", str(error)))
        except MemoryError:
            answer = pickle.dumps(("memory", None))
        except Exception as error:
            answer = pickle.dumps(("error", (describe(error), format_exc())))
        send(answers, answer)


def describe(error: BaseException) -> str:
    """One short line for an exception that nobody expected, with the place to start looking."""
    message = str(error).strip().partition("\n")[0][:200]
    places = (f"at {os.path.basename(frame.f_code.co_filename)}:{line}" for frame, line in walk_tb(error.__traceback__))
    return ", ".join([type(error).__name__ + f": {message}" * bool(message), *[*places][-1:]])


def _pickled(answer: object) -> bytes:
    """Pickling takes several frames for each level of a tree, so it gets more room than the call had."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(10 * limit)
    try:
        return pickle.dumps(answer)
    finally:
        sys.setrecursionlimit(limit)


def _listen(requests: SimpleQueue[bytes]) -> None:
    """Pass requests on, and end the process as soon as its parent has gone, even in the middle of a call."""
    try:
        while True:
            requests.put(receive(sys.stdin.buffer))
    finally:
        os._exit(0)


def _call(function: Callable[..., Any], args: Sequence[Any], seconds: float | None) -> Any:
    if sys.platform == "win32" or seconds is None:
        return function(*args)
    # Nothing handles SIGPROF, so the system ends the process, even inside one endless multiplication.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return function(*args)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or soft > MEMORY_LIMIT:
            with suppress(ValueError):  # macOS has no such limit
                resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, hard))
