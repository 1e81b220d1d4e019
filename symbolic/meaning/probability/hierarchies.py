"""Claims about laws that the text gives, as ordinary ones: marginals, posteriors, moments and divergences."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from symbolic.latex import print_term
from symbolic.meaning.binding.declarations import Modelled, Value
from symbolic.meaning.elaboration import laws
from symbolic.meaning.names import Name, name_of
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.posing.two_points import at_two_points
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.probability import exchangeable, factorisations, lowered
from symbolic.meaning.probability.lowered import Lowered
from symbolic.meaning.probability.network import EACH, Network, over_support, replaced
from symbolic.meaning.rewriting import has, moments_in, names_in
from symbolic.meaning.steps import Attempt, Doubt, Question, Rescue, Role, Route, Source, Uncheckable
from symbolic.records import replace
from symbolic.terms import (
    MOMENTS,
    Apply,
    Bind,
    Binder,
    Call,
    Event,
    Form,
    Law,
    Op,
    Probability,
    Term,
    Var,
    build,
    children,
    map_children,
    subterms,
)
from symbolic.terms.joint import variable_summed


@dataclass(slots=True)
class Lowering:
    """Puts integrals of the model's densities for probabilities and moments."""

    setting: Setting
    parametrisation: int = 0
    networks: dict[str, Network] = field(default_factory=dict)
    premises: dict[str, Source] = field(default_factory=dict)
    named: set[Name] = field(default_factory=set)  # the variables that its probabilities and moments name
    ranging: set[Var] = field(default_factory=set)  # bound variables, which may leave a support
    masses: frozenset[str] = frozenset()  # the variables whose values are said to have a probability
    kernel: Probability | None = None  # the density whose constant factor does not matter

    def network(self, law: str = "p") -> Network:
        if law not in self.networks:
            self.networks[law] = Network(self.setting, law, self.parametrisation)
        return self.networks[law]

    @property
    def has_squares(self) -> bool:
        return any(name.text.endswith("^2") for name in self.network().used)

    def term(self, term: Term) -> Term:
        match term:
            case Probability():
                return self.density(term, exactly=term != self.kernel)
            case Bind(Binder.OVER_VALUES, variable, body):
                return over_support(self._support(term), variable, self.term(body))
            case Bind(binder, variable) if binder is not Binder.DERIVATIVE:
                self.ranging.add(variable)
            case Apply(op) if op in MOMENTS and self.is_layered(term):
                return self._moment(term)
            case Event(variable, value):
                if value != variable:
                    raise Uncheckable("a moment is conditional on one value of a variable")
                return value
        return map_children(term, self.term)

    def density(self, probability: Probability, *, exactly: bool = True) -> Term:
        network = self.network(probability.law)
        of, given = (self._values(network, events) for events in (probability.of, probability.given))
        for parameter in probability.parameters:
            given |= self._values(network, (Event(parameter, parameter),) if isinstance(parameter, Var) else ())
        if unknown := next((each for each in of if name_of(each) not in network.nodes), None):
            raise Uncheckable(f"the text gives no law for {print_term(unknown)}")
        value, inside = network.density(of, given, exactly=exactly), list[Term]()
        for variable, at in of.items():
            is_free = isinstance(at, Var) and at not in self.ranging
            if not is_free or variable.name in self.masses:
                law = self.support(network, variable)
                if variable.name in self.masses and not law.discrete:
                    raise Uncheckable(f"{print_term(variable)} has a density, so each value has probability 0")
                inside += [] if is_free else laws.support_of(law, at)
        return build.apply(Op.IF, build.all_of(*inside), value, build.ZERO) if inside else value

    def _values(self, network: Network, events: tuple[Term, ...]) -> dict[Var, Term]:
        found: dict[Var, Term] = {}
        for event in events:
            if not isinstance(event, Event):
                raise Uncheckable("an event of a model is not one value of one variable")
            root = Var(event.variable.name.removesuffix("^2"), event.variable.indices)
            variable = network.find(event.variable) or root
            if variable.name == root.name != event.variable.name and network.find(root):
                raise Uncheckable(f"the model is of {print_term(root)}, and not of its square")
            found[variable] = variable if variable.name.endswith("^2") and event.value == root else event.value
            self.named.add(name_of(variable))
        return found

    def _support(self, total: Bind) -> Law:
        """That of the first density that has the variable as its point."""
        for part in subterms(total.body):
            if isinstance(part, Call) and part.form is Form.NAMED_DENSITY and part.args[0] == total.variable:
                readings = laws.named(part.name, part.args[1:])
                return readings[min(self.parametrisation, len(readings) - 1)].law
            if isinstance(part, Probability) and (events := [x for x in part.of if x in _at(part, total.variable)]):
                network = self.network(part.law)
                (variable,) = self._values(network, tuple(events))
                if name_of(variable) in network.nodes and network.nodes[name_of(variable)].has_support:
                    return self.support(network, variable)
                break
        raise Uncheckable(f"the text does not say which values {variable_summed(total)} runs over")

    def support(self, network: Network, variable: Var) -> Law:
        """An end that is itself random is put as far out as it can be."""
        law = network.law_of(variable)
        if EACH in variable.indices or not network.nodes[name_of(variable)].has_support:
            raise Uncheckable(f"the text does not say which values {print_term(variable)} runs over")
        lower, upper = (
            getattr(self.support(network, end), side) if isinstance(end, Var) and name_of(end) in network.nodes else end
            for side, end in (("lower", law.lower), ("upper", law.upper))
        )
        if names_in(lower, upper) & network.nodes.keys():
            raise Uncheckable(f"the values that {print_term(variable)} can take are random")
        return replace(law, lower=lower, upper=upper)

    def _random(self, *terms: Term) -> dict[Var, Var]:
        """Each variable as it is written, and as the model has it."""
        network, parts = self.network(), (part for term in terms for part in subterms(term))
        free = names_in(*terms)
        found = ((x, network.find(x)) for x in parts if isinstance(x, Var) and name_of(x) in free)
        return {x: own for x, own in found if own and (x.name[0] == own.name[0] or EACH in own.indices)}

    def is_layered(self, moment: Term) -> bool:
        written = [self.setting.unfolded(each) or each for each in children(moment) if not has(each, Probability)]
        network, variables = self.network(), list(self._random(*map(self.network().with_squares, written)).values())
        is_posterior = isinstance(moment, Apply) and len(moment.args) > 1 + (moment.op is Op.COVARIANCE)
        return network.is_layered(variables) or (
            is_posterior and any(network.nodes[name_of(x)].is_formula for x in variables)
        )

    def _moment(self, moment: Apply) -> Term:
        network, count = self.network(), 2 if moment.op is Op.COVARIANCE else 1
        operands = [self.setting.unfolded(self.term(operand)) for operand in moment.args[:count]]
        given = self._values(network, tuple(Event(x, x) if isinstance(x, Var) else x for x in moment.args[count:]))
        first, last = operands[0], operands[-1]
        if first is None or last is None:
            raise Uncheckable("the definitions in a moment could not be used")
        if moment.op is Op.EXPECTATION:
            return self._mean(first, given)
        product = self._mean(build.mul(first, last), given)
        return build.sub(product, build.mul(self._mean(first, given), self._mean(last, given)))

    def _mean(self, body: Term, given: dict[Var, Term]) -> Term:
        network = self.network()
        samples = {name for name in network.nodes if name.is_sequence and Var(name.text, (EACH,)) not in given}
        body = network.with_squares(body)
        if (terms := exchangeable.by_entries(body, samples)) is not None:
            if not all(network.is_exchangeable(name) for name in samples & names_in(body)):
                raise Uncheckable("the entries of a sample that is summed over have different laws")
            return build.add(*(build.mul(count, self._mean(each, given)) for count, each in terms))
        random = {x: own for x, own in self._random(body).items() if Var(own.name, (EACH,)) not in given}
        hidden = [own for own in random.values() if own not in given]
        bound = {part.variable for part in subterms(body) if isinstance(part, Bind)}
        if any(EACH in own.indices or bound & set(subterms(own)) for own in hidden):
            raise Uncheckable("it is not a polynomial in the sums over the sample of a hierarchical model")
        others = sorted(names_in(body) - set(map(name_of, random)) - network.nodes.keys())
        if unknown := next(
            (x for x in others if self.setting.scope.model(x) or (x.is_capital and x.text != "N")), None
        ):
            raise Uncheckable(f"the model does not say how {unknown} bears on it")
        return network.mean(replaced(body, random), hidden, given)


