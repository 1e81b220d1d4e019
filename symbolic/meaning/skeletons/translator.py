"""Syntax to a skeleton's terms. An operator is known only to be linear, and what has no known meaning is a part."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile

from symbolic.latex import spellings
from symbolic.latex.syntax import (
    Bracket,
    Command,
    Comparison,
    Label,
    Node,
    Number,
    Product,
    Script,
    Signed,
    Symbol,
    factors,
    is_symbol,
    listed,
    parts,
    spell,
    ungrouped,
    walk,
)
from symbolic.meaning import notation
from symbolic.meaning.elaboration import conditions, derivatives, integrals, moments, ranges
from symbolic.meaning.elaboration.arrays import norm_of
from symbolic.meaning.elaboration.translator import Items, Taken, Translator
from symbolic.meaning.elaboration.usage import bracket_of
from symbolic.meaning.names import NameParts, is_label, written_name
from symbolic.meaning.rewriting import calls_in, has, replaced
from symbolic.meaning.steps import Uncheckable, Unread
from symbolic.records import replace
from symbolic.terms import MOMENTS, Bind, Binder, Call, Form, Op, Term, Var, build, children, map_children, subterms
from symbolic.terms.shapes import has_matrices

INVERSE = "^{-1}"
AVERAGED = "averaged"  # among the arguments of a law's weight: the variables that its subscript names
AS_A_PART = r"\part"  # no author's command: its arguments are one value that is not looked into
_NONLINEAR = (r"\prod", "lim", "max", "min", "sup", "inf")


class SkeletonTranslator(Translator):
    def unit(self, items: Items) -> Taken:
        for read in _READERS if items else ():
            if taken := read(self, items):
                return taken
        if items and ranges.operator_of(items[0]) == "lim":
            return _nonlinear(self, items)
        try:
            return super().unit(items)
        except (Unread, Uncheckable):
            if items[1:] and ranges.operator_of(items[0]) in _NONLINEAR:
                return _nonlinear(self, items)
            if width := _closed_width(items):
                return part(*items[:width]), width
            raise


def part(*nodes: Node) -> Call:
    """Something that is only known by its spelling, with the letters that it may depend on."""
    return Call(spell(Product(nodes)), _letters(nodes), Form.OPAQUE)


def shows_matrices(term: Term) -> bool:
    """Outside the arguments of functions. A function with a bold name has a vector for its value."""
    if isinstance(term, Call) and term.form in (Form.FUNCTION, Form.OPAQUE, Form.OF_ENTRY, Form.NAMED_DENSITY):
        return term.name.lstrip("{").startswith((r"\boldsymbol", r"\vec"))
    inner = children(term)[:1] if isinstance(term, Call) else children(term)
    return has_matrices(map_children(term, lambda _: build.ONE)) or any(map(shows_matrices, inner))


def _letters(nodes: Iterable[Node]) -> tuple[Term, ...]:
    symbols = (each for node in nodes for each in walk(node) if isinstance(each, Symbol) and written_name(each))
    texts = (each.text for each in symbols if each.text not in spellings.FUNCTION_WORDS and each.font != "bb")
    return tuple(map(Var, dict.fromkeys(texts)))


def _closed_width(items: Items) -> int:
    """How many items make up one value, whatever it means: a call, an entry, words, a norm or an inner product."""
    head = ungrouped(items[0]) if items else None
    name = written_name(head) if head else None
    if name is None or name.primes or name.symbol.text == "d" or name.symbol.text in notation.ELEMENTARY:
        is_product = isinstance(head, Bracket) and head.opener == r"\langle" and len(head.items) == 2
        is_a_norm = head is not None and (norm := norm_of(head)) is not None and norm[1] is not None
        return int(isinstance(head, Label) or is_product or is_a_norm)
    following = bracket_of(items[1]) if items[1:] else None
    if (
        following
        and following.items
        and (len(following.items) > 1 or isinstance(following.items[0], Comparison | Command))
    ):
        return 2
    return int(name.below is not None and name.symbol.font != "bold")


def _operator(form: Form, sign: Items, scripts: Iterable[Node | None], body: Term, *variables: Node) -> Call:
    weight = Call(spell(Product(tuple(sign))), _letters(filter(None, scripts)), Form.OPAQUE)
    return Call(weight.name, (body, weight, *_letters(variables)), form)


def _scripts(head: Node) -> tuple[Node | None, Node | None]:
    return (head.below, head.above) if isinstance(head, Script) else (None, None)


def _is_d(items: Items, position: int) -> bool:
    """`dx`, or `d^n x`."""
    sign, following = items[position], items[position + 1 : position + 2]
    is_sign = is_symbol(sign.base if isinstance(sign, Script) and sign.below is None else sign, "d")
    return is_sign and any(written_name(each) or bracket_of(each) for each in following)


def _integral(reader: Translator, items: Items) -> Taken | None:
    head, depth = items[0], integrals.integral_signs(items[0])
    if not depth:
        return None
    if (plain := integrals.with_plain_differentials(items)) != items and (taken := _integral(reader, plain)):
        return integrals.taken_from(reader, items, plain, taken)
    if listing := _over_a_list(reader, items):
        return listing
    own, count = [], depth
    for position in range(1, len(items)):
        depth += integrals.integral_signs(items[position])
        if _is_d(items, position):
            own += [position] * (depth <= count)
            depth -= 1
        if not depth:
            break
    if len(own) < count:
        if any(is_symbol(each, "d") for item in items for each in walk(item)) or len(items) == 1:
            raise Uncheckable("the variable of the integral is not clear")
        return _operator(Form.TOTAL, [head], _scripts(head), reader.product(items[1:])), len(items)
    measured = integrals.measured_by(items[own[-1] + 1 :])
    start, end = own[0], own[-1] + 2 + bool(measured)
    integrand, used = (items[end:], len(items)) if start == 1 else (items[1:start], end)
    integrand = integrand[:-1] if integrand and is_symbol(integrand[-1], *spellings.TIMES) else integrand
    variables = [*(items[position + 1] for position in own), *measured]
    body = reader.product(integrand)
    return _operator(Form.TOTAL, [head, *items[start:end]], _scripts(head), body, *variables), used


def _over_a_list(reader: Translator, items: Items) -> Taken | None:
    r"""`\int \cdots \int f \, dx_1 \cdots dx_n` is one operator."""
    signs = tuple(takewhile(lambda item: integrals.integral_signs(item) or is_symbol(item, r"\ldots"), items))
    start = next((k for k in range(len(signs) + 1, len(items)) if _is_d(items, k)), len(items))
    tail = items[start:]
    variables = [item for item in tail if not is_symbol(item, "d", r"\ldots")]
    is_list = any(is_symbol(item, r"\ldots") for item in tail) and len(variables) == sum(
        is_symbol(x, "d") for x in tail
    )
    if not is_list or any(map(integrals.integral_signs, items[len(signs) :])):
        return None
    scripts = (script for sign in signs for script in _scripts(sign))
    return _operator(Form.TOTAL, [*signs, *tail], scripts, reader.product(items[len(signs) : start]), *variables), len(
        items
    )


def _sum(reader: Translator, items: Items) -> Taken | None:
    """A finite sum over an index stays what it is."""
    if ranges.operator_of(items[0]) != r"\sum" or len(items) == 1:
        return None
    if listing := _sums_over_a_list(reader, items):
        return listing
    below, above = _scripts(items[0])
    if not any(is_symbol(each, r"\infty") for each in walk(items[0])):
        try:
            taken = ranges.read(reader, items)
        except Uncheckable:
            taken = None
        sums = (each for each in subterms(taken[0]) if isinstance(each, Bind)) if taken else ()
        if taken and all(each.limits and build.INFINITY not in each.limits for each in sums):
            return taken
    variables = [each.operands[0] if isinstance(each, Comparison) else each for each in listed(below)] if below else []
    body = reader.product(items[1:])
    return _operator(Form.TOTAL, items[:1], (below, above), body, *variables), len(items)


def _sums_over_a_list(reader: Translator, items: Items) -> Taken | None:
    r"""`\sum_{z_1} \cdots \sum_{z_n}` is one operator."""
    signs = tuple(takewhile(lambda item: ranges.operator_of(item) in (r"\sum", r"\ldots"), items))
    gap = next((k for k, item in enumerate(signs[:-1]) if is_symbol(item, r"\ldots")), None)
    if gap is None or len(items) == gap + 2 or not _scripts(items[0])[0]:
        return None
    signs = signs[: gap + 2]
    scripts = [script for sign in signs for script in _scripts(sign)]
    entries = (written_name(x.operands[0] if isinstance(x, Comparison) else x) for x in scripts[::2] if x)
    first, *others = (entry and entry.below and entry.symbol for entry in entries)
    if not first or any(other != first for other in others):
        return None
    return _operator(Form.TOTAL, signs, scripts, reader.product(items[len(signs) :]), first), len(items)


def _derivative(reader: Translator, items: Items) -> Taken | None:
    head = ungrouped(items[0])
    if is_symbol(head.base if isinstance(head, Script) else head, r"\nabla", r"\partial") and items[1:]:
        operand = derivatives.operand_of(reader, items[1:])
        body, used = reader.unit(operand)
        if used < len(operand):
            reader.guesses.append("it is not clear how far the derivative reaches")
        return _operator(Form.SLOPE, [head], (), body, *filter(None, _scripts(head)[:1])), used + 1
    if not (isinstance(head, Command) and head.name == r"\frac"):
        return None
    top, bottom = map(factors, head.args)
    if not (derivatives.is_differential(top[0]) and derivatives.is_differential(bottom[0]) and bottom[1:]):
        return None
    operand = top[1:] or derivatives.operand_of(reader, items[1:])
    if not operand:
        raise Unread("the derivative lacks its operand")
    body = reader.product(operand)
    for sign, below in reversed(_first_derivatives(top[0], bottom)):
        variables = (each for each in below if not derivatives.is_differential(each))
        body = _operator(Form.SLOPE, [Command(r"\frac", (sign, Product(tuple(below))))], (), body, *variables)
    return body, 1 + len(operand) * (not top[1:])


def _first_derivatives(top: Node, bottom: Items) -> list[tuple[Node, Items]]:
    """One of a higher order as several of the first, where its denominator shows them."""
    with suppress(Uncheckable):
        sign = top.base if isinstance(top, Script) else top
        return [(sign, (sign, each)) for each in derivatives.in_turn(derivatives.variables_below(bottom), top)]
    return [(top, bottom)]


def _split(bracket: Bracket) -> tuple[Items, Items]:
    """What stands before the bar, and what is given."""
    cut = next((k for k, each in enumerate(bracket.separators, 1) if each in "|;"), len(bracket.items))
    return bracket.items[:cut], bracket.items[cut:]


def _named(node: Node) -> Items:
    return (node,) if written_name(node) else [each for part in parts(node) for each in _named(part)]


def _measured(measure: Node) -> tuple[Items, Items]:
    """The variables and the givens of `z ∼ q`, `q(z | x)` or `y | X`. A lone letter may be a parameter."""
    measure = ungrouped(measure)
    if isinstance(measure, Comparison) and measure.relations == (r"\sim",):
        return measure.operands[:1], _measured(measure.operands[1])[1]
    items = factors(measure)
    if len(items) == 2 and written_name(items[0]) and isinstance(items[1], Bracket) and items[1].opener == "(":
        variables, givens = _split(items[1])
        are_named = all(map(written_name, variables))
        return variables if are_named else (), givens if "|" in items[1].separators else ()
    return ((), _split(measure)[1]) if isinstance(measure, Bracket) and "|" in measure.separators else ((), ())


def _under(reader: Translator, moment: Term, measure: Node | None, givens: Items) -> Call:
    """The moment under its law. Only a variable that is given by itself, or given a value, is held fixed."""
    name = "P" + (f"_{{{spell(measure)}}}" if measure else "")
    name += rf"(\cdot \mid {', '.join(map(spell, givens))})" if givens else ""
    averaged, held = _measured(measure) if measure else ((), ())
    fixed = (
        side
        for each in (*givens, *held)
        for side in (each.operands if isinstance(each, Comparison) and each.relations == ("=",) else [each])
        if (written := written_name(side)) and written.above is None
    )
    names = (Var(found.subscripted) for node in averaged for x in _named(node) if (found := written_name(x)))
    named = [Call(AVERAGED, tuple(dict.fromkeys(names)), Form.OPAQUE)] * bool(averaged)
    weight = Call(name, (*_letters(filter(None, (measure, *givens))), *named), Form.OPAQUE)
    return Call(name, (moment, weight, *map(reader.term, fixed)), Form.UNDER)


def _moment(reader: Translator, items: Items) -> Taken | None:
    head = ungrouped(items[0])
    angles = ungrouped(head.base) if isinstance(head, Script) else head
    if isinstance(angles, Bracket) and angles.opener == r"\langle" and len(angles.items) == 1:
        below, above = _scripts(head)
        if below and is_symbol(below, *"nstT"):
            return part(head), 1  # it may be a quadratic variation
        return reader.raised(_under(reader, build.expectation(reader.term(angles.items[0])), below, ()), above), 1
    name = written_name(head)
    if name is None or name.accents or name.primes:
        return None
    name = _with_mark_as_measure(name)
    is_mean = name.symbol.text == "E" and name.below is not None and len(items) > 1
    if not (is_mean or moments.is_moment(reader, name, items[1:])):
        return None
    items, taken_in = moments.with_whole_operand(reader, name, items)
    op, bracket = notation.MOMENTS[name.symbol.text], bracket_of(items[1])
    if bracket is None and name.symbol.font == "bold":
        raise Uncheckable("the letter may be a matrix")
    if bracket is None:
        body, used = reader.bare_argument(items[1:])
        if op is not Op.EXPECTATION:
            reader.guesses.append("it is not clear how far the moment reaches")
        moment = build.apply(Op.VARIANCE if op is Op.COVARIANCE else op, body)
        return reader.raised(_under(reader, moment, name.below, ()), name.above), 1 + used
    (operands, givens), (mark, power) = _split(bracket), _scripts(items[1])
    args = [_at_given_values(reader, reader.term(each), givens) for each in operands]
    op = Op.VARIANCE if op is Op.COVARIANCE and len(args) == 1 else op
    is_bold = name.symbol.font == "bold" and op is not Op.EXPECTATION
    if len(args) != 1 + (op is Op.COVARIANCE) or mark or (isinstance(items[1], Script) and items[1].primes) or is_bold:
        raise Uncheckable("it may not be a moment")
    if power == Number("2") and op is Op.EXPECTATION and moments.is_raised_inside(reader, bracket):
        args, power = [reader.raised(args[0], power)], None
    whole = _under(reader, build.apply(op, *args), name.below, givens)
    return reader.raised(reader.raised(whole, name.above), power), 2 + taken_in


def _with_mark_as_measure(name: NameParts) -> NameParts:
    """The star of the bootstrap's E* names a law, as a subscript does."""
    if (
        not moments.names_a_measure(name.above)
        or name.above is None
        or (name.symbol.text in notation.PROBABILITIES and not is_label(name.above))
    ):
        return name
    return replace(name, below=Product((*filter(None, [name.below]), name.above)), above=None)


def _at_given_values(reader: Translator, operand: Term, givens: Items) -> Term:
    """Given D = 1 or μ = μ₀, the operand has that value. Under an operator or in an open part, D may be bound."""
    for given in givens:
        match given:
            case Comparison((variable, value), ("=",)) if name := written_name(variable):
                is_a_value = isinstance(value, Number) or (written_name(value) and not name.symbol.text.isupper())
                known = reader.term(variable) if is_a_value else None
                is_plain = all(call.form is Form.FUNCTION for call in calls_in(operand))
                if isinstance(known, Var) and is_plain and not has(operand, *Binder, *MOMENTS):
                    operand = replaced(operand, known, reader.term(value))
    return operand


def _summary(reader: Translator, items: Items) -> Taken | None:
    """The bias or the mean squared error of what has a hat, or a correlation, in terms of moments."""
    name, bracket = written_name(items[0]), bracket_of(items[1]) if items[1:] else None
    word = name.symbol.text.lower() if name and not (name.accents or name.primes) else ""
    if not (name and bracket and word in ("bias", "mse", "corr")) or "|" in bracket.separators:
        return None
    args, plain = list(map(reader.term, bracket.items)), _without_hat(bracket.items[0])
    if word == "corr" and len(args) == 2:
        spreads = build.mul(*(build.sqrt(build.apply(Op.VARIANCE, each)) for each in args))
        moment = build.div(build.apply(Op.COVARIANCE, *args), spreads)
    elif word != "corr" and len(args) == 1 and plain and not shows_matrices(args[0]):
        error = build.sub(args[0], reader.term(plain))
        moment = build.expectation(error if word == "bias" else build.power(error, build.TWO))
    else:
        return None
    return reader.raised(reader.raised(_under(reader, moment, name.below, ()), name.above), _scripts(items[1])[1]), 2


