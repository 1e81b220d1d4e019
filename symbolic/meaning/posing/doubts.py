"""Reasons not to blame the author for a counterexample. Each is a named rule; `checking.policy` weighs them."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from symbolic.english import listed
from symbolic.latex import Link, print_term
from symbolic.meaning.binding.declarations import Definition, Dependence, History, Revisited, Tie
from symbolic.meaning.elaboration.laws import POINT
from symbolic.meaning.names import Name, as_name, letter_of, name_of
from symbolic.meaning.posing import shaping
from symbolic.meaning.posing.conventions import ranges_in
from symbolic.meaning.posing.rescues import has_root
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.posing.statements import Mark, Statement
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import (
    calls_in,
    has,
    indices_in,
    moments_in,
    names_in,
    operands,
    outside_moments,
    parts_with,
)
from symbolic.meaning.shapes.letters import variables
from symbolic.meaning.steps import Doubt, Weight
from symbolic.terms import MOMENTS, Apply, Bind, Binder, Call, Num, Op, Relation, Term, Var, build, children, subterms
from symbolic.terms.shapes import has_matrices
from symbolic.terms.tree import op_of

UNREAD_WORDS = "unread-words"
LOST_LETTER = "lost-letter"
CITED = "cited-reason"
DESCRIBED = "described-in-words"
NEW_LETTER = "new-letter"
_SHIFTED = re.compile(r"_\{[^}]*[a-zN][+-]\d")
_NUMBERED = re.compile(r"_\{?\d+\}?$")
_LIMITS = (Binder.LIMIT, Binder.LIMIT_FROM_ABOVE, Binder.LIMIT_FROM_BELOW)
_HIGH_DEGREE = 100
_KINKS = (Op.ABS, Op.SIGN, Op.IF, Op.MAX, Op.MIN, Op.FLOOR, Op.CEILING, *MOMENTS)


@dataclass(frozen=True)
class _Step:
    setting: Setting
    statement: Statement
    posed: Posed
    free: Collection[Name]  # known to be independent variables

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        return shaping.without_sizes(self.posed.claim.left), shaping.without_sizes(self.posed.claim.right)

    @cached_property
    def on_left(self) -> set[Name]:
        return names_in(self.sides[0])

    @cached_property
    def on_right(self) -> set[Name]:
        return names_in(self.sides[1])

    @cached_property
    def names(self) -> set[Name]:
        return self.on_left | self.on_right

    @cached_property
    def random(self) -> set[Name]:
        return {model.slot for model in self.posed.models}

    @cached_property
    def indices(self) -> set[Name]:
        return indices_in(*self.sides)

    @cached_property
    def modelling(self) -> set[Name]:
        """The names in its laws and stated moments."""
        context = self.posed.claim.context
        laws = (model.law for model in context.models if model.law)
        moments = (condition for condition in context.conditions if any(moments_in(condition)))
        written = (term for law in laws for term in (law.density, law.lower, law.upper))
        return names_in(*written, *moments) - {Name(POINT.name)}

    def is_general(self, names: Collection[Name]) -> bool:
        return is_general(self.statement, set(names) - self.posed.sizes - self.indices)


def is_general(statement: Statement, names: Collection[Name]) -> bool:
    """Whether its sentence says that it holds for all values of these."""
    named = {letter_of(text) for text in statement.lead.quantified}
    is_named = bool(named) and all(name.letter in named for name in names)
    return not statement.is_supposed and (is_named or statement.lead.mentions(Word.IDENTITY))


def of_a_solution(setting: Setting, statement: Statement, posed: Posed, free: Collection[Name]) -> tuple[Doubt, ...]:
    """For a claim that an equation was turned into, whose sides are not the step's."""
    step = _Step(setting, statement, posed, free)
    return tuple(doubt for rule in _ALWAYS for doubt in rule(step))


def find(setting: Setting, statement: Statement, posed: Posed, free: Collection[Name] = ()) -> tuple[Doubt, ...]:
    step = _Step(setting, statement, posed, free)
    rules = (*_ALWAYS, *_IN_A_TEXT) if setting.lenient else _ALWAYS
    return tuple(dict.fromkeys(doubt for rule in rules for doubt in rule(step)))


