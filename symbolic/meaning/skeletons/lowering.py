"""A skeleton as a claim: each operator becomes a weighted sum over any number of points.

An identity between such sums holds for every linear operator, and so for the integral, mean or derivative that is
written. A part that varies under an operator gets that sum's index.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from symbolic.english import listed
from symbolic.latex import print_term
from symbolic.meaning.names import SIZES, Name, is_plain, letter_of, name_of, subscript_letters
from symbolic.meaning.notation import DENSITY_LETTERS, ERRORS, FUNCTION_LETTERS
from symbolic.meaning.posing import conventions, hazards, shaping
from symbolic.meaning.posing.randomness import may_be_a_process
from symbolic.meaning.rewriting import (
    OVER_INDICES,
    calls_in,
    for_every_index,
    has,
    indices_in,
    names_in,
    operands,
    rewritten,
)
from symbolic.meaning.shapes.letters import variables
from symbolic.meaning.skeletons.events import Events, is_chance
from symbolic.meaning.skeletons.slopes import differentiated
from symbolic.meaning.skeletons.translator import AVERAGED, shows_matrices
from symbolic.meaning.steps import Attempt, Premise, Rank, Route, Skeleton, Uncheckable
from symbolic.records import replace
from symbolic.terms import (
    MOMENTS,
    REAL,
    Apply,
    Bind,
    Call,
    Claim,
    Context,
    Form,
    Matrix,
    Op,
    Relation,
    Term,
    Var,
    build,
    children,
    free_names,
    fresh,
    map_children,
    substitute,
    subterms,
)
from symbolic.terms.shapes import has_matrices, is_about_matrices

OPERATORS = (Form.TOTAL, Form.SLOPE, Form.UNDER)
_REGULAR = r"\text{its sums, integrals, means and derivatives exist, and may be interchanged}"
_POINTS, _WEIGHT = r"\mathrm{points}", r"\mathrm{weight}"
_MOST_INDICES = 4
_STATISTICS = (*"TSgh", r"\delta")
_PIECE = re.compile(r"\\(?:math[a-z]+|boldsymbol|text)\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z]")
_Around = tuple[tuple[Call, Var], ...]  # the operators round a term, each with the index of its sum


def attempt_of(skeleton: Skeleton, left: Term, right: Term, *, supposing: bool) -> Attempt | None:
    """With `supposing`, the author is trusted on what is constant and on inverses; `supposes` then says on what."""
    events = Events((left, right))
    sides = (events.normal(left), events.normal(right)) if supposing else (left, right)
    lowering = _Lowering(skeleton, sides, supposing, dict(events.supposed))
    try:
        claim = lowering.claim(are_chances=bool(events.supposed) and is_chance(left) and is_chance(right))
    except Uncheckable:
        return None
    premises = tuple(map(Premise, (*skeleton.premises, *[_REGULAR] * bool(lowering.sizes))))
    supposes = listed(list(lowering.supposed)) if lowering.supposed else ""
    return Attempt(claim, skeleton.reading, premises, Rank.REDUCED, Route.FORM, supposes=supposes)


def _in_general(spelled: str, indices: tuple[Var, ...]) -> tuple[str, tuple[Var, ...]]:
    """With a number for each index, so that neither its letter nor the order of the sums matters; and those indices."""
    own = tuple(dict.fromkeys(Var(piece) for piece in _PIECE.findall(spelled) if Var(piece) in indices))
    numbers = {index.name: f"#{position}" for position, index in enumerate(own)}
    return _PIECE.sub(lambda piece: numbers.get(piece[0], piece[0]), spelled), own


def _is_operator(term: Term) -> bool:
    return isinstance(term, Call) and term.form in OPERATORS


def _letters(term: Term) -> set[str]:
    return {name.letter for name in names_in(term)}


@dataclass
class _Lowering:
    skeleton: Skeleton
    sides: tuple[Term, Term]
    supposing: bool
    supposed: dict[str, None] = field(default_factory=dict)
    sizes: dict[str, Var] = field(default_factory=dict)  # by operator
    names: dict[Term, str] = field(default_factory=dict)  # of the parts
    conditions: dict[Term, None] = field(default_factory=dict)

    def claim(self, *, are_chances: bool) -> Claim:
        worked_out = (
            differentiated(side, lambda part, slope: self._is_fixed(part, slope, None)) for side in self.sides
        )
        left, right = sides = [self._term(side, (), ()) for side in worked_out]
        sizes = conventions.sizes_in(sides) | {name.text for name in SIZES}
        bounds = (x for side in sides if are_chances for x in (build.positive(side), build.less(side, build.ONE)))
        conditions = (*self.conditions, *bounds, *conventions.implied(sides, sizes, []), *self._counts(sides))
        claim = Claim(left, Relation.EQUAL, right, Context(conditions))
        return self._shaped(claim) if is_about_matrices(claim) else claim

    def _counts(self, sides: list[Term]) -> Iterator[Term]:
        """`Y ≥ k` is the complement of `Y ≤ k - 1`, and `Y = k` has a chance, only for whole numbers."""
        events = [x.args[0] for side in sides for x in subterms(side) if isinstance(x, Apply) and x.op is Op.IF]
        ends = (operands(end, Op.ADD) for event in events for end in children(event))
        is_shifted = any(len(end) > 1 and end[-1] in (build.ONE, build.neg(build.ONE)) for end in ends)
        if self.supposing and (is_shifted or any(has(event, Op.EQUAL) for event in events)):
            self.supposed["the values in its events are whole numbers"] = None
            names = sorted(name for name in names_in(*events) if name.text not in self._indices)
            yield from (for_every_index(build.is_integer(name.variable)) for name in names)

    def _shaped(self, claim: Claim) -> Claim:
        try:
            shaped, typed = shaping.shaped(claim, lenient=False)
            if hazard := next(hazards.of_shapes(shaped, typed), None):
                raise Uncheckable(hazard)
            return shaped
        except Uncheckable:
            left, right = (rewritten(side, _as_number) for side in (claim.left, claim.right))
            if not self.supposing or has_matrices(left, right):
                raise
        self.supposed["its letters are numbers"] = None
        return replace(claim, left=left, right=right)

    @cached_property
    def _indices(self) -> list[str]:
        """For the operators' sums, from the outermost."""
        taken = {each.variable.name for side in self.sides for each in subterms(side) if isinstance(each, Bind)}
        taken |= {name.text for name in names_in(*self.sides)}
        return [fresh(letter, taken).name for letter in "rst"]

    @cached_property
    def _functions(self) -> set[str]:
        """Those whose arguments are worked on. Any other call is a value like a letter."""
        calls: dict[str, set[Call]] = {}
        for each in (each for side in self.sides for each in subterms(side)):
            if isinstance(each, Call) and each.form is Form.FUNCTION:
                calls.setdefault(each.name, set()).add(each)
        compound = (
            (name, [each for each in found if not all(isinstance(arg, Var) for arg in each.args)])
            for name, found in calls.items()
        )
        return {name for name, found in compound if len(found) > 1 and not has_matrices(*found)}

    @cached_property
    def _averaged(self) -> defaultdict[str, set[str]]:
        """The letters under each law."""
        letters = defaultdict[str, set[str]](set)
        for each in calls_in(*self.sides):
            letters[each.name] |= _letters(each.args[0]) if each.form is Form.UNDER else set()
        return letters

    def _term(self, term: Term, around: _Around, indices: tuple[Var, ...]) -> Term:
        if isinstance(term, Var) and term in indices:
            return term
        if isinstance(term, Bind) and not (term.binder in OVER_INDICES and term.limits):
            return self._part(Call(print_term(term), (term,), Form.OPAQUE), around, indices)
        if isinstance(term, Bind):
            limits = tuple(self._term(limit, around, indices) for limit in term.limits)
            return Bind(term.binder, term.variable, self._term(term.body, around, (*indices, term.variable)), limits)
        if isinstance(term, Call) and term.form is Form.UNDER:
            return self._under(term.args[0], term, around, indices)
        if isinstance(term, Call) and term.form in OPERATORS:
            return self._total(term, term.args[0], around, indices)
        if isinstance(term, Call) and term.form is Form.FUNCTION and term.name in self._functions:
            points = self._points(Var(term.name), around) if may_be_a_process(term) else ()
            return Call(term.name, (*(self._term(arg, around, indices) for arg in term.args), *points))
        if isinstance(term, Var | Call):
            return self._part(term, around, indices)
        if isinstance(term, Apply) and term.op in MOMENTS:
            return self._under(term, Call("P", (term, Call("P", (), Form.OPAQUE)), Form.UNDER), around, indices)
        return map_children(term, lambda child: self._term(child, around, indices))

    def _under(self, term: Term, law: Call, around: _Around, indices: tuple[Var, ...]) -> Term:
        def mean(body: Term) -> Term:
            return build.div(self._total(law, body, around, indices), self._total(law, build.ONE, around, indices))

        match term:
            case Apply(Op.EXPECTATION, (body,)):
                return mean(body)
            case Apply(Op.VARIANCE | Op.COVARIANCE, args):
                first, last = args[0], build.transpose(args[-1]) if shows_matrices(args[-1]) else args[-1]
                return build.sub(mean(build.mul(first, last)), build.mul(mean(first), mean(last)))
        return map_children(term, lambda child: self._under(child, law, around, indices))

    def _total(self, operator: Call, body: Term, around: _Around, indices: tuple[Var, ...]) -> Term:
        """A sum or mean hides an outer one of its own kind. A second derivative does not hide the first."""
        if len(around) == len(self._indices):
            raise Uncheckable("it has too many operators inside each other")
        if operator.form is Form.SLOPE:
            order = sum(each.name.startswith(operator.name) for each, _ in around)
            operator = replace(operator, name=operator.name + "'" * order)
        index = Var(self._indices[len(around)])
        general, own = _in_general(operator.name, indices)
        size = self.sizes.setdefault(general, Var(_POINTS + "'" * len(self.sizes)))
        weight = self._weight(operator, around, size.name.replace(_POINTS, _WEIGHT), own, index)
        inner = self._term(body, (*around, (operator, index)), indices)
        return build.total(index, build.mul(weight, inner), build.ONE, size)

    def _weight(self, operator: Call, around: _Around, name: str, own: tuple[Var, ...], index: Var) -> Var:
        """It varies with what the operator's limits, or its law, depend on."""
        letters = tuple(each for each in children(operator.args[1]) if each not in operator.args[2:])
        limits = Call(
            operator.name, children(operator.args[1]) if operator.form is Form.UNDER else letters, Form.OPAQUE
        )
        outer = tuple(each for each in around if each[0].name != operator.name)
        is_vector = operator.name.startswith(r"\nabla") and any(map(shows_matrices, self.sides))
        places = (*own, *self._points(limits, outer, operator), index)
        weight = Var(name, places, Matrix() if is_vector else REAL)
        if operator.form is not Form.SLOPE:
            self.conditions[for_every_index(build.positive(name_of(weight).variable))] = None
        return weight

    def _part(self, part: Var | Call, around: _Around, indices: tuple[Var, ...]) -> Var:
        """A letter, an entry or a call as one variable, with an index for each sum that it varies in."""
        points = self._points(part, around)
        own = tuple(dict.fromkeys(x for x in variables(part) if x in indices and x.name in free_names(part)))
        is_labelled = isinstance(part, Var) and any(name.is_sequence for name in names_in(*part.indices))  # μ_{y_i}
        if isinstance(part, Var) and not is_labelled and (not points or names_in(*part.indices) <= names_in(*own)):
            return replace(part, indices=(*part.indices, *points))
        if isinstance(part, Call) and part.form is Form.OPAQUE:
            printed, (spelled, written) = part.name, _in_general(part.name, indices)
            general: Term = Var(spelled)
            own = (*written, *(each for each in own if each not in written))
        else:  # a density is printed without its primes
            printed, general = print_term(part), substitute(part, {x.name: Var(f"#{k}") for k, x in enumerate(own)})
        if len(own) + len(points) > _MOST_INDICES:
            raise Uncheckable("it has too many operators inside each other")
        if general not in self.names:
            self.names[general] = fresh(printed, self.names.values()).name
        return Var(self.names[general], (*own, *points), Matrix() if shows_matrices(part) else REAL)

    def _points(self, part: Var | Call, around: _Around, of: Call | None = None) -> tuple[Var, ...]:
        """In an order that does not change when two operators change places."""
        innermost = {operator.name: (operator, index) for operator, index in around}
        ordered = (innermost[name] for name in sorted(innermost))
        return tuple(index for operator, index in ordered if not self._is_fixed(part, operator, of))

    def _is_fixed(self, part: Var | Call, operator: Call, of: Call | None) -> bool:
        letters, skeleton = _letters(part), self.skeleton
        if operator.form is Form.UNDER:
            if of is not None and of.form is Form.UNDER:
                return False
            usual = skeleton.constants - _letters(operator.args[1])
            is_constant = (isinstance(part, Var) or of is not None) and letters <= usual
            is_constant &= not self._averaged[operator.name] <= skeleton.constants  # something must be random
            is_constant |= self._is_estimated(part, operator)
            is_sure = is_constant or _is_given(part, operator) or self._is_not_averaged(part, operator)
        elif not letters.isdisjoint(own := _letters(build.add(*operator.args[2:]))):
            return False
        else:
            is_sure = letters.isdisjoint(skeleton.dependent) if own else letters <= {name.text for name in SIZES}
            if operator.form is Form.SLOPE:
                is_letter = isinstance(part, Var) and is_plain(part.name) and part.name not in FUNCTION_LETTERS
                is_letter &= own.isdisjoint(subscript_letters(part.name))
                is_letter |= _is_another_function(part, own) and not own.isdisjoint(_letters(operator.args[0]))
                is_sure &= (is_letter and part != operator.args[0]) or (of is not None and of.form is not Form.UNDER)
        if is_sure or not (self.supposing and self._is_taken_out(part, operator)):
            return is_sure
        shown = print_term(part) if of is None else "the law" if part.name == "P" else part.name
        self.supposed[f"{shown} is constant under {operator.name}"] = None
        return True

    def _is_estimated(self, part: Var | Call, law: Call) -> bool:
        """Beside θ̂ or f̂(x), θ or f(x) is the truth, unless the law is of one of its letters, or is a posterior."""
        hatted, args = replace(part, name=rf"\hat{{{part.name}}}"), part.args if isinstance(part, Call) else ()
        is_plain = not any(x.is_capital for x in names_in(*args)) and not indices_in(*args) and not law.args[2:]
        is_apart = _letters(law.args[1]).isdisjoint({letter_of(part.name), *_letters(build.add(*args))})
        is_truth = part.name in FUNCTION_LETTERS if args else part.name.startswith("\\") and part.name not in ERRORS
        return is_plain and is_apart and is_truth and hatted in subterms(build.add(*self.sides))

    def _is_not_averaged(self, part: Var | Call, law: Call) -> bool:
        """`E_{q(z)}` and `E_{z ∼ q}` name their variables. y₁ is not among them where y₂ is."""
        averaged = [each for each in children(law.args[1]) if isinstance(each, Call) and each.name == AVERAGED]
        names = names_in(*averaged)
        is_a_density = isinstance(part, Call) and letter_of(part.name.lstrip("{")) in DENSITY_LETTERS
        if not names or not (is_a_density or isinstance(part, Var)):
            return False
        own = names_in(part) if is_a_density else {Name(part.name)} | indices_in(part)
        if not is_a_density and not self.skeleton.dependent.isdisjoint(x.letter for x in own):
            return False
        return all(x.letter.lower() != y.letter.lower() or _are_apart(x.text, y.text) for x in names for y in own)

    def _is_taken_out(self, part: Var | Call, operator: Call) -> bool:
        """Whether one side has both, and never the part under the operator."""
        for side in self.sides:
            under = [each for each in subterms(side) if isinstance(each, Call) and each.name == operator.name]
            inside = (x for each in under if _is_operator(each) for x in _parts(each.args[0]))
            if under and _key(part) in map(_key, _parts(side)) and _key(part) not in map(_key, inside):
                return True
        return False


