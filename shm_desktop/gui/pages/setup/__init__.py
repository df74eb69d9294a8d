"""The campaign's details and plan, and its rig."""

from shm_desktop.gui.pages.setup.page import SetupPage

__all__ = ["SetupPage"]
