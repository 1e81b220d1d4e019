"""Syntax and prose to questions. All guessing is here, and no guess can prove a step."""

from symbolic.meaning.reading import Reading, read_document
from symbolic.meaning.single import claim_of, context_of, law_of, read_claim, term_of
from symbolic.meaning.steps import Attempt, Doubt, Question, Rank, Rescue, Role, Route, Step

__all__ = [
    "Attempt",
    "Doubt",
    "Question",
    "Rank",
    "Reading",
    "Rescue",
    "Role",
    "Route",
    "Step",
    "claim_of",
    "context_of",
    "law_of",
    "read_claim",
    "read_document",
    "term_of",
]
