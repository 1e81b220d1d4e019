"""Layout is never read as mathematics, and mathematics never as layout."""

import pytest

from symbolic.documents import read_text
from symbolic.latex import read_chains, tokenise, with_notes_on_unknown_macros


def reading(text):
    chains = read_chains(text)
    assert not [side.error for chain in chains for side in chain.sides if side and side.error]
    return [([side and side.node for side in chain.sides], [sign.text for sign in chain.signs]) for chain in chains]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"\begin{aligned}[t] a &= b \end{aligned}", "a = b"),
        (r"\varSigma = \varOmega^\dag", r"\Sigma = \Omega^\dagger"),
        (r"a = p(y \mspace{3mu}{|}\nonscript\: x) + {\vert}b{\vert}", "a = p(y | x) + |b|"),
        (r"a = \left\[ b + \left\( c \right\) \right\]", "a = [b + (c)]"),
        (r"a = \pmatrix{b \\ c}", r"a = \begin{pmatrix} b \\ c \end{pmatrix}"),
        (r"\begin{aligned}[a + c] &= b \end{aligned}", "[a + c] = b"),
        (r"\begin{alignedat}[b]{2} a &= b \end{alignedat}", "a = b"),
        (r"\begin{multlined}[t][3cm] a = b \end{multlined}", "a = b"),
        (r"\begin{array}[t]{rl} a &= b \end{array}", "a = b"),
        (r"\begin{IEEEeqnarray*}{rCl} a &=& b \IEEEnonumber \end{IEEEeqnarray*}", "a = b"),
        (r"\begin{numcases}{f =} 1 & x > 0 \end{numcases}", r"f = \begin{cases} 1 & x > 0 \end{cases}"),
        (r"a = b \displaybreak[3] \\*[-2\jot] = c \\ [.5em] = d", r"a = b \\ = c \\ = d"),
        (r"a = b \\[c] = d", r"a = b \\ {}[c] = d"),
        (r"a = b \pause [c]", "a = b [c]"),
        (r"a = b (\#eq:one-2) \eqno(3)", "a = b"),
        (r"\MoveEqLeft[3] \smash[b]{a} \\ \Aboxed{&= \mathclap{b}}", "a = b"),
        (r"\textcolor[rgb]{1,0,0}{a} \color[gray]{0.5} = \bbox[red, 2pt]{b}", "a = b"),
        (r"\underbracket[1pt]{a}_{x} = \cancelto{0}{b} \footnote{so $c = d$}", "a = b"),
        (r"\resizebox{.9\hsize}{!}{$a = \scalebox{1}[2]{\(b\)}^{\raisebox{1pt}{2}}$}", "a = b^2"),
        (r"a \mkern-3mu b \kern 1pt c \hspace{.1em} d = e", "abcd = e"),
        (r"a = b \hspace{1cm} c = d", r"a = b \quad c = d"),
        (r"a = b \intertext{Now} c = d", r"a = b \text{and now} c = d"),
        (r"a = b \text{ if $b > 0$}", r"a = b \text{ if } b > 0"),
        (r"a = b \quad \text{$b$ is odd}", "a = b"),
        (r"\text{se}_a = b", r"\mathrm{se}_a = b"),
        (r"a \pause{} \onslide<2->= \alert<3>{b} \uncover<+->{+ c} \onslide<4>{+ d}", "a = b + c + d"),
        (r"a = \only<1>{?} \only<2->{b} \only<handout>{c}", "a = b"),
        (r"a = \only<+>{b} \only<+>{c}", "a = c"),
        (r"a = \alt<1>{b}{c} + \alt<2>{d}{e} + \temporal<1>{f}{g}{h}", "a = c + d + h"),
        (r"\alert{a} <2> b", "a < 2 > b"),
        (r"\pqty{a}^2 \bqty\Big{b} \abs*{c} = \sin[2](x)", r"(a)^2 [b] |c| = \sin^2(x)"),
        (r"\mu[2](x) = a", r"\mu [2] (x) = a"),
        (r"\eval{x}_0^1 = \dv*{f}{x} \qif x > 0", r"\left. x \right|_0^1 = \dv{f}{x} \text{ if } x > 0"),
        (r"a \xlongequal[b]{c} d \xrightarrow[n]{g} e \to_g f", r"a = d \to e \to f"),
        (r"X \mathop{\sim}\limits^{iid} F", r"X \sim F"),
        (r"p(x \lvert y) = \lvert z \rvert", "p(x | y) = |z|"),
        (r"D(p \mid\mid q) = E[a | |b| > c]", r"D(p \| q) = E[a \mid |b| > c]"),
        (r"\left< a, b \right>= c", r"\langle a, b \rangle = c"),
        (r"a \perp\mspace{-9mu}\perp b", r"a \perp b"),
        (r"a \in \Re", r"a \in \mathbb{R}"),
        (r"a &= {} \mu{} b", r"a = \mu b"),
        (r"a \color{red}{- b} {\bf + 2} {-} c {\color{red} d + e}", "a - b + 2 - c d + e"),
        (r"a {\color{red} = b^2} \mbox{ = } \text{2} c", "a = b^2 = 2c"),
        (r"a = (b \color{red}{+ c)} + (\mathbb{R)}", r"a = (b + c) + (\mathbb{R})"),
        (r"e^\textcolor{red}{a + b} = c", "e^{a + b} = c"),
        (r"\underset{\text{bias}}{\underbrace{a}} + {\overbrace{b}}^{c} = \underbrace{d}\limits_e", "a + b = d"),
        (r"a = b ~~~~ (3) \\ = c & (*) \\ = d", r"a = b \\ = c \\ = d"),
        (r"a &= b && (\text{by } x) \\ &= c", r"a = b \\ = c"),
        (r"a &= b && \text{linearity} \\ &= c && \text{by } x \\ &= d", r"a = b \\ = c \\ = d"),
        (r"a &= b \\ &\vdotswithin{=} \\ &= c", r"a = b \\ \ldots = c"),
        (r"a = b \cdot \quad (3)", r"a = b \cdot (3)"),
        (r"\displaylines{\num{10} \lparen a \rparen = 𝑏 𝐱}", r"10 (a) = b \mathbf{x}"),
        (r"f(.) = a", r"f(\cdot) = a"),
        (r"x^{(i)}^T = S^TSS", r"{x^{(i)}}^T = S^{T} S S"),
    ],
)
def test_the_same_reading(written, plain):
    assert reading(written) == reading(plain)


