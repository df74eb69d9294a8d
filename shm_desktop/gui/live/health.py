"""The health index of the last few seconds, as it runs."""

import time
from collections import deque

import pyqtgraph as pg

from shm_desktop.charts.plot import Plot
from shm_desktop.charts.theme import Theme, font
from shm_desktop.gui.widgets.numbers import localised
from shm_desktop.gui.widgets.plot_view import PlotView

SECONDS = 60


class LiveHealth(PlotView):
    def __init__(self) -> None:
        super().__init__("Live health index")
        self.points: deque[tuple[float, float]] = deque(maxlen=2 * SECONDS)
        self._has_baseline = self._ended = False

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        self.plot = plot = Plot(theme, "Time (s)", "Health index", inset=True)
        plot.left.setWidth(68)
        plot.view.setMouseEnabled(x=False, y=False)
        plot.view.setRange(xRange=(-SECONDS, 1), yRange=(0, 1.1), padding=0)
        self._curve = pg.PlotDataItem(
            pen=theme.accent, symbol="o", symbolSize=5, symbolPen=None, symbolBrush=theme.accent
        )
        plot.add(self._curve)
        self._reading = pg.TextItem(color=theme.text, anchor=(0, 1))
        self._reading.setFont(font(13))
        self._reading.setPos(-SECONDS, 0)
        plot.add(self._reading)
        self._draw()
        return plot

    def restart(self, *, has_baseline: bool) -> None:
        self._has_baseline, self._ended = has_baseline, False
        self.points.clear()
        self._draw()

    def end(self) -> None:
        self._ended = True
        self._draw()

    def add(self, index: float | None) -> None:
        if index is not None:
            self.points.append((time.monotonic(), index))
            self._draw()

    def _draw(self) -> None:
        if self.plot is None:
            return
        now = time.monotonic()
        self._curve.setData(
            [then - now for then, _ in self.points], [index for _, index in self.points]
        )
        waiting = (
            "Shown while the rig measures"
            if self._has_baseline
            else "Shown once the baseline is recorded"
        )
        when = "Last" if self._ended else "Now"
        self._reading.setText(
            localised(f"{when} {self.points[-1][1]:.3f}") if self.points else waiting
        )
