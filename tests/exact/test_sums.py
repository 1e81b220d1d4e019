"""Sums and products of symbolic length: each rule proves a true step and not its near miss."""

import pytest


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (
            r"\sum_{i=1}^n\sum_{j=1}^n |z_i-z_j| =",
            r"2\sum_{i<j} |z_i-z_j|",
            r"n\sum_{j=1}^n |z_i-z_j|",
            r"1 \le i \le n",
        ),
        (r"\sum_{i=1}^N x_i^2\bar{x} =", r"\bar{x}\sum_{j=1}^N x_j^2", r"\sum_{i=1}^N x_i^3", "mean"),
    ],
)
def test_an_atom_is_a_function_of_its_free_indices(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (
            r"\sum_{i=1}^N\sum_{j=1}^N (x_i-x_j)^2 =",
            r"2N\sum_{i=1}^N (x_i-\bar{x})^2",
            r"N\sum_{i=1}^N (x_i-\bar{x})^2",
            "mean",
        ),
        (
            r"\sum_{i=1}^n\sum_{j=1}^m a_{ij} =",
            r"\sum_{j=1}^m\sum_{i=1}^n a_{ij}",
            r"\sum_{j=1}^m\sum_{i=1}^n a_{ji}",
            "",
        ),
        (
            r"\sum_{i=1}^n\sum_{j=1}^i a_{ij} =",
            r"\sum_{j=1}^n\sum_{i=j}^n a_{ij}",
            r"\sum_{j=1}^n\sum_{i=1}^j a_{ij}",
            "",
        ),
        (r"\sum_{i=1}^n\sum_{j=1}^i x_j =", r"\sum_{j=1}^n (n-j+1) x_j", r"\sum_{j=1}^n (n-j) x_j", ""),
        (
            r"\sum_{i=1}^k\sum_{j=1}^{n_i} x_{ij} =",
            r"\sum_{i=1}^k n_i m_i",
            r"\sum_{i=1}^k m_i",
            r"m_i=\frac{1}{n_i}\sum_{j=1}^{n_i} x_{ij}",
        ),
        (r"\sum_{i=1}^n \frac{x_i}{1+x_i} =", r"n-\sum_{i=1}^n\frac{1}{1+x_i}", r"1-\sum_{i=1}^n\frac{1}{1+x_i}", ""),
    ],
)
def test_linearity_and_order(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (r"\sum_{i=1}^n x_{n+1-i} =", r"\sum_{i=1}^n x_i", r"\sum_{i=0}^n x_i", ""),
        (
            r"\sum_{i=1}^{n+m} x_i =",
            r"\sum_{i=1}^n x_i + \sum_{i=1}^m x_{n+i}",
            r"\sum_{i=1}^n x_i + \sum_{i=1}^m x_i",
            "",
        ),
        (r"\sum_{i=2}^n (u_i^2-u_{i-1}^2) =", "u_n^2-u_1^2", "u_n^2-u_2^2", ""),
        (r"\sum_{i=3}^n x_i =", r"\sum_{i=2}^{n-1} x_{i+1}", r"\sum_{i=2}^n x_i", ""),
        (
            r"\sum_{i \neq j} x_i y_j =",
            r"\sum_{i=1}^n x_i\sum_{j=1}^n y_j-\sum_{i=1}^n x_i y_i",
            r"\sum_{i=1}^n x_i\sum_{j=1}^n y_j",
            "",
        ),
        (r"\sum_{i=1}^n\sum_{j=1}^n \min(i,j) =", r"\frac{n(n+1)(2n+1)}{6}", r"\frac{n^2(n+1)}{2}", ""),
        (r"\sum_{i=1}^{2n} x_i =", r"\sum_{i=1}^n (x_{2i}+x_{2i-1})", r"2\sum_{i=1}^n x_{2i}", ""),
        (r"\sum_{i=1}^n x_i^2 =", r"\sum_{i=1}^n x_i", "n", r"x_i\sim\mathrm{Bernoulli}(p)"),
        (r"\sum_{k=1}^n \frac{1}{k(k+1)} =", r"\frac{n}{n+1}", r"\frac{1}{n+1}", ""),
    ],
)
def test_ranges(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("left", "true", "false", "givens"),
    [
        (
            r"\ln\prod_{i=1}^N c x_i^{c-1} =",
            r"N\ln c + (c-1)\sum_{i=1}^N \ln x_i",
            r"\ln c + (c-1)\sum_{i=1}^N \ln x_i",
            "c>0",
        ),
        (
            r"\prod_{i=1}^n c x_i y_i =",
            r"c^n \prod_{i=1}^n x_i \prod_{i=1}^n y_i",
            r"c \prod_{i=1}^n x_i \prod_{i=1}^n y_i",
            "",
        ),
        (r"\prod_{i=1}^n \frac{a_{i+1}}{a_i} =", r"\frac{a_{n+1}}{a_1}", r"\frac{a_n}{a_1}", ""),
        (r"\prod_{i=1}^n \sqrt{x_i^2} =", r"\prod_{i=1}^n |x_i|", r"\prod_{i=1}^n x_i", ""),
        (r"\max_{1\le i\le n}(3-2x_i) =", r"3-2\min_{1\le i\le n}x_i", r"3-2\max_{1\le i\le n}x_i", ""),
        (r"\max_{0\le i\le n-1} x_{i+1} =", r"\max_{1\le i\le n} x_i", r"\max_{0\le i\le n-1} x_i", ""),
        (r"\min_{1\le i\le n} x_{n+1-i} =", r"\min_{1\le i\le n} x_i", r"\min_{1\le i\le n} x_{n-i}", ""),
    ],
)
def test_products(tells_apart, left, true, false, givens):
    tells_apart(left, true, false, givens)


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        ("10^{10^{10}} > 0", ""),
        ("(10^9)! = 1", ""),
        (r"\sum_{i=1}^{10^{12}} x_i = 0", ""),
        ("(a+b+c+d)^{500} = 0", ""),
    ],
)
def test_what_is_too_large_is_refused(proves, claim, givens):
    assert not proves(claim, givens)


def test_both_sides_of_a_condition_are_scaled_by_a_positive_factor_only(proves):
    claim = r"\mathbb{1}(c u < c v) = \mathbb{1}(u < v)"
    assert proves(claim, "c > 0")
    assert not proves(claim, r"c \neq 0")
