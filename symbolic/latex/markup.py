"""Takes the typesetting out of a formula's tokens: fonts, sizes, spaces, labels, colours and annotations."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from symbolic.latex import spellings
from symbolic.latex.overlays import Slides
from symbolic.latex.tokens import MAX_NESTING, Kind, LatexError, Token, scan

_NAME_IN_TEXT = re.compile(r"[A-Za-z]+(-[A-Za-z]+)*\.?")
# Three digits after it may be thousands, unless a lone 0 stands before it.
_DECIMAL_COMMA = re.compile(r"(?<=\d)\{,\}(?!\d{3}(?!\d))(?=\d)|(?<=(?<!\d)0)\{,\}(?=\d)")
_LENGTH = r"[-+]?\s*(?:[\d.]+\s*(?:[a-z]{2}\b|(?=\\))|(?=\\))(?:\\(?:jot|[a-z]*(?:skip|amount|sep|width|height))\b)?"
_ROW_SPACING = re.compile(rf"\*?\s*\[\s*{_LENGTH}\s*\]|\*(?=\s|$)")
_DIMENSION = re.compile(r"\s*(?P<number>[-+]?\s*(?:\d+\.?\d*|\.\d+))\s*(?P<unit>pt|em|ex|mu|mm|cm|in|px|bp)")
_POINTS = {"em": 10, "ex": 4.3, "mu": 0.56, "mm": 2.85, "cm": 28.5, "in": 72}
_THIN = 3.5  # points; a wider gap may divide clauses
_NUMBER_OPTION = re.compile(r"\s*\[\s*[\d.]+\s*\]")
_POWER_OPTION = re.compile(r"\[\d\](?=[({])")
_POSITION = re.compile(rf"(?:\s*\[\s*(?:[tbc]|{_LENGTH}|)\s*\]){{1,2}}")
_COLUMN_OPTION = re.compile(r"\s*\[[lcr]\]")
_EQUATION_LABEL = re.compile(r"\(\\#eq:[\w/-]+\)")  # bookdown's
_EQUATION_NUMBER = re.compile(r"\s*(?:\([^()]*\)|\{[^{}]*\}|\\\w+\{[^{}]*\})")
_MATH_IN_TEXT = re.compile(r"(?<!\\)\$(?P<dollars>[^$]+)\$|\\\((?P<brackets>.+?)\\\)", re.DOTALL)
_RELATION = re.compile(r"[=<>≤≥]|\\(?:[lg]eq?|neq?|in)\b")
_SIGNS = spellings.RELATIONS - {r"\perp"} | spellings.ARROWS
_BEFORE_EMPTY_GROUP = _SIGNS | spellings.SIGNS | spellings.TIMES | {"&", r"\\", "|", r"\mid", r"\quad", r"\ldots"}
_TAKE_SETS = frozenset((r"\in", r"\to", r"\subset", r"\times", ":"))


def tokenise(text: str) -> list[Token]:
    """The tokens that carry mathematics."""
    tokens = scan(text)
    return _settle_sized_brackets(_settle_bars(text, _Stripper(text, tokens).strip(0, len(tokens))))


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
        self.slides = Slides(tokens)

    def strip(self, start: int, stop: int) -> list[Token]:
        resume = self.position, self.stop
        self.position, self.stop = start, stop
        kept: list[Token] = []
        spaced = False
        while self.position < stop:
            token = self.tokens[self.position]
            self.position += 1
            if token.text in spellings.SPACES or (token.text in spellings.GAPS and self._is_thin(token)):
                spaced = True
            elif found := self._rewrite(token):
                if found[-1].text in _SIGNS and not (kept and kept[-1].text in ("_", "^")):
                    found[-1] = self._with_scripts(found[-1])
                kept += [replace(found[0], spaced=True), *found[1:]] if spaced else found
                spaced = False
        self.position, self.stop = resume
        return kept

    def _rewrite(self, token: Token) -> list[Token]:
        if token.kind is not Kind.MARK:
            return self._name(token)
        rewrite = _REWRITES.get(token.text)
        return rewrite(self, token) if rewrite else [token]

    def _with_scripts(self, sign: Token) -> Token:
        r"""The script of `\to_p` or `\sim^{iid}` is a label, like one that `\overset` gives."""
        while self._next() in ("_", "^", r"\limits") and sign.kind is Kind.MARK:
            self.position += 1
            if self._last().text != r"\limits":
                self.position += self._next() in spellings.TEXT or self._next() in spellings.FONTS
                sign = replace(sign, detail=self._source(*self._argument(sign)), end=self._last().end)
        return sign

    def _name(self, token: Token) -> list[Token]:
        r"""The physics package writes a power as `\sin[2](x)`, and `\dd[2]{x}`."""
        if self.text[token.start] != "\\" or token.text in spellings.GREEK or token.font == "bb":
            return [token]
        if _POWER_OPTION.match(self.text, token.end) and self.position + 3 <= self.stop:
            self.position += 3
            return [token, _mark("^", self.tokens[self.position - 3]), self.tokens[self.position - 2]]
        return [token]

    def _brace(self, token: Token) -> list[Token]:
        closer = self.partners[self.position - 1]
        if closer == self.position + 1 and self._next() == "=":
            self.position += 2
            return [self.tokens[self.position - 2]]
        if closer == self.position and self._follows_a_name() and self._after(closer) not in ("_", "^"):
            self.position += 1
            return []
        if _DECIMAL_COMMA.match(self.text, token.start):
            self.position += 2
            return [replace(token, text=".", end=self._last().end)]
        return [token]

    def _follows_a_name(self) -> bool:
        r"""Whether `{}` here would only end a command or space a sign, as in `\mu{}` and `&{} + b`."""
        before = self.tokens[self.position - 2] if self.position > 1 else None
        return before is None or before.kind is Kind.NAME or before.text in _BEFORE_EMPTY_GROUP

    def _after(self, position: int) -> str:
        return self.tokens[position + 1].text if position + 1 < self.stop else ""

    def _negated(self, token: Token) -> list[Token]:
        if (following := self._next()) not in ("=", r"\in"):
            return [token]
        self.position += 1
        return [replace(token, text=r"\neq" if following == "=" else r"\notin", end=self._last().end)]

    def _row_break(self, token: Token) -> list[Token]:
        self._pass_over(_ROW_SPACING)
        return [token]

    def _parenthesis(self, token: Token) -> list[Token]:
        return [] if self._pass_over(_EQUATION_LABEL, token.start) else [token]

    def _equation_number(self, token: Token) -> list[Token]:
        return [] if self._pass_over(_EQUATION_NUMBER) else [token]

    def _reals(self, token: Token) -> list[Token]:
        r"""`\Re` is the real line where a set is due, and else the real part."""
        is_set = self.position > 1 and self.tokens[self.position - 2].text in _TAKE_SETS
        return [replace(token, kind=Kind.NAME, text="R", font="bb") if is_set else token]

    def _labelled_sign(self, token: Token) -> list[Token]:
        self._option()
        label = self._source(*self._argument(token))
        sign = spellings.LABELLED_SIGNS[token.text]
        return [replace(token, text=sign, end=self._last().end, detail=label)]

    def _between_rows(self, token: Token) -> list[Token]:
        """What mathtools sets on a row of its own: an arrow, or dots for rows that are left out."""
        if token.text == r"\ArrowBetweenLines":
            self._star()
            self._option()
            return [_mark(r"\Rightarrow", token)]
        self._argument(token)
        return [_mark(r"\ldots", token), *[_mark(r"\\", token)] * (token.text == r"\shortvdotswithin")]

    def _bracketed(self, token: Token) -> list[Token]:
        opener, closer = spellings.BRACKETING[token.text]
        self._star()
        while self._next() in spellings.SIZES:
            self.position += 1
        inner = self.strip(*self._argument(token))
        return [
            replace(token, text=opener, detail="left"),
            *inner,
            replace(_mark(closer, self._last()), detail="right"),
        ]

    def _evaluated(self, token: Token) -> list[Token]:
        self._star()
        if self._next() != "{":
            return [token]
        inner = self.strip(*self._argument(token))
        return [_mark("{", token), *inner, _mark("}", self._last()), _mark("|", self._last())]

    def _order(self, token: Token) -> list[Token]:
        inner = self.strip(*self._argument(token))
        return [
            replace(token, kind=Kind.NAME, text="O", font="cal"),
            _mark("(", token),
            *inner,
            _mark(")", self._last()),
        ]

    def _matrix(self, token: Token) -> list[Token]:
        if self._next() != "{":
            return [token]
        name, inner = spellings.MATRIX_COMMANDS[token.text], self.strip(*self._argument(token))
        return [replace(token, text=r"\begin", detail=name), *inner, replace(self._last(), text=r"\end", detail=name)]

    def _split_fraction(self, token: Token) -> list[Token]:
        return [*self.strip(*self._argument(token)), *self.strip(*self._argument(token))]

    def _starred(self, token: Token) -> list[Token]:
        self._star()
        if token.text == r"\frac" and self.text.startswith(r"\cfrac", token.start):
            self._pass_over(_COLUMN_OPTION)
        return [token]

    def _is_thin(self, gap: Token) -> bool:
        """Steps over a gap's width."""
        if self._next() in ("{", "*"):
            width = _DIMENSION.match(self._source(*self._argument(gap)))
        else:
            width = self._pass_over(_DIMENSION)
        return width is not None and float("".join(width["number"].split())) * _POINTS.get(width["unit"], 1) < _THIN

    def _overlay(self, command: Token) -> list[Token]:
        """Of what replaces one thing by another, the last slide is read."""
        is_shown = self.slides.is_on_last(command)
        choices = [self._argument(command) for _ in range({r"\alt": 2, r"\temporal": 3}.get(command.text, 1))]
        if command.text == r"\temporal":
            return self.strip(*choices[1 if is_shown else 2])
        if command.text == r"\alt":
            return self.strip(*choices[not is_shown])
        return self.strip(*choices[0]) if is_shown == (command.text == r"\only") else []

    def _laid_out(self, command: Token) -> list[Token]:
        """What a box, colour or brace holds counts as if it stood there plainly."""
        arguments, inner = spellings.LAYOUT[command.text], []
        for argument in "m" if command.text == r"\onslide" and self._next() == "{" else arguments:
            match argument:
                case "*":
                    self._star()
                case "[":
                    self._option()
                case "#":
                    self._pass_over(_NUMBER_OPTION)
                case "{":
                    self._argument(command)
                case "m":
                    inner = self.strip(*self._argument(command))
                case _:
                    inner = self._box(command)
        if arguments in ("", "#") and self.partners.get(self.position) == self.position + 1 < self.stop:
            self.position += 2  # `{}` only ends the command's name
        if command.text in spellings.BRACES_WITH_LABEL and self._next() in ("_", "^"):
            self.position += 1
            if self._next() in spellings.TEXT or self._next() in spellings.FONTS:
                self.position += 1
            self._argument(command)
        return inner

    def _box(self, command: Token) -> list[Token]:
        resume = self.position
        start, stop = self._argument(command)
        source = self._source(start, stop)
        if "$" not in source and r"\(" not in source and ("\\" in source or not re.search("[A-Za-z]{2}", source)):
            return self.strip(start, stop)
        self.position = resume
        return self._words(command)

    def _star(self) -> None:
        self.position += self._next() == "*" and self.text[self.tokens[self.position].start] == "*"

    def _option(self) -> None:
        if self._next() != "[":
            return
        position = self.position
        while position < self.stop and self.tokens[position].text not in ("]", "}"):
            position = self.partners.get(position, position) + 1
        if position == self.stop or self.tokens[position].text == "}":
            raise LatexError("this `[` is never closed", self.tokens[self.position].start)
        self.position = position + 1

    def _pass_over(self, pattern: re.Pattern[str], start: int | None = None) -> re.Match[str] | None:
        """Steps over the tokens of a match that starts here, or just after the last token."""
        end = self.tokens[self.stop - 1].end
        if found := pattern.match(self.text, self._last().end if start is None else start, end):
            while self.position < self.stop and self.tokens[self.position].start < found.end():
                self.position += 1
        return found

    def _next(self) -> str:
        return self.tokens[self.position].text if self.position < self.stop else ""

    def _last(self) -> Token:
        return self.tokens[self.position - 1]

    def _argument(self, command: Token) -> tuple[int, int]:
        """Steps over one argument, and gives the range of its tokens."""
        self._star()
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
        if len(inner) > 1 and self._is_connective(word):
            return [replace(whole, kind=Kind.WORDS, text=word)]
        if len(inner) > 1 and font != "bold" and _NAME_IN_TEXT.fullmatch(word):
            return [replace(whole, kind=Kind.NAME, text=word.rstrip("."), font="upright")]
        styled = [token if token.font or token.kind is Kind.MARK else replace(token, font=font) for token in inner]
        if len(styled) == 1:
            return [replace(styled[0], start=whole.start, end=whole.end)]
        return [_mark("{", command), *styled, _mark("}", self._last())] if styled else []

    def _is_connective(self, word: str) -> bool:
        r"""With a script or an argument, as in `\text{se}(b)`, it is a name."""
        has_argument = word.lower() == "se" and self._next() == "("
        return word.lower() in spellings.CONNECTIVES and self._next() not in ("_", "^") and not has_argument

    def _words(self, command: Token) -> list[Token]:
        start, stop = self._argument(command)
        source = self._source(start, stop).strip()
        whole = replace(command, end=self._last().end, detail="")
        if command.text not in spellings.INTERTEXT:
            if _NAME_IN_TEXT.fullmatch(source) and not self._is_connective(source):
                return [replace(whole, kind=Kind.NAME, text=source.rstrip("."), font="upright")]
            if source in (",", ".", ";"):
                return [replace(whole, text=source)]
            if (mathematics := self._mathematics_in(start, stop)) is not None:
                return mathematics
        return [replace(whole, kind=Kind.WORDS, text=source)] if source else []

    def _mathematics_in(self, start: int, stop: int) -> list[Token] | None:
        """The tokens of a text that is one formula, or one condition such as "if $x > 0$"."""
        if start == stop:
            return None
        first, last = self.tokens[start].start, self.tokens[stop - 1].end
        if not (found := _MATH_IN_TEXT.search(self.text, first, last)):
            return None
        before, after = self.text[first : found.start()].strip(), self.text[found.end() : last].strip(" ~")
        inside = [k for k in range(start, stop) if found.start() <= self.tokens[k].start < found.end()][1:-1]
        depths = list(accumulate((self.tokens[k].text == "{") - (self.tokens[k].text == "}") for k in inside))
        if not inside or depths[-1] or min(depths) < 0 or after not in ("", ".", ","):
            return None
        if not before:
            return None if after else self.strip(inside[0], inside[-1] + 1)
        lead = before.lower().split()[0]
        if lead not in spellings.CONDITION_WORDS | spellings.WHERE_WORDS or not _RELATION.search(found[0]):
            return None
        return [Token(Kind.WORDS, before, first, found.start()), *self.strip(inside[0], inside[-1] + 1)]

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
        written = self._source(*self._argument(command))
        name, before = written.rstrip("*"), []
        if command.text == r"\begin":
            if name in spellings.ROW_ENVIRONMENTS | spellings.ENVIRONMENTS_WITH_ARGUMENT:
                self._pass_over(_POSITION)
            elif written.endswith("matrix*"):
                self._pass_over(_COLUMN_OPTION)
            if name in spellings.ENVIRONMENTS_WITH_ARGUMENT:
                self._argument(command)
            elif name in spellings.NUMBERED_CASES:
                before, command = self.strip(*self._argument(command)), _mark(r"\begin", self._last())
        if name in spellings.ROW_ENVIRONMENTS:
            return []
        name = "cases" if name in spellings.NUMBERED_CASES else name
        return [*before, replace(command, end=self._last().end, detail=name)]


