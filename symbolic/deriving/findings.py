"""What the exact half of a derivation hands to the numeric half, which has no SymPy."""

from dataclasses import dataclass

from symbolic.terms import Term

Key = tuple[str, ...]  # a kind of result, then whose it is; an entry of the information has two names
FROM_INFORMATION = ("fisher", "cramer_rao", "bias_first_order")
MEDIAN = r"\operatorname{median}"  # the name of a call on the i-th entry


@dataclass(frozen=True, slots=True)
class Matrices:
    """The matrices whose inverses the formulas of a model with covariates refer to by name."""

    weight: Term | None = None  # of a row, in least squares
    information: tuple[tuple[Term, ...], ...] | None = None  # of a row, about the predictor and the other parameters


def gram_inverse(row: int, column: int, is_weighted: bool) -> str:
    return _entry(rf"(X^\top {'W ' * is_weighted}X)", row, column)


def information_inverse(row: int, column: int) -> str:
    return _entry("I", row, column)


def _entry(matrix: str, row: int, column: int) -> str:
    return f"[{matrix}^{{-1}}]_{{{min(row, column) + 1},{max(row, column) + 1}}}"


def influence(place: int) -> str:
    """The column of weights that make a least-squares coefficient of the responses."""
    return f"#influence{place}"


@dataclass(frozen=True, slots=True)
class Measured:
    """A number from simulation or quadrature."""

    value: float
    error: float

    def agrees_with(self, expected: float, errors: float) -> bool:
        return abs(self.value - expected) <= errors * self.error + 1e-12 * abs(expected)


@dataclass(frozen=True, slots=True)
class Experiments:
    """By the name of each estimator; NaN where there is no estimate."""

    truths: dict[str, float]
    estimates: dict[str, list[float]]
    corrected: dict[str, list[float]]  # where an unbiased estimator was found
    pooled: dict[str, float]  # from all the observations together
