"""The table of recordings, beside their spectra and traces."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QSplitter, QTabWidget, QWidget

from shm_desktop.campaign import Entry
from shm_desktop.gui.dialogs.labels import LabelsDialog
from shm_desktop.gui.instrument import Instrument
from shm_desktop.gui.pages.page import PAGE_MARGIN, OrEmpty, Page
from shm_desktop.gui.pages.review.labels import LabelNotices
from shm_desktop.gui.pages.review.spectra import SpectraPanel
from shm_desktop.gui.pages.review.traces import TracePanel
from shm_desktop.gui.session import Session
from shm_desktop.gui.widgets.basics import STRETCH, ElidedLabel, button, column, holder, row
from shm_desktop.gui.widgets.table_view import TableView
from shm_desktop.report.campaign_tables import history_table, recordings_table


class ReviewPage(Page):
    def __init__(self, session: Session, instrument: Instrument, parent: QWidget) -> None:
        super().__init__(session, instrument, parent)
        self.table = TableView("Recordings")
        self.relabel = button("Relabel or annotate…", self._relabel)
        self.exclude = button("Exclude", self._toggle_excluded, tip="Leave out of the analyses.")
        self.delete = button("Delete", self._toggle_deleted, tip="This can be undone.")
        self.retake = button(
            "Retake",
            lambda: session.retake_wanted.emit(self.table.selected_keys()[0]),
            tip="Opens Record, ready to make another in its place.",
        )
        self.undo = button("Undo", session.undo, repeats=True)
        self.show_deleted = QCheckBox("Show deleted")
        self._remarks = ElidedLabel("muted")
        self.spectra, self.traces = SpectraPanel(session), TracePanel(session)
        self.history = TableView("Audit trail")
        self.tabs = QTabWidget()
        self.tabs.addTab(self.spectra, "Spectra by state")
        self.tabs.addTab(self.traces, "Time traces")
        self.tabs.addTab(self.history, "Audit trail")
        self._imports = [button("Import files…", self.ask_import) for _ in range(2)]
        self._imports.append(button("Import a folder…", self.ask_import_folder))
        actions = row(
            *(self.relabel, self.retake, self.exclude, self.delete, self.undo, self.show_deleted),
            *((self._remarks, 9), STRETCH, self._imports[0]),
        )
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        self.label_notices = LabelNotices(session)
        splitter.addWidget(holder(column((self.table, 1), self.label_notices, gap=6)))
        splitter.addWidget(self.tabs)
        splitter.setSizes([4000, 6000])
        session.preferences.keep_layout("review-columns", splitter)
        record = button("Go to Record", lambda: session.page_wanted.emit("Record"))
        self.body = OrEmpty(column(actions, (splitter, 1), gap=8), record, *self._imports[1:])
        self.setLayout(column(self.body, margin=PAGE_MARGIN))
        self.table.selected.connect(self._on_selection)
        self.table.clicked.connect(lambda: self.tabs.setCurrentWidget(self.traces))
        self.table.activated.connect(self._relabel)
        self.show_deleted.toggled.connect(self.refresh)
        instrument.changed.connect(self._enable_actions)
        delete_key = QShortcut(QKeySequence.StandardKey.Delete, self.table, self.delete.click)
        delete_key.setContext(Qt.ShortcutContext.WidgetShortcut)

    def refresh(self) -> None:
        manifest = self.session.manifest
        labelled = [entry for entry in manifest.entries if entry.state]
        if labelled:
            self.body.show_content()
        else:
            self.body.show_empty("No recordings yet", "Record some, or drop files on this window.")
        shown = labelled if self.show_deleted.isChecked() else manifest.recordings
        self.table.set_table(recordings_table(shown, annotated=True, states=manifest.states))
        if shown and not self.table.selected_keys():
            self.table.select_keys([shown[0].id])
        self.history.set_table(history_table(manifest))
        self.spectra.refresh()
        self.label_notices.refresh()
        self._on_selection()

    def _selected(self) -> list[Entry]:
        return [self.session.manifest.entry(key) for key in self.table.selected_keys()]

    def _on_selection(self) -> None:
        entry = next(iter(self._selected()), None)
        self.traces.show_entry(entry)
        remarks = [entry.stop_reason, *(found.message for found in entry.findings)] if entry else []
        self._remarks.set_text(" ".join(remarks).strip())
        self._enable_actions()

    def _enable_actions(self) -> None:
        entries, idle = self._selected(), not self.instrument.activity
        self.relabel.setEnabled(bool(entries) and idle)
        self.retake.setVisible(self.session.manifest.rig is not None)
        self.retake.setEnabled(len(entries) == 1 and not entries[0].deleted and idle)
        self.exclude.setEnabled(bool(entries))
        self.delete.setEnabled(bool(entries))
        self.undo.setEnabled(bool(self.session.undoable))
        self.exclude.setText(
            "Include" if entries and all(e.excluded for e in entries) else "Exclude"
        )
        self.delete.setText("Restore" if entries and all(e.deleted for e in entries) else "Delete")
        for action in self._imports:
            action.setEnabled(idle)

    def _relabel(self) -> None:
        if self.relabel.isEnabled():
            LabelsDialog(self, self.session, self._selected()).open()

    def _toggle_excluded(self) -> None:
        excluded = not all(entry.excluded for entry in self._selected())
        self.session.edit_recordings(self.table.selected_keys(), excluded=excluded)

    def _toggle_deleted(self) -> None:
        deleted = not all(entry.deleted for entry in self._selected())
        self.session.edit_recordings(self.table.selected_keys(), deleted=deleted)
        if deleted:  # Or a double click would delete the next recording too.
            self.table.clearSelection()