def _undefined(step: _Step) -> Iterator[Doubt]:
    scope = step.setting.scope
    for call in calls_in(*step.sides, *step.posed.claim.context.conditions):
        written = print_term(call)
        yield Doubt("undefined", f"{written} is not defined", (rf"{written} = \ldots",), open=True)
    for name in sorted(step.names - set(step.free)):
        definition = scope.last(Definition, name)
        shifted = (each.name for each in scope.all(Definition)) if _SHIFTED.search(name.text) else ()
        if sibling := next((other for other in shifted if other.letter == name.letter), None):
            yield Doubt("undefined", f"{name} is not defined, though {sibling} is", open=True)
        elif definition and definition.body is None:
            yield Doubt("undefined", f"the definition of {name} could not be used", open=True)
        elif (name.is_estimate or name.is_mean) and not scope.model(name):
            yield Doubt("undefined", f"{name} is not defined", (rf"{name} = \ldots",), open=True)


def _unknown_laws(step: _Step) -> Iterator[Doubt]:
    yield from step.posed.randomness.doubts
    if any(has(x, Op.IF) and step.random.isdisjoint(names_in(x)) for x in moments_in(*step.sides)):
        yield Doubt("no-model", "nothing in its event was read as random", weight=Weight.FIRM, open=True)
    for model in step.posed.models if any(moments_in(*step.sides)) else ():
        if model.vague:
            reason = f"the distribution of {model.slot} is not one that is known"
            yield Doubt("unknown-law", reason, weight=Weight.OF_A_NAME, open=True)
        elif model.hedged and (len(model.readings) > 1 or len(model.parameters) != 1):
            reason = f"the sentence that gives the model of {model.slot} was not fully understood"
            yield Doubt("hedged-model", reason, of_premises=True)


def _untied(step: _Step) -> Iterator[Doubt]:
    """In `E[X] = μ` with no model, μ is surely meant to have to do with X."""
    if not any(moments_in(*step.sides)):
        return
    tied = names_in(*moments_in(*step.sides)) | step.modelling | step.posed.sizes | step.indices
    for name in sorted((step.on_left ^ step.on_right) - tied - step.random):
        variable = min(step.random, default="the random variable")
        givens = (rf"{variable} \sim \ldots",) * bool(step.random)
        yield Doubt("untied", f"no model ties {name} to {variable}", givens, open=True)


def _guessed(step: _Step) -> Iterator[Doubt]:
    statement = step.statement
    yield from statement.doubts
    yield from (Doubt("guessed-meaning", each, weight=Weight.OF_A_NAME) for each in step.posed.unfolder.guesses)
    yield from (
        Doubt("guessed-notation", each, weight=Weight.FIRM)
        for each in (*statement.left.guesses, *statement.right.guesses)
    )
    yield from (Doubt("unused-condition", f"the condition {each} could not be used") for each in step.posed.unused)
    if statement.mark is Mark.WEAKER:
        yield Doubt("weaker-sign", "what is written over the sign makes it another relation", weight=Weight.FIRM)
    elif statement.mark is not Mark.NONE and step.on_left != step.on_right:
        yield Doubt(CITED, "what is written over the sign may relate its letters")


def _of_matrices(step: _Step) -> Iterator[Doubt]:
    typed = step.posed.typed
    if typed and typed.unlinked:
        yield Doubt("part-of-a-matrix", "{} may be a part of {}".format(*typed.unlinked))
    sides = (typed.claim.left, typed.claim.right) if typed else ()
    letters = [[x for x in variables(side) if has_matrices(x)] for side in sides]
    is_short = step.statement.is_first and any(isinstance(side, Var) and has_matrices(side) for side in sides)
    is_simplified = typed and set(letters[0]) - set(letters[1]) and shaping.has_constant_blocks(typed.claim.right)
    if is_short or is_simplified or (any(letters) and not all(letters)):
        yield Doubt("property-of-a-matrix", "it may state a property of its matrices")
    for letter in (x for side in letters for x in side if step.setting.scope.get(Revisited, x.name)):
        yield Doubt("spoken-of", f"words that were not understood may have said more of the matrix {letter.name}")
    for name in shaping.taken_as_numbers(step.posed.claim, typed)[:1] if typed else ():
        yield Doubt("taken-as-a-number", f"{name} is a vector or a matrix elsewhere, and was taken as a number")


