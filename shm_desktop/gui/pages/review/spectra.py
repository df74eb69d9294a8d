"""The states' spectra or frequency responses at one sensor, overlaid or over the baseline's."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QCheckBox, QWidget

from analysis.progress import portion
from shm_desktop.campaign.selection import inputs_digest
from shm_desktop.charts.theme import Theme, font
from shm_desktop.errors import explain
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
from shm_desktop.gui.widgets.cursors import Cursors
from shm_desktop.gui.widgets.numbers import localised
from shm_desktop.gui.widgets.progress import TaskProgress
from shm_desktop.methods.spectra.responses import (
    Quantity,
    StateResponses,
    has_input,
    state_responses,
)
from shm_desktop.methods.spectra.run import StateSpectra, peak_lines, state_spectra

POWER = "Power spectrum"
QUANTITIES: dict[str, Quantity] = {
    "Frequency response, H₁": "H₁",
    "Frequency response, H₂": "H₂",
    "Phase": "Phase",
    "Coherence": "Coherence",
}


class _SpectraView(ChartView):
    def __init__(self) -> None:
        super().__init__()
        self.cursors = Cursors(self.readings)
        self.peaks: list[int] = []

    def build(self, theme: Theme) -> pg.GraphicsWidget:
        item = super().build(theme)
        if self.chart and self.plot:
            self.cursors.attach(self.plot, theme, "Hz")
            series = self.chart.series[0]
            for line in self.peaks:
                x, y = series.x[line], series.y[line]
                text = pg.TextItem(localised(f"{x:.4g} Hz\n▼"), theme.text, anchor=(0.5, 0.85))
                text.setFont(font(10))
                text.textItem.document().setDefaultTextOption(
                    pg.QtGui.QTextOption(pg.QtCore.Qt.AlignmentFlag.AlignHCenter)
                )
                text.setTextWidth(70)
                text.setPos(
                    np.log10(x) if self.chart.x_log else x, np.log10(y) if self.chart.y_log else y
                )
                self.plot.add(text)
        return item


class SpectraPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._spectra: StateSpectra | None = None
        self._responses: StateResponses | None = None
        self._inputs = ""
        self.task = Task(session)
        self.view = _SpectraView()
        self.sensor = choice("Sensor", action=self._draw)
        self.quantity = choice("Quantity", [POWER], self._change_quantity)
        self.difference = QCheckBox("Difference from the baseline")
        self.log_frequency, self.log_level = QCheckBox("Log frequency"), QCheckBox("Log level")
        self.peaks, self.cursors = QCheckBox("Peaks"), QCheckBox("Cursors")
        self.log_level.setChecked(True)
        switches = (self.difference, self.log_frequency, self.log_level, self.peaks)
        again = button("Work them out again", self.refresh)
        self.body = OrEmpty(column((self.view, 1), self.view.cursors, gap=0), again)
        pickers = label("Sensor"), self.sensor, label("Show"), self.quantity
        content = card(
            row(*pickers, (TaskProgress(self.task), 99), STRETCH),
            row(*switches, self.cursors, STRETCH, gap=14),
            (self.body, 1),
            margin=8,
            gap=4,
        )
        self.setLayout(column(content))
        self.setContentsMargins(0, 6, 0, 0)
        for switch in switches:
            switch.toggled.connect(self._draw)
        self.cursors.toggled.connect(self.view.cursors.switch)
        self.task.succeeded.connect(self._take)
        self.task.failed.connect(self._refuse)
        self.task.busy_changed.connect(self._drop_old_spectra)

    def refresh(self) -> None:
        campaign = self._session.snapshot()
        inputs = inputs_digest(campaign.manifest)
        if inputs == self._inputs and (self._spectra or self.task.busy):
            self._draw()
            return
        self._inputs, self._spectra = inputs, None

        def work(job: Job) -> tuple[StateSpectra, StateResponses | None]:
            if not has_input(campaign.manifest):
                return state_spectra(campaign, job.progress), None
            spectra = state_spectra(campaign, portion(job.progress, 0, 0.5))
            return spectra, state_responses(campaign, portion(job.progress, 0.5, 1))

        self.task.start(work)

    def _drop_old_spectra(self, busy: bool) -> None:
        if not busy:  # A result or a refusal follows, unless it was cancelled.
            self.body.show_empty("No spectra to show", "")

    def _take(self, found: tuple[StateSpectra, StateResponses | None]) -> None:
        self._spectra, self._responses = found
        self.view.simulated = self._spectra.selection.manifest.simulated
        set_choices(self.quantity, [POWER, *(QUANTITIES if self._responses else ())])
        self.quantity.setEnabled(self._responses is not None)
        self.quantity.setToolTip("Frequency responses need a channel that measures the input.")
        self._change_quantity()

    def _change_quantity(self) -> None:
        source = self._responses if self.quantity.currentIndex() else self._spectra
        set_choices(self.sensor, [channel.name for channel in source.channels] if source else [])
        self._draw()

    def _refuse(self, error: Exception) -> None:
        self._spectra = None
        self.body.show_empty("No spectra to show", explain(error) or "")
        if explain(error) is None:
            self._session.failed.emit(error)

    def _draw(self) -> None:
        if self._spectra is None:
            return
        sensor, difference = self.sensor.currentIndex(), self.difference.isChecked()
        unit = self._session.preferences.acceleration_unit
        quantity = QUANTITIES.get(self.quantity.currentText())
        if quantity and self._responses:
            chart = self._responses.chart(
                sensor, quantity, difference=difference, acceleration=unit
            )
        else:
            chart = self._spectra.chart(sensor, difference=difference, acceleration=unit)
        log_level = chart.y_log and self.log_level.isChecked()
        axes: dict[str, object] = {"x_log": self.log_frequency.isChecked(), "y_log": log_level}
        power = np.array(chart.series[0].y) ** (2 if quantity else 1)
        self.view.peaks = peak_lines(power) if self.peaks.isChecked() and chart.y_log else []
        if self.view.peaks:  # Headroom for their labels.
            levels = np.array([series.y for series in chart.series])
            axes["y_range"] = (
                levels[levels > 0].min(),
                np.nanmax(levels) * (5 if log_level else 1.12),
            )
        self.difference.setEnabled(quantity not in ("Phase", "Coherence"))
        self.log_level.setEnabled(chart.y_log)
        self.peaks.setEnabled(chart.y_log)
        self.view.set_chart(chart.model_copy(update=axes))
        self.body.show_content()
