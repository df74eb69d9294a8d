"""The campaign's reference, kept ready in the background, and its settings."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from analysis.verdict import VerdictSettings
from shm_desktop.campaign.selection import inputs_digest
from shm_desktop.errors import explain
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import column, label
from shm_desktop.gui.widgets.settings_form import SettingsForm
from shm_desktop.inspection.reference import (
    set_verdict_settings,
    site_reference,
)
from shm_desktop.inspection.site_reference import SiteReference


class ReferencePanel(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._inputs: object = None
        self.reference: SiteReference | None = None
        self.problem = ""
        self.task = Task(session)
        self.form = SettingsForm(VerdictSettings, columns=2)
        self.setLayout(column(label("The verdict's parameters", "section"), self.form, gap=4))
        if session.manifest.kind == "field":  # A reference file's are fixed.
            self.hide()
        self.form.edited.connect(self._store_settings)
        self.task.succeeded.connect(self._take)
        self.task.failed.connect(self._refuse)

    @property
    def cancelled(self) -> bool:
        return not (self.reference or self.problem or self.task.busy)

    def refresh(self) -> None:
        campaign = self._session.snapshot()
        inputs = (inputs_digest(campaign.manifest), campaign.manifest.verdict_settings)
        if inputs != self._inputs or self.cancelled:
            self._inputs, self.reference, self.problem = inputs, None, ""
            self.form.set_values(campaign.manifest.verdict_settings)
            self.task.start(lambda job: site_reference(campaign, job.progress))
            self.changed.emit()

    def _store_settings(self) -> None:
        with self._session.acting():
            set_verdict_settings(self._session.campaign, **self.form.values())
        self.form.set_values(self._session.manifest.verdict_settings)  # A refusal must show.

    def _take(self, reference: SiteReference) -> None:
        self.problem = reference.verdict.problem or ""
        self.reference = None if self.problem else reference
        self.changed.emit()

    def _refuse(self, error: Exception) -> None:
        self.problem = explain(error) or "The reference could not be built."
        self.changed.emit()
        if explain(error) is None:
            self._session.failed.emit(error)