def _limit_of_data(step: _Step) -> Iterator[Doubt]:
    limits = (part for side in step.sides for part in parts_with(side, Binder.LIMIT) if isinstance(part, Bind))
    if any(name.is_sequence for each in limits if each.binder is Binder.LIMIT for name in names_in(each.body)):
        yield Doubt("limit-of-data", "the limit is that of a sequence which the text leaves open", open=True)


def _dropped_limit(step: _Step) -> Iterator[Doubt]:
    """Authors leave the limit sign out until they take the limit."""
    limits = (part for part in subterms(step.sides[0]) if isinstance(part, Bind) and part.binder in _LIMITS)
    if any(name_of(each.variable) in step.on_right - step.on_left for each in limits):
        yield Doubt("dropped-limit", "the limit sign may have been left out", weight=Weight.FIRM)


def _mass_for_density(step: _Step) -> Iterator[Doubt]:
    events = [x for side in step.sides for x in parts_with(side, Op.EQUAL) if op_of(x) is Op.EQUAL]
    continuous = {name_of(x.variable) for x in step.posed.claim.context.models if x.law and not x.law.discrete}
    if not continuous.isdisjoint(names_in(*events)) and names_in(step.sides[1]):
        yield Doubt("mass-for-density", "the probability of one value may stand for the density", weight=Weight.FIRM)


def _unread_words(step: _Step) -> Iterator[Doubt]:
    """A chain's first step is what its sentence asserts, and that may be a condition, a special case or a demand."""
    statement, lead = step.statement, step.statement.lead
    is_sentence = statement.is_first or not statement.display
    if lead.mentions(Word.DENIAL) and (is_sentence or lead.mentions(Word.NEGATION)):
        yield Doubt("denied", "its sentence asks about it, or calls it wrong", weight=Weight.FIRM)
    if lead.mentions(Word.APPROXIMATE) and (statement.is_first or step.on_left != step.on_right):
        yield Doubt("approximate", "its sentence speaks of an approximation or a limit")
    if lead.mentions(Word.WITHOUT_LOSS):
        yield Doubt("without-loss", "the text has narrowed itself to a special case")
    families = {each.family.symbols[:1] for model in step.posed.models for each in model.readings if each.family}
    is_another_law = bool(families) and any(each not in families for each in lead.law_symbols)
    is_slope = statement.left.term is not None and has(statement.left.term, Binder.DERIVATIVE) and not statement.is_last
    is_asserted = lead.is_plain or (lead.is_known and is_slope) or step.is_general(step.names)
    if statement.is_first and (is_another_law or not is_asserted):
        reason = "its sentence was not fully understood, and may make it a condition or a special case"
        letters = _letters(step.names) * (not step.random)
        yield Doubt(UNREAD_WORDS, reason, letters=letters, unless_impossible=True)


def _letters(names: Collection[Name]) -> tuple[str, ...]:
    """None where some of them are sequences, whose values cannot be tried apart."""
    return () if any(name.is_sequence for name in names) else tuple(sorted(name.text for name in names))


def _condition(step: _Step) -> Iterator[Doubt]:
    statement, claim = step.statement, step.posed.claim
    left, right = statement.left.term, statement.right.term
    if claim.relation is not Relation.EQUAL:
        is_about_a_law = any(model.law for model in claim.context.models)
        stands_apart = statement.previous_relation != "=" and statement.is_last and not is_about_a_law
        stands_apart |= statement.link is Link.ARROW or claim.relation is Relation.UNEQUAL
        if stands_apart and not step.is_general(step.names):
            reason = "it holds for some values, so it may be a condition"
            yield Doubt("may-be-condition", reason, weight=Weight.FIRM, unless_impossible=True)
    elif statement.is_first and isinstance(left, Var) and right and left in operands(right, Op.ADD):
        yield Doubt("assignment", "it may be an assignment", weight=Weight.FIRM)


