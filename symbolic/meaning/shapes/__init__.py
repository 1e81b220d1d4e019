"""Shape inference: from a claim's terms and the declared shapes to typed terms, or a clash. It sees no text."""

from symbolic.meaning.shapes.inference import ShapeClash, Shapeless, Typed, for_engines, infer_shapes
from symbolic.meaning.shapes.letters import Taste

__all__ = ["ShapeClash", "Shapeless", "Taste", "Typed", "for_engines", "infer_shapes"]
