"""Holds our parser and printer against latex2sympy2, an independent reader of plain scalar formulas."""

import math
from fractions import Fraction

import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from latex2sympy2 import LatexCalculator

from symbolic.latex import print_term
from symbolic.meaning import term_of
from symbolic.terms import Apply, Num, Op, Var, build

POINT = {"a": 0.7, "b": 1.3, "u": 2.1, "w": 0.4}
FUNCTIONS = {
    Op.ADD: lambda *terms: sum(terms),
    Op.MUL: lambda *terms: math.prod(terms),
    Op.NEG: lambda a: -a,
    Op.DIV: lambda a, b: a / b,
    Op.POW: math.pow,
    Op.EXP: math.exp,
    Op.LOG: math.log,
    Op.SIN: math.sin,
    Op.ABS: abs,
}
SEEDED = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def value(term):
    if isinstance(term, Apply):
        return FUNCTIONS[term.op](*map(value, term.args))
    return float(term.value) if isinstance(term, Num) else POINT[term.name]


def finite_value(term):
    try:
        found = value(term)
    except (ArithmeticError, ValueError):
        assume(False)
    assume(1e-6 < abs(found) < 1e6)
    return found


def their_value(text):
    read = LatexCalculator().parse(text)
    return complex(read.subs({symbol: POINT[symbol.name] for symbol in read.free_symbols}).doit().evalf())


terms = st.recursive(
    st.sampled_from([*map(Var, POINT), *map(build.num, (2, 3, 10, -1, Fraction(2, 3)))]),
    lambda inner: st.one_of(
        st.builds(build.add, inner, inner),
        st.builds(build.sub, inner, inner),
        st.builds(build.mul, inner, inner),
        st.builds(build.div, inner, inner),
        st.builds(build.power, inner, st.sampled_from([build.TWO, build.HALF, build.num(-2), Var("a")])),
        st.builds(build.apply, st.sampled_from([Op.NEG, Op.EXP, Op.LOG, Op.SIN]), inner),
    ),
    max_leaves=7,
)
# As people type: with no more brackets than they need, and every way to write a product.
texts = st.recursive(
    st.sampled_from([*POINT, "2", "3", "1.5"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "{} + {}",
                "{} - {}",
                r"{} \cdot {}",
                r"{} \times {}",
                "({})({})",
                "2({}) - {}",
                r"\frac{{{}}}{{{}}}",
                r"\left({}\right)^2 + {}",
                r"\sqrt{{{}}} \cdot {}",
                r"\ln({}) + {}",
                "({})/({})",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@settings(SEEDED, max_examples=300)
@given(terms)
def test_what_we_print_we_read_back(term):
    expected = finite_value(term)
    assert math.isclose(value(term_of(print_term(term))), expected, rel_tol=1e-9)


@SEEDED
@given(terms)
def test_what_we_print_the_second_reader_reads(term):
    expected = finite_value(term)
    assert abs(their_value(print_term(term)) - expected) < 1e-8 * abs(expected)


@SEEDED
@given(texts)
def test_both_readers_agree_on_what_people_type(text):
    ours = finite_value(term_of(text))
    assert abs(their_value(text) - ours) < 1e-8 * abs(ours)


def test_the_second_reader_can_disagree():
    assert isinstance(LatexCalculator().parse("a - b"), sympy.Expr)
    assert abs(their_value("a - b") - value(term_of("b - a"))) > 1


def test_a_density_is_printed_with_its_own_arguments():
    assert print_term(term_of(r"\pi(u') + \pi(u)")) == r"\pi(u') + \pi(u)"
