r"""What a brace says of a part, as in `\underbrace{E[e]}_{=0}`. It is not checked, so it can only excuse a step."""

from contextlib import suppress

from symbolic.latex import LatexError, parse, print_term, spellings
from symbolic.latex.markup import Labelled, labelled_parts
from symbolic.meaning.elaboration.translator import Translator
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Expression
from symbolic.meaning.rewriting import names_in
from symbolic.meaning.steps import Uncheckable, Unread
from symbolic.terms import Term, build

_FAILURES = (LatexError, Unread, Uncheckable)


def with_labels_put_in(setting: Setting, side: Expression) -> tuple[Term, tuple[str, ...]] | None:
    """The side with each value in the place of its part, and those equations."""
    text, equations = side.excerpt.text, list[str]()
    if not any(command in text for command in spellings.BRACES_WITH_LABEL):
        return None
    with suppress(*_FAILURES):
        end = len(text)
        for each in reversed(labelled_parts(text)):
            if each.end <= end and (equation := _equation(setting, each)):
                text, end = f"{text[: each.start]}({_value(each)}){text[each.end :]}", each.start
                equations.insert(0, equation)
        return (Translator(setting.usage).term(parse(text)), tuple(equations)) if equations else None
    return None


def _value(labelled: Labelled) -> str:
    return labelled.label.strip().removeprefix("=")


def _equation(setting: Setting, labelled: Labelled) -> str:
    """None is needed for a part that numbers or known laws settle."""
    with suppress(*_FAILURES):
        part, value = (Translator(setting.usage).term(parse(x)) for x in (labelled.part, _value(labelled)))
        if not all(map(setting.scope.has_law, names_in(part) - setting.scope.parameters)):
            return print_term(build.equal(part, value))
    return ""
