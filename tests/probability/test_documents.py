"""What a document leaves unsaid is a warning, what follows from its model is a claim, and right text is not accused."""

import pytest

from symbolic.checking.results import Verdict

PRIOR = r"Let $k \mid w \sim \mathrm{Bin}(m, w)$ and $w \sim \mathrm{Beta}(r, s)$. "
BOUND = r"Define $B = E_{q(w)}[\log p(v, w) - \log q(w)]$. "


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (r"Then $$p(u \mid v) = \int p(u \mid w) p(w \mid v) \, dw$$", r"u \perp v \mid w"),
        (r"Hence $$p(u, v) = p(u) p(v)$$", r"u \perp v"),
        (r"Then $$P(E \cup F) = P(E) + P(F)$$", "E and F are disjoint"),
        (r"Then $$P(E) = \sum_{i=1}^n P(E \mid F_i) P(F_i)$$", "the F_i partition the sample space"),
        (r"Then $$p(w \mid v) \propto p(v \mid w)$$", "w is uniform"),
    ],
)
def test_what_is_left_unsaid_is_named(last_step, text, condition):
    judgement = last_step(text)
    assert (judgement.verdict, judgement.holds_if) == (Verdict.UNDECIDED, condition)


@pytest.mark.parametrize(
    "text",
    [
        r"Then $$p(u, v) = p(u \mid v) p(v \mid u)$$",
        r"Then $$P(E \cap F^c) = P(E \mid F) P(F^c)$$",
        r"The model is $p(u, v, w) = p(v) p(u \mid v) p(w \mid v)$. Hence $$p(u, w) = p(u) p(w)$$",
        BOUND + r"Then $$\log p(v) = B - KL(q(w) \| p(w \mid v))$$",
        r"Then $$KL(q(w) \| p(w)) \le 0$$",
        PRIOR + r"Then $$p(w \mid k) \propto w^{r + k} (1 - w)^{s + m - k - 1}$$",
        PRIOR + r"Then $$\log p(w \mid k) = (r + k - 1) \log w + \text{const}$$",
        r"Let $p(k \mid w) = w^k (1 - w)$ and $p(w) = 2 w$ for $0 < w < 1$. Then $$p(w \mid k) \propto w^k (1 - w)$$",
        r"Let $v_i \sim N(c, 1)$, with a flat prior. Then $$c \mid v \sim N(\bar v, 1)$$",
        r"Suppose $P(S) = 0.1$ and $P(T \mid S) = 0.8$. Then $$P(T \mid S) P(S^c) = 0.8 \cdot 0.1$$",
    ],
)
def test_a_slip_is_a_mistake(last_step, text):
    assert last_step(text).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    "text",
    [
        r"The $F_i$ partition the space, so $$P(E) = \sum_{i=1}^n P(E \mid F_i) P(F_i)$$",
        r"Then $$p(w \mid v) = \sum_{i=1}^n p(w \mid v, m_i) p(m_i \mid v)$$",
        r"Then $$p(v) = p(v \mid c = 0) p(c = 0) + p(v \mid c = 1) p(c = 1)$$",
        r"Then $$\log p(v, w) = \log p(v \mid w) p(w)$$",
        r"Then $$E_{q(w)}[\log p(v, w)] = \int \log p(v, w) q(w) \, dw$$",
        r"Then $$p_\eta(v) = \int p_\eta(v \mid w) p(w) \, dw$$",
        BOUND + r"Let $q(w) = p(w \mid v)$. Then $$B = \log p(v)$$",
        r"Let $v_i \sim N(c, 1)$, with a flat prior. Then $$c \mid v \sim N(\bar v, \frac{1}{n})$$",
    ],
)
def test_usual_notation_is_proved(last_step, text):
    assert last_step(text).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    "text",
    [
        r"The model is $$p(u, v, w) = p(u) p(v \mid u) p(w \mid v)$$",
        r"The likelihood is $$p(k \mid w) = w^k (1 - w)$$",
        PRIOR + r"Recall the model $$k \sim \mathrm{Bin}(m, w)$$",
        PRIOR + r"Then $$w \mid k \sim \mathrm{Beta}(r_1, s_1)$$",
        r"Then $$P(S \mid T) = 0.3$$",
        r"Then $$H(U, V) = H(U)$$",
        r"Then $$p(u) r(u' \mid u) = p(u') r(u \mid u')$$",
        r"Then $$P(U = u) = \sum_{k=u}^{n} P(U = u \mid V = k) P(V = k)$$",
        r"Then $$\int p(v) g(v - c) \, dv = \int p(v) g(v) \, dv + \int p(v) g'(v) \, dv$$",
        r"Then $$g(E_{q(v)}[v]) \le E_{q(v)}[g(v)]$$",
        r"Let $\mathbf{A}$ be a matrix. Then $$E_{q(v)}[\ln|v \mathbf{A}|] = n E_{q(v)}[\ln v] + \ln|\mathbf{A}|$$",
        r"Let $\sigma$ have a flat prior, and $v \sim N(0, \sigma^2)$. Then $$p(\sigma \mid v) \propto \sigma^{-2}$$",
    ],
)
def test_right_text_is_not_accused(last_step, text):
    assert last_step(text).verdict in (Verdict.ASSUMED, Verdict.UNDECIDED)


@pytest.mark.parametrize(
    "text",
    [
        "# One problem\n\nLet $U \\perp V$.\n\n# Another problem\n\nHence $$p(u \\mid v) = p(u)$$",
        r"We do not assume that $U \perp V$. Hence $$p(u \mid v) = p(u)$$",
        r"Hence $p(u, v) = p(u) p(v)$. Hence $$p(u \mid v) = p(u)$$",
        PRIOR + r"Now let $k \sim G(w)$. Then $$E[k] = \frac{m r}{r + s}$$",
    ],
)
def test_what_is_not_in_force_proves_nothing(last_step, text):
    assert last_step(text).verdict is not Verdict.PROVED
