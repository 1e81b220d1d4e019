import pytest

from symbolic.checking.judge import judge
from symbolic.checking.mistakes import conclude
from symbolic.documents import read_text
from symbolic.meaning import read_document
from symbolic.repair import mend


@pytest.fixture
def mended():
    """A text's one mistake, after the search, and the text with the fix made (None if there is no fix)."""

    def run(text, given=(), suffix=".md"):
        reading = read_document(read_text(text, suffix=suffix), given)
        report = conclude(reading, [judge(step.question) for step in reading.steps])
        assert len(report.mistakes) == 1, [(step.verdict, step.judgement.reason) for step in report.steps]
        mistake = mend(reading, report, 0)
        return mistake, None if mistake.fix is None else text[: mistake.start] + mistake.fix + text[mistake.end :]

    return run
