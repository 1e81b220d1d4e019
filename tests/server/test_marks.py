from symbolic.checking.judge import judge
from symbolic.checking.mistakes import conclude
from symbolic.documents import read_text
from symbolic.meaning import read_document
from symbolic.server import marks
from symbolic.server.buffers import Buffer, Pane, View
from symbolic.server.positions import Lines

SLIP, SOUND, GAP = "$$(a+b)(a-b) = a^2 + b^2$$", "$$(a+b)(a-b) = a^2 - b^2$$", "\n\nAlso\n\n"


def checked(text, read):
    """The buffer, and the report on its start."""
    pane = Pane("a", 1, Lines(text, "utf-16"))
    buffer = Buffer("a.md", text, (pane,), {None: View(pane, range(len(text)), range(1, len(text) + 1))})
    reading = read_document(read_text(read, "a.md"))
    return buffer, conclude(reading, [judge(step.question) for step in reading.steps])


def marked_lines(old, start, rest):
    earlier, (buffer, report) = marks.shown(*checked(old, old)), checked(start + rest, start)
    shown = marks.with_rest_of(earlier, marks.shown(buffer, report), buffer, report)
    return [each.range.start.line for each in shown.diagnostics["a"]]


def test_a_mark_that_has_not_been_read_again_moves_with_its_line():
    assert marked_lines(SOUND + GAP + SLIP, "\n" + SLIP, GAP + SLIP) == [1, 5]


def test_a_mark_goes_once_its_line_is_edited_or_read_again():
    assert marked_lines(SOUND + GAP + SLIP, SOUND, GAP + SOUND) == []
    assert marked_lines("\n" + SLIP + GAP + SLIP, "<!-- skip -->\n" + SLIP, GAP + SLIP) == [5]
