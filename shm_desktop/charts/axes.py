"""Plainly numbered axes."""

import html
import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from shm_desktop.charts.theme import Theme, font

TICK_PIXELS = 11
CATEGORY_PIXELS = 110
NUMBER_PIXELS = 42
LOG_STEPS = ((1,), (1, 2, 5), range(1, 10))


class PlainAxis(pg.AxisItem):
    """No SI prefixes or scale factors: each tick shows the value itself."""

    _name, _category_pixels = "", 0

    def __init__(self, side: str, theme: Theme, name: str) -> None:
        super().__init__(side, pen=theme.border, textPen=theme.muted, tickPen=theme.border)
        self._theme = theme
        self.categories: Sequence[str] = ()
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(TICK_PIXELS), maxTickLevel=0, tickAlpha=150)
        self.setTickDensity(1.3)
        self.name(name)

    def name(self, text: str) -> None:
        self._name = text
        self.setLabel(html.escape(text), color=self._theme.muted)

    def resizeEvent(self, event: object = None) -> None:
        """A name that is longer than its axis gets smaller type."""
        if self.label is not None:
            length = self.size().height() if self.orientation == "left" else self.size().width()
            needed = max(1, QFontMetrics(font(12)).horizontalAdvance(self._name))
            self.label.setFont(font(max(8, min(12, int(12 * (length + 30) / needed)))))
        super().resizeEvent(event)

    def set_categories(self, names: Sequence[str]) -> None:
        self.categories = names
        widest = max(map(QFontMetrics(font(TICK_PIXELS)).horizontalAdvance, names), default=0)
        self._category_pixels = min(widest, CATEGORY_PIXELS)
        if self.orientation == "left":
            self.setWidth((self._category_pixels or NUMBER_PIXELS) + 32)

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if self.categories:
            places = [n for n in range(len(self.categories)) if low <= n <= high]
            room = 18 if self.orientation == "left" else min(self._category_pixels, 70) + 10
            return [(1, [*places[:: max(1, math.ceil(len(places) * room / max(pixels, 1)))]])]
        if not self.logMode:
            return super().tickValues(low, high, pixels)
        return [(1, self._log_ticks(max(low, -99), min(high, 99), pixels))]

    def _log_ticks(self, low: float, high: float, pixels: float) -> list[float]:
        """Logarithms of round values. One tick alone would not show the scale."""
        per_decade = pixels / max(high - low, 1e-9)
        every = max(1, math.ceil((20 if self.orientation == "left" else 60) / max(per_decade, 1)))
        decades = [d for d in range(math.floor(low), math.ceil(high) + 1) if d % every == 0]
        coarsest = 0 if per_decade < 130 else 1 if per_decade < 700 else 2
        for steps in LOG_STEPS[coarsest:]:
            ticks = [t for d in decades for s in steps if low <= (t := d + math.log10(s)) <= high]
            if len(ticks) > 1:
                return ticks
        spacing = 10.0 ** math.floor(math.log10(max(10**high - 10**low, 1e-99) / 3))
        spacing *= max(s for s in (1, 2, 5) if s == 1 or 3 * s * spacing <= 10**high - 10**low)
        multiples = range(math.ceil(10**low / spacing), math.floor(10**high / spacing) + 1)
        return [math.log10(multiple * spacing) for multiple in multiples if multiple]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.categories:
            length = self.geometry().width() / max(1, len(values)) - 6
            room = CATEGORY_PIXELS if self.orientation == "left" else round(length)
            metrics = QFontMetrics(font(TICK_PIXELS))
            elide = pg.QtCore.Qt.TextElideMode.ElideMiddle
            return [metrics.elidedText(self.categories[round(v)], elide, room) for v in values]
        if self.logMode:
            if min(values, default=0) < -3.01:  # One notation for the whole axis.
                parts = (f"{10**value:.5e}".split("e") for value in values)
                return [f"{float(digits):g}e{int(exponent)}" for digits, exponent in parts]
            return [f"{10**value:.6g}" for value in values]
        return [f"{round(value / spacing) * spacing + 0:.9g}" for value in values]
