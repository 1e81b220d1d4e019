"""`P(S = -1) = P(S = 1) = 0.5`: the probabilities of a variable's values, which are its law once they sum to 1."""

from fractions import Fraction

from symbolic.meaning.binding.declarations import Modelled
from symbolic.meaning.elaboration.laws import POINT, Distribution
from symbolic.meaning.names import name_of
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.probability.declarations import Chance
from symbolic.terms import Apply, Event, Law, Num, Op, Probability, Term, Var, build, children

_WIDEST = 40


def point_mass(term: Term | None) -> tuple[Var, Num] | None:
    match term:
        case Probability("p", (Event(Var(_, ()) as variable, Num(value) as point),), (), ()) if value.denominator == 1:
            return variable, point
    return None


def number(term: Term | None) -> Fraction | None:
    match term:
        case Num(value):
            return value
        case Apply(Op.DIV, (Num(top), Num(bottom))) if bottom:
            return top / bottom
    return None


def note_law(setting: Setting, variable: Var) -> None:
    stated = ((each, point_mass(each.about)) for each in setting.scope.all(Chance))
    own = [(each, found[1]) for each, found in stated if found and found[0] == variable]
    masses = {point: number(children(each.condition)[1]) for each, point in own}
    if len(masses) < 2 or not all(masses.values()) or sum(filter(None, masses.values())) != 1:
        return
    lower, upper = min(point.value for point in masses), max(point.value for point in masses)
    if upper - lower <= _WIDEST and not setting.scope.has_law(name_of(variable)):
        terms = (build.mul(Num(mass), build.indicator(build.equal(POINT, x))) for x, mass in masses.items() if mass)
        law = Law(POINT, build.add(*terms), Num(lower), Num(upper), discrete=True)
        text = ", ".join(dict.fromkeys(each.text for each, _ in own))
        setting.scope.declare(Modelled(variable, text, (Distribution(law, ()),)))
