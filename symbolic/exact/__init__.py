"""The exact engine: it brings both sides of a claim to a normal form, and can only say "proved"."""

from symbolic.exact.closed_forms import Worked, strongest, work_out
from symbolic.exact.engine import lower, prove
from symbolic.exact.expressions.conversion import Extreme
from symbolic.exact.expressions.nodes import Unsupported

__all__ = ["Extreme", "Unsupported", "Worked", "lower", "prove", "strongest", "work_out"]
