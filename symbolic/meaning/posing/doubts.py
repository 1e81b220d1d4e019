"""Reasons not to blame the author for a counterexample: a refutation rests only on what the text states."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from symbolic.latex import print_term
from symbolic.meaning.names import estimated_by, key_of, letter_of, shown
from symbolic.meaning.posing.conventions import ranges_in
from symbolic.meaning.posing.laws import POINT
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.rewriting import calls_in, keys_in, moments_in, outside_moments
from symbolic.meaning.scope import GIVEN
from symbolic.meaning.steps import Doubt
from symbolic.terms import Term, Var, subterms

_SHIFTED = re.compile(r"_\{[^}]*[a-zN][+-]\d")
_LETTER = re.compile(r"\\?[A-Za-z]+(_\d|(\[\])*)")


def find(setting: Setting, posed: Posed, *, alone: bool = False, free: Collection[str] = ()) -> Doubt | None:
    """`alone` says that the step starts its chain; `free` are names known to be independent variables."""
    doubts = [*_undefined(setting, posed, free), *posed.randomness.doubts, *_untied(posed)]
    doubts += map(Doubt, posed.unfolder.guesses)
    if setting.lenient:
        doubts += _unexplained(setting, posed, alone, free)
    if doubts and all(doubt.letters for doubt in doubts):
        return replace(doubts[0], letters=tuple(letter for doubt in doubts for letter in doubt.letters))
    return next((doubt for doubt in doubts if not doubt.letters), None)


def _undefined(setting: Setting, posed: Posed, free: Collection[str]) -> Iterator[Doubt]:
    sides = posed.claim.left, posed.claim.right
    for call in calls_in(*sides):
        written = print_term(call)
        yield Doubt(f"{written} is not defined", (rf"{written} = \ldots",), open=True)
    for key in sorted(keys_in(*sides)):
        unread = key not in free and key in setting.scope.definitions and setting.scope.definitions[key].body is None
        sibling = next(
            (
                known
                for known in (setting.scope.definitions if _SHIFTED.search(key) else ())
                if letter_of(known) == letter_of(key)
            ),
            None,
        )
        if sibling:
            yield Doubt(f"{shown(key)} is not defined, though {shown(sibling)} is", open=True)
        elif unread:
            yield Doubt(f"the definition of {shown(key)} could not be used", open=True)
        elif key in free and r"_{\mathrm" in key and not estimated_by(key):
            yield Doubt(f"{shown(key)} may be a particular value")
        elif (
            key not in free
            and (estimated_by(key.replace("[]", "")) or key.startswith(r"\bar"))
            and key not in setting.scope.models
        ):
            yield Doubt(f"{shown(key)} is not defined", (rf"{shown(key)} = \ldots",), open=True)
    for model in posed.models:
        if model.vague:
            yield Doubt(f"the distribution of {print_term(model.variable)} is not one that is known", open=True)


def _untied(posed: Posed) -> Iterator[Doubt]:
    """In `E[X] = μ` with no model, μ is surely meant to have to do with X."""
    left, right = posed.claim.left, posed.claim.right
    if not any(moments_in(left, right)):
        return
    one_sided = keys_in(left) ^ keys_in(right)
    random = {key_of(model.variable) for model in posed.models}
    tied = keys_in(*moments_in(left, right)) | _in_laws_or_equations(posed) | posed.sizes | _indices(left, right)
    for key in sorted(one_sided - tied - random):
        variable = shown(min(random)) if random else "the random variable"
        yield Doubt(
            f"no model ties {shown(key)} to {variable}", (rf"{variable} \sim \ldots",) * bool(random), open=True
        )


def _in_laws_or_equations(posed: Posed) -> set[str]:
    context = posed.claim.context
    laws = [
        term for model in context.models if model.law for term in (model.law.density, model.law.lower, model.law.upper)
    ]
    return keys_in(*laws, *(condition for condition in context.conditions if any(moments_in(condition))))


def _indices(*terms: Term) -> set[str]:
    return keys_in(
        *(index for term in terms for part in subterms(term) if isinstance(part, Var) for index in part.indices)
    )


def _unexplained(setting: Setting, posed: Posed, alone: bool, free: Collection[str]) -> Iterator[Doubt]:
    """A letter on one side only may stand for something that the prose, or another page, explains."""
    scope, left, right = setting.scope, posed.claim.left, posed.claim.right
    on_left, on_right = keys_in(left), keys_in(right)
    indices = _indices(left, right)
    if "i" in (on_left | on_right) - indices - posed.sizes:
        yield Doubt("i may be the imaginary unit")
    for used in posed.unfolder.used.values():
        if used.section != GIVEN and used.section < scope.remodelled:
            yield Doubt(f"{print_term(used.head)} was defined under an earlier model")
    values = keys_in(outside_moments(left), outside_moments(right))
    random = {key_of(model.variable) for model in posed.models}
    for key in sorted((on_left ^ on_right) - indices - set(free)):
        if key in random:
            suspect = key in values and len(random & values) > 1
        else:
            is_known = key in posed.known and (
                key not in posed.sizes or key in _in_laws_or_equations(posed) or _is_this_size(key, posed, alone)
            )
            suspect = not is_known and (key in on_right or alone or not _LETTER.fullmatch(key))
        if suspect:
            yield Doubt(
                f"{shown(key)} stands on one side only, and is not defined",
                (rf"{shown(key)} = \ldots",),
                letters=(key,) * ("[]" not in key and key not in random and key not in posed.sizes),
            )
    for related in scope.entangled:
        # A relation can only matter if the step has all its letters, or gains or loses one of them.
        shared = related & (on_left | on_right | _in_laws_or_equations(posed)) - posed.sizes
        if shared and (related - posed.sizes <= shared or shared & (on_left ^ on_right) - set(free) - posed.known):
            yield Doubt(f"it may rest on an earlier relation about {shown(min(shared))} that could not be used")
    if random & (on_left - on_right) and random & (on_right - on_left):
        yield Doubt("the text may relate the random variables on the two sides in words")
    parameters = _in_laws_or_equations(posed) - {POINT.name} - random
    if parameters and not parameters & (on_left | on_right) and values - random - posed.sizes - indices - set(free):
        yield Doubt("none of its letters is a parameter of the model")
    families = {
        each.family.symbols[0]
        for model in posed.models
        for each in model.readings
        if each.family and each.family.symbols
    }
    if (
        alone
        and posed.claim.context.models
        and families
        and scope.families_named
        and not families & scope.families_named
    ):
        yield Doubt("the text has gone on to name another distribution")
    stale = [model for model in posed.models if scope.is_stale(model.section)]
    if stale and len(stale) < len(posed.models) and any(moments_in(left, right)):
        yield Doubt(f"the model of {print_term(stale[0].variable)} comes from an earlier section")
    lawless = [model for model in posed.models if not model.readings]
    is_pinned = any(moments_in(*posed.claim.context.conditions)) and not scope.hints_at_model
    gives_a_value = any(moments_in(left)) != any(moments_in(right)) and not is_pinned
    if lawless and (gives_a_value or (alone and scope.hints_at_model and not any(model.text for model in lawless))):
        variable = print_term(lawless[0].variable)
        yield Doubt(f"the text may have a particular distribution of {variable} in mind", (rf"{variable} \sim \ldots",))


def _is_this_size(key: str, posed: Posed, alone: bool) -> bool:
    """Where the step's sums end elsewhere, n may stand for a total of their lengths."""
    sides = [posed.claim.left, posed.claim.right]
    ends = [bind.limits[1] for bind in ranges_in(sides) if keys_in(bind.limits[1])]
    return key in keys_in(*ends) if ends else not alone or any(moments_in(*sides))
