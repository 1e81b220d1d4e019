"""Derivatives, integrals, series and limits, and the care that divergence needs."""

import pytest


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (r"\frac{\partial}{\partial x_1}\bar{x}^2 =", r"2\bar{x}/N", r"2\bar{x}", "mean"),
        (r"\frac{\partial}{\partial x_1}\prod_{i=1}^N x_i =", r"\prod_{i=2}^N x_i", r"\prod_{i=1}^N x_i", ""),
        (r"\frac{\partial}{\partial\tau^2}\ln\tau =", r"\frac{1}{2\tau^2}", r"\frac{1}{\tau}", r"\tau>0"),
        (
            r"\frac{d}{dp}\prod_{i=1}^N (1-p)^{x_i} =",
            r"-\frac{N\bar{x}}{1-p}(1-p)^{N\bar{x}}",
            r"-N\bar{x}(1-p)^{N\bar{x}}",
            "mean; 0<p<1",
        ),
        (r"\frac{d}{dc}\int_0^1 e^{cx^3}dx =", r"\int_0^1 x^3e^{cx^3}dx", r"\int_0^1 e^{cx^3}dx", ""),
        (r"\frac{d}{dp}(pq) =", "q", "q-p", "p+q=1"),
        (r"\frac{d}{dx}\int_0^{x^2} f(t)dt =", "2x f(x^2)", "f(x^2)", ""),
        (r"\left.\frac{d}{dt}E[e^{tX}]\right|_{t=0} =", "E[X]", "1", ""),
        (r"\left.\frac{d}{dt}E[e^{tX}]\right|_{t=0} =", "1/c", "c", r"X\sim\mathrm{Exp}(c)"),
    ],
)
def test_derivatives(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (r"\int_0^1\int_0^x xy\,dy\,dx =", r"\frac18", r"\frac14", ""),
        (r"\int_a^b f(x)dx+\int_b^c f(x)dx =", r"\int_a^c f(x)dx", r"\int_c^a f(x)dx", ""),
        (r"\int_a^b (f(x)+2g(x))dx =", r"\int_a^b f(t)dt+2\int_a^b g(x)dx", r"\int_a^b f(t)dt+\int_a^b g(x)dx", ""),
        (r"\int_0^1 f(2x)dx =", r"\frac12\int_0^2 f(x)dx", r"\int_0^2 f(x)dx", ""),
        (r"\int_0^1 xf'(x)dx =", r"f(1)-\int_0^1 f(x)dx", "f(1)", ""),
        (r"\sum_{k=0}^\infty a_k =", r"a_0+\sum_{k=0}^\infty a_{k+1}", r"\sum_{k=0}^\infty a_{k+1}", ""),
        (r"\int_0^1 t^a e^{t^3}(1+t)dt =", r"\int_0^1 e^{t^3}(t^a+t^{a+1})dt", r"\int_0^1 e^{t^3}t^a dt", "a>0"),
        (r"\int_0^1 \frac{f(1/x)}{x^2}dx =", r"\int_1^\infty f(u)du", r"\int_0^1 f(u)du", ""),
        (r"\int_0^2 \max(x,1)dx =", r"\frac52", "2", ""),
        (r"\int_1^\infty \frac{2}{x}dx =", r"\infty", "2", ""),
        (r"\lim_{n\to\infty}\frac{1}{n^2}\sum_{i=1}^n i =", r"\frac12", "0", ""),
    ],
)
def test_integrals_and_limits(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        (r"\int_1^\infty \frac1x dx - \int_1^\infty \frac1x dx = 0", ""),
        (r"\int_0^\infty \sin(x)dx - \int_0^\infty \sin(t)dt = 0", ""),
        (r"0\cdot\int_0^\infty \sin(x)dx = 0", ""),
        (r"\sum_{k=0}^\infty r^k = \frac{1}{1-r}", "r>0"),
        (r"\sum_{k=1}^\infty (a_k-a_{k+1}) = a_1", ""),
        (r"\int_{-\infty}^\infty (f(x+1)-f(x))dx = 0", ""),
        (r"E[X/X] = 1", r"X\sim\mathrm{Bernoulli}(p)"),
        (r"E\left[\frac{x_1}{\sum_{i=1}^N x_i}\right] = \frac1N", r"normal; N\ge2"),
        ("E[X]-E[X] = 0", r"X\sim\mathrm{Cauchy}(0,1)"),
        ("E[X+1] = E[X]+1", r"X\sim\mathrm{Cauchy}(0,1)"),
        ("E[X/Y] = 0", r"X\sim\mathcal{N}(0,1); Y\sim\mathcal{N}(0,1); X\perp Y"),
        (r"E[1/v] = \frac{N-1}{(N-3)\tau^2}", "normal; spread"),
    ],
)
def test_nothing_that_diverges_cancels(proves, claim, givens):
    assert not proves(claim, givens)


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        (r"E[\sqrt{X}^2] = 0", r"X\sim\mathcal{N}(0,1)"),
        (r"\ln(x)+\ln(-x) = 7", ""),
        (r"E[e^{tX}] = (1-2t)^{-k/2}", r"X\sim\chi^2_k"),
        (r"\ln(X)+E[|X|] = \ln(X)+E[X]", ""),
        (r"\sum_{i=2}^n \ln x_i + |x_1| = \sum_{i=2}^n \ln x_i + x_1", ""),
    ],
)
def test_a_root_or_logarithm_grants_only_what_can_hold(proves, claim, givens):
    assert not proves(claim, givens)


@pytest.mark.parametrize("total", ["E[|X-t|]", r"\int_0^1 |x-t| f(x) dx"])
def test_no_derivative_passes_over_a_moving_kink(proves, total):
    assert not proves(rf"\frac{{d^2}}{{dt^2}}{total} = 0")
