"""Wording that several layers need."""

from collections.abc import Sequence


def listed(items: Sequence[str], word: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {word} ".join(filter(None, (", ".join(items[:-1]), items[-1])))
