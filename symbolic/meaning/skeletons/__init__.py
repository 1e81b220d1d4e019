"""A step by its form alone: algebra between parts that are left as they are written, under linear operators."""

from symbolic.meaning.skeletons.lowering import attempt_of
from symbolic.meaning.skeletons.reading import with_skeleton
from symbolic.meaning.skeletons.translator import shows_matrices

__all__ = ["attempt_of", "shows_matrices", "with_skeleton"]
