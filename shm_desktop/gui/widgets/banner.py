"""Messages at the foot of the window. Unlike a dialog, they never cover the Stop button."""

import platform
import traceback
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from shm_desktop import __version__
from shm_desktop.errors import explain
from shm_desktop.gui.widgets.basics import button, column, label, row, set_tone

SIGNS = {"good": "✓", "warning": "⚠", "alarm": "⚠"}
MOST_CHARACTERS = 700


def open_outside(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path.resolve()))


class Overlay(QWidget):
    """Lies over the foot of its parent, so that a message moves no button under the pointer."""

    def __init__(self, parent: QWidget, *strips: QWidget) -> None:
        super().__init__(parent)
        self._strips = column(*strips, gap=0)
        self._strips.setSizeConstraint(self._strips.SizeConstraint.SetNoConstraint)
        self.setLayout(self._strips)
        parent.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._place()
        return super().event(event)

    def _place(self) -> None:
        if parent := self.parentWidget():
            width, strips = parent.width(), self._strips
            height = max(strips.heightForWidth(width), strips.minimumSize().height())
            self.setGeometry(0, parent.height() - height, width, height)
            self.raise_()


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._details, self._holds_fault = "", False
        self._sign, self.message = label(role="headline"), label(wrap=True)
        self.copy = button("Copy details", lambda: QApplication.clipboard().setText(self._details))
        self._file = Path()
        self.open = button("Open", lambda: open_outside(self._file))
        self.dismiss = button("Dismiss", self.hide)
        layout = row(self._sign, (self.message, 1), self.open, self.copy, self.dismiss)
        layout.setContentsMargins(16, 6, 12, 6)
        self.setLayout(layout)
        self.hide()

    def tell(self, message: str, tone: str, details: str = "") -> None:
        """An empty message takes the banner away."""
        if not message:
            self.hide()
            return
        if self.isVisible() and self._holds_fault and not details:
            return  # What follows from a fault must not hide the fault.
        self._holds_fault = bool(details)
        cut = len(message) > MOST_CHARACTERS
        self._details = details or message
        self._sign.setText(SIGNS[tone])
        self.message.setText(message[:MOST_CHARACTERS] + "…" * cut)
        self.copy.setVisible(bool(details) or cut)
        self.open.hide()
        set_tone(self, tone)
        self.show()

    def tell_saved(self, file: Path) -> None:
        self.tell(f"Saved {file}", "good")
        self._file = file
        self.open.setVisible(not self._holds_fault)

    def drop_good_news(self) -> None:
        """A green tick must not stand over another page's verdict."""
        if self.property("tone") == "good":
            self.hide()

    def tell_error(self, error: BaseException) -> None:
        if message := explain(error):
            self.tell(message, "alarm")
            return
        versions = f"SHM Desktop {__version__}, Python {platform.python_version()}"
        self.tell(
            "Something went wrong in the program. The drive is stopped, and everything recorded "
            "is kept. Please copy the details and send them to us.",
            "alarm",
            f"{versions}, {platform.platform()}\n{''.join(traceback.format_exception(error))}",
        )
