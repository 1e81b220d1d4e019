"""The two engines, imported only when a question needs them."""

from collections.abc import Callable
from functools import lru_cache

from symbolic.meaning.shapes import for_engines
from symbolic.terms import Claim, Held, Proof, Trial, Trials, Untried


def try_out(claim: Claim, *, shrink: bool = False) -> Trials:
    from symbolic import numeric

    typed = for_engines(claim)
    return numeric.try_out(typed, shrink=shrink) if typed else Untried("the shapes of its matrices do not fit")


@lru_cache(maxsize=256)
def quick_look(claim: Claim) -> bool:
    """False where it visibly fails."""
    from symbolic import numeric

    typed = for_engines(claim)
    return typed is not None and numeric.quick_look(typed)


def visibly_fails(claim: Claim) -> bool:
    """At a point that meets its conditions, and not for want of shapes that fit."""
    return for_engines(claim) is not None and not quick_look(claim)


def quick_looks_near(claim: Claim) -> Callable[[Claim], bool]:
    """A `quick_look` for many small edits of this claim."""
    from symbolic import numeric

    look = numeric.quick_looks_near(own) if (own := for_engines(claim)) else numeric.quick_look
    return lambda other: (typed := for_engines(other)) is not None and look(typed)


def prove(claim: Claim) -> Proof | None:
    from symbolic import exact

    typed = for_engines(claim)
    return exact.prove(typed) if typed else None


def diverges(trial: Trial) -> bool:
    return not all(any(map(str.isdigit, side)) for side in (trial.left, trial.right))


def holds(claim: Claim) -> bool:
    """Two sides that both diverge agree, but that explains nothing."""
    trials = try_out(claim)
    return isinstance(trials, Held) and not diverges(trials.example)
