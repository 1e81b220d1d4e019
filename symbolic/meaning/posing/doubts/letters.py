"""Doubts about what the letters of a step stand for."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.latex.syntax import Bracket, Node, Number, Product, Script, Symbol, is_symbol, spell, walk
from symbolic.meaning.binding.declarations import Definition, Revisited, SpokenOf, Tabulated, Tie
from symbolic.meaning.names import Name, as_name, letter_of, name_of, written_name
from symbolic.meaning.notation import ORDER_SYMBOLS
from symbolic.meaning.posing import shaping
from symbolic.meaning.posing.conventions import ranges_in
from symbolic.meaning.posing.customs import imaginary
from symbolic.meaning.posing.doubts.step import (
    CITED,
    DESCRIBED,
    LOST_LETTER,
    NEW_LETTER,
    PosedStep,
    triable,
)
from symbolic.meaning.posing.rescues.scalars import has_root
from symbolic.meaning.posing.statements import Mark
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import (
    applications,
    calls_in,
    has,
    moments_in,
    names_in,
    outside_moments,
)
from symbolic.meaning.shapes.letters import variables
from symbolic.meaning.steps import Doubt, Weight
from symbolic.terms import MOMENTS, Binder, Call, Num, Op, Relation, Var, build, subterms
from symbolic.terms.shapes import has_matrices

_SHIFTED = re.compile(r"_\{[^}]*[a-zN][+-]\d")
_LAGGED = re.compile(r"_\{\s*[tn]\s*-")
_NUMBERED = re.compile(r"_\{?\d+\}?$")
_END_OF_A_REGION = re.compile(r"\\(?:inf|sup) \{(.*)\}")
_LARGEST_COEFFICIENT = 4
_KINKS = (Op.ABS, Op.SIGN, Op.IF, Op.MAX, Op.MIN, Op.FLOOR, Op.CEILING, *MOMENTS)


def undefined(step: PosedStep) -> Iterator[Doubt]:
    scope = step.setting.scope
    for call in calls_in(*step.sides, *step.posed.claim.context.conditions):
        written = print_term(call)
        if region := _END_OF_A_REGION.fullmatch(call.name):
            yield Doubt("undefined", f"it integrates over {region[1]}, which is not a known interval", open=True)
        elif letter_of(call.name) in ORDER_SYMBOLS:
            yield Doubt("order-symbol", f"{written} may take in other terms and factors", open=True, weight=Weight.FIRM)
        else:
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


def guessed(step: PosedStep) -> Iterator[Doubt]:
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


def lag_operator(step: PosedStep) -> Iterator[Doubt]:
    polynomials = (x for x in applications(Op.ADD, *step.sides) if build.ONE in x.args)
    letters = names_in(*polynomials) & {Name("L"), Name("B")}
    if letters and _LAGGED.search(step.statement.text):
        yield Doubt("lag-operator", f"{min(letters)} may be the lag operator", open=True, weight=Weight.FIRM)


def not_real(step: PosedStep) -> Iterator[Doubt]:
    if Name("i") in step.names - step.indices - step.posed.sizes:
        is_worked_with = Name("i") in step.on_left ^ step.on_right  # then i² = −1 may be the very point of the step
        yield Doubt(
            imaginary.RULE, "i may be the imaginary unit", weight=Weight.FIRM if is_worked_with else Weight.SOFT
        )
    for name in sorted(step.names - {Name("i")}):
        if (described := step.setting.scope.unknown(name)) and described.may_be_complex:
            yield Doubt(imaginary.RULE, f"{name} may be complex", weight=Weight.FIRM)
    if imaginary.has_the_root(*step.sides):
        yield Doubt(imaginary.RULE, "it has the root of -1", weight=Weight.FIRM)


def one_sided(step: PosedStep) -> Iterator[Doubt]:
    """A letter on one side only may stand for what words explain, or may have been given a value."""
    posed, statement = step.posed, step.statement
    values = names_in(*map(outside_moments, step.sides))
    brought_in = {x for before in statement.earlier[:1] for x in names_in(before.right) - names_in(before.left)}
    if statement.head and statement.head.term and not statement.earlier:  # the row before it was not asked about
        brought_in = {x for x in step.on_left - names_in(statement.head.term) if x.is_capital and not x.arity}
    for name in sorted((step.on_left ^ step.on_right) - step.indices - set(step.free)):
        if name in step.random:
            is_new = name in values and len(step.random & values) > 1
        else:
            is_known = name in posed.known and (name not in posed.sizes - step.modelling or _is_this_size(step, name))
            is_new = not is_known and (
                name in step.on_right
                or name in brought_in
                or statement.is_first
                or len(name.text) > len(name.letter) + 2
            )
        is_named = step.on_left == {name} and not step.on_right and has(step.sides[1], Binder.INTEGRAL, Binder.SUM)
        if is_new and (is_named or not (name in step.on_left and step.is_general([name]))):
            letters = triable([name]) * (name not in step.random | posed.sizes)
            reason = f"{name} stands on one side only, and is not defined"
            yield Doubt(NEW_LETTER, reason, (rf"{name} = \ldots",), letters=letters)
    if step.random & (step.on_left - step.on_right) and step.random & (step.on_right - step.on_left):
        yield Doubt(NEW_LETTER, "the text may relate the random variables on the two sides in words")
    parameters, others = step.modelling - step.random, values - step.random - posed.sizes - step.indices
    if parameters and parameters.isdisjoint(step.names) and others - set(step.free):
        yield Doubt(NEW_LETTER, "none of its letters is a parameter of the model")


def _is_this_size(step: PosedStep, name: Name) -> bool:
    """Where the step's sums end elsewhere, n may stand for a total of their lengths."""
    ends = [bind.limits[1] for bind in ranges_in(step.sides) if names_in(bind.limits[1])]
    return name in names_in(*ends) if ends else not step.statement.is_first or any(moments_in(*step.sides))


