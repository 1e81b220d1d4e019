"""The expression tree, claims with their assumptions, and the engines' answers. Imports no engine."""

from symbolic.terms.claims import Claim, Context, Law, Model, Relation
from symbolic.terms.evidence import Counterexample, Held, Proof, Trial, Trials, Untried
from symbolic.terms.tree import MOMENTS, REAL, Apply, Bind, Binder, Call, Form, Matrix, Num, Op, Real, Term, Type, Var
from symbolic.terms.walk import children, free_names, fresh, map_children, sequence_names, substitute, subterms

__all__ = [
    "MOMENTS",
    "REAL",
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
    "Matrix",
    "Model",
    "Num",
    "Op",
    "Proof",
    "Real",
    "Relation",
    "Term",
    "Trial",
    "Trials",
    "Type",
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
