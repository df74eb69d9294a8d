"""The window."""

import gc
import os
import sys
from contextlib import suppress

from shm_desktop.blas import use_one_blas_thread


def prepare_process() -> None:
    """Before the libraries load, or a sixth of the launch goes on searches that find nothing."""
    use_one_blas_thread()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    gc.disable()  # Once the window is up, it collects on its own thread.


def main() -> None:
    prepare_process()
    try:
        from shm_desktop.gui.application import run

        status = run()
    except Exception as error:
        _show_failure(error)
        status = 1
    raise SystemExit(status)


def _show_failure(error: Exception) -> None:
    """Without Qt or any other library, since one of those may be what failed."""
    text = f"SHM Desktop could not start: {error!r}."
    with suppress(Exception):
        import logging

        from shm_desktop.log import log_path, start_log

        start_log()
        logging.getLogger(__name__).error("The window could not start", exc_info=error)
        text += f"\n\nInstall it again. If that does not help, please send us {log_path()}."
    if sys.stderr:
        print(text, file=sys.stderr)
    if sys.platform == "win32":  # A program that was started from the Start menu has no console.
        from shm_desktop import windows

        windows.show_error("SHM Desktop", text)
