"""Where the bundled fonts, icons and presets are."""

from importlib.resources import files
from pathlib import Path


def resource(relative_path: str) -> Path:
    return Path(str(files("shm_desktop.resources") / relative_path))
