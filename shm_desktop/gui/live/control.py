"""The closed loop: target, measurement and tolerance at the control channel."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from shm_desktop.charts.heading import Heading
from shm_desktop.charts.theme import Theme, symbol
from shm_desktop.gui.live.frame import Frame
from shm_desktop.gui.live.view import LiveView, add_curve, decades
from shm_desktop.methods.spectra.run import density_label
from shm_desktop.results import Series


class LiveControl(LiveView):
    def __init__(self) -> None:
        super().__init__("Closed-loop control")

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        channel = (self.rig.control_index or 0) if self.rig else 0
        self._factor, unit = self.unit(channel) if self.rig else (1.0, "")
        self.plot = plot = self.frequency_plot(theme, density_label(unit))
        self._drawn: object = None
        self._lines = add_curve(plot, theme.colour(channel, 0.15))
        self._target = add_curve(plot, theme.text)
        self._tolerance = [
            add_curve(plot, theme.muted, style=Qt.PenStyle.DashLine) for _ in range(2)
        ]
        self._bands = pg.ScatterPlotItem(size=7, pen=None, brush=theme.colour(channel))
        plot.add(self._bands)
        legend = [
            Series(name="Measured, by third-octave", x=[], y=[], style="points", colour=channel),
            Series(name="Target", x=[], y=[]),
            Series(name="Tolerance", x=[], y=[], style="dashed"),
        ]
        self._symbol = symbol(channel)
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(8, 4, 0, 0)
        layout.setSpacing(0)
        name = self.rig.channels[channel].name if self.rig else ""
        layout.addItem(Heading(f"Control at {name}", legend, theme), 0, 0)
        layout.addItem(plot, 1, 0)
        return layout

    def draw(self, frame: Frame) -> None:
        control = frame.run.control
        if control is None or control is self._drawn:
            return
        self._drawn = control
        curves = (self._lines, self._target, *self._tolerance)
        densities = (control.measured, control.target, control.lower, control.upper)
        for curve, density in zip(curves, densities, strict=True):
            curve.setData(control.hertz, decades(density * self._factor**2))
        target = decades(control.target * self._factor**2)
        at_bands = np.interp(control.band_hertz, control.hertz, target)
        self._bands.setData(
            control.band_hertz, at_bands + control.band_error_db / 10, symbol=self._symbol
        )
        self.follow(float(target.max()), span=float(np.ptp(target)) + 2.5)
