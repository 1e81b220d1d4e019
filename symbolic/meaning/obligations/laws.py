"""Claims that a statistic has a law, or that two laws are the same."""

from symbolic.latex.syntax import Node
from symbolic.meaning.binding.declarations import Constant, Fact
from symbolic.meaning.elaboration import laws
from symbolic.meaning.elaboration.laws import Distribution
from symbolic.meaning.elaboration.translator import Translator
from symbolic.meaning.names import Name
from symbolic.meaning.notation import DUMMY
from symbolic.meaning.obligations import matrices
from symbolic.meaning.obligations.declaring import leave_unknown
from symbolic.meaning.posing import doubts
from symbolic.meaning.posing.questions import ask
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Mark, Statement
from symbolic.meaning.rewriting import has, is_number, names_in
from symbolic.meaning.steps import (
    Doubt,
    Proviso,
    Question,
    Rescue,
    Route,
    Uncheckable,
    Unread,
    Weight,
    unasked,
    unchecked,
)
from symbolic.records import record, replace
from symbolic.terms import Apply, Call, Form, Law, Op, Relation, Term, Var, build
from symbolic.terms.shapes import has_matrices

_TAIL = build.num(3)
_REVERSED = "the ends of its law may be the wrong way round"


@record
class WrittenLaw:
    symbol: str
    args: tuple[Term, ...]
    of_a_vector: Apply | None = None  # the law, where it is that of a normal vector

    @property
    def readings(self) -> tuple[Distribution, ...]:
        return laws.named(self.symbol, self.args)


def written(setting: Setting, node: Node | None) -> WrittenLaw | None:
    found = laws.written_law(node) if node else None
    try:
        return WrittenLaw(found[0], tuple(map(Translator(setting.usage).term, found[1]))) if found else None
    except (Unread, Uncheckable):
        return None


def read(setting: Setting, statement: Statement) -> Question:
    if statement.left.term is None:
        return unasked(statement.left.problem)
    law = written(setting, statement.right.node)
    return claimed(setting, statement, statement.left.term, law.readings if law else ())


def claimed(setting: Setting, statement: Statement, subject: Term, readings: tuple[Distribution, ...]) -> Question:
    law_written = written(setting, statement.right.node)
    degrees = law_written.args if law_written and law_written.symbol == r"\chi^2" else ()
    if found := matrices.law_claim(setting, statement, subject, degrees):
        return found
    if not readings:
        return unchecked("the distribution on the right is not one that is known")
    if statement.mark in (Mark.WEAKER, Mark.REASON):
        return unchecked("what is written over the sign makes it another relation")
    question, law = _compared(setting, statement, subject, readings[0]), readings[0].law
    if not question.is_checkable:
        return unchecked(next((each.reason for each in question.doubts if each.open), question.reason))
    others = ((each.family, _compared(setting, statement, subject, each).claim) for each in readings[1:])
    rescues = [
        Rescue(
            claim, f"the distribution on the right is the one that {family.convention}", rule="other-parametrisation"
        )
        for family, claim in others
        if family and claim and setting.lenient
    ]
    models = question.claim.context.models if question.claim else ()
    sample = [model.law for model in models if model.law and model.variable.indices]
    if law.lower == build.MINUS_INFINITY and any(each.lower != law.lower for each in sample) and setting.lenient:
        question = question.doubting(Doubt("large-sample", "it may be meant for large samples", weight=Weight.FIRM))
    attempts = tuple(replace(each, reading=statement.text, route=Route.SAME_LAW) for each in question.attempts)
    question = replace(question, attempts=attempts, rescues=(*rescues, *question.rescues), rule="law")
    return question.without_doubts(doubts.LOST_LETTER)


def _compared(setting: Setting, statement: Statement, subject: Term, distribution: Distribution) -> Question:
    """Laws are the same if their Laplace transforms are, or, with two heavy tails, their distribution functions."""
    law, free = distribution.law, Var(next((name for name in "ts" if name not in setting.usage.plain), DUMMY))
    if law.lower == build.MINUS_INFINITY and not has(law.density, Op.EXP):
        # A fixed share of the tails is added, since sampling tells such laws apart only there.
        events = (
            build.at_most(subject, free),
            build.at_most(build.power(subject, build.TWO), build.power(_TAIL, build.TWO)),
        )
        left = build.add(*(build.expectation(build.indicator(event)) for event in events))
        right = build.add(
            _over(law, law.density, free), build.integral(law.point, law.density, build.neg(_TAIL), _TAIL)
        )
        local = Fact(distribution.domain, statement.right.excerpt.text)
    else:
        left = build.expectation(build.apply(Op.EXP, build.mul(free, subject)))
        right = _over(law, build.mul(build.apply(Op.EXP, build.mul(free, law.point)), law.density), law.upper)
        local = Fact((build.less(free, build.ZERO), *distribution.domain), f"{free.name} < 0")
    setting = setting.copy()
    setting.scope.declare(Constant(Name(free.name)))
    question = ask(setting, statement.equating(left, right, local), free=[Name(free.name)])
    if build.less(law.lower, law.upper) not in distribution.domain:
        return question
    # The integral is the same between ends that are the wrong way round.
    ordered = setting.pose(law.lower, Relation.LESS_EQUAL, law.upper, statement.local).claim
    return replace(question, provisos=(Proviso("reversed-ends", ordered, _REVERSED),))


def _over(law: Law, term: Term, upper: Term) -> Term:
    return (build.total if law.discrete else build.integral)(law.point, term, law.lower, upper)


def read_same(setting: Setting, statement: Statement) -> Question | None:
    """`N(c - c, 1) = N(0, 1)`, further down a chain: the same family, at equal parameters."""
    first, second = written(setting, statement.left.node), written(setting, statement.right.node)
    if statement.is_first or first is None or not first.readings:
        return None
    if second is None or not second.readings:
        return unchecked("the distribution is not one that is known") if statement.relation == r"\sim" else None
    point = Var(DUMMY + "'")
    left: Term
    right: Term
    if has_matrices(*first.args, *second.args):
        if (first.symbol, second.symbol) != ("N", "N"):
            return unchecked("two laws with matrices in them are compared only if they are normal")
        left, right = (build.apply(Op.BLOCKS, build.apply(Op.ROW, *each.args)) for each in (first, second))
    elif first.symbol == second.symbol:
        # Parameters are equal where this polynomial in the point is.
        left, right = (
            build.add(*(build.mul(arg, build.power(point, build.num(k))) for k, arg in enumerate(each.args)))
            for each in (first, second)
        )
    else:
        left, right = (Call(each.symbol, (point, *each.args), Form.NAMED_DENSITY) for each in (first, second))
    question = ask(setting, statement.equating(left, right), free=[Name(point.name)])
    if setting.lenient and any(
        names_in(old) and is_number(new) for old, new in zip(first.args, second.args, strict=False)
    ):
        leave_unknown(setting, *names_in(*first.args) - names_in(*second.args))
        question = question.doubting(Doubt(doubts.LOST_LETTER, "it may have values put in"))
    return replace(question, attempts=tuple(replace(each, reading=statement.text) for each in question.attempts))
