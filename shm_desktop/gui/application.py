"""Starting the program, and the process-wide nets under it."""

import argparse
import signal
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from shm_desktop import __version__
from shm_desktop.gui.garbage import GuiThreadCollector
from shm_desktop.gui.window import MainWindow
from shm_desktop.log import start_log
from shm_desktop.resource_files import resource
from shm_desktop.signals import ending_signals, stop_when_session_ends

SWITCH_SECONDS = 0.0005
"""How long the GUI thread may wait for the interpreter lock after each Qt call."""


def run() -> int:
    parser = argparse.ArgumentParser(prog="shm-desktop", description="Open the SHM Desktop window.")
    parser.add_argument(
        "campaign", nargs="?", type=Path, help="a campaign folder or reference file"
    )
    parser.add_argument("--version", action="version", version=f"SHM Desktop {__version__}")
    campaign = parser.parse_args().campaign
    application, window = start()
    if campaign:
        QTimer.singleShot(0, lambda: window.open_campaign(campaign))
    # Python runs a signal's handler on this thread, which is where the window can be closed.
    with stop_when_session_ends(lambda _: signal.raise_signal(signal.SIGTERM)):
        return application.exec()


def start() -> tuple[QApplication, MainWindow]:
    start_log()
    if sys.platform == "win32":
        from shm_desktop import windows

        windows.name_application("SHMDesktop")
    application = QApplication(sys.argv[:1])
    application.setApplicationName("SHM Desktop")
    application.setWindowIcon(QIcon(str(resource("icons/shm-desktop.svg"))))
    sys.setswitchinterval(SWITCH_SECONDS)
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.failed.emit(error)
    threading.excepthook = lambda hook: window.failed.emit(hook.exc_value)
    for number in ending_signals():
        signal.signal(number, lambda *_: window.terminate())
    # Windows may end the session with no close event.
    application.aboutToQuit.connect(lambda: window.close_campaign("The program was told to end."))
    GuiThreadCollector(application)
    window.show()
    return application, window
