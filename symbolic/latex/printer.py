"""Terms to LaTeX that reads back as the same value."""

import re
from functools import lru_cache

from symbolic.latex.syntax import braced
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Call,
    Claim,
    Event,
    Form,
    Num,
    Op,
    Probability,
    Term,
    Var,
    build,
    substitute,
)

# How tightly a printed term holds together. An open one, such as a sum over i, would swallow a factor after it.
_CONDITION, _SUM, _OPEN, _PRODUCT, _POWER, _ATOM = range(6)

_CONSTANTS = {
    Op.PI: r"\pi",
    Op.E: "e",
    Op.EULER_GAMMA: r"\gamma",
    Op.INFINITY: r"\infty",
    Op.UNDEFINED: r"\text{undefined}",
}
_FUNCTIONS = {
    Op.LOG: r"\ln",
    Op.SIGN: r"\operatorname{sgn}",
    Op.GAMMA: r"\Gamma",
    Op.BETA: r"\mathrm{B}",
    Op.ZETA: r"\zeta",
    Op.ERF: r"\operatorname{erf}",
    Op.ERF_INVERSE: r"\operatorname{erf}^{-1}",
    Op.LOWER_GAMMA: r"\gamma",
    Op.VARIANCE: r"\operatorname{Var}",
    Op.COVARIANCE: r"\operatorname{Cov}",
    Op.TRACE: r"\operatorname{tr}",
    Op.RANK: r"\operatorname{rank}",
    Op.VEC: r"\operatorname{vec}",
    Op.DIAG: r"\operatorname{diag}",
    Op.LEAST_EIGENVALUE: r"\lambda_{\min}",
    Op.DETERMINANT: r"\det",
    Op.LAW_OF: r"\operatorname{law}",
    Op.NORMAL: r"\mathcal{N}",
    Op.CHI_SQUARED: r"\chi^2",
}
_TEMPLATES = {
    Op.DIV: r"\frac{{{}}}{{{}}}",
    Op.BINOMIAL: r"\binom{{{}}}{{{}}}",
    Op.ABS: r"\left|{}\right|",
    Op.FLOOR: r"\lfloor {} \rfloor",
    Op.CEILING: r"\lceil {} \rceil",
    Op.POLYGAMMA: r"\psi^{{({})}}({})",
    Op.BESSEL_I: "I_{{{}}}({})",
    Op.LOWER_BETA: r"\mathrm{{B}}({}; {}, {})",
}
_MATRIX_TEMPLATES = {
    Op.NORM: (r"\left\|{}\right\|", _ATOM),
    Op.FROBENIUS_NORM: (r"\left\|{}\right\|_F", _ATOM),
    Op.POSITIVE_DEFINITE: (r"{} \succ 0", _CONDITION),
    Op.POSITIVE_SEMIDEFINITE: (r"{} \succeq 0", _CONDITION),
    Op.IS_DIAGONAL: (r"{} \text{{ is diagonal}}", _CONDITION),
}
_CONNECTIVES = {
    Op.EQUAL: " = ",
    Op.UNEQUAL: r" \neq ",
    Op.LESS: " < ",
    Op.LESS_EQUAL: r" \le ",
    Op.AND: ", ",
    Op.OR: r" \vee ",
}
_RANGES = {Binder.SUM: r"\sum", Binder.PRODUCT: r"\prod"}
_APPROACHES = {Binder.LIMIT: "", Binder.LIMIT_FROM_ABOVE: "^+", Binder.LIMIT_FROM_BELOW: "^-"}
_SEPARATOR = re.compile("[,;|]")


def print_claim(claim: Claim) -> str:
    if isinstance(claim.left, Apply) and claim.left.op is Op.LAW_OF:
        return print_term(build.equal(claim.left, claim.right))
    return f"{print_term(claim.left)} {claim.relation} {print_term(claim.right)}"


def print_term(term: Term) -> str:
    return _printed(term)[0]


def _at_least(tightness: int, term: Term) -> str:
    text, own = _printed(term)
    return text if own >= tightness else bracketed(text)


