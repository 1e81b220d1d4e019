"""Functions and their arguments, and how a call is told from a product."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symbolic.families import written_as
from symbolic.latex import spellings
from symbolic.latex.syntax import (
    Bracket,
    Command,
    Comparison,
    Node,
    Number,
    Product,
    Script,
    Signed,
    Sum,
    Symbol,
    factors,
    is_symbol,
    spell,
    walk,
)
from symbolic.meaning import notation
from symbolic.meaning.elaboration import conditions, moments
from symbolic.meaning.elaboration.arrays import MINUS_ONE
from symbolic.meaning.elaboration.usage import Usage, bracket_of, is_simple_argument, power_on
from symbolic.meaning.names import NameParts, written_name
from symbolic.meaning.notation import Ambiguity
from symbolic.meaning.rewriting import is_number
from symbolic.meaning.steps import Uncheckable, Unread
from symbolic.records import replace
from symbolic.terms import Call, Form, Num, Op, Term, build, free_names, fresh

if TYPE_CHECKING:
    from symbolic.meaning.elaboration.translator import Items, Taken, Translator

_SMALL_WORD = re.compile("(?!const)[a-z]{3,}")
_OF_A_VARIABLE = ("f", "F", "P", "M", "G")
_SPREADS = (r"\sigma", "s", "S")  # σ²(X) and s²{b} are variances in some books
_CIRCULAR = (Op.SIN, Op.COS, Op.TAN)
_TURN = 7  # an angle of more radians than this may be in degrees


def indicator(reader: Translator, items: Items) -> Taken | None:
    name = written_name(items[0])
    head = items[0]
    base, below = (head.base, head.below) if isinstance(head, Script) and not head.above else (head, None)
    is_sign = name.symbol.text in notation.INDICATORS and not name.accents if name else base == Number("1")
    event = _event_of(name.below if name else below, items[1:]) if is_sign else None
    return (build.indicator(conditions.condition(reader, event[0])), 1 + event[1]) if event else None


def selections(reader: Translator, items: Items) -> Taken | None:
    """The number of combinations, as Cₙᵏ or ₙCₖ, or of permutations ₙPₖ."""
    match items[:2]:
        case [Script(Symbol("C"), below, above), *_] if reader.usage.c_chooses and below and above:
            scripts = [reader.term(below), reader.term(above)]
            return build.apply(Op.BINOMIAL, *scripts[:: -1 if reader.takes(Ambiguity.SIZE_ABOVE) else 1]), 1
        case Script(Bracket("{", ()), below, above), Script(Symbol("C" | "P" as letter), chosen, None) if chosen:
            if (whole := below or above) and not (below and above):
                size, count = reader.term(whole), reader.term(chosen)
                orders = [build.apply(Op.FACTORIAL, count)] * (letter == "P")
                return build.mul(build.apply(Op.BINOMIAL, size, count), *orders), 2
    return None


def read(reader: Translator, items: Items) -> Taken | None:
    name = written_name(items[0])
    if name is None:
        return None
    text = name.symbol.text
    if not name.accents:
        if text in notation.ELEMENTARY or text in notation.RECIPROCALS:
            return _elementary(reader, name, items)
        if moments.is_moment(reader, name, items[1:]):
            items, taken_in = moments.with_whole_operand(reader, name, items)
            term, used = moments.moment(reader, name, items)
            return term, used + taken_in
    following = items[1] if len(items) > 1 else None
    factorial = isinstance(following, Command) and following.name == "!"
    bracket = bracket_of(following.args[0] if isinstance(following, Command) and factorial else following)
    if following is None or bracket is None:
        return None
    if not _is_call(reader, name, bracket, following):
        is_a_variance = text in _SPREADS and name.above == Number("2")
        if is_a_variance and following is bracket and len(bracket.items) == 1 and written_name(bracket.items[0]):
            reader.guesses.append(f"`{spell(items[0])}` may be a function")
        return None
    if isinstance(following, Script) and (following.below or following.primes):
        return reader.opaque(*items[:2]), 2
    call = reader.raised(_call(reader, name, bracket, items[0]), power_on(following))
    return build.apply(Op.FACTORIAL, call) if factorial else call, 2


def may_be_an_operator(items: Items) -> bool:
    """A word in small letters, such as plim, with something set straight after it."""
    name = written_name(items[0])
    is_word = name is not None and name.above is None and _SMALL_WORD.fullmatch(name.symbol.text) is not None
    return is_word and len(items) > 1 and not is_symbol(items[1], "/", *spellings.TIMES)


def unchecked_operator(items: Items) -> str | None:
    """What looks like a product, and is none."""
    match items[:2]:
        case [Bracket("[", (Script(Symbol("s" | "t" | "x" | "z"), None, Symbol() | Sum()),)), following] if (
            not is_symbol(following, "/", *spellings.TIMES)
        ):
            return f"`{spell(items[0])}` may take a coefficient of a series"
        case [Bracket("(", (Product((_, Symbol("*"), _)),)), Bracket("(" | "[", (Symbol(),))]:
            return f"`{spell(items[0])}` may be a convolution"
    return None


def is_binomial(node: Node) -> bool:
    return isinstance(node, Command) and node.name == r"\binom"


def simple_run(reader: Translator, items: Items, *, brackets: bool = False) -> int:
    """How many of the items are numbers and letters in a row, with nothing between them."""
    for count, item in enumerate(items):
        core = item.args[0] if isinstance(item, Command) and item.name in ("!", r"\sqrt") else item
        name, following = written_name(core), items[count + 1] if count + 1 < len(items) else None
        if name is None:
            simple = isinstance(core, Number) or (brackets and (bracket_of(item) is not None or core is not item))
        else:
            bracket = bracket_of(following)
            called = following is not None and bracket is not None and _is_call(reader, name, bracket, following)
            simple = not (called or name.symbol.text in spellings.FUNCTION_WORDS or name.symbol.text in ("d", "E"))
        if not simple or item.spaced:
            return count
    return len(items)


def _elementary(reader: Translator, name: NameParts, items: Items) -> Taken:
    text, outer_power = name.symbol.text, None
    if text == "exp" and name.above and not (isinstance(name.above, Number) or name.above == MINUS_ONE):
        return build.apply(Op.EXP, reader.term(name.above)), 1  # written for e
    if len(items) == 1:
        raise Unread(f"`{text}` lacks its argument")
    bracket = bracket_of(items[1])
    if bracket and len(bracket.items) == 1 and not (isinstance(items[1], Script) and items[1].below):
        # After \log, a power on a bracket that holds a fraction or a sum is most often inside the logarithm.
        inside = not is_simple_argument(bracket.items[0]) and notation.ELEMENTARY.get(text) is Op.LOG
        if power_on(items[1]) and inside != reader.takes(Ambiguity.POWER_INSIDE):
            argument = reader.atom(items[1])
        else:
            argument, outer_power = reader.term(bracket.items[0]), power_on(items[1])
        used = 1
    elif (
        notation.ELEMENTARY.get(text) is Op.LOG
        and _is_a_density(items[1:])
        and not reader.takes(Ambiguity.LOG_OF_FACTOR)
    ):
        argument, used = reader.product(items[1:]), len(items) - 1
    else:
        argument, used = reader.bare_argument(items[1:])
    is_wide = notation.ELEMENTARY.get(text) in _CIRCULAR and isinstance(argument, Num) and argument.value > _TURN
    if is_wide and reader.takes(Ambiguity.DEGREES):
        argument = build.div(build.mul(argument, build.PI), build.num(180))
    if text in notation.RECIPROCALS:
        value = build.div(build.ONE, build.apply(notation.RECIPROCALS[text], argument))
    elif name.above == MINUS_ONE and notation.ELEMENTARY[text] in notation.INVERSES:
        value, name = build.apply(notation.INVERSES[notation.ELEMENTARY[text]], argument), replace(name, above=None)
    else:
        value = build.apply(notation.ELEMENTARY[text], argument)
    if name.primes or (name.below and text != "log"):
        return reader.opaque(*items[: 1 + used]), 1 + used
    if text in ("log", "lg") and (base := reader.term(name.below) if name.below else log_base(reader, text, argument)):
        value = build.div(value, build.apply(Op.LOG, base))
    return reader.raised(reader.raised(value, name.above), outer_power), 1 + used


def _is_a_density(items: Items) -> bool:
    """A fraction, a root or a function's value, and then an exponential that ends the term."""
    width = 1 if isinstance(items[0], Command) and items[0].name in (r"\frac", r"\sqrt") else 2
    rest = [item for item in items[width:] if not is_symbol(item, *spellings.TIMES)]
    is_exponential = len(rest) == 2 and is_symbol(rest[0], "exp") and bracket_of(rest[1]) is not None
    is_exponential |= len(rest) == 1 and isinstance(rest[0], Script) and is_symbol(rest[0].base, "e")
    return is_exponential and (width == 1 or bool(written_name(items[0]) and bracket_of(items[1])))


