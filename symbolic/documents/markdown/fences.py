"""What a fenced block holds, by the words after its fence."""

from __future__ import annotations

import re
from enum import Enum, auto

from symbolic.documents.prose import kind_of


class Holds(Enum):
    CODE = auto()
    FORMULA = auto()
    EQUATIONS = auto()  # MyST's: a blank line divides them
    TEX = auto()
    MARKDOWN = auto()
    FILE = auto()
    UNKNOWN = auto()  # a directive of some extension's, or the code of some engine


_NAME = re.compile(r"\s*(?:\{\s*(?P<braced>[=.#]?[\w:-]+)|(?P<bare>[\w-]+))?")
_PROSE = (
    "admonition attention caution danger error hint important note seealso tip warning todo margin sidebar aside topic "
    "dropdown toggle details tab tab-set tab-item tabs tabbed panels card grid grid-item grid-item-card figure "
    "figure-md table list-table epigraph highlights pull-quote blockquote only div container glossary hypothesis "
    "block block2 asis exercise-start exercise-end solution-start solution-end"
)
_CODE = (
    "r python julia stan sql bash sh js ojs css rcpp c cpp octave dot tikz mermaid graphviz code code-block code-cell "
    "sourcecode literalinclude raw verbatim comment cat =html =typst"
)
_DIRECTIVES = dict.fromkeys(_PROSE.split(), Holds.MARKDOWN) | dict.fromkeys(_CODE.split(), Holds.CODE)
_DIRECTIVES |= {"math": Holds.EQUATIONS, ".math": Holds.FORMULA, "include": Holds.FILE}
_DIRECTIVES |= dict.fromkeys(["=latex", "=tex", "=beamer"], Holds.TEX)
_LABEL = re.compile(r"#(thm|lem|cor|prp|cnj|def|exm|exr|sol|rem)-")
_WORD = re.compile(r"(?<![\w=#/-])(?:callout-|prf:|ad-)?(\w+)")
_TITLE = re.compile(r"\"(\w+)|\} +(\w+)")


def contents(info: str) -> Holds:
    found = _NAME.match(info)
    braced, bare = ((name or "").lower() for name in (found.groups() if found else ("", "")))
    if not braced:
        return (
            Holds.FORMULA
            if bare in ("math", "katex", "mathjax")
            else Holds.MARKDOWN
            if bare.startswith("ad-")
            else Holds.CODE
        )
    if braced == "raw" and info.split()[-1] in ("latex", "tex"):
        return Holds.TEX
    if braced.startswith("prf:") or kind_of(braced):
        return Holds.MARKDOWN
    return _DIRECTIVES.get(braced, Holds.CODE if braced[0] in ".#" else Holds.UNKNOWN)


def environment_of(info: str) -> str:
    """The theorem, proof or exercise that a container's label, class or title makes it; or ""."""
    classes = re.split(r'["}]', info, maxsplit=1)[0]
    titles = (quoted or after for quoted, after in _TITLE.findall(info))
    return next(filter(kind_of, (*_LABEL.findall(info), *_WORD.findall(classes), *titles)), "")
