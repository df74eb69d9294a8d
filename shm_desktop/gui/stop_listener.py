"""Hears a call to stop where a shortcut or a button is deaf: in a menu, a list or a dialog."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent, QWindow
from PySide6.QtWidgets import QApplication, QWidget

POPUP_CHECK_MS = 100


class StopListener(QObject):
    """Watches whichever window has the input. Watching all objects would slow every event."""

    heard = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._button: QWidget | None = None
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self._watch)
        self._popups = QTimer(self, interval=POPUP_CHECK_MS)  # Qt does not announce them.
        self._popups.timeout.connect(self._watch_popup)

    def listen_for(self, button: QWidget | None) -> None:
        """For Esc, and for a press on `button`. None while there is nothing to stop."""
        self._button = button
        self._popups.start() if button else self._popups.stop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._button is None:
            return False
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.heard.emit()
        elif isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            place = self._button.mapFromGlobal(event.globalPosition().toPoint())
            if QApplication.activePopupWidget() and self._button.rect().contains(place):
                self.heard.emit()
        return False

    def _watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def _watch_popup(self) -> None:
        if popup := QApplication.activePopupWidget():
            self._watch(popup.windowHandle())
