"""Takes the typesetting out of a formula's tokens: fonts, sizes, spaces, labels, colours and annotations."""

import re
from dataclasses import replace

from symbolic.latex import spellings
from symbolic.latex.tokens import MAX_NESTING, Kind, LatexError, Token, scan

_NAME_IN_TEXT = re.compile(r"[A-Za-z]+(-[A-Za-z]+)*\.?")
# Three digits after it may be thousands, unless a lone 0 stands before it.
_DECIMAL_COMMA = re.compile(r"(?<=\d)\{,\}(?!\d{3}(?!\d))(?=\d)|(?<=(?<!\d)0)\{,\}(?=\d)")
_ROW_SPACING = re.compile(r"\[\s*-?[\d.]+\s*[a-z]{2}\s*\]")


def tokenise(text: str) -> list[Token]:
    """The tokens that carry mathematics."""
    tokens = scan(text)
    return _settle_sized_brackets(_Stripper(text, tokens).strip(0, len(tokens)))


def _matching_braces(tokens: list[Token]) -> dict[int, int]:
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


def _mark(text: str, place: Token) -> Token:
    return Token(Kind.MARK, text, place.start, place.end)


class _Stripper:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens = text, tokens
        self.partners = _matching_braces(tokens)
        self.position = self.stop = 0

    def strip(self, start: int, stop: int) -> list[Token]:
        resume = self.position, self.stop
        self.position, self.stop = start, stop
        kept: list[Token] = []
        spaced = False
        while self.position < stop:
            token = self.tokens[self.position]
            self.position += 1
            if token.text in spellings.SPACES:
                spaced = True
            elif found := self._rewrite(token):
                kept += [replace(found[0], spaced=True), *found[1:]] if spaced else found
                spaced = False
        self.position, self.stop = resume
        return kept

    def _rewrite(self, token: Token) -> list[Token]:
        text = token.text
        if token.kind is not Kind.MARK:
            return [token]
        if text in spellings.INVISIBLE:
            return []
        if text in spellings.INVISIBLE_WITH_ARGUMENT:
            self._argument(token)
            return [_mark(r"\quad", token)] if text == r"\hspace" else []
        if text in spellings.SIZES:
            return self._sized(token)
        if text in spellings.FONTS:
            return self._in_font(token)
        if text in spellings.TEXT:
            return self._words(token)
        if text in spellings.WRAPPERS:
            return self._unwrapped(token)
        if text in spellings.STACKERS:
            return self._stacked(token)
        if text in spellings.BRACKETING:
            opener, closer = spellings.BRACKETING[text]
            inner = self.strip(*self._argument(token))
            closing = replace(_mark(closer, self._last()), detail="right")
            return [replace(token, text=opener, detail="left"), *inner, closing]
        if text in (r"\begin", r"\end"):
            return self._environment(token)
        return self._joined(token)

    def _joined(self, token: Token) -> list[Token]:
        """Signs that are written as several tokens."""
        following = self._next()
        if token.text == "{" and self.partners[self.position - 1] == self.position + 1 and following == "=":
            self.position += 2
            return [self.tokens[self.position - 2]]
        if token.text == "{" and _DECIMAL_COMMA.match(self.text, token.start):
            self.position += 2
            return [replace(token, text=".", end=self._last().end)]
        if token.text == r"\not" and following in ("=", r"\in"):
            self.position += 1
            return [replace(token, text=r"\neq" if following == "=" else r"\notin", end=self._last().end)]
        if token.text == r"\\" and (spacing := _ROW_SPACING.match(self.text, token.end)):
            while self.position < self.stop and self.tokens[self.position].start < spacing.end():
                self.position += 1
        while token.text == r"\perp" and self._next() in (r"\!", r"\perp"):
            self.position += 1
        if token.text == r"\xrightarrow":
            self._argument(token)
            return [replace(token, text=r"\to")]
        return [token]

    def _next(self) -> str:
        return self.tokens[self.position].text if self.position < self.stop else ""

    def _last(self) -> Token:
        return self.tokens[self.position - 1]

    def _argument(self, command: Token) -> tuple[int, int]:
        """Steps over one argument, and gives the range of its tokens."""
        if self._next() == "*":
            self.position += 1
        if self._next() in ("", "}"):
            raise LatexError(f"`{command.text}` lacks its argument", command.start)
        start = self.position
        self.position = self.partners.get(start, start) + 1
        return (start + 1, self.position - 1) if start in self.partners else (start, start + 1)

    def _source(self, start: int, stop: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[stop - 1].end] if start < stop else ""

    def _sized(self, size: Token) -> list[Token]:
        if self._next() in ("", "{", "}"):
            return []
        self.position += 1
        bracket = self._last()
        paired = size.text.removeprefix("\\").removeprefix("m")
        side = paired if paired in ("left", "right") else ""
        text = {"<": r"\langle", ">": r"\rangle"}.get(bracket.text, bracket.text)
        return [replace(bracket, text=text, start=size.start, detail=side)]

    def _in_font(self, command: Token) -> list[Token]:
        font = spellings.FONTS[command.text]
        if command.text in spellings.FONT_SWITCHES:
            start = self.position
            while self._next().isalpha():
                self.position += 1
            stop = self.position
        else:
            start, stop = self._argument(command)
        inner = self.strip(start, stop)
        whole = replace(command, end=self._last().end)
        word = "".join(token.text for token in inner)
        if len(inner) > 1 and word.lower() in spellings.CONNECTIVES:
            return [replace(whole, kind=Kind.WORDS, text=word)]
        if len(inner) > 1 and font != "bold" and _NAME_IN_TEXT.fullmatch(word):
            return [replace(whole, kind=Kind.NAME, text=word.rstrip("."), font="upright")]
        styled = [token if token.font or token.kind is Kind.MARK else replace(token, font=font) for token in inner]
        if len(styled) == 1:
            return [replace(styled[0], start=whole.start, end=whole.end)]
        return [_mark("{", command), *styled, _mark("}", self._last())] if styled else []

    def _words(self, command: Token) -> list[Token]:
        source = self._source(*self._argument(command)).strip()
        whole = replace(command, end=self._last().end)
        if _NAME_IN_TEXT.fullmatch(source) and source.lower() not in spellings.CONNECTIVES:
            return [replace(whole, kind=Kind.NAME, text=source.rstrip("."), font="upright")]
        if source in (",", ".", ";"):
            return [replace(whole, text=source)]
        return [replace(whole, kind=Kind.WORDS, text=source)] if source else []

    def _unwrapped(self, command: Token) -> list[Token]:
        """What a box, colour or brace holds counts as if it stood there plainly."""
        for _ in range(spellings.WRAPPERS[command.text]):
            self._argument(command)
        inner = self.strip(*self._argument(command))
        if command.text.endswith("brace") and self._next() in ("_", "^"):
            self.position += 1
            if self._next() in spellings.TEXT or self._next() in spellings.FONTS:
                self.position += 1
            self._argument(command)
        return inner

    def _stacked(self, command: Token) -> list[Token]:
        above = self._argument(command)
        base = self.strip(*self._argument(command))
        end = self._last().end
        if len(base) == 1 and base[0].text in spellings.RELATIONS | spellings.ARROWS | spellings.SIGNS:
            return [replace(base[0], start=command.start, end=end, detail=self._source(*above))]
        if command.text == r"\underset":
            return [*base, _mark("_", command), _mark("{", command), *self.strip(*above), _mark("}", self._last())]
        return [command, *base]

    def _environment(self, command: Token) -> list[Token]:
        name = self._source(*self._argument(command)).rstrip("*")
        if command.text == r"\begin" and name in spellings.ENVIRONMENTS_WITH_ARGUMENT:
            self._argument(command)
        if name in spellings.ROW_ENVIRONMENTS:
            return []
        return [replace(command, end=self._last().end, detail=name)]


def _settle_sized_brackets(tokens: list[Token]) -> list[Token]:
    r"""Gives `\left.` and `\right.` their meaning: an evaluation bar, a case distinction, or nothing."""
    settled: list[Token | None] = list(tokens)
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if token.detail not in ("left", "right"):
            continue
        if token.text == ".":
            settled[position] = None
        if token.detail == "left":
            opened.append(position)
        elif opened:
            first = opened.pop()
            pair = tokens[first].text, token.text
            if pair == (".", "|"):
                settled[first], settled[position] = _mark("{", tokens[first]), replace(token, text="}|")
            elif pair == (r"\{", ".") and tokens[first + 1].text == r"\begin":
                settled[first], settled[first + 1] = None, replace(tokens[first + 1], detail="cases")
            elif pair == (r"\{", ".") and any(inner.text == r"\\" for inner in tokens[first:position]):
                settled[first] = replace(tokens[first], text=r"\begin", detail="cases")
                settled[position] = replace(token, text=r"\end")
    kept: list[Token] = []
    for found in filter(None, settled):
        kept += [_mark("}", found), _mark("|", found)] if found.text == "}|" else [found]
    return kept
