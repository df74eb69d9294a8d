"""One recording as it was stored, from its whole length down to single samples."""

from itertools import count

import pyqtgraph as pg
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from analysis.envelope import trace
from analysis.recording import Floats, Recording
from shm_desktop.campaign import Entry
from shm_desktop.campaign.selection import as_stored
from shm_desktop.campaign.taps import tap_count
from shm_desktop.charts.plot import Plot
from shm_desktop.charts.theme import Theme, font
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Job, Task
from shm_desktop.gui.widgets.basics import ElidedLabel, button, card, column, label, row
from shm_desktop.gui.widgets.cursors import Cursors
from shm_desktop.gui.widgets.lanes import Lanes
from shm_desktop.results.chart import Colour

BINS = 900
FEWEST_SAMPLES = 8
SETTLE_MS = 15
MOST_TAPS_MARKED = 100


class _ZoomingLanes(Lanes):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cursors = Cursors(self.readings)
        self.entry: Entry | None = None
        self.tap_labels: list[pg.TextItem] = []

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        plot = super().build(theme)
        if entry := self.entry:
            plot.view.setLimits(xMin=0, xMax=entry.seconds, minXRange=FEWEST_SAMPLES / entry.rate)
            for span in entry.omit:
                brush = theme.colour("neutral", 0.4)
                plot.add(pg.LinearRegionItem(span, movable=False, brush=brush, pen=pg.mkPen(None)))
            self.tap_labels = _mark_taps(plot, theme, entry)
        self.cursors.attach(plot, theme, "s")
        plot.view.sigXRangeChanged.connect(self._announce)
        self._announce()
        return plot

    def _announce(self, *_: object) -> None:
        self.moved.emit()


def _mark_taps(plot: Plot, theme: Theme, entry: Entry) -> list[pg.TextItem]:
    """Each tap's span, with its number or why it was rejected."""
    labels, numbers = [], count(1)
    for tap in entry.taps[:MOST_TAPS_MARKED]:
        tone: Colour = "alarm" if tap.rejected else "good"
        brush, span = theme.colour(tone, 0.12), (tap.start, tap.stop)
        plot.add(pg.LinearRegionItem(span, movable=False, brush=brush, pen=pg.mkPen(None)))
        words = f"✗ {tap.rejected}" if tap.rejected else f"✓ {next(numbers)}"
        labels.append(text := pg.TextItem(words, theme.colour(tone)))
        text.setFont(font(12))
        text.setPos(tap.start, 0.5)
        plot.add(text)
    return labels


class TracePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._unit = session, ""
        self._recording: Recording | None = None
        self.task = Task(session)
        self.view = _ZoomingLanes()
        self._title = ElidedLabel("section")
        self.cursors = QCheckBox("Cursors")
        self.leave_out = button(
            "Leave out A to B", self._leave_out, tip="Analyses skip this span. The samples stay."
        )
        self.use_all = button("Use all of it", lambda: self._set_omitted([]))
        hint = label("Wheel to zoom, drag to pan, double-click for all", "muted")
        controls = row((self._title, 1), self.cursors, self.leave_out, self.use_all, gap=14)
        self.body = OrEmpty(column(controls, (self.view, 1), self.view.cursors, hint, gap=0))
        self.setLayout(column(card(self.body, margin=8)))
        self.setContentsMargins(0, 6, 0, 0)
        self._load_soon = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._load_soon.timeout.connect(self._load)
        self.view.moved.connect(self._load_soon.start)
        self.cursors.toggled.connect(self.view.cursors.switch)
        self.cursors.toggled.connect(self.leave_out.setEnabled)
        self.leave_out.setEnabled(False)
        self.task.succeeded.connect(self._draw)
        self.task.failed.connect(session.failed)

    def show_entry(self, entry: Entry | None) -> None:
        unit = self._session.preferences.acceleration_unit
        if entry and (entry, unit) == (self.view.entry, self._unit):
            return
        self.task.cancel()
        self.view.entry, self._unit, self._recording = entry, unit, None
        if entry is None:
            self.body.show_empty("No recording selected", "Select one in the table.")
        elif not entry.samples:
            self.body.show_empty(f"{entry.label} has no samples", entry.stop_reason)
        else:
            self._title.set_text(
                f"{entry.label}: {tap_count(entry)}" if entry.taps else entry.label
            )
            self.use_all.setEnabled(bool(entry.omit))
            self.view.span = (0, entry.seconds)
            self.view.set_channels(entry.channels, unit)
            self.body.show_content()

    def _load(self) -> None:
        campaign, entry, opened = self._session.snapshot(), self.view.entry, self._recording
        if not (entry and entry.samples and self.view.plot):
            return
        start, stop = self.view.plot.view.viewRange()[0]

        def work(job: Job) -> tuple[Recording, tuple[Floats, Floats]]:
            recording = opened or as_stored(campaign, entry)
            return recording, trace(recording, start, stop, BINS)

        self.task.start(work)

    def _draw(self, loaded: tuple[Recording, tuple[Floats, Floats]]) -> None:
        self._recording, traces = loaded
        self.view.set_traces(*traces)
        self.view.cursors.read()

    def _leave_out(self) -> None:
        start, stop = sorted(max(0.0, line.value()) for line in self.view.cursors.lines)
        if self.view.entry:
            self._set_omitted([*self.view.entry.omit, (start, stop)])

    def _set_omitted(self, spans: list[tuple[float, float]]) -> None:
        if self.view.entry:
            self._session.edit_recordings([self.view.entry.id], omit=spans)
