"""A step by its form alone: algebra between parts that are left as they are written, under linear operators."""

from symbolic.meaning.skeletons.lowering import attempt_of
from symbolic.meaning.skeletons.reading import skeleton_of

__all__ = ["attempt_of", "skeleton_of"]
