r"""`\sim` and `\perp`: a model the first time, and a claim about a variable that has one already."""

import re
from dataclasses import replace

from symbolic.families import Family
from symbolic.latex import Link, print_term
from symbolic.latex.syntax import Node
from symbolic.meaning.elaboration.conditions import subjects
from symbolic.meaning.elaboration.translator import Translator
from symbolic.meaning.names import key_of
from symbolic.meaning.notation import DUMMY, LIKELIHOODS, LOG_LIKELIHOODS
from symbolic.meaning.posing import laws
from symbolic.meaning.posing.questions import ask, or_assumed, unasked
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.rewriting import for_every_index, has, keys_in
from symbolic.meaning.scope import GIVEN, Distribution, Fact, Modelled
from symbolic.meaning.statements import Cue, Expression, Statement
from symbolic.meaning.steps import Doubt, Question, Role, Uncheckable, Unread, assumed
from symbolic.terms import Call, Form, Op, Term, Var, build

_ANY_DISTRIBUTION = frozenset(("F", "G", "P", "Q", "D", "f", "p", "g", "q", ""))


def _variables(setting: Setting, side: Expression) -> list[Term]:
    if side.node is None:
        raise side.problem or Unread("")
    return subjects(Translator(setting.usage), side.node)


def _named(setting: Setting, node: Node | None) -> tuple[str, tuple[Term, ...]] | None:
    written = laws.written_law(node) if node else None
    if written is None:
        return None
    try:
        return written[0], tuple(map(Translator(setting.usage).term, written[1]))
    except (Unread, Uncheckable):
        return None


def is_law(setting: Setting, side: Expression) -> bool:
    named = _named(setting, side.node)
    return named is not None and bool(laws.named(*named))


def read_model(setting: Setting, statement: Statement) -> Question:
    if statement.right.node is None:
        return unasked(statement.right.problem or Unread(""))
    if not statement.is_first and is_law(setting, statement.left):
        return same_law(setting, statement)
    try:
        variables = _variables(setting, statement.left)
    except (Unread, Uncheckable) as problem:
        return unasked(problem)
    named = _named(setting, statement.right.node)
    readings = _as_the_prose_says(laws.named(*named), named[1], statement.words) if named else ()
    if "|" in statement.left.excerpt.text.replace(r"\mid", "|"):
        variables, readings = variables[:1], ()  # a conditional law says too little of the variable itself
    if not all(
        isinstance(variable, Var) and _takes_model(setting, statement, variable, readings) for variable in variables
    ):
        question = _claimed(setting, statement, variables[0], readings)
        return (
            or_assumed(question, "a model") if statement.link is Link.CONDITION or statement.is_supposed else question
        )
    for variable in variables:
        assert isinstance(variable, Var)
        _adopt(setting, statement, variable, named, readings)
    if (len(variables) > 1 and "ind" in statement.words.lower()) or "iid" in statement.words.lower().replace(".", ""):
        setting.scope.independent.append(
            frozenset(variable.name for variable in variables if isinstance(variable, Var))
        )
    return assumed("a model")


def _as_the_prose_says(
    readings: tuple[Distribution, ...], args: tuple[Term, ...], words: str
) -> tuple[Distribution, ...]:
    """Words such as "discrete", "failures" or "with mean θ" pick another parametrisation."""
    if not readings or readings[0].family is None:
        return readings
    usual = readings[0].family

    def is_said(family: Family) -> bool:
        own = (
            set(re.findall(r"[a-z]{8,}", family.convention))
            - set(re.findall(r"[a-z]+", usual.convention))
            - {"standard"}
        )
        named = (
            rf"(?:{word})\s+(?:parameter\s+)?{re.escape(print_term(arg))}(?![\w^/])"
            for word, other, arg in zip(family.spoken, usual.spoken, args, strict=False)
            if word != other
        )
        return any(re.search(rf"\b{word}", words) for word in (*own, *named))

    return tuple(each for each in readings[1:] if each.family and is_said(each.family))[:1] or readings


