"""A round's work list, beside the photo of the set-up."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.manifest import now
from shm_desktop.gui.dialogs.form import FormDialog
from shm_desktop.gui.pages.assess.errands import Errands
from shm_desktop.gui.pages.assess.pictures import PictureView
from shm_desktop.gui.pages.assess.records import Records, RecordsReader, RecordsTab
from shm_desktop.gui.pages.page import OrEmpty
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import (
    ElidedLabel,
    button,
    card,
    choice,
    column,
    form,
    label,
    row,
)
from shm_desktop.gui.widgets.table_view import TableView
from shm_desktop.inspection.listings import work_table
from shm_desktop.inspection.rounds import WorkList, end_round, start_round, work_list
from shm_desktop.inspection.specimens import Specimen, serial_key
from shm_desktop.results import Table
from shm_desktop.results.chart import Colour

STATUS_COLOURS: dict[str, Colour] = {"failed": "alarm", "unresolved": "warning", "done": "good"}
Work = tuple[WorkList, Table, str, Specimen | None] | None
"""With its progress in words, and the specimen that is next."""


class RoundTab(RecordsTab[Work]):
    chosen = Signal(str, object)
    """A serial number, and its result in this round or None."""

    def __init__(self, session: Session, reader: RecordsReader, errands: Errands) -> None:
        super().__init__(session, reader)
        self._errands, self._wanted, self._latest = errands, "", ""
        self.work: WorkList | None = None
        self.table, self.progress = TableView("Work list"), ElidedLabel("section")
        self.rounds = choice("Round")
        self.rounds.setMaximumWidth(220)
        self.rounds.activated.connect(self._choose_round)
        self.start = button("Start a round…", self._ask_start)
        self.end = button("End the round", self._end)
        self.paperwork = button(
            "Summary and certificates",
            self._write_paperwork,
            tip="As PDF and Excel, in the campaign's folder under reports.",
        )
        self.take_home = button(
            "Take home…", errands.take_home, tip="Saves this laptop's work as one file for the lab."
        )
        self.collect = button(
            "Collect…", errands.collect, tip="Brings a field laptop's work into this campaign."
        )
        self.photo = PictureView(session, "photo")
        self._photo_card = card(
            label("Set up like this", "section"), (self.photo, 1), margin=8, gap=4
        )
        self._photo_card.setFixedWidth(330)
        self.body = OrEmpty(column(self.table))
        way = self.take_home if session.manifest.kind == "field" else self.collect
        actions = row(self.rounds, (self.progress, 1), self.start, self.end, self.paperwork, way)
        self.setLayout(column(actions, (row((self.body, 1), self._photo_card), 1), gap=6))
        self.rounds.hide()
        self.table.selected.connect(self._announce)
        self.table.clicked.connect(self._announce)
        self.show_photo()

    def show_photo(self) -> None:
        self.photo.refresh()
        self._photo_card.setVisible(self.photo.path is not None)

    def show_specimen(self, serial: str) -> None:
        if specimen := self.reader.records.specimens.get(serial_key(serial)):
            self.table.scroll_to(specimen.serial)

    def prepare(self, campaign: Campaign, records: Records) -> Work:
        if not records.rounds:
            return None
        usual = records.round or records.rounds[-1]
        if usual.id != self._latest:  # A round that was just started or collected comes to the top.
            self._wanted = self._latest = usual.id
        wanted = next((each for each in records.rounds if each.id == self._wanted), usual)
        work = work_list(campaign, wanted, records.history)
        return work, work_table(work), work.progress, work.next if wanted == records.round else None

    def show_content(self, content: Work) -> None:
        records, self.work = self.reader.records, content and content[0]
        if content is None:
            self.body.show_empty(
                "No round yet",
                "A round lists the specimens of one visit, ticks them off, and gives a summary. "
                "Start one before you measure them.",
            )
        else:
            work, table, progress, following = content
            self.rounds.clear()
            for each in reversed(records.rounds):
                self.rounds.addItem(each.name + " (ended)" * bool(each.ended), each.id)
            self.rounds.setCurrentIndex(self.rounds.findData(work.round.id))
            self.progress.set_text(
                f"{progress}. Next: {following.serial}" if following else progress
            )
            self.table.set_table(table, colours=STATUS_COLOURS)
            self.rounds.show()
            self.body.show_content()
            if following:
                self.table.scroll_to(following.serial)
            if records.history and records.history[-1].round == work.round.id:
                self.show_specimen(records.history[-1].specimen)
        self.enable_actions()

    def enable_actions(self) -> None:
        work, records = self.work, self.reader.records
        self.start.setEnabled(self.idle and self.reader.has_read)
        self.end.setEnabled(self.idle and bool(work and work.round == records.round))
        self.paperwork.setEnabled(
            self.idle and bool(work and any(i.assessments for i in work.items))
        )
        self.take_home.setEnabled(self.idle and bool(records.history or records.enrolments))
        self.collect.setEnabled(self.idle)

    def _choose_round(self) -> None:
        self._wanted = self.rounds.currentData()
        self.refresh()

    def _announce(self) -> None:
        keys = {serial_key(serial) for serial in self.table.selected_keys()[:1]}
        for item in self.work.items if self.work else ():
            if serial_key(item.specimen.serial) in keys:
                self.chosen.emit(item.specimen.serial, item.result)

    def _write_paperwork(self) -> None:
        if self.work:
            self._errands.write_round(self.work.round)

    def _ask_start(self) -> None:
        records = self.reader.records
        StartRoundDialog(self, self.session, records, self._errands, self.reader.read).open()

    def _end(self) -> None:
        with self.session.acting():
            end_round(self.session.campaign)
        self.reader.read()


class StartRoundDialog(FormDialog):
    FROM_FILE, SCANNED = "Those in a spreadsheet…", "Those that I scan"

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        records: Records,
        errands: Errands,
        started: Callable[[], None],
    ) -> None:
        super().__init__(parent, "Start a round", "Start")
        self._session, self._errands, self._started = session, errands, started
        self.name, self.job = QLineEdit(f"{now():%Y-%m-%d}"), QLineEdit(session.manifest.job)
        listed = [f"All {len(records.specimens)} in the list"] * bool(records.specimens)
        self.specimens = choice("Specimens", [*listed, self.FROM_FILE, self.SCANNED])
        ending = f"This ends the round {records.round.name}." if records.round else ""
        fields = form({"Name": self.name, "Job number": self.job, "Specimens": self.specimens})
        self.lay_out(fields, label(ending, "muted", wrap=True))

    def apply(self) -> None:
        campaign, name, job = self._session.snapshot(), self.name.text(), self.job.text()
        wanted = self.specimens.currentText()
        if wanted != self.FROM_FILE:
            start_round(campaign, name, job=job, serials=[] if wanted == self.SCANNED else None)
            self._started()
        elif path := self._errands.ask_list():
            self._errands.import_list(
                path, lambda listed: start_round(campaign, name, job=job, serials=listed.serials)
            )
        else:
            return
        self.accept()
