"""Models in matrix form. Each result is proposed in the user's letters, and stands only if the checker confirms it."""

from symbolic.deriving.vectors.forms import VectorFamily
from symbolic.deriving.vectors.recognition import form_of
from symbolic.deriving.vectors.reporting import report_of

__all__ = ["VectorFamily", "form_of", "report_of"]
