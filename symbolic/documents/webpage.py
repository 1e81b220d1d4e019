"""Saved web pages: TeX in the text, in MathJax's scripts, in MathML annotations, or as a picture's `alt`."""

from __future__ import annotations

import html
import re
from urllib.parse import unquote

from symbolic.documents.delimiters import delimited
from symbolic.documents.located import LocatedText, Rewriter, normalise
from symbolic.documents.prose import closing, heading, kind_of, opening
from symbolic.documents.reader import Format, SourceReader

# Attributes are matched strictly, so that `$a <b + c$` is not taken for a tag.
_ATTRIBUTES = r"""(?:\s++[A-Za-z_:@][\w:.-]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>$\\]++))?)*+"""
_TAG = rf"<(?P<slash>/?)(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>{_ATTRIBUTES})\s*+/?>"
_MARKUP = re.compile(rf"(?P<comment><!--)|<![A-Za-z][^<>]*+>|{_TAG}")
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_CDATA = re.compile(r"%? ?<!\[CDATA\[|%? ?\]\]>")
_CLASS = re.compile(r"""\bclass\s*=\s*["']?([^"']*)""")
_ALT = re.compile(r'\balt="([^"]*)"')
_LINE_BREAK = re.compile(r"<br ?/?>")
_ONLY_TEXT = re.compile(r"(?:[^<]|<br ?/?>){1,20000}+</")
_FORMULA_ADDRESS = re.compile(
    r"(?:https?:)?//(?:latex\.codecogs\.com/[\w.]++\?|render\.githubusercontent\.com/render/math\?math=)"
    r"""(?P<tex>[^"\n]*+)"""
)
_QUOTED = re.compile(r"(?:%[0-9A-Fa-f]{2})++|&space;|&plus;")
_ANNOTATION = re.compile(r"""<annotation encoding=["']application/x-tex["']>([^<]*+)""")

_NOT_TEXT = frozenset(
    ["script", "style", "pre", "code", "textarea", "title", "svg", "noscript", "math", "mjx-container"]
)
_RAW_TEXT = frozenset(["script", "style", "textarea"])
_TYPESET_COPIES = frozenset(["katex-html", "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_SVG", "mjx-chtml"])
_BLOCKS = frozenset(["p", "div", "li", "tr", "blockquote", "section", "article", "table", "hr", "dd", "dt"])
_LISTS = {"ul": "list", "ol": "list", "li": "item"}
_MATH_CLASSES = frozenset(["math", "kdmath", "arithmatex", "language-math"])
_HEADINGS = {f"h{level}": level for level in range(1, 7)}


def _mask(text: LocatedText, reader: SourceReader) -> LocatedText:
    rewriter = Rewriter(text)
    divisions: list[str] = []  # the environment of each that is open
    while found := rewriter.next(_MARKUP):
        name = (found["name"] or "").lower()
        if found["comment"]:
            inner, end = _up_to(rewriter, found, re.compile("-->"), reader)
            rewriter.replace(found.start(), end, reader.comment(_decode(inner)))
        elif name and not found["slash"]:
            _mask_element(rewriter, found, reader, divisions)
        else:
            ended = divisions.pop() if name == "div" and divisions else _LISTS.get(name, "")
            rewriter.replace(*found.span(), ended and closing(ended), "\n\n" * (name in _BLOCKS or name in _HEADINGS))
    return _decode(rewriter.finish())


