"""How long work reports on itself, and is cancelled."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Gets the fraction done and the step's name. It may raise `CancelledError`."""


def silent(fraction: float, step: str) -> None:
    """The default: no report."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a part that spans `start` to `end` of the whole."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)
