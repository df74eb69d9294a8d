"""The base of every plot in the window."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QShowEvent

from shm_desktop.charts.plot import Plot
from shm_desktop.charts.theme import Theme
from shm_desktop.gui.style import current_theme

PAN_KEYS = {
    Qt.Key.Key_Left: (-0.1, 0),
    Qt.Key.Key_Right: (0.1, 0),
    Qt.Key.Key_Up: (0, 0.1),
    Qt.Key.Key_Down: (0, -0.1),
}
ZOOM_KEYS = {Qt.Key.Key_Plus: 0.5, Qt.Key.Key_Equal: 0.5, Qt.Key.Key_Minus: 2.0}


class PlotView(pg.GraphicsView):
    """Builds its items only when visible, and again when the theme changes.

    The wheel, a drag, + − and the arrows zoom and pan; a double click or Home shows all.
    """

    theme: Theme | None = None

    def __init__(self, name: str) -> None:
        super().__init__(background=None)
        self.plot: Plot | None = None
        self.setAccessibleName(name)
        self.setMinimumSize(200, 110)

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        """Make the items, and set `plot`."""
        raise NotImplementedError

    def show_all(self) -> None:
        """Undo any zoom."""

    def rebuild(self) -> None:
        self.theme = None
        if self.isVisible():
            # Items that are only removed from the scene still get layout events, and crash.
            self.centralWidget, self.plot, self.theme = None, None, current_theme()
            self.scene().clear()
            self.setCentralItem(self.build(self.theme))

    def sizeHint(self) -> QSize:
        return QSize(400, 260)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.theme != current_theme():
            self.rebuild()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.theme not in (None, current_theme()):
            # Not now: Qt is going through all widgets, and a plot's items own some.
            QTimer.singleShot(0, self, self.rebuild)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.plot is None or not (key in PAN_KEYS | ZOOM_KEYS or key == Qt.Key.Key_Home):
            event.ignore()
            return
        box = self.plot.view
        if key in ZOOM_KEYS:
            box.scaleBy(x=ZOOM_KEYS[key])
        elif key in PAN_KEYS:
            view, (across, up) = box.viewRect(), PAN_KEYS[key]
            box.translateBy(x=across * view.width(), y=up * view.height() * box.mouseEnabled()[1])
        else:
            self.show_all()
