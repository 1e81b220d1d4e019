"""Letters that may be no real numbers: sets, vectors, matrices and complex numbers."""

from collections.abc import Iterator
from itertools import chain, combinations

from symbolic.latex import print_term
from symbolic.meaning.binding.declarations import Fact, OfSets, Revisited
from symbolic.meaning.names import Name, name_of
from symbolic.meaning.posing import shaping
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import (
    applications,
    calls_in,
    has,
    indices_in,
    moments_in,
    names_in,
    operands,
    parts_with,
)
from symbolic.meaning.shapes import Typed, infer_shapes
from symbolic.meaning.shapes.checking import outside_calls
from symbolic.meaning.shapes.inference import coefficients
from symbolic.meaning.shapes.letters import is_bold, is_capital, variables
from symbolic.terms import (
    Apply,
    Call,
    Claim,
    Form,
    Op,
    Relation,
    Term,
    Var,
    build,
    children,
    free_names,
)
from symbolic.terms.shapes import has_matrices, shape_of
from symbolic.terms.tree import op_of

_TRANSFORMS = (r"\phi", r"\varphi", r"\psi", "H")


def of_sets(setting: Setting, sides: tuple[Term, Term]) -> Iterator[str]:
    terms = (term for part in applications(Op.ADD, *sides) for term in part.args if not has(term, Call, Op.IF))
    for name in sorted(names_in(*terms)) if setting.scope.all(OfSets) else ():
        if setting.scope.get(OfSets, name):
            yield f"{name} is a set or an event, and is added as a number would be"


def of_vectors(setting: Setting, statement: Statement, sides: tuple[Term, Term]) -> Iterator[str]:
    """A covariance is symmetric only between numbers."""
    pairs = [x.args[:2] for x in moments_in(*sides) if x.op is Op.COVARIANCE and x.args[0] != x.args[1]]
    is_said = statement.lead.mentions(Word.VECTOR, Word.MATRIX_TRAIT)
    for name in sorted(names_in(*chain(*pairs))) if not has_matrices(*sides) else ():
        if is_said or ((described := setting.scope.unknown(name)) and described.may_be_vector):
            yield f"the words about {name} may make it a vector"


def not_commuting(setting: Setting, sides: tuple[Term, Term]) -> Iterator[str]:
    """Two capitals that words describe, multiplied in both orders."""

    def is_described(name: Name) -> bool:
        if "_" in name.text and setting.scope.get(Revisited, name.text):
            return is_capital(name.text) and name.letter not in "NXYZ"  # those are counts and observations
        return is_capital(name.text) and setting.scope.unknown(name) is not None

    orders = set[tuple[str, str]]()
    for product in (part for side in sides for part in parts_with(side, Op.MUL)):
        factors = (
            x for x in operands(product, Op.MUL) if names_in(x) and not (has_matrices(x) or has(x, Call, Op.DIV))
        )
        described = [print_term(x) for x in factors if all(map(is_described, names_in(x)))]
        orders.update(combinations(described, 2))
    if not any(moments_in(*sides)):
        for first, second in sorted(orders):
            if first != second and (second, first) in orders:
                yield f"the text describes {first} and {second} in words, and they may not commute"


def moved_as_a_number(sides: tuple[Term, Term]) -> Iterator[str]:
    """Two matrices change places, and one of them only fits the step as a number, as the P of 1 - P does."""
    left, right = map(_orders, sides)
    if moved := {name for pair in left - right if pair[::-1] in right for name in pair}:
        typed = infer_shapes(claim := Claim(sides[0], Relation.EQUAL, sides[1]))
        for name in shaping.taken_as_numbers(claim, typed) if isinstance(typed, Typed) else ():
            if name in moved:
                yield f"{name} is a vector or a matrix elsewhere, and changes places here as only a number may"


def coefficients_as_a_number(claim: Claim, typed: Typed | None) -> Iterator[str]:
    """The β of Xᵀβ only fits as a number where a factor stands on the wrong side."""
    last = {each.name for each in coefficients(claim)} if typed else set()
    for name in shaping.taken_as_numbers(claim, typed) if typed and last else ():
        if name in last:
            yield f"{name} follows a transpose, and fits the rest of the step only as a number"


def _orders(side: Term) -> set[tuple[str, str]]:
    """The pairs of matrices that are factors of one product, in their order."""
    products = (operands(product, Op.MUL) for product in parts_with(side, Op.MUL) if has_matrices(product))
    runs = ([x.name for x in factors if isinstance(x, Var) and has_matrices(x)] for factors in products)
    return {pair for run in runs for pair in combinations(run, 2)}


def not_real(setting: Setting, sides: tuple[Term, Term]) -> Iterator[str]:
    powers = (part for side in sides for part in parts_with(side, Op.ABS) if isinstance(part, Apply))
    moduli = [part.args[0] for part in powers if part.op is Op.POW and getattr(part.args[0], "op", None) is Op.ABS]
    moduli += [part for side in sides for part in parts_with(side, Op.NORM, Op.FROBENIUS_NORM)]
    exponents = list(applications(Op.EXP, *moduli))
    for unit in "ij":
        if any(unit in free_names(x) and Name(unit) not in indices_in(*sides) for x in exponents):
            yield f"{unit} may be the imaginary unit"
    for call in (
        x
        for x in chain(*map(children, moduli))
        if isinstance(x, Call) and x.form is Form.FUNCTION and x.name in _TRANSFORMS
    ):
        yield f"{print_term(call)} may be complex"
    looks_real = any(has(side, Op.TRANSPOSE) for side in sides)
    for name in sorted(names_in(*moduli)):
        described = setting.scope.unknown(name)
        if described and (described.may_be_complex or (described.is_foreign and not looks_real)):
            yield f"the text describes {name} in words, and it may be complex"