def values_put_in(step: PosedStep) -> Iterator[Doubt]:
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
                or (full == 0 and (not statement.lead.is_plain or _are_observations(step, lost) or _has_data(step)))
            )
            and not step.is_general(lost)
        ):
            reason = f"it may be a condition on {listed(sorted(map(str, lost)), 'or')}, or have values put in"
            yield Doubt(LOST_LETTER, reason, letters=triable(lost) * (not step.modelling))


def long_names(step: PosedStep) -> Iterator[Doubt]:
    """TP, p₁₁(2) and P²₀₀ may each be one name, where they are read as a product or a power."""
    statement, is_plain = step.statement, not (step.posed.typed or any(moments_in(*step.sides)))
    left, right = (x.node if is_plain else None for x in (statement.left, statement.right))
    runs = (x for side in filter(None, (left, right)) for x in walk(side) if _is_a_run_of_capitals(x))
    heads = (
        [left]
        if left and statement.is_first and not isinstance(statement.left.term, Call) and _is_at_a_number(left)
        else []
    )
    for node in (*heads, *runs)[:1]:
        yield Doubt("long-name", f"{spell(node)} may be one name")


def _is_a_run_of_capitals(node: Node) -> bool:
    letters = node.items if isinstance(node, Product) else ()
    are_capitals = bool(letters) and all(is_symbol(each, *ascii_uppercase) for each in letters)
    return are_capitals and node.end - node.start == len(letters)


def _is_at_a_number(node: Node) -> bool:
    match node:
        case Product((head, Bracket("(", (Number(digits),)))):
            return digits.isdigit() and (name := written_name(head)) is not None and name.above is None
        case Script(Symbol(), below, Number()) if below:
            return len(spell(below).replace(",", "")) == 2  # an entry of a power of a matrix
    return False


def _are_observations(step: PosedStep, names: set[Name]) -> bool:
    """Such as x₁, x₂ and x₃, which a worked example gives numbers."""
    entries = [x for x in subterms(step.sides[0]) if isinstance(x, Var) and name_of(x) in names]
    return len(set(entries)) > 1 and all(_NUMBERED.search(print_term(each)) for each in entries)


def _has_data(step: PosedStep) -> bool:
    """Its right side brings in a number that no algebra would, and has lost a whole sample."""
    left, right = ({x.value for x in subterms(side) if isinstance(x, Num)} for side in step.sides)
    is_lost = any(name.is_sequence or name.is_mean for name in step.on_left - step.on_right)
    return is_lost and any(value.numerator > _LARGEST_COEFFICIENT for value in right - left)