def log_base(reader: Translator, word: str, argument: Term) -> Term | None:
    """Of a logarithm that shows none."""
    if reader.usage.log_base and word != "ln":
        return reader.usage.log_base
    if word == "lg":
        return build.num(10 if reader.takes(Ambiguity.DECIMAL_LG) else 2)
    if is_number(argument) and reader.takes(Ambiguity.DECIMAL_LOG):
        return build.num(10)
    return build.TWO if reader.takes(Ambiguity.BINARY_LOG) else None


def _event_of(below: Node | None, rest: Items) -> tuple[Node, int] | None:
    """The condition of an indicator, as a subscript or an argument, and how many items it takes."""
    match below, rest[:1]:
        case Bracket("(" | "[", (low, _), (",",)) as interval, [Bracket("(", (argument,))] if not isinstance(
            low, Comparison
        ):
            return Comparison((argument, interval), (r"\in",)), 1
    for node, used in ((below, 0), (rest[0] if rest else None, 1)):
        bracket = bracket_of(node)
        if bracket and set(bracket.separators) == {","} and all(isinstance(x, Comparison) for x in bracket.items):
            return bracket, used
        inner = bracket.items[0] if bracket and len(bracket.items) == 1 else node
        if isinstance(inner, Comparison):
            point = bracket_of(rest[0]) if rest and not used and not isinstance(rest[0], Script) else None
            is_argument = point is not None and all(item in inner.operands for item in point.items)  # 1_{x>0}(x)
            return inner, used + is_argument
    return None


