"""A remainder in O or o: the difference of the sides, over what stands in it, stays bounded or tends to zero."""

from collections.abc import Sequence
from math import factorial

from symbolic.latex import Chain, Link, print_term
from symbolic.latex.syntax import Bracket, Node, Signed, Sum, Symbol, factors, is_symbol, ungrouped, walk
from symbolic.meaning.binding.scope import Lasts
from symbolic.meaning.elaboration.translator import Translator
from symbolic.meaning.names import Name
from symbolic.meaning.notation import ORDER_SYMBOLS
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.probability import lowered
from symbolic.meaning.probability.declarations import Approach
from symbolic.meaning.probability.lowered import Lowered
from symbolic.meaning.rewriting import calls_in, has
from symbolic.meaning.steps import Doubt, Question, Route, Source, Uncheckable, Unread, Weight
from symbolic.records import replace
from symbolic.terms import Apply, Bind, Binder, Call, Num, Op, Relation, Term, Var, build, free_names, subterms

_NO_LIMIT = "the text does not say in which limit its remainder is meant"
_LARGE = frozenset("nNmMkT")


def note_approach(setting: Setting, chains: Sequence[Chain]) -> bool:
    r"""Whether the formula is `x \to 0`."""
    sides = [chain.sides[0] for chain in chains if not chain.signs]
    nodes = [side.node for side in sides if side and side.node]
    if len(chains) != 2 or len(nodes) != 2 or chains[1].link is not Link.ARROW:
        return False
    try:
        variable, point = map(Translator(setting.usage).term, nodes)
    except (Unread, Uncheckable):
        return False
    if not isinstance(variable, Var) or variable.indices or free_names(point):
        return False
    setting.scope.declare(Approach(variable, point, rf"{variable.name} \to {print_term(point)}"), Lasts.TOPIC)
    return True


def _split(node: Node | None) -> tuple[tuple[Node, ...], tuple[str, Node] | None]:
    """The other terms, and the letter and argument of the remainder that ends the sum."""
    node = ungrouped(node) if node else None
    terms = node.terms if isinstance(node, Sum) else (node,) if node else ()
    items = factors(last.body if isinstance(last := terms[-1], Signed) else last) if terms else ()
    match items:
        case (Symbol("O" | "o" as letter), Bracket("(" | "[", (argument,))):
            return terms[:-1], (letter, argument)
    return terms, None


def has_remainder(statement: Statement) -> bool:
    return statement.relation == "=" and any(_split(side.node)[1] for side in (statement.left, statement.right))


def ask(setting: Setting, statement: Statement) -> Question:
    (lefts, earlier), (rights, remainder) = _split(statement.left.node), _split(statement.right.node)
    has_others = any(is_symbol(x, *ORDER_SYMBOLS) for term in (*lefts, *rights) for x in walk(term))
    if remainder is None or earlier not in (None, remainder) or has_others:
        raise Uncheckable("it goes from one remainder to another")
    reader = Translator(setting.usage)
    left, right = (reader.sum(terms) if terms else build.ZERO for terms in (lefts, rights))
    gap, bound = build.sub(left, right), reader.term(remainder[1])
    approach, is_stated = _approach(setting, bound, gap)
    sides = [setting.unfolded(side) or side for side in (left, right)]
    premises, name = {approach.text: approach.source}, approach.variable.name
    found = lowered.question(setting, statement, [_by_limit(gap, bound, remainder[0], approach, premises)])
    if (order := _order(bound, approach)) and not any(_divides_by(side, name) for side in sides):
        first, second = (_taylor(side, approach.variable, order + (remainder[0] == "o")) for side in sides)
        functions = [{Name(call.name) for call in calls_in(side)} for side in sides]
        series = Lowered(
            first, second, Route.REMAINDER, (), premises, frozenset({Name(name), *functions[0] & functions[1]})
        )
        found = _with_series(found, lowered.question(setting, statement, [series]), build.add(*sides), name)
    if setting.lenient and (loose := (free_names(sides[0]) ^ free_names(sides[1])) - {name}):
        found = found.doubting(Doubt("new-letter", f"{min(loose)} may vary with {name}", weight=Weight.FIRM, open=True))
    if not is_stated and name not in free_names(sides[1]):
        found = found.doubting(
            Doubt("unstated-limit", f"the text does not say that {approach.text}", weight=Weight.FIRM)
        )
    return found


