"""Steps that hold as they are read, where the text may mean something else. They are not posed."""

from symbolic.meaning.posing.hazards.rules import find, of_algebra

__all__ = ["find", "of_algebra"]
