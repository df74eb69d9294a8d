"""A `Chart` in the window, with its values under the pointer."""

from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtGui import QContextMenuEvent, QHelpEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QToolTip

from shm_desktop.charts.figure import Figure
from shm_desktop.charts.images import save_chart
from shm_desktop.charts.theme import Theme
from shm_desktop.gui.widgets.basics import tooltip
from shm_desktop.gui.widgets.numbers import localised
from shm_desktop.gui.widgets.plot_view import PlotView
from shm_desktop.results import Chart


class ChartView(PlotView):
    def __init__(self, chart: Chart | None = None) -> None:
        super().__init__(chart.title if chart else "Chart")
        self.chart, self.simulated = chart, False
        self.figure: Figure | None = None

    def set_chart(self, chart: Chart | None) -> None:
        if chart != self.chart:
            self.chart = chart
            self.rebuild()

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        self.figure = Figure(self.chart, theme) if self.chart else None
        self.plot = self.figure.plot if self.figure else None
        return self.figure or pg.GraphicsWidget()

    def show_all(self) -> None:
        if self.figure:
            self.figure.show_all()

    def readings(self, position: float) -> list[str]:
        """The x value nearest a position on the axis, then each named series' value there."""
        chart = self.chart
        curves = [s for s in chart.series if s.style != "points" and s.x] if chart else []
        if not (chart and curves):
            return []
        wanted = 10**position if chart.x_log else position
        nearest = [int(np.nanargmin(np.abs(np.subtract(s.x, wanted)))) for s in curves]
        x = min(
            (s.x[n] for s, n in zip(curves, nearest, strict=True)), key=lambda x: abs(x - wanted)
        )
        place = chart.x_categories[round(x)] if chart.x_categories else localised(f"{x:.6g}")
        return [f"{chart.x_label}: {place}"] + [
            f"{series.name or chart.y_label}: {localised(f'{series.y[n]:.4g}')}"
            for series, n in zip(curves, nearest, strict=True)
            if series.x[n] == x
        ]

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.plot:
            point = self.plot.view.mapSceneToView(self.mapToScene(event.pos()))
            text = "".join(map(tooltip, self.readings(point.x())[:12]))
            QToolTip.showText(event.globalPos(), text.replace("<p>", "<p style='margin:0'>"), self)
            return True
        return super().viewportEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.chart:
            menu = QMenu(self)
            menu.addAction("Show all", self.show_all)
            save = menu.addAction("Save as picture…", self._save)
            save.setEnabled(not self.window().property("running"))  # Its dialog would block Stop.
            menu.aboutToHide.connect(menu.deleteLater)
            menu.popup(event.globalPos())

    def _save(self) -> None:
        chart = self.chart
        assert chart
        kinds = "PNG picture (*.png);;SVG drawing (*.svg)"
        name, _ = QFileDialog.getSaveFileName(self, "Save as picture", f"{chart.key}.png", kinds)
        if name:
            save_chart(chart.marked(self.simulated), Path(name))