def divided_by(sides: tuple[Term, Term]) -> Iterator[str]:
    """Between two letters that are said to be matrices, a fraction hides the order of the factors."""
    for divisor in (x.args[1] for x in applications(Op.DIV, *sides)):
        letters = {name_of(x) for x in operands(divisor, Op.ADD) if isinstance(x, Var) and has_matrices(x)}
        if len(letters) > 1 and all(name.is_capital or name.letter[1:2].isupper() for name in letters):
            yield f"{min(letters)} is a matrix elsewhere, and divides here as only a number may"


def not_square(setting: Setting, sides: tuple[Term, Term]) -> Iterator[str]:
    """Whoever inverts XᵀX does so because X has no inverse."""
    parts = [x for side in sides for x in parts_with(side, Op.POW, Op.DETERMINANT) if isinstance(x, Apply)]
    squares = {x.args[0] for x in parts if x.op is Op.DETERMINANT or x.args[1:] == (build.neg(build.ONE),)}
    for letter in sorted((x for x in squares if isinstance(x, Var)), key=name_of):
        name = name_of(letter)
        described, shape = setting.scope.unknown(name), setting.scope.get(Fact, (name, Op.HAS_SHAPE))
        is_open = shape is None or has(build.all_of(*shape.conditions), Op.UNDEFINED)
        is_design = name.letter == "X" or (described is not None and described.may_be_vector)
        if setting.lenient and is_open and is_design and build.mul(build.transpose(letter), letter) in squares:
            yield f"{letter.name} need not be square, and is inverted or has a determinant here"


def singular(setting: Setting, sides: tuple[Term, Term]) -> Iterator[str]:
    """Of XᵀX and XXᵀ, only the smaller has an inverse, unless X is square."""
    inverted = {x.args[0] for x in applications(Op.POW, *sides) if x.args[1] == build.neg(build.ONE)}
    for letter in sorted({x for each in inverted for x in children(each) if isinstance(x, Var)}, key=name_of):
        turned, shape = build.transpose(letter), setting.scope.get(Fact, (name_of(letter), Op.HAS_SHAPE))
        rows, columns = children(shape.conditions[0])[-2:] if shape and not letter.indices else (build.UNDEFINED,) * 2
        grams = {build.mul(turned, letter): (rows, columns), build.mul(letter, turned): (columns, rows)}
        is_too_large = any(build.less(*grams[x]) in setting.scope.bounds() for x in inverted & grams.keys())
        if is_too_large or (
            setting.lenient and inverted >= grams.keys() and (rows != columns or rows == build.UNDEFINED)
        ):
            yield f"{letter.name} need not be square, and a product with its transpose may have no inverse"


def made_square(typed: Typed | None) -> Iterator[str]:
    """Beside (XᵀX)⁻¹, a slip that fits only a square X makes the hat matrix I, and the residuals 0."""
    sides = (typed.claim.left, typed.claim.right) if typed else ()
    inverted = {x.args[0] for x in applications(Op.INVERSE, *sides)}
    undeclared = names_in(*(children(each)[0] for each in typed.inferred)) if typed and inverted else set()
    for letter in (x for x in variables(*sides) if name_of(x) in undeclared and name_of(x).letter == "X"):
        turned, (rows, columns) = build.transpose(letter), shape_of(letter)
        is_undone = any(op_of(x) is Op.MUL and children(x)[0] == letter and children(x)[-1] == turned for x in inverted)
        if build.mul(turned, letter) in inverted and (is_undone or rows == columns != build.ONE):
            yield f"{letter.name} need not be square, and the step makes sense only if it is"


def matrix_valued(setting: Setting, sides: tuple[Term, Term]) -> Iterator[str]:
    """The values of functions are numbers, unless a letter of the step is a matrix."""

    def arrays(term: Term) -> list[Call]:
        called = (x for x in calls_in(term) if x.form is Form.FUNCTION and is_capital(x.name))
        return [x for x in called if x.name in setting.usage.declared and not is_bold(x.name)]

    for product in applications(Op.MUL, *sides) if not has_matrices(*map(outside_calls, sides)) else ():
        if len(found := [each for factor in product.args for each in arrays(factor)[:1]]) > 1:
            yield f"{print_term(found[0])} is a matrix, and would be multiplied as a number"


def bold_functions(sides: tuple[Term, Term]) -> Iterator[str]:
    """By form they are matrices."""
    bold = {x for x in calls_in(*sides) if is_bold(x.name) and is_capital(x.name) and x.form is Form.FUNCTION}
    if len(bold) > 1 and not has_matrices(*sides):
        yield f"{min(map(print_term, bold))} is a matrix, and would be multiplied as a number"


def marked_as_transposed(sides: tuple[Term, Term]) -> Iterator[str]:
    for base, exponent in (x.args for x in applications(Op.POW, *sides) if has_matrices(x.args[0])):
        if exponent == Var("H") or (exponent == Var("t") and len(operands(base, Op.MUL)) > 1):
            yield f"the raised {print_term(exponent)} may be a transpose"
