"""Characters to tokens, each with its place and its standard spelling."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto

from symbolic.latex import spellings
from symbolic.records import record, replace

MAX_FORMULA_LENGTH = 50_000
MAX_NESTING = 50


class LatexError(Exception):
    """A formula that cannot be read. `malformed` is false where the TeX is fine and only unknown to us."""

    def __init__(self, message: str, start: int, *, malformed: bool = True) -> None:
        super().__init__(message)
        self.message, self.start, self.malformed = message, start, malformed


class TokenKind(Enum):
    NAME = auto()  # a letter, a Greek letter, or a word such as Var
    DIGIT = auto()
    WORDS = auto()  # prose inside a formula
    MARK = auto()  # every other command or sign


@record
class TexToken:
    kind: TokenKind
    text: str
    start: int
    end: int
    font: str = ""
    detail: str = ""  # what stands over a relation; an environment's name; "left" or "right"; an overlay's slides
    spaced: bool = False  # after an explicit thin space


def mark(text: str, place: TexToken) -> TexToken:
    return TexToken(TokenKind.MARK, text, place.start, place.end)


_PIECE = re.compile(
    rf"(?P<overlaid>\\(?:{'|'.join(sorted(spellings.OVERLAID))}))[*+]?<(?P<slides>[-+.,|:@()\w ]{{1,60}})>"
    r"|[1I]\s*(?:(?:\\!|\\hspace\*?\{-[^{}]{1,12}\}|\\m?kern\s*-[\d.]+[a-z]{2})\s*){1,6}(?P<struck>(?:1|[EPR])(?![A-Za-z\d]))"
    r"|(?P<word>(?:[Ff]or|[Ii]f|[Ww]here|when|[Gg]iven|and|with)(?=\s*(?:\\[ ,;:]|~|\\q?quad|\\space)))"
    r"|(?P<power>(?<=\d)[eE][-+]\d\d+|(?<=(?<!\d)1)e-\d)(?![\w.^]|\\(?![\\, ]))"
    rf"|\\[A-Za-z]+|\\.|(?<=\^)T(?=SS\b)|[A-Za-z]+|[{''.join(spellings.RAISED)}]+|[{''.join(spellings.LOWERED)}]+"
    r"|(?P<point>(?<=\d)\.(?:\\,|\\allowbreak|\s)*\\,\s*(?=\d))|:=|=:|<=|(?<!\\right)>=|\.(?: ?\.){2,}|\S",
    re.DOTALL,
)
_PUNCTUATION = frozenset("{}()[]_^+-=,&").difference(spellings.SYNONYMS)  # most tokens are one of these
_GREEK_WORDS = frozenset(letter[1:] for letter in spellings.GREEK if len(letter) > 5 and letter[1].islower())
_SIDES = {r"\lvert": "left", r"\rvert": "right", r"\lVert": "left", r"\rVert": "right"}
_COMMAND_WORDS = frozenset(("frac", "sqrt", "cdot", "infty", "partial"))
_KNOWN_WORDS = spellings.FUNCTION_WORDS | spellings.ABBREVIATIONS | _GREEK_WORDS | _COMMAND_WORDS
_GLUED_FUNCTION = re.compile(r"([A-Za-z]??)(log|ln|exp|Var|Cov)([A-Za-z]?)")
_STYLED_LETTER = re.compile(r"MATHEMATICAL (?:(?P<bold>BOLD )|ITALIC )(?:ITALIC )?(?:SMALL|CAPITAL)|PLANCK CONSTANT$")
_WORD = re.compile(r"[A-Z](?=[a-z]*[aeiou])[a-z]{3,}|(?!abc|[a-z]*d[a-z]d[a-z]$)(?=[a-z]*[aeo])[a-z]{4,}")


def scan(text: str) -> list[TexToken]:
    if len(text) > MAX_FORMULA_LENGTH:
        raise LatexError(f"the formula is longer than the limit of {MAX_FORMULA_LENGTH:,} characters", 0)
    tokens: list[TexToken] = []
    for match in _PIECE.finditer(text):
        piece, (start, end) = match[0], match.span()
        if match["overlaid"]:
            tokens.append(TexToken(TokenKind.MARK, match["overlaid"], start, end, detail=match["slides"]))
        elif match["struck"] and (piece[0] == "1") == (match["struck"] == "1"):  # a stroke pushed into its letter
            tokens.append(replace(_token(match["struck"], start, end), font="bb"))
        elif match["struck"]:
            tokens += [_token(piece[0], start, start + 1), _token(match["struck"], end - 1, end)]
        elif match["point"]:  # Scientific WorkPlace sets a thin space after a decimal point
            tokens.append(TexToken(TokenKind.MARK, ".", start, end))
        elif match["word"]:  # typed without \text, and set off by a space
            tokens.append(TexToken(TokenKind.WORDS, piece, start, end))
        elif match["power"]:  # 2.2e-16, as programs print it
            tokens += [_token(text, start, end) for text in (r"\times", *"10^{", *piece[1:], "}")]
        elif piece in _PUNCTUATION:
            tokens.append(TexToken(TokenKind.MARK, piece, start, end))
        elif piece in spellings.COMBINING_ACCENTS and tokens:
            letter = tokens.pop()
            accent = TexToken(TokenKind.MARK, spellings.COMBINING_ACCENTS[piece], letter.start, end)
            tokens += [accent, TexToken(letter.kind, letter.text, letter.start, end)]
        elif unicodedata.category(piece[0]) != "Cf":
            tokens += _tokens_of(piece, start, end)
    return tokens


def _tokens_of(piece: str, start: int, end: int) -> Iterator[TexToken]:
    if piece.isascii() and piece.isalpha():
        for word in _split_letters(piece):
            yield _word(word, start)
            start += len(word)
    elif piece[0] in spellings.RAISED or piece[0] in spellings.LOWERED:
        script, table = ("^", spellings.RAISED) if piece[0] in spellings.RAISED else ("_", spellings.LOWERED)
        yield from (_token(text, start, end) for text in (script, "{", *(table[sign] for sign in piece), "}"))
    elif piece in spellings.DOUBLE_STRUCK:
        yield TexToken(TokenKind.NAME, spellings.DOUBLE_STRUCK[piece], start, end, font="bb")
    elif len(piece) == 1 and (styled := _STYLED_LETTER.match(unicodedata.name(piece, ""))):
        letter = _token(unicodedata.normalize("NFKC", piece), start, end)
        yield replace(letter, font="bold" if styled["bold"] else "")
    elif len(parts := unicodedata.normalize("NFD", piece)) == 2 and parts[1] in spellings.COMBINING_ACCENTS:
        yield from (_token(text, start, end) for text in (spellings.COMBINING_ACCENTS[parts[1]], parts[0]))
    else:
        yield _token("\\ " if piece[1:].isspace() else "..." if piece[1:] and piece[0] == "." else piece, start, end)


def _word(word: str, start: int) -> TexToken:
    """A Greek letter that lost its backslash is still that letter. A command that did is a mark that nothing reads."""
    text = f"\\{word}" if word in _GREEK_WORDS else word
    return TexToken(TokenKind.MARK if word in _COMMAND_WORDS else TokenKind.NAME, text, start, start + len(word))


def _token(piece: str, start: int, end: int) -> TexToken:
    text = spellings.SYNONYMS.get(piece, piece)
    if text[1:] in spellings.FUNCTION_WORDS and text[0] == "\\":
        return TexToken(TokenKind.NAME, text[1:], start, end)
    if text in spellings.GREEK or (text.isascii() and text.isalpha()):
        return TexToken(TokenKind.NAME, text, start, end, font="upright" if piece == r"\dd" else "")
    side = _SIDES.get(piece, "")
    return TexToken(
        TokenKind.DIGIT if text.isascii() and text.isdigit() else TokenKind.MARK, text, start, end, detail=side
    )


def _split_letters(letters: str) -> list[str]:
    """Adjacent letters are a product, unless they spell a word that nobody would multiply out."""
    if letters in _KNOWN_WORDS:
        return [letters]
    if glued := _GLUED_FUNCTION.fullmatch(letters):
        return [part for part in glued.groups() if part]
    return [letters] if _WORD.fullmatch(letters) else list(letters)