@pytest.mark.parametrize("text", [r"a = \Re z", r"a = x^2^3", r"a = \smash[b{c}", "a = `", "a = s.e.(b)"])
def test_what_stays_unread(text):
    assert read_chains(text)[0].sides[-1].error


@pytest.mark.parametrize(
    "text",
    [
        r"\frac{-a}{-b} \sqrt[3]{-c} x^{-1} y_\mu^{+}",
        r"\exp{-a} \log_2{-b} \sum_i^n{-c + d} E{-x}",
        r"{-b + c} + {a + b} + {x_i^2}^3 {\hat y}^2 {-a \over b} {x^*}",
        r"P{X = 1} 1_{(0, 1]} {(0, 1]}",
    ],
)
def test_braces_that_hold_an_argument_or_a_factor_stay(text):
    assert [token.text for token in tokenise(text)].count("{") == text.count("{")


def test_the_outcome_of_a_test_is_a_label():
    assert reading(r"P(+ \mid D) = a") != reading(r"P(- \mid D) = a")


def test_each_unknown_macro_gets_one_note():
    text = "$\\mine = \\log\\mu \\bowtie \\limsup \\text{\\word}$\n$\\mine + \\mine = \\other$ \\def\\z{\\z} $\\z$"
    runaway, *notes = with_notes_on_unknown_macros(read_text(text)).notes
    assert "calls itself" in runaway.message
    assert [(note.location.line, note.message.partition(" not read")[0]) for note in notes] == [
        (1, r"the macro \mine is unknown, so 2 formulas are"),
        (2, r"the macro \other is unknown, so this formula is"),
    ]
