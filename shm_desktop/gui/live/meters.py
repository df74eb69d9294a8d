"""A level meter for each channel, with a light that stays on once it has clipped."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from acquisition.limits import Level
from acquisition.rig import Channel
from shm_desktop.charts.theme import Theme, font
from shm_desktop.gui.style import current_theme
from shm_desktop.gui.widgets.basics import tooltip

SPAN_DB = 60
ROW_PIXELS = 20
MOST_ABREAST = 8
LIGHT_PIXELS = 36


class Meters(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Level meters")
        self._channels: Sequence[Channel] = ()
        self._levels: Sequence[Level] = ()
        self.lights: dict[int, str] = {}
        self.setToolTip(
            tooltip(
                f"Each channel's peak over the top {SPAN_DB} dB of its range. The marks are its "
                "warning and abort levels. A light stays on until the next recording starts."
            )
        )

    def set_channels(self, channels: Sequence[Channel]) -> None:
        if channels != self._channels:
            self._channels = channels
            self.setFixedHeight(ROW_PIXELS * math.ceil(len(channels) / MOST_ABREAST))
            self.reset()

    def reset(self) -> None:
        self.lights = {}
        self.set_levels(())

    def set_levels(self, levels: Sequence[Level]) -> None:
        self._levels = levels
        for index, level in enumerate(levels):
            if level.clipped:
                self.lights[index] = "CLIP"
            elif level.warned:
                self.lights.setdefault(index, "HIGH")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, abreast = current_theme(), max(1, min(len(self._channels), MOST_ABREAST))
        width = self.width() / abreast
        with QPainter(self) as painter:
            for index in range(len(self._channels)):
                line, place = divmod(index, abreast)
                cell = QRectF(place * width, line * ROW_PIXELS + 2, width - 12, ROW_PIXELS - 4)
                self._paint_meter(painter, theme, cell, index)

    def _paint_meter(self, painter: QPainter, theme: Theme, cell: QRectF, index: int) -> None:
        painter.setFont(font(11))
        painter.setPen(theme.text)
        metrics = painter.fontMetrics()
        name = metrics.elidedText(
            self._channels[index].name, Qt.TextElideMode.ElideMiddle, int(cell.width() / 3)
        )
        painter.drawText(cell, Qt.AlignmentFlag.AlignVCenter, name)
        bar = cell.adjusted(metrics.horizontalAdvance(name) + 6, 3, -LIGHT_PIXELS - 3, -3)
        painter.fillRect(bar, theme.border)
        if index < len(self._levels):
            level = self._levels[index]

            def reach(value: float) -> float:
                decibels = 20 * math.log10(max(value / level.range, 1e-9))
                return bar.width() * min(1, max(0, 1 + decibels / SPAN_DB))

            painter.fillRect(
                QRectF(bar.x(), bar.y(), reach(level.peak), bar.height()), theme.colour(index)
            )
            for value, colour in ((level.warning, theme.warning), (level.abort, theme.alarm)):
                painter.fillRect(
                    QRectF(bar.x() + reach(value) - 1, cell.y(), 1, cell.height()), colour
                )
        light, lit = cell.adjusted(cell.width() - LIGHT_PIXELS, 0, 0, 0), self.lights.get(index)
        painter.fillRect(
            light, {"CLIP": theme.alarm, "HIGH": theme.warning}.get(lit or "", theme.surface)
        )
        painter.setFont(font(10, bold=bool(lit)))
        painter.setPen(theme.on_accent if lit else theme.muted)
        painter.drawText(light, Qt.AlignmentFlag.AlignCenter, lit or "ok" * bool(self._levels))
