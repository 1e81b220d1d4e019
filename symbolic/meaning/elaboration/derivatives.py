"""Derivatives in their usual notations, and how far they reach."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from symbolic.latex import spellings
from symbolic.latex.syntax import (
    Bracket,
    Command,
    Node,
    Number,
    Product,
    Script,
    Signed,
    Sum,
    factors,
    is_symbol,
    spell,
    ungrouped,
    walk,
)
from symbolic.meaning import notation
from symbolic.meaning.elaboration.usage import bracket_of
from symbolic.meaning.names import as_name, estimated_by, under_square, written_name
from symbolic.meaning.notation import Ambiguity
from symbolic.meaning.steps import Uncheckable, Unread
from symbolic.records import replace
from symbolic.terms import (
    REAL,
    Apply,
    Bind,
    Binder,
    Call,
    Form,
    Matrix,
    Op,
    Term,
    Var,
    build,
    free_names,
    fresh,
    substitute,
    subterms,
)
from symbolic.terms.shapes import has_matrices

if TYPE_CHECKING:
    from symbolic.meaning.elaboration.translator import Items, Taken, Translator

_DIFFERENTIALS = ("d", r"\partial")
_INCREMENTS = (r"\delta", r"\Delta", "D")
_VARIED = (*"pqstuxyz", r"\theta", r"\lambda")
_ORDERS = tuple("123456")


def read(reader: Translator, items: Items) -> Taken | None:
    head = ungrouped(items[0])
    base, below, above = (head.base, head.below, head.above) if isinstance(head, Script) else (head, None, None)
    if is_symbol(base, r"\partial", r"\nabla") and below:
        operand = operand_of(reader, items[1:])
        if any(is_symbol(item, *spellings.TIMES) for item in operand):
            reader.guesses.append("the derivative may end at the multiplication dot")
        variable = Script(below, above=above) if above else below
        return _derivative(reader, in_turn([variable], head), operand), 1 + len(operand)
    if is_symbol(base, r"\nabla") and len(items) > 2 and (found := _gradient_of_call(reader, _order(head), items[1:3])):
        return found, 3
    if is_symbol(head, r"\nabla") and (parameter := _parameter_in(operand := operand_of(reader, items[1:]))):
        reader.guesses.append(f"∇ was taken to be in {spell(parameter)}")
        return _derivative(reader, [parameter], operand), 1 + len(operand)
    if isinstance(head, Command) and head.name == r"\frac":
        top, variables = factors(head.args[0]), variables_below(factors(head.args[1]))
        if is_symbol(top[0], *_INCREMENTS) and is_symbol(factors(head.args[1])[0], spell(top[0])):
            reader.guesses.append(f"{spell(top[0])} may be a differential")
        if variables and is_differential(top[0]):
            operand = top[1:] or operand_of(reader, items[1:])
            return _derivative(reader, in_turn(variables, top[0]), operand), 1 if top[1:] else 1 + len(operand)
    slash = next((position for position, item in enumerate(items) if is_symbol(item, "/")), 0)
    if slash > 1 and is_differential(head) and (variables := variables_below(items[slash + 1 : slash + 3])):
        return _derivative(reader, in_turn(variables, head), items[1:slash]), slash + 3
    return None


def primed(reader: Translator, node: Script) -> Term | None:
    """`(x² + 1)'` is a derivative in its only letter, or else in x."""
    bracket = bracket_of(node)
    if not (bracket and node.primes and len(bracket.items) == 1) or node.below or reader.usage.primes_transpose:
        return None
    term = reader.term(bracket.items[0])
    letters = free_names(term)
    variable = "x" if "x" in letters else min(letters, default="")
    if variable not in _VARIED or has_matrices(term) or (variable != "x" and len(letters) > 1):
        return None
    if len(letters) > 1:
        reader.guesses.append("the prime was taken as a derivative in x")
    for _ in range(node.primes):
        term = differentiate(term, Var(variable))
    return reader.raised(term, node.above)


def _gradient_of_call(reader: Translator, order: int, items: Items) -> Term | None:
    """∇f(x) is taken in the function's argument, or in what stands before the semicolon of ℓ(θ; y)."""
    name, bracket = written_name(items[0]), items[1]
    if isinstance(bracket, Script) and not (bracket.below or bracket.primes):
        is_of_all = reader.usage.is_transposition(bracket.above) or bracket.above == Signed("-", Number("1"))
        inner = _gradient_of_call(reader, order, (items[0], bracket.base)) if is_of_all else None
        return inner and reader.raised(inner, bracket.above)
    if not (name and isinstance(bracket, Bracket) and bracket.opener == "(" and bracket.separators[:1] in ((), (";",))):
        return None
    call, used = reader.unit(items)
    is_density = name.symbol.text in notation.DENSITY_LETTERS and bool(bracket.separators)
    if used != 2 or is_density or not (isinstance(call, Call) and call.form is Form.FUNCTION and call.args):
        return None
    point = call.args[0]
    if isinstance(point, Var) and not point.indices and point.name not in free_names(build.add(*call.args[1:])):
        variable = point
    else:
        variable = replace(fresh(notation.DUMMY, free_names(call)), type=Matrix() if has_matrices(point) else REAL)
        if not isinstance(point, Var):
            reader.guesses.append("∇ may be taken through the function's argument")
    term: Term = replace(call, args=(variable, *call.args[1:]))
    for _ in range(order - 1):
        term = build.derivative(variable, term)
    return build.derivative(variable, term, point)


