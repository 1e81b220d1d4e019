"""Holds the engine against brute force in rationals, at small sample sizes.

SYMBOLIC_EXACT_CASES sets how many expressions each test generates, and SYMBOLIC_EXACT_SEED which ones.
"""

import math
import operator
import os
from fractions import Fraction
from itertools import product

from hypothesis import HealthCheck, Phase, event, given, seed, settings
from hypothesis import strategies as st

from symbolic.exact import Unsupported, prove
from symbolic.exact.expressions import nodes
from symbolic.exact.setting import set_up
from symbolic.terms import Apply, Bind, Binder, Claim, Context, Model, Num, Op, Relation, Var
from symbolic.terms import children as children_of
from symbolic.terms.build import ONE, TWO, ZERO, add, apply, at_most, is_integer, mul, num, power, sub

CASES = int(os.environ.get("SYMBOLIC_EXACT_CASES", "100"))
SEED = int(os.environ.get("SYMBOLIC_EXACT_SEED", "1"))
SETTINGS = settings(
    max_examples=CASES,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate, Phase.shrink],
)

N, K, A, Y = Var("N"), Var("k"), Var("a"), Var("Y")
# `x` is an i.i.d. sample and `Y` depends on it; `w` is fixed; the free index `k` lies in the sample.
CONTEXT = Context(
    conditions=(is_integer(N), at_most(ONE, N), is_integer(K), at_most(ONE, K), at_most(K, N)),
    models=(Model(Var("x", (Var("i"),))), Model(Y)),
)
LAW = ((-1, Fraction(1, 3)), (2, Fraction(2, 3)))
POINTS = [{"N": n, "k": k, "a": a} for n, k, a in ((1, 1, 3), (2, 1, -2), (3, 3, 5), (3, 2, -1))]


def terms(draw, depth, indices=(), averaged=False):
    """Inside an expectation every index stays in the sample, which keeps the outcomes few."""

    def pick(*options):
        return options[draw(st.integers(0, len(options) - 1))]

    def index():
        plain = pick(*reversed(indices), *indices[-1:], K, ONE, N)
        return plain if averaged else pick(plain, plain, plain, add(plain, ONE), sub(add(N, ONE), plain))

    def inner():
        return terms(draw, depth - 1, indices, averaged)

    kind = pick("leaf", "sum", "times", "sum", "mean", "plus", "square", "if", "abs", "product", "variance", "max")
    if depth == 0 or kind == "leaf":
        name = pick("x", "x", "w", "x", "other")
        return pick(A, Y, N, TWO, *indices) if name == "other" else Var(name, (index(),))
    if kind in ("sum", "product", "max"):
        variable = pick(Var(f"i{len(indices)}"), Var(f"i{len(indices)}"), Var("i0"))  # the last one may shadow
        ranges = [(ONE, N)] * 4 + [(ONE, outer) for outer in (*indices[-1:], K)]
        if kind != "max":
            ranges += [(TWO, N), (ONE, sub(N, ONE)), (num(3), N), *((add(outer, ONE), N) for outer in indices[-1:])]
            ranges += [] if averaged else [(ZERO, N), (ONE, add(N, ONE))]
        binder = {"sum": Binder.SUM, "product": Binder.PRODUCT, "max": Binder.MAXIMUM}[kind]
        limits = pick(*ranges)
        return Bind(binder, variable, terms(draw, depth - 1, (*indices, variable), averaged), limits)
    if kind in ("mean", "variance"):
        body = terms(draw, depth - 1, indices, True)
        return apply(Op.EXPECTATION if kind == "mean" else Op.VARIANCE, body, *pick((), (), (), (Y,)))
    if kind == "if":
        condition = apply(pick(Op.EQUAL, Op.UNEQUAL, Op.LESS, Op.LESS_EQUAL), index(), index())
        return apply(Op.IF, condition, inner(), pick(ZERO, ZERO, A))
    if kind == "abs":
        return apply(Op.ABS, sub(inner(), inner()))
    return (
        power(inner(), TWO) if kind == "square" else pick(*[mul] if kind == "times" else [add, sub])(inner(), inner())
    )


