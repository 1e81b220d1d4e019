"""The exact engine: it brings both sides of a claim to a normal form, and can only say "proved"."""

from symbolic.exact.engine import closed_form, lower, prove
from symbolic.exact.nodes import Unsupported

__all__ = ["Unsupported", "closed_form", "lower", "prove"]
