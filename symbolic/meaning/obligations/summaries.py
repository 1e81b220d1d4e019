"""A median, a quantile or another word about a variable that has a law: a result, even where it cannot be checked."""

import re

from symbolic.latex import print_term
from symbolic.meaning.binding.declarations import Fact
from symbolic.meaning.posing.doubts import LOST_LETTER
from symbolic.meaning.posing.questions import ask
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Statement
from symbolic.meaning.rewriting import has, names_in
from symbolic.meaning.steps import Question, unchecked
from symbolic.terms import Call, Op, Term, Var, build

_QUANTILE = re.compile(r"Q_([A-Z])")
_MEDIANS = (r"\mathrm{median}", r"\mathrm{Median}", r"\mathrm{med}", r"\mathrm{Med}")


def read(setting: Setting, statement: Statement, call: Call, value: Term) -> Question | None:
    quantile = _QUANTILE.fullmatch(call.name)
    subject = Var(quantile[1]) if quantile else call.args[0] if len(call.args) == 1 else None
    unfolded = setting.unfolded(subject) if subject and (quantile or call.name.startswith(r"\mathrm")) else None
    models = map(setting.scope.model, names_in(*filter(None, [unfolded])))
    laws = [model.readings[0].law for model in models if model and model.readings]
    if (
        subject is None
        or not laws
        or statement.is_supposed
        or names_in(subject) & names_in(value)
        or setting.is_open(value)
    ):
        return None
    if not (quantile or call.name in _MEDIANS) or any(law.discrete for law in laws) or has(value, Op.IF):
        return unchecked(f"{print_term(call)} is not defined, so its value cannot be checked")
    level = call.args[0] if quantile else build.HALF
    inside = Fact((build.positive(level), build.less(level, build.ONE)), f"0 < {print_term(level)} < 1")
    below = build.expectation(build.indicator(build.at_most(subject, value)))
    return ask(setting, statement.equating(below, level, inside), free=names_in(level)).without_doubts(LOST_LETTER)
