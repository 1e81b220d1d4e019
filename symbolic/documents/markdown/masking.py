"""Hides Markdown's code and comments, gives each dialect's formulas TeX's delimiters, and signals the structure."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from symbolic.documents import limits
from symbolic.documents.delimiters import delimited
from symbolic.documents.located import LocatedText, Rewriter
from symbolic.documents.markdown.blocks import parse
from symbolic.documents.markdown.fences import Holds, contents, environment_of
from symbolic.documents.markdown.inline import InlineKind, InlinePiece, Scanner
from symbolic.documents.prose import closing, heading, opening
from symbolic.documents.reader import SourceReader
from symbolic.documents.tex import TEX
from symbolic.documents.webpage import WEB_PAGE, drawn_formula

if TYPE_CHECKING:
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(
    r"\s*+(?:---[ \t]*\n(?P<yaml>(?=(?:[ \t]*+(?:#.*)?\n)*+ *[\w\"'-]+ ?:)(?s:.*?))\n(?:---|\.\.\.)"
    r"|\+\+\+ *\n(?=[\w\[#])(?s:.*?)\n\+\+\+) *$",
    re.MULTILINE,
)
_MYST = re.compile(r"^(?:```+|:::+)\{(?:math|code-cell|note|prf:\w+|admonition)\}|format_name: myst", re.MULTILINE)
# After these, indented text is no code in the dialects that have them: HTML, definitions, footnotes, lettered lists.
_HOLDS_INDENTED = re.compile(r"[:~]\s|\(?(?:[0-9]+|[A-Za-z#@]|[ivx]+)[.)]\s|<|\[\^")
_DISPLAY = re.compile(r"^[ \t]*+(?:\$\$|\\\[|\\begin\{(?:align|equation|gather)|\.\. math::)", re.MULTILINE)
_OPTIONS = re.compile(r"---[ \t]*\n(?:.*\n)*?---[ \t]*\n|(?:[ \t]*+(?::[\w-]+:|#\|).*\n)*")
_CHILD = re.compile(r"\bchild *= *(?:c\([^()]*+\)|[\"'][^\"']*+[\"'])|#\| *child *:.*")
_FILE_NAME = re.compile(r"(?<=[\"'])[^\"',]+\.\w+(?=[\"'])|[^\s\"'\[\](),=:]+\.\w+")
_CALLOUT = re.compile(r"[ \t>]*+\[!(\w+)[^\]\n]*+\][+-]?")
_ATX = re.compile(r"#+")
_BLANK_LINES = re.compile(r"\n(?:[ \t>]*+\n)+")
_CODE = "`"  # stays where code stood, so that a formula with computed numbers in it is not read without them
_LISTS = {"bullet_list": "list", "ordered_list": "list", "list_item": "item"}


def mask(text: LocatedText, reader: SourceReader, *, indented_code: bool) -> LocatedText:
    is_myst = bool(_MYST.search(text.text))
    if front := _FRONT_MATTER.match(text.text):
        reader.host.configure(front["yaml"] or "", reader.source)
        text = text[front.end() :]
    masker = _Masker(text, reader, indented_code, Scanner(text, percent_comments=is_myst))
    masker.blocks(text.text, 0)
    return masker.rewriter.finish()


class _Masker:
    def __init__(self, text: LocatedText, reader: SourceReader, indented_code: bool, scanner: Scanner) -> None:
        self.text, self.reader, self.indented_code, self.scanner = text, reader, indented_code, scanner
        self.rewriter = Rewriter(text)
        self.line_starts = [0, *(found.end() for found in re.finditer("\n", text.text)), len(text) + 1]
        self.depth = 0
        self.divisions: list[str] = []  # the environment of each that is open

    def start(self, line: int) -> int:
        return min(self.line_starts[min(line, len(self.line_starts) - 1)], len(self.text))

    def end(self, line: int) -> int:
        return self.line_starts[min(line + 1, len(self.line_starts) - 1)] - 1

    def blocks(self, content: str, offset: int) -> None:
        """`content` is the text from line `offset` on, without the indentation of what holds it."""
        self.depth += 1
        tokens = parse(content, indented_code=self.indented_code)
        closers: list[tuple[str, int]] = []
        holder: Token | None = None  # the block before, if it takes indented text for its own
        for token in tokens:
            first, stop = (line + offset for line in token.map or (0, 0))
            if token.type == "code_block":
                self._indented(token, first, stop, holder)
            elif token.type == "fence":
                self._fence(token, first, stop)
            elif token.type == "container":
                self._container(token, first)
            elif token.type == "inline":
                self._inline(self.start(first), self.end(stop - 1))
            elif token.nesting == 1:
                closers.append((self._open(token, first), stop))
            elif token.nesting == -1:
                self._close(*closers.pop())
            if token.type != "paragraph_close":
                holds = token.type == "container" or (token.type == "inline" and _HOLDS_INDENTED.match(token.content))
                holder = token if holds else None
        self.depth -= 1

    def _open(self, token: Token, line: int) -> str:
        """Signals the start of a heading, a list, an item or a callout. Gives the name of what must be closed."""
        start, name = self.start(line), token.type.removesuffix("_open")
        if name == "heading":
            marks = _ATX.search(self.text.text, start, self.end(line)) if "#" in token.markup else None
            self.rewriter.insert(marks.start() if marks else start, heading(int(token.tag[1])))
            if marks:
                self._replace(*marks.span())
        elif name in _LISTS:
            self.rewriter.insert(start, opening(_LISTS[name]))
            return _LISTS[name]
        elif name == "blockquote" and (callout := _CALLOUT.match(self.text.text, start)):
            environment = environment_of(callout[1])
            self._replace(*callout.span(), environment and opening(environment), _CODE)
            return environment
        return ""

    def _close(self, name: str, stop: int) -> None:
        if name:
            end = self.start(stop)
            while end > self.rewriter.position and self.text.text[end - 1].isspace():
                end -= 1
            self.rewriter.insert(end, closing(name))

    def _replace(self, start: int, end: int, *new: str | LocatedText) -> None:
        """What a comment has already covered stays hidden."""
        if self.rewriter.position <= start < end:
            self.rewriter.replace(start, end, *new)

    def _nested(self, content: str, line: int) -> None:
        if self.depth < limits.MAX_BLOCK_DEPTH:
            self.blocks(content, line)

    def _indented(self, token: Token, first: int, stop: int, holder: Token | None) -> None:
        if holder:
            environment = environment_of(holder.info) if holder.markup[:1] in ("!", "?", "=") else ""
            if environment:
                self.rewriter.insert(self.start(first), opening(environment))
            self._nested(token.content, first)
            self._close(environment, stop)
        else:
            if _DISPLAY.match(token.content):
                self._note(first, "this formula is indented, so Markdown shows it as code, and it is not read")
            self._replace(self.start(first), self.end(stop - 1), _CODE)

    def _container(self, token: Token, line: int) -> None:
        signal = ""
        if token.markup[0] in ":/" and token.info.strip(": "):
            self.divisions.append(environment := environment_of(token.info))
            signal = environment and opening(environment)
        elif token.markup[0] in ":/" and self.divisions and (environment := self.divisions.pop()):
            signal = closing(environment)
        self._title(line, token, signal)

    def _title(self, line: int, token: Token, signal: str) -> None:
        """Hides the line that opens a container, but for a title with a formula in it."""
        start, end = self.start(line), self.end(line)
        title = self.text.text.find("$", start, end) if token.info.count("$") > 1 else -1
        self._replace(start, end if title < 0 else title, signal, _CODE)

    def _fence(self, token: Token, first: int, stop: int) -> None:
        holds, lines = contents(token.info), token.content.count("\n")
        is_closed = stop - first > lines + (not token.content.endswith("\n") and bool(token.content)) + 1
        options = _OPTIONS.match(token.content) if token.info.lstrip().startswith("{") else None
        skipped = options[0] if options else ""
        body, last = first + 1 + skipped.count("\n"), stop - is_closed
        start, end = self.start(first), self.end(stop - 1)
        if holds is Holds.MARKDOWN:
            self._directive(token, first, body, token.content[len(skipped) :])
            self._replace(self.start(last), end)
            if (environment := environment_of(token.info)) and "-start" not in token.info:
                self.rewriter.insert(end, closing(environment))
        elif holds in (Holds.FORMULA, Holds.EQUATIONS, Holds.TEX):
            inner = self.text[self.start(body) : self.start(last)]
            if holds is Holds.TEX:
                self._replace(start, end, TEX.mask(inner, self.reader))
            else:
                argument = self.text[end - len(self.text.text[start:end].partition("}")[2]) : self.end(first)]
                self._replace(start, end, *_equations([argument, inner], divided=holds is Holds.EQUATIONS))
        else:
            if not is_closed and end >= len(self.text.text.rstrip()):
                self._note(first, "this code block is not closed, so the rest is read as code")
            elif holds is Holds.UNKNOWN and _DISPLAY.search(token.content):
                self._note(first, f"this {token.info.split()[0]} block is taken for code, so its formulas are not read")
            self._replace(start, end, _CODE, *self._children(holds, start, self.start(body)))

    def _directive(self, token: Token, first: int, body: int, content: str) -> None:
        environment = "" if "-end" in token.info else environment_of(token.info)
        self._title(first, token, environment and opening(environment))
        self._replace(self.start(first + 1), self.start(body))
        self._nested(content, body)

    def _children(self, holds: Holds, start: int, end: int) -> list[LocatedText | str]:
        """The files that MyST's `{include}` or knitr's `child` brings in."""
        header = self.text[start:end]
        if holds is Holds.FILE:
            stretches = [(header.text.index("}") + 1, len(header.text.partition("\n")[0]))]
        else:
            stretches = [found.span() for found in _CHILD.finditer(header.text)]
        names = (name for stretch in stretches for name in _FILE_NAME.finditer(header.text, *stretch))
        return [self.reader.inclusion("child", header.group(name)) for name in names]

    def _inline(self, start: int, stop: int) -> None:
        for piece in self.scanner.pieces(max(start, self.rewriter.position), stop):
            if piece.kind is not InlineKind.FORMULA:
                self._replace(piece.start, piece.end, *self._instead(piece))

    def _instead(self, piece: InlinePiece) -> Sequence[LocatedText | str]:
        inner = self.text[piece.inner]
        match piece.kind:
            case InlineKind.MATH | InlineKind.DISPLAY:
                return delimited(inner, display=piece.kind is InlineKind.DISPLAY)
            case InlineKind.COMMENT:
                return [self.reader.comment(inner.strip("-"))]
            case InlineKind.INCLUDE:
                return [self.reader.inclusion(piece.command, inner)]
            case InlineKind.PICTURE:
                return drawn_formula(inner)
            case InlineKind.ELEMENT:
                shown = WEB_PAGE.mask(self.text[piece.start : piece.end], self.reader)
                return [shown if shown.text.strip() else _CODE]
        return [_CODE * (piece.kind is InlineKind.CODE)]

    def _note(self, line: int, message: str) -> None:
        text = self.text.text[self.start(line) : self.end(line)]
        self.reader.note(self.text.starts[self.start(line) + len(text) - len(text.lstrip())], message)


def _equations(texts: Sequence[LocatedText], *, divided: bool) -> list[LocatedText | str]:
    pieces: list[LocatedText | str] = []
    for text in texts:
        breaks = _BLANK_LINES.finditer(text.text) if divided and r"\begin" not in text.text else ()
        for start, end in pairwise([0, *(found.end() for found in breaks), len(text)]):
            pieces += [*delimited(text[start:end], display=True), "\n"]
    return pieces
