"""Steps that hold as they are read, where the text may mean something else. They are not posed."""

from symbolic.meaning.posing.hazards.rules import find, of_algebra, of_shapes
from symbolic.meaning.posing.hazards.symbols import note_own_brackets

__all__ = ["find", "note_own_brackets", "of_algebra", "of_shapes"]
