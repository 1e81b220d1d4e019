"""Saved web pages: TeX in the text, in MathJax's scripts, in MathML annotations, or as a picture's `alt`."""

from __future__ import annotations

import html
import re

from symbolic.documents.located import Located, Rewriter, normalise
from symbolic.documents.prose import heading, level_of
from symbolic.documents.reader import Format, SourceReader

# Attributes are matched strictly, so that `$a <b + c$` is not taken for a tag.
_ATTRIBUTES = r"""(?:\s++[A-Za-z_:@][\w:.-]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>$\\]++))?)*+"""
_TAG = rf"<(?P<slash>/?)(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>{_ATTRIBUTES})\s*+/?>"
_MARKUP = re.compile(rf"(?P<comment><!--)|<![A-Za-z][^<>]*+>|{_TAG}")
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_CDATA = re.compile(r"%? ?<!\[CDATA\[|%? ?\]\]>")
_CLASS = re.compile(r"""\bclass\s*=\s*["']?([^"']*)""")
_ALT = re.compile(r'\balt="([^"]*)"')
_ANNOTATION = re.compile(r"""<annotation encoding=["']application/x-tex["']>([^<]*+)""")

_NOT_TEXT = frozenset(["script", "style", "pre", "code", "textarea", "title", "svg", "noscript", "mjx-container"])
_RAW_TEXT = frozenset(["script", "style", "textarea"])
_TYPESET_COPIES = frozenset(["katex-html", "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_SVG", "mjx-chtml"])
_BLOCKS = frozenset(["p", "div", "li", "tr", "blockquote", "section", "article", "table", "hr", "dd", "dt"])
_HEADINGS = {f"h{level}": level for level in range(1, 7)}


def _mask(text: Located, reader: SourceReader) -> Located:
    rewriter = Rewriter(text)
    while found := rewriter.next(_MARKUP):
        if found["comment"]:
            inner, end = _up_to(rewriter, found, re.compile("-->"), reader)
            rewriter.replace(found.start(), end, reader.comment(_decode(inner)))
        elif found["name"] and not found["slash"]:
            _mask_element(rewriter, found, reader)
        else:
            name = (found["name"] or "").lower()
            rewriter.replace(*found.span(), "\n\n" if name in _BLOCKS or name in _HEADINGS else "")
    return _decode(rewriter.finish())


def _mask_element(rewriter: Rewriter, tag: re.Match[str], reader: SourceReader) -> None:
    name, attributes = tag["name"].lower(), tag["attributes"]
    classes = found[1].split() if (found := _CLASS.search(attributes)) else []
    if name == "img" and "latex" in classes and (alt := _ALT.search(tag.string, *tag.span())):
        rewriter.replace(*tag.span(), *_delimited(rewriter.original.group(alt, 1), display=False))
    elif tag[0].endswith("/>") or not (name in _NOT_TEXT or name == "math" or _TYPESET_COPIES.intersection(classes)):
        rewriter.replace(*tag.span(), _layout(name, classes))
    else:
        inner, end = _content(rewriter, tag, reader)
        if name == "script" and "math/tex" in attributes:
            formula = _delimited(inner.sub(_CDATA, lambda _: " "), display="display" in attributes)
        elif name == "math" and (annotation := _ANNOTATION.search(inner.text)):
            formula = _delimited(inner.group(annotation, 1), display="block" in attributes)
        else:
            formula = ()
        rewriter.replace(tag.start(), end, *formula)


def _delimited(formula: Located, *, display: bool) -> tuple[str | Located, ...]:
    return (r"\[", formula, r" \]") if display else (r"\(", formula, r" \)")


def _layout(name: str, classes: list[str]) -> str:
    if name in _HEADINGS:
        return heading(_HEADINGS[name])
    for word in classes if name == "div" else ():
        if level := level_of(word):
            return heading(level, word.capitalize()) + "\n\n"
    return "\n\n" if name in _BLOCKS else " " if name in ("br", "td", "th") else ""


def _content(rewriter: Rewriter, tag: re.Match[str], reader: SourceReader) -> tuple[Located, int]:
    """What an element holds, and where it ends."""
    name = tag["name"].lower()
    slash = "/" if name in _RAW_TEXT else "/?"
    return _up_to(rewriter, tag, re.compile(rf"<{slash}{re.escape(name)}(?![\w-])[^<>]*+>", re.IGNORECASE), reader)


def _up_to(
    rewriter: Rewriter, opener: re.Match[str], edges: re.Pattern[str], reader: SourceReader
) -> tuple[Located, int]:
    text, depth = rewriter.original, 1
    for edge in edges.finditer(text.text, opener.end()):
        depth += -1 if edge[0].startswith(("</", "-->")) else not edge[0].endswith("/>")
        if depth == 0:
            return text[opener.end() : edge.start()], edge.end()
    what = "comment" if opener["comment"] else f"<{opener['name']}>"
    reader.note(text.starts[opener.start()], f"this {what} is not closed, so the rest is not read")
    return text[:0], len(text)


def _decode(text: Located) -> Located:
    return text.sub(_ENTITY, lambda found: normalise(html.unescape(found[0])))


WEB_PAGE = Format(_mask, plain=str)
