"""A number from a table, such as `z_{0.025} = 1.96` or `t_{0.975, 9} = 2.262`. Books differ on which tail is meant."""

from fractions import Fraction

from symbolic.latex.syntax import Number, factors, ungrouped, walk
from symbolic.meaning.elaboration import laws
from symbolic.meaning.names import written_name
from symbolic.meaning.notation import TABULATED
from symbolic.meaning.obligations.numbers import ROUGHLY
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.rewriting import is_number
from symbolic.meaning.steps import Attempt, Doubt, Premise, Question, Rank, Rescue, Role, Route, Weight
from symbolic.terms import Apply, Claim, Law, Num, Op, Relation, Term, build

TAILS = tuple(rf"\text{{the level is that of the {side} tail}}" for side in ("lower", "upper"))


def read(_: Setting, statement: Statement) -> Question | None:
    node, value = statement.left.node, statement.right.term
    name = written_name(factors(node)[0]) if node and len(factors(node)) <= 2 else None
    if node is None or name is None or name.below is None or value is None or not is_number(value):
        return None
    symbol = name.stem + ("^2" if name.above == Number("2") else "")
    written = [
        part
        for item in (name.below, *factors(node)[1:])
        for part in walk(ungrouped(item))
        if not hasattr(part, "items")
    ]
    size = value.args[0] if isinstance(value, Apply) and value.op is Op.NEG else value
    if symbol not in TABULATED or not isinstance(size, Num) or not all(isinstance(part, Number) for part in written):
        return None
    numbers = [Fraction(part.text) for part in written if isinstance(part, Number)]
    levels, degrees = [each for each in numbers if each < 1], [build.num(each) for each in numbers if each >= 1]
    family, fixed = TABULATED[symbol]
    readings = laws.named(family, [*map(build.num, fixed), *degrees])
    if len(levels) != 1 or not levels[0] or not readings or statement.relation not in ("=", r"\approx"):
        return None
    law, level, reading = readings[0].law, levels[0], statement.text
    digits = statement.right.excerpt.text.partition(".")[2]
    last_digit = build.num(Fraction(1, 10 ** sum(map(str.isdigit, digits))))

    def between(share: Fraction, unit: Term = last_digit) -> Claim:
        """That the quantile lies within the last digit shown."""
        low, high = (
            build.sub(_below(law, end), build.num(share)) for end in (build.sub(value, unit), build.add(value, unit))
        )
        return Claim(build.mul(low, high), Relation.LESS_EQUAL, build.ZERO)

    tails = dict(zip((level, 1 - level), map(Premise, TAILS), strict=True))
    either = (Attempt(between(share), reading, (tail,), Rank.REDUCED, Route.ROUNDING) for share, tail in tails.items())
    roughly = build.mul(build.num(ROUGHLY["="]), size)
    near = (Rescue(between(share, roughly), "it is meant only to within 2%", rule="rounded") for share in tails)
    exact = Attempt(
        Claim(_below(law, value), Relation.EQUAL, build.num(max(level, 1 - level))), reading, route=Route.QUANTILE
    )
    two_sided = Rescue(between(1 - min(level, 1 - level) / 2), "the level is shared by both tails", rule="two-sided")
    is_table = len(degrees) > 0 or level.denominator > 10 or level == Fraction(1, 10)
    doubts = (Doubt("not-a-table", "the subscript may be no level", weight=Weight.FIRM),) * (not is_table)
    return Question(Role.CLAIM, attempts=(*either, exact), rescues=(two_sided, *near), doubts=doubts)


def _below(law: Law, point: Term) -> Term:
    return build.integral(law.point, law.density, law.lower, point)
