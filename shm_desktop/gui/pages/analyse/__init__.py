"""The Analyse page."""

from shm_desktop.gui.pages.analyse.page import AnalysePage

__all__ = ["AnalysePage"]
