"""A rotating log of versions, the driver's full error text, and faults in the program."""

import io
import logging
import platform
from logging.handlers import RotatingFileHandler
from pathlib import Path

from shm_desktop import __version__
from shm_desktop.user_folders import user_folder

FILE_BYTES = 1_000_000
OLD_FILES = 3
_LIBRARIES = ("nidaqmx", "numpy", "scipy", "npTDMS", "pydantic", "PySide6-Essentials", "pyqtgraph")


def log_path() -> Path:
    return user_folder() / "shm-desktop.log"


def start_log() -> None:
    """Cheap: the file is not touched until there is something to say."""
    for name in ("shm_desktop", "acquisition"):
        logging.getLogger(name).setLevel(logging.INFO)
    root = logging.getLogger()
    for earlier in [handler for handler in root.handlers if isinstance(handler, _LogFile)]:
        root.removeHandler(earlier)
        earlier.close()
    handler = _LogFile(log_path(), "a", FILE_BYTES, OLD_FILES, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    root.addHandler(handler)


def versions() -> dict[str, str]:
    from importlib.metadata import PackageNotFoundError
    from importlib.metadata import version as installed

    def version(name: str) -> str:
        try:
            return installed(name)
        except PackageNotFoundError:
            return "not installed"

    system = {"Python": platform.python_version(), "System": platform.platform()}
    return {"SHM Desktop": __version__, **system, **{name: version(name) for name in _LIBRARIES}}


class _LogFile(RotatingFileHandler):
    def _open(self) -> io.TextIOWrapper:
        """Each file, and each program's first line in it, starts with the versions."""
        Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
        file = super()._open()
        file.write(", ".join(f"{name} {number}" for name, number in versions().items()) + "\n")
        return file

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk, or a second program holding the file, must not disturb a recording."""
