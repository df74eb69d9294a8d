"""A view with two axes. pyqtgraph's own PlotItem takes three times as long, to build its menus."""

import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem

from shm_desktop.charts.axes import PlainAxis
from shm_desktop.charts.theme import Theme

GRID_ALPHA = 255


class Plot(pg.GraphicsWidget):
    """Its ranges are always set, never found from its items."""

    def __init__(self, theme: Theme, x_label: str, y_label: str, *, inset: bool = False) -> None:
        """`inset` leaves a margin, for a plot that fills a widget by itself."""
        super().__init__()
        self.view = pg.ViewBox(self, enableMenu=False)
        self.view.disableAutoRange()
        self.left, self.bottom = (
            PlainAxis("left", theme, y_label),
            PlainAxis("bottom", theme, x_label),
        )
        grid = QGraphicsGridLayout(self)
        grid.setSpacing(0)
        grid.setContentsMargins(*((6, 10, 16, 4) if inset else (0, 4, 0, 0)))
        grid.addItem(self.left, 0, 0)
        grid.addItem(self.view, 0, 1)
        grid.addItem(self.bottom, 1, 1)
        grid.setRowStretchFactor(0, 1)
        grid.setColumnStretchFactor(1, 1)
        for axis in (self.left, self.bottom):
            axis.linkToView(self.view)
            axis.setZValue(-1000)
        self.show_grid(x=True, y=True)

    def add(self, item: QGraphicsItem) -> None:
        self.view.addItem(item, ignoreBounds=True)

    def show_grid(self, *, x: bool, y: bool) -> None:
        self.bottom.setGrid(x and GRID_ALPHA)
        self.left.setGrid(y and GRID_ALPHA)
