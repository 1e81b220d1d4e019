"""A sentence with its formulas, and the phrases in it that name a distribution and its parameters."""

import re
from collections.abc import Sequence
from functools import cache

from symbolic.families import Family, catalogue, written_as
from symbolic.latex import LatexError, parse
from symbolic.meaning.posing.laws import written_law

FORMULA = r"⟦\d+⟧"  # formula k stands in the text as ⟦k⟧
_PARAMETER = re.compile(
    r"\b(mean|expect\w+|variance|standard deviation|rate|scale|shape|probability|parameter)s?"
    rf"\s+(?:value\s+|of success\s+|parameter\s+|of\s+)?({FORMULA}(?:\s+and\s+{FORMULA})?)"
)
# Mathematics that was typed without dollar signs.
_PLAIN_SAMPLE = re.compile(r"(?<![\w⟦])([A-Za-z])_?[1₁]\s*,\s*(?:\1_?[2₂]\s*,\s*)?(?:\.\.\.|…)\s*,?\s*\1_?([nNₙ])\b")
_PLAIN_LAW = re.compile(r"(?<![\w⟦])[A-Z][A-Za-z]*\([^()⟦]{1,20}\)")
_SPELT_LAW = re.compile(rf"\b([A-Z][A-Za-z]*) ?\(((?:[\w./ ,]{{0,9}}{FORMULA}){{1,4}}[\w./ ,]{{0,9}})\)")
_PLAIN_NUMBER = re.compile(r"(?:(?<=mean )|(?<=variance ))(?:zero|one|\d+(?:\.\d+)?)\b")
_INTERVAL = re.compile(r"\s*[(\[](.*,.*)[)\]]\s*")


def formulas_in(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"⟦(\d+)⟧", text)]


@cache
def _families_by_word() -> dict[str, Family]:
    """Short aliases, such as "exp" and "t", are too easily met by chance."""
    names = ((name, family) for family in reversed(catalogue()) for name in (family.name, *family.aliases))
    return {name.replace("-", ""): family for name, family in names if family.symbols and len(name) > 3}


def families_in(text: str) -> list[Family]:
    """Those that it names, also as adverbs: "normally distributed"."""
    words, known = (
        re.findall(r"[a-z]+", text.lower().replace("-distrib", " distrib").replace("-", "")),
        _families_by_word(),
    )
    return [known[name] for word in words for name in (word, word.removesuffix("ly")) if name in known]


class Sentence:
    def __init__(self, text: str, formulas: Sequence[str]) -> None:
        self.formulas = list(formulas)
        text = _PLAIN_SAMPLE.sub(
            lambda found: self._added(rf"{found[1]}_1, \ldots, {found[1]}_{found[2].replace('ₙ', 'n')}"),
            " ".join(text.split()),
        )
        text = _PLAIN_LAW.sub(lambda found: self._added(found[0]), _SPELT_LAW.sub(self._joined, text))
        self.text = _PLAIN_NUMBER.sub(
            lambda found: self._added({"zero": "0", "one": "1"}.get(found[0], found[0])), text
        )

    def _added(self, formula: str) -> str:
        self.formulas.append(formula)
        return f"⟦{len(self.formulas) - 1}⟧"

    def _joined(self, found: re.Match[str]) -> str:
        r"""`Poisson($\lambda$)` as one formula."""
        args = re.sub(FORMULA, lambda each: self.texts_in(each[0])[0], found[2])
        law = rf"\text{{{found[1]}}}({args})"
        return self._added(law) if _is_known_law(law) else found[0]

    def texts_in(self, phrase: str) -> list[str]:
        return [self.formulas[number].strip().rstrip(",.") for number in formulas_in(phrase)]

    def parameters_in(self, clause: str) -> dict[str, list[str]]:
        """The values that follow words such as "mean" and "variance", without any domain written after them."""
        found: dict[str, list[str]] = {}
        for word, formulas in _PARAMETER.findall(clause):
            written = (text.rpartition("=")[2] for text in self.texts_in(formulas))
            if values := [
                re.split(r"[<>]|\\in\b|\\[gl]eq?\b", text)[0] for text in written if not re.search("Var|E", text)
            ]:
                found.setdefault("mean" if word.startswith("expect") else word, values)
        return found

    def written_law_in(self, clause: str) -> str | None:
        return next(filter(_is_known_law, self.texts_in(clause)[:2]), None)

    def law_in(self, clause: str) -> str | None:
        """A law in symbols among the formulas, or a family's name with the words for its parameters."""
        if written := self.written_law_in(clause):
            return written
        naming = clause.partition(" with ")[0]
        for family in families_in(naming)[:1]:
            if "standard" in naming and family.standard:
                return _law(family, family.standard)
            if (texts := self.texts_in(naming)) and (interval := _INTERVAL.fullmatch(texts[0])):
                return _law(family, [interval[1]])
            return _with_parameters(family, self.parameters_in(clause))
        return None


def _is_known_law(text: str) -> bool:
    try:
        written = written_law(parse(text))
    except LatexError:
        return False
    return written is not None and bool(written_as(written[0], len(written[1])))


def _law(family: Family, args: Sequence[str]) -> str:
    is_standard = family is written_as(family.symbols[0], len(family.parameters))[0]
    return rf"\text{{{family.symbols[0] if is_standard else family.name}}}({', '.join(args)})"


def _with_parameters(family: Family, values: dict[str, list[str]]) -> str | None:
    """The words pick the parametrisation: "with mean θ" is not "with rate θ"."""
    if len(values.get("parameter", ())) == len(family.parameters):
        return _law(family, values["parameter"])
    for candidate in written_as(family.symbols[0], len(family.parameters)):
        args = [
            next((values[word][0] for word in words.split("|") if word in values), "") for words in candidate.spoken
        ]
        if args and all(args):
            return _law(candidate, args)
    return None
