"""Every assessment: finding one, looking at its signals, and annotating it."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from shm_desktop.campaign import Campaign, Entry
from shm_desktop.campaign.archive import find_entries
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.dialogs.labels import LabelsDialog
from shm_desktop.gui.pages.assess.records import Records, RecordsReader, RecordsTab
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.pages.review.traces import TracePanel
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import (
    button,
    card,
    choice,
    column,
    form,
    label,
    row,
    search,
)
from shm_desktop.gui.widgets.chart_view import ChartView
from shm_desktop.gui.widgets.screen import resize_within_screen
from shm_desktop.gui.widgets.table_view import TableView
from shm_desktop.inspection.history import annotate, filtered
from shm_desktop.inspection.listings import assessments_table, control_chart
from shm_desktop.inspection.record import OUTCOME_COLOURS, AssessmentRecord
from shm_desktop.inspection.wording import headline
from shm_desktop.results import Table

POINTS_DRAWN = 200
Listing = tuple[Table, list[str], dict[str, int]]
"""With each row's id, and each id's number in the history."""


def draw_latest(
    view: ChartView, records: Sequence[AssessmentRecord], numbers: dict[str, int]
) -> None:
    """The control chart, numbered as in the whole history."""
    latest = records[-POINTS_DRAWN:]
    names = [str(numbers.get(record.id, "")) for record in latest]
    view.simulated = any(record.simulated for record in latest)
    view.set_chart(control_chart(latest).model_copy(update={"x_categories": names}))


class HistoryTab(RecordsTab[Listing]):
    chosen = Signal(object)
    """An `AssessmentRecord`."""

    def __init__(self, session: Session, reader: RecordsReader) -> None:
        super().__init__(session, reader)
        self._numbers: dict[str, int] = {}
        self.chart, self.table = ChartView(), TableView("Assessments")
        self.filter = search("Find a specimen, place, job or note", self._filter)
        self.outcome = choice("Result", ["any result", *OUTCOME_COLOURS], self._filter)
        self.count = label(role="muted")
        self.signals = button("View the signals…", self._view_signals)
        self.annotate = button("Annotate…", self._annotate)
        self.add = button("Add to a state…", self._add_to_state, tip="Once you know what it was.")
        for_lab = [self.add] * (session.manifest.kind == "lab")
        actions = row(self.filter, self.outcome, self.count, self.signals, self.annotate, *for_lab)
        body = row((self.table, 2), (card(self.chart, margin=2), 1))
        self.body = OrEmpty(column(actions, (body, 1), gap=6))
        self.setLayout(column(self.body))
        self.table.selected.connect(self._announce)

    def prepare(self, campaign: Campaign, records: Records) -> Listing:
        ids = [record.id for record in records.history]
        numbers = {each: number for number, each in enumerate(ids, 1)}
        return assessments_table(records.history), ids[::-1], numbers

    def show_content(self, content: Listing) -> None:
        table, ids, self._numbers = content
        if not ids:
            self.body.show_empty("No assessments yet", "Each one will be listed and drawn here.")
            return
        self.table.set_table(table, ids, {str(o): colour for o, colour in OUTCOME_COLOURS.items()})
        self._filter()
        self.body.show_content()

    def enable_actions(self) -> None:
        selected = self._selected()
        self.annotate.setEnabled(self.idle and len(selected) == 1)
        self.signals.setEnabled(
            self.idle and len(self._entries(selected[:1])) == len(selected) == 1
        )
        self.add.setEnabled(self.idle and bool(self._entries(selected[:1])))

    def _filter(self) -> None:
        history, wanted = self.reader.records.history, self.outcome.currentText()
        outcomes = [outcome for outcome in OUTCOME_COLOURS if outcome == wanted]
        found = filtered(history, self.filter.text(), outcomes=outcomes)
        self.table.show_only({r.id for r in found} if len(found) < len(history) else None)
        self.count.setText(f"{len(found)} of {len(history)}")
        draw_latest(self.chart, found, self._numbers)
        self.enable_actions()

    def _selected(self) -> list[AssessmentRecord]:
        known = self.reader.records.by_id
        return [known[key] for key in self.table.selected_keys() if key in known]

    def _entries(self, records: Sequence[AssessmentRecord]) -> list[Entry]:
        """Monitoring discards old samples, and a refused file has none."""
        wanted = [record.recording for record in records if record.recording]
        return find_entries(self.session.campaign, wanted) if wanted else []

    def _announce(self) -> None:
        self.enable_actions()
        for record in self._selected()[:1]:
            self.chosen.emit(record)

    def _view_signals(self) -> None:
        for entry in self._entries(selected := self._selected()):
            SignalsDialog(self, self.session, selected[0], entry).open()

    def _annotate(self) -> None:
        dialog = NoteDialog(self, self.session, self._selected()[0])
        dialog.accepted.connect(self.reader.read)
        dialog.open()

    def _add_to_state(self) -> None:
        if entries := self._entries(self._selected()):
            LabelsDialog(self, self.session, entries).open()


def _title(record: AssessmentRecord) -> str:
    named = f"{record.specimen}, " if record.specimen else ""
    return f"{named}{record.when:%Y-%m-%d %H:%M}. {headline(record)}"


class NoteDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, record: AssessmentRecord) -> None:
        super().__init__(parent, "Annotate", "Save")
        self._session, self._record = session, record
        self.notes = QLineEdit(record.notes, placeholderText="Printed on its certificate")
        self.lay_out(label(_title(record), "section", wrap=True), form({"Note": self.notes}))

    def apply(self) -> None:
        annotate(self._session.campaign, self._record, self.notes.text())
        self.accept()


class SignalsDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, record: AssessmentRecord, entry: Entry
    ) -> None:
        super().__init__(parent, "Signals", "Close")
        self.traces = TracePanel(session)
        self.traces.leave_out.hide()  # The verdict has been given, so that would change nothing.
        self.traces.use_all.hide()
        self.lay_out(label(_title(record), "section", wrap=True), (self.traces, 1), dismiss="")
        resize_within_screen(self, 1100, 640)
        self.finished.connect(self.traces.task.cancel)
        self.traces.show_entry(entry)

    def apply(self) -> None:
        self.accept()