def _is_call(reader: Translator, name: NameParts, bracket: Bracket, following: Node) -> bool:
    usage, text, known_as = reader.usage, name.symbol.text, name.subscripted
    if len(bracket.items) != 1 or isinstance(bracket.items[0], Comparison) or _names_a_set(bracket.items[0]):
        return True
    if text in notation.PROBABILITIES and conditions.joined_over_an_index(bracket):
        return True
    if text == r"\Gamma" and not (
        name.accents or (name.below and usage.is_index(name.below) and name.stem in usage.sequences)
    ):
        return True
    is_lone = bracket.opener == "(" and is_simple_argument(bracket.items[0]) and not following.spaced
    if name.above and not (usage.is_labelled(name) or name.above == MINUS_ONE) and known_as not in usage.called:
        return text in spellings.FUNCTION_WORDS or (is_lone and text in "fghFG")
    if text in reader.bound or (isinstance(following, Script) and following.below):
        return False
    if text == "e" and name.is_bare:
        return is_lone  # an error at a time, or a propensity
    if name.primes or text in spellings.FUNCTION_WORDS or (name.above == MINUS_ONE and known_as in usage.defined):
        return True
    is_at_a_level = text == "Y" and is_lone and spell(bracket.items[0]).islower()
    if is_at_a_level or (text.isupper() and bracket.items[0] in (Number("0"), Number("1"))):
        return True  # a potential outcome or a process at a time: nobody writes such a factor
    owner = written_name(name.below) if name.below and text in _OF_A_VARIABLE and not following.spaced else None
    if owner and owner.symbol.text in "UVWXYZ" and bracket.opener == "(":
        return True  # F_X is a function, also where it stands without its argument
    if bracket.opener == "[" and known_as in usage.signals:
        return True
    if known_as not in usage.plain and text != r"\pi" and following is bracket and spell(bracket.items[0]).isdigit():
        return True  # a lag or a state
    if text == r"\pi" and isinstance(following, Bracket) and _is_a_point(bracket.items[0]):
        return True  # the mass of a prior
    simple = is_simple_argument(bracket.items[0]) or isinstance(bracket.items[0], Number)
    if known_as in usage.defined and known_as not in notation.DENSITY_LETTERS and not following.spaced:
        return simple or not any(is_symbol(part, text) for part in walk(bracket))
    is_an_order = text in "oO" and (is_symbol(name.below, "p", "P") or (name.is_bare and text not in usage.plain))
    if (known_as in usage.applied and is_lone) or is_an_order:
        return True
    argument = written_name(bracket.items[0]) if simple and known_as in usage.called else None
    is_a_vector = argument and (argument.symbol.font == "bold" or r"\vec" in argument.accents)
    if is_a_vector or (known_as in usage.called and _is_a_value(usage, bracket.items[0])):
        return True  # nobody brackets a lone vector, or a function's value, to multiply it
    is_tight = name.is_bare and following is bracket and bracket.opener == "(" and not bracket.spaced
    if is_tight and text in (r"\sigma", r"\Phi") and not usage.is_nonscalar(name):
        return known_as not in usage.plain or text == r"\Phi" or _may_be_activated(usage, bracket.items[0])
    if known_as in usage.plain:
        functional = text in notation.FUNCTION_LETTERS or known_as in notation.DENSITY_LETTERS or len(name.stem) > 9
        if functional and known_as in usage.called and (simple or (text in "fgF" and not following.spaced)):
            return True
        inner = bracket.items[0]
        is_lone |= is_tight and isinstance(inner, Signed) and is_simple_argument(inner.body)
        return is_lone and known_as in usage.called and text.isupper() and reader.takes(Ambiguity.CALL_OF_A_LETTER)
    if text == r"\pi" and not name.below:
        return simple and known_as in usage.called
    worded = len(text) > 1 and text.isalpha()
    of_variable = name.below is not None and (text.isupper() or text == "p") and not usage.is_index(name.below)
    is_kernel = text == "K" and bracket.opener == "("
    usual = text in notation.FUNCTION_LETTERS or is_kernel or worded or of_variable or name.symbol.font == "cal"
    return usual or known_as in usage.called or (text in ("I", r"\zeta") and bracket.opener == "(")