def operand_of(reader: Translator, rest: Items) -> Items:
    """A derivative sign takes the rest of its term, unless something shows that it ends after the first factor."""
    if rest[1:] and bracket_of(rest[0]) and is_symbol(rest[1], *spellings.TIMES):
        return rest[:1]
    is_logarithm = bool(rest) and is_symbol(rest[0], "log", "ln")
    width = 2 + is_logarithm
    name = written_name(rest[width - 2]) if rest[width:] and bracket_of(rest[width - 1]) else None
    is_bracketed = is_logarithm and bool(rest[2:]) and bracket_of(rest[1]) is not None
    if is_bracketed:
        width = 2
    elif name is None or name.symbol.text in spellings.FUNCTION_WORDS or reader.unit(rest[width - 2 : width])[1] < 2:
        return rest
    following = rest[width + is_symbol(rest[width], *spellings.TIMES) :]
    if following and (
        is_symbol(getattr(following[0], "base", following[0]), r"\int") or _is_derivative_sign(following[0])
    ):
        return rest[:width]
    may_end = (is_logarithm and not is_bracketed) or is_symbol(rest[width], *spellings.TIMES) or rest[width].spaced
    return rest[:width] if may_end and reader.takes(Ambiguity.DERIVATIVE_OF_FIRST) else rest


def _is_derivative_sign(node: Node) -> bool:
    return _is_operator(ungrouped(node)) or is_symbol(node.base if isinstance(node, Script) else node, r"\nabla")


def _parameter_in(operand: Items) -> Node | None:
    """The one Greek letter that stands among the arguments of the operand's functions, or under their names."""
    parts = [part for item in operand for part in walk(item)]
    places = (
        x for part in parts for x in (part.items if isinstance(part, Bracket) else (getattr(part, "below", None),))
    )
    greek = {x for x in places if x and (name := written_name(x)) and name.symbol.text in spellings.GREEK}
    return greek.pop() if len(greek) == 1 else None


def is_differential(node: Node) -> bool:
    return is_symbol(node.base if isinstance(node, Script) and node.below is None else node, *_DIFFERENTIALS)


def variables_below(items: Items) -> list[Node]:
    """What follows each differential sign in a denominator, with the power that the sign or its bracket has."""
    bracket = bracket_of(items[0]) if len(items) == 1 and isinstance(items[0], Script) else None
    if bracket and len(bracket.items) == 1 and len(inner := variables_below(factors(bracket.items[0]))) == 1:
        return [Script(Bracket("(", tuple(inner), (), ")"), above=getattr(items[0], "above", None))]
    signs = [position for position, item in enumerate(items) if is_differential(item)]
    found: list[Node] = []
    for start, stop in pairwise((*signs, len(items))) if signs[:1] == [0] else ():
        sign, after = items[start], tuple(items[start + 1 : stop])
        if len(signs) == 1 and len(after) == 2 and any(getattr(x, "base", None) in after for x in after):
            return list(after)  # ∂θ θᵀ, with the second sign left out
        if len(after) != 1 and not (after and is_symbol(after[0], "ln", "log")):
            return []
        variable = after[0] if len(after) == 1 else Product(after)
        found.append(
            Script(Bracket("(", (variable,), (), ")"), above=sign.above) if isinstance(sign, Script) else variable
        )
    return found


