"""The manual, installed as `shm_desktop.manual` for the window's help."""
