r"""Models stated in English, as the givens that say the same: "X and Y are independent" is `X \perp Y`."""

import re
from collections.abc import Iterator, Sequence

from symbolic.families import Family, catalogue, written_as
from symbolic.latex import LatexError, parse
from symbolic.meaning.posing.laws import written_law

_F = r"⟦\d+⟧"
_LIST = rf"{_F}(?:(?:\s*,\s*|\s*,?\s+and\s+)(?:(?:\.\.\.|…)\s*,\s*)?{_F})*"
_IS = r"(?:be|is|are|denotes?|represents?|forms?|constitutes?|follows?|ha(?:s|ve)|comes?|,)"
_SAMPLE = re.compile(r"i\.?i\.?d|identically|\bsample\b|\bdraw|independent", re.IGNORECASE)
_PARAMETER = re.compile(
    rf"\b(?P<word>mean|expect\w+(?: value)?|variance|standard deviation|rate|scale|shape|probability(?: of success)?|parameters?)\s+(?:parameter\s+|of\s+)?(?P<values>{_F}(?:\s+and\s+{_F})?)"
)
_NAME = re.compile(
    r"\s*(?:\\(?:hat|tilde)\s*)?(?:\\[a-z]+(?:\{[A-Za-z]\})?|\{?\\?[A-Za-z]+\}?|[Α-ω])(?:_(?:\w|\{\w+\})|[₀-₉ᵢₙ])?\s*"
)
_DOTS = re.compile(r"\\[lc]?dots[bc]?|\.\.\.|…")
_PLAIN_SAMPLE = re.compile(r"(?<![\w⟦])([A-Za-z])_?[1₁]\s*,\s*(?:\1_?[2₂]\s*,\s*)?(?:\.\.\.|…)\s*,?\s*\1_?[nNₙ]\b")
_PLAIN_LAW = re.compile(r"(?<![\w⟦])[A-Z][A-Za-z]*\([^()⟦]{1,20}\)")
_NO_MODEL = re.compile(
    r"n't|\b(?:not|necessarily|whether|dependent|conditionally|approximately|asymptotically|multivariate|function|[cp]df|quantile"
    r"|estimators?|statistics?|events?|sample (?:means?|variances?|size|covariance))\b"
)
_UNNAMED_INDEPENDENT = re.compile(r"\b(?:for|of) (?:two )?independent (?:random )?variables")
_ADJECTIVES = {"normally": "normal", "exponentially": "exponential", "uniformly": "uniform", "binomially": "binomial"}
_KINDS = {
    r"constants?|non-?random|deterministic|fixed|real numbers?|scalars?": r"{} \in \mathbb{{R}}",
    r"matri(?:x|ces)|vectors?": r"{} \in \mathbb{{R}}^{{n \times p}}",
}
_HINT = re.compile(
    r"(?<!identically )distribut|densit|standardi[sz]ed|mean zero|zero[- ]mean|unit variance|uncorrelated|unbiased|symmetric|indicator",
    re.IGNORECASE,
)


def hints_at_model(sentence: str) -> bool:
    return _HINT.search(sentence) is not None


def stated_in(sentence: str, formulas: Sequence[str]) -> list[tuple[int, str]]:
    """Each given, with the position of the formula before which it starts to hold."""
    texts, sentence = list(formulas), " ".join(sentence.split())

    def as_formula(match: re.Match[str]) -> str:
        texts.append(match[0] if match.re is _PLAIN_LAW else rf"{match[1]}_1, \ldots, {match[1]}_n")
        return f"⟦{len(texts) - 1}⟧"

    sentence = _PLAIN_LAW.sub(as_formula, _PLAIN_SAMPLE.sub(as_formula, sentence))
    stated = [(position if position < len(formulas) else 0, given) for position, given in _statements(sentence, texts)]
    if formulas and not any(r"\perp" in given for _, given in stated) and _UNNAMED_INDEPENDENT.search(sentence):
        capitals = sorted(set(re.findall(r"(?<![A-Za-z\\{])[UVWXYZ](?![A-Za-z_])", " ".join(formulas))))
        stated += [(0, r" \perp ".join(capitals))] * (len(capitals) > 1)
    return stated


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"⟦(\d+)⟧", text)]


