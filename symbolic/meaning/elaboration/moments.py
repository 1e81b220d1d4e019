"""E, Var, Cov and P: where they are operators, how far they reach, and what is given."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING, TypeGuard

from symbolic.latex import spellings
from symbolic.latex.syntax import (
    Bracket,
    Comparison,
    Label,
    Node,
    Number,
    Product,
    Script,
    Signed,
    Sum,
    Symbol,
    is_symbol,
    listed,
    parts,
    spell,
    ungrouped,
    walk,
)
from symbolic.meaning import notation
from symbolic.meaning.elaboration import conditions
from symbolic.meaning.elaboration.usage import bracket_of, power_on
from symbolic.meaning.names import NameParts, is_label, written_name
from symbolic.meaning.notation import Ambiguity
from symbolic.meaning.steps import Uncheckable, Unread
from symbolic.records import replace
from symbolic.terms import Call, Form, Op, Term, build, children
from symbolic.terms.shapes import has_matrices

if TYPE_CHECKING:
    from symbolic.meaning.elaboration.translator import Items, Taken, Translator

_TIMES_AND_SIZES = "ijkmnstNT"


def names_a_measure(above: Node | None) -> bool:
    """Over E, a star, a capital or a Greek letter is no power."""
    return is_label(above) or (isinstance(above, Symbol) and above.text not in "kmnpqrs")


def is_moment(reader: Translator, name: NameParts, rest: Items) -> bool:
    text, font = name.symbol.text, name.symbol.font
    if text not in notation.MOMENTS or not rest or is_symbol(rest[0], "/", *spellings.TIMES):
        return False
    if font == "bold" and len(text) == 1 and (name.stem in reader.usage.operated or _is_bold_product(text, rest[0])):
        return False
    if len(text) > 1 or (font and text != "D"):
        return font != "cal"
    if text == "D" and name.is_bare and not font and reader.usage.d_is_variance:
        return True
    if text == "D" and any(isinstance(x, Script) and reader.usage.is_transposition(x.above) for x in walk(rest[0])):
        return False  # among matrices it is one of them
    if bracket := bracket_of(rest[0]):
        of_statistic = (
            bracket.separators in ((), ("|",)) and re.search(r"[A-Z]|\\bar|\\hat", spell(bracket)) is not None
        )
        if text == "D" and name.is_bare and of_statistic and text in reader.usage.plain:
            return reader.takes(Ambiguity.BARE_VARIANCE)
        return text == "E" or (name.is_bare and text not in reader.usage.plain and of_statistic)
    if text == "D" and name.is_bare and (operand := written_name(rest[0])) and operand.symbol.text in "XYZ":
        return reader.takes(Ambiguity.BARE_VARIANCE)
    is_operator = name.is_bare or _is_under_a_law(reader, name)
    return text == "E" and is_operator and not is_symbol(rest[0], "E") and not isinstance(rest[0], Number)


def _is_under_a_law(reader: Translator, name: NameParts) -> bool:
    """The θ of E_θ X, or the x of E_x f(x), unlike the index of an expected count."""
    under = written_name(name.below) if name.below and not (name.accents or name.above or name.primes) else None
    is_variable = under is not None and (under.symbol.text in spellings.GREEK or under.symbol.text in "xyzXYZ")
    return is_variable and name.below is not None and not reader.usage.is_index(name.below)


def _is_bold_product(letter: str, following: Node) -> bool:
    """A variance has its brackets, unless it is that of one plain capital."""
    is_capital = isinstance(following, Symbol) and following.text.isupper() and not following.font
    return letter == "V" and not (bracket_of(following) or is_capital)


def with_whole_operand(reader: Translator, name: NameParts, items: Items) -> tuple[Items, int]:
    """`E(X - a)(Y - b)` and `E(x - m)ᵀA(x - m)` are means of products. The number is that of the items taken in."""

    def is_factor(item: Node) -> bool:
        bracket = bracket_of(item)
        return bool(bracket and bracket.opener == "(" and len(bracket.items) == 1 and isinstance(bracket.items[0], Sum))

    if notation.MOMENTS.get(name.symbol.text) is Op.COVARIANCE and _is_a_pair(pair := items[1]):
        return (items[0], replace(pair, separators=(",",)), *items[2:]), 0
    first = items[1]
    is_a_row = isinstance(first, Script) and (first.primes or reader.usage.is_transposition(first.above))
    run = tuple(takewhile(lambda x: is_factor(x) or (is_a_row and written_name(x)), items[1:]))
    while run and not (is_factor(first) and is_factor(run[-1])):
        run = run[:-1]
    if name.symbol.text != "E" or len(run) < 2 or reader.takes(Ambiguity.MEAN_OF_FIRST):
        return items, 0
    return (items[0], Bracket("[", (Product(run),), (), "]"), *items[1 + len(run) :]), len(run) - 1


def _is_a_pair(node: Node) -> TypeGuard[Bracket]:
    """Where the comma is the decimal mark, a semicolon parts two arguments. A Greek letter after it is a parameter."""
    is_parted = isinstance(node, Bracket) and node.separators == (";",)
    return is_parted and not is_symbol(parts(node)[1], *spellings.GREEK)


def moment(reader: Translator, name: NameParts, items: Items) -> Taken:
    op, bracket = notation.MOMENTS[name.symbol.text], bracket_of(items[1])
    if bracket is None:
        operand, used = reader.bare_argument(items[1:])
        if op is Op.COVARIANCE:
            raise Unread("`Cov` lacks its brackets")
        if names_a_measure(name.above) or _is_partial(reader, name.below, Bracket("", tuple(items[1 : 1 + used]))):
            return reader.opaque(Product(tuple(items[: 1 + used]))), 1 + used
        return reader.raised(build.apply(op, operand), name.above), 1 + used
    if names_a_measure(name.above):
        return reader.opaque(Product(tuple(items[:2]))), 2
    if isinstance(marked := items[1], Script) and (marked.primes or marked.below):
        if marked.primes != 1 or marked.below or marked.above or not reader.usage.primes_transpose:
            return reader.opaque(*items[:2]), 2
        return build.transpose(moment(reader, name, (items[0], bracket))[0]), 2
    operands = 2 if op is Op.COVARIANCE else 1
    if op is Op.COVARIANCE and bracket.separators[:1] != (",",):
        op, operands = Op.VARIANCE, 1
    expected = ((",",) if operands == 2 else ()) + ("|",) + (",",) * len(bracket.items)
    separators = tuple("|" if separator == ";" else separator for separator in bracket.separators)
    regular = separators == expected[: len(separators)] and len(bracket.items) >= operands
    events = bracket.items[operands:]
    if (
        regular
        and events
        and operands == 1
        and all(isinstance(x, Comparison) and "=" not in x.relations for x in events)
    ):
        inside = build.indicator(build.all_of(*(conditions.condition(reader, x) for x in events)))
        value, chance = reader.term(bracket.items[0]), build.expectation(inside)
        mean, square = (
            build.div(build.expectation(build.mul(x, inside)), chance) for x in (value, build.mul(value, value))
        )
        whole = mean if op is Op.EXPECTATION else build.sub(square, build.power(mean, build.TWO))
        return reader.raised(reader.raised(whole, name.above), power_on(items[1])), 2
    if any(written_name(given) and not _is_variable(given) for given in bracket.items[operands:]):
        return reader.opaque(Product(tuple(items[:2]))), 2  # conditioning on X² is not conditioning on X
    if not regular or not all(map(_is_variable, bracket.items[operands:])):
        return reader.opaque(*items[:2]), 2
    if _is_partial(reader, name.below, bracket):
        return reader.opaque(*items[:2]), 2
    args, power = [reader.term(item) for item in bracket.items], power_on(items[1])
    if power and op is Op.EXPECTATION and is_raised_inside(reader, bracket):
        args, power = [reader.raised(args[0], power)], None
    return reader.raised(reader.raised(build.apply(op, *args), name.above), power), 2


def is_raised_inside(reader: Translator, bracket: Bracket) -> bool:
    """`E(X - μ)²` is the mean of a square. With square brackets, some books mean that too."""
    if len(bracket.items) != 1 or not isinstance(bracket.items[0], Sum):
        return False
    return not reader.takes(Ambiguity.POWER_OF_MEAN) if bracket.opener == "(" else reader.takes(Ambiguity.MEAN_OF_POWER)


def _is_variable(node: Node) -> bool:
    name = written_name(node)
    return name is not None and (name.above is None or is_label(name.above) or name.symbol.text == r"\sigma")


def _is_partial(reader: Translator, measure: Node | None, operand: Bracket) -> bool:
    """Whether what stands under E may pick one of several distributions, or some of several variables."""
    if measure is None:
        return False
    reader.measures.append(measure)
    if isinstance(ungrouped(measure), Label | Sum) or is_symbol(ungrouped(measure), *_TIMES_AND_SIZES):
        return True  # given the past, or the sample
    letters = ({part.text for part in walk(node) if isinstance(part, Symbol)} for node in (measure, operand))
    under, inside = (found & set("XYZUWxyz") for found in letters)
    named = [written_name(each) for each in listed(measure)]
    others = {x.symbol.text for part in walk(operand) if (x := written_name(part))} - notation.MOMENTS.keys() - {"T"}
    if named[1:] and all(x and x.is_bare for x in named) and others <= under:
        return False  # it lists all that could be random
    return len(reader.usage.measures) > 1 or bool(under and {*map(str.lower, inside)} - {*map(str.lower, under)})


def expectation_under(reader: Translator, measure: Node | None, bracket: Bracket) -> Term:
    """An expectation written with angle brackets."""
    if _is_partial(reader, measure, bracket):
        assert measure is not None
        with suppress(Uncheckable, Unread):
            if has_matrices(body := reader.term(bracket.items[0])):
                # Whatever the law is, equal operands have equal means.
                parameters = children(reader.opaque(measure))
                return Call(rf"\langle \cdot \rangle_{{{spell(measure)}}}", (body, *parameters), Form.OPAQUE)
        return reader.opaque(Script(bracket, measure))
    return build.expectation(reader.term(bracket.items[0]))


def probability(reader: Translator, name: NameParts, bracket: Bracket) -> Term:
    """What is given must be a range: a single value of a continuous variable has probability 0."""
    cut = bracket.separators.index("|") + 1 if "|" in bracket.separators else len(bracket.items)
    others = bracket.separators[: cut - 1] + bracket.separators[cut:]
    are_ranges = all(isinstance(item, Comparison) and "=" not in item.relations for item in bracket.items[cut:])
    if not _is_the_law(reader, name, bracket) or set(others) - {","} or not are_ranges:
        raise Uncheckable("it is a conditional probability")

    def chance(items: Items) -> Term:
        return build.expectation(build.indicator(build.all_of(*(conditions.condition(reader, x) for x in items))))

    whole = chance(bracket.items)
    return build.div(whole, chance(bracket.items[cut:])) if bracket.items[cut:] else whole


def _is_the_law(reader: Translator, name: NameParts, bracket: Bracket) -> bool:
    """A parameter under P is only a reminder."""
    is_parameter = is_symbol(name.below, *spellings.GREEK) and not _is_partial(reader, name.below, bracket)
    return name.above is None and (name.below is None or is_parameter)


def chance_of_all(reader: Translator, name: NameParts, bracket: Bracket, sign: Node, event: Node) -> Term:
    """Of an intersection over an index, or of a union: that not all of them fail."""
    if not _is_the_law(reader, name, bracket):
        raise Uncheckable("it is a conditional probability")
    is_union = is_symbol(getattr(sign, "base", sign), r"\bigcup")
    product = replace(sign, base=Symbol(r"\prod")) if isinstance(sign, Script) else Symbol(r"\prod")
    occurs: Node = Product((Symbol("1", "bb"), Bracket("(", (event,), (), ")")))
    factor = Sum((Number("1"), Signed("-", occurs))) if is_union else occurs
    chance = build.expectation(reader.product((product, Bracket("(", (factor,), (), ")"))))
    return build.sub(build.ONE, chance) if is_union else chance