def _may_be_activated(usage: Usage, argument: Node) -> bool:
    """Beside a σ that is a number, σ(·) is a function only of what nobody would bracket to multiply it."""
    first = argument.terms[0] if isinstance(argument, Sum) else argument
    is_a_score = any(isinstance(x, Script) and usage.is_transposition(x.above) for x in walk(first))
    return is_a_score or all(map(written_name, factors(argument.body if isinstance(argument, Signed) else argument)))


def _is_a_value(usage: Usage, node: Node) -> bool:
    match factors(node):
        case head, Bracket("(", (argument,)) if name := written_name(head):
            return name.subscripted in usage.called and is_simple_argument(argument)
    return False


def _is_a_point(node: Node) -> bool:
    """A number or a fraction of numbers."""
    items = node.args if isinstance(node, Command) and node.name == r"\frac" else factors(node)
    return all(isinstance(item, Number) or is_symbol(item, "/") for item in items)


def _names_a_set(node: Node) -> bool:
    return isinstance(node, Command) and node.name.split()[0] in spellings.SET_OPERATORS


def _call(reader: Translator, name: NameParts, bracket: Bracket, head: Node) -> Term:
    text = name.symbol.text
    if not bracket.items:
        raise Unread(f"`{text}` has nothing between its brackets")
    if any(map(is_one_sided, bracket.items)):
        return reader.opaque(head, bracket)
    try:
        if text in notation.PROBABILITIES and (joined := conditions.joined_over_an_index(bracket)):
            return moments.chance_of_all(reader, name, bracket, *joined)
        if text in notation.PROBABILITIES and any(map(conditions.is_relation, bracket.items)):
            return moments.probability(reader, name, bracket)
        args = tuple(map(reader.term, bracket.items))
    except Uncheckable:
        return reader.opaque(head, bracket)
    if text in ("max", "min") and name.is_bare:
        return build.apply(Op.MAX if text == "max" else Op.MIN, *args)
    if name.is_bare and bracket.separators[:1] in ((";",), ("|",)) and _names_a_law(name, len(args) - 1):
        if text in notation.SHARED_LAW_LETTERS:
            reader.guesses.append(f"{spell(name.symbol)} stands for more than one law")
        return Call(text, args, Form.NAMED_DENSITY)
    if text == r"\chi" and name.above == Number("2") and bracket.separators == (";",):
        return Call(r"\chi^2", args, Form.NAMED_DENSITY)
    match name.above:
        case Bracket("(", (order,)) if text == r"\psi":
            return build.apply(Op.POLYGAMMA, reader.term(order), *args[:1])
        case Bracket("(", (Number("1" | "2" | "3" | "4" as order),)):
            name = replace(name, above=None, primes=name.primes + int(order))
        case above if above == MINUS_ONE and text == r"\Phi" and len(args) == 1 and name.below is None:
            centred = build.sub(build.mul(build.TWO, args[0]), build.ONE)
            return build.mul(build.sqrt(build.TWO), build.apply(Op.ERF_INVERSE, centred))
        case above if reader.usage.is_labelled(name) or above == MINUS_ONE:
            return reader.opaque(head, bracket)
    if text == "M" and name.below and len(args) == 1 and not name.primes and _is_a_statistic(name.below):
        exponent = build.mul(args[0], reader.term(name.below))
        return reader.raised(build.expectation(build.apply(Op.EXP, exponent)), name.above)
    owner = written_name(name.below) if text in "fFM" and name.below and not name.primes else None
    if owner and owner.stem.isupper() and (entry := reader.variable_named(owner)).indices:
        return reader.raised(Call(text, (*args, entry), Form.OF_ENTRY), name.above)
    variable = reader.variable_named(replace(name, above=None, primes=0))
    is_conditional = text in notation.DENSITY_LETTERS and "|" in bracket.separators
    function = variable.name + _signature(bracket) * (is_conditional or variable.name in notation.DENSITY_LETTERS)
    is_ambiguous = name.primes and bracket.separators in (("|",), (";",))
    place = int(bool(is_ambiguous) and reader.takes(Ambiguity.PRIME_IN_PARAMETER))
    return reader.raised(_derivative_of(function, (*args, *variable.indices), place, name.primes), name.above)


