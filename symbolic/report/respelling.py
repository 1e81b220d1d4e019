"""Rewrites a formula in the part of LaTeX that latex2mathml knows, from the checker's own tables of spellings."""

import re
from functools import cache

from latex2mathml.converter import convert_to_element

from symbolic.latex import spellings

_COMMAND = re.compile(r"(\\[A-Za-z]+|\\.)", re.DOTALL)
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|\S|\Z)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_OPTION = re.compile(r"\s*\[([^\]]*)\]")
_NUMBER_OPTION = re.compile(r"\s*\[([\d. ]+)\]")
_STAR = re.compile(r"\s*(\*)")
_SLIDES = re.compile(r"<[-+.,|:@()\w ]{1,60}>")
_INNER_MATH = re.compile(r"(?<!\\)\$([^$]*)\$|\\\((.*?)\\\)", re.DOTALL)
_MARKUP_IN_TEXT = re.compile(r"\\[A-Za-z]+\s*|(?<!\\)[{}]|\\(?=[#$%&_])")
_DRAWN = re.compile(r"\\(?:!|boxed|displaystyle|limits|tag|underbrace|overbrace|checkmark|Box|(?:black)?square)")
_FONTS = {"upright": r"\mathrm", "bold": r"\boldsymbol", "cal": r"\mathcal", "bb": r"\mathbb"}
_DERIVATIVES = {r"\pdv": r"\partial ", r"\partialderivative": r"\partial "}
_PLAIN = {r"\dd": r"\,\mathrm{d}", r"\qc": r",\quad", r"\qcomma": r",\quad", r"\order": r"\mathcal{O}", r"\sc": ""}
_PLAIN |= {r"\only": "", r"\eval": "", r"\evaluated": "", r"\eqno": r"\qquad", r"\leqno": r"\qquad"}
_PLAIN |= {command: rf"\quad\text{{{command[2:]}}}\quad" for command in spellings.QUAD_WORDS}
_PLAIN |= {command: rf"\mathbb{{{letter}}}" for command, letter in spellings.DOUBLE_STRUCK.items()}
_PLAIN |= {f"\\{word}": rf"\operatorname{{{word}}}" for word in spellings.FUNCTION_WORDS}
_ROWS = f"(?:{'|'.join(sorted(spellings.ROW_ENVIRONMENTS))})"
_WITH_COLUMNS = f"(?:{'|'.join(sorted(spellings.ROW_ENVIRONMENTS & spellings.ENVIRONMENTS_WITH_ARGUMENT))})"
_PATTERNS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"\\begin\{{{_WITH_COLUMNS}\*?\}}(?:\[\w*\])?\{{[^{{}}]*\}}", ""),
        (rf"\\begin\{{{_ROWS}\*?\}}(?:\[[tbc]\])?|\\end\{{{_ROWS}\*?\}}", ""),
        (r"(\\(?:begin|end))\{dcases\*?\}", r"\1{cases}"),
        (r"(\\(?:begin|end))\{[bp]?NiceArray\}(?:\{[^{}]*\})?", r"\1{matrix}"),
        (r"\\(?:eq)?ref\{[^{}]*\}", r"(\\cdot)"),
        (r"\(\\#eq:[\w/-]+\)", ""),
        (r"\\(?:short)?vdotswithin\{[^{}]*\}", r"\\vdots "),
        (r"\\tag\*?\{", r"\\qquad\\tag{"),
        (r"\\\\\*?\s*\[-?[0-9.]+ ?[a-z]{2}\]", r"\\\\"),
        (r"\\[Bb]igg?[lrm]?\s*(?=\\[^A-Za-z]|\\[lr])", ""),
        (r"\\operatorname\*", r"\\operatorname"),
    ]
]
_NESTED = re.compile(r"\\begin\b|\\end\b|\\\\|\\.|[{}&]", re.DOTALL)


def respelled(text: str) -> str:
    for pattern, replacement in _PATTERNS:
        text = pattern.sub(replacement, text)
    text = re.sub(r"\\\\\s*$", "", _Respeller(text).run())
    return rf"\begin{{align*}}{text}\end{{align*}}" if _has_rows(text) else text


def _has_rows(text: str) -> bool:
    depth = 0
    for found in _NESTED.finditer(text):
        depth += (found[0] == r"\begin") - (found[0] == r"\end")
        if found[0] in ("&", r"\\") and not depth:
            return True
    return False