def _without_hat(estimator: Node) -> Node | None:
    r"""θ for `\hat\theta`, and f(x) for `\hat f(x)`."""
    head, *rest = factors(estimator)
    is_hatted = isinstance(head, Command) and head.name == r"\hat" and len(rest) <= 1 and all(map(bracket_of, rest))
    return Product((*parts(head), *rest)) if is_hatted else None


def _probability(reader: Translator, items: Items) -> Taken | None:
    name, bracket = written_name(items[0]), bracket_of(items[1]) if items[1:] else None
    name = name and _with_mark_as_measure(name)
    if not (name and bracket and name.symbol.text in notation.PROBABILITIES) or name.above or name.accents:
        return None
    events, givens = _split(bracket)
    if len(events) != 1 or not isinstance(events[0], Comparison) or bracket is not ungrouped(items[1]):
        return None
    if any(is_symbol(each, r"\infty") for each in walk(events[0])):
        return part(*items[:2]), 2  # the variable may be infinite
    if name.symbol.text == "p" and events[0].relations == ("=",):
        return part(*items[:2]), 2  # a mass or a density, of which logarithms and ratios are taken
    try:
        event = conditions.condition(reader, events[0])
    except (Unread, Uncheckable):
        return None
    chance = build.expectation(_at_given_values(reader, build.indicator(event), givens))
    return _under(reader, chance, name.below, givens), 2