def _is_a_statistic(below: Node) -> bool:
    """X + Y, aX or X̄, which can only be what a generating function is of."""
    capitals = [x for x in walk(below) if is_symbol(x, *"UVWXYZ")]
    is_scaled = isinstance(below, Product) and capitals == [below.items[-1]] and below.items[0] != Number("1")
    is_a_mean = isinstance(below, Command) and below.name == r"\bar"
    return bool(capitals) and (isinstance(below, Sum) or is_scaled or is_a_mean)


def is_one_sided(argument: Node) -> bool:
    """F(x - 0) is the limit from the left."""
    last = argument.terms[-1] if isinstance(argument, Sum) else None
    return isinstance(last, Signed) and last.body == Number("0")


def _names_a_law(name: NameParts, parameters: int) -> bool:
    """Plain `F(x; a, b)` is a distribution function and `B(x; a, b)` the incomplete beta, whatever else they name."""
    text = name.symbol.text
    unmistakable = len(text.lstrip("\\")) > 1 or name.symbol.font == "cal" or text == "N"
    return unmistakable and bool(written_as(text, parameters))


def _signature(bracket: Bracket) -> str:
    """The letters of a density's arguments, which tell it from other densities of the same name."""
    letters = []
    for item in bracket.items:
        name = written_name(factors(item)[0]) if len(factors(item)) == 1 else None
        indexed = name is not None and isinstance(name.below, Symbol) and name.below.text in "ijk"
        letters.append(spell(item) if name is None else name.symbol.text + "_i" if indexed else _unhatted(name))
    return "(" + "".join(a + b for a, b in zip(letters, (*bracket.separators, ")"), strict=True))


def _unhatted(name: NameParts) -> str:
    return replace(name, accents=tuple(accent for accent in name.accents if accent != r"\hat")).subscripted


def _derivative_of(function: str, args: tuple[Term, ...], place: int, order: int) -> Term:
    if order == 0:
        return Call(function, args)
    variable = fresh(notation.DUMMY, frozenset[str]().union(*map(free_names, args)))
    inner = _derivative_of(function, (*args[:place], variable, *args[place + 1 :]), place, order - 1)
    return build.derivative(variable, inner, args[place])
