"""Shape inference: from a claim's terms and the declared shapes to typed terms, or a clash. It sees no text."""

from symbolic.meaning.shapes.checking import Layout
from symbolic.meaning.shapes.inference import ShapeClash, Shapeless, Typed, infer_shapes
from symbolic.meaning.shapes.letters import Taste

__all__ = ["Layout", "ShapeClash", "Shapeless", "Taste", "Typed", "infer_shapes"]
