import pytest

from symbolic.checking.judge import judge
from symbolic.checking.mistakes import conclude
from symbolic.documents import read_text
from symbolic.meaning import read_claim, read_document


def _report(reading):
    return conclude(reading, [judge(step.question) for step in reading.steps])


@pytest.fixture
def checked():
    """A Markdown text's report, made in this process."""
    return lambda text, *given: _report(read_document(read_text(text), given))


@pytest.fixture
def verdicts(checked):
    return lambda text, *given: " ".join(step.verdict for step in checked(text, *given).steps)


@pytest.fixture
def verdict():
    """That of one claim, whose givens are complete."""
    return lambda claim, *given: " ".join(step.verdict for step in _report(read_claim(claim, given)).steps)
