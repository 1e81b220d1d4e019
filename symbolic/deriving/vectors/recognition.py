"""Which model in matrix form a statement is, and in what letters."""

import re

from symbolic.deriving.vectors.forms import VectorFamily
from symbolic.deriving.vectors.linear import linear_model
from symbolic.deriving.vectors.sample import normal_vectors
from symbolic.errors import InputError
from symbolic.meaning import context_of
from symbolic.terms.shapes import has_matrices

_LETTER = r"(\\[A-Za-z]+|[A-Za-z])"
_FONT = re.compile(r"\\(?:mathbf|boldsymbol|bm)\s*(?:\{\s*(\\?[A-Za-z]+)\s*\}|(\\[A-Za-z]+|[A-Za-z]))")
_STATEMENT = re.compile(rf"\s*{_LETTER}(_i|_\{{i\}})?\s*\\sim(.+?)(?:_\w|_\{{\w\}})?\s*\((.+),(.+)\)\s*", re.DOTALL)
_MEAN = re.compile(rf"\s*([A-Z])\s*{_LETTER}\s*")
_SPHERICAL = re.compile(rf"\s*{_LETTER}\s*\^(?:2|\{{2\}})\s*I\s*(?:_\w|_\{{\w\}})?\s*")
_ONE_LETTER = re.compile(rf"\s*{_LETTER}\s*")


def form_of(statement: str) -> VectorFamily | None:
    """None for a model of scalar observations."""
    plain = _FONT.sub(lambda match: f" {match[1] or match[2]} ", re.sub(r"\\left|\\right|\\[,;! ]", " ", statement))
    if not (parts := _STATEMENT.fullmatch(re.sub(r"\s+(?=[_^])", "", plain))):
        return None
    letter, index, law, mean, covariance = parts.groups()
    if not index and (linear := _MEAN.fullmatch(mean)) and (spherical := _SPHERICAL.fullmatch(covariance)):
        return linear_model(letter, law.strip(), linear[1], linear[2], spherical[1])
    if index and not _FONT.search(statement) and not has_matrices(*context_of([statement]).conditions):
        return None
    if index and (centre := _ONE_LETTER.fullmatch(mean)) and (spread := _ONE_LETTER.fullmatch(covariance)):
        return normal_vectors(letter, law.strip(), centre[1], spread[1])
    raise InputError(
        r"a model is for an indexed letter, as in y_i \sim \mathrm{Exp}(\lambda); in matrix form it is like "
        r"y \sim \mathcal{N}(X \beta, \sigma^2 I_N) or x_i \sim \mathcal{N}(\mu, \Sigma)"
    )