def _one_sided(step: _Step) -> Iterator[Doubt]:
    """A letter on one side only may stand for what words explain, or may have been given a value."""
    posed, statement = step.posed, step.statement
    if Name("i") in step.names - step.indices - posed.sizes:
        yield Doubt("imaginary-unit", "i may be the imaginary unit")
    values = names_in(*map(outside_moments, step.sides))
    for name in sorted((step.on_left ^ step.on_right) - step.indices - set(step.free)):
        if name in step.random:
            is_new = name in values and len(step.random & values) > 1
        else:
            is_known = name in posed.known and (name not in posed.sizes - step.modelling or _is_this_size(step, name))
            is_new = not is_known and (
                name in step.on_right or statement.is_first or len(name.text) > len(name.letter) + 2
            )
        if is_new and not (name in step.on_left and step.is_general([name])):
            letters = _letters([name]) * (name not in step.random | posed.sizes)
            reason = f"{name} stands on one side only, and is not defined"
            yield Doubt(NEW_LETTER, reason, (rf"{name} = \ldots",), letters=letters)
    if step.random & (step.on_left - step.on_right) and step.random & (step.on_right - step.on_left):
        yield Doubt(NEW_LETTER, "the text may relate the random variables on the two sides in words")
    parameters, others = step.modelling - step.random, values - step.random - posed.sizes - step.indices
    if parameters and parameters.isdisjoint(step.names) and others - set(step.free):
        yield Doubt(NEW_LETTER, "none of its letters is a parameter of the model")


def _is_this_size(step: _Step, name: Name) -> bool:
    """Where the step's sums end elsewhere, n may stand for a total of their lengths."""
    ends = [bind.limits[1] for bind in ranges_in(step.sides) if names_in(bind.limits[1])]
    return name in names_in(*ends) if ends else not step.statement.is_first or any(moments_in(*step.sides))


def _values_put_in(step: _Step) -> Iterator[Doubt]:
    """A side that is short, or that words lead to, has mostly had values put in or is a demand on the lost letters."""
    statement = step.statement
    hidden = step.random if any(moments_in(*step.sides)) else set()
    for full, short, written in ((0, 1, statement.right.term), (1, 0, statement.left.term)):
        had, has_now = (names_in(step.sides[k]) for k in (full, short))
        had |= step.modelling if any(moments_in(step.sides[full])) and not any(moments_in(step.sides[short])) else set()
        lost = had - has_now - hidden - step.indices
        is_number = not has_now and not any(moments_in(step.sides[short]))
        is_short = written is not None and as_name(written) is not None
        if is_short and statement.lead.is_plain and not is_number:
            lost = set() if statement.is_first or step.modelling else lost - step.posed.sizes
        is_apart = statement.is_first and (had & has_now) <= step.posed.sizes and not any(moments_in(*step.sides))
        if (
            lost
            and (
                is_number
                or is_short
                or is_apart
                or (full == 0 and (not statement.lead.is_plain or _are_observations(step, lost)))
            )
            and not step.is_general(lost)
        ):
            reason = f"it may be a condition on {listed(sorted(map(str, lost)), 'or')}, or have values put in"
            yield Doubt(LOST_LETTER, reason, letters=_letters(lost) * (not step.modelling))


def _are_observations(step: _Step, names: set[Name]) -> bool:
    """Such as x₁, x₂ and x₃, which a worked example gives numbers."""
    entries = [x for x in subterms(step.sides[0]) if isinstance(x, Var) and name_of(x) in names]
    return len(set(entries)) > 1 and all(_NUMBERED.search(print_term(each)) for each in entries)


