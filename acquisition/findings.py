"""What a check of the signals found."""

from acquisition.settings import Settings

FAULT_AT_END = "fault at the end"
"""The measurement is whole, but the rig may not be safe."""


class Finding(Settings):
    kind: str
    """A short flag, such as `clipped`."""
    channel: str | None = None
    message: str
    failed: bool = True
    """False for a warning, after which the recording is still fit for analysis."""
