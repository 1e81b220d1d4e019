"""CommonMark's blocks from markdown-it, with two rules more: for formulas of several lines, and for containers."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache
from typing import TYPE_CHECKING

from symbolic.documents.located import LocatedText
from symbolic.documents.markdown.inline import Scanner

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

# Pandoc's divisions and MyST's colon fences; MkDocs' admonitions, tabs and blocks.
_CONTAINER = re.compile(r"(?P<markup>:{3,}+|(?:!!!|\?\?\?)\+?(?= )|===[+!]{0,2}(?= +\")|/{3,}+(?= |$))(?P<info>.*)")
_VERBATIM = re.compile(r"\s*\{(?:math|code[a-z-]*|sourcecode|literalinclude|include|raw|mermaid)\}")
_UNDERLINE = re.compile(r"(?:=+|-+)\s*")


def parse(text: str, *, indented_code: bool) -> list[Token]:
    """Block tokens, whose `map` gives their lines."""
    return _parser(indented_code).parse(text, {"scanner": Scanner(LocatedText.of(text))})


@cache
def _parser(indented_code: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 40})
    # Mathematics is typeset inside HTML blocks too, so they are read as paragraphs.
    parser.disable(["inline", "text_join", "reference", "html_block", *["code"] * (not indented_code)])
    parser.block.ruler.before("fence", "container", _container, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.before("lheading", "held_paragraph", _held_paragraph)
    return parser


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _container(state: StateBlock, first: int, stop: int, silent: bool) -> bool:
    """A line that opens or closes a container. One that holds no Markdown is a fence like any other."""
    found = None if state.is_code_block(first) else _CONTAINER.fullmatch(_line(state, first))
    if silent or not found:
        return bool(found)
    is_fence, last = _VERBATIM.match(found["info"]), first
    if is_fence:
        last = next((k for k in range(first + 1, stop) if _line(state, k).startswith(found["markup"])), stop)
    state.line = min(last + 1, stop)
    token = state.push("fence" if is_fence else "container", "", 0)
    token.markup, token.info, token.map = found["markup"], found["info"], [first, state.line]
    token.content = state.getLines(first + 1, last, state.sCount[first], True)
    return True


def _held_paragraph(state: StateBlock, first: int, stop: int, silent: bool) -> bool:
    """A paragraph with a formula or a comment that runs over lines, in which `+ b` is no list and `=` no underline."""
    line, is_held = first, False
    enders, parent = state.md.block.ruler.getRules("paragraph"), state.parentType
    state.parentType = "paragraph"
    while True:
        last = _last_line(state, line, stop)
        is_held, line = is_held or last > line, last + 1
        if line >= stop or state.isEmpty(line) or (not is_held and _UNDERLINE.fullmatch(_line(state, line))):
            break
        if 0 <= state.sCount[line] <= state.blkIndent + 3 and any(ends(state, line, stop, True) for ends in enders):
            break
    state.parentType = parent
    if is_held:
        state.line = line
        token = state.push("inline", "", 0)
        token.map, token.content = [first, line], _line(state, first)
    return is_held


def _last_line(state: StateBlock, line: int, stop: int) -> int:
    """The first line, from this one on, at whose end nothing is open."""
    scanner: Scanner = state.env["scanner"]
    position = state.bMarks[line]
    while True:
        position = max((piece.end for piece in scanner.pieces(position, state.eMarks[line])), default=0)
        if position <= state.eMarks[line]:
            return line
        if (line := bisect_left(state.eMarks, position, line, stop)) >= stop:
            return stop - 1
