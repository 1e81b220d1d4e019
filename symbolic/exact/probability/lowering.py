"""Terms to the normal form."""

from collections import Counter
from collections.abc import Mapping
from functools import reduce

from sympy import Add, Expr, Mul, Rational, S, Symbol, expand

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.probability.algebra import MarginalAlgebra
from symbolic.exact.probability.atoms import Entry, Marginal, OpenFunction, RandomName
from symbolic.exact.probability.derivatives import derivative
from symbolic.exact.probability.independence import Independences
from symbolic.exact.probability.totals import distinct, substituted, total
from symbolic.terms import Apply, Bind, Binder, Call, Event, Joint, Num, Op, Probability, Term, Var
from symbolic.terms.joint import variable_summed

_MOST_INTERSECTIONS = 256
_NOT_SMOOTH = (Op.ABS, Op.MAX, Op.MIN)

Bound = Mapping[str, Expr]
Indicator = dict[frozenset[Entry], int]  # a sum of whole multiples of the indicators of intersections


class MarginalLowering:
    def __init__(self, joint: Joint) -> None:
        independences: dict[str, Independences] = {}
        finite = {name: tuple(Rational(each.value) for each in values) for name, values in joint.finite}
        self.algebra = MarginalAlgebra(finite, independences)
        for law in {stated.law for stated in joint.independences}:
            own = (stated for stated in joint.independences if stated.law == law)
            independences[law] = Independences(
                (self._labels(stated.left), self._labels(stated.right), self._labels(stated.given)) for stated in own
            )

    def _labels(self, variables: frozenset[Var]) -> frozenset[RandomName]:
        return frozenset(RandomName(variable.name, self._each(variable.indices, {})) for variable in variables)

    def _each(self, terms: tuple[Term, ...], bound: Bound) -> tuple[Expr, ...]:
        return tuple(expand(self.lower(term, bound)) for term in terms)

    def lower(self, term: Term, bound: Bound) -> Expr:
        match term:
            case Num(value):
                return Rational(value)
            case Var(name, ()):
                return bound.get(name, Symbol(name))
            case Var(name, indices):
                return self.algebra.opaque(f"entry of {name}", *self._each(indices, bound))
            case Call(name, args):
                return self.algebra.symbol(OpenFunction(name, self._each(args, bound), (0,) * len(args)))
            case Apply(op, args):
                return self._applied(op, [self.lower(arg, bound) for arg in args])
            case Bind():
                return self._bound(term, bound)
            case Probability(law, of, given, parameters):
                atom = Marginal(law, frozenset(), self._each(parameters, bound), (0,) * len(parameters))
                if given:
                    self.algebra.used("the definition of conditional probability")
                whole, part = (self._chance(atom, Apply(Op.AND, events), bound) for events in ((*of, *given), given))
                return whole * self.algebra.power(part, S.NegativeOne)
        raise Unsupported("an event stands for a number")

    def _applied(self, op: Op, args: list[Expr]) -> Expr:
        algebra = self.algebra
        match op:
            case Op.ADD:
                return Add(*args)
            case Op.MUL:
                return Mul(*args)
            case Op.NEG:
                return -args[0]
            case Op.DIV:
                return args[0] * algebra.power(args[1], S.NegativeOne)
            case Op.POW:
                return algebra.power(*args)
            case Op.EXP | Op.E:
                return algebra.exp(args[0] if args else S.One)
            case Op.LOG:
                algebra.positive.add(args[0])
                atom = algebra.atoms.get(args[0])
                if isinstance(atom, OpenFunction) and len(set(atom.args) & algebra.ranges.keys()) == len(atom.args):
                    algebra.positive_functions.add(atom.name)
                return algebra.log(args[0])
            case Op.PI:
                algebra.positive.add(pi := algebra.opaque(op.name))
                return pi
        if op not in _NOT_SMOOTH:
            raise Unsupported(f"{op.name} beside an open law")
        return algebra.opaque(op.name, *args)

    def _bound(self, term: Bind, bound: Bound) -> Expr:
        algebra, limits = self.algebra, self._each(term.limits, bound)

        def body(value: Expr) -> Expr:
            return self.lower(term.body, {**bound, term.variable.name: value})

        if term.binder is Binder.DERIVATIVE:
            variable = Symbol(f"%d{len(bound)}#{len(algebra.atoms)}")
            return substituted(algebra, derivative(algebra, body(variable), variable), {variable: limits[0]})
        if term.binder is Binder.OVER_VALUES:
            if values := algebra.finite.get(name := variable_summed(term)):
                return Add(*map(body, values))
            return total(algebra, [variable := algebra.fresh(name)], body(variable))
        if term.binder not in (Binder.SUM, Binder.PRODUCT):
            raise Unsupported(f"{term.binder.name} beside an open law")
        if all(limit.is_Integer for limit in limits) and limits[1] - limits[0] < 12:
            written = (body(S(index)) for index in range(limits[0], limits[1] + 1))
            return Add(*written) if term.binder is Binder.SUM else Mul(*written)
        if limits[0] not in (0, 1) or not limits[1].is_Symbol or limits[1] in algebra.ranges.keys() | algebra.atoms:
            raise Unsupported("a sum that may be empty")
        algebra.positive.add(limits[1])
        each = body(variable := algebra.fresh((limits[0], limits[1])))
        if term.binder is Binder.SUM:
            return total(algebra, [variable], each)
        if not algebra.is_positive(each):
            raise Unsupported("a product of factors of unknown sign")
        return algebra.exp(total(algebra, [variable], algebra.log(each)))

    def _chance(self, atom: Marginal, event: Term, bound: Bound) -> Expr:
        indicator = self._indicator(event, bound)
        if len(indicator) > 1:
            self.algebra.used("inclusion and exclusion")
        return Add(*(times * self.algebra.over(atom, entries) for entries, times in indicator.items()))

    def _indicator(self, event: Term, bound: Bound) -> Indicator:
        match event:
            case Event(Var(name, indices), value):
                return {
                    frozenset([Entry(RandomName(name, self._each(indices, bound)), *self._each((value,), bound))]): 1
                }
            case Apply(Op.NOT, (inner,)):
                return _complement(self._indicator(inner, bound))
            case Apply(Op.AND, events):
                return reduce(_intersection, (self._indicator(each, bound) for each in events), _complement({}))
            case Apply(Op.OR, events):
                neither = Apply(Op.AND, tuple(Apply(Op.NOT, (each,)) for each in events))
                return _complement(self._indicator(neither, bound))
        raise TypeError(f"not an event: {event}")


def _complement(indicator: Indicator) -> Indicator:
    result = Counter({frozenset[Entry](): 1})
    result.subtract(indicator)
    return {entries: times for entries, times in result.items() if times}


def _intersection(first: Indicator, second: Indicator) -> Indicator:
    result = Counter[frozenset[Entry]]()
    for ours, times in first.items():
        for theirs, more in second.items():
            gaps = (a.value - b.value for a in ours for b in theirs if a.label == b.label)
            if not any(gap.is_number and gap != 0 for gap in gaps):
                result[distinct(list(ours | theirs))] += times * more
    if len(result) > _MOST_INTERSECTIONS:
        raise Unsupported("too many events")
    return {entries: times for entries, times in result.items() if times}
