import pytest

from symbolic.checking.judge import judge
from symbolic.documents import read_text
from symbolic.meaning import read_claim, read_document

MODELS = {
    "coin": [r"K \mid w \sim \mathrm{Bin}(m, w)", r"w \sim \mathrm{Beta}(r, s)"],
    "levels": [r"V \mid \eta \sim N(\eta, s^2)", r"\eta \sim N(c, w^2)"],
    "groups": [r"v_i \mid \eta \sim N(\eta, s^2)", r"\eta \sim N(0, w^2)"],
    "waits": [r"t_i \mid \rho \sim \mathrm{Exp}(\rho)", r"\rho \sim \mathrm{Gamma}(r, s)"],
    "screening": ["P(S) = 0.02", r"P(T \mid S) = 0.9", r"P(T \mid S^c) = 0.1"],
    "shocks": [r"u_t \overset{iid}{\sim} N(0, s^2)"],
    "counts": [r"K_i \overset{iid}{\sim} \mathrm{Poisson}(m)"],
}


@pytest.fixture
def judged():
    """A claim's judgement. The givens are separated by `¦`, and may be keys of MODELS."""

    def run(claim, givens=""):
        parts = [part.strip() for part in givens.split("¦") if part.strip()]
        return judge(read_claim(claim, [each for part in parts for each in MODELS.get(part, [part])]).steps[0].question)

    return run


@pytest.fixture
def last_step():
    """The judgement of a document's last step."""
    return lambda text: judge(read_document(read_text(text, "notes.md")).steps[-1].question)
