"""Formulas to syntax, and terms back to LaTeX. Nothing here assigns a meaning."""

from symbolic.latex.layout import Chain, Link, Side, read_chains
from symbolic.latex.markup import tokenise
from symbolic.latex.parser import parse
from symbolic.latex.printer import print_claim, print_term
from symbolic.latex.tokens import LatexError, TexToken
from symbolic.latex.unknown import with_notes_on_unknown_macros

__all__ = [
    "Chain",
    "LatexError",
    "Link",
    "Side",
    "TexToken",
    "parse",
    "print_claim",
    "print_term",
    "read_chains",
    "tokenise",
    "with_notes_on_unknown_macros",
]
