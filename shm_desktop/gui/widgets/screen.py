"""Fitting a small screen, or one with large type, so that Stop is never past its edge."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

WINDOW_FRAME = QSize(16, 44)


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - WINDOW_FRAME))


class _Stack(QStackedWidget):
    def heightForWidth(self, width: int) -> int:
        """Or it would scroll as soon as its pages' preferred height did not fit."""
        return self.minimumHeight()


class ScrollingStack(QScrollArea):
    """Its pages shrink to the given size, and scroll below that."""

    def __init__(self, width: int, height: int) -> None:
        super().__init__(widgetResizable=True)
        self.pages = _Stack()
        self.pages.setMinimumSize(width, height)
        self.setWidget(self.pages)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