def _described(step: _Step) -> Iterator[Doubt]:
    scope = step.setting.seen(trusting=False).scope
    claim, both = step.posed.claim, step.on_left & step.on_right
    lawful = {model.slot for model in step.posed.models if model.readings}
    is_smooth = claim.relation is Relation.EQUAL and not any(
        has(side, *_KINKS) or has_root(side) for side in step.sides
    )
    for name in sorted(step.names - step.posed.sizes - step.indices - step.modelling):
        described = None if name in lawful else scope.unknown(name)
        # Words about one letter can hardly make a smooth identity in it true. Words that tie several can.
        if described and not (
            is_smooth and name in both and not name.arity and step.names.isdisjoint(described.mentions)
        ):
            yield Doubt(DESCRIBED, f"the text describes {name} in words that were not understood")
    for tie in scope.remembered(Tie):
        # A relation can only matter if the step has all its letters, or gains or loses one of them.
        shared = tie.names & (step.names | step.modelling) - step.posed.sizes
        one_sided = (step.on_left ^ step.on_right) - set(step.free) - step.posed.known
        if shared and (tie.names - step.posed.sizes <= shared or shared & one_sided):
            yield Doubt("unused-relation", f"it may rest on an earlier relation about {min(shared)} that was not used")


def _from_elsewhere(step: _Step) -> Iterator[Doubt]:
    scope = step.setting.scope
    for used in step.posed.unfolder.used.values():
        # In `η = g(θ) = ...`, after words that were not understood, g may be a new function.
        left = step.statement.left.term
        is_renamed = isinstance(left, Call) and name_of(left) == used.name and left != used.head
        is_renamed &= not step.statement.lead.is_known and used.extent.place.paragraph is not scope.place.paragraph
        is_left = scope.is_outdated(used) or scope.is_inherited(used) or scope.is_distant(used)
        if used.source.location and (is_left or is_renamed):
            yield Doubt("defined-elsewhere", f"the text may have moved on since it defined {print_term(used.head)}")
    for model in step.posed.models if any(moments_in(*step.sides)) else ():
        if model.source.location and (scope.is_inherited(model) or scope.is_distant(model)):
            yield Doubt("defined-elsewhere", f"the text may have moved on since it gave the model of {model.slot}")


def _partial_model(step: _Step) -> Iterator[Doubt]:
    """A value for a moment that the stated ones do not settle is about a distribution that the author has in mind."""
    context, (left, right) = step.posed.claim.context, step.sides
    if not any(moments_in(left, right)):
        return
    is_dependent = any(not each.independent for each in context.models) or step.setting.scope.remembered(Dependence)
    if is_dependent and any(model.law for model in context.models):
        yield Doubt("partial-model", "the text does not say in formulas how its variables depend on each other")
    lawless = {name_of(model.variable) for model in context.models if not model.law}
    # One probability, though it is of no finite degree, settles no mean.
    known = (each for each in moments_in(*context.conditions) if not has(each, Op.IF) or has(left, Op.IF))
    is_of_values = any(has(moment, Op.EQUAL) for moment in moments_in(left, right))
    are_moments = step.statement.is_first and _is_moment(left) and _is_moment(right)
    are_moments &= children(left) == children(right)  # two moments of the same thing are equal only by its law
    if lawless & step.names and (is_of_values or are_moments):
        yield Doubt("partial-model", f"the text may have the values or the law of {min(lawless)} in mind")
    stated = max((_degree(moment, lawless) for moment in known), default=0)
    needed = max(_degree(moment, lawless) for moment in moments_in(left, right))
    if lawless and any(moments_in(left)) != any(moments_in(right)) and needed > stated:
        name = min(lawless)
        yield Doubt("partial-model", f"the text may have a distribution of {name} in mind", (rf"{name} \sim \ldots",))


def _earlier_moments(step: _Step) -> Iterator[Doubt]:
    """Of variables with no law, the text may have worked a moment out before, or may know one from its exercise."""
    lawless = {model.slot for model in step.posed.models if not model.readings}
    left, right = (set(moments_in(*filter(None, [x.term]))) for x in (step.statement.left, step.statement.right))
    head = (step.statement.head or step.statement.left).term
    for moment in sorted(left - right - {head}, key=print_term):
        if lawless & names_in(moment) and step.setting.scope.get(History, moment):
            yield Doubt("earlier-moment", f"it may use the value that the text found for {print_term(moment)}")
    for name in sorted(lawless) if left or right else ():
        mean = build.apply(Op.EXPECTATION, name.variable)
        is_at_hand = mean in {head, *left, *right, *moments_in(*step.posed.claim.context.conditions)}
        if not is_at_hand and step.setting.scope.get(History, mean):
            yield Doubt("earlier-moment", f"it may use the value that the text found for {print_term(mean)}")
        if name.is_sequence and Name(name.text) in lawless:
            yield Doubt("same-letter", f"{name} may be a sample of {name.text}")
    lost = step.on_left - step.on_right - step.indices - step.posed.sizes - step.modelling
    if left and lost & lawless and lost - step.random:
        yield Doubt("earlier-moment", f"the text may have tied {min(lost & lawless)} to {min(lost - step.random)}")


