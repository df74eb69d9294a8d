"""Which answer the card and the details show: whatever was asked for last."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent

from shm_desktop.gui.pages.assess import specimen_text
from shm_desktop.gui.pages.assess.assessor import Assessor
from shm_desktop.gui.pages.assess.records import RecordsReader
from shm_desktop.gui.pages.assess.reference import ReferencePanel
from shm_desktop.gui.pages.assess.verdict_card import EARLIER, OUT_OF_DATE, VerdictCard
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import column, label
from shm_desktop.gui.widgets.numbers import localised
from shm_desktop.gui.widgets.result_view import ResultView
from shm_desktop.inspection.history import with_details
from shm_desktop.inspection.record import AssessmentRecord, tidied
from shm_desktop.inspection.reference import verdict_is_out_of_date
from shm_desktop.inspection.views import assessment_result


class DetailsTab(OrEmpty):
    """The method's own figures. They are drawn only while in view."""

    def __init__(self) -> None:
        view, reasons = ResultView(headed=False), label(wrap=True)
        super().__init__(column(reasons, (view, 1), gap=6))
        self.view, self.reasons = view, reasons
        self._record: AssessmentRecord | None = None
        self.setContentsMargins(0, 8, 0, 0)
        self._draw()

    def show_record(self, record: AssessmentRecord | None) -> None:
        if record != self._record:
            self._record = record
            if self.isVisible():
                self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()

    def _draw(self) -> None:
        if record := self._record:
            self.reasons.setText(" ".join(record.reasons)[:600])
            self.reasons.setVisible(record.decision is not None)
            self.view.set_result(assessment_result(record))
            self.show_content()
        else:
            self.show_empty("", "The sensors and frequency bands that moved are shown here.")


class Answer(QObject):
    changed = Signal()
    longer_wanted = Signal(object)
    """The inconclusive result."""
    leave_out_wanted = Signal(object)
    """Names of sensors."""

    def __init__(
        self, session: Session, assessor: Assessor, reader: RecordsReader, basis: ReferencePanel
    ) -> None:
        super().__init__(session)
        self._session, self._assessor, self._reader, self._basis = session, assessor, reader, basis
        self.card, self.details = VerdictCard(), DetailsTab()
        self.calibration: list[str] = []
        """What is wrong with that of the rig's sensors today."""
        self.shown: AssessmentRecord | None = None
        """None unless it is in the history."""
        self._picked: AssessmentRecord | None = None
        self._awaited, self._heard = "", (False, "")
        basis.changed.connect(self.show)
        reader.changed.connect(self.show)
        assessor.changed.connect(self._follow_assessor)

    def pick(self, record: AssessmentRecord) -> None:
        self._picked = record
        self.show()

    def await_specimen(self, serial: str, result: AssessmentRecord | None) -> None:
        """The result of the specimen before must not stand beside another's serial."""
        self._awaited, self._picked = tidied(serial), result
        self.show()

    def show(self) -> None:
        assessor, records, self.shown = self._assessor, self._reader.records, None
        named = f" {assessor.given.specimen}" if assessor.given.specimen else ""
        if self._picked:
            self._show_result(records.by_id.get(self._picked.id, self._picked))
        elif self._basis.problem and not assessor.measuring:
            self._show_message("Not ready to assess", self._basis.problem)
        elif self._awaited and not assessor.busy:
            self._show_ready(self._awaited)
        elif assessor.result and assessor.settled:
            self._show_result(assessor.result)
        elif assessor.result:
            self.card.show_provisional(assessor.result)
            self.details.show_record(assessor.result)
        elif assessor.enrolment:
            self.card.show_enrolment(assessor.enrolment)
            self.details.show_record(None)
        elif assessor.busy:
            verb = "Measuring" if assessor.measuring else "Assessing"
            rig = self._session.manifest.rig
            how = "Tap where the set-up shows." if rig and rig.hammer else "Keep clear of it."
            heading = f"{'Enrolling' if assessor.enrolling else verb}{named}…"
            self._show_message(heading, f"{how} Esc stops." * assessor.measuring)
        elif assessor.asked:
            heading = "Not enrolled" if assessor.enrolling else "No verdict"
            self._show_message(heading, "It was refused or not finished. You can try it again.")
        elif records.history and not self.calibration:
            self._show_result(records.history[-1])
        elif self._reader.has_read:
            self._show_message(
                "Ready to assess",
                "Scan or type its serial number, if it has one. Then measure, or assess files.",
            )
        else:
            self._show_message("Reading the history…", "")
        self.changed.emit()

    def _follow_assessor(self) -> None:
        """Only a new request or a new result takes the card from what the user chose."""
        assessor = self._assessor
        outcome = (assessor.result or assessor.enrolment) if assessor.final else None
        heard = (assessor.busy, outcome.id if outcome else "")
        if heard[0] > self._heard[0] or heard[1] != self._heard[1]:
            self._picked, self._awaited = None, ""
        self._heard = heard
        self.show()

    def _show_ready(self, serial: str) -> None:
        records = self._reader.records
        steps = "Put the sensors on as for the reference, check the temperature, and measure (F5)."
        last = specimen_text.last_result(records.standing(serial))
        self._show_message(
            f"Next: {serial}", f"{steps} {last}", specimen_text.cautions(records, serial)
        )

    def _show_result(self, result: AssessmentRecord) -> None:
        campaign, records, fresh = (
            self._session.campaign,
            self._reader.records,
            self._assessor.result,
        )
        logged, is_fresh = records.by_id.get(result.id), bool(fresh and fresh.id == result.id)
        if fresh and is_fresh:
            result = fresh.model_copy(update={"notes": logged.notes}) if logged else fresh
        self.shown, result = logged, with_details(campaign, result)
        stale = verdict_is_out_of_date(campaign, result)
        caution = OUT_OF_DATE if stale else EARLIER * (not is_fresh)
        self.card.show_verdict(result, caution, records.by_id.get(result.retest_of or ""))
        self.details.show_record(result)
        if caution or result.monitored:
            return
        if result.longer_seconds:
            text = localised(f"Measure for {result.longer_seconds:.3g} s")
            self.card.make_offer(text, lambda: self.longer_wanted.emit(result))
        elif result.details and len(faulty := result.details.faulty_channels) == 1:
            self.card.make_offer(
                f"Leave out {faulty[0]}", lambda: self.leave_out_wanted.emit(faulty)
            )

    def _show_message(self, heading: str, advice: str, cautions: list[str] | None = None) -> None:
        reference = self._basis.reference
        notices = [*self.calibration, *(cautions or ()), *(reference.notices if reference else ())]
        self.card.show_message(heading, advice, "\n".join(notices))
        self.details.show_record(None)
