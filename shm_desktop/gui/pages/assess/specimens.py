"""The list of specimens, and each one's preload over time."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from shm_desktop.campaign import Campaign
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.pages.assess.errands import Errands
from shm_desktop.gui.pages.assess.records import Records, RecordsReader, RecordsTab
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.session import Session
from shm_desktop.gui.tasks import Task
from shm_desktop.gui.widgets.basics import button, card, column, form, label, row, search
from shm_desktop.gui.widgets.chart_view import ChartView
from shm_desktop.gui.widgets.table_view import TableView
from shm_desktop.inspection.listings import specimens_table
from shm_desktop.inspection.specimens import Specimen, remove_specimen, serial_key, set_specimen
from shm_desktop.inspection.standing import SpecimenResult
from shm_desktop.inspection.trend import Trend, specimen_trend, trend_chart
from shm_desktop.results import Table


class SpecimensTab(RecordsTab[Table]):
    chosen = Signal(str, object)
    """A serial number, and its result that stands or None."""
    enrol_wanted = Signal()

    def __init__(self, session: Session, reader: RecordsReader, errands: Errands) -> None:
        super().__init__(session, reader)
        self._errands = errands
        self.table, self.filter = TableView("Specimens"), search("Find a specimen", self._filter)
        self.import_list = button(
            "Import a list…", self._import, tip="A spreadsheet with Serial, Place and Notes."
        )
        self.add = button("Add…", lambda: self._edit(None))
        self.edit = button("Edit…", lambda: self._edit(self._selected()))
        self.remove = button("Remove", self._remove, tip="Its assessments and enrolment stay.")
        self.enrol = button(
            "Enrol from files…", self.enrol_wanted.emit, tip="Recordings made while it was tight."
        )
        self.chart, self.sentence = ChartView(), label(wrap=True)
        self.trend = OrEmpty(column((self.chart, 1), self.sentence, gap=2))
        actions = row(self.filter, self.import_list, self.add, self.edit, self.remove, self.enrol)
        body = row((self.table, 1), (card(self.trend, margin=6), 1))
        self.setLayout(column(actions, (body, 1), gap=6))
        self._trend_task = Task(session)
        self._trend_task.succeeded.connect(self._show_trend)
        self._trend_task.failed.connect(session.failed)
        self.table.selected.connect(self._announce)

    def prepare(self, campaign: Campaign, records: Records) -> Table:
        return specimens_table(
            [
                SpecimenResult(specimen, records.enrolments.get(key), records.standing(key))
                for key, specimen in records.specimens.items()
            ]
        )

    def show_content(self, content: Table) -> None:
        self.table.set_table(content)
        self._filter()
        self._follow_selection()

    def enable_actions(self) -> None:
        for action in (self.import_list, self.add):
            action.setEnabled(self.idle)
        for action in (self.edit, self.remove, self.enrol):
            action.setEnabled(self.idle and self._selected() is not None)

    def _selected(self) -> Specimen | None:
        keys = self.table.selected_keys()
        return self.reader.records.specimens.get(serial_key(keys[0])) if keys else None

    def _filter(self) -> None:
        part, specimens = self.filter.text().strip().casefold(), self.reader.records.specimens
        self.table.show_only(
            {
                s.serial
                for s in specimens.values()
                if part in f"{s.serial}\n{s.place}\n{s.notes}".casefold()
            }
            if part
            else None
        )

    def _announce(self) -> None:
        self._follow_selection()
        if specimen := self._selected():
            self.chosen.emit(specimen.serial, self.reader.records.standing(specimen.serial))

    def _follow_selection(self) -> None:
        self.enable_actions()
        if (specimen := self._selected()) is None:
            self._trend_task.cancel()
            self.trend.show_empty("", "Select a specimen to see its preload over time.")
            return
        own = self.reader.records.by_specimen.get(serial_key(specimen.serial), [])
        limit = self.session.manifest.acceptance
        self._trend_task.start(lambda job: specimen_trend(own, specimen.serial, limit))

    def _show_trend(self, trend: Trend) -> None:
        if not trend.records:
            self.trend.show_empty("", trend.sentence)
            return
        self.chart.simulated = any(record.simulated for record in trend.records)
        self.chart.set_chart(trend_chart(trend))
        self.sentence.setText(trend.sentence)
        self.trend.show_content()

    def _import(self) -> None:
        if path := self._errands.ask_list():
            self._errands.import_list(path)

    def _edit(self, specimen: Specimen | None) -> None:
        dialog = SpecimenDialog(self, self.session, specimen)
        dialog.accepted.connect(self.reader.read)
        dialog.open()

    def _remove(self) -> None:
        if specimen := self._selected():
            with self.session.acting():
                remove_specimen(self.session.campaign, specimen.serial)
            self.table.clearSelection()
            self.reader.read()


class SpecimenDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, specimen: Specimen | None) -> None:
        super().__init__(parent, "Specimen", "Save")
        self._session, known = session, specimen or Specimen("")
        self.serial = QLineEdit(known.serial, readOnly=specimen is not None)
        self.place, self.notes = QLineEdit(known.place), QLineEdit(known.notes)
        self.lay_out(form({"Serial number": self.serial, "Place": self.place, "Notes": self.notes}))
        (self.place if specimen else self.serial).setFocus()

    def apply(self) -> None:
        # A field that was not touched leaves what is known, should the serial be listed already.
        place, notes = (f.text() if f.isModified() else None for f in (self.place, self.notes))
        set_specimen(self._session.campaign, self.serial.text(), place=place, notes=notes)
        self.accept()