@st.composite
def expressions(draw):
    return terms(draw, draw(st.integers(2, 3)))


def perturbed(draw, term):
    """The same term with one part changed."""
    parts = list(children_of(term))
    if not parts or draw(st.integers(0, 3)) == 0:
        return changed_here(draw, term)
    position = draw(st.integers(0, len(parts) - 1))
    parts[position] = perturbed(draw, parts[position])
    if isinstance(term, Bind):
        return Bind(term.binder, term.variable, parts[0], tuple(parts[1:]))
    return Var(term.name, tuple(parts)) if isinstance(term, Var) else Apply(term.op, tuple(parts))


def changed_here(draw, term):
    if isinstance(term, Bind):
        at_one_index = Bind(Binder.SUM, term.variable, term.body, (K, K))
        return draw(st.sampled_from([mul(N, at_one_index), Bind(term.binder, term.variable, term.body, (ONE, K))]))
    if isinstance(term, Apply) and term.op in (Op.EXPECTATION, Op.ABS):
        body = term.args[0]
        is_compound = isinstance(body, Apply) and body.op in (Op.MUL, Op.ADD)
        return Apply(body.op, tuple(apply(term.op, arg) for arg in body.args)) if is_compound else body
    if isinstance(term, Apply) and term.op in COMPARISONS:
        return Apply(draw(st.sampled_from(list(COMPARISONS))), term.args)
    return draw(st.sampled_from([ONE, K, N]))


@st.composite
def near_misses(draw):
    term = draw(expressions())
    return term, draw(st.sampled_from([Relation.EQUAL, Relation.EQUAL, Relation.LESS_EQUAL])), perturbed(draw, term)


COMPARISONS = {Op.EQUAL: operator.eq, Op.UNEQUAL: operator.ne, Op.LESS: operator.lt, Op.LESS_EQUAL: operator.le}
OPERATIONS = {
    **COMPARISONS,
    Op.ADD: lambda *values: sum(values),
    Op.MUL: lambda *values: math.prod(values),
    Op.NEG: operator.neg,
    Op.POW: operator.pow,
    Op.ABS: abs,
    Op.IF: lambda condition, then, otherwise: then if condition else otherwise,
}
FOLDS = {Binder.SUM: sum, Binder.PRODUCT: math.prod, Binder.MAXIMUM: max}
NODE_FOLDS = {nodes.SumNode: sum, nodes.ProductNode: math.prod, nodes.Maximum: max, nodes.Minimum: min}


class Outside(Exception):
    """An entry that the enumeration does not cover."""


def entry(name, index, sample):
    if name == "w":
        return (index * index * 3 + index) % 7 - 3
    if not -1 <= index <= len(sample) - 2:
        raise Outside
    return sample[index]


def y_of(sample):
    return sample[1] * sample[2]


OBSERVED = (2, -1, 2, 2, -1, -1, 2)


def mean(value, conditions, sample):
    """Over entries 1 to 3 of the sample. An entry that is missing from an outcome raises Outside."""
    known = [condition(sample) for condition in conditions]
    total = weight = 0
    for outcome in product(LAW, repeat=3):
        other = Outcome(x for x, _ in outcome)
        if [condition(other) for condition in conditions] == known:
            chance = math.prod(p for _, p in outcome)
            total, weight = total + chance * value(other), weight + chance
    return total / weight


class Outcome:
    def __init__(self, values):
        self.values = tuple(values)

    def __len__(self):
        return 5

    def __getitem__(self, index):
        if index < 1:
            raise Outside
        return self.values[index - 1]


