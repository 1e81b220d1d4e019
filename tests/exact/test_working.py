import pytest
import sympy

from symbolic.exact import Unsupported, lower, prove, work_out
from symbolic.meaning import claim_of, context_of, term_of

SIZE = r"N \in \mathbb{N}", r"N \ge 1"
EXPONENTIAL = (r"x_i \sim \mathrm{Exp}(c)", *SIZE)
SUM = r"\sum_{i=1}^N x_i"


def worked(latex, givens=()):
    return work_out(term_of(latex, givens), context_of(givens))


def plain(expr):
    return expr.xreplace({one: sympy.Symbol(one.name) for one in expr.free_symbols})


@pytest.mark.parametrize(
    ("latex", "givens", "value", "positive"),
    [
        (rf"E[1/{SUM}]", (*EXPONENTIAL, r"N \ge 2"), "c/(N - 1)", []),
        (rf"E[1/{SUM}]", EXPONENTIAL, "c/(N - 1)", ["N - 1"]),
        (rf"\mathrm{{Var}}(1/{SUM})", EXPONENTIAL, "c**2/((N - 1)**2*(N - 2))", ["N - 2"]),
        (r"E[e^{t x_1}]", EXPONENTIAL, "c/(c - t)", ["c - t"]),
        (r"\int_1^\infty x^{-a} dx", (), "1/(a - 1)", ["a - 1"]),
        (r"\int_{-\infty}^\infty e^{-a x^2} dx", (), "sqrt(pi/a)", ["a"]),
        (r"\sum_{k=0}^\infty z^k", (), "1/(1 - z)", ["1 - z", "z + 1"]),
        (r"E[\max_{1 \le i \le N} |x_i|]", (r"x_i \sim U(-c, c)", "c > 0", *SIZE), "N*c/(N + 1)", []),
    ],
)
def test_a_value_comes_with_the_conditions_that_it_needs(latex, givens, value, positive):
    found, names = worked(latex, givens), {"N": sympy.Symbol("N")}
    point = {symbol: sympy.Rational(7 + 2 * k, 3) for k, symbol in enumerate(sympy.symbols("N a c t z"))}
    assert abs((plain(found.value) - sympy.sympify(value, names)).subs(point)) < 1e-12
    assert list(map(plain, found.positive)) == [sympy.sympify(each, names) for each in positive]


def test_a_proof_takes_no_condition_for_granted():
    assert worked(r"\int_1^\infty x^{-a} dx").positive
    assert prove(claim_of(r"\int_1^\infty x^{-a} dx = \frac{1}{a - 1}")) is None


def test_a_moment_that_diverges_is_infinite():
    assert worked(r"E[1/x_1]", EXPONENTIAL).value is sympy.oo


def test_a_series_is_left_only_where_it_converges():
    poisson = (r"X \sim \mathrm{Poisson}(c)",)
    assert worked(r"E[\sqrt{X}]", poisson).value.has(sympy.Sum)
    assert worked(r"E[\sqrt{X} X! X!]", poisson) is None or worked(r"E[\sqrt{X} X! X!]", poisson).value is sympy.oo


def test_an_integral_is_left_only_where_it_converges():
    assert worked(r"\int_0^1 \frac{e^{x^3}}{2 + \sin x} dx").value.has(sympy.Integral)
    assert worked(r"\int_{-1}^1 \frac{e^{x^3}}{x} dx") is None


def test_a_series_may_be_hypergeometric():
    value = plain(worked(rf"E[N/{SUM}]", (r"x_i \sim \mathrm{Geometric}(p)", *SIZE)).value)
    assert value.has(sympy.hyper)
    assert value.subs({"N": 1, "p": 0.5}).evalf() == pytest.approx(float(sympy.log(2)))


def test_the_maximum_of_counts():
    value = worked(r"E[\max_{1 \le i \le N} x_i]", (r"x_i \sim \mathrm{DU}(1, 3)", *SIZE)).value
    assert plain(value).subs("N", 2).doit() == sympy.Rational(22, 9)


def test_a_distance_from_another_point_than_the_middle_is_not_folded():
    assert worked(r"E[\max_{1 \le i \le N} |x_i|]", (r"x_i \sim U(-1, 2)", *SIZE)) is None


def test_the_trace_names_the_law_of_a_sum():
    [step] = worked(rf"E[1/{SUM}]", EXPONENTIAL).trace
    [statistic] = step.statistics
    assert statistic.law.format(*statistic.parameters) == "the gamma law with shape N and rate c"


def test_lowering_keeps_the_signs_that_are_given():
    assert lower(term_of(r"\sqrt{a^2}"), context_of(["a > 0"])) == sympy.Symbol("a", real=True, positive=True)


def test_lowering_refuses_an_expectation():
    with pytest.raises(Unsupported):
        lower(term_of("E[X]"), context_of([]))


def test_a_proof_names_its_rules():
    proof = prove(claim_of(r"E[2XY] = 2E[X]E[Y]", [r"X \perp Y"]))
    assert proof.rules == ("linearity of expectation", "independence", "algebra")