def _at(probability: Probability, value: Var) -> list[Term]:
    return [event for event in probability.of if isinstance(event, Event) and event.value == value]


# What a claim comes to under one lowering: its sides, and the names in which they need only be proportional.
Sides = tuple[Term, Term, list[str], Op | None]
Lower = Callable[[Lowering], Sides]


def has_layered_moment(setting: Setting, *terms: Term) -> bool:
    return any(Lowering(setting).is_layered(moment) for moment in moments_in(*terms))


def ask(setting: Setting, statement: Statement, lower: Lower, *others: Lower) -> Question:
    """`others` are other fair readings. Raises Uncheckable where the model does not settle it."""
    main, lowering, doubts = _attempt(setting, statement, lower, 0)
    attempts, rescues = [main], list[Rescue]()
    for other in others:
        with suppress(Uncheckable):
            attempts.append(_attempt(setting, statement, other, 0)[0])
    for number in (1, 2) if setting.lenient else ():
        with suppress(Uncheckable):
            if (claim := _attempt(setting, statement, lower, number)[0].claim) != main.claim:
                words = "its distributions have their other usual parametrisation"
                rescues.append(Rescue(claim, words, by_convention=True, rule="other-parametrisation"))
    nodes = [node for network in lowering.networks.values() for node in network.used.values()]
    unnamed = {name_of(node.variable) for node in nodes} - lowering.named
    if any(value.name in unnamed for value in setting.scope.remembered(Value)):
        raise Uncheckable("a variable of its model has been given a value, so it may be conditional on that")
    stale = [node for node in nodes if setting.scope.is_inherited(node)]
    if 0 < len(stale) < len(nodes):
        doubts.append(
            Doubt("earlier-model", f"the law of {print_term(stale[0].variable)} comes from an earlier section")
        )
    if setting.lenient and sum(len(node.readings) > 1 for node in nodes) > 1:
        doubts.append(Doubt("parametrisations", "two of its distributions have other usual parametrisations"))
    return Question(
        Role.CLAIM, attempts=tuple(attempts), rescues=tuple(rescues), doubts=tuple(doubts), lenient=setting.lenient
    )


