"""The simplest conditions, such as σ > 0 and "N is an integer", as SymPy assumptions on the symbols themselves."""

from collections.abc import Iterator

from symbolic.terms import Apply, Bind, Binder, Context, Num, Op, Term, Var

Name = tuple[str, bool]  # and whether it is a sequence


def signs_by_name(context: Context) -> dict[Name, tuple[str, ...]]:
    found = [pair for condition in context.conditions for pair in _stated(condition, frozenset())]
    for model in context.models:
        name, law = (model.variable.name, bool(model.variable.indices)), model.law
        if law is not None and law.discrete:
            found.append((name, "integer"))
        if law is not None and isinstance(law.lower, Num) and law.lower.value >= 0:
            found.append((name, "nonnegative" if law.discrete and law.lower.value == 0 else "positive"))
    signs: dict[Name, set[str]] = {}
    for name, sign in found:
        signs.setdefault(name, set()).add(sign)
    return {name: tuple(sorted(known)) for name, known in signs.items()}


def _stated(condition: Term, every: frozenset[str]) -> Iterator[tuple[Name, str]]:
    match condition:
        case Bind(Binder.EVERY, index, body):
            yield from _stated(body, every | {index.name})
        case Apply(Op.AND, parts):
            for part in parts:
                yield from _stated(part, every)
        case Apply(Op.IS_INTEGER, (Var() as variable,)) if _is_whole(variable, every):
            yield (variable.name, bool(variable.indices)), "integer"
        case Apply(Op.LESS | Op.LESS_EQUAL as op, (Num(bound), Var() as variable)):
            if bound >= 0 and _is_whole(variable, every):
                sign = "positive" if bound > 0 or op is Op.LESS else "nonnegative"
                yield (variable.name, bool(variable.indices)), sign


def _is_whole(variable: Var, every: frozenset[str]) -> bool:
    """Whether this is a free plain variable, or stands for all the entries of a sequence."""
    if not variable.indices:
        return variable.name not in every
    names = {index.name for index in variable.indices if isinstance(index, Var) and not index.indices}
    return len(names) == len(variable.indices) and names <= every
