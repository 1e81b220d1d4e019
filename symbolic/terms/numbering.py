"""How one step refers to another."""


class StepNumber(int):
    """A step's position in its document. A question may hold one, and a judgement may copy it but not compute with it.

    The cache renumbers these, so a judgement is still found after a step has been inserted above it.
    """

    __slots__ = ()
