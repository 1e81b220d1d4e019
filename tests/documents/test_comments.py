import pytest

from symbolic.documents import read_text
from symbolic.documents.model import Excerpt, Formula, Given, Skip


def outline(text, suffix):
    """Formulas as `$`, givens by their text, and skips as they are."""
    shown = {Formula: lambda part: "$", Given: lambda part: part.formula.text, Skip: lambda part: part}
    return [shown[type(part)](part) for part in read_text(text, suffix=suffix).parts if type(part) in shown]


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        (".md", "$a$ <!-- given: a > 0 --> $b$", ["$", "a > 0", "$"]),
        (".md", "<!--- Given: $a > 0$ --->", ["a > 0"]),
        (".md", "$$a % given: a > 0\n= b$$", ["a > 0", "$"]),
        (".md", "$$a = b % given: a > 0 $$", ["a > 0", "$"]),
        (".md", "$$a <!-- given: a > 0 --> = b$$", ["a > 0", "$"]),
        (".md", "`<!-- given: a > 0 -->` <!-- a given: b -->", []),
        (".txt", "% given: a > 0\r\n$a$", ["a > 0", "$"]),
        (".html", "<!-- given: a &gt; 0 -->", ["a > 0"]),
        (".tex", "\\def\\s{\\sigma}\n% given: \\s > 0\n\\def\\s{s}$a$", [r"\sigma > 0", "$"]),
        (".tex", "\\[ a %% given: a > 0\n\\]", ["a > 0", "$"]),
        (".md", "$a$\n<!-- skip: wrong on purpose -->\n$$b$$", ["$", Skip(), "$"]),
        (".md", "So $a$. <!-- skip -->\n$b$", [Skip(), "$", "$"]),
        (".md", "$a$ but <!-- skip --> $b$", ["$", Skip(), "$"]),
        (".md", "<!-- skip this part when teaching --> $a$", ["$"]),
        (".tex", "% skip\n\\[a\\]", [Skip(), "$"]),
        (".tex", "\\begin{align} % skip\na\n\\end{align}", [Skip(), "$"]),
        (".tex", "\\[\na = b \\\\\n= c % skip: a trap\n\\]", [Skip(3), "$"]),
        (".md", "$$\na = b \\\\\n% skip\n= c\n$$", [Skip(4), "$"]),
        (".md", "$$\na = 2% skip\n$$", [Skip(2), "$"]),
    ],
)
def test_comments(suffix, text, expected):
    assert outline(text, suffix) == expected


def test_a_given_knows_its_place():
    (given,) = [part for part in read_text("One\n<!-- given: a > 0 -->").parts if isinstance(part, Given)]
    assert str(Excerpt(given.formula, 0, 1).location) == "<stdin>:2:13"


def test_an_empty_given_gets_a_note():
    assert [note.message for note in read_text("<!-- given: -->").notes] == ["this given comment is empty"]
