"""The responses against the input channel: frequency response and coherence."""

import numpy as np
import pyqtgraph as pg

from analysis.spectra import frequency_response
from shm_desktop.charts.theme import Theme
from shm_desktop.gui.live.frame import Frame
from shm_desktop.gui.live.view import LiveView, add_curve, decades


class LiveResponse(LiveView):
    def __init__(self) -> None:
        super().__init__("Frequency response and coherence")

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        roles = [channel.role for channel in self.rig.channels] if self.rig else []
        self._input = roles.index("input") if "input" in roles else 0
        responses = [index for index, role in enumerate(roles) if role == "response"]
        shown = [channel for channel in self.shown if channel in responses] or responses
        ratio = f"{self.unit(shown[0])[1]} per {self.unit(self._input)[1]}" if shown else ""
        self.plot = self.frequency_plot(theme, f"|H₁| ({ratio})")
        self.plot.bottom.showLabel(False)
        self.plot.bottom.setStyle(showValues=False)
        coherence = self.frequency_plot(theme, "Coherence", log=False)
        coherence.view.setYRange(0, 1, padding=0.1)
        coherence.left.setTicks([[(0, "0"), (1, "1")]])
        coherence.view.setXLink(self.plot.view)
        self._curves = {
            channel: [add_curve(plot, theme.colour(channel)) for plot in (self.plot, coherence)]
            for channel in shown
        }
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addItem(self.plot, 0, 0)
        layout.addItem(coherence, 1, 0)
        return layout

    def draw(self, frame: Frame) -> None:
        response, coherence = frequency_response(frame.transforms, self._input)
        highest = -30.0
        for channel, (upper, lower) in self._curves.items():
            factor = self.unit(channel)[0] / self.unit(self._input)[0]
            gain = decades(np.abs(response[channel]) * factor)
            upper.setData(frame.hertz, gain)
            lower.setData(frame.hertz, coherence[channel])
            highest = max(highest, float(gain.max()))
        self.follow(highest, span=4)
