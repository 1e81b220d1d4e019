"""A case is written with «the slip|what was meant»."""

import re

import pytest

from symbolic.checking.judge import judge
from symbolic.checking.mistakes import conclude
from symbolic.documents import read_text
from symbolic.meaning import read_document
from symbolic.repair import mend

SQUARE = [r"A \in \mathbb{R}^{k \times k}", r"B \in \mathbb{R}^{k \times k}"]
DESIGN = [r"Z \in \mathbb{R}^{m \times k}", r"v \in \mathbb{R}^m", r"b \in \mathbb{R}^k"]


@pytest.mark.parametrize(
    ("case", "given", "advice"),
    [
        (r"(AB)^{-1} + A = «A^{-1} B^{-1}|B^{-1} A^{-1}» + A", SQUARE, "wrong order"),
        (r"(A B B)^T + A = «A^T B^T B^T|B^T B^T A^T» + A", SQUARE, "wrong order"),
        (r"(A + B)^T (A + B) = A^T A + A^T B + B«|^T» A + B^T B", SQUARE, "lacks a transpose"),
        (r"(A^{-1} + B^{-1})^{-1} = A (A + B)«|^{-1}» B", SQUARE, "lacks an inverse"),
        (r"\nabla_b \|v - Zb\|^2 = -2 Z«|^\top» (v - Zb)", DESIGN, "lacks a transpose"),
    ],
)
def test_a_slip_is_undone(case, given, advice):
    wrong, right = (f"$${re.sub('«(.*?)[|](.*?)»', group, case)}$$" for group in (r"\1", r"\2"))
    reading = read_document(read_text(wrong, suffix=".md"), given)
    report = conclude(reading, [judge(step.question) for step in reading.steps])
    mistake = mend(reading, report, 0)
    assert mistake.fix is not None
    assert wrong[: mistake.start] + mistake.fix + wrong[mistake.end :] == right
    assert advice in mistake.advice
