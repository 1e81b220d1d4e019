"""Reports put together by hand, so that the formats are tested apart from the engines."""

import re

import pytest

from symbolic.checking.results import CheckedStep, FileReport, Judgement, Mistake, Verdict
from symbolic.documents import read_text
from symbolic.documents.model import Excerpt, Formula
from symbolic.terms import Trial

TRIAL = Trial({"N": "2", r"\sigma": "1", "x_1": "-1/2"}, "1/2", "1/4")
REFUTED = Judgement(Verdict.REFUTED, "the sides differ", trial=TRIAL)


def _step(formula, position, judgement):
    sides = [(0, position), (position, position + 1), (position + 1, len(formula.text))]
    return CheckedStep(*(Excerpt(formula, *side) for side in sides), "=", judgement)


@pytest.fixture
def report_on():
    """`text` with a step for each "=", judged as listed; the last judgement, by default REFUTED, holds for the rest.

    `wrong` is the text of a mistake in the first step.
    """

    def report(text, *judgements, path="notes.md", wrong=None, **mistake):
        document = read_text(text, path, "." + path.rpartition(".")[2])
        formulas = tuple(part for part in document.parts if isinstance(part, Formula))
        signs = [(formula, sign.start()) for formula in formulas for sign in re.finditer("=", formula.text)]
        judgements = [*judgements] + [(judgements or [REFUTED])[-1]] * len(signs)
        steps = tuple(_step(*sign, judgement) for sign, judgement in zip(signs, judgements, strict=False))
        if wrong is None:
            return FileReport(path, steps, formulas=formulas, document=document)
        source = formulas[0].source
        start = source.text.index(wrong)
        blamed = Mistake(source, start, start + len(wrong), "the sides differ", steps[:1], **mistake)
        return FileReport(path, steps, (blamed,), formulas=formulas, document=document)

    return report