def _names(text: str) -> list[str]:
    r"""The variables that a formula lists or gives a law: `X_1, \ldots, X_n` is `X_i`."""
    listed = re.split(r"\\sim|\\overset|\\stackrel|\\in\b|∼", text)[0].strip().rstrip(",.")
    if _DOTS.search(listed):
        first = re.search(r"(\\[a-z]+|[A-Za-z])(?:_\{?1|₁)", listed)
        return [f"{first[1]}_i"] if first and "+" not in listed else []
    items = re.sub(r"\\label\{[^}]*\}|\\[;,]", "", listed).split(",")
    return [item.strip() for item in items] if all(map(_NAME.fullmatch, items)) else []


def _statements(sentence: str, texts: list[str]) -> Iterator[tuple[int, str]]:
    for match in re.finditer(_LIST, sentence):
        numbers = _numbers(match[0])
        names = [name for number in numbers for name in _names(texts[number])]
        if "..." in match[0] or "…" in match[0]:
            names = _names(r", \ldots, ".join(texts[number] for number in numbers))
        before = sentence[: match.start()].rpartition("⟧")[2]
        after = (
            sentence[match.end() :]
            if re.match(
                rf"\s*(?:each |both |all )?(?:{_IS}|from|drawn|i\.?i\.?d|independent|with)", sentence[match.end() :]
            )
            else ""
        )
        if names and not re.search(
            r"(?:mean|variance|deviation|parameters?|rate|size|function of|between|of)\s*$", before
        ):
            if size := re.search(
                r"(?:dots[bc]?|\.\.\.|…)[\s,]*\\?[A-Za-z]+_\{?([nNm])\b", " ".join(texts[number] for number in numbers)
            ):
                yield numbers[0], rf"i = 1, \ldots, {size[1]}"
            has_law = any(r"\sim" in texts[number] for number in numbers)
            yield from ((numbers[0], given) for given in _about(names, before, after, texts, has_law))


def _about(names: list[str], before: str, after: str, texts: list[str], has_law: bool) -> Iterator[str]:
    after = re.sub(
        rf"^(\s*(?:be|are)) {_F} (?=\w)",
        lambda count: count[1] + " " if texts[_numbers(count[0])[0]].strip() in "nNmk" else count[0],
        after,
    )
    predicate = re.split(rf"{_F}|[;:]|\b(?:then|where|and let)\b", after)[0]
    noun = (
        " ".join(before.split()[-5:])
        if re.search(r"(?:variables?|observations|sample|errors|data|r\.v\.s?)\s*$", before)
        else ""
    )
    for pattern, given in _KINDS.items():
        if re.search(rf"\b(?:{pattern})\s*$", before) or re.match(
            rf"\s*(?:be|is|are|denotes?) (?:an? |the |two )?(?:{_F} |[\w-]+ ){{0,3}}?(?:{pattern})\b", after
        ):
            yield from (given.format(name) for name in names)
            return
    words = f"{noun} {predicate}"
    if _NO_MODEL.search(words) or not {"n", "N"}.isdisjoint(names):
        return
    clause = re.split(rf"[;:]|\b(?:then|and let)\b|(?:and|,) {_LIST} (?:be|is|are)\b", after)[0]
    law = None if has_law else _law(f"{noun} {clause}", texts)
    independent = re.search(r"independent(?! of)|i\.?i\.?d|random sample", words, re.IGNORECASE)
    sequences = [name for name in names if name.endswith("_i")]
    if law and (re.search(r"distribut|random|follow|populat", f"{noun} {clause}") or _SAMPLE.search(words)):
        yield from (rf"{name} \sim {law}" for name in names)
    elif not has_law and (independent or "random variable" in words or (sequences and "sample" in words)):
        identical = re.search(r"i\.?i\.?d|identically|sample", words, re.IGNORECASE)
        for name in names:
            if name in sequences and independent and not identical:
                yield rf"{name} \perp {name[:-1]}j"
            elif identical or (name not in sequences and not name[0].isupper()):
                yield rf"{name} \sim F"
            yield from _moments(name, clause, texts)
    if independent and len(names) > 1:
        yield r" \perp ".join(names)
    if other := re.match(rf"\s*(?:be|is|are) (?:\w+ )?independent of ({_LIST})", after):
        yield from (
            rf"{name} \perp {each}" for name in names for number in _numbers(other[1]) for each in _names(texts[number])
        )


