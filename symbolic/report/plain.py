"""Text from documents, made fit for a terminal."""

import re
import unicodedata

# Controls, the marks that reorder or break a line, and the stand-ins for undecodable bytes in a file's name.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"  # the others look like Latin letters
GREEK = {name: chr(ord("α") + place) for place, name in enumerate(_GREEK_NAMES.split()) if name != "omicron"}
GREEK |= {name: GREEK[name.lower()].upper() for name in _CAPITALS.split()}
_LETTERS = GREEK | {"varepsilon": "ε", "vartheta": "ϑ", "varphi": "φ", "varrho": "ϱ", "ell": "ℓ", "infty": "∞"}
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "overline": "\u0304", "tilde": "\u0303"}
_SCRIPTS = {"_": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"), "^": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")}


def printable(text: str) -> str:
    """One line that cannot steer a terminal. Every character is kept or replaced by one other."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0] in "\t\n\r" else "\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def width(text: str) -> int:
    """The columns that printable text takes in a terminal."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def symbols(latex: str) -> str:
    r"""A name as people write it: `\hat{\sigma}_1^2` is σ̂₁². What has no such spelling stays LaTeX."""
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _LETTERS.get(match[1], match[0]), latex)
    text = re.sub(r"\\(?:mathrm|text|operatorname|boldsymbol)\{(\w+)\}", r"\1", text)
    text = re.sub(rf"\\({'|'.join(_ACCENTS)})\{{(\w)\}}", lambda match: match[2] + _ACCENTS[match[1]], text)
    return re.sub(
        r"([_^])(?:([0-9])(?![0-9.])|\{([0-9]+)\})",
        lambda match: (match[2] or match[3]).translate(_SCRIPTS[match[1]]),
        text,
    )