def bracketed(text: str, opener: str = "(", closer: str = ")") -> str:
    tall = any(command in text for command in (r"\frac", r"\sum", r"\prod", r"\int", r"\binom"))
    return rf"\left{opener}{text}\right{closer}" if tall else f"{opener}{text}{closer}"


@lru_cache(maxsize=1 << 13)
def _printed(term: Term) -> tuple[str, int]:
    match term:
        case Num(value):
            size = abs(value)
            text = str(size) if size.denominator == 1 else rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
            return (f"-{text}", _SUM) if value < 0 else (text, _ATOM if size.denominator == 1 else _POWER)
        case Var(name, indices):
            if indices:
                base = f"{{{name}}}" if "_" in name else name
                name = f"{base}_{braced(','.join(map(print_term, indices)))}"
            return name, _POWER if "^" in name else _ATOM
        case Call(name, args, Form.FUNCTION | Form.OPAQUE as form):
            return name if form is Form.OPAQUE else _printed_call(name, args), _POWER
        case Call(name, args, form):
            return _printed_notation(name, args, form), _OPEN if form in (Form.AT, Form.ENTRY_DERIVATIVE) else _POWER
        case Bind():
            return _printed_binder(term)
        case Event():
            return _printed_event(term), _CONDITION
        case Probability(law, of, given, parameters):
            lists = (", ".join(map(_printed_event, events)) for events in (of, given) if events)
            after = "; " + ", ".join(map(print_term, parameters)) if parameters else ""
            return law + bracketed(r" \mid ".join(lists) + after), _POWER
    return _printed_matrix(term) or _printed_application(term)


def _printed_matrix(term: Apply) -> tuple[str, int] | None:
    match term.op, term.args:
        case Op.TRANSPOSE | Op.INVERSE as op, (body,):
            return _at_least(_ATOM, body) + (r"^\top" if op is Op.TRANSPOSE else "^{-1}"), _POWER
        case Op.KRONECKER | Op.HADAMARD as op, args:
            sign = r" \otimes " if op is Op.KRONECKER else r" \odot "
            return sign.join(_at_least(_PRODUCT, arg) for arg in args), _CONDITION
        case Op.ENTRY, (body, *indices):
            return f"[{print_term(body)}]_{braced(','.join(map(print_term, indices)))}", _ATOM
        case Op.IDENTITY | Op.ONES | Op.ZEROS as op, sizes:
            letter = {Op.IDENTITY: "I", Op.ONES: r"\mathbf{1}", Op.ZEROS: r"\mathbf{0}"}[op]
            return f"{letter}_{braced(_printed_sizes(sizes))}" if sizes else letter, _ATOM
        case Op.BLOCKS, rows:
            return r"\begin{pmatrix} " + r" \\ ".join(map(print_term, rows)) + r" \end{pmatrix}", _ATOM
        case Op.ROW, cells:
            return " & ".join(map(print_term, cells)), _CONDITION
        case Op.HAS_SHAPE, (body, rows, columns) if build.UNDEFINED in (rows, columns) or rows == columns == build.ONE:
            kind = "a matrix" if columns != build.ONE else "a vector" if rows != build.ONE else "a number"
            return rf"{print_term(body)} \text{{ is {kind}}}", _CONDITION
        case Op.HAS_SHAPE, (body, *lengths):
            return rf"{print_term(body)} \in \mathbb{{R}}^{braced(_printed_sizes(tuple(lengths)))}", _CONDITION
        case Op.EQUAL, (Apply(Op.LAW_OF, (body,)), law):
            return rf"{print_term(body)} \sim {print_term(law)}", _CONDITION
        case op, (body,) if op in _MATRIX_TEMPLATES:
            template, tightness = _MATRIX_TEMPLATES[op]
            return template.format(print_term(body)), tightness
    return None


def _printed_sizes(sizes: tuple[Term, ...]) -> str:
    if len(sizes) == 1 or sizes[1] == build.ONE:
        return print_term(sizes[0])
    return r" \times ".join(_at_least(_PRODUCT, size) for size in sizes)


