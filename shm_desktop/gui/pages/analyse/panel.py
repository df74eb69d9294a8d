"""One analysis of a whole campaign, on its own thread."""

from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from analysis.cleansing import Cleansing
from shm_desktop.campaign.editing import set_details
from shm_desktop.campaign.selection import inputs_digest
from shm_desktop.errors import UserError, explain
from shm_desktop.exchange.conforming import campaign_channels
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import STRETCH, button, card, column, label, row
from shm_desktop.gui.widgets.progress import TaskProgress
from shm_desktop.gui.widgets.result_view import ResultView
from shm_desktop.gui.widgets.settings_form import SettingsForm
from shm_desktop.methods.method import Method
from shm_desktop.results import Result
from shm_desktop.results.store import latest


class AnalysisPanel(QWidget):
    """Shows the kept result. Where there is none, being looked at starts the analysis."""

    def __init__(self, session: Session, method: Method) -> None:
        super().__init__()
        self._session, self._method, model = session, method, method.settings
        self._kept: Result | None = None
        self._tried = ""
        self.task = Task(session)
        self.run = button("Analyse", self.start, "primary", "F5")
        self.fold = button("Parameters", lambda: self._parameters.setVisible(self.fold.isChecked()))
        self.fold.setCheckable(True)
        self.out_of_date = label("OUT OF DATE", "badge")
        self.out_of_date.setToolTip("The recordings or parameters have changed. Press Analyse.")
        self.progress = TaskProgress(self.task)
        choices: dict[str, list[str]] = {"response": []} if "response" in model.model_fields else {}
        self.form = SettingsForm(model, columns=4, blank="automatic", choices=choices)
        self.cleansing = SettingsForm(Cleansing, columns=4, blank="none")
        self._parameters = card(
            self.form,
            label("Cleansing, for every analysis of this campaign", "section"),
            self.cleansing,
        )
        self._parameters.hide()
        self.view = ResultView()
        self.body = OrEmpty(column(self.view))
        self.actions_row = row(
            self.out_of_date,
            (self.progress, 99),
            STRETCH,
            self.fold,
            self.run,
        )
        self.rows = column(self._parameters, (self.body, 1))
        self.setLayout(self.rows)
        self.setContentsMargins(0, 8, 0, 0)
        self.form.edited.connect(self._mark_out_of_date)
        self.cleansing.edited.connect(self._set_cleansing)
        self.task.partial.connect(self._show)
        self.task.succeeded.connect(self._keep)
        self.task.failed.connect(self._refuse)
        self.task.busy_changed.connect(self._set_busy)

    def refresh(self) -> None:
        manifest = self._session.manifest
        self.cleansing.set_values(dict(manifest.cleansing))
        if "response" in self.form.editors:
            responses = [c.name for c in campaign_channels(manifest) if c.role == "response"]
            self.form.set_choices("response", responses)
        if self._kept is None and (kept := latest(self._session.campaign, self._method.kind)):
            self.form.set_values(kept.parameters)
            self._keep(kept)
        if self._kept is None and self._tried != inputs_digest(manifest):
            self.start()
        self._mark_out_of_date()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def start(self) -> None:
        campaign = self._session.snapshot()
        self._tried = inputs_digest(campaign.manifest)
        with self._session.acting():
            Cleansing(**self.cleansing.values())  # Never analyse with other than what is shown.
            settings = self._method.settings(**self.form.values())
            self.task.start(
                lambda job: self._method.run(campaign, settings, job.progress, job.publish)
            )

    def _show(self, result: Result) -> None:
        self.view.set_result(result)
        self.body.show_content()

    def _keep(self, result: Result) -> None:
        self._kept = result
        self._show(result)
        self._mark_out_of_date()

    def _refuse(self, error: Exception) -> None:
        self.body.show_empty("No result", explain(error) or "")
        self.out_of_date.hide()
        if explain(error) is None:
            self._session.failed.emit(error)

    def _set_busy(self, busy: bool) -> None:
        self.run.setEnabled(not busy)
        if busy and self.body.empty:
            self.body.show_empty("Analysing…", "")
        elif not busy and self._kept is None:
            self.body.show_empty("No result yet", "Press Analyse.")
        elif not busy and self._kept and self.view.result is not self._kept:
            self.view.set_result(self._kept)  # A cancelled run's partial result must not stand.
        self._mark_out_of_date()

    def _set_cleansing(self) -> None:
        with self._session.acting():
            cleansing = Cleansing(**self.cleansing.values())
            if cleansing != self._session.manifest.cleansing:
                set_details(self._session.campaign, cleansing=cleansing)

    def _mark_out_of_date(self) -> None:
        kept = None if self.task.busy or self.body.empty else self._kept
        stale = kept and (
            self._method.is_out_of_date(kept, self._session.manifest)
            or self._differs(kept.parameters)
        )
        self.out_of_date.setVisible(bool(stale))

    def _differs(self, parameters: dict[str, Any]) -> bool:
        try:
            return any(parameters.get(n, value) != value for n, value in self.form.values().items())
        except UserError:
            return True
