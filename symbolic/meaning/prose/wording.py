"""The English words that matter to a formula. A new turn of phrase is a new word here."""

import re

from symbolic.latex.spellings import WHERE_WORDS


def _any_of(*phrases: str) -> str:
    return "|".join(phrase.strip() for group in phrases for phrase in group.split(","))


def _words(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_any_of(*phrases)})", re.IGNORECASE)


_CONCLUDED = _any_of(
    "then, thus, hence, therefore, so, we (?:have|get|obtain|find|see), follows that, gives?, yields?, becomes?",
    r"implies, show[sn]?, prove, leads, results, reads, simplif\w+, arrive, note that, recall, because, since",
)
_SUPPOSED = _any_of(
    r"let, suppose, assum\w+, if, unless, whether, set, setting, put, putting, defin(?:e|ing), defined (?:as|by)",
    r"denot\w+, subject to, constraint, provided, requir\w+, choos\w+, solve, satisf\w+, consider, condition is",
    r"not true, wrong\w*, false",
)
# These suppose only the formulas right after them.
_NEAR = _any_of(
    r"where, with, for(?: any| all| every| some)?, when(?:ever)?, at, given(?: that)?, such that",
    r"substitut\w+, take, write",
)
CUES = re.compile(
    rf"\b(?:(?P<concluded>{_CONCLUDED})|(?P<supposed>{_SUPPOSED})|(?:{_NEAR})(?=[\s:]*⟦))\b", re.IGNORECASE
)

SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!e\.g)(?<!i\.d)(?<!\br\.v)(?<!p\.d\.f)(?<!r\.t)[.!?](?=\s|$)|[。！？]|\n[ \t\r]*\n"
)
THEOREM = re.compile(r"\b(?:Theorem|Lemma|Proposition|Corollary|Claim)\b[\s\d.]*[:.]|\b(?:Show|Prove) that\b")
PROOF = re.compile(r"\b(?:Proof|Solution)\b[\s\d]*[:.]")

# All that stands between a formula and what explains it, or bounds it.
WHERE = re.compile(rf"[\s,，]*(?:{'|'.join(sorted(WHERE_WORDS))}|Where|[Hh]ere|in which)(?![a-z])")
_BOUNDING = _any_of("for, if, when, whenever, provided, as long as, where, with, on, since")
BOUNDED = re.compile(
    rf"[\s,(]*(?:(?:valid |which holds )?(?:{_BOUNDING})(?: all| any| every| each| that)?)?[\s,]*", re.IGNORECASE
)
CONDITIONAL = re.compile(r"\b(?:if|when|for)\s*⟦\d+⟧$")

# Words that say more of a distribution than is read.
HINT = _words(
    "(?<!identically )distribut, densit, standardi[sz]ed, mean zero, zero[- ]mean, unit variance, uncorrelated",
    "unbiased, symmetric, indicator",
)
DEPENDENT = _words(
    r"(?:equi|auto)?correlated, dependent\b(?! variable\b), without replacement, not (?:be )?independent"
)
GENERAL = _words("in general, general case")
# The formulas of the sentence hold only in some case, in the limit, or as a demand.
QUALIFIED = _words(
    r"in the (?:\w+ )?(?:case|limit)\b, in particular, special case, for example, for instance, e\.g",
    r"standard\b(?! dev| err), standardi[sz]ed (?:\w+ )?variable, fair\b, balanced, symmetric, when no\b",
    r"(?:with|for) (?:only |just )?(?:one|two|three|a single)\b(?! ind| rand| var| const| real)",
    r"asymptotic, grows\b, large (?:samples?|⟦), central limit, CLT\b, approximat, first order, Taylor, delta method",
    r"evaluat\w+ (?:\w+ )?at\b, at (?:zero|the m(?:ax|in)imum), estimated (?:var|stand), plug-in",
    r"up to (?:an? )?\w* ?const",
    r"at the optimum, tempting, au maximum, falls\b, wenn\b, se\b, caso\b, si\b",
    r"requires, we (?:need|want), must (?:be|equal|have), true or false",
)
QUALIFIED_IN_CHINESE = re.compile("若|如果|标准正态|標準常態|当.*时")  # no spaces mark its words
LOG_BASE = re.compile(r"logarithms? (?:\w+ ){0,4}base[ -](2|10)\b|base-(2|10) logarithm", re.IGNORECASE)
# And those of the rest of the section, after these.
NARROWED = _words(r"loss of generality, w\.?l\.?o\.?g, for simplicity")