def _printed_event(event: Term, *, nested: bool = False) -> str:
    match event:
        case Event(variable, value):
            name, taken = print_term(variable), print_term(value)
            if name[0].isupper() and taken == "1":
                return name
            return taken if taken.rstrip("'") == name else f"({name} = {taken})" if nested else f"{name} = {taken}"
        case Apply(Op.NOT, (inner,)):
            return rf"\neg {_printed_event(inner, nested=True)}"
        case Apply(Op.AND | Op.OR as op, parts) if parts:
            text = (r" \cap " if op is Op.AND else r" \cup ").join(_printed_event(part, nested=True) for part in parts)
            return f"({text})" if nested else text
        case Apply(Op.AND | Op.OR as op):
            return r"\Omega" if op is Op.AND else r"\emptyset"
    return print_term(event)


def _printed_notation(name: str, args: tuple[Term, ...], form: Form) -> str:
    first, *rest = map(print_term, args)
    match form:
        case Form.AT:
            settings = ", ".join(f"{name} = {value}" for name, value in zip(rest[::2], rest[1::2], strict=True))
            return rf"\left. {_at_least(_OPEN, args[0])} \right|_{{{settings}}}"
        case Form.ENTRY_DERIVATIVE:
            return rf"\frac{{\partial}}{{\partial {rest[0]}}} {_at_least(_OPEN, args[0])}"
        case Form.INNER_PRODUCT:
            return rf"{first}^\top {rest[0]}"
        case Form.OF_ENTRY:
            return f"{name}_{{{rest[-1]}}}({first})"
        case Form.DENSITY_OF:
            return f"f_{{{first}}}({rest[0]})"
    return rf"\mathrm{{{name}}}({first}; {', '.join(rest)})"


def _printed_call(name: str, args: tuple[Term, ...]) -> str:
    """A density is named with the letters of its arguments, which p(x) and p(x') share."""
    if not name.endswith((")", "]")):
        return name + _arguments(args)
    head, _, letters = name.partition("(")
    signs = [*_SEPARATOR.findall(letters), ")"]
    if len(signs) != len(args) or not letters.endswith(")") or "(" in letters:
        return name
    return f"{head}(" + "".join(print_term(arg) + sign for arg, sign in zip(args, signs, strict=True))


def _arguments(args: tuple[Term, ...], given: tuple[Term, ...] = (), brackets: str = "()") -> str:
    lists = (", ".join(map(print_term, group)) for group in (args, given) if group)
    return bracketed(r" \mid ".join(lists), *brackets)


def _printed_application(term: Apply) -> tuple[str, int]:
    op, args = term.op, term.args
    match op, args:
        case Op.ADD, _:
            return print_term(args[0]) + "".join(map(_added, args[1:])), _SUM
        case Op.NEG, (body,):
            return "-" + _at_least(_OPEN, body), _SUM
        case Op.MUL, _:
            return _multiplied(args)
        case Op.POW, (base, Num(value)) if value * 2 == 1:
            return rf"\sqrt{{{print_term(base)}}}", _POWER
        case Op.POW, (base, exponent):
            return f"{_at_least(_ATOM, base)}^{braced(_at_least(_SUM, exponent))}", _POWER
        case Op.FACTORIAL, (body,):
            return _at_least(_ATOM, body) + "!", _POWER
        case Op.POLYGAMMA, (Num(value), body) if value == 0:
            return r"\psi" + _arguments((body,)), _POWER
        case Op.EXPECTATION, _:
            return r"\mathbb{E}" + _arguments(args[:1], args[1:], "[]"), _POWER
        case Op.VARIANCE | Op.COVARIANCE, _:
            operands = 1 if op is Op.VARIANCE else 2
            return _FUNCTIONS[op] + _arguments(args[:operands], args[operands:]), _POWER
        case Op.IF, (condition, then, otherwise):
            if_, then_, else_ = map(print_term, (condition, then, otherwise))
            if (then_, else_) == ("1", "0"):
                return rf"\mathbb{{1}}({if_})", _POWER
            return rf"\begin{{cases}} {then_} & {if_} \\ {else_} & \text{{otherwise}} \end{{cases}}", _PRODUCT
        case Op.IS_INTEGER, (body,):
            return rf"{print_term(body)} \in \mathbb{{Z}}", _CONDITION
        case Op.LESS | Op.LESS_EQUAL, (Num() as bound, body):
            sign = ">" if op is Op.LESS else r"\ge"
            return f"{print_term(body)} {sign} {print_term(bound)}", _CONDITION
    if op in _CONSTANTS:
        return _CONSTANTS[op], _ATOM
    if op in _CONNECTIVES:
        return _CONNECTIVES[op].join(map(print_term, args)), _CONDITION
    if op in _TEMPLATES:
        return _TEMPLATES[op].format(*map(print_term, args)), _POWER
    return _FUNCTIONS.get(op, "\\" + op.name.lower()) + _arguments(args), _POWER