@cache
def _is_known(command: str) -> bool:
    try:
        return command not in "".join(convert_to_element(f"{command}{{a}}{{b}}").itertext())
    except Exception:  # it wants other arguments
        return True


class _Respeller:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0

    def run(self) -> str:
        pieces = []
        while found := _COMMAND.search(self._text, self._position):
            pieces.append(self._text[self._position : found.start()])
            self._position = found.end()
            if found[0][1:] in spellings.OVERLAID:
                self._take(_SLIDES)
            new = self._command(found[0])
            pieces.append(new if new == found[0] else f" {new} ")
        return "".join(pieces) + self._text[self._position :]

    def _command(self, command: str) -> str:
        meant = spellings.SYNONYMS.get(command, command)
        if command in spellings.LAYOUT and not _DRAWN.fullmatch(command):
            return self._laid_out(spellings.LAYOUT[command])
        if command in spellings.TEXT | spellings.INTERTEXT:
            return _as_text(self._argument()) + r"\\" * ("intertext" in command)
        if meant == r"\dv":
            return self._derivative(_DERIVATIVES.get(command, r"\mathrm{d}"))
        if command in spellings.BRACKETING:
            opener, closer = spellings.BRACKETING[command]
            self._take(_STAR)
            return rf"\left{opener} {self._mathematics()} \right{closer}"
        if command in spellings.MATRIX_COMMANDS:
            name = spellings.MATRIX_COMMANDS[command]
            return rf"\begin{{{name}}}{self._mathematics()}\end{{{name}}}"
        if command in _PLAIN and (command == r"\P" or not _is_known(command)):
            return _PLAIN[command]
        if command in (r"\begin", r"\end", r"\\") or _is_known(command):
            return command
        if command in spellings.FONTS:
            return _FONTS[spellings.FONTS[command]]
        if command in spellings.LABELLED_SIGNS:
            return rf"\overset{{{self._mathematics()}}}{{{spellings.LABELLED_SIGNS[command]}}}"
        return command[:1] + command[2:] if command in (r"\mleft", r"\mright") else meant

    def _laid_out(self, arguments: str) -> str:
        """What the command holds, by the letters that `spellings.LAYOUT` explains."""
        kept = ""
        for kind in arguments:
            if pattern := {"*": _STAR, "[": _OPTION, "#": _NUMBER_OPTION}.get(kind):
                self._take(pattern)
            elif kind == "m":
                kept = self._mathematics()
            elif kind == "t":
                kept = _as_text(self._argument())
            else:
                self._argument()
        return kept if not kept or _has_rows(kept) else f"{{{kept}}}"

    def _derivative(self, d: str) -> str:
        self._take(_STAR)
        order = self._take(_OPTION)
        parts = [self._mathematics()]
        while len(parts) < 3 and self._text[self._position :].lstrip().startswith("{"):
            parts.append(self._mathematics())
        of, *variables = parts if len(parts) > 1 else ["", *parts]
        power = f"^{{{order}}}" if order else ""
        below = r"\,".join(f"{d} {{{variable}}}{power}" for variable in variables)
        return rf"\frac{{{d}{'^2' if len(variables) > 1 else power} {of}}}{{{below}}}"

    def _mathematics(self) -> str:
        return _Respeller(self._argument()).run()

    def _argument(self) -> str:
        token = self._take(_TOKEN)
        if token != "{":
            return token
        start, depth = self._position, 1
        for brace in _BRACE.finditer(self._text, start):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if not depth:
                self._position = brace.end()
                return self._text[start : brace.start()]
        raise ValueError("a brace is not closed")

    def _take(self, pattern: re.Pattern[str]) -> str:
        if not (found := pattern.match(self._text, self._position)):
            return ""
        self._position = found.end()
        return found[found.lastindex or 0]


def _as_text(text: str) -> str:
    """Words, and the formulas among them."""
    pieces = []
    for place, piece in enumerate(_INNER_MATH.split(text)):
        if piece and place % 3:
            pieces.append(_Respeller(piece).run())
        elif piece:
            pieces.append(rf"\text{{{_MARKUP_IN_TEXT.sub('', piece)}}}")
    return f"{{{' '.join(pieces)}}}"
