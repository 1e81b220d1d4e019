"""The expression tree, claims with their assumptions, and the engines' answers. Imports no engine."""

from symbolic.terms.claims import Claim, Context, Law, Model, Relation
from symbolic.terms.evidence import Counterexample, Held, Proof, Trial, Trials, Untried
from symbolic.terms.tree import MOMENTS, Apply, Bind, Binder, Call, Form, Num, Op, Sort, Term, Var
from symbolic.terms.walk import children, free_names, fresh, map_children, sequence_names, substitute, subterms

__all__ = [
    "MOMENTS",
    "Apply",
    "Bind",
    "Binder",
    "Call",
    "Claim",
    "Context",
    "Counterexample",
    "Form",
    "Held",
    "Law",
    "Model",
    "Num",
    "Op",
    "Proof",
    "Relation",
    "Sort",
    "Term",
    "Trial",
    "Trials",
    "Untried",
    "Var",
    "children",
    "free_names",
    "fresh",
    "map_children",
    "sequence_names",
    "substitute",
    "subterms",
]
