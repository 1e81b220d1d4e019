import pytest

from symbolic.exact import prove
from symbolic.meaning import claim_of

MEAN = r"\bar{x} = \frac{1}{N}\sum_{i=1}^{N} x_i"
LEAST_SQUARES = [
    MEAN,
    r"\bar{y} = \frac{1}{N}\sum_{i=1}^{N} y_i",
    r"D = \sum_{i=1}^{N} (x_i - \bar{x})^2",
    r"b = \frac{1}{D}\sum_{i=1}^{N} (x_i - \bar{x}) y_i",
    r"r_i = y_i - \bar{y} - b (x_i - \bar{x})",
]
SHORTHANDS = {
    "mean": [MEAN],
    "spread": [MEAN, r"v = \frac{1}{N-1}\sum_{i=1}^{N} (x_i - \bar{x})^2", r"N \ge 2"],
    "any": [r"x_i \overset{\text{iid}}{\sim} F", "E[x_i] = m", r"\mathrm{Var}(x_i) = \tau^2"],
    "normal": [r"x_i \sim \mathcal{N}(m, \tau^2)", r"\tau > 0"],
    "exponential": [r"x_i \sim \mathrm{Exp}(c)"],
    "uniform": [r"x_i \sim \mathrm{Uniform}(0, c)", "c > 0"],
    "fit": LEAST_SQUARES,
    "line": [
        r"y_i = \alpha + \beta x_i + u_i",
        r"x_i \in \mathbb{R}",
        r"u_i \sim \mathcal{N}(0, \tau^2)",
        *LEAST_SQUARES,
    ],
}


@pytest.fixture
def proves():
    """Whether a claim is proved. The givens are separated by `;`, and may be keys of SHORTHANDS."""

    def attempt(claim, givens=""):
        parts = [part.strip() for part in givens.split(";") if part.strip()]
        return prove(claim_of(claim, [given for part in parts for given in SHORTHANDS.get(part, [part])])) is not None

    return attempt


@pytest.fixture
def tells_apart(proves):
    """`left` ends in its relation sign. It is proved with the true right side, and not with the false one."""

    def check(left, true, false, givens):
        assert proves(f"{left} {true}", givens)
        assert not proves(f"{left} {false}", givens)

    return check
