"""Markdown, with R Markdown and Quarto, and plain text."""

from __future__ import annotations

import html
import re
from functools import partial

from symbolic.documents.located import Located, Rewriter
from symbolic.documents.model import Source
from symbolic.documents.prose import heading, level_of
from symbolic.documents.reader import Format, SourceReader

_FRONT_MATTER = re.compile(
    r"(?:---[ \t]*\n(?=#|[\w\"'-]+ ?:).*?\n(?:---|\.\.\.)|\+\+\+ *\n.*?\n\+\+\+) *$", re.S | re.M
)
_LINE = re.compile(r"^.*\n?", re.MULTILINE)
_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|[0-9]+[.)]) +)?(?P<fence>`{3,}+(?!.*`)|~{3,}+(?!.*[\\=]))(?P<language>.*)")
_MATH_LANGUAGES = ("math", "{math}")
_RAW_LANGUAGES = ("{=latex}", "{=tex}")
_CONTAINER = re.compile(r" {0,3}(?:[-*+:]\s|\(?(?:[0-9]+|[a-z#@]|[ivx]+)[.)]\s|<|!!!|\?\?\?|:::|\[\^)")
_DISPLAY_EDGE = re.compile(r"\$\$|\\[\[\]]|\\begin\b|\\end\b|\\.")

_INLINE = re.compile(
    r"\$`(?!r )(?P<math>[^`]+)`\$|\\.|(?P<ticks>`++)|(?P<comment><!--)|<(?P<element>pre|code|script|style)\b"
    r"|(?P<liquid>\{%-? *(?:highlight|comment)\b)|^[ \t]*%+(?P<directive> *(?:given *:|skip\b).*)"
    r"|(?P<address>(?<=\]\()(?:https?:|\.{0,2}/)[^\s()]*+|https?://[^\s<>()]++)",
    re.MULTILINE,
)
_TICKS_OR_BREAK = re.compile(r"`+|\n[ \t>]*+\n")
_QUOTE_PREFIX = re.compile(r"(?:[ \t]{0,8}>){1,20}")
_ESCAPE = re.compile(r"\\\\|\\(?P<sign>[_*<>])|(?P<entity>&(?:lt|gt|amp|nbsp);)")

_ATX = re.compile(r"^ {0,3}(#{1,6}) +(.*)", re.MULTILINE)
_SETEXT = re.compile(r"^([^\s\x01].*)\n {0,3}(={3,}|-{3,}) *$", re.MULTILINE)
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>")
_DIVISION = re.compile(r"^:{3,}+ *+\{? *+[.#]?([A-Za-z]*).*", re.MULTILINE)
_QUARTO_LABELS = {"exr": "exercise", "exm": "example", "prp": "proposition", "def": "definition"}
_QUOTE_OR_BULLET = re.compile(r"^(?:[ \t]*+>)*+[ \t]*+(?:[-*+] )?", re.MULTILINE)
_MARKUP = re.compile(
    r"\]\([^()\n]*+\)|\]\[[^\[\]\n]*+\]|\{[#.:%][^{}\n]*+\}|</?[A-Za-z][^<>\n]*+>|!?\[|\]|[*`]|~~|\\[a-z]+\{|\}"
    r"|(?<!\w)_++|(?<!_)_++(?!\w)|\\(?=[^\w\s])"
)


def _mask(text: Located, reader: SourceReader, *, indented_code: bool) -> Located:
    if front := _FRONT_MATTER.match(text.text):
        reader.expand(text.group(front))  # `header-includes` may define macros
        text = text[front.end() :]
    return _mask_inline(_mask_blocks(text, reader, indented_code), reader)


def _mask_blocks(text: Located, reader: SourceReader, indented_code: bool) -> Located:
    rewriter = Rewriter(text)
    after_blank, in_container, in_display = True, False, False
    for line in _LINE.finditer(text.text):
        if line.start() < rewriter.position:
            continue
        indented = line[0].startswith(("    ", "\t"))
        if not line[0].strip():
            after_blank = True
        elif fence := _FENCE.match(text.text, line.start()):
            _mask_fence(rewriter, fence, reader)
            after_blank, in_display = True, False
        elif indented_code and indented and after_blank and not in_container and not in_display:
            rewriter.replace(*line.span(), "\n")
        else:
            if not indented and not in_display:
                in_container = bool(_CONTAINER.match(line[0])) or (in_container and not after_blank)
            after_blank, in_display = False, _display_is_open(line[0], in_display)
    return rewriter.finish()


