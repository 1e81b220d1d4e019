"""Each rule with a claim that it proves, and a near miss that must be refuted."""

from fractions import Fraction

import pytest

from symbolic.checking.judge import judge
from symbolic.checking.results import Verdict
from symbolic.meaning import read_claim

MODELS = {
    "coin": [r"K \mid w \sim \mathrm{Bin}(m, w)", r"w \sim \mathrm{Beta}(r, s)"],
    "levels": [r"V \mid \eta \sim N(\eta, s^2)", r"\eta \sim N(c, w^2)"],
    "groups": [r"v_i \mid \eta \sim N(\eta, s^2)", r"\eta \sim N(0, w^2)"],
    "waits": [r"t_i \mid \rho \sim \mathrm{Exp}(\rho)", r"\rho \sim \mathrm{Gamma}(r, s)"],
    "regression": [
        r"A \in \mathbb{R}^{n \times d}",
        r"y \mid w \sim N(A w, I)",
        r"w \sim N(0, s^2 I)",
        r"C = (A^\top A + s^{-2} I)^{-1}",
    ],
    "screening": ["P(S) = 0.02", r"P(T \mid S) = 0.9", r"P(T \mid S^c) = 0.1"],
    "shocks": [r"u_t \overset{iid}{\sim} N(0, s^2)"],
    "counts": [r"K_i \overset{iid}{\sim} \mathrm{Poisson}(m)"],
}
EVENTS = [
    (r"P(E \setminus F) =", r"P(E) - P(E \cap F)", "P(E) - P(F)", ""),
    (r"P(\overline{E \cap F}) =", r"P(\bar E \cup \bar F)", r"P(\bar E \cap \bar F)", ""),
    (r"P(E^c \mid F) =", r"1 - P(E \mid F)", r"P(E \mid F^c)", ""),
    (r"P(E \cup F) \le", "P(E) + P(F)", "P(E)", ""),
    (r"P(E \cap F) \le", r"\min(P(E), P(F))", "P(E) P(F)", ""),
    (r"P(E \cup F) =", "P(E) + P(F)", "P(E) P(F)", r"E \cap F = \emptyset"),
    ("P(E)", r"\le P(F)", r"\ge P(F)", r"E \subset F"),
    (r"P(E \cup F) =", "0.6", "0.7", r"P(E) = 0.5 ¦ P(F) = 0.2 ¦ E \perp F"),
    (r"P(S \mid T) =", r"\frac{9}{58}", "0.9", "screening"),
    (r"P(E \cap F \mid", r"G) = P(E \mid G) P(F \mid G)", r"G^c) = P(E \mid G^c) P(F \mid G^c)", r"E \perp F \mid G"),
    (r"P(W > a + b \mid W > a) =", "P(W > b)", "P(W > a)", r"W \sim \mathrm{Exp}(1) ¦ a > 0 ¦ b > 0"),
]
DENSITIES = [
    (
        r"p(u_t \mid v_{1:t}) \propto p(v_t \mid u_t)",
        r"p(u_t \mid v_{1:t-1})",
        r"p(u_t \mid v_{1:t-1})^2",
        r"v_t \perp v_{1:t-1} \mid u_t",
    ),
    ("P(U = u) =", r"\sum_v P(U = u \mid V = v) P(V = v)", r"\sum_v P(U = u \mid V = v)", ""),
    (r"p(w \mid v) \propto", r"p(v \mid w) p(w)", r"p(v \mid w) p(v)", ""),
    (r"\log p(w \mid v) =", r"\log p(v, w) + \text{const}", r"\log p(v \mid w) + \text{const}", ""),
    ("p(u, w", r"\mid v) = p(u \mid v) p(w \mid v)", ") = p(u) p(w)", r"p(u, v, w) = p(v) p(u \mid v) p(w \mid v)"),
    ("p(u, v", ") = p(u) p(v)", r"\mid w) = p(u \mid w) p(v \mid w)", r"p(u, v, w) = p(u) p(v) p(w \mid u, v)"),
    (r"p(u \mid v) = \int p(u \mid w)", r"p(w \mid v) \, dw", r"p(w) \, dw", r"U \perp V \mid W"),
    (r"\nabla_v \log p(v \mid u) = \nabla_v \log p(u \mid v)", r"+ \nabla_v \log p(v)", "", ""),
    (
        r"\nabla_\eta E_{q_\eta(v)}[g(v)] = E_{q_\eta(v)}[g(v)",
        r"\nabla_\eta \log q_\eta(v)]",
        r"\nabla_\eta q_\eta(v)]",
        "",
    ),
    ("E[UV", r"\mid W] = E[U \mid W] E[V \mid W]", "] = E[U] E[V]", r"U \perp V \mid W"),
    ("f_V(v) =", r"\frac{1}{v} f_U(\ln v)", r"f_U(\ln v)", "V = e^U"),
    ("p(v) =", "2 v", "v", r"U \sim \mathrm{Uniform}(0, 1) ¦ v = \sqrt{U}"),
]
INFORMATION = [
    (r"E_{q(v)}[g(v)^2]", r"\ge E_{q(v)}[g(v)]^2", r"\le E_{q(v)}[g(v)]^2", ""),
    (r"KL(q \| p) =", r"\frac{c^2}{2}", "c^2", "q = N(c, 1) ¦ p = N(0, 1)"),
    (r"H(U \mid V)", r"\le H(U)", r"\ge H(U)", ""),
    ("I(U; V, W) = I(U; V) +", r"I(U; W \mid V)", "I(U; W)", ""),
    ("H(p, q) = H(p) +", r"KL(p \| q)", r"KL(q \| p)", ""),
    (r"\log p(v)", r"\ge E_{q(w)}[\log p(v, w)] + H(q)", r"\le E_{q(w)}[\log p(v, w)] + H(q)", ""),
    (r"KL(\mathrm{Poisson}(r) \| \mathrm{Poisson}(s)) = r \ln\frac{r}{s}", "+ s - r", "+ r - s", "r > 0 ¦ s > 0"),
    ("h(W) =", r"1 - \ln r", r"1 + \ln r", r"W \sim \mathrm{Exp}(r)"),
    (
        r"\log p(v \mid \eta) - \log p(v \mid \eta')",
        r"\ge Q(\eta, \eta') - Q(\eta', \eta')",
        r"= Q(\eta, \eta') - Q(\eta', \eta')",
        r"Q(\eta, \eta') = \sum_w p(w \mid v, \eta') \log p(v, w \mid \eta)",
    ),
]
HIERARCHIES = [
    (r"P(t_1 > c) =", r"\left(\frac{s}{s + c}\right)^r", r"e^{-c r / s}", "waits ¦ c > 0"),
    (
        r"s^2 \mid v_1, \dots, v_n \sim \mathrm{InvGamma}(a + \frac{n}{2}, b +",
        r"\frac12 \sum_{i=1}^n v_i^2)",
        r"\sum_{i=1}^n v_i^2)",
        r"v_i \mid s^2 \sim N(0, s^2) ¦ s^2 \sim \mathrm{InvGamma}(a, b)",
    ),
    (
        r"P(k_{n+1} = 1 \mid k_1, \dots, k_n) =",
        r"\frac{1 + n \bar k}{n + 2}",
        r"\bar k",
        r"k_i \mid w \sim \mathrm{Bern}(w) ¦ w \sim U(0, 1)",
    ),
    (r"w \mid y \sim N(", r"C A^\top y, C)", r"A^\top y, C)", "regression"),
    ("E[K] =", r"\frac{m r}{r + s}", r"\frac{m s}{r + s}", "coin"),
    (r"w \mid K = k \sim", r"\mathrm{Beta}(r + k, s + m - k)", r"\mathrm{Beta}(r + k, s + m)", "coin"),
    (r"\rho \mid t_1, \dots, t_n \sim \mathrm{Gamma}(r + n,", r"s + \sum_{i=1}^n t_i)", "s + n)", "waits"),
    (r"E[\rho \mid t_1, \dots, t_n] =", r"\frac{r + n}{s + n \bar t}", r"\frac{r + n}{s + \bar t}", "waits"),
    (r"V \sim", "N(c, s^2 + w^2)", "N(c, s^2)", "levels"),
    (r"\mathrm{Var}(\eta \mid V) =", r"\frac{s^2 w^2}{s^2 + w^2}", "s^2 + w^2", "levels"),
]
PROCESSES = [
    (r"\mathrm{Var}(Y_t) =", "s^2 (1 + b^2)", "s^2 (1 + b)", r"u_t \sim WN(0, s^2) ¦ Y_t = u_t + b u_{t-1}"),
    (r"\mathrm{Cov}(Y_r, Y_t) =", "r s^2", "t s^2", r"shocks ¦ Y_t = \sum_{i=1}^t u_i ¦ 1 \le r ¦ r \le t"),
    (r"\mathrm{Corr}(Y_t, Y_{t+1}) =", r"\frac{-b}{1 + b^2}", r"\frac{b}{1 + b^2}", "shocks ¦ Y_t = u_t - b u_{t-1}"),
    (r"\mathrm{Var}(Y_t) =", "t s^2", "t^2 s^2", r"shocks ¦ Y_t = Y_{t-1} + u_t ¦ Y_0 = 0 ¦ t \in \{1, 2, \dots\}"),
    ("E[Y_t] =", r"\frac{c}{1 - b}", "c", "shocks ¦ Y_t = c + b Y_{t-1} + u_t ¦ |b| < 1"),
    (r"\mathrm{Var}(Y_{t+2} \mid Y_t) =", "s^2 (1 + b^2)", "2 s^2", "shocks ¦ Y_t = b Y_{t-1} + u_t"),
]
LIMITS = [
    (r"K \xrightarrow{d}", r"\mathrm{Poisson}(2)", r"\mathrm{Poisson}(1)", r"K \sim \mathrm{Bin}(n, \frac{2}{n})"),
    (r"\frac{\bar K}{\bar W} \xrightarrow{p}", "2 m", r"\frac{m}{2}", r"counts ¦ W_i \sim \mathrm{Exp}(2)"),
    (r"\sqrt{1 + u} = 1 + \frac{u}{2}", r"- \frac{u^2}{8} + O(u^3)", "+ O(u^3)", r"u \to 0"),
    (r"\sin u = u +", "o(u^2)", "o(u^3)", r"u \to 0"),
    ("g(a + u) = g(a) +", "g'(a) u + O(u^2)", "g'(a) u + O(u^3)", r"u \to 0"),
    (r"\frac{1}{n - 1}\sum_{i=1}^n (K_i - \bar K)^2 \xrightarrow{p}", "m", "m^2", "counts"),
    (r"\sqrt{n}(\ln \bar K - \ln m) \xrightarrow{d}", r"N(0, \frac{1}{m})", r"N(0, \frac{1}{m^2})", "counts"),
    (r"\frac{\sqrt{n}(\bar K - m)}{\sqrt{\bar K}} \xrightarrow{d}", "N(0, 1)", "N(m, 1)", "counts"),
    (r"n \min_{1 \le i \le n} W_i \xrightarrow{d}", r"\mathrm{Exp}(2)", r"\mathrm{Exp}(1)", r"W_i \sim U(0, \frac12)"),
]


