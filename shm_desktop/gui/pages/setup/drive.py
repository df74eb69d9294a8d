"""How the shaker is driven, with a picture of what that means."""

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from acquisition.drive.settings import WAVEFORM_FIELDS, Drive
from acquisition.drive.waveforms import spectral_shape
from acquisition.rig import Rig
from shm_desktop.errors import explain
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.pages.setup.hammer import ExcitationPanel
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import STRETCH, card, column, finish_typing, label, row
from shm_desktop.gui.widgets.chart_view import ChartView
from shm_desktop.gui.widgets.settings_form import SettingsForm
from shm_desktop.inspection.field import field_reference
from shm_desktop.recording.setup import set_rig
from shm_desktop.results import Chart, Series

ALWAYS_SHOWN = ("waveform", "level", "limit")


class DrivePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form = SettingsForm(Drive, blank="none", choices={"control_channel": []})
        self._chart, self.problem = ChartView(), label(role="problem", wrap=True)
        self._body = OrEmpty(
            row((card(self.form, self.problem, STRETCH), 2), (card(self._chart, margin=2), 3))
        )
        self.excitation = ExcitationPanel(session, self._body)
        self.setLayout(column(self.excitation))
        self.form.edited.connect(self._store)

    def refresh(self) -> None:
        self.excitation.refresh()
        # On a field laptop, any other excitation than the reference's would be refused.
        campaign = self._session.campaign
        lab_rig = campaign.manifest.kind == "field" and field_reference(campaign).campaign.rig
        if lab_rig:
            self.excitation.kind.setEnabled(False)
        rig = self._session.manifest.rig
        if not (rig and rig.output):
            self._body.show_empty("This rig drives nothing", "Choose a device and an output first.")
            return
        self.form.set_choices("control_channel", [channel.name for channel in rig.channels])
        self.form.set_values(dict(rig.drive))
        shown = [*ALWAYS_SHOWN, *WAVEFORM_FIELDS[rig.drive.waveform]]
        self.form.show_only(
            ["limit"] if lab_rig and rig.drive.shakes_like(lab_rig.drive) else shown
        )
        self.problem.clear()
        self._chart.set_chart(_drive_chart(rig))
        self._body.show_content()

    def _store(self) -> None:
        """Some changes need two fields, so a refused one stays in the form, marked as unsaved."""
        rig = self._session.manifest.rig
        assert rig
        try:
            values = self.form.values()
            if values["waveform"] != "random":
                values["control_channel"] = None
            changed = rig.changed(drive=values)
            changed.require_band_within(rig.rate)
        except Exception as error:
            if (message := explain(error)) is None:
                raise
            self.problem.setText(f"Not saved. {message} The drive is still: {rig.drive.summary}.")
            return
        self.problem.clear()
        if changed != rig:
            with self._session.acting():
                set_rig(self._session.campaign, changed)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        finish_typing()
        if self.problem.text():
            self._session.told.emit(self.problem.text(), "warning")


def _drive_chart(rig: Rig) -> Chart:
    drive = rig.drive
    hertz = np.linspace(0, min(rig.rate / 2, 1.25 * drive.band[1]), 600)
    if drive.waveform == "sine":
        shape = 1.0 * (np.arange(len(hertz)) == np.searchsorted(hertz, drive.sine_hz))
    elif drive.waveform == "sweep":
        shape = np.where((hertz >= drive.band[0]) & (hertz <= drive.band[1]), 1.0, 0.0)
    else:
        shape = np.asarray(spectral_shape(drive, hertz))
    return Chart(
        key="drive",
        title=f"Drive: {drive.summary}",
        x_label="Frequency (Hz)",
        y_label="Power (part of the highest)",
        series=[Series(x=hertz, y=shape / (shape.max() or 1), colour=0)],
        y_range=(0, 1),
    )
