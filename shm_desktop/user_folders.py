"""Where this user's settings, saved rigs and log are kept."""

import os
from pathlib import Path

import platformdirs


def user_folder() -> Path:
    """`SHM_DESKTOP_HOME` moves it, for a shared lab PC or a portable install."""
    folder = os.environ.get("SHM_DESKTOP_HOME") or platformdirs.user_data_dir("shm-desktop", False)
    return Path(folder)
