import pytest

from symbolic.latex import Link, read_chains
from symbolic.latex.syntax import spell


def outline(text):
    """Each chain as one string, with … for the side that it carries on from."""
    outlines = []
    for chain in read_chains(text):
        sides = ["…" if side is None else spell(side.node) for side in chain.sides]
        outlines.append(
            sides[0] + "".join(f" {sign.text} {side}" for sign, side in zip(chain.signs, sides[1:], strict=True))
        )
    return outlines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"a = b = c \; .", ["a = b = c"]),
        (r"\begin{align*} a &= b \\ &= c \\ \end{align*}", ["a = b", "… = c"]),
        (r"a \\ &= b", ["a = b"]),
        (r"a &= b \\ &+ c", ["a = b+c"]),
        (r"a &= b + \\ &\quad + c", ["a = b+c"]),
        (r"a &= b \\ &\hphantom{=} - c", ["a = b-c"]),
        (r"a &= b \\[2mm] -1 &= c", ["a = b", "-1 = c"]),
        (r"a &=& b \\ c &=& d", ["a = b", "c = d"]),
        (r"a = 1 \quad \text{and} \quad b = 2", ["a = 1", "b = 2"]),
        (r"a = b \qquad (3)", ["a = b", "(3)"]),
        (r"a &= b && \text{by symmetry} \\ &= c", ["a = b", "… = c"]),
        (r"a, b > 0", ["a,b > 0"]),
        (r"u_j = 0, \; j = 1, \ldots, m", ["u_j = 0", r"j = 1,\ldots,m"]),
        (r"a = 0.5.", ["a = 0.5"]),
        (r"P(U = u) = \sum_{k=1}^m c", [r"P(U=u) = \sum_{k=1}^mc"]),
    ],
)
def test_chains(text, expected):
    assert outline(text) == expected


@pytest.mark.parametrize(
    ("text", "link"),
    [
        (r"a = b \implies c = d", Link.ARROW),
        (r"a = b \quad \text{if} \; c > 0", Link.CONDITION),
        (r"a = b \quad (c > 0)", Link.CONDITION),
        (r"a = b \quad \text{where } c = d", Link.WHERE),
        (r"H_0: c = 0", Link.LABELLED),
        (r"a = b \\ c = d", Link.ROW),
    ],
)
def test_links(text, link):
    assert read_chains(text)[-1].link is link


def test_a_bad_side_leaves_the_others_read():
    (chain,) = read_chains(r"a = \mystery = c = d")
    assert [side.node is not None for side in chain.sides] == [True, False, True, True]


def test_each_sign_of_a_broken_formula_is_counted():
    (chain,) = read_chains(r"a = \frac{b \le c = d")
    assert len(chain.signs) == 3


def test_one_unclosed_bracket_is_mended_and_reported():
    (chain,) = read_chains("a = E[(b + c)^2 = d")
    assert spell(chain.sides[1].node) == "E[(b+c)^2]"
    assert chain.sides[1].slip.start == 5
