"""The error bounds are bounds: the fast arithmetic against the precise one, on random expressions."""

import random
from fractions import Fraction

import numpy as np
import pytest

from symbolic.numeric.arithmetic.floats import Floats
from symbolic.numeric.arithmetic.precise import Precise
from symbolic.numeric.evaluate import start
from symbolic.numeric.graph.frames import Budget
from symbolic.numeric.graph.nodes import make, number, variable
from symbolic.terms import Op

UNARY = [Op.EXP, Op.LOG, Op.NEG, Op.ABS, Op.SIN, Op.TAN, Op.SINH, Op.TANH, Op.ARCTAN, Op.ERF, Op.GAMMA, Op.FACTORIAL]
BINARY = [Op.ADD, Op.ADD, Op.MUL, Op.DIV, Op.POW, Op.MAX, Op.BETA, Op.BINOMIAL]
LEAVES = [variable("a"), variable("b"), *(number(Fraction(text)) for text in ("2", "-1", "1/3", "900", "1e-12"))]


def expression(generator, depth):
    if not depth or generator.random() < 0.1:
        return generator.choice(LEAVES)
    arity = generator.choice((1, 2))
    head = generator.choice(UNARY if arity == 1 else BINARY)
    return make(head, *(expression(generator, depth - 1) for _ in range(arity)))


def ball_of(node, values, arithmetic):
    return start(lambda name, a: a.number(values[name]), arithmetic, Budget(1e6)).value(node)


@pytest.mark.parametrize("seed", range(3))
@np.errstate(all="ignore")
def test_a_ball_of_floats_holds_the_true_value(seed):
    generator, precise, compared = random.Random(seed), Precise(), 0
    for _ in range(500):
        node = expression(generator, 3)
        values = {name: Fraction(generator.randint(-3000, 6000), 997) for name in "ab"}
        fast, true = precise.lift(ball_of(node, values, Floats())), ball_of(node, values, precise)
        if fast.rad < 1e-3 * abs(fast.mid) and true.mid == true.mid:
            compared += 1
            assert abs(fast.mid - true.mid) <= fast.rad + true.rad, (node, values)
    assert compared > 250


@pytest.mark.parametrize("arithmetic", [Floats(), Precise(30)])
def test_an_array_of_one_number_stays_an_array(arithmetic):
    assert arithmetic.exactly(np.array([3])).mid.shape == (1,)
