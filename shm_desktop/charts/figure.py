"""One `Chart` as a pyqtgraph item."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import Qt

from shm_desktop.charts.heading import Heading
from shm_desktop.charts.matrix import MatrixItem
from shm_desktop.charts.plot import Plot
from shm_desktop.charts.theme import Theme, font, symbol
from shm_desktop.results import Chart, Marker, Series

FEW_POINTS = 200
"""Up to here, lines are wide and symbols large. Qt draws long wide lines slowly."""
MOST_POINTS = 1500


class Figure(pg.GraphicsLayout):
    def __init__(self, chart: Chart, theme: Theme, weight: float = 1.0) -> None:
        """`weight` is how many of the device's pixels make a thin line."""
        super().__init__()
        self.chart, self._theme, self._weight = chart, theme, weight
        self.plot = Plot(theme, chart.x_label, chart.y_label)
        self.setContentsMargins(12, 10, 16, 6)
        self.setSpacing(4)
        self.addItem(Heading(chart.title, chart.series, theme), 0, 0)
        self.addItem(self.plot, 1, 0)
        bottom, left = self.plot.bottom, self.plot.left
        bottom.logMode, left.logMode = chart.x_log, chart.y_log
        bottom.set_categories(chart.x_categories)
        left.set_categories(chart.y_categories)
        self.plot.show_grid(x=not (chart.matrix or chart.x_categories), y=not chart.matrix)
        if chart.matrix:
            self.plot.add(MatrixItem(chart.matrix, theme))
            self.plot.view.invertY()
        for span in chart.spans:
            brush = theme.colour(span.colour, 0.18)
            edges = self._x([span.start, span.end])
            if np.isfinite(edges).all():
                region = pg.LinearRegionItem(edges, movable=False, brush=brush, pen=pg.mkPen(None))
                self.plot.add(region)
        for series in chart.series:
            self._add_series(series)
        for marker in chart.markers:
            self._add_marker(marker)
        self.show_all()

    def show_all(self) -> None:
        chart = self.chart
        xs = [self._x(series.x) for series in chart.series]
        xs += [self._x([marker.value]) for marker in chart.markers if marker.axis == "x"]
        ys = [self._y(v) for s in chart.series for v in (s.y, s.low, s.high) if v is not None]
        ys += [self._y([marker.value]) for marker in chart.markers if marker.axis == "y"]
        for series in (series for series in chart.series if series.style == "bars"):
            ys.append(self._y([0]))
            xs += [self._x(series.x) + side * self._bar_pitch() / 2 for side in (-1, 1)]
        self.plot.view.setRange(
            xRange=_extent(xs, len(chart.x_categories), 0.03),
            yRange=_extent(
                [self._y(chart.y_range)] if chart.y_range else ys, len(chart.y_categories), 0.06
            ),
            padding=0,
        )

    def _x(self, values: Any) -> NDArray[np.float64]:
        return _scaled(values, self.chart.x_log)

    def _y(self, values: Any) -> NDArray[np.float64]:
        return _scaled(values, self.chart.y_log)

    def _add_series(self, series: Series) -> None:
        x, y, colour = self._x(series.x), self._y(series.y), self._theme.colour(series.colour)
        few = len(x) <= FEW_POINTS
        if series.style == "bars":
            x = self._add_bars(series, x, y)
        if series.style in ("line", "dashed", "line and points"):
            dashes = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
            pen = pg.mkPen(colour, width=self._weight * (2 if few else 1), style=dashes)
            self.plot.add(pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=True))
        named_line = (
            series.name and series.style in ("line", "dashed") and series.colour != "neutral"
        )
        if series.style in ("points", "line and points") or (named_line and len(x) <= 8):
            every = 1 + len(x) // MOST_POINTS
            self._add_symbols(series, x[::every], y[::every], 9 if len(x) < 40 else 6)
        elif named_line:
            # A few shapes along the line, staggered between series, name it without colour.
            stagger = series.colour % 8 if isinstance(series.colour, int) else 0
            marked = ((np.arange(4) + (stagger + 1) / 9) / 4 * len(x)).astype(int)
            self._add_symbols(series, x[marked], y[marked], 6.5)
        if series.low is not None and series.high is not None:
            self._add_interval(series, x, self._y(series.low), self._y(series.high))

    def _add_symbols(self, series: Series, x: Any, y: Any, size: float) -> None:
        shown = np.isfinite(x) & np.isfinite(y)
        points = pg.ScatterPlotItem(
            x[shown],
            y[shown],
            symbol=symbol(series.colour),
            size=size,
            pen=None,
            brush=self._theme.colour(series.colour, 0.9 if size > 6 else 0.65),
            antialias=True,
        )
        points.setZValue(5)
        self.plot.add(points)

    def _bar_pitch(self) -> float:
        bars = [self._x(other.x) for other in self.chart.series if other.style == "bars"]
        gaps = np.diff(np.unique(np.concatenate(bars)))
        return float(gaps.min()) if len(gaps) else 1.0

    def _add_bars(self, series: Series, x: Any, y: Any) -> Any:
        """Side by side with other bars that stand at the same places."""
        sharing = [s for s in self.chart.series if s.style == "bars" and set(s.x) & set(series.x)]
        width = 0.75 * self._bar_pitch() / max(1, len(sharing))
        place = next((n for n, other in enumerate(sharing) if other is series), 0)
        x = x + (place - (len(sharing) - 1) / 2) * width
        shown = np.isfinite(y)
        if shown.any():
            floor = -99 if self.chart.y_log else 0
            brush = self._theme.colour(series.colour)
            self.plot.add(
                pg.BarGraphItem(
                    x=x[shown], y0=floor, y1=y[shown], width=width, brush=brush, pen=pg.mkPen(None)
                )
            )
        return x

    def _add_interval(self, series: Series, x: Any, low: Any, high: Any) -> None:
        shown = np.isfinite(x + low + high)
        x, low, high = x[shown], low[shown], high[shown]
        if not len(x):
            return
        if series.style in ("line", "dashed"):
            edges = pg.PlotCurveItem(x, low), pg.PlotCurveItem(x, high)
            self.plot.add(pg.FillBetweenItem(*edges, self._theme.colour(series.colour, 0.22)))
        else:
            pen = pg.mkPen(self._theme.colour(series.colour), width=1.5 * self._weight)
            beam = 0.012 * (np.ptp(x) or 1)
            self.plot.add(
                pg.ErrorBarItem(x=x, y=low, top=high - low, bottom=0 * x, beam=beam, pen=pen)
            )

    def _add_marker(self, marker: Marker) -> None:
        vertical = marker.axis == "x"
        (value,) = (self._x if vertical else self._y)([marker.value])
        if not np.isfinite(value):
            return
        colour = self._theme.colour(marker.colour)
        line = pg.InfiniteLine(
            value,
            90 if vertical else 0,
            pen=pg.mkPen(colour, width=1.2 * self._weight, style=Qt.PenStyle.DashLine),
            label=marker.label.replace("{", "{{").replace("}", "}}"),
            labelOpts={
                "color": colour,
                "position": 0.12 if vertical else 0.005,
                "anchors": [(0, 0.5), (1, 0.5)] if vertical else [(0, 0), (0, 1)],
            },
        )
        line.label.setFont(font(11))
        self.plot.add(line)


def _scaled(values: Any, log: bool) -> NDArray[np.float64]:
    values = np.asarray(values, float)
    return np.log10(np.where(values > 0, values, np.nan)) if log else values


def _extent(
    arrays: list[NDArray[np.float64]], categories: int, margin: float
) -> tuple[float, float]:
    if categories:
        return -0.5, categories - 0.5
    values = np.concatenate([np.zeros(0), *arrays])
    values = values[np.isfinite(values)]
    if not len(values):
        return 0, 1
    padding = margin * np.ptp(values) or 0.05 * abs(values[0]) or 0.5
    return float(values.min() - padding), float(values.max() + padding)
