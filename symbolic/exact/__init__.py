"""The exact engine: it brings both sides of a claim to a normal form, and can only say "proved"."""

from symbolic.exact.engine import lower, prove
from symbolic.exact.exchange import Extreme
from symbolic.exact.nodes import Unsupported
from symbolic.exact.working import Worked, strongest, work_out

__all__ = ["Extreme", "Unsupported", "Worked", "lower", "prove", "strongest", "work_out"]