def described(step: PosedStep) -> Iterator[Doubt]:
    scope = step.setting.seen(trusting=False).scope
    claim, both = step.posed.claim, step.on_left & step.on_right
    lawful = {model.slot for model in step.posed.models if model.readings}
    is_smooth = claim.relation is Relation.EQUAL and not any(
        has(side, *_KINKS) or has_root(side) for side in step.sides
    )
    is_smooth &= step.on_left <= both | step.posed.sizes | step.indices  # words may tie a letter to one that is lost
    for name in sorted(step.names - step.posed.sizes - step.indices - step.modelling):
        words = None if name in lawful else scope.unknown(name)
        # Words about one letter can hardly make a smooth identity in it true. Words that tie several can.
        if words and not (is_smooth and name in both and not name.arity and step.names.isdisjoint(words.mentions)):
            yield Doubt(DESCRIBED, f"the text describes {name} in words that were not understood")
    for tie in scope.remembered(Tie):
        # A relation can only matter if the step has all its letters, or gains or loses one of them.
        shared = tie.names & (step.names | step.modelling) - step.posed.sizes
        one_sided = (step.on_left ^ step.on_right) - set(step.free) - step.posed.known
        if shared and (tie.names - step.posed.sizes <= shared or shared & one_sided):
            yield Doubt("unused-relation", f"it may rest on an earlier relation about {min(shared)} that was not used")


def tabulated(step: PosedStep) -> Iterator[Doubt]:
    left, right = ({x for x in subterms(side) if isinstance(x, Var) and x.indices} for side in step.sides)
    for name in sorted(set(map(name_of, left ^ right))):
        if step.setting.scope.get(Tabulated, name):
            reason = f"the text has given a formula for {name} that could not be put in"
            yield Doubt("tabulated", reason, weight=Weight.FIRM)


def centred(step: PosedStep) -> Iterator[Doubt]:
    if not step.setting.scope.get(SpokenOf, Word.CENTRED):
        return
    sides = step.statement.left.term, step.statement.right.term
    left, right = (names_in(outside_moments(side)) if side else set() for side in sides)
    for name in sorted(left - right):
        if name.is_mean:
            yield Doubt("centred", f"the text has centred some data, so {name} may be 0", weight=Weight.FIRM)


def from_elsewhere(step: PosedStep) -> Iterator[Doubt]:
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


def of_matrices(step: PosedStep) -> Iterator[Doubt]:
    typed = step.posed.typed
    if typed and typed.unlinked:
        yield Doubt("part-of-a-matrix", "{} may be a part of {}".format(*typed.unlinked))
    sides = (typed.claim.left, typed.claim.right) if typed else ()
    letters = [[x for x in variables(side) if has_matrices(x)] for side in sides]
    is_short = step.statement.is_first and any(isinstance(side, Var) and has_matrices(side) for side in sides)
    is_simplified = typed and set(letters[0]) - set(letters[1]) and shaping.has_constant_blocks(typed.claim.right)
    is_said = any(letters) and step.statement.lead.mentions(Word.ORTHOGONAL, Word.DIAGONAL, Word.IDEMPOTENT)
    if is_short or is_simplified or is_said or (any(letters) and not all(letters)):
        yield Doubt("property-of-a-matrix", "it may state a property of its matrices")
    for letter in (x for side in letters for x in side if step.setting.scope.get(Revisited, x.name)):
        yield Doubt("spoken-of", f"words that were not understood may have said more of the matrix {letter.name}")
    for name in shaping.taken_as_numbers(step.posed.claim, typed)[:1] if typed else ():
        yield Doubt("taken-as-a-number", f"{name} is a vector or a matrix elsewhere, and was taken as a number")


def indicators(step: PosedStep) -> Iterator[Doubt]:
    """That of an event which is only named was read as any number."""
    for name in sorted(name for name in step.names if name.text.startswith(r"\mathbb{1}_"))[:1]:
        yield Doubt("indicator", f"{name} may be the indicator of an event", weight=Weight.FIRM)