def read_claimed(setting: Setting, statement: Statement) -> Question:
    if statement.left.term is None:
        return unasked(statement.left.problem or Unread(""))
    named = _named(setting, statement.right.node)
    return _claimed(setting, statement, statement.left.term, laws.named(*named) if named else ())


def _takes_model(setting: Setting, statement: Statement, variable: Var, readings: tuple[Distribution, ...]) -> bool:
    scope, key = setting.scope, key_of(variable)
    if key.startswith(r"\bar") and setting.unfolded(variable) != variable:
        return statement.cue is Cue.GIVEN
    earlier = scope.definitions.get(key) or scope.models.get(key)
    if earlier is None or scope.is_stale(earlier.section) or statement.cue is Cue.GIVEN:
        return True
    if isinstance(earlier, Modelled):
        restated = earlier.readings == readings or not earlier.readings
        return restated or statement.is_supposed or (not statement.display and statement.cue is not Cue.CONCLUDED)
    return earlier.body is None


def _adopt(
    setting: Setting,
    statement: Statement,
    variable: Var,
    named: tuple[str, tuple[Term, ...]] | None,
    readings: tuple[Distribution, ...],
) -> None:
    scope, key = setting.scope, key_of(variable)
    old = scope.models.get(key)
    if old and old.readings and (old.readings == readings or (old.section == GIVEN and not readings)):
        return
    general = all(isinstance(index, Var) and index.name in setting.usage.indices for index in variable.indices)
    symbol, args = named or ("?", ())
    if symbol in ("f", "p") and scope.density:
        readings = scope.density.readings
    twin = scope.models.get(key.swapcase())
    if twin and twin.section != GIVEN and twin.readings != readings and scope.is_stale(twin.section):
        old = scope.models.pop(key.swapcase())
    if old and old.readings:
        # What was worked out under the old model is not about the new one.
        scope.said.clear()
        scope.estimates.clear()
        scope.equations.clear()
        scope.start_section()
        scope.remodelled = scope.section
        outdated = (
            known
            for known, definition in scope.definitions.items()
            if isinstance(definition.head, Call) or known in LIKELIHOODS | LOG_LIKELIHOODS
        )
        for known in [known for known in outdated if scope.definitions[known].section != GIVEN]:
            del scope.definitions[known]
    whole = scope.models.get(variable.name) if variable.indices else None
    is_component = whole is not None and whole.vague  # the entries of a random vector need not be independent
    model = Modelled(
        variable if general else Var(variable.name, (Var("i"),) * len(variable.indices)),
        statement.text,
        statement.section(scope),
        readings if general else (),
        independent=general,
        identical=general and not (keys_in(*args) & keys_in(*variable.indices)),
        vague=is_component
        or not general
        or not (readings or (symbol in _ANY_DISTRIBUTION and (not args or symbol in ("", "F")))),
    )
    scope.models[key] = model
    scope.families_named.clear()
    scope.definitions.pop(key, None)
    if symbol == "" and len(args) == 2:
        moments = zip((Op.EXPECTATION, Op.VARIANCE), args, strict=True)
        stated = tuple(for_every_index(build.equal(build.apply(op, variable), value)) for op, value in moments)
        scope.givens.append(Fact(stated, statement.text))


