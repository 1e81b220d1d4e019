"""The one exception that users see."""

import os


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the place, and is shown as it is."""


def our_fault(error: Exception) -> str:
    """A fault of ours costs a user one step, not the file. With SYMBOLIC_DEBUG set, as in the tests, it is raised."""
    if os.environ.get("SYMBOLIC_DEBUG"):
        raise error
    return f"reading it failed on a bug in symbolic ({error!r})"
