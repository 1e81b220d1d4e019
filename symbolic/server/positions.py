"""Between offsets in a text and the protocol's positions, whose columns count code units of the agreed encoding."""

from bisect import bisect_right

from lsprotocol import types

from symbolic.documents.model import SourceFile

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Lines:
    """Only CR and LF end a line, as in the protocol. pygls also breaks at a form feed and at U+2028."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self._source = SourceFile("", text)
        self._codec, self._unit = _CODECS[encoding]

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._source.line_starts, offset) - 1
        return types.Position(line, self._units(self.text[self._source.line_starts[line] : offset]))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, is that end."""
        if position.line >= len(self._source.line_starts):
            return len(self.text)
        line = self._source.line(position.line + 1)
        column = bisect_right(range(len(line) + 1), position.character, key=lambda end: self._units(line[:end])) - 1
        return self._source.line_starts[position.line] + column

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit
