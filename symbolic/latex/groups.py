"""TeX's braces are not seen on the page. Takes away those that would make a term into a factor, or hide a step."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from symbolic.latex import spellings
from symbolic.latex.tokens import TexToken, TokenKind

COLOURED = "coloured"  # the detail of a `{` that is there only to end a colour
_INFIX = spellings.SIGNS | spellings.TIMES | spellings.RELATIONS | {"/", ":", r"\Rightarrow", r"\to"}
_SIGNS = _INFIX | spellings.BIG_OPERATORS
_ENDS_OPERAND = frozenset((")", "]", "}", r"\}", r"\rangle", r"\end", "!", "'", r"\infty"))
_TAKES_NO_ARGUMENT = _INFIX | _ENDS_OPERAND | {"(", "[", "{", r"\{", "&", r"\\", r"\quad", ",", "|", r"\mid"}
_BINDING = spellings.TIMES | {"-", "/"}
_ENDS_TERM = (_INFIX - spellings.TIMES - {"/"}) | spellings.ARROWS | {*spellings.CLOSERS.values()}
_ENDS_TERM |= {"&", r"\\", r"\quad", ",", ";", ".", "|", r"\|", r"\mid", "d"}
_RAISING = ("^", "!", "'")
_FRACTIONS = frozenset((r"\over", r"\choose"))
_ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\dv": 3}


class _Group(NamedTuple):
    """Braces that hold no argument, with the token that they follow and the one that follows them."""

    first: int
    last: int
    inner: list[TexToken]
    base: TexToken | None
    after: str
    is_coloured: bool


def without_idle_groups(tokens: list[TexToken]) -> list[TexToken]:
    idle = {end for group in _groups(tokens) if _is_idle(group) for end in (group.first, group.last)}
    return [token for position, token in enumerate(tokens) if position not in idle]


def unprinted_brackets(tokens: list[TexToken]) -> list[tuple[int, int]]:
    """The spans of what braces hold, where the page would say something else if they were brackets."""
    found = (group.inner for group in _groups(tokens) if group.inner and _would_bind(group))
    return [(inner[0].start, max(token.end for token in inner)) for inner in found]


def _groups(tokens: list[TexToken]) -> Iterator[_Group]:
    closers, opened = {}, []
    for position, token in enumerate(tokens):
        if token.kind is TokenKind.MARK and token.text == "{":
            opened.append(position)
        elif token.kind is TokenKind.MARK and token.text == "}" and opened:
            closers[opened.pop()] = position
    return _groups_within(tokens, closers, 0, len(tokens) if closers else 0)


def _groups_within(tokens: list[TexToken], closers: dict[int, int], position: int, stop: int) -> Iterator[_Group]:
    base: TexToken | None = None  # the last token that is no argument
    owed = 0  # arguments that are still to come
    while position < stop:
        token, last = tokens[position], closers.get(position, position)
        if last > position:
            yield from _groups_within(tokens, closers, position + 1, last)
            if not owed:
                after = "".join(each.text for each in tokens[last + 1 : last + 2] if each.kind is not TokenKind.WORDS)
                yield _Group(position, last, tokens[position + 1 : last], base, after, token.detail == COLOURED)
        if token.text == "[" and owed and base and base.text in (r"\sqrt", r"\dv"):
            last = next((k for k in range(position, stop) if tokens[k].text == "]"), position)
        elif token.text in ("^", "_"):
            owed = 1
        elif owed and (last > position or token.kind is not TokenKind.MARK or token.text in _TAKES_NO_ARGUMENT):
            owed -= 1
        else:
            is_command = token.kind is TokenKind.MARK and token.text not in _TAKES_NO_ARGUMENT | spellings.BIG_OPERATORS
            base, owed = tokens[last], _ARGUMENTS.get(token.text, int(is_command))
        position = last + 1


def _is_idle(group: _Group) -> bool:
    inner, base = [token.text if token.kind is TokenKind.MARK else "" for token in group.inner], group.base
    if not inner:
        return False
    if sum(map(inner.count, "([")) != sum(map(inner.count, ")]")) or (len(inner) == 1 and inner[0] in _SIGNS):
        return True
    if _would_bind(group):
        return True
    if group.after in (*_RAISING, "_") or not _FRACTIONS.isdisjoint(inner):
        return False
    if base and base.text == "(" and group.after == ")":
        return True
    if inner[0] in _INFIX - spellings.SIGNS or (inner[-1] in _INFIX and inner[-2] not in ("^", "_")):
        return True
    if _divides_nothing(group.inner, base):
        return True
    return not _is_operand(group) and (group.is_coloured or (inner[0] in spellings.SIGNS and _ends_operand(base)))


def _would_bind(group: _Group) -> bool:
    r"""`c {a + b}` is printed as ca + b, and `{2\pi}^n` as 2πⁿ."""
    outer = _outermost(group.inner)
    if len(outer) < 2 or _is_operand(group) or group.after == "_" or not _FRACTIONS.isdisjoint(outer):
        return False
    is_sum = not spellings.SIGNS.isdisjoint(outer[1:]) and spellings.RELATIONS.isdisjoint(outer)
    if group.after in _RAISING:
        is_raised = "^" in _last_scripts(group.inner)
        return not is_raised and (is_sum or _has_several_factors(group.inner))
    is_scaled = _ends_operand(group.base) or (group.base is not None and group.base.text in _BINDING)
    return is_sum and (is_scaled or (bool(group.after) and group.after not in _ENDS_TERM))


def _last_scripts(inner: list[TexToken]) -> list[str]:
    outer = [token.text for token in _outside_brackets(inner)]
    return [text for text in outer[-4:] if text in ("^", "_")] if outer[-2:-1] in (["^"], ["_"]) else []


def _has_several_factors(inner: list[TexToken]) -> bool:
    """Before a power, a lone name with accents or an argument is the same with braces and without."""
    plain = _unscripted(_outside_brackets(inner))
    if any(token.text in _ARGUMENTS or token.text in ("|", r"\|", r"\begin") or _is_function(token) for token in plain):
        return False
    kinds = [token.kind for token in plain if token.kind in (TokenKind.NAME, TokenKind.DIGIT)]
    return plain[0].text == "-" or (TokenKind.NAME in kinds and len(kinds) > 1) or any(x.text == "/" for x in plain)


def _is_operand(group: _Group) -> bool:
    base = group.base
    if base and base.text in ("log", "ln"):
        pairs = pairwise(_outside_brackets(group.inner))
        if any(sign.text in spellings.SIGNS and after.text == base.text for sign, after in pairs):
            return False  # the brace of the first of several logarithms was closed late
    return base is not None and (base.text in spellings.BIG_OPERATORS or _is_function(base))


def _ends_operand(token: TexToken | None) -> bool:
    return token is not None and (token.kind in (TokenKind.NAME, TokenKind.DIGIT) or token.text in _ENDS_OPERAND)


def depths(tokens: list[TexToken]) -> list[int]:
    """How many brackets are open after each token."""
    return list(accumulate((x.text in spellings.CLOSERS) - (x.text in spellings.CLOSERS.values()) for x in tokens))


def _outermost(inner: list[TexToken]) -> list[str]:
    """What stands in no bracket and no script."""
    return [token.text for token in _unscripted(_outside_brackets(inner))]


def _outside_brackets(inner: list[TexToken]) -> list[TexToken]:
    """A bracket is left as its closer."""
    return [token for token, depth in zip(inner, depths(inner), strict=True) if not depth]


def _unscripted(outer: list[TexToken]) -> list[TexToken]:
    pairs = zip(["", *(token.text for token in outer)], outer, strict=False)
    return [token for before, token in pairs if not {before, token.text} & {"_", "^"}]


def _divides_nothing(inner: list[TexToken], base: TexToken | None) -> bool:
    r"""As in `{\sum_j} a_j`, `{a = b} = c` and `\int{f(x) dx}`."""
    unscripted = _outermost(inner)
    if len(unscripted) == 1:
        return unscripted[0] in spellings.BIG_OPERATORS
    if base is None or base.text in ("&", r"\\"):
        return "=" in unscripted
    return base.text.endswith("int") and unscripted[-2:-1] == ["d"]


def _is_function(token: TexToken) -> bool:
    is_word = len(token.text) > 1 and token.text not in spellings.GREEK
    return token.kind is TokenKind.NAME and (is_word or token.font in ("bb", "upright") or token.text in ("E", "P"))
