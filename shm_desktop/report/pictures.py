"""The pieces of a page that are not text or charts: a logo, a photo, and a result on its scale."""

from functools import lru_cache

from PySide6.QtCore import QBuffer, QByteArray, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPen

from shm_desktop.charts.theme import LIGHT, font
from shm_desktop.report.blocks import WIDTH, Block
from shm_desktop.results.document import Gauge
from shm_desktop.results.result import cell_text

DOTS_A_PIXEL = 3
"""About 300 to the inch."""


@lru_cache(maxsize=4)
def _decoded(content: bytes, width: int, height: int) -> QImage:
    """On the GUI thread only: Qt calls back into Python for a buffer while it holds a lock."""
    buffer = QBuffer()
    buffer.setData(QByteArray(content))
    return read_picture(QImageReader(buffer), width, height)


def read_picture(reader: QImageReader, width: int, height: int) -> QImage:
    """Upright, and no larger than that. A null image where there is no picture."""
    reader.setAutoTransform(True)
    size = reader.size()
    if size.width() > width or size.height() > height:
        reader.setScaledSize(size.scaled(QSize(width, height), Qt.AspectRatioMode.KeepAspectRatio))
    return reader.read()


def picture(content: bytes, width: int, height: int) -> Block | None:
    """In the top right corner of that space."""
    if not content:
        return None
    image = _decoded(content, DOTS_A_PIXEL * width, DOTS_A_PIXEL * height)
    if image.isNull():
        return None
    size = image.size().scaled(width, height, Qt.AspectRatioMode.KeepAspectRatio)
    area = QRectF(width - size.width(), 0, size.width(), size.height())
    return Block(size.height() + 6, lambda painter: painter.drawImage(area, image))


def gauge_block(gauge: Gauge) -> Block:
    first, last = min(gauge.scale[0], gauge.low), max(gauge.scale[1], gauge.high)

    def place(value: float) -> float:
        return WIDTH * (value - first) / (last - first)

    def paint(painter: QPainter) -> None:
        def caption(words: str, middle: float, baseline: float) -> None:
            width = painter.fontMetrics().horizontalAdvance(words)
            left = min(max(0, middle - width / 2), WIDTH - width)
            painter.drawText(QPointF(left, baseline), words)

        limit = place(gauge.limit)
        sides = (LIGHT.alarm, LIGHT.good) if gauge.passes_above else (LIGHT.good, LIGHT.alarm)
        painter.fillRect(QRectF(0, 20, limit, 18), LIGHT.tint(sides[0], 0.14))
        painter.fillRect(QRectF(limit, 20, WIDTH - limit, 18), LIGHT.tint(sides[1], 0.14))
        painter.setFont(font(10))
        painter.setPen(QPen(LIGHT.colour("neutral"), 1))
        painter.drawLine(QLineF(limit, 18, limit, 42))
        caption(f"Limit {cell_text(gauge.limit)}", limit, 53)
        caption(gauge.title, 0 if limit > WIDTH / 2 else WIDTH, 53)
        colour, (low, high) = LIGHT.colour(gauge.colour), map(place, (gauge.low, gauge.high))
        painter.setPen(QPen(colour, 2))
        painter.drawLines([QLineF(low, 29, high, 29), *(QLineF(x, 24, x, 34) for x in (low, high))])
        painter.setBrush(colour)
        painter.drawEllipse(QPointF(place(gauge.estimate), 29), 3, 3)
        caption("Result, with its 95 % interval", place(gauge.estimate), 14)

    return Block(58, paint)
