"""From a density to its maximum-likelihood estimators, their bias and variance, and a written derivation.

`algebra` proposes each result with SymPy, `numerics` tries it against the density as it was written, and `pipeline`
gives it the verdict that the two have earned. Both halves run in a worker, so importing this package loads neither.
"""

from symbolic.deriving.pipeline import derive
from symbolic.deriving.results import Derivation, Estimator, Result
from symbolic.deriving.simulation import Simulation, simulate

__all__ = ["Derivation", "Estimator", "Result", "Simulation", "derive", "simulate"]
