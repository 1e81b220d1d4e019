"""TeX and LaTeX files."""

from __future__ import annotations

import re

from symbolic.documents.located import LocatedText, Rewriter
from symbolic.documents.model import PROBLEM_LEVEL
from symbolic.documents.prose import closing, heading, kind_of, opening
from symbolic.documents.reader import Format, SourceReader

_NOT_TEXT = (
    "[BL]?[Vv]erbatim|lstlisting|minted|alltt|comment|filecontents|tikzpicture|Sinput|Soutput|Scode"
    "|knitrout|algorithmic"
)
_OPTION = r"(?:\[[^\[\]]*+\])?"
_HIDDEN = re.compile(
    r"(?P<margin>^[ \t]*+)?%+(?P<comment>.*)"
    r"|^[ \t]*+<<(?P<chunk>.*)>>=.*"  # Sweave's and knitr's
    r"|(?P<computed>\\Sexpr)(?=\{)"
    rf"|\\begin\{{(?P<environment>(?:{_NOT_TEXT})\*?)\}}"
    r"|(?P<code>\\(?:verb\*?|lstinline)(?P<edge>[^\sA-Za-z{\[]).{0,500}?(?P=edge)"
    r"|[<>]\{\$\}"  # a table's column of formulas
    r"|\\(?:url|href|lstinline|mintinline\{\w+\})\{[^{}\n]*+\})"
    r"|\\(?P<importer>(?:sub)?)(?:import|inputfrom|includefrom)\*? *+"
    r"\{(?P<folder>[^{}#\n]*+)\} *+\{(?P<file>[^{}#\n]*+)\}"
    r"|\\(?P<command>input|include|subfile|InputIfFileExists|SweaveInput"
    r"|usepackage|RequirePackage|documentclass|LoadClass)"
    rf"(?![A-Za-z])(?:{_OPTION}\s*+\{{(?P<braced>[^{{}}#]{{0,2000}}+)\}}| ++(?P<bare>[\w./-]+))"
    r"|(?P<wrapped>\\(?:input|include|subfile)\{[^{}#\n]*+#)"
    r"|\\let\s*+\\[A-Za-z@]++\s*+=?\s*+\\iffalse"
    r"|(?P<false>\\iffalse(?![A-Za-z])|\\if ?0(?!0))|(?P<end>^[ \t]*+\\(?:end\{document\}|endinput\b))|\\.",
    re.MULTILINE,
)
_CONDITIONAL = re.compile(r"\\(?:(?P<open>if(?!f\b|thenelse)[A-Za-z@]*)|(?P<close>fi|else)(?![A-Za-z])|.)|%.*")
_DRAWN = ("tikzpicture", "algorithmic")  # their relations are labels and assignments
_STEP = re.compile(r"\$[^$=\n]{1,200}+=[^$\n]{1,200}+\$")
_COMMENT = re.compile(r"%.*")
_END_OF_CHUNK = re.compile(r"^[ \t]*+@.*|^(?=[ \t]*+<<.*>>=)", re.MULTILINE)
_CHILD = re.compile(r"""\bchild *= *["']([^"']++)""")

_SECTIONS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_SECTIONS |= {"subparagraph": 6, "frametitle": 6}
_OVERLAY = re.compile(r"(\\[A-Za-z]++(?:\{[A-Za-z*]++\})?)\[?<[-+.,|:@()\w ]{1,60}>\]?")
_TABLE = re.compile(rf"\\begin\{{(?:tabular|longtable)\}}{_OPTION}\s*+\{{(?:[^{{}}]|\{{[^{{}}]*+\}}){{0,200}}+\}}")
_FOOTNOTE = re.compile(r"\\footnote(?![A-Za-z])")
_FRAME = re.compile(rf"\\begin\{{frame\}}{_OPTION}[ \t]*+(?=\{{)")
_SECTION = re.compile(rf"\\({'|'.join(_SECTIONS)})\*?{_OPTION}\s?\{{((?:[^{{}}]|\{{[^{{}}]*+\}})*+)(\}})?")
_EDGE = re.compile(
    r"\\(?P<edge>begin|end)\{(?P<name>[^{}]*+)\}|\\(?P<command>question|problem|exercise|item|(?:sub)*part)(?![A-Za-z])"
)
_LISTS = re.compile(r"(?:itemize|enumerate|description|(?:compact|inpara)(?:item|enum)|questions|(?:sub)*parts)\*?")
_NOT_WORDS = "label|(?:eq|auto|page|[cC])?ref|cite[a-z]*|index|documentclass|includegraphics|[hv]space|(?:text)?color"
_SILENT = re.compile(rf"\\(?:{_NOT_WORDS}|pagestyle|bibliography(?:style)?)\*?{_OPTION}\{{[^{{}}]*+\}}")
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303", "c": "\u0327"}
_ACCENTED = re.compile(r"""\\(?P<accent>['`^"~]|c(?=[ {]))[ {]?(?P<letter>\\i(?![A-Za-z])|[A-Za-z])""")
_MARKUP = re.compile(r"\\(?P<sign>[%$&#_])|(?P<space>\\[\\ ,;:\n@]|~)|\\(?P<command>[A-Za-z]+)\*?|\\.|[{}]")