def _is_another_function(part: Var | Call, variables: set[str]) -> bool:
    """A statistic shows its arguments, where a density or a likelihood often hides its parameter."""
    is_a_call = isinstance(part, Call) and part.form is Form.FUNCTION and not Name(part.name).is_estimate
    return is_a_call and letter_of(part.name) in _STATISTICS and variables.isdisjoint(subscript_letters(part.name))


def _are_apart(first: str, second: str) -> bool:
    return first != second and all(name.partition("_")[2].isdigit() for name in (first, second))


def _as_number(term: Term) -> Term:
    return replace(term, type=REAL) if isinstance(term, Var) else term


def _key(part: Term) -> object:
    return part.name if isinstance(part, Call) and part.form is Form.OPAQUE else part


def _parts(term: Term) -> Iterator[Term]:
    if isinstance(term, Var | Call) and not _is_operator(term):
        yield term
    else:
        for child in children(term)[: 2 if _is_operator(term) else None]:
            yield from _parts(child)


def _is_given(part: Var | Call, law: Call) -> bool:
    """Whether the part is a function of what the law is conditioned on."""
    entries = [part] if isinstance(part, Var) else [each for each in subterms(part) if isinstance(each, Var)]
    indices = {index for each in entries for index in each.indices}
    is_function = isinstance(part, Var) or (part.form is Form.FUNCTION and not Name(part.name).is_estimate)
    is_function &= isinstance(part, Var) or not letter_of(part.name).isupper()  # Y(1) is a variable of its own
    return is_function and bool(entries) and all(each in law.args[2:] or each in indices for each in entries)
