"""The limit of a smooth function of sample means: the law of large numbers, and the delta method for its law.

Each mean is replaced by its expectation. The statistic then differs from that value by the mean of its influence
function over the sample, so the central limit theorem gives its variance, and Slutsky's theorem does the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from symbolic.latex import print_term
from symbolic.latex.spellings import IN_DISTRIBUTION, IN_PROBABILITY
from symbolic.meaning.binding.declarations import Independent
from symbolic.meaning.elaboration import laws
from symbolic.meaning.elaboration.translator import Translator
from symbolic.meaning.names import SIZES, Name
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.probability import lowered
from symbolic.meaning.probability.lowered import Lowered
from symbolic.meaning.probability.network import Network, over_support
from symbolic.meaning.probability.transformations import is_line
from symbolic.meaning.rewriting import has, names_in, rewritten
from symbolic.meaning.steps import Doubt, Question, Route, Source, Uncheckable, Weight
from symbolic.records import replace
from symbolic.terms import Apply, Bind, Binder, Call, Num, Op, Term, Var, build, children, free_names, fresh
from symbolic.terms.walk import map_children, substitute, subterms

_SMOOTH = (Op.EXP, Op.LOG, Op.SIN, Op.COS, Op.ARCSIN, Op.ARCTAN, Op.TANH, Op.POW)
_HALF = Fraction(1, 2)
_NOT_OF_MEANS = "it is not a smooth function of the means of one independent sample"


@dataclass(slots=True)
class _Statistic:
    samples: frozenset[Name]
    size: Var
    is_homogeneous: bool = True  # in the size, so that nothing changes as that grows but a power of it
    taken: list[Var] = field(default_factory=list)

    def has_data(self, term: Term) -> bool:
        return not self.samples.isdisjoint(names_in(term))

    def growth(self, term: Term, *, linear: bool = True) -> Fraction:
        """The power of the size that the term grows like while the means stay fixed."""
        if not self.has_data(term) and self.size.name not in free_names(term):
            return Fraction(0)
        match term:
            case Var():
                return Fraction(term == self.size)
            case Bind(Binder.SUM, index, body, limits) if limits == (build.ONE, self.size):
                entries = (
                    part for part in subterms(self.without_sums(body)[0]) if isinstance(part, Var) and part.indices
                )
                if index.name not in free_names(_without_entries(body, index)) and all(
                    x.indices == (index,) for x in entries
                ):
                    return 1 + self._of_summand(body)
            case Apply(Op.ADD | Op.NEG, args):
                orders = {self.growth(arg, linear=linear) for arg in args}
                self.is_homogeneous &= len(orders) == 1
                if len(orders) == 1 or linear or not self.has_data(term):
                    return max(orders)
            case Apply(Op.MUL, args):
                alone = sum(map(self.has_data, args)) == 1
                return sum((self.growth(arg, linear=linear and alone) for arg in args), Fraction(0))
            case Apply(Op.DIV, (top, bottom)):
                return self.growth(top, linear=linear and not self.has_data(bottom)) - self.growth(bottom, linear=False)
            case Apply(Op.POW, (base, Num(exponent))):
                return exponent * self.growth(base, linear=False)
            case Apply(Op.POW, (base, Apply(Op.NEG, (Num(exponent),)))):
                return -exponent * self.growth(base, linear=False)
            case Apply(op, args) if op in _SMOOTH and not any(self.growth(arg, linear=False) for arg in args):
                return Fraction(0)
        raise Uncheckable(_NOT_OF_MEANS)

    def _of_summand(self, body: Term) -> Fraction:
        """A function of one entry need not be smooth."""
        is_of_one_entry = not has(body, Binder.SUM) and self.size.name not in free_names(body)
        return Fraction(0) if is_of_one_entry else self.growth(body, linear=False)

    def without_sums(self, term: Term) -> tuple[Term, dict[Bind, Var]]:
        sums: dict[Bind, Var] = {}

        def blank(part: Term) -> Term:
            if not (isinstance(part, Bind) and self.has_data(part)):
                return map_children(part, blank)
            if part not in sums:
                sums[part] = Var(rf"s^{{\circ {len(self.taken)}}}")
                self.taken.append(sums[part])
            return sums[part]

        return blank(term), sums

    def linearised(self, term: Term, *, averaged: bool = False) -> tuple[Term, Term]:
        """Its value at the expectations, and its influence function at the first entry, up to a constant."""
        outer, sums = self.without_sums(term)
        inner = {blank.name: self._of_sum(total) for total, blank in sums.items()}
        values = {name: value for name, (value, _) in inner.items()}
        slopes = []
        for name, (value, influence) in inner.items():
            others = substitute(outer, {other: at for other, at in values.items() if other != name})
            slope = build.derivative(Var(name), others, value)
            slopes.append(build.mul(build.expectation(slope) if averaged else slope, influence))
        return substitute(outer, values), build.add(*slopes)

    def _of_sum(self, total: Bind) -> tuple[Term, Term]:
        each, indirect = self.linearised(substitute(total.body, {total.variable.name: build.ONE}), averaged=True)
        return build.mul(self.size, build.expectation(each)), build.mul(self.size, build.add(each, indirect))


def _without_entries(term: Term, index: Var) -> Term:
    """With 1 for each entry at the index, so that only other uses of the index are left."""
    is_entry = isinstance(term, Var) and term.indices == (index,)
    return build.ONE if is_entry else map_children(term, lambda child: _without_entries(child, index))


def _statistic(setting: Setting, term: Term, *, jointly: bool) -> tuple[_Statistic, dict[str, Source]]:
    """Several samples must be independent of each other, unless only their separate means matter."""
    scope, ranges = setting.scope, [part for part in subterms(term) if isinstance(part, Bind) and part.limits[1:]]
    samples = frozenset(name for name in names_in(term) if name.is_sequence or scope.model(name))
    sizes = {each.limits[1] for each in ranges}
    if not samples or len(sizes) != 1 or not isinstance(size := sizes.pop(), Var) or has(term, Call):
        raise Uncheckable(_NOT_OF_MEANS)
    models = [scope.model(name) for name in sorted(samples)]
    stated = [scope.get(Independent, frozenset([name])) for name in sorted(samples)]
    if len(samples) > 1 and (jointly or any(len(names_in(each) & samples) > 1 for each in ranges)):
        stated.append(next((each for each in scope.all(Independent) if samples <= each.names), None))
    are_alike = all(x and x.identical and not x.vague and Name(size.name) not in x.parameters for x in models)
    if not (are_alike and all(stated)) or _has_loose_entry(term):
        raise Uncheckable(_NOT_OF_MEANS)
    return _Statistic(samples, size), {each.text: each.source for each in (*models, *stated) if each and each.text}


def _as_exponential(term: Term) -> Term:
    """A power of a product over the sample is the exponential of a sum of logarithms."""
    match term:
        case Apply(Op.POW, (Bind(Binder.PRODUCT, index, body, (lower, upper)), exponent)):
            return build.apply(Op.EXP, build.mul(exponent, build.total(index, build.apply(Op.LOG, body), lower, upper)))
    return term


def _has_loose_entry(term: Term) -> bool:
    return not isinstance(term, Bind) and (
        bool(getattr(term, "indices", ())) or any(map(_has_loose_entry, children(term)))
    )


def claimed_law(setting: Setting, statement: Statement) -> tuple[laws.Distribution, tuple[Term, ...], bool] | None:
    """The law on the right, its arguments, and whether it is normal with those as its mean and variance."""
    written = laws.written_law(statement.right.node) if statement.right.node else None
    if written is None or not laws.named(written[0], [Var("a")] * len(written[1])):
        return None
    args = tuple(map(Translator(setting.usage).term, written[1]))
    mean, variance = Var("a"), Var("b")
    square = build.power(build.sub(laws.POINT, mean), build.TWO)
    bell = build.apply(Op.EXP, build.neg(build.div(square, build.mul(build.TWO, variance))))
    normal = build.div(bell, build.sqrt(build.mul(build.TWO, build.PI, variance)))
    is_normal = len(args) == 2 and laws.is_same(laws.named(written[0], (mean, variance))[0].law.density, normal)
    return laws.named(written[0], args)[0], args, is_normal


def ask(setting: Setting, statement: Statement) -> Question:
    """Raises Uncheckable where the theorems do not apply."""
    term = setting.unfolded(statement.left.term) if statement.left.term else None
    if term is None:
        raise Uncheckable(_NOT_OF_MEANS)
    term, law = rewritten(term, _as_exponential), claimed_law(setting, statement)
    if law and statement.relation == IN_DISTRIBUTION and not SIZES.isdisjoint(names_in(*law[1]) & names_in(term)):
        raise Uncheckable("a limit cannot depend on the size that grows")
    if law and statement.relation == IN_DISTRIBUTION and (found := _of_growing_law(setting, term, law[0])):
        return lowered.question(setting, statement, [found])
    statistic, premises = _statistic(setting, term, jointly=law is not None)
    if not law and has(term, Binder.MAXIMUM, Binder.MINIMUM) and statement.right.term:
        return _in_mean_square(setting, statement, build.sub(term, statement.right.term), statistic, premises)
    if law and has(term, Binder.MAXIMUM, Binder.MINIMUM) and statement.relation == IN_DISTRIBUTION:
        return lowered.question(setting, statement, [_of_extreme(setting, term, statistic, law[0], premises)])
    growth = statistic.growth(term)
    if law and law[2] and statement.relation != IN_PROBABILITY:
        return _normal(setting, statement, statistic, term, law[1], premises)
    limit = statement.right.term
    if law or limit is None or growth > 0 or statement.relation == r"\approx" or statistic.has_data(limit):
        raise Uncheckable("its limit is not one that the law of large numbers or the delta method gives")
    value = Lowered(
        statistic.linearised(term)[0], limit, Route.LARGE_NUMBERS, (), premises, frozenset([Name(statistic.size.name)])
    )
    return lowered.question(setting, statement, _with_limit(value, statistic, needed=growth != 0))


def _with_limit(exact: Lowered, statistic: _Statistic, *, needed: bool) -> Iterator[Lowered]:
    """Most often the size cancels, and no limit need be taken."""
    yield exact
    if needed or not statistic.is_homogeneous:
        yield replace(exact, left=Bind(Binder.LIMIT, statistic.size, exact.left, (build.INFINITY,)))


def _normal(
    setting: Setting,
    statement: Statement,
    statistic: _Statistic,
    term: Term,
    args: tuple[Term, ...],
    premises: dict[str, Source],
) -> Question:
    """The means and the variances agree where variance + t × mean does, for every t."""
    growth, (value, influence) = statistic.growth(term), statistic.linearised(term)
    weight = fresh("t", setting.usage.plain | free_names(term))
    variance = build.div(build.apply(Op.VARIANCE, influence), statistic.size)
    left, right = (build.add(spread, build.mul(weight, centre)) for centre, spread in ((value, variance), args))
    exact = Lowered(
        left, right, Route.DELTA_METHOD, (), premises, frozenset([Name(statistic.size.name), Name(weight.name)])
    )
    if statement.relation == r"\approx":
        found = lowered.question(setting, statement, [exact])
        is_sure = statistic.is_homogeneous
        found = (
            found
            if is_sure
            else found.doubting(Doubt("approximate", "it may leave out what is small", weight=Weight.FIRM))
        )
    else:
        found = lowered.question(setting, statement, _with_limit(exact, statistic, needed=False))
        is_sure = growth <= _HALF
    supposes = "" if is_sure else f"the second-order terms of {print_term(statement.left.term or term)} vanish"
    return replace(found, attempts=tuple(replace(each, supposes=supposes) for each in found.attempts))


def _in_mean_square(
    setting: Setting, statement: Statement, error: Term, statistic: _Statistic, premises: dict[str, Source]
) -> Question:
    """That is enough for convergence in probability, and more than it needs."""
    limit = Bind(Binder.LIMIT, statistic.size, build.expectation(build.power(error, build.TWO)), (build.INFINITY,))
    found = lowered.question(setting, statement, [Lowered(limit, build.ZERO, Route.MEAN_SQUARE, (), premises)])
    return found.doubting(Doubt("weaker-sign", "it may converge without its mean square", weight=Weight.FIRM))


def _of_growing_law(setting: Setting, term: Term, claimed: laws.Distribution) -> Lowered | None:
    """For one variable whose law has the size n in it, the generating functions converge."""
    network, size, weight = Network(setting), Var("n"), fresh("t", setting.usage.plain)
    random = [name.variable for name in names_in(term) if name in network.nodes and not name.arity]
    if len(random) != 1 or has(term, Binder.SUM) or Name(size.name) not in network.names(random[0]):
        return None
    law = claimed.law
    if law.lower == build.MINUS_INFINITY and not has(law.density, Op.EXP):
        raise Uncheckable("the law on the right has no generating function to compare")
    transform = network.mean(build.apply(Op.EXP, build.mul(weight, term)), random, {})
    target = over_support(law, law.point, build.mul(build.apply(Op.EXP, build.mul(weight, law.point)), law.density))
    fixed = [each for each in network.conditions if size.name not in free_names(each)]
    premises = {node.text: node.source for node in network.used.values()}
    limit = Bind(Binder.LIMIT, size, transform, (build.INFINITY,))
    conditions = (*fixed, *claimed.domain, build.less(weight, build.ZERO))
    return Lowered(limit, target, Route.SAME_LAW, conditions, premises, frozenset(network.names(random[0])))


def _of_extreme(
    setting: Setting, term: Term, statistic: _Statistic, claimed: laws.Distribution, premises: dict[str, Source]
) -> Lowered:
    """The distribution functions converge. The greatest of n entries is at most a with probability F(a)^n."""
    model, law, point = setting.scope.model(sample := min(statistic.samples)), claimed.law, fresh("x", free_names(term))
    outer, extremes = statistic.without_sums(term)
    (extreme, blank), *others = extremes.items()
    own = model.readings[0].law if model and model.readings else None
    is_plain = extreme.body == Var(sample.text, (extreme.variable,)) and extreme.limits[0] == build.ONE
    if own is None or own.discrete or law.discrete or others or not is_plain or not is_line(outer, blank):
        raise Uncheckable("it is not a shifted and scaled extreme of a sample with a known density")
    start = substitute(outer, {blank.name: build.ZERO})
    slope = build.sub(substitute(outer, {blank.name: build.ONE}), start)
    at, is_greatest = build.div(build.sub(point, start), slope), extreme.binder is Binder.MAXIMUM
    each = build.integral(own.point, own.density, *((own.lower, at) if is_greatest else (at, own.upper)))
    every = Bind(Binder.LIMIT, statistic.size, build.power(each, statistic.size), (build.INFINITY,))
    is_rising = build.positive(
        substitute(slope if is_greatest else build.neg(slope), {statistic.size.name: build.num(100)})
    )
    chance = build.apply(Op.IF, is_rising, every, build.sub(build.ONE, every))
    mass = build.integral(law.point, law.density, law.lower, point)
    conditions = (*laws.support_of(law, point), *claimed.domain, *model.readings[0].domain) if model else ()
    return Lowered(chance, mass, Route.SAME_LAW, conditions, premises, model.parameters if model else frozenset())