def judged(claim, givens=""):
    """The givens are separated by `¦`, and may be keys of MODELS."""
    parts = [part.strip() for part in givens.split("¦") if part.strip()]
    return judge(read_claim(claim, [each for part in parts for each in MODELS.get(part, [part])]).steps[0].question)


@pytest.mark.parametrize(
    ("start", "true", "false", "givens"), [*EVENTS, *DENSITIES, *INFORMATION, *HIERARCHIES, *PROCESSES, *LIMITS]
)
def test_tells_apart(start, true, false, givens):
    assert judged(f"{start} {true}", givens).verdict is Verdict.PROVED
    assert judged(f"{start} {false}", givens).verdict is Verdict.REFUTED


def test_the_mean_of_a_group_keeps_the_variance_of_its_level():
    assert judged(r"\mathrm{Var}(\bar v) = w^2 + \frac{s^2}{n}", "groups").verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("claim", "givens"),
    [
        (r"p(v) \le 1", ""),
        (r"(u^2)^{1.25} = O(u^3)", r"u \to 0"),
        (r"H(V) \ge 0", r"V \sim N(0, s^2)"),
        (r"\int_0^\infty p(v) \, dv = 1", ""),
        (r"\sum_{v \in A} p(v) = 1", ""),
        (r"E_{q(v)}[V] = V", ""),
        (r"E_q[\log q] = \log q", ""),
        (r"\frac{\partial}{\partial\eta} E_{q_\eta(v)}[g(v)] = 0", ""),
        (r"E_{p(v \mid c)}\left[\frac{\partial}{\partial c} \log p(v \mid c)\right] = 0", r"V \sim U(0, c)"),
        (r"\mathrm{Cov}(U, V) = 1", r"U \mid c \sim N(c, 1) ¦ V \mid c \sim N(c, 1) ¦ c \sim N(0, 1)"),
        ("E[V] = c", r"V \mid c \sim N(c, 1)"),
        (r"P(V = v) = \frac{1}{\sqrt{4\pi}} e^{-v^2/4}", r"V \mid c \sim N(c, 1) ¦ c \sim N(0, 1)"),
        (r"f_V(v) = \frac{1}{2\sqrt{v}} f_U(\sqrt{v})", "V = U^2"),
        (r"\mathrm{Var}(Y_t) = 0", "Y_t = u_t + u_{t-1}"),
        (r"\mathrm{Var}(Y_t) = 2 s_t^2", r"u_t \sim N(0, s_t^2) ¦ Y_t = u_t + u_{t-1}"),
        (r"\mathrm{Var}(Y_t) = \frac{s^2}{1 - b^2}", "shocks ¦ Y_t = b Y_{t-1} + u_t"),
        (r"\sqrt{n}(\bar K - m) + n (\bar K - m)^2 \xrightarrow{d} N(0, m)", "counts"),
        (r"\frac{\sqrt{n}(\bar K - m)}{1 + n (\bar K - m)^2} \xrightarrow{d} N(0, m)", "counts"),
        (r"\bar v \xrightarrow{p} 0", "groups"),
        (r"\bar W \xrightarrow{p} 0", r"W_i \sim \mathrm{Cauchy}(0, 1)"),
    ],
)
def test_what_does_not_follow_does_not_pass(claim, givens):
    assert judged(claim, givens).verdict in (Verdict.REFUTED, Verdict.UNDECIDED)


