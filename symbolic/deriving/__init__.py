"""From a density to its estimators, their bias and variance, and a written derivation; and `symbolic eval`.

`algebra` proposes each estimator and asks the exact engine for its moments, `numerics` tries each result against the
density as it was written, and `judging` gives it the verdict that the two have earned. They run in a worker, so
importing this package loads neither.
"""

from symbolic.deriving.derivation import Derivation, Estimator, derive
from symbolic.deriving.evaluation import Evaluation, evaluate
from symbolic.deriving.inputs.request import Model
from symbolic.deriving.results import Result
from symbolic.deriving.simulation import Simulation, simulate

__all__ = ["Derivation", "Estimator", "Evaluation", "Model", "Result", "Simulation", "derive", "evaluate", "simulate"]