def _parameters(clause: str, texts: list[str]) -> dict[str, list[str]]:
    """The values that follow words such as "mean" and "variance", without any domain written after them."""
    found: dict[str, list[str]] = {}
    for match in _PARAMETER.finditer(_with_digits(clause, texts)):
        written = [texts[number].rpartition("=")[2] for number in _numbers(match["values"])]
        values = [
            re.split(r"[<>]|\\in\b|\\[gl]eq?\b", text)[0].strip(" ,.")
            for text in written
            if not re.search("Var|E", text)
        ]
        word = match["word"].split()[0]
        if values:
            found.setdefault("mean" if word.startswith("expect") else word, values)
    return found


def _with_digits(clause: str, texts: list[str]) -> str:
    def as_formula(match: re.Match[str]) -> str:
        texts.append({"zero": "0", "one": "1"}.get(match[2], match[2]))
        return f"{match[1]} ⟦{len(texts) - 1}⟧"

    return re.sub(r"\b(mean|variance) (zero|one|\d+(?:\.\d+)?)\b", as_formula, clause)


def _moments(name: str, clause: str, texts: list[str]) -> Iterator[str]:
    found = _parameters(clause, texts)
    yield from (f"E[{name}] = {value}" for value in found.get("mean", [])[:1])
    yield from (rf"\operatorname{{Var}}({name}) = {value}" for value in found.get("variance", [])[:1])
    yield from (rf"\operatorname{{Var}}({name}) = {{{value}}}^2" for value in found.get("standard", [])[:1])


def _is_known_law(text: str) -> bool:
    try:
        written = written_law(parse(text))
    except LatexError:
        return False
    return written is not None and bool(written_as(written[0], len(written[1])))


def _law(clause: str, texts: list[str]) -> str | None:
    """A law in symbols among the formulas, or a family's name with the words for its parameters."""
    first = next(iter(_numbers(clause)), None)
    for number in _numbers(clause)[:2]:
        if _is_known_law(law := texts[number].strip().rstrip(",.")):
            return law
    words = [
        _ADJECTIVES.get(word, word) for word in re.findall(r"[a-z]+(?:-[a-z]+)*", clause.partition(" with ")[0].lower())
    ]
    if "multivariate" in words or "bivariate" in words:
        return None
    for family in catalogue():
        if family.symbols and {family.name, *family.aliases}.intersection(word for word in words if len(word) > 3):
            if "standard" in words and (standard := _STANDARD.get(family.symbols[0])):
                return standard
            if "(" not in clause and first is not None and re.match(r"\s*[(\[].*,.*[)\]]\s*$", texts[first]):
                return rf"\mathrm{{{family.symbols[0]}}}({texts[first].strip()[1:-1]})"
            return _with_parameters(family, _parameters(clause, texts))
    return None


_STANDARD = {"N": r"\mathcal{N}(0, 1)", "U": "U(0, 1)"}
# How a word for a parameter turns into the argument that the standard parametrisation takes.
_ARGUMENTS = {
    "N": ({"mean": "{}"}, {"variance": "{}", "standard": "{{{}}}^2"}),
    "Exp": ({"rate": "{}", "mean": r"\frac{{1}}{{{}}}", "scale": r"\frac{{1}}{{{}}}"},),
    "Gamma": ({"shape": "{}"}, {"rate": "{}", "scale": r"\frac{{1}}{{{}}}"}),
    "Poisson": ({"rate": "{}", "mean": "{}"},),
    "Bern": ({"probability": "{}", "mean": "{}"},),
}


def _with_parameters(family: Family, found: dict[str, list[str]]) -> str | None:
    symbol = family.symbols[0]
    args = found.get("parameters") or found.get("parameter") or []
    if len(args) != len(family.parameters):
        slots = _ARGUMENTS.get(symbol, ())
        args = [
            next((form.format(found[word][0]) for word, form in slot.items() if word in found), "") for slot in slots
        ]
    return rf"\mathrm{{{symbol}}}({', '.join(args)})" if args and all(args) else None
