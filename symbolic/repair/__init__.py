"""Finds the smallest edit to the author's own text that is proved to mend a mistake.

`slips` and `structure` list the edits that undo each kind of slip, at each of an expression's `places`, in the
author's `vocabulary`. `candidates` ranks them, `search` goes through them, and `trial` decides whether one works.
"""

from symbolic.repair.mending import mend

__all__ = ["mend"]
