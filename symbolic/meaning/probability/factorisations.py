"""The independences that a factorisation states, and those that a step may rest on without saying so."""

from collections.abc import Iterator
from itertools import combinations

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.meaning.rewriting import operands
from symbolic.terms import Event, Independence, Op, Probability, Term, Var
from symbolic.terms.joint import probabilities_in, variables_in

_MOST_TRIED = 24


def _parts(probability: Probability) -> tuple[frozenset[Var], frozenset[Var]]:
    return variables_in(*probability.of), variables_in(*probability.given)


def _is_plain(probability: Term) -> bool:
    if not isinstance(probability, Probability):
        return False
    events = (each for event in (*probability.of, *probability.given) for each in operands(event, Op.AND))
    return all(isinstance(event, Event) for event in events)


def stated_by(left: Term, right: Term) -> tuple[Independence, ...] | None:
    """None unless one side is a product of conditionals that has each variable of the other side once."""
    for whole, product in ((left, right), (right, left)):
        factors = [each for each in operands(product, Op.MUL) if isinstance(each, Probability) and _is_plain(each)]
        if not (isinstance(whole, Probability) and _is_plain(whole)) or len(factors) < len(operands(product, Op.MUL)):
            continue
        events = {
            each for part in (whole, *factors) for event in (*part.of, *part.given) for each in operands(event, Op.AND)
        }
        is_one_law = len({(each.law, each.parameters) for each in (whole, *factors)}) == 1
        if is_one_law and len(events) == len(variables_in(whole)) and (found := _in_order(whole, factors)) is not None:
            return found
    return None


def _in_order(whole: Probability, factors: list[Probability]) -> tuple[Independence, ...] | None:
    """Each variable is independent of the earlier ones, given those that its factor is conditional on."""
    (wanted, earlier), found = _parts(whole), list[Independence]()
    while factors:
        factor = next((each for each in factors if _parts(each)[1] <= earlier), None)
        if factor is None or not (own := _parts(factor)[0]) <= wanted - earlier:
            return None
        if others := earlier - _parts(factor)[1]:
            found.append(Independence(own, others, _parts(factor)[1], whole.law))
        earlier |= own
        factors.remove(factor)
    return tuple(found) if wanted <= earlier else None


def unsaid(left: Term, right: Term) -> Iterator[tuple[Independence, ...]]:
    """Independences that would let a written probability leave out some conditions, the fewest first.

    One that makes a condition idle on the same side is left out: who writes P(A | B) P(B) does not hold A ⊥ B.
    """
    found: dict[Independence, None] = {}
    for side in (left, right):
        for probability in probabilities_in(side):
            kin = (each for each in probabilities_in(left, right) if each.law == probability.law)
            own, given = _parts(probability)
            others = sorted(variables_in(*kin) - own - given, key=str)
            for extra in dict.fromkeys((*(frozenset([each]) for each in others), frozenset(others))):
                stated = Independence(own, extra, given, probability.law)
                is_new = Independence(extra, own, given, probability.law) not in found
                if own and extra and is_new and not (_makes_idle(stated, side) and side != probability):
                    found[stated] = None
    pairs = [pair for pair in combinations(found, 2) if pair[0].left != pair[1].left]
    yield from [*((each,) for each in found), *pairs][:_MOST_TRIED]


def _makes_idle(stated: Independence, side: Term) -> bool:
    for own, given in (_parts(each) for each in probabilities_in(side) if each.law == stated.law):
        for first, second in ((stated.left, stated.right), (stated.right, stated.left)):
            if own <= first and given & second and given - second == stated.given:
                return True
    return False


def written(stated: Independence) -> str:
    def names(part: frozenset[Var], brackets: str = "({})") -> str:
        text = ", ".join(sorted(map(print_term, part)))
        return brackets.format(text) if len(part) > 1 else text

    text = rf"{names(stated.left)} \perp {names(stated.right)}"
    return text + (rf" \mid {names(stated.given, '{}')}" if stated.given else "")


def in_words(stated: tuple[Independence, ...]) -> str:
    return listed([written(each) + (f" under {each.law}" if each.law != "p" else "") for each in stated])