def _added(term: Term) -> str:
    if isinstance(term, Apply) and term.op is Op.NEG:
        return " - " + _at_least(_OPEN, term.args[0])
    return " + " + _at_least(_OPEN, term)


def _multiplied(factors: tuple[Term, ...]) -> tuple[str, int]:
    texts = [*(_at_least(_PRODUCT, factor) for factor in factors[:-1]), _at_least(_OPEN, factors[-1])]
    text = texts[0]
    for before, factor, following in zip(factors, factors[1:], texts[1:], strict=False):
        # Side by side, `f (x)` would read as a call and `2 3` as one number.
        as_call = following.startswith(("(", r"\left(")) and not isinstance(before, Num)
        mixed_number = isinstance(before, Num) and isinstance(factor, Num)
        text += r" \cdot " if as_call or mixed_number or following[0].isdigit() else r" \, "
        text += following
    return text, _OPEN if _printed(factors[-1])[1] == _OPEN else _PRODUCT


def _printed_binder(term: Bind) -> tuple[str, int]:
    name, limits = term.variable.name, [print_term(limit) for limit in term.limits]
    if term.binder is Binder.EVERY:
        return _printed(term.body)
    body = _at_least(_OPEN, term.body)
    if not limits:
        return (
            rf"\int {body} \, \mathrm{{d}}{name}" if term.binder is Binder.INTEGRAL else rf"\sum_{name} {body}",
            _OPEN,
        )
    if term.binder in _RANGES:
        return f"{_RANGES[term.binder]}_{{{name}={limits[0]}}}^{{{limits[1]}}} {body}", _OPEN
    if term.binder in _APPROACHES:
        return rf"\lim_{{{name} \to {limits[0]}{_APPROACHES[term.binder]}}} {body}", _OPEN
    if term.binder is Binder.INTEGRAL:
        return rf"\int_{{{limits[0]}}}^{{{limits[1]}}} {_at_least(_PRODUCT, term.body)} \, \mathrm{{d}}{name}", _OPEN
    if term.binder is Binder.STACK:
        first, last = (print_term(substitute(term.body, {name: end})) for end in (build.ONE, *term.limits))
        return rf"\begin{{pmatrix}} {first} \\ \vdots \\ {last} \end{{pmatrix}}", _ATOM
    if term.binder in (Binder.DERIVATIVE, Binder.GRADIENT, Binder.JACOBIAN):
        below = rf"{{{name}}}^\top" if term.binder is Binder.JACOBIAN else name
        text = rf"\frac{{\partial}}{{\partial {below}}} {body}"
        if term.limits == (term.variable,):
            return text, _OPEN
        return rf"\left. {text} \right|_{{{name} = {limits[0]}}}", _OPEN
    extreme = r"\max" if term.binder is Binder.MAXIMUM else r"\min"
    return rf"{extreme}_{{{limits[0]} \le {name} \le {limits[1]}}} {body}", _OPEN
