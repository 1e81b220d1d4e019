"""TeX and LaTeX files."""

from __future__ import annotations

import re

from symbolic.documents.located import Located, Rewriter
from symbolic.documents.prose import heading, level_of
from symbolic.documents.reader import Format, SourceReader

_NOT_TEXT = "[Vv]erbatim|lstlisting|minted|alltt|comment|filecontents|tikzpicture|Sinput|Soutput|algorithmic"
_HIDDEN = re.compile(
    r"(?P<margin>^[ \t]*+)?%+(?P<comment>.*)"
    rf"|\\begin\{{(?P<environment>(?:{_NOT_TEXT})\*?)\}}"
    r"|(?P<code>\\(?:verb\*?|lstinline)(?P<edge>[^\sA-Za-z{\[]).{0,500}?(?P=edge)"
    r"|[<>]\{\$\}"  # a table's column of formulas
    r"|\\(?:url|href|lstinline|mintinline\{\w+\})\{[^{}\n]*+\})"
    r"|\\(?P<command>input|include|subfile|usepackage|RequirePackage)(?![A-Za-z])"
    r"(?:(?:\[[^\[\]]*+\])? *+\{(?P<braced>[^{}#\n]*+)\}| ++(?P<bare>[\w./-]+))"
    r"|(?P<false>\\iffalse)(?![A-Za-z])|(?P<end>^[ \t]*+\\(?:end\{document\}|endinput\b))|\\.",
    re.MULTILINE,
)
_CONDITIONAL = re.compile(r"\\(?:(?P<open>if(?!f\b|thenelse)[A-Za-z@]*)|(?P<close>fi|else)(?![A-Za-z])|.)|%.*")

_SECTIONS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_SECTIONS |= {"subparagraph": 6, "frametitle": 6}
_OPTION = r"(?:\[[^\[\]]*+\])?"
_SECTION = re.compile(rf"\\({'|'.join(_SECTIONS)})\*?{_OPTION}\s?\{{((?:[^{{}}]|\{{[^{{}}]*+\}})*+)(\}})?")
_BEGIN = re.compile(r"\\begin\{([^{}]*+)\}|\\(question|problem|exercise)(?![A-Za-z])")
_NOT_WORDS = "label|(?:eq|auto|page|[cC])?ref|cite[a-z]*|end|documentclass|includegraphics|[hv]space|(?:text)?color"
_SILENT = re.compile(rf"\\(?:{_NOT_WORDS}|pagestyle|bibliography(?:style)?)\*?{_OPTION}\{{[^{{}}]*+\}}")
_MARKUP = re.compile(r"\\(?P<sign>[%$&#_])|(?P<space>\\[\\ ,;:\n@]|~)|\\(?P<command>[A-Za-z]+)\*?|\\.|[{}]")
_BREAKS = ("par", "item")


def _mask(text: Located, reader: SourceReader) -> Located:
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
        elif found["false"]:
            _hide(rewriter, found, _end_of_false_branch(text.text, position), reader)
        elif found["command"]:
            name = text.group(found, "bare" if found["bare"] else "braced")
            rewriter.replace(start, position, reader.inclusion(found["command"], name))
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
    name = found[1] or found[2] or ""
    level = level_of(name)
    return heading(level, name.rstrip("*").capitalize()) + "\n\n" if level else " "


def _words(found: re.Match[str]) -> str:
    if found["command"] in _BREAKS:
        return "\n\n"
    return found["sign"] or (" " if found["space"] else "")


def _plain(text: str) -> str:
    return _MARKUP.sub(_words, _BEGIN.sub(_environment, _SECTION.sub(_section, _SILENT.sub("", text))))


TEX = Format(_mask, _plain)