def test_a_counterexample_is_a_table_of_probabilities():
    trial = judged(r"P(E \mid F) = P(F \mid E)").trial
    cells = {cell: Fraction(value) for cell, value in trial.at.items()}
    assert sum(cells.values()) == 1
    assert Fraction(trial.left) == cells["P(E, F)"] / (cells["P(E, F)"] + cells[r"P(\neg E, F)"])


def test_a_proof_lists_the_independence_only_if_it_needs_it():
    given = r"U \perp V"
    assert given in judged(r"p(u \mid v) = p(u)", given).assumes
    assert given not in judged(r"p(u \mid v) p(v) = p(u, v)", given).assumes


def test_a_logistic_gradient_is_tried_at_labels():
    model = r"""w \in \mathbb{R}^d ¦ a_i \in \mathbb{R}^d ¦ b_i \in \{0, 1\}
        ¦ J = \sum_{i=1}^n (b_i w^\top a_i - \log(1 + e^{w^\top a_i}))"""
    gradient = r"\nabla_w J = \sum_{i=1}^n \left(b_i SIGN \frac{1}{1 + e^{-w^\top a_i}}\right) a_i"
    assert judged(gradient.replace("SIGN", "-"), model).verdict in (Verdict.PROVED, Verdict.TESTED)
    assert judged(gradient.replace("SIGN", "+"), model).verdict is Verdict.REFUTED
