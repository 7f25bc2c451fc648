"""Failures that are neither the user's nor the target's."""


class HarnessError(Exception):
    """gradsmith cannot go on, and knows why. It is shown as one line, with exit status 3."""
