"""The density of Y = g(X), for a monotone g: at g(x) it is the density of X over |g'(x)|."""

from symbolic.latex.syntax import factors, spell
from symbolic.meaning.binding.declarations import Fact
from symbolic.meaning.elaboration.usage import bracket_of
from symbolic.meaning.names import Name, written_name
from symbolic.meaning.posing import stated_ranges
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.probability import lowered
from symbolic.meaning.probability.lowered import Lowered
from symbolic.meaning.rewriting import calls_in, has, names_in
from symbolic.meaning.steps import Question, Route, Source
from symbolic.records import replace
from symbolic.terms import Apply, Call, Form, Num, Op, Term, Var, build, free_names, substitute

_INCREASING = (Op.NEG, Op.EXP, Op.LOG, Op.ARCTAN, Op.TANH, Op.SINH)


def read(setting: Setting, statement: Statement) -> Question | None:
    """`f_Y(y) = …` or `p(φ) = …`, where the variable is defined through one other."""
    items, right, scope = (
        factors(statement.left.node) if statement.left.node else (),
        statement.right.term,
        setting.scope,
    )
    head, bracket = (written_name(items[0]), bracket_of(items[1])) if len(items) == 2 else (None, None)
    if not (head and bracket and right and statement.relation == "=" and statement.is_first) or has(right, Op.IF):
        return None
    point = written_name(bracket.items[0]) if len(bracket.items) == 1 and bracket is items[1] else None
    if point is None or head.symbol.text not in ("f", "p") or head.accents or head.primes or head.above or point.above:
        return None
    variable = Var(spell(head.below) if head.below else point.subscripted)
    change = setting.unfolded(variable) if scope.definition(Name(variable.name)) else None
    sources = [name for name in sorted(names_in(change)) if scope.model(name) or name.is_capital] if change else []
    if change is None or len(sources) != 1 or sources[0].arity or has(change, Call):
        return None
    source, model = sources[0].variable, scope.model(sources[0])
    law = model.readings[0].law if model and model.readings else None
    is_positive = law is not None and law.lower == build.ZERO
    if not _is_monotone(change, source, is_positive=is_positive) or (law.discrete if law else head.symbol.text != "f"):
        return None
    density = Call("", (source, source), Form.DENSITY_OF) if law else Call(f"f_{source.name}", (source,))
    if law is None and density.name not in {call.name for call in calls_in(right)}:
        return None
    left = build.div(density, build.apply(Op.ABS, build.derivative(source, change)))
    definition = scope.definition(Name(variable.name))
    premises = {definition.text: definition.source} if definition else {}
    premises[rf"{point.subscripted} \text{{ is a value that }} {variable.name} \text{{ can take}}"] = Source()
    at = substitute(right, {point.subscripted: change})
    known = frozenset([Name(density.name), *names_in(change)])
    found = lowered.question(setting, statement, [Lowered(left, at, Route.CHANGE_OF_VARIABLE, (), premises, known)])
    if law is None:
        return found
    stated = [
        Fact(tuple(substitute(x, {point.subscripted: change}) for x in y.conditions), y.text) for y in statement.local
    ]
    if not _is_monotone(change, source, is_positive=False):  # the other branch has the same values
        stated += [Fact((build.positive(source),), "")] * bool(stated)
    return replace(found, provisos=tuple(stated_ranges.of_a_point(setting, stated, law, source, at)))


def _is_monotone(term: Term, variable: Var, *, is_positive: bool) -> bool:
    """One to one, at any rate: a chain of such functions, or a ratio of two lines."""
    if not isinstance(term, Apply):
        return term == variable
    varying = [arg for arg in term.args if variable.name in free_names(arg)]
    if len(varying) != 1:
        return term.op is Op.DIV and all(is_line(arg, variable) for arg in varying)
    if term.op is Op.POW and varying[0] == term.args[0]:
        exponent = term.args[1]
        is_even = not isinstance(exponent, Num) or exponent.value.numerator % 2 == 0
        if is_even and not (is_positive and varying[0] == variable):
            return False
    elif term.op not in (*_INCREASING, Op.ADD, Op.MUL, Op.DIV, Op.POW):
        return False
    return _is_monotone(varying[0], variable, is_positive=is_positive)


def is_line(term: Term, variable: Var) -> bool:
    if not isinstance(term, Apply) or variable.name not in free_names(term):
        return isinstance(term, Var | Num | Apply)
    varying = [arg for arg in term.args if variable.name in free_names(arg)]
    is_linear = term.op in (Op.ADD, Op.NEG) or (term.op is Op.MUL and len(varying) == 1)
    return is_linear and all(is_line(arg, variable) for arg in varying)
