"""Syntax to claims: scopes, definitions, models, and the role of each relation. False alarms are born here."""

from symbolic.meaning.reading import Reading, read_document
from symbolic.meaning.single import claim_of, context_of, law_of, read_claim, term_of
from symbolic.meaning.steps import Attempt, Doubt, Question, Rescue, Role, Step

__all__ = [
    "Attempt",
    "Doubt",
    "Question",
    "Reading",
    "Rescue",
    "Role",
    "Step",
    "claim_of",
    "context_of",
    "law_of",
    "read_claim",
    "read_document",
    "term_of",
]