def _display_is_open(line: str, was_open: bool) -> bool:
    for edge in _DISPLAY_EDGE.findall(line):
        if edge == "$$":
            was_open = not was_open
        elif edge in (r"\[", r"\]"):
            was_open = edge == r"\["
    return was_open


def _mask_fence(rewriter: Rewriter, opener: re.Match[str], reader: SourceReader) -> None:
    text, fence, language = rewriter.original, opener["fence"], opener["language"].strip()
    closer = rewriter.next(re.compile(rf"^[ \t>]*+{fence[0]}{{{len(fence)},}}+[ \t]*$", re.MULTILINE), opener.end())
    if closer is None:
        reader.note(text.starts[opener.start("fence")], "this code block is not closed, so the rest is read as code")
        rewriter.replace(opener.start(), len(text))
    elif language in _MATH_LANGUAGES + _RAW_LANGUAGES:
        bare = language in _RAW_LANGUAGES or text.text[opener.end() : closer.start()].lstrip().startswith("$$")
        rewriter.replace(opener.start("fence"), opener.end(), "" if bare else r"\[")
        rewriter.replace(*closer.span(), "" if bare else r"\]")
    else:
        rewriter.replace(opener.start(), closer.end(), "\n")


def _mask_inline(text: Located, reader: SourceReader) -> Located:
    rewriter, position = Rewriter(text), 0
    hopeless: dict[str, int] = {}  # for each opener, how far it is known to have no closer
    while found := rewriter.next(_INLINE, position):
        position = found.end()
        if found["math"]:
            rewriter.replace(*found.span(), r"\(", text.group(found, "math"), r"\)")
        elif found["directive"]:
            rewriter.replace(*found.span(), reader.comment(text.group(found, "directive")) or text.group(found))
        elif found["address"]:
            rewriter.replace(*found.span())
        elif found.lastgroup and position > hopeless.get(found[0], -1):
            closer = _closer(text.text, found)
            if isinstance(closer, int):
                hopeless[found[0]] = closer
            elif found["comment"]:
                rewriter.replace(
                    found.start(), closer.end(), reader.comment(text[position : closer.start()].strip("-"))
                )
            else:
                # A backtick stays, so that a formula with computed numbers in it is not read without them.
                rewriter.replace(found.start(), closer.end(), "`")
    return rewriter.finish()


def _closer(text: str, opener: re.Match[str]) -> re.Match[str] | int:
    """The end of a code span, comment or element; or else the position up to which there is none."""
    if opener["ticks"]:
        for found in _TICKS_OR_BREAK.finditer(text, opener.end()):
            if found[0] == opener[0]:
                return found
            if found[0][0] == "\n":
                return found.start()
        return len(text)
    closers = {
        "comment": "-->",
        "element": f"</{opener['element']}>",
        "liquid": r"\{%-? *end(?:highlight|comment) *-?%\}",
    }
    return re.compile(closers[opener.lastgroup or ""]).search(text, opener.end()) or len(text)


def _tidy(formula: Located, source: Source) -> Located:
    """Without the `>` of the quotation that the formula stands in, and without Markdown's escapes."""
    line_start = source.line_starts[source.locate(formula.starts[0]).line - 1]
    if quote := _QUOTE_PREFIX.match(source.text, line_start, formula.starts[0]):
        formula = formula.sub(re.compile(rf"(?<=\n)(?:[ \t]*+>){{1,{quote[0].count('>')}}}"), lambda _: " ")
    return formula.sub(_ESCAPE, lambda found: found["sign"] or html.unescape(found[0]).replace("\xa0", " "))


def _division(found: re.Match[str]) -> str:
    name = _QUARTO_LABELS.get(found[1], found[1])
    level = level_of(name)
    return heading(level, name.capitalize()) + "\n" if level else ""


def _plain(text: str) -> str:
    text = _SETEXT.sub(lambda found: heading(1 if "=" in found[2] else 2, found[1]) + "\n", text)
    text = _QUOTE_OR_BULLET.sub("", text)
    text = _ATX.sub(
        lambda found: heading(len(found[1]), found[2].rstrip("# ")) + "\n" * (found.end() < len(text)), text
    )
    text = _HTML_HEADING.sub(lambda found: heading(int(found[1])), text)
    return html.unescape(_MARKUP.sub("", _DIVISION.sub(_division, text))).replace("\xa0", " ")


MARKDOWN = Format(partial(_mask, indented_code=True), _plain, _tidy, markdown=True)
PLAIN_TEXT = Format(partial(_mask, indented_code=False), _plain, _tidy, markdown=True)
