"""Which languages a document is in, and a sentence's words as tokens."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from symbolic.meaning.prose.lexicon import UNKNOWN, Token, Word, lexicon_of, pieces_of

_KNOWN_SHARE = 0.4  # of its words, for a sentence to be in a language
_REFERENCE = re.compile(r"\\[a-z]*ref\{[^}]*\}|[(（]\s*[A-Z]?\d[\d.]*[a-z]?\s*[)）]|@[\w:.-]+|^\W*(?:\d+|[a-z])[.)] ")
_MARKS = dict.fromkeys(",，、", Token(frozenset([Word.COMMA]))) | dict.fromkeys(";:；：", Token(frozenset([Word.STOP])))
_LET, _BE = Token(frozenset([Word.SUPPOSE])), Token(frozenset([Word.COPULA]))


class Language(NamedTuple):
    """See `languages.toml`."""

    name: str
    letters: str
    unless: str = ""
    telltales: str = ""
    thorough: bool = False


class Words(NamedTuple):
    tokens: list[Token]
    is_read: bool  # its words may prove something
    is_thorough: bool  # and a letter that no description takes in is only mentioned


class _Match(NamedTuple):
    token: Token
    words: int = 0
    language: Language | None = None  # that knows them


@cache
def _languages() -> list[Language]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [Language(name, **entry) for name, entry in table.items()]


def languages_of(prose: str) -> tuple[Language, ...]:
    """Those that a document may be in. Short words mean other things in the rest, whose lexicons are never loaded."""
    pieces = set(pieces_of(prose))
    initials = "".join({piece[0] for piece in pieces})
    written = (each for each in _languages() if re.search(each.letters, initials))
    return tuple(
        each
        for each in written
        if not each.telltales or not pieces.isdisjoint(pieces_of(each.telltales.replace(",", " ")))
    )


def words_of(text: str, languages: Sequence[Language]) -> Words:
    pieces = pieces_of(_REFERENCE.sub(" ", text))
    # Languages with one alphabet share words that differ in meaning, so the one that knows the most reads it all.
    alphabets: dict[str, list[Language]] = {}
    for language in (each for each in languages if not (each.unless and re.search(each.unless, text))):
        alphabets.setdefault(language.letters, []).append(language)
    found = max((list(_matched(pieces, choice)) for choice in product(*alphabets.values())), key=_known)
    known, count = _known(found), sum(each.words for each in found)
    if any(each.language and not each.language.thorough for each in found):
        return Words(_with_verbs([each.token for each in found]), is_read=known == count, is_thorough=False)
    if known >= _KNOWN_SHARE * count:
        return Words([each.token for each in found], is_read=True, is_thorough=True)
    tokens = [Token(family=each.token.family) if each.words else each.token for each in found]
    return Words(tokens, is_read=False, is_thorough=False)


def _known(found: list[_Match]) -> int:
    return sum(each.words for each in found if each.language)


def _matched(pieces: list[str], languages: tuple[Language, ...]) -> Iterator[_Match]:
    position = 0
    while position < len(pieces):
        piece = pieces[position]
        if piece.startswith("⟦"):
            found = _Match(Token(formula=int(piece[1:-1])))
        elif piece in _MARKS or piece[0].isdigit():
            found = _Match(_MARKS.get(piece) or Token(frozenset([Word.ZERO] * (piece == "0")), number=piece))
        else:
            found = _phrase(pieces[position:], languages)
        yield found
        position += found.words or 1


def _phrase(pieces: list[str], languages: tuple[Language, ...]) -> _Match:
    for language in languages:
        if re.match(language.letters, pieces[0]) and (found := lexicon_of(language.name).longest(pieces)):
            return _Match(*found, language)
    return _Match(UNKNOWN, 1)


def _with_verbs(tokens: list[Token]) -> list[Token]:
    """ "Sea X una variable" in the English order: let X be a variable."""
    ordered: list[Token] = []
    awaits_verb = False
    for token in tokens:
        is_listed = token.formula is not None or token.is_(Word.AND, Word.COMMA)
        if awaits_verb and not is_listed:
            is_predicate = ordered[-1].formula is not None and not token.is_(Word.STOP, Word.WHERE, Word.NEAR, Word.IF)
            ordered += [_BE] * is_predicate
        opens = token.is_(Word.LET_BE) and (not ordered or ordered[-1].is_(Word.AND, Word.STOP))
        awaits_verb = opens or (awaits_verb and is_listed)
        ordered.append(_LET if opens else token)
    return ordered
