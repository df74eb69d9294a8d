"""A grid of shaded cells, each with its number where there is room."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from shm_desktop.charts.theme import Theme, font
from shm_desktop.results import Matrix


class MatrixItem(pg.GraphicsObject):
    def __init__(self, matrix: Matrix, theme: Theme) -> None:
        super().__init__()
        self._values = np.atleast_2d(np.asarray(matrix.values, float))
        self._format, self._theme = matrix.number_format, theme

    def boundingRect(self) -> QRectF:
        rows, columns = self._values.shape
        return QRectF(-0.5, -0.5, columns, rows)

    def paint(self, painter: QPainter, *options: object) -> None:
        known = np.isfinite(self._values)
        if not known.any():
            return
        low, spread = self._values[known].min(), np.ptp(self._values[known]) or 1
        # Text is drawn in the view's pixels, or the axes' scales would stretch it.
        to_view = self.parentItem().transform()
        painter.setTransform(to_view.inverted()[0], True)
        painter.setFont(font(11))
        for row, column in np.argwhere(known):
            value = self._values[row, column]
            strength = 0.06 + 0.84 * (value - low) / spread
            cell = to_view.mapRect(QRectF(column - 0.5, row - 0.5, 1, 1)).adjusted(0, 0, -1, -1)
            painter.fillRect(cell, self._theme.tint(self._theme.accent, strength))
            if cell.width() > 26 and cell.height() > 11:
                painter.setPen(self._theme.on_accent if strength > 0.62 else self._theme.text)
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, format(value, self._format))
