"""Worker processes, in which a call can be given a budget and really be stopped."""

from symbolic.workers.worker import (
    Bug,
    Crashed,
    Interrupted,
    OutOfTime,
    Stopped,
    Worker,
    call_with_budget,
    close_idle_workers,
)

__all__ = ["Bug", "Crashed", "Interrupted", "OutOfTime", "Stopped", "Worker", "call_with_budget", "close_idle_workers"]