def _recurrence(step: _Step) -> Iterator[Doubt]:
    """A chain that gives a sequence in terms of its earlier entries may go on to use itself for them."""
    head = step.statement.head.term if step.statement.head else None
    if isinstance(head, Var) and head.indices:
        left, right = ({x for x in subterms(side) if isinstance(x, Var) and x.name == head.name} for side in step.sides)
        if left - right - {head} and right - left:
            yield Doubt("recurrence", f"it may use the chain's own formula for another entry of {head.name}")


def _demanded(step: _Step) -> Iterator[Doubt]:
    """A chain that ends in what its head was required to be says what that requires."""
    head = step.statement.head.term if step.statement.head else None
    history = step.setting.scope.get(History, head) if head else None
    for said in history.values[:-1] if history else ():
        if said.is_premise and not said.in_theorem and said.term == step.statement.right.term:
            yield Doubt("demanded", "the text has required this value, so the step may be a condition")


def _equation(step: _Step) -> Iterator[Doubt]:
    """Between sums of plain powers with no term in common there is no algebra to get wrong: it is to be solved."""
    left, right = map(_monomials, step.sides)
    if step.statement.stands_alone and left and right and left.isdisjoint(right) and not step.is_general(step.names):
        yield Doubt("may-be-equation", "it may be an equation to be solved")


def _monomials(side: Term) -> set[frozenset[Term]]:
    """Its terms without their numbers; none unless each is a different product of powers of letters."""
    terms = [term.args[0] if isinstance(term, Apply) and term.op is Op.NEG else term for term in operands(side, Op.ADD)]
    found = [[x for x in operands(term, Op.MUL) if not isinstance(x, Num)] for term in terms]
    for factors in found:
        bases = [x.args[0] if isinstance(x, Apply) and x.op is Op.POW else x for x in factors]
        if not all(isinstance(base, Var) for base in bases) or len(set(bases)) < len(bases):
            return set()
    distinct = {frozenset[Term](factors) for factors in found}
    return distinct if len(distinct) == len(found) else set()


def _degree(term: Term, random: set[Name]) -> int:
    """Of a polynomial in the random variables."""
    if random.isdisjoint(names_in(term)):
        return 0
    inner = [0 if _is_moment(child) else _degree(child, random) for child in children(term)]
    match term:
        case Var():
            return 1
        case Apply(Op.MUL | Op.COVARIANCE):
            return sum(inner)
        case Apply(Op.VARIANCE):
            return 2 * inner[0]
        case Apply(Op.POW, (_, Num(exponent))) if exponent.denominator == 1 and exponent > 0:
            return inner[0] * int(exponent)
        case Apply(Op.ADD | Op.NEG | Op.EXPECTATION) | Bind(Binder.SUM):
            return max(inner)
        case Apply(Op.DIV) if not inner[1]:
            return inner[0]
    return _HIGH_DEGREE


def _is_moment(term: Term) -> bool:
    return has(term, *MOMENTS) and isinstance(term, Apply) and term.op in MOMENTS


_Rule = Callable[[_Step], Iterator[Doubt]]
_ALWAYS: tuple[_Rule, ...] = (_undefined, _unknown_laws, _untied, _guessed)
_IN_A_TEXT: tuple[_Rule, ...] = (
    _of_matrices,
    _limit_of_data,
    _dropped_limit,
    _mass_for_density,
    _condition,
    _one_sided,
    _values_put_in,
    _partial_model,
    _earlier_moments,
    _recurrence,
    _demanded,
    _equation,
    _described,
    _from_elsewhere,
    _unread_words,
)
