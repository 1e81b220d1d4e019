"""Source lines with carets under a span, as a compiler shows them."""

from collections.abc import Iterator

from symbolic.documents.model import SourceFile
from symbolic.report.plain import printable, width

_MAX_LINES = 4
_MAX_WIDTH = 110  # characters of a line that are shown
_CONTEXT = 20  # of which at least this many on each side of the span


def underlined(source: SourceFile, start: int, end: int) -> Iterator[tuple[int | None, str, str]]:
    """(line number, text, carets) for each line of the span. Lines that are left out give (None, "…", "")."""
    first, last = source.locate(start).line, source.locate(max(start, end - 1)).line
    numbers: list[int | None] = list(range(first, last + 1))
    if len(numbers) > _MAX_LINES:
        numbers[_MAX_LINES - 2 : -1] = [None]
    for number in numbers:
        if number is None:
            yield None, "…", ""
            continue
        line, offset = source.line(number), source.line_starts[number - 1]
        left = start - offset if number == first else len(line) - len(line.lstrip())
        right = max(left, min(end - offset, len(line.rstrip())))
        before, span, after = _trimmed(line[:left], line[left:right], line[right:].rstrip())
        yield number, before + span + after, " " * width(before) + "^" * max(width(span), number == first)


def _trimmed(before: str, span: str, after: str) -> tuple[str, str, str]:
    if len(span) > _MAX_WIDTH:
        span = f"{span[: _MAX_WIDTH // 2]} … {span[-_MAX_WIDTH // 2 :]}"
    room = max(_MAX_WIDTH - len(span), 2 * _CONTEXT)
    kept_before = max(room // 2, room - len(after))
    if len(before) > kept_before:
        before = "…" + before[-kept_before:]
    kept_after = max(room - len(before), _CONTEXT)
    if len(after) > kept_after:
        after = after[:kept_after] + "…"
    return printable(before), printable(span), printable(after)
