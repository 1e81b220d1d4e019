"""Takes Markdown's own marks out of formulas and prose."""

from __future__ import annotations

import html
import re

from symbolic.documents.located import EDGE, HEADING, LocatedText
from symbolic.documents.model import SourceFile
from symbolic.documents.prose import heading

_QUOTE_PREFIX = re.compile(r"(?:[ \t]{0,8}(?:(?:[-*+]|[0-9]{1,3}\.) +)?>){1,20}")
_ESCAPE = re.compile(r"\\\\|\\(?P<sign>[_*<>()\[\]])|(?P<entity>&(?:lt|gt|amp|nbsp);)")
_GIVEN = re.compile(r"(?P<before>(?<![A-Za-z])[pPqf]\([^()|]{1,200})(?<!\\)\\(?P<bar>\|)(?=[^()|]{1,200}\))")
_BACKSLASHES = re.compile(r"(?P<run>\\++)(?P<next>[A-Za-z]{2}|.?)", re.DOTALL)

_EDGES = rf"(?:{EDGE}[+-][a-z]++{EDGE})*+"
_LINE_MARKS = re.compile(rf"^({_EDGES})(?:[ \t]*+>)*+[ \t]*+(?:[-*+] |(?:={{3,}}|-{{3,}}) *$)?", re.MULTILINE)
_CLOSING_HASHES = re.compile(rf"^({HEADING}.*[^\s#]) +#+ *$", re.MULTILINE)
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>")
_MARKUP = re.compile(
    r"\]\([^()\n\x03]*+\)|\]\[[^\[\]\n\x03]*+\]|\{[#.:%][^{}\n\x03]*+\}|</?[A-Za-z][^<>\n\x03]*+>|!?\[|\]|[*`]|~~"
    r"|\\[a-z]+\{|\}|(?<!\w)_++|(?<!_)_++(?!\w)|\\(?=[^\w\s])"
)


def tidy(formula: LocatedText, source: SourceFile) -> LocatedText:
    """Without the `>` of the quotation that the formula stands in, and without Markdown's escapes."""
    line_start = source.line_starts[source.locate(formula.starts[0]).line - 1]
    if quote := _QUOTE_PREFIX.match(source.text, line_start):
        prefix = re.compile(
            rf"(?:(?<=\n)|{'^' if formula.starts[0] == line_start else '(?!)'})(?:[ \t]*+>){{1,{quote[0].count('>')}}}"
        )
        formula = formula.sub(prefix, lambda _: " ")
    formula = _undoubled(formula)
    formula = formula.sub(_GIVEN, lambda found: LocatedText.join(formula.group(found, x) for x in ("before", "bar")))
    return formula.sub(_ESCAPE, lambda found: found["sign"] or html.unescape(found[0]).replace("\xa0", " "))


def _undoubled(formula: LocatedText) -> LocatedText:
    r"""GitHub and others eat one backslash of `\\{` and `\\,`. A row that ends before a group or a bar stays one."""
    runs = [(len(found["run"]), found["next"]) for found in _BACKSLASHES.finditer(formula.text)]
    doubled = [following for length, following in runs if length == 2]
    escaped = {*",;:!%#"}
    if ("{" in doubled and "}" in doubled) or re.search(r"\\(?:left|right|[Bb]igg?[lr]?) ?\\\\[{}]", formula.text):
        escaped |= {"{", "}"}
    if 1 < doubled.count("|") == formula.text.count("|"):
        escaped.add("|")
    if not any(length % 2 and following.isalpha() for length, following in runs):  # then its commands are doubled too
        escaped |= {following for following in doubled if len(following) == 2}

    def single(found: re.Match[str]) -> LocatedText | str:
        if len(found["run"]) != 2 or found["next"] not in escaped:
            return found[0]
        return LocatedText.join([formula.instead("\\", *found.span("run")), formula.group(found, "next")])

    return formula.sub(_BACKSLASHES, single)


def plain(text: str) -> str:
    text = _CLOSING_HASHES.sub(r"\1", _LINE_MARKS.sub(r"\1", text))
    text = _HTML_HEADING.sub(lambda found: heading(int(found[1])), text)
    return html.unescape(_MARKUP.sub("", text)).replace("\xa0", " ")
