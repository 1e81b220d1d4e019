"""A term as LaTeX for a page, and as plain text for a terminal."""

import re
from decimal import Decimal

from symbolic.deriving.inputs.problem import abbreviated, with_powers
from symbolic.deriving.results import PrintedFormula
from symbolic.latex import print_term
from symbolic.report.plain import symbols
from symbolic.terms import Apply, Bind, Binder, Call, Form, Num, Op, Term, Var, build, map_children

# How tightly a piece of text holds together. An open one, such as `ln x`, would swallow a factor after it.
_SUM, _OPEN, _PRODUCT, _POWER, _ATOM = range(5)
_RAISED, _LOWERED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"), str.maketrans("0123456789ijkl", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₗ")
_TEMPLATES = {
    Op.PI: "π",
    Op.E: "e",
    Op.INFINITY: "∞",
    Op.UNDEFINED: "undefined",
    Op.ABS: "|{}|",
    Op.FLOOR: "⌊{}⌋",
    Op.CEILING: "⌈{}⌉",
    Op.BINOMIAL: "C({}, {})",
    Op.GAMMA: "Γ({})",
    Op.BETA: "B({}, {})",
    Op.ZETA: "ζ({})",
    Op.LOWER_GAMMA: "γ({}, {})",
    Op.LOWER_BETA: "B({}; {}, {})",
    Op.BESSEL_I: "I_{}({})",
    Op.EXPECTATION: "E[{}]",
    Op.VARIANCE: "Var({})",
    Op.COVARIANCE: "Cov({}, {})",
    Op.TRACE: "tr({})",
    Op.DETERMINANT: "det({})",
    Op.NORM: "‖{}‖",
    Op.IDENTITY: "I_{}",
    Op.IF: "({1} if {0}, else {2})",
}
_SIGNS = {Op.EQUAL: " = ", Op.UNEQUAL: " ≠ ", Op.LESS: " < ", Op.LESS_EQUAL: " ≤ ", Op.AND: " and ", Op.OR: " or "}
_RANGES = {Binder.SUM: "Σ", Binder.PRODUCT: "Π", Binder.MAXIMUM: "max", Binder.MINIMUM: "min"}


def formula_of(term: Term, pickled: bytes = b"") -> PrintedFormula:
    return PrintedFormula(latex_of(term), text_of(term), pickled)


def abbreviated_formula(term: Term) -> PrintedFormula:
    """Of what the user wrote, as it was read."""
    return formula_of(_with_decimals(with_powers(abbreviated(term))))


def _with_decimals(term: Term) -> Term:
    """A number that was read is whole or a decimal, unless it is a root's exponent."""
    match term:
        case Num(value) if value.denominator > 1 and 10**12 % value.denominator == 0 and value > 0:
            return Var(format(Decimal(value.numerator) / value.denominator, "f"))
        case Apply(Op.POW, (base, Num() as exponent)):
            return Apply(Op.POW, (_with_decimals(base), exponent))
    return map_children(term, _with_decimals)


def latex_of(term: Term) -> str:
    """Without the marks that the printer sets between factors."""
    return re.sub(r" \\cdot (?=\(|\\left\()| \\, (?!\\mathrm\{d\})", " ", print_term(term)).replace(
        r"\mathbb{1}", r"\mathbf{1}"
    )


def text_of(term: Term) -> str:
    return _text(term)[0]


def name_as_text(latex: str) -> str:
    text = symbols(latex.replace(r"^\top ", "ᵀ").replace("^{-1}", "⁻¹").replace(r"\Sigma", "Σ"))
    return re.sub(r"\\left|\\right|\\,|[{}]", "", text)


def _at_least(tightness: int, term: Term) -> str:
    text, own = _text(term)
    return text if own >= tightness else f"({text})"


def _text(term: Term) -> tuple[str, int]:
    match term:
        case Num(value):
            return str(value).replace("-", "−"), _SUM if value < 0 else _ATOM if value.denominator == 1 else _OPEN
        case Var(name, indices):
            script = "".join(map(text_of, indices))
            lowered = script.translate(_LOWERED)
            return name_as_text(name) + (f"[{script}]" if set(lowered) & set(script) else lowered), _ATOM - (
                "^" in name
            )
        case Call(name, _, Form.OPAQUE):
            return name_as_text(name), _POWER
        case Call(name, args):
            return f"{name_as_text(name)}({', '.join(map(text_of, args))})", _ATOM
        case Bind():
            return _binder(term), _OPEN
        case Apply():
            return _application(term)
    return print_term(term), _POWER