def brute(term, names, sample):
    match term:
        case Num(value):
            return int(value)
        case Var(name, ()):
            return y_of(sample) if name == "Y" else names[name]
        case Var(name, (index,)):
            return entry(name, brute(index, names, sample), sample)
        case Bind(binder, variable, body, limits):
            lower, upper = (brute(limit, names, sample) for limit in limits)
            if binder is Binder.MAXIMUM and upper < lower:
                raise Outside
            return FOLDS[binder](brute(body, {**names, variable.name: i}, sample) for i in range(lower, upper + 1))
        case Apply(Op.EXPECTATION | Op.VARIANCE as op, (body, *given)):
            conditions = [lambda other, one=one: brute(one, names, other) for one in given]
            first = mean(lambda other: brute(body, names, other), conditions, sample)
            if op is Op.EXPECTATION:
                return first
            return mean(lambda other: (brute(body, names, other) - first) ** 2, conditions, sample)
    return OPERATIONS[term.op](*(brute(arg, names, sample) for arg in term.args))


def value_of(expr, names, sample):
    """The same for a normal form. Sealed variables are read as the variables that they stand for."""

    def of(part, other=sample):
        return value_of(part, names, other)

    if expr.is_Rational:
        return expr.p if expr.q == 1 else Fraction(expr.p, expr.q)
    if expr.is_Symbol:
        return y_of(sample) if expr.name.endswith("Y") else names[expr.name]
    if nodes.is_entry(expr):
        return entry(expr.func.__name__[-3], int(of(expr.args[0])), sample)
    if isinstance(expr, nodes.Bound):
        lower, upper = (int(of(limit)) for limit in expr.limits)
        values = (value_of(expr.body, {**names, expr.variable.name: i}, sample) for i in range(lower, upper + 1))
        return NODE_FOLDS[type(expr)](values)
    if isinstance(expr, nodes.Expectation):
        conditions = [lambda other, one=one: of(one, other) for one in expr.given]
        return mean(lambda other: of(expr.body, other), conditions, sample)
    if expr.is_Mul and any(of(factor) == 0 for factor in expr.args if is_condition(factor)):
        return 0  # a case that does not apply need not be defined
    return applied(type(expr).__name__, [of(arg) for arg in expr.args])


def is_condition(expr):
    is_compound = expr.is_Add or expr.is_Mul
    return all(map(is_condition, expr.args)) if is_compound else expr.is_Integer or isinstance(expr, nodes.Indicator)


def applied(name, args):
    table = {
        "Add": lambda *values: sum(values),
        "Mul": lambda *values: math.prod(values),
        "Pow": lambda base, exponent: Fraction(base) ** exponent,
        "Abs": abs,
        "Above": lambda value: int(value > 0),
        "Vanishes": lambda value: int(value == 0),
        "factorial": lambda value: math.factorial(int(value)),
        "gamma": lambda value: math.factorial(int(value) - 1),
    }
    if name not in table or (name == "Pow" and Fraction(args[1]).denominator != 1):
        raise Outside
    return table[name](*args)


def values_at_points(evaluate_first, evaluate_second):
    for point in POINTS:
        try:
            yield point, evaluate_first(point), evaluate_second(point)
        except Outside:
            continue
        except ZeroDivisionError:  # a normal form may write b^(n-1) as b^n/b, and b may be 0 here
            event("no value at one point")


@seed(SEED)
@SETTINGS
@given(expressions())
def test_an_expression_equals_its_normal_form(term):
    try:
        setting = set_up((term,), CONTEXT)
        form = setting.scope.normal(setting.values[0])
    except Unsupported:
        event("refused")
        return
    pairs = values_at_points(lambda at: brute(term, at, OBSERVED), lambda at: value_of(form, at, OBSERVED))
    for point, expected, found in pairs:
        event("compared")
        assert expected == found, (point, form)


@seed(SEED)
@SETTINGS
@given(near_misses())
def test_a_perturbed_expression_is_proved_only_if_it_holds(case):
    left, relation, right = case
    if prove(Claim(left, relation, right, CONTEXT)) is None:
        return
    event("proved")
    holds = operator.eq if relation is Relation.EQUAL else operator.le
    pairs = values_at_points(lambda at: brute(left, at, OBSERVED), lambda at: brute(right, at, OBSERVED))
    for point, first, second in pairs:
        assert holds(first, second), point
