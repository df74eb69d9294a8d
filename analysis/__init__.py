"""Arrays in, frozen results out. Each method is a subpackage; they share what is here."""

from analysis.errors import AnalysisError, CancelledError
from analysis.progress import Progress
from analysis.recording import Recording

__all__ = ["AnalysisError", "CancelledError", "Progress", "Recording"]
