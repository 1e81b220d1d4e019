"""Which defined names can be left as they are, so that a step is first tried as plain algebra."""

from collections import Counter
from collections.abc import Iterator

from symbolic.meaning.names import Name, name_of
from symbolic.meaning.posing.setting import Posed, Setting
from symbolic.meaning.posing.unfold import Manner
from symbolic.meaning.rewriting import OVER_INDICES, applications, has, is_number, names_in, parts_with, summands
from symbolic.terms import MOMENTS, Apply, Bind, Binder, Call, Form, Op, Term, Var, children

_MOST_TRIED_APART = 3


def hidings(setting: Setting, posed: Posed, left: Term, right: Term) -> list[frozenset[Name]]:
    """Sets of names that stand on both sides, the largest first."""
    used = posed.unfolder.used
    if not used:
        return []
    uses = [list(_uses(side, frozenset())) for side in (left, right)]
    shared = set(used).intersection(*({name for name, _, _ in side} for side in uses))
    for name, written, bound in (*uses[0], *uses[1]):
        if name in shared and not _stands_apart(setting, written, bound):
            shared.remove(name)
    fewer = [shared - {name} for name in sorted(shared)] if 1 < len(shared) <= _MOST_TRIED_APART else []
    slopes = (part for side in (left, right) for part in parts_with(side, Binder.DERIVATIVE) if isinstance(part, Bind))
    varied = {name_of(x.variable) for x in slopes if x.binder is Binder.DERIVATIVE and x.variable in x.limits}
    return [frozenset(each) for each in (shared, *fewer, _if_shown(setting, varied & set(used), left, right)) if each]


def _if_shown(setting: Setting, varied: set[Name], *sides: Term) -> set[Name]:
    """The variable of a derivative can be left free, if the operand shows it."""
    slopes = (x for side in sides for x in parts_with(side, Binder.DERIVATIVE) if isinstance(x, Bind))
    bodies = (setting.unfolded(x.body, Manner(frozenset(varied))) for x in slopes if name_of(x.variable) in varied)
    return varied if all(body is not None and varied <= names_in(body) for body in bodies) else set()


def _uses(term: Term, bound: frozenset[Name] | None) -> Iterator[tuple[Name, Term, frozenset[Name] | None]]:
    """Each name, with the indices bound round it; None under a moment or calculus, where its value may vary."""
    if isinstance(term, Var) or (isinstance(term, Call) and term.form is Form.FUNCTION):
        yield name_of(term), term, bound
    elif isinstance(term, Bind):
        is_finite = term.binder in OVER_INDICES and term.limits and not any(has(x, Op.INFINITY) for x in term.limits)
        bound = bound | {name_of(term.variable)} if bound is not None and is_finite else None
    elif isinstance(term, Call) or (isinstance(term, Apply) and term.op in MOMENTS):
        bound = None
    for child in children(term):
        yield from _uses(child, bound)


def _stands_apart(setting: Setting, written: Term, bound: frozenset[Name] | None) -> bool:
    """Whether its value depends on no index but those that it shows."""
    value = setting.unfolded(written) if bound else written
    return bound is not None and value is not None and bound.isdisjoint(names_in(value) - names_in(written))


def fitted(setting: Setting, posed: Posed, left: Term, right: Term) -> frozenset[Name]:
    """After `y = a x + b`, a step that writes y − a x − b takes y for data, and not for that formula."""
    used, found = posed.unfolder.used, set[Name]()
    if not used or is_number(left) or not (kept := names_in(right) & set(used)):
        return frozenset()
    for part in applications(Op.ADD, left, right):
        names = {name_of(x) for _, x in summands(part) if isinstance(x, Var)} & kept
        if names and (value := setting.unfolded(part)):
            terms = summands(value)
            if Counter(x for sign, x in terms if sign) == Counter(x for sign, x in terms if not sign):
                found |= names
    return frozenset(found)