def _mask_element(rewriter: Rewriter, tag: re.Match[str], reader: SourceReader, divisions: list[str]) -> None:
    name, attributes = tag["name"].lower(), tag["attributes"]
    classes = found[1].split() if (found := _CLASS.search(attributes)) else []
    is_math = name == "d-math" or (name in ("span", "div", "code") and _is_bare_math(classes, tag))
    if name == "img":
        rewriter.replace(*tag.span(), *_picture(rewriter.original.group(tag), classes))
    elif tag[0].endswith("/>") or not (is_math or name in _NOT_TEXT or _TYPESET_COPIES.intersection(classes)):
        rewriter.replace(*tag.span(), _layout(name, classes, divisions))
    else:
        inner, end = _content(rewriter, tag, reader)
        display = any(word in attributes for word in ("display", "block")) and 'display="inline"' not in attributes
        formula: tuple[str | LocatedText, ...] = ()
        if is_math:
            formula = delimited(inner.sub(_LINE_BREAK, lambda _: " "), display=display or name == "div")
        elif name == "script" and "math/tex" in attributes:
            formula = delimited(inner.sub(_CDATA, lambda _: " "), display=display)
        elif name == "script":
            reader.learn_script(inner.text)
        elif name in ("math", "mjx-container") and (annotation := _ANNOTATION.search(inner.text)):
            formula = delimited(inner.group(annotation, 1), display=display)
        elif name in ("math", "mjx-container"):
            reader.note_once(
                rewriter.original.starts[tag.start()],
                "this page has typeset formulas without their TeX, which are not read",
            )
        rewriter.replace(tag.start(), end, *formula)


def _is_bare_math(classes: list[str], tag: re.Match[str]) -> bool:
    """Pandoc's and kramdown's elements hold TeX alone. Others of these classes hold more elements."""
    return bool(_MATH_CLASSES.intersection(classes)) and bool(_ONLY_TEXT.match(tag.string, tag.end()))


def _picture(tag: LocatedText, classes: list[str]) -> tuple[str | LocatedText, ...]:
    """The TeX that a picture was made from: in its address at a service that draws formulas, or its `alt`."""
    if drawn := drawn_formula(tag):
        return drawn
    if {"latex", "math"}.intersection(classes) and (alt := _ALT.search(tag.text)):
        return delimited(tag.group(alt, 1), display="display" in classes)
    return ()


def drawn_formula(text: LocatedText) -> tuple[str | LocatedText, ...]:
    if not (address := _FORMULA_ADDRESS.search(text.text)):
        return ()
    query = text.group(address, "tex")
    tex = query.sub(_QUOTED, lambda found: normalise(unquote(html.unescape(found[0].replace("&space;", " ")))))
    return delimited(tex, display=False)


def _layout(name: str, classes: list[str], divisions: list[str]) -> str:
    if name in _HEADINGS:
        return heading(_HEADINGS[name])
    if name == "div":
        divisions.append(environment := next(filter(kind_of, classes), ""))
        return opening(environment) if environment else "\n\n"
    if name in _LISTS:
        return "\n\n" + opening(_LISTS[name])
    return "\n\n" if name in _BLOCKS else " " if name in ("br", "td", "th") else ""


def _content(rewriter: Rewriter, tag: re.Match[str], reader: SourceReader) -> tuple[LocatedText, int]:
    """What an element holds, and where it ends."""
    name = tag["name"].lower()
    slash = "/" if name in _RAW_TEXT else "/?"
    return _up_to(rewriter, tag, re.compile(rf"<{slash}{re.escape(name)}(?![\w-])[^<>]*+>", re.IGNORECASE), reader)


def _up_to(
    rewriter: Rewriter, opener: re.Match[str], edges: re.Pattern[str], reader: SourceReader
) -> tuple[LocatedText, int]:
    text, depth = rewriter.original, 1
    for edge in edges.finditer(text.text, opener.end()):
        depth += -1 if edge[0].startswith(("</", "-->")) else not edge[0].endswith("/>")
        if depth == 0:
            return text[opener.end() : edge.start()], edge.end()
    what = "comment" if opener["comment"] else f"<{opener['name']}>"
    reader.note(text.starts[opener.start()], f"this {what} is not closed, so the rest is not read")
    return text[:0], len(text)


def _decode(text: LocatedText) -> LocatedText:
    return text.sub(_ENTITY, lambda found: normalise(html.unescape(found[0])))


WEB_PAGE = Format(_mask, plain=str)
