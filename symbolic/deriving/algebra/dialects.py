"""The two spellings of a formula: LaTeX, and plain text for a terminal."""

import re
from dataclasses import dataclass

from symbolic.report.plain import symbols

_TALL = (r"\frac", r"\sum", r"\prod", r"\int", r"\binom")
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")

# what is written: (in LaTeX, in text)
_TEMPLATES = {
    "minus": ("-", "−"),
    "plus": (" + ", " + "),
    "less": (" - ", " − "),
    "pi": (r"\pi", "π"),
    "infinity": (r"\infty", "∞"),
    "undefined": (r"\text{{undefined}}", "undefined"),
    "euler": (r"\gamma_{{\mathrm{{E}}}}", "γ_E"),
    "fraction": (r"\frac{{{}}}{{{}}}", "{}/{}"),
    "root": (r"\sqrt{{{}}}", "√{}"),
    "bars": (r"\left|{}\right|", "|{}|"),
    "floor": (r"\lfloor {} \rfloor", "⌊{}⌋"),
    "ceiling": (r"\lceil {} \rceil", "⌈{}⌉"),
    "binomial": (r"\binom{{{}}}{{{}}}", "C({}, {})"),
    "total": (r"\sum_{{{}=1}}^{{N}} {}", "Σ {1}"),
    "largest": (r"\max_{} {}", "max {1}"),
    "smallest": (r"\min_{} {}", "min {1}"),
    "median": (r"\operatorname{{median}}_{} {}", "median {1}"),
    "sum": (r"\sum_{{{}={}}}^{{{}}} {}", "Σ[{} = {}…{}] {}"),
    "integral": (r"\int_{{{1}}}^{{{2}}} {3} \, \mathrm{{d}}{0}", "∫[{1}…{2}] {3} d{0}"),
    "hyper": (r"{{}}_{}F_{}", "_{}F_{}"),
    "polygamma": (r"\psi^{{({})}}", "ψ^({})"),
    "bessel": ("I_{{{}}}", "I_{}"),
    "expectation": (r"\mathbb{{E}}", "E"),
    "gamma": (r"\Gamma", "Γ"),
    "zeta": (r"\zeta", "ζ"),
    "psi": (r"\psi", "ψ"),
    "psi1": (r"\psi'", "ψ′"),
    "psi2": (r"\psi''", "ψ″"),
    "function": (r"\{}", "{}"),
    "operator": (r"\operatorname{{{}}}", "{}"),
    ">": ("{} > {}", "{} > {}"),
    ">=": (r"{} \ge {}", "{} ≥ {}"),
    "<": ("{} < {}", "{} < {}"),
    "<=": (r"{} \le {}", "{} ≤ {}"),
    "==": ("{} = {}", "{} = {}"),
}


@dataclass(frozen=True)
class Dialect:
    is_latex: bool

    def spell(self, what: str, *parts: object) -> str:
        return _TEMPLATES[what][not self.is_latex].format(*parts)

    def name(self, latex: str) -> str:
        return (
            latex
            if self.is_latex
            else symbols(latex).replace("x_i", "xᵢ").replace("x_j", "xⱼ").replace("{", "").replace("}", "")
        )

    def bracketed(self, text: str, opener: str = "(", closer: str = ")") -> str:
        return rf"\left{opener}{text}\right{closer}" if self.is_tall(text) else f"{opener}{text}{closer}"

    def is_tall(self, text: str) -> bool:
        return self.is_latex and any(command in text for command in _TALL)

    def raised(self, base: str, exponent: str) -> str:
        if self.is_latex:
            return f"{base}^{exponent}" if len(exponent) == 1 else f"{base}^{{{exponent}}}"
        if exponent.isascii() and exponent.isdigit():
            return base + exponent.translate(_RAISED)
        return f"{base}^{exponent}" if len(exponent) == 1 else f"{base}^({exponent})"

    def beside(self, left: str, right: str) -> str:
        """Two factors side by side."""
        if right[0].isdigit() or right.startswith("{}_"):
            return left + (r" \cdot " if self.is_latex else "·") + right
        if self.is_latex:
            is_call = re.match(r"\\(Gamma|psi|zeta|mathbb|operatorname)|e\^", right) and not left.isdigit()
            return left + (r" \, " if is_call or left.endswith("!") else " ") + right
        is_word = re.match(r"[a-z]{2}|Σ|∫|[₀-₉]|e\^|C\(", right) or re.search(r"[_^]\w+$", left)
        return left + (" " if is_word else "") + right


LATEX, TEXT = Dialect(is_latex=True), Dialect(is_latex=False)
