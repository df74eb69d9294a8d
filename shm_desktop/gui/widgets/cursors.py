"""Two draggable cursors on a plot, with what lies under each."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from shm_desktop.charts.plot import Plot
from shm_desktop.charts.theme import Theme, font
from shm_desktop.gui.widgets.numbers import localised


class Cursors(QLabel):
    def __init__(self, readings: Callable[[float], list[str]]) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "muted")
        self._readings = readings
        self.lines: list[pg.InfiniteLine] = []
        self._plot: Plot | None = None
        self._unit = ""
        self.hide()

    def attach(self, plot: Plot, theme: Theme, unit: str) -> None:
        self._plot, self._unit = plot, unit
        self.lines = []
        for name in "AB":
            options = {"color": theme.text, "position": 0.96, "fill": theme.surface}
            line = pg.InfiniteLine(movable=True, pen=theme.text, label=name, labelOpts=options)
            line.label.setFont(font(11, bold=True))
            line.sigPositionChanged.connect(self.read)
            plot.add(line)
            self.lines.append(line)
        self.switch(not self.isHidden())

    def switch(self, on: bool) -> None:
        """Turning them on places them in view."""
        self.setVisible(on)
        if self._plot:
            left, right = self._plot.view.viewRange()[0]
            for line, part in zip(self.lines, (1 / 3, 2 / 3), strict=True):
                line.setVisible(on)
                line.setValue(left + part * (right - left))
        self.read()

    def read(self) -> None:
        if self.isHidden() or self._plot is None or len(self.lines) < 2:
            return
        places = [line.value() for line in self.lines]
        a, b = (10**place for place in places) if self._plot.bottom.logMode else places
        first, second = ("   ".join(self._readings(place)[:9]) for place in places)
        self.setText(
            f"A   {first}\nB   {second}      B − A: {localised(f'{b - a:.6g}')} {self._unit}"
        )