def _by_limit(gap: Term, bound: Term, letter: str, approach: Approach, premises: dict[str, Source]) -> Lowered:
    """The bound's share of the two sizes is always finite. It stays above 0 for O, and tends to 1 for o."""
    share = build.div(build.apply(Op.ABS, bound), build.add(*(build.apply(Op.ABS, each) for each in (bound, gap))))
    limit = Bind(Binder.LIMIT, approach.variable, share, (approach.point,))
    relation, right = (Relation.GREATER, build.ZERO) if letter == "O" else (Relation.EQUAL, build.ONE)
    return Lowered(limit, right, Route.REMAINDER, (), premises, relation=relation)


def _order(bound: Term, approach: Approach) -> int | None:
    """Of a small whole power, at 0."""
    powers = {approach.variable: 1} | {build.power(approach.variable, build.num(k)): k for k in range(2, 5)}
    return powers.get(bound) if approach.point == build.ZERO else None


def _divides_by(side: Term, name: str) -> bool:
    return any(name in free_names(x.args[1]) for x in subterms(side) if isinstance(x, Apply) and x.op is Op.DIV)


def _taylor(side: Term, variable: Var, count: int) -> Term:
    """The first terms of its series at 0."""
    terms = []
    for order in range(count):
        power = build.div(build.power(variable, build.num(order)), build.num(factorial(order)))
        terms.append(build.mul(power, build.at(side, variable, build.ZERO)))
        side = build.derivative(variable, side)
    return build.add(*terms)


def _with_series(by_limit: Question, by_series: Question, sides: Term, name: str) -> Question:
    """The two series make the plainer counterexample. They are a proof only of what is smooth for sure."""
    powers = (part for part in subterms(sides) if isinstance(part, Apply) and part.op is Op.POW)
    roots = (x.args[0] for x in powers if not (isinstance(x.args[1], Num) and x.args[1].value.denominator == 1))
    is_smooth = not (has(sides, Op.ABS, Op.IF, Op.MAX, Op.MIN) or any(name in free_names(base) for base in roots))
    attempts = tuple(
        replace(x, supposes="" if is_smooth else f"it is smooth at {name} = 0") for x in by_series.attempts
    )
    if not has(sides, Call):
        return replace(by_series, attempts=(*attempts, *by_limit.attempts))
    doubts = [Doubt("particular-function", "its functions may be particular ones")] * by_series.lenient
    return replace(by_series, attempts=attempts).doubting(*doubts)


def _approach(setting: Setting, bound: Term, gap: Term) -> tuple[Approach, bool]:
    """Unless the text says otherwise, a size grows and any other letter shrinks."""
    stated, names = setting.scope.get(Approach), free_names(bound)
    if stated and stated.variable.name in (names or free_names(gap)):
        return stated, True
    if len(names) != 1 or setting.scope.definition(Name(name := min(names))):
        raise Uncheckable(_NO_LIMIT)
    match bound:
        case Apply(Op.POW, (_, Apply(Op.NEG))) | Apply(Op.DIV, (Num(), _)):
            point: Term = build.INFINITY
        case _ if name in _LARGE:
            point = build.INFINITY
        case Var() | Apply(Op.POW, (Var(), Num())):
            point = build.ZERO
        case _:
            raise Uncheckable(_NO_LIMIT)
    return Approach(Var(name), point, rf"{name} \to {print_term(point)}", source=Source()), False
