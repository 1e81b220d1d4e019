"""Where a command's words go: standard output, standard error, or a file that is written whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from symbolic.errors import InputError
from symbolic.report.plain import printable

_CLOSED_PIPE = 141  # as a shell reports SIGPIPE


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def complain(message: str) -> None:
    click.echo("error: " + "\n".join(map(printable, message.split("\n"))), err=True)


def emit(text: str | bytes, path: str | Path | None = None, *, inputs: Iterable[str | Path] = ()) -> None:
    """Write text as UTF-8, to `path` or else to standard output. A closed pipe ends the program quietly."""
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    if path is not None:
        write_whole(path, data, inputs=inputs)
        return
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
        if isinstance(error, BrokenPipeError):
            raise SystemExit(_CLOSED_PIPE) from None
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def check_target(path: str | Path, inputs: Iterable[str | Path]) -> None:
    """Refuse an output file that is an input, under any name, or that has no folder to go in."""
    if not Path(path).parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    if os.path.exists(path) and any(os.path.exists(read) and os.path.samefile(path, read) for read in inputs):
        raise InputError(f"will not write over {path}, which is an input")


def write_whole(path: str | Path, data: bytes, *, inputs: Iterable[str | Path] = ()) -> None:
    check_target(path, inputs)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe must not be replaced
            Path(path).write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".symbolic-{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