def _mask(text: LocatedText, reader: SourceReader) -> LocatedText:
    rewriter, position = Rewriter(text), 0
    while found := rewriter.next(_HIDDEN, position):
        start, position = found.span()
        if found["comment"] is not None:
            mark = reader.comment(text.group(found, "comment"))
            # A line that holds only a comment is not a blank line.
            whole_line = found["margin"] is not None and not mark
            rewriter.replace(start, min(position + whole_line, len(text)), mark)
        elif found["environment"]:
            closer = rewriter.next(re.compile(re.escape(rf"\end{{{found['environment']}}}")), position)
            _hide(rewriter, found, closer.end() if closer else None, reader)
            if found["environment"] in _DRAWN and closer and _STEP.search(text.text, position, closer.start()):
                reader.note_once(text.starts[start], f"formulas inside {found['environment']} are not read")
        elif found["false"]:
            _hide(rewriter, found, _end_of_false_branch(text.text, position), reader)
        elif found["chunk"] is not None:
            closer, child = rewriter.next(_END_OF_CHUNK, position), _CHILD.search(text.text, start, position)
            _hide(rewriter, found, closer.end() if closer else None, reader)
            if child:
                rewriter.replace(rewriter.position, rewriter.position, reader.inclusion("child", text.group(child, 1)))
        elif found["computed"]:
            # As for Markdown's inline code, a backtick stays.
            rewriter.replace(start, text.closers.get(position, position - 1) + 1, "`")
        elif found["file"]:
            mark = reader.inclusion(
                f"{found['importer']}import", text.group(found, "file"), text.group(found, "folder")
            )
            rewriter.replace(start, position, mark)
        elif found["command"]:
            name = text.group(found, "bare" if found["bare"] else "braced").sub(_COMMENT, lambda _: "")
            rewriter.replace(start, position, reader.inclusion(found["command"], name))
        elif found["wrapped"]:
            reader.note_once(text.starts[start], "the files that this macro includes are not read; check them by name")
        elif found["code"] or found["end"]:
            rewriter.replace(start, len(text) if found["end"] else position)
    return rewriter.finish()


def _hide(rewriter: Rewriter, opener: re.Match[str], end: int | None, reader: SourceReader) -> None:
    if end is None:
        reader.note(
            rewriter.original.starts[opener.start()], f"this {opener[0]} is not closed, so the rest is not read"
        )
    rewriter.replace(opener.start(), end or len(rewriter.original), " ")


def _end_of_false_branch(text: str, position: int) -> int | None:
    depth = 0
    for found in _CONDITIONAL.finditer(text, position):
        if found["close"] and depth == 0:
            return found.end()
        depth += bool(found["open"]) - (found["close"] == "fi")
    return None


def _section(found: re.Match[str]) -> str:
    return heading(_SECTIONS[found[1]], " ".join(found[2].split())) + ("\n\n" if found[3] else " ")


def _environment(found: re.Match[str]) -> str:
    if command := found["command"]:
        return (
            "\n\n" + opening("item") + (heading(PROBLEM_LEVEL, command.capitalize()) + "\n\n") * bool(kind_of(command))
        )
    name = "list" if _LISTS.fullmatch(found["name"]) else found["name"]
    if name != "list" and not kind_of(name):
        return " " * (found["edge"] == "begin")
    return opening(name) if found["edge"] == "begin" else closing(name)


def _words(found: re.Match[str]) -> str:
    if found["command"] == "par":
        return "\n\n"
    return found["sign"] or (" " if found["space"] else "")


def _plain(text: str) -> str:
    text = _TABLE.sub(" ", _FOOTNOTE.sub(" ", text))
    text = _FRAME.sub(r"\\frametitle", _OVERLAY.sub(r"\1", text))
    text = _ACCENTED.sub(lambda found: found["letter"][-1] + _ACCENTS[found["accent"]], text)
    return _MARKUP.sub(_words, _EDGE.sub(_environment, _SECTION.sub(_section, _SILENT.sub("", text))))


TEX = Format(_mask, _plain)
