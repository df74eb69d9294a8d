"""Fonts, icons and presets, installed as `shm_desktop.resources`."""
