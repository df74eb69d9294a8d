"""The field for a serial number, which hears a barcode scanner wherever the focus is."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

SHORTCUT_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
OTHER_USES = " +-="
"""These press a button, or zoom a plot."""


class SerialField(QLineEdit):
    """A scanner types, then presses Enter or Tab. Each scan replaces the one before."""

    def __init__(self) -> None:
        super().__init__(placeholderText="Scan or type a serial")
        self.setAccessibleName("Serial number")
        self.setProperty("role", "large")
        self.setFixedWidth(230)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)
        self._watch(None, application.focusWidget())
        self.returnPressed.connect(self.selectAll)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Only a click edits the serial that is there. Otherwise a scan would be added to it."""
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.MouseFocusReason:
            self.selectAll()

    def event(self, event: QEvent) -> bool:
        tab = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Tab
        if tab and event.type() == QEvent.Type.KeyPress and self.text() != self.selectedText():
            self.returnPressed.emit()
            return True
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        letter = event.text().isprintable() and event.text().strip(OTHER_USES)
        typed = letter and not event.modifiers() & SHORTCUT_KEYS
        here = isinstance(watched, QWidget) and watched.window() is self.window()
        if not (typed and here and self.isVisible() and self.isEnabled()):
            return False
        self.setFocus()
        self.keyPressEvent(event)
        return True

    def _watch(self, before: QWidget | None, focused: QWidget | None) -> None:
        """Else a scan would be lost on a button, and a space in it would press that button."""
        if before:
            before.removeEventFilter(self)
        if focused and not isinstance(focused, QLineEdit | QAbstractSpinBox):
            focused.installEventFilter(self)
