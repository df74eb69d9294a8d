"""Collects garbage on the GUI thread only.

Python collects on whichever thread allocates. A widget destroyed by a worker crashes Qt.
"""

import gc

from PySide6.QtCore import QObject, QTimer

INTERVAL_MS = 500
YOUNG_PASSES_A_FULL_ONE = 120


class GuiThreadCollector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._passes = 0
        gc.disable()
        # What is loaded by now stays for good; not scanning it keeps full passes short.
        gc.freeze()
        self.timeout.connect(self._collect)
        self.start(INTERVAL_MS)

    def _collect(self) -> None:
        self._passes += 1
        gc.collect(1 if self._passes % YOUNG_PASSES_A_FULL_ONE else 2)
