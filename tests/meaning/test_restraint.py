"""Correct text that must raise no alarm, and wrong text that must not be proved."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        r"Let $U \sim N(m, v)$. For $m = 0$ we have $E[U^2] = v$.",
        r"Let $U \sim \mathrm{Bern}(q)$. For a fair coin, $$\mathrm{Var}(U) = \frac14$$",
        r"Let $U \sim \mathrm{Poisson}(c)$. Now the data are exponential. We have $E[U] = 1/c$.",
        r"$$I(q) = 1/q$$ For the whole sample, $$I(q) = n/q$$",
        r"$$g(u) = e^{-u^2}$$ The point satisfies $$g(u_\mathrm{half}) = \frac12$$",
        r"$$U \sim \mathrm{Bin}(n, q)$$ It is a sum of trials: $$\mathrm{Var}(U) = \mathrm{Var}(U_1 + \dots + U_n)$$",
        r"$$U \sim \mathrm{Bern}(q)$$ As a function, $$\mathrm{Var}(q) = q - q^2$$",
        r"$$\sum_{i=1}^a \sum_{j=1}^{n_i} c = n c$$",
        r"$$U \sim \mathrm{Exp}(c)$$ $$E[U] = \int_\mathbb{R} u c e^{-cu} \, du$$",
        r"$$U \text{ is symmetric} \Rightarrow E[U^3] + E[U] = E[U]$$",
        r"$$p(A) = 0 \quad \text{or} \quad p(A) = 1$$ $$p(A) = p(A)^2$$",
        r"$$\hat{b} = \sum_j u_j w_j$$ Centre it, $\tilde{u}_j = u_j - \bar{u}$: $$\hat{b} = \sum_j \tilde{u}_j w_j$$",
        r"$$U \sim \mathrm{Gamma}(k, \theta)$$ $$E[U] = k\theta$$",
        r"$$\prod_{j=1}^n c^{u_j} = \prod_{j=1}^n (1) \cdot c^{\sum_{j=1}^n u_j}$$",
        r"Let the weights add up to one. $$\sum_{j=1}^n w_j (u_j + c) = c + \sum_{j=1}^n w_j u_j$$",
        r"Let $U \sim U(a, b)$. Left of the support, $$F_U(u) = 0$$",
        r"$$U \sim \mathrm{LogNormal}(m, v)$$ A normal variable has $$E[e^{tU}] = e^{mt + vt^2/2}$$",
        r"$$U \sim \mathrm{Bin}(n, c/n)$$ As $n$ grows, $$P(U = 0) = e^{-c}$$",
        r"$$c = nq$$ $$\lim_{n \to \infty} (1 - c/n)^n = e^{-c}$$",
        r"$U_i \sim \mathrm{Bern}(q)$, $$\frac{\bar{U} - q}{\sqrt{q(1-q)/n}} \sim N(0, 1)$$",
        r"To first order, $$e^u = 1 + u$$",
        r"$$pq^2 + qp^2 = pq$$",
        r"$U \sim \mathrm{Weibull}(c, k)$ $$E[U] = c\,\Gamma(1 + 1/k)$$",
        r"$$\log \prod_{j=1}^n \frac12 e^{-(u_j - m)^2} = -\sum_{j=1}^n (u_j - m)^2$$",
        r"$U \sim N(m, 1)$. Unbiasedness requires $$E[aU] = am = m$$",
        r"$$\frac{d}{dm} \sum_{j=1}^n (u_j - m)^2 = 0 = \sum_{j=1}^n (u_j - m)$$",
        r"$$n = n + 1$$",
        r"$$w = \langle \ln x \rangle$$ $$x \sim \mathrm{Exp}(a) \Rightarrow E[x] = 1/a$$ $$w = \psi(1) - \ln c$$",
        r"$U \sim \mathrm{Bern}(q)$. Mit $q = 0,3$ ist $\mathrm{Var}(U) = 0{,}21$",
        r"$U \sim N(m, 1)$. Without loss of generality the mean is zero. So $$2E[U^2] = E[U^2] + E[U^2] = E[U^2] + 1$$",
        r"$$10 \cdot 0{,}3 = 3$$ $$10 \cdot 0,3 = 3$$",
    ],
)
def test_no_alarm(verdicts, text):
    assert "refuted" not in verdicts(text)


@pytest.mark.parametrize(
    "text",
    [
        r"Let $U \sim N(m, v)$. For $m = 0$ we have $E[U^2] = v$. In general, $$E[U^3] = m^3$$",
        r"Let $U_1, \dots, U_n \sim N(m, v)$ be correlated. $$\mathrm{Var}(\bar{U}) = v/n$$",
        r"$$U \sim N(0, 1)$$ $$2F_U(U) = 2$$",
        "**Theorem:** $$w = a + c$$\n\n**Proof:** $$w = g(a)$$ and so $$w = a + c$$",
        r"$$w = a + c$$ Again, $$w = a + c$$",
        r"$Y_i \sim \mathrm{Exp}(c)$. Matching moments, $$\bar{Y} = E[Y_1] = 1/c$$ $$\mathrm{Var}(\bar{Y}) = 0$$",
        r"Let $U \sim \mathrm{Exp}(c)$ with mean $c$. $$\mathrm{Var}(U) = 1/c^2$$",
        r"Let $U \sim \mathrm{Gamma}(a, b)$ with shape $a$ and scale $b$. $$E[U] = a/b$$",
        r"Let $U \sim \mathrm{Geo}(q)$ count the failures. $$E[U] = 1/q$$",
        r"Let $U \sim N(m, c)$, where $c$ is the standard deviation. $$\mathrm{Var}(U) = c$$",
        r"$U_i \sim N(m, v)$. Let $S^2$ be the biased sample variance. $$E[S^2] = v$$",
        r"If $U$ and $V$ are independent, all is well. For dependent variables, $$E[UV] = E[U]E[V]$$",
        "First take $c = 1$.\n\nNow let it vary. $$c^2 + a = c + a$$",
        r"All logarithms are to base 2. $$\log e^u = u$$",
        r"$$\log p(y) = a + k$$ Then $$\log p(y) = a + y$$ and so $$\log p(y) = a + k$$",
        r"Suppose that $$g(E[U]) \le E[g(U)]$$ Hence $$g(E[U]) \le E[g(U)]$$",
        r"$$|-B^{-1} C| = |C B^{-1}|$$",
    ],
)
def test_no_proof(verdicts, text):
    assert not verdicts(text).endswith("proved")


@pytest.mark.parametrize(("sign", "expected"), [("-", "proved proved"), ("+", "refuted undecided")])
def test_a_score_that_only_words_announce_is_held_against_the_derivative(verdicts, sign, expected):
    text = rf"""$$\ell(q) = k\log q + m\log(1-q)$$ Setting the derivative to zero,
    $$\frac{{k}}{{q}} {sign} \frac{{m}}{{1-q}} = 0$$ $$\hat{{q}} = \frac{{k}}{{k {"+" if sign == "-" else "-"} m}}$$"""
    assert verdicts(text) == f"assumed {expected}"


def test_one_wrong_moment_does_not_hide_the_next(verdicts):
    assert verdicts(r"$$U \sim \mathrm{Poisson}(c)$$ $$E[U] = 2c$$ $$E[U^2] = c^2$$") == "assumed refuted refuted"


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        (r"\mathrm{median}(U)", r"\frac{\ln 2}{3}", r"\frac13"),
        ("Q_U(p)", r"-\frac{\ln(1-p)}{3}", r"-\frac{\ln p}{3}"),
        (r"\mathrm{Skew}(U)", "2", "3"),
    ],
)
def test_a_summary_of_a_modelled_variable_is_a_claim(verdicts, left, right, wrong):
    model = r"Let $U$ be exponentially distributed with rate $3$. Then "
    assert verdicts(f"{model} $${left} = {right}$$") in ("proved", "tested")
    assert verdicts(f"{model} $${left} = {wrong}$$") == "refuted"


def test_a_summary_that_cannot_be_checked_is_no_definition(verdicts):
    assert verdicts(r"$$U \sim N(m, v)$$ $$\mathrm{mode}(U) = 2m$$") == "assumed undecided"


def test_words_pick_the_parametrisation(verdicts):
    assert verdicts("Let $U$ have an exponential distribution with mean $c$. Then $$E[U^2] = 2c^2$$") == "proved"


def test_a_given_correlation_is_a_condition(verdict):
    given = r"\mathrm{Corr}(U, V) = c", r"\mathrm{Var}(U) = 1", r"\mathrm{Var}(V) = 1"
    assert verdict(r"\mathrm{Var}(U + V) = 2 + 2c", *given) in ("proved", "tested")
