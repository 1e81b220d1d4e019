"""A verifier for written statistical derivations.

Each name is imported on first use, so that `import symbolic` loads no mathematics.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "CheckResult",
    "Family",
    "InputError",
    "Model",
    "ProveResult",
    "Verdict",
    "check",
    "derive",
    "evaluate",
    "prove",
    "simulate",
]

if TYPE_CHECKING:
    from symbolic.api import CheckResult, ProveResult, check, prove
    from symbolic.checking.results import Verdict
    from symbolic.deriving import Model, derive, evaluate, simulate
    from symbolic.errors import InputError
    from symbolic.families import Family
else:
    _HOMES = {
        "CheckResult": "api",
        "Family": "families",
        "InputError": "errors",
        "Model": "deriving",
        "ProveResult": "api",
        "Verdict": "checking.results",
        "check": "api",
        "derive": "deriving",
        "evaluate": "deriving",
        "prove": "api",
        "simulate": "deriving",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'symbolic' has no attribute '{name}'")
        return getattr(import_module(f"symbolic.{_HOMES[name]}"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
