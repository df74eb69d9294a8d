"""Looking at the recordings, and correcting their labels."""

from shm_desktop.gui.pages.review.page import ReviewPage

__all__ = ["ReviewPage"]
