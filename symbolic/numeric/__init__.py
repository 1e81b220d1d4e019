"""The numeric engine: it tries claims at points, and shares no mathematics with the exact one.

A claim becomes a graph (`nodes`, `problem`). For each trial a point is drawn (`styles`, `points`), the graph is
grounded at its sizes (`ground`, `coupling`, `chance`), and the point is moved to meet the conditions (`solving`).
The sides are computed with error bounds (`balls`, `evaluate` and its rules) and compared (`compare`). `trials` runs
the search; a counterexample is made small (`shrink`) and put into words (`wording`).
"""

from symbolic.numeric.rules import Rule, rule_of, rule_of_sum
from symbolic.numeric.trials import quick_look, try_out
from symbolic.numeric.values import draw, value_of, values_of

__all__ = ["Rule", "draw", "quick_look", "rule_of", "rule_of_sum", "try_out", "value_of", "values_of"]
