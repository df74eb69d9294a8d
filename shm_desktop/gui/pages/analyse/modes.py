"""The Modes tab: its result, or the stabilisation diagram on which modes are added and rejected."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from analysis.modal import ModalSettings, RecordingModes
from shm_desktop.charts.theme import Theme
from shm_desktop.errors import explain
from shm_desktop.gui.pages.analyse.panel import AnalysisPanel
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Job, Task
from shm_desktop.gui.widgets.basics import (
    STRETCH,
    button,
    card,
    choice,
    column,
    label,
    row,
    set_choices,
)
from shm_desktop.gui.widgets.chart_view import ChartView
from shm_desktop.gui.widgets.progress import TaskProgress
from shm_desktop.gui.widgets.table_view import TableView
from shm_desktop.methods.method import Method
from shm_desktop.methods.modes.choices import add_mode, forget_choices, reject_mode
from shm_desktop.methods.modes.figures import poles_table
from shm_desktop.methods.modes.identified import CampaignModes, campaign_modes
from shm_desktop.methods.modes.recording_charts import fit_charts, stabilisation_chart
from shm_desktop.results import Chart

CLICK_PIXELS = 4
TABLE_WIDTH = 545


@dataclass(frozen=True)
class _Shown:
    found: CampaignModes
    recording: RecordingModes
    charts: list[Chart]

    @property
    def recording_id(self) -> str:
        return self.found.entry(self.recording).id


class _DiagramView(ChartView):
    picked = Signal(float)
    """A frequency that was clicked on."""

    def __init__(self) -> None:
        super().__init__()
        self._pressed, self._marked = QPoint(), 0.0
        self._line: pg.InfiniteLine | None = None

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        item = super().build(theme)
        self._line = pg.InfiniteLine(pen=pg.mkPen(theme.tint(theme.accent, 0.3), width=9))
        self._line.setZValue(-10)
        if self.plot:
            self.plot.add(self._line)
        self.mark(self._marked)
        return item

    def mark(self, frequency: float) -> None:
        """0 marks none."""
        self._marked = frequency
        if self._line:
            self._line.setValue(frequency)
            self._line.setVisible(frequency > 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        place = event.position().toPoint()
        dragged = (place - self._pressed).manhattanLength() > CLICK_PIXELS
        if self.plot and event.button() == Qt.MouseButton.LeftButton and not dragged:
            self.picked.emit(self.plot.view.mapSceneToView(self.mapToScene(place)).x())


class ModeChooser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._settings = session, ModalSettings()
        self._shown: _Shown | None = None
        self.task = Task(session)
        self.recording = choice("Recording", action=self._load)
        self.show_what = choice("Show", action=self._draw)
        self.diagram, self.poles = _DiagramView(), TableView("Stable poles")
        self.poles.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.poles.setFixedWidth(TABLE_WIDTH)
        self.add = button("Add as a mode", self._add)
        self.reject = button("Reject", self._reject)
        self.forget = button("Forget all choices", self._forget)
        advice = label("Click a column of stable poles. A choice holds in every state.", "muted")
        side = column(advice, (self.poles, 1), row(self.add, self.reject, STRETCH, self.forget))
        self.body = OrEmpty(row((card(self.diagram, margin=2), 1), side))
        pickers = label("Recording"), self.recording, label("Show"), self.show_what
        self.setLayout(
            column(row(*pickers, (TaskProgress(self.task), 99), STRETCH), (self.body, 1))
        )
        self.diagram.picked.connect(self._pick)
        self.poles.selected.connect(self._on_selection)
        self.task.succeeded.connect(self._take)
        self.task.failed.connect(self._refuse)
        self.task.busy_changed.connect(self._on_selection)

    def use(self, settings: ModalSettings) -> None:
        self._settings = settings
        self._load()

    def _load(self) -> None:
        campaign, settings, wanted = (
            self._session.snapshot(),
            self._settings,
            self.recording.currentText(),
        )

        def work(job: Job) -> _Shown:
            found = campaign_modes(campaign, settings, job.progress)
            named = (each for each in found.recordings.values() if each.recording.name == wanted)
            shown = next(named, found.recording(None))
            diagram = stabilisation_chart(found, shown, job.progress)
            return _Shown(found, shown, [diagram, *fit_charts(found, shown, job.progress)])

        self.task.start(work)

    def _take(self, shown: _Shown) -> None:
        same = self._shown and self._shown.recording_id == shown.recording_id
        self._shown, self.diagram.simulated = shown, shown.found.selection.manifest.simulated
        recording = shown.recording.recording
        set_choices(self.recording, [e.recording.name for e in shown.found.recordings.values()])
        fits = (f"Fit at {sensor}" for sensor in recording.responses)
        set_choices(self.show_what, ["Stabilisation diagram", *fits])
        table = poles_table(shown.recording)
        self.poles.set_table(table, [str(index) for index in range(len(table.rows))])
        if not same:
            self.poles.clearSelection()
        self.body.show_content()
        self._draw()
        self._on_selection()

    def _refuse(self, error: Exception) -> None:
        self._shown = None
        self.body.show_empty("No diagram", explain(error) or "")
        if explain(error) is None:
            self._session.failed.emit(error)

    def _draw(self) -> None:
        if self._shown:
            self.diagram.set_chart(self._shown.charts[self.show_what.currentIndex()])

    def _pick(self, frequency: float) -> None:
        if self._shown and len(poles := self._shown.recording.poles):
            self.poles.select_keys([str(np.abs(poles.frequency - frequency).argmin())])

    def _selected(self) -> tuple[float, int]:
        """The pole's frequency and mode number, or zeros."""
        if not (self._shown and (keys := self.poles.selected_keys())):
            return 0.0, 0
        recording, pole = self._shown.recording, int(keys[0])
        return float(recording.poles.frequency[pole]), int(recording.pole_numbers[pole])

    def _on_selection(self) -> None:
        frequency, number = self._selected()
        # While the task runs, what is shown may no longer be what the campaign holds.
        idle = not self.task.busy
        self.diagram.mark(frequency)
        self.add.setEnabled(idle and frequency > 0 and number <= 0)
        self.reject.setEnabled(idle and number > 0)
        self.forget.setEnabled(idle and bool(self._session.manifest.chosen_modes))

    def _add(self) -> None:
        assert self._shown
        found, recording_id = self._shown.found, self._shown.recording_id
        with self._session.acting():
            add_mode(self._session.campaign, found, self._selected()[0], recording_id)

    def _reject(self) -> None:
        assert self._shown
        with self._session.acting():
            reject_mode(self._session.campaign, self._shown.found, self._selected()[1])

    def _forget(self) -> None:
        with self._session.acting():
            forget_choices(self._session.campaign)


class ModesPanel(AnalysisPanel):
    def __init__(self, session: Session, method: Method) -> None:
        super().__init__(session, method)
        self.chooser = ModeChooser(session)
        self.choose = button("Add or reject modes", self._switch)
        self.choose.setCheckable(True)
        self.chooser.hide()
        self.actions_row.insertWidget(self.actions_row.indexOf(self.fold), self.choose)
        self.rows.addWidget(self.chooser, 1)
        self._choices = session.manifest.chosen_modes

    def refresh(self) -> None:
        super().refresh()
        if self._choices != self._session.manifest.chosen_modes:
            self.start()
        else:
            self._show_chooser()

    def start(self) -> None:
        self._choices = self._session.manifest.chosen_modes
        super().start()
        self._show_chooser()

    def _switch(self) -> None:
        self.body.setVisible(not self.choose.isChecked())
        self.chooser.setVisible(self.choose.isChecked())
        self._show_chooser()

    def _show_chooser(self) -> None:
        if self.choose.isChecked():
            with self._session.acting():
                self.chooser.use(ModalSettings(**self.form.values()))
