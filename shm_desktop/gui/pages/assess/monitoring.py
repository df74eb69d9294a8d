"""The schedule of monitoring, and its verdicts against the limit."""

from PySide6.QtWidgets import QCheckBox, QPushButton

from shm_desktop.campaign import Campaign
from shm_desktop.gui.pages.assess.conditions import new_mounting
from shm_desktop.gui.pages.assess.history import draw_latest
from shm_desktop.gui.pages.assess.records import Records, RecordsReader, RecordsTab
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import STRETCH, card, column, row, tooltip
from shm_desktop.gui.widgets.chart_view import ChartView
from shm_desktop.gui.widgets.settings_form import SettingsForm
from shm_desktop.inspection.monitor import Schedule
from shm_desktop.inspection.record import AssessmentRecord, Circumstances

Watched = tuple[list[AssessmentRecord], dict[str, int]]


class MonitoringTab(RecordsTab[Watched]):
    def __init__(self, session: Session, reader: RecordsReader, start: QPushButton) -> None:
        super().__init__(session, reader)
        self.schedule = SettingsForm(Schedule, blank="never")
        self.remounted = QCheckBox("The sensors were put on again")
        self.remounted.setToolTip(tooltip("Since the baseline, or this specimen's enrolment."))
        self.chart = ChartView()
        self.body = OrEmpty(column(self.chart))
        controls = card(self.schedule, self.remounted, start, STRETCH)
        controls.setFixedWidth(330)
        self.setLayout(row(controls, (card(self.body, margin=2), 1)))

    def circumstances(self, given: Circumstances) -> Circumstances:
        """A temperature that was typed once would not hold through the night."""
        remounted = self.remounted.isChecked()
        mounting = new_mounting() if remounted else ""
        return given.model_copy(
            update={"remounted": remounted, "mounting": mounting, "temperature": None}
        )

    def prepare(self, campaign: Campaign, records: Records) -> Watched:
        """Those of the specimen that was watched last."""
        watched = [record for record in records.history if record.monitored]
        numbers = {record.id: number for number, record in enumerate(records.history, 1)}
        return [r for r in watched if r.specimen == watched[-1].specimen], numbers

    def show_content(self, content: Watched) -> None:
        if content[0]:
            draw_latest(self.chart, *content)
            self.body.show_content()
        else:
            self.body.show_empty(
                "Nothing has been monitored yet",
                "Monitoring measures again and again, and raises an alarm at any change.",
            )

    def enable_actions(self) -> None:
        self.schedule.setEnabled(self.idle)
        self.remounted.setEnabled(self.idle)
