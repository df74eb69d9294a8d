"""The verdict on an unknown structure."""

from shm_desktop.gui.pages.assess.page import AssessPage

__all__ = ["AssessPage"]
