import pytest

from symbolic.documents import limits, read_text
from symbolic.documents.model import Excerpt, Formula
from symbolic.errors import InputError


@pytest.mark.parametrize("suffix", [".tex", ".md"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\E}{\mathbb{E}} $\E[x] \Ex$", [r"\mathbb{E}[x] \Ex"]),
        (r"$\newcommand*\f[2]{#2/#1}$ $\f{a}{\f bc}$", ["c/b/a"]),
        (r"\newcommand{\s}[2][n]{\sum^{#1} #2} $\s{x} \s[m]{y}$", [r"\sum^{n} x \sum^{m} y"]),
        (r"\newcommand{\s}[1][]{S_{#1}} $\s + \s[2]$", ["S_{} + S_{2}"]),
        (r"\def\a{1} $\a$ \renewcommand{\a}{2} $\a$ \providecommand{\a}{3} $\a$", ["1", "2", "2"]),
        (r"\def\f(#1,#2){#1^#2} $\f(a,{b,c})$", ["a^{b,c}"]),
        (r"\def\f#1{\sin#1} $\f{x}$", [r"\sin x"]),
        ("$\n\\def\\a{1}\n\\def\\b{}\n$ $\\b$ $\\a$", ["1"]),
        (r"\def\1{\mathbf{1}} $\1$", [r"\mathbf{1}"]),
        (r"\def\a{\b} \def\b#1{(#1)} $\a{x}$", ["(x)"]),
        (r"\def\a{x+y} $\frac\a\a \hat\a$", [r"\frac{x+y}{x+y} \hat{x+y}"]),
        (r"\def\make#1{\def#1##1{[##1]}} \make\b $\b x$", ["[x]"]),
        (r"\DeclareMathOperator*{\Var}{Var} $\Var(x)$", [r"\operatorname{Var}(x)"]),
        (r"\DeclarePairedDelimiter\abs{|}{|} $\abs*{x} \abs[\big]{y}$", [r"\left| x \right| \left| y \right|"]),
        (r"\NewDocumentCommand{\f}{O{1} m}{#2^#1} $\f{x} \f[2]{y}$", ["x^1 y^2"]),
        (r"\let\old\sum \renewcommand{\sum}{\old\limits} $\sum_i$", [r"\sum\limits_i"]),
        (r"\newcommand{\m}{\ensuremath{\mu}\xspace} \m is $\m$", [r"\mu", r"{\mu}"]),
        (r"\def\be{\begin{align}} \def\ee{\end{align}} \be a \ee", [r"\begin{align} a \end{align}"]),
        (r"\newcommand{\eq}[1]{\[#1\]} \eq{a = b}", ["a = b"]),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq}a\end{eq}", ["a"]),
        (r"\newcommand{\unused}{$a = b$} $c$", ["c"]),
    ],
)
def test_expansion(formulas, text, expected, suffix):
    document = read_text(text, suffix=suffix)
    assert formulas(document) == expected
    assert document.notes == ()


def test_front_matter_may_define_macros(formulas):
    assert formulas("---\nheader-includes:\n - \\newcommand{\\m}{\\mu}\n---\n$\\m$", ".Rmd") == [r"\mu"]


def test_an_argument_keeps_its_place_and_the_body_stands_for_the_call():
    parts = read_text(r"\newcommand{\sq}[1]{(#1)^2} $\sq{a+b} = c$").parts
    (formula,) = [part for part in parts if isinstance(part, Formula)]
    assert formula.text == "(a+b)^2 = c"
    assert [Excerpt(formula, *span).verbatim for span in [(2, 3), (6, 7), (0, 7)]] == ["+", r"\sq{a+b}", r"\sq{a+b}"]


DOUBLING = r"\def\a{xxxxxxxxxx}" + "".join(
    rf"\def\{b}{{{f'{chr(92)}{a} ' * 10}}}" for a, b in zip("abcdefgh", "bcdefghz", strict=True)
)


@pytest.mark.parametrize(
    ("definitions", "cause"),
    [
        (r"\def\z{\z}", "calls itself"),
        (r"\def\z{1 + \y}\def\y{\z\z}", "calls itself"),
        (r"\def\z{\y{x}}\def\y#1{\y{#1#1}}", "writes more than"),
        (DOUBLING, "writes more than"),
        (r"\def\z(#1){#1}", "lacks an argument"),
    ],
)
def test_a_macro_that_cannot_be_expanded_costs_only_its_formula(formulas, definitions, cause):
    document = read_text(definitions + "\n$\\z = 1$ $a = b$", suffix=".tex")
    assert formulas(document) == [r"\z = 1", "a = b"]
    (note,) = document.notes
    assert cause in note.message
    assert str(note.location) == "<stdin>:2:2"


def test_all_the_macros_of_a_document_share_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MACRO_CHARACTERS", 100)
    with pytest.raises(InputError, match=r"<stdin>:1:\d+: macros write more than 100"):
        read_text(r"\def\a{0123456789}" + r"$\a$ " * 20)