_REWRITES: dict[str, Callable[[_Stripper, Token], list[Token]]] = {
    command: rewrite
    for commands, rewrite in (
        (spellings.LAYOUT, _Stripper._laid_out),
        (spellings.SIZES, _Stripper._sized),
        (spellings.FONTS, _Stripper._in_font),
        (spellings.TEXT | spellings.INTERTEXT, _Stripper._words),
        (spellings.STACKERS, _Stripper._stacked),
        (spellings.BRACKETING, _Stripper._bracketed),
        (spellings.LABELLED_SIGNS, _Stripper._labelled_sign),
        (spellings.MATRIX_COMMANDS, _Stripper._matrix),
        (spellings.GAPS, lambda _, token: [_mark(r"\quad", token)]),
        (spellings.QUAD_WORDS, lambda _, token: [replace(token, kind=Kind.WORDS, text=token.text[2:])]),
        ([r"\qc", r"\qcomma"], lambda _, token: [_mark(",", token)]),
        ([r"\begin", r"\end"], _Stripper._environment),
        ([r"\only", r"\alt", r"\temporal", r"\invisible"], _Stripper._overlay),
        ([r"\ArrowBetweenLines", r"\vdotswithin", r"\shortvdotswithin"], _Stripper._between_rows),
        ([r"\eqno", r"\leqno"], _Stripper._equation_number),
        ([r"\eval", r"\evaluated"], _Stripper._evaluated),
        ([r"\splitfrac", r"\splitdfrac"], _Stripper._split_fraction),
        ([r"\dv", r"\frac"], _Stripper._starred),
        ([r"\order"], _Stripper._order),
        ([r"\not"], _Stripper._negated),
        ([r"\Re"], _Stripper._reals),
        ([r"\\"], _Stripper._row_break),
        (["{"], _Stripper._brace),
        (["("], _Stripper._parenthesis),
    )
    for command in commands
}
REWRITTEN = frozenset(_REWRITES) | spellings.SPACES


def _settle_bars(text: str, tokens: list[Token]) -> list[Token]:
    r"""`\perp\perp` and `\mid\mid` are one sign each, and `\lvert` without `\rvert` is a bar like any other."""
    sides = [text[token.start : token.start + 2] if token.text in ("|", r"\|") else "" for token in tokens]
    sided = [
        side if text.startswith(("vert", "Vert"), token.start + 2) else ""
        for side, token in zip(sides, tokens, strict=True)
    ]
    is_paired = sided.count(r"\l") == sided.count(r"\r")
    kept: list[Token] = []
    for token, side in zip(tokens, sided, strict=True):
        if kept and token.text == kept[-1].text and token.text in (r"\perp", r"\mid"):
            kept[-1] = replace(kept[-1], text=r"\|" if token.text == r"\mid" else token.text, end=token.end)
        else:
            kept.append(replace(token, detail="") if side and not is_paired else token)
    return kept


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