def _claimed(setting: Setting, statement: Statement, subject: Term, readings: tuple[Distribution, ...]) -> Question:
    """Two laws on a half-line or with light tails are the same if their Laplace transforms are."""
    scope = setting.scope
    model = scope.models.get(key_of(subject)) if isinstance(subject, Var) else None
    restated = any(
        laws.is_same(old.law.density, new.law.density) for old in (model.readings if model else ()) for new in readings
    )
    if model and model.section != GIVEN and not restated:
        scope.models[key_of(model.variable)] = replace(model, vague=True)  # the text may have moved on to this one
    if not readings:
        return Question(Role.UNCHECKABLE, "the distribution on the right is not one that is known")
    rate, law = Var(next((name for name in "ts" if name not in setting.usage.plain), DUMMY)), readings[0].law
    if law.lower == build.MINUS_INFINITY and not has(law.density, Op.EXP):
        return Question(Role.UNCHECKABLE, "the distribution on the right has no generating function to compare")
    expected = build.expectation(build.apply(Op.EXP, build.mul(rate, subject)))
    weighted = build.mul(build.apply(Op.EXP, build.mul(rate, law.point)), law.density)
    transform = (build.total if law.discrete else build.integral)(law.point, weighted, law.lower, law.upper)
    sides = (
        Expression(side.excerpt, None, term)
        for side, term in ((statement.left, expected), (statement.right, transform))
    )
    local = Fact((build.less(rate, build.ZERO), *readings[0].domain), f"{rate.name} < 0")
    equality = replace(
        statement, left=next(sides), relation="=", right=next(sides), local=(*statement.local, local), earlier=()
    )
    setting = setting.copy()
    setting.scope.constants.add(rate.name)
    question = ask(setting, equality, free=(rate.name,))
    attempts = tuple(
        replace(each, reading=statement.text, rule="equal generating functions") for each in question.attempts
    )
    if question.doubt and question.doubt.open:
        return Question(Role.UNCHECKABLE, question.doubt.reason)
    doubt = question.doubt or (
        Doubt("the distribution on the right has another usual parametrisation") if len(readings) > 1 else None
    )
    sample = (
        [model.law for model in question.claim.context.models if model.law and model.variable.indices]
        if question.claim
        else []
    )
    if law.lower == build.MINUS_INFINITY and any(each.lower != law.lower for each in sample):
        doubt = doubt or Doubt("it may be meant as a limit, for large samples")
    return replace(question, attempts=attempts, doubt=doubt)


def same_law(setting: Setting, statement: Statement) -> Question:
    """`N(c - c, 1) = N(0, 1)`: the same family, at equal parameters."""
    first, second = _named(setting, statement.left.node), _named(setting, statement.right.node)
    if first is None or second is None or not laws.named(*first) or not laws.named(*second):
        return Question(Role.UNCHECKABLE, "the distribution is not one that is known")
    point = Var(DUMMY + "'")
    if first[0] == second[0]:
        # Parameters are equal where this polynomial in the point is.
        left, right = (
            build.add(*(build.mul(arg, build.power(point, build.num(k))) for k, arg in enumerate(args)))
            for _, args in (first, second)
        )
    else:
        left, right = (Call(symbol, (point, *args), Form.NAMED_DENSITY) for symbol, args in (first, second))
    sides = Expression(statement.left.excerpt, None, left), Expression(statement.right.excerpt, None, right)
    question = ask(
        setting, replace(statement, left=sides[0], relation="=", right=sides[1], earlier=()), free=(point.name,)
    )
    return replace(question, attempts=tuple(replace(each, reading=statement.text) for each in question.attempts))


def read_independence(setting: Setting, statement: Statement) -> Question:
    r"""A chain `X \perp Y \perp Z` is mutual independence, and `X_i \perp X_j` is that of a sequence's entries."""
    scope = setting.scope
    try:
        left, right = _variables(setting, statement.left), _variables(setting, statement.right)
    except (Unread, Uncheckable) as problem:
        return unasked(problem)
    variables = [variable for variable in (*left, *right) if isinstance(variable, Var)]
    if len(variables) != len(left) + len(right) or any(
        setting.unfolded(variable) != variable for variable in variables
    ):
        return Question(Role.UNCHECKABLE, "the independence of statistics is not checked")
    for variable in variables:
        unknown = Modelled(
            replace(variable, indices=(Var("i"),) * len(variable.indices)),
            "",
            scope.section,
            independent=False,
            identical=False,
        )
        scope.models.setdefault(key_of(variable), unknown)
    if len(variables) == 2 and key_of(variables[0]) == key_of(variables[1]):
        model = scope.models[key_of(variables[0])]
        scope.models[key_of(variables[0])] = replace(model, independent=True, text=model.text or statement.text)
    elif statement.is_first:
        scope.independent += [
            frozenset((a.name, b.name)) for a in variables[: len(left)] for b in variables[len(left) :]
        ]
    elif scope.independent:
        scope.independent[-1] |= {variable.name for variable in variables}
    return assumed("a model")
