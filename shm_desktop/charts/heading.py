"""A chart's title and legend, above the plot so that they hide no data."""

from collections.abc import Sequence

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from shm_desktop.charts.theme import Theme, font, symbol
from shm_desktop.results import Series

LINE = 18
SAMPLE = 22
MOST_ROWS = 3


class Heading(pg.GraphicsWidget):
    def __init__(self, title: str, series: Sequence[Series], theme: Theme) -> None:
        super().__init__()
        self._title, self._theme = title, theme
        self._named = list({item.name: item for item in series if item.name}.values())
        self._metrics = QFontMetrics(font(11))
        self.setFixedHeight(LINE * (2 if self._named else 1) + 2)

    def resizeEvent(self, event: object) -> None:
        places = self._places()
        self.setFixedHeight((places[-1][0].y() if places else 0) + LINE + 2)

    def paint(self, painter: QPainter, *options: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(13, bold=True))
        painter.setPen(self._theme.text)
        title = painter.fontMetrics().elidedText(
            self._title, Qt.TextElideMode.ElideRight, int(self.width())
        )
        painter.drawText(QPointF(0, 13), title)
        painter.setFont(font(11))
        for (place, name), series in zip(self._places(), self._named, strict=False):
            painter.save()
            painter.translate(place + QPointF(SAMPLE / 2 - 2, LINE / 2))
            self._paint_sample(painter, series)
            painter.restore()
            painter.setPen(self._theme.text)
            painter.drawText(place + QPointF(SAMPLE, 13), name)

    def _places(self) -> list[tuple[QPointF, str]]:
        places, x, row = [], 0, 1
        for series in self._named:
            name = self._metrics.elidedText(series.name, Qt.TextElideMode.ElideRight, 260)
            width = SAMPLE + self._metrics.horizontalAdvance(name)
            if x and x + width > self.width():
                x, row = 0, row + 1
            if row > MOST_ROWS:
                break
            places.append((QPointF(x, row * LINE), name))
            x += width + 12
        return places

    def _paint_sample(self, painter: QPainter, series: Series) -> None:
        colour = self._theme.colour(series.colour)
        if series.style == "bars":
            painter.fillRect(QRectF(-7, -5, 14, 10), colour)
            return
        if series.style != "points":
            dashes = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
            painter.setPen(pg.mkPen(colour, width=1.5, style=dashes))
            painter.drawLine(QPointF(-9, 0), QPointF(9, 0))
        if series.colour != "neutral" or "points" in series.style:
            drawSymbol(painter, symbol(series.colour), 8, pg.mkPen(None), pg.mkBrush(colour))
