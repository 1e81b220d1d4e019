"""A median, a quantile or another word about a variable that has a law: a result, even where it cannot be checked."""

import re
from dataclasses import replace

from symbolic.latex import print_term
from symbolic.meaning.posing.questions import ask
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.rewriting import has, keys_in
from symbolic.meaning.scope import Fact
from symbolic.meaning.statements import Expression, Statement
from symbolic.meaning.steps import Question, Role
from symbolic.terms import Call, Op, Term, Var, build

_QUANTILE = re.compile(r"Q_([A-Z])")
_MEDIANS = (r"\mathrm{median}", r"\mathrm{Median}", r"\mathrm{med}", r"\mathrm{Med}")


def read(setting: Setting, statement: Statement, call: Call, value: Term) -> Question | None:
    models, quantile = setting.scope.models, _QUANTILE.fullmatch(call.name)
    subject = Var(quantile[1]) if quantile else call.args[0] if len(call.args) == 1 else None
    unfolded = setting.unfolded(subject) if subject and (quantile or call.name.startswith(r"\mathrm")) else None
    laws = [
        models[key].readings[0].law
        for key in keys_in(*filter(None, [unfolded]))
        if key in models and models[key].readings
    ]
    if (
        subject is None
        or not laws
        or statement.is_supposed
        or keys_in(subject) & keys_in(value)
        or setting.is_open(value)
    ):
        return None
    if not (quantile or call.name in _MEDIANS) or any(law.discrete for law in laws) or has(value, Op.IF):
        return Question(Role.UNCHECKABLE, f"{print_term(call)} is not defined, so its value cannot be checked")
    level = call.args[0] if quantile else build.HALF
    inside = Fact((build.positive(level), build.less(level, build.ONE)), f"0 < {print_term(level)} < 1")
    below = statement.with_left(build.expectation(build.indicator(build.at_most(subject, value))))
    claim = replace(below, right=Expression(statement.right.excerpt, None, level), local=(*statement.local, inside))
    return ask(setting, claim, free=keys_in(level))
