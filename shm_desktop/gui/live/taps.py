"""A hammer test in the window, for a technician who stands at the structure."""

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QTabWidget, QWidget

from acquisition.taps.run import TapProgress, TapRun
from analysis.envelope import envelope
from shm_desktop.charts.theme import Theme, font
from shm_desktop.gui.instrument import Instrument
from shm_desktop.gui.live.view import LiveView, add_curve, decades
from shm_desktop.gui.session import Session
from shm_desktop.gui.style import current_theme
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import button, card, column, label, named, row, set_tone
from shm_desktop.gui.widgets.lanes import Lanes
from shm_desktop.gui.widgets.numbers import localised
from shm_desktop.recording.live_baseline import LiveBaseline
from shm_desktop.recording.tap_average import TapAverage, tap_average
from shm_desktop.recording.tap_sounds import sound_tap

TRACE_BINS = 500
AGREEMENT_PIXELS = 160


class LargeText(QWidget):
    """One line, as large as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._tone = "", "text"
        self.setMinimumSize(220, 70)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_text(self, text: str, tone: str = "") -> None:
        self.text, self._tone = text, tone or "text"
        self.setAccessibleDescription(text)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        pixels = min(0.85 * self.height(), 1.7 * self.width() / max(8, len(self.text)))
        with QPainter(self) as painter:
            painter.setFont(font(int(pixels), bold=True))
            painter.setPen(getattr(current_theme(), self._tone))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text)


class TapCounter(QFrame):
    """The count, the last tap's fate and its sound. It follows the instrument's run by itself."""

    counted = Signal(object)
    """The `TapProgress`, at each change."""
    _bell = Signal()

    def __init__(self, instrument: Instrument) -> None:
        super().__init__()
        self._instrument = instrument
        self._run: TapRun | None = None
        self._shown: TapProgress | None = None
        self._heard, self._in_sight = 1, False
        self.count, self.sentence = named(LargeText(), "Taps"), label(role="headline", wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.sentence.setFixedHeight(58)
        self.take_back = button(
            "Take back the last tap", self._take_back, tip="Backspace", repeats=True
        )
        self.take_back.setShortcut(Qt.Key.Key_Backspace)
        self.setProperty("role", "card")
        self.setLayout(column((self.count, 1), self.sentence, self.take_back, margin=10, gap=4))
        self._bell.connect(QApplication.beep, Qt.ConnectionType.QueuedConnection)
        instrument.frame.connect(self._follow)
        instrument.changed.connect(self._follow)
        self._follow()

    def _take_back(self) -> None:
        if isinstance(run := self._instrument.run, TapRun):
            run.take_back()

    def _follow(self) -> None:
        run, busy = self._instrument.run, self._instrument.activity is not None
        run = run if isinstance(run, TapRun) else None
        listening = bool(run and busy and run.phase == "measuring")
        self.take_back.setEnabled(bool(run and listening and run.progress.accepted))
        self._sound()  # First for the run before: the next repeat may have begun since.
        if run is not self._run:
            self._run, self._heard = run, 1
        if run is None or not (listening or run.progress.last):
            waiting = "The sensors are settling. Do not tap yet."
            self._show("Wait" if busy else "", waiting if busy else "The taps are counted here.")
            return
        progress = run.progress
        tone = "" if not progress.last else "alarm" if progress.last.rejected else "good"
        mark = {"": "", "good": "✓ ", "alarm": "✗ "}[tone]
        ended = not listening and not progress.is_complete
        self._show(mark + progress.count, "Stopped." if ended else progress.sentence, tone)
        if progress is not self._shown:
            self._shown = progress
            self.counted.emit(progress)

    def _sound(self) -> None:
        if self._run and len(history := self._run.history) > self._heard:
            self._heard = len(history)
            # Each page may have a counter, and one out of sight must stay quiet. A verdict may
            # have taken this one's place since the last tap, which is still sounded.
            if self._in_sight or self.isVisible():
                sound_tap(history[-1], self._bell.emit)
        self._in_sight = self.isVisible()

    def _show(self, count: str, sentence: str, tone: str = "") -> None:
        if (count, sentence) != (self.count.text, self.sentence.text()):
            self.count.show_text(count, tone)
            self.sentence.setText(sentence)
            set_tone(self, tone)


class TapAverageView(LiveView):
    def __init__(self) -> None:
        super().__init__("The average of the taps, and its coherence")
        self.average: TapAverage | None = None

    def show_average(self, average: TapAverage | None) -> None:
        self.average = average
        if self.plot and self.theme:
            self._draw_average()

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        roles = [channel.role for channel in self.rig.channels] if self.rig else []
        self._force = roles.index("input") if "input" in roles else None
        responses = [index for index, role in enumerate(roles) if role == "response"]
        units = {self.unit(channel)[1] for channel in responses}
        unit = units.pop() if len(units) == 1 else "unit"
        if self._force is None:
            titles = f"Average ({unit}/Hz)", "Repeatability"
        else:
            titles = f"|H₁| ({unit} per {self.unit(self._force)[1]})", "Coherence"
        self.plot = self.frequency_plot(theme, titles[0])
        self.plot.bottom.showLabel(False)
        self.plot.bottom.setStyle(showValues=False)
        agreement = self.frequency_plot(theme, titles[1], log=False)
        agreement.view.setYRange(0, 1, padding=0.1)
        agreement.left.setTicks([[(0, "0"), (1, "1")]])
        agreement.view.setXLink(self.plot.view)
        self._curves = {
            channel: [add_curve(plot, theme.colour(channel)) for plot in (self.plot, agreement)]
            for channel in responses
        }
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addItem(self.plot, 0, 0)
        layout.addItem(agreement, 1, 0)
        agreement.setMaximumHeight(AGREEMENT_PIXELS)
        self._draw_average()
        return layout

    def _draw_average(self) -> None:
        average, highest = self.average, -30.0
        for curves in self._curves.values():
            for curve in curves:
                curve.setData([], [])
        if average is None or average.responses != tuple(self._curves):
            return
        for index, (channel, (upper, lower)) in enumerate(self._curves.items()):
            per = 1.0 if self._force is None else self.unit(self._force)[0]
            levels = decades(average.magnitude[index] * self.unit(channel)[0] / per)
            upper.setData(average.hertz, levels)
            if average.agreement is not None:
                lower.setData(average.hertz, average.agreement[index])
            highest = max(highest, float(levels.max()))
        self.follow(highest, span=4)
        self.show_all()

    def show_all(self) -> None:
        if self.plot and self.average:
            self.plot.view.setXRange(0, self.average.hertz[-1], padding=0)


class TapPanel(QWidget):
    """The counter, beside the average as it builds up and the last good tap's signals."""

    def __init__(self, session: Session, instrument: Instrument) -> None:
        super().__init__()
        self._session, self._instrument = session, instrument
        self.counter, self.view, self.lanes = TapCounter(instrument), TapAverageView(), Lanes()
        self._baseline: LiveBaseline | None = None
        self.health = label(role="section")
        self.health.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.health.hide()
        self.tabs = QTabWidget()
        self.tabs.addTab(self.view, "Average")
        self.tabs.addTab(self.lanes, "Last good tap")
        self.setLayout(row((self.counter, 1), (card(self.tabs, self.health, margin=2), 1)))
        self._task, self._index_task = Task(session), Task(session)
        self._index_task.succeeded.connect(self._show_index)
        self._index_task.failed.connect(session.failed)
        self._task.succeeded.connect(self.view.show_average)
        self._task.failed.connect(session.failed)
        self.counter.counted.connect(self._show_taps)
        session.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        rig, unit = self._session.manifest.rig, self._session.preferences.acceleration_unit
        if rig and rig.hammer and (rig, unit) != (self.view.rig, self.view.acceleration):
            self._task.cancel()
            self.view.average = None
            self.view.configure(rig, None, unit)
            self.lanes.span = (0, rig.hammer.ring_seconds)
            self.lanes.set_channels(rig.channels, unit)

    def set_baseline(self, baseline: LiveBaseline | None) -> None:
        """With one, the health index of the taps so far stands under their average."""
        self._baseline = baseline
        self.health.setVisible(bool(baseline and baseline.model))

    def _show_index(self, index: float | None) -> None:
        self.health.setText("" if index is None else localised(f"Health index {index:.3f}"))

    def _show_taps(self, progress: TapProgress) -> None:
        run, taps = self._instrument.run, progress.ring_downs
        if not (run and taps and self.view.rig and len(self.view.rig.channels) == taps[0].shape[1]):
            self._task.cancel()
            self._index_task.cancel()
            self.view.show_average(None)
            self._show_index(None)
            return
        rate = run.device.input_rate
        self.lanes.set_traces(*envelope(taps[-1], rate, TRACE_BINS))
        self._task.start(lambda _: tap_average(taps, rate, run.rig.channels))
        if baseline := self._baseline:
            self._index_task.start(lambda _: baseline.taps_index(run.rig, rate, taps))
