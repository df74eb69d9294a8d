"""One channel's spectrum over the last seconds."""

import numpy as np
import pyqtgraph as pg

from shm_desktop.charts.theme import Theme
from shm_desktop.gui.live.frame import Frame, top_hertz
from shm_desktop.gui.live.view import LiveView, decades

SECONDS = 20
ROWS = 200
RANGE_DB = 60


class Spectrogram(LiveView):
    def __init__(self) -> None:
        super().__init__("Spectrogram")

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        self.plot = plot = self.frequency_plot(theme, "Time before now (s)", log=False)
        name = self.rig.channels[self.shown[0]].name if self.rig else ""
        plot.bottom.name(f"Frequency (Hz); {name}'s PSD over {RANGE_DB} dB, dark to bright")
        plot.view.setYRange(0, SECONDS, padding=0)
        plot.view.invertY()
        self._image = pg.ImageItem(axisOrder="row-major", colorMap="viridis")
        plot.add(self._image)
        self._rows, self._row = np.zeros((0, 0)), 0
        return plot

    def draw(self, frame: Frame) -> None:
        row = int(frame.run.live.total / frame.rate * ROWS / SECONDS)
        if row == self._row:
            return
        recent = frame.transforms[self.shown[0], -4:]
        level = 10 * decades(np.mean(np.abs(recent) ** 2, axis=0))
        if self._rows.shape != (ROWS, len(level)) or not 0 < row - self._row < ROWS:
            self._rows, self._row = np.full((ROWS, len(level)), np.nan), row - 1
        self._rows = np.roll(self._rows, row - self._row, axis=0)
        self._rows[: row - self._row] = np.nan  # Rows that passed while this view was hidden.
        self._rows[: min(row - self._row, 3)], self._row = level, row
        top = np.nanmax(self._rows)
        area = (0, 0, top_hertz(frame.run.rig), SECONDS)
        self._image.setImage(self._rows, levels=(top - RANGE_DB, top), rect=area)
