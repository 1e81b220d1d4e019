"""A mean as the integral or sum against a density that its step shows, and a divergence as a mean."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from symbolic.latex.syntax import (
    Bracket,
    Command,
    Comparison,
    Label,
    Node,
    Product,
    Script,
    Signed,
    Symbol,
    factors,
    is_symbol,
    parts,
    spell,
    ungrouped,
    walk,
)
from symbolic.meaning.elaboration.integrals import integral_signs
from symbolic.meaning.elaboration.ranges import operator_of
from symbolic.meaning.names import Name, names_a_divergence, written_name
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.skeletons.respellings import everywhere
from symbolic.records import record, replace

_DENSITIES = ("f", "p", "q", "P", r"\pi")
_VARIABLES = "uvwxyzUVWXYZ"
_ANY_POINT = Label(r"\cdot")
_Call = tuple[Node, Bracket]


@record
class _Total:
    """An integral or a sum over all the values of a variable."""

    sign: Node
    differential: tuple[Node, ...]
    variable: Node
    calls: tuple[_Call, ...]  # those in it whose first argument is the variable

    def of(self, density: _Call, operand: Node) -> Node:
        whole = Product((self.sign, *density, Bracket("(", (operand,), (), ")"), *self.differential))
        return Bracket("(", (whole,), (), ")")


def written_out(setting: Setting, left: Node, right: Node) -> Iterator[tuple[Node, Node, tuple[str, ...]]]:
    """The sides, and what that takes for granted."""
    if not any(is_symbol(x, "E", "KL", "D") for side in (left, right) for x in walk(side)):
        return
    word = next((x for side in (left, right) for x in walk(side) if is_symbol(x, "log", "ln")), None)
    sides = [everywhere(side, lambda x: _divergences(x, word)) if word else side for side in (left, right)]
    if sides != [left, right]:
        yield sides[0], sides[1], ()
    total = next((total for side in sides for node in walk(side) for total in _totals(node)), None)
    premises: dict[str, None] = {}
    changed = [everywhere(side, lambda x: _means(setting, x, total, premises)) if total else side for side in sides]
    if changed != sides:
        yield changed[0], changed[1], tuple(premises)


def _call(node: Node) -> _Call | None:
    match factors(node):
        case head, Bracket("(") as bracket if written_name(head) and bracket.items:
            return head, bracket
    return None


def _before_the_bar(bracket: Bracket) -> Sequence[Node]:
    return bracket.items[: next((k for k, each in enumerate(bracket.separators, 1) if each in "|;"), None)]


def _divergences(node: Node, logarithm: Node) -> Node:
    """Of two densities that show the same variables."""
    items = list(parts(node))
    for position, (head, bracket) in enumerate(pairwise(items) if isinstance(node, Product) else ()):
        if (name := written_name(head)) and isinstance(bracket, Bracket) and names_a_divergence(name, bracket):
            first, second = map(_call, bracket.items)
            if first and second and _before_the_bar(first[1]) == _before_the_bar(second[1]):
                ratio = Product((logarithm, Command(r"\frac", bracket.items)))
                mean = Script(Symbol("E", "bb"), bracket.items[0]), Bracket("[", (ratio,), (), "]")
                return Product((*items[:position], *mean, *items[position + 2 :]))
    return node


def _totals(node: Node) -> Iterator[_Total]:
    items = node.items if isinstance(node, Product) else ()
    for position, sign in enumerate(items):
        rest = items[position + 1 :]
        below, above = (sign.below, sign.above) if isinstance(sign, Script) else (None, None)
        variable, differential = None, tuple[Node, ...]()
        if integral_signs(sign) == 1 and _is_everywhere(below, above) and not any(map(integral_signs, rest)):
            differential = next((x for x in pairwise(rest) if operator_of(x[0]) == "d" and written_name(x[1])), ())
            variable = differential[1] if differential else None
        elif operator_of(sign) == r"\sum" and below and not above:
            variable = below.operands[0] if isinstance(below, Comparison) and below.relations == (r"\in",) else below
        if variable and written_name(variable):
            pairs = (x for part in walk(Product(rest)) if isinstance(part, Product) for x in pairwise(part.items))
            calls = (x for pair in pairs if (x := _call(Product(pair))) and x[1].items[0] == variable)
            yield _Total(sign, differential, variable, tuple(dict.fromkeys(calls)))


def _is_everywhere(below: Node | None, above: Node | None) -> bool:
    """Over the whole line, or over a set that is only named: a capital, or the variable itself."""
    if above:
        return below == Signed("-", Symbol(r"\infty")) and ungrouped(above) in (
            parts(below)[0],
            replace(below, sign="+"),
        )
    name = written_name(below) if below else None
    return below is None or (name is not None and name.symbol.text not in "ABCDE" and not name.below)


def _means(setting: Setting, node: Node, total: _Total, premises: dict[str, None]) -> Node:
    items = list(parts(node))
    for position, (head, bracket) in enumerate(pairwise(items) if isinstance(node, Product) else ()):
        name = written_name(head)
        if not (name and name.symbol.text == "E" and not (name.above or name.accents or name.primes)):
            continue
        if not (isinstance(bracket, Bracket) and bracket.opener in ("(", "[", r"\{") and len(bracket.items) == 1):
            continue
        operand = bracket.items[0]
        found = _named(name.below, total) if name.below else None
        if found is None and (found := _unnamed(setting, name.below, operand, total)):
            premises[rf"{spell(Product(found[1]))} \text{{ is the density of }} {spell(found[0])}"] = None
        if found:
            averaged, density = found
            operand = _renamed(operand, (averaged,), total.variable)
            return Product((*items[:position], total.of(density, operand), *items[position + 2 :]))
    return node


def _named(measure: Node, total: _Total) -> tuple[Node, _Call] | None:
    """The variable and the density of `q(z | x)`, `z ∼ q`, `Z ∼ q(⋅ | x)` or `q`."""
    averaged, law = total.variable, ungrouped(measure)
    if isinstance(law, Comparison) and law.relations == (r"\sim",):
        averaged, law = law.operands
        if averaged not in (total.variable, _capital(total.variable)):
            return None
    law = _renamed(law, (_ANY_POINT, averaged), total.variable)
    if call := _call(law):
        return (averaged, call) if _before_the_bar(call[1]) == (total.variable,) else None
    calls = [each for each in total.calls if each[0] == law and len(_before_the_bar(each[1])) == 1]
    return (averaged, calls[0]) if len(calls) == 1 else None


def _unnamed(setting: Setting, measure: Node | None, operand: Node, total: _Total) -> tuple[Node, _Call] | None:
    """The one density in the integral is that of the one variable in the mean, under the parameter that it shows."""
    averaged = _capital(total.variable)
    symbols = {x for x in walk(operand) if is_symbol(x, *_VARIABLES)}
    calls = [x for x in total.calls if operator_of(x[0]) in _DENSITIES and len(_before_the_bar(x[1])) == 1]
    if averaged == total.variable or len(calls) != 1 or symbols != {x for x in walk(averaged) if isinstance(x, Symbol)}:
        return None
    given = [x for part in (*calls[0][1].items[1:], *parts(calls[0][0])[1:]) for x in walk(part)]
    is_conditional = any(is_symbol(x, *_VARIABLES) and x not in symbols for x in given)
    is_another = (measure is not None and measure not in given) or setting.scope.model(Name(spell(averaged)))
    return None if is_conditional or is_another or averaged not in walk(operand) else (averaged, calls[0])


def _capital(variable: Node) -> Node:
    return everywhere(
        variable, lambda x: replace(x, text=x.text.upper()) if isinstance(x, Symbol) and x.text in _VARIABLES else x
    )


def _renamed(node: Node, old: Sequence[Node], new: Node) -> Node:
    return everywhere(node, lambda x: new if x in old else x)
