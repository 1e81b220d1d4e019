"""Entropy, cross-entropy, mutual information and divergence, as the sums that define them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbolic.latex.syntax import Bracket, Node, Script, Symbol, factors, is_symbol, walk
from symbolic.meaning import notation
from symbolic.meaning.elaboration.calls import log_base
from symbolic.meaning.elaboration.usage import bracket_of
from symbolic.meaning.names import NameParts, names_a_divergence, written_name
from symbolic.meaning.probability import events
from symbolic.meaning.probability.expectations import Weight, distribution, mean
from symbolic.meaning.steps import Uncheckable
from symbolic.records import replace
from symbolic.terms import Event, Op, Probability, Term, Var, build, substitute
from symbolic.terms.joint import probabilities_in

if TYPE_CHECKING:
    from symbolic.meaning.elaboration.translator import Items, Taken
    from symbolic.meaning.probability.translator import LawTranslator


def read(reader: LawTranslator, items: Items) -> Taken | None:
    name, bracket = (written_name(items[0]), bracket_of(items[1])) if items[1:] else (None, None)
    if name is None or bracket is None or not bracket.items or name.accents or name.above or name.primes:
        return None
    if name.subscripted in reader.functions:
        return None
    if names_a_divergence(name, bracket):
        value, reader.met_divergence = _cross(reader, bracket, relative=True), True
    elif name.symbol.text in ("H", "h") and name.below is None and _are_laws(reader, bracket):
        value = build.neg(_cross(reader, bracket, relative=False))
    elif name.symbol.text in ("H", "h", "I") and name.below is None and _are_variables(reader, name, bracket):
        value = _of_variables(reader, name.symbol.text, bracket)
    else:
        return None
    reader.met_law = True
    return reader.raised(value, items[1].above if isinstance(items[1], Script) else None), 2


def _are_laws(reader: LawTranslator, bracket: Bracket) -> bool:
    names = (written_name(factors(item)[0]) for item in bracket.items)
    return bracket.separators in ((), (",",)) and all(
        name and (reader.law(name) or name.symbol.font == "cal") for name in names
    )


def _are_variables(reader: LawTranslator, name: NameParts, bracket: Bracket) -> bool:
    """h(X) is as often any function of X, and I(θ) is Fisher's information."""
    first = written_name(bracket.items[0])
    is_value = first is not None and first.symbol.text in "xyz" and name.symbol.text != "h"
    if first is None or not (first.symbol.text.isupper() or (is_value and (bracket.separators or first.symbol.font))):
        return False
    if name.symbol.text == "I":
        return bracket.separators[:1] == (";",) or (bracket.separators == (",",) and first.symbol.text.isupper())
    is_side = any(factors(side)[1:] == (bracket,) for side in reader.sides[:1]) and first.subscripted in reader.random
    is_of_value = first.symbol in (part for side in reader.sides[1:] for part in walk(side))
    return (
        name.symbol.text == "H" or bool(name.symbol.font) or "|" in bracket.separators or (is_side and not is_of_value)
    )


def _log(reader: LawTranslator, argument: Term) -> Term:
    """To the base that the statement's other logarithms have."""
    marked = (part for side in reader.sides for part in walk(side) if isinstance(part, Script) and part.below)
    base = next((reader.term(part.below) for part in marked if part.below and is_symbol(part.base, "log")), None)
    written = (x for x in ("ln", "lg") if any(is_symbol(part, x) for side in reader.sides for part in walk(side)))
    base = base or log_base(reader, next(written, "log"), argument)
    value = build.apply(Op.LOG, argument)
    return build.div(value, build.apply(Op.LOG, base)) if base else value


def _cross(reader: LawTranslator, bracket: Bracket, *, relative: bool) -> Term:
    """The mean under the first law of the logarithm of the second, or of the ratio of the two."""
    (values, first), (others, second) = _laws(reader, bracket.items[0], bracket.items[-1])
    if len(values) != len(others) or any(value.indices for value in others if values != others):
        raise Uncheckable("the two laws are not of the same variables")
    if set(values) != set(others):
        if values[0].name == notation.DUMMY:
            values, first = others, substitute(first, {notation.DUMMY: others[0]})
        elif others[0].name == notation.DUMMY:
            second = substitute(second, {notation.DUMMY: values[0]})
        else:
            raise Uncheckable("the two laws are not of the same variables")
    return mean((values, first), _log(reader, build.div(first, second) if relative else second))


def _laws(reader: LawTranslator, *nodes: Node) -> list[Weight]:
    """A law that is written as a bare letter is of the same variables as the other one."""
    found: dict[Node, Weight | None] = {}
    for node in nodes:
        try:
            found[node] = distribution(reader, node)
        except Uncheckable:
            if written_name(node) is None:
                found[node] = None
    known = next(filter(None, found.values()), None)
    of = [Symbol(value.name) for value in known[0] if not value.indices] if known else [Symbol("x")]
    weights = [found[node] if node in found else distribution(reader, node, of=of) for node in nodes]
    if weights[0] and not weights[1] and written_name(nodes[1]) is None:
        product = reader.term(nodes[1])
        weights[1] = (weights[0][0], product) if any(probabilities_in(product)) else None
    if not all(weights):
        raise Uncheckable("a divergence or entropy is of something that is not known to be a law")
    return list(filter(None, weights))


def _of_variables(reader: LawTranslator, letter: str, bracket: Bracket) -> Term:
    cut = bracket.separators.index("|") + 1 if "|" in bracket.separators else len(bracket.items)
    separators = (";",) if letter == "I" and bracket.separators == (",",) else bracket.separators[: cut - 1]
    head = replace(bracket, items=bracket.items[:cut], separators=separators)
    first, _, second = (events.listed_events(reader, part) for part in events.parted(head))
    given = events.listed_events(reader, bracket.items[cut:])
    if bool(second) != (letter == "I") or {*bracket.separators[cut:]} - {","} or not all(map(_is_free, first + second)):
        raise Uncheckable(f"the arguments of {letter} are not the usual ones")
    random = tuple(event for event in dict.fromkeys(first + second + given) if _is_free(event))
    if len(random) < len([event for event in first + second + given if _is_free(event)]):
        raise Uncheckable(f"a variable stands twice in {letter}")
    values = [event.value for event in random if isinstance(event, Event) and isinstance(event.value, Var)]
    if letter != "I" or any(is_symbol(part, "H") for side in reader.sides for part in walk(side)):
        (reader.continuous if letter == "h" else reader.under_entropy).update(value.name for value in values)
    weight = values, Probability("p", random, tuple(event for event in given if not _is_free(event)))
    alone = Probability("p", first, given)
    if letter != "I":
        return build.neg(mean(weight, _log(reader, alone)))
    return mean(weight, _log(reader, build.div(Probability("p", first, second + given), alone)))


def _is_free(event: Term) -> bool:
    return isinstance(event, Event) and event.value == event.variable
