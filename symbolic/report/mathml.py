"""Formulas as MathML that is safe in a page, with a mark over each relation sign.

latex2mathml passes `\\text{<script>}` and `javascript:` links through its own `convert`, so its element tree is
copied instead: known elements and attributes only, with text as text.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from latex2mathml.converter import convert_to_element

from symbolic.report.respelling import respelled

_ELEMENTS = re.compile(
    "m(?:i|n|o|text|space|row|frac|sqrt|root|style|phantom|sub|sup|subsup|under|over|underover|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    "accent|accentunder|columnalign|displaystyle|fence|form|linethickness|[lr]space|mathvariant|m(?:in|ax)size"
    "|movablelimits|stretchy|width"
)
_VALUE = re.compile(r"[a-z-]{1,20}|[0-9](?:\.[0-9]{1,4})?(?:em|ex|pt)?")
_CHARACTER_REFERENCE = re.compile(r"&#x([01]?[0-9A-F]{4});")  # as latex2mathml writes its symbols
_FLAG = "\ue000"  # a private-use character carries a mark's number through the conversion
_FLAGGED = re.compile(f"{_FLAG}([0-9]+)")
_MAX_CHARACTERS = 20_000
_OPERATORS = {"~": "∼", "∼": "∼", ";": ";", ":": ":", "⊥": "⊥", "⟂": "⟂"}  # latex2mathml sets these as letters
_UNDER_AND_OVER = {"msub": "munder", "msubsup": "munderover"}


class Overmark(NamedTuple):
    """`glyph` goes over `text[start:end]`, which gets the CSS class `style`."""

    start: int
    end: int
    glyph: str
    style: str


def typeset(text: str, marks: Sequence[Overmark] = (), *, display: bool = True) -> Element:
    """A `math` element, or the text as code where it cannot be typeset."""
    if len(text) <= _MAX_CHARACTERS:
        try:
            return _math(respelled(_flagged(text, marks)), marks, display)
        except Exception:  # malformed input fails in latex2mathml with exceptions of many kinds
            pass
    code = Element("code")
    code.text = text
    return code


def _flagged(text: str, marks: Sequence[Overmark]) -> str:
    text = text.replace(_FLAG, "?")
    pieces, done = [], 0
    for number, mark in sorted(enumerate(marks), key=lambda pair: pair[1].start):
        if done <= mark.start < mark.end:
            sign = text[mark.start : mark.end]
            tabs = "&" * sign.count("&")
            pieces += [
                text[done : mark.start],
                rf"{tabs}\overset{{\text{{{_FLAG}{number}}}}}{{{sign.replace('&', '')}}}",
            ]
            done = mark.end
    return "".join(pieces) + text[done:]


def _math(latex: str, marks: Sequence[Overmark], display: bool) -> Element:
    math = Element("math", {"display": "block"} if display else {})
    for child in convert_to_element(latex, display="block" if display else "inline"):
        _copy(child, math)
    for over in math.iter("mover"):
        for label in over.findall("mrow[2]//mtext"):
            if found := _FLAGGED.fullmatch(label.text or ""):
                mark = marks[int(found[1])]
                label.text = mark.glyph
                over.set("class", f"sign {mark.style}")
    return math


def _copy(element: Element, parent: Element) -> None:
    attributes = {
        name: value for name, value in element.items() if _ATTRIBUTES.fullmatch(name) and _VALUE.fullmatch(value)
    }
    copy = SubElement(parent, element.tag if _ELEMENTS.fullmatch(element.tag) else "mrow", attributes)
    copy.text = _CHARACTER_REFERENCE.sub(lambda found: chr(int(found[1], 16)), element.text or "")
    _set_like_tex(copy)
    for child in element:
        _copy(child, copy)
    if copy.tag in _UNDER_AND_OVER and len(copy) and copy[0].text in ("∑", "∏"):
        copy.tag = _UNDER_AND_OVER[copy.tag]  # the browser moves the limits aside again in a line of text


def _set_like_tex(token: Element) -> None:
    text = token.text or ""
    if token.tag == "mi" and text in _OPERATORS:
        token.tag, token.text = "mo", _OPERATORS[text]
    elif token.tag in ("mi", "mo") and len(text) > 1 and text.isalpha():  # log, Var
        token.tag = "mo"
        token.attrib |= {"lspace": "0.1em", "rspace": "0.15em"}
    elif token.tag == "mo" and text in "()[]{}|/":
        token.attrib = {"stretchy": "false", "lspace": "0", "rspace": "0"} | token.attrib  # only \left and \right grow