def in_turn(variables: list[Node], sign: Node) -> list[Node]:
    """The order on the sign tells the two squares apart: ∂²/∂σ² is a second derivative, and ∂/∂σ² a first one."""
    if (order := _order(sign)) > len(variables):
        variables = [repeated for variable in variables for repeated in _repeated(variable)]
    if order != len(variables):
        raise Uncheckable("the derivative's order does not match its denominator")
    return variables


def _derivative(reader: Translator, variables: list[Node], operand: Items) -> Term:
    if not operand:
        raise Unread("the derivative lacks its operand")
    term, taken_in = reader.product(operand), [reader.term(variable) for variable in variables]
    # In dL(θ̂)/dθ and dL(θ)/dθ̂ the estimate is put in after differentiating.
    free, names = free_names(term), {name.name for by in taken_in if (name := as_name(by))}
    points = {
        name: parameter for name in sorted(free) if (parameter := estimated_by(name)) in names - free and parameter
    }
    points |= {name: parameter for name in sorted(names - free) if (parameter := estimated_by(name) or "") in free}
    parameters: dict[str, Term] = {name: Var(parameter) for name, parameter in points.items()}
    term, taken_in = substitute(term, parameters), [substitute(by, parameters) for by in taken_in]
    for by in reversed(taken_in):
        term = differentiate(term, by)
    settings = (Var(part) for name, parameter in points.items() for part in (parameter, name))
    return build.at(term, *settings)


def _order(sign: Node) -> int:
    above = sign.above if isinstance(sign, Script) else None
    if above is not None and not (isinstance(above, Number) and above.text in _ORDERS):
        raise Uncheckable(f"the derivative is of order {spell(above)}")
    return int(above.text) if above else 1


def _repeated(variable: Node) -> list[Node]:
    if isinstance(variable, Script) and isinstance(variable.above, Number) and variable.above.text in _ORDERS:
        return [Script(variable.base, variable.below) if variable.below else variable.base] * int(variable.above.text)
    return [variable]


def differentiate(body: Term, by: Term) -> Term:
    """The derivative in a variable, in an entry of a sequence, or (by the chain rule) in an expression of one."""
    if isinstance(by, Var):
        return Call("", (body, by), Form.ENTRY_DERIVATIVE) if by.indices else build.derivative(by, body)
    if isinstance(by, Apply) and by.op is Op.TRANSPOSE and isinstance(by.args[0], Var) and not by.args[0].indices:
        return Bind(Binder.JACOBIAN, by.args[0], body, by.args)
    match by:
        case Apply(Op.POW, (Var(_, (), Matrix()) as matrix, Apply(Op.NEG, (build.ONE,)) as exponent)):
            inverse = replace(fresh(notation.DUMMY, free_names(body)), type=Matrix())
            return build.derivative(inverse, build.at(body, matrix, build.power(inverse, exponent)), by)
    if base := under_square(by):
        return build.div(differentiate(body, base), build.mul(build.TWO, base))
    names = {part for part in subterms(by) if isinstance(part, Var)}
    if len(names) != 1 or has_matrices(by):
        raise Uncheckable("the derivative is taken in an expression of several variables")
    (variable,) = names
    return build.div(differentiate(body, variable), differentiate(by, variable))


def with_whole_operand(reader: Translator, terms: Items) -> Items:
    r"""`\frac{d}{dx} a + b` is often written for the derivative of both terms."""
    items = factors(terms[0]) if terms else ()
    head = ungrouped(items[0]) if len(items) > 1 and len(terms) > 1 else None
    is_a_gradient = isinstance(head, Script) and is_symbol(head.base, r"\nabla")
    if is_a_gradient and any(is_symbol(x, r"\nabla") for term in terms[1:] for x in walk(term)):
        return terms
    if (
        not (is_a_gradient or _is_operator(head))
        or bracket_of(items[1])
        or any(_is_operator(x) for t in terms[1:] for x in walk(t))
    ):
        return terms
    if not reader.takes(Ambiguity.DERIVATIVE_TO_END):
        return terms
    return (Product((items[0], Bracket("(", (Sum((Product(tuple(items[1:])), *terms[1:])),), (), ")"))),)


def _is_operator(node: Node | None) -> bool:
    """A derivative's fraction with no operand on top."""
    is_fraction = isinstance(node, Command) and node.name == r"\frac"
    top, below = map(factors, node.args) if isinstance(node, Command) and is_fraction else ((), ())
    return len(top) == 1 and is_differential(top[0]) and bool(variables_below(below))