def _attempt(
    setting: Setting, statement: Statement, lower: Lower, number: int
) -> tuple[Attempt, Lowering, list[Doubt]]:
    lowering = Lowering(setting, number)
    left, right, names, op = lower(lowering)
    left, right = (
        lowering.network().with_squares(setting.unfolded(x) or x) if lowering.has_squares else x for x in (left, right)
    )
    names = [f"{name}^2" if Name(f"{name}^2") in lowering.network().nodes else name for name in names]
    networks = lowering.networks.values()
    used = [(network, node) for network in networks for node in network.used.values()]
    plain = setting.copy()
    if not any(moments_in(left, right)):
        for name in (name for network in networks for name in network.nodes):
            plain.scope.withdraw(Modelled, name)
    elif any(network.is_layered([node.variable]) for network, node in used):
        raise Uncheckable("it mixes a hierarchical model with other random variables")
    if stray := [
        node for network, node in used if name_of(node.variable) in names_in(right) - names_in(left) - lowering.named
    ]:
        raise Uncheckable(f"it may be conditional on {print_term(stray[0].variable)}")
    written = (network.names(node.variable) | {name_of(node.variable)} for network, node in used)
    found = Lowered(
        left,
        right,
        {None: Route.MODEL, Op.MUL: Route.FACTOR}.get(op, Route.CONSTANT),
        [term for network in networks for term in network.conditions],
        {node.text: node.source for _, node in used}
        | lowering.premises
        | {k: v for x in networks for k, v in x.premises.items()},
        frozenset(map(Name, names)).union(*written),
    )
    attempt, doubts = lowered.posed(plain, statement, found, Manner(parametrisation=number))
    if unsaid := tuple(each for network in networks for each in network.unsaid):
        attempt = replace(
            attempt, supposes=factorisations.in_words(unsaid), givens=tuple(map(factorisations.written, unsaid))
        )
    return replace(attempt, claim=at_two_points(attempt.claim, names, op)) if op else attempt, lowering, doubts


def distributed(subject: Probability, named: Call) -> Lower:
    """That a density is a named one: they have one support, and one ratio throughout it."""

    def lower(lowering: Lowering) -> Sides:
        network = lowering.network(subject.law)
        (event,) = subject.of
        variable = network.find(event.variable) if isinstance(event, Event) else None
        if variable is None:
            raise Uncheckable("the text gives no law for it")
        own, readings = lowering.support(network, variable), laws.named(named.name, named.args[1:])
        claimed = readings[min(lowering.parametrisation, len(readings) - 1)]
        if (own.lower, own.upper, own.discrete) != (claimed.law.lower, claimed.law.upper, claimed.law.discrete):
            raise Uncheckable("the two laws may not have the same support")
        point = Var(print_term(variable))
        kernel = lowering.density(replace(subject, of=(Event(variable, point),)), exactly=False)
        network.conditions |= dict.fromkeys(laws.support_of(own, point))
        if name_of(point) in names_in(*named.args[1:]):
            raise Uncheckable(f"the law of {point.name} has {point.name} among its parameters")
        return kernel, replaced(claimed.law.density, {claimed.law.point: point}), [point.name], Op.MUL

    return lower
