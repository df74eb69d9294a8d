"""Dialogs. None is opened during a run, where it would block the Stop button."""
