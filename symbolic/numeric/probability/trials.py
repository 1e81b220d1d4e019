"""The search for a table of probabilities that breaks a claim. The smallest tables come first."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from functools import lru_cache
from itertools import islice

from symbolic.numeric.balls import Refused
from symbolic.numeric.probability.draws import Draws, Style
from symbolic.numeric.probability.evaluation import CLOSE, DIGITS, Values, World
from symbolic.numeric.probability.fitting import meets
from symbolic.numeric.probability.wording import described
from symbolic.terms import Binder, Claim, Counterexample, Held, Relation, Trial, Trials, Untried
from symbolic.terms.joint import probabilities_in
from symbolic.terms.walk import summary

_IN_ALL = 600_000  # terms evaluated
_ENOUGH = 8_000  # after which an equation that held three times is not tried further
_POINTS = 8  # of one table
_APART = Decimal("1e-9")
_SKEWED = (1, 1, 3, 40, 900)
_STYLES = (
    Style(),
    Style((1, 2), (1, 2, 3, 5, 7), step=Decimal("0.1")),
    Style((1, 2, 3), (1, 2, 3, 5, 7)),
    Style((-2, 1), _SKEWED, signed=True),
    Style((2, 3), (1, 2, 3, 5, 7), signed=True, length=3),
    Style((1, 4), _SKEWED, length=1, step=Decimal("0.01")),
)


@dataclass(frozen=True, slots=True)
class _Look:
    world: World
    at: Values
    left: Decimal
    right: Decimal

    def breaks(self, relation: Relation) -> bool:
        gap = self.left - self.right
        margin = _APART * max(abs(self.left), abs(self.right), Decimal("1e-3"))
        if relation is Relation.EQUAL:
            return abs(gap) > margin
        if abs(gap) < CLOSE:
            return relation not in (Relation.LESS_EQUAL, Relation.GREATER_EQUAL)
        if relation is Relation.UNEQUAL:
            return False
        return gap > margin if relation in (Relation.LESS, Relation.LESS_EQUAL) else gap < -margin

    def trial(self) -> Trial:
        self.world.work = 0
        return described(self.world, self.at, self.left, self.right)


def _styles(claim: Claim) -> Iterator[Style]:
    """Independences can be met by many graphs, and an inequality may fail only at the edges, so those get more."""
    stated = claim.context.joint.independences if claim.context.joint else ()
    terms = claim.left, claim.right, *claim.context.conditions
    yield from _STYLES * (1 + bool(stated or claim.context.conditions) + 3 * (claim.relation is not Relation.EQUAL))
    is_smooth = any(Binder.DERIVATIVE in summary(term).kinds for term in terms)
    if len(stated) > 1 and not is_smooth and not any(each.parameters for each in probabilities_in(*terms)):
        yield replace(_STYLES[1], fitted=True)


def _looks(claim: Claim, refusals: list[str]) -> Iterator[list[_Look]]:
    """The points of one trial after another."""
    spent = count = 0
    for seed, style in enumerate(_styles(claim)):
        is_settled = claim.relation is Relation.EQUAL and not claim.context.conditions and count >= 4
        if spent > (_ENOUGH if is_settled and not style.fitted else _IN_ALL):
            continue
        found: list[_Look] = []
        world = None
        try:
            world = World(claim, Draws(style, seed))
            points = world.points(claim.left, claim.right) if meets(world, claim.context.conditions) else []
            for at in world.draws.chance.sample(points, min(len(points), _POINTS)):
                with suppress(ArithmeticError):
                    found.append(_Look(world, at, world.value(claim.left, at), world.value(claim.right, at)))
        except ArithmeticError:
            pass
        except Refused as refusal:
            refusals.append(str(refusal))
        spent, count = spent + (world.work if world else 0), count + bool(found)
        if found:
            yield found


@lru_cache(maxsize=64)
def try_out(claim: Claim) -> Trials:
    refusals: list[str] = []
    held: list[_Look] = []
    with localcontext(prec=DIGITS):
        for looks in _looks(claim, refusals):
            if broken := next((look for look in looks if look.breaks(claim.relation)), None):
                return Counterexample(broken.trial())
            held.append(looks[0])
        if not held:
            return Untried(
                refusals[0] if refusals else "no table of probabilities was found that meets its assumptions"
            )
        return Held(len(held), held[0].trial(), _weakness(claim, held))


def _weakness(claim: Claim, held: list[_Look]) -> str:
    if len(held) < 3:
        return "too few tables of probabilities met its assumptions"
    if claim.relation in (Relation.LESS, Relation.GREATER, Relation.UNEQUAL):
        return "a random table seldom makes two sides equal"
    return ""


def quick_look(claim: Claim) -> bool:
    with localcontext(prec=DIGITS):
        return not any(look.breaks(claim.relation) for looks in islice(_looks(claim, []), 2) for look in looks)
