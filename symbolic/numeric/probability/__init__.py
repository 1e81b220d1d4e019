"""Tries claims about open laws on small random tables of probabilities. An integral becomes a sum over steps.

`draws` holds every random number of a trial. `tables` makes joint laws of them that have the stated independences
(`graphs`), `evaluation` computes terms, `fitting` moves the numbers to meet equations, and `trials` runs the search.
"""

from symbolic.numeric.probability.trials import quick_look, try_out

__all__ = ["quick_look", "try_out"]