def _binder(term: Bind) -> str:
    name, limits = text_of(term.variable), list(map(text_of, term.limits))
    body = _at_least(_OPEN, term.body)
    if term.binder is Binder.INTEGRAL and limits:
        return f"∫[{limits[0]}…{limits[1]}] {body} d{name}"
    if term.binder in _RANGES and limits:
        over = "" if limits == ["1", "N"] and name in "ijl" else f"[{name} = {limits[0]}…{limits[1]}]"
        return f"{_RANGES[term.binder]}{over} {body}"
    if term.binder in (Binder.GRADIENT, Binder.JACOBIAN):
        return f"∂/∂{name} {body}"
    return f"d/d{name} {body}" if term.binder is Binder.DERIVATIVE else f"lim[{name} → {''.join(limits)}] {body}"


def _application(term: Apply) -> tuple[str, int]:
    op, args = term.op, term.args
    match op, args:
        case Op.ADD, (first, *rest):
            signed = (
                text_of(arg) if isinstance(arg, Apply) and arg.op is Op.NEG else _at_least(_OPEN, arg) for arg in rest
            )
            return text_of(first) + "".join(f" − {t[1:]}" if t[0] == "−" else f" + {t}" for t in signed), _SUM
        case Op.NEG, (body,):
            return "−" + _at_least(_OPEN, body), _SUM
        case Op.MUL, _:
            return _product(args)
        case Op.DIV, (top, bottom):
            return f"{_at_least(_PRODUCT, top)}/{_at_least(_POWER, bottom)}", _OPEN
        case Op.POW, (base, exponent):
            return _power(base, exponent), _POWER
        case Op.TRANSPOSE | Op.INVERSE, (body,):
            return _at_least(_ATOM, body) + ("ᵀ" if op is Op.TRANSPOSE else "⁻¹"), _POWER
        case Op.FACTORIAL, (body,):
            return _at_least(_ATOM, body) + "!", _POWER
        case Op.LOG, (Var() | Num() as body,) if _text(body)[1] >= _POWER:
            return f"ln {text_of(body)}", _OPEN
        case Op.POLYGAMMA, (Num(order), body) if order in range(3):
            return f"ψ{['', '′', '″'][int(order)]}({text_of(body)})", _ATOM
        case Op.EXPECTATION, (Apply(Op.IF, (event, build.ONE, build.ZERO)),):
            return f"P({text_of(event)})", _ATOM
        case Op.IS_INTEGER, (body,):
            return f"{text_of(body)} is whole", _SUM
        case Op.LESS | Op.LESS_EQUAL, (Num() as bound, body):
            return f"{text_of(body)} {'>' if op is Op.LESS else '≥'} {text_of(bound)}", _SUM
    if op in _SIGNS:
        return _SIGNS[op].join(map(text_of, args)), _SUM
    if op in _TEMPLATES and len(args) == _TEMPLATES[op].count("{"):
        return _TEMPLATES[op].format(*map(text_of, args)), _ATOM
    return f"{'ln' if op is Op.LOG else op.name.lower()}({', '.join(map(text_of, args))})", _ATOM


def _power(base: Term, exponent: Term) -> str:
    inner, power = _at_least(_ATOM, base), text_of(exponent)
    if power == "1/2":
        return f"√{inner}"
    if power.isascii() and power.isdigit():
        return inner + power.translate(_RAISED)
    return f"{inner}^{power}" if len(power) == 1 else f"{inner}^({power})"


def _product(factors: tuple[Term, ...]) -> tuple[str, int]:
    last = _text(factors[-1])
    is_quotient = isinstance(factors[-1], Apply) and factors[-1].op is Op.DIV
    texts = [*(_at_least(_PRODUCT, each) for each in factors[:-1]), _at_least(_OPEN + is_quotient, factors[-1])]
    text = texts[0]
    for following in texts[1:]:
        is_word = re.match(r"[a-z]{2}|[ΣΠ∫₀-₉]|e\^|C\(", following) or re.search(r"[_^]\w+$", text)
        text += ("·" if following[0] in "0123456789" else " " if is_word else "") + following
    return text, _OPEN if last[1] == _OPEN and not is_quotient else _PRODUCT
