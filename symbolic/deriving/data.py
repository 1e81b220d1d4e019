"""Observations, from a file or from Python, each with the place that a message names."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from symbolic.errors import InputError
from symbolic.report.plain import one_line

LARGEST_FILE = 20 * 2**20
Data = str | os.PathLike[str] | Iterable[float]


@dataclass(frozen=True, slots=True)
class Sample:
    values: tuple[float, ...]
    lines: tuple[int, ...]
    source: str  # with a line's number after it, this names the line

    def place(self, position: int) -> str:
        return f"{self.source}{self.lines[position]}"


def sample_of(data: Data) -> Sample:
    if isinstance(data, str | os.PathLike):
        return _read(Path(data))
    return _sample(list(enumerate(data, 1)), "observation ", "the data")


def _read(path: Path) -> Sample:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise InputError(f"{path} is larger than {LARGEST_FILE // 2**20} MB")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text") from None
    lines: list[tuple[int, object]] = [
        (number, line.strip().strip('"')) for number, line in enumerate(text.splitlines(), 1) if line.strip()
    ]
    # A header starts with a letter: a first line such as `1,5` is a mistake, and is not to be skipped.
    if (
        lines
        and re.match(r"[^\W\d]|#", str(lines[0][1]))
        and not re.fullmatch("(?i)nan?|inf(inity)?", str(lines[0][1]))
    ):
        del lines[0]
    return _sample(lines, f"{path}:", str(path))


def _sample(entries: list[tuple[int, object]], source: str, whole: str) -> Sample:
    if not entries:
        raise InputError(f"there are no numbers in {whole}")
    values = tuple(_number(entry, f"{source}{line}") for line, entry in entries)
    return Sample(values, tuple(line for line, _ in entries), source)


def _number(entry: object, place: str) -> float:
    try:
        value = float(entry)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not math.isfinite(value):
        hint = "; give one column, with decimal points" if re.search(r"\S[,;\s]+\S", str(entry)) else ""
        raise InputError(f"{place}: `{one_line(str(entry))[:40]}` is not a number{hint}")
    return value
