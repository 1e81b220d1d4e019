r"""Models stated in English, as the givens that say the same: "X and Y are independent" is `X \perp Y`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symbolic.meaning.prose.phrases import FORMULA, Sentence, families_in, formulas_in

_LIST = rf"{FORMULA}(?:(?:\s*,\s*|\s*,?\s+and\s+)(?:(?:\.\.\.|…)\s*,\s*)?{FORMULA})*"
_DOTS = r"\\[lc]?dots[bc]?|\.\.\.|…"
_NAME = re.compile(
    r"\s*(?:\\(?:hat|tilde)\s*)?(?:\\[a-z]+\{[A-Za-z]\}|\{?\\?[A-Za-z]+\}?|[Α-ω])(?:_\w|_\{\w+\}|[₀-₉ᵢₙ])?\s*"
)
_SIZE = re.compile(rf"(?:{_DOTS})[\s,]*\\?[A-Za-z]+_\{{?([nNm])\b")
_NOT_A_SUBJECT = re.compile(r"(?:mean|variance|deviation|parameters?|rate|size|between|of)\s*$")
_NOUN = re.compile(r"(?:\S+ ){0,4}(?:variables?|observations|samples?|draws|errors|data|r\.v\.s?)\s*$")
_VERB = re.compile(
    r"\s*(?:each |both |all )?"
    r"(?:be|is|are|denote|represent|form|constitute|follow|has|have|come|,|from|drawn|i\.?i\.?d|independent|with)"
)
_CLAUSE_END = re.compile(rf"[;:]|\b(?:then|and let)\b|(?:and|,) {_LIST} (?:be|is|are)\b")
_NO_MODEL = re.compile(
    r"n't|\b(?:not|necessarily|whether|dependent|conditionally|approximately|asymptotically|multivariate|bivariate"
    r"|function|[cp]df|quantile|estimators?|statistics?|events?|sample (?:means?|variances?|size|covariance))\b"
)
_DISTRIBUTED = re.compile(r"distribut|random|follow|populat|i\.?i\.?d|\bsample|\bdraw|independent", re.IGNORECASE)
_INDEPENDENT = re.compile(r"independent(?! of)|i\.?i\.?d|random sample", re.IGNORECASE)
_IDENTICAL = re.compile(r"i\.?i\.?d|identically|sample|draws", re.IGNORECASE)
_UNNAMED_INDEPENDENT = re.compile(r"\b(?:for|of) (?:two )?independent (?:random )?variables")
_OTHER_DIVISOR = re.compile(r"\b(?:biased|uncorrected) sample variance|\bdivisor")
_KINDS = {
    r"constants?|non-?random|deterministic|fixed|real numbers?|scalars?": r"{} \in \mathbb{{R}}",
    r"matri(?:x|ces)|vectors?": r"{} \in \mathbb{{R}}^{{n \times p}}",
}
_MOMENTS = {"mean": "E[{}] = {}", "variance": "Var({}) = {}", "standard deviation": "Var({}) = {{{}}}^2"}


@dataclass(frozen=True, slots=True)
class _Mention:
    """Some variables in a sentence, with the words on each side of them."""

    sentence: Sentence
    names: list[str]
    before: str
    after: str
    has_law: bool  # their own formula gives it
    awaits_law: bool  # or ends in the sign for it, as in `$X \sim$ Poisson(2)`

    @property
    def predicate(self) -> str:
        """What is said of them, without a count such as the n in "be n independent variables"."""
        if not _VERB.match(self.after):
            return ""
        count = re.match(rf"\s*(?:be|are) ({FORMULA}) \w", self.after)
        is_count = count is not None and self.sentence.texts_in(count[1])[0].strip() in ("n", "N", "m", "k")
        return self.after.replace(count[1], "", 1) if count and is_count else self.after


def stated_in(sentence: Sentence) -> list[tuple[int, str]]:
    """Each given, with the number of the formula before which it starts to hold."""
    stated = []
    for match in re.finditer(_LIST, sentence.text):
        texts, before = sentence.texts_in(match[0]), sentence.text[: match.start()].rpartition("⟧")[2]
        elided = re.search(_DOTS, match[0]) is not None
        names = _names(r", \ldots, ".join(texts)) if elided else [name for text in texts for name in _names(text)]
        if names and not _NOT_A_SUBJECT.search(before):
            has_law, awaits_law = any(r"\sim" in text for text in texts), texts[-1].endswith(r"\sim")
            mention = _Mention(sentence, names, before, sentence.text[match.end() :], has_law, awaits_law)
            sizes = [rf"i = 1, \ldots, {size}" for size in _SIZE.findall(" ".join(texts))[:1]]
            stated += [(formulas_in(match[0])[0], given) for given in (*sizes, *(_kinds(mention) or _models(mention)))]
    if _OTHER_DIVISOR.search(sentence.text):
        spreads = (
            (k, text) for k, text in enumerate(sentence.formulas) if re.fullmatch(r"[sS](_\w)?\^\{?2\}?", text.strip())
        )
        stated += [(number, rf"{name} = \text{{as the text says}}") for number, name in spreads]
    if _UNNAMED_INDEPENDENT.search(sentence.text) and not any(r"\perp" in given for _, given in stated):
        capitals = sorted(set(re.findall(r"(?<![A-Za-z\\{])[UVWXYZ](?![A-Za-z_])", " ".join(sentence.formulas))))
        stated += [(0, r" \perp ".join(capitals))] * (len(capitals) > 1)
    return stated


def _names(text: str) -> list[str]:
    r"""The variables that a formula lists or gives a law: `X_1, \ldots, X_n` is `X_i`."""
    listed = re.split(r"\\sim|\\overset|\\stackrel|\\in\b|∼", text)[0].strip().rstrip(",.")
    if re.search(_DOTS, listed):
        first = re.search(r"(\\[a-z]+|[A-Za-z])(?:_\{?1|₁)", listed)
        return [f"{first[1]}_i"] if first and "+" not in listed else []
    items = re.sub(r"\\label\{[^}]*\}|\\[;,]", "", listed).split(",")
    return [item.strip() for item in items] if all(map(_NAME.fullmatch, items)) else []


def _kinds(mention: _Mention) -> list[str]:
    """ "A constant c", or "A is an n × n matrix"."""
    for words, given in _KINDS.items():
        described = rf"\s*(?:be|is|are|denotes?) (?:an? |the |two )?(?:{FORMULA} |[\w-]+ ){{0,3}}?(?:{words})\b"
        if re.search(rf"\b(?:{words})\s*$", mention.before) or re.match(described, mention.after):
            return [given.format(name) for name in mention.names]
    return []


def _models(mention: _Mention) -> Iterator[str]:
    names, sentence, predicate = mention.names, mention.sentence, mention.predicate
    noun = found[0] if (found := _NOUN.search(mention.before[-80:])) else ""
    words = f"{noun} {re.split(rf'{FORMULA}|[;:]|then|where|and let', predicate)[0]}"
    if _NO_MODEL.search(words) or not {"n", "N"}.isdisjoint(names):
        return
    clause = f"{noun} {_CLAUSE_END.split(predicate)[0]}"
    if mention.awaits_law and (law := sentence.written_law_in(mention.after.strip().partition(" ")[0])):
        yield from (rf"{name} \sim {law}" for name in names)
    if not mention.has_law:
        is_distributed = _DISTRIBUTED.search(clause) or _is_named_after_verb(mention)
        law = sentence.law_in(clause) if is_distributed else _law_after_sample(mention)
        yield from (rf"{name} \sim {law}" for name in names) if law else _without_law(mention, words, clause)
    if _INDEPENDENT.search(words) and len(names) > 1:
        yield r" \perp ".join(names)
    if re.search(r"\buncorrelated(?! with)", words) and len(names) == 2:
        yield f"Cov({names[0]}, {names[1]}) = 0"
    if others := re.match(rf"\s*(?:be|is|are) (?:\w+ )?independent of ({_LIST})", predicate):
        yield from (
            rf"{name} \perp {other}"
            for name in names
            for text in sentence.texts_in(others[1])
            for other in _names(text)
        )


def _is_named_after_verb(mention: _Mention) -> bool:
    """As in "let X be uniform on [0, 1]" or "X is Poisson(λ)". A small letter that is "normal" may be a vector."""
    found = re.match(rf"\s*(?:be|is|are) (?:an? )?(?:standard )?({FORMULA}|[\w-]+)", mention.predicate)
    is_capital = all(name[0].isupper() for name in mention.names)
    return bool(found and is_capital and (families_in(found[1]) or mention.sentence.written_law_in(found[1])))


def _law_after_sample(mention: _Mention) -> str | None:
    """In any language, a sample that a few words lead to a law in symbols has that law."""
    link = re.match(rf"[^⟦,;]{{0,60}}{FORMULA}", mention.after)
    return mention.sentence.written_law_in(link[0]) if link and mention.names[0].endswith("_i") else None


def _without_law(mention: _Mention, words: str, clause: str) -> Iterator[str]:
    independent, identical = _INDEPENDENT.search(words), _IDENTICAL.search(words)
    values = mention.sentence.parameters_in(clause)
    for name in mention.names:
        is_sequence = name.endswith("_i")
        has_moments = name[0].isupper() and re.match(r"\s*(?:each |both )?ha(?:s|ve) (?:an? )?(?:mean|var|exp)", words)
        if not (independent or has_moments or "random variable" in words or (is_sequence and "sample" in words)):
            return
        if is_sequence and independent and not identical:
            yield rf"{name} \perp {name[:-1]}j"
        elif identical or not (is_sequence or name[0].isupper()):
            yield rf"{name} \sim F"
        yield from (given.format(name, values[word][0]) for word, given in _MOMENTS.items() if word in values)
