"""All the live views of the rig, side by side."""

import time

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from analysis.envelope import envelope
from shm_desktop.campaign.selection import usable
from shm_desktop.gui.instrument import Instrument
from shm_desktop.gui.live.control import LiveControl
from shm_desktop.gui.live.frame import TRACE_SECONDS, Frame
from shm_desktop.gui.live.health import LiveHealth
from shm_desktop.gui.live.meters import Meters
from shm_desktop.gui.live.response import LiveResponse
from shm_desktop.gui.live.spectra import LiveSpectra
from shm_desktop.gui.live.spectrogram import Spectrogram
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import (
    STRETCH,
    card,
    choice,
    column,
    holder,
    label,
    row,
    set_choices,
)
from shm_desktop.gui.widgets.lanes import Lanes
from shm_desktop.recording.live_baseline import LOOK_SECONDS, LiveBaseline, live_baseline

PIXELS_A_BIN = 2
INDEX_EVERY_SECONDS = 1.0


class LivePanel(QWidget):
    baseline_changed = Signal(object)
    """The `LiveBaseline`, or None."""

    def __init__(self, session: Session, instrument: Instrument) -> None:
        super().__init__()
        self._session, self._instrument = session, instrument
        self._baseline: LiveBaseline | None = None
        self._baseline_inputs: object = None
        self._index_due, self._was_running = 0.0, False
        self.frames_drawn = 0
        self._baseline_task, self._index_task = Task(session), Task(session)
        self.lanes, self.health, self.meters = Lanes(), LiveHealth(), Meters()
        self.lanes.span = (-TRACE_SECONDS, 0)
        self.spectra = LiveSpectra()
        self._views = {
            "Spectra": self.spectra,
            "Spectrogram": Spectrogram(),
            "Response": LiveResponse(),
            "Control": LiveControl(),
        }
        self.tabs = QTabWidget()
        for title, view in self._views.items():
            self.tabs.addTab(view, title)
        self.channel = choice("Channel shown", action=self._configure_views)
        self._legend = label(role="muted")
        chooser = row(self.channel, STRETCH, self._legend, margin=4)
        right = column(
            (card(self.tabs, chooser, margin=2, gap=0), 7), (card(self.health, margin=2), 3)
        )
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(card(self.lanes, margin=2))
        splitter.addWidget(holder(right))
        splitter.setSizes([500, 500])
        session.preferences.keep_layout("live", splitter)
        self.setLayout(column((splitter, 1), self.meters, gap=8))
        instrument.frame.connect(self._draw)
        instrument.changed.connect(self._on_instrument)
        self._baseline_task.succeeded.connect(self._take_baseline)
        self._index_task.succeeded.connect(self.health.add)
        for task in (self._baseline_task, self._index_task):
            task.failed.connect(session.failed)

    def refresh(self) -> None:
        manifest, unit = self._session.manifest, self._session.preferences.acceleration_unit
        if manifest.rig is None:
            return
        if (manifest.rig, unit) != (self.spectra.rig, self.spectra.acceleration):
            channels = manifest.rig.channels
            self.lanes.set_channels(channels, unit)
            self.meters.set_channels(channels)
            set_choices(self.channel, ["All channels", *(channel.name for channel in channels)])
            self.tabs.setTabVisible(2, any(channel.role == "input" for channel in channels))
            self.tabs.setTabVisible(3, manifest.rig.control_index is not None)
            self._configure_views()

    def follow_baseline(self) -> None:
        campaign = self._session.snapshot()
        manifest = campaign.manifest
        baseline = [
            (e.id, e.omit) for e in usable(manifest) if e.state == manifest.baseline and e.sha256
        ]
        if (baseline, manifest.cleansing) != self._baseline_inputs:
            self._baseline_inputs = (baseline, manifest.cleansing)
            self._baseline_task.start(lambda job: live_baseline(campaign, job.progress))

    def _configure_views(self) -> None:
        rig, chosen = self._session.manifest.rig, self.channel.currentIndex()
        for view in self._views.values() if rig else ():
            assert rig
            view.configure(
                rig, chosen - 1 if chosen > 0 else None, self._session.preferences.acceleration_unit
            )

    def _take_baseline(self, baseline: LiveBaseline | None) -> None:
        self._baseline = baseline
        self.baseline_changed.emit(baseline)
        self.spectra.baseline = baseline.spectra if baseline else None
        self.spectra.rebuild()
        self._legend.setText("Grey spectra: the baseline's" if baseline else "")
        self.health.restart(has_baseline=bool(baseline and baseline.model))

    def _on_instrument(self) -> None:
        running = self._instrument.activity is not None
        if running and not self._was_running:
            self.meters.reset()
            self.health.restart(has_baseline=bool(self._baseline and self._baseline.model))
        elif not running and self._instrument.run:
            self.meters.set_levels(self._instrument.run.levels)  # An abort ends between frames.
            self.meters.set_levels(())
            self.health.end()
        self._was_running = running

    def _draw(self) -> None:
        run = self._instrument.run
        if run is None or run.phase in ("waiting", "ended") or not self.isVisible():
            return
        if self.spectra.rig is None or len(run.rig.channels) != len(self.spectra.rig.channels):
            return
        frame = Frame(run)
        shown = frame.samples[-round(TRACE_SECONDS * frame.rate) :]
        seconds, values = envelope(shown, frame.rate, max(50, self.lanes.width() // PIXELS_A_BIN))
        self.lanes.set_traces(seconds - TRACE_SECONDS, values)
        for view in self._views.values():
            if view.isVisible() and view.plot:
                view.draw(frame)
        self.meters.set_levels(run.levels)
        self.frames_drawn += 1
        baseline, due = self._baseline, time.monotonic() > self._index_due
        if (
            baseline
            and due
            and run.measured_seconds > 1
            and run.phase == "measuring"
            and not self._index_task.busy
        ):
            self._index_due = time.monotonic() + INDEX_EVERY_SECONDS
            count = round(min(LOOK_SECONDS, run.measured_seconds) * frame.rate)
            self._index_task.start(
                lambda _: baseline.health_index(run.rig, frame.rate, run.live.latest(count))
            )
