"""E, Var and Cov: of any variables, of laws, of samples and of their statistics."""

import pytest


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        ("E[X^2Y] =", "E[X^2]E[Y]", "E[X]^2E[Y]", r"X\perp Y"),
        (
            r"\mathrm{Var}(X+Y+Z) =",
            r"\mathrm{Var}(X)+\mathrm{Var}(Y+Z)",
            r"\mathrm{Var}(X)+\mathrm{Var}(Y)+\mathrm{Var}(Z)",
            r"X\perp Y; X\perp Z",
        ),
        ("E[(X-m)^3] =", "E[X^3]-3mv-m^3", "E[X^3]-m^3", r"E[X]=m; \mathrm{Var}(X)=v"),
        (r"E[XY\mid Y] =", r"Y E[X\mid Y]", "Y E[X]", ""),
        (r"E[E[X\mid Y,Z]\mid Y] =", r"E[X\mid Y]", r"E[X\mid Z]", ""),
        (r"\mathrm{Cov}(E[X\mid Y],Y) =", r"\mathrm{Cov}(X,Y)", "0", ""),
        (r"E[X E[X\mid Y]] =", r"E[E[X\mid Y]^2]", "E[X^2]", ""),
        ("E[XU] =", "0", "E[X]", r"E[U\mid X]=0"),
    ],
)
def test_any_variables(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        ("E[|X|] =", r"\tau\sqrt{2/\pi}", r"\tau", r"X\sim\mathcal{N}(0,\tau^2); \tau>0"),
        ("P(X<Y) =", r"\frac{a}{a+b}", r"\frac{b}{a+b}", r"X\sim\mathrm{Exp}(a); Y\sim\mathrm{Exp}(b); X\perp Y"),
        (r"P(X^2\le t) =", r"\mathrm{erf}(\sqrt{t/2})", r"\mathrm{erf}(t/\sqrt{2})", r"X\sim\mathcal{N}(0,1); t>0"),
        ("E[|X-Y|] =", r"2/\sqrt{\pi}", r"\sqrt{2/\pi}", r"X\sim\mathcal{N}(0,1); Y\sim\mathcal{N}(0,1); X\perp Y"),
    ],
)
def test_laws(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (
            r"\mathrm{Var}(v) =",
            r"\frac{k}{N}-\frac{(N-3)\tau^4}{N(N-1)}",
            r"\frac{k-\tau^4}{N}",
            "any; spread; E[(x_i-m)^4]=k",
        ),
        (r"\mathrm{Cov}(x_1-\bar{x},x_2-\bar{x}) =", r"-\tau^2/N", "0", "any; spread"),
        (r"E\left[\sum_{i=1}^{N-1}(x_{i+1}-x_i)^2\right] =", r"2(N-1)\tau^2", r"2N\tau^2", "any"),
        (r"\mathrm{Cov}\left(\sum_{i=1}^k x_i,\sum_{i=1}^n x_i\right) =", r"k\tau^2", r"n\tau^2", r"any; k\le n"),
        (r"E\left[\prod_{i=1}^N x_i\right] =", "m^N", "E[x_1^N]", "any"),
        (r"E\left[\frac{x_1}{\sum_{i=1}^N x_i}\right] =", r"\frac1N", "1", "exponential"),
        (r"E\left[\sum_{i=1}^N r_i^2\right] =", r"(N-2)\tau^2", r"(N-1)\tau^2", "line"),
    ],
)
def test_samples(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (r"E[\ln\bar{x}] =", r"\psi(N)-\ln(Nc)", r"-\ln c", "exponential; mean"),
        (
            r"E\left[\frac{1}{1+N\bar{x}}\right] =",
            r"\frac{1-e^{-Nc}}{Nc}",
            r"\frac{1}{1+Nc}",
            r"x_i\sim\mathrm{Poisson}(c); mean",
        ),
        (r"E\left[\frac{N(\bar{x}-m)^2}{v}\right] =", r"\frac{N-1}{N-3}", "1", r"normal; spread; N\ge4"),
        (
            r"E\left[\frac{1}{\sum_{i=1}^N(x_i-m)^2}\right] =",
            r"\frac{1}{(N-2)\tau^2}",
            r"\frac{1}{(N-3)\tau^2}",
            r"normal; N\ge4",
        ),
        (r"E[\max_i x_i\cdot\min_i x_i] =", r"\frac{c^2}{N+2}", r"\frac{Nc^2}{(N+1)^2}", "uniform"),
        (r"P(\min_i x_i>t) =", "e^{-Nct}", "e^{-ct}", "exponential; t>0"),
        (r"\mathrm{Cov}(\bar{x},\min_i x_i) =", r"\frac{1}{N^2c^2}", "0", "exponential; mean"),
    ],
)
def test_statistics(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        ("E[X^2Y] = E[X^2]E[Y]", ""),
        ("E[XY^2Z] = E[X]E[Y^2]E[Z]", r"X\perp Y; X\perp Z; Y\perp Z"),
        ("E[XY] = 0", r"X\sim\mathcal{N}(0,1); Y\sim\mathcal{N}(0,1)"),
        (r"E[X\mid Y,Z] = E[X]", r"X\perp Y; X\perp Z"),
    ],
)
def test_independence_is_never_guessed(proves, claim, givens):
    assert not proves(claim, givens)


def test_a_high_moment_of_a_sum_takes_cumulants(tells_apart):
    tenth = r"E\left[\left(\sum_{i=1}^N (x_i - m)\right)^{10}\right] ="
    tells_apart(tenth, r"945 N^5 \tau^{10}", r"945 N^4 \tau^{10}", "normal")
