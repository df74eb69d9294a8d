"""Why an analysis gave no result."""


class AnalysisError(ValueError):
    """The data or the settings cannot give a result. The message names the recording and cause."""


class CancelledError(Exception):
    """Raised by a progress callback to end the work."""
