"""The one exception that users see."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the place, and is shown as it is."""
