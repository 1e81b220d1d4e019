"""Steps over a command's stars, options and arguments."""

import re

from symbolic.latex.tokens import MAX_NESTING, LatexError, TexToken


class Cursor:
    """A place in a formula's tokens, which goes no further than `stop`."""

    def __init__(self, text: str, tokens: list[TexToken]) -> None:
        self.text, self.tokens = text, tokens
        self.partners = _matching_braces(tokens)
        self.position = self.stop = 0

    def star(self) -> None:
        self.position += self.next() == "*" and self.text[self.tokens[self.position].start] == "*"

    def option(self) -> None:
        if self.next() != "[":
            return
        position = self.position
        while position < self.stop and self.tokens[position].text not in ("]", "}"):
            position = self.partners.get(position, position) + 1
        if position == self.stop or self.tokens[position].text == "}":
            raise LatexError("this `[` is never closed", self.tokens[self.position].start)
        self.position = position + 1

    def pass_over(self, pattern: re.Pattern[str], start: int | None = None) -> re.Match[str] | None:
        """Steps over the tokens of a match that starts here, or just after the last token."""
        end = self.tokens[self.stop - 1].end
        if found := pattern.match(self.text, self.last().end if start is None else start, end):
            while self.position < self.stop and self.tokens[self.position].start < found.end():
                self.position += 1
        return found

    def next(self) -> str:
        return self.tokens[self.position].text if self.position < self.stop else ""

    def last(self) -> TexToken:
        return self.tokens[self.position - 1]

    def argument(self, command: TexToken) -> tuple[int, int]:
        """Steps over one argument, and gives the range of its tokens."""
        self.star()
        if self.next() in ("", "}"):
            raise LatexError(f"`{command.text}` lacks its argument", command.start)
        start = self.position
        self.position = self.partners.get(start, start) + 1
        return (start + 1, self.position - 1) if start in self.partners else (start, start + 1)

    def source(self, start: int, stop: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[stop - 1].end] if start < stop else ""

    def after(self, position: int) -> str:
        return self.tokens[position + 1].text if position + 1 < self.stop else ""


def _matching_braces(tokens: list[TexToken]) -> dict[int, int]:
    partners, opened = {}, []
    for position, token in enumerate(tokens):
        if token.text == "{":
            opened.append(position)
            if len(opened) > MAX_NESTING:
                raise LatexError(f"braces are nested deeper than the limit of {MAX_NESTING}", token.start)
        elif token.text == "}":
            if not opened:
                raise LatexError("this `}` closes nothing", token.start)
            partners[opened.pop()] = position
    if opened:
        raise LatexError("this `{` is never closed", tokens[opened[-1]].start)
    return partners
