"""Environments and lists give the same parts in every format."""

import pytest

from symbolic.documents import read_text
from symbolic.documents.model import Begin, End, Formula, Heading


def outline(text, suffix):
    shown = {
        Begin: lambda part: f"<{part.kind}",
        End: lambda part: f"{part.kind}>",
        Heading: lambda part: f"{part.title}:{part.level}:{part.kind}",
        Formula: lambda part: part.text.strip(),
    }
    return " ".join(shown[type(p)](p) for p in read_text(text, suffix=suffix).parts if type(p) in shown)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".tex", r"\begin{theorem}[Name] $a$ \end{theorem} \begin{proof} $b$ \end{proof} $c$"),
        (".tex", r"\newtheorem{t}{Main Theorem}\newenvironment{pf}{}{}\begin{t}$a$\end{t}\begin{pf}$b$\end{pf}$c$"),
        (".md", "```{prf:theorem} Name\n:label: x\n$a$\n```\n\n:::{prf:proof}\n$b$\n:::\n$c$"),
        (".md", "```{admonition} Theorem 1\n$a$\n```\n```{dropdown} Proof\n$b$\n```\n$c$"),
        (".Rmd", '```{theorem, x, name="Example"}\n$a$\n```\n\n::: {.proof}\n$b$\n:::\n$c$'),
        (".qmd", "::: {#thm-x}\n::: {.callout-note}\n$a$\n:::\n:::\n\n::: proof\n$b$\n:::\n$c$"),
        (".md", '!!! theorem\n    $a$\n\n??? note "Proof"\n\n    $b$\n\n$c$'),
        (".md", "> [!theorem] Name\n> $a$\n\n> [!proof]-\n> $b$\n\n$c$"),
        (".html", '<div class="theorem"><div>$a$</div></div><div class="proof">$b$</div>$c$'),
    ],
)
def test_a_theorem_and_its_proof(suffix, text):
    assert outline(text, suffix) == "<theorem Theorem:8:theorem a theorem> <proof Proof:8:proof b proof> c"


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".tex", r"\begin{enumerate}\item $a$ \begin{itemize}\item[x] $b$\end{itemize} \item $c$\end{enumerate} $d$"),
        (".md", "1. $a$\n   - $b$\n2. $$\n   c\n   $$\n\n$d$"),
        (".html", "<ol><li>$a$<ul><li>$b$</ul></li><li>$c$</li></ol>$d$"),
    ],
)
def test_lists(suffix, text):
    assert outline(text, suffix) == "<list <item a <list <item b item> list> item> <item c item> list> d"


def test_an_exercise_between_gates():
    text = "```{exercise-start}\n```\n$a$\n```{exercise-end}\n```\n$b$"
    assert outline(text, ".md") == "<exercise Exercise:7:exercise a exercise> b"


def test_every_beginning_has_its_end_and_no_other():
    text = r"\end{proof} \begin{example} \begin{itemize} \item $a$ \end{example} \begin{proof}"
    assert (
        outline(text, ".tex")
        == "<example Example:7:example <list <item a item> list> example> <proof Proof:8:proof proof>"
    )


def test_a_lead_in_has_a_kind_and_no_end():
    assert outline("**Aufgabe 2.** $a$\n\n# Proof", ".md") == "Aufgabe 2:7:exercise a Proof:1:"
