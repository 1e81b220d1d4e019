"""The two engines, imported only when a question needs them."""

from symbolic.terms import Claim, Held, Proof, Trial, Trials


def try_out(claim: Claim, *, shrink: bool = False) -> Trials:
    from symbolic import numeric

    return numeric.try_out(claim, shrink=shrink)


def quick_look(claim: Claim) -> bool:
    """False where it visibly fails."""
    from symbolic import numeric

    return numeric.quick_look(claim)


def prove(claim: Claim) -> Proof | None:
    from symbolic import exact

    return exact.prove(claim)


def diverges(trial: Trial) -> bool:
    return not all(any(map(str.isdigit, side)) for side in (trial.left, trial.right))


def holds(claim: Claim) -> bool:
    """Two sides that both diverge agree, but that explains nothing."""
    trials = try_out(claim)
    return isinstance(trials, Held) and not diverges(trials.example)