def _inverse(reader: Translator, items: Items) -> Taken | None:
    name, argument = written_name(items[0]), ungrouped(items[1]) if items[1:] else None
    if not (
        name and name.above == Signed("-", Number("1")) and isinstance(argument, Bracket) and argument.opener == "("
    ):
        return None
    is_call = name.symbol.text in "fghFG" or len(argument.items) > 1
    return (Call(name.subscripted + INVERSE, tuple(map(reader.term, argument.items))), 2) if is_call else None


def _differential(reader: Translator, items: Items) -> Taken | None:
    """The `dy` of `f(y) dy = g(y) dy`."""
    is_last = len(items) == 2 and is_symbol(items[0], "d") and _is_d(items, 0)
    return (part(*items), 2) if is_last and "d" not in reader.usage.plain else None


def _marked(_: Translator, items: Items) -> Taken | None:
    head = items[0]
    return (part(*head.args), 1) if isinstance(head, Command) and head.name == AS_A_PART else None


def _logarithm_of_product(reader: Translator, items: Items) -> Taken | None:
    """Over any range, it is the sum of the logarithms."""
    if not (is_symbol(items[0], "log", "ln") and items[1:]):
        return None
    is_bracketed = isinstance(items[1], Bracket) and len(items[1].items) == 1
    sign, *body = factors(parts(items[1])[0]) if is_bracketed else items[1:]
    if not (
        isinstance(sign, Script) and is_symbol(sign.base, r"\prod") and body and _has_no_limits(reader, sign, body)
    ):
        return None
    total = replace(sign, base=Symbol(r"\sum")), items[0], Bracket("(", (Product(tuple(body)),), (), ")")
    return reader.product(total), 2 if is_bracketed else len(items)


def _has_no_limits(reader: Translator, sign: Script, body: Items) -> bool:
    """And each factor has what it runs over, so that there is no doubt where the product ends."""
    letters = _letters(x.operands[0] if isinstance(x, Comparison) else x for x in listed(sign.below or sign))
    if sign.above or set(letters).isdisjoint(_letters(body[-1:])):
        return False
    try:
        ranges.read(reader, (sign, *body))
    except Uncheckable:
        return True
    return False


def _nonlinear(reader: Translator, items: Items) -> Taken:
    """Equal operands give equal values, and no more is known."""
    if len(items) == 1:
        raise Unread("an operator lacks its operand")
    reader.guesses += ["terms may vanish in the limit"] * (ranges.operator_of(items[0]) == "lim")
    return Call(spell(items[0]), (reader.product(items[1:]), part(items[0]))), len(items)


_READERS = (
    *(_marked, _integral, _sum, _derivative, _moment, _summary, _probability, _inverse, _differential),
    _logarithm_of_product,
)
